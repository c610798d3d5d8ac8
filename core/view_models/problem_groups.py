"""Grouping of problems by cause, for the problem list."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from daypart.core.project.project import Project
from daypart.core.schedule.clock import Span
from daypart.core.schedule.rule_checker import ScheduleProblem
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.services.week_forecast import WeekForecast


@dataclass(frozen=True, slots=True)
class ProblemGroup:
    text: str
    time_label: str
    start: datetime
    airing_ids: tuple[int, ...]


def group_problems(week_forecast: WeekForecast) -> list[ProblemGroup]:
    return group_span_problems(week_forecast.project, week_forecast.problems, week_forecast.span)


def group_span_problems(
    project: Project, span_problems: Sequence[ScheduleProblem], span: Span
) -> list[ProblemGroup]:
    """Return one group per cause of `span_problems`, in order of first occurrence."""
    if not span_problems:
        return []
    plan, clock = project.plan, project.channel.clock
    runs = {airing.id: plan.runs.get(airing.run) for airing in plan.get_airings_between(*span)}
    causes: dict[tuple[str, object], list[ScheduleProblem]] = {}
    for problem in span_problems:
        cause: tuple[str, object] = problem.text, None
        if problem.kind == "successor" and (run := runs.get(problem.airing_ids[0])):
            cause = f"Successor needed after {run.series[-1]}", run
        elif problem.kind == "gap":
            label = "Open slot" if problem.airing_ids else "Nothing is scheduled"
            cause = f"{label} until {problem.end:%H:%M}", problem.start.time()
        causes.setdefault(cause, []).append(problem)
    groups = []
    for (text, _), problems in causes.items():
        first, extra_count = problems[0], len(problems) - 1
        start = max(first.start, span[0])
        time_label = format_broadcast_time(start, clock) + f" and {extra_count} more" * bool(
            extra_count
        )
        airings = tuple(airing_id for problem in problems for airing_id in problem.airing_ids)
        is_whole_week = first.end - first.start == timedelta(7)
        groups.append(
            ProblemGroup(text, "The whole week" if is_whole_week else time_label, start, airings)
        )
    return groups
