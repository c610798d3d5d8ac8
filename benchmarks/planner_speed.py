"""Planner speed with a large catalogue, every rule type and half of the demo week open."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from random import Random

import numpy as np

from benchmarks.measurement import Measurement, format_peak_memory, run_in_subprocess, time_call
from benchmarks.planner_quality import TODAY
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.forecast.forecaster import Forecaster
from daypart.core.forecast.training import train_forecaster
from daypart.core.job import SILENT_JOB, JobContext, Progress
from daypart.core.planning.model.candidates import generate_candidates
from daypart.core.planning.model.formulation import build_formulation
from daypart.core.planning.model.objective import compute_candidate_values
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.planner import plan_week
from daypart.core.planning.problem import PlanningProblem
from daypart.core.planning.proposal import apply_edits
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import MINUTES_PER_WEEK
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.rules import Quota, TimeWindow, Watershed
from daypart.core.services.planning import ForecasterAdapter, build_planning_problem
from daypart.core.services.week_forecast import create_week_forecast

_LENGTHS = (22, 26, 43, 48, 52, 55, 78, 84, 90, 97, 104, 112, 118, 135)
_SIZES = ((300, 30), (1_000, 15), (3_000, 5))
_SEEDS = (71, 72, 73)
_HIGHS_TIMEOUT_SECONDS = 120.0


def measure_speed() -> Iterator[Measurement]:
    project = build_demo_project(_SEEDS[0], today=TODAY)
    forecaster = train_forecaster(project.dataset, project.expert_settings)
    for size in _SIZES:
        yield run_in_subprocess(partial(_measure_size, project, forecaster, *size))


def _measure_size(
    project: Project, forecaster: Forecaster, title_count: int, step: int
) -> Measurement:
    problems = [create_large_problem(project, title_count, step, seed) for seed in _SEEDS]
    rating_models = [
        ForecasterAdapter(replace(project, catalogue=problem.catalogue), forecaster)
        for problem in problems
    ]
    # Warm up the kernels, as the application's worker process does at start-up.
    rating_models[0].predict_placements(
        create_week_forecast(project, forecaster, problems[0].week).table
    )
    first_solution_seconds, total_seconds, gap = np.array(
        list(map(_time_planner, problems, rating_models, strict=True))
    ).T
    result_text = (
        f"{_format_seconds(total_seconds)} s, within {gap.max():.2%}; "
        f"first legal week by {first_solution_seconds.max():.1f} s; "
        f"{format_peak_memory()}"
    )
    comparison_text = ""
    if (title_count, step) == _SIZES[0]:
        highs_seconds = map(_time_full_mip, problems, rating_models, strict=True)
        comparison_text = f"HiGHS on the whole model: {_format_seconds(highs_seconds)} s"
    return Measurement(
        f"{title_count:,} titles in {step}-minute steps", result_text, comparison_text
    )


def _format_seconds(seconds: Iterable[float]) -> str:
    return ", ".join(f"{duration:.1f}" for duration in seconds)


def _time_planner(
    problem: PlanningProblem, rating_model: ForecasterAdapter
) -> tuple[float, float, float]:
    """Return (seconds to the first legal week, seconds to the proposal, optimality gap)."""
    solution_times, start_time = [], time.perf_counter()

    def record_progress(progress: Progress) -> None:
        if progress.partial_result:
            solution_times.append(time.perf_counter() - start_time)

    proposal, seconds = time_call(
        partial(plan_week, problem, rating_model, job=JobContext(record_progress))
    )
    plan = renumber_episodes(
        apply_edits(problem.plan, (c.edit for c in proposal.changes)), problem.catalogue
    )
    assert not [
        violation
        for violation in replace(problem, plan=plan).schedule_problems
        if violation.breaks_rule
    ]
    return solution_times[0], seconds, proposal.gap


def _time_full_mip(problem: PlanningProblem, rating_model: ForecasterAdapter) -> float:
    """Return the seconds to build the same model and for HiGHS to reach a 0.5% gap on all of it."""
    start_time, candidates = time.perf_counter(), generate_candidates(problem)
    program = build_formulation(
        candidates,
        compute_candidate_values(candidates, RatingEstimator(problem, rating_model), SILENT_JOB),
    ).program
    highs = program.create_mip_solver(np.arange(len(program.values)))
    highs.setOptionValue("mip_rel_gap", 0.005)
    highs.setOptionValue("time_limit", _HIGHS_TIMEOUT_SECONDS)
    highs.run()
    return time.perf_counter() - start_time


def create_large_problem(
    project: Project, title_count: int, step: int, seed: int = 0
) -> PlanningProblem:
    """Return a problem with `title_count` titles.

    Only news, prime-time runs and locked airings stay scheduled.
    """
    week, random = get_first_full_week(project), Random(seed)
    base_problem = build_planning_problem(project, week)
    runs = {airing.run for airing in base_problem.airings if 18 <= airing.start.hour < 21} - {""}
    kept_airings = [
        airing
        for airing in project.plan.airings
        if airing.run in runs
        or airing.locked
        or base_problem.get_title(airing.title).genre == "News"
    ]
    plan = replace(project.plan, airings=tuple(kept_airings))
    names = {airing.title for airing in kept_airings} | {
        n for run in plan.runs.values() for n in run.series
    }
    catalogue = {name: title for name, title in project.catalogue.items() if name in names}
    genres = sorted({title.genre for title in project.catalogue.values()} - {"News", "Sport", ""})
    while len(catalogue) < title_count:
        name, series, late = f"Title {len(catalogue)}", random.random() < 0.2, random.random() < 0.2
        minutes, score = random.choice(_LENGTHS[:6] if series else _LENGTHS), random.uniform(4, 9)
        catalogue[name] = Title(
            name,
            minutes,
            random.choice(genres),
            round(score, 1),
            episodes=random.choice([6, 13, 26, 65]) if series else None,
            licences=(
                Licence(
                    available_from=week + timedelta(random.randint(-40, 4)),
                    available_to=week + timedelta(random.randint(60 if series else 2, 200)),
                    runs=None if series else random.randint(1, 3),
                    earliest=21 * 60 if late else None,
                    latest=330 if late else None,
                    cost=round(minutes * score**2 * random.uniform(0.5, 1.5)),
                ),
            ),
        )
    generated_titles = [title for title in catalogue.values() if title.name not in names]
    cost_per_minute = sum(title.cost or 0 for title in generated_titles) / sum(
        title.minutes for title in generated_titles
    )
    week_airings = plan.get_airings_between(*base_problem.span)
    open_minutes = MINUTES_PER_WEEK - sum(a.minutes for a in week_airings)
    rules = replace(
        project.rules,
        max_change=20,
        budget=round(
            project.ledger.compute_cost(week_airings) + 0.9 * cost_per_minute * open_minutes
        ),
        repeat_gap=120,
        quotas=(
            Quota("Children", min_percent=6),
            Quota("Film", "Prime time", min_percent=10, max_percent=30),
            Quota("Drama", "Afternoon", max_percent=50),
        ),
        watersheds=(*project.rules.watersheds, Watershed("Film", TimeWindow(9 * 60, 330))),
    )
    channel = replace(project.channel, step=step, measured=((0, MINUTES_PER_WEEK),))
    return replace(base_problem, plan=plan, channel=channel, catalogue=catalogue, rules=rules)
