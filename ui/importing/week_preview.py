"""A small week grid of an imported file, in which a missing day or a wrong time stands out."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from daypart.core.importing.preview_weeks import PreviewWeek
from daypart.core.schedule.clock import format_clock_time
from daypart.core.schedule.genre_colours import get_hue_index
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_combo_box
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.text_drawing import derive_font, draw_elided_text

_MAX_HOUR_LABELS = 8


class WeekPreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._weeks: Sequence[PreviewWeek] = ()
        self.week_box = create_combo_box("Week to show", self._show_selected_week)
        self.canvas = WeekPreviewCanvas()
        content = create_vbox(create_hbox(self.week_box, None), self.canvas, stretch=self.canvas)
        set_content_widget(self, content, 4)

    def show_weeks(self, weeks: Sequence[PreviewWeek]) -> None:
        self._weeks = weeks
        self.week_box.clear()
        self.week_box.addItems([week.label for week in weeks])
        self._show_selected_week()

    def _show_selected_week(self) -> None:
        self.canvas.week = self._weeks[self.week_box.currentIndex()] if self._weeks else None
        self.canvas.update()


class WeekPreviewCanvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The file as a week grid")
        self.setFont(derive_font(self.font(), 0.8))
        self.week: PreviewWeek | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.week is None:
            return
        colours, line_height = theme.get_current_theme(), self.fontMetrics().height()
        left, top = self.fontMetrics().horizontalAdvance("00:00") + 6, line_height + 4
        column_width = (self.width() - left) // len(self.week.days)
        first_minute = min(block.start_minute for block in self.week.blocks) // 60 * 60
        minute_count = max(block.end_minute for block in self.week.blocks) - first_minute + 1

        def to_y(minute: int) -> int:
            return top + (minute - first_minute) * (self.height() - top) // minute_count

        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.base))
            painter.setPen(QColor(colours.muted))
            step = 60 * (1 + minute_count // 60 // (_MAX_HOUR_LABELS + 1))
            for minute in range(first_minute, first_minute + minute_count, step):
                rect = QRect(2, to_y(minute), left, line_height)
                draw_elided_text(painter, rect, format_clock_time(minute))
            painter.setPen(QColor(colours.text))
            for index, day in enumerate(self.week.days):
                rect = QRect(left + index * column_width, 0, column_width, top)
                painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, f"{day:%a} {day.day} {day:%b}")
            for block in self.week.blocks:
                y, x = to_y(block.start_minute), left + block.day_index * column_width
                rect = QRect(x, y, column_width - 2, max(to_y(block.end_minute) - y - 1, 1))
                painter.fillRect(rect, theme.get_tint_colour(get_hue_index(block.title, "", ())))
                if rect.height() >= line_height - 4:
                    draw_elided_text(painter, rect.adjusted(2, -2, 0, 2), block.title)
