"""Tests of what makes a proposal safe to accept unread."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import highspy
import pytest
from licensed_titles import create_title
from random_channels import (
    MONDAY,
    FakeRatingModel,
    create_problem,
    create_random_problem,
    make_datetime,
    plan_and_apply,
)

from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.history.title_patterns import infer_title_patterns
from daypart.core.planning.alternatives import AlternativeRanker
from daypart.core.planning.problem import PlanningScope
from daypart.core.planning.slot_lengths import SlotLengths
from daypart.core.planning.solver.column_generation import SolverError
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.plan import Airing, Run
from daypart.core.schedule.rules import PlanningRules, Quota
from daypart.core.schedule.strands import Strand

KEEPS_KINDS = PlanningRules(max_change=99)


def rate_titles(**ratings):
    return FakeRatingModel(ratings, varies_by_hour=False)


def infer_patterns(*slots):
    """Infer patterns from (title, day relative to `MONDAY`, start minute, length, rating) rows."""
    airings = [
        Airing(make_datetime(day, start), length, name) for name, day, start, length, _ in slots
    ]
    table = build_schedule_table(airings, "One", {}).assign(rating=[float(s[-1]) for s in slots])
    return infer_title_patterns(table.sort_values("start"), BroadcastClock())


def list_slots(plan):
    return [(f"{a.start:%H:%M}", a.minutes, a.title) for a in plan.airings]


def create_rerun(name, minutes, **fields):
    return Title(name, minutes, source="history", allows_reruns=True, **fields)


def create_strand_problem(strand, titles, **options):
    slot = Airing(make_datetime(0, 1200), strand.minutes, "", strand=strand.name)
    hours = 1200, 1200 + strand.minutes
    problem = create_problem([slot], titles, KEEPS_KINDS, days=[0], hours=hours, **options)
    return replace(problem, plan=problem.plan.replace_strand(strand.name, strand))


def test_film_starts_in_open_slot_and_runs_into_unmeasured_time():
    regular = Airing(make_datetime(0, 1200), 60, "Regular")
    titles = [Title("Regular", 60), Title("Film", 120)]
    problem = create_problem([regular], titles, KEEPS_KINDS, days=[0])
    proposal, plan = plan_and_apply(problem, rate_titles(Regular=1, Film=5))
    assert list_slots(plan) == [("20:00", 60, "Regular"), ("21:00", 120, "Film")]
    assert proposal.changes[0].gain == pytest.approx(5 * 60 / 120)


def test_title_keeps_the_slot_length_that_it_has_had():
    titles = [Title("Strong", 88), Title("Filler", 25)]
    patterns = infer_patterns(("Strong", -70, 1200, 90, 9))
    problem = create_problem([], titles, days=[0], title_patterns=patterns)
    _, plan = plan_and_apply(problem, rate_titles(Strong=9, Filler=1))
    assert sorted((a.title, a.minutes) for a in plan.airings) == [("Filler", 30), ("Strong", 90)]


@pytest.mark.parametrize(("past_slot_minutes", "expected"), [(45, 90), (60, 120)])
def test_new_title_gets_the_channels_usual_breaks(past_slot_minutes, expected):
    patterns = infer_patterns(("Aired", -7, 1200, past_slot_minutes, 1))
    slot_lengths = SlotLengths({"Aired": Title("Aired", 44)}, patterns, 5)
    assert abs(slot_lengths.get_slot_length(Title("New", 90)).usual - expected) <= 5


def test_airing_cut_at_the_start_of_the_day_keeps_its_whole_length():
    patterns = infer_patterns(("Film", -7, 320, 40, 1), ("Film", -7, 360, 50, 1))
    assert patterns["Film"].slots.minutes == 90


@pytest.mark.parametrize(("frees_kinds", "expected"), [(False, "Better"), (True, "Cartoon")])
def test_slot_keeps_its_genre_unless_freed(frees_kinds, expected):
    titles = [Title("Old", 60, "Drama"), Title("Better", 60, "Drama"), Title("Cartoon", 60, "Kids")]
    problem = create_problem(
        [Airing(make_datetime(0, 1200), 60, "Old"), Airing(make_datetime(1, 1200), 60, "News")],
        titles,
        KEEPS_KINDS,
        days=[0, 1],
        hours=(1200, 1260),
        scope=PlanningScope(frees_kinds=frees_kinds),
    )
    _, plan = plan_and_apply(problem, rate_titles(Old=1, Better=2, Cartoon=9))
    assert plan.airings[0].title == expected


def test_successor_is_of_the_slots_kind_with_ratings_alone():
    history = [
        (name, day, start, 60, rating)
        for name, start, rating, first_day in (
            ("Night", 1560, 0.1, -6),
            ("Quiet", 1560, 0.1, -60),
            ("Hit", 1140, 5, -60),
        )
        for day in range(first_day - 1, first_day + 5)
    ]
    titles = [
        create_rerun(name, 60, episodes=6, next_episode=7) for name in ("Night", "Quiet", "Hit")
    ]
    problem = create_problem(
        [Airing(make_datetime(day, 1560), 60, "", run="strip") for day in range(5)],
        titles,
        KEEPS_KINDS,
        {"strip": Run(("Night",), 7)},
        days=range(5),
        hours=(1560, 1620),
        title_patterns=infer_patterns(*history),
    )
    _, plan = plan_and_apply(problem, rate_titles(Night=3, Quiet=1, Hit=9))
    assert {airing.title for airing in plan.airings} == {"Quiet"}


def test_strand_is_filled_within_its_kind_and_budget():
    titles = [
        create_title("Dear", 90, cost=900),
        create_title("Cheap", 90, cost=100),
        create_title("Serial", 90, episodes=6, cost=1),
        *(create_title(f"Short {n}", 30, cost=1) for n in range(3)),
    ]
    problem = create_strand_problem(Strand("Film night", 90, "film", budget=500), titles)
    rating_model = rate_titles(Dear=9, Cheap=1, Serial=9)
    _, plan = plan_and_apply(problem, rating_model)
    assert [(a.title, a.strand) for a in plan.airings] == [("Cheap", "Film night")]
    alternatives = AlternativeRanker(problem).rank_alternatives(problem.airings[0], rating_model)
    assert [alternative.title for alternative in alternatives] == ["Cheap"]


@pytest.mark.parametrize(
    ("title", "cause"),
    [
        (create_title("Short", 30), "no title is of the slot's kind (film)"),
        (create_title("Epic", 400), "has the right length"),
        (create_title("Dear", 90, cost=900), "over the strand's budget"),
        (create_title("Lapsed", 90, available_to=MONDAY - timedelta(1)), "outside their rights"),
        (Title("Aired", 90, source="history"), "there is no catalogue"),
    ],
)
def test_unfilled_strand_is_kept_and_named_with_its_cause(title, cause):
    problem = create_strand_problem(Strand("Film night", 90, "film", budget=500), [title])
    proposal, plan = plan_and_apply(problem)
    assert plan.airings == problem.plan.airings
    assert any(cause in text and "Mon 20:00" in text for text in proposal.warnings)


def test_rerun_is_neither_recent_nor_dated():
    days = {"Recent": -10, "Ancient": -900, "Rested": -100}
    patterns = infer_patterns(*((name, day, 1200, 90, 1) for name, day in days.items()))
    titles = [create_rerun(name, 90) for name in days]
    problem = create_strand_problem(
        Strand("Film night", 90, "film"), titles, title_patterns=patterns
    )
    _, plan = plan_and_apply(problem, rate_titles(Recent=9, Ancient=9, Rested=1))
    assert list_slots(plan) == [("20:00", 90, "Rested")]


@pytest.mark.parametrize(("taken_weeks", "expected"), [([1], [1, 2, 3]), ([1, 2, 3, 4], [])])
def test_series_is_placed_as_a_whole_run_or_not_at_all(taken_weeks, expected):
    events = [Airing(make_datetime(7 * n, 1200), 60, "Event", locked=True) for n in taken_weeks]
    problem = create_problem(
        events, [Title("Serial", 60, episodes=3)], days=[0], hours=(1200, 1260), weeks=5
    )
    proposal, plan = plan_and_apply(problem)
    assert [a.episode for a in plan.airings if a.title == "Serial"] == expected
    texts = [change.reason for change in proposal.changes] or proposal.warnings
    assert ("Serial gets 2 airings, to 1 Feb 2027" if expected else "only series fit") in texts[0]


def test_replaced_weekly_programme_leaves_no_hole_and_is_listed():
    weekly = [Airing(make_datetime(7 * n, 1200), 60, "Weekly") for n in range(4)]
    patterns = infer_patterns(*(("Weekly", -7 * n, 1200, 60, 1) for n in (1, 2, 4, 6)))
    titles = [Title("Weekly", 60), Title("Half", 30, episodes=9), Title("Single", 30)]
    ratings = rate_titles(Weekly=1, Half=9, Single=9, Whole=5)
    options = {"days": [0], "hours": (1200, 1260), "weeks": 4, "title_patterns": patterns}
    problem = create_problem(weekly, [*titles, Title("Whole", 60, episodes=3)], **options)
    proposal, plan = plan_and_apply(problem, ratings)
    assert list_slots(plan) == [*[("20:00", 60, "Whole")] * 3, ("20:00", 60, "Weekly")]
    assert "Whole gets 2 airings, to 25 Jan 2027; Weekly loses 2" in proposal.changes[0].reason


@pytest.mark.parametrize("seed", range(200, 216))
def test_later_weeks_get_no_unreported_change_or_hole(seed):
    problem = create_random_problem(seed)
    proposal, plan = plan_and_apply(problem)
    reasons = " ".join(change.reason for change in proposal.changes)
    before, after = (
        {(a.start, a.minutes, a.title, a.episode) for a in p.airings if a.start >= problem.span[1]}
        for p in (problem.plan, plan)
    )
    for *_, title, _ in before ^ after:
        assert not title or any(
            f"{title} {verb}" in reasons for verb in ("gets", "loses", "moves", "shows")
        )
    violating_titles = {
        airing.title
        for violation in problem.find_future_violations(problem.plan)
        for airing in problem.plan.find_airings(violation.airing_ids)
    }
    for start, minutes, title, _ in before - after:
        middle = start + timedelta(minutes=minutes // 2)
        is_covered = any(a.title and a.start <= middle < a.end for a in plan.airings)
        assert is_covered or not title or (title in violating_titles and "left open" in reasons)
    assert all(first.end <= second.start for first, second in pairwise(plan.airings))


@pytest.mark.parametrize(("challenger_rating", "expected"), [(0.2, "Dawn"), (5, "Challenger")])
def test_gain_too_small_for_the_channel_is_left_out(challenger_rating, expected):
    airings = [
        Airing(make_datetime(0, 1200), 60, "Dawn"),
        Airing(make_datetime(0, 1260), 60, "Hit", locked=True),
    ]
    problem = create_problem(airings, [Title("Dawn", 60), Title("Challenger", 60)], days=[0])
    _, plan = plan_and_apply(problem, rate_titles(Dawn=0.1, Hit=50, Challenger=challenger_rating))
    assert plan.airings[0].title == expected


@pytest.fixture
def failing_solver(monkeypatch):
    status = highspy.HighsModelStatus.kSolveError
    monkeypatch.setattr(highspy.Highs, "getModelStatus", lambda _: status)


@pytest.mark.usefixtures("failing_solver")
def test_solver_failure_keeps_the_incumbent_and_claims_no_proof():
    proposal, plan = plan_and_apply(create_problem([], [Title("Film", 120)], days=[0]))
    assert list_slots(plan) == [("20:00", 120, "Film")]
    assert (proposal.conflicts, proposal.gap) == ((), None)
    assert "The search ended early" in proposal.warnings[0]


@pytest.mark.usefixtures("failing_solver")
def test_solver_failure_is_not_reported_as_a_conflict():
    rules = PlanningRules(quotas=(Quota("Drama", min_percent=50),))
    with pytest.raises(SolverError, match="Solve error"):
        plan_and_apply(create_problem([], [Title("Film", 120)], rules, days=[0]))
