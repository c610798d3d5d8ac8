"""The season timeline's rows and bars, and its totals."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from evening_channel import create_evening_project, get_airing
from history_builders import MONDAY, make_datetime
from licensed_titles import create_title

from daypart.core.schedule.edits.placement import apply_placement
from daypart.core.schedule.edits.specials import create_special
from daypart.core.view_models.season_overview import WHOLE_DAY, SeasonFilter, SeasonOverview


def create_overview(project, forecaster=None):
    return SeasonOverview(project, forecaster, SeasonFilter(WHOLE_DAY, includes_minor=True))


def test_rows_are_strips_with_a_bar_per_series_special_and_hole():
    project = create_evening_project()
    special = create_special("Cup", make_datetime(8, "20:15"), 45)
    plan = apply_placement(project.plan, special, project.channel.clock)
    plan = plan.replace_airings(remove={get_airing(project, 3, "21:00").id})
    rows = {row.label: row for row in create_overview(project.replace_plan(plan)).rows}
    assert [(b.label, b.first_cell, b.end_cell) for b in rows["21:00 Daily"].bars] == [
        ("Late Talk", 0, 3),
        ("Nothing scheduled", 3, 4),
        ("Late Talk", 4, 35),
    ]
    assert [(bar.kind, bar.detail, bar.is_finale) for bar in rows["20:00 Mon–Fri"].bars] == [
        ("series", "Ep 12–17", False),
        ("special", "", False),
        ("series", "Ep 18–24", True),
        ("hole", "", False),
    ]
    assert list(rows) == ["19:00 Daily", "20:00 Mon–Fri", "20:00 Sat, Sun", "21:00 Daily"]


def test_back_to_back_slots_of_a_run_share_a_row():
    project = create_evening_project()
    slots = [
        replace(a, run="serial")
        for a in project.plan.airings
        if a.start.hour == 21 and a.start.weekday() < 5
    ]
    (row,) = (
        row
        for row in create_overview(
            project.replace_plan(project.plan.replace_airings(put=slots))
        ).rows
        if row.label == "20:00 Mon–Fri ×2"
    )
    assert [(bar.label, bar.first_cell) for bar in row.bars] == [
        ("Harbour", 0),
        ("Successor needed", 13),
    ]
    assert (row.get_start(13), row.get_first_cell_of_day(13)) == (make_datetime(8, "21:00"), 12)


def test_costs_are_set_against_the_budget_and_lapsing_runs_are_listed():
    project, last_day = create_evening_project(), MONDAY + timedelta(20)
    titles = (
        create_title("News", 50, "News", cost=10),
        create_title("Comedy", 50, "Film", runs=3, cost=500, available_to=last_day),
    )
    film = get_airing(project, 9, "21:00").replace_title("Comedy")
    project = replace(
        project.replace_plan(project.plan.replace_airings(put=[film])),
        catalogue=project.catalogue | {title.name: title for title in titles},
        rules=replace(project.rules, budget=100),
    )
    overview = create_overview(project)
    totals = {row.label: row for row in overview.totals}
    costs = [(cell.value, cell.is_alert) for cell in totals["Cost"].weeks]
    assert costs == [(70, False), (570, True), (70, False), (70, False), (70, False)]
    assert [cell.value for cell in totals["Cost"].months] == [29 * 10 + 500, 6 * 10]
    assert totals["Budget"].overall.value == pytest.approx(500)
    assert [cell.value for cell in totals["Unfilled hours"].weeks] == [0, 0, 2, 5, 5]
    assert overview.summary.endswith("1 licence with runs that lapse, worth 1,000")
    assert [group.text for group in overview.problem_groups] == [
        "The week costs 570, and the budget is 100",
        "Successor needed after Harbour",
    ]
    assert [b.licence_end for row in overview.rows for b in row.bars if b.licence_end] == [last_day]


def test_every_airing_is_in_one_bar_and_ratings_match_the_grid(small_project, small_forecaster):
    overview = create_overview(small_project, small_forecaster)
    ids = [a.id for row in overview.rows for bar in row.bars for a in bar.airings]
    assert sorted(ids) == sorted(airing.id for airing in small_project.plan.airings)
    ratings = [cell.value for cell in overview.totals[0].weeks]
    np.testing.assert_allclose(ratings, [forecast.mean_rating for forecast in overview.forecasts])
