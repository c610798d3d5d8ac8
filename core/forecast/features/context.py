"""Features that depend on the rest of the schedule: neighbours, and the other channels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.forecast.airing_arrays import AiringArrays, combine_keys
from daypart.core.forecast.features.adjacency import (
    MarketAirings,
    compute_competitor_pressure,
    find_neighbours,
    integrate_audience,
)
from daypart.core.forecast.features.feature_set import SHARED_WITH_NEIGHBOURS, FeatureSet
from daypart.core.forecast.state_space.filter_state import ChannelScales

_WINDOW_MINUTES = 100
"""The window features average this many minutes on each side of an airing."""
_DAY_STRIDE = 10_000.0


def build_market_airings(
    features: FeatureSet, rows: AiringArrays, scales: ChannelScales
) -> MarketAirings:
    """Return `rows` with their expected audiences. A channel with no history has audience 0."""
    market_weight = (
        np.isin(rows.channel, scales.channels) & (rows.title != 0)
    ) / scales.market_mean
    typical_level = features.level - np.nan_to_num(features.columns["title_effect_minus_slot"])
    audiences = (
        scales.to_ratings(level, rows.channel) * market_weight
        for level in (features.level, typical_level)
    )
    return MarketAirings(rows.channel, rows.start.astype(float), rows.end, *audiences)


def add_neighbour_features(features: FeatureSet, rows: AiringArrays) -> FeatureSet:
    """Fill in `NEIGHBOUR_FEATURES` from the airings around each of `rows` on its channel."""
    columns, level = features.columns, features.level
    lead_in, lead_out = find_neighbours(rows)
    is_filled = rows.title != 0

    def read_neighbour(values: AnyFloatArray, index: AnyIntArray) -> AnyFloatArray:
        return np.where((index >= 0) & is_filled[index], values[index], np.nan)

    # Each channel's day gets its own range of time, so that one pass integrates them all.
    start = pd.factorize(combine_keys(rows.channel, rows.day))[0] * _DAY_STRIDE + rows.minute
    end = start + np.minimum(rows.minutes, _DAY_STRIDE / 2)

    def average_window(column: AnyFloatArray) -> AnyFloatArray:
        values = np.nan_to_num(column.astype(float)) * is_filled
        total = integrate_audience(
            start, end, values, start - _WINDOW_MINUTES, end + _WINDOW_MINUTES
        )
        return np.asarray((total - values * (end - start)) / (2 * _WINDOW_MINUTES)).round(5)

    # A live event is often listed as many segments that share their first word.
    family = pd.factorize(combine_keys(rows.channel, rows.day, rows.words[:, 0]))[0]
    family_start, family_end = np.full(len(rows), np.inf), np.full(len(rows), -np.inf)
    np.minimum.at(family_start, family, start)
    np.maximum.at(family_end, family, end)
    neighbour_features = {
        "has_neighbours": np.ones(len(rows)),
        "lead_in_lift": read_neighbour(columns["title_effect"], lead_in)
        - columns["slot_lead_in_effect"],
        "lead_in_presence_change": (lead_in >= 0) - columns["slot_lead_in_rate"],
        "follows_same_title": (lead_in >= 0) & (rows.title[lead_in] == rows.title),
        "interrupts_title": (np.minimum(lead_in, lead_out) >= 0)
        & (rows.prefix[lead_in] == rows.prefix[lead_out])
        & (rows.prefix[lead_in] != rows.prefix),
        "window_lift": average_window(-columns["slot_mean"]),
        "window_novelty": average_window(columns["novelty"]),
        "family_segment_count": np.log(np.bincount(family)[family]),
        "family_minutes": np.log(np.bincount(family, rows.minutes)[family] / rows.minutes),
        "family_minutes_before": np.log1p(start - family_start[family]),
        "family_minutes_after": np.log1p(family_end[family] - end),
    }
    for side, index in (("lead_in", lead_in), ("lead_out", lead_out)):
        neighbour_features[f"{side}_level"] = read_neighbour(level, index) - level
        neighbour_features[f"{side}_duration"] = read_neighbour(np.log(rows.minutes / 30), index)
        for name in SHARED_WITH_NEIGHBOURS:
            neighbour_features[f"{side}_{name}"] = read_neighbour(columns[name], index)
    return _replace_columns(features, neighbour_features)


def add_competition_features(
    features: FeatureSet, rows: AiringArrays, market: MarketAirings
) -> FeatureSet:
    """Fill in `COMPETITION_FEATURES` from the other channels in `market`."""
    log_pressure, typical_log_pressure = (
        np.log1p(compute_competitor_pressure(rows, market, audience))
        for audience in (market.audience, market.typical_audience)
    )
    # With no competitor data, assume typical competition.
    has_competitors = len(np.unique(market.channel[market.audience > 0])) > 1
    competition_features = {
        "pressure_change": (log_pressure - features.columns["slot_pressure"]) * has_competitors,
        "competitor_title_effect": log_pressure - typical_log_pressure,
    }
    return _replace_columns(features, competition_features)


def _replace_columns(features: FeatureSet, columns: dict[str, AnyFloatArray]) -> FeatureSet:
    known = np.nan_to_num(np.array(list(columns.values()), np.float32), copy=False)
    return replace(features, columns=features.columns | dict(zip(columns, known, strict=True)))
