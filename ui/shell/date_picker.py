"""A tool button that opens a calendar, to go to any aired or planned day."""

from datetime import date, timedelta

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QMenu, QToolButton, QWidgetAction

from daypart.core.project.weeks import list_planned_weeks
from daypart.core.reports.aired_week import list_aired_weeks
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_action


class DatePickerButton(QToolButton):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(autoRaise=True)
        self._app_state = app_state
        self.open_action = create_action(
            self, "Go to Date…", self._open_calendar, "Ctrl+G", "calendar-search"
        )
        self.open_action.setToolTip("Go to any aired or planned day (Ctrl+G)")
        self.setDefaultAction(self.open_action)

    def _open_calendar(self) -> None:
        project, selection = self._app_state.project, self._app_state.selection
        weeks = [*list_aired_weeks(project), *list_planned_weeks(project), selection.week]
        calendar = QCalendarWidget()
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        calendar.setFirstDayOfWeek(Qt.DayOfWeek(project.channel.clock.week_start + 1))
        for weekday in Qt.DayOfWeek:
            # Qt colours the locale's weekend red, which need not be the channel's weekend.
            calendar.setWeekdayTextFormat(weekday, QTextCharFormat())
        first_date, last_date, selected_date = (
            QDate(day.year, day.month, day.day)
            for day in (min(weeks), max(weeks) + timedelta(6), selection.day)
        )
        calendar.setDateRange(first_date, last_date)
        calendar.setSelectedDate(selected_date)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        calendar_action = QWidgetAction(menu)
        calendar_action.setDefaultWidget(calendar)
        menu.addAction(calendar_action)
        for signal in (calendar.clicked, calendar.activated):
            signal.connect(self._show_date)
            signal.connect(menu.close)
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
        calendar.setFocus()

    def _show_date(self, chosen_date: QDate) -> None:
        self._app_state.selection.show_day(
            date(chosen_date.year(), chosen_date.month(), chosen_date.day())
        )
