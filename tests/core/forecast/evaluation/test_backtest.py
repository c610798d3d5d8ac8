from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from history_builders import MONDAY, import_rows, make_datetime, make_history_row
from synthetic_ratings import HOUR_LEVELS, build_schedule, create_schedule_row, generate_history

from daypart.core.errors import DaypartError
from daypart.core.forecast.evaluation.backtest import run_backtest
from daypart.core.forecast.evaluation.baselines import predict_baseline_averages
from daypart.core.forecast.evaluation.metrics import (
    DAYPART_MODEL,
    SLOT_AVERAGE_MODEL,
    BacktestResult,
)
from daypart.core.forecast.evaluation.text_report import format_backtest_report
from daypart.core.forecast.snapshot import ForecastSnapshot, SnapshotAiring, evaluate_snapshot


@pytest.fixture(scope="module")
def project():
    rows = generate_history(77)
    rows[-8] |= {"rating": 30.0, "title": "Cup Final"}
    return import_rows(rows)


@pytest.fixture(scope="module")
def result(project):
    return run_backtest(project.dataset, project.expert_settings, 2)


def test_backtest_covers_last_weeks_at_each_horizon_with_baselines(result):
    assert result.horizons == [1, 4, 8]
    for horizon in result.horizons:
        horizon_result = result.select_horizon(horizon)
        assert horizon_result.aggregate_by_week().index.date.tolist() == [
            MONDAY + timedelta(d) for d in (63, 70)
        ]
        assert horizon_result.compute_score(DAYPART_MODEL).gain > 0
        models = {score.model for score in horizon_result.compute_scores()}
        assert models > {"Convolutional network", "Decision tree", "Base rating alone"}


def test_metrics_match_direct_computation_from_rows(result):
    one_week_result = result.select_horizon(1)
    rows, score = one_week_result.rows, one_week_result.compute_score(DAYPART_MODEL)
    errors = rows[DAYPART_MODEL] - rows["rating"]
    assert score.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert score.bias == pytest.approx(errors.sum() / rows["rating"].sum())
    assert one_week_result.find_largest_errors(3)["title"].iloc[0] == "Cup Final"
    for weekend in (False, True):
        hours = one_week_result.aggregate_by_hour(weekend=weekend)
        assert hours.index.tolist() == [int(hour[:2]) for hour in HOUR_LEVELS]
        days = rows["start"].dt.day_name().isin(["Saturday", "Sunday"]) == weekend
        evening = rows["rating"][days & (rows["start"].dt.hour == 20)]
        assert hours["rating"][20] == pytest.approx(evening.mean())


def test_result_serialisation_round_trips(project, result):
    decoded = BacktestResult.from_bytes(result.to_bytes())
    assert format_backtest_report(decoded, project.channel) == format_backtest_report(
        result, project.channel
    )
    assert BacktestResult.from_bytes(b"other") is None


def test_one_week_of_history_raises_error():
    project = import_rows(generate_history(7))
    with pytest.raises(DaypartError, match="a later one to test on"):
        run_backtest(project.dataset, project.expert_settings, 8)


def test_slot_average_uses_same_minutes_of_last_four_weeks():
    project = import_rows(
        [make_history_row(7 * week, "20:00", 60, "Quiz", rating=week) for week in range(6)]
    )
    table = build_schedule(
        [create_schedule_row(42, "20:30", "Film"), create_schedule_row(43, "20:00", "Quiz")]
    )
    actual = predict_baseline_averages(project.dataset.own_history, table, project.channel.clock)
    assert actual[SLOT_AVERAGE_MODEL].tolist() == pytest.approx([3.5, 3.5])
    assert actual["Same slot last week"][0] == pytest.approx(5)


def test_snapshot_evaluation_matches_late_and_replaced_airings():
    planned = {"19:00": "News", "20:00": "Quiz", "22:00": "Film"}
    slots = [
        SnapshotAiring(make_datetime(0, hour), 60, title, 4, 3, 5)
        for hour, title in planned.items()
    ]
    snapshot = ForecastSnapshot("Main plan", MONDAY, "", tuple(slots))
    history_rows = [
        make_history_row(0, "19:10", 40, "News", rating=4.5),
        make_history_row(0, "19:50", 100, "Match", rating=9.5),
    ]
    actual = evaluate_snapshot(snapshot, pd.DataFrame(history_rows))
    assert actual.slots["aired"].tolist() == ["News", "Match", ""]
    assert (
        actual.projected,
        actual.actual,
        actual.interval_coverage,
        actual.aired_as_planned_fraction,
    ) == (4, 7, 0.5, 0.5)
