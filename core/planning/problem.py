"""The planner's inputs: the problem definition and the interface to a rating model."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Protocol

import pandas as pd

from daypart.core.array_types import FloatArray
from daypart.core.history.rerun_suitability import may_be_outdated
from daypart.core.history.title_patterns import TitlePatterns, add_inferred_rules, infer_title_rule
from daypart.core.planning.programme_kinds import ProgrammeKinds
from daypart.core.planning.slot_lengths import SlotLengths
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import MINUTE, Span
from daypart.core.schedule.licence_ledger import LicenceLedger, Transmissions
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rule_checker import ScheduleProblem, find_problems
from daypart.core.schedule.rules import Hold, PlanningRules
from daypart.core.schedule.weekly_limits import (
    BudgetLimit,
    QuotaLimit,
    TitlePeriod,
    build_weekly_limits,
    group_by_title_period,
)

Z80 = 1.2816
"""Half-width of an 80% normal interval, in standard errors."""


class RatingModel(Protocol):
    """Predicts ratings for the rows of a schedule table."""

    @property
    def lead_in(self) -> float:
        """The elasticity of a rating to its lead-in's."""

    def predict_placements(self, table: pd.DataFrame) -> tuple[FloatArray, FloatArray]:
        """Return (ratings, standard errors), each row predicted with its slot's typical lead-in."""

    def predict_schedule(self, table: pd.DataFrame) -> FloatArray:
        """Return the ratings of the rows as one schedule, each row the lead-in of the next."""

    def predict_break_factors(self, table: pd.DataFrame) -> FloatArray: ...


@dataclass(frozen=True)
class PlanningScope:
    """The part of the week that the planner may change. The default is the whole week."""

    spans: tuple[Span, ...] = ()
    gaps_only: bool = False
    frees_kinds: bool = False
    """Whether a slot may take a programme of another kind than it has had."""
    estimates_ends: bool = False
    """Whether a series of unknown length is ended by estimate, even with `gaps_only`."""
    earliest_start: datetime = datetime.min
    """The time before which the plan has already aired."""

    def covers_airing(self, airing: Airing) -> bool:
        """Return whether the planner may change `airing`."""
        inside = (start <= airing.start and airing.end <= end for start, end in self.spans)
        is_unaired = airing.start >= self.earliest_start
        return is_unaired and not self.gaps_only and (not self.spans or any(inside))


@dataclass(frozen=True, eq=False)
class PlanningProblem:
    """One week of a plan, with everything that constrains how it may be changed."""

    plan: Plan
    week: date
    channel: Channel
    catalogue: Catalogue
    rules: PlanningRules
    title_patterns: TitlePatterns = field(default_factory=dict)
    scope: PlanningScope = field(default_factory=PlanningScope)
    carried_airing_ids: frozenset[int] = frozenset()
    """Ids of the airings that changes to earlier weeks put in this one."""
    changed_minutes: int = 0
    """Minutes of this week that those changes replaced. They count towards `max_change`."""
    transmissions: Transmissions = field(default_factory=dict)
    other_plans: tuple[Plan, ...] = ()
    """The plans of the other own channels."""
    gain_scale: float = 1.0
    """Multiplies the audience that a change of title is quoted to gain. It affects no ranking."""
    is_part_of_season: bool = False
    """If True, the season's notes report open time and reruns, and the week's warnings do not."""

    @cached_property
    def ledger(self) -> LicenceLedger:
        return LicenceLedger(self.catalogue, self.channel, self.plan.airings, self.transmissions)

    @cached_property
    def span(self) -> Span:
        return self.channel.clock.get_day_span(self.week, 7)

    @cached_property
    def airings(self) -> tuple[Airing, ...]:
        return self.plan.get_airings_between(*self.span)

    @cached_property
    def other_channel_days(self) -> set[tuple[str, date]]:
        """Each title and broadcast day of this week on which another own channel plans it."""
        return {
            (airing.title, self.channel.clock.get_broadcast_day(timestamp))
            for plan in self.other_plans
            for airing in plan.get_airings_between(self.span[0] - timedelta(1), self.span[1])
            for timestamp in (airing.start, airing.end - MINUTE)
        }

    @cached_property
    def schedule_problems(self) -> list[ScheduleProblem]:
        return find_problems(
            self.plan, self.span, self.channel, self.catalogue, self.rules, self.transmissions
        )

    @cached_property
    def weekly_limits(self) -> list[QuotaLimit | BudgetLimit]:
        return build_weekly_limits(self.plan, self.week, self.ledger, self.rules)

    @cached_property
    def airing_counts(self) -> Counter[TitlePeriod]:
        """The number of airings of each title, in the week and on each of its days."""
        groups = group_by_title_period(self.airings, self.channel.clock)
        return Counter({period: len(airings) for period, airings in groups.items()})

    def find_future_violations(self, plan: Plan) -> list[ScheduleProblem]:
        """Return the rule violations in `plan` from this week to its last day."""
        span = self.span[0], self.channel.clock.get_day_span(plan.last_day)[1]
        schedule_problems = find_problems(
            plan, span, self.channel, self.catalogue, self.rules, self.transmissions
        )
        return [
            schedule_problem
            for schedule_problem in schedule_problems
            if schedule_problem.breaks_rule
        ]

    @cached_property
    def nearby_airings(self) -> dict[str, list[Airing]]:
        """The airings of this week and both adjacent weeks, keyed by run or else by title."""
        airings_by_key: dict[str, list[Airing]] = {}
        one_week = timedelta(7)
        for airing in self.plan.get_airings_between(
            self.span[0] - one_week, self.span[1] + one_week
        ):
            airings_by_key.setdefault(airing.run or airing.title, []).append(airing)
        return airings_by_key

    @cached_property
    def effective_rules(self) -> PlanningRules:
        """The user's rules plus the inferred limits. They apply to new placements."""
        return add_inferred_rules(
            self.rules, self.title_patterns, self.catalogue, infers_hours=not self.frees_kinds
        )

    @cached_property
    def kinds(self) -> ProgrammeKinds:
        return ProgrammeKinds(self.catalogue, self.title_patterns, self.plan, self.channel.clock)

    @property
    def frees_kinds(self) -> bool:
        """Whether slots may change their kind: on request, or if the whole week may change."""
        return self.scope.frees_kinds or (self.rules.max_change >= 100 and not self.scope.gaps_only)

    @cached_property
    def slot_lengths(self) -> SlotLengths:
        return SlotLengths(self.catalogue, self.title_patterns, self.channel.step)

    def get_title(self, name: str) -> Title:
        return self.catalogue.get(name) or Title(name, 0, source="history")

    def is_outdated_rerun(self, title: Title) -> bool:
        """Return whether `title` is unnumbered, known only from the history, and may have dated."""
        pattern = self.title_patterns.get(title.name)
        return (
            pattern is not None
            and title.source == "history"
            and not title.is_numbered
            and may_be_outdated(title, pattern.last_aired, self.week)
        )

    def get_hold(self, name: str) -> Hold | None:
        return (
            self.effective_rules.get_title_rule(name).hold
            or infer_title_rule(self.get_title(name), None).hold
        )

    def to_week_minute(self, timestamp: datetime) -> int:
        """Return `timestamp` as minutes from the start of the week, the planner's unit of time."""
        return (timestamp - self.span[0]) // MINUTE

    def to_datetime(self, minute: int) -> datetime:
        return self.span[0] + int(minute) * MINUTE
