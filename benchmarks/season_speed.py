"""The simulated film channel with 2,000 titles, a monthly budget that binds, and a weekly quota.

A fifth of the films have two runs. The times run from the request to the explained proposal, and
include the forecasts and the rule check. HiGHS gets the same model with all of its columns, and
stops at a gap of 1% or at its timeout.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

import numpy as np

from benchmarks.measurement import Measurement, time_call
from benchmarks.season_channels import FIRST_DAY, simulate_film_channel
from daypart.core.forecast.forecaster import Forecaster
from daypart.core.forecast.training import train_forecaster
from daypart.core.job import JobContext, Progress
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.season.planner import formulate_season
from daypart.core.project.project import Project
from daypart.core.schedule.plan import Plan
from daypart.core.schedule.rules import Quota
from daypart.core.services.planning import (
    ForecasterAdapter,
    PlanningRequest,
    build_planning_problem,
    build_season_problem,
    create_proposal,
)

_TITLE_COUNT = 2_000
_HIGHS_TIMEOUT_SECONDS = 20.0


def create_large_project(week_count: int) -> Project:
    project = simulate_film_channel(81, _TITLE_COUNT, 7 * week_count).project
    random, catalogue = np.random.default_rng(0), dict(project.catalogue)
    for name, title in catalogue.items():
        if title.licences:
            cost = round(1000 * np.exp(random.normal(0.3 * (title.score - 6.5), 0.3)))
            licence = replace(title.licences[0], cost=cost, runs=1 + int(random.random() < 0.2))
            catalogue[name] = replace(title, licences=(licence,))
    rules = replace(project.rules, monthly_budget=100_000, quotas=(Quota("Romance", "", 15),))
    first_week = project.plan.get_airings_between(*project.channel.clock.get_day_span(FIRST_DAY, 7))
    plan = Plan(FIRST_DAY, FIRST_DAY + timedelta(7 * week_count - 1), strands=project.plan.strands)
    airings = (
        replace(airing, start=airing.start + timedelta(weeks=week_index), id=0)
        for week_index in range(week_count)
        for airing in first_week
    )
    project = replace(project, catalogue=catalogue, rules=rules)
    return project.replace_plan(plan.replace_airings(put=airings))


def time_planner(
    project: Project, forecaster: Forecaster, week_count: int
) -> tuple[float, float, float]:
    """Return (seconds to the first plan, seconds to the proposal, optimality gap)."""
    # The window has done this by the time that the user asks for a plan.
    assert build_planning_problem(project, FIRST_DAY).effective_rules
    plan_times, start_time = [], time.perf_counter()

    def record_progress(progress: Progress) -> None:
        if progress.partial_result:
            plan_times.append(time.perf_counter() - start_time)

    request, job = PlanningRequest(FIRST_DAY, week_count), JobContext(record_progress)
    proposal, seconds = time_call(lambda: create_proposal(project, forecaster, request, job=job))
    assert len(proposal.changes) == 21 * week_count
    assert not proposal.conflicts
    return plan_times[0], seconds, proposal.gap


def time_whole_model(project: Project, forecaster: Forecaster) -> str:
    start_time, problem = time.perf_counter(), build_planning_problem(project, FIRST_DAY)
    estimator = RatingEstimator(problem, ForecasterAdapter(project, forecaster))
    program = formulate_season(build_season_problem(project, problem, 13), estimator).program
    highs = program.create_mip_solver(np.arange(len(program.values)))
    highs.setOptionValue("mip_rel_gap", 0.01)
    highs.setOptionValue("time_limit", _HIGHS_TIMEOUT_SECONDS)
    highs.run()
    seconds = time.perf_counter() - start_time
    outcome = "within 1% in" if highs.getInfo().mip_gap <= 0.01 else "not within 1% after"
    return f"HiGHS on all {len(program.values):,} columns: {outcome} {seconds:.1f} s"


def run_benchmark() -> Iterator[Measurement]:
    for week_count in (13, 52):
        project = create_large_project(week_count)
        forecaster = train_forecaster(project.dataset, project.expert_settings)
        first_seconds, seconds, gap = time_planner(project, forecaster, week_count)
        yield Measurement(
            f"{week_count} weeks from {_TITLE_COUNT:,} titles",
            f"{seconds:.1f} s, within {gap:.2%}; first legal plan after {first_seconds:.1f} s",
            time_whole_model(project, forecaster) if week_count == 13 else "",
        )
