"""Input features of the residual ensemble. Levels are relative to the filter's forecast."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray, BoolArray
from daypart.core.forecast.airing_arrays import AiringArrays, KeyArray
from daypart.core.forecast.state_space.effects import EffectGroup
from daypart.core.forecast.state_space.filter_state import (
    MAX_RECENT_AIRINGS,
    AiringAttribute,
    ChannelScales,
    FilterPrediction,
    FilterState,
    RecentAirings,
    compute_family_keys,
    compute_strip_keys,
    compute_title_keys,
    compute_weekly_keys,
)

SEQUENCE_LENGTH = 8
"""Number of recent airings in each of the network's input sequences."""
EVENT_PERSISTENCE = 0.7
SHARED_WITH_NEIGHBOURS = (
    "slot_mean",
    "title_effect_minus_slot",
    "family_excess",
    "log_duration_change",
    "novelty",
)
"""The features of an airing that are also features of its lead-in and its lead-out."""
NEIGHBOUR_FEATURES = (
    "has_neighbours",
    "lead_in_lift",
    "lead_in_presence_change",
    "follows_same_title",
    "interrupts_title",
    "window_lift",
    "window_novelty",
    "family_segment_count",
    "family_minutes",
    "family_minutes_before",
    "family_minutes_after",
    *(
        f"{side}_{name}"
        for side in ("lead_in", "lead_out")
        for name in ("level", "duration", *SHARED_WITH_NEIGHBOURS)
    ),
)
COMPETITION_FEATURES = ("pressure_change", "competitor_title_effect")


@dataclass(frozen=True)
class FeatureSet:
    level: AnyFloatArray
    columns: dict[str, AnyFloatArray]
    """NaN where unknown. `NEIGHBOUR_FEATURES` are 0 for unknown neighbours, and
    `COMPETITION_FEATURES` are 0 for the slot's typical competition.
    """
    sequences: AnyFloatArray
    """Shape (airings, steps, series): recent levels of the title and the slot, and recent buzz."""

    def __len__(self) -> int:
        return len(self.level)

    def __getitem__(self, selection: AnyIntArray | slice) -> FeatureSet:
        columns = {name: column[selection] for name, column in self.columns.items()}
        return FeatureSet(self.level[selection], columns, self.sequences[selection])

    def zero_columns(self, names: tuple[str, ...]) -> FeatureSet:
        return replace(
            self, columns=self.columns | dict.fromkeys(names, np.zeros(len(self), np.float32))
        )

    def to_matrix(self, order: Literal["C", "F"] = "C") -> AnyFloatArray:
        """Return shape (features, airings): the level, `columns` and three derived adjacency
        features.
        """
        columns = self.columns
        lead_in = columns["slot_lead_in_level"] + columns["lead_in_lift"]
        competitor_pressure = columns["slot_pressure"] + columns["pressure_change"]
        derived = [
            lead_in,
            lead_in - columns["title_lead_in_level"],
            competitor_pressure - columns["title_pressure"],
        ]
        rows = [self.level, *columns.values(), *derived]
        matrix = np.empty((len(rows), len(self)), np.float32, order)
        for index, row in enumerate(rows):
            matrix[index] = row
        return matrix


def concatenate_features(parts: Iterable[FeatureSet], total_length: int) -> FeatureSet:
    """Join one or more `parts`. If they come from a generator, only one is in memory at a time."""
    result, start = None, 0
    for part in parts:
        if result is None:
            result = FeatureSet(
                np.empty(total_length),
                {name: np.empty(total_length, np.float32) for name in part.columns},
                np.empty((total_length, *part.sequences.shape[1:]), np.float32),
            )
        rows = slice(start, start := start + len(part))
        result.level[rows], result.sequences[rows] = part.level, part.sequences
        for name, column in part.columns.items():
            result.columns[name][rows] = column
    assert result is not None
    return result


def build_features(
    filter_state: FilterState,
    rows: AiringArrays,
    prediction: FilterPrediction,
    row_limits: AnyIntArray,
    horizon_days: AnyIntArray,
    estimate: AnyFloatArray,
) -> FeatureSet:
    """Build each airing's features from the history rows below its entry in `row_limits`,
    `horizon_days` before it airs. The features in `context` are left at 0.

    `estimate` is the fuzzy estimate in the channel's unit, and NaN for other channels.
    """
    middle_hour = rows.middle_hour

    def find_by_title(keys: KeyArray, depth: int) -> RecentAirings:
        return filter_state.find_recent_airings(filter_state.titles, keys, rows, row_limits, depth)

    def find_by_slot(keys: KeyArray, depth: int) -> RecentAirings:
        return filter_state.find_recent_airings(filter_state.slots, keys, rows, row_limits, depth)

    def compute_relative_level(recent: RecentAirings, weights: AnyFloatArray) -> AnyFloatArray:
        return recent.compute_mean(AiringAttribute.LEVEL, weights) - level

    title = find_by_title(compute_title_keys(rows), MAX_RECENT_AIRINGS)
    family = find_by_title(compute_family_keys(rows), 12)
    strip = find_by_slot(compute_strip_keys(rows, middle_hour * 60), 12)
    weekly = find_by_slot(compute_weekly_keys(rows, middle_hour * 60), SEQUENCE_LENGTH)
    start_slot = find_by_slot(compute_strip_keys(rows, rows.minute + 10), SEQUENCE_LENGTH)
    previous_slot = find_by_slot(compute_strip_keys(rows, rows.minute - 15), SEQUENCE_LENGTH)

    similarity = _compute_slot_similarity(title, rows)
    slot_weights = similarity * title.compute_decay_weights(21)
    prediction = _follow_own_events(prediction, title, slot_weights)
    level = prediction.level
    short_term_weights = similarity * title.compute_decay_weights(3)
    weekday_weights = slot_weights * (title[AiringAttribute.WEEKDAY] == rows.weekday[:, None])
    title_weights = title.compute_decay_weights(60)
    weekly_weights = weekly.compute_decay_weights(28)
    strip_weights = strip.compute_decay_weights(10)
    family_weights = _compute_slot_similarity(family, rows) * family.compute_decay_weights(200)
    previous_slot_weights = previous_slot.compute_decay_weights(14)
    start_slot_weights = start_slot.compute_decay_weights(14)
    # Indices of the title's recent airings in a similar slot, newest first.
    closest = np.argsort(similarity < 0.3, axis=1, kind="stable")[:, :SEQUENCE_LENGTH]
    in_slot = np.take_along_axis(similarity >= 0.3, closest, 1)
    deviations = np.take_along_axis(title[AiringAttribute.LEVEL], closest, 1) - level[:, None]
    title_level = title.compute_mean(AiringAttribute.LEVEL, title_weights)
    title_slot_effect = (
        title_level
        - title.compute_mean(AiringAttribute.TITLE_EFFECT, title_weights)
        - title.compute_mean(AiringAttribute.SEASON, title_weights)
    )
    season = prediction.components[:, EffectGroup.SEASON]
    buzz = np.where(title.is_valid, title[AiringAttribute.BUZZ], 0)
    title_buzz = title.compute_mean(AiringAttribute.BUZZ, (buzz > 0) * title_weights)
    slot_buzz = strip.compute_mean(
        AiringAttribute.BUZZ, (strip[AiringAttribute.BUZZ] > 0) * strip_weights
    )
    columns = {
        "estimate": compute_estimate_feature(estimate, level, rows.channel, filter_state.scales),
        "title_effect": prediction.title_effect,
        "title_component": prediction.components[:, EffectGroup.TITLE],
        "log_variance": np.log(prediction.variances.sum(axis=1)),
        "title_log_variance": np.log(prediction.variances[:, EffectGroup.TITLE :].sum(axis=1)),
        "log_channel_size": np.log(
            filter_state.scales.get_means(rows.channel) / filter_state.scales.market_mean
        ),
        "log_horizon": np.log(np.maximum(horizon_days, 1)),
        "hour": rows.minute / 60,
        "end_hour": (rows.minute + rows.minutes) / 60,
        "log_duration": np.log(rows.minutes),
        "weekday": rows.weekday * 1.0,
        "weekend": rows.weekend * 1.0,
        "holiday": rows.holiday - 0.5 * rows.holiday_eve,
        "premiere": rows.premiere,
        "episode": np.log1p(np.abs(rows.episode)),
        "finale": rows.finale * 1.0,
        "episode_change": np.arcsinh(
            rows.episode - title.compute_mean(AiringAttribute.EPISODE, slot_weights)
        ),
        "score": rows.score,
        "buzz": rows.buzz - title_buzz,
        "buzz_minus_slot": rows.buzz - slot_buzz,
        "previous_buzz": np.where(buzz[:, 0] > 0, buzz[:, 0], np.nan) - title_buzz,
        "title_slot_mean": compute_relative_level(title, slot_weights),
        "title_slot_short_term_mean": compute_relative_level(title, short_term_weights),
        "title_weekday_mean": compute_relative_level(title, weekday_weights),
        "title_previous_level": np.where(in_slot[:, 0], deviations[:, 0], np.nan),
        "title_volatility": _compute_volatility(deviations, in_slot),
        "title_mean": title_level - level,
        "log_title_count": np.log1p(title.is_valid.sum(axis=1)),
        "log_title_slot_count": np.log1p(slot_weights.sum(axis=1)),
        "log_title_weekday_count": np.log1p(weekday_weights.sum(axis=1)),
        "log_title_gap_days": np.log1p(
            np.where(title.is_valid[:, 0], np.abs(title.age_days[:, 0] - horizon_days), 2000)
        ),
        # Detects unflagged repeats, which air in weaker slots than the title's typical one.
        "slot_effect_change": prediction.components[:, EffectGroup.SLOT] - title_slot_effect,
        "hour_change": middle_hour
        - title.compute_mean(AiringAttribute.HOUR, slot_weights + 0.01 * title_weights),
        "log_duration_change": np.log(rows.minutes)
        - title.compute_mean(AiringAttribute.LOG_DURATION, slot_weights),
        "season_change": season - title.compute_mean(AiringAttribute.SEASON, slot_weights),
        "family_mean": compute_relative_level(family, family_weights),
        "log_family_count": np.log1p(family_weights.sum(axis=1)),
        "slot_mean": compute_relative_level(strip, strip_weights),
        "slot_short_term_mean": compute_relative_level(strip, strip.compute_decay_weights(2)),
        "start_slot_mean": compute_relative_level(start_slot, start_slot_weights),
        "slot_weekday_mean": compute_relative_level(weekly, weekly_weights),
        "log_slot_gap_days": np.log1p(
            np.where(strip.is_valid[:, 3], np.abs(strip.age_days[:, 3] - horizon_days), 2000)
        ),
        "title_effect_minus_slot": prediction.title_effect
        - strip.compute_mean(AiringAttribute.TITLE_EFFECT, strip_weights),
        "season_minus_slot": season - strip.compute_mean(AiringAttribute.SEASON, strip_weights),
        "slot_lead_in_level": compute_relative_level(previous_slot, previous_slot_weights),
        "slot_lead_in_effect": previous_slot.compute_mean(
            AiringAttribute.TITLE_EFFECT, previous_slot_weights
        ),
        "title_lead_in_level": title.compute_mean(AiringAttribute.LEAD_IN, slot_weights) - level,
        "novelty": 1 / (1 + slot_weights.sum(axis=1)) - 0.15,
        "slot_component": prediction.components[:, EffectGroup.SLOT],
        "season_component": season,
        "fit_component": prediction.components[:, EffectGroup.FIT],
        "slot_volatility": _compute_volatility(weekly[AiringAttribute.LEVEL], weekly.is_valid),
        "slot_duration_change": np.log(rows.minutes)
        - weekly.compute_mean(AiringAttribute.LOG_DURATION, weekly_weights),
        "slot_hour_change": middle_hour - weekly.compute_mean(AiringAttribute.HOUR, weekly_weights),
        "family_max_excess": np.where(family.is_valid, family[AiringAttribute.EXCESS], 0).max(
            axis=1
        ),
        "title_excess": title.compute_mean(AiringAttribute.EXCESS, title_weights),
        "family_excess": family.compute_mean(
            AiringAttribute.EXCESS, family.compute_decay_weights(30)
        ),
        "log_family_gap_days": np.log1p(
            np.where(family.is_valid[:, 0], np.abs(family.age_days[:, 0] - horizon_days), 2000)
        ),
        "slot_lead_in_rate": start_slot.compute_mean(
            AiringAttribute.HAS_LEAD_IN, start_slot_weights
        ),
        "slot_pressure": strip.compute_mean(AiringAttribute.PRESSURE, strip_weights),
        "title_pressure": title.compute_mean(AiringAttribute.PRESSURE, slot_weights),
        **dict.fromkeys((*NEIGHBOUR_FEATURES, *COMPETITION_FEATURES), np.zeros(len(rows))),
    }
    series = [
        deviations * in_slot,
        in_slot,
        (weekly[AiringAttribute.LEVEL] - level[:, None]) * weekly.is_valid,
        ((strip[AiringAttribute.LEVEL] - level[:, None]) * strip.is_valid)[:, :SEQUENCE_LENGTH],
        (np.nan_to_num(buzz - title_buzz[:, None]) * (buzz > 0))[:, :SEQUENCE_LENGTH],
    ]
    return FeatureSet(level, columns, np.stack(series, axis=2, dtype=np.float32))


def compute_estimate_feature(
    estimate: AnyFloatArray, level: AnyFloatArray, channel: KeyArray, scales: ChannelScales
) -> AnyFloatArray:
    return scales.to_levels(estimate, channel) - level


def _follow_own_events(
    prediction: FilterPrediction, title: RecentAirings, weights: AnyFloatArray
) -> FilterPrediction:
    """Raise the prediction toward the title's own level, in so far as its airings were events.

    The filter's Gaussian prior shrinks a hit launch far too much.
    """
    # A spike of an established title is a one-off or a typo, so its other airings count too.
    event_fraction = np.nan_to_num(
        np.minimum(
            title.compute_mean(AiringAttribute.EVENT_WEIGHT, weights),
            title.compute_mean(AiringAttribute.EVENT_WEIGHT, title.is_valid * np.float32(1)),
        )
    )
    shortfall = np.fmax(title.compute_mean(AiringAttribute.LEVEL, weights) - prediction.level, 0)
    components = prediction.components.copy()
    components[:, EffectGroup.TITLE] += (
        EVENT_PERSISTENCE * event_fraction * np.minimum(weights.sum(axis=1), 1) * shortfall
    )
    return replace(prediction, components=components)


def _compute_slot_similarity(recent: RecentAirings, rows: AiringArrays) -> AnyFloatArray:
    """Return the similarity (0 to 1) of each recent airing in hour, day type and premiere
    status.
    """
    hour_distance = (
        recent[AiringAttribute.HOUR] - rows.middle_hour.astype(np.float32)[:, None]
    ) / 0.75
    day_type_weight = np.where(
        recent[AiringAttribute.WEEKEND] == rows.weekend[:, None], np.float32(1), np.float32(0.2)
    )
    day_type_weight[recent[AiringAttribute.PREMIERE] * rows.premiere_sign[:, None] < 0] *= 0.2
    return np.asarray(day_type_weight * recent.is_valid / (1 + hour_distance * hour_distance) ** 2)


def _compute_volatility(levels: AnyFloatArray, is_valid: BoolArray) -> AnyFloatArray:
    """Return the mean absolute change between consecutive `levels`, shrunk toward 0.1."""
    pairs = is_valid[:, 1:] & is_valid[:, :-1]
    return np.asarray(
        ((np.abs(np.diff(levels)) * pairs).sum(axis=1) + 0.2) / (pairs.sum(axis=1) + 2)
    )
