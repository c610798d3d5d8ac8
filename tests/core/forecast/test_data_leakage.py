"""No data dated in or after a forecast week affects a feature, a score or the training.

Each test changes the data after a cutoff and asserts identical results.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from history_builders import import_rows, make_datetime, make_history_row
from synthetic_ratings import build_schedule, generate_history

from daypart.core.forecast.airing_arrays import build_airing_arrays
from daypart.core.forecast.evaluation.backtest import run_backtest, truncate_dataset
from daypart.core.forecast.history_replay import HistoryReplay, compute_channel_scales
from daypart.core.forecast.state_space import kalman_filter
from daypart.core.forecast.training import train_forecaster
from daypart.core.services.schedule_forecast import forecast_schedule

CUTOFF_DAY = 21


def generate_market_rows(seed, days=28):
    """Return rows that are identical for every `seed` before `CUTOFF_DAY`.

    After it, only the channel's schedule is identical.
    """
    rng = np.random.default_rng(seed)
    past = generate_history(CUTOFF_DAY, buzz=50, break_factor=0.9) + generate_history(
        CUTOFF_DAY, 1, channel="Two", noise=0.3
    )
    future = [
        record | {"buzz": rng.integers(1000), "break_factor": rng.uniform(0.4, 1)}
        for record in generate_history(days - CUTOFF_DAY, seed, noise=1, first_day=CUTOFF_DAY)
    ]
    competitors = [
        make_history_row(day, f"{rng.integers(10, 22)}:00", 90, f"Match {seed}", None, seed, name)
        for day in range(CUTOFF_DAY, days)
        for name in ("Two", f"Newcomer {seed}")
    ]
    return past + future + competitors


def create_project(rows):
    return import_rows(rows, channel_name="One")


@pytest.fixture(scope="module")
def diverging_projects():
    """Two projects that differ after `CUTOFF_DAY`.

    The second also has later genres, scores, titles and breaks.
    """
    later = [
        record | {"genre": "Sport", "score": 9.0} for record in generate_history(7, 5, first_day=28)
    ]
    later.append(make_history_row(30, "23:00", 60, "Finale", rating=40.0))
    breaks = [
        {"channel": "One", "start": make_datetime(n, "20:20"), "minutes": 4}
        for n in range(CUTOFF_DAY, 35)
    ]
    first = create_project(generate_market_rows(2))
    second = create_project(generate_market_rows(3) + later)
    return first, replace(import_rows(breaks, second, "breaks"), channel=first.channel)


def test_trained_model_is_independent_of_data_after_cutoff(diverging_projects):
    datasets = [
        truncate_dataset(project.dataset, make_datetime(CUTOFF_DAY, "06:00"))
        for project in diverging_projects
    ]
    first, second = (
        train_forecaster(dataset, diverging_projects[0].expert_settings) for dataset in datasets
    )
    assert datasets[0].catalogue == datasets[1].catalogue
    assert first.to_bytes() == second.to_bytes()
    # Negative control: one more day of data changes the model.
    leaky = truncate_dataset(diverging_projects[0].dataset, make_datetime(CUTOFF_DAY + 1, "06:00"))
    assert (
        train_forecaster(leaky, diverging_projects[0].expert_settings).to_bytes()
        != first.to_bytes()
    )


def test_forecast_ignores_ratings_after_schedule_start_and_warns(diverging_projects):
    week = build_schedule(generate_history(7, first_day=CUTOFF_DAY))
    (first, warnings), (second, _) = (
        forecast_schedule(project, week) for project in diverging_projects
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert "were not used" in warnings[0]


def test_backtest_models_are_independent_of_test_week_ratings():
    one, other = (create_project(generate_market_rows(seed, days=35)) for seed in (2, 3))
    results = [
        run_backtest(p.dataset, p.expert_settings, 2, horizons=(1, 2)).rows for p in (one, other)
    ]
    origin = results[0]["week"] - pd.to_timedelta(7 * (results[0]["ahead"] - 1), "D")
    is_unaffected = origin <= make_datetime(CUTOFF_DAY, "00:00")
    first, second = (rows.drop(columns="rating") for rows in results)
    assert set(first["ahead"][is_unaffected]) == {1, 2}
    pd.testing.assert_frame_equal(first[is_unaffected], second[is_unaffected], check_exact=True)
    assert not np.allclose(first["Daypart"][~is_unaffected], second["Daypart"][~is_unaffected])


@pytest.mark.parametrize("ahead", [1, 5])
def test_training_features_use_only_earlier_ratings(ahead):
    project = create_project(generate_market_rows(2))
    history = project.dataset.history
    rows = build_airing_arrays(history, project.channel, [], project.catalogue, {})
    ratings = history["rating"].to_numpy()
    cutoff_day, scales = rows.day[0] + 14, compute_channel_scales(rows, ratings)

    def build_matrix(ratings):
        replay = HistoryReplay(rows, ratings, scales)
        filter_state = replay.build_filter_state(kalman_filter.get_default_hyperparameters())
        days = np.full(len(rows), ahead)
        (feature_set,) = replay.iter_historical_features(filter_state, np.arange(len(rows)), days)
        return np.hstack([feature_set.to_matrix().T, feature_set.sequences.reshape(len(rows), -1)])

    original = build_matrix(ratings)
    perturbed = build_matrix(np.where(rows.day >= cutoff_day, 3 * ratings, ratings))
    is_unaffected = rows.day < cutoff_day + ahead
    np.testing.assert_allclose(original[is_unaffected], perturbed[is_unaffected], atol=1e-5)
    next_day = rows.day == cutoff_day + ahead
    assert not np.allclose(original[next_day], perturbed[next_day], equal_nan=True)
