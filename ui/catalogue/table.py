"""The Catalogue tab's table, which preserves its selection and scroll position across edits."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QColor, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QCompleter,
    QHeaderView,
    QLineEdit,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from daypart.core.schedule.catalogue import Title
from daypart.ui.widgets import theme
from daypart.ui.widgets.table import ModelIndex, PaddedItemDelegate, SortableTable, TableColumn

WARNING_HEADING = "Attention"
_WIDTH_SAMPLES = {
    "Title": "x" * 30,
    "Genre": "Entertainment",
    WARNING_HEADING: "222 airings over its rights",
    "Aired on": "x" * 16,
    "Finale": "2027-01-31",
    "Last aired": "2027-01-31",
}
_SelectionFlag = QItemSelectionModel.SelectionFlag


class CatalogueTable(SortableTable):
    def __init__(self, columns: list[TableColumn], get_choices: Callable[[str], list[str]]) -> None:
        """`get_choices` returns the completions for a column heading."""
        super().__init__("Catalogue and stock list", columns)
        self.setItemDelegate(_CellDelegate(self, get_choices))
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        # A header that shares the selection model queries every selected cell on each repaint.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.row_model, self))
        self.frozen_column = _FrozenTitleColumn(self)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        if frozen_column := self.findChild(_FrozenTitleColumn):
            frozen_column.sync_with_table()

    def show_titles(self, titles: list[Title], *, keep_position: bool) -> None:
        """Replace the rows, preserving the selection.

        With `keep_position`, also preserve the scroll position, and select the next row if the
        selected titles are gone.
        """
        current, scroll_position = self.currentIndex(), self.verticalScrollBar().value()
        names = {title.name for title in self.get_selected_rows()}
        top_row = min((index.row() for index in self.selectionModel().selectedRows()), default=0)
        is_first_load = not self.row_model.rows
        self.set_rows(titles)
        if is_first_load:
            # Widths are fitted to the first rows only, so apply a minimum for longer values.
            for column_index, column in enumerate(self.row_model.columns):
                if sample := _WIDTH_SAMPLES.get(column.heading):
                    min_width = self.fontMetrics().horizontalAdvance(sample) + 16
                    self.setColumnWidth(
                        column_index, max(self.columnWidth(column_index), min_width)
                    )
        if names and not self.select_names(names, current.column()) and keep_position and titles:
            self.setCurrentIndex(
                self.row_model.index(min(top_row, len(titles) - 1), current.column())
            )
        if keep_position:
            self.verticalScrollBar().setValue(scroll_position)

    def select_names(self, names: Collection[str], column: int = 0) -> bool:
        row_ranges: list[list[int]] = []
        for row, title in enumerate(self.row_model.rows):
            if title.name in names:
                if row_ranges and row_ranges[-1][1] == row - 1:
                    row_ranges[-1][1] = row
                else:
                    row_ranges.append([row, row])
        selection, last_column = QItemSelection(), len(self.row_model.columns) - 1
        for top_row, bottom_row in row_ranges:
            selection.select(
                self.row_model.index(top_row, 0), self.row_model.index(bottom_row, last_column)
            )
        if row_ranges:
            current = self.row_model.index(row_ranges[0][0], max(column, 0))
            self.selectionModel().setCurrentIndex(current, _SelectionFlag.NoUpdate)
            self.selectionModel().select(selection, _SelectionFlag.ClearAndSelect)
        return bool(row_ranges)


class _FrozenTitleColumn(QTableView):
    """A copy of the first column that overlays the table while it is scrolled horizontally."""

    def __init__(self, table: CatalogueTable) -> None:
        super().__init__(table, showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self._table = table
        self.setModel(table.row_model)
        self.setSelectionModel(table.selectionModel())
        self.setItemDelegate(table.itemDelegate())
        self.setSelectionBehavior(table.selectionBehavior())
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAutoScroll(False)
        self.setFrameShape(self.Shape.NoFrame)
        self.setAccessibleName("Titles")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(table.verticalHeader().defaultSectionSize())
        self.horizontalHeader().setSelectionModel(table.horizontalHeader().selectionModel())
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.hide()
        table.verticalScrollBar().valueChanged.connect(self.sync_with_table)
        table.horizontalScrollBar().valueChanged.connect(self.sync_with_table)

    def sync_with_table(self) -> None:
        table, frame_width = self._table, self._table.frameWidth()
        height = table.viewport().height() + table.horizontalHeader().height()
        self.setColumnWidth(0, table.columnWidth(0))
        self.setGeometry(frame_width, frame_width, table.columnWidth(0), height)
        self.setVisible(table.horizontalScrollBar().value() > 0)
        self.verticalScrollBar().setMaximum(table.verticalScrollBar().maximum())
        self.verticalScrollBar().setValue(table.verticalScrollBar().value())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._table.wheelEvent(event)


class _CellDelegate(PaddedItemDelegate):
    def __init__(self, table: CatalogueTable, get_choices: Callable[[str], list[str]]) -> None:
        super().__init__(table)
        self._columns, self._get_choices = table.row_model.columns, get_choices

    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().initStyleOption(option, index)
        if self._columns[index.column()].heading == WARNING_HEADING:
            option.palette.setColor(
                QPalette.ColorRole.Text, QColor(theme.get_current_theme().warning)
            )

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: ModelIndex
    ) -> QWidget:
        editor = QLineEdit(parent)
        if completions := self._get_choices(self._columns[index.column()].heading):
            completer = QCompleter(completions, editor)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
            editor.setCompleter(completer)
        return editor
