from datetime import date, datetime, timedelta
from itertools import pairwise

import pytest
from history_builders import (
    MONDAY,
    import_rows,
    list_day_airings,
    make_datetime,
    make_evening_history,
    make_history_row,
)
from hypothesis import example, given, settings
from hypothesis import strategies as st

from daypart.core.importing.reader import read_file
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week, list_planned_weeks

REGULAR_MONDAY = [("10:00", "Harbour", 20), ("19:00", "News", None), ("20:00", "Harbour", 21)]


def remove_row(rows, day, clock_time):
    return [item for item in rows if item["start"] != make_datetime(day, clock_time)]


def test_strips_advance_and_repeats_follow_their_source_for_thirteen_weeks():
    project = import_rows(make_evening_history(28))
    assert list_day_airings(project, 28) == REGULAR_MONDAY
    assert list_day_airings(project, 33) == [("19:00", "News", None), ("20:00", "Quiz", None)]
    assert len(list_planned_weeks(project)) == 13
    assert list_day_airings(project, 28 + 12 * 7)[-1] == ("20:00", "Harbour", 81)


def test_plan_starts_on_day_after_history_ending_midweek():
    project = import_rows(make_evening_history(24))
    assert list_day_airings(project, 24)[-1] == ("20:00", "Harbour", 19)
    assert get_first_full_week(project) == MONDAY + timedelta(28)
    assert list_day_airings(project, 28) == REGULAR_MONDAY


def test_one_off_event_is_replaced_by_regular_programme():
    rows = [
        *remove_row(make_evening_history(28), 26, "20:00"),
        make_history_row(26, "20:00", 120, "Cup Final", rating=30),
    ]
    assert list_day_airings(import_rows(rows), 33) == [
        ("19:00", "News", None),
        ("20:00", "Quiz", None),
    ]


def test_a_film_slot_becomes_a_strand():
    films = [make_history_row(day, "21:00", 120, f"Film {day}") for day in range(4, 28, 7)]
    assert list_day_airings(import_rows(make_evening_history(28) + films), 32)[-1] == (
        "21:00",
        "Friday 21:00 film, to be announced",
        None,
    )


def test_a_finale_mark_ends_the_run():
    rows = [
        *remove_row(make_evening_history(28), 25, "20:00"),
        make_history_row(25, "20:00", 60, "Harbour", 20, finale=1),
    ]
    assert list_day_airings(import_rows(rows), 28)[-1] == ("20:00", "Successor needed", None)


def test_unmeasured_time_stays_out_of_the_plan():
    spans = import_rows(make_evening_history(28)).channel.get_measured_spans(MONDAY + timedelta(28))
    assert spans == [
        (make_datetime(28, "10:00"), make_datetime(28, "11:00")),
        (make_datetime(28, "19:00"), make_datetime(28, "21:00")),
    ]


def test_a_friday_and_saturday_weekend_is_inferred():
    clock = import_rows(make_evening_history(28, weekend=(4, 5))).channel.clock
    assert (clock.weekend, clock.week_start) == ({4, 5}, 6)


def test_published_schedule_overrides_regular_week():
    listing = [
        *remove_row(make_evening_history(7, first_day=28), 33, "20:00"),
        make_history_row(33, "20:00", 180, "Gala"),
    ]
    project = import_rows(listing, import_rows(make_evening_history(28)), "schedule")
    assert list_day_airings(project, 33)[-1] == ("20:00", "Gala", None)
    assert list_day_airings(project, 40)[-1] == ("20:00", "Quiz", None)
    assert list_day_airings(project, 35)[-1] == ("20:00", "Harbour", 26)


def test_the_news_stays_at_seven_across_a_clock_change():
    project = import_rows(make_evening_history(28, first_day=112))
    change = (date(2027, 3, 28) - MONDAY).days
    assert (
        list_day_airings(project, change - 1)[0]
        == list_day_airings(project, change)[0]
        == ("19:00", "News", None)
    )


@settings(max_examples=40)
@example(
    [(321, None, "A", None), (395, None, "A", None), (11880, None, "A", None), (11, 400, "A", None)]
)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 15 * 1440),
            st.none() | st.integers(0, 400),
            st.sampled_from("ABC"),
            st.none() | st.integers(0, 4),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_any_history_carries_forward_without_overlap(entries):
    rows = [
        make_history_row(0, "00:00", minutes, title, episode)
        | {"start": make_datetime(0, "00:00") + timedelta(0, 60 * m)}
        for m, minutes, title, episode in entries
    ]
    airings = import_rows(rows).plan.airings
    assert all(airing.minutes > 0 for airing in airings)
    assert all(item.end <= following.start for item, following in pairwise(airings))


@pytest.mark.parametrize(
    ("file", "channel", "expected_settings", "title", "start"),
    [
        ("flanders", "VRT 1", (360, 0, 5), "HET 7 UUR-JOURNAAL", datetime(2025, 8, 27, 19)),
        ("taiwan", "", (0, 0, 30), "流水迢迢", datetime(2025, 1, 8, 19)),
        ("israel", "", (120, 6, 5), "חדשות 12", datetime(2024, 12, 4, 19, 55)),
    ],
)
def test_settings_and_slots_are_inferred_for_real_channels(
    shared_directory, file, channel, expected_settings, title, start
):
    parsed_file = read_file(shared_directory / "data" / "ratings" / f"{file}.csv")
    project = merge_imported_data(
        Project(), batches=parsed_file.encode_batches(), channel_name=channel
    )
    clock = project.channel.clock
    assert (clock.day_start, clock.week_start, project.channel.step) == expected_settings
    assert [airing.title for airing in project.plan.airings if airing.start == start] == [title]
    assert all(item.end <= following.start for item, following in pairwise(project.plan.airings))


def test_strip_continues_after_substitute_repeat_and_short_series():
    """The repeat is on the last Monday, and the series change that Tuesday and Friday."""
    rows = [*make_evening_history(21), make_history_row(21, "20:00", 60, "Harbour", 15)]
    rows += [make_history_row(22 + n, "20:00", 60, "Brief", 1 + n) for n in range(3)]
    rows += [
        make_history_row(25, "20:00", 60, "Orchard", 1),
        *(make_history_row(d, "20:00", 60, "Quiz") for d in (26, 27)),
    ]
    rows += [make_history_row(day, "19:00", 60, "News") for day in range(21, 28)]
    project = import_rows([item for item in rows if item["start"].hour != 10])
    evening = [list_day_airings(project, day)[-1] for day in range(28, 33)]
    assert evening == [("20:00", "Orchard", episode) for episode in range(2, 7)]
