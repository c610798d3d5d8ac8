"""Low-weight pseudo-observations for the hours at which a genre never aired.

Unobserved demand is unknown, not zero. But an unconstrained curve may peak at those hours, and the
planner would exploit the peak.
"""

import numpy as np

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy.inference_query import SLOTS_PER_DAY, SLOTS_PER_WEEK

ObservationArrays = tuple[IntArray, FloatArray, FloatArray, FloatArray]
"""Flattened (genre, day, slot) indices, scores, observed values and weights."""

_BIN_SLOTS = 3
"""Slots per bin. Weekdays and weekends have separate bins, and only an empty bin is imputed."""
_UNOBSERVED_DEMAND_FACTOR = 0.5
"""Discount on imputed demand: where no channel airs a genre, demand is probably low."""
_EPSILON = 1e-12


class PseudoObservationGenerator:
    def __init__(self, genre_count: int, weekday_count: int) -> None:
        self._genre_count = genre_count
        self._day_groups = [days for days in np.split(np.arange(7), [weekday_count]) if len(days)]

    def impute_demand(self, demand: ObservationArrays) -> ObservationArrays:
        """Append discounted estimates: the genre's relative demand times the bin's mean."""
        bin_weights, mean = self._aggregate_bins(demand)
        total_weights = bin_weights.sum(axis=0)
        mean_demand = (bin_weights * mean).sum(axis=0) / (total_weights + _EPSILON)
        mean_demand[total_weights == 0] = mean_demand[total_weights > 0].min()
        genre_factor = (bin_weights * mean).sum(axis=1) / (
            (bin_weights * mean_demand).sum(axis=1) + _EPSILON
        )
        return self._append_estimates(
            demand,
            bin_weights,
            _UNOBSERVED_DEMAND_FACTOR * np.outer(genre_factor.clip(max=1), mean_demand),
        )

    def impute_break_factors(
        self, factors: ObservationArrays, demand: ObservationArrays
    ) -> ObservationArrays:
        """Append estimates: the genre's mean, adjusted by a regression on log demand."""
        bin_weights, mean = self._aggregate_bins(factors)
        log_demand = np.log(self._aggregate_bins(demand)[1] + 0.5)
        shares = bin_weights / (bin_weights.sum(axis=1, keepdims=True) + _EPSILON)
        genre_mean = (shares * mean).sum(axis=1, keepdims=True)
        deviation = log_demand - (shares * log_demand).sum(axis=1, keepdims=True)
        # Scale by the genre's mean audience loss: a genre that loses more is more sensitive to
        # demand.
        deviation *= (1 - genre_mean).clip(0.05)
        slope = (bin_weights * deviation * (mean - genre_mean)).sum() / (
            (bin_weights * deviation**2).sum() + _EPSILON
        )
        observed_means = mean[bin_weights > 0]
        estimates = (genre_mean + max(slope, 0) * deviation).clip(
            observed_means.min(), observed_means.max()
        )
        return self._append_estimates(factors, bin_weights, estimates)

    def _aggregate_bins(self, observations: ObservationArrays) -> tuple[FloatArray, FloatArray]:
        """Return the total weight and weighted mean by genre and bin, with weekday bins first."""
        cell, _, value, weight = observations

        def sum_by_bin(values: FloatArray) -> FloatArray:
            slots = np.bincount(cell, values, self._genre_count * SLOTS_PER_WEEK)
            bins = slots.reshape(self._genre_count, 7, -1, _BIN_SLOTS).sum(axis=3)
            return np.hstack([bins[:, days].sum(axis=1) for days in self._day_groups])

        bin_weights = sum_by_bin(weight)
        return bin_weights, sum_by_bin(weight * value) / (bin_weights + _EPSILON)

    def _append_estimates(
        self, observations: ObservationArrays, bin_weights: FloatArray, estimates: FloatArray
    ) -> ObservationArrays:
        # A genre with no observations gets no estimates, so it keeps its prior matrices.
        genre, bin_index = np.nonzero((bin_weights == 0) & bin_weights.any(axis=1, keepdims=True))
        day_group, slot = np.divmod(bin_index * _BIN_SLOTS + _BIN_SLOTS // 2, SLOTS_PER_DAY)
        day = np.array([days[len(days) // 2] for days in self._day_groups])[day_group]
        cell, score, value, weight = observations
        return (
            np.r_[cell, genre * SLOTS_PER_WEEK + day * SLOTS_PER_DAY + slot],
            np.r_[score, np.zeros(len(genre))],
            np.r_[value, estimates[genre, bin_index]],
            np.r_[weight, np.full(len(genre), bin_weights[bin_weights > 0].mean() / 3)],
        )
