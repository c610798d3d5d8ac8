"""The one-line summary of a week for the status bar."""

import numpy as np

from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.time_format import format_duration
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.text import format_count
from daypart.core.view_models.archived_edits import count_unaired_edits
from daypart.core.view_models.problem_groups import group_problems


def format_week_summary(week_forecast: WeekForecast) -> str:
    """Summarise the week's rating, unfilled time, problems and archived edits."""
    channel = week_forecast.project.channel
    if not week_forecast.airings:
        return "Nothing is scheduled in this week."
    unfilled_minutes = sum(
        (problem.end - problem.start) // MINUTE
        for problem in week_forecast.problems
        if problem.kind in ("gap", "successor")
    )
    if np.isnan(week_forecast.mean_rating):
        rating = "No projection yet"
    else:
        mean_rating = channel.format_rating(week_forecast.mean_rating)
        rating = f"Week projected at {mean_rating} {channel.unit}".strip()
        rating += " where filled" * bool(unfilled_minutes)
        if not np.isnan(week_forecast.change_from_last_week):
            change = channel.format_rating(week_forecast.change_from_last_week, signed=True)
            rating += (
                f" ({change} on {'the same hours of ' * bool(unfilled_minutes)}the last rated week)"
            )
    problem_count = len(group_problems(week_forecast))
    parts = [rating, f"{problem_count or 'no'} problem{'' if problem_count == 1 else 's'}"]
    if unfilled_minutes:
        parts.insert(1, f"{format_duration(unfilled_minutes)} unfilled")
    if edit_count := count_unaired_edits(week_forecast.project):
        parts.append(f"{format_count(edit_count, 'edit')} archived (Edit ▸ Archived Edits)")
    return " · ".join(parts)
