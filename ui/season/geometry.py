"""Positions on the season timeline, in pixels."""

from dataclasses import dataclass
from math import floor

from PySide6.QtCore import QRectF

from daypart.core.view_models.season_timeline import SeasonRow

_ROW_HEIGHT_RATIOS = 1.58, 2.7
"""The minimum and maximum height of a row, in lines of text."""


@dataclass(frozen=True)
class SeasonGeometry:
    width: float
    week_count: int
    line_height: float
    """The height of a line of text, which scales everything else."""
    available_row_height: float = 0
    """The height at which the rows would fill their area. They grow towards it."""

    @property
    def left(self) -> float:
        return 9 * self.line_height

    @property
    def right(self) -> float:
        """The end of the last week. The overall totals follow it."""
        return self.width - 4.6 * self.line_height

    @property
    def week_width(self) -> float:
        return (self.right - self.left) / self.week_count

    @property
    def row_height(self) -> float:
        low, high = (ratio * self.line_height for ratio in _ROW_HEIGHT_RATIOS)
        return floor(min(max(self.available_row_height, low), high))

    @property
    def band_height(self) -> float:
        """The height of one line of the header or the totals."""
        return round(1.25 * self.line_height)

    def position_to_x(self, position: float) -> float:
        return self.left + position * self.week_width

    def x_to_position(self, x: float) -> float:
        return (x - self.left) / self.week_width

    def x_to_cell(self, row: SeasonRow, x: float) -> int:
        """Return the cell of `row` at `x`, or the nearest."""
        cell_count = row.cells_per_week
        cell = floor(self.x_to_position(x) * cell_count)
        return min(max(cell, 0), self.week_count * cell_count - 1)

    def get_cells_rect(self, row: SeasonRow, first_cell: int, end_cell: int, top: float) -> QRectF:
        left, right = (self.position_to_x(row.get_position(n)) for n in (first_cell, end_cell))
        return QRectF(left + 0.5, top + 2.5, right - left - 1, self.row_height - 4)
