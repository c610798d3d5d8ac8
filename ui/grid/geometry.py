"""Conversion between grid positions (column index, broadcast minute) and viewport pixels."""

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QRect, QSize

from daypart.core.schedule.clock import MINUTES_PER_DAY


@dataclass(frozen=True)
class GridGeometry:
    viewport_size: QSize
    column_count: int
    day_start: int
    pixels_per_hour: int
    line_height: int
    """Height of a line of text in pixels. The margins scale with it."""
    has_header_notes: bool
    """Whether any column header has a second line."""
    scroll_x: int = 0
    scroll_y: int = 0
    """Scroll offset in pixels."""

    @cached_property
    def time_axis_width(self) -> int:
        return self.line_height * 3

    @cached_property
    def header_height(self) -> int:
        return self.line_height * (1 + self.has_header_notes) + 10

    @property
    def body_rect(self) -> QRect:
        return QRect(self._body_rect)

    @cached_property
    def _body_rect(self) -> QRect:
        return QRect(0, 0, self.viewport_size.width(), self.viewport_size.height()).adjusted(
            self.time_axis_width, self.header_height, 0, 0
        )

    @cached_property
    def column_width(self) -> float:
        return max(self.body_rect.width() / self.column_count, self.line_height * 4.5)

    @property
    def scroll_range(self) -> QSize:
        """Maximum horizontal and vertical scroll offsets in pixels."""
        content_size = QSize(
            round(self.column_width * self.column_count), 24 * self.pixels_per_hour
        )
        return (content_size - self.body_rect.size()).expandedTo(QSize(0, 0))

    def column_to_x(self, column_index: int) -> int:
        return self.time_axis_width + round(column_index * self.column_width) - self.scroll_x

    def minute_to_y(self, minute: float) -> int:
        return (
            self.header_height
            + round((minute - self.day_start) * self.pixels_per_hour / 60)
            - self.scroll_y
        )

    def get_cell_rect(self, column_index: int, start: int, end: int) -> QRect:
        x, y = self.column_to_x(column_index), self.minute_to_y(start)
        return QRect(
            x, y, self.column_to_x(column_index + 1) - x, max(self.minute_to_y(end) - y, 2)
        )

    def x_to_column(self, x: int) -> int:
        return min(
            max(int((x - self.time_axis_width + self.scroll_x) / self.column_width), 0),
            self.column_count - 1,
        )

    def y_to_minute(self, y: int) -> int:
        minute_offset = int((y - self.header_height + self.scroll_y) * 60 / self.pixels_per_hour)
        return self.day_start + min(max(minute_offset, 0), MINUTES_PER_DAY - 1)
