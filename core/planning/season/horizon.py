"""The season planner's input: a `PlanningProblem` extended over several weeks."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property

from daypart.core.history.repeat_decay import RepeatDecay
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import MINUTE, Span
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rule_checker import ScheduleProblem, find_problems

_MIN_REGULAR_AIRINGS = 3


@dataclass(frozen=True, eq=False)
class SeasonProblem:
    base: PlanningProblem
    """The first week of the horizon."""
    week_count: int
    repeat_decay: RepeatDecay = field(default_factory=RepeatDecay)

    @property
    def plan(self) -> Plan:
        return self.base.plan

    @property
    def channel(self) -> Channel:
        return self.base.channel

    @property
    def first_day(self) -> date:
        return self.base.week

    @property
    def last_day(self) -> date:
        return min(self.first_day + timedelta(7 * self.week_count - 1), self.plan.last_day)

    @cached_property
    def span(self) -> Span:
        return self.channel.clock.get_day_span(self.first_day, 7 * self.week_count)

    @cached_property
    def airings(self) -> tuple[Airing, ...]:
        return self.plan.get_airings_between(*self.span)

    @cached_property
    def measured_week_minutes(self) -> int:
        days = self.channel.clock.get_week_days(self.first_day)
        spans = (span for day in days for span in self.channel.get_measured_spans(day))
        return max(sum((end - start) // MINUTE for start, end in spans), 1)

    @cached_property
    def schedule_problems(self) -> list[ScheduleProblem]:
        """The problems from the start of the horizon to the end of the plan."""
        base = self.base
        span = self.span[0], self.channel.clock.get_day_span(self.plan.last_day)[1]
        return find_problems(
            self.plan, span, self.channel, base.catalogue, base.rules, base.transmissions
        )

    @cached_property
    def violations(self) -> dict[int, ScheduleProblem]:
        """By airing id, a rule that the airing breaks by its title."""
        return {
            problem.airing_ids[0]: problem
            for problem in self.schedule_problems
            if problem.breaks_rule and problem.airing_ids and problem.kind != "overlap"
        }

    @cached_property
    def airing_counts(self) -> Counter[str]:
        return Counter(airing.title for airing in self.plan.airings)

    def replace_plan(self, plan: Plan) -> SeasonProblem:
        return replace(self, base=replace(self.base, plan=plan))

    def get_week_problem(self, week_index: int) -> PlanningProblem:
        return replace(self.base, week=self.first_day + timedelta(weeks=week_index))

    def get_day_index(self, airing: Airing) -> int:
        return (airing.start - self.span[0]).days

    def covers_slot(self, slot: Airing) -> bool:
        """Return whether the planner may fill the open `slot`."""
        return replace(self.base.scope, gaps_only=False).covers_airing(slot)

    def may_replace(self, airing: Airing) -> bool:
        return not (airing.locked or airing.live) and self.base.scope.covers_airing(airing)

    def is_regular(self, name: str) -> bool:
        """Return whether title `name` recurs in the plan."""
        return self.airing_counts[name] >= _MIN_REGULAR_AIRINGS
