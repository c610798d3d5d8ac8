"""Editing and time faults that users of other scheduling tools have reported."""

from dataclasses import replace
from datetime import date, timedelta

import pytest
from evening_channel import create_evening_project, format_day, get_airing
from history_builders import MONDAY, make_datetime

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK, BroadcastClock
from daypart.core.schedule.edits import airing_edits, clipboard, series
from daypart.core.schedule.edits.placement import apply_placement
from daypart.core.schedule.edits.replication import copy_days, create_strip, list_strip_days
from daypart.core.schedule.edits.specials import create_special, restore_regular
from daypart.core.schedule.edits.templates import apply_template, create_template
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.timetable import build_day_column
from daypart.core.services.edit_evaluation import get_drop_error
from daypart.core.services.week_forecast import create_week_forecast

PROJECT = create_evening_project()
CLOCK = PROJECT.channel.clock


def get_day(number):
    return MONDAY + timedelta(number)


def apply_to_project(placement, project=PROJECT):
    return project.replace_plan(apply_placement(project.plan, placement, project.channel.clock))


def list_episodes(project, title):
    return [a.episode for a in project.plan.airings if a.title == title]


def test_airing_before_day_start_belongs_to_previous_day_and_week():
    after = apply_to_project(
        airing_edits.place_title("Quiz", [get_day(6)], CLOCK.wrap_minute(3 * 60 + 15), 30)
    )
    airing = get_airing(after, 7, "03:15")
    assert (
        build_day_column(after.plan.airings, CLOCK, get_day(6)).slots[-1].typical_airing == airing
    )
    assert airing in create_week_forecast(after, None, MONDAY).airings
    assert airing not in create_week_forecast(after, None, get_day(7)).airings


def test_a_pasted_hour_past_24_is_the_next_morning_of_the_same_broadcast_day():
    monday = build_day_column((), CLOCK, MONDAY)
    pasted = clipboard.paste_text("25:30\tQuiz", [monday], (0, 600), 30, PROJECT.channel, {})
    assert [airing.start for airing in pasted.airings] == [make_datetime(1, "01:30")]
    assert format_day(apply_to_project(pasted), 0)[-1] == "01:30–02:00 Quiz"


@pytest.mark.parametrize(
    ("change_day", "hours"), [(date(2027, 3, 27), 23), (date(2027, 10, 30), 25)]
)
def test_a_week_copied_over_a_clock_change_keeps_its_times_and_every_airing(change_day, hours):
    clock = BroadcastClock("Europe/Brussels")
    week = clock.get_week_start(change_day) - timedelta(7)
    days = clock.get_week_days(week)
    hourly = [
        Airing(clock.to_datetime(week_day, minute), 60, "News" if minute == 19 * 60 else "Quiz")
        for week_day in days
        for minute in range(360, 360 + MINUTES_PER_DAY, 60)
    ]
    plan = Plan(week, week + timedelta(13)).replace_airings(put=hourly)
    plan = copy_days(plan, week, 7, [week + timedelta(7)], clock)
    assert clock.get_elapsed_minutes(*clock.get_day_span(change_day)) == hours * 60
    assert len(plan.airings) == 14 * 24
    assert [f"{a.start:%H:%M}" for a in plan.airings if a.title == "News"] == ["19:00"] * 14


@pytest.mark.parametrize(
    ("start", "allowed"), [("23:30", True), ("21:30", False), ("04:00", False)]
)
def test_window_across_midnight_must_contain_whole_airing(start, allowed):
    project = create_evening_project(measured=((0, MINUTES_PER_WEEK),))
    error_message = get_drop_error(project, Airing(make_datetime(1, start), 120, "Night Film"))
    assert error_message == ("" if allowed else "Night Film may air only 22:00–05:30")


def test_a_template_fills_the_week_it_is_applied_to_and_no_other():
    changed = apply_to_project(airing_edits.place_title("Comedy", [get_day(1)], 21 * 60, 90))
    template = create_template(changed.plan, MONDAY, CLOCK)
    after = PROJECT.replace_plan(apply_template(PROJECT.plan, template, get_day(28), CLOCK))
    assert format_day(after, 29)[-1] == "21:00–22:30 Comedy"
    assert [format_day(after, n) for n in range(28)] == [format_day(PROJECT, n) for n in range(28)]


def test_a_strip_launched_on_a_wednesday_counts_in_order_across_the_weekend():
    project = apply_to_project(airing_edits.place_title("Orchard", [get_day(2)], 21 * 60, 60))
    days = list_strip_days(project.plan, get_day(2), range(5), 3)
    project = apply_to_project(
        create_strip(project.plan, [get_airing(project, 2, "21:00")], days, CLOCK), project
    )
    assert [get_airing(project, n, "21:00").episode for n in (2, 3, 4, 5, 7)] == [1, 2, 3, None, 4]
    assert list_episodes(project, "Orchard") == list(range(1, 16))


def test_a_week_that_is_emptied_and_filled_again_has_the_same_episodes():
    week = PROJECT.plan.get_airings_between(*CLOCK.get_day_span(MONDAY, 7))
    emptied = PROJECT.replace_plan(airing_edits.delete_airings(PROJECT.plan, week))
    assert get_airing(emptied, 7, "20:00").episode == 12
    refilled = emptied.replace_plan(copy_days(emptied.plan, get_day(7), 7, [MONDAY], CLOCK))
    assert list_episodes(refilled, "Harbour") == list_episodes(PROJECT, "Harbour")
    assert refilled.catalogue == PROJECT.catalogue


def test_a_morning_repeat_shows_an_episode_that_has_had_its_premiere():
    project = apply_to_project(
        airing_edits.place_title("Harbour", [get_day(1), get_day(2)], 10 * 60, 60)
    )
    mornings = [get_airing(project, n, "10:00") for n in (1, 2)]
    project = project.replace_plan(series.mark_repeat(project.plan, mornings, True))
    assert list_episodes(project, "Harbour")[:5] == [12, 12, 13, 13, 14]
    assert [get_airing(project, n, "10:00").premiere for n in (1, 2)] == [False, False]


def test_after_a_finale_the_slot_is_open_or_has_its_successor():
    assert format_day(PROJECT, 16)[1] == "20:00–21:00 Harbour 24"
    assert format_day(PROJECT, 17)[1] == "20:00–21:00 Successor needed"
    queued = PROJECT.replace_plan(
        series.add_successor(PROJECT.plan, "serial", "Orchard", PROJECT.catalogue)
    )
    assert format_day(queued, 17)[1] == "20:00–21:00 Orchard 1"
    assert max(list_episodes(queued, "Harbour")) == 24
    assert queued.replace_plan(series.remove_last_successor(queued.plan, "serial")) == PROJECT


def test_successor_requires_episode_count():
    endless = {**PROJECT.catalogue, "Harbour": replace(PROJECT.catalogue["Harbour"], episodes=None)}
    with pytest.raises(DaypartError, match="no last episode"):
        series.add_successor(PROJECT.plan, "serial", "Orchard", endless)


def test_special_skips_no_episode_and_does_not_change_template():
    doubled = apply_to_project(
        airing_edits.place_title("Harbour", [get_day(1), get_day(8)], 21 * 60, 60)
    )
    after = apply_to_project(create_special("Cup Final", make_datetime(1, "20:00"), 120), doubled)
    assert format_day(after, 1) == ["19:00–20:00 News", "20:00–22:00 Cup Final"]
    assert list_episodes(after, "Harbour") == list(range(12, 25))
    assert create_template(after.plan, MONDAY, CLOCK) == create_template(
        doubled.plan, MONDAY, CLOCK
    )
    restored = after.replace_plan(restore_regular(after.plan, [get_airing(after, 1, "20:00")]))
    assert [format_day(restored, n) for n in range(35)] == [
        format_day(doubled, n) for n in range(35)
    ]


def test_a_special_is_not_copied_to_another_week():
    after = apply_to_project(create_special("Cup Final", make_datetime(1, "19:30"), 120))
    copied = after.replace_plan(copy_days(after.plan, MONDAY, 7, [get_day(7)], CLOCK))
    assert [format_day(copied, n) for n in range(14)] == [format_day(after, n) for n in range(14)]


def test_changing_one_title_changes_nothing_else():
    news = get_airing(PROJECT, 2, "19:00")
    after = PROJECT.replace_plan(airing_edits.retitle_airings(PROJECT.plan, [news], "Quiz"))
    assert set(after.plan.airings) ^ set(PROJECT.plan.airings) == {
        news,
        replace(news, title="Quiz"),
    }


def test_changing_one_episodes_title_moves_no_slot_and_loses_no_episode():
    after = PROJECT.replace_plan(
        airing_edits.retitle_airings(PROJECT.plan, [get_airing(PROJECT, 2, "20:00")], "Quiz")
    )
    slots = [[(a.id, a.start, a.minutes) for a in p.plan.airings] for p in (PROJECT, after)]
    assert slots[0] == slots[1]
    assert format_day(after, 2)[1] == "20:00–21:00 Quiz"
    assert list_episodes(after, "Harbour") == list(range(12, 25))
