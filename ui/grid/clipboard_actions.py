"""Cut, copy and paste, within the grid and with a spreadsheet."""

from dataclasses import replace

from PySide6.QtCore import QByteArray, QMimeData
from PySide6.QtWidgets import QApplication

from daypart.core.schedule.edits import airing_edits, clipboard
from daypart.ui.grid.edit_controller import GridEditController

_AIRINGS_MIME = "application/x-daypart-airings"


def copy_selection(controller: GridEditController) -> None:
    selected_slots = controller.view.model.find_slots(controller.app_state.selection.airing_ids)
    columns = [
        replace(
            column,
            slots=tuple(slot for slot_column, slot in selected_slots if slot_column is column),
        )
        for column in {column.name: column for column, _ in selected_slots}.values()
    ]
    cells = clipboard.build_cells(columns)
    mime_data = QMimeData()
    mime_data.setText(clipboard.format_tsv(cells))
    mime_data.setHtml(clipboard.format_html(cells))
    mime_data.setData(_AIRINGS_MIME, QByteArray(clipboard.encode_slots(columns, controller.clock)))
    QApplication.clipboard().setMimeData(mime_data)
    description = airing_edits.describe_airings(controller.selected_airings)
    controller.app_state.show_status(f"Copied {description}. Paste here or in a spreadsheet.")


def cut_selection(controller: GridEditController) -> None:
    copy_selection(controller)
    controller.commit_plan(
        f"Cut {airing_edits.describe_airings(controller.selected_airings)}",
        airing_edits.delete_airings(controller.plan, controller.selected_airings),
    )


def paste_at_cursor(controller: GridEditController) -> None:
    view, project = controller.view, controller.app_state.project
    mime_data = QApplication.clipboard().mimeData()
    columns = [
        view.model.columns[column_index].timetable_column
        for column_index in view.model.editable_indices
    ]
    position = view.model.editable_indices.index(view.cursor_column_index), view.cursor_range[0]
    if mime_data and mime_data.hasFormat(_AIRINGS_MIME):
        payload = bytes(mime_data.data(_AIRINGS_MIME).data())
        controller.request_placement(clipboard.paste_airings(payload, columns, position))
    else:
        text, channel = QApplication.clipboard().text(), project.channel
        controller.request_placement(
            clipboard.paste_text(
                text, columns, position, view.step_minutes, channel, project.catalogue
            )
        )
