"""A channel's history as arrays: which title was on air in each minute of each broadcast day."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock

type IntArray = NDArray[np.int64]
type FloatArray = NDArray[np.float64]

UNRATED, EVENT = -1, -2
"""Title codes for a minute with no airing, and for one that an event took."""
MAX_SOURCE_WEEKS = 26
WEEKS_PER_YEAR = 52

_TRUNCATION_MINUTES = 90
"""A day with no following day is incomplete if it ends this much earlier than the median day."""
_MAX_EVENT_DAYS = 35
"""Maximum duration of a tournament or festival."""
_MIN_EVENT_GAP_DAYS = 28
"""A title that is off air for longer than this starts a new period."""
_MIN_PRIOR_DAYS = 14
"""History needed before a title's first airing to know that it is new."""
_MIN_EVENT_DAILY_MINUTES = 150
_MIN_EVENT_START_HOURS = 3
_EVENT_GENRE_PATTERN = re.compile(r"sport|event", re.IGNORECASE)
_MIN_EVENT_DAY_FRACTION = 0.3
"""A sport title that airs on fewer of its period's days is a weekly programme."""
_COMPARED_WEEKS = 4
_COMPARISON_STEP_MINUTES = 20
_MIN_DAY_WEIGHT = 0.2


@dataclass(frozen=True, eq=False)
class Timeline:
    """Days count from `first_day`, and minutes from the start of the broadcast day."""

    first_day: date
    titles: list[str]
    """By title code."""
    days: IntArray
    """This and the next four fields have one element per airing."""
    starts: IntArray
    lengths: IntArray
    codes: IntArray
    is_numbered: NDArray[np.bool_]
    is_complete: NDArray[np.bool_]
    """Whether each day is fully recorded. Only those days vote."""

    @property
    def day_count(self) -> int:
        """Number of days up to and including the last complete one."""
        return len(self.is_complete)

    def get_date(self, day: int) -> date:
        return self.first_day + timedelta(day)

    def replace_codes(self, codes: IntArray) -> Timeline:
        return replace(self, codes=codes)

    @cached_property
    def row_grid(self) -> NDArray[np.int32]:
        """The index of the airing in each (day, minute), or -1."""
        starts = self.days * MINUTES_PER_DAY + self.starts
        size = max(self.day_count, int(self.days[-1]) + 1) * MINUTES_PER_DAY
        next_starts = np.append(starts[1:], size)
        ends = np.minimum(starts + self.lengths, next_starts)
        values = np.column_stack([np.arange(len(starts)), np.full(len(starts), -1)])
        counts = np.column_stack([ends - starts, next_starts - ends])
        rows = np.repeat(np.append(-1, values).astype(np.int32), np.append(starts[0], counts))
        return rows.reshape(-1, MINUTES_PER_DAY)

    @cached_property
    def grid(self) -> NDArray[np.int32]:
        """The title code in each (day, minute)."""
        return np.append(self.codes, UNRATED).astype(np.int32)[self.row_grid]

    @cached_property
    def day_weights(self) -> FloatArray:
        """Each day's resemblance to the same weekday of nearby weeks, relative to the median day.

        It is at most 1, and is low on a holiday or a day of special programmes.
        """
        grid = self.grid[: self.day_count, ::_COMPARISON_STEP_MINUTES]
        is_repeated = np.zeros(grid.shape, bool)
        for lag in range(7, 7 * _COMPARED_WEEKS + 1, 7):
            is_same = grid[lag:] == grid[:-lag]
            is_repeated[lag:] |= is_same
            is_repeated[:-lag] |= is_same
        shares = (is_repeated & (grid >= 0)).sum(1) / np.maximum((grid != UNRATED).sum(1), 1)
        weights = np.ones(self.day_count)
        for weekday in range(min(7, self.day_count)):
            complete_shares = shares[weekday::7][self.is_complete[weekday::7]]
            if len(complete_shares) and (median := np.median(complete_shares)):
                weights[weekday::7] = np.clip(
                    (shares[weekday::7] / median) ** 2, _MIN_DAY_WEIGHT, 1
                )
        return weights

    def list_source_days(self, day: int, origin: int) -> IntArray:
        """Return the recent complete days before `origin` on the weekday of `day`, latest first."""
        latest = origin - 1 - (origin - 1 - day) % 7
        return self.select_complete_days(latest - 7 * np.arange(MAX_SOURCE_WEEKS), origin)

    def select_complete_days(self, days: IntArray, origin: int) -> IntArray:
        days = days[(days >= 0) & (days < origin)]
        return days[self.is_complete[days]]

    def list_day_rows(self, days: IntArray) -> IntArray:
        """Return the indices of the airings that start on `days`, in the order of `days`."""
        bounds = zip(*np.searchsorted(self.days, [days, days + 1]).tolist(), strict=True)
        return np.concatenate([np.empty(0, np.int64), *(np.arange(*pair) for pair in bounds)])


def build_timeline(own_history: pd.DataFrame, clock: BroadcastClock) -> Timeline:
    """Build the timeline of non-empty, time-ordered `own_history`, with one airing per row."""
    dates = clock.get_broadcast_days(own_history["start"])
    days = (dates - dates[0]).astype(np.int64)
    starts = clock.get_broadcast_minutes(own_history["start"]) - clock.day_start
    lengths = np.maximum(own_history["minutes"].to_numpy().round(), 1).astype(np.int64)
    codes, titles = pd.factorize(own_history["title"])
    is_numbered = own_history["episode"].notna().to_numpy()
    genre_codes, genres = pd.factorize(own_history["genre"])
    is_event_genre = np.array([bool(_EVENT_GENRE_PATTERN.search(genre)) for genre in genres])
    is_event = _find_events(days, starts, lengths, codes, is_event_genre[genre_codes])
    return Timeline(
        dates[0].item(),
        titles.tolist(),
        days,
        starts,
        lengths,
        np.where(is_event & ~is_numbered, EVENT, codes),
        is_numbered,
        _find_complete_days(days, starts, lengths),
    )


def _find_complete_days(days: IntArray, starts: IntArray, lengths: IntArray) -> NDArray[np.bool_]:
    """Return a mask of the fully recorded days, or of all recorded days if none is.

    It ends at the last such day. A file can start or end mid-day.
    """
    airtime = np.bincount(days, lengths)
    end_minutes = np.zeros(len(airtime), np.int64)
    np.maximum.at(end_minutes, days, starts + lengths)
    is_recorded = airtime > 0
    is_recent = is_recorded & (np.arange(len(airtime)) >= len(airtime) - 7 * MAX_SOURCE_WEEKS)
    reaches_end = end_minutes >= np.median(end_minutes[is_recent]) - _TRUNCATION_MINUTES
    is_complete = airtime >= np.median(airtime[is_recent]) / 2
    is_complete &= np.append(is_recorded[1:], False) | reaches_end
    mask: NDArray[np.bool_] = is_complete if is_complete[is_recent].any() else is_recorded
    return mask[: np.flatnonzero(mask)[-1] + 1]


def _find_events(
    days: IntArray,
    starts: IntArray,
    lengths: IntArray,
    codes: IntArray,
    is_event_genre: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    """Return a mask of the airings of tournaments and festivals.

    Such a title airs for a short period. It is sport on many of those days, or fills hours of each
    day at several times.
    """
    order = np.argsort(codes, kind="stable")
    days = days[order]
    is_first = (np.diff(codes[order], prepend=-1) != 0) | (
        np.diff(days, prepend=0) > _MIN_EVENT_GAP_DAYS
    )
    periods, first_rows = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
    durations = np.maximum.reduceat(days, first_rows) - days[first_rows] + 1
    day_counts = np.bincount(periods, is_first | (np.diff(days, prepend=0) != 0))
    hour_masks = np.bitwise_or.reduceat(1 << (starts[order] // 60), first_rows)
    is_extensive = (
        np.bincount(periods, lengths[order]) >= _MIN_EVENT_DAILY_MINUTES * day_counts
    ) & (np.bitwise_count(hour_masks) >= _MIN_EVENT_START_HOURS)
    is_frequent_sport = is_event_genre[order][first_rows] & (
        day_counts >= _MIN_EVENT_DAY_FRACTION * durations
    )
    is_short = (durations < _MAX_EVENT_DAYS) & (days[first_rows] >= _MIN_PRIOR_DAYS)
    is_event = np.empty(len(order), bool)
    is_event[order] = (is_short & (day_counts > 1) & (is_extensive | is_frequent_sport))[periods]
    return is_event
