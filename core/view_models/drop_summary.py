"""The outcome of dropping airings on the grid, described before the drop is committed."""

import math
from typing import NamedTuple

from daypart.core.errors import DaypartError
from daypart.core.schedule.edits.placement import OverlapMode, Placement, apply_placement
from daypart.core.schedule.plan import Plan
from daypart.core.services.edit_evaluation import evaluate_edit, get_drop_error
from daypart.core.services.week_forecast import WeekForecast


class DropSummary(NamedTuple):
    plan: Plan | None
    """The plan after the drop, or None if the drop is rejected."""
    forecast_text: str
    """The projected rating, the change in the week's mean, and any minutes left open."""
    warning: str
    """Why the drop is rejected, or else the first rule that it breaks."""


def evaluate_drop(
    week_forecast: WeekForecast, placement: Placement, overlap: OverlapMode
) -> DropSummary:
    project, channel = week_forecast.project, week_forecast.project.channel
    try:
        plan = apply_placement(project.plan, placement, channel.clock, overlap)
    except DaypartError as error:
        return DropSummary(None, "", str(error))
    evaluation = evaluate_edit(week_forecast, plan, placement.airings)
    parts = []
    if not math.isnan(evaluation.projected):
        parts.append(f"Projected {channel.format_rating(evaluation.projected)}")
    if not math.isnan(evaluation.change):
        parts.append(f"week {_format_week_change(evaluation.change, channel.decimals)}")
    if evaluation.emptied_minutes:
        parts.append(f"leaves {evaluation.emptied_minutes} min open")
    errors = (get_drop_error(project, airing) for airing in placement.airings)
    return DropSummary(plan, " · ".join(parts), next(filter(None, errors), evaluation.violation))


def _format_week_change(change: float, rating_decimals: int) -> str:
    """One slot changes the weekly mean only slightly, so show two to four more decimals."""
    for decimals in range(rating_decimals + 2, rating_decimals + 5):
        if round(change, decimals):
            return f"{change:+,.{decimals}f}"
    return "unchanged"
