"""Edits of the number of weeks that a channel's plans cover."""

from dataclasses import replace
from datetime import date

from daypart.core.errors import DaypartError
from daypart.core.project.baseline import rebuild_channel_baseline
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.schedule.plan import MAX_HORIZON_WEEKS
from daypart.core.text import format_date


def set_horizon(project: Project, week_count: int) -> Project:
    """Make every scenario of the shown channel cover `week_count` full weeks.

    Raise `DaypartError` rather than shorten a plan past one of its edits.
    """
    if not 1 <= week_count <= MAX_HORIZON_WEEKS:
        raise DaypartError(f"A plan covers 1 to {MAX_HORIZON_WEEKS} weeks, not {week_count}.")
    updated = rebuild_channel_baseline(replace(project, horizon_weeks=week_count))
    for name, plan in updated.scenarios.items():
        if week_count < project.horizon_weeks and plan.last_day > updated.baseline.last_day:
            raise DaypartError(
                f"{name} has your changes up to {format_date(plan.last_day)}, so it cannot be "
                f"shortened to {week_count} weeks."
            )
    return updated


def extend_horizon(project: Project, week: date, week_count: int) -> Project:
    """Lengthen the plan to cover `week_count` weeks from `week`, if `MAX_HORIZON_WEEKS` allows."""
    required_count = (week - get_first_full_week(project)).days // 7 + week_count
    if project.horizon_weeks < required_count <= MAX_HORIZON_WEEKS:
        return set_horizon(project, required_count)
    return project
