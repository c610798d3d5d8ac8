from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import pytest
from evening_channel import create_evening_project, format_day, get_airing
from fixed_forecaster import FixedForecaster
from history_builders import MONDAY, make_datetime
from hypothesis import given, settings
from hypothesis import strategies as st

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import MINUTE, BroadcastClock
from daypart.core.schedule.edits.airing_edits import move_airings, resize_airings, set_locked
from daypart.core.schedule.edits.overrun import create_insert, create_overrun, list_recoveries
from daypart.core.schedule.edits.placement import apply_placement
from daypart.core.schedule.edits.specials import create_special
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rules import Junction
from daypart.core.schedule.stale_repeats import find_stale_repeats
from daypart.core.services.overrun_recovery import RecoveryPlanner
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.recovery_text import describe_recovery, format_recovery_name

PROJECT = create_evening_project()
MIDNIGHT_CLOCK = BroadcastClock(day_start=0)


def get_recoveries(project, disruption):
    recoveries = RecoveryPlanner(project, None, disruption).recoveries
    return {format_recovery_name(r, project.channel.clock): r for r in recoveries}


def format_result(project, recovery, day=0):
    return format_day(project.replace_plan(recovery.plan), day)


def create_hourly_project():
    """Return a channel with no gap, whose day starts at midnight, and a special on Monday."""
    airings = [
        Airing(make_datetime(0, "12:00") + timedelta(hours=hour), 60, f"Show {hour + 12}")
        for hour in range(48)
    ]
    airings[8] = replace(airings[8], title="Match", locked=True, live=True)
    plan = Plan(MONDAY, MONDAY + timedelta(13)).replace_airings(put=airings)
    return create_evening_project(clock=MIDNIGHT_CLOCK).replace_plan(plan)


def test_overrun_lists_each_recovery_with_its_time():
    recoveries = get_recoveries(PROJECT, create_overrun(get_airing(PROJECT, 0, "19:00"), 25))
    assert {name: f"{r.on_schedule_at:%H:%M}" for name, r in recoveries.items()} == {
        "Drop Harbour (20:00)": "21:00",
        "Push to 21:00: shorten Harbour (20:00)": "21:00",
        "Drop Late Talk (21:00)": "22:00",
        "Shorten Late Talk (21:00)": "22:00",
        "Start what follows later": "22:25",
        "Shorten 2 programmes": "22:05",
    }
    assert format_result(PROJECT, recoveries["Shorten Late Talk (21:00)"]) == [
        "19:00–20:25 News",
        "20:25–21:25 Harbour 12",
        "21:25–22:00 Late Talk",
    ]
    assert recoveries["Drop Harbour (20:00)"].open_minutes == 35


def test_dropped_episode_moves_to_next_slot():
    planner = RecoveryPlanner(PROJECT, None, create_overrun(get_airing(PROJECT, 0, "19:00"), 25))
    recovery = planner.recoveries[0]
    evaluation = planner.evaluate_recovery(recovery)
    assert [a.episode for a in evaluation.plan.airings if a.episode] == list(range(12, 25))
    assert describe_recovery(PROJECT, recovery, evaluation) == [
        "Dropped: Harbour (20:00).",
        "It leaves 35 min open.",
        "Harbour episode 12 moves to Tue 20:00, and the later episodes and their repeats follow.",
    ]


def test_interrupted_episode_resumes_after_insert():
    recoveries = get_recoveries(PROJECT, create_insert("Flash", make_datetime(0, "20:15"), 10))
    recovery = recoveries["Start what follows later"]
    assert format_result(PROJECT, recovery)[1:] == [
        "20:00–20:15 Harbour 12",
        "20:15–20:25 Flash",
        "20:25–21:10 Harbour 12",
        "21:10–22:10 Late Talk",
    ]
    assert format_result(PROJECT, recovery, 1) == format_day(PROJECT, 1)
    assert "Drop the rest of Harbour" in recoveries


def test_recoveries_use_junction_rule_and_next_day():
    project = create_hourly_project()
    project = replace(project, rules=replace(project.rules, junctions=(Junction(23 * 60),)))
    recoveries = get_recoveries(project, create_overrun(get_airing(project, 0, "20:00"), 25))
    assert format_result(project, recoveries["Push to 23:00: shorten Show 22 (22:00)"])[-3:] == [
        "21:25–22:25 Show 21",
        "22:25–23:00 Show 22",
        "23:00–00:00 Show 23",
    ]
    run_on = recoveries["Run on into the next day: shorten Show 24 (00:00)"]
    assert format_result(project, run_on)[-1] == "23:25–00:25 Show 23"
    assert format_result(project, run_on, 1)[:2] == ["00:25–01:00 Show 24", "01:00–02:00 Show 25"]


def test_overrun_into_locked_airing_is_rejected():
    project = PROJECT.replace_plan(
        set_locked(PROJECT.plan, [get_airing(PROJECT, 0, "20:00")], True)
    )
    with pytest.raises(DaypartError, match="Harbour on Mon at 20:00 is locked"):
        get_recoveries(project, create_overrun(get_airing(project, 0, "19:00"), 5))


def compute_title_ratings(table):
    """Return a fixed rating for each title, and double that in a slot of over an hour."""
    ratings = {"News": 10.0, "Harbour": 40.0, "Late Talk": 4.0, "Quiz": 1.0}
    return table["title"].map(ratings) * (1 + (table["minutes"] > 60))


def test_cost_counts_open_and_unmeasured_minutes_as_no_audience():
    disruption = create_overrun(get_airing(PROJECT, 0, "19:00"), 30)
    planner = RecoveryPlanner(PROJECT, FixedForecaster(compute_title_ratings), disruption)
    evaluations = {
        format_recovery_name(recovery, PROJECT.channel.clock): planner.evaluate_recovery(recovery)
        for recovery in planner.recoveries
    }
    assert evaluations["Drop Harbour (20:00)"].rating_change == pytest.approx((300 - 2400) / 180)
    assert evaluations["Shorten Late Talk (21:00)"].rating_change == pytest.approx(
        (300 - 120) / 180
    )
    delayed = evaluations["Start what follows later"]
    assert delayed.rating_change == pytest.approx((300 - 120) / 180)
    assert delayed.unmeasured_minutes == 30
    assert evaluations["Shorten Late Talk (21:00)"].new_problems == (
        "Late Talk runs 50 minutes, and its slot has 30",
    )


@settings(max_examples=120)
@given(
    st.lists(
        st.tuples(st.integers(5, 150), st.sampled_from("TTTTTTTTOGL")), min_size=4, max_size=25
    ),
    st.integers(1, 200),
    st.none() | st.integers(0, 200),
)
def test_every_recovery_is_valid_and_on_schedule_when_stated(slots, minutes, insert_offset):
    airings, start = [Airing(make_datetime(0, "18:00"), 60, "First")], make_datetime(0, "19:00")
    for index, (length, kind) in enumerate(slots):
        if kind != "G":
            airings.append(Airing(start, length, f"T{index}" * (kind != "O"), locked=kind == "L"))
        start += length * MINUTE
    plan = Plan(MONDAY, MONDAY + timedelta(6)).replace_airings(put=airings)
    disruption = create_overrun(plan.airings[0], minutes)
    if insert_offset is not None:
        disruption = create_insert("Flash", airings[0].start + insert_offset * MINUTE, minutes)
    cause, locked = disruption.airing, [a for a in plan.airings if a.locked]
    if any(a.start < cause.end and a.end > cause.start for a in locked):
        with pytest.raises(DaypartError, match="is locked"):
            list_recoveries(plan, disruption, MIDNIGHT_CLOCK, {})
        return
    recoveries = list_recoveries(plan, disruption, MIDNIGHT_CLOCK, {}, [Junction(22 * 60)])
    assert recoveries
    for recovery in recoveries:
        result = recovery.plan.airings
        assert all(earlier.end <= later.start for earlier, later in pairwise(result))
        assert set(locked) <= set(result)
        assert (cause.start, cause.end) in {(a.start, a.end) for a in result}
        old_tail, new_tail = (
            [a for a in side if a.title and a.end > recovery.on_schedule_at]
            for side in (plan.airings, result)
        )
        assert new_tail == old_tail
        old_minutes, new_minutes = (
            sum(a.minutes for a in side if a.title) for side in (plan.airings, result)
        )
        assert old_minutes + minutes - new_minutes == sum(c.lost_minutes for c in recovery.changes)


def test_lengthened_special_pushes_into_next_day():
    project = create_hourly_project()
    match = get_airing(project, 0, "20:00")
    plan = apply_placement(project.plan, resize_airings([match], end=30), MIDNIGHT_CLOCK, "push")
    pushed = project.replace_plan(plan)
    assert format_day(pushed, 0)[-4::3] == ["20:00–21:30 Match", "23:30–00:30 Show 23"]
    assert format_day(pushed, 1)[4:7] == [
        "04:30–05:30 Show 28",
        "05:30–06:00 Show 29",
        "06:00–07:00 Show 30",
    ]
    with pytest.raises(DaypartError, match="Match on Mon at 20:00 is locked"):
        apply_placement(project.plan, move_airings([match], 0, 30), MIDNIGHT_CLOCK, "push")


def create_repeats_project():
    """Return a channel with two episodes on weekday evenings, repeated every morning."""
    airings = [
        Airing(make_datetime(day, time), 60, "Harbour", run="serial", lag=lag)
        for day in range(35)
        for time, lag in (("09:00", 1), ("10:00", 0), ("19:00", None), ("20:00", None))
        if (day > 0 if lag is not None else day % 7 < 5)
    ]
    catalogue = PROJECT.catalogue | {"Harbour": replace(PROJECT.catalogue["Harbour"], episodes=99)}
    plan = replace(PROJECT.plan, airings=()).replace_airings(put=airings)
    return replace(PROJECT, catalogue=catalogue).replace_plan(plan)


@pytest.mark.parametrize(
    ("start_time", "minutes", "expected"),
    [("19:00", 120, ["Thu 09:00", "Thu 10:00"]), ("20:00", 60, ["Thu 09:00"]), ("22:00", 60, [])],
)
def test_repeats_of_displaced_premiere_are_flagged(start_time, minutes, expected):
    project = create_repeats_project()
    special = create_special("Match", make_datetime(2, start_time), minutes)
    project = project.replace_plan(apply_placement(project.plan, special, project.channel.clock))
    weeks = [WeekForecast(project, None, MONDAY + timedelta(weeks=n)) for n in range(5)]
    flagged = [p for week in weeks for p in week.problems if p.kind == "stale_repeat"]
    assert [f"{problem.start:%a %H:%M}" for problem in flagged] == expected


@pytest.mark.parametrize(("opens_spare_repeats", "expected_episode"), [(False, 15), (True, None)])
def test_repeats_follow_a_dropped_premiere(opens_spare_repeats, expected_episode):
    project = create_repeats_project()
    disruption = create_insert("Match", make_datetime(2, "19:00"), 60)
    planner = RecoveryPlanner(project, None, disruption, opens_spare_repeats=opens_spare_repeats)
    evaluation = planner.evaluate_recovery(planner.recoveries[0])
    repeats = evaluation.plan.get_airings_between(
        make_datetime(3, "09:00"), make_datetime(3, "11:00")
    )
    assert [airing.episode for airing in repeats] == [expected_episode, 16]
    assert evaluation.spare_repeats == repeats[:1]
    assert evaluation.new_problems == ()


def test_regular_repeats_are_not_flagged(small_project):
    plan, clock = small_project.plan, small_project.channel.clock
    assert any(airing.lag is not None for airing in plan.airings)
    assert not list(find_stale_repeats(plan, clock.get_day_span(plan.first_day, 91), clock))
