"""Demand balancing for weeks of a project's current plan."""

from collections.abc import Sequence
from datetime import date
from itertools import cycle
from typing import TYPE_CHECKING

from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.planning.demand_balance import (
    BalancedTimetable,
    ProgrammeOffer,
    SlotBalance,
    balance_demand,
)
from daypart.core.planning.slot_assessment import SlotAssessor
from daypart.core.project.project import Project
from daypart.core.schedule.edits.airing_edits import retitle_airings
from daypart.core.services.planning import ForecasterAdapter, build_planning_problem

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster


def create_slot_assessor(project: Project, forecaster: Forecaster, week: date) -> SlotAssessor:
    return SlotAssessor(
        build_planning_problem(project, week),
        forecaster.knowledge_base,
        project.expert_settings,
        ForecasterAdapter(project, forecaster),
        forecaster.gain_scale,
    )


def compute_demand_balance(
    project: Project,
    forecaster: Forecaster,
    weeks: Sequence[date],
    *,
    job: JobContext = SILENT_JOB,
) -> list[list[BalancedTimetable]]:
    """Return the balanced Weekday and Weekend timetables of each of `weeks`."""
    timetables = []
    for week in weeks:
        job.raise_if_cancelled()
        timetables.append(balance_demand(create_slot_assessor(project, forecaster, week)))
    return timetables


def apply_offer(project: Project, balance: SlotBalance, offer: ProgrammeOffer) -> Project:
    """Return `project` with the titles of `offer` on every day of the slot."""
    plan = project.plan
    for airing, title in zip(balance.slot.airings, cycle(offer.titles)):
        plan = retitle_airings(plan, [airing], title)
    return project.replace_plan(plan)
