"""Advertising revenue and cost of airings.

revenue = rating × break-factor × advertising minutes × the daypart's price
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.licence_ledger import LicenceLedger
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import PlanningRules


@dataclass(frozen=True)
class FinancialSummary:
    revenue: float
    cost: float

    @property
    def profit(self) -> float:
        return self.revenue - self.cost


def has_prices(rules: PlanningRules) -> bool:
    return any(daypart.price and daypart.break_minutes for daypart in rules.dayparts)


def build_minute_prices(rules: PlanningRules) -> NDArray[np.float64]:
    """Return revenue per unit of rating for each minute after midnight.

    Where dayparts overlap, the first listed applies.
    """
    prices = np.zeros(MINUTES_PER_DAY)
    for daypart in reversed(rules.dayparts):
        minutes = (daypart.hours.start + np.arange(daypart.hours.length)) % MINUTES_PER_DAY
        prices[minutes] = daypart.price * daypart.break_minutes / 60
    return prices


def sum_daily_profile(
    per_minute: ArrayLike, starts: ArrayLike, ends: ArrayLike
) -> NDArray[np.float64]:
    """Sum the 24-hour profile `per_minute` from `starts` to `ends`, in minutes from midnight."""
    cumulative = np.concatenate([[0.0], np.cumsum(per_minute)])
    (first_day, start_minute), (last_day, end_minute) = (
        np.divmod(minutes, MINUTES_PER_DAY) for minutes in (starts, ends)
    )
    return np.asarray(
        (last_day - first_day) * cumulative[-1] + cumulative[end_minute] - cumulative[start_minute]
    )


def compute_financials(
    airings: Sequence[Airing],
    projected: ArrayLike,
    break_factor: ArrayLike,
    ledger: LicenceLedger,
    rules: PlanningRules,
) -> FinancialSummary:
    """Return total revenue and cost. The arrays have one value per airing, NaN for an open slot."""
    revenue = compute_revenue(airings, projected, break_factor, rules).sum()
    return FinancialSummary(float(revenue), ledger.compute_cost(airings))


def compute_revenue(
    airings: Sequence[Airing], projected: ArrayLike, break_factor: ArrayLike, rules: PlanningRules
) -> NDArray[np.float64]:
    """Return each airing's advertising revenue, 0 for an open slot."""
    starts = np.array([a.start.hour * 60 + a.start.minute for a in airings], np.int64)
    ends = starts + np.array([airing.minutes for airing in airings], np.int64)
    revenue_per_rating = sum_daily_profile(build_minute_prices(rules), starts, ends)
    return np.asarray(
        np.nan_to_num(np.asarray(projected) * np.asarray(break_factor) * revenue_per_rating)
    )
