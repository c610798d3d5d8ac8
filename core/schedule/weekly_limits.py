"""The rules on a whole week, month or season: quotas, budgets and title frequencies.

The rule checker, the planner's constraints and the slot alternatives all take them from here.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from math import inf
from typing import ClassVar, Literal

from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.clock import MINUTE, BroadcastClock, Span
from daypart.core.schedule.licence_ledger import LicenceLedger
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rules import LimitPeriod, PlanningRules, Quota, TimeWindow, is_same_genre

TOLERANCE = 1e-6

type TitlePeriod = tuple[str, date | None]
"""A title and one broadcast day, or None for the whole week."""


@dataclass(frozen=True)
class WeeklyLimit(ABC):
    """Requires `lower <= usage <= upper`, where usage is a sum over the airings in `span`."""

    catalogue: Catalogue
    lower: float
    upper: float
    span: Span = field(kw_only=True)
    outside_usage: float = field(default=0.0, kw_only=True)
    """The usage in the rest of the period, which is already deducted from the bounds."""

    @property
    @abstractmethod
    def description(self) -> str:
        """The rule as a clause, such as "the budget is 300"."""

    @abstractmethod
    def compute_usage(self, airings: Sequence[Airing]) -> float: ...

    @abstractmethod
    def format_violation(self, usage: float) -> str: ...

    def covers_airing(self, airing: Airing) -> bool:
        return self.span[0] <= airing.start < self.span[1]

    def is_violated(self, usage: float) -> bool:
        return not self.lower - TOLERANCE <= usage <= self.upper + TOLERANCE

    def allows_change(self, old_usage: float, new_usage: float) -> bool:
        """Return whether `new_usage` is within the bounds, or between them and `old_usage`."""
        lower, upper = min(self.lower, old_usage), max(self.upper, old_usage)
        return lower - TOLERANCE <= new_usage <= upper + TOLERANCE


@dataclass(frozen=True)
class QuotaLimit(WeeklyLimit):
    """Usage is the minutes of the quota's genre inside `window`."""

    kind: ClassVar[Literal["quota"]] = "quota"
    quota: Quota
    window: TimeWindow
    clock: BroadcastClock
    base_minutes: int
    """The quota's denominator: the period's measured minutes inside `window`."""

    @property
    def description(self) -> str:
        return str(self.quota)

    def compute_usage(self, airings: Sequence[Airing]) -> float:
        return sum(
            self.window.count_overlap(self.clock.get_broadcast_minute(airing.start), airing.minutes)
            for airing in airings
            if self.covers_airing(airing)
            and (title := self.catalogue.get(airing.title))
            and is_same_genre(title.genre, self.quota.genre)
        )

    def format_violation(self, usage: float) -> str:
        percent = 100 * (usage + self.outside_usage) / self.base_minutes
        return f"Quota not met: {self.quota}, and has {percent:.1f}%"


@dataclass(frozen=True)
class BudgetLimit(WeeklyLimit):
    """Usage is the total cost of the airings."""

    kind: ClassVar[Literal["budget"]] = "budget"
    ledger: LicenceLedger
    period_name: str = "the week"

    @property
    def description(self) -> str:
        subject = "" if self.period_name == "the week" else f" for {self.period_name}"
        return f"the budget{subject} is {self.upper + self.outside_usage:,.0f}"

    def compute_usage(self, airings: Sequence[Airing]) -> float:
        return self.ledger.compute_cost(filter(self.covers_airing, airings))

    def format_violation(self, usage: float) -> str:
        subject, cost = (
            self.period_name[0].upper() + self.period_name[1:],
            usage + self.outside_usage,
        )
        budget = self.upper + self.outside_usage
        return f"{subject} costs {cost:,.0f}, and the budget is {budget:,.0f}"


def build_weekly_limits(
    plan: Plan, week: date, ledger: LicenceLedger, rules: PlanningRules
) -> list[QuotaLimit | BudgetLimit]:
    return build_limits(plan, week, week + timedelta(6), ledger, rules)


def build_limits(
    plan: Plan, first_day: date, last_day: date, ledger: LicenceLedger, rules: PlanningRules
) -> list[QuotaLimit | BudgetLimit]:
    """Return the quotas, then the budgets, on the days from `first_day` to `last_day`.

    A period that extends beyond those days leaves them what the rest of the plan does not use.
    A month or season that the plan covers only partly is prorated.
    """
    channel, catalogue, clock = ledger.channel, ledger.catalogue, ledger.channel.clock
    limits: list[QuotaLimit | BudgetLimit] = []
    for quota in rules.quotas:
        window = rules.get_daypart_window(quota.daypart)
        for days, _ in _list_periods(quota.period, plan, first_day, last_day, clock):
            base_minutes = sum(
                window.count_overlap(clock.get_broadcast_minute(start), (end - start) // MINUTE)
                for day in days
                for start, end in channel.get_measured_spans(day)
            )
            # A quota's minimum does not apply to a week that the plan covers only partly.
            is_covered = plan.first_day <= days[0] and days[-1] <= plan.last_day
            has_maximum = base_minutes > 0 and quota.max_percent < 100
            lower = base_minutes * quota.min_percent / 100 if is_covered else 0
            upper = base_minutes * quota.max_percent / 100 if has_maximum else inf
            span = clock.get_day_span(days[0], len(days))
            limits.append(
                QuotaLimit(catalogue, lower, upper, quota, window, clock, base_minutes, span=span)
            )
    for period, amount in rules.budgets.items():
        for days, share in _list_periods(period, plan, first_day, last_day, clock):
            name = "the planned part of " * (share < 1) + _format_period(period, days[0])
            span = clock.get_day_span(days[0], len(days))
            limits.append(BudgetLimit(catalogue, -inf, amount * share, ledger, name, span=span))
    span = clock.get_day_span(first_day, (last_day - first_day).days + 1)
    return [_restrict_limit(limit, plan, span) for limit in limits]


def get_period_bounds(period: LimitPeriod, day: date, clock: BroadcastClock) -> tuple[date, date]:
    """Return the first and last day of the `period` that contains `day`."""
    if period == "week":
        return (first_day := clock.get_week_start(day)), first_day + timedelta(6)
    month_count = 1 if period == "month" else 3
    month_index = (day.month - 1) // month_count * month_count
    years, next_index = divmod(month_index + month_count, 12)
    next_start = date(day.year + years, next_index + 1, 1)
    return date(day.year, month_index + 1, 1), next_start - timedelta(1)


def _list_periods(
    period: LimitPeriod, plan: Plan, first_day: date, last_day: date, clock: BroadcastClock
) -> Iterator[tuple[list[date], float]]:
    """Yield the days that count in each period, and their share of the whole period."""
    day = first_day
    while day <= last_day:
        start, end = get_period_bounds(period, day, clock)
        day, day_count = end + timedelta(1), (end - start).days + 1
        if period != "week":
            start, end = max(start, plan.first_day), min(end, plan.last_day)
        if max(start, first_day) <= min(end, last_day):
            days = [start + timedelta(n) for n in range((end - start).days + 1)]
            yield days, len(days) / day_count


def _format_period(period: LimitPeriod, day: date) -> str:
    if period == "season":
        return f"Q{(day.month + 2) // 3} {day.year}"
    return "the week" if period == "week" else f"{day:%B %Y}"


def _restrict_limit(
    limit: QuotaLimit | BudgetLimit, plan: Plan, span: Span
) -> QuotaLimit | BudgetLimit:
    start, end = max(limit.span[0], span[0]), min(limit.span[1], span[1])
    usage = limit.compute_usage(
        plan.get_airings_between(limit.span[0], start)
        + plan.get_airings_between(end, limit.span[1])
    )
    lower, upper = limit.lower - usage, limit.upper - usage
    return replace(limit, lower=lower, upper=upper, span=(start, end), outside_usage=usage)


def group_by_title_period(
    airings: Iterable[Airing], clock: BroadcastClock
) -> dict[TitlePeriod, list[Airing]]:
    """Return the `airings` of one week that count towards each `per_week` and `per_day` limit."""
    groups: dict[TitlePeriod, list[Airing]] = defaultdict(list)
    for airing in airings:
        if airing.title:
            groups[airing.title, None].append(airing)
            groups[airing.title, clock.get_broadcast_day(airing.start)].append(airing)
    return dict(groups)
