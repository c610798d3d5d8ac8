from dataclasses import replace
from datetime import timedelta

import pytest
from evening_channel import create_evening_project, format_day, get_airing
from history_builders import import_rows, list_day_airings, make_evening_history
from hypothesis import given, settings
from hypothesis import strategies as st

from daypart.core.errors import DaypartError
from daypart.core.schedule.edits import airing_edits, strand_edits
from daypart.core.schedule.edits.edit_scope import (
    RecurringEdit,
    list_placement_edits,
    list_selection_edits,
)
from daypart.core.schedule.edits.placement import apply_placement
from daypart.core.schedule.rule_checker import find_overlaps
from daypart.core.schedule.strands import Strand

PROJECT = create_evening_project()
CLOCK = PROJECT.channel.clock


def apply_in_scope(project, placement, scope, overlap="replace"):
    edits = list_placement_edits(project.plan, placement)
    edit = RecurringEdit(edits, CLOCK, overlap, placement.push_earlier)
    edited = project.replace_plan(apply_placement(project.plan, placement, CLOCK, overlap))
    plan, skipped_count = edit.apply_to(edited.plan, scope)
    return project.replace_plan(plan), skipped_count


def retitle_in_scope(project, airing, title, scope):
    plan = airing_edits.retitle_airings(project.plan, [airing], title)
    edit = RecurringEdit(list_selection_edits([airing], plan), CLOCK)
    return project.replace_plan(edit.apply_to(project.replace_plan(plan).plan, scope)[0])


def test_a_resize_pushes_in_each_week_and_skips_locked_ones():
    locked = airing_edits.set_locked(PROJECT.plan, [get_airing(PROJECT, 19, "19:00")], True)
    project = PROJECT.replace_plan(locked)
    placement = airing_edits.resize_airings([get_airing(project, 12, "19:00")], end=15)
    project, skipped_count = apply_in_scope(project, placement, "following", "push")
    assert skipped_count == 1
    assert [format_day(project, day)[1][:5] for day in (5, 12, 19, 26, 33)] == [
        *("20:00", "20:15", "20:00", "20:15", "20:15")
    ]


@settings(max_examples=40)
@given(
    st.sets(st.integers(0, 104), max_size=25),
    st.integers(45, 59),
    st.tuples(st.integers(-1, 1), st.sampled_from([-60, -15, 30, 60])),
    st.sampled_from(["following", "all"]),
    st.sampled_from(["replace", "push"]),
)
def test_a_repeated_move_never_overlaps_or_changes_a_locked_airing(
    locked_indices, index, shift, scope, overlap
):
    airings = PROJECT.plan.airings
    locked = [airings[n] for n in locked_indices if not 42 <= n < 63]
    project = PROJECT.replace_plan(airing_edits.set_locked(PROJECT.plan, locked, True))
    placement = airing_edits.move_airings([airings[index]], *shift)
    plan = apply_in_scope(project, placement, scope, overlap)[0].plan
    assert not list(find_overlaps(plan.airings))
    assert {(a.start, a.end) for a in plan.airings if a.locked} == {
        (a.start, a.end) for a in locked
    }
    assert scope == "all" or plan.airings[:42] == project.plan.airings[:42]


def test_a_swap_is_repeated_only_where_both_slots_recur():
    project = retitle_in_scope(PROJECT, get_airing(PROJECT, 12, "21:00"), "Comedy", "this")
    first, second = get_airing(project, 5, "19:00"), get_airing(project, 5, "21:00")
    swapped, _ = apply_in_scope(project, airing_edits.swap_airings([first], [second], CLOCK), "all")
    assert format_day(swapped, 12) == format_day(project, 12)
    assert format_day(swapped, 19) == format_day(swapped, 5) != format_day(project, 5)


def test_a_new_series_takes_consecutive_episodes_and_spares_exceptions():
    project = retitle_in_scope(PROJECT, get_airing(PROJECT, 12, "21:00"), "Comedy", "this")
    project = retitle_in_scope(project, get_airing(project, 19, "21:00"), "Orchard", "all")
    assert [format_day(project, day)[-1][12:] for day in (5, 12, 19, 26, 33)] == [
        *("Orchard 1", "Comedy", "Orchard 2", "Orchard 3", "Orchard 4")
    ]


def test_an_open_ended_edit_continues_into_weeks_that_an_import_adds():
    project = import_rows(make_evening_history(21))
    project = retitle_in_scope(project, get_airing(project, 26, "20:00"), "News", "following")
    start = get_airing(project, 27, "20:00").start
    project = project.replace_plan(
        strand_edits.create_strand(project.plan, Strand("Cinema", 60), [start], "all", CLOCK)
    )
    later = import_rows(make_evening_history(7, first_day=21), project)
    assert later.plan.last_day == project.plan.last_day + timedelta(7)
    last_day = 21 + (later.plan.last_day - project.plan.first_day).days
    assert list_day_airings(later, last_day - 1)[-1] == ("20:00", "News", None)
    assert list_day_airings(later, last_day)[-1] == ("20:00", "Cinema, to be announced", None)


def test_a_strand_keeps_its_titles_when_it_is_resized_or_dissolved():
    strand, start = Strand("Cinema", 60, "film"), get_airing(PROJECT, 5, "21:00").start
    plan = strand_edits.create_strand(PROJECT.plan, strand, [start], "all", CLOCK)
    with pytest.raises(DaypartError, match="already a strand"):
        strand_edits.create_strand(plan, replace(strand, name="CINEMA"), [start], "this", CLOCK)
    placement = airing_edits.place_title("Comedy", [start.date()], 21 * 60, 60)
    plan = apply_placement(plan, placement, CLOCK)
    plan = strand_edits.edit_strand(plan, strand, replace(strand, minutes=90), CLOCK)
    project = PROJECT.replace_plan(strand_edits.dissolve_strand(plan, "Cinema"))
    assert format_day(project, 5)[-1] == "21:00–22:30 Comedy"
    assert format_day(project, 12)[-1] == "21:00–22:30 Open"


@pytest.mark.parametrize(("scope", "expected_count"), [("following", 1), ("this", 2)])
def test_a_deletion_continues_into_weeks_that_imports_add(scope, expected_count):
    project = import_rows(make_evening_history(21))
    quiz = get_airing(project, 26, "20:00")
    plan = project.plan.replace_airings(remove=[quiz.id])
    edit = RecurringEdit(list_selection_edits([quiz], plan), CLOCK)
    project = project.replace_plan(edit.apply_to(plan, scope)[0])
    for first_day in (21, 28):
        project = import_rows(make_evening_history(7, first_day=first_day), project)
        last_day = first_day + 7 + (project.plan.last_day - project.plan.first_day).days
        assert len(list_day_airings(project, last_day - 1)) == expected_count
        assert list_day_airings(project, last_day)[-1] == ("20:00", "Quiz", None)


def test_a_deletion_continues_when_the_draft_gives_its_slot_another_programme():
    project = import_rows(make_evening_history(21))
    quiz = get_airing(project, 54, "20:00")
    plan = project.plan.replace_airings(remove=[quiz.id])
    edit = RecurringEdit(list_selection_edits([quiz], plan), CLOCK)
    project = project.replace_plan(edit.apply_to(plan, "following")[0])
    rows = make_evening_history(28, first_day=21)
    rows = [row | {"title": "Gala"} if row["title"] == "Quiz" else row for row in rows]
    project = import_rows(rows, project)
    assert list_day_airings(project, 139)[-1] == ("20:00", "Gala", None)
    assert list_day_airings(project, 138) == [("19:00", "News", None)]
