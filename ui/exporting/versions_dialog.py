"""The published versions, each with its amendment, and the changes that are not yet published."""

from datetime import date
from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QVBoxLayout,
    QWidget,
)

from daypart.core.exporting.export_data import format_short_date
from daypart.core.exporting.file_names import (
    build_file_stem,
    format_amendment_stem,
    replace_version_label,
)
from daypart.core.project.publishing import (
    Amendment,
    find_published_changes,
    find_unpublished_changes,
)
from daypart.core.schedule.publications import Publication
from daypart.core.view_models.amendment_table import (
    AMENDMENT_HEADINGS,
    AmendmentRow,
    format_amendment_status,
    format_published_days,
    format_version,
    list_amendment_rows,
)
from daypart.ui.exporting.dialog import get_export_directory
from daypart.ui.exporting.export_job import export_amendment
from daypart.ui.exporting.formats import EXPORT_FORMATS, list_amendment_suffixes
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button, create_combo_box, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn


def _create_cell_column(index: int) -> TableColumn[AmendmentRow]:
    heading = AMENDMENT_HEADINGS[index]
    return TableColumn(heading, lambda row: row.cells[index], stretch="programme" in heading)


_COLUMNS: list[TableColumn[AmendmentRow]] = [
    TableColumn("Day", lambda row: row.day, format_short_date),
    *map(_create_cell_column, range(len(AMENDMENT_HEADINGS))),
]


class VersionsDialog(QDialog):
    publish_requested = Signal()

    def __init__(self, app_state: AppState, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Versions and Amendments")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._app_state, self._project = app_state, app_state.project
        self._publications: list[Publication | None] = [
            None,
            *sorted(
                self._project.publications.values(),
                key=lambda publication: (publication.published_at, publication.number),
                reverse=True,
            ),
        ]
        self.version_selector = create_combo_box("Version", lambda: None)
        clock = self._project.channel.clock
        self.version_selector.addItems(
            [
                f"{format_version(p)}: {format_published_days(p, clock)}"
                if p
                else "The plan as it is now"
                for p in self._publications
            ]
        )
        self.status_label = create_label(wrap=True)
        self.table = SortableTable("Changes", _COLUMNS)
        self.save_button = create_button("&Save Amendment…", self._open_file_dialog)
        self.publish_button = create_button("&Publish…", self._request_publishing)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        for button in (self.save_button, self.publish_button):
            button.setAutoDefault(False)
            buttons.addButton(button, QDialogButtonBox.ButtonRole.ActionRole)
        self.publish_button.setDefault(True)
        layout = QVBoxLayout(self)
        for widget in (self.version_selector, self.status_label, self.table, buttons):
            layout.addWidget(widget)
        self.resize(1040, 520)

        buttons.rejected.connect(self.reject)
        self.table.activated.connect(self._show_in_grid)
        self.version_selector.currentIndexChanged.connect(self._show_amendment)
        self._show_amendment()

    def save_amendment(self, path: Path) -> None:
        app_state = self._app_state
        app_state.jobs.start_job(
            f"Exporting {path.name}",
            export_amendment,
            *(path, self._amendment, self._project.channel),
            on_done=lambda _: app_state.show_status(f"Exported {path}"),
        )

    def _show_amendment(self) -> None:
        project, publication = (
            self._project,
            self._publications[self.version_selector.currentIndex()],
        )
        self._amendment: Amendment = (
            find_published_changes(project, publication)
            if publication
            else find_unpublished_changes(project)
        )
        changes = self._amendment.changes
        self.table.set_rows(list_amendment_rows(self._amendment, project.channel.clock))
        if changes:
            status = f"{format_amendment_status(self._amendment)}. Double-click one to go to it."
        elif self._amendment.previous:
            status = f"Nothing differs from {self._amendment.previous_text}."
        elif publication:
            status = "This is the first version of these weeks."
        else:
            status = "No coming week is published. Publish some, and later changes are listed here."
        self.status_label.setText(status)
        self.save_button.setEnabled(bool(changes))
        self.publish_button.setEnabled(publication is None)

    def _request_publishing(self) -> None:
        self.accept()
        self.publish_requested.emit()

    def _show_in_grid(self, index: QModelIndex) -> None:
        self._app_state.selection.navigate_to_time(
            self.table.row_model.rows[index.row()].change.start
        )
        self.accept()

    def _open_file_dialog(self) -> None:
        publication, clock = self._amendment.publication, self._project.channel.clock
        week: date = clock.get_week_start(clock.get_broadcast_day(self._amendment.changes[0].start))
        stem = replace_version_label(
            build_file_stem(self._project, week), publication.number if publication else None
        )
        suffixes = {f"{EXPORT_FORMATS[s].label} (*{s})": s for s in list_amendment_suffixes()}
        dialog = QFileDialog(self, "Save Amendment", str(get_export_directory()))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(suffixes))
        dialog.setDefaultSuffix(next(iter(suffixes.values())))
        dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name]))
        dialog.selectFile(format_amendment_stem(stem))
        dialog.fileSelected.connect(lambda name: self.save_amendment(Path(name)))
        dialog.open()
