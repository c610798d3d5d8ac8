"""Input widgets for the rules editor.

Each takes an initial value and, like `QSpinBox`, has `value()`.
"""

from collections.abc import Iterable

from PySide6.QtCore import QTime
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLineEdit,
    QTimeEdit,
    QWidget,
)

from daypart.core.schedule.clock import DAY_NAMES
from daypart.core.schedule.rules import LimitPeriod, Objective, TimeWindow
from daypart.ui.widgets.controls import create_label


class NumberInput(QDoubleSpinBox):
    def __init__(self, value: float, maximum: float, unit: str = "", decimals: int = 0) -> None:
        super().__init__(decimals=decimals, maximum=maximum, suffix=unit)
        self.setGroupSeparatorShown(True)
        self.setValue(value)


class ChangeCapInput(NumberInput):
    def __init__(self, value: float) -> None:
        super().__init__(value, 100, "% of the week's airtime", 1)


class ObjectiveInput(QComboBox):
    def __init__(self, objective: Objective) -> None:
        super().__init__()
        self.addItems(["Mean rating", "Profit: advertising less programme cost"])
        self.setAccessibleName("Objective")
        self.setCurrentIndex(objective == "profit")

    def value(self) -> Objective:
        return "profit" if self.currentIndex() else "rating"


class PeriodInput(QComboBox):
    _PERIODS: tuple[LimitPeriod, ...] = ("week", "month", "season")

    def __init__(self, period: LimitPeriod) -> None:
        super().__init__()
        self.addItems([name.capitalize() for name in self._PERIODS])
        self.setCurrentIndex(self._PERIODS.index(period))

    def value(self) -> LimitPeriod:
        return self._PERIODS[self.currentIndex()]


class NameInput(QLineEdit):
    def value(self) -> str:
        return self.text().strip()


class GenreInput(QComboBox):
    def __init__(self, genre: str, genres: Iterable[str]) -> None:
        super().__init__()
        self.addItems(sorted({*genres, genre} - {""}, key=str.casefold))
        self.setPlaceholderText("No title has a genre")
        self.setCurrentIndex(max(self.findText(genre), 0))

    def value(self) -> str:
        return self.currentText()


class TimeInput(QTimeEdit):
    def __init__(self, minute: int) -> None:
        super().__init__()
        self.setDisplayFormat("HH:mm")
        self.setWrapping(True)
        self.set_value(minute)

    def set_value(self, minute: int) -> None:
        self.setTime(QTime(*divmod(minute, 60)))

    def value(self) -> int:
        return self.time().msecsSinceStartOfDay() // 60_000


class _InputRow(QWidget):
    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            layout.addWidget(widget)
        layout.addStretch()
        self.setFocusProxy(widgets[0])


class TimeWindowInput(_InputRow):
    def __init__(self, hours: TimeWindow) -> None:
        start, end = TimeInput(hours.start), TimeInput(hours.end)
        super().__init__(start, create_label("to"), end)
        self.start, self.end = start, end
        start.setAccessibleName("From")
        end.setAccessibleName("To")

    def set_value(self, hours: TimeWindow) -> None:
        self.start.set_value(hours.start)
        self.end.set_value(hours.end)

    def value(self) -> TimeWindow:
        return TimeWindow(self.start.value(), self.end.value())


class WeekdaysInput(_InputRow):
    def __init__(self, days: frozenset[int]) -> None:
        check_boxes = [QCheckBox(name[:3]) for name in DAY_NAMES]
        for day in days:
            check_boxes[day].setChecked(True)
        super().__init__(*check_boxes)
        self.check_boxes = check_boxes

    def value(self) -> frozenset[int]:
        return frozenset(
            weekday for weekday, check_box in enumerate(self.check_boxes) if check_box.isChecked()
        )
