"""Applies the command line's `--day` hours and `--step` to a project."""

from dataclasses import replace
from datetime import timedelta

from daypart.core.planning.problem import PlanningScope
from daypart.core.project.baseline import rebuild_baseline
from daypart.core.project.project import Project
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.rules import TimeWindow


def apply_step_and_hours(project: Project, step: int | None, hours: TimeWindow | None) -> Project:
    """Override the inferred step, and the measured time with `hours` on every day.

    None keeps either.
    """
    channel, clock = project.channel, project.channel.clock
    # Move the start of the broadcast day if it would fall inside `hours`.
    if (
        hours
        and 0 < (clock.day_start - hours.start) % MINUTES_PER_DAY < hours.length
        and hours.start <= 720
    ):
        channel = replace(channel, clock=replace(clock, day_start=hours.start))
    channel = replace(channel, step=step or channel.step)
    if channel != project.channel:
        project = rebuild_baseline(replace(project, channel=channel))
    if hours is None:
        return project
    starts = (day * MINUTES_PER_DAY + hours.start for day in range(-1, 7))
    spans = ((max(start, 0), min(start + hours.length, 7 * MINUTES_PER_DAY)) for start in starts)
    measured = tuple((start, end) for start, end in spans if start < end)
    return replace(project, channel=replace(project.channel, measured=measured))


def build_hours_scope(project: Project, hours: TimeWindow | None) -> PlanningScope:
    """Return the scope that covers `hours` each day. Airings partly outside it are not changed."""
    if hours is None:
        return PlanningScope()
    plan, to_datetime = project.plan, project.channel.clock.to_datetime
    days = (plan.first_day + timedelta(n) for n in range((plan.last_day - plan.first_day).days + 2))
    end = hours.start + hours.length
    return PlanningScope(
        tuple((to_datetime(day, hours.start), to_datetime(day, end)) for day in days)
    )


def restrict_to_hours(project: Project, hours: TimeWindow | None) -> Project:
    """For export: drop the airings wholly outside `hours`, without renumbering episodes."""
    if hours is None:
        return project
    plan, get_minute = project.plan, project.channel.clock.get_broadcast_minute
    overlapping_airings = tuple(
        a for a in plan.airings if hours.count_overlap(get_minute(a.start), a.minutes)
    )
    return replace(
        project, scenarios={project.scenario: replace(plan, airings=overlapping_airings)}
    )
