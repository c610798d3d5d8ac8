from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from synthetic_library import build_viewing_log, generate_catch_up_log

from daypart.core.errors import DaypartError
from daypart.core.library.audience.growth_forecast import forecast_growth


def generate_constant_requests(title_index):
    """Return the same number of requests on each of ten days."""
    return [
        (f"v{(7 * title_index + k + 5 * day) % 90}", day)
        for day in range(10)
        for k in range(3 + title_index % 4)
    ]


def generate_two_group_requests(title_index):
    """All titles start alike, but one viewer group keeps requesting and the other stops."""
    rng = np.random.default_rng(title_index)
    group, day_count = ("patient", 10) if rng.random() < 0.5 else ("hasty", 2)
    return [
        (f"{group} {k}", day) for day in range(day_count) for k in rng.choice(60, 6, replace=False)
    ]


def test_every_model_predicts_linear_growth_exactly():
    growth = forecast_growth(generate_catch_up_log(generate_constant_requests), 2, 10)
    assert len(growth.model_scores) == 6
    assert all(
        score.error < 1e-6 and score.cumulative_absolute_error[-1] < 1
        for score in growth.model_scores
    )
    latest = growth.curves[0]
    assert (latest.title, latest.actual.tolist(), latest.is_complete) == ("Title 69", [4, 8], False)
    assert latest.projected == pytest.approx(4 * np.arange(1, 11), abs=0.01)


def test_enhanced_models_use_viewer_groups_and_the_best_model_is_selected():
    growth = forecast_growth(generate_catch_up_log(generate_two_group_requests), 2, 10)
    errors = {str(score.model): score.error for score in growth.model_scores}
    assert all(errors[f"Enhanced {name}"] < errors[name] / 4 for name in ("S-H", "ML", "MRBF"))
    assert errors[str(growth.best_model)] == min(errors.values())
    for curve in growth.curves:
        assert (np.diff(curve.projected) >= 0).all()
        assert (curve.low <= curve.projected).all() and (curve.projected <= curve.high).all()


def test_backtest_does_not_leak_future_requests():
    def generate_late_spike(title_index):
        return generate_constant_requests(title_index) + [
            (f"v{k}", 8) for k in range(80 * (title_index == 50))
        ]

    def get_projection(requests):
        curves = forecast_growth(generate_catch_up_log(requests), 2, 10).curves
        return next(curve.projected for curve in curves if curve.title == "Title 50")

    assert get_projection(generate_late_spike) == pytest.approx(
        get_projection(generate_constant_requests), abs=0.05
    )


def test_partial_last_day_is_dropped():
    log = generate_catch_up_log(generate_constant_requests)
    morning = build_viewing_log(
        [("v1", "Title 69", log["time"].max() + timedelta(hours=12), np.nan)]
    )
    assert forecast_growth(pd.concat([log, morning]), 2, 10).curves[0].actual.tolist() == [4, 8]


@pytest.mark.parametrize(
    ("rows", "first", "message"),
    [(0, 2, "needs a catch-up log"), (400, 2, "needs 20 titles"), (None, 10, "must come after")],
)
def test_invalid_input_error_names_the_cause(rows, first, message):
    with pytest.raises(DaypartError, match=message):
        forecast_growth(generate_catch_up_log(generate_constant_requests).iloc[:rows], first, 10)
