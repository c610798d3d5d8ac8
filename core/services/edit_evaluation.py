"""Evaluation of an edit before it is applied, and ranking of the possible placements of a title."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache

import numpy as np
from numpy.typing import NDArray

from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.planning.alternatives import SlotAlternative
from daypart.core.project.catalogue_edits import apply_plan_edit
from daypart.core.project.project import Project
from daypart.core.schedule.clock import MINUTE, Span
from daypart.core.schedule.edits.airing_edits import get_slot_length
from daypart.core.schedule.edits.placement import get_overlapping_airings, subtract_spans
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rule_checker import get_placement_error
from daypart.core.services.week_forecast import WeekForecast


@dataclass(frozen=True, slots=True)
class EditEvaluation:
    projected: float
    """The mean rating of the placed airings."""
    change: float
    """Change in the week's mean rating. Time that the edit empties or fills counts as no audience
    while it is empty.
    """
    emptied_minutes: int
    """Minutes that held a programme and now hold none."""
    violation: str
    """The first rule that the placed airings would break."""


@dataclass(frozen=True, slots=True)
class PlacementOption:
    airing: Airing
    projected: float
    gain: float
    """`projected` minus the current projection for the same minutes, times the gain scale.

    In open time it is `projected`.
    """


def evaluate_edit(before: WeekForecast, plan: Plan, placed: Sequence[Airing]) -> EditEvaluation:
    """Compare `plan`, which contains the newly `placed` airings, with the week `before`."""
    after = replace(before, project=apply_plan_edit(before.project, plan))
    starts = {airing.start for airing in placed}
    rows = [row for row, airing in enumerate(after.airings) if airing.start in starts]
    ids = {after.airings[row].id for row in rows}
    existing_problems = {problem.text for problem in before.problems}
    violations = (
        p.text
        for p in after.problems
        if ids & set(p.airing_ids) and p.text not in existing_problems
    )
    ratings_before, ratings_after = before.minute_ratings, after.minute_ratings
    return EditEvaluation(
        _compute_mean(after.ratings[rows]),
        _compute_week_change(ratings_before, ratings_after),
        int(np.sum(~np.isnan(ratings_before) & np.isnan(ratings_after))),
        next(violations, ""),
    )


def project_in_context(
    before: WeekForecast, slot: Airing, alternative: SlotAlternative
) -> SlotAlternative:
    """Return `alternative` with the rating that the grid will show for it in `slot`.

    Alternatives are ranked with their neighbours unknown, so their figures omit the lead-in.
    """
    plan = alternative.apply_to(before.project.plan)
    after = replace(before, project=before.project.replace_plan(plan))
    minute = (slot.start - before.span[0]) // MINUTE
    current, projected = (
        float(np.nan_to_num(week.minute_ratings[minute])) for week in (before, after)
    )
    shift, change = projected - alternative.projected, projected - current
    gain_scale = before.forecaster.gain_scale if before.forecaster and slot.listed_title else 1
    return replace(
        alternative,
        projected=projected,
        low=max(alternative.low + shift, 0),
        high=alternative.high + shift,
        rating_change=change,
        gain=change * gain_scale,
    )


def get_drop_error(project: Project, airing: Airing) -> str:
    """Return why `airing` cannot be dropped at its start time, or ""."""
    return _get_drop_error(project, airing, project.channel.get_measured_spans)


def _get_drop_error(
    project: Project, airing: Airing, get_spans: Callable[[date], list[Span]]
) -> str:
    channel = project.channel
    for other in get_overlapping_airings(project.plan, airing.start, airing.end):
        if other.locked and other.id != airing.id:
            return f"{other.label} is locked there."
    spans = get_spans(channel.clock.get_broadcast_day(airing.start))
    if not any(start < airing.end and end > airing.start for start, end in spans):
        return "This time is not measured, so it counts as occupied."
    return get_placement_error(airing, channel, project.catalogue, project.rules)


def find_invalid_starts(
    project: Project, airing: Airing, starts: Iterable[datetime]
) -> set[datetime]:
    """Return the `starts` at which `get_drop_error` rejects `airing`."""
    get_spans = cache(project.channel.get_measured_spans)
    return {
        start
        for start in starts
        if _get_drop_error(project, replace(airing, start=start), get_spans)
    }


def rank_placements(week_forecast: WeekForecast, title: str) -> list[PlacementOption]:
    """Return each slot and gap of the week where `title` may start, by gain, descending."""
    if title not in week_forecast.placement_cache:
        week_forecast.placement_cache[title] = _compute_placements(week_forecast, title)
    return week_forecast.placement_cache[title]


def _compute_placements(week_forecast: WeekForecast, title: str) -> list[PlacementOption]:
    project, channel = week_forecast.project, week_forecast.project.channel
    if week_forecast.forecaster is None or title not in project.catalogue:
        return []
    minutes_by_start = {a.start: a.minutes for a in week_forecast.airings if a.title != title}
    occupied_spans = [(airing.start, airing.end) for airing in week_forecast.airings]
    for day in channel.clock.get_week_days(week_forecast.week):
        for span in channel.get_measured_spans(day):
            for start, end in subtract_spans(span, occupied_spans):
                if end - start >= project.catalogue[title].minutes * MINUTE:
                    minutes_by_start[start] = (end - start) // MINUTE
    candidates = (
        Airing(start, get_slot_length(title, project.catalogue, channel, available_minutes), title)
        for start, available_minutes in sorted(minutes_by_start.items())
    )
    get_spans = cache(channel.get_measured_spans)
    valid = [airing for airing in candidates if not _get_drop_error(project, airing, get_spans)]
    if not valid:
        return []
    table = build_schedule_table(valid, channel.name, project.catalogue)
    ratings = week_forecast.forecaster.predict_placements(
        table, project.catalogue, project.expert_settings
    )["projected"]
    current_ratings = np.nan_to_num(week_forecast.minute_ratings)
    gain_scale, options = week_forecast.forecaster.gain_scale, []
    for airing, rating in zip(valid, ratings.tolist(), strict=True):
        current = float(current_ratings[_get_minute_slice(week_forecast, airing)].mean())
        gain = (rating - current) * (gain_scale if current else 1)
        options.append(PlacementOption(airing, rating, gain))
    return sorted(options, key=lambda option: -option.gain)


def _get_minute_slice(week_forecast: WeekForecast, airing: Airing) -> slice:
    first = (airing.start - week_forecast.span[0]) // MINUTE
    return slice(first, first + airing.minutes)


def _compute_week_change(before: NDArray[np.float64], after: NDArray[np.float64]) -> float:
    """Return the change in total rating per filled minute, counted in the fuller of the weeks."""
    minute_count = max(np.count_nonzero(~np.isnan(ratings)) for ratings in (before, after))
    return float((np.nansum(after) - np.nansum(before)) / minute_count) if minute_count else np.nan


def _compute_mean(values: NDArray[np.float64]) -> float:
    valid_values = values[~np.isnan(values)]
    return float(valid_values.mean()) if len(valid_values) else np.nan
