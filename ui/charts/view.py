"""The widget for one chart, with the shared cursor, the selection highlight and a tooltip."""

import html
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QToolTip, QWidget

from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.view_models.chart_data import ChartData, TimeAxis
from daypart.ui.charts.painter import ChartPainter, get_curve_colour
from daypart.ui.widgets import theme

_KEY_STEP_MINUTES = 30


class ChartView(QWidget):
    time_hovered = Signal(object)
    """Emitted with the time under the pointer, or None when the pointer leaves."""
    time_clicked = Signal(object)
    enlarge_requested = Signal()

    def __init__(self, chart: ChartData, axis: TimeAxis) -> None:
        super().__init__()
        self.chart, self.axis = chart, axis
        self.hidden_names: set[str] = set()
        self._cursor_minute: int | None = None
        self._selected_ranges: Sequence[tuple[int, int]] = ()
        self._chart_painter: ChartPainter | None = None
        self._cached_pixmap: QPixmap | None = None
        self._frame: tuple[object, QPixmap] = None, QPixmap()
        """The chart without its curves, which an edit seldom changes, and its key."""
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(150, 110)

    def sizeHint(self) -> QSize:
        return QSize(300, 180)

    @property
    def chart_painter(self) -> ChartPainter:
        rect = QRectF(self.rect())
        if self._chart_painter is None or self._chart_painter.rect != rect:
            self._chart_painter = ChartPainter(
                self.chart, self.axis, rect, self.font(), self.hidden_names
            )
            self._cached_pixmap = None
        return self._chart_painter

    def show_chart(self, chart: ChartData, axis: TimeAxis) -> None:
        if chart is not self.chart or axis != self.axis:
            self.chart, self.axis = chart, axis
            self.setAccessibleName(f"{chart.title} chart")
            self.setAccessibleDescription(chart.caveat)
            self.invalidate_cache()

    def invalidate_cache(self) -> None:
        self._chart_painter = None
        self.update()

    def show_cursor(self, minute: int | None) -> None:
        minute = minute if minute is not None and self.axis.is_visible(minute) else None
        if minute != self._cursor_minute:
            self._cursor_minute = minute
            self.update()

    def show_selection(self, ranges: Sequence[tuple[int, int]]) -> None:
        if ranges != self._selected_ranges:
            self._selected_ranges = ranges
            self.update()

    def format_tooltip(self, minute: int) -> str:
        """Return HTML that lists each visible curve's value at `minute`."""
        rows = []
        for curve in self.chart_painter.visible_curves:
            if (index := curve.find_interval(minute)) is not None:
                note = self.chart.format_note(curve, index)
                rows.append(
                    f"<tr><td style='color:{get_curve_colour(curve).name()}'>■</td>"
                    f"<td>{html.escape(curve.name)}</td>"
                    f"<td align=right><b>{self.chart.format_reading(curve, minute)}</b></td>"
                    f"<td>{html.escape(note)}</td></tr>"
                )
        day = self.axis.to_datetime(minute // MINUTES_PER_DAY * MINUTES_PER_DAY)
        timestamp = self.axis.to_datetime(minute)
        return (
            f"<b>{day:%a} {day.day} {day:%b}, {timestamp:%H:%M}</b>"
            f"<table cellspacing=3 style='white-space:pre'>{''.join(rows)}</table>"
            f"{html.escape(self.chart.caveat)}"
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        chart_painter, pixel_ratio = self.chart_painter, self.devicePixelRatioF()
        # The cursor changes far more often than the curves, so the curves are cached in a pixmap.
        if self._cached_pixmap is None or self._cached_pixmap.devicePixelRatio() != pixel_ratio:
            self._cached_pixmap = self._render_frame(pixel_ratio).copy()
            with QPainter(self._cached_pixmap) as painter:
                chart_painter.paint_curves(painter)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._cached_pixmap)
            if self.hasFocus():
                painter.setPen(QColor(theme.get_current_theme().accent))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            if self.chart.curves:
                self._paint_selection(painter, chart_painter)
                if self._cursor_minute is not None:
                    self._paint_cursor(painter, chart_painter, self._cursor_minute)

    def _render_frame(self, pixel_ratio: float) -> QPixmap:
        key = self.chart_painter.frame_key, pixel_ratio, theme.get_current_theme()
        if key != self._frame[0]:
            pixmap = QPixmap(self.size() * pixel_ratio)
            pixmap.setDevicePixelRatio(pixel_ratio)
            with QPainter(pixmap) as painter:
                self.chart_painter.paint_frame(painter)
            self._frame = key, pixmap
        return self._frame[1]

    def _paint_selection(self, painter: QPainter, chart_painter: ChartPainter) -> None:
        highlight, plot = QColor(theme.get_current_theme().text), chart_painter.plot_rect
        highlight.setAlpha(26)
        for left, right in chart_painter.minutes_to_x(
            np.array(self._selected_ranges, float)
        ).tolist():
            band = QRectF(left, plot.top(), right - left, plot.height())
            painter.fillRect(band.intersected(plot), highlight)

    def _paint_cursor(self, painter: QPainter, chart_painter: ChartPainter, minute: int) -> None:
        """Paint the cursor line, labelled with the value of the main curve or of the highest genre
        curve.
        """
        colours, plot = theme.get_current_theme(), chart_painter.plot_rect
        x = round(float(chart_painter.minutes_to_x(np.array([minute], float))[0]))
        painter.setPen(QColor(colours.text))
        painter.drawLine(QLineF(x, plot.top(), x, plot.bottom()))
        values = [
            (curve.values[index], curve)
            for curve in chart_painter.visible_curves
            if curve.role in ("plan", "genre")
            and (index := curve.find_interval(minute)) is not None
        ]
        if not values:
            return
        _, curve = max(values, key=lambda pair: pair[0])
        text = f"{curve.name} " * (len(values) > 1) + self.chart.format_reading(curve, minute)
        painter.setFont(chart_painter.font)
        size = painter.fontMetrics().size(0, text) + QSize(8, 0)
        left = x + 2 if x + 2 + size.width() <= plot.right() else x - 1 - size.width()
        label_rect = QRectF(QPointF(left, plot.top()), size)
        painter.fillRect(label_rect, QColor(colours.text))
        painter.setPen(QColor(colours.base))
        painter.drawText(label_rect, Qt.AlignmentFlag.AlignCenter, text)

    def _get_minute_at(self, event: QMouseEvent) -> int | None:
        is_in_plot = self.chart.curves and self.chart_painter.plot_rect.contains(event.position())
        return self.chart_painter.x_to_minute(event.position().x()) if is_in_plot else None

    def _get_legend_name_at(self, event: QMouseEvent) -> str | None:
        point = event.position()
        return next(
            (curve.name for curve, rect in self.chart_painter.legend_items if rect.contains(point)),
            None,
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        minute, name = self._get_minute_at(event), self._get_legend_name_at(event)
        self.time_hovered.emit(None if minute is None else self.axis.to_datetime(minute))
        if minute is not None:
            text = self.format_tooltip(minute)
        elif name is not None:
            text = f"<b>{html.escape(name)}</b><br>Click to hide or show it"
        else:
            text = self.chart.caveat
        self.setCursor(Qt.CursorShape.PointingHandCursor if name else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def leaveEvent(self, event: QEvent) -> None:
        self.time_hovered.emit(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if (name := self._get_legend_name_at(event)) is not None:
            self.hidden_names ^= {name}
            self.invalidate_cache()
        elif (minute := self._get_minute_at(event)) is not None:
            self.time_clicked.emit(self.axis.to_datetime(minute))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._get_legend_name_at(event) is None:
            self.enlarge_requested.emit()
        else:
            self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        axis, key = self.axis, Qt.Key(event.key())
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            candidates = [
                minute
                for minute in range(0, 7 * MINUTES_PER_DAY, _KEY_STEP_MINUTES)
                if axis.is_visible(minute)
            ]
            if key == Qt.Key.Key_Left:
                candidates.reverse()
            sign, cursor_minute = 1 if key == Qt.Key.Key_Right else -1, self._cursor_minute
            minute = next(
                (m for m in candidates if cursor_minute is None or sign * (m - cursor_minute) > 0),
                candidates[-1],
            )
            self.time_hovered.emit(axis.to_datetime(minute))
            QToolTip.showText(
                self.mapToGlobal(self.rect().topRight()), self.format_tooltip(minute), self
            )
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._cursor_minute is not None:
            self.time_clicked.emit(axis.to_datetime(self._cursor_minute))
        else:
            super().keyPressEvent(event)
