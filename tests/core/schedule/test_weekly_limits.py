from dataclasses import replace
from datetime import timedelta
from math import inf

import pytest
from licensed_titles import create_title
from random_channels import MONDAY, create_problem, make_datetime

from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import PlanningRules, Quota
from daypart.core.schedule.weekly_limits import group_by_title_period

TITLES = [create_title("Film", 60, "Film", cost=100), create_title("Quiz", 60, "Quiz", cost=10)]


def create_quota_problem(airings=()):
    """Return a week of 840 measured minutes, with a film quota of 25% to 50% and a budget."""
    rules = PlanningRules(budget=300, quotas=(Quota("film", "", 25, 50),))
    return create_problem(airings, TITLES, rules)


def test_limits_have_bounds_and_usage_in_minutes_and_money():
    airings = [
        Airing(make_datetime(0, 1200), 60, "Film"),
        Airing(make_datetime(1, 1200), 60, "Quiz"),
    ]
    limits = create_quota_problem().weekly_limits
    assert [(limit.lower, limit.upper) for limit in limits] == [(210, 420), (-inf, 300)]
    assert [limit.compute_usage(airings) for limit in limits] == [60, 110]


def test_monthly_budget_is_prorated_and_leaves_a_week_what_other_weeks_do_not_use():
    airings = [Airing(make_datetime(day, 1200), 60, "Film") for day in (0, 7, 8)]
    problem = create_problem(airings, TITLES, PlanningRules(monthly_budget=620), weeks=2)
    (limit,) = problem.weekly_limits
    assert limit.upper == pytest.approx(620 * 14 / 31 - 200)
    assert [p.text for p in problem.schedule_problems if p.kind == "budget"] == [
        "The planned part of January 2027 costs 300, and the budget is 280"
    ]


def test_week_across_two_months_has_a_limit_for_each():
    airings = [Airing(make_datetime(day, 1200), 60, "Film") for day in (18, 21, 22)]
    rules = PlanningRules(quotas=(Quota("Film", max_percent=50, period="month"),))
    problem = replace(create_problem(airings, TITLES, rules, weeks=5), week=MONDAY + timedelta(18))
    assert [limit.compute_usage(airings) for limit in problem.weekly_limits] == [60, 120]


def test_quota_minimum_does_not_apply_to_partial_week():
    problem = create_quota_problem()
    partial_plan = replace(problem.plan, first_day=MONDAY + timedelta(1))
    quota, _ = replace(problem, plan=partial_plan).weekly_limits
    assert (quota.lower, quota.upper) == (0, 420)


@pytest.mark.parametrize(
    ("old_usage", "new_usage", "expected"),
    [
        (300, 420, True),
        (300, 421, False),
        (300, 209, False),
        (500, 450, True),
        (500, 501, False),
        (100, 100, True),
        (100, 99, False),
        (100, 421, False),
    ],
)
def test_change_may_not_cause_or_increase_violation(old_usage, new_usage, expected):
    quota, _ = create_quota_problem().weekly_limits
    assert quota.allows_change(old_usage, new_usage) == expected


def test_airing_after_midnight_counts_towards_previous_broadcast_day():
    evening, night, open_slot = (
        Airing(make_datetime(0, minute), 60, title)
        for minute, title in ((1200, "Film"), (1500, "Film"), (1260, ""))
    )
    clock = create_quota_problem().channel.clock
    assert group_by_title_period([evening, open_slot, night], clock) == {
        ("Film", None): [evening, night],
        ("Film", MONDAY): [evening, night],
    }
