"""Each airing's lead-in and lead-out, and the competing audience on other channels."""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray, BoolArray
from daypart.core.forecast.airing_arrays import AiringArrays, KeyArray
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES


@dataclass(frozen=True)
class MarketAirings:
    """Airings on any number of channels, with their audiences."""

    channel: KeyArray
    start: AnyFloatArray
    end: AnyFloatArray
    audience: AnyFloatArray
    """As a multiple of the market's mean rating."""
    typical_audience: AnyFloatArray
    """The audience of the same slot with its typical programmes."""

    def __getitem__(self, mask: BoolArray) -> MarketAirings:
        return MarketAirings(*(column[mask] for column in vars(self).values()))

    def __add__(self, other: MarketAirings) -> MarketAirings:
        return MarketAirings(
            *map(np.append, vars(self).values(), vars(other).values(), strict=True)
        )


def find_neighbours(rows: AiringArrays) -> tuple[AnyIntArray, AnyIntArray]:
    """Return the index of each row's lead-in and of its lead-out, or -1 if the gap exceeds the
    junction tolerance.

    A lead-out is on the same broadcast day: in training, the next day has a later forecast origin.
    """
    order = np.lexsort((rows.start, rows.channel))
    earlier, later = order[:-1], order[1:]
    is_adjacent = rows.channel[earlier] == rows.channel[later]
    is_adjacent &= rows.start[later] - rows.end[earlier] <= MAX_JUNCTION_MINUTES
    lead_in_indices, lead_out_indices = np.full((2, len(rows)), -1)
    lead_in_indices[later[is_adjacent]] = earlier[is_adjacent]
    is_adjacent &= rows.day[earlier] == rows.day[later]
    lead_out_indices[earlier[is_adjacent]] = later[is_adjacent]
    return lead_in_indices, lead_out_indices


def compute_competitor_pressure(
    rows: AiringArrays, market: MarketAirings, audience: AnyFloatArray
) -> AnyFloatArray:
    """Return the total audience of the other channels, averaged over each airing's duration."""
    if not len(market.start) or not len(rows):
        return np.zeros(len(rows))
    market_total = integrate_audience(market.start, market.end, audience, rows.start, rows.end)
    # Offsetting each channel to a disjoint time range integrates all channels in one pass.
    codes = np.unique(np.append(market.channel, rows.channel), return_inverse=True)[1]
    span = max(market.end.max(), rows.end.max()) - min(market.start.min(), rows.start.min()) + 1
    market_offsets, row_offsets = np.split(codes * span, [len(market.start)])
    channel_total = integrate_audience(
        market.start + market_offsets,
        market.end + market_offsets,
        audience,
        rows.start + row_offsets,
        rows.end + row_offsets,
    )
    return np.asarray(np.maximum(market_total - channel_total, 0).round(4) / rows.minutes)


def integrate_audience(
    start: AnyFloatArray,
    end: AnyFloatArray,
    audience: AnyFloatArray,
    query_start: AnyFloatArray | AnyIntArray,
    query_end: AnyFloatArray,
) -> AnyFloatArray:
    """Return the audience-minutes between each `query_start` and `query_end`."""
    times = np.append(start, end)
    order = np.argsort(times, kind="stable")
    times, concurrent_audience = times[order], np.cumsum(np.append(audience, -audience)[order])
    cumulative = np.append(0, np.cumsum(concurrent_audience[:-1] * np.diff(times)))
    return np.asarray(
        np.interp(query_end, times, cumulative) - np.interp(query_start, times, cumulative)
    )
