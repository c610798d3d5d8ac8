import io
from dataclasses import replace

import pandas as pd
import pytest
from history_builders import MONDAY, import_rows, make_datetime, make_history_row
from synthetic_ratings import TrainedProject, build_schedule
from ui_driver import get_open_dialog

from daypart.core.exporting.csv_export import render_csv
from daypart.core.exporting.export_data import ExportData
from daypart.core.project.catalogue_edits import rename_titles
from daypart.core.project.estimate_edits import list_estimates
from daypart.core.schedule.estimates import AiringEstimate, match_estimates
from daypart.core.schedule.strands import UNANNOUNCED_SUFFIX
from daypart.core.services.planning import ForecasterAdapter
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.view_models.forecast_explanation import explain_forecast
from daypart.core.view_models.week_charts import get_comparison_curves
from daypart.ui.accuracy.estimates_page import EstimatesPage

EVENING = (
    ("One", "20:00", "Quiz", 5.0),
    ("One", "21:00", "News", 4.0),
    ("Two", "20:00", "Soap", 3.0),
)


def build_rows(days):
    return [
        make_history_row(day, start, 60, title, rating=rating, channel=channel)
        for day in days
        for channel, start, title, rating in EVENING
    ]


@pytest.fixture(scope="module")
def trained():
    final = make_history_row(-20, "15:00", 90, "Cup Final", rating=17.0, channel="Two")
    return TrainedProject([*build_rows(range(-21, 0)), final])


@pytest.fixture
def grid(open_grid, trained, monkeypatch):
    grid = open_grid(trained.project, trained.forecaster)
    monkeypatch.setattr(grid.app_state.forecaster_controller, "tune_if_stale", lambda: None)
    grid.pane.view_actions.view_mode_actions[-1].trigger()
    return grid


def open_dialog(grid, column_index):
    grid.pane.view.setFocus()
    grid.click_cell(column_index, "20:30")
    actions = grid.pane.view.actions()
    next(action for action in actions if "Estimate" in action.text()).trigger()
    return get_open_dialog()


def get_ratings(grid):
    """Return Monday's ratings of Quiz, News and Soap, as the grid shows them."""
    model = grid.pane.view.model
    return [
        model.compute_mean_rating(column, [slot])
        for column in model.columns
        for slot in column.timetable_column.slots
    ]


def test_rating_is_marked_carried_explained_planned_exported_and_scored(grid, qtbot):
    app_state, (_, news, soap) = grid.app_state, get_ratings(grid)
    dialog = open_dialog(grid, 0)
    dialog.rating_input.setValue(15)
    dialog.note_input.setText("Celebrity final")
    dialog.accept()
    after = get_ratings(grid)
    assert (after[0], after[1] > 1.1 * news, after[2] < 0.9 * soap) == (15, True, True)
    assert "Your estimate: 15" in grid.get_tooltip(0, "20:30")
    assert "Celebrity final" in grid.get_tooltip(0, "20:30")

    week = app_state.week_forecast
    for airing, name in zip(week.airings, ("Your estimate", "Estimate nearby"), strict=False):
        explanation = explain_forecast(week, [airing.id])
        assert explanation.components[-1].name == name
        assert sum(c.value for c in explanation.components) == pytest.approx(explanation.projected)
    adapter = ForecasterAdapter(app_state.project, app_state.forecaster)
    assert adapter.predict_schedule(week.table)[:2].tolist() == after[:2]
    assert adapter.predict_placements(week.table)[0][0] == 15
    exported = render_csv(ExportData(app_state.project, app_state.forecaster, MONDAY))
    assert pd.read_csv(io.BytesIO(exported))["estimate"].dropna().to_dict() == {0: 15}

    rated = build_rows([0])
    rated[0]["rating"] = 14.0
    project = rename_titles(app_state.project, {"Quiz": "Big Quiz"})
    assert [estimate.title for estimate in project.estimates] == ["Big Quiz"]
    app_state.apply_edit("Import", import_rows(rated, app_state.project))
    page = EstimatesPage(app_state)
    qtbot.addWidget(page)
    page.show()
    (score,) = page.table.row_model.rows
    assert (score.miss, score.model_miss) == (-1, pytest.approx(9, abs=0.5))
    assert "closer than the model on 1 of 1" in page.summary_label.text()


def test_competitor_likened_to_a_past_airing_lowers_our_projection(grid):
    before = get_ratings(grid)
    dialog = open_dialog(grid, 1)
    dialog.kind_buttons["like"].setChecked(True)
    dialog.accept()
    assert dialog.error_label.text() == "Pick a past airing from the list."
    dialog.search_input.setText("final CUP")
    dialog.past_table.selectRow(0)
    dialog.accept()
    after = get_ratings(grid)
    assert (after[0] < 0.8 * before[0], after[2]) == (True, 17)
    curves = get_comparison_curves(grid.app_state.week_forecast)
    assert curves[-1].values[0] == 17
    assert "like Cup Final on Two" in grid.get_tooltip(1, "20:30")
    grid.app_state.undo_edit()
    assert get_ratings(grid) == before


def test_percentage_follows_a_small_move_and_can_be_removed(grid):
    dialog = open_dialog(grid, 0)
    dialog.percent_input.setValue(-50)
    dialog.accept()
    project = grid.app_state.project
    moved = replace(project.plan.airings[0], start=make_datetime(0, "20:15"), minutes=45)
    grid.app_state.apply_edit(
        "Move", project.replace_plan(project.plan.replace_airings(put=[moved]))
    )
    week = grid.app_state.week_forecast
    assert get_ratings(grid)[0] == pytest.approx(week.estimated_schedule.model_ratings[0] / 2)
    dialog = open_dialog(grid, 0)
    assert dialog.percent_input.value() == -50
    dialog.kind_buttons["none"].setChecked(True)
    dialog.accept()
    assert grid.app_state.project.estimates == ()


def test_estimate_column_of_an_imported_schedule_applies_until_it_is_removed(grid, trained):
    listing = build_rows([0])
    listing[0]["estimate"] = 9.0
    project = import_rows(listing, trained.project, kind="schedule")
    assert create_week_forecast(project, trained.forecaster, MONDAY).projection["projected"][0] == 9
    grid.app_state.apply_edit("Import", project)
    dialog = open_dialog(grid, 0)
    dialog.kind_buttons["none"].setChecked(True)
    dialog.accept()
    assert list_estimates(grid.app_state.project) == []
    assert get_ratings(grid)[0] == pytest.approx(5, abs=0.5)


def test_estimate_of_an_unannounced_strand_passes_to_its_title():
    start = make_datetime(0, "20:00")
    estimate = AiringEstimate("One", start, 60, f"Film{UNANNOUNCED_SUFFIX}", "rating", 9)
    table = build_schedule(build_rows([0]))
    assert match_estimates([estimate], table) == {0: estimate}
    assert match_estimates([replace(estimate, title="Film")], table) == {}
