"""The dialog that lists the current scenario's archived edits, to restore or discard them."""

from PySide6.QtWidgets import QDialog, QWidget

from daypart.core.errors import DaypartError
from daypart.core.project.archive_edits import (
    ArchivedEdit,
    discard_edits,
    is_restorable,
    restore_edits,
)
from daypart.core.text import format_count, format_date
from daypart.core.view_models.archived_edits import ArchivedEditRow, list_archived_edits
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.table import SortableTable, TableColumn

_EXPLANATION = (
    "Edits that an import has moved out of this scenario are kept here. One that is outside the "
    "plan returns by itself when you stop using that import in the Data tab."
)
_COLUMNS: list[TableColumn[ArchivedEditRow]] = [
    TableColumn("Day", lambda row: row.day, format_date),
    TableColumn("Edit", lambda row: row.description, stretch=True),
    TableColumn("Reason", lambda row: row.reason),
]


class ArchivedEditsDialog(QDialog):
    def __init__(self, app_state: AppState, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._app_state = app_state
        self.setWindowTitle("Archived Edits")
        self.resize(720, 420)
        self.table = SortableTable("Archived edits", _COLUMNS)
        self.restore_button = create_button("&Restore", self._restore_selection)
        self.discard_button = create_button("&Discard", self._discard_selection)
        close_button = create_button("Close", self.reject)
        close_button.setDefault(True)
        buttons = create_hbox(self.restore_button, self.discard_button, None, close_button)
        explanation = create_label(_EXPLANATION, wrap=True)
        set_content_widget(self, create_vbox(explanation, self.table, buttons, stretch=self.table))
        self.table.selectionModel().selectionChanged.connect(self._update_buttons)
        self.table.row_model.modelReset.connect(self._update_buttons)
        app_state.subscribe(self, {Topic.EDIT_ARCHIVES, Topic.SCENARIO}, self._refresh_rows)

    def _refresh_rows(self) -> None:
        self.table.set_rows(list_archived_edits(self._app_state.project))

    def _get_selected_edits(self) -> list[ArchivedEdit]:
        return [row.edit for row in self.table.get_selected_rows()]

    def _update_buttons(self) -> None:
        edits, project = self._get_selected_edits(), self._app_state.project
        self.discard_button.setEnabled(bool(edits))
        self.restore_button.setEnabled(
            bool(edits) and all(is_restorable(project, edit) for edit in edits)
        )

    def _restore_selection(self) -> None:
        edits = self._get_selected_edits()
        try:
            project = restore_edits(self._app_state.project, edits)
        except DaypartError as error:
            self._app_state.report_error(error)
            return
        self._app_state.apply_edit(f"Restore {format_count(len(edits), 'edit')}", project)

    def _discard_selection(self) -> None:
        edits = self._get_selected_edits()
        project = discard_edits(self._app_state.project, edits)
        self._app_state.apply_edit(f"Discard {format_count(len(edits), 'edit')}", project)


def open_archived_edits_dialog(app_state: AppState, parent: QWidget) -> None:
    dialog = ArchivedEditsDialog(app_state, parent)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
