"""A choice of period: a preset that follows the ratings, or any two dates."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import cast

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QHBoxLayout, QWidget

from daypart.core.reports.ratings_index import Period
from daypart.ui.widgets.controls import create_combo_box

CUSTOM = "Choose dates"


def create_date_edit(accessible_name: str, on_changed: Callable[[], object]) -> QDateEdit:
    edit = QDateEdit()
    edit.setCalendarPopup(True)
    edit.setDisplayFormat("ddd d MMM yyyy")
    edit.setAccessibleName(accessible_name)
    edit.setKeyboardTracking(False)
    edit.dateChanged.connect(lambda: on_changed())
    return edit


def set_date_silently(edit: QDateEdit, day: date) -> None:
    edit.blockSignals(True)
    edit.setDate(QDate(day.year, day.month, day.day))
    edit.blockSignals(False)


def get_date(edit: QDateEdit) -> date:
    return cast(date, edit.date().toPython())


class PeriodPicker(QWidget):
    def __init__(
        self, accessible_name: str, default: str, on_changed: Callable[[], object]
    ) -> None:
        super().__init__()
        self.combo_box = create_combo_box(accessible_name, on_changed)
        self.combo_box.addItem(default)
        self._default = default
        self.date_edits = [create_date_edit(name, on_changed) for name in ("From", "To")]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.combo_box, *self.date_edits):
            layout.addWidget(widget)

    def resolve_period(self, presets: Mapping[str, Period], limits: Period) -> Period:
        """Offer `presets`, and return the chosen period. Chosen dates are kept within `limits`."""
        name = self.combo_box.currentText()
        name = name if name in presets or name == CUSTOM else self._default
        self.combo_box.clear()
        self.combo_box.addItems([*presets, CUSTOM])
        self.combo_box.setCurrentText(name)
        days = sorted(
            min(max(get_date(edit), limits.first_day), limits.last_day) for edit in self.date_edits
        )
        period = presets.get(name, Period(*days))
        for edit, day in zip(self.date_edits, (period.first_day, period.last_day), strict=True):
            set_date_silently(edit, day)
            edit.setVisible(name == CUSTOM)
        return period
