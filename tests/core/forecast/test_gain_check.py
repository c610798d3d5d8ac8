from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from history_builders import make_history_row

from daypart.core.forecast.gain_check import GainCheck, check_gains, compute_direction_rate
from daypart.core.planning.problem import PlanningScope
from daypart.core.project.weeks import get_first_full_week
from daypart.core.services.edit_evaluation import rank_placements
from daypart.core.services.planning import PlanningRequest, create_proposal, find_slot_alternatives
from daypart.core.services.week_forecast import create_week_forecast


def create_check(count, ratio, noise=0.0):
    rng = np.random.default_rng(0)
    projected = rng.normal(size=count)
    realised = ratio * projected + noise * rng.normal(size=count)
    return GainCheck(np.zeros(count, int), [], [], projected, realised, projected)


def test_only_a_title_that_is_new_to_its_slot_is_a_change():
    airings = pd.DataFrame(
        make_history_row(day, start, 60, title, rating=rating)
        for day, start, title, rating in (
            (0, "20:00", "Quiz", 4.0),
            (1, "12:00", "Drama", 2.0),
            (7, "20:00", "Quiz", 6.0),
            (14, "20:10", "Drama", 8.0),
            (21, "20:00", "Quiz", 5.0),
            (28, "21:00", "Film", 9.0),
        )
    )
    check = check_gains(airings, np.array([4.0, 2, 4, 10, 5, 9]))
    assert (check.old_titles, check.new_titles) == (["Quiz"], ["Drama"])
    assert [*check.projected, *check.realised, *check.by_averages] == [6, 3, -3]
    assert (check.ratio, check.scale) == (0.5, 1)
    assert compute_direction_rate(check.projected, check.realised) == 1
    assert compute_direction_rate(check.by_averages, check.realised) == 0


def test_scale_approaches_the_ratio_as_changes_accumulate():
    assert create_check(5000, 0.5, 1).scale == pytest.approx(0.5, abs=0.05)
    few = create_check(25, 0.5, 3)
    assert abs(few.scale - 1) < abs(few.ratio - 1) / 2


def test_quoted_gains_are_scaled(small_project, small_forecaster):
    week = get_first_full_week(small_project)
    full, half = (replace(small_forecaster, gain_check=create_check(50, r)) for r in (1, 0.5))
    forecasts = [create_week_forecast(small_project, f, week) for f in (full, half)]
    title = forecasts[0].airings[0].title
    best, scaled = (rank_placements(forecast, title)[-1] for forecast in forecasts)
    assert (scaled.projected, scaled.gain) == pytest.approx((best.projected, best.gain / 2))

    slot = next(
        a
        for a in forecasts[0].airings
        if a.start.weekday() == 5 and a.start.hour >= 20 and a.minutes > 80
    )
    best, scaled = (find_slot_alternatives(forecast, slot)[0] for forecast in forecasts)
    assert (scaled.rating_change, scaled.gain) == pytest.approx((best.gain, best.gain / 2))

    request = PlanningRequest(
        week, scope=PlanningScope((small_project.channel.clock.get_day_span(slot.start.date()),))
    )
    before, after = (
        {
            c.description: c.gain
            for c in create_proposal(small_project, f, request).changes
            if c.purpose == "gain"
        }
        for f in (full, half)
    )
    assert after
    assert after == pytest.approx({name: before[name] / 2 for name in after})
