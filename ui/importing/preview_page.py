"""The preview of one file: layout controls on the left and the parsed rows on the right."""

from dataclasses import replace
from datetime import date
from operator import itemgetter
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QTabWidget, QVBoxLayout, QWidget

from daypart.core.importing.file_layout import FILE_KIND_LABELS, FileLayout, LayoutChoice
from daypart.core.importing.preview import MAX_PREVIEW_ROWS, ImportPreview, TableExcerpt
from daypart.ui.importing.choice_bar import ChoiceBar
from daypart.ui.importing.column_mapping import ColumnMappingTable, OptionComboBox
from daypart.ui.importing.file_cells import FileCellsView
from daypart.ui.importing.import_log_view import ImportRemarksView, create_skipped_rows_table
from daypart.ui.importing.layout_form import LayoutForm
from daypart.ui.importing.week_preview import WeekPreview
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_label
from daypart.ui.widgets.table import SortableTable, TableColumn


class PreviewPage(QWidget):
    layout_changed = Signal(object)
    """Emitted with the requested `FileLayout`."""

    def __init__(self, default_first_day: date) -> None:
        super().__init__()
        self._default_first_day = default_first_day
        self.preview: ImportPreview | None = None
        self._requested_layout = self._resolved_layout = FileLayout()
        self.headline = create_label(wrap=True, bold=True)
        self.summary = create_label(wrap=True)
        self.choice_bar = ChoiceBar()
        self.kind_box = OptionComboBox(
            "Read the file as", {str(kind): name for kind, name in FILE_KIND_LABELS.items()}
        )
        self.column_mapping, self.layout_form = ColumnMappingTable(), LayoutForm()
        self.layout_tabs = QTabWidget()
        self.layout_tabs.addTab(self.column_mapping, "Columns")
        self.layout_tabs.addTab(self.layout_form, "Options")
        self.parsed_table = SortableTable("Rows as they will be read")
        self.parsed_table.setSortingEnabled(False)
        self.file_cells, self.week_preview = FileCellsView(), WeekPreview()
        self.skipped_table, self.remarks = create_skipped_rows_table(), ImportRemarksView()
        self.result_tabs = QTabWidget()
        self.result_tabs.addTab(self.week_preview, "As a week")
        self.result_tabs.addTab(self.parsed_table, "")
        self.result_tabs.addTab(self.skipped_table, "")
        self.result_tabs.addTab(self.file_cells, "The file itself")

        text_column = QVBoxLayout()
        text_column.addWidget(self.headline)
        text_column.addWidget(self.choice_bar)
        text_column.addWidget(self.summary)
        top_row = QHBoxLayout()
        top_row.addLayout(text_column, 1)
        top_row.addWidget(create_label("Read as"))
        top_row.addWidget(self.kind_box)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.layout_tabs)
        splitter.addWidget(self.result_tabs)
        splitter.setSizes([430, 750])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(top_row)
        layout.addWidget(splitter, 1)
        layout.addWidget(self.remarks)

        self.kind_box.activated.connect(
            lambda: self._update_layout(kind=self.kind_box.currentData(), columns={})
        )
        self.choice_bar.choice_selected.connect(self._apply_choice)
        self.column_mapping.role_changed.connect(self._assign_role)
        self.file_cells.role_changed.connect(self._assign_role)
        self.file_cells.header_row_selected.connect(
            lambda row_number: self._update_layout(header_row=row_number, columns={})
        )
        self.layout_form.field_changed.connect(
            lambda name, value: self._update_layout(**{name: value})
        )

    def show_loading(self, path: Path) -> None:
        self.show_preview(
            ImportPreview(path, FileLayout(), FileLayout(), contents=f"Reading {path.name}…")
        )

    def show_preview(self, preview: ImportPreview) -> None:
        if preview is self.preview:
            return
        had_no_payload = not (self.preview and self.preview.payload)
        self.preview, self._requested_layout, self._resolved_layout = (
            preview,
            preview.requested_layout,
            preview.resolved_layout,
        )
        import_log = preview.payload.log if preview.payload else None
        self.headline.setText(preview.error_message or preview.contents)
        colour = (
            theme.get_current_theme().warning
            if preview.ambiguous_setting
            else theme.get_current_theme().bad
        )
        self.headline.setStyleSheet(f"color: {colour}" if preview.error_message else "")
        self.choice_bar.show_choices(preview.choices)
        saved_layout_note = "It is read with the corrections that you made to such a file before."
        self.summary.setText(
            f"{preview.effect} {saved_layout_note * preview.uses_saved_layout}".strip()
        )
        self.summary.setVisible(bool(self.summary.text()))
        self.kind_box.select_value(preview.resolved_layout.kind or "schedule")
        self.column_mapping.show_preview(preview)
        self.layout_form.show_preview(preview, self._default_first_day)
        _show_excerpt(self.parsed_table, preview.parsed_excerpt)
        self.file_cells.show_preview(preview)
        self.week_preview.show_weeks(preview.weeks)
        self.result_tabs.setTabVisible(0, bool(preview.weeks))
        self.skipped_table.set_rows(import_log.listed if import_log else ())
        self.remarks.show_lines(import_log.remarks if import_log else ())
        is_truncated = import_log and import_log.rows > MAX_PREVIEW_ROWS
        self.result_tabs.setTabText(
            1, f"First {MAX_PREVIEW_ROWS:,} rows as read" if is_truncated else "Rows as read"
        )
        self.result_tabs.setTabText(2, f"Left out ({import_log.left_out if import_log else 0:,})")
        if preview.error_message or had_no_payload:
            result_view = self.week_preview if preview.weeks else self.parsed_table
            self.result_tabs.setCurrentWidget(
                self.file_cells if preview.error_message else result_view
            )
        if preview.ambiguous_setting not in ("", "accept", "stray_dates"):
            self.layout_tabs.setCurrentWidget(
                self.column_mapping if preview.ambiguous_setting == "columns" else self.layout_form
            )

    def _apply_choice(self, choice: LayoutChoice) -> None:
        self._requested_layout = self._requested_layout.apply_choice(choice)
        self._update_layout()

    def _assign_role(self, heading: str, role: str) -> None:
        self._resolved_layout = self._resolved_layout.assign_role(heading, role)
        self._update_layout(kind=self._resolved_layout.kind, columns=self._resolved_layout.columns)

    def _update_layout(self, **changes: Any) -> None:
        if self.preview:
            self._requested_layout = replace(self._requested_layout, **changes)
            self.layout_changed.emit(self._requested_layout)


def _show_excerpt(table: SortableTable, excerpt: TableExcerpt) -> None:
    columns = [TableColumn(name, itemgetter(index)) for index, name in enumerate(excerpt.headings)]
    table.set_rows(excerpt.rows, columns or [TableColumn("", str, stretch=True)])
