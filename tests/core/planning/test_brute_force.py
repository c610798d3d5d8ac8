"""Compares the planner with exhaustive search on small channels."""

from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from licensed_titles import create_title
from random_channels import MONDAY, FakeRatingModel, create_problem, make_datetime, plan_and_apply
from reference_checker import ReferenceChecker

from daypart.core.planning.problem import PlanningScope
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import Daypart, Junction, PlanningRules, Quota, TimeWindow

START_MINUTE, END_MINUTE = 1200, 1320


def create_small_problem(seed):
    """Return (problem, day patterns): single programmes on two evenings, or strips on five."""
    random, is_stripped = Random(seed), seed % 3 == 0
    titles = [
        create_title(
            f"Title {n}",
            random.choice([30, 60, 60] if is_stripped else [30, 60, 60, 120]),
            random.choice("AB"),
            episodes=40 if is_stripped else None,
            available_from=MONDAY + timedelta(random.random() < 0.15),
            earliest=1260 if random.random() < 0.2 else START_MINUTE,
            latest=330,
            cost=random.randint(1, 9),
        )
        for n in range(7)
    ]
    rules = PlanningRules(
        objective=random.choice(["rating", "profit"]),
        max_change=random.choice([0, 25, 100]),
        budget=random.choice([None, 18 * (5 if is_stripped else 1)]),
        dayparts=(Daypart("Evening", TimeWindow(START_MINUTE, END_MINUTE), price=0.5),),
        quotas=random.choice([(), (Quota("A", min_percent=25),), (Quota("B", max_percent=50),)]),
        junctions=random.choice([(), (Junction(1260, frozenset({1})),)]),
    )
    days = range(5 if is_stripped else 2)
    scheduled_titles = [
        t
        for t in titles
        if (t.minutes, t.terms[0].earliest, t.terms[0].available_from) == (60, START_MINUTE, MONDAY)
    ]
    airings = [
        Airing(make_datetime(n, START_MINUTE), 60, t.name)
        for n, t in enumerate(scheduled_titles[: 2 * (not is_stripped)])
    ]
    problem = create_problem(
        airings, titles, rules, days=days, scope=PlanningScope(frees_kinds=True)
    )
    return problem, [list(days)] if is_stripped else [
        [0],
        [1],
    ]


def enumerate_weeks(checker, day_patterns, minute=START_MINUTE, used=()):
    if not day_patterns:
        yield []
    elif minute == END_MINUTE:
        yield from enumerate_weeks(checker, day_patterns[1:], START_MINUTE, used)
    else:
        yield from enumerate_weeks(checker, day_patterns, minute + 30, used)
        for name, title in checker.titles.items():
            airings = [
                Airing(make_datetime(day, minute), title.minutes, name) for day in day_patterns[0]
            ]
            # A single programme may run on from the start of a slot that was open.
            may_overrun = (
                minute
                == START_MINUTE
                + sum(
                    a.minutes
                    for a in checker.problem.airings
                    if a.start.date() == airings[0].start.date()
                )
                and not title.is_numbered
            )
            fits = name not in used and (minute + title.minutes <= END_MINUTE or may_overrun)
            if fits and not any(map(checker.find_placement_violations, airings)):
                for rest in enumerate_weeks(
                    checker, day_patterns, min(minute + title.minutes, END_MINUTE), (*used, name)
                ):
                    yield airings + rest


def score_week(problem, airings):
    """Return a lexicographic score: fewest new gaps, then most filled time, then the objective."""
    minutes = {a: min(a.minutes, END_MINUTE - 60 * a.start.hour - a.start.minute) for a in airings}
    on_air = {a.start + timedelta(minutes=n) for a in airings for n in range(0, minutes[a], 30)}
    previously_on_air = {a.start + timedelta(minutes=n) for a in problem.airings for n in (0, 30)}
    objective_value = sum(
        FakeRatingModel().get_rating(a.title, a.start) * minutes[a] ** 2 / a.minutes
        for a in airings
    )
    if problem.rules.objective == "profit":
        objective_value = objective_value * 0.9 * 12 / 60 * 0.5 - sum(
            problem.get_title(a.title).cost for a in airings
        )
    return -len(previously_on_air - on_air), len(on_air), round(objective_value, 6)


@pytest.mark.parametrize("seed", range(30))
def test_planner_matches_brute_force_optimum(seed):
    problem, day_patterns = create_small_problem(seed)
    checker = ReferenceChecker(problem)
    max_changed_minutes = len(checker.measured) * problem.rules.max_change / 100

    def is_legal(week):
        slots = {(airing.start, airing.title) for airing in week}
        changed_minutes = sum(a.minutes for a in problem.airings if (a.start, a.title) not in slots)
        return changed_minutes <= max_changed_minutes and not checker.find_weekly_violations(
            replace(problem.plan, airings=tuple(week))
        )

    weeks = sorted(
        enumerate_weeks(checker, day_patterns), key=lambda w: score_week(problem, w), reverse=True
    )
    best = next(filter(is_legal, weeks), None)
    proposal, plan = plan_and_apply(problem)
    if best is None:
        assert proposal.conflicts
    else:
        assert not proposal.conflicts
        assert score_week(problem, plan.airings) == score_week(problem, best)
        assert not proposal.gap or proposal.gap < 1e-6
