"""The history indexed by channel, day and title, with each airing's slot average and index."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.project.project import Project
from daypart.core.project.table_cache import LruCache
from daypart.core.reports.rating_timeline import RatingTimeline, divide
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK, BroadcastClock

SLOT_AVERAGE_WEEKS = 4
YEAR_DAYS = 364
"""A year of whole weeks, so that weekdays match."""
MIN_PROGRAMME_MINUTES = 10
"""A shorter airing, such as the weather, is not a lead-in, a winner or a ranked programme."""
_MAX_CACHED_ANALYSES = 32
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Period:
    """Consecutive broadcast days, both ends included."""

    first_day: date
    last_day: date

    @classmethod
    def from_last_day(cls, last_day: date, day_count: int) -> Period:
        return cls(last_day - timedelta(day_count - 1), last_day)

    @property
    def day_count(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def day_numbers(self) -> IntArray:
        return to_day_number(self.first_day) + np.arange(self.day_count)

    def shift_days(self, day_count: int) -> Period:
        return Period(self.first_day + timedelta(day_count), self.last_day + timedelta(day_count))


def get_year_period(last_day: date) -> Period:
    return Period.from_last_day(last_day, YEAR_DAYS)


def to_day_number(day: date) -> int:
    """Return the days from the epoch to `day`."""
    return (day - _EPOCH).days


def from_day_number(day_number: float) -> date:
    return _EPOCH + timedelta(int(day_number))


def to_timeline_minutes(local_times: ArrayLike) -> FloatArray:
    """Convert naive local times to the minutes since the epoch that `RatingTimeline` takes."""
    return np.asarray(local_times, "datetime64[s]").astype(np.int64) / 60


class ChannelRatings:
    """One channel's rated airings in order of start. A position indexes `rows` and every array."""

    def __init__(self, name: str, rows: pd.DataFrame, clock: BroadcastClock) -> None:
        self.name, self.clock = name, clock
        self.rows = rows.reset_index(drop=True)
        self.starts = to_timeline_minutes(rows["start"])
        self.minutes: FloatArray = rows["minutes"].to_numpy(float)
        self.ends = self.starts + self.minutes
        self.ratings: FloatArray = rows["rating"].to_numpy(float)
        self.shares: FloatArray = rows["share"].to_numpy(float)
        self.day_numbers = clock.get_broadcast_days(rows["start"]).astype(np.int64)
        self.timeline = RatingTimeline(self.starts, self.ends, self.ratings, self.shares)
        self.cache = LruCache[Any](_MAX_CACHED_ANALYSES)
        """Analyses of these ratings, keyed by their type or function and its parameters."""

    @property
    def period(self) -> Period | None:
        """The first to the last rated day, or None if nothing is rated."""
        days = self.day_numbers
        return Period(from_day_number(days[0]), from_day_number(days[-1])) if len(days) else None

    @cached_property
    def title_codes(self) -> IntArray:
        """Each airing's index into `titles`."""
        return self._factorised_titles[0]

    @cached_property
    def titles(self) -> list[str]:
        return self._factorised_titles[1].tolist()

    @cached_property
    def genres(self) -> list[str]:
        return list(self.rows["genre"].unique())

    @cached_property
    def block_starts(self) -> IntArray:
        """For each airing, the first of the back-to-back airings of its title on that day."""
        is_first = np.ones(len(self.starts), bool)
        is_first[1:] = (
            (np.diff(self.title_codes) != 0)
            | (np.diff(self.day_numbers) != 0)
            | (self.starts[1:] - self.ends[:-1] > MAX_JUNCTION_MINUTES)
        )
        return np.maximum.accumulate(np.arange(len(is_first)) * is_first)

    @cached_property
    def lead_ins(self) -> IntArray:
        """For each airing, the programme that ran up to its block, or -1 if none is rated."""
        programmes = np.where(self.minutes >= MIN_PROGRAMME_MINUTES, np.arange(len(self.ends)), -1)
        previous = np.maximum.accumulate(np.append(-1, programmes))[self.block_starts]
        gaps = self.starts[self.block_starts] - self.ends[previous]
        return np.where(gaps <= MAX_JUNCTION_MINUTES + MIN_PROGRAMME_MINUTES, previous, -1)

    def get_titles(self, positions: IntArray) -> list[str]:
        """Return the title at each of `positions`. Position -1 gives an empty string."""
        codes = self.title_codes[positions[positions >= 0]]
        titles = iter([self.titles[code] for code in codes])
        return [next(titles) if position >= 0 else "" for position in positions]

    def get_weekdays(self, positions: IntArray) -> IntArray:
        return (self.day_numbers[positions] + _EPOCH.weekday()) % 7

    def find_period_positions(self, period: Period) -> IntArray:
        """Return the positions of the airings that start in `period`."""
        first = to_day_number(period.first_day)
        return np.arange(*np.searchsorted(self.day_numbers, [first, first + period.day_count]))

    def get_title_code(self, title: str) -> int:
        """Return the index of `title` in `titles`, or -1."""
        return self._codes_by_title.get(title, -1)

    def find_title_positions(self, title: str) -> IntArray:
        return np.flatnonzero(self.title_codes == self.get_title_code(title))

    def get_slot_averages(
        self, starts: ArrayLike, ends: ArrayLike, axis: int | None = None
    ) -> FloatArray:
        """Return the mean rating over each interval's clock minutes in the four weeks before.

        The intervals along `axis` are pooled.
        """
        lags = MINUTES_PER_WEEK * np.arange(1, SLOT_AVERAGE_WEEKS + 1)
        earlier_starts, earlier_ends = (np.add.outer(-lags, times) for times in (starts, ends))
        axes = (0,) if axis is None else (0, axis + 1)
        return self.timeline.get_mean_rating(earlier_starts, earlier_ends, axes)

    def get_airings(self, positions: IntArray) -> pd.DataFrame:
        """Return the history's rows at `positions`, which become the frame's index.

        Adds `day` (the broadcast day), `slot_average` and `index`, which are NaN where unknown.
        """
        slot_averages = self.get_slot_averages(self.starts[positions], self.ends[positions])
        return self.rows.take(positions).assign(
            day=self.day_numbers[positions].astype("datetime64[D]"),
            slot_average=slot_averages,
            index=divide(100 * self.ratings[positions], slot_averages),
        )

    def get_period_airings(self, period: Period) -> pd.DataFrame:
        return self.get_airings(self.find_period_positions(period))

    def get_start_minutes(self, positions: IntArray) -> FloatArray:
        """Return the broadcast minute at which each airing starts."""
        return self.starts[positions] - MINUTES_PER_DAY * self.day_numbers[positions]

    @cached_property
    def _codes_by_title(self) -> dict[str, int]:
        return {title: code for code, title in enumerate(self.titles)}

    @cached_property
    def _factorised_titles(self) -> tuple[IntArray, pd.Index]:
        return pd.factorize(self.rows["title"])


class RatingsIndex:
    """Every monitored channel's ratings for one audience. Channels are indexed on first use."""

    def __init__(self, history: pd.DataFrame, clock: BroadcastClock) -> None:
        """`history` is in time order, with lengths filled in."""
        self.clock, self._history = clock, history
        codes, names = pd.factorize(history["channel"])
        viewing = (history["rating"] * history["minutes"]).to_numpy()
        self._codes = np.where(np.isnan(viewing), -1, codes)
        self._names: list[str] = list(names)
        rated_codes = self._codes[self._codes >= 0]
        totals = np.bincount(rated_codes, viewing[self._codes >= 0], len(names))
        is_rated = np.bincount(rated_codes, minlength=len(names)) > 0
        self.channel_names = [
            self._names[code] for code in np.argsort(-totals, kind="stable") if is_rated[code]
        ]
        """The channels with ratings, most watched first."""
        self._channels: dict[str, ChannelRatings] = {}

    def get_channel(self, name: str) -> ChannelRatings:
        """Return the ratings of channel `name`, which are empty if it is not monitored."""
        if name not in self._channels:
            code = self._names.index(name) if name in self._names else len(self._names)
            rows = self._history.take(np.flatnonzero(self._codes == code))
            self._channels[name] = ChannelRatings(name, rows, self.clock)
        return self._channels[name]

    def get_competitors(self, name: str) -> list[ChannelRatings]:
        """Return every channel but `name`, most watched first."""
        return [self.get_channel(other) for other in self.channel_names if other != name]

    def select_competitors(self, name: str, period: Period) -> list[ChannelRatings]:
        """Return `get_competitors`, cut to `period` and what its slot averages need.

        This is much faster than indexing many channels' whole histories.
        """
        lookback_days = 7 * SLOT_AVERAGE_WEEKS + 2
        span = self.clock.get_day_span(
            period.first_day - timedelta(lookback_days), period.day_count + lookback_days + 1
        )
        low, high = np.searchsorted(
            self._history["start"].to_numpy(), np.array(span, "datetime64[s]")
        )
        rows, codes = self._history.iloc[low:high], self._codes[low:high]
        return [
            ChannelRatings(other, rows[codes == self._names.index(other)], self.clock)
            for other in self.channel_names
            if other != name
        ]


def get_ratings_index(project: Project, audience: str | None = None) -> RatingsIndex:
    """Return the cached index for `audience`, by default the channel's target audience."""
    if audience is not None:
        project = replace(project, channel=replace(project.channel, audience=audience))
    history, clock = project.history, project.channel.clock
    index = project.cache.ratings_indexes.get_or_compute(
        clock, lambda: RatingsIndex(history, clock), identical=[history]
    )
    return cast(RatingsIndex, index)
