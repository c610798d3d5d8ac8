"""Tests of the planner's proposals in specific situations."""

from dataclasses import replace
from datetime import timedelta

import pytest
from licensed_titles import create_title
from random_channels import MONDAY, FakeRatingModel, create_problem, make_datetime, plan_and_apply

from daypart.core.history.airings import table_to_airings
from daypart.core.history.title_patterns import add_inferred_rules
from daypart.core.importing.reader import read_file
from daypart.core.job import JobContext
from daypart.core.planning.planner import plan_weeks
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.plan import Airing, Plan, Run
from daypart.core.schedule.rule_checker import find_problems
from daypart.core.schedule.rules import PlanningRules, Quota
from daypart.core.services.planning import get_title_patterns

ONE_HOUR = {"hours": (1200, 1260)}


def create_rating_model(relative_error=0.0, **base_ratings):
    return FakeRatingModel(base_ratings, varies_by_hour=False, relative_error=relative_error)


def list_episodes(plan):
    return [(airing.title, airing.episode) for airing in plan.airings]


def create_ending_strip_problem(*other_titles, weeks=1):
    """A weekday strip whose 24th and last episode is on the first Wednesday."""
    days = [day for day in range(7 * weeks) if day % 7 < 5]
    airings = [Airing(make_datetime(day, 1200), 60, "Old", run="strip") for day in days]
    titles = [Title("Old", 50, episodes=24, next_episode=22), *other_titles]
    runs = {"strip": Run(("Old",), 22, True)}
    return create_problem(airings, titles, None, runs, days=range(5), weeks=weeks, **ONE_HOUR)


def test_best_series_succeeds_finale_in_episode_order():
    series = [Title(name, 50, episodes=30) for name in ("Good", "Poor")]
    proposal, plan = plan_and_apply(
        create_ending_strip_problem(*series, weeks=2), create_rating_model(Good=3, Poor=1)
    )
    assert list_episodes(plan) == [("Old", n) for n in (22, 23, 24)] + [
        ("Good", n) for n in range(1, 8)
    ]
    (change,) = proposal.changes
    assert change.description.startswith("Follow Old with Good")


def test_missing_successor_leaves_slot_open_with_warning():
    proposal, plan = plan_and_apply(create_ending_strip_problem())
    assert list_episodes(plan)[2:] == [("Old", 24), ("", None), ("", None)]
    assert "A successor is still needed for Old." in proposal.warnings
    assert any(remark.startswith("Left open") for remark in proposal.warnings)


def test_planning_is_repeatable_and_does_not_mutate_catalogue():
    problem = create_ending_strip_problem(
        create_title("Next", 50, episodes=30, next_episode=4, runs=9, counting="airing")
    )
    catalogue = dict(problem.catalogue)
    first, second = plan_and_apply(problem), plan_and_apply(replace(problem))
    assert first == second
    assert list_episodes(second[1])[3:] == [("Next", 4), ("Next", 5)]
    assert problem.catalogue == catalogue


def test_window_across_midnight_must_contain_whole_airing():
    film = create_title("Film", 120, earliest=22 * 60, latest=330)

    def plan_start_times(start_minute, end_minute):
        problem = create_problem([], [film], hours=(start_minute, end_minute), days=[0])
        return [f"{airing.start:%H:%M}" for airing in plan_and_apply(problem)[1].airings]

    assert plan_start_times(1410, 1530) == ["23:30"]
    assert plan_start_times(1290, 1410) == plan_start_times(1680, 1800) == []


@pytest.mark.parametrize(("challenger_rating", "title"), [(2.1, "Current"), (4.0, "Challenger")])
def test_optional_change_requires_gain_above_error_margin(challenger_rating, title):
    titles = [Title("Current", 60), Title("Challenger", 60)]
    problem = create_problem(
        [Airing(make_datetime(0, 1200), 60, "Current")], titles, days=[0], **ONE_HOUR
    )
    proposal, plan = plan_and_apply(
        problem, create_rating_model(0.1, Current=2, Challenger=challenger_rating)
    )
    assert list_episodes(plan) == [(title, None)]
    for change in proposal.changes:
        assert change.gain == pytest.approx(2)
        assert 0 < change.low < change.gain


def test_profit_objective_prefers_cheaper_title():
    titles = [create_title("Dear", 60, cost=1000), create_title("Cheap", 60, cost=10)]
    priced = tuple(replace(part, price=10) for part in PlanningRules().dayparts)
    for objective, title in (("rating", "Dear"), ("profit", "Cheap")):
        problem = create_problem(
            [], titles, PlanningRules(objective, dayparts=priced), days=[0], **ONE_HOUR
        )
        proposal, plan = plan_and_apply(problem, create_rating_model(Dear=3, Cheap=2))
        assert list_episodes(plan) == [(title, None)]
    assert proposal.changes[0].gain == pytest.approx(2 * 0.9 * 12 * 10 - 10)


def test_conflict_lists_only_conflicting_rules():
    titles = [create_title(f"{genre} {n}", 60, genre, cost=100) for genre in "AB" for n in range(7)]
    quotas = (Quota("A", min_percent=80), Quota("B", max_percent=90))
    proposal, _ = plan_and_apply(
        create_problem([], titles, PlanningRules(budget=300, quotas=quotas), **ONE_HOUR)
    )
    assert proposal.conflicts == (
        "These rules cannot all be kept: A takes at least 80% of the week; the budget is 300.",
    )


def test_cancelled_search_returns_incumbent():
    titles = [Title(f"Film {n}", 30 * (1 + n % 3)) for n in range(40)]
    problem, partial_plans = create_problem([], titles, weeks=2), []
    job = JobContext(
        lambda progress: partial_plans.append(progress.partial_result), lambda: any(partial_plans)
    )
    proposal = plan_weeks(problem, FakeRatingModel(), 2, job=job)
    assert proposal.week_count == 1
    assert "The search ended early" in proposal.warnings[0]
    assert proposal.warnings[-1] == "Planning was stopped before the later weeks."


def test_rest_period_applies_across_planned_weeks():
    titles = [Title(name, 60) for name in ("Best", "Second", "Third")]
    problem = create_problem([], titles, days=[0], weeks=2, **ONE_HOUR)
    _, plan = plan_and_apply(problem, create_rating_model(Best=3, Second=2, Third=1), weeks=2)
    assert [(a.start.date(), a.title) for a in plan.airings] == [
        (MONDAY, "Best"),
        (MONDAY + timedelta(7), "Second"),
    ]


@pytest.fixture(params=["simulated", "flanders", "taiwan", "israel"])
def project(request):
    if request.param == "simulated":
        history = request.getfixturevalue("small_project").get_batches("history")
    else:
        directory = request.getfixturevalue("shared_directory") / "data" / "ratings"
        history = read_file(directory / f"{request.param}.csv").encode_batches()
    return merge_imported_data(Project(), batches=history)


def test_aired_week_satisfies_rules_inferred_from_history(project):
    channel, history = project.channel, project.dataset.own_history
    week = channel.clock.get_week_start(
        channel.clock.get_broadcast_day(history["start"].max())
    ) - timedelta(7)
    span = channel.clock.get_day_span(week, 7)
    aired = table_to_airings(history[history["start"].between(*span, inclusive="left")])
    plan = Plan(week, week + timedelta(6)).replace_airings(put=aired)
    rules = add_inferred_rules(project.rules, get_title_patterns(project), project.catalogue)
    assert any(rule.per_week and rule.hours for rule in rules.titles.values())
    schedule_problems = find_problems(plan, span, channel, project.catalogue, rules)
    assert [p.text for p in schedule_problems if p.kind in ("placement", "frequency")] == []


@pytest.mark.parametrize("limits", [{"available_to": MONDAY - timedelta(1)}, {"runs": 1}])
def test_title_that_may_be_a_limited_catalogue_row_does_not_air(limits):
    airings = [Airing(make_datetime(day, 1200), 60, "Doctros Row") for day in range(2)]
    titles = [
        Title("Doctros Row", 60, source="history"),
        create_title("Doctors Row", 50, **limits),
        Title("Quiz", 50),
    ]
    problem = create_problem(airings, titles, days=range(2), **ONE_HOUR)
    rating_model = create_rating_model(**{"Doctros Row": 9, "Doctors Row": 9, "Quiz": 1})
    _, plan = plan_and_apply(problem, rating_model)
    assert {airing.title for airing in plan.airings} - {""} == {"Quiz"}
