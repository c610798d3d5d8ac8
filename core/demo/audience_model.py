"""The simulated viewers' choice model. It shares no code with the forecasting models.

`rating = viewing × a / (a + other channels' a + outside option) × lead-in × breaks`

A programme's attraction `a` is channel loyalty × genre preference at that hour × appeal. A
competitor of the same genre has a higher weight than one of another genre.
"""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import FloatArray
from daypart.core.demo.config import HourlyProfile, load_demo_config
from daypart.core.demo.programme_factory import SimulatedProgramme
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock

DatetimeArray = NDArray[np.datetime64]

CLOCK = BroadcastClock(load_demo_config().zone)
GENRES = tuple(load_demo_config().genres)
LEAD_IN_ELASTICITY = 0.22
"""The elasticity of a rating to the share of the programme before it."""

_CELL_MINUTES = 30
_SAMPLE_FRACTIONS = np.array([1, 3, 5, 7]) / 8
"""Fractions of an airing's duration at which its audience is sampled."""
_OUTSIDE_ATTRACTION = 2.2
"""Attraction of all unmeasured alternatives: small channels, streaming and games."""
_SAME_GENRE_PENALTY = 0.7
_REFERENCE_SHARE = 0.2
_REPEAT_FACTOR = 0.62
_HOLIDAYS_MMDD = (101, 1225, 1226)


class AudienceSimulator:
    def __init__(
        self, programmes: Mapping[str, SimulatedProgramme], schedule: pd.DataFrame, first_day: date
    ):
        """Precompute the competition from `schedule`, which covers all channels from
        `first_day`.
        """
        self._origin = np.datetime64(CLOCK.get_day_span(first_day)[0], "m")
        self._names = pd.Index(list(programmes))
        programme_list = list(programmes.values())
        self._base_appeal = np.array([programme.appeal for programme in programme_list])
        self._genre = np.array([GENRES.index(programme.genre) for programme in programme_list])
        self._episodes = np.array([programme.episodes for programme in programme_list], float)
        self._is_original = np.array([programme.is_original for programme in programme_list])
        self._loyalty = np.array([channel.loyalty for channel in load_demo_config().channels])
        self._channels = pd.Index([channel.name for channel in load_demo_config().channels])

        starts = _get_start_times(schedule)
        cell_counts = schedule["minutes"].to_numpy(int) // _CELL_MINUTES
        row = np.repeat(np.arange(len(schedule)), cell_counts)
        cell_offset = np.arange(len(row)) - np.repeat(
            cell_counts.cumsum() - cell_counts, cell_counts
        )
        times = starts[row] + (cell_offset * _CELL_MINUTES + _CELL_MINUTES // 2).astype(
            "timedelta64[m]"
        )
        channel = self._channels.get_indexer(pd.Index(schedule["channel"]))[row]
        title = self._get_title_indices(schedule)
        genre = self._genre[title][row]
        cell = (times - self._origin).astype(int) // _CELL_MINUTES
        week_count = cell.max() * _CELL_MINUTES // (7 * MINUTES_PER_DAY) + 1
        attraction = np.zeros(
            (len(self._channels), week_count * 7 * MINUTES_PER_DAY // _CELL_MINUTES, len(GENRES))
        )
        attraction[channel, cell, genre] = (
            self._loyalty[channel]
            * self._compute_appeal(schedule, title)[row]
            * _get_genre_preference(times, genre)
        )
        others = attraction.sum(axis=0) - attraction
        self._competing_attraction = (
            _OUTSIDE_ATTRACTION + others.sum(axis=2, keepdims=True) + _SAME_GENRE_PENALTY * others
        )

    def compute_ratings(
        self, table: pd.DataFrame, channel: int, fatigue: FloatArray, *, with_lead_ins: bool
    ) -> FloatArray:
        """Return the expected ratings of one channel's airings.

        If `with_lead_ins`, `table` is a schedule in time order; otherwise its rows are independent.
        """
        starts, minutes = _get_start_times(table), table["minutes"].to_numpy()
        title = self._get_title_indices(table)
        genre = self._genre[title][:, None]
        times = starts[:, None] + (minutes[:, None] * _SAMPLE_FRACTIONS).astype("timedelta64[m]")
        attraction = (self._loyalty[channel] * self._compute_appeal(table, title) * fatigue)[
            :, None
        ]
        attraction = attraction * _get_genre_preference(times, genre)
        # The competitors' schedules repeat after the simulated period.
        cell = (
            (times - self._origin).astype(int)
            // _CELL_MINUTES
            % self._competing_attraction.shape[1]
        )
        share = attraction / (attraction + self._competing_attraction[channel, cell, genre])
        retention = (1 + compute_break_factor(times, genre)) / 2
        rating: FloatArray = (compute_total_viewing(times) * share * retention).mean(axis=1)
        is_known_title = title >= 0
        if with_lead_ins:
            gap_minutes = np.diff(starts).astype(int) - minutes[:-1]
            lead_in_ratio = share[:-1, -1] / (_REFERENCE_SHARE * self._loyalty[channel])
            rating[1:] *= np.where(
                (gap_minutes <= MAX_JUNCTION_MINUTES) & is_known_title[:-1],
                lead_in_ratio**LEAD_IN_ELASTICITY,
                1,
            )
        return np.where(is_known_title, rating, np.nan)

    def _get_title_indices(self, table: pd.DataFrame) -> NDArray[np.intp]:
        return self._names.get_indexer(pd.Index(table["title"]))

    def _compute_appeal(self, table: pd.DataFrame, title: NDArray[np.intp]) -> FloatArray:
        """Return each airing's appeal: base appeal × a slow trend × the launch, finale or repeat
        factor.
        """
        episode = table["episode"].to_numpy()
        days = (_get_start_times(table) - self._origin).astype(int) / MINUTES_PER_DAY
        trend = 1 + 0.07 * np.sin(2 * np.pi * days / (500 + title % 7 * 60) + title)
        launch_boost = 0.16 * np.exp(-(episode - 1) / 2)
        finale_boost = 0.2 * np.exp(-np.abs(self._episodes[title] - episode) / 2)
        episode_factor = 1 + np.nan_to_num(launch_boost) + np.nan_to_num(finale_boost)
        premiere_factor = np.where(
            table["premiere"].to_numpy() == 0, _REPEAT_FACTOR, episode_factor
        )
        appeal: FloatArray = (
            self._base_appeal[title]
            * trend
            * np.where(self._is_original[title], premiere_factor, 1)
        )
        return appeal


def compute_total_viewing(times: DatetimeArray) -> FloatArray:
    """Return the percentage of people watching television, which is higher in winter and on
    holidays.
    """
    days = CLOCK.get_broadcast_days(times)
    day_of_year = (days - days.astype("datetime64[Y]")).astype(int)
    season = 1 + 0.14 * np.cos(2 * np.pi * (day_of_year - 15) / 365.25)
    months = days.astype("datetime64[M]")
    holiday = np.isin(
        (months.astype(int) % 12 + 1) * 100 + (days - months).astype(int) + 1, _HOLIDAYS_MMDD
    )
    base_viewing = _VIEWING[
        (CLOCK.get_weekend_mask(times) | holiday).astype(int), CLOCK.get_broadcast_minutes(times)
    ]
    total_viewing: FloatArray = base_viewing * season * np.where(holiday, 1.12, 1)
    return total_viewing


def compute_demand(times: DatetimeArray, genre: NDArray[np.intp]) -> FloatArray:
    """Return the demand for `genre` at `times` in a week without holidays, from 0 to 10."""
    demand: FloatArray = _DEMAND[
        genre, CLOCK.get_weekend_mask(times).astype(int), CLOCK.get_broadcast_minutes(times)
    ]
    return demand


def compute_break_factor(times: DatetimeArray, genre: NDArray[np.intp]) -> FloatArray:
    """Return the fraction of viewers who return after a break. It falls with the genre's demand."""
    retention: FloatArray = 1 - _BREAK_DROPOUT[genre] * (
        0.15 + np.exp(-compute_demand(times, genre) / 3.5)
    )
    return retention


def _get_genre_preference(times: DatetimeArray, genre: NDArray[np.intp]) -> FloatArray:
    preference: FloatArray = _GENRE_PREFERENCE[
        genre, CLOCK.get_weekend_mask(times).astype(int), CLOCK.get_broadcast_minutes(times)
    ]
    return preference


def _get_start_times(table: pd.DataFrame) -> DatetimeArray:
    return table["start"].to_numpy("datetime64[m]")


def _interpolate_by_minute(curve: HourlyProfile) -> FloatArray:
    hours = np.arange(2 * MINUTES_PER_DAY) / 60
    return np.array(
        [np.interp(hours, load_demo_config().hours, y) for y in (curve.weekday, curve.weekend)]
    )


_VIEWING = _interpolate_by_minute(load_demo_config().viewing)
_GENRE_PREFERENCE = np.array(
    [_interpolate_by_minute(profile) for profile in load_demo_config().genres.values()]
)
_DEMAND = 10 * _VIEWING * _GENRE_PREFERENCE / (_VIEWING * _GENRE_PREFERENCE).max()
_BREAK_DROPOUT = np.array([profile.break_dropout for profile in load_demo_config().genres.values()])
