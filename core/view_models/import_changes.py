"""The list of what an import changed in the plan, most important first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from math import inf

from daypart.core.project.project import Project
from daypart.core.project.viewing_weights import create_viewing_estimator
from daypart.core.project.weeks import get_first_unaired_day
from daypart.core.schedule.clock import MINUTE, BroadcastClock, format_clock_time
from daypart.core.schedule.edits.placement import get_overlapping_airings
from daypart.core.schedule.episode_labels import describe_episode
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.time_format import format_weekdays
from daypart.core.text import format_count, format_date

MAX_LISTED_CHANGES = 8
_MAX_RETIMING_MINUTES = 10
"""A start or a length that changes by no more than this is counted, but not listed."""


@dataclass(frozen=True)
class ImportChange:
    text: str
    start: datetime | None = None
    """The start of the first airing that changed. None for a line about the whole plan."""


def list_import_changes(before: Project, after: Project) -> list[ImportChange]:
    """Compare the shown scenario of `after` with the same scenario in `before`.

    Days that only one of the plans covers are not compared.
    """
    new_plan, name = after.plan, after.channel.name
    if new_plan.first_day == date.min:
        return []
    is_known = name in (own.channel.name for own in before.own_channels)
    before = before.switch_channel(name) if is_known else Project()
    old_plan = before.scenarios.get(after.scenario, Plan())
    first_day = get_first_unaired_day(after)
    dates = f"from {format_date(first_day)} to {format_date(new_plan.last_day)}"
    if old_plan.first_day == date.min:
        return [ImportChange(f"A plan was drafted {dates}.")]
    lines = []
    if (old_plan.first_day, old_plan.last_day) != (new_plan.first_day, new_plan.last_day):
        lines.append(ImportChange(f"The plan now runs {dates}."))
    if after.has_published_days and old_plan.first_day != new_plan.first_day:
        last_day = after.channel.clock.get_broadcast_day(after.published_until - MINUTE)
        lines.append(
            ImportChange(
                f"It is published to {format_date(last_day)}, and stays as it was until then."
            )
        )
        lines += _list_episode_differences(after)
    comparison = _PlanComparison(old_plan, after)
    changes = comparison.rank_changes()
    lines += changes[:MAX_LISTED_CHANGES]
    if unlisted_count := len(changes[MAX_LISTED_CHANGES:]):
        lines.append(ImportChange(f"And {format_count(unlisted_count, 'smaller change')}."))
    if comparison.retimed_slots:
        slots = format_count(len(comparison.retimed_slots), "slot")
        lines.append(ImportChange(f"{slots} shifted by {_MAX_RETIMING_MINUTES} minutes or less."))
    if not changes and not comparison.retimed_slots:
        lines.append(ImportChange("No planned programme, time or episode changed."))
    if (kept_count := _count_displaced_edits(after) - _count_displaced_edits(before)) > 0:
        edits = format_count(kept_count, "edit")
        lines.append(ImportChange(f"{edits} of yours no longer fitted. See Edit ▸ Archived Edits."))
    return lines


def _list_episode_differences(project: Project) -> Iterator[ImportChange]:
    """Yield a line for each published series that does not follow on from what has aired."""
    first_airings: dict[str, Airing] = {}
    for airing in project.plan.get_airings_between(datetime.min, project.published_until):
        title = project.catalogue.get(airing.title)
        if title and airing.episode:
            is_past_finale = airing.episode > (title.get_episode_count(airing.season) or inf)
            if is_past_finale or (airing.run and airing.lag is None):
                first_airings.setdefault(airing.title, airing)
    for name, rows in project.latest_week.dropna(subset="episode").groupby("title"):
        first = first_airings.get(str(name))
        if not (first and first.episode and first.episode > 1):
            continue
        episodes = {*rows["episode"], *rows["episode_to"].dropna()}
        if not first.run or first.episode in episodes or first.episode - 1 not in episodes:
            yield ImportChange(
                f"{_format_slots([first], project.channel.clock)}: {name} is published at "
                f"{describe_episode(first)}, but the ratings have it "
                f"{'up to' if first.run else 'ending at'} episode {max(episodes):.0f}.",
                first.start,
            )


def _count_displaced_edits(project: Project) -> int:
    archive = project.get_edit_archive(project.scenario)
    reasons = [edit.reason for edit in archive.airings] + [edit.reason for edit in archive.runs]
    return sum(reason in ("outside_plan", "replaced") for reason in reasons)


class _PlanComparison:
    """The differences between two plans, grouped by their description."""

    def __init__(self, old_plan: Plan, project: Project) -> None:
        self._old_plan, self._new_plan, self._project = old_plan, project.plan, project
        self._clock = clock = project.channel.clock
        self._start = clock.get_day_span(max(old_plan.first_day, get_first_unaired_day(project)))[0]
        self._end = clock.get_day_span(min(old_plan.last_day, project.plan.last_day))[1]
        self._slot_changes: dict[str, list[Airing]] = {}
        self._episode_changes: dict[str, list[tuple[Airing, Airing]]] = {}
        self.retimed_slots: set[tuple[int, str]] = set()
        """The weekday and label of each slot whose times changed only slightly."""
        for airing in project.plan.get_airings_between(self._start, self._end):
            self._compare_airing(airing)
        for airing in old_plan.get_airings_between(self._start, self._end):
            self._check_removal(airing)

    def rank_changes(self) -> list[ImportChange]:
        """Return the changes by the viewing that they affect, descending."""
        estimate_viewing = create_viewing_estimator(self._project)
        ranked = sorted(
            self._iterate_changes(), key=lambda change: -sum(map(estimate_viewing, change[1]))
        )
        return [ImportChange(text, airings[0].start) for text, airings in ranked]

    def _iterate_changes(self) -> Iterator[tuple[str, list[Airing]]]:
        for description, airings in self._slot_changes.items():
            yield f"{_format_slots(airings, self._clock)}: {description}.", airings
        for title, pairs in self._episode_changes.items():
            old, new = pairs[0]
            slot = _format_slots([new], self._clock)
            change = f"is at {describe_episode(new)}, not {describe_episode(old)}"
            old_launch, new_launch = (
                next((a for a in plan.airings if (a.title, a.episode) == (title, 1)), None)
                for plan in (self._old_plan, self._new_plan)
            )
            if old_launch and new_launch and (old == old_launch or new == new_launch):
                slot = _format_slots([new_launch], self._clock)
                change = f"starts here, not {_format_slots([old_launch], self._clock)}"
            yield f"{slot}: {title} {change}.", [airing for _, airing in pairs]

    def _compare_airing(self, new: Airing) -> None:
        overlapping = get_overlapping_airings(self._old_plan, new.start, new.end)
        matches = [old for old in overlapping if _is_same_content(old, new)]
        old = max(matches or overlapping, key=lambda a: _get_overlap(a, new), default=None)
        if old is None:
            description = f"{_describe_content(new)} is added"
        elif not _is_same_content(old, new):
            description = f"{_describe_content(new)} replaces {_describe_content(old)}"
            if not new.title and new.run and old.title:
                description = f"{old.title} has ended, and needs a successor"
        elif abs(new.start - old.start) > _MAX_RETIMING_MINUTES * MINUTE:
            description = f"{_describe_content(new)} moves from {old.start:%H:%M}"
        elif abs(new.minutes - old.minutes) > _MAX_RETIMING_MINUTES:
            description = f"{_describe_content(new)} has {new.minutes} minutes, not {old.minutes}"
        else:
            if (old.start, old.minutes) != (new.start, new.minutes):
                self.retimed_slots.add((new.start.weekday(), new.label))
            if old.episodes and new.episodes and old.series_episodes[0] != new.series_episodes[0]:
                self._episode_changes.setdefault(new.title, []).append((old, new))
            return
        self._slot_changes.setdefault(description, []).append(new)

    def _check_removal(self, old: Airing) -> None:
        """Record `old` if it is gone, and nothing that replaces it was recorded."""
        overlapping = get_overlapping_airings(self._new_plan, old.start, old.end)
        is_accounted_for = any(
            _is_same_content(old, new) or 2 * _get_overlap(old, new) >= new.minutes * MINUTE
            for new in overlapping
        )
        if old.title and not is_accounted_for:
            self._slot_changes.setdefault(f"{_describe_content(old)} is dropped", []).append(old)


def _is_same_content(old: Airing, new: Airing) -> bool:
    """Two strands count as one, because a drafted strand's name follows its start time."""
    return old.label == new.label or (old.is_unannounced and new.is_unannounced)


def _describe_content(airing: Airing) -> str:
    if airing.is_unannounced:
        return f"the strand “{airing.strand}”"
    return airing.title or "an open slot"


def _get_overlap(first: Airing, second: Airing) -> timedelta:
    return min(first.end, second.end) - max(first.start, second.start)


def _format_slots(airings: Sequence[Airing], clock: BroadcastClock) -> str:
    """Format as `Tue 12 Jan 20:15`, or for several days as `Mon–Fri 20:15 from 11 Jan`."""
    days = sorted({clock.get_broadcast_day(airing.start) for airing in airings})
    minutes = Counter(clock.get_broadcast_minute(airing.start) for airing in airings)
    start, first_day = format_clock_time(minutes.most_common(1)[0][0]), days[0]
    if len(days) == 1:
        return f"{format_weekdays(days)} {first_day.day} {first_day:%b} {start}"
    weekdays = {day.weekday() for day in days}
    week_days = [day for day in clock.get_week_days(first_day) if day.weekday() in weekdays]
    return f"{format_weekdays(week_days)} {start} from {first_day.day} {first_day:%b}"
