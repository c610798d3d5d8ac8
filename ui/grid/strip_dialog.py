"""The dialog that repeats the selection as a strip, with its weekdays, recurrence and dates."""

from datetime import date, timedelta

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from daypart.core.errors import DaypartError
from daypart.core.schedule.edits.airing_edits import describe_airings
from daypart.core.schedule.edits.recurring_edits import (
    StripSettings,
    apply_strip,
    list_recurrence_days,
)
from daypart.core.schedule.recurrence import MONTH_ORDINALS, Recurrence
from daypart.core.text import format_count
from daypart.ui.grid.edit_controller import GridEditController
from daypart.ui.grid.edit_dialogs import add_overlap_input, get_similar_weekdays
from daypart.ui.widgets.controls import create_label
from daypart.ui.widgets.form_dialog import FormDialog, read_date, to_qdate

_WEEKLY, _EVERY_N_WEEKS, _ALTERNATING = "Every week", "Every few weeks", "Alternating with…"
_MONTHLY = {f"The {name} of the month": ordinal for ordinal, name in MONTH_ORDINALS.items()}
_MAX_INTERVAL_WEEKS = 26
_MAX_PREVIEW_DAYS = 5


class StripDialog(FormDialog):
    def __init__(self, controller: GridEditController) -> None:
        self._controller, self._airings = controller, controller.selected_airings
        description = (
            f"{describe_airings(self._airings)} goes in at the same time on each day. "
            "Episodes follow on."
        )
        super().__init__(controller.view, "Repeat as a Strip", description)
        plan, self._week = controller.plan, controller.app_state.selection.week
        self._source_day = controller.clock.get_broadcast_day(min(a.start for a in self._airings))
        self._get_weekdays = self.add_weekday_check_boxes(
            self._week, get_similar_weekdays(controller, self._source_day)
        )
        self._weekday_boxes = self.findChildren(QCheckBox)
        self.pattern_input = self.add_combo_box(
            "&Repeat", [_WEEKLY, _EVERY_N_WEEKS, _ALTERNATING, *_MONTHLY]
        )
        self.interval_input = self.add_spin_box("&Every", 2, _MAX_INTERVAL_WEEKS, 2, " weeks")
        self.alternate_input = self.add_combo_box("&With", (), editable=True)
        self.week_count_input = self.add_week_count_input("&For", plan, self._week)
        self.first_day_input = self.add_date_input("Fro&m", self._source_day, plan)
        self.last_day_input = self.add_date_input("&Until", self._week + timedelta(6), plan)
        self.clear_check_box = self.add_check_box("&Take it out of this slot in other weeks", True)
        self._get_overlap = add_overlap_input(self)
        self.preview_label = create_label(wrap=True, muted=True)
        self.preview_label.setMinimumHeight(2 * self.fontMetrics().height())
        self.form_layout.addRow(self.preview_label)

        self._has_default_range = True
        self.pattern_input.currentIndexChanged.connect(self._on_pattern_changed)
        self.week_count_input.valueChanged.connect(self._on_week_count_changed)
        self.last_day_input.dateChanged.connect(self._on_last_day_changed)
        for signal in (
            self.interval_input.valueChanged,
            self.first_day_input.dateChanged,
            *(check_box.toggled for check_box in self._weekday_boxes),
        ):
            signal.connect(self._update_widgets)
        self._update_widgets()

    def _on_pattern_changed(self) -> None:
        """Replace the defaults, which suit a daily strip, by one weekday to the end of the plan."""
        if self._has_default_range:
            self.week_count_input.setValue(self.week_count_input.maximum())
            if self._get_weekdays() == get_similar_weekdays(self._controller, self._source_day):
                for offset, check_box in enumerate(self._weekday_boxes):
                    check_box.setChecked(self._week + timedelta(offset) == self._source_day)
        if self.pattern_input.currentText() == _ALTERNATING and not self.alternate_input.count():
            self.alternate_input.addItems(sorted(self._controller.app_state.project.catalogue))
            self.alternate_input.setCurrentText("")
        self._update_widgets()

    def _on_week_count_changed(self, week_count: int) -> None:
        self.last_day_input.setDate(to_qdate(self._week + timedelta(7 * week_count - 1)))

    def _on_last_day_changed(self) -> None:
        self._has_default_range = False
        with QSignalBlocker(self.week_count_input):
            self.week_count_input.setValue(
                (read_date(self.last_day_input) - self._week).days // 7 + 1
            )
        self._update_widgets()

    def _update_widgets(self) -> None:
        pattern = self.pattern_input.currentText()
        self.form_layout.setRowVisible(self.interval_input, pattern == _EVERY_N_WEEKS)
        self.form_layout.setRowVisible(self.alternate_input, pattern == _ALTERNATING)
        self.form_layout.setRowVisible(self.clear_check_box, pattern not in (_WEEKLY, _ALTERNATING))
        try:
            self.preview_label.setText(self._format_preview())
        except DaypartError as error:
            self.preview_label.setText(str(error))
        self.adjustSize()

    def _format_preview(self) -> str:
        recurrence = self._build_recurrence()
        days = list_recurrence_days(self._controller.plan, self._get_weekdays(), recurrence)
        if not days:
            return "No day fits."
        dates = ", ".join(f"{day.day} {day:%b}" for day in days[:_MAX_PREVIEW_DAYS])
        ending = "…" if len(days) > _MAX_PREVIEW_DAYS else "."
        continuation = " It carries on as the plan grows." * (recurrence.last_day is None)
        return f"{format_count(len(days), 'day')}: {dates}{ending}{continuation}"

    def _build_recurrence(self) -> Recurrence:
        first_day, last_day = read_date(self.first_day_input), read_date(self.last_day_input)
        if last_day < first_day:
            raise DaypartError("The strip ends before it starts.")
        pattern = self.pattern_input.currentText()
        interval = {_EVERY_N_WEEKS: self.interval_input.value(), _ALTERNATING: 2}.get(pattern, 1)
        anchor: date | None = None
        if interval > 1:
            # The first airing's week is an included one, even if `first_day` is after its weekday.
            days = (first_day + timedelta(n) for n in range(7))
            first_airing_day = next(
                (d for d in days if d.weekday() in self._get_weekdays()), first_day
            )
            anchor = self._controller.clock.get_week_start(first_airing_day)
        is_open_ended = (
            last_day == self._controller.plan.last_day and last_day > self._week + timedelta(6)
        )
        return Recurrence(
            interval, anchor, _MONTHLY.get(pattern), first_day, None if is_open_ended else last_day
        )

    def submit_strip(self) -> None:
        controller, pattern = self._controller, self.pattern_input.currentText()
        alternate_title = self.alternate_input.currentText().strip() * (pattern == _ALTERNATING)
        if pattern == _ALTERNATING and not alternate_title:
            raise DaypartError("Choose the title that it alternates with.")
        settings = StripSettings(
            self._get_weekdays(),
            self._build_recurrence(),
            alternate_title,
            self.clear_check_box.isChecked() and pattern != _ALTERNATING,
            self._get_overlap(),
        )
        plan, placement = apply_strip(controller.plan, self._airings, settings, controller.clock)
        controller.commit_placed_plan(plan, placement)


def open_strip_dialog(controller: GridEditController) -> None:
    dialog = StripDialog(controller)
    dialog.open_form("Repeat", dialog.submit_strip)
