"""Projected share, on simulated ratings with a known total audience."""

import numpy as np
import pandas as pd
import pytest
from synthetic_ratings import HOUR_LEVELS, TrainedProject, generate_history

from daypart.core.exporting.csv_export import render_csv
from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.workbook.builder import render_workbook
from daypart.core.forecast.forecaster import Forecaster
from daypart.core.forecast.share_model import compute_other_audience
from daypart.core.importing.reader import read_file
from daypart.core.job import SILENT_JOB
from daypart.core.project.weeks import get_first_full_week


def compute_share(row, rating):
    return 100 * rating / (rating + 10 + 3 * HOUR_LEVELS[f"{row['start']:%H:%M}"])


@pytest.fixture(scope="module")
def trained():
    return TrainedProject(
        [row | {"share": compute_share(row, row["rating"])} for row in generate_history(42)]
    )


def test_share_follows_rating_and_other_viewing(trained):
    week = generate_history(7, first_day=42)
    projection = trained.predict_rows(week)
    expected = list(map(compute_share, week, projection["projected"], strict=True))
    assert projection["share"].tolist() == pytest.approx(expected, rel=0.05)
    assert Forecaster.from_bytes(trained.forecaster.to_bytes()).has_share


def test_other_audience_is_unknown_without_a_usable_share():
    others = compute_other_audience(np.array([2, 2, 0, 2, 2.0]), np.array([20, 0, 5, 120, np.nan]))
    np.testing.assert_allclose(others, [8, *[np.nan] * 4])


def test_exported_share_is_not_read_back_as_a_rating(trained, tmp_path):
    export_data = ExportData(
        trained.project, trained.forecaster, get_first_full_week(trained.project)
    )
    csv_path, workbook_path = tmp_path / "plan.csv", tmp_path / "plan.xlsx"
    csv_path.write_bytes(render_csv(export_data))
    workbook_path.write_bytes(render_workbook(export_data, SILENT_JOB))
    shares = pd.read_csv(csv_path)["share"]
    assert shares.between(1, 40).all()
    assert (
        pd.read_excel(workbook_path, "List", engine="openpyxl")["Share"].tolist() == shares.tolist()
    )
    assert read_file(csv_path).kind == "schedule"


def test_inspector_shows_projected_share(trained, create_app_state, open_window):
    app_state = create_app_state(trained.project, trained.forecaster)
    window, forecast = open_window(app_state), app_state.week_forecast
    index = next(n for n, airing in enumerate(forecast.airings) if airing.title)
    app_state.selection.select_airings([forecast.airings[index].id])
    share = forecast.projection["share"].iloc[index]
    assert f"{share:.1f}% share" in window.grid.inspector.interval_label.text()
