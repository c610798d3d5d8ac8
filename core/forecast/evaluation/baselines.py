"""Baseline models for the backtest: slot and title averages, and a decision tree."""

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray
from daypart.core.forecast.ensemble.residual_model import apply_relative_residual
from daypart.core.forecast.ensemble.stacking import TrainingSet
from daypart.core.forecast.evaluation.metrics import SLOT_AVERAGE_MODEL
from daypart.core.forecast.features.adjacency import integrate_audience
from daypart.core.forecast.features.feature_set import FeatureSet
from daypart.core.schedule.clock import MINUTES_PER_WEEK, BroadcastClock

_MINUTES_PER_DAY = 1440


def predict_baseline_averages(
    channel_history: pd.DataFrame, table: pd.DataFrame, clock: BroadcastClock
) -> dict[str, AnyFloatArray]:
    """Predict each row of `table` with three averages of `channel_history`, keyed by model name."""
    recent = channel_history[
        channel_history["start"] > channel_history["start"].max() - pd.Timedelta(weeks=4)
    ]
    last_week = recent[recent["start"] > recent["start"].max() - pd.Timedelta(weeks=1)]
    slot_average = _coalesce_arrays(
        _compute_periodic_mean(recent, table, MINUTES_PER_WEEK),
        _compute_periodic_mean(recent, table, _MINUTES_PER_DAY),
        np.full(len(table), recent["rating"].mean()),
    )

    def build_group_index(frame: pd.DataFrame) -> pd.MultiIndex:
        hour = clock.get_broadcast_minutes(frame["start"]) // 60
        return pd.MultiIndex.from_arrays(
            [frame["title"], clock.get_weekend_mask(frame["start"]), hour]
        )

    title_means = (
        recent["rating"].set_axis(build_group_index(recent)).groupby(level=[0, 1, 2]).mean()
    )
    return {
        SLOT_AVERAGE_MODEL: slot_average,
        "4-week title average": _coalesce_arrays(
            title_means.reindex(build_group_index(table)).to_numpy(float), slot_average
        ),
        "Same slot last week": _coalesce_arrays(
            _compute_periodic_mean(last_week, table, MINUTES_PER_WEEK), slot_average
        ),
    }


class DecisionTreeBaseline:
    """A single regression tree with the same inputs as the convolutional network."""

    def __init__(self, training_set: TrainingSet) -> None:
        import lightgbm

        parameters = {
            "max_depth": 8,
            "num_leaves": 2**8,
            "min_data_in_leaf": 40,
            "learning_rate": 1,
        }
        dataset = lightgbm.Dataset(
            self._build_inputs(training_set.features),
            training_set.relative_residual,
            weight=training_set.weight,
        )
        self._tree = lightgbm.train({**parameters, "num_threads": 1, "verbose": -1}, dataset, 1)

    def predict_level(self, features: FeatureSet) -> AnyFloatArray:
        residuals = self._tree.predict(self._build_inputs(features), num_threads=1)
        return apply_relative_residual(features.level, np.asarray(residuals))

    @staticmethod
    def _build_inputs(features: FeatureSet) -> AnyFloatArray:
        sequences = features.sequences.reshape(len(features), -1)
        return np.nan_to_num(np.hstack([features.to_matrix().T, sequences]))


def _compute_periodic_mean(
    history: pd.DataFrame, table: pd.DataFrame, period_minutes: int
) -> AnyFloatArray:
    """Return the mean rating in `history` over each airing's minutes modulo `period_minutes`, or
    NaN if those minutes have no ratings.
    """

    def get_intervals(frame: pd.DataFrame) -> tuple[AnyFloatArray, AnyFloatArray]:
        start = frame["start"].to_numpy("datetime64[m]").astype(np.int64) % period_minutes
        return start.astype(float), start + frame["minutes"].to_numpy(float)

    # Tile the period three times to handle airings that wrap around its ends.
    start, end = (
        np.add.outer([-period_minutes, 0, period_minutes], edge).ravel()
        for edge in get_intervals(history)
    )
    ratings = np.tile(history["rating"].to_numpy(float), 3)
    total, minutes = (
        integrate_audience(start, end, values, *get_intervals(table))
        for values in (ratings, ratings**0)
    )
    return np.asarray(total / np.where(minutes > 0.5, minutes, np.nan))


def _coalesce_arrays(*arrays: AnyFloatArray) -> AnyFloatArray:
    """Return the first non-NaN value of `arrays`, element by element."""
    return np.asarray(np.select([~np.isnan(array) for array in arrays], arrays, np.nan))
