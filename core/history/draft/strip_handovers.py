"""Changes of run or lag in a strip during the latest week, which its other days will follow."""

from collections import defaultdict
from dataclasses import replace

from daypart.core.history.draft.slot_snapping import round_to_step
from daypart.core.history.draft.timeline import Timeline
from daypart.core.schedule.plan import Airing

_START_STEP_MINUTES = 15
_MIN_CHANGED_FRACTION = 0.4
"""A change on fewer of a strip's days is an exception: one day of two counts, one of five not."""


def apply_strip_handovers(timeline: Timeline, airings_by_row: dict[int, Airing]) -> None:
    """Rewrite, in place, each strip that changed in the latest week as if it had always been so.

    A strip is the weekdays on which one run had a start time in the week before the latest.
    `airings_by_row` has `run` and `lag` set, and is keyed by the rows of `timeline`.
    """
    slots: dict[int, dict[int, Airing]] = defaultdict(dict)
    for row, airing in airings_by_row.items():
        start = round_to_step(int(timeline.starts[row]), _START_STEP_MINUTES)
        slots[start].setdefault(int(timeline.days[row]), replace(airing, id=row))
    for airings_by_day in slots.values():
        strips: dict[str, list[int]] = defaultdict(list)
        for day in range(timeline.day_count - 7, timeline.day_count):
            if day in airings_by_day and day - 7 in airings_by_day:
                strips[airings_by_day[day - 7].run].append(day)
        for days in strips.values():
            for airing in _rewrite_strip(airings_by_day, days):
                airings_by_row[airing.id] = airing


def _rewrite_strip(airings_by_day: dict[int, Airing], days: list[int]) -> list[Airing]:
    """Return the airings to replace, if the last of `days` agree on a new run or lag."""
    roles = {day: (airing.run, airing.lag) for day, airing in airings_by_day.items()}
    latest, old_run = airings_by_day[days[-1]], roles[days[0] - 7][0]
    changed_days = []
    for day in reversed(days):
        if roles[day] != roles[days[-1]] or roles[day] == roles[day - 7]:
            break
        changed_days.append(day)
    if len(days) < 2 or len(changed_days) < _MIN_CHANGED_FRACTION * len(days):
        return []
    weekdays, first_changed_day = {day % 7 for day in days}, changed_days[-1]
    return [
        replace(airing, run=latest.run, lag=latest.lag, premiere=latest.premiere)
        for day, airing in airings_by_day.items()
        if day < first_changed_day and day % 7 in weekdays and airing.run == old_run
    ]
