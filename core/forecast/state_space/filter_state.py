"""The filter's final state and the history's airings, and predictions and lookups from them."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray, BoolArray
from daypart.core.forecast.airing_arrays import AiringArrays, KeyArray, combine_keys
from daypart.core.forecast.state_space.as_of_index import AsOfIndex, find_keys
from daypart.core.forecast.state_space.effects import (
    GROUP_BY_EFFECT,
    DesignMatrix,
    EffectGroup,
)

LOG_OFFSET = 0.5
"""Added to `rating / channel mean` before taking the log, because zero ratings are common at
night.
"""
SLOT_BIN_MINUTES = 20
"""Width of the time-of-day bins by which a slot's history is indexed."""
MAX_RECENT_AIRINGS = 24


class AiringAttribute(IntEnum):
    """The values stored for each airing of the history."""

    LEVEL = 0
    TITLE_EFFECT = 1
    """The component of the level that the filter attributes to the title."""
    SEASON = 2
    LEAD_IN = 3
    HAS_LEAD_IN = 4
    PRESSURE = 5
    BUZZ = 6
    HOUR = 7
    WEEKDAY = 8
    WEEKEND = 9
    LOG_DURATION = 10
    EPISODE = 11
    PREMIERE = 12
    """1 for a premiere, -1 for a repeat, 0 if unknown."""
    DAY = 13
    EXCESS = 14
    """The level minus the usual level of the slot."""
    EVENT_WEIGHT = 15


@dataclass(frozen=True)
class ChannelScales:
    """Converts ratings to and from levels, `log(rating / channel mean + LOG_OFFSET)`, so that
    channels can share effects.
    """

    channels: KeyArray
    """Sorted."""
    means: AnyFloatArray
    market_mean: float
    """Mean rating over all channels."""

    def get_means(self, channels: KeyArray) -> AnyFloatArray:
        positions = np.minimum(np.searchsorted(self.channels, channels), len(self.channels) - 1)
        # A channel with no ratings is probably small, so it gets the lower quartile of the means.
        lower_quartile = np.sort(self.means)[len(self.means) // 4]
        return np.where(self.channels[positions] == channels, self.means[positions], lower_quartile)

    def to_levels(self, ratings: AnyFloatArray, channels: KeyArray) -> AnyFloatArray:
        return np.log(np.maximum(ratings, 0) / self.get_means(channels) + LOG_OFFSET)

    def to_ratings(self, levels: AnyFloatArray, channels: KeyArray) -> AnyFloatArray:
        return to_relative_ratings(levels) * self.get_means(channels)


def to_relative_ratings(levels: AnyFloatArray) -> AnyFloatArray:
    """Convert `levels` to ratings as multiples of the channel mean."""
    return np.maximum(np.exp(levels) - LOG_OFFSET, 0)


@dataclass(frozen=True)
class FilterPrediction:
    """The filter's forecast for a set of airings."""

    components: AnyFloatArray
    """One column per `EffectGroup`."""
    variances: AnyFloatArray
    """Variances of `components`."""

    @property
    def level(self) -> AnyFloatArray:
        return np.asarray(self.components.sum(axis=1))

    @property
    def title_effect(self) -> AnyFloatArray:
        return np.asarray(
            self.components[:, EffectGroup.TITLE] + self.components[:, EffectGroup.FIT]
        )


@dataclass(frozen=True)
class EffectStates:
    """The filter's state after the last history row, with one element per key."""

    hyperparameters: AnyFloatArray
    """Ordered as in `kalman_filter.get_default_hyperparameters`."""
    keys: KeyArray
    """Sorted."""
    values: AnyFloatArray
    """Per key: its mean, its variance minus the effect's, and the day of its last update."""

    def predict(self, rows: AiringArrays, terms: DesignMatrix) -> FilterPrediction:
        """Predict `rows`, whose design matrix is `terms`."""
        variances, rates = np.exp(self.hyperparameters[:-3]).astype(np.float32).reshape(2, -1)
        positions = find_keys(self.keys, terms.keys)
        values = self.values[positions] * (positions >= 0)[:, None]
        mean, variance_change, last_day = (column.take(terms.codes) for column in values.T)
        gap_days = np.abs(rows.day.astype(np.float32)[:, None] - last_day)
        retention = np.exp(-np.minimum(rates[terms.effect_index] * gap_days, 20))
        variance = variances[terms.effect_index] + retention**2 * variance_change
        groups = np.eye(len(EffectGroup))[GROUP_BY_EFFECT[terms.effect_index]]
        return create_prediction(
            (terms.weights * retention * mean) @ groups,
            (terms.weights**2 * variance) @ groups,
            self.hyperparameters,
        )


def create_prediction(
    means: AnyFloatArray, variances: AnyFloatArray, hyperparameters: AnyFloatArray
) -> FilterPrediction:
    """Add the tuned bias to the slot's column of `means`."""
    bias = hyperparameters[-1] * (np.arange(len(EffectGroup)) == EffectGroup.SLOT)
    return FilterPrediction(means + bias, variances)


@dataclass(frozen=True)
class FilterState:
    scales: ChannelScales
    effects: EffectStates
    titles: AsOfIndex
    """History rows per title key and family key."""
    slots: AsOfIndex
    """History rows per strip key and weekly key, without events."""
    attributes: AnyFloatArray
    """Shape (`AiringAttribute`, history rows)."""
    last_day: int

    @property
    def row_count(self) -> int:
        return int(self.attributes.shape[1])

    def keep_latest(self) -> FilterState:
        """Return the state with only the index entries needed to forecast from `last_day`."""
        return replace(
            self,
            titles=self.titles.keep_latest(MAX_RECENT_AIRINGS),
            slots=self.slots.keep_latest(MAX_RECENT_AIRINGS),
        )

    def find_recent_airings(
        self,
        index: AsOfIndex,
        keys: KeyArray,
        rows: AiringArrays,
        row_limits: AnyIntArray,
        depth: int,
    ) -> RecentAirings:
        history_rows, is_valid = index.find_rows(keys, row_limits, depth)
        days = self.attributes[AiringAttribute.DAY].take(history_rows)
        age_days = np.abs(rows.day.astype(np.float32)[:, None] - days)
        return RecentAirings(self.attributes, history_rows, age_days, is_valid)


@dataclass(frozen=True)
class RecentAirings:
    """For each query airing, the latest history airings with the same key, newest first."""

    attributes: AnyFloatArray
    rows: AnyIntArray
    age_days: AnyFloatArray
    is_valid: BoolArray

    def __getitem__(self, attribute: AiringAttribute) -> AnyFloatArray:
        return np.asarray(self.attributes[attribute].take(self.rows))

    def compute_decay_weights(self, decay_days: float) -> AnyFloatArray:
        """Return weights that decay exponentially with age.

        Age is measured from the newest airing, so a hiatus does not reduce them.
        """
        decay = np.exp(-np.minimum(np.abs(self.age_days - self.age_days[:, :1]) / decay_days, 40))
        return np.asarray(decay * self.is_valid)

    def compute_mean(self, attribute: AiringAttribute, weights: AnyFloatArray) -> AnyFloatArray:
        """Return the weighted mean of `attribute` per query airing, or NaN if its weights are all
        0.
        """
        total = weights.sum(axis=1)
        sums = np.einsum("ij,ij->i", self[attribute], weights)
        return np.asarray(sums / np.where(total > 1e-9, total, np.nan))


def compute_title_keys(rows: AiringArrays) -> KeyArray:
    return combine_keys(1, rows.channel, rows.title)


def compute_family_keys(rows: AiringArrays) -> KeyArray:
    """Return a key per channel and first word of the title."""
    return combine_keys(2, rows.channel, rows.words[:, 0])


def compute_strip_keys(
    rows: AiringArrays,
    minute: AnyFloatArray | AnyIntArray,
    selection: AnyIntArray | slice = slice(None),
) -> KeyArray:
    """Return a key per channel, day type (weekday or weekend) and time-of-day bin."""
    return combine_keys(
        combine_keys(3, rows.channel, rows.weekend)[selection], minute // SLOT_BIN_MINUTES
    )


def compute_weekly_keys(
    rows: AiringArrays,
    minute: AnyFloatArray | AnyIntArray,
    selection: AnyIntArray | slice = slice(None),
) -> KeyArray:
    """Return a key per channel, day of the week and time-of-day bin."""
    return combine_keys(
        combine_keys(4, rows.channel, rows.weekday)[selection], minute // SLOT_BIN_MINUTES
    )
