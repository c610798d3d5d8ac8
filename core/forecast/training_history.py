"""A dataset's history, prepared for training: its samples and the context of later forecasts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.forecast.airing_arrays import MAX_SIMILAR_TITLES, build_airing_arrays
from daypart.core.forecast.ensemble.stacking import TrainingSet
from daypart.core.forecast.features.adjacency import MarketAirings
from daypart.core.forecast.features.context import build_market_airings
from daypart.core.forecast.features.events import MIN_EVENT_EXCESS
from daypart.core.forecast.features.feature_set import (
    NEIGHBOUR_FEATURES,
    concatenate_features,
)
from daypart.core.forecast.features.repeat_detection import (
    REPEAT_WINDOW_DAYS,
    compute_episode_keys,
    infer_premiere_flags,
)
from daypart.core.forecast.forecaster import HistoryContext
from daypart.core.forecast.history_replay import HistoryReplay, compute_channel_scales
from daypart.core.forecast.outliers import limit_outliers
from daypart.core.forecast.state_space.filter_state import FilterState
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.competitor_edits import USUAL
from daypart.core.history.competitors import build_competitor_grids
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.job import JobContext
from daypart.core.library.search.similarity import find_similar_titles
from daypart.core.schedule.holidays import get_holidays
from daypart.core.schedule.plan import HORIZON_WEEKS

MAX_TRAINING_ROWS = 90_000
"""Train on this many of the latest rows, plus the channel's own latest rows up to a third of this
number.
"""
MAX_VALIDATION_ROWS = 20_000
MAX_SHORT_HORIZON_SAMPLES = 55_000
MAX_LONG_HORIZON_SAMPLES = 15_000
SHORT_HORIZON_DAYS = 7
_LONG_HORIZON_WEIGHT = 0.5
_MAX_HORIZON_DAYS = 7 * (HORIZON_WEEKS + 1)
_EMPTY_KEYS = np.zeros(0, np.int64)


class TrainingHistory:
    """The rows of the dataset that are used for training, with their replay and sample weights."""

    def __init__(self, dataset: ChannelDataset, job: JobContext) -> None:
        self.dataset = dataset = limit_outliers(dataset)
        channel, history = dataset.channel, dataset.history
        is_own_channel = (history["channel"] == channel.name).to_numpy()
        rows_from_end = np.arange(len(history))[::-1]
        own_rows_from_end = np.cumsum(is_own_channel[::-1])[::-1]
        self.is_included = (rows_from_end < MAX_TRAINING_ROWS) | (
            is_own_channel & (own_rows_from_end <= MAX_TRAINING_ROWS // 3)
        )
        self.is_included &= history["rating"].notna().to_numpy()
        self.is_own_channel = is_own_channel
        history = history[self.is_included]
        first_day, last_day = (
            channel.clock.get_broadcast_day(history["start"].iloc[index]) for index in (0, -1)
        )
        self.holidays = list(get_holidays(channel, first_day, last_day + timedelta(730)))
        self.similar_titles = _find_similar_aired_titles(dataset)
        rows = build_airing_arrays(
            history, channel, self.holidays, dataset.catalogue, self.similar_titles
        )
        rows = infer_premiere_flags(rows, _EMPTY_KEYS, _EMPTY_KEYS)
        ratings = history["rating"].to_numpy(float)
        self.replay = HistoryReplay(rows, ratings, compute_channel_scales(rows, ratings), job)
        # Weight by channel size, but give the project's channel a weight of at least 1.
        relative_size = self.replay.scales.get_means(rows.channel) / self.replay.scales.market_mean
        self.sample_weight = np.where(
            is_own_channel[self.is_included], np.maximum(relative_size, 1), relative_size
        )

    @cached_property
    def regular_dataset(self) -> ChannelDataset:
        """The dataset with its events reduced to merely strong airings, for the knowledge base."""
        replay, history = self.replay, self.dataset.history
        change = replay.events.level_change - MIN_EVENT_EXCESS * replay.events.event_weight
        regular_ratings = replay.scales.to_ratings(replay.levels - change, replay.rows.channel)
        ratings = history["rating"].to_numpy(float, copy=True)
        ratings[self.is_included] = np.where(change != 0, regular_ratings, replay.ratings)
        return replace(self.dataset, history=history.assign(rating=ratings))

    def sample_horizons(
        self, min_days: int, max_days: int, max_rows: int, rng: np.random.Generator
    ) -> tuple[AnyIntArray, AnyIntArray]:
        """Sample a horizon in [`min_days`, `max_days`] per day.

        Return the indices of the last `max_rows` rows with enough history, and their horizons.
        """
        days = self.replay.rows.day - self.replay.rows.day[0]
        span_days = int(days[-1])
        max_days = max(min_days, min(max_days, span_days // 3))
        horizon_days = rng.integers(min_days, max_days + 1, span_days + 1)[days]
        row_indices = np.flatnonzero(days - horizon_days >= min(42, span_days // 4))
        return row_indices[-max_rows:], horizon_days[row_indices[-max_rows:]]

    def tune_filter(self, rng: np.random.Generator) -> AnyFloatArray:
        """Return the filter's hyperparameters."""
        row_indices, horizon_days = self.sample_horizons(
            1, SHORT_HORIZON_DAYS, MAX_VALIDATION_ROWS, rng
        )
        return self.replay.tune_filter(row_indices, horizon_days, self.sample_weight[row_indices])

    def build_training_set(
        self, filter_state: FilterState, rng: np.random.Generator
    ) -> TrainingSet:
        """Return samples at short and at long horizons, with the fuzzy estimate unknown."""
        replay = self.replay
        short = self.sample_horizons(1, SHORT_HORIZON_DAYS, MAX_SHORT_HORIZON_SAMPLES, rng)
        if not len(short[0]):
            short = np.arange(len(replay.rows)), np.ones(len(replay.rows), int)
        long = self.sample_horizons(
            SHORT_HORIZON_DAYS + 1, _MAX_HORIZON_DAYS, MAX_LONG_HORIZON_SAMPLES, rng
        )
        rows = np.append(short[0], long[0])
        batches = chain.from_iterable(
            replay.iter_historical_features(filter_state, *sample) for sample in (short, long)
        )
        features = concatenate_features(batches, len(rows))
        day, is_short_horizon = replay.rows.day[rows], np.arange(len(rows)) < len(short[0])
        # The samples without neighbours teach the ensemble to forecast a placement on its own.
        has_neighbours = is_short_horizon | (day % 3 > 0)
        for name in NEIGHBOUR_FEATURES:
            features.columns[name] *= has_neighbours
        weight = (np.exp(features.level) * self.sample_weight[rows]) ** 1.5
        return TrainingSet(
            features=features,
            level=replay.levels[rows],
            row=rows,
            day=day,
            channel=replay.rows.channel[rows],
            is_short_horizon=is_short_horizon,
            weight=weight * np.where(is_short_horizon, 1, _LONG_HORIZON_WEIGHT),
            event_weight=np.minimum(np.abs(replay.events.level_change[rows]) / MIN_EVENT_EXCESS, 1),
        )

    def build_context(self, filter_state: FilterState) -> HistoryContext:
        rows = self.replay.rows
        recent = rows[(rows.day > rows.day[-1] - REPEAT_WINDOW_DAYS) & ~np.isnan(rows.episode)]
        rated_day_count = len(np.unique(rows.day[self.is_own_channel[self.is_included]]))
        return HistoryContext(
            filter_state.keep_latest(),
            self.replay.build_share_model(
                self.dataset.history["share"].to_numpy(float)[self.is_included],
                filter_state.effects.hyperparameters,
            ),
            self.similar_titles,
            self.holidays,
            self.replay.fixed_dates,
            compute_episode_keys(recent),
            recent.day,
            rated_day_count,
        )


def _find_similar_aired_titles(dataset: ChannelDataset) -> dict[str, list[tuple[str, float]]]:
    """Map each title that has a description, cast or director to the most similar such titles that
    have aired.
    """
    described = {
        name: title
        for name, title in dataset.catalogue.items()
        if title.description or title.cast or title.director
    }
    aired = set(dataset.history["title"].unique())
    if aired.isdisjoint(described):
        return {}
    return {
        name: [(other, float(similarity)) for other, similarity in neighbours if other in aired][
            :MAX_SIMILAR_TITLES
        ]
        for name, neighbours in find_similar_titles(
            described, described, 10 * MAX_SIMILAR_TITLES
        ).items()
    }


def forecast_competitors(
    dataset: ChannelDataset, context: HistoryContext, names: Sequence[str] | None = None
) -> MarketAirings:
    """Forecast the coming airings of the competitors `names`, by default all."""
    channel, filter_state = dataset.channel, context.filter_state
    first_day = date(1970, 1, 1) + timedelta(filter_state.last_day - 7)
    grids = build_competitor_grids(dataset, first_day, _MAX_HORIZON_DAYS + 14, names)
    rows = build_airing_arrays(
        coerce_to_schema("schedule", grids),
        channel,
        context.holidays,
        dataset.catalogue,
        context.similar_titles,
    )
    competitors = build_market_airings(
        context.build_independent_features(
            rows, context.build_terms(rows), np.full(len(rows), np.nan)
        ),
        rows,
        filter_state.scales,
    )
    # Weight a regular schedule by the fraction of recent days on which its channel was rated, since
    # top-N lists often omit small channels.
    history = dataset.history
    recent = history[history["start"] > history["start"].iloc[-1] - pd.Timedelta(days=56)]
    days = pd.Series(channel.clock.get_broadcast_days(recent["start"]))
    presence = days.groupby(recent["channel"].to_numpy()).nunique() / days.nunique()
    row_presence = presence.reindex(grids["channel"], fill_value=0).to_numpy(float)
    weight = np.where(grids["basis"] == USUAL, row_presence, 1)
    return replace(
        competitors,
        audience=competitors.audience * weight,
        typical_audience=competitors.typical_audience * weight,
    )
