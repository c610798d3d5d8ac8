"""The Ratings tab's tables: coloured indices, bars, and copying to a spreadsheet."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from PySide6.QtCore import QLocale, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from daypart.core.schedule.edits.clipboard import format_tsv
from daypart.ui.widgets import theme
from daypart.ui.widgets.table import ModelIndex, RowTableModel, SortableTable, TableColumn
from daypart.ui.widgets.text_drawing import ALIGN_LEFT, ALIGN_RIGHT, derive_font, draw_elided_text

Row = dict[Any, Any]
_PADDING = 6
_FITTED_ROW_COUNT = 15
_MIN_BAR_WIDTH = 40
_MIN_TEXT_WIDTH = 90
_RIGHT_FLAGS, _CENTRE_FLAGS = (
    int(alignment) | int(Qt.TextFlag.TextDontClip)
    for alignment in (ALIGN_RIGHT, Qt.AlignmentFlag.AlignCenter)
)
_NUMBER = re.compile(r"[+−-]?[\d,]+(\.\d+)?%?")


@dataclass(frozen=True)
class ReportColumn(TableColumn[Row]):
    """A `stretch` column holds text, which is elided if the table is too narrow."""

    is_text: bool = False
    is_date: bool = False
    explanation: str = ""
    get_index: Callable[[Row], float] | None = None
    """The index, 100 being neutral, that colours the cell."""
    get_fill: Callable[[Row], QColor] | None = None
    get_bar: Callable[[Row], float] | None = None
    """The fraction of the cell that a bar fills."""
    is_optional: bool = True
    """Whether the column is left out when no row has a value."""

    is_secondary: bool = False
    """Whether the column is hidden, though still copied, when the table is too narrow for it."""

    def format_cell(self, row: Row) -> str:
        value = self.get_value(row)
        return "" if value is None or value != value else self.format_value(value)


def create_column(
    heading: str, key: str, format_value: Callable[[Any], str] = str, **options: Any
) -> ReportColumn:
    return ReportColumn(heading, itemgetter(key), format_value, **options)


class _ReportTableModel(RowTableModel):
    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        column = self.columns[section] if orientation == Qt.Orientation.Horizontal else None
        if not isinstance(column, ReportColumn):
            return None
        if role == _DISPLAY_ROLE:
            return column.heading
        if role == _ALIGNMENT_ROLE:
            return int(ALIGN_LEFT if column.get_bar else _get_alignment(column))
        return column.explanation if role == _TOOLTIP_ROLE else None


_DISPLAY_ROLE, _ALIGNMENT_ROLE, _TOOLTIP_ROLE = map(
    int,
    (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole, Qt.ItemDataRole.ToolTipRole),
)


class ReportTable(SortableTable):
    """Ctrl+C copies the selected rows if there are several, and otherwise the whole table."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name, model_class=_ReportTableModel)
        self.columns: Sequence[ReportColumn] = ()
        self._content_widths: list[int] = []
        self.setItemDelegate(_ReportDelegate(self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAlternatingRowColors(False)
        self.setTabKeyNavigation(False)
        header = self.horizontalHeader()
        header.setFont(derive_font(self.font(), 0.88))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setMinimumSectionSize(20)
        header.setStyleSheet(
            "QHeaderView { background: palette(base); }"
            "QHeaderView::section { background: palette(base); color: palette(placeholder-text);"
            f" border: none; border-bottom: 1px solid palette(mid); padding: 3px {_PADDING}px; }}"
        )

    @property
    def rows(self) -> Sequence[Row]:
        return self.row_model.rows

    @property
    def current_row(self) -> Row | None:
        return next(iter(self.get_selected_rows()), None)

    def minimumSizeHint(self) -> QSize:
        return QSize(160, 50)

    def show_rows(self, rows: Sequence[Row], columns: Sequence[ReportColumn]) -> None:
        """Display `rows`, and fit the columns to them."""
        shown = [
            column
            for column in columns
            if not column.is_optional or not rows or any(map(column.format_cell, rows))
        ]
        if [column.heading for column in shown] != [column.heading for column in self.columns]:
            # Emptied first, so that dropping the sort order reports no outdated selection.
            self.row_model.set_rows(())
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        sample = [*rows[:_FITTED_ROW_COUNT], *rows[:: len(rows) // _FITTED_ROW_COUNT + 1]]
        measure, header = self.fontMetrics().horizontalAdvance, self.horizontalHeader()
        self._content_widths = []
        for column in shown:
            texts = sorted(
                set(map(column.format_cell, rows if column.stretch else sample)), key=len
            )[-3:]
            heading_width = header.fontMetrics().horizontalAdvance(column.heading)
            self._content_widths.append(
                max([heading_width, *map(measure, texts)]) + 2 * _PADDING + 4
            )
        self.columns = shown
        self.row_model.set_rows(rows, shown)
        self._fit_columns()

    def get_content_width(self, column_number: int) -> int:
        return self._content_widths[column_number]

    def connect_activation(self, on_activated: Callable[[Row], object]) -> None:
        """Call `on_activated` with the row on a double click or Enter."""
        self.activated.connect(lambda index: on_activated(self.rows[index.row()]))

    def follow_selection(
        self, get_key: Callable[[Row], object], on_selected: Callable[[Row], object]
    ) -> None:
        """Keep one row selected, across sorting and new rows, and report it to `on_selected`."""
        selected_key = None

        def report_selection() -> None:
            nonlocal selected_key
            if row := self.current_row:
                selected_key = get_key(row)
                on_selected(row)

        def restore_selection() -> None:
            matches = (n for n, row in enumerate(self.rows) if get_key(row) == selected_key)
            self.selectRow(next(matches, 0))

        self.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.selectionModel().selectionChanged.connect(report_selection)
        self.row_model.modelReset.connect(restore_selection)

    def copy_rows(self, rows: Sequence[Row] | None = None) -> None:
        """Put `rows`, by default all, on the clipboard, with plain numbers and ISO dates."""
        lines = [format_tsv([[column.heading for column in self.columns]])]
        for row in self.rows if rows is None else rows:
            lines.append("\t".join(_export_cell(column, row) for column in self.columns) + "\n")
        QApplication.clipboard().setText("".join(lines))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            selected = self.get_selected_rows()
            self.copy_rows(selected if len(selected) > 1 else None)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Fill the width. Text gives up what is lacking, and a bar takes most of what is spare."""
        widths = [
            width + _MIN_BAR_WIDTH * bool(column.get_bar)
            for width, column in zip(self._content_widths, self.columns, strict=True)
        ]
        spare = self.viewport().width() - sum(widths)
        for number, column in reversed(list(enumerate(self.columns))):
            is_hidden = column.is_secondary and spare < 0
            self.setColumnHidden(number, is_hidden)
            if is_hidden:
                spare, widths[number] = spare + widths[number], 0
        if spare < 0:
            # The widest text column shrinks first, so that one long cell does not clip the others.
            text_numbers = [n for n, column in enumerate(self.columns) if column.stretch]
            available = spare + sum(widths[n] for n in text_numbers)
            for rank, number in enumerate(sorted(text_numbers, key=widths.__getitem__)):
                share = max(available // (len(text_numbers) - rank), _MIN_TEXT_WIDTH)
                widths[number] = min(widths[number], share)
                available -= widths[number]
        weights = [
            _get_spare_weight(column) * bool(width)
            for width, column in zip(widths, self.columns, strict=True)
        ]
        for number, (width, weight) in enumerate(zip(widths, weights, strict=True)):
            if width:
                self.setColumnWidth(number, width + max(spare, 0) * weight // (sum(weights) or 1))


class _ReportDelegate(QStyledItemDelegate):
    """Paints a cell in one call. The default delegate queries the model seven times for each."""

    def __init__(self, table: ReportTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        colours, rect, row_number = theme.get_current_theme(), option.rect, index.row()
        column, row = self._table.columns[index.column()], self._table.rows[row_number]
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, theme.blend_colours(colours.base, colours.accent, 0.2))
        elif row_number % 2:
            painter.fillRect(rect, QColor(colours.alternate))
        if not (text := column.format_cell(row)):
            return
        content_width = self._table.get_content_width(index.column())
        if column.get_index and (index_value := column.get_index(row)) == index_value:
            pill = rect.adjusted(max(rect.width() - min(content_width, 64), 2), 2, -1, -2)
            painter.fillRect(pill, theme.get_index_colour(index_value))
        if column.get_fill:
            painter.fillRect(rect.adjusted(0, 0, -1, -1), column.get_fill(row))
        if column.get_bar:
            bar = rect.adjusted(content_width + _PADDING, 5, -_PADDING, -5)
            rect = rect.adjusted(0, 0, content_width + _PADDING - rect.width(), 0)
            bar.setWidth(max(round(bar.width() * column.get_bar(row)), 1))
            painter.fillRect(bar, theme.blend_colours(colours.base, colours.accent, 0.55))
        painter.setPen(option.palette.text().color())
        text_rect = rect.adjusted(_PADDING, 0, -_PADDING, 0)
        if column.stretch or column.is_text:
            draw_elided_text(painter, text_rect, text)
        else:
            painter.drawText(text_rect, _CENTRE_FLAGS if column.get_fill else _RIGHT_FLAGS, text)


def _get_spare_weight(column: ReportColumn) -> int:
    if column.get_bar:
        return 8
    return 3 if column.stretch else int(not column.is_text)


def _get_alignment(column: ReportColumn) -> Qt.AlignmentFlag:
    if column.get_fill:
        return Qt.AlignmentFlag.AlignCenter
    return ALIGN_LEFT if column.is_text or column.stretch else ALIGN_RIGHT


def _export_cell(column: ReportColumn, row: Row) -> str:
    text, value = column.format_cell(row), column.get_value(row)
    if column.is_date and text:
        return f"{value:%Y-%m-%d}"
    if isinstance(value, int | float) and _NUMBER.fullmatch(text):
        return (
            text.replace(",", "")
            .replace("−", "-")
            .replace(".", QLocale.system().decimalPoint())
            .lstrip("+")
        )
    return format_tsv([[text]]).removesuffix("\n") if text else ""
