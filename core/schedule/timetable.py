"""A week as columns of slots: a column a day, or the Weekday | Weekend timetable."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from daypart.core.schedule.clock import DAY_NAMES, MINUTE, MINUTES_PER_DAY, BroadcastClock
from daypart.core.schedule.plan import Airing


@dataclass(frozen=True, slots=True)
class TimetableSlot:
    minute: int
    """The broadcast minute at which it starts."""
    minutes: int
    typical_airing: Airing
    """The airing that most of the column's days have in this slot."""
    airings: tuple[Airing, ...]
    """All airings that start at this time. An edit of the slot applies to them."""
    differences: tuple[tuple[date, tuple[Airing, ...]], ...] = ()
    """The days whose title or times differ from `typical_airing`, with their airings."""

    @property
    def end(self) -> int:
        return self.minute + self.minutes


@dataclass(frozen=True, slots=True)
class TimetableColumn:
    name: str
    days: tuple[date, ...]
    slots: tuple[TimetableSlot, ...]
    """In order of start."""

    def get_slot_at(self, minute: int) -> TimetableSlot | None:
        """Return the slot that contains `minute`; the later one if two overlap."""
        return next((s for s in reversed(self.slots) if s.minute <= minute < s.end), None)


def format_weekday(day: date) -> str:
    return DAY_NAMES[day.weekday()][:3]


def build_day_column(
    airings: Iterable[Airing], clock: BroadcastClock, day: date
) -> TimetableColumn:
    """Return the column of broadcast day `day`, including the end of an airing from the previous
    day.
    """
    day_start, day_end = clock.get_day_span(day)
    slots = []
    for airing in airings:
        if day_start <= airing.start < day_end:
            minute, minutes = clock.get_broadcast_minute(airing.start), airing.minutes
        elif airing.start < day_start < airing.end:
            minute, minutes = clock.day_start, (airing.end - day_start) // MINUTE
        else:
            continue
        minutes = min(minutes, clock.day_start + MINUTES_PER_DAY - minute)
        slots.append(TimetableSlot(minute, minutes, airing, (airing,)))
    return TimetableColumn(f"{format_weekday(day)} {day.day} {day:%b}", (day,), tuple(slots))


def build_timetable(
    airings: Sequence[Airing], clock: BroadcastClock, week: date
) -> list[TimetableColumn]:
    """Return the Weekday and Weekend columns of `week`, omitting a column that has no days."""
    days = clock.get_week_days(week)
    day_groups = {
        "Weekday": [day for day in days if not clock.is_weekend(day)],
        "Weekend": [day for day in days if clock.is_weekend(day)],
    }
    return [
        build_merged_column(name, airings, clock, group)
        for name, group in day_groups.items()
        if group
    ]


def build_merged_column(
    name: str, airings: Sequence[Airing], clock: BroadcastClock, days: Sequence[date]
) -> TimetableColumn:
    """Merge `days` into one column that has the slots most of them share."""
    by_day: dict[date, list[Airing]] = {day: [] for day in days}
    by_start: dict[int, list[Airing]] = defaultdict(list)
    for airing in airings:
        if (day := clock.get_broadcast_day(airing.start)) in by_day:
            by_day[day].append(airing)
            by_start[clock.get_broadcast_minute(airing.start)].append(airing)
    typical = {minute: _select_typical_airing(group) for minute, group in by_start.items()}
    ends: dict[int, int] = {}
    for minute in sorted(by_start, key=lambda m: (-len(by_start[m]), by_start[m][0].start)):
        if not any(start <= minute < end for start, end in ends.items()):
            later = (start for start in ends if start > minute)
            ends[minute] = min(
                minute + typical[minute].minutes, clock.day_start + MINUTES_PER_DAY, *later
            )
    slots = []
    for minute, end in sorted(ends.items()):
        differences = []
        for day, day_airings in by_day.items():
            low, high = clock.to_datetime(day, minute), clock.to_datetime(day, end)
            overlapping = tuple(a for a in day_airings if a.start < high and a.end > low)
            expected = (low, typical[minute].minutes, typical[minute].label)
            if not any((a.start, a.minutes, a.label) == expected for a in overlapping):
                differences.append((day, overlapping))
        members = tuple(by_start[minute])
        slots.append(
            TimetableSlot(minute, end - minute, typical[minute], members, tuple(differences))
        )
    return TimetableColumn(name, tuple(days), tuple(slots))


def _select_typical_airing(airings: Sequence[Airing]) -> Airing:
    titles = Counter(airing.label for airing in airings)
    lengths = Counter(airing.minutes for airing in airings)
    return max(airings, key=lambda airing: (titles[airing.label], lengths[airing.minutes]))
