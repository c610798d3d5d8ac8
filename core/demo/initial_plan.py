"""The edits that the demo project's plan starts with."""

from dataclasses import replace
from datetime import datetime

import pandas as pd

from daypart.core.demo.market import SimulatedMarket
from daypart.core.project.project import Project
from daypart.core.schedule.episode_numbering import queue_successor
from daypart.core.schedule.plan import Airing

_DRAFT_WEEKS = 4
_LIVE_TITLE = "Saturday Match Live"


def get_intended_titles(market: SimulatedMarket) -> dict[datetime, str]:
    """Map each start time in the first `_DRAFT_WEEKS` weeks to its simulated title."""
    future = market.future_schedules[0]
    draft_rows = future[
        future["start"] < future["start"].iloc[0] + pd.Timedelta(weeks=_DRAFT_WEEKS)
    ]
    return dict(zip(draft_rows["start"].dt.to_pydatetime(), draft_rows["title"], strict=True))


def apply_initial_plan(project: Project, market: SimulatedMarket) -> Project:
    """Place the films, lock the live match, and queue a successor for every run except the daily
    serial.
    """
    intended_titles = get_intended_titles(market)
    films = {
        start: Airing(start, film.minutes, title, premiere=False)
        for start, title in intended_titles.items()
        if (film := market.programmes[title]).genre == "Film"
    }
    baseline_airings = project.plan.airings
    matches = [
        replace(candidate, live=True, locked=True)
        for candidate in baseline_airings
        if candidate.title == _LIVE_TITLE
    ]
    replaced_ids = [airing.id for airing in baseline_airings if airing.start in films]
    project = project.replace_plan(
        project.plan.replace_airings(put=[*matches, *films.values()], remove=replaced_ids)
    )
    successors: dict[str, str] = {}
    for airing in project.plan.airings:
        if airing.run and not airing.title and airing.start in intended_titles:
            successors.setdefault(airing.run, intended_titles[airing.start])
    plan = project.plan
    for run, title in successors.items():
        if market.programmes[title].pool != "serial":
            plan = queue_successor(plan, run, title)
    return project.replace_plan(plan)
