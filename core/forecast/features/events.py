"""Detection of events: airings that rate far above what is usual in their slot."""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray, BoolArray
from daypart.core.forecast.airing_arrays import AiringArrays
from daypart.core.forecast.features.adjacency import (
    MarketAirings,
    compute_competitor_pressure,
    find_neighbours,
)
from daypart.core.forecast.state_space.as_of_index import AsOfIndex
from daypart.core.forecast.state_space.filter_state import (
    ChannelScales,
    compute_strip_keys,
    compute_title_keys,
    compute_weekly_keys,
)

MIN_EVENT_EXCESS = 0.4
SPREAD_FACTOR = 1.5
"""An event exceeds its slot's usual level by `MIN_EVENT_EXCESS`, plus this multiple of the distance
from that level down to the slot's lowest.
"""
EVENT_RAMP = 0.3
"""The event weight rises from 0 to 1 over this much further excess."""
AIRING_DEPTH = 12
"""A usual level is the median of this many airings, so a slot's outlasts a five-week tournament."""
MIN_SLOT_AIRINGS = 3
MIN_ESTABLISHED_AIRINGS = 8
REGULAR_FRACTION = 1 / 3
"""A title that has this fraction of a slot's airings is never an event there."""
MAX_LOSS_ELASTICITY = 0.5
"""Maximum level lost to a competitor's event, per `log(1 + its extra audience / ours)`."""


@dataclass(frozen=True)
class EventAnalysis:
    """One element per history row, each computed from ratings up to the row's own day."""

    excess: AnyFloatArray
    """The level minus the slot's usual level, or 0 if that is unknown."""
    event_weight: AnyFloatArray
    """1 for an event, 0 for a regular airing."""
    spillover: AnyFloatArray
    """The level that a regular programme gained from an adjacent event, or lost to a rival's."""

    @property
    def level_change(self) -> AnyFloatArray:
        """The part of each row's level that is due to an event."""
        return self.spillover + self.event_weight * (self.excess - self.spillover)


def analyse_events(
    rows: AiringArrays,
    levels: AnyFloatArray,
    scales: ChannelScales,
    slots: AsOfIndex,
    titles: AsOfIndex,
) -> EventAnalysis:
    """`slots` and `titles` index all of `rows`, by slot key and by title key."""
    row_limits, minute = np.searchsorted(rows.day, rows.day), rows.middle_hour * 60
    earlier, is_valid = slots.find_rows(compute_weekly_keys(rows, minute), row_limits, AIRING_DEPTH)
    sparse = ~is_valid[:, MIN_SLOT_AIRINGS - 1]
    earlier[sparse], is_valid[sparse] = slots.find_rows(
        compute_strip_keys(rows, minute)[sparse], row_limits[sparse], AIRING_DEPTH
    )
    lowest, usual = _find_lowest_and_median(levels, earlier, is_valid)
    excess = (levels - usual) * is_valid[:, MIN_SLOT_AIRINGS - 1]
    own_count = ((rows.title[earlier] == rows.title[:, None]) & is_valid).sum(axis=1)
    threshold = MIN_EVENT_EXCESS + SPREAD_FACTOR * (usual - lowest)
    weight = np.clip((excess - threshold) / EVENT_RAMP, 0, 1)
    is_slot_regular = own_count >= REGULAR_FRACTION * is_valid.sum(axis=1)
    weight[is_slot_regular] = 0

    earlier, is_valid = titles.find_rows(compute_title_keys(rows), row_limits, AIRING_DEPTH)
    # Near 1 only for an established title whose airings were not events.
    airing_count = np.maximum(is_valid.sum(axis=1), MIN_ESTABLISHED_AIRINGS)
    regularity = (((1 - weight)[earlier] * is_valid).sum(axis=1) / airing_count) ** 4
    # A title away from its slot is also compared with its own usual level.
    title_excess = levels - _find_lowest_and_median(levels, earlier, is_valid)[1]
    title_excess = np.where(is_slot_regular, excess, title_excess)
    adjacent_weight = np.maximum(
        *(
            weight[index] * ((index >= 0) & (rows.prefix[index] != rows.prefix))
            for index in find_neighbours(rows)
        )
    )
    gain = adjacent_weight * np.maximum(np.minimum(excess, title_excess), 0)

    usual_audience = np.exp(levels - excess) * scales.get_means(rows.channel) / scales.market_mean
    extra_audience = usual_audience * np.expm1(excess) * weight
    market = MarketAirings(rows.channel, rows.start * 1.0, rows.end, extra_audience, extra_audience)
    pressure = compute_competitor_pressure(rows, market, extra_audience) / usual_audience
    loss = np.clip(-np.maximum(excess, title_excess), 0, MAX_LOSS_ELASTICITY * np.log1p(pressure))
    return EventAnalysis(excess, weight, regularity * (gain - loss))


def _find_lowest_and_median(
    levels: AnyFloatArray, earlier: AnyIntArray, is_valid: BoolArray
) -> tuple[AnyFloatArray, AnyFloatArray]:
    """Return both statistics of each row's valid `earlier` levels, or else its own level."""
    ordered = np.sort(np.where(is_valid, levels.astype(np.float32)[earlier], np.inf), axis=1)
    median = ordered[np.arange(len(levels)), (is_valid.sum(axis=1) - 1) // 2]
    return np.where(is_valid[:, 0], ordered[:, 0], levels), np.where(is_valid[:, 0], median, levels)
