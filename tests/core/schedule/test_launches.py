"""Moving a launch, and pre-empting a series' slots."""

from dataclasses import replace
from datetime import timedelta

import pytest
from evening_channel import create_evening_project, get_airing
from history_builders import make_datetime
from hypothesis import given, settings
from hypothesis import strategies as st

from daypart.core.errors import DaypartError
from daypart.core.project.horizon_edits import set_horizon
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits.launches import (
    describe_lost_episodes,
    find_launch_ids,
    move_launch,
    preempt_airings,
)
from daypart.core.schedule.episode_numbering import queue_successor
from daypart.core.schedule.plan import Airing, Run

WEEKDAYS = [day for day in range(35) if day % 7 < 5]


def create_project_with_repeats():
    """Orchard follows Harbour on day 17, and each episode repeats at 14:00 on the next weekday."""
    project = create_evening_project()
    repeats = [Airing(make_datetime(day, "14:00"), 60, "", run="serial", lag=0) for day in WEEKDAYS]
    plan = queue_successor(project.plan, "serial", "Orchard").replace_airings(put=repeats[1:])
    return project.replace_plan(plan)


def list_episodes(project, clock_time, days=WEEKDAYS):
    return [((a := get_airing(project, day, clock_time)).title, a.episode) for day in days]


def move_orchard(project, day):
    launch = next(a for a in project.plan.airings if a.title == "Orchard")
    start = make_datetime(day, "20:00")
    return project.replace_plan(move_launch(project.plan, launch, start, project.channel.clock))


@settings(max_examples=30)
@given(st.lists(st.sampled_from(WEEKDAYS), min_size=1, max_size=4))
def test_plan_depends_only_on_the_last_launch_day(launch_days):
    project = create_project_with_repeats()
    for day in launch_days:
        project = move_orchard(project, day)
    index = WEEKDAYS.index(launch_days[-1])
    episodes = list_episodes(project, "20:00")
    assert episodes[index:] == [("Orchard", n + 1) for n in range(len(WEEKDAYS) - index)]
    if WEEKDAYS[0] not in launch_days:
        harbour = [("Harbour", n) for n in range(12, 25)] + [("", None)] * len(WEEKDAYS)
        assert episodes[:index] == harbour[:index]
    assert list_episodes(project, "14:00", WEEKDAYS[1:]) == episodes[:-1]


def test_earlier_launch_names_the_lost_episodes():
    project = create_project_with_repeats()
    launch = get_airing(project, 17, "20:00")
    moved = move_orchard(project, 14)
    assert describe_lost_episodes(project.plan, moved.plan, launch) == "Harbour loses 3 episodes."
    assert describe_lost_episodes(project.plan, move_orchard(project, 21).plan, launch) == ""


def test_launch_without_a_predecessor_takes_the_earlier_slots():
    project = create_evening_project()
    slots = [get_airing(project, day, "21:00").replace_title("Orchard") for day in (15, 22, 29)]
    project = project.replace_plan(project.plan.replace_airings(put=slots))
    launch, clock = get_airing(project, 15, "21:00"), project.channel.clock
    moved = project.replace_plan(
        move_launch(project.plan, launch, make_datetime(1, "21:00"), clock)
    )
    assert list_episodes(moved, "21:00", [1, 8, 15]) == [("Orchard", n) for n in (1, 2, 3)]
    assert get_airing(moved, 2, "21:00").title == "Late Talk"


def test_launch_in_the_last_week_leaves_the_series_of_other_days_alone():
    project = create_evening_project()
    slots = [get_airing(project, day, "21:00").replace_title("Orchard") for day in (2, 9, 30)]
    project = project.replace_plan(project.plan.replace_airings(put=slots))
    launch = replace(get_airing(project, 31, "21:00"), run="new")
    plan = replace(project.plan, runs=project.plan.runs | {"new": Run(("Harbour",))})
    project = project.replace_plan(plan.replace_airings(put=[launch]))
    launch, clock = get_airing(project, 31, "21:00"), project.channel.clock
    moved = project.replace_plan(
        move_launch(project.plan, launch, make_datetime(24, "21:00"), clock)
    )
    assert list_episodes(moved, "21:00", [24, 30, 31]) == [
        ("Harbour", 1),
        ("Orchard", 3),
        ("Harbour", 2),
    ]


def test_launch_cannot_displace_a_locked_airing():
    project = create_project_with_repeats()
    locked = replace(get_airing(project, 15, "20:00"), locked=True)
    project = project.replace_plan(project.plan.replace_airings(put=[locked]))
    assert find_launch_ids(project.plan) >= {get_airing(project, 17, "20:00").id}
    with pytest.raises(DaypartError, match="is locked"):
        move_orchard(project, 14)


def test_moved_launch_keeps_its_slots_in_a_longer_plan(small_project):
    key = next(a.run for a in small_project.plan.airings if a.run and not a.title)
    soap = Title("Long Soap", 30, episodes=400, next_episode=1)
    project = replace(small_project, catalogue=small_project.catalogue | {soap.name: soap})
    project = project.replace_plan(queue_successor(project.plan, key, soap.name))
    launch = next(airing for airing in project.plan.airings if airing.title == soap.name)
    start, clock = launch.start + timedelta(7), project.channel.clock
    moved = set_horizon(project.replace_plan(move_launch(project.plan, launch, start, clock)), 16)
    actual, unmoved = (
        [a.start for a in plan.airings if a.title == soap.name and a.lag is None]
        for plan in (moved.plan, set_horizon(project, 16).plan)
    )
    assert actual == [slot_start for slot_start in unmoved if slot_start >= start]


def test_preempted_episodes_slide_and_their_repeats_are_opened():
    project = create_project_with_repeats()
    week = [get_airing(project, day, "20:00") for day in range(7, 12)]
    project = project.replace_plan(preempt_airings(project.plan, week, "Cup"))
    assert list_episodes(project, "20:00", [4, 7, 14]) == [
        ("Harbour", 16),
        ("Cup", None),
        ("Harbour", 17),
    ]
    assert list_episodes(project, "14:00", [7, 8, 14, 15]) == [
        ("Harbour", 16),
        ("", None),
        ("", None),
        ("Harbour", 17),
    ]
