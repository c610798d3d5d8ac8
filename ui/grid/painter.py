"""Painting of the grid, one method per layer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from PySide6.QtCore import QMargins, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QPainter, QPen

from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, format_clock_time
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.timetable import TimetableSlot
from daypart.ui.grid.block_renderer import BlockAppearance, render_block
from daypart.ui.grid.geometry import GridGeometry
from daypart.ui.grid.grid_model import GridLocation, GridModel, MinuteRange
from daypart.ui.widgets import theme
from daypart.ui.widgets.text_drawing import ALIGN_LEFT, ALIGN_RIGHT, derive_font, draw_elided_text

_BLOCK_MARGINS = QMargins(2, 1, 1, 1)
_ALIGN_CENTRE = Qt.AlignmentFlag.AlignCenter
_WRAPPED_TEXT_FLAGS = ALIGN_LEFT | Qt.TextFlag.TextWordWrap


class Callout(NamedTuple):
    """The text box beside the first ghost block or the cursor. Empty lines are omitted."""

    heading: str = ""
    forecast_text: str = ""
    warning: str = ""


@dataclass
class GridOverlays:
    """Transient state that is painted over the blocks and is not part of the plan."""

    forbidden_ranges: dict[int, list[MinuteRange]] = field(default_factory=dict)
    ghost_airings: Sequence[Airing] = ()
    callout: Callout = field(default_factory=Callout)
    rubber_band: QRect | None = None
    hover_time: datetime | None = None
    """The time under the pointer, in the grid or in a chart."""


def _apply_opacity(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def get_block_rect(
    geometry: GridGeometry, column_index: int, slot: TimetableSlot, is_overlapping: bool
) -> QRect:
    rect = geometry.get_cell_rect(column_index, slot.minute, slot.end).marginsRemoved(
        _BLOCK_MARGINS
    )
    rect.setHeight(max(rect.height(), 2))
    # Indent an overlapping block so that the one underneath stays visible and clickable.
    return rect.adjusted(rect.width() // 5, 0, 0, 0) if is_overlapping else rect


class GridPainter:
    """Paints the layers of one image. It starts clipped to the grid's body."""

    def __init__(
        self,
        painter: QPainter,
        geometry: GridGeometry,
        model: GridModel,
        font: QFont,
        column_indices: range | None = None,
    ) -> None:
        """If `column_indices` is given, nothing outside those columns is painted."""
        self.painter, self.geometry, self.model, self.font = painter, geometry, model, font
        self.column_indices = column_indices or range(geometry.column_count)
        self.colours = theme.get_current_theme()
        self.small_font = derive_font(font, 0.88)
        self.channel = model.week_forecast.project.channel
        self._base_colour, self._font_description = QColor(self.colours.base), font.toString()
        self._pixel_ratio = painter.device().devicePixelRatioF()
        self._body_rect = geometry.body_rect
        self._clip_rect = geometry.body_rect
        if column_indices:
            self._clip_rect.setLeft(geometry.column_to_x(column_indices.start))
            self._clip_rect.setRight(geometry.column_to_x(column_indices.stop) - 1)
            self._clip_rect &= self._body_rect
        painter.setClipRect(self._clip_rect)

    def paint_background(self, step: int) -> None:
        painter, geometry, colours = self.painter, self.geometry, self.colours
        painter.fillRect(geometry.body_rect, QColor(colours.base))
        painter.setFont(self.small_font)
        day_start = geometry.day_start
        for index, grid_column in enumerate(self.model.columns):
            if grid_column.competitor:
                painter.fillRect(
                    geometry.get_cell_rect(index, day_start, day_start + MINUTES_PER_DAY),
                    QColor(colours.alternate),
                )
        interval = step if step * geometry.pixels_per_hour >= 8 * 60 else 60
        minor_colour = theme.blend_colours(colours.base, colours.line, 0.35)
        major_colour = theme.blend_colours(colours.base, colours.line, 0.8)
        first_minute = max(geometry.y_to_minute(self._body_rect.top()) - interval, day_start)
        last_minute = geometry.y_to_minute(self._body_rect.bottom()) + interval
        for minute in range(
            first_minute + -first_minute % interval,
            min(last_minute, day_start + MINUTES_PER_DAY) + 1,
            interval,
        ):
            painter.fillRect(
                0,
                geometry.minute_to_y(minute),
                geometry.viewport_size.width(),
                1,
                minor_colour if minute % 60 else major_colour,
            )
        for index in self.column_indices:
            grid_column = self.model.columns[index]
            for start, end in grid_column.unmeasured_ranges:
                rect = geometry.get_cell_rect(index, start, end) & geometry.body_rect
                painter.fillRect(rect, theme.blend_colours(colours.base, colours.line, 0.3))
                painter.fillRect(rect, QBrush(QColor(colours.line), Qt.BrushStyle.BDiagPattern))
                if (
                    rect.height() > 2 * geometry.line_height
                    and rect.width() > 5 * geometry.line_height
                ):
                    painter.setPen(QColor(colours.muted))
                    painter.drawText(rect, _ALIGN_CENTRE, "Occupied\n(not measured)")
            painter.fillRect(
                geometry.column_to_x(index),
                0,
                1,
                geometry.viewport_size.height(),
                minor_colour if grid_column.competitor else major_colour,
            )

    def paint_gaps(self) -> None:
        for location in self.model.gap_locations:
            text = f"Gap, {location[2] - location[1]} min"
            self._paint_dashed_box(self._get_inner_rect(location), text, self.colours.bad, 0.07)

    def paint_vacated_spans(self) -> None:
        """Mark the empty times that had a programme in the last published version."""
        for location, airing in self.model.vacated_locations:
            rect, text = self._get_inner_rect(location), f"Was {airing.label}"
            self._paint_dashed_box(rect, text, self.colours.warning, 0.12)

    def _paint_dashed_box(self, rect: QRect, text: str, colour: str, opacity: float) -> None:
        painter = self.painter
        painter.setFont(self.small_font)
        painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DashLine))
        painter.setBrush(theme.blend_colours(self.colours.base, colour, opacity))
        painter.drawRect(rect := rect.adjusted(0, 0, -1, -1))
        if (rect := rect & self._body_rect).height() >= self.geometry.line_height - 2:
            draw_elided_text(painter, rect, text, _ALIGN_CENTRE)

    def _get_inner_rect(self, location: GridLocation) -> QRect:
        return self.geometry.get_cell_rect(*location).marginsRemoved(_BLOCK_MARGINS)

    def paint_selection(self, block_rects: Sequence[QRect]) -> None:
        for rect in block_rects:
            self._paint_outline(rect, self.colours.accent, 0.05)

    def paint_gain_blocks(
        self, gain_blocks: Sequence[tuple[int, int, int, BlockAppearance]]
    ) -> None:
        for column_index, start, end, appearance in gain_blocks:
            self.paint_block(appearance, self._get_inner_rect((column_index, start, end)))

    def paint_forbidden_ranges(self, ranges_by_column: dict[int, list[MinuteRange]]) -> None:
        hatch_brush = QBrush(_apply_opacity(self.colours.bad, 0.4), Qt.BrushStyle.FDiagPattern)
        for column_index, ranges in ranges_by_column.items():
            for start, end in ranges:
                rect = (
                    self.geometry.get_cell_rect(column_index, start, end) & self.geometry.body_rect
                )
                self.painter.fillRect(rect, _apply_opacity(self.colours.base, 0.4))
                self.painter.fillRect(rect, hatch_brush)

    def paint_ghosts(self, airings: Sequence[Airing], has_warning: bool) -> QRect | None:
        """Paint ghost blocks where `airings` would be dropped.

        Return the rectangle of the first.
        """
        airings_by_location = {self.model.locate_span(a.start, a.end): a for a in airings}
        colour = self.colours.bad if has_warning else self.colours.accent
        fill, first_rect = theme.blend_colours(self.colours.base, colour, 0.25).name(), None
        for location, airing in airings_by_location.items():
            if location:
                rect = self._get_inner_rect(location)
                self.paint_block(
                    BlockAppearance(airing.label, f"{airing.start:%H:%M}", "", "", fill, colour),
                    rect,
                )
                self._paint_outline(rect, colour, 0)
                first_rect = first_rect or rect
        return first_rect

    def paint_cursor(self, rect: QRect, *, empty: bool) -> None:
        rect = rect.marginsRemoved(_BLOCK_MARGINS)
        self._paint_outline(rect, self.colours.accent, 0.1 * empty, width=2 if empty else 1)

    def paint_rubber_band(self, rect: QRect) -> None:
        self._paint_outline(rect, self.colours.accent, 0.12, width=1)

    def paint_headers(self, day: date) -> None:
        """Paint the column headers, highlighting the one for `day`."""
        painter, geometry, colours = self.painter, self.geometry, self.colours
        mean_texts = self.model.mean_rating_texts
        rect = QRect(self._clip_rect.left(), 0, self._clip_rect.width(), geometry.header_height)
        painter.setClipRect(rect)
        self._paint_header_background(rect)
        for index in self.column_indices:
            grid_column = self.model.columns[index]
            cell = QRect(
                geometry.column_to_x(index),
                0,
                geometry.column_to_x(index + 1) - geometry.column_to_x(index),
                geometry.header_height,
            )
            is_selected = not grid_column.competitor and day in grid_column.timetable_column.days
            if not grid_column.competitor and self.channel.clock.is_weekend(
                grid_column.timetable_column.days[0]
            ):
                painter.fillRect(cell, theme.blend_colours(colours.window, colours.line, 0.5))
            if is_selected:
                painter.fillRect(
                    cell.adjusted(0, geometry.header_height - 2, 0, 0), QColor(colours.accent)
                )
            painter.fillRect(cell.left(), 0, 1, geometry.header_height, QColor(colours.line))
            text_rect = QRect(cell.left() + 6, 4, cell.width() - 10, geometry.line_height)
            painter.setFont(derive_font(self.font, bold=not grid_column.competitor))
            painter.setPen(QColor(colours.accent if is_selected else colours.text))
            draw_elided_text(painter, text_rect, grid_column.heading)
            free_width = text_rect.width() - painter.fontMetrics().horizontalAdvance(
                grid_column.heading
            )
            painter.setFont(self.small_font)
            painter.setPen(QColor(colours.muted))
            if free_width > painter.fontMetrics().horizontalAdvance(mean_texts[index]) + 3:
                painter.drawText(text_rect, ALIGN_RIGHT, mean_texts[index])
            painter.setPen(QColor(colours.warning if grid_column.is_special_day else colours.muted))
            draw_elided_text(
                painter, text_rect.translated(0, geometry.line_height), grid_column.note
            )

    def _paint_header_background(self, rect: QRect) -> None:
        self.painter.fillRect(rect, QColor(self.colours.window))
        line_rect = QRect(rect.left(), self.geometry.header_height - 1, rect.width(), 1)
        self.painter.fillRect(line_rect, QColor(self.colours.line))

    def paint_time_axis(self) -> None:
        painter, geometry, colours = self.painter, self.geometry, self.colours
        rect = QRect(0, 0, geometry.time_axis_width, geometry.viewport_size.height())
        painter.setClipRect(rect)
        self._paint_header_background(rect)
        painter.setClipRect(rect.translated(0, geometry.header_height))
        painter.setFont(self.small_font)
        painter.setPen(QColor(colours.muted))
        interval = next(
            p
            for p in (15, 30, 60, 120, 180)
            if p * geometry.pixels_per_hour >= 60 * 1.7 * geometry.line_height
        )
        for minute in range(
            geometry.day_start + -geometry.day_start % interval,
            geometry.day_start + MINUTES_PER_DAY,
            interval,
        ):
            top = geometry.minute_to_y(minute) - (
                geometry.line_height // 2 if minute > geometry.day_start else 0
            )
            if (
                geometry.header_height - 2
                <= top
                <= geometry.viewport_size.height() - geometry.line_height + 3
            ):
                painter.drawText(
                    QRect(0, top, geometry.time_axis_width - 5, geometry.line_height),
                    ALIGN_RIGHT,
                    format_clock_time(minute),
                )

    def paint_hover_time(self, timestamp: datetime) -> None:
        location = self.model.locate_span(timestamp, timestamp + MINUTE)
        painter, geometry = self.painter, self.geometry
        if (
            location
            and geometry.body_rect.top()
            <= (y := geometry.minute_to_y(location[1]))
            <= geometry.body_rect.bottom()
        ):
            line_rect = QRect(geometry.column_to_x(location[0]), y, round(geometry.column_width), 1)
            painter.fillRect(
                line_rect & geometry.body_rect, _apply_opacity(self.colours.accent, 0.7)
            )
            label_rect = QRect(
                2, y - geometry.line_height // 2, geometry.time_axis_width - 4, geometry.line_height
            )
            painter.fillRect(label_rect, QColor(self.colours.accent))
            painter.setFont(self.small_font)
            painter.setPen(QColor(self.colours.base))
            painter.drawText(label_rect, _ALIGN_CENTRE, format_clock_time(location[1]))

    def paint_callout(self, anchor_rect: QRect, callout: Callout) -> None:
        painter, geometry, colours = self.painter, self.geometry, self.colours
        fonts = (derive_font(self.font, bold=True), self.font, self.font)
        rows, bounds = [], QRect()
        for text, font, colour in zip(
            callout, fonts, (colours.text, colours.text, colours.bad), strict=True
        ):
            if text:
                painter.setFont(font)
                text_area = QRect(
                    0,
                    bounds.height(),
                    min(26 * geometry.line_height, geometry.body_rect.width() - 20),
                    0,
                )
                rect = painter.boundingRect(text_area, Qt.TextFlag.TextWordWrap, text)
                rows.append((rect, text, font, colour))
                bounds |= rect
        bounds = bounds.marginsAdded(QMargins(8, 5, 8, 5))
        x = min(anchor_rect.left(), geometry.body_rect.right() - bounds.width() - 2)
        y = anchor_rect.bottom() + 6
        if y + bounds.height() > geometry.body_rect.bottom():
            y = max(anchor_rect.top() - bounds.height() - 6, geometry.body_rect.top())
        offset = QPoint(max(x, 0), max(y, geometry.body_rect.top())) - bounds.topLeft()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.muted))
        painter.setBrush(QColor(colours.window))
        painter.drawRoundedRect(QRectF(bounds.translated(offset)).adjusted(0.5, 0.5, 0, 0), 5, 5)
        for rect, text, font, colour in rows:
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(
                rect.translated(offset).adjusted(0, 0, 2, 0), _WRAPPED_TEXT_FLAGS, text
            )

    def paint_block(self, appearance: BlockAppearance, rect: QRect) -> None:
        painter = self.painter
        body = self._body_rect
        line_height = self.geometry.line_height
        if not rect.intersects(body):
            return
        # Erase the hour line, which would hide the gap between two blocks of the same colour.
        painter.fillRect(rect.adjusted(0, -1, 0, 1), self._base_colour)
        # A long block keeps its title in view while its top is scrolled away.
        top = max(rect.top(), min(body.top(), rect.bottom() - line_height))
        height = min(rect.bottom() + 1 - top, body.height() + line_height)
        painter.drawImage(
            rect.left(),
            top,
            render_block(
                appearance,
                rect.width(),
                height,
                self._pixel_ratio,
                self._font_description,
                self.colours,
            ),
        )

    def _paint_outline(self, rect: QRect, colour: str, opacity: float, width: int = 2) -> None:
        painter = self.painter
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colour), width))
        painter.setBrush(_apply_opacity(colour, opacity))
        painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
