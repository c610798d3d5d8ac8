"""Weekly slots: those in which a title airs, and those that a channel's junctions mark out."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import median

import numpy as np

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.reports.airing_groups import AiringGroups
from daypart.core.reports.ratings_index import (
    MIN_PROGRAMME_MINUTES,
    ChannelRatings,
    Period,
    to_timeline_minutes,
)
from daypart.core.schedule.clock import DAY_NAMES, MINUTES_PER_DAY, format_clock_time

RECENT_DAYS = 91
_MAX_START_SHIFT_MINUTES = 35
"""A title that starts within this of its usual time is still in its slot."""
_JUNCTION_TOLERANCE_MINUTES = 7
_MIN_SLOT_MINUTES = 15
_ROUNDING_MINUTES = 5


@dataclass(frozen=True, order=True)
class WeeklySlot:
    weekdays: tuple[int, ...]
    """In ascending order."""
    minute: int
    """The broadcast minute at which it starts."""
    minutes: int

    def __str__(self) -> str:
        names = [DAY_NAMES[weekday][:3] for weekday in self.weekdays]
        is_range = len(names) > 2 and self.weekdays[-1] - self.weekdays[0] == len(names) - 1
        days = f"{names[0]}–{names[-1]}" if is_range else ", ".join(names)
        return f"{days} {format_clock_time(self.minute)}"

    @property
    def end(self) -> int:
        return self.minute + self.minutes

    @property
    def weekly_hours(self) -> float:
        return len(self.weekdays) * self.minutes / 60

    def count_overlap(self, minute: FloatArray | int, minutes: FloatArray | int) -> FloatArray:
        """Return the minutes shared with each interval on one of the slot's days."""
        overlap = np.minimum(minute + minutes, self.end) - np.maximum(minute, self.minute)
        return np.asarray(np.maximum(overlap, 0), float)

    def get_intervals(self, period: Period) -> tuple[FloatArray, FloatArray]:
        """Return the starts and ends, in timeline minutes, of its occurrences in `period`."""
        weekdays = (period.first_day.weekday() + np.arange(period.day_count)) % 7
        days = period.day_numbers[np.isin(weekdays, self.weekdays)]
        starts = days * float(MINUTES_PER_DAY) + self.minute
        return starts, starts + self.minutes


@dataclass(frozen=True, eq=False)
class TitleSlot:
    """A title's airings in one slot of one channel."""

    ratings: ChannelRatings
    positions: IntArray

    @cached_property
    def slot(self) -> WeeklySlot:
        return infer_slot(self.ratings, select_recent_positions(self.ratings, self.positions))

    @property
    def last_start(self) -> datetime:
        start: datetime = self.ratings.rows["start"].iloc[self.positions[-1]]
        return start

    def contains_start(self, start: datetime) -> bool:
        return to_timeline_minutes(np.datetime64(start)) in self.ratings.starts[self.positions]


def select_recent_positions(ratings: ChannelRatings, positions: IntArray) -> IntArray:
    """Return those of the ascending `positions` that lie within 13 weeks of the last."""
    days = ratings.day_numbers[positions]
    recent: IntArray = positions[days > days[-1] - RECENT_DAYS]
    return recent


def find_slot_positions(ratings: ChannelRatings, slot: WeeklySlot, period: Period) -> IntArray:
    """Return the programmes that fill half of `slot`, or lie at least half inside it."""
    positions = ratings.find_period_positions(period)
    minutes = ratings.minutes[positions]
    overlap = slot.count_overlap(ratings.get_start_minutes(positions), minutes)
    selected: IntArray = positions[
        np.isin(ratings.get_weekdays(positions), slot.weekdays)
        & (2 * overlap >= np.minimum(minutes, slot.minutes))
        & (minutes >= min(MIN_PROGRAMME_MINUTES, slot.minutes / 2))
    ]
    return selected


def group_by_title_and_slot(ratings: ChannelRatings, positions: IntArray) -> AiringGroups:
    """Group airings by title, by working day or weekend, and by the time their block starts.

    Each round takes every title's most frequent start, with the starts near it.
    """
    is_weekend = np.isin(ratings.get_weekdays(positions), list(ratings.clock.weekend))
    streams = 2 * ratings.title_codes[positions] + is_weekend
    minutes = ratings.get_start_minutes(ratings.block_starts[positions])
    times = streams * 2 * MINUTES_PER_DAY + minutes
    keys, remaining = np.empty_like(positions), np.argsort(times, kind="stable")
    while len(remaining):
        values = times[remaining]
        lows, highs = _find_neighbours(values)
        is_first = np.diff(streams[remaining], prepend=-1) != 0
        peaks = np.lexsort((lows - highs, streams[remaining]))[is_first][is_first.cumsum() - 1]
        is_near = np.abs(values - values[peaks]) <= _MAX_START_SHIFT_MINUTES
        keys[remaining[is_near]] = values[peaks[is_near]]
        remaining = remaining[~is_near]
    return AiringGroups(ratings, positions, keys)


def infer_slot(ratings: ChannelRatings, positions: IntArray) -> WeeklySlot:
    """Return the usual slot of the airings at `positions`, which are ascending and not empty."""
    blocks = ratings.block_starts[positions]
    is_boundary = np.concatenate(([True], blocks[1:] != blocks[:-1], [True]))
    first, last = positions[is_boundary[:-1]], positions[is_boundary[1:]]
    starts = ratings.get_start_minutes(first)
    minute = _round_minutes(median(starts.tolist()))
    end = _round_minutes(median((starts + ratings.ends[last] - ratings.starts[first]).tolist()))
    counts = np.bincount(ratings.get_weekdays(first), minlength=7)
    weekdays = tuple(np.flatnonzero(3 * counts > counts.max()).tolist())
    return WeeklySlot(weekdays, minute, max(end - minute, _ROUNDING_MINUTES))


def find_regular_slots(ratings: ChannelRatings, period: Period, weekday: int) -> list[WeeklySlot]:
    """Return the slots of `weekday` in time order, whatever titles fill them.

    A slot begins where a programme starts on at least half of the rated days in `period`.
    """
    positions = ratings.find_period_positions(period)
    positions = positions[ratings.get_weekdays(positions) == weekday]
    day_count = len(np.unique(ratings.day_numbers[positions]))
    positions = positions[ratings.minutes[positions] >= MIN_PROGRAMME_MINUTES]
    starts = ratings.get_start_minutes(positions)
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], (starts + ratings.minutes[positions])[order]
    lows, highs = _find_neighbours(starts)
    counts, spans = highs - lows, {}
    while counts.any() and 2 * counts[peak := counts.argmax()] >= day_count:
        members = slice(lows[peak], highs[peak])
        minute = _round_minutes(starts[(lows[peak] + highs[peak]) // 2])
        spans[minute] = _round_minutes(np.median(ends[members]))
        counts[np.abs(starts - starts[peak]) < _MIN_SLOT_MINUTES] = 0
    minutes = sorted(spans)
    return [
        WeeklySlot((weekday,), minute, min(spans[minute], next_minute) - minute)
        for minute, next_minute in zip(minutes, [*minutes[1:], 3 * MINUTES_PER_DAY], strict=False)
    ]


def _find_neighbours(starts: FloatArray) -> tuple[IntArray, IntArray]:
    """Return the index range of the sorted `starts` that share each one's junction."""
    return (
        np.searchsorted(starts, starts - _JUNCTION_TOLERANCE_MINUTES),
        np.searchsorted(starts, starts + _JUNCTION_TOLERANCE_MINUTES, side="right"),
    )


def _round_minutes(minutes: float) -> int:
    return _ROUNDING_MINUTES * round(minutes / _ROUNDING_MINUTES)
