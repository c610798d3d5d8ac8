import numpy as np
import pandas as pd
import pytest
from synthetic_ratings import build_schedule, create_schedule_row

from daypart.core.forecast.carry_through import apply_estimate_column

EVENING = (
    ("One", "12:00", 60, "Lunch"),
    ("One", "20:00", 45, "Cup final, first half"),
    ("One", "20:45", 15, "News"),
    ("One", "21:00", 45, "Cup final, second half"),
    ("One", "21:45", 60, "Talk"),
    ("Two", "12:00", 60, "Cookery"),
    ("Two", "20:00", 45, "Soap"),
)


def project_evening(estimates, projected=4.0):
    table = build_schedule(
        [
            create_schedule_row(0, start, title, channel=channel, minutes=minutes)
            | {"estimate": estimates.get(index)}
            for index, (channel, start, minutes, title) in enumerate(EVENING)
        ]
    )
    ratings = np.broadcast_to(projected, len(table))
    projection = pd.DataFrame({"projected": ratings, "low": 0.8 * ratings, "high": 1.3 * ratings})
    projection = projection.assign(share=20.0, error=1.0, shared_error=0.5)
    return apply_estimate_column(table, projection).set_axis(table["title"])


def test_event_lifts_the_programmes_inside_and_after_it_and_lowers_the_one_opposite():
    result = project_evening({1: 20, 3: 20})
    ratings = result["projected"]
    assert ratings["Cup final, first half"] == ratings["Cup final, second half"] == 20
    assert 20 > ratings["News"] > ratings["Talk"] > 5
    assert ratings["Soap"] < 3
    assert ratings[["Lunch", "Cookery"]].tolist() == pytest.approx([4, 4])
    assert result["share"]["Cup final, first half"] == pytest.approx(100 * 20 / 36)


def test_estimate_equal_to_the_projection_changes_nothing():
    result = project_evening({1: 4, 6: 4})
    np.testing.assert_allclose(result[["projected", "low", "high"]], [[4, 3.2, 5.2]] * len(EVENING))


def test_any_estimates_give_ordered_ranges_and_effects_of_their_sign():
    rng = np.random.default_rng(0)
    for _ in range(40):
        projected = rng.choice([0, 0.01, 3, 900], len(EVENING))
        estimate = rng.choice([0, 0.5, 40, 1e6])
        result = project_evening({1: estimate}, projected)
        assert ((result["low"] >= 0) & result["projected"].between(result.low, result.high)).all()
        effects = result["estimate_part"].to_numpy() * np.sign(estimate - projected[1])
        assert (effects[:5] >= -1e-9).all()
        assert (effects[5:] <= 1e-9).all()
