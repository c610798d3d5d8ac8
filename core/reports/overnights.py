"""A day's or a week's programmes, each against its benchmarks and the competition."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.project.project import Project
from daypart.core.reports.daypart_shares import ALL_DAY, summarise_dayparts
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import (
    MIN_PROGRAMME_MINUTES,
    YEAR_DAYS,
    ChannelRatings,
    Period,
    get_ratings_index,
    to_timeline_minutes,
)
from daypart.core.reports.slot_model import get_slot_model
from daypart.core.reports.slots import group_by_title_and_slot
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.services.forecast_snapshots import list_snapshots

_HIGHLIGHT_COUNT = 5
_HALF_LIFE_DAYS = 14
_RECENT_DAYS = 56
_PRIOR_WEIGHT = 0.3


@dataclass(frozen=True, eq=False)
class Overnights:
    period: Period
    airings: pd.DataFrame
    """`ChannelRatings.get_airings`, and:

    `projected`: the projection saved for the airing, else an estimate from earlier ratings alone;
    `is_projection_saved`: which of those it is;
    `last_week`, `last_year`: the rating over the same clock minutes 7 and 364 days earlier;
    `competitor`, `competitor_title`, `competitor_rating`: the best other channel meanwhile;
    `winner`: the channel that led, or an empty string if no competitor is rated.
    """
    dayparts: pd.DataFrame
    """`summarise_dayparts`, with the scheduled channel and "All day" first."""
    competitors: Sequence[ChannelRatings]
    """The other channels around `period`, most watched first."""

    @property
    def winners(self) -> pd.DataFrame:
        """The programmes furthest above their slot average, in audience."""
        return self._select_extremes(1)

    @property
    def losers(self) -> pd.DataFrame:
        return self._select_extremes(-1)

    def _select_extremes(self, sign: int) -> pd.DataFrame:
        airings = self.airings
        margins = sign * (airings["rating"] - airings["slot_average"]).to_numpy()
        is_eligible = (airings["minutes"].to_numpy() >= MIN_PROGRAMME_MINUTES) & (
            margins > 1e-6 * airings["rating"].to_numpy()
        )
        order = np.argsort(-margins, kind="stable")
        return airings.take(order[is_eligible[order]][:_HIGHLIGHT_COUNT])


def build_overnights(project: Project, period: Period) -> Overnights:
    index = get_ratings_index(project)
    ratings = index.get_channel(project.channel.name)
    competitors = index.select_competitors(ratings.name, period)
    positions = ratings.find_period_positions(period)
    starts, ends = ratings.starts[positions], ratings.ends[positions]
    saved = _find_saved_projections(project, ratings, positions, period)
    last_week, last_year = (
        ratings.timeline.get_mean_rating(starts - lag, ends - lag)
        for lag in (7 * MINUTES_PER_DAY, YEAR_DAYS * MINUTES_PER_DAY)
    )
    names, titles, competitor_ratings = _find_best_competitors(competitors, starts, ends)
    leaders = np.where(ratings.ratings[positions] >= competitor_ratings, ratings.name, names)
    comparisons = {
        "projected": np.where(np.isnan(saved), estimate_ratings(ratings, period), saved),
        "is_projection_saved": np.isfinite(saved),
        "last_week": last_week,
        "last_year": last_year,
        "competitor": names,
        "competitor_title": titles,
        "competitor_rating": competitor_ratings,
        "winner": leaders,
    }
    airings = pd.concat(
        [ratings.get_airings(positions), pd.DataFrame(comparisons, positions)], axis=1
    )
    dayparts = ALL_DAY, *project.rules.dayparts
    return Overnights(
        period, airings, summarise_dayparts([ratings, *competitors], dayparts, period), competitors
    )


def estimate_ratings(ratings: ChannelRatings, period: Period) -> FloatArray:
    """Estimate the airings in `period`, of up to a week, from the ratings before it.

    The estimate is the slot's level, times the title's recent ratio to its level in that slot.
    """
    recent = Period.from_last_day(period.first_day - timedelta(1), _RECENT_DAYS)
    positions = ratings.find_period_positions(Period(recent.first_day, period.last_day))
    ages = recent.day_numbers[-1] - ratings.day_numbers[positions]
    levels = get_slot_model(ratings, recent).get_levels(positions)
    groups = group_by_title_and_slot(ratings, positions)
    ratios = divide(ratings.ratings[positions], levels)
    weights = np.where((ages >= 0) & np.isfinite(ratios), 0.5 ** (ages / _HALF_LIFE_DAYS), 0)
    effects = (groups.sum_values(weights * np.nan_to_num(ratios)) + _PRIOR_WEIGHT) / (
        groups.sum_values(weights) + _PRIOR_WEIGHT
    )
    estimates: FloatArray = (levels * effects[groups.group_indices])[ages < 0]
    return estimates


def _find_saved_projections(
    project: Project, ratings: ChannelRatings, positions: IntArray, period: Period
) -> FloatArray:
    """Return the projection saved for the same title at an overlapping time, or NaN."""
    projections = np.full(len(positions), np.nan)
    titles = np.array(ratings.get_titles(positions), object)
    # The current scenario comes last, and so takes precedence.
    for snapshot in sorted(list_snapshots(project), key=lambda s: s.scenario == project.scenario):
        if snapshot.airings and -7 < (snapshot.week - period.first_day).days < period.day_count:
            planned = snapshot.airings
            starts = to_timeline_minutes(np.array([airing.start for airing in planned]))
            ends = starts + [airing.minutes for airing in planned]
            names = np.array([project.aliases.get(a.title, a.title) for a in planned], object)
            overlap = (titles[:, None] == names) * (
                np.minimum.outer(ratings.ends[positions], ends)
                - np.maximum.outer(ratings.starts[positions], starts)
            )
            values = np.array([airing.projected for airing in planned])[overlap.argmax(1)]
            projections = np.where(overlap.max(1) > 0, values, projections)
    return projections


def _find_best_competitors(
    competitors: Sequence[ChannelRatings], starts: FloatArray, ends: FloatArray
) -> tuple[list[str], list[str], FloatArray]:
    """Return the channel, title and rating of the best competitor over each interval.

    A competitor counts only if at least half of the interval is rated.
    """
    names, titles = [""] * len(starts), [""] * len(starts)
    best_ratings = np.full(len(starts), np.nan)
    for competitor in competitors:
        timeline = competitor.timeline
        means = timeline.get_mean_rating(starts, ends)
        is_rated = 2 * timeline.sum_minutes(starts, ends) >= ends - starts
        leads = np.flatnonzero(is_rated & np.isfinite(means) & ~(means <= best_ratings))
        best_ratings[leads] = means[leads]
        midpoints = (starts[leads] + ends[leads]) / 2
        # In a junction, the programme that has just ended stands for the channel.
        positions = np.searchsorted(competitor.starts, midpoints, side="right") - 1
        for row_index, title in zip(leads, competitor.get_titles(positions), strict=True):
            names[row_index], titles[row_index] = competitor.name, title
    return names, titles, best_ratings
