"""A heat-map editor for one matrix.

Each cell shows its prior range (left) and its value (right).
"""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QFocusEvent, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from daypart.core.fuzzy.editing.cell_labels import (
    MATRIX_TITLES,
    format_column_label,
    format_row_label,
)
from daypart.core.fuzzy.editing.matrix_cells import MatrixCell
from daypart.core.fuzzy.editing.sensitivity import CellSensitivity
from daypart.core.fuzzy.expert_settings import get_strength
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import escape_tooltip
from daypart.ui.widgets.table import ModelIndex

_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_COLUMN_COUNT = 3


class MatrixModel(QAbstractTableModel):
    text_entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.cells: Sequence[MatrixCell] = ()
        self.sensitivities: Sequence[CellSensitivity] = ()

    def set_cells(
        self, cells: Sequence[MatrixCell], sensitivities: Sequence[CellSensitivity]
    ) -> None:
        """Replace the cells. The selection is kept if the rows are unchanged."""
        has_same_rows = _get_row_keys(cells) == _get_row_keys(self.cells)
        if not has_same_rows:
            self.beginResetModel()
        self.cells, self.sensitivities = cells, sensitivities
        if has_same_rows:
            self.dataChanged.emit(
                self.index(0, 0), self.index(self.rowCount() - 1, _COLUMN_COUNT - 1)
            )
        else:
            self.endResetModel()

    def get_cell(self, index: ModelIndex) -> tuple[MatrixCell, CellSensitivity]:
        flat_index = index.row() * _COLUMN_COUNT + index.column()
        return self.cells[flat_index], self.sensitivities[flat_index]

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.cells) // _COLUMN_COUNT

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return _COLUMN_COUNT if self.cells else 0

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> str | None:
        if role != _Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            cell = self.cells[section].parameter
            return format_column_label(cell.part, cell.column)
        cell = self.cells[section * _COLUMN_COUNT].parameter
        return format_row_label(cell.part, cell.row)

    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> str | None:
        matrix_cell, sensitivity = self.get_cell(index)
        if role == _Role.DisplayRole:
            return f"{_get_strength_label(matrix_cell)} {matrix_cell.value:.2f}"
        if role == _Role.EditRole:
            return (
                matrix_cell.pin if isinstance(matrix_cell.pin, str) else f"{matrix_cell.value:.2f}"
            )
        if role in (_Role.ToolTipRole, _Role.AccessibleTextRole):
            description = (
                f"{matrix_cell.sentence}.\n{matrix_cell.explanation}\n{sensitivity.value}".strip()
            )
            return escape_tooltip(description) if role == _Role.ToolTipRole else description
        return None

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: ModelIndex, value: object, role: int = _Role.EditRole) -> bool:
        if role == _Role.EditRole and value != self.data(index, role):
            self.text_entered.emit(str(value))
        return True


def _get_row_keys(cells: Sequence[MatrixCell]) -> list[tuple[str, str]]:
    return [(matrix_cell.parameter.part, matrix_cell.parameter.row) for matrix_cell in cells]


def _get_strength_label(matrix_cell: MatrixCell) -> str:
    return matrix_cell.pin if isinstance(matrix_cell.pin, str) else matrix_cell.range_label


class _HeatMapDelegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, matrix_model: MatrixModel) -> None:
        super().__init__(parent)
        self._matrix_model = matrix_model

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: ModelIndex
    ) -> QWidget:
        editor = QLineEdit(parent, placeholderText="w, m, sh, 0–1", maxLength=20)
        editor.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return editor

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        matrix_cell, sensitivity = self._matrix_model.get_cell(index)
        colours, rect = theme.get_current_theme(), option.rect.adjusted(2, 2, -2, -2)
        left_width = rect.width() * 2 // 5
        left = rect.adjusted(0, 0, left_width - rect.width() - 1, 0)
        right = rect.adjusted(left_width, 0, 0, 0)
        strength_label, centred = _get_strength_label(matrix_cell), Qt.AlignmentFlag.AlignCenter
        painter.save()
        painter.fillRect(left, theme.get_heat_colour(get_strength(strength_label)))
        painter.fillRect(right, theme.get_heat_colour(matrix_cell.value))
        if sensitivity is not CellSensitivity.ACTIVE:
            hatch = QColor(colours.muted)
            hatch.setAlphaF(0.4)
            painter.fillRect(rect, QBrush(hatch, Qt.BrushStyle.BDiagPattern))
        painter.setPen(QColor(colours.text))
        painter.drawText(left, centred, strength_label)
        font = painter.font()
        font.setBold(matrix_cell.pin is not None)
        painter.setFont(font)
        painter.drawText(right, centred, f"{matrix_cell.value:.2f}")
        icon_rect = QRect(right.right() - 14, right.top() + 1, 14, 14)
        if matrix_cell.pin is not None:
            theme.get_icon("pin", colours.text).paint(painter, icon_rect)
        elif matrix_cell.range_deviation:
            direction = "up" if matrix_cell.range_deviation > 0 else "down"
            theme.get_icon(f"arrow-{direction}-bold", colours.text).paint(painter, icon_rect)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(colours.text), 2))
            painter.drawRect(option.rect.adjusted(1, 1, -1, -1))
        painter.restore()


class MatrixView(QTableView):
    release_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.matrix_model = MatrixModel()
        self.setModel(self.matrix_model)
        self.setItemDelegate(_HeatMapDelegate(self, self.matrix_model))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(True)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setHighlightSections(False)
        self.verticalHeader().setMinimumSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().setMaximumWidth(130)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    def set_cells(
        self, cells: Sequence[MatrixCell], sensitivities: Sequence[CellSensitivity]
    ) -> None:
        self.matrix_model.set_cells(cells, sensitivities)
        self.setAccessibleName(MATRIX_TITLES[cells[0].parameter.part])
        row_height = 3 * self.fontMetrics().height() + 8
        self.setMaximumHeight(row_height * self.matrix_model.rowCount() + row_height // 2 + 2)

    @property
    def selected_cells(self) -> list[tuple[MatrixCell, CellSensitivity]]:
        return [self.matrix_model.get_cell(index) for index in self.selectedIndexes()]

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self.selectedIndexes() and event.reason() != Qt.FocusReason.MouseFocusReason:
            self.setCurrentIndex(self.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QTableView.State.EditingState
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.release_requested.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not editing:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)
