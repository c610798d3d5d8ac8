"""A thumbnail of one scenario's week that colours the slots in which it differs from another."""

from collections.abc import Sequence
from datetime import timedelta

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.genre_colours import get_hue_index, list_genres
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.chart_data import create_time_axis
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import escape_tooltip

_Align = Qt.AlignmentFlag


class WeekThumbnail(QWidget):
    """Days are rows and time runs horizontally, which gives titles the most width."""

    airing_clicked = Signal(object)

    def __init__(self, week_forecast: WeekForecast) -> None:
        super().__init__()
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        self.setFont(font)
        self.setMinimumHeight(8 * (self.fontMetrics().height() + 4))
        self.show_week(week_forecast, week_forecast, [])

    def show_week(
        self, week_forecast: WeekForecast, other: WeekForecast, differing: Sequence[Airing]
    ) -> None:
        self._week_forecast, self._differing = week_forecast, set(differing)
        self._axis = create_time_axis(week_forecast, other_forecast=other)
        self.setAccessibleName(f"The week in {week_forecast.project.scenario}")
        self.highlight_airings(())

    def highlight_airings(self, airings: Sequence[Airing]) -> None:
        self._highlighted = set(airings)
        self.update()

    def _get_rect(self, minute: int, minutes: int) -> QRectF:
        axis, metrics = self._axis, self.fontMetrics()
        left, top = metrics.horizontalAdvance("Wed 28") + 8, metrics.height() + 2
        scale = (self.width() - left - 1) / (axis.end_minute - axis.start_minute)
        height = (self.height() - top) // 7
        day, minute_of_day = divmod(minute, MINUTES_PER_DAY)
        start, end = (
            round(left + (at - axis.start_minute) * scale)
            for at in (minute_of_day, minute_of_day + minutes)
        )
        return QRectF(start, top + day * height, max(end - start - 1, 1), height - 2)

    def _find_airing_at(self, point: QPointF) -> Airing | None:
        rects = (
            (a, self._get_rect(self._axis.to_minute(a.start), a.minutes))
            for a in self._week_forecast.airings
        )
        return next((airing for airing, rect in rects if rect.contains(point)), None)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            airing, clock = (
                self._find_airing_at(QPointF(event.pos())),
                self._week_forecast.project.channel.clock,
            )
            text = (
                f"{airing.label}\n{format_broadcast_time(airing.start, clock)}–{airing.end:%H:%M}"
                if airing
                else ""
            )
            QToolTip.showText(event.globalPos(), escape_tooltip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if airing := self._find_airing_at(event.position()):
            self.airing_clicked.emit(airing.start)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, catalogue = theme.get_current_theme(), self._week_forecast.project.catalogue
        genres = list_genres(catalogue)
        with QPainter(self) as painter:
            self._paint_axes(painter)
            for airing in self._week_forecast.airings:
                rect = self._get_rect(self._axis.to_minute(airing.start), airing.minutes)
                if airing not in self._differing:
                    painter.fillRect(rect, theme.blend_colours(colours.window, colours.line, 0.55))
                    continue
                genre = catalogue[airing.title].genre if airing.title in catalogue else ""
                hue, is_highlighted = (
                    get_hue_index(airing.title, genre, genres),
                    airing in self._highlighted,
                )
                painter.setBrush(
                    theme.get_tint_colour(hue) if airing.title else QColor(colours.base)
                )
                painter.setPen(
                    QPen(QColor(colours.text), 2)
                    if is_highlighted
                    else QPen(theme.get_hue_colour(hue))
                )
                painter.drawRect(rect.adjusted(0, 0, -1, -1))
                painter.setPen(QColor(colours.text))
                painter.drawText(rect, _Align.AlignCenter, self._format_caption(airing, rect))

    def _format_caption(self, airing: Airing, rect: QRectF) -> str:
        """Return the title and rating if both fit in `rect`, else the rating alone, else ""."""
        metrics, available_width = self.fontMetrics(), int(rect.width()) - 3
        projected = self._week_forecast.minute_ratings[self._axis.to_minute(airing.start)]
        rating = self._week_forecast.project.channel.format_rating(projected)
        lines = [rating] * (metrics.horizontalAdvance(rating) <= available_width)
        if available_width > 2.5 * metrics.height() and rect.height() > 2 * metrics.height() - 4:
            lines.insert(
                0, metrics.elidedText(airing.label, Qt.TextElideMode.ElideRight, available_width)
            )
        return "\n".join(lines)

    def _paint_axes(self, painter: QPainter) -> None:
        axis, line_height = self._axis, self.fontMetrics().height()
        painter.setPen(QColor(theme.get_current_theme().muted))
        for day_index in range(7):
            day, row = (
                self._week_forecast.week + timedelta(day_index),
                self._get_rect(day_index * MINUTES_PER_DAY + axis.start_minute, 0),
            )
            label_rect = QRectF(0, row.top(), row.left(), row.height())
            painter.drawText(label_rect, _Align.AlignVCenter, f"{day:%a} {day.day}")
        hour_step = 3 if axis.end_minute - axis.start_minute > 10 * 60 else 1
        for minute_of_day in axis.get_hour_ticks(hour_step):
            label_rect = QRectF(
                self._get_rect(minute_of_day, 0).left(), 0, 4 * line_height, line_height
            )
            painter.drawText(
                label_rect, _Align.AlignVCenter, f"{axis.to_datetime(minute_of_day):%H:%M}"
            )
