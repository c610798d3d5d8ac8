"""Plans of up to 52 weeks."""

from datetime import timedelta

import pytest

from daypart.core.errors import DaypartError
from daypart.core.project.baseline import rebuild_baseline
from daypart.core.project.horizon_edits import extend_horizon, set_horizon
from daypart.core.project.weeks import get_first_full_week


def list_slots(plan, end):
    return [(a.start, a.minutes, a.title, a.episode) for a in plan.airings if a.start < end]


def test_longer_plan_keeps_the_first_weeks_and_survives_a_rebuild(small_project):
    longer, week = set_horizon(small_project, 52), get_first_full_week(small_project)
    end = small_project.plan.airings[-1].end
    assert longer.plan.last_day == week + timedelta(weeks=52, days=-1)
    assert list_slots(longer.plan, end) == list_slots(small_project.plan, end)
    assert longer.plan.airings[-1].start.date() >= longer.plan.last_day
    assert rebuild_baseline(longer).plan.last_day == longer.plan.last_day
    assert set_horizon(longer, 13).plan.last_day == small_project.plan.last_day


def test_plan_is_not_shortened_past_an_edit(small_project):
    longer = extend_horizon(small_project, get_first_full_week(small_project) + timedelta(7), 14)
    assert longer.horizon_weeks == 15
    edited = longer.replace_plan(
        longer.plan.replace_airings(put=[longer.plan.airings[-1].replace_title("Gala")])
    )
    with pytest.raises(DaypartError, match="cannot be shortened"):
        set_horizon(edited, 13)
    with pytest.raises(DaypartError, match="1 to 52 weeks, not 53"):
        set_horizon(edited, 53)
