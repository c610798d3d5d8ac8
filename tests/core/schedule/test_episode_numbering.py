import random
from datetime import timedelta

from history_builders import MONDAY, make_datetime
from random_plan_edits import edit_randomly

from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.episode_numbering import (
    queue_successor,
    renumber_edited_runs,
    renumber_episodes,
)
from daypart.core.schedule.plan import Airing, Plan, Run, SeriesEpisode

CATALOGUE = {name: Title(name, 60, episodes=24) for name in ("Harbour", "Orchard")}
WEEKDAYS = [day for day in range(21) if day % 7 < 5]


def create_plan(airings, **runs):
    return renumber_episodes(
        Plan(MONDAY, MONDAY + timedelta(20), (), runs).replace_airings(put=airings), CATALOGUE
    )


def list_episodes(plan):
    return [(airing.label, airing.episode) for airing in plan.airings]


def test_a_strip_launched_on_wednesday_counts_on_through_weekends():
    plan = create_plan([Airing(make_datetime(day, "20:00"), 60, "Harbour") for day in WEEKDAYS[2:]])
    assert [airing.episode for airing in plan.airings] == list(range(1, 14))
    assert plan.airings[3].start == make_datetime(7, "20:00")
    assert renumber_episodes(plan, CATALOGUE) == plan


def test_after_the_finale_comes_the_successor_or_nothing():
    strip = [Airing(make_datetime(day, "20:00"), 60, "", run="strip") for day in range(5)]
    plan = create_plan(strip, strip=Run(("Harbour",), 22))
    assert list_episodes(plan)[2:] == [("Harbour", 24)] + 2 * [("Successor needed", None)]
    plan = renumber_episodes(queue_successor(plan, "strip", "Orchard"), CATALOGUE)
    assert list_episodes(plan)[2:] == [("Harbour", 24), ("Orchard", 1), ("Orchard", 2)]


def test_morning_repeat_shows_latest_premiered_episode():
    slots = [
        Airing(make_datetime(day, time), 60, "", run="strip", lag=lag)
        for day in range(2)
        for time, lag in (("10:00", 0), ("20:00", None))
    ]
    plan = create_plan(slots, strip=Run(("Harbour",), 8, True, (SeriesEpisode("Harbour", 7),)))
    actual = [(airing.episode, airing.premiere) for airing in plan.airings]
    assert actual == [(7, False), (8, True), (8, False), (9, True)]


def test_weekday_and_weekend_runs_advance_independently():
    slots = [
        Airing(make_datetime(day, "20:00"), 60, "", run="a" if day < 5 else "b")
        for day in range(3, 7)
    ]
    plan = create_plan(slots, a=Run(("Harbour",), 15), b=Run(("Harbour",), 3))
    assert [airing.episode for airing in plan.airings] == [15, 16, 3, 4]


def test_renumbering_the_edited_runs_equals_renumbering_all(small_project):
    rng, plan, catalogue = random.Random(0), small_project.plan, small_project.catalogue
    renumbered_count = 0
    for _ in range(60):
        edited = edit_randomly(rng, plan, plan.airings[:300])
        plan, expected = (
            renumber_edited_runs(edited, plan, catalogue),
            renumber_episodes(edited, catalogue),
        )
        assert plan == expected
        renumbered_count += plan != edited
    assert renumbered_count > 10
