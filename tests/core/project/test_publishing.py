import random
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from history_builders import (
    MONDAY,
    import_rows,
    list_day_airings,
    make_evening_history,
    make_history_row,
)
from planned_projects import WEEK, create_airing, create_planned_project

from daypart.core.errors import DaypartError
from daypart.core.exporting.amendment_document import build_amendment_document
from daypart.core.project.baseline import redraft_published_weeks
from daypart.core.project.catalogue_edits import add_title, rename_titles
from daypart.core.project.channel_schedule import ChannelSchedule
from daypart.core.project.horizon_edits import set_horizon
from daypart.core.project.import_edits import disable_batch
from daypart.core.project.publishing import (
    add_publication,
    create_publication,
    find_published_changes,
    find_unpublished_changes,
    find_weeks_to_republish,
    get_week_span,
)
from daypart.core.project.weeks import list_planned_weeks
from daypart.core.reports.aired_week import AiredWeek
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits import airing_edits
from daypart.core.schedule.edits.placement import apply_placement
from daypart.core.schedule.plan import SeriesEpisode
from daypart.core.view_models.amendment_table import list_amendment_rows
from daypart.core.view_models.import_changes import list_import_changes
from daypart.core.view_models.season_overview import SeasonFilter, SeasonOverview
from daypart.core.workspace import Workspace

NEXT_WEEK = WEEK + timedelta(7)
PROJECT = create_planned_project(
    [
        create_airing(day, clock_time, minutes, title)
        for day in range(14)
        for clock_time, minutes, title in (
            ("19:00", 30, "News"),
            ("19:30", 30, "Quiz"),
            ("20:00", 60, "Harbour"),
            ("21:00", 120, f"Film {day}"),
            ("23:00", 30, "News"),
        )
    ],
    Title("Harbour", 50, "Series", episodes=14, next_episode=1),
)
CLOCK = PROJECT.channel.clock


def publish_weeks(project, week=WEEK, week_count=2):
    span = get_week_span(project, week, week_count)
    publication = create_publication(project, span, datetime(2027, 1, 4, 12))
    return add_publication(project, publication, project.channel.name)


def get_airing(project, day, clock_time):
    start = create_airing(day, clock_time, 0, "").start
    return next(airing for airing in project.plan.airings if airing.start == start)


def retitle_airing(project, day, clock_time, title):
    airing = get_airing(project, day, clock_time)
    return project.replace_plan(airing_edits.retitle_airings(project.plan, [airing], title))


def apply_random_edit(project, rng):
    plan, (airing, other) = project.plan, rng.sample(project.plan.airings, 2)
    title = rng.choice(["Match", "News", "Harbour"])

    def place(placement):
        return apply_placement(plan, placement, CLOCK, rng.choice(["replace", "push"]))

    def put(**fields):
        return plan.replace_airings(put=[replace(airing, **fields)])

    edits = [
        lambda: airing_edits.delete_airings(plan, [airing]),
        lambda: airing_edits.retitle_airings(plan, [airing], title),
        lambda: place(airing_edits.move_airings([airing], rng.randint(-8, 8), 15)),
        lambda: place(airing_edits.resize_airings([airing], end=rng.choice([-10, 25]))),
        lambda: place(airing_edits.swap_airings([airing], [other], CLOCK)),
        lambda: place(airing_edits.place_title(title, [airing.start.date()], 20 * 60 + 15, 45)),
        lambda: put(episode_title="Fog", run=""),
        lambda: put(title="", run="", strand="Late film"),
        lambda: put(locked=True),
        lambda: put(id=0),
    ]
    with suppress(DaypartError):
        return project.replace_plan(rng.choice(edits)())
    return project


def count_listings(airings, weeks=(WEEK, NEXT_WEEK)):
    return Counter(
        (a.start, a.end, a.listed_title, a.season, a.episode, a.episode_to, a.episode_title)
        for a in airings
        if a and a.listed_title and CLOCK.get_week_start(CLOCK.get_broadcast_day(a.start)) in weeks
    )


def test_an_amendment_lists_exactly_the_airings_that_differ_after_random_edits():
    descriptions = set()
    for seed in range(100):
        rng, project, sent = random.Random(seed), PROJECT, {}
        for _ in range(4):
            weeks = rng.choice([[WEEK], [NEXT_WEEK], [WEEK, NEXT_WEEK]])
            project = publish_weeks(project, weeks[0], len(weeks))
            sent |= {week: count_listings(project.plan.airings, [week]) for week in weeks}
            for _ in range(rng.randrange(6)):
                project = apply_random_edit(project, rng)
            was, now = sum(sent.values(), Counter()), count_listings(project.plan.airings, sent)
            changes = find_unpublished_changes(project).changes
            assert count_listings(change.was for change in changes) == was - now, seed
            assert count_listings(change.now for change in changes) == now - was, seed
            descriptions |= {change.description for change in changes}

            republished = publish_weeks(project)
            assert not find_unpublished_changes(republished).changes, seed
            if changes:
                latest = max(republished.publications.values(), key=lambda p: p.number)
                assert find_published_changes(republished, latest).changes == changes, seed
    assert descriptions >= {"Added", "Removed", "Title", "Time", "Length", "Episode"}
    assert "" not in descriptions


def test_was_and_now_are_paired_as_a_scheduler_would():
    project = retitle_airing(publish_weeks(PROJECT), 12, "20:00", "Match")
    moved = airing_edits.move_airings([get_airing(project, 0, "23:00")], 0, 120)
    project = project.replace_plan(apply_placement(project.plan, moved, CLOCK))
    rows = list_amendment_rows(find_unpublished_changes(project), CLOCK)
    assert [(row.day.day, *row.cells) for row in rows] == [
        (11, "Time", "23:00–23:30", "News", "", "01:00–01:30", "News", ""),
        (23, "Title", "20:00–21:00", "Harbour", "Ep 13", "20:00–21:00", "Match", ""),
        (24, "Episode", "20:00–21:00", "Harbour", "Ep 14", "20:00–21:00", "Harbour", "Ep 13"),
    ]


def test_versions_are_numbered_by_week_and_an_unchanged_one_is_not_repeated():
    project = publish_weeks(publish_weeks(PROJECT, WEEK, 1), NEXT_WEEK, 1)
    assert publish_weeks(project, WEEK, 1).publications == project.publications
    assert find_weeks_to_republish(project) is None
    project = retitle_airing(project, 8, "21:00", "Match")
    assert find_weeks_to_republish(project) == (NEXT_WEEK, 1)
    project = retitle_airing(publish_weeks(project, NEXT_WEEK, 1), 1, "21:00", "Gala")
    assert find_unpublished_changes(project).previous_text == "versions 1 and 2"
    assert [p.number for p in publish_weeks(project).publications.values()] == [1, 1, 2, 3]


def test_aired_days_and_renamed_titles_are_not_changes():
    project = rename_titles(publish_weeks(PROJECT), {"Quiz": "The Quiz"})
    remaining = project.plan.get_airings_between(*CLOCK.get_day_span(WEEK + timedelta(3), 11))
    plan = replace(project.plan, first_day=WEEK + timedelta(3), airings=remaining)
    assert not find_unpublished_changes(replace(project, scenarios={"Main plan": plan})).changes


@pytest.mark.parametrize("channel_name", ["One", "Two"])
def test_a_version_is_stored_with_its_own_channel(tmp_path, channel_name):
    second = ChannelSchedule(replace(PROJECT.channel, name="Two"))
    project = replace(PROJECT, other_channels={"Two": second})
    (publication,) = publish_weeks(PROJECT).publications.values()
    path = tmp_path / "one.daypart"
    Workspace.create_file(path, add_publication(project, publication, channel_name)).close()
    with closing(Workspace(path)) as workspace:
        stored = {
            own.channel.name: list(own.publications.values())
            for own in workspace.project.own_channels
        }
    assert stored == {"One": [], "Two": [], channel_name: [publication]}


@pytest.fixture(scope="module")
def published_project():
    """Two rated weeks, then four published ones with the user's film on day 29."""
    project = import_rows(make_evening_history(14))
    film_start = make_history_row(29, "19:00", 0, "")["start"]
    airings = [airing for airing in project.plan.airings if airing.start == film_start]
    project = project.replace_plan(airing_edits.retitle_airings(project.plan, airings, "Film"))
    return publish_weeks(project, MONDAY + timedelta(14), 4)


def import_changed_week(project, **harbour_columns):
    """Import days 14 to 20 with a new daily programme, and one episode of Harbour less."""
    rows = [row for row in make_evening_history(7, 14) if row["episode"] != 15]
    rows = [row | harbour_columns if row["episode"] == 14 else row for row in rows]
    rows += [make_history_row(day, "21:00", 30, "Late Talk") for day in range(14, 21)]
    return import_rows(rows, project)


@pytest.mark.parametrize("harbour_columns", [{}, {"finale": True}])
def test_new_ratings_change_published_weeks_only_on_request(published_project, harbour_columns):
    imported = import_changed_week(published_project, **harbour_columns)
    for project in (
        imported,
        set_horizon(imported, 20),
        disable_batch(imported, imported.imports[1]),
    ):
        span = get_week_span(project, MONDAY + timedelta(21), 3)
        assert not find_unpublished_changes(project, span).changes
    assert ("20:00", "Harbour", 16) in list_day_airings(imported, 21)
    assert ("21:00", "Late Talk", None) in list_day_airings(imported, 42)
    assert imported.channel.get_measured_spans(MONDAY)[-1][1].hour == 21
    lines = [change.text for change in list_import_changes(published_project, imported)]
    assert lines[2].startswith("Mon 23 Nov")
    assert lines[2].endswith(f"{'ending at' if harbour_columns else 'up to'} episode 14.")

    redrafted = redraft_published_weeks(imported)
    never_published = import_changed_week(
        replace(published_project, publications={}), **harbour_columns
    )
    for day in range(21, 50):
        assert list_day_airings(redrafted, day) == list_day_airings(never_published, day)
    assert {("19:00", "Film", None), ("21:00", "Late Talk", None)} <= {
        *list_day_airings(redrafted, 29)
    }


def test_episodes_continue_after_the_published_weeks(published_project):
    assert ("20:00", "Harbour", 31) in list_day_airings(import_changed_week(published_project), 42)


def test_an_imported_schedule_changes_only_its_own_time_in_a_published_week(published_project):
    listing = [make_history_row(26, "20:00", 60, "Match")]
    listed = import_rows(listing, import_changed_week(published_project), "schedule")
    (change,) = find_unpublished_changes(listed).changes
    assert (change.was.title, change.now.title) == ("Quiz", "Match")


@pytest.mark.parametrize(("last_time", "aired_day_count"), [("07:00", 6), ("19:00", 7)])
def test_a_last_day_has_aired_if_its_ratings_reach_its_second_half(last_time, aired_day_count):
    clock_times = "07:00", "13:00", "19:00", "23:00"
    project = import_rows(
        make_history_row(day, clock_time, 240, clock_time)
        for day in range(14)
        for clock_time in clock_times
        if day < 13 or clock_time <= last_time
    )
    assert project.plan.first_day == MONDAY + timedelta(13)
    assert len(AiredWeek(project, MONDAY + timedelta(7)).days) == aired_day_count
    assert list_planned_weeks(project)[0] == MONDAY + timedelta(7 if aired_day_count < 7 else 14)
    deleted = project.replace_plan(
        airing_edits.delete_airings(project.plan, project.plan.airings[5:6])
    )
    (unfilled,) = SeasonOverview(deleted, None, SeasonFilter()).totals
    assert unfilled.overall.value == 4


def test_an_amendment_lists_the_renumbered_episodes_last():
    project = retitle_airing(publish_weeks(PROJECT), 10, "20:00", "Match")
    project = retitle_airing(project, 13, "21:00", "Gala")
    document = build_amendment_document(find_unpublished_changes(project), project.channel)
    assert [row.cells[0] for row in document.rows] == ["Title"] * 2 + ["Episode"] * 3
    assert "The last 3 change only the episode" in document.subheading


def test_the_series_on_air_follows_published_weeks_that_have_another(published_project):
    rows = [
        row | {"title": "Lagoon", "episode": row["episode"] - 10}
        for row in make_evening_history(14, 14)
        if row["title"] == "Harbour" and row["episode"] > 10
    ]
    rows += [row for row in make_evening_history(14, 14) if row["title"] != "Harbour"]
    project = published_project
    for day in (21, 28):
        end = make_history_row(day, "06:00", 0, "")["start"]
        week_rows = [row for row in rows if end - timedelta(7) < row["start"] < end]
        project = import_rows(week_rows, project)
        assert not find_unpublished_changes(project).changes
        assert ("20:00", "Lagoon", 21) in list_day_airings(project, 42)
        assert ("10:00", "Lagoon", 21) in list_day_airings(project, 43)


def test_disabling_an_import_and_enabling_it_again_keeps_the_episodes(published_project):
    imported = import_rows(make_evening_history(7, 14), published_project)
    disabled = disable_batch(imported, imported.imports[1])
    enabled = import_rows(make_evening_history(7, 14), disabled)
    for day in range(14, 50):
        assert list_day_airings(disabled, day) == list_day_airings(published_project, day)
        assert list_day_airings(enabled, day) == list_day_airings(imported, day)
    assert all(airing.run for airing in enabled.plan.airings if airing.title == "Harbour")


def create_project_with_successor(last_episode):
    project = add_title(import_rows(make_evening_history(14)), Title("Sequel", 60, episodes=30))
    ((key, run),) = project.plan.runs.items()
    run = replace(run, series=("Harbour", "Sequel"), ends=(SeriesEpisode("Harbour", last_episode),))
    return project.replace_plan(replace(project.plan, runs={key: run}))


def test_a_published_successor_that_is_on_air_survives_a_longer_horizon():
    published = publish_weeks(create_project_with_successor(12), MONDAY + timedelta(14), 4)
    rows = [
        make_history_row(0, "00:00", a.minutes, a.title, a.episode) | {"start": a.start}
        for a in published.plan.get_airings_between(
            *get_week_span(published, MONDAY + timedelta(14))
        )
    ]
    project = set_horizon(import_rows(rows, published), 14)
    for day in range(21, 50):
        assert list_day_airings(project, day) == list_day_airings(published, day)


def test_a_published_successor_outlasts_the_early_end_of_its_predecessor():
    project = create_project_with_successor(20)
    imported = import_changed_week(publish_weeks(project, MONDAY + timedelta(14), 4), finale=True)
    for rebuilt in (set_horizon(imported, 14), disable_batch(imported, imported.imports[1])):
        assert ("20:00", "Sequel", 11) in list_day_airings(rebuilt, 42)

    redrafted = redraft_published_weeks(imported)
    never_published = import_changed_week(project, finale=True)
    for day in range(21, 50):
        assert list_day_airings(redrafted, day) == list_day_airings(never_published, day)
