"""Numbered series in the draft: handovers within a strip, episode lengths, and looping series."""

import pytest
from history_builders import import_rows, list_day_airings, make_history_row

from daypart.core.project.project import Project

WEEKDAYS = [day for day in range(28) if day % 7 < 5]
WEEKEND_DAYS = [day for day in range(28) if day % 7 >= 5]


def draft_project(rows, day_count=28, project=None):
    """Import `rows`, with a daily bulletin so that every day is complete."""
    news = [make_history_row(day, "12:00", 240, "News") for day in range(day_count)]
    return import_rows([*news, *rows], project)


def list_series_airings(project, day):
    return [airing for airing in list_day_airings(project, day) if airing[1] != "News"]


def create_repeated_strip(days):
    """Return rows for a series at 17:00 on `days`, with a repeat at 20:00."""
    return [
        make_history_row(day, clock_time, 60, "Harbour", episode)
        for episode, day in enumerate(days, 1)
        for clock_time in ("17:00", "20:00")
    ]


def create_consecutive_series(titles):
    """Return rows for 14 daily episodes of each of `titles` in turn."""
    return [
        make_history_row(14 * index + day, "20:00", 60, title, day + 1)
        for index, title in enumerate(titles)
        for day in range(14)
    ]


def test_launch_in_a_repeat_slot_takes_both_days_of_a_weekend_strip():
    rows = create_repeated_strip(WEEKEND_DAYS)
    rows[-1] |= {"title": "Orchard", "episode": 1}
    project = draft_project(rows)
    assert [list_series_airings(project, day) for day in (33, 34)] == [
        [("17:00", "Harbour", 9), ("20:00", "Orchard", 2)],
        [("17:00", "Harbour", 10), ("20:00", "Orchard", 3)],
    ]


@pytest.mark.parametrize(
    ("changed_day_count", "expected"), [(1, ("Harbour", 21)), (2, ("Orchard", 3))]
)
def test_weekday_strip_follows_a_change_on_two_days_but_not_on_one(changed_day_count, expected):
    rows = create_repeated_strip(WEEKDAYS)
    for episode, row in enumerate(rows[1::2][-changed_day_count:], 1):
        row.update(title="Orchard", episode=episode)
    assert list_series_airings(draft_project(rows), 28)[-1] == ("20:00", *expected)


def test_successor_with_shorter_episodes_does_not_inherit_the_slot_length():
    rows = [make_history_row(day, "20:00", 60, "Harbour", n) for n, day in enumerate(WEEKDAYS, 1)]
    starts = [(day, clock_time) for day in WEEKDAYS[-3:] for clock_time in ("20:00", "20:30")]
    rows[-3:] = [make_history_row(*start, 30, "Orchard", n) for n, start in enumerate(starts, 1)]
    assert list_series_airings(draft_project(rows), 28) == [
        ("20:00", "Orchard", 7),
        ("20:30", "Orchard", 8),
    ]


@pytest.mark.parametrize(
    ("middle_title", "expected"),
    [("Harbour", ("Harbour", 1)), ("Orchard", ("Successor needed", None))],
)
def test_series_restarts_after_its_finale_only_if_it_has_looped(middle_title, expected):
    rows = create_consecutive_series(["Harbour", middle_title, "Harbour"])
    assert list_series_airings(draft_project(rows, 42), 42) == [("20:00", *expected)]


def test_drafted_restart_is_not_kept_as_a_user_edit():
    rows = create_consecutive_series(["Harbour", "Harbour", "Harbour", "Orchard"])
    project = draft_project(rows[:40], 40)
    assert [run.series for run in project.plan.runs.values()] == [("Harbour", "Harbour")]
    project = draft_project(rows[:45], 45, project)
    assert [run.series for run in project.plan.runs.values()] == [("Orchard",)]
    assert project.get_edit_archive("Main plan") == Project().get_edit_archive("Main plan")
