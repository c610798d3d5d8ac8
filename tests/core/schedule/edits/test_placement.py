import pytest
from evening_channel import create_evening_project, format_day, get_airing
from history_builders import MONDAY

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.edits import airing_edits
from daypart.core.schedule.edits.placement import apply_placement, describe_losses

PROJECT = create_evening_project()


def apply_to_project(placement, overlap="replace", project=PROJECT):
    return project.replace_plan(
        apply_placement(project.plan, placement, project.channel.clock, overlap)
    )


def lock_airing(day, clock_time):
    return PROJECT.replace_plan(
        airing_edits.set_locked(PROJECT.plan, [get_airing(PROJECT, day, clock_time)], True)
    )


def test_replacing_cuts_a_programme_short_and_removes_one_that_loses_over_half():
    placement = airing_edits.place_title("Comedy", [MONDAY], 19 * 60, 90)
    after = apply_to_project(placement)
    assert format_day(after, 0) == [
        "19:00–20:30 Comedy",
        "20:30–21:00 Harbour 12",
        "21:00–22:00 Late Talk",
    ]
    assert describe_losses(PROJECT.plan, after.plan, placement) == [
        "Removed: News.",
        "Cut short: Harbour.",
    ]


def test_both_halves_of_an_interrupted_episode_are_that_episode():
    after = apply_to_project(airing_edits.place_title("Flash", [MONDAY], 20 * 60 + 20, 10))
    assert format_day(after, 0)[1:4] == [
        "20:00–20:20 Harbour 12",
        "20:20–20:30 Flash",
        "20:30–21:00 Harbour 12",
    ]
    assert get_airing(after, 1, "20:00").episode == 13


def test_pushing_shifts_the_rest_of_that_day_only():
    after = apply_to_project(airing_edits.place_title("Comedy", [MONDAY], 20 * 60, 90), "push")
    assert format_day(after, 0) == [
        "19:00–20:00 News",
        "20:00–21:30 Comedy",
        "21:30–22:30 Harbour 12",
        "22:30–23:30 Late Talk",
    ]
    assert format_day(after, 1) == format_day(PROJECT, 1)


def test_a_push_stops_at_a_lock():
    after = apply_to_project(
        airing_edits.place_title("Flash", [MONDAY], 19 * 60, 30), "push", lock_airing(0, "21:00")
    )
    assert format_day(after, 0) == [
        "19:00–19:30 Flash",
        "19:30–20:30 News",
        "20:30–21:00 Harbour 12",
        "21:00–22:00 Late Talk",
    ]


def test_moving_airing_later_pushes_others_earlier():
    after = apply_to_project(
        airing_edits.move_airings([get_airing(PROJECT, 0, "19:00")], 0, 120), "push"
    )
    assert format_day(after, 0) == [
        "19:00–20:00 Harbour 12",
        "20:00–21:00 Late Talk",
        "21:00–22:00 News",
    ]


def test_adjacent_airings_swap_within_combined_span():
    longer = apply_to_project(
        airing_edits.resize_airings([get_airing(PROJECT, 0, "21:00")], end=60)
    )
    swap = airing_edits.swap_airings(
        [get_airing(longer, 0, "20:00")], [get_airing(longer, 0, "21:00")], BroadcastClock()
    )
    assert format_day(apply_to_project(swap, project=longer), 0)[1:] == [
        "20:00–22:00 Late Talk",
        "22:00–23:00 Harbour 12",
    ]


@pytest.mark.parametrize("overlap", ["replace", "push"])
def test_placement_over_locked_airing_is_rejected(overlap):
    with pytest.raises(DaypartError, match="Harbour on Mon at 20:00 is locked"):
        apply_to_project(
            airing_edits.place_title("Comedy", [MONDAY], 19 * 60, 90),
            overlap,
            lock_airing(0, "20:00"),
        )


def test_placement_outside_plan_is_rejected():
    with pytest.raises(DaypartError, match="outside the plan"):
        apply_to_project(airing_edits.move_airings([get_airing(PROJECT, 0, "19:00")], -1, 0))


def test_delete_skips_locked_airings():
    project = lock_airing(0, "20:00")
    monday = project.plan.airings[:3]
    after = project.replace_plan(airing_edits.delete_airings(project.plan, monday))
    assert format_day(after, 0) == ["20:00–21:00 Harbour 12"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("har", ["Harbour", "Orchard", "har"]), ("news", ["News"]), ("Zed", ["Zed"]), (" ", [])],
)
def test_completion_lists_best_match_first_and_new_text_last(text, expected):
    assert airing_edits.complete_title(text, PROJECT.catalogue, 5) == expected
