"""Slots in which a change is projected to gain audience, found from the ratings alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from math import hypot

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.reports.airing_groups import group_by_title, group_together
from daypart.core.reports.ratings_index import (
    MIN_PROGRAMME_MINUTES,
    ChannelRatings,
    Period,
    from_day_number,
    get_year_period,
)
from daypart.core.reports.replacements import (
    MIN_DAYS,
    RANGE_Z,
    Performance,
    Replacement,
    estimate_replacement,
    get_daily_performances,
    measure_performance,
    summarise_slot_titles,
)
from daypart.core.reports.slot_model import SlotModel, get_slot_model
from daypart.core.reports.slots import (
    TitleSlot,
    WeeklySlot,
    find_slot_positions,
    group_by_title_and_slot,
    infer_slot,
)
from daypart.core.reports.title_performance import find_better_slot

EVIDENCE_DAYS = 28
_MAX_PERFORMANCE = 0.95
"""A title must be at least this far below its slot's level."""
_MIN_FADE = 0.08
_MAX_LEAD_IN_RATIO = 0.9
_MIN_GAIN = 0.02
"""As a fraction of the slot's level."""
_MAX_CANDIDATES = 8


class FindingKind(Enum):
    WEAK = auto()
    FADING = auto()
    WEAK_LEAD_IN = auto()
    BETTER_ELSEWHERE = auto()


@dataclass(frozen=True, eq=False)
class CurrentTitle:
    """A title that aired in one slot in the last week, and on three days of the last four weeks."""

    title: str
    title_slot: TitleSlot
    """Its airings there in the last four weeks."""
    earlier_positions: IntArray
    """Those in the four weeks before."""
    performance: Performance

    @property
    def slot(self) -> WeeklySlot:
        return self.title_slot.slot

    @property
    def positions(self) -> IntArray:
        return self.title_slot.positions


@dataclass(frozen=True, eq=False)
class Opportunity:
    kind: FindingKind
    current: CurrentTitle
    rating: float
    level: float
    """Its rating and the slot's level over the last four weeks."""
    gain: float
    low: float
    high: float
    """The projected gain per airing in the slot, and its 80% range."""
    target_title: str
    target_slot: WeeklySlot
    """What to replace: the title itself, or its lead-in."""
    replacement: Replacement
    other_performance: float = np.nan
    """By `kind`: the title's earlier performance, its lead-in's, or its own in `other_slot`."""
    other_slot: WeeklySlot | None = None

    @property
    def weekly_gain(self) -> float:
        """The audience at stake: the gain times the slot's hours a week."""
        return self.gain * self.current.slot.weekly_hours

    @property
    def projected(self) -> float:
        """The slot's rating after the change: what the title is expected to draw, plus the gain."""
        return self.expected + self.gain

    @property
    def expected(self) -> float:
        return self.level * self.current.performance.expected

    @property
    def candidates(self) -> pd.DataFrame:
        """The regular titles of a similar length that did best in the target slot."""
        table = summarise_slot_titles(self.replacement.model, self.replacement.positions)
        minutes = self.target_slot.minutes
        table = table[
            (table["day_count"] >= MIN_DAYS)
            & table["minutes"].between(0.7 * minutes, 1.3 * minutes)
            & (table["adjusted"] >= min(self.replacement.typical, 1))
        ]
        return table.sort_values("adjusted", ascending=False).head(_MAX_CANDIDATES)


def find_opportunities(ratings: ChannelRatings) -> list[Opportunity]:
    """Return the findings as of the last rated day, with the most audience at stake first."""

    def rank_findings() -> list[Opportunity]:
        findings = (_assess_title(_get_latest_model(ratings), each) for each in current_titles)
        return sorted(filter(None, findings), key=lambda finding: -finding.weekly_gain)

    current_titles = list_current_titles(ratings)
    opportunities: list[Opportunity] = ratings.cache.get_or_compute(Opportunity, rank_findings)
    return opportunities


def list_current_titles(ratings: ChannelRatings) -> list[CurrentTitle]:
    if ratings.period is None:
        return []
    titles: list[CurrentTitle] = ratings.cache.get_or_compute(
        CurrentTitle, lambda: list(_iterate_current_titles(_get_latest_model(ratings)))
    )
    return titles


def _get_latest_model(ratings: ChannelRatings) -> SlotModel:
    return get_slot_model(ratings, get_year_period(from_day_number(ratings.day_numbers[-1])))


def _iterate_current_titles(model: SlotModel) -> Iterator[CurrentTitle]:
    ratings, last_day = model.ratings, model.period.last_day
    positions = ratings.find_period_positions(Period.from_last_day(last_day, 2 * EVIDENCE_DAYS))
    is_event = model.event_titles[ratings.title_codes[positions]]
    positions = positions[~is_event & (ratings.minutes[positions] >= MIN_PROGRAMME_MINUTES)]
    groups = group_by_title_and_slot(ratings, positions)
    ages = model.period.day_numbers[-1] - ratings.day_numbers[positions]
    is_current = (groups.sum_values(1.0 * (ages < 7)) > 0) & (groups.count_days() >= MIN_DAYS)
    for group_index in np.flatnonzero(is_current):
        is_member = groups.group_indices == group_index
        recent = positions[is_member & (ages < EVIDENCE_DAYS)]
        performance = measure_performance(get_daily_performances(model, recent))
        if performance.day_count >= MIN_DAYS:
            earlier = positions[is_member & (ages >= EVIDENCE_DAYS)]
            (title,) = ratings.get_titles(recent[:1])
            yield CurrentTitle(title, TitleSlot(ratings, recent), earlier, performance)


def _assess_title(model: SlotModel, current: CurrentTitle) -> Opportunity | None:
    observed, error = current.performance.observed, current.performance.standard_error
    if observed > min(_MAX_PERFORMANCE, 1 - error):
        return None
    airings = group_together(model.ratings, current.positions)
    rating = airings.compute_means(model.ratings.ratings[current.positions])[0]
    level = airings.compute_means(model.get_levels(current.positions))[0]
    own = measure_performance(get_daily_performances(model, current.positions, lead_in=True))
    finding = None
    if 1 - own.observed < (1 - observed) / 2:
        finding = _assess_lead_in(model, current, rating, level)
    finding = finding or _assess_replacement(model, current, own, rating, level)
    return finding if finding and finding.gain >= _MIN_GAIN * level else None


def _assess_replacement(
    model: SlotModel, current: CurrentTitle, own: Performance, rating: float, level: float
) -> Opportunity | None:
    replacement = estimate_replacement(model, current.slot, current.title)
    if replacement is None:
        return None
    # A replacement would inherit the same lead-in.
    scale = level * current.performance.observed / own.observed if own.observed else level
    gains = [scale * ratio for ratio in _compute_gain_range(own, replacement)]
    earlier = measure_performance(get_daily_performances(model, current.earlier_positions))
    fade = earlier.observed - current.performance.observed
    kind, other_performance, other_slot = FindingKind.WEAK, np.nan, None
    better = find_better_slot(model, current.positions, own)
    if better and better[1] > _measure_slot(model, better[0]) + _MIN_FADE:
        kind, (other_slot, other_performance) = FindingKind.BETTER_ELSEWHERE, better
    elif fade > max(_MIN_FADE, hypot(earlier.standard_error, own.standard_error)):
        kind, other_performance = FindingKind.FADING, earlier.observed
    return Opportunity(
        kind,
        current,
        rating,
        level,
        gains[0],
        gains[1],
        gains[2],
        current.title,
        current.slot,
        replacement,
        other_performance,
        other_slot,
    )


def _measure_slot(model: SlotModel, slot: WeeklySlot) -> float:
    """Return the performance of whatever has had `slot` in the last four weeks."""
    period = Period.from_last_day(model.period.last_day, EVIDENCE_DAYS)
    positions = find_slot_positions(model.ratings, slot, period)
    return measure_performance(get_daily_performances(model, positions, lead_in=True)).observed


def _assess_lead_in(
    model: SlotModel, current: CurrentTitle, rating: float, level: float
) -> Opportunity | None:
    """Return the gain from replacing the usual lead-in, if it is weak and has an alternative."""
    ratings = model.ratings
    lead_ins = np.unique(ratings.lead_ins[current.positions])
    groups = group_by_title(ratings, lead_ins[lead_ins >= 0])
    day_counts = groups.count_days()
    if 2 * day_counts.max(initial=0) <= current.performance.day_count:
        return None
    positions = groups.positions[groups.group_indices == day_counts.argmax()]
    title, slot = ratings.titles[groups.keys[day_counts.argmax()]], infer_slot(ratings, positions)
    performance = measure_performance(get_daily_performances(model, positions))
    replacement = estimate_replacement(model, slot, title)
    if replacement is None or not performance.observed < _MAX_LEAD_IN_RATIO:
        return None
    gains = [
        rating * (max(1 + ratio / performance.expected, 0) ** model.lead_in_elasticity - 1)
        for ratio in _compute_gain_range(performance, replacement)
    ]
    return Opportunity(
        FindingKind.WEAK_LEAD_IN,
        current,
        rating,
        level,
        gains[0],
        gains[1],
        gains[2],
        title,
        slot,
        replacement,
        performance.observed,
    )


def _compute_gain_range(
    performance: Performance, replacement: Replacement
) -> tuple[float, float, float]:
    """Return the replacement's gain in performance, then the ends of its 80% range."""
    gain, margin = replacement.typical - performance.expected, RANGE_Z * performance.spread
    return (
        gain,
        gain - hypot(replacement.typical - replacement.low, margin),
        gain + hypot(replacement.high - replacement.typical, margin),
    )
