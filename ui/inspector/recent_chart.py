"""A small bar chart of recent ratings, under a heading that links to the Ratings tab."""

import html
import math

import numpy as np
from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QToolTip, QVBoxLayout, QWidget

from daypart.core.text import format_date
from daypart.core.view_models.recent_ratings import MAX_BARS, RecentRatings
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import SlotLink, TitleLink
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import escape_tooltip
from daypart.ui.widgets.text_drawing import ALIGN_RIGHT, derive_font, draw_elided_text


class RecentRatingsChart(QWidget):
    """A bar is a rating, coloured by its index. The line across it is its slot average."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.recent: RecentRatings | None = None
        self._link: TitleLink | SlotLink | None = None
        self.link_label = QLabel()
        self.link_label.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse
            | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        self.link_label.setToolTip("Open in the Ratings tab")
        self.link_label.linkActivated.connect(self._open_link)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 3, 0, 0)
        layout.addWidget(self.link_label, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addStretch()
        self.setFixedHeight(round(4.2 * self.fontMetrics().height()))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()
        app_state.subscribe(self, {Topic.THEME}, lambda: self.show_ratings(self.recent, self._link))

    def show_ratings(self, recent: RecentRatings | None, link: TitleLink | SlotLink | None) -> None:
        """Show `recent`, or hide the chart if it is None."""
        self.recent, self._link = recent, link
        self.setVisible(recent is not None)
        if recent:
            style, heading = (
                f"color: {theme.get_current_theme().accent}",
                html.escape(recent.heading),
            )
            self.link_label.setText(f"<a href='ratings' style='{style}'>{heading}</a>")
            self.setAccessibleName(recent.heading)
            self.setAccessibleDescription(
                ", ".join(map(self._app_state.project.channel.format_rating, recent.ratings))
            )
            self.update()

    def get_tooltip_text(self, x: int) -> str:
        """Describe the bar at `x`, or return an empty string if there is none."""
        recent, channel = self.recent, self._app_state.project.channel
        index = x * MAX_BARS // max(self._plot_rect.width(), 1)
        if recent is None or not 0 <= index < len(recent.ratings):
            return ""
        start, rating = recent.starts[index], recent.ratings[index]
        day = channel.clock.get_broadcast_day(start)
        lines = [
            recent.titles[index],
            f"{day:%a} {format_date(day)}, {start:%H:%M}",
            "Not measured" if math.isnan(rating) else f"Rating {channel.format_rating(rating)}",
            f"Slot average (the line) {channel.format_rating(recent.slot_averages[index])}",
        ]
        return "\n".join(filter(None, lines))

    @property
    def _plot_rect(self) -> QRect:
        line_height = self.fontMetrics().height()
        return self.rect().adjusted(0, line_height + 6, 0, -line_height + 2)

    def _open_link(self) -> None:
        self._app_state.ratings_requested.emit(self._link)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(
            event.position().toPoint()
        ):
            self._open_link()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = escape_tooltip(self.get_tooltip_text(event.pos().x()))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (recent := self.recent) is None:
            return
        colours, plot = theme.get_current_theme(), self._plot_rect
        channel = self._app_state.project.channel
        scale = plot.height() / (np.nanmax([recent.ratings, recent.slot_averages]) or 1)
        with QPainter(self) as painter:
            for index, (rating, slot_average) in enumerate(
                zip(recent.ratings.tolist(), recent.slot_averages.tolist(), strict=True)
            ):
                if math.isnan(rating):
                    continue
                left, width = plot.width() * index // MAX_BARS, plot.width() // MAX_BARS - 3
                height = max(round(rating * scale), 1)
                slot_index = 100 * rating / slot_average if slot_average > 0 else math.nan
                painter.setPen(theme.blend_colours(colours.line, colours.muted, 0.4))
                painter.setBrush(theme.get_index_colour(slot_index))
                painter.drawRect(left, plot.bottom() - height, width, height)
                if not math.isnan(slot_average):
                    top = plot.bottom() - round(slot_average * scale)
                    painter.fillRect(left, top, width + 1, 1, QColor(colours.text))
            painter.setFont(derive_font(self.font(), 0.85))
            painter.setPen(QColor(colours.muted))
            footer = QRect(0, plot.bottom() + 1, self.width(), self.height() - plot.bottom() - 1)
            first_day = channel.clock.get_broadcast_day(recent.starts[0])
            draw_elided_text(painter, footer, f"Since {format_date(first_day)}")
            latest_rating = recent.ratings[~np.isnan(recent.ratings)][-1]
            draw_elided_text(
                painter, footer, f"latest {channel.format_rating(latest_rating)}", ALIGN_RIGHT
            )
