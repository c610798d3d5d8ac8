"""What a competitor's programmes cost the channel, and which of its own titles resist them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.reports.airing_groups import AiringGroups, group_by_title
from daypart.core.reports.rating_timeline import divide, expand_ranges
from daypart.core.reports.ratings_index import MIN_PROGRAMME_MINUTES, ChannelRatings, Period
from daypart.core.reports.replacements import MIN_DAYS, RANGE_Z
from daypart.core.reports.slot_comparison import build_interval_series
from daypart.core.reports.slot_model import BIN_MINUTES, SlotModel, get_slot_model
from daypart.core.reports.slots import TitleSlot, group_by_title_and_slot

LEADING_COMPETITOR_COUNT = 4
_MIN_DAYS_WITHOUT = 4
_MAX_RATIO = 1.5
"""Our own events are left out or capped, as they make every regular competitor look costly."""
_MIN_COMPARED_FRACTION = 0.3
_SAMPLE_STEP = 3
"""Every third bin of the slot model is compared."""


@dataclass(frozen=True, eq=False)
class _Samples:
    """Our rating over its level at regular times. Samples in one cell are comparable."""

    times: FloatArray
    ratios: FloatArray
    levels: FloatArray
    programme_cells: IntArray
    """`weekly_cells`, divided by our regular titles. Our one-offs are pooled."""
    weekly_cells: IntArray
    """A cell per weekday and time of day."""


def rank_competitors(
    own: ChannelRatings, competitors: Sequence[ChannelRatings], period: Period
) -> pd.DataFrame:
    """Return a row per title and slot of `competitors` that met a rated programme of `own`.

    The most viewing comes first. The columns are `channel`, `title`, `title_slot`, `airing_count`,
    `rating`, `own_rating` over the same minutes, and `effect` with the half-width `margin` of its
    80% range. `effect` is our rating against the title, minus that of the same programme of ours
    on that weekday and time without it, or failing that of whatever we aired then. The season
    is allowed for. It is NaN for a title that is rare or never absent.
    """
    table: pd.DataFrame = pd.concat(
        own.cache.get_or_compute(
            (rank_competitors, other.name, period),
            partial(_summarise_competitor, own, other, period),
        )
        for other in competitors
    )
    return table.sort_values("viewing", ascending=False, kind="stable", ignore_index=True)


def rank_counter_programming(
    own: ChannelRatings, theirs: TitleSlot, period: Period
) -> pd.DataFrame:
    """Return our titles that aired against `theirs`, best first.

    The columns are those of `summarise_airings`, weighted by the minutes of overlap, `day_count`,
    `competitor_rating`, and `performance`: the rating over the slot's level. Regular titles, which
    met it on at least three days, come before events and one-offs.
    """
    other, model = theirs.ratings, get_slot_model(own, period)
    starts, ends = other.starts[theirs.positions], other.ends[theirs.positions]
    lows = np.searchsorted(np.maximum.accumulate(own.ends), starts, side="right")
    pairs, positions = expand_ranges(lows, np.searchsorted(own.starts, ends))
    overlap = np.minimum(own.ends[positions], ends[pairs]) - np.maximum(
        own.starts[positions], starts[pairs]
    )
    shorter = np.minimum(own.minutes[positions], (ends - starts)[pairs])
    is_kept = (3 * overlap >= shorter) & (own.minutes[positions] >= MIN_PROGRAMME_MINUTES)
    groups = group_by_title(own, positions[is_kept], overlap[is_kept])
    performances, day_counts = model.compare_with_level(groups), groups.count_days()
    is_regular = (day_counts >= MIN_DAYS) & ~model.event_titles[groups.keys]
    table = groups.summarise_airings().assign(
        day_count=day_counts,
        competitor_rating=groups.compute_means(other.ratings[theirs.positions[pairs[is_kept]]]),
        performance=performances,
    )
    return table.take(np.lexsort((-performances, ~is_regular)))


def list_meetings(own: ChannelRatings, theirs: TitleSlot, period: Period) -> pd.DataFrame:
    """Return `build_interval_series` over each airing of `theirs`, and `competitor_rating`."""
    other, positions = theirs.ratings, theirs.positions
    series = build_interval_series(own, other.starts[positions], other.ends[positions], period)
    return series.assign(competitor_rating=other.ratings[positions])


def _summarise_competitor(
    own: ChannelRatings, other: ChannelRatings, period: Period
) -> pd.DataFrame:
    model = get_slot_model(own, period)
    known = other.find_period_positions(model.period)
    slot_indices = np.full(len(other.starts) + 1, -1)
    slot_indices[known] = group_by_title_and_slot(other, known).group_indices
    positions = np.intersect1d(known, other.find_period_positions(period), assume_unique=True)
    starts, ends = other.starts[positions], other.ends[positions]
    own_minutes = own.timeline.sum_minutes(starts, ends)
    is_met = own_minutes >= MIN_PROGRAMME_MINUTES
    positions, own_viewing = positions[is_met], own.timeline.sum_viewing(starts, ends)[is_met]
    groups = AiringGroups(other, positions, slot_indices[positions])
    samples = own.cache.get_or_compute((_Samples, model.period), partial(_take_samples, model))
    preferred, fallback = (
        _estimate_effects(samples, cells, other, slot_indices, period)
        for cells in (samples.programme_cells, samples.weekly_cells)
    )
    effects, margins = np.where(np.isnan(preferred), fallback, preferred)
    members = groups.split_positions()
    return pd.DataFrame(
        {
            "channel": other.name,
            "title": other.get_titles(groups.find_bounds()[0]),
            "title_slot": np.array([TitleSlot(other, each) for each in members], object),
            "airing_count": [len(each) for each in members],
            "viewing": groups.sum_values(groups.minutes * other.ratings[positions]),
            "rating": groups.compute_means(other.ratings[positions]),
            "own_rating": divide(
                groups.sum_values(own_viewing), groups.sum_values(own_minutes[is_met])
            ),
            "effect": effects[groups.keys],
            "margin": margins[groups.keys],
        }
    )


def _take_samples(model: SlotModel) -> _Samples:
    own = model.ratings
    starts, ratings, levels = (
        values[..., 1::_SAMPLE_STEP].ravel()
        for values in (model.bin_starts, model.bin_ratings, model.bin_levels)
    )
    positions = model.bin_positions[..., 1::_SAMPLE_STEP].ravel()
    ratios = np.minimum(divide(ratings, levels), _MAX_RATIO)
    kept = np.flatnonzero(np.isfinite(ratios))
    kept = kept[~model.event_titles[own.title_codes[positions[kept]]]]
    groups = group_by_title(own, own.find_period_positions(model.period))
    is_regular = np.zeros(len(own.titles), bool)
    is_regular[groups.keys] = groups.count_days() > 2 * _MIN_DAYS_WITHOUT
    samples_per_week = len(starts) // len(model.bin_starts)
    weekly_cells, codes = kept % samples_per_week, own.title_codes[positions[kept]]
    cells, _ = pd.factorize(is_regular[codes] * (codes + 1) * samples_per_week + weekly_cells)
    return _Samples(
        starts[kept] + BIN_MINUTES // 2, ratios[kept], levels[kept], cells, weekly_cells
    )


def _estimate_effects(
    samples: _Samples,
    all_cells: IntArray,
    other: ChannelRatings,
    slot_indices: IntArray,
    period: Period,
) -> tuple[FloatArray, FloatArray]:
    """Return `effect` and `margin` for each title and slot that `slot_indices` numbers."""
    positions = other.timeline.find_positions(samples.times)
    is_met = slot_indices[positions] >= 0
    positions, cells, ratios = positions[is_met], all_cells[is_met], samples.ratios[is_met]
    slots, days = slot_indices[positions], other.day_numbers[positions]
    pairs, _ = pd.factorize(other.title_codes[positions] * len(all_cells) + cells)
    days_without = np.bincount(all_cells)[cells] - np.bincount(pairs)[pairs]
    sums_without = np.bincount(all_cells, samples.ratios)[cells] - np.bincount(pairs, ratios)[pairs]
    differences = (ratios - divide(sums_without, days_without)) * samples.levels[is_met]
    is_in_period = days >= period.day_numbers[0]
    is_compared = is_in_period & (days_without >= _MIN_DAYS_WITHOUT)
    slot_count = slot_indices.max() + 1

    def compute_means(values: FloatArray) -> FloatArray:
        return divide(np.bincount(slots[is_compared], values[is_compared], slot_count), counts)

    counts = np.bincount(slots[is_compared], minlength=slot_count)
    effects = compute_means(differences)
    variances = compute_means((differences - effects[slots]) ** 2)
    # The samples of one day are not independent, so the error counts days.
    slot_days = pd.unique((days * slot_count + slots)[is_compared])
    day_counts = np.bincount(slot_days % max(slot_count, 1), minlength=slot_count)
    errors = np.sqrt(
        variances * (divide(1, day_counts - 1) + divide(1, compute_means(days_without * 1.0)))
    )
    is_known = (day_counts >= MIN_DAYS) & (
        counts >= _MIN_COMPARED_FRACTION * np.bincount(slots[is_in_period], minlength=slot_count)
    )
    return np.where(is_known, effects, np.nan), np.where(is_known, RANGE_Z * errors, np.nan)
