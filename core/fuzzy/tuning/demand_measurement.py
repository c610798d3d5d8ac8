"""Demand as measured in the history, by genre and half-hour.

    total viewing  = 100 × rating / share, or else the sum of the monitored channels' ratings
    genre's demand = total viewing × the genre's part of the monitored channels' audience

Every row is given total viewing until enough of the channel's airtime has a genre. After that, the
titles without one count toward no genre: their pooled audience serves only their own projection.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy.genre_mapping import GenreMapping
from daypart.core.fuzzy.inference_query import SLOT_MINUTES, SLOTS_PER_WEEK
from daypart.core.fuzzy.observed_demand import ObservedDemand
from daypart.core.fuzzy.parameter_layout import MAX_SCORE
from daypart.core.fuzzy.tuning.pseudo_observations import ObservationArrays
from daypart.core.fuzzy.tuning.slot_sampling import (
    compute_recency_weights,
    expand_to_slots,
    get_week_slots,
)
from daypart.core.schedule.channel import Channel

_MIN_SHARE_COVERAGE = 0.5
"""Shares are used if this weighted fraction of the slots has one."""
_PEAK_QUANTILE, _PEAK_DEMAND = 0.99, 0.9 * MAX_SCORE


def measure_demand(
    history: pd.DataFrame, genre: IntArray, mapping: GenreMapping, channel: Channel
) -> tuple[ObservationArrays, ObservedDemand]:
    """Return the demand observations from 0 to 10, and their summary.

    `history` has the rated airings of all channels, and `genre` has each one's genre index.
    """
    row, epoch_slot, minutes = expand_to_slots(history, channel.clock)
    slots, slot = np.unique(epoch_slot, return_inverse=True)
    recency = compute_recency_weights((slots.max() - slots) // SLOTS_PER_WEEK)
    genre_count = len(mapping.names)
    is_pooled = np.arange(genre_count) == mapping.unknown_index

    own_airtime = minutes * recency[slot] * (history["channel"] == channel.name).to_numpy()[row]
    coverage = float(np.average(~is_pooled[genre[row]], weights=own_airtime))
    summary = ObservedDemand(genre_coverage=coverage)
    is_pooled |= not summary.is_by_genre

    def sum_by_genre(values: FloatArray) -> FloatArray:
        sums = np.bincount(genre[row] * len(slots) + slot, values, genre_count * len(slots))
        table = sums.reshape(genre_count, -1)
        return np.where(summary.is_by_genre, table, table.sum(axis=0))

    row_viewing = minutes * history["rating"].to_numpy()[row]
    on_air = np.minimum(sum_by_genre(minutes), SLOT_MINUTES)
    audiences = sum_by_genre(row_viewing) / np.where(on_air > 0, on_air, np.nan)
    factors = _compute_market_factors(slot, minutes, row_viewing, history["share"].to_numpy()[row])
    uses_share = bool(np.average(np.isfinite(factors), weights=recency) >= _MIN_SHARE_COVERAGE)
    if uses_share:
        audiences *= factors

    genres, slot = np.nonzero(np.isfinite(audiences))
    audience = audiences[genres, slot]
    # The pooled row has a scale of its own, or it would compress every genre's demand.
    units = np.where(
        is_pooled,
        _compute_unit(audience[is_pooled[genres]]),
        _compute_unit(audience[~is_pooled[genres]]),
    )
    cell = genres * SLOTS_PER_WEEK + get_week_slots(slots, channel.clock)[slot]
    demand, weight = audience / units[genres], recency[slot] * on_air[genres, slot] / SLOT_MINUTES
    totals, weights = (
        np.bincount(cell, values, genre_count * SLOTS_PER_WEEK)
        for values in (weight * demand, weight)
    )
    means = (totals / np.where(weights > 0, weights, np.nan)).astype(np.float32)
    summary = replace(
        summary, means=means.tobytes(), units=tuple(units.tolist()), uses_share=uses_share
    )
    return (cell, np.zeros(len(cell)), demand, weight), summary


def _compute_market_factors(
    slot: IntArray, minutes: FloatArray, viewing: FloatArray, shares: FloatArray
) -> FloatArray:
    """Return each slot's total viewing over its monitored audience, or NaN if it has no share.

    The other parameters have one element per overlap of an airing and a slot.
    """
    has_share = (shares > 0) & (viewing > 0)
    share_minutes = np.bincount(slot, np.where(has_share, minutes * shares, 0))
    share_minutes[share_minutes == 0] = np.nan
    # Sums are divided, as the ratio of one small channel's rounded figures is mostly noise.
    total_viewing = 100 * np.bincount(slot, viewing * has_share) / share_minutes
    on_air = np.minimum(np.bincount(slot, minutes), SLOT_MINUTES)
    return np.asarray(total_viewing * on_air / np.bincount(slot, viewing), np.float64)


def _compute_unit(audiences: FloatArray) -> float:
    """Return the audience of one point of demand."""
    if not audiences.any():
        return 1.0
    return float(np.quantile(audiences, _PEAK_QUANTILE) or audiences.max()) / _PEAK_DEMAND
