"""Sortable tables over any sequence of rows. Only visible cells are formatted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from daypart.ui.widgets.controls import escape_tooltip

ModelIndex = QModelIndex | QPersistentModelIndex
_ROOT_INDEX = QModelIndex()
_Role = Qt.ItemDataRole


@dataclass(frozen=True)
class TableColumn[Row = Any]:
    heading: str
    get_value: Callable[[Row], Any]
    """Maps a row to its sort value. None and NaN are displayed blank and sort last."""
    format_value: Callable[[Any], str] = str
    """Maps that value to its display text."""
    stretch: bool = False
    on_edit: Callable[[Row, str], object] | None = None
    """Called with the row and the entered text. Setting it makes the column editable."""


def _is_missing(value: object) -> bool:
    return value is None or value != value


class RowTableModel(QAbstractTableModel):
    def __init__(self, columns: Sequence[TableColumn]) -> None:
        super().__init__()
        self.columns = list(columns)
        self.rows: Sequence[Any] = ()
        self._unsorted_rows: Sequence[Any] = ()
        self._sort_order = -1, Qt.SortOrder.AscendingOrder

    def set_rows(self, rows: Sequence[Any], columns: Sequence[TableColumn] | None = None) -> None:
        self.beginResetModel()
        self.columns = list(columns or self.columns)
        self.rows = self._unsorted_rows = rows
        column, order = self._sort_order
        if 0 <= column < len(self.columns):
            get_value = self.columns[column].get_value
            sortable_rows = [row for row in rows if not _is_missing(get_value(row))]
            sortable_rows.sort(key=get_value, reverse=order == Qt.SortOrder.DescendingOrder)
            self.rows = sortable_rows + [row for row in rows if _is_missing(get_value(row))]
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sort_order = column, order
        self.set_rows(self._unsorted_rows)

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return len(self.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        if role == _Role.TextAlignmentRole and column.stretch:
            return _ALIGN_LEFT
        return column.heading if role == _Role.DisplayRole else None

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> object:
        if role not in _SUPPORTED_ROLES:
            return None
        column = self.columns[index.column()]
        value = column.get_value(self.rows[index.row()])
        if role == _Role.TextAlignmentRole:
            return _ALIGN_RIGHT if isinstance(value, int | float) else None
        text = "" if _is_missing(value) else column.format_value(value)
        return escape_tooltip(text) if role == _Role.ToolTipRole else text

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return (
            _EDITABLE_FLAGS
            if index.isValid() and self.columns[index.column()].on_edit
            else _READ_ONLY_FLAGS
        )

    def setData(self, index: ModelIndex, value: object, role: int = _Role.EditRole) -> bool:
        on_edit = self.columns[index.column()].on_edit
        if on_edit and role == _Role.EditRole and value != self.data(index):
            on_edit(self.rows[index.row()], str(value))
        return on_edit is not None


_SUPPORTED_ROLES = frozenset(
    map(int, (_Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole, _Role.TextAlignmentRole))
)
_ALIGN_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_ALIGN_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
_READ_ONLY_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE_FLAGS = _READ_ONLY_FLAGS | Qt.ItemFlag.ItemIsEditable


class PaddedItemDelegate(QStyledItemDelegate):
    """Adds right padding to right-aligned cells."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().initStyleOption(option, index)
        if option.displayAlignment & Qt.AlignmentFlag.AlignRight:
            option.text += "\u2003"


class SortableTable(QTableView):
    def __init__(
        self,
        accessible_name: str,
        columns: Sequence[TableColumn] = (),
        model_class: type[RowTableModel] = RowTableModel,
    ) -> None:
        super().__init__()
        self.row_model = model_class(columns)
        # Without a parent, the garbage collector could delete it in a job's thread.
        self.row_model.setParent(self)
        self.setModel(self.row_model)
        self.setItemDelegate(PaddedItemDelegate(self))
        self.setAccessibleName(accessible_name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(30)
        header.setMaximumSectionSize(900)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self._fitted_headings: list[str] = []

    def set_rows(self, rows: Sequence[Any], columns: Sequence[TableColumn] | None = None) -> None:
        """Display `rows`, with new `columns` if given.

        Column widths are fitted to the first non-empty rows.
        """
        self.row_model.set_rows(rows, columns)
        headings = [column.heading for column in self.row_model.columns]
        if headings != self._fitted_headings:
            self._fitted_headings = headings if len(rows) else []
            for column_index, column in enumerate(self.row_model.columns):
                mode = QHeaderView.ResizeMode
                header = self.horizontalHeader()
                header.setSectionResizeMode(
                    column_index, mode.Stretch if column.stretch else mode.Interactive
                )
                if not (column.stretch or self.isColumnHidden(column_index)):
                    self.resizeColumnToContents(column_index)
                    self.setColumnWidth(column_index, min(self.columnWidth(column_index), 320))

    def get_selected_rows(self) -> list[Any]:
        row_indices = {index.row() for index in self.selectionModel().selectedRows()}
        return [self.row_model.rows[row_index] for row_index in sorted(row_indices)]


class SingleSelectionTable(SortableTable):
    """A table with exactly one selected row. The selection survives sorting and `set_rows`."""

    def __init__(
        self,
        accessible_name: str,
        key: Callable[[Any], object],
        on_selected: Callable[[], object] = lambda: None,
        columns: Sequence[TableColumn] = (),
    ) -> None:
        super().__init__(accessible_name, columns)
        self._key, self._on_selected = key, on_selected
        self._selected_key: object = None
        self.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self.row_model.modelReset.connect(self._restore_selection)

    @property
    def current_row(self) -> Any:
        return next(iter(self.get_selected_rows()), None)

    def select_key(self, key: object) -> None:
        """Select the row whose key equals `key`, or the first row if there is none."""
        rows = self.row_model.rows
        self.selectRow(next((n for n, row in enumerate(rows) if self._key(row) == key), 0))

    def reset_selection(self, key: object = None) -> None:
        """Make the next `set_rows` select the row with `key`, or else the first."""
        self._selected_key = key

    def _restore_selection(self) -> None:
        if self.row_model.rows:
            self.select_key(self._selected_key)
        else:
            self._on_selected()

    def _on_selection_changed(self) -> None:
        if (row := self.current_row) is not None:
            self._selected_key = self._key(row)
        self._on_selected()
