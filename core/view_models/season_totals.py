"""Projected rating, unfilled time, cost against budget, and revenue, by week and by month."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import nan
from typing import Literal

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.planning.revenue import compute_revenue, has_prices
from daypart.core.project.project import Project
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.rule_checker import ScheduleProblem
from daypart.core.schedule.rules import LimitPeriod, TimeWindow
from daypart.core.schedule.weekly_limits import TOLERANCE, get_period_bounds
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.season_timeline import SeasonTimeline

Measure = Literal["rating", "hours", "money"]


@dataclass(frozen=True, slots=True)
class TotalCell:
    first_day: date
    last_day: date
    value: float
    is_alert: bool = False
    """Whether it is unfilled time, or a cost over its budget."""


@dataclass(frozen=True)
class TotalRow:
    label: str
    measure: Measure
    weeks: tuple[TotalCell, ...]
    months: tuple[TotalCell, ...]
    overall: TotalCell


def build_total_rows(
    timeline: SeasonTimeline,
    forecasts: Sequence[WeekForecast],
    problems: Sequence[ScheduleProblem],
    hours: TimeWindow,
) -> list[TotalRow]:
    """Return the measures that the project has data for.

    The rating is over the filled slots within `hours`. The rest are for the whole day.
    """
    project = timeline.project
    plan, clock, rules = project.plan, project.channel.clock, project.rules
    day_count = 7 * len(timeline.weeks)
    weighted_ratings, minutes, revenue, cost, unfilled = np.zeros((5, day_count))

    def get_day_index(day: date) -> int:
        return (day - timeline.weeks[0]).days

    for forecast in forecasts:
        airings = forecast.airings
        days = [get_day_index(clock.get_broadcast_day(airing.start)) for airing in airings]
        np.add.at(cost, days, [project.ledger.compute_cost([airing]) for airing in airings])
        if (projection := forecast.projection) is None:
            continue
        ratings = projection["projected"].to_numpy()
        weights = ~np.isnan(ratings) * np.array(
            [hours.count_overlap(clock.get_broadcast_minute(a.start), a.minutes) for a in airings]
        )
        np.add.at(weighted_ratings, days, np.nan_to_num(ratings) * weights)
        np.add.at(minutes, days, weights)
        np.add.at(
            revenue, days, compute_revenue(airings, ratings, projection["break_factor"], rules)
        )
    for problem in problems:
        if problem.kind in ("gap", "successor"):
            day_index = get_day_index(clock.get_broadcast_day(problem.start))
            unfilled[day_index] += (problem.end - problem.start) / MINUTE / 60

    def create_row(
        label: str, measure: Measure, values: FloatArray, limits: FloatArray | None = None
    ) -> TotalRow:
        def create_cell(first_day: date, last_day: date) -> TotalCell:
            days = slice(get_day_index(first_day), get_day_index(last_day) + 1)
            value = float(values[days].sum())
            if measure == "rating":
                value = value / total if (total := float(minutes[days].sum())) else nan
            is_alert = limits is not None and value > limits[days].sum() + TOLERANCE
            return TotalCell(first_day, last_day, value, bool(is_alert))

        return TotalRow(
            label,
            measure,
            tuple(create_cell(week, week + timedelta(6)) for week in timeline.weeks),
            tuple(create_cell(*month) for month in timeline.months),
            create_cell(max(plan.first_day, timeline.weeks[0]), plan.last_day),
        )

    rows = [create_row("Projected rating", "rating", weighted_ratings)] * bool(minutes.any())
    if unfilled.any():
        rows.append(create_row("Unfilled hours", "hours", unfilled, np.zeros(day_count)))
    budget = _compute_daily_budget(project, timeline.weeks[0], day_count)
    if cost.any() or budget is not None:
        rows.append(create_row("Cost", "money", cost, budget))
    if budget is not None:
        rows.append(create_row("Budget", "money", budget))
    if has_prices(rules) and minutes.any():
        rows.append(create_row("Projected revenue", "money", revenue))
    return rows


def format_total(value: float, measure: Measure, project: Project) -> Iterator[str]:
    """Yield texts for `value`, from the most exact to the shortest."""
    if measure == "rating":
        yield project.channel.format_rating(value)
    elif not value:
        yield "–"
        return
    else:
        yield f"{value:,.1f}".removesuffix(".0") if measure == "hours" else f"{value:,.0f}"
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k"), (1, "")):
        if abs(value) >= size:
            yield f"{value / size:.3g}{suffix}" if abs(value) < 999.5 * size else f"1,000{suffix}"
            if measure != "rating":
                yield f"{value / size:.0f}{suffix}"
            return


def _compute_daily_budget(project: Project, first_day: date, day_count: int) -> FloatArray | None:
    """Spread each budget evenly over its period, and return the lowest on each planned day."""
    budgets, plan = project.rules.budgets, project.plan
    if not budgets:
        return None

    def count_days(period: LimitPeriod, day: date) -> int:
        start, end = get_period_bounds(period, day, project.channel.clock)
        if period == "week":
            # The checker allows a partly planned week its whole budget.
            start, end = max(start, plan.first_day), min(end, plan.last_day)
        return (end - start).days + 1

    return np.array(
        [
            min(amount / count_days(period, day) for period, amount in budgets.items())
            if plan.first_day <= day <= plan.last_day
            else 0.0
            for day in (first_day + timedelta(n) for n in range(day_count))
        ]
    )
