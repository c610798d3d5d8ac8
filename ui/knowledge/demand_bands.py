"""A chart of demand classes over the day, with one band for each genre."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from daypart.core.fuzzy.rules.class_scales import CLASS_COUNT, CLASS_LABELS
from daypart.core.fuzzy.rules.rule_base import DEMAND, RuleBase, format_time_range
from daypart.core.schedule.clock import MINUTES_PER_DAY, format_clock_time
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import escape_tooltip

_LABEL_WIDTH = 110
_CENTRED = Qt.AlignmentFlag.AlignCenter


class DemandBands(QWidget):
    range_clicked = Signal(str, int)
    """Emitted with the genre and the range's first broadcast minute."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The day in slots")
        self._day_start = 0
        self._class_names: tuple[str, ...] = ()
        self.slots: list[tuple[int, int]] = []
        self._bands: dict[str, list[tuple[int, int, int]]] = {}
        self._marked_minute: float | None = None

    def show_day(self, rule_base: RuleBase, is_weekend: bool, marked_minute: float | None) -> None:
        self._day_start = rule_base.day_start
        self._class_names = rule_base.scales[DEMAND].names
        self._marked_minute = marked_minute
        self.slots = rule_base.split_day_by_demand(is_weekend)
        self._bands = {
            genre: rule_base.get_demand_ranges(genre, is_weekend) for genre in rule_base.genres
        }
        self.setMinimumHeight(self.fontMetrics().height() * (len(rule_base.genres) + 2))
        self.update()

    @property
    def _row_height(self) -> float:
        return min(self.height() / (len(self._bands) + 2), 40)

    def get_range_rect(self, row: int, start: float, end: float) -> QRectF:
        scale = (self.width() - _LABEL_WIDTH - 2) / MINUTES_PER_DAY
        left = _LABEL_WIDTH + (start - self._day_start) * scale
        return QRectF(left, row * self._row_height, (end - start) * scale, self._row_height)

    def _find_range_at(self, point: QPointF) -> tuple[str, tuple[int, int, int]] | None:
        for row, (genre, ranges) in enumerate(self._bands.items(), 2):
            for demand_range in ranges:
                if self.get_range_rect(row, *demand_range[:2]).contains(point):
                    return genre, demand_range
        return None

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = theme.get_current_theme(), self.fontMetrics()
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.muted))
            for hour in range(
                -(-self._day_start // 180) * 180, self._day_start + MINUTES_PER_DAY - 60, 180
            ):
                painter.drawText(
                    self.get_range_rect(0, hour - 90, hour + 90), _CENTRED, format_clock_time(hour)
                )
            for index, (start, end) in enumerate(self.slots):
                shade = theme.blend_colours(
                    colours.window, colours.muted, 0.25 + 0.35 * (index % 2)
                )
                painter.fillRect(self.get_range_rect(1, start, end).adjusted(0, 3, -1, -3), shade)
            painter.setPen(QColor(colours.text))
            for row, name in enumerate([f"{len(self.slots)} slots", *self._bands], 1):
                text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, _LABEL_WIDTH - 6)
                label_rect = QRectF(0, row * self._row_height, _LABEL_WIDTH, self._row_height)
                painter.drawText(label_rect, Qt.AlignmentFlag.AlignVCenter, text)
            for row, ranges in enumerate(self._bands.values(), 2):
                for start, end, demand_class in ranges:
                    rect = self.get_range_rect(row, start, end).adjusted(0, 0, -1, -1)
                    painter.fillRect(
                        rect, theme.get_heat_colour((demand_class + 0.4) / (CLASS_COUNT - 1))
                    )
                    if metrics.horizontalAdvance(self._class_names[demand_class]) < rect.width():
                        painter.drawText(rect, _CENTRED, self._class_names[demand_class])
            if self._marked_minute is not None:
                marker_rect = self.get_range_rect(1, self._marked_minute, self._marked_minute)
                painter.setPen(QPen(QColor(colours.bad), 2))
                painter.drawLine(
                    marker_rect.topLeft(),
                    QPointF(marker_rect.x(), self._row_height * (len(self._bands) + 2)),
                )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (hit := self._find_range_at(QPointF(event.pos()))):
            genre, (start, end, demand_class) = hit
            label, name = CLASS_LABELS[demand_class], self._class_names[demand_class]
            text = f"{genre}, {format_time_range(start, end)}: {label} demand ({name})"
            QToolTip.showText(event.globalPos(), escape_tooltip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if hit := self._find_range_at(event.position()):
            self.range_clicked.emit(hit[0], hit[1][0])
