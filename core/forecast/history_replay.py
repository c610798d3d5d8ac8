"""Run the filter over a history, so that any day can be forecast as of any earlier day."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, starmap

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.forecast.airing_arrays import AiringArrays
from daypart.core.forecast.features.adjacency import (
    MarketAirings,
    compute_competitor_pressure,
    find_neighbours,
)
from daypart.core.forecast.features.context import (
    add_competition_features,
    add_neighbour_features,
    build_market_airings,
)
from daypart.core.forecast.features.events import analyse_events
from daypart.core.forecast.features.feature_set import (
    FeatureSet,
    build_features,
)
from daypart.core.forecast.features.fixed_dates import find_fixed_dates, mark_fixed_dates
from daypart.core.forecast.share_model import ShareModel, compute_other_audience
from daypart.core.forecast.state_space import kalman_filter, smoother
from daypart.core.forecast.state_space.as_of_index import AsOfIndex, build_as_of_index
from daypart.core.forecast.state_space.effects import EffectGroup, build_design_matrix
from daypart.core.forecast.state_space.filter_state import (
    SLOT_BIN_MINUTES,
    AiringAttribute,
    ChannelScales,
    EffectStates,
    FilterState,
    compute_family_keys,
    compute_strip_keys,
    compute_title_keys,
    compute_weekly_keys,
    create_prediction,
)
from daypart.core.job import SILENT_JOB, JobContext

LIKELIHOOD_WEIGHT = 3.0
SMOOTHING_WEIGHTS = (30, 180), (0.75, 0.45)
"""By days of history, the interpolation weight from the filtered (0) to the smoothed (1) estimate
of the final effects.
"""
MAX_SMOOTHED_ROWS = 12_000
"""Longer histories are not smoothed: it is slow, and the filter has corrected its early errors."""
MAX_TUNING_ROWS = 36_000
MAX_SHARE_ROWS = 25_000
_SHRINKAGE_ROWS = 2500
_MIN_TUNED_WEIGHT = 0.7
_FEATURE_BATCH_SIZE = 4096


class HistoryReplay:
    """A history prepared for filtering.

    `rows` must be in time order, with one of `ratings` per row.
    """

    def __init__(
        self,
        rows: AiringArrays,
        ratings: AnyFloatArray,
        scales: ChannelScales,
        job: JobContext = SILENT_JOB,
    ) -> None:
        self.rows, self.ratings, self.scales = rows, ratings, scales
        self.levels = scales.to_levels(ratings, rows.channel)
        self._titles, all_slots = _index_titles(rows), _index_slots(rows)
        self.events = analyse_events(rows, self.levels, scales, all_slots, self._titles)
        self._slots = all_slots.select_rows(self.events.event_weight < 0.5)
        job.raise_if_cancelled()
        self.fixed_dates = find_fixed_dates(rows.day, rows.minute, self.events.excess)
        terms = build_design_matrix(mark_fixed_dates(rows, self.fixed_dates))
        self._keys = terms.keys
        self.observations = kalman_filter.ObservationSequence(
            kalman_filter.TermArrays(
                terms.codes,
                terms.weights,
                terms.effect_index,
                (rows.day - rows.day[0]).astype(np.int32),
            ),
            len(terms.keys),
            self.levels - self.events.spillover,
            -np.log(rows.minutes / 30),
            self.events.event_weight,
        )

    def create_queries(
        self, row_indices: AnyIntArray, horizon_days: AnyIntArray
    ) -> kalman_filter.ForecastQueries:
        """Query each of `row_indices` from the rows available `horizon_days` before its day."""
        days = self.rows.day
        return kalman_filter.ForecastQueries(
            row_indices, np.searchsorted(days, days[row_indices] - horizon_days, side="right")
        )

    def tune_filter(
        self,
        row_indices: AnyIntArray,
        horizon_days: AnyIntArray,
        sample_weight: AnyFloatArray,
    ) -> AnyFloatArray:
        """Return the hyperparameters that best forecast the rows at `row_indices`, which must be
        among the last `MAX_TUNING_ROWS`.
        """
        skipped_count = max(len(self.rows) - MAX_TUNING_ROWS, 0)
        rows, row_limits = self.create_queries(row_indices, horizon_days)
        tuned = kalman_filter.tune_hyperparameters(
            self.observations[skipped_count:],
            kalman_filter.ForecastQueries(rows - skipped_count, row_limits - skipped_count),
            sample_weight,
            LIKELIHOOD_WEIGHT * len(row_indices),
        )
        # Errors within a week are correlated, so tuning overfits a short history despite its prior.
        weight = max(len(rows) / (len(rows) + _SHRINKAGE_ROWS), _MIN_TUNED_WEIGHT)
        return weight * tuned + (1 - weight) * kalman_filter.get_default_hyperparameters()

    def build_filter_state(self, hyperparameters: AnyFloatArray) -> FilterState:
        rows, levels, events = self.rows, self.observations.target, self.events
        result = kalman_filter.run_filter(self.observations, hyperparameters)
        if len(rows) <= MAX_SMOOTHED_ROWS:
            smoothed = smoother.compute_posterior_means(self.observations, hyperparameters)
            weight = np.interp(rows.day[-1] - rows.day[0], *SMOOTHING_WEIGHTS)
            result.state[:, 0] += weight * (smoothed - result.state[:, 0])
        lead_in_index = find_neighbours(rows)[0]
        regular_levels = self.levels - events.level_change
        audience = self.scales.to_ratings(regular_levels, rows.channel) / self.scales.market_mean
        market = MarketAirings(rows.channel, rows.start.astype(float), rows.end, audience, audience)
        attributes = {
            AiringAttribute.LEVEL: levels,
            AiringAttribute.TITLE_EFFECT: result.posterior[:, EffectGroup.TITLE :].sum(axis=1),
            AiringAttribute.SEASON: result.posterior[:, EffectGroup.SEASON],
            AiringAttribute.LEAD_IN: np.where(
                lead_in_index >= 0, regular_levels[lead_in_index], levels
            ),
            AiringAttribute.HAS_LEAD_IN: lead_in_index >= 0,
            AiringAttribute.PRESSURE: np.log1p(compute_competitor_pressure(rows, market, audience)),
            AiringAttribute.BUZZ: np.nan_to_num(rows.buzz),
            AiringAttribute.HOUR: rows.middle_hour,
            AiringAttribute.WEEKDAY: rows.weekday,
            AiringAttribute.WEEKEND: rows.weekend,
            AiringAttribute.LOG_DURATION: np.log(rows.minutes),
            AiringAttribute.EPISODE: np.nan_to_num(rows.episode),
            AiringAttribute.PREMIERE: rows.premiere_sign,
            AiringAttribute.DAY: rows.day,
            AiringAttribute.EVENT_WEIGHT: events.event_weight,
            AiringAttribute.EXCESS: events.excess - events.spillover,
        }
        return FilterState(
            self.scales,
            self._create_effect_states(result, hyperparameters),
            self._titles,
            self._slots,
            np.array([attributes[attribute] for attribute in AiringAttribute], np.float32),
            int(rows.day[-1]),
        )

    def build_share_model(
        self, shares: AnyFloatArray, hyperparameters: AnyFloatArray
    ) -> ShareModel | None:
        """Fit a model to `shares`, one per row, or return None if all are unknown."""
        others = compute_other_audience(self.ratings, shares)
        known = np.flatnonzero(~np.isnan(others))[-MAX_SHARE_ROWS:]
        if not len(known):
            return None
        rows, others = self.rows[known], others[known]
        scales = compute_channel_scales(rows, others)
        observations = replace(
            self.observations[known], target=scales.to_levels(others, rows.channel)
        )
        # The bias was tuned on ratings.
        hyperparameters = np.append(hyperparameters[:-1], 0)
        result = kalman_filter.run_filter(observations, hyperparameters)
        return ShareModel(scales, self._create_effect_states(result, hyperparameters))

    def iter_historical_features(
        self,
        filter_state: FilterState,
        row_indices: AnyIntArray,
        horizon_days: AnyIntArray,
    ) -> Iterator[FeatureSet]:
        """Yield, in batches, the features of the rows at `row_indices` as of `horizon_days` before
        their days. The rows should cover whole days. The fuzzy estimate is left unknown.
        """
        hyperparameters = filter_state.effects.hyperparameters
        queries = self.create_queries(row_indices, horizon_days)
        forecasts = kalman_filter.run_filter(self.observations, hyperparameters, queries).forecasts
        days = self.rows.day[row_indices]
        # Batches end with a day, so that an airing's neighbours and competitors are in its batch.
        day_starts = np.unique(np.searchsorted(days, days[::_FEATURE_BATCH_SIZE]))
        for batch in starmap(slice, pairwise([*day_starts, len(days)])):
            rows = self.rows[row_indices[batch]]
            # Mask the airing's own buzz on alternate days: it is rarely known at planning time.
            rows = replace(rows, buzz=np.where(rows.day % 2, rows.buzz, np.nan))
            features = build_features(
                filter_state,
                rows,
                create_prediction(forecasts[batch, 0], forecasts[batch, 1], hyperparameters),
                queries.row_limits[batch],
                horizon_days[batch],
                np.full(len(rows), np.nan),
            )
            market = build_market_airings(features, rows, self.scales)
            yield add_neighbour_features(add_competition_features(features, rows, market), rows)

    def _create_effect_states(
        self, result: kalman_filter.FilterResult, hyperparameters: AnyFloatArray
    ) -> EffectStates:
        updated = np.flatnonzero(result.state[:, :2].any(axis=1))
        order = updated[np.argsort(self._keys[updated])]
        values = result.state[order]
        values[:, 2] += self.rows.day[0]
        return EffectStates(hyperparameters, self._keys[order], values)


def compute_channel_scales(rows: AiringArrays, ratings: AnyFloatArray) -> ChannelScales:
    channels, channel_index = np.unique(rows.channel, return_inverse=True)
    market_mean = float(ratings.mean()) or 1.0
    means = np.bincount(channel_index, ratings) / np.bincount(channel_index)
    return ChannelScales(channels, np.maximum(means, market_mean / 1000), market_mean)


def _index_titles(rows: AiringArrays) -> AsOfIndex:
    """Index each row by its title and its title family."""
    keys = np.append(compute_title_keys(rows), compute_family_keys(rows))
    return build_as_of_index(keys, np.tile(np.arange(len(rows)), 2))


def _index_slots(rows: AiringArrays) -> AsOfIndex:
    """Index each row by every time-of-day bin that it covers."""
    first_bin = np.round(rows.minute / SLOT_BIN_MINUTES).astype(np.int64)
    last_bin = np.round((rows.minute + np.minimum(rows.minutes, 720)) / SLOT_BIN_MINUTES)
    bin_counts = last_bin.astype(np.int64) - first_bin
    row_indices = np.repeat(np.arange(len(rows)), bin_counts)
    bin_offsets = np.repeat(np.cumsum(bin_counts) - bin_counts - first_bin, bin_counts)
    minute = (np.arange(len(row_indices)) - bin_offsets) * SLOT_BIN_MINUTES
    keys = np.append(
        compute_strip_keys(rows, minute, row_indices),
        compute_weekly_keys(rows, minute, row_indices),
    )
    return build_as_of_index(keys, np.tile(row_indices, 2))
