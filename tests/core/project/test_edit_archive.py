"""No import deletes a user's edit: it stays in the plan, or is archived and listed."""

from dataclasses import replace
from datetime import timedelta

import pytest
from evening_channel import format_day, get_airing
from history_builders import (
    MONDAY,
    import_rows,
    make_datetime,
    make_evening_history,
    make_history_row,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from daypart.core.errors import DaypartError
from daypart.core.project.archive_edits import discard_edits, restore_edits
from daypart.core.project.catalogue_edits import edit_titles, merge_titles
from daypart.core.project.import_edits import disable_batch, merge_imported_data
from daypart.core.project.scenario_edits import delete_scenario, duplicate_scenario, rename_scenario
from daypart.core.project.workbook_edits import WorkbookEdits, apply_workbook_edits
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits.airing_edits import delete_airings, place_title
from daypart.core.schedule.edits.placement import apply_placement
from daypart.core.schedule.edits.specials import create_special
from daypart.core.schedule.episode_numbering import queue_successor
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.view_models.archived_edits import count_unaired_edits, list_archived_edits
from daypart.core.view_models.week_summary import format_week_summary
from daypart.core.workspace import Workspace

TITLES = [Title(name, 60, episodes=n) for name, n in (("Harbour", 27), ("Orchard", 9), ("Bay", 6))]
PROJECT = merge_imported_data(import_rows(make_evening_history(28)), titles=TITLES)
MISDATED_ROWS = [make_history_row(235, "19:00", 60, "News")]


def apply_to_project(project, placement):
    return project.replace_plan(apply_placement(project.plan, placement, project.channel.clock))


def delete_airing(project, day, clock_time):
    return project.replace_plan(
        delete_airings(project.plan, [get_airing(project, day, clock_time)])
    )


def format_plan(project):
    return [format_day(project, day) for day in range(28, 119)]


def describe_archive(project):
    return [row.description for row in list_archived_edits(project)]


def disable_last_import(project):
    return disable_batch(project, project.imports[-1])


@pytest.fixture(scope="module")
def edited():
    project = apply_to_project(PROJECT, create_special("Match", make_datetime(30, "20:00"), 120))
    project = apply_to_project(
        project, place_title("Bay", [MONDAY + timedelta(n) for n in (33, 40)], 1260, 60)
    )
    project = delete_airing(project, 41, "19:00")
    run = get_airing(project, 28, "20:00").run
    return project.replace_plan(queue_successor(project.plan, run, "Orchard"))


def test_misdated_row_archives_and_lists_every_edit(edited):
    moved = import_rows(MISDATED_ROWS, edited)
    assert moved.plan.first_day > MONDAY + timedelta(200)
    assert describe_archive(moved) == [
        "20:00–22:00 Match, locked",
        "21:00–22:00 Bay, placed",
        "21:00–22:00 Bay, placed",
        "19:00–20:00 News, removed",
        "Harbour, then Orchard",
    ]
    week_forecast = create_week_forecast(moved, None, moved.plan.first_day + timedelta(7))
    assert "5 edits archived" in format_week_summary(week_forecast)


def test_disabling_misdated_import_restores_every_scenario_after_reopening(edited, tmp_path):
    project = delete_airing(duplicate_scenario(edited, "Other"), 29, "19:00")
    path = tmp_path / "moved.daypart"
    Workspace.create_file(path, import_rows(MISDATED_ROWS, project)).close()
    workspace = Workspace(path)
    workspace.close()
    restored = disable_last_import(workspace.project)
    for name in project.scenarios:
        before, after = (replace(p, scenario=name) for p in (project, restored))
        assert format_plan(after) == format_plan(before)
        assert get_airing(after, 30, "20:00").locked
    assert not restored.edit_archives


def test_aired_edits_are_listed_without_a_notice_and_return_when_import_is_disabled(edited):
    later = import_rows(make_evening_history(7, first_day=28), edited)
    assert describe_archive(later) == ["20:00–22:00 Match, locked", "21:00–22:00 Bay, placed"]
    assert count_unaired_edits(later) == 0
    assert format_day(disable_last_import(later), 30) == format_day(edited, 30)


def test_successor_that_went_on_air_is_queued_again_when_import_is_disabled(edited):
    rows = [
        row | {"title": "Orchard", "episode": row["episode"] - 27}
        if (row["episode"] or 0) > 27
        else row
        for row in make_evening_history(14, first_day=28)
    ]
    later = import_rows(rows, edited)
    assert count_unaired_edits(later) == 0
    restored = disable_last_import(later)
    assert restored.plan.runs[get_airing(restored, 28, "20:00").run].series == (
        "Harbour",
        "Orchard",
    )


def test_next_episode_survives_import_that_does_not_advance_the_series():
    project = edit_titles(PROJECT, ["Harbour"], {"next_episode": 25})
    project = import_rows([make_history_row(27, "19:00", 60, "Film", channel="Two")], project)
    assert get_airing(project, 28, "20:00").episode == 25


def test_edit_that_matched_a_schedule_survives_disabling_that_schedule():
    project = apply_to_project(PROJECT, place_title("Gala", [MONDAY + timedelta(33)], 1200, 60))
    listed = import_rows([make_history_row(33, "20:00", 60, "Gala")], project, "schedule")
    assert describe_archive(listed) == []
    assert get_airing(disable_last_import(listed), 33, "20:00").title == "Gala"


def test_edits_overwritten_by_older_workbook_are_listed_and_can_be_restored():
    week, clock = MONDAY + timedelta(28), PROJECT.channel.clock
    exported = PROJECT.plan.get_airings_between(*clock.get_day_span(week, 7))
    workbook = WorkbookEdits("One", clock, (week,), exported, {}, 0)
    project = delete_airing(
        apply_to_project(PROJECT, create_special("Match", make_datetime(30, "20:00"), 120)),
        31,
        "19:00",
    )
    overwritten = apply_workbook_edits(project, workbook)
    assert format_plan(overwritten) == format_plan(PROJECT)
    assert describe_archive(overwritten) == [
        "20:00–22:00 Match, locked",
        "19:00–20:00 News, removed",
    ]
    restored = restore_edits(overwritten, [row.edit for row in list_archived_edits(overwritten)])
    assert format_plan(restored) == format_plan(project)
    assert not restored.edit_archives


def test_edit_outside_plan_can_be_discarded_but_not_restored(edited):
    moved = import_rows(MISDATED_ROWS, edited)
    match = list_archived_edits(moved)[0].edit
    with pytest.raises(DaypartError, match="within the plan's weeks"):
        restore_edits(moved, [match])
    restored = disable_last_import(discard_edits(moved, [match]))
    assert get_airing(restored, 30, "20:00").title == "Harbour"


def test_archive_follows_its_scenario_and_renamed_titles(edited):
    moved = rename_scenario(duplicate_scenario(import_rows(MISDATED_ROWS, edited), "Copy"), "Draft")
    assert set(moved.edit_archives) == {"Main plan", "Draft"}
    assert set(delete_scenario(moved).edit_archives) == {"Main plan"}
    assert "Harbour, then Grove" in describe_archive(merge_titles(moved, ["Orchard"], "Grove"))


def test_slots_of_renamed_title_follow_new_ratings():
    renamed = edit_titles(PROJECT, ["Quiz"], {"name": "The Quiz"})
    rows = [
        r | {"title": "Show"} if r["title"] == "Quiz" else r
        for r in make_evening_history(21, first_day=28)
    ]
    later = import_rows(rows, renamed)
    assert get_airing(later, 54, "20:00").title == "Show"
    assert not later.edit_archives


@settings(max_examples=15, deadline=None)
@given(
    st.lists(st.tuples(st.integers(28, 118), st.booleans()), unique_by=lambda e: e[0], max_size=6),
    st.lists(st.integers(28, 300), unique=True, min_size=1, max_size=2),
)
def test_enabling_and_disabling_imports_preserves_edits(edits, import_days):
    project = PROJECT
    for day, is_removal in edits:
        special = create_special("Match", make_datetime(day, "19:00"), 60)
        project = (
            delete_airing(project, day, "19:00")
            if is_removal
            else apply_to_project(project, special)
        )
    changed = project
    for day in import_days:
        changed = import_rows(
            [
                make_history_row(day, "19:00", 60, "News"),
                make_history_row(day, "20:00", 60, "Quiz"),
            ],
            changed,
        )
    for digest in changed.imports[1:]:
        changed = disable_batch(changed, digest)
    for day, _ in edits:
        assert format_day(changed, day) == format_day(project, day)


def test_a_new_strand_keeps_the_time_that_an_edit_leaves_of_it():
    project = import_rows(make_evening_history(14))
    special = create_special("Cup", make_datetime(40, "22:00"), 60)
    project = project.replace_plan(apply_placement(project.plan, special, project.channel.clock))
    films = [make_history_row(day, "21:00", 120, f"Film {day}") for day in range(21)]
    imported = import_rows([*make_evening_history(7, 14), *films], project)
    strand, cup = imported.plan.get_airings_between(
        make_datetime(40, "21:00"), make_datetime(40, "23:00")
    )
    assert (strand.is_unannounced, strand.minutes, cup.title) == (True, 60, "Cup")
