"""A chart of bars and lines. It is painted directly, so that a page opens without pyqtgraph."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from daypart.core.array_types import FloatArray
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.view_models.ratings_charts import RatingsChart, RatingSeries
from daypart.ui.charts.painter import compute_ticks
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import escape_tooltip
from daypart.ui.widgets.text_drawing import ALIGN_RIGHT, derive_font, draw_elided_text

_Z_ORDER = ("bars", "other", "reference", "trend", "main")
_OTHER_HUES = (9, 2, 7)
"""Indices into `HUES` that stand out from the index scale's blue and orange."""
_SWATCH_WIDTH = 18
_MAX_MARKERS = 70


class RatingsChartView(QWidget):
    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setFont(derive_font(self.font(), 0.88))
        self.setMinimumSize(200, 110)
        self.chart = RatingsChart()
        self._format_value: Callable[[float], str] = str
        self._plot = QRectF()
        self._x_range, self._y_max = (0.0, 1.0), 1.0

    def set_chart(self, chart: RatingsChart, format_value: Callable[[float], str]) -> None:
        series = [each for each in chart.series if np.isfinite(each.y).any()]
        self.chart, self._format_value = RatingsChart(series, chart.ticks), format_value
        if series:
            low = min(each.x.min() for each in series)
            high = max((each.x if each.ends is None else each.ends).max() for each in series)
            margin = 0.012 * (high - low) or 1
            self._x_range = low - margin, high + margin
            self._y_max = 1.05 * max(np.nanmax(each.y) for each in series) or 1
        self.update()

    def describe_point(self, pixel: float) -> str:
        """Return each series' value at the horizontal position `pixel`, a line each."""
        lines = []
        for series in self.chart.series:
            lefts = self._to_x(series.x)
            rights = lefts if series.ends is None else self._to_x(series.ends)
            distances = np.maximum(lefts - pixel, pixel - rights)
            nearest = int(distances.argmin())
            reach = 2 if series.ends is not None else self._plot.width() / len(lefts) / 2
            is_near = distances[nearest] <= reach and series.style != "trend"
            if is_near and not np.isnan(series.y[nearest]):
                label = f" ({series.labels[nearest]})" if series.labels else ""
                lines.append(f"{series.name}: {self._format_value(series.y[nearest])}{label}")
        return "\n".join(lines)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = escape_tooltip(self.describe_point(event.pos().x()))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.chart.series:
                painter.setPen(QColor(theme.get_current_theme().muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Nothing is rated")
                return
            self._paint_axes(painter, self._paint_legend(painter))
            for series in sorted(self.chart.series, key=lambda each: _Z_ORDER.index(each.style)):
                if series.style == "bars":
                    self._paint_bars(painter, series)
                else:
                    self._paint_line(painter, series)

    def _to_x(self, values: FloatArray) -> FloatArray:
        low, high = self._x_range
        return self._plot.left() + (values - low) / (high - low) * self._plot.width()

    def _to_y(self, values: FloatArray) -> FloatArray:
        return self._plot.bottom() - values / self._y_max * self._plot.height()

    def _paint_legend(self, painter: QPainter) -> int:
        """Paint the legend along the top, in as many rows as it needs. Return its height."""
        metrics, x, y = self.fontMetrics(), 0, 0
        for series in self.chart.series:
            is_indexed = series.indices is not None
            name = f"{series.name}, below / above" if is_indexed else series.name
            width = _SWATCH_WIDTH + 5 + metrics.horizontalAdvance(name) + 2
            if x and x + width > self.width():
                x, y = 0, y + metrics.height()
            middle = y + metrics.height() // 2
            if is_indexed:
                for offset, index in ((0, 75), (_SWATCH_WIDTH // 2, 133)):
                    swatch = QRect(x + offset, middle - 5, _SWATCH_WIDTH // 2, 10)
                    painter.fillRect(swatch, theme.get_index_colour(index))
            else:
                painter.setPen(_create_pen(series))
                painter.drawLine(x, middle, x + _SWATCH_WIDTH, middle)
            painter.setPen(QColor(theme.get_current_theme().text))
            draw_elided_text(
                painter, QRect(x + _SWATCH_WIDTH + 5, y, width, metrics.height()), name
            )
            x += width + 12
        return y + metrics.height()

    def _paint_axes(self, painter: QPainter, top: int) -> None:
        colours, metrics = theme.get_current_theme(), self.fontMetrics()
        line_height = metrics.height()
        height = max(self.height() - top - 2 * line_height + 4, 1)
        y_ticks = compute_ticks(0, self._y_max, max(height / (1.6 * line_height), 2))
        left = max(metrics.horizontalAdvance(text) for _, text in y_ticks) + 7
        plot = self._plot = QRectF(left, top + line_height / 2, self.width() - left - 2, height)
        for value, text in y_ticks:
            y = round(float(self._to_y(np.array(value))))
            painter.setPen(theme.blend_colours(colours.base, colours.line, 0.5 if value else 1))
            painter.drawLine(left, y, self.width() - 2, y)
            painter.setPen(QColor(colours.muted))
            painter.drawText(
                QRect(0, y - line_height, left - 6, 2 * line_height), ALIGN_RIGHT, text
            )
        for x, text in self._select_x_ticks(metrics):
            width = metrics.horizontalAdvance(text) + 2
            label_left = min(max(x - width / 2, 0), self.width() - width)
            label_rect = QRectF(label_left, plot.bottom() + 3, width, line_height)
            painter.drawText(label_rect, Qt.AlignmentFlag.AlignCenter, text)

    def _select_x_ticks(self, metrics: QFontMetrics) -> list[tuple[float, str]]:
        low, high = self._x_range
        ticks = [(x, text) for x, text in self.chart.ticks if low <= x <= high]
        width = max((metrics.horizontalAdvance(text) for _, text in ticks), default=0) + 16
        step = max(math.ceil(width * len(ticks) / max(self._plot.width(), 1)), 1)
        return [(float(self._to_x(np.array(x))), text) for x, text in ticks[::step]]

    def _paint_bars(self, painter: QPainter, series: RatingSeries) -> None:
        assert series.ends is not None and series.indices is not None
        colours = theme.get_current_theme()
        lefts, rights = self._to_x(series.x).round(), self._to_x(series.ends).round()
        tops = self._to_y(series.y).round()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for n in np.flatnonzero(np.isfinite(tops)):
            width = max(rights[n] - lefts[n] - 1, 1)
            bar = QRectF(lefts[n], tops[n], width, self._plot.bottom() - tops[n])
            fill = theme.get_index_colour(np.nan_to_num(series.indices[n], nan=100))
            painter.fillRect(bar, theme.blend_colours(fill, colours.muted, 0.1))
            edge = QRectF(bar.left(), bar.top(), width, 2)
            painter.fillRect(edge, theme.blend_colours(fill, colours.text, 0.45))

    def _paint_line(self, painter: QPainter, series: RatingSeries) -> None:
        xs, ys = self._to_x(series.x), self._to_y(series.y)
        if series.ends is None:
            segments = np.c_[xs[:-1], ys[:-1], xs[1:], ys[1:]]
        else:
            ys, rights = ys.round(), self._to_x(series.ends)
            segments = np.c_[xs, ys, rights, ys]
            if series.style != "reference":
                is_joined = series.x[1:] - series.ends[:-1] <= MAX_JUNCTION_MINUTES
                risers = np.c_[rights[:-1], ys[:-1], xs[1:], ys[1:]][is_joined]
                segments = np.concatenate([segments, risers])
        pen = _create_pen(series)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen)
        painter.drawLines([QLineF(*row) for row in segments[np.isfinite(segments).all(1)].tolist()])
        if series.ends is None and series.labels and len(xs) <= _MAX_MARKERS:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(pen.color())
            for x, y in np.c_[xs, ys][np.isfinite(ys)].tolist():
                painter.drawEllipse(QPointF(x, y), 3, 3)


def _create_pen(series: RatingSeries) -> QPen:
    colours = theme.get_current_theme()
    if series.style == "other":
        hue = theme.get_hue_colour(_OTHER_HUES[series.hue % len(_OTHER_HUES)])
        return QPen(theme.blend_colours(hue, "#ffffff", 0.25), 1.3)
    if series.style == "reference":
        return QPen(QColor(colours.text), 1.2, Qt.PenStyle.DotLine)
    if series.style == "trend":
        return QPen(QColor(colours.accent), 1.2, Qt.PenStyle.DashLine)
    return QPen(QColor(colours.accent), 2.2, c=Qt.PenCapStyle.RoundCap)
