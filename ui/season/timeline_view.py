"""The scrolling timeline between its fixed header and totals, with mouse and keyboard input."""

from collections.abc import Sequence, Set
from datetime import timedelta
from math import ceil, floor
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QToolTip

from daypart.core.exporting.export_data import format_short_date
from daypart.core.view_models.season_overview import SeasonOverview
from daypart.core.view_models.season_timeline import SeasonBar, SeasonRow
from daypart.core.view_models.season_totals import TotalRow, format_total
from daypart.ui.season.geometry import SeasonGeometry
from daypart.ui.season.painter import SeasonPainter, count_footer_bands, count_header_bands
from daypart.ui.widgets.controls import escape_tooltip
from daypart.ui.widgets.theme import get_current_theme

_Key = Qt.Key
_CURSOR_STEPS: dict[int, tuple[int, int]] = {
    _Key.Key_Up: (-1, 0),
    _Key.Key_Down: (1, 0),
    _Key.Key_PageUp: (-10, 0),
    _Key.Key_PageDown: (10, 0),
    _Key.Key_Left: (0, -1),
    _Key.Key_Right: (0, 1),
}
"""Rows and weeks."""


class TimelineCell(NamedTuple):
    row: SeasonRow
    cell: int

    @property
    def bar(self) -> SeasonBar | None:
        return self.row.find_bar(self.cell)

    @property
    def week_index(self) -> int:
        return self.cell // self.row.cells_per_week


class TimelineView(QAbstractScrollArea):
    activated = Signal()
    """Emitted to open the cell at the cursor."""
    launch_dragged = Signal(int)
    """Emitted with the number of cells by which the bar at the cursor was dragged."""
    menu_requested = Signal(QPoint)
    cursor_moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.overview: SeasonOverview | None = None
        self.totals: Sequence[TotalRow] = ()
        self.is_stale = False
        """Whether `totals` are still those of an earlier plan."""
        self._proposed_ids: Set[int] = frozenset()
        self._cursor: tuple[int, float] | None = None
        """A row index and a position in weeks."""
        self._press_x: float | None = None
        self._drag_offset: int | None = None
        self.setAccessibleName("Season timeline")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setMouseTracking(True)

    @property
    def rows(self) -> Sequence[SeasonRow]:
        return self.overview.rows if self.overview else ()

    @property
    def timeline_geometry(self) -> SeasonGeometry:
        week_count = len(self.overview.timeline.weeks) if self.overview else 1
        top, bottom = self._get_body_bounds()
        row_height = (bottom - top) / max(len(self.rows), 1)
        line_height = self.fontMetrics().height()
        return SeasonGeometry(self.viewport().width(), week_count, line_height, row_height)

    @property
    def current_cell(self) -> TimelineCell | None:
        if self._cursor is None or self._cursor[0] >= len(self.rows):
            return None
        row, geometry = self.rows[self._cursor[0]], self.timeline_geometry
        return TimelineCell(row, geometry.x_to_cell(row, geometry.position_to_x(self._cursor[1])))

    def show_overview(self, overview: SeasonOverview, proposed_ids: Set[int]) -> None:
        """Show the rows of `overview` at once. Its totals follow with `show_totals`."""
        if self.overview is None or self.overview.timeline.weeks != overview.timeline.weeks:
            self.totals = ()
        self.overview, self._proposed_ids, self.is_stale = overview, proposed_ids, True
        self._press_x = self._drag_offset = None
        self._update_scroll_range()

    def show_totals(self) -> None:
        if self.overview:
            self.totals, self.is_stale = self.overview.totals, False
            self._update_scroll_range()

    def get_cell_rect(self, row_index: int, first_cell: int, cell_count: int = 1) -> QRectF:
        geometry = self.timeline_geometry
        top = self._get_row_top(row_index)
        return geometry.get_cells_rect(
            self.rows[row_index], first_cell, first_cell + cell_count, top
        )

    def move_cursor(self, row_index: int, position: float) -> None:
        """Put the cursor at `position` weeks in a row, and scroll to it."""
        geometry, (top, bottom) = self.timeline_geometry, self._get_body_bounds()
        row_index = min(max(row_index, 0), len(self.rows) - 1)
        self._cursor = row_index, min(max(position, 0.01), geometry.week_count - 0.01)
        y, scroll_bar = self._get_row_top(row_index), self.verticalScrollBar()
        offset = min(y - top, 0) or max(y + geometry.row_height - bottom, 0)
        scroll_bar.setValue(scroll_bar.value() + round(offset))
        if cell := self.current_cell:
            self.setAccessibleDescription(_describe_cell(cell))
        self.viewport().update()
        self.cursor_moved.emit()

    def shift_cursor(self, week_count: float) -> None:
        if self._cursor:
            self.move_cursor(self._cursor[0], self._cursor[1] + week_count)

    def get_tooltip_text(self, point: QPointF) -> str:
        if cell := self._find_cell(point):
            return _describe_cell(cell)
        week_index = floor(self.timeline_geometry.x_to_position(point.x()))
        if not self.overview or not 0 <= week_index < len(self.overview.timeline.weeks):
            return ""
        week, project = self.overview.timeline.weeks[week_index], self.overview.project
        lines = [f"Week of {format_short_date(week)}"]
        for day, name in self.overview.timeline.holidays.items():
            lines += [f"{format_short_date(day)}: {name}"] * (week <= day < week + timedelta(7))
        for row in self.totals:
            text = next(format_total(row.weeks[week_index].value, row.measure, project))
            lines.append(f"{row.label}: {text}")
        return "\n".join(lines)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.overview is None:
            return
        geometry, theme = self.timeline_geometry, get_current_theme()
        top, bottom = self._get_body_bounds()
        first = floor(self.verticalScrollBar().value() / geometry.row_height)
        rows = self.rows[first : first + ceil((bottom - top) / geometry.row_height) + 1]
        with QPainter(self.viewport()) as qt_painter:
            qt_painter.fillRect(self.viewport().rect(), QColor(theme.base))
            painter = SeasonPainter(
                qt_painter, self.overview, geometry, theme, is_stale=self.is_stale
            )
            painter.draw_rows(rows, self._get_row_top(first), self._proposed_ids)
            self._draw_cursor(painter)
            painter.draw_header(0)
            painter.draw_footer(self.totals, bottom)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_range()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = escape_tooltip(self.get_tooltip_text(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, self._press_x, self._drag_offset = event.position(), None, None
        if cell := self._find_cell(point):
            position = self.timeline_geometry.x_to_position(point.x())
            self.move_cursor(self._y_to_row_index(point.y()), position)
            if event.button() == Qt.MouseButton.LeftButton and cell.bar and cell.bar.is_launch:
                self._press_x = point.x()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell, point = self.current_cell, event.position()
        if self._press_x is None or cell is None or cell.bar is None:
            bar = hovered.bar if (hovered := self._find_cell(point)) else None
            shapes = Qt.CursorShape
            self.viewport().setCursor(
                shapes.SizeHorCursor if bar and bar.is_launch else shapes.ArrowCursor
            )
            return
        distance = point.x() - self._press_x
        if self._drag_offset is not None or abs(distance) >= QApplication.startDragDistance():
            geometry, first_cell = self.timeline_geometry, cell.bar.first_cell
            launch_x = geometry.get_cells_rect(cell.row, first_cell, first_cell + 1, 0).center().x()
            target_cell = geometry.x_to_cell(cell.row, launch_x + distance)
            self._drag_offset = cell.row.get_first_cell_of_day(target_cell) - first_cell
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        offset, self._press_x, self._drag_offset = self._drag_offset, None, None
        self.viewport().update()
        if offset:
            self.launch_dragged.emit(offset)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point, geometry = event.position(), self.timeline_geometry
        if self.rows and geometry.left <= point.x() < geometry.right:
            self.move_cursor(self._y_to_row_index(point.y()), geometry.x_to_position(point.x()))
            self.activated.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.current_cell:
            self.menu_requested.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == _Key.Key_Escape and self._press_x is not None:
            self._press_x = self._drag_offset = None
            self.viewport().update()
        elif event.key() in _CURSOR_STEPS and self.rows:
            row_step, week_step = _CURSOR_STEPS[event.key()] if self._cursor else (0, 0)
            row_index, position = self._cursor or (0, 0.5)
            self._press_x = self._drag_offset = None
            self.move_cursor(row_index + row_step, position + week_step)
        else:
            super().keyPressEvent(event)

    def _draw_cursor(self, painter: SeasonPainter) -> None:
        cell = self.current_cell
        if cell is None or self._cursor is None:
            return
        row, bar, cell_count = cell.row, cell.bar, cell.row.cells_per_week
        if bar and self._drag_offset is not None:
            first_cell = bar.first_cell + self._drag_offset
            remaining_count = self.timeline_geometry.week_count * cell_count - first_cell
            length = min(bar.end_cell - bar.first_cell, remaining_count)
            rect = self.get_cell_rect(self._cursor[0], first_cell, length)
            painter.draw_drag_preview(bar, rect, format_short_date(row.get_day(first_cell)))
        else:
            rect = self.get_cell_rect(self._cursor[0], cell.week_index * cell_count, cell_count)
            painter.draw_outline(rect.adjusted(0, -1.5, 0, 1.5), get_current_theme().accent)

    def _get_body_bounds(self) -> tuple[float, float]:
        band_height = SeasonGeometry(0, 1, self.fontMetrics().height()).band_height
        top = count_header_bands(self.overview) * band_height if self.overview else 0
        return top, self.viewport().height() - count_footer_bands(len(self.totals)) * band_height

    def _get_row_top(self, row_index: int) -> float:
        top = self._get_body_bounds()[0] - self.verticalScrollBar().value()
        return top + row_index * self.timeline_geometry.row_height

    def _y_to_row_index(self, y: float) -> int:
        return floor((y - self._get_row_top(0)) / self.timeline_geometry.row_height)

    def _find_cell(self, point: QPointF) -> TimelineCell | None:
        geometry, (top, bottom) = self.timeline_geometry, self._get_body_bounds()
        row_index = self._y_to_row_index(point.y())
        is_inside = top <= point.y() < bottom and geometry.left <= point.x() < geometry.right
        if not is_inside or row_index >= len(self.rows):
            return None
        row = self.rows[row_index]
        return TimelineCell(row, geometry.x_to_cell(row, point.x()))

    def _update_scroll_range(self) -> None:
        (top, bottom), row_height = self._get_body_bounds(), self.timeline_geometry.row_height
        scroll_bar = self.verticalScrollBar()
        scroll_bar.setRange(0, max(ceil(len(self.rows) * row_height - (bottom - top)), 0))
        scroll_bar.setPageStep(round(bottom - top))
        scroll_bar.setSingleStep(round(row_height))
        self.viewport().update()


def _describe_cell(cell: TimelineCell) -> str:
    if cell.bar:
        return cell.row.describe_bar(cell.bar)
    return f"{cell.row.label}, {format_short_date(cell.row.get_day(cell.cell))}"
