"""Planning for a project: proposals for its weeks, and alternatives for one slot."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray
from daypart.core.errors import DaypartError
from daypart.core.history.repeat_decay import fit_repeat_decay
from daypart.core.history.title_patterns import TitlePatterns, infer_title_patterns
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.planning.alternatives import AlternativeRanker, SlotAlternative
from daypart.core.planning.problem import PlanningProblem, PlanningScope
from daypart.core.planning.proposal import Proposal
from daypart.core.planning.revenue import has_prices
from daypart.core.planning.season.horizon import SeasonProblem
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_unaired_day
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import Objective
from daypart.core.services.estimated_ratings import EstimatedSchedule, apply_placement_estimates
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.text import format_date

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster

MISSING_PRICES_MESSAGE = "To plan for profit, first give the dayparts a price in the rules."


@dataclass(frozen=True)
class PlanningRequest:
    week: date
    week_count: int = 1
    scope: PlanningScope = field(default_factory=PlanningScope)
    objective: Objective | None = None
    max_change: float | None = None
    """If not None, `objective` and `max_change` override the project's rules for this request."""


@dataclass(frozen=True)
class ForecasterAdapter:
    """Adapts a project's forecaster to the planner's `RatingModel` protocol."""

    project: Project
    forecaster: Forecaster

    @property
    def lead_in(self) -> float:
        return self.forecaster.lead_in_elasticity

    def predict_placements(self, table: pd.DataFrame) -> tuple[FloatArray, FloatArray]:
        predictions = self.forecaster.predict_placements(
            table, self.project.catalogue, self.project.expert_settings
        )
        ratings = apply_placement_estimates(
            self.project, table, predictions["projected"].to_numpy()
        )
        return np.asarray(ratings, np.float64), predictions["spread"].to_numpy()

    def predict_schedule(self, table: pd.DataFrame) -> FloatArray:
        predictions = self.forecaster.predict_schedule(
            table, self.project.catalogue, self.project.expert_settings
        )
        schedule = EstimatedSchedule(self.project, table, predictions["projected"].to_numpy())
        return np.asarray(schedule.compute_ratings(), np.float64)

    def predict_break_factors(self, table: pd.DataFrame) -> FloatArray:
        inference = self.forecaster.knowledge_base.infer_schedule(
            table, self.project.expert_settings
        )
        return np.asarray(inference.break_factor, np.float64)


def create_proposal(
    project: Project,
    forecaster: Forecaster,
    request: PlanningRequest,
    *,
    job: JobContext = SILENT_JOB,
) -> Proposal:
    # Imported here because the solver is slow to load and this module is imported at start-up.
    from daypart.core.planning.season.planner import plan_season, plan_single_week

    problem = replace(build_requested_problem(project, request), gain_scale=forecaster.gain_scale)
    rating_model = ForecasterAdapter(project, forecaster)
    season = build_season_problem(project, problem, request.week_count)
    if request.week_count == 1 and not request.scope.estimates_ends:
        return plan_single_week(season, rating_model, job=job)
    return plan_season(season, rating_model, job=job)


def build_season_problem(
    project: Project, first_week: PlanningProblem, week_count: int
) -> SeasonProblem:
    repeat_decay = fit_repeat_decay(project.dataset.own_history, project.channel.clock)
    return SeasonProblem(first_week, week_count, repeat_decay)


def build_requested_problem(project: Project, request: PlanningRequest) -> PlanningProblem:
    """Return the problem for the first week of `request`.

    Raise `DaypartError` if a week is outside the plan, or if the objective is profit and there are
    no prices.
    """
    rules = replace(
        project.rules,
        objective=request.objective or project.rules.objective,
        max_change=project.rules.max_change if request.max_change is None else request.max_change,
    )
    if rules.objective == "profit" and not has_prices(rules):
        raise DaypartError(MISSING_PRICES_MESSAGE)
    plan, get_week_start = project.plan, project.channel.clock.get_week_start
    if plan.first_day == date.min:
        raise DaypartError("There is no week to plan yet. Import past ratings first.")
    for week_index in range(request.week_count):
        day = request.week + timedelta(weeks=week_index)
        if not get_week_start(plan.first_day) <= day < get_week_start(plan.last_day) + timedelta(7):
            raise DaypartError(
                f"The week of {format_date(day)} cannot be planned: the plan runs from "
                f"{format_date(plan.first_day)} to {format_date(plan.last_day)}."
            )
    scope, unaired_day = request.scope, get_first_unaired_day(project)
    if unaired_day > plan.first_day:
        scope = replace(scope, earliest_start=project.channel.clock.get_day_span(unaired_day)[0])
    return replace(build_planning_problem(project, request.week), rules=rules, scope=scope)


def find_slot_alternatives(week_forecast: WeekForecast, airing: Airing) -> list[SlotAlternative]:
    """Return every title that may legally take the slot of `airing`, best first."""
    if week_forecast.forecaster is None:
        return []
    project = week_forecast.project
    problem = build_planning_problem(project, week_forecast.week)
    inputs = project.ledger, problem.rules, problem.title_patterns
    ranker = project.cache.alternative_rankers.get_or_compute(
        problem.week, lambda: AlternativeRanker(problem), identical=inputs
    )
    forecaster = week_forecast.forecaster
    return ranker.rank_alternatives(
        airing, ForecasterAdapter(project, forecaster), forecaster.gain_scale
    )


def build_planning_problem(project: Project, week: date) -> PlanningProblem:
    channel = project.channel
    week = channel.clock.get_week_start(week)
    return PlanningProblem(
        project.plan,
        week,
        channel,
        project.catalogue,
        project.rules,
        get_title_patterns(project),
        transmissions=project.transmissions,
        other_plans=tuple(other.plan for other in project.other_channels.values()),
    )


def get_title_patterns(project: Project) -> TitlePatterns:
    """Return the title patterns inferred from the project's history, cached per history."""
    channel, aliases = (
        project.channel,
        (*project.aliases.items(), *project.title_joins.homonyms.items()),
    )
    key = project.get_batches("history"), project.default_channel_name, aliases, channel
    return project.cache.title_patterns.get_or_compute(
        key, lambda: infer_title_patterns(project.dataset.own_history, channel.clock)
    )
