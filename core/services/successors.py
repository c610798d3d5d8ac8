"""Successors for a project's series: the ranking for one run, and the request that fills all."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from daypart.core.job import SILENT_JOB
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.problem import PlanningScope
from daypart.core.planning.proposal import PlanEdit, apply_edits
from daypart.core.planning.season.changes import compute_cost, create_succession_edit
from daypart.core.planning.season.columns import (
    forecast_tracks,
    get_days_per_episode,
    list_placements,
)
from daypart.core.planning.season.offers import list_offers
from daypart.core.planning.season.slot_fit import SlotFit
from daypart.core.planning.season.tracks import build_run_tracks
from daypart.core.project.project import Project
from daypart.core.project.weeks import list_planned_weeks
from daypart.core.schedule.series_length import end_series_by_estimate
from daypart.core.services.planning import (
    ForecasterAdapter,
    PlanningRequest,
    build_planning_problem,
    build_season_problem,
)

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster


@dataclass(frozen=True)
class SuccessorOption:
    title: str
    rating: float
    """The projected mean over its planned airings, repeats included."""
    first_day: date
    last_day: date | None
    """The day of its finale, extrapolated beyond the plan. None for a continuing series."""
    episode_count: int | None
    is_estimate: bool
    """Whether `episode_count` and `last_day` rest on an estimated length."""
    last_aired: date | None
    cost: float
    """For the whole run, or for a continuing series up to the end of the plan."""
    rights_end: date | None
    is_same_kind: bool
    edit: PlanEdit


def create_fill_all_request(project: Project) -> PlanningRequest:
    """Return the request for a proposal that fills all of the plan's untitled time."""
    weeks = list_planned_weeks(project)
    return PlanningRequest(weeks[0], len(weeks), PlanningScope(gaps_only=True, estimates_ends=True))


def list_successor_options(
    project: Project, forecaster: Forecaster, run_key: str
) -> list[SuccessorOption]:
    """Return the series that can legally follow run `run_key` to their end.

    Those of the slot's kind come first, and the best first. A predecessor of unknown length is
    ended by estimate. The list is empty if the run does not end within the plan.
    """
    request = create_fill_all_request(project)
    plan = end_series_by_estimate(project.plan, run_key, project.catalogue)
    problem = replace(
        build_planning_problem(project.replace_plan(plan), request.week),
        scope=PlanningScope(frees_kinds=True),
    )
    season, clock = (
        build_season_problem(project, problem, request.week_count),
        problem.channel.clock,
    )
    track = next((track for track in build_run_tracks(season) if track.run == run_key), None)
    if track is None or not (offers := list_offers(season, problem.ledger)):
        return []
    rating_problem = replace(problem, rules=replace(problem.rules, objective="rating"))
    estimator = RatingEstimator(rating_problem, ForecasterAdapter(project, forecaster))
    forecast = forecast_tracks(SlotFit(season, offers), [track], estimator, SILENT_JOB)
    is_same_kind = problem.kinds.build_mask([o.title for o in offers], track.slots[:7]).mean(axis=1)
    placements, options = list_placements(forecast, 0), {}
    at_start = placements.first == 0
    for index, end in zip(placements.offer[at_start], placements.end[at_start], strict=True):
        offer, rows = offers[index], np.flatnonzero(track.sources < end)
        planned_count = sum(slot.episodes_per_slot for slot in track.slots[:end])
        is_finite = not offer.title.continuing
        later_count = max(offer.episode_count - planned_count, 0) * is_finite
        later_days = timedelta(ceil(later_count * get_days_per_episode(track)))
        last_aired = max((day for day in offer.air_days if day < plan.first_day), default=None)
        planned_cost = compute_cost(forecast, track, index, track.get_airings(0, end))
        options[offer.title.name] = SuccessorOption(
            offer.title.name,
            float(np.average(forecast.ratings[rows, index], weights=forecast.weights[rows] + 1e-9)),
            clock.get_broadcast_day(track.slots[0].start),
            clock.get_broadcast_day(track.slots[end - 1].start) + later_days if is_finite else None,
            offer.episode_count if is_finite else None,
            offer.is_estimate,
            last_aired,
            planned_cost * (1 + later_count / planned_count),
            offer.licence.available_to,
            bool(is_same_kind[index] >= 0.5),
            create_succession_edit(run_key, dict(plan.runs), offer),
        )
    return sorted(options.values(), key=lambda option: (not option.is_same_kind, -option.rating))


def apply_successor(project: Project, option: SuccessorOption) -> Project:
    return project.replace_plan(apply_edits(project.plan, [option.edit]))
