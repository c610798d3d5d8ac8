"""Quality of plans for the demo channel, measured with the simulation's true ratings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from benchmarks.measurement import Measurement
from daypart.core.array_types import FloatArray
from daypart.core.demo.ground_truth import GroundTruth, build_ground_truth
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.forecast.forecaster import Forecaster
from daypart.core.forecast.training import train_forecaster
from daypart.core.planning.alternatives import AlternativeRanker, SlotAlternative
from daypart.core.planning.model.week_structure import build_measured_mask
from daypart.core.planning.planner import plan_week
from daypart.core.planning.problem import PlanningProblem, RatingModel
from daypart.core.planning.proposal import apply_edits
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.schedule.clock import MINUTES_PER_WEEK
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.services.demand_balance import apply_offer, compute_demand_balance
from daypart.core.services.planning import ForecasterAdapter, build_planning_problem
from daypart.core.services.week_forecast import create_week_forecast

TODAY = date(2027, 1, 4)
_SEEDS = range(71, 81)


@dataclass(frozen=True)
class OracleRatingModel:
    ground_truth: GroundTruth

    @property
    def lead_in(self) -> float:
        return self.ground_truth.lead_in_elasticity

    def predict_placements(self, table: pd.DataFrame) -> tuple[FloatArray, FloatArray]:
        return self.ground_truth.compute_placement_ratings(table), np.zeros(len(table))

    def predict_schedule(self, table: pd.DataFrame) -> FloatArray:
        return self.ground_truth.compute_schedule_ratings(table)

    def predict_break_factors(self, table: pd.DataFrame) -> FloatArray:
        return np.ones(len(table))


def plan_with_solver(problem: PlanningProblem, rating_model: RatingModel) -> Plan:
    return apply_edits(
        problem.plan, (change.edit for change in plan_week(problem, rating_model).changes)
    )


def plan_greedily(problem: PlanningProblem, rating_model: RatingModel) -> Plan:
    """Give open slots, then single programmes, their best alternative, up to the change cap."""
    changeable_minutes = build_measured_mask(problem).sum() * problem.rules.max_change / 100

    def find_best_alternative(slot: Airing) -> list[SlotAlternative]:
        return AlternativeRanker(problem).rank_alternatives(slot, rating_model)[:1]

    singles = [
        a for a in problem.airings if a.title and not a.run and problem.get_hold(a.title) == "free"
    ]
    singles.sort(
        key=lambda slot: -sum(alternative.gain for alternative in find_best_alternative(slot))
    )
    for airing_id in [a.id for a in (*(a for a in problem.airings if not a.title), *singles)]:
        (slot,) = problem.plan.find_airings({airing_id})
        changed_minutes = slot.minutes * bool(slot.title)
        if slot.title and slot not in singles:
            continue
        for alternative in find_best_alternative(slot):
            if alternative.gain > 0 and changed_minutes <= changeable_minutes:
                changeable_minutes -= changed_minutes
                problem = replace(
                    problem,
                    plan=renumber_episodes(alternative.apply_to(problem.plan), problem.catalogue),
                )
    return problem.plan


def plan_by_demand_balance(project: Project, forecaster: Forecaster, week: date) -> Plan:
    for timetable in compute_demand_balance(project, forecaster, [week])[0]:
        for balance in timetable.slots:
            if balance.offer and not balance.offer.is_current:
                project = apply_offer(project, balance, balance.offer)
    return project.plan


def evaluate_methods(seed: int) -> dict[str, float]:
    """Return each method's true mean rating for the week, and the planner's projected mean."""
    project = build_demo_project(seed, today=TODAY)
    ground_truth = build_ground_truth(seed, today=TODAY)
    forecaster = train_forecaster(project.dataset, project.expert_settings)
    week = get_first_full_week(project)
    problem = build_planning_problem(project, week)
    rating_model = ForecasterAdapter(project, forecaster)
    plans = {
        "draft": project.plan,
        "ours": plan_with_solver(problem, rating_model),
        "oracle": plan_with_solver(problem, OracleRatingModel(ground_truth)),
        "greedy": plan_greedily(problem, rating_model),
        "balance": plan_by_demand_balance(project, forecaster, week),
    }
    week_forecasts = {
        name: create_week_forecast(project.replace_plan(p), forecaster, week)
        for name, p in plans.items()
    }
    means = {
        name: np.nan_to_num(ground_truth.compute_schedule_ratings(week_view.table))
        @ week_view.table["minutes"]
        / MINUTES_PER_WEEK
        for name, week_view in week_forecasts.items()
    }
    return means | {
        "projected": np.nansum(week_forecasts["ours"].minute_ratings) / MINUTES_PER_WEEK
    }


def measure_quality() -> Iterator[Measurement]:
    means = pd.DataFrame(map(evaluate_methods, _SEEDS))
    gains = means.sub(means["draft"], axis=0)
    gain_shares, seed_shares = gains.sum() / gains["oracle"].sum(), gains["ours"] / gains["oracle"]
    yield Measurement(
        f"True gain on the draft's mean rating, over {len(means)} seeds",
        f"{gains['ours'].sum() / means['draft'].sum():+.1%}",
        f"knowing the truth: {gains['oracle'].sum() / means['draft'].sum():+.1%}",
    )
    yield Measurement(
        "Share of the gain that knowing the truth wins",
        f"{gain_shares['ours']:.0%} (by seed, {seed_shares.min():.0%} to {seed_shares.max():.0%})",
        f"greedy fill: {gain_shares['greedy']:.0%}; Balance demand: {gain_shares['balance']:.0%}",
    )
    error = means["projected"] / means["ours"] - 1
    yield Measurement(
        "Projected weekly mean against the true one",
        f"{error.mean():+.1%} (by seed, {error.min():+.1%} to {error.max():+.1%})",
        "goal: within 5%",
    )
