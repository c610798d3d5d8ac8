from dataclasses import replace

import pandas as pd
import pytest
from history_builders import import_rows, make_datetime, make_evening_history

from daypart.core.forecast.evaluation.metrics import (
    DAYPART_MODEL,
    SLOT_AVERAGE_MODEL,
    BacktestResult,
)
from daypart.core.project.project import Project
from daypart.core.services.backtest_record import BacktestRecord, decode_backtest_record
from daypart.core.services.training import compute_input_hash
from daypart.core.view_models.backtest_view import build_backtest_view, build_weekly_plot_data


@pytest.fixture(scope="module")
def project():
    return import_rows(make_evening_history(28))


@pytest.fixture(scope="module")
def record(project):
    """A result at horizon 1 for two weeks, with an unrated week between them."""
    rows = pd.DataFrame(
        {
            "start": [make_datetime(day, "19:00") for day in (7, 21)],
            "week": [make_datetime(day, "00:00") for day in (7, 21)],
        }
    ).assign(minutes=60, title="News", rating=5.0, ahead=1, low=4.0, high=6.0)
    rows = rows.assign(error=0.5, shared_error=0.1, **{DAYPART_MODEL: 5.1, SLOT_AVERAGE_MODEL: 4.8})
    result = BacktestResult(project.channel.clock, rows, {})
    return BacktestRecord(compute_input_hash(project), result)


def test_current_result_is_shown_only_at_its_horizons(project, record):
    view = build_backtest_view(project, record, 1, is_running=False)
    assert (view.content.horizons, view.status, view.can_run) == ([1], "", True)
    view = build_backtest_view(project, record, 8, is_running=False)
    assert view.content.heading == "The history is too short"
    assert view.can_select_horizon


def test_result_is_shown_as_stale_after_import(project, record):
    updated = import_rows(make_evening_history(7, 28), project)
    view = build_backtest_view(updated, record, 1, is_running=False)
    assert isinstance(view.content, BacktestResult)
    assert "run it again" in view.status


def test_result_for_another_audience_is_ignored(project, record):
    other = replace(project, channel=replace(project.channel, audience="Young"))
    view = build_backtest_view(other, record, 1, is_running=False)
    assert view.content.advice.startswith("Press Run Backtest")
    assert (view.status, view.can_select_horizon) == ("", False)


def test_cannot_run_while_running_or_without_ratings(project):
    assert not build_backtest_view(project, None, 1, is_running=True).can_run
    view = build_backtest_view(Project(), None, 1, is_running=False)
    assert (view.content.heading, view.can_run) == ("No ratings yet", False)


def test_weekly_plot_leaves_gap_for_unrated_week(record):
    means, tick_labels = build_weekly_plot_data(record.result)
    assert means.index.tolist() == [0, 2]
    assert tick_labels == {0: "09 Nov", 2: "23 Nov"}


def test_invalid_cache_decodes_to_no_record(record):
    assert decode_backtest_record("hash", record.result.to_bytes()).result.horizons == [1]
    assert decode_backtest_record("hash", b"invalid") is None
