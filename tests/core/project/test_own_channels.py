from dataclasses import fields, replace
from datetime import timedelta
from random import Random

import pytest
import random_channels
from history_builders import (
    import_rows,
    list_day_airings,
    make_datetime,
    make_evening_history,
    make_history_row,
)
from reference_checker import list_minutes

from daypart.core.errors import DaypartError
from daypart.core.project.catalogue_edits import edit_titles, remove_titles
from daypart.core.project.channel_edits import (
    apply_channel_settings,
    choose_channel,
    remove_channel,
)
from daypart.core.project.channel_schedule import ChannelSchedule
from daypart.core.project.project import Project
from daypart.core.project.scenario_edits import duplicate_scenario
from daypart.core.project.workbook_edits import WorkbookEdits, apply_workbook_edits
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.workspace import Workspace

SHARED_FIELDS = {
    "aliases",
    "competitor_edits",
    "estimates",
    "title_joins",
    "batches",
    "catalogue",
    "default_channel_name",
    "import_notes",
    "imports",
    "layouts",
    "other_channels",
}


def make_two_channel_history(day_count, first_day=0):
    return make_evening_history(day_count, first_day) + [
        make_history_row(day, "19:00", 30, "Cartoon", channel="Kids")
        for day in range(first_day, first_day + day_count)
    ]


def add_airing(project, day, clock_time, title):
    airing = Airing(make_datetime(day, clock_time), 30, title)
    return project.replace_plan(project.plan.replace_airings(put=[airing]))


@pytest.fixture(scope="module")
def single_channel_project():
    project = duplicate_scenario(import_rows(make_two_channel_history(21)), "Autumn")
    project = replace(project, rules=replace(project.rules, budget=100.0))
    return add_airing(project, 30, "22:00", "Quiz")


@pytest.fixture(scope="module")
def project(single_channel_project):
    """The channel Kids is shown, and One is the other own channel."""
    return choose_channel(single_channel_project, "Kids")


def test_every_field_is_declared_shared_or_per_channel():
    channel_fields = {field.name for field in fields(ChannelSchedule)}
    assert {field.name for field in fields(Project)} - channel_fields == SHARED_FIELDS


def test_switching_channel_loses_nothing(single_channel_project, project, tmp_path):
    assert (list(project.scenarios), project.rules.budget) == (["Main plan"], None)
    Workspace.create_file(tmp_path / "two.daypart", project).close()
    workspace = Workspace(tmp_path / "two.daypart")
    workspace.close()
    restored = choose_channel(workspace.project, "One")
    assert restored.get_channel_fields() == single_channel_project.get_channel_fields()
    assert choose_channel(restored, "Kids") == project


def test_import_reaches_every_own_channel_whichever_is_shown(project):
    rows = make_two_channel_history(7, first_day=21)
    later = import_rows(rows, project)
    assert [own.plan.first_day for own in later.own_channels] == [
        make_datetime(28, "12:00").date()
    ] * 2
    assert list_day_airings(later.switch_channel("One"), 30)[-1] == ("22:00", "Quiz", None)
    assert import_rows(rows, project.switch_channel("One")) == later.switch_channel("One")


def test_title_edits_reach_a_channel_that_is_not_shown(project):
    renamed = edit_titles(project, ["Quiz"], {"name": "Brainbox"}).switch_channel("One")
    assert list_day_airings(renamed, 30)[-1] == ("22:00", "Brainbox", None)
    shortened = edit_titles(project, ["Harbour"], {"episodes": 16}).switch_channel("One")
    assert list_day_airings(shortened, 22)[-1] == ("20:00", "Successor needed", None)
    with pytest.raises(DaypartError, match=r"“Quiz” is scheduled in .* on One"):
        remove_titles(project, ["Quiz"])


def test_removing_a_channel_removes_only_its_unedited_titles(single_channel_project, project):
    assert remove_channel(project) == single_channel_project
    edited = edit_titles(project, ["Cartoon"], {"genre": "Children"})
    assert remove_channel(edited).catalogue["Cartoon"].genre == "Children"
    with pytest.raises(DaypartError, match="at least one channel"):
        remove_channel(single_channel_project)


def test_two_own_channels_cannot_share_a_name(project):
    with pytest.raises(DaypartError, match="already schedules a channel called One"):
        apply_channel_settings(project, replace(project.channel, name="One"))


def test_title_on_two_channels_at_once_is_flagged_on_both(project):
    """Compare with a minute-by-minute count, over 200 random airings across a week boundary."""
    random, flagged_count = Random(1), 0
    for _ in range(100):
        edited = project
        for name in ("One", "Kids"):
            start = make_datetime(34, "23:00") + timedelta(minutes=random.randrange(0, 600, 30))
            airing = Airing(start, random.choice([30, 240]), random.choice(["A", "A", "B"]))
            edited = edited.switch_channel(name)
            edited = edited.replace_plan(edited.plan.replace_airings(put=[airing]))
        views = list(edited.iterate_channel_views())
        pair = [next(a for a in view.plan.airings if a.title in ("A", "B")) for view in views]
        first, second = ({(a.title, minute) for minute in list_minutes(a)} for a in pair)
        for view, airing in zip(views, pair, strict=True):
            day = view.channel.clock.get_broadcast_day(airing.start)
            problems = create_week_forecast(view, None, day).problems
            flagged_ids = [p.airing_ids for p in problems if p.kind == "simulcast"]
            assert flagged_ids == [(airing.id,)] * bool(first & second)
            flagged_count += len(flagged_ids)
    assert flagged_count > 20


def test_planner_adds_no_title_on_a_day_when_another_own_channel_has_it():
    titles = [Title("Heist", 60), Title("Picnic", 60)]
    other_plan = Plan(airings=(Airing(random_channels.make_datetime(0, 1230), 60, "Heist"),))
    model = random_channels.FakeRatingModel({"Heist": 9, "Picnic": 1}, varies_by_hour=False)
    for other_plans, expected in (((), "Heist"), ((other_plan,), "Picnic")):
        problem = random_channels.create_problem(
            [], titles, hours=(1200, 1260), days=[0], other_plans=other_plans
        )
        _, plan = random_channels.plan_and_apply(problem, model)
        assert [airing.title for airing in plan.airings] == [expected]


def test_airing_on_a_partly_rated_day_is_counted_once(project):
    project = import_rows([make_history_row(21, "10:02", 57, "Heist")], project)
    project = add_airing(project.switch_channel("One"), 21, "10:00", "Heist")
    project = add_airing(project.switch_channel("Kids"), 21, "10:00", "Heist")
    transmissions = project.ledger.get_transmissions("Heist")
    assert [(t.channel, t.is_planned) for t in transmissions] == [("Kids", True), ("One", False)]


def test_edited_workbook_goes_to_its_own_channel(project):
    match = Airing(make_datetime(28, "20:00"), 60, "Quiz")
    edits = WorkbookEdits("One", project.channel.clock, (match.start.date(),), (match,), {}, 1)
    edited = apply_workbook_edits(project, edits)
    assert list_day_airings(edited, 28) == [("20:00", "Quiz", None)]
    assert edited.other_channels["Kids"].plan == project.plan
