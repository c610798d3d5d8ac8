"""80% prediction intervals, calibrated on out-of-fold errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.forecast.airing_arrays import KeyArray, combine_keys
from daypart.core.forecast.features.feature_set import FeatureSet

Z80 = 1.2816
"""The half-width of an 80% range, in standard deviations of a normal error."""
MIN_HORIZON_COEFFICIENT = 0.04
"""Lower bound on the slope of log error against log horizon, so that intervals widen with the
horizon.
"""
_PRIOR_COEFFICIENTS = np.array(
    [-1.9, 0.06, 0, 0, 0.3, 0.5, 0.1, 0.1, 0.05, -0.1, 0, 0.05, 0.2, 0.2]
)
"""Ordered as in `_build_error_predictors`.

They widen the interval for a new title or a holiday even if the history contains none.
"""
_PRIOR_CORRELATION = 0.08
_PRIOR_SAMPLE_COUNT = 30
_IN_SAMPLE_INFLATION = 1.02
_CORRELATION_INFLATION = 1.4
"""Future weeks have a larger shared error than past weeks, whose seasons were in the training
data.
"""


@dataclass(frozen=True)
class IntervalModel:
    coefficients: AnyFloatArray
    """The log of the error scale is linear in `_build_error_predictors`, with these
    coefficients.
    """
    low_quantile: float
    high_quantile: float
    """The interval's bounds, as multiples of the error scale."""
    correlation: tuple[float, float]
    """Correlation between the errors of two airings in one week, at short and at long horizons."""

    def predict_error_scale(self, features: FeatureSet, level: AnyFloatArray) -> AnyFloatArray:
        return np.asarray(
            np.exp(np.clip(_build_error_predictors(features, level) @ self.coefficients, -7, 0))
        )

    def predict_shared_fraction(self, features: FeatureSet) -> AnyFloatArray:
        """Return the fraction of each airing's error scale that is common to its whole week."""
        return np.sqrt(
            np.interp(features.columns["log_horizon"], np.log([5, 45]), self.correlation)
        )


def fit_interval_model(
    features: FeatureSet,
    level: AnyFloatArray,
    actual: AnyFloatArray,
    day: AnyIntArray,
    channel: KeyArray,
) -> IntervalModel:
    predictors, error = _build_error_predictors(features, level), actual - level
    # Gamma regression of the absolute error. With few samples it stays near the wide prior.
    prior = _PRIOR_COEFFICIENTS
    penalty = _PRIOR_SAMPLE_COUNT * np.eye(len(prior))
    penalty[0, 0] = 3
    inverse, coefficients = np.linalg.inv(predictors.T @ predictors + penalty), prior.copy()
    for _ in range(25):
        excess = (
            np.minimum(np.abs(error) * np.sqrt(np.pi / 2) / np.exp(predictors @ coefficients), 6)
            - 1
        )
        coefficients += 0.7 * inverse @ (predictors.T @ excess - penalty @ (coefficients - prior))
    coefficients[1] = max(coefficients[1], MIN_HORIZON_COEFFICIENT)
    error_scale = IntervalModel(coefficients, 0, 0, (0, 0)).predict_error_scale(features, level)
    standardised_error = error / error_scale
    weight = error_scale * np.exp(level + features.columns["log_duration"])
    data_weight = len(error) / (len(error) + _PRIOR_SAMPLE_COUNT)
    quantiles = data_weight * np.quantile(standardised_error, [0.1, 0.9]) + (
        1 - data_weight
    ) * np.array([-Z80, Z80])
    # The filter was tuned on these same days, so errors are underestimated, more so with few days.
    low, high = quantiles * (_IN_SAMPLE_INFLATION + 0.4 / len(np.unique(day)))
    week_keys = combine_keys(channel, day // 7)
    is_long_horizon = features.columns["log_horizon"] > np.log(7.5)
    short_correlation = _estimate_weekly_correlation(
        standardised_error[~is_long_horizon], weight[~is_long_horizon], week_keys[~is_long_horizon]
    )
    long_correlation = max(
        short_correlation,
        _estimate_weekly_correlation(
            standardised_error[is_long_horizon], weight[is_long_horizon], week_keys[is_long_horizon]
        ),
    )
    return IntervalModel(
        coefficients,
        min(float(low), -0.3),
        max(float(high), 0.3),
        (short_correlation, long_correlation),
    )


def compute_mean_interval(
    projection: pd.DataFrame, minutes: ArrayLike
) -> tuple[float, float, float]:
    """Return the duration-weighted mean rating of the filled slots, and its 80% bounds."""
    projected = projection["projected"].to_numpy(float)
    is_filled = ~np.isnan(projected)
    if not is_filled.any():
        return np.nan, np.nan, np.nan
    weights = np.asarray(minutes, float)[is_filled]
    weights = weights / weights.sum()
    error, shared = (
        projection[name].to_numpy(float)[is_filled] for name in ("error", "shared_error")
    )
    mean = float(weights @ projected[is_filled])
    half_width = Z80 * float(np.sqrt((weights @ shared) ** 2 + weights**2 @ (error**2 - shared**2)))
    return mean, max(mean - half_width, 0), mean + half_width


def _build_error_predictors(features: FeatureSet, level: AnyFloatArray) -> AnyFloatArray:
    """Return the design matrix of the error-scale regression, with shape (airings, predictors)."""
    feature_columns = features.columns
    level = np.clip(level, -1, 2) - 0.4
    columns = [
        np.ones(len(level)),
        feature_columns["log_horizon"] - 1.5,
        level,
        level**2,
        np.exp(-feature_columns["log_title_slot_count"]) - 0.4,
        np.exp(-feature_columns["log_title_count"]) - 0.2,
        np.exp(-feature_columns["log_title_weekday_count"]) - 0.5,
        np.exp(-feature_columns["log_family_count"]) - 0.3,
        np.minimum(feature_columns["log_slot_gap_days"], 5) / 2 - 1,
        np.clip(feature_columns["log_channel_size"], -2, 1),
        np.clip(feature_columns["log_duration"], 1, 5.5) - 3.6,
        feature_columns["weekend"] - 0.3,
        np.abs(feature_columns["holiday"]),
        np.nan_to_num(feature_columns["title_volatility"] - 0.1) * 5,
    ]
    return np.array(columns, float).T


def _estimate_weekly_correlation(
    standardised_error: AnyFloatArray, weight: AnyFloatArray, week_keys: KeyArray
) -> float:
    """Return the mean product of two errors in the same week, weighted by `weight` and shrunk
    toward `_PRIOR_CORRELATION`.
    """
    week_index = np.unique(week_keys, return_inverse=True)[1]

    def sum_pair_products(values: AnyFloatArray) -> AnyFloatArray:
        return np.asarray(
            np.bincount(week_index, values) ** 2 - np.bincount(week_index, values**2), float
        )

    counts = np.bincount(week_index)
    weekly_correlation = sum_pair_products(standardised_error * weight) / np.maximum(
        sum_pair_products(weight), 1e-12
    )
    week_weights = np.minimum((counts - 1) / 50, 1)
    pooled = (week_weights @ weekly_correlation + 4 * _PRIOR_CORRELATION) / (week_weights.sum() + 4)
    return float(np.clip(_CORRELATION_INFLATION * pooled, 0.01, 0.9))
