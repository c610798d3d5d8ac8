"""The Data tab: the coverage of the ratings history, and the list of imports."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from daypart.core.importing.data_inventory import (
    DataInventory,
    ImportRecord,
    build_data_inventory,
    toggle_import,
)
from daypart.core.importing.file_layout import FILE_KIND_LABELS
from daypart.core.text import format_date, format_integer
from daypart.ui.importing.actions import import_files
from daypart.ui.importing.background_edit import ImportEdit
from daypart.ui.importing.coverage_panel import CoveragePanel
from daypart.ui.importing.import_log_view import ImportRemarksView, create_skipped_rows_table
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_button, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn

_INVENTORY_JOB = "Counting the history"
_TOGGLE_IMPORT_JOB = "Updating the history"
_TOPICS = {
    Topic.IMPORTS,
    Topic.BATCHES,
    Topic.IMPORT_NOTES,
    Topic.CHANNEL,
    Topic.ALIASES,
    Topic.FILE,
}
_COLUMNS: list[TableColumn[ImportRecord]] = [
    TableColumn("File", lambda row: row.log.name, stretch=True),
    TableColumn("Holds", lambda row: FILE_KIND_LABELS[row.log.kind]),
    TableColumn("Rows", lambda row: row.log.rows, format_integer),
    TableColumn("Dates", lambda row: row.date_range),
    TableColumn("Left out", lambda row: row.log.left_out or None, format_integer),
    TableColumn("Imported", lambda row: row.log.imported, format_date),
    TableColumn("In use", lambda row: "No" if row.is_enabled is False else "Yes"),
]


class DataTab(QStackedWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        open_import_dialog = partial(import_files, app_state, self)
        self.empty_state = EmptyState(
            "Nothing imported yet",
            "Drop your ratings export on this window as it was delivered: Excel, CSV or XMLTV.\n"
            "A forward schedule and a catalogue go in the same way.",
            create_button("Import…", open_import_dialog),
        )
        self.coverage = CoveragePanel(app_state)
        self.imports = SortableTable("Imports", _COLUMNS)
        self.imports.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.toggle_button = create_button("Stop Using", self._toggle_import)
        self.clear_layouts_button = create_button("Forget Layouts", self._clear_layouts)
        self.clear_layouts_button.setToolTip(
            "Forget the corrections that later files are read with."
        )
        self.log_heading = create_label(bold=True)
        self.remarks, self.skipped_table = ImportRemarksView(), create_skipped_rows_table()

        button_row = QHBoxLayout()
        button_row.addWidget(create_label("Imports", bold=True), 1)
        for action_button in (
            create_button("Import…", open_import_dialog),
            self.toggle_button,
            self.clear_layouts_button,
        ):
            button_row.addWidget(action_button)
        imports_panel, log_panel = QWidget(), QWidget()
        imports_layout, log_layout = QVBoxLayout(imports_panel), QVBoxLayout(log_panel)
        imports_layout.addLayout(button_row)
        imports_layout.addWidget(self.imports)
        self.log_heading.setMinimumSize(1, self.toggle_button.sizeHint().height())
        for widget in (self.log_heading, self.remarks, self.skipped_table):
            log_layout.addWidget(widget)
        lower_splitter = QSplitter(childrenCollapsible=False)
        lower_splitter.addWidget(imports_panel)
        lower_splitter.addWidget(log_panel)
        lower_splitter.setSizes([780, 580])
        self.content = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.content.addWidget(self.coverage)
        self.content.addWidget(lower_splitter)
        self.content.setSizes([280, 340])
        self.addWidget(self.content)
        self.addWidget(self.empty_state)

        self.imports.selectionModel().selectionChanged.connect(self._show_import_log)
        app_state.subscribe(self, _TOPICS, self._start_inventory_job)
        app_state.subscribe(
            self,
            {Topic.LAYOUTS},
            lambda: self.clear_layouts_button.setEnabled(bool(app_state.project.layouts)),
        )

    @property
    def _selected_import(self) -> ImportRecord | None:
        return next(iter(self.imports.get_selected_rows()), None)

    def _start_inventory_job(self) -> None:
        self._app_state.jobs.start_job(
            _INVENTORY_JOB,
            build_data_inventory,
            self._app_state.project,
            on_done=self._show_inventory,
            in_process=True,
            # Cancel would otherwise leave an outdated list on show.
            is_listed=False,
        )

    def _show_inventory(self, inventory: DataInventory) -> None:
        self.setCurrentWidget(self.content if inventory.imports else self.empty_state)
        self.coverage.show_inventory(inventory)
        selected = self._selected_import
        self.imports.set_rows(inventory.imports)
        keys = [row.key for row in self.imports.row_model.rows]
        self.imports.selectRow(keys.index(selected.key) if selected and selected.key in keys else 0)
        self._show_import_log()

    def _show_import_log(self) -> None:
        selected = self._selected_import
        self.toggle_button.setEnabled(selected is not None and selected.is_enabled is not None)
        self.toggle_button.setText(
            "Use Again" if selected and selected.is_enabled is False else "Stop Using"
        )
        import_log = selected.log if selected else None
        prefix = "Left out of" if import_log and import_log.left_out else "Nothing was left out of"
        self.log_heading.setText(f"{prefix} {import_log.name}" if import_log else "")
        self.remarks.show_lines(import_log.remarks if import_log else ())
        self.skipped_table.set_rows(import_log.listed if import_log else ())

    def _toggle_import(self) -> None:
        if selected := self._selected_import:
            undo_label = f"{'Stop using' if selected.is_enabled else 'Use'} {selected.log.name}"
            compute_project = partial(toggle_import, key=selected.key)
            ImportEdit(
                self._app_state, _TOGGLE_IMPORT_JOB, undo_label, compute_project
            ).start_jobs()

    def _clear_layouts(self) -> None:
        self._app_state.apply_edit("Forget layouts", replace(self._app_state.project, layouts={}))
