"""A waterfall chart of a forecast's components: each bar starts where the previous one ends."""

from itertools import accumulate

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from daypart.core.schedule.channel import Channel
from daypart.core.view_models.forecast_explanation import ForecastComponent
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import escape_tooltip

_Align = Qt.AlignmentFlag


class WaterfallChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Why this number")
        self.parts: list[ForecastComponent] = []
        self._value_texts: list[str] = []

    def show_parts(self, parts: list[ForecastComponent], channel: Channel) -> None:
        self.parts = parts
        self._value_texts = [
            channel.format_rating(p.value, signed=n > 0) for n, p in enumerate(parts)
        ]
        descriptions = (
            f"{part.name} {text}" for part, text in zip(parts, self._value_texts, strict=True)
        )
        self.setAccessibleDescription(", ".join(descriptions))
        self.setFixedHeight(len(parts) * self._row_height)
        self.update()

    @property
    def _row_height(self) -> int:
        return self.fontMetrics().height() + 1

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self.parts:
            part = self.parts[min(event.pos().y() // self._row_height, len(self.parts) - 1)]
            QToolTip.showText(event.globalPos(), escape_tooltip(part.description), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.parts:
            return
        colours = theme.get_current_theme()
        row_height = self._row_height
        measure_text = self.fontMetrics().horizontalAdvance
        label_width = max(measure_text(part.name) for part in self.parts) + 8
        bar_area_width = max(
            self.width() - label_width - max(map(measure_text, self._value_texts)) - 8, 0
        )
        levels = [0.0, *accumulate(part.value for part in self.parts)]
        low, extent = min(levels), (max(levels) - min(levels)) or 1.0
        xs = [round(label_width + (level - low) / extent * bar_area_width) for level in levels]
        with QPainter(self) as painter:
            for row, (part, text) in enumerate(zip(self.parts, self._value_texts, strict=True)):
                row_rect = QRectF(0, row * row_height, self.width(), row_height)
                rounds_to_zero = not text.strip("+-0.,")
                painter.setPen(QColor(colours.muted if rounds_to_zero else colours.text))
                painter.drawText(row_rect, _Align.AlignLeft | _Align.AlignVCenter, part.name)
                painter.drawText(row_rect, _Align.AlignRight | _Align.AlignVCenter, text)
                sign_colour = colours.good if part.value > 0 else colours.bad
                fill = (
                    colours.accent if row == 0 else colours.muted if rounds_to_zero else sign_colour
                )
                start, end = sorted(xs[row : row + 2])
                bar = QRectF(start, row_rect.top() + 3, max(end - start, 1), row_height - 6)
                painter.fillRect(bar, QColor(fill))
