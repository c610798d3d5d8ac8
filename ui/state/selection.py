"""The displayed week, and the day, airings and title that are selected in it."""

from collections.abc import Iterable, Set
from datetime import date, datetime
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.reports.aired_week import is_aired
from daypart.core.schedule.plan import Airing
from daypart.ui.state.topics import Topic

if TYPE_CHECKING:
    from daypart.ui.state.app_state import AppState


class Selection(QObject):
    navigated = Signal(object)
    """Emitted with the `datetime` that the grid should scroll to."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self._app_state = app_state
        self.reset()

    def reset(self) -> None:
        """Select the project's first full week and nothing in it, without emitting changes."""
        self.week = self.day = get_first_full_week(self._app_state.project)
        self.airing_ids: tuple[int, ...] = ()
        self.title = ""

    @property
    def airings(self) -> tuple[Airing, ...]:
        return self._app_state.project.plan.find_airings(set(self.airing_ids))

    @property
    def aired_airings(self) -> list[Airing]:
        """The selected airings that have already aired. `airings` has only the planned ones."""
        return self._app_state.aired_week.find_airings(set(self.airing_ids))

    @property
    def is_aired_day(self) -> bool:
        return self.day in self._app_state.aired_week.days

    @property
    def is_read_only(self) -> bool:
        """Whether the selected day, or any selected airing, has already aired."""
        return self.is_aired_day or any(map(is_aired, self.airing_ids))

    def show_day(self, day: date) -> None:
        """Display the week that contains `day`, and select that day."""
        self.show_week(day)
        self.select_airings((), day)

    def leave_aired_week(self) -> None:
        """Display the plan's first full week if all of the displayed week has aired."""
        if self._app_state.aired_week.is_whole_week:
            self.show_week(get_first_full_week(self._app_state.project))

    def show_week(self, day: date) -> None:
        """Display the week that contains `day`, keeping the selected weekday."""
        week = self._app_state.project.channel.clock.get_week_start(day)
        if week != self.week:
            self.day += week - self.week
            self.week, self.airing_ids = week, ()
            self._app_state.emit_changes({Topic.WEEK, Topic.SELECTION})

    def select_airings(self, airing_ids: Iterable[int], day: date | None = None) -> None:
        """Select `airing_ids` and `day`, which defaults to the first airing's broadcast day."""
        previous_selection = self.airing_ids, self.day
        self.airing_ids = tuple(airing_ids)
        if day is None and (airings := self.airings):
            day = self._app_state.project.channel.clock.get_broadcast_day(airings[0].start)
        self.day = day or self.day
        if (self.airing_ids, self.day) != previous_selection:
            self._app_state.emit_changes({Topic.SELECTION})

    def select_title(self, name: str) -> None:
        if name != self.title:
            self.title = name
            self._app_state.emit_changes({Topic.TITLE})

    def navigate_to_time(self, timestamp: datetime) -> None:
        """Display the week of `timestamp` and select the airing at that time."""
        day = self._app_state.project.channel.clock.get_broadcast_day(timestamp)
        self.show_week(day)
        airings = self._app_state.aired_week.airings + self._app_state.week_forecast.airings
        airing_ids = [airing.id for airing in airings if airing.start <= timestamp < airing.end]
        self.select_airings(airing_ids[-1:], day)
        self.navigated.emit(timestamp)

    def update_after_edit(self, previous_project: Project, changes: Set[Topic]) -> set[Topic]:
        """Deselect whatever an edit removed, and return the topics that this changed."""
        topics = set()
        week = self._choose_week(previous_project)
        if week != self.week:
            self.week = self.day = week
            topics.add(Topic.WEEK)
        id_topics = {Topic.SCENARIOS, Topic.SCENARIO}
        if any(map(is_aired, self.airing_ids)):
            id_topics |= {Topic.IMPORTS, Topic.CHANNEL}
        if self._app_state.project.channel.name != previous_project.channel.name:
            # An id is unique only within one channel's plan.
            self.airing_ids = ()
            topics.add(Topic.SELECTION)
        if self.airing_ids and (topics or changes & id_topics):
            remaining_ids = {airing.id for airing in self.airings}
            self.airing_ids = tuple(filter(remaining_ids.__contains__, self.airing_ids))
            topics.add(Topic.SELECTION)
        if self.title and self.title not in self._app_state.project.catalogue:
            self.title = ""
            topics.add(Topic.TITLE)
        return topics

    def _choose_week(self, previous_project: Project) -> date:
        """Return the week to display after an edit.

        If the plan's start moved, a selection on the old first week, or outside the new plan,
        moves to the new first week.
        """
        project = self._app_state.project
        week = project.channel.clock.get_week_start(self.week)
        if project.plan.first_day == previous_project.plan.first_day:
            return week
        first_week = get_first_full_week(project)
        is_planned = first_week <= week <= project.plan.last_day
        return week if is_planned and week != get_first_full_week(previous_project) else first_week
