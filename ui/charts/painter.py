"""Paints a chart on a widget or an image.

The charts are repainted after every edit, and a plotting library's scene graph is too slow for
that.
"""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from daypart.core.array_types import FloatArray
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.view_models.chart_data import ChartCurve, ChartData, TimeAxis
from daypart.ui.widgets import theme

_Align = Qt.AlignmentFlag
_ALIGN_LEFT = _Align.AlignLeft | _Align.AlignVCenter
_ALIGN_RIGHT = _Align.AlignRight | _Align.AlignVCenter
_MARGIN = 6
_SWATCH_WIDTH = 13
_ROLE_Z_ORDER = ("range", "shortfall", "competitor", "reference", "genre", "plan")
"""Curve roles, from back to front."""


def get_curve_colour(curve: ChartCurve) -> QColor:
    colours = theme.get_current_theme()
    if curve.role in ("genre", "competitor"):
        return theme.get_hue_colour(curve.hue)
    if curve.role == "range":
        return theme.blend_colours(colours.base, colours.accent, 0.22)
    if curve.role == "shortfall":
        return theme.blend_colours(colours.base, colours.bad, 0.3)
    return QColor(colours.accent if curve.role == "plan" else colours.muted)


class ChartPainter:
    """Lays out and paints a chart in `rect`.

    `plot_rect` and `legend_items` expose the layout for hit tests.
    """

    def __init__(
        self,
        chart: ChartData,
        axis: TimeAxis,
        rect: QRectF,
        font: QFont,
        hidden_names: Collection[str] = (),
    ) -> None:
        self.chart, self.axis, self.rect = chart, axis, rect
        self.visible_curves = [curve for curve in chart.curves if curve.name not in hidden_names]
        self._bold_font, self.font = QFont(font), QFont(font)
        self._bold_font.setBold(True)
        self._bold_font.setPointSizeF(font.pointSizeF() * 0.95)
        self.font.setPointSizeF(font.pointSizeF() * 0.85)
        self._metrics = QFontMetricsF(self.font)
        self._line_height = line_height = math.ceil(self._metrics.height())
        content_rect = rect.adjusted(_MARGIN, 3, -_MARGIN - 2, -2)
        self._heading_rect = QRectF(
            content_rect.left(), content_rect.top(), content_rect.width(), line_height + 3
        )
        self.legend_items = self._lay_out_legend(content_rect)
        bottom = min(
            (item_rect.top() for _, item_rect in self.legend_items), default=content_rect.bottom()
        )
        self._caveat_rect = QRectF(
            content_rect.left(),
            content_rect.bottom() - line_height,
            content_rect.width(),
            line_height,
        )
        top = self._heading_rect.bottom() + line_height / 2
        height = max(bottom - line_height - 2 - top, 1)
        self._y_min, self._y_max = chart.bounds or (0.0, self._compute_y_max())
        self._ticks = compute_ticks(self._y_min, self._y_max, max(height / (1.7 * line_height), 2))
        widths = (self._metrics.horizontalAdvance(text) for _, text in [*self._ticks, (0, "0.0")])
        y_axis_width = max(widths) + 5
        self._audience_ticks = self._compute_audience_ticks(max(height / (1.7 * line_height), 2))
        audience_widths = (self._metrics.horizontalAdvance(t) + 4 for _, t in self._audience_ticks)
        self.plot_rect = QRectF(
            content_rect.left() + y_axis_width,
            top,
            max(content_rect.width() - y_axis_width - max(audience_widths, default=0), 1),
            height,
        )

    def minutes_to_x(self, minutes: FloatArray) -> FloatArray:
        return self.plot_rect.left() + self.axis.to_fractions(minutes) * self.plot_rect.width()

    def values_to_y(self, values: FloatArray) -> FloatArray:
        fractions = (values - self._y_min) / (self._y_max - self._y_min)
        return self.plot_rect.bottom() - fractions * self.plot_rect.height()

    def x_to_minute(self, x: float) -> int:
        return self.axis.get_minute_at((x - self.plot_rect.left()) / self.plot_rect.width())

    @property
    def frame_key(self) -> tuple[object, ...]:
        """Equal for two charts that `paint_frame` paints alike."""
        chart = self.chart
        legend = [(c.name, c.role, c.hue, c in self.visible_curves) for c in chart.curves]
        scale = self._y_min, self._y_max, chart.audience_scale
        return chart.title, chart.unit, chart.caveat, legend, scale, self.axis, self.rect, self.font

    def paint_chart(self, painter: QPainter) -> None:
        self.paint_frame(painter)
        self.paint_curves(painter)

    def paint_frame(self, painter: QPainter) -> None:
        """Paint the background, the heading, the axes and the legend."""
        colours = theme.get_current_theme()
        painter.fillRect(self.rect, QColor(colours.base))
        self._paint_heading(painter)
        if not self.chart.curves:
            painter.setPen(QColor(colours.muted))
            text_flags = _Align.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect.adjusted(12, 0, -12, 0), text_flags, self.chart.caveat)
            return
        self._paint_axes(painter)
        self._paint_legend(painter)

    def paint_curves(self, painter: QPainter) -> None:
        painter.save()
        painter.setClipRect(self.plot_rect.adjusted(0, -1, 0, 1))
        for curve in self.visible_curves:
            self._paint_observations(painter, curve)
        for curve in sorted(self.visible_curves, key=lambda curve: _ROLE_Z_ORDER.index(curve.role)):
            if curve.role == "genre":
                self._paint_line(painter, curve)
            else:
                self._paint_steps(painter, curve)
        painter.restore()

    def _compute_y_max(self) -> float:
        """Return the maximum over the whole week, so that every day has the same scale."""
        top = max((np.nanmax(curve.values, initial=0) for curve in self.visible_curves), default=0)
        return float(top) * 1.04 or 1.0

    def _compute_audience_ticks(self, max_count: float) -> list[tuple[float, str]]:
        """Return (value on the left axis, label) for round audiences on the right axis."""
        if not (scale := self.chart.audience_scale):
            return []
        ticks = compute_ticks(self._y_min * scale, self._y_max * scale, max_count)
        return [(audience / scale, text) for audience, text in ticks]

    def _lay_out_legend(self, content_rect: QRectF) -> list[tuple[ChartCurve, QRectF]]:
        """Lay out the legend in rows along the bottom, eliding names until the rows leave space for
        the plot.
        """
        max_rows = max(int(content_rect.height() * 0.24 / self._line_height), 2) - bool(
            self.chart.caveat
        )
        name_widths = [self._metrics.horizontalAdvance(curve.name) for curve in self.chart.curves]
        for max_width in (240, 120, 80, 60, 48, 36, 24):
            item_rects, x, row = [], 0.0, 0
            for width in name_widths:
                width = min(width + 1, max_width) + _SWATCH_WIDTH
                if x and x + width > content_rect.width():
                    x, row = 0.0, row + 1
                item_rects.append(QRectF(x, row * self._line_height, width, self._line_height))
                x += width + 7
            if row < max_rows:
                break
        # Reserve at least two rows, so that the four plots align.
        footer_row_count = max(row + 1 + bool(self.chart.caveat), 2)
        corner = QPointF(
            content_rect.left(), content_rect.bottom() - footer_row_count * self._line_height
        )
        return [
            (curve, item_rect.translated(corner))
            for curve, item_rect in zip(self.chart.curves, item_rects, strict=True)
        ]

    def _draw_text(self, painter: QPainter, rect: QRectF, text: str, colour: str) -> None:
        painter.setPen(QColor(colour))
        elided_text = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
        painter.drawText(rect, _ALIGN_LEFT, elided_text)

    def _paint_heading(self, painter: QPainter) -> None:
        colours, chart = theme.get_current_theme(), self.chart
        painter.setFont(self._bold_font)
        painter.setPen(QColor(colours.text))
        title_width = painter.drawText(self._heading_rect, _ALIGN_LEFT, chart.title).width()
        painter.setFont(self.font)
        self._draw_text(
            painter,
            self._heading_rect.adjusted(title_width + 6, 1, 0, 0),
            chart.unit,
            colours.muted,
        )
        if chart.curves:
            self._draw_text(painter, self._caveat_rect, chart.caveat, colours.warning)

    def _paint_axes(self, painter: QPainter) -> None:
        colours, plot, line_height = theme.get_current_theme(), self.plot_rect, self._line_height
        heights = self.values_to_y(np.array([value for value, _ in self._ticks])).round().tolist()
        time_ticks = list(self._generate_time_ticks())
        painter.setPen(theme.blend_colours(colours.base, colours.line, 0.6))
        painter.drawLines([QLineF(plot.left(), y, plot.right(), y) for y in heights])
        painter.drawLines([QLineF(x, plot.top(), x, plot.bottom()) for x, _, _ in time_ticks])
        painter.setPen(QColor(colours.muted))
        for y, (_, text) in zip(heights, self._ticks, strict=True):
            painter.drawText(
                QRectF(plot.left() - 104, y - line_height / 2, 100, line_height), _ALIGN_RIGHT, text
            )
        for value, text in self._audience_ticks:
            top = float(self.values_to_y(np.array(value))) - line_height / 2
            painter.drawText(QRectF(plot.right() + 4, top, 100, line_height), _ALIGN_LEFT, text)
        for _, middle, text in time_ticks:
            half_width = self._metrics.horizontalAdvance(text) / 2 + 1
            middle = min(max(middle, plot.left() + half_width - 4), self.rect.right() - half_width)
            item_rect = QRectF(middle - half_width, plot.bottom() + 1, 2 * half_width, line_height)
            painter.drawText(item_rect, _Align.AlignCenter, text)

    def _generate_time_ticks(self) -> Iterator[tuple[float, float, str]]:
        """Yield (grid line x, label centre x, label) for each tick on the time axis."""
        axis, plot = self.axis, self.plot_rect
        if axis.day_count > 1:
            edges = np.linspace(plot.left(), plot.right(), axis.day_count + 1).round().tolist()
            day_width = plot.width() / axis.day_count - 3
            abbreviation_level = sum(
                day_width < self._metrics.horizontalAdvance(t) for t in ("Wed 28", "Wed")
            )
            for day, (left, right) in enumerate(pairwise(edges), axis.first_day_index):
                date = axis.to_datetime(day * MINUTES_PER_DAY)
                names = f"{date:%a} {date.day}", f"{date:%a}", f"{date:%a}"[0]
                yield left, (left + right) / 2, names[abbreviation_level]
            return
        pixels_per_hour = plot.width() * 60 / (axis.end_minute - axis.start_minute)
        # The first label is shifted inwards by half its width.
        min_spacing = 1.5 * self._metrics.horizontalAdvance("00:00")
        hour_interval = next(
            (hours for hours in (1, 2, 3, 4, 6) if hours * pixels_per_hour >= min_spacing), 12
        )
        first_minute = axis.first_day_index * MINUTES_PER_DAY
        minutes = [first_minute + offset for offset in axis.get_hour_ticks(hour_interval)]
        xs = self.minutes_to_x(np.array(minutes, float)).round().tolist()
        for minute, x in zip(minutes, xs, strict=True):
            yield x, x, f"{axis.to_datetime(minute):%H:%M}"

    def _paint_legend(self, painter: QPainter) -> None:
        colours = theme.get_current_theme()
        for curve, item_rect in self.legend_items:
            is_visible, thickness = curve in self.visible_curves, 3 if curve.lows is None else 9
            swatch = QRectF(
                item_rect.left(),
                item_rect.center().y() - thickness / 2,
                _SWATCH_WIDTH - 3,
                thickness,
            )
            painter.fillRect(
                swatch, get_curve_colour(curve) if is_visible else QColor(colours.line)
            )
            text = (
                colours.text
                if is_visible
                else theme.blend_colours(colours.base, colours.muted, 0.6).name()
            )
            self._draw_text(painter, item_rect.adjusted(_SWATCH_WIDTH, 0, 0, 0), curve.name, text)

    def _paint_steps(self, painter: QPainter, curve: ChartCurve) -> None:
        """Paint a step curve as rectangles: many times faster than stroking a wide line."""
        is_wide = self.plot_rect.width() / self.axis.day_count > 100
        width = 2 if curve.role == "plan" and is_wide else 1
        plot_left, plot_right = self.plot_rect.left(), self.plot_rect.right()
        xs = self.minutes_to_x(np.array([curve.starts, curve.ends])).round()
        top = self.values_to_y(np.minimum(curve.values, self._y_max)).round()
        rows = np.flatnonzero(~np.isnan(top) & (xs[1] > plot_left) & (xs[0] < plot_right))
        steps = zip(rows.tolist(), *xs[:, rows].tolist(), top[rows].tolist(), strict=True)
        rects = []
        if curve.lows is not None:
            bottoms = self.values_to_y(curve.lows).round().tolist()
            rects = [
                QRectF(left, y, right - left, bottoms[row] - y) for row, left, right, y in steps
            ]
        else:
            is_adjacent = (curve.starts[1:] - curve.ends[:-1] <= MAX_JUNCTION_MINUTES).tolist()
            offset = width // 2
            for (row, left, right, y), following in pairwise([*steps, (-1, 0, 0, 0)]):
                next_row, next_left, _, next_y = following
                if next_row == row + 1 and is_adjacent[row]:
                    right = next_left
                    rects.append(
                        QRectF(right, min(y, next_y) - offset, width, abs(next_y - y) + width)
                    )
                rects.append(QRectF(left, y - offset, max(right - left, 1), width))
        colour = get_curve_colour(curve)
        if curve.role == "competitor" and not is_wide:
            colour = theme.blend_colours(colour, theme.get_current_theme().base, 0.45)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRects(rects)

    def _paint_observations(self, painter: QPainter, curve: ChartCurve) -> None:
        if curve.observations is None:
            return
        xs = self.minutes_to_x((curve.starts + curve.ends) / 2)
        ys = self.values_to_y(curve.observations.clip(max=self._y_max))
        in_view = ~np.isnan(ys) & (xs > self.plot_rect.left()) & (xs < self.plot_rect.right())
        size = 3 if self.plot_rect.width() / self.axis.day_count > 100 else 2
        corners = (np.c_[xs, ys][in_view] - size / 2).round().tolist()
        base = theme.get_current_theme().base
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.blend_colours(get_curve_colour(curve), base, 0.4))
        painter.drawRects([QRectF(x, y, size, size) for x, y in corners])

    def _paint_line(self, painter: QPainter, curve: ChartCurve) -> None:
        """Paint a line through the interval midpoints, broken between days and dimmed where it is
        extrapolated.
        """
        middles = (curve.starts + curve.ends) / 2
        in_view = np.array(
            [self.axis.is_visible(minute) for minute in middles.astype(int).tolist()]
        )
        xs, ys = self.minutes_to_x(middles), self.values_to_y(curve.values)
        segments = np.c_[xs[:-1], ys[:-1], xs[1:], ys[1:]]
        in_view &= ~np.isnan(ys)
        is_drawn = in_view[:-1] & in_view[1:] & (np.diff(middles // MINUTES_PER_DAY) == 0)
        is_extrapolated = (
            np.zeros(len(xs), bool) if curve.is_estimated is None else curve.is_estimated
        )
        is_dimmed = is_extrapolated[:-1] | is_extrapolated[1:]
        colour = get_curve_colour(curve)
        width = 1.6 if self.plot_rect.width() / self.axis.day_count > 100 else 1
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mask, pen in (
            (is_dimmed, QPen(theme.blend_colours(colour, theme.get_current_theme().base, 0.7), 1)),
            (~is_dimmed, QPen(colour, width)),
        ):
            painter.setPen(pen)
            painter.drawLines([QLineF(*segment) for segment in segments[is_drawn & mask].tolist()])


def compute_ticks(low: float, high: float, max_count: float) -> list[tuple[float, str]]:
    """Return (value, label) for about `max_count` round values in [`low`, `high`]."""
    raw_step = (high - low) / max_count
    power = 10 ** math.floor(math.log10(raw_step))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= raw_step * 0.999)
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(n * step, f"{n * step:,.{decimals}f}") for n in multiples] or [(low, f"{low:g}")]
