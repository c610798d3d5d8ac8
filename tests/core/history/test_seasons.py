"""Tests of seasons, double episodes, specials and stated next episodes, from import to plan."""

from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest
from history_builders import MONDAY, make_datetime

from daypart.core.project.catalogue_edits import edit_titles
from daypart.core.project.episode_edits import EpisodeSettings, edit_episodes
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import disable_batch, merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits.series import add_successor, set_last_season
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.rule_checker import find_problems


def create_batch(episodes, days=range(-14, 0)):
    """Return daily news, with Harbour at `episodes`: (day, time, season, episode, columns...)."""
    rows = [{"start": make_datetime(day, "19:00"), "title": "News"} for day in days]
    rows += [
        {"start": make_datetime(day, time), "title": "Harbour", "season": s, "episode": e}
        | dict(*columns)
        for day, time, s, e, *columns in episodes
    ]
    rows += [{"start": make_datetime(day, "23:00"), "title": "Late Talk"} for day in days]
    frame = pd.DataFrame(rows).assign(channel="One", minutes=60, rating=1.0)
    return encode_batch("history", "ratings", frame.sort_values("start"))


def create_project(episodes, *titles, days=range(-14, 0)):
    return merge_imported_data(Project(), batches=[create_batch(episodes, days)], titles=titles)


def create_weekly(season, *episodes, day=-5, time="20:00"):
    return [(day - 7 * n, time, season, e) for n, e in enumerate(reversed(episodes))]


def list_labels(project, count):
    """Return the first `count` slots other than the daily ones, as `S1 Ep 2` or `S1 Ep 2 (R)`."""
    return [
        (format_episode_label([a]) if a.title == "Harbour" else a.label)
        + " (R)" * (a.premiere is False and a.title == "Harbour")
        for a in list_slots(project)[:count]
    ]


def list_slots(project):
    return [a for a in project.plan.airings if a.title not in ("News", "Late Talk")]


def edit_slot(project, index, **changes):
    airing = list_slots(project)[index]
    return edit_episodes(
        project, {airing.id}, replace(EpisodeSettings.from_airing(airing), **changes)
    )


def create_seasons(*lengths):
    return [Title("Harbour", 50, season=n, episodes=e) for n, e in enumerate(lengths, 1)]


def test_two_seasons_with_the_same_episode_numbers_are_separate_runs():
    project = create_project(create_weekly(5, 3, 4) + create_weekly(1, 3, 4, day=-3))
    assert list_labels(project, 4) == ["S5 Ep 5", "S1 Ep 5", "S5 Ep 6", "S1 Ep 6"]
    span = project.channel.clock.get_day_span(MONDAY, 14)
    problems = find_problems(
        project.plan, span, project.channel, project.catalogue, project.rules, project.transmissions
    )
    assert not [problem for problem in problems if problem.kind in ("episode", "repeat")]


def test_back_to_back_seasons_continue_at_their_usual_length():
    episodes = [(n - 14, "20:00", n // 4 + 1, n % 4 + 1) for n in range(14)]
    project = create_project(episodes)
    assert list_labels(project, 4) == ["S4 Ep 3", "S4 Ep 4", "S5 Ep 1", "S5 Ep 2"]
    ended = edit_titles(project, ["Harbour"], {"episodes": 3})
    assert list_labels(ended, 2) == ["S4 Ep 3", "Successor needed"]


def test_a_season_runs_into_the_next_in_the_catalogue_and_then_ends():
    project = create_project(create_weekly(1, 2, 3), *create_seasons(4, 2))
    assert list_labels(project, 4) == ["S1 Ep 4", "S2 Ep 1", "S2 Ep 2", "Successor needed"]


def test_a_season_that_is_not_yet_licensed_is_not_started():
    licences = Licence(season=1), Licence(season=2, available_from=date(2099, 1, 1))
    seasons = [replace(title, licences=licences) for title in create_seasons(4, 2)]
    project = create_project(create_weekly(1, 2, 3), *seasons)
    assert list_labels(project, 2) == ["S1 Ep 4", "Successor needed"]


def test_a_successor_can_follow_an_earlier_season_and_survives_an_import():
    orchard = Title("Orchard", 50, episodes=9)
    project = create_project(create_weekly(1, 1, 2), *create_seasons(4, 2), orchard)
    run = list_slots(project)[0].run
    plan = add_successor(set_last_season(project.plan, run, 1), run, "Orchard", project.catalogue)
    batch = create_batch([(2, "20:00", 1, 3)], range(7))
    project = merge_imported_data(project.replace_plan(plan), batches=[batch])
    assert list_labels(project, 2) == ["S1 Ep 4", "Orchard"]


def test_a_double_slot_takes_two_episodes_and_its_repeats_follow():
    doubles = [(day, "20:00", 1, e, {"episode_to": e + 1}) for day, e in ((-12, 1), (-5, 3))]
    repeats = create_weekly(1, 1, 3, day=-4) + create_weekly(1, 2, 4, day=-3)
    project = create_project(doubles + repeats, *create_seasons(7, 2))
    assert list_labels(project, 4) == ["S1 Ep 5–6", "S1 Ep 5 (R)", "S1 Ep 6 (R)", "S1 Ep 7"]
    assert list_labels(project, 7)[-1] == "S2 Ep 1–2"


def test_an_aired_special_is_not_carried_forward_and_skips_no_episode():
    episodes = [*create_weekly(2, 3, 4, 5, day=-12), (-5, "20:00", 0, None)]
    project = create_project(episodes, days=range(-28, 0))
    assert list_labels(project, 2) == ["S2 Ep 6", "S2 Ep 7"]


def test_a_stated_next_episode_wins_until_the_series_airs_again():
    stated = Title("Harbour", 50, episodes=9, next_episode=1)
    history = create_weekly(None, 1, 2)
    together = create_project(history, stated)
    afterwards = merge_imported_data(create_project(history), titles=[stated])
    for project in (together, afterwards):
        assert list_labels(project, 3) == ["Ep 1 (R)", "Ep 2 (R)", "Ep 3"]
    batch = create_batch([(2, "20:00", None, 3)], range(7))
    advanced = merge_imported_data(together, batches=[batch])
    assert list_labels(advanced, 1) == ["Ep 4"]
    assert list_labels(merge_imported_data(advanced, titles=[stated]), 1) == ["Ep 4"]
    assert list_labels(disable_batch(advanced, batch.digest), 1) == ["Ep 1 (R)"]


def test_the_first_unfinished_season_states_the_next_episode():
    rows = [
        replace(t, next_episode=n) for t, n in zip(create_seasons(4, 6, 6), (5, 3, 1), strict=True)
    ]
    project = create_project(create_weekly(1, 1, 2), *rows)
    assert list_labels(project, 1) == ["S2 Ep 3"]


def test_a_finished_serial_starts_again_as_a_repeat():
    premieres = [(*entry, {"premiere": 1}) for entry in create_weekly(None, 1, 2)]
    project = create_project(premieres, Title("Harbour", 50, episodes=3))
    run = list_slots(project)[0].run
    project = project.replace_plan(add_successor(project.plan, run, "Harbour", project.catalogue))
    assert list_labels(project, 5) == [
        "Ep 3",
        "Ep 1 (R)",
        "Ep 2 (R)",
        "Ep 3 (R)",
        "Successor needed",
    ]
    assert list_slots(project)[0].premiere


def test_a_restart_that_has_aired_is_not_queued_once_more():
    project = create_project(create_weekly(None, 2, 3), Title("Harbour", 50, episodes=3))
    run = list_slots(project)[0].run
    project = project.replace_plan(add_successor(project.plan, run, "Harbour", project.catalogue))
    project = merge_imported_data(
        project, batches=[create_batch([(2, "20:00", None, 1)], range(7))]
    )
    assert [a.episode for a in list_slots(project)[:3]] == [2, 3, None]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"episodes_per_slot": 2}, ["S1 Ep 4–5", "S1 Ep 6"]),
        ({"numbering": "special"}, ["Special", "S1 Ep 4"]),
        ({"numbering": "fixed", "season": 2, "episode": 7}, ["S2 Ep 7", "S1 Ep 4"]),
        ({"numbering": "onward", "season": 2, "episode": 7}, ["S2 Ep 7", "S2 Ep 8"]),
        ({"numbering": "onward", "episode": 1}, ["S1 Ep 1 (R)", "S1 Ep 2 (R)"]),
    ],
)
def test_episode_edits_survive_an_import(changes, expected):
    project = edit_slot(create_project(create_weekly(1, 1, 2)), 1, **changes)
    assert list_labels(project, 3) == ["S1 Ep 3", *expected]
    project = merge_imported_data(project, batches=[create_batch([(2, "20:00", 1, 3)], range(7))])
    assert list_labels(project, 2) == expected


def test_an_episode_title_follows_its_episode():
    history = [(*entry, {"episode_title": f"Tide {entry[3]}"}) for entry in create_weekly(1, 1, 2)]
    project = edit_slot(create_project(history), 1, episode_title="Fog")
    delayed = edit_slot(project, 0, numbering="fixed", episode=1)
    assert [a.episode_title for a in list_slots(delayed)[:3]] == ["Tide 1", "", "Fog"]
    assert list_slots(delayed)[2].start - list_slots(project)[1].start == timedelta(7)
