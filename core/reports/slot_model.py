"""What each slot usually draws at each time of year, against which a title is judged.

    level = typical(weekday, time) × season(week, time)
    rating ≈ level × (lead-in's rating / lead-in's level) ** lead_in_elasticity × title effect

Unlike the four-week slot average, the level does not follow the title that holds the slot.
"""

from datetime import timedelta
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from daypart.core.array_types import BoolArray, FloatArray, IntArray
from daypart.core.reports.airing_groups import AiringGroups, group_by_title
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import YEAR_DAYS, ChannelRatings, Period, to_day_number
from daypart.core.reports.slots import group_by_title_and_slot
from daypart.core.schedule.clock import MINUTES_PER_DAY

BIN_MINUTES = 5
_MIN_RATED_WEEKS = 3
_SEASON_RADIUS_HOURS = 3
_SEASON_RADIUS_WEEKS = 2
_RATIO_LIMITS = 0.4, 2.5
"""Bounds on a ratio to the level, so that one event cannot set an estimate."""
_MAX_ELASTICITY = 0.8
_MIN_REGULAR_DAYS = 12
_MIN_USUAL_LENGTH_FRACTION = 0.6


class SlotModel:
    """Fitted to the ratings in `period` alone. Levels extend one week past it."""

    def __init__(self, ratings: ChannelRatings, period: Period) -> None:
        """`period` is a whole number of weeks."""
        self.ratings, self.period = ratings, period
        shape = period.day_count // 7, 7, MINUTES_PER_DAY // BIN_MINUTES
        origin = to_day_number(period.first_day) * MINUTES_PER_DAY + ratings.clock.day_start
        self._edges = origin + BIN_MINUTES * np.arange((shape[0] + 1) * 7 * shape[2] + 1.0)
        edges = self._edges[: np.prod(shape) + 1]
        self.bin_starts = edges[:-1].reshape(shape)
        """Shaped (week, day of that week, bin), as are `bin_ratings` and `bin_levels`."""
        positions = ratings.timeline.find_positions(self.bin_starts + BIN_MINUTES / 2)
        self.bin_positions = positions
        self.bin_ratings: FloatArray = np.append(ratings.ratings, np.nan)[positions]
        season = _estimate_season(self.bin_ratings, _compute_trimmed_mean(self.bin_ratings, 0))
        typical = _compute_trimmed_mean(divide(self.bin_ratings, season[:-1]), 0)
        typical[np.isfinite(self.bin_ratings).sum(0) < _MIN_RATED_WEEKS] = np.nan
        levels = typical * season
        self.bin_levels: FloatArray = levels[:-1]
        self._level_sums = np.append(0, np.nancumsum(levels))
        self._bin_counts = np.append(0.0, np.cumsum(np.isfinite(levels)))

    def get_interval_levels(self, starts: FloatArray, ends: FloatArray) -> FloatArray:
        """Return the mean level over each interval. NaN where too few weeks are rated."""
        level_sums, bin_counts = (
            np.interp(ends, self._edges, sums) - np.interp(starts, self._edges, sums)
            for sums in (self._level_sums, self._bin_counts)
        )
        return divide(level_sums, bin_counts)

    def get_levels(self, positions: IntArray) -> FloatArray:
        return self.get_interval_levels(
            self.ratings.starts[positions], self.ratings.ends[positions]
        )

    def get_lead_in_ratios(self, positions: IntArray) -> FloatArray:
        """Return each lead-in's rating over its own level, or NaN if there is no lead-in."""
        lead_ins = self.ratings.lead_ins[positions]
        return np.where(lead_ins >= 0, self._get_ratios(lead_ins), np.nan)

    def get_lead_in_factors(self, positions: IntArray) -> FloatArray:
        """Return the factor by which each lead-in is expected to change its airing's rating."""
        return np.nan_to_num(self.get_lead_in_ratios(positions), nan=1) ** self.lead_in_elasticity

    def compare_with_level(self, groups: AiringGroups, *, lead_in: bool = False) -> FloatArray:
        """Return each group's rating over its level, allowing for its lead-ins if `lead_in`."""
        levels = self.get_levels(groups.positions)
        if lead_in:
            levels = levels * self.get_lead_in_factors(groups.positions)
        return groups.compute_ratios(self.ratings.ratings[groups.positions], levels)

    @cached_property
    def event_titles(self) -> BoolArray:
        """Whether each title has no usual length, as with live sport and news specials.

        A title may have one usual length overall, or one in each of its regular slots.
        """
        ratings = self.ratings
        positions = ratings.find_period_positions(self.period)
        groups = group_by_title(ratings, positions)
        slot_groups = group_by_title_and_slot(ratings, positions)
        is_regular = (slot_groups.count_days() >= _MIN_REGULAR_DAYS)[slot_groups.group_indices]
        is_usual = _has_usual_length(groups) | (is_regular & _has_usual_length(slot_groups))
        is_event = np.zeros(len(ratings.titles), bool)
        is_event[groups.keys] = (
            groups.compute_means(is_usual.astype(float)) < _MIN_USUAL_LENGTH_FRACTION
        )
        return is_event

    @cached_property
    def lead_in_elasticity(self) -> float:
        """The per cent change in a title's rating in its slot for 1% in its lead-in's.

        The day up to the lead-in is a covariate, as the weather moves both programmes alike.
        """
        ratings = self.ratings
        positions = ratings.find_period_positions(self.period)
        own, lead_in = np.log([self._get_ratios(positions), self.get_lead_in_ratios(positions)])
        day_starts = np.searchsorted(ratings.day_numbers[positions], ratings.day_numbers[positions])
        ends = np.maximum(np.searchsorted(positions, ratings.lead_ins[positions]), day_starts)
        sums = np.append(0, np.nancumsum(own))
        earlier = np.nan_to_num(divide(sums[ends] - sums[day_starts], ends - day_starts))
        is_known = np.isfinite(own + lead_in)
        positions, logs = positions[is_known], np.array([lead_in, earlier, own])[:, is_known]
        groups = group_by_title_and_slot(ratings, positions)
        for values in logs:
            values -= np.nan_to_num(groups.compute_means(values))[groups.group_indices]
        logs *= np.sqrt(self.get_levels(positions))
        slopes = np.linalg.lstsq(logs[:2].T, logs[2])[0]
        return float(np.clip(slopes[0], 0, _MAX_ELASTICITY))

    def _get_ratios(self, positions: IntArray) -> FloatArray:
        ratios = divide(self.ratings.ratings[positions], self.get_levels(positions))
        return np.clip(ratios, *_RATIO_LIMITS)


def get_slot_model(ratings: ChannelRatings, period: Period) -> SlotModel:
    """Return the cached model of `period`, extended backwards to at least a year."""
    rated = ratings.period or period
    last_day = min(period.last_day, rated.last_day)
    day_count = (last_day - max(period.first_day, rated.first_day) + timedelta(7)).days // 7 * 7
    window = Period.from_last_day(last_day, max(day_count, YEAR_DAYS))
    model = ratings.cache.get_or_compute((SlotModel, window), lambda: SlotModel(ratings, window))
    return cast(SlotModel, model)


def _has_usual_length(groups: AiringGroups) -> BoolArray:
    medians = pd.Series(groups.minutes).groupby(groups.group_indices).transform("median")
    return np.asarray(np.abs(groups.minutes / medians.to_numpy() - 1) <= 0.25)


def _estimate_season(bin_ratings: FloatArray, typical: FloatArray) -> FloatArray:
    """Return the channel's viewing relative to `typical` in the surrounding hours and weeks.

    The result is shaped (week, 1, bin), with one more week than `bin_ratings`.
    """
    is_known = np.isfinite(bin_ratings)
    hourly_shape = *bin_ratings.shape[:2], 24, -1
    hours = np.arange(24)
    neighbours = np.abs(hours[:, None] - hours) <= _SEASON_RADIUS_HOURS
    actual, expected = (
        np.where(is_known, values, 0).reshape(hourly_shape).sum(-1) @ neighbours
        for values in (bin_ratings, typical)
    )
    weekly = _compute_trimmed_mean(divide(actual, expected), 1)
    radius = _SEASON_RADIUS_WEEKS
    padded = np.pad(weekly, ((radius, radius + 1), (0, 0)), constant_values=np.nan)
    season = _compute_trimmed_mean(sliding_window_view(padded, 2 * radius + 1, axis=0), 2)
    return np.nan_to_num(season, nan=1).repeat(60 // BIN_MINUTES, axis=1)[:, None, :]


def _compute_trimmed_mean(values: FloatArray, axis: int) -> FloatArray:
    """Return the mean along `axis`, without NaN and without the top and bottom fifth."""
    ordered = np.sort(np.moveaxis(values, axis, -1))
    counts = np.isfinite(ordered).sum(-1, keepdims=True)
    ranks = np.arange(ordered.shape[-1])
    is_kept = (ranks >= counts // 5) & (ranks < counts - counts // 5)
    return divide(np.where(is_kept, ordered, 0).sum(-1), is_kept.sum(-1))
