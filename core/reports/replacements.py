"""How a title is expected to go on in its slot, and what a typical replacement would draw there.

Performances are ratios of a rating to the slot's level, so 1 is the usual for slot and season.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.reports.airing_groups import AiringGroups, group_by_title
from daypart.core.reports.slot_model import SlotModel
from daypart.core.reports.slots import WeeklySlot, find_slot_positions

RANGE_Z = 1.2816
"""Half the width of an 80% range, in standard deviations."""
MIN_DAYS = 3
"""The fewest days on which a title is judged."""
_TITLE_SPREAD = 0.15
"""The prior standard deviation of a title's lasting performance."""
_DAILY_SPREAD = 0.1
"""The prior standard deviation of one day's performance about the title's."""
_DRIFT = 0.09
"""The standard deviation of the change in a title's performance over a month."""
_MAX_PERFORMANCE = 1.6
"""A title that beat the level by more was an event, and cannot be ordered again."""
_MIN_OTHER_FRACTION = 0.2
"""If other titles have had less of the slot, it is a fixture's, and they are its pre-emptions."""


@dataclass(frozen=True)
class Performance:
    observed: float
    standard_error: float
    day_count: int

    @property
    def expected(self) -> float:
        """`observed`, shrunk toward 1 by its standard error."""
        return 1 + (self.observed - 1) * self._reliability

    @property
    def spread(self) -> float:
        """The standard deviation of the coming weeks' performance about `expected`."""
        variance = self.standard_error**2 * (1 + self._reliability) + _DRIFT**2
        return float(np.sqrt(variance))

    @property
    def _reliability(self) -> float:
        return _TITLE_SPREAD**2 / (_TITLE_SPREAD**2 + self.standard_error**2 + _DRIFT**2)


@dataclass(frozen=True, eq=False)
class Replacement:
    """The performances of the other titles that have had a slot, weighted by airtime."""

    low: float
    typical: float
    high: float
    """The 10th, 50th and 90th percentiles."""
    title_count: int
    model: SlotModel
    positions: IntArray
    """Those titles' airings."""


def get_daily_performances(
    model: SlotModel, positions: IntArray, *, lead_in: bool = False
) -> FloatArray:
    """Return the performance on each day of the airings at `positions` that has a level."""
    days = AiringGroups(model.ratings, positions, model.ratings.day_numbers[positions])
    ratios = model.compare_with_level(days, lead_in=lead_in)
    return ratios[np.isfinite(ratios)]


def measure_performance(daily: FloatArray) -> Performance:
    """Summarise the output of `get_daily_performances`. It is NaN if `daily` is empty."""
    if not len(daily):
        return Performance(np.nan, np.nan, 0)
    variance = (len(daily) * daily.var() + 2 * _DAILY_SPREAD**2) / (len(daily) + 1)
    return Performance(float(daily.mean()), float(np.sqrt(variance / len(daily))), len(daily))


def summarise_slot_titles(model: SlotModel, positions: IntArray) -> pd.DataFrame:
    """Return `AiringGroups.summarise_airings` by title, the most frequent and then the best first.

    Adds `day_count`, `minutes` (the mean length of a block), `performance`, and `adjusted`, which
    is the performance with the lead-in allowed for.
    """
    groups = group_by_title(model.ratings, positions)
    day_counts = groups.count_days()
    table = groups.summarise_airings().assign(
        day_count=day_counts,
        minutes=groups.sum_values(groups.minutes) / day_counts,
        performance=model.compare_with_level(groups),
        adjusted=model.compare_with_level(groups, lead_in=True),
    )
    return table.take(np.lexsort((-table["adjusted"], -day_counts)))


def estimate_replacement(model: SlotModel, slot: WeeklySlot, title: str) -> Replacement | None:
    """Return how titles other than `title` have done in `slot`. None if too few have had it.

    Events do not count, nor does a much longer programme that ran across the slot.
    """
    ratings = model.ratings
    positions = find_slot_positions(ratings, slot, model.period)
    is_eligible = ~model.event_titles[ratings.title_codes[positions]] & (
        ratings.minutes[positions] <= 1.5 * slot.minutes
    )
    is_own = ratings.title_codes[positions] == ratings.get_title_code(title)
    own_minutes = ratings.minutes[positions[is_own]].sum()
    groups = group_by_title(ratings, positions[is_eligible & ~is_own])
    performances, minutes = (
        model.compare_with_level(groups, lead_in=True),
        groups.sum_values(groups.minutes),
    )
    is_kept = performances <= _MAX_PERFORMANCE
    fraction = minutes[is_kept].sum() / (own_minutes + minutes.sum() or 1)
    if groups.count_days()[is_kept].sum() < MIN_DAYS or fraction < _MIN_OTHER_FRACTION:
        return None
    low, typical, high = np.quantile(
        performances[is_kept], [0.1, 0.5, 0.9], weights=minutes[is_kept], method="inverted_cdf"
    )
    # A few titles understate the spread of those that could follow.
    margin = RANGE_Z * _DRIFT
    return Replacement(
        min(low, typical - margin),
        typical,
        max(high, typical + margin),
        int(is_kept.sum()),
        model,
        groups.positions[is_kept[groups.group_indices]],
    )
