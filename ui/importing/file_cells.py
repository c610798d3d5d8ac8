"""The file's own cells, coloured by how they were read. Clicking a cell offers corrections."""

from functools import partial

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QMenu, QTableWidget, QTableWidgetItem, QWidget

from daypart.core.importing.file_layout import ROLE_LABELS
from daypart.core.importing.preview import ImportPreview
from daypart.ui.importing.column_mapping import list_role_options
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_label, escape_mnemonics
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget

_HUE_INDICES = {"Date": 4, "Time": 2, "Title": 1, "Rating": 3, "Other": 11}
_ROLE_GROUPS = {
    "date": "Date",
    **dict.fromkeys(("start", "end", "minutes"), "Time"),
    "title": "Title",
    "rating": "Rating",
}


class FileCellsView(QWidget):
    role_changed = Signal(str, str)
    """Emitted with the column heading and its new role."""
    header_row_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._preview: ImportPreview | None = None
        self.table = QTableWidget()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setAccessibleName("The file's own cells")
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.table.horizontalHeader().setMaximumSectionSize(220)
        self.table.horizontalHeader().setResizeContentsPrecision(30)
        self.table.clicked.connect(self._open_cell_menu)
        self.table.activated.connect(self._open_cell_menu)
        self.menu = QMenu(self)
        swatches = [create_label(f" {group} ") for group in _HUE_INDICES]
        for swatch, hue_index in zip(swatches, _HUE_INDICES.values(), strict=True):
            swatch.setStyleSheet(f"background: {theme.get_tint_colour(hue_index).name()}")
        hint = create_label("Click a cell to correct how it is read.", muted=True)
        legend = create_hbox(*swatches, hint, None)
        set_content_widget(self, create_vbox(legend, self.table, stretch=self.table), 4)

    def show_preview(self, preview: ImportPreview) -> None:
        self._preview, excerpt = preview, preview.raw_excerpt
        self.table.setRowCount(0)
        self.table.setRowCount(len(excerpt.rows))
        self.table.setColumnCount(len(excerpt.column_letters))
        self.table.setHorizontalHeaderLabels(excerpt.column_letters)
        self.table.setVerticalHeaderLabels([str(number) for number in excerpt.row_numbers])
        brushes = {group: QBrush(theme.get_tint_colour(hue)) for group, hue in _HUE_INDICES.items()}
        for row_index, row in enumerate(excerpt.rows):
            for column_index, cell in enumerate(row):
                if not cell.text:
                    continue
                item = QTableWidgetItem(cell.text)
                if cell.role in ROLE_LABELS:
                    item.setBackground(brushes[_ROLE_GROUPS.get(cell.role, "Other")])
                    item.setToolTip(f"Read as: {ROLE_LABELS[cell.role]}")
                elif cell.role:
                    item.setForeground(QColor(theme.get_current_theme().muted))
                    item.setToolTip("This row is left out")
                self.table.setItem(row_index, column_index, item)
        self.table.resizeColumnsToContents()

    def _open_cell_menu(self, index: QModelIndex) -> None:
        if self._preview is None:
            return
        excerpt, layout = self._preview.raw_excerpt, self._preview.resolved_layout
        self.menu.clear()
        row_number = excerpt.row_numbers[index.row()]
        self.menu.addAction(
            f"The headings are in row {row_number}",
            partial(self.header_row_selected.emit, row_number),
        )
        if heading := excerpt.rows[index.row()][index.column()].heading:
            self.menu.addSection(escape_mnemonics(f"Read “{heading}” as"))
            for role, label in list_role_options(layout.kind).items():
                action = self.menu.addAction(label, partial(self.role_changed.emit, heading, role))
                action.setCheckable(True)
                action.setChecked(role == layout.columns.get(heading, ""))
        position = self.table.visualRect(index).bottomLeft()
        self.menu.popup(self.table.viewport().mapToGlobal(position))
