from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest
from licensed_titles import create_title
from random_channels import (
    MONDAY,
    FakeRatingModel,
    apply_changes,
    create_problem,
    make_datetime,
    plan_and_apply,
)
from scipy.optimize import linear_sum_assignment

from daypart.core.history.repeat_decay import RepeatDecay, fit_repeat_decay
from daypart.core.history.title_patterns import TitlePattern
from daypart.core.history.title_slots import CELL_COUNT, TitleSlots
from daypart.core.job import JobContext
from daypart.core.planning.season.horizon import SeasonProblem
from daypart.core.planning.season.planner import plan_season, plan_single_week
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import Airing, Run
from daypart.core.schedule.rules import PlanningRules, Quota
from daypart.core.schedule.series_length import estimate_episode_count, has_estimated_end


def create_film_problem(titles, weeks, rules=None, days=(0,)):
    """Return a problem with an open two-hour slot on `days` of each week."""
    slots = [Airing(make_datetime(7 * w + d, 1200), 120, "") for w in range(weeks) for d in days]
    return create_problem(slots, titles, rules, days=days, weeks=weeks)


def create_film(name, genre="Film", last_day=None, **terms):
    available_to = None if last_day is None else MONDAY + timedelta(last_day)
    return create_title(name, 110, genre, available_to=available_to, **{"runs": 1, **terms})


def create_strip_problem(current, titles, weeks, *, has_repeats=False):
    days = [day for day in range(7 * weeks) if day % 7 < 5]
    airings = [Airing(make_datetime(day, 1200), 60, "Old", run="strip") for day in days]
    airings += [
        Airing(make_datetime(day, 1260), 60, "Old", run="strip", lag=0)
        for day in days
        if has_repeats
    ]
    runs, hours = {"strip": Run(("Old",), 22, True)}, (1200, 1320 if has_repeats else 1260)
    titles = [current, *titles]
    return create_problem(airings, titles, None, runs, days=range(5), weeks=weeks, hours=hours)


def create_rating_model(**base_ratings):
    return FakeRatingModel(base_ratings, varies_by_hour=False)


def list_titles(plan):
    return [airing.title for airing in plan.airings]


def list_violations(problem, plan):
    return [violation.text for violation in problem.find_future_violations(plan)]


@pytest.fixture(params=["simplex", "pdlp"])
def relaxation_method(request, monkeypatch):
    """Run the test a second time with the method that large programs get."""
    if request.param == "pdlp":
        monkeypatch.setattr("daypart.core.planning.season.relaxation._MIN_LARGE_COLUMNS", 0)


@pytest.mark.usefixtures("relaxation_method")
@pytest.mark.parametrize("seed", range(5))
def test_expiring_films_get_the_optimal_assignment(seed):
    random, rating_model = Random(seed), FakeRatingModel()
    titles = [create_film(f"Film {n}", last_day=random.choice([9, 16, 27, 27])) for n in range(20)]
    problem = create_film_problem(titles, 4, days=(0, 2, 5))
    proposal, plan = plan_and_apply(problem, rating_model, 4)
    ratings = np.array(
        [
            [
                rating_model.get_rating(title.name, slot.start)
                * title.licences[0].covers_day(slot.start.date())
                for title in titles
            ]
            for slot in problem.plan.airings
        ]
    )
    optimum = ratings[linear_sum_assignment(ratings, maximize=True)].sum()
    total = sum(rating_model.get_rating(a.title, a.start) for a in plan.airings)
    assert total == pytest.approx(optimum)
    assert proposal.gap < 1e-5
    assert list_violations(problem, plan) == []


def test_expiring_run_goes_before_a_slightly_better_lasting_one_and_lapses_are_listed():
    titles = [
        create_film("Lasting"),
        create_film("Early", last_day=3),
        create_film("Late", last_day=12),
        create_film("Weak", last_day=5, cost=700),
    ]
    rating_model = create_rating_model(Lasting=3.02, Early=3, Late=3, Weak=1)
    proposal, plan = plan_and_apply(create_film_problem(titles, 2), rating_model, 2)
    assert list_titles(plan) == ["Early", "Late"]
    assert proposal.warnings == (
        "1 licensed airing will lapse unused, costing 700: Weak (16 Jan 2027, 700).",
    )


@pytest.mark.parametrize(("depth", "expected_count"), [(0, 2), (3, 1)])
def test_second_run_is_rested_and_must_outweigh_its_decay(depth, expected_count):
    titles = [create_film("Hit", runs=2), *(create_film(f"Film {n}") for n in range(6))]
    problem = create_film_problem(titles, 6)
    rating_model = create_rating_model(Hit=4, **{title.name: 2 for title in titles[1:]})
    proposal = plan_season(SeasonProblem(problem, 6, RepeatDecay(0, depth)), rating_model)
    plan = apply_changes(problem, proposal.changes)
    starts = [airing.start for airing in plan.airings if airing.title == "Hit"]
    assert len(starts) == expected_count
    assert starts[-1] - starts[0] >= timedelta(28 * (expected_count - 1))


@pytest.mark.parametrize(
    ("rules", "expected_count"),
    [
        (PlanningRules(budget=100), 3),
        (PlanningRules(monthly_budget=200 * 31 / 21), 2),
        (PlanningRules(season_budget=100 * 90 / 21), 1),
        (PlanningRules(quotas=(Quota("Film", min_percent=30, period="month"),)), 4),
        (PlanningRules(quotas=(Quota("Crime", max_percent=20, period="season"),)), 1),
    ],
)
@pytest.mark.usefixtures("relaxation_method")
def test_limits_hold_over_their_period_and_every_slot_is_filled(rules, expected_count):
    dear = [create_film(f"Dear {n}", "Crime", cost=100) for n in range(6)]
    titles = [*dear, *(create_film(f"Free {n}") for n in range(6))]
    problem = create_film_problem(titles, 3, rules, days=(0, 3))
    rating_model = create_rating_model(**{t.name: 1 + (t in dear) for t in titles})
    proposal, plan = plan_and_apply(problem, rating_model, 3)
    counts = Counter(name[:4] for name in list_titles(plan))
    assert counts == {"Dear": expected_count, "Free": 6 - expected_count}
    assert (list_violations(problem, plan), proposal.conflicts) == ([], ())


def test_history_title_that_last_aired_years_ago_is_not_rerun():
    titles = [Title(name, 120, source="history", allows_reruns=True) for name in ("Old", "Recent")]
    patterns = {
        "Old": TitlePattern(MONDAY - timedelta(900)),
        "Recent": TitlePattern(MONDAY - timedelta(200)),
    }
    problem = replace(create_film_problem(titles, 2), title_patterns=patterns)
    assert set(list_titles(plan_and_apply(problem, weeks=2)[1])) - {""} == {"Recent"}


def create_rerun_problem(slots, weeks, *titles, consecutive_count=1, **options):
    """Return a problem whose titles are known from the history, each with (name, minutes, age)."""
    patterns = {
        name: TitlePattern(
            MONDAY - timedelta(age_days),
            slots=TitleSlots(minutes, False, b"\1" * CELL_COUNT, 1.0, consecutive_count),
        )
        for name, minutes, age_days in titles
    }
    catalogue = [Title(t[0], t[1], source="history", allows_reruns=True) for t in titles]
    return create_problem(
        slots, catalogue, days=[0], weeks=weeks, title_patterns=patterns, **options
    )


def create_weekly_slots(minutes, weeks):
    return [Airing(make_datetime(7 * week, 1200), minutes, "") for week in range(weeks)]


def test_short_programme_dates_sooner_than_a_film_and_open_slots_say_why():
    titles = ("Old Report", 45, 400), ("Christmas Cooking", 45, 60), ("New Report", 45, 100)
    problem = create_rerun_problem(create_weekly_slots(45, 2), 2, *titles, hours=(1200, 1245))
    proposal, plan = plan_and_apply(problem, weeks=2)
    assert sorted(list_titles(plan)) == ["", "New Report"]
    assert proposal.warnings[:2] == (
        "1 slot still without a title: type titles into the grid or import a catalogue.",
        "Too few titles are unused, rested and within their rights for Mon 20:00 (1).",
    )


def test_strong_rerun_is_not_shown_twice_while_others_wait():
    titles = [(f"Film {n}", 120, 200) for n in range(8)]
    problem = create_rerun_problem(create_weekly_slots(120, 8), 8, *titles)
    ratings = {name: 2 for name, _, _ in titles} | {"Film 0": 5}
    plan = plan_and_apply(problem, create_rating_model(**ratings), 8)[1]
    assert sorted(list_titles(plan)) == sorted(ratings)


def test_year_of_unlimited_reruns_is_filled_quarter_by_quarter():
    title = create_title("Old", 55, episodes=25)
    reruns = [
        Title(f"Serial {n}", 60, episodes=20, next_episode=21, source="history", allows_reruns=True)
        for n in range(5)
    ]
    problem = create_strip_problem(title, reruns, 39)
    proposal, plan = plan_and_apply(problem, weeks=39)
    assert all(list_titles(plan))
    assert proposal.gap is None
    launches = [a for a in plan.airings if a.episode == 1]
    assert len(launches) == 10
    for first, second in combinations(launches, 2):
        assert first.title != second.title or second.start - first.start >= timedelta(weeks=8)


def test_one_week_starts_an_unnumbered_series_in_all_of_its_weeks():
    slots = create_weekly_slots(45, 6)
    problem = create_rerun_problem(
        slots, 6, ("Miniseries", 45, 100), consecutive_count=4, hours=(1200, 1245)
    )
    proposal = plan_single_week(SeasonProblem(problem, 1), FakeRatingModel())
    assert list_titles(apply_changes(problem, proposal.changes)) == ["Miniseries"] * 4 + [""] * 2
    assert "4 editions (estimated)" in proposal.changes[0].reason


def test_long_slot_is_cut_unequally_and_its_unfilled_part_stays():
    titles = ("Film A", 90, 200), ("Film B", 90, 200), ("Report", 55, 100)
    problem = create_rerun_problem(create_weekly_slots(145, 2), 2, *titles, hours=(1200, 1345))
    plan = plan_and_apply(problem, weeks=2)[1]
    assert sorted(list_titles(plan)) == ["", "Film A", "Film B", "Report"]
    assert sum(airing.minutes for airing in plan.airings) == 290


@pytest.mark.usefixtures("relaxation_method")
def test_unreachable_quota_is_reported():
    titles = [create_film("Only", "Nature"), *(create_film(f"Film {n}") for n in range(4))]
    rules = PlanningRules(quotas=(Quota("Nature", min_percent=90, period="season"),))
    proposal, plan = plan_and_apply(create_film_problem(titles, 3, rules), weeks=3)
    assert "Nature takes at least 90% of the season" in proposal.conflicts[0]
    assert "Only" in list_titles(plan)
    assert all(list_titles(plan))


def test_long_open_slot_is_divided_among_films():
    titles = [create_film(f"Film {n}") for n in range(6)]
    slots = [Airing(make_datetime(day, 1080), 360, "") for day in (0, 7)]
    problem = create_problem(slots, titles, days=[0], weeks=2, hours=(1080, 1440))
    plan = plan_and_apply(problem, weeks=2)[1]
    assert sorted(list_titles(plan)) == [title.name for title in titles]
    assert [airing.start.hour for airing in plan.airings] == [18, 20, 22] * 2


def test_successors_are_chained_so_that_each_ends_within_its_rights_and_runs():
    titles = [
        create_title("Best", 50, episodes=6),
        create_title("Expiring", 50, episodes=6, available_to=MONDAY + timedelta(10)),
        create_title("Single Run", 50, episodes=6, runs=1),
        create_title("Free Repeat", 50, episodes=9, runs=1, free_repeat_days=1),
    ]
    old = Title("Old", 50, episodes=24, next_episode=22)
    problem = create_strip_problem(old, titles, 4, has_repeats=True)
    rating_model = create_rating_model(Best=5, Expiring=3, **{"Single Run": 9, "Free Repeat": 1})
    plan = plan_and_apply(problem, rating_model, 4)[1]
    assert plan.runs["strip"].series == ("Old", "Expiring", "Best", "Free Repeat")
    assert all(list_titles(plan))
    assert list_violations(problem, plan) == []


def test_series_of_unknown_length_gets_a_flagged_estimate_until_its_length_is_known():
    titles = [Title(f"Drama {length}", 50, episodes=length) for length in (12, 24, 26, 40)]
    old = Title("Old", 50, next_episode=22)
    problem = create_strip_problem(old, titles, 3)
    assert estimate_episode_count(old, problem.catalogue) == 26
    proposal, plan = plan_and_apply(problem, weeks=3)
    assert list_titles(plan).count("Old") == 5
    assert has_estimated_end(plan.runs["strip"], old)
    assert "Old (26 episodes)" in proposal.warnings[0]
    known = replace(old, episodes=29)
    plan = renumber_episodes(plan, {**problem.catalogue, "Old": known})
    assert list_titles(plan).count("Old") == 8
    assert not has_estimated_end(plan.runs["strip"], known)


def test_series_of_unknown_length_runs_on_if_nothing_can_follow_it():
    problem = create_strip_problem(Title("Old", 50, next_episode=22), [], 8)
    assert plan_and_apply(problem, weeks=8)[1] == problem.plan


def test_cancelled_search_returns_its_first_legal_plan():
    problem = create_film_problem([create_film(f"Film {n}") for n in range(9)], 3, days=(0, 3))
    partial_plans = []
    job = JobContext(
        lambda progress: partial_plans.append(progress.partial_result), lambda: any(partial_plans)
    )
    proposal = plan_season(SeasonProblem(problem, 3), FakeRatingModel(), job=job)
    plan = apply_changes(problem, proposal.changes)
    assert plan in partial_plans
    assert all(list_titles(plan))
    assert "The search ended early" in proposal.warnings[0]


def test_repeat_decay_is_recovered_from_a_history():
    random, rows = np.random.default_rng(0), []
    for index, gap in enumerate(random.integers(14, 300, 400).tolist()):
        day, rating = int(random.integers(2000)), random.uniform(2, 4)
        repeat_rating = rating * np.exp(-0.05 - 0.5 * np.exp(-gap / 56))
        rows += [
            (f"Film {index}", make_datetime(day, 1200), rating),
            (f"Film {index}", make_datetime(day + gap, 1200), repeat_rating),
        ]
    history = pd.DataFrame(rows, columns=["title", "start", "rating"])
    history = history.assign(season=np.nan, episode=np.nan, episode_title="")
    recovery = fit_repeat_decay(history, BroadcastClock()).compute_recovery([28, 200])
    assert recovery == pytest.approx(np.exp(-0.5 * np.exp(-np.array([28, 200]) / 56)), abs=0.06)
