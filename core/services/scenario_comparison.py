"""Comparison of two scenarios: their differences, and the effect on rating, cost and revenue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from typing import TYPE_CHECKING

import numpy as np

from daypart.core.planning.revenue import compute_financials
from daypart.core.project.project import Project
from daypart.core.schedule.episode_labels import describe_episode
from daypart.core.schedule.plan import Airing
from daypart.core.services.week_forecast import WeekForecast, create_week_forecast

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster


@dataclass(frozen=True)
class ScenarioTotals:
    """Totals over a set of airings. They can be added across slots and weeks."""

    rating_minutes: float = 0
    """Rating times minutes."""
    rated_minutes: int = 0
    """Minutes included in `rating_minutes`."""
    filled_minutes: int = 0
    cost: float = 0
    revenue: float = 0
    problem_count: int = 0

    @property
    def rating(self) -> float:
        return self.rating_minutes / self.rated_minutes if self.rated_minutes else np.nan

    @property
    def profit(self) -> float:
        return self.revenue - self.cost

    def __add__(self, other: ScenarioTotals) -> ScenarioTotals:
        return ScenarioTotals(
            *(getattr(self, f.name) + getattr(other, f.name) for f in fields(self))
        )


@dataclass(frozen=True)
class ScenarioDifference:
    """An interval in which the scenarios differ. Each pair is (first scenario, second scenario)."""

    start: datetime
    end: datetime
    airings: tuple[list[Airing], list[Airing]]
    totals: tuple[ScenarioTotals, ScenarioTotals]

    def get_change(self, field_name: str) -> float:
        return float(getattr(self.totals[1], field_name) - getattr(self.totals[0], field_name))

    @property
    def only_episodes(self) -> bool:
        """Whether titles and times match and only episodes differ, as after a strip is delayed."""
        first, second = (
            [(a.start, a.minutes, a.listed_title) for a in side] for side in self.airings
        )
        return first == second

    def describe_side(self, side: int) -> str:
        """List the titles of `side`, adding times and episodes if both sides have the same
        titles.
        """
        titles = [[airing.label for airing in airings] for airings in self.airings]
        if titles[0] != titles[1]:
            return ", ".join(titles[side]) or "Nothing"
        return ", ".join(map(_describe_airing, self.airings[side]))


@dataclass(frozen=True)
class ScenarioComparison:
    week_forecasts: tuple[WeekForecast, WeekForecast]
    totals: tuple[ScenarioTotals, ScenarioTotals]
    """Ratings cover only the minutes that both scenarios fill, so emptying a slot is never a
    gain.
    """
    differences: list[ScenarioDifference]


def compare_scenarios(
    project: Project, forecaster: Forecaster | None, week: date, names: Sequence[str]
) -> ScenarioComparison:
    first_forecast, second_forecast = (
        create_week_forecast(replace(project, scenario=name), forecaster, week) for name in names
    )
    ratings = first_forecast.minute_ratings, second_forecast.minute_ratings
    rated_in_both = ~np.isnan(ratings[0] + ratings[1])
    first, second = (
        replace(
            compute_totals(side, range(len(side.airings))),
            rating_minutes=float(by_minute[rated_in_both].sum()),
            rated_minutes=int(rated_in_both.sum()),
            problem_count=len(side.problems),
        )
        for side, by_minute in zip((first_forecast, second_forecast), ratings, strict=True)
    )
    return ScenarioComparison(
        (first_forecast, second_forecast),
        (first, second),
        list(_find_differences(first_forecast, second_forecast)),
    )


def compute_totals(week_forecast: WeekForecast, rows: Sequence[int]) -> ScenarioTotals:
    """Return the totals of `rows` of `week_forecast`.

    Rating and revenue are NaN without a forecaster.
    """
    rows = [row for row in rows if week_forecast.airings[row].listed_title]
    airings = [week_forecast.airings[row] for row in rows]
    minutes = np.array([airing.minutes for airing in airings], np.int64)
    if week_forecast.projection is None:
        ratings = factors = np.full(len(rows), np.nan)
    else:
        ratings, factors = (
            week_forecast.projection[c].to_numpy()[rows] for c in ("projected", "break_factor")
        )
    financials = compute_financials(
        airings, ratings, factors, week_forecast.project.ledger, week_forecast.project.rules
    )
    revenue = financials.revenue if week_forecast.forecaster else np.nan
    filled_minutes = int(minutes.sum())
    return ScenarioTotals(
        float(minutes @ ratings), filled_minutes, filled_minutes, financials.cost, revenue
    )


def find_differing_weeks(
    project: Project, weeks: Sequence[date], names: Sequence[str]
) -> set[date]:
    def list_keys(name: str, week: date) -> list[object]:
        span = project.channel.clock.get_day_span(week, 7)
        return list(map(_get_comparison_key, project.scenarios[name].get_airings_between(*span)))

    return {week for week in weeks if list_keys(names[0], week) != list_keys(names[1], week)}


def _describe_airing(airing: Airing) -> str:
    details = (
        f"{airing.start:%H:%M}–{airing.end:%H:%M}",
        describe_episode(airing),
        "repeat" * (airing.premiere is False),
    )
    return f"{airing.label} ({', '.join(filter(None, details))})"


def _get_comparison_key(airing: Airing) -> object:
    return (
        airing.start,
        airing.minutes,
        airing.listed_title,
        describe_episode(airing),
        airing.premiere is False,
    )


def _find_differences(*sides: WeekForecast) -> Iterator[ScenarioDifference]:
    """Yield groups of overlapping airings that appear in only one scenario."""
    keys_by_side = [set(map(_get_comparison_key, side.airings)) for side in sides]
    unmatched = sorted(
        (airing.start, airing.end, side, row)
        for side in (0, 1)
        for row, airing in enumerate(sides[side].airings)
        if _get_comparison_key(airing) not in keys_by_side[1 - side]
    )
    groups: list[list[tuple[datetime, datetime, int, int]]] = []
    for entry in unmatched:
        if not groups or entry[0] >= max(end for _, end, _, _ in groups[-1]):
            groups.append([])
        groups[-1].append(entry)
    for group in groups:
        first, second = ([row for *_, side, row in group if side == n] for n in (0, 1))
        yield ScenarioDifference(
            group[0][0],
            max(end for _, end, _, _ in group),
            ([sides[0].airings[row] for row in first], [sides[1].airings[row] for row in second]),
            (compute_totals(sides[0], first), compute_totals(sides[1], second)),
        )
