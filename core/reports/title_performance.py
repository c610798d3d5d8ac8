"""A title's seasons in one slot, against its predecessor and the slot, with a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.reports.airing_groups import AiringGroups, group_by_title, group_together
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import (
    YEAR_DAYS,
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
)
from daypart.core.reports.slot_model import SlotModel, get_slot_model
from daypart.core.reports.slots import (
    RECENT_DAYS,
    TitleSlot,
    WeeklySlot,
    find_slot_positions,
    group_by_title_and_slot,
    infer_slot,
    select_recent_positions,
)

_SEASON_GAP_DAYS = 42
"""A longer break starts a new season, where the ratings do not number them."""
_PREDECESSOR_DAYS = 28
_MAX_SLOTS = 12
_MAX_SEASONS = 8
_MIN_MARGIN = 0.04
"""A smaller difference in performance decides nothing."""


class Verdict(Enum):
    TOO_EARLY = auto()
    RENEW = auto()
    BORDERLINE = auto()
    MOVE = auto()
    DROP = auto()


@dataclass(frozen=True)
class Trend:
    """A straight line through a season's latest airings, up to 13 weeks of them."""

    airing_count: int
    first: float
    last: float
    net_change: float
    """The relative change along the same line through the ratios to the slot's level."""
    is_significant: bool
    """Whether that change is material, and exceeds twice its standard error."""

    @property
    def change(self) -> float:
        return float(divide(self.last - self.first, self.first))

    @property
    def direction(self) -> int:
        """1 or -1 if the rating moved, and by more than the season explains. Otherwise 0."""
        is_clear = self.is_significant and self.change * self.net_change > 0
        return int(np.sign(self.change)) if is_clear else 0


@dataclass(frozen=True, eq=False)
class TitleReport:
    title_slot: TitleSlot
    seasons: list[IntArray]
    """The positions of each season's airings, oldest season first."""
    season_table: pd.DataFrame
    """`summarise_airings` per season, and `season`: its number, or NaN."""
    episodes: pd.DataFrame
    """`get_airings` for the last season, and `level`, `lead_in` and `retention` (in per cent)."""
    trend: Trend | None
    retention: float
    predecessor: str
    predecessor_rating: float
    level: float
    """The slot's level over the title's recent airings, with its lead-ins allowed for."""
    performance: Performance
    replacement: Replacement | None
    better_slot: tuple[WeeklySlot, float] | None
    """A slot that the title has left, and its clearly better performance there."""

    @property
    def verdict(self) -> Verdict:
        performance = self.performance
        if performance.day_count < MIN_DAYS:
            return Verdict.TOO_EARLY
        margin = performance.observed - (self.replacement.typical if self.replacement else 1)
        if margin > -_MIN_MARGIN or performance.observed >= 1:
            return Verdict.RENEW
        if self.better_slot:
            return Verdict.MOVE
        is_clear = -margin > max(RANGE_Z * performance.standard_error, 2 * _MIN_MARGIN)
        return Verdict.DROP if is_clear and self.replacement else Verdict.BORDERLINE


def list_titles(ratings: ChannelRatings) -> list[str]:
    """Return the titles by their viewing, with the weight halved for each fortnight of age."""
    ages = ratings.day_numbers.max(initial=0) - ratings.day_numbers
    viewing = ratings.ratings * ratings.minutes * 0.5 ** (ages / 14)
    totals = np.bincount(ratings.title_codes, viewing, len(ratings.titles))
    return [ratings.titles[code] for code in np.argsort(-totals, kind="stable").tolist()]


def list_title_slots(ratings: ChannelRatings, title: str) -> list[TitleSlot]:
    """Return the slots that `title` has had, its strongest recent one first."""
    positions = ratings.find_title_positions(title)
    if not len(positions):
        return []
    groups = group_by_title_and_slot(ratings, positions)
    ages = ratings.day_numbers[positions[-1]] - ratings.day_numbers[positions]
    # Squared, so that a short first run outweighs a long run of repeats.
    weights = ratings.ratings[positions] ** 2 * groups.minutes * 0.5 ** (ages / RECENT_DAYS)
    viewing = groups.sum_values(weights)
    members = groups.split_positions()
    order = np.argsort(-viewing, kind="stable")[:_MAX_SLOTS]
    return [TitleSlot(ratings, members[group_index]) for group_index in order]


def summarise_title_slots(channels: Sequence[ChannelRatings], title: str) -> pd.DataFrame:
    """Return `summarise_airings`, `channel` and `title_slot` for each slot that `title` has had."""
    tables = []
    for ratings in channels:
        if title_slots := list_title_slots(ratings, title):
            table = _group_members(
                ratings, [each.positions for each in title_slots]
            ).summarise_airings()
            tables.append(table.assign(channel=ratings.name, title_slot=np.array(title_slots)))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def build_title_report(title_slot: TitleSlot) -> TitleReport:
    ratings, slot = title_slot.ratings, title_slot.slot
    seasons = _split_seasons(ratings, title_slot.positions)[-_MAX_SEASONS:]
    positions = seasons[-1]
    (title,) = ratings.get_titles(positions[:1])
    model = _get_model_around(ratings, positions)
    # A second episode in a row inherits from the first, which says nothing of the lead-in.
    lead_ins = np.where(
        ratings.block_starts[positions] == positions, ratings.lead_ins[positions], -1
    )
    lead_in_ratings = np.where(lead_ins >= 0, ratings.ratings[lead_ins], np.nan)
    values, levels = ratings.ratings[positions], model.get_levels(positions)
    recent = select_recent_positions(ratings, positions)
    performance = measure_performance(get_daily_performances(model, recent, lead_in=True))
    expected = model.get_levels(recent) * model.get_lead_in_factors(recent)
    season_numbers = ratings.rows["season"].to_numpy()[[season[-1] for season in seasons]]
    return TitleReport(
        title_slot,
        seasons,
        _group_members(ratings, seasons).summarise_airings().assign(season=season_numbers),
        ratings.get_airings(positions).assign(
            level=levels,
            lead_in=np.array(ratings.get_titles(lead_ins), object),
            retention=divide(100 * values, lead_in_ratings),
        ),
        fit_trend(ratings.day_numbers[recent], values[-len(recent) :], levels[-len(recent) :]),
        100 * group_together(ratings, positions).compute_ratios(values, lead_in_ratings)[0],
        *_find_predecessor(ratings, slot, positions[0]),
        group_together(ratings, recent).compute_means(expected)[0],
        performance,
        estimate_replacement(model, slot, title),
        find_better_slot(model, recent, performance),
    )


def fit_trend(day_numbers: IntArray, values: FloatArray, levels: FloatArray) -> Trend | None:
    """Fit a line by airing number. Return None for fewer than four days."""
    if len(np.unique(day_numbers)) <= MIN_DAYS:
        return None
    steps = np.linspace(0, 1, len(values))
    slope, first = np.polyfit(steps, values, 1)
    ratios = divide(values, levels)
    steps, ratios = steps[np.isfinite(ratios)], ratios[np.isfinite(ratios)]
    if len(ratios) <= MIN_DAYS:
        return Trend(len(values), first, first + slope, np.nan, False)
    (ratio_slope, ratio_first), covariance = np.polyfit(steps, ratios, 1, cov=True)
    change = float(divide(ratio_slope, ratio_first))
    is_significant = abs(change) > 2 * _MIN_MARGIN and ratio_slope**2 > 4 * covariance[0, 0]
    return Trend(len(values), first, first + slope, change, bool(is_significant))


def find_better_slot(
    model: SlotModel, recent: IntArray, performance: Performance
) -> tuple[WeeklySlot, float] | None:
    """Return the slot that a title has left in which it most clearly beat the level.

    `recent` and `performance` describe its present slot. The other must be comparable: as many
    days a week, and a rating within a factor of two, which rules out a repeat's first run.
    """
    ratings = model.ratings
    positions = ratings.find_period_positions(model.period)
    positions = positions[ratings.title_codes[positions] == ratings.title_codes[recent[0]]]
    groups = group_by_title_and_slot(ratings, positions)
    present_rating = ratings.ratings[recent].mean()
    present_day_count = len(infer_slot(ratings, recent).weekdays)
    best, best_margin = None, _MIN_MARGIN
    is_left = groups.find_bounds()[1] < recent[0]
    for group_index in np.flatnonzero(is_left & (groups.count_days() >= MIN_DAYS)):
        members = positions[groups.group_indices == group_index]
        other = measure_performance(get_daily_performances(model, members, lead_in=True))
        margin = other.observed - other.standard_error - max(performance.observed, 1 - _MIN_MARGIN)
        rating, slot = ratings.ratings[members].mean(), infer_slot(ratings, members)
        is_comparable = (
            present_rating / 2 < rating < 2 * present_rating
            and abs(len(slot.weekdays) - present_day_count) <= 1
        )
        if margin > best_margin and is_comparable:
            best, best_margin = (slot, other.observed), margin
    return best


def _get_model_around(ratings: ChannelRatings, positions: IntArray) -> SlotModel:
    """Return the model of the year that ends a quarter after `positions`, or with the ratings."""
    first_day, last_day = map(from_day_number, ratings.day_numbers[positions[[0, -1]]])
    year = get_year_period(last_day).shift_days(RECENT_DAYS)
    latest = get_year_period(from_day_number(ratings.day_numbers[-1]))
    year = latest if year.last_day > latest.last_day else year
    return get_slot_model(ratings, Period(min(first_day, year.first_day), year.last_day))


def _split_seasons(ratings: ChannelRatings, positions: IntArray) -> list[IntArray]:
    """Split at each new season number or long break. A run longer than a year is split by year."""

    days = ratings.day_numbers[positions]
    numbers = ratings.rows["season"].take(positions).ffill().bfill().to_numpy()
    is_break = np.where(
        np.isnan(numbers[1:]), np.diff(days) > _SEASON_GAP_DAYS, np.diff(numbers) != 0
    )
    seasons = []
    for run in np.split(np.arange(len(positions)), np.flatnonzero(is_break) + 1):
        years = (days[run[-1]] - days[run]) // YEAR_DAYS
        seasons += np.split(positions[run], np.flatnonzero(np.diff(years)) + 1)
    return seasons


def _group_members(ratings: ChannelRatings, members: list[IntArray]) -> AiringGroups:
    positions = np.concatenate(members)
    keys = np.repeat(np.arange(len(members)), [len(member) for member in members])
    order = np.argsort(positions)
    return AiringGroups(ratings, positions[order], keys[order])


def _find_predecessor(ratings: ChannelRatings, slot: WeeklySlot, first: int) -> tuple[str, float]:
    """Return the title that had most of `slot` in the four weeks before position `first`."""
    last_day = from_day_number(ratings.day_numbers[first] - 1)
    positions = find_slot_positions(
        ratings, slot, Period.from_last_day(last_day, _PREDECESSOR_DAYS)
    )
    if not len(positions):
        return "", np.nan
    groups = group_by_title(ratings, positions)
    best = groups.sum_values(groups.minutes).argmax()
    if groups.keys[best] == ratings.title_codes[first]:
        return "", np.nan
    return ratings.titles[groups.keys[best]], groups.compute_means(ratings.ratings[positions])[best]
