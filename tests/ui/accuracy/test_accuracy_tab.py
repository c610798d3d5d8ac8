import pytest
from history_builders import import_rows
from PySide6.QtWidgets import QApplication
from synthetic_ratings import TrainedProject, generate_history

from daypart.core.project.channel_edits import choose_audience
from daypart.core.project.project import Project
from daypart.core.workspace import Workspace
from daypart.ui.accuracy.backtest_page import BacktestPage
from daypart.ui.accuracy.changes_page import RealChangesPage


@pytest.fixture(scope="module")
def trained():
    young = [
        record | {"rating": record["rating"] / 4}
        for record in generate_history(21, audience="Young")
    ]
    return TrainedProject(generate_history(21, audience="All") + young)


@pytest.fixture
def app_state(create_app_state, trained):
    return create_app_state(trained.project, trained.forecaster)


@pytest.fixture
def tab(window):
    tab = window.tabs.show_page("Accuracy")
    QApplication.processEvents()
    return tab


def import_next_week_ratings(app_state):
    app_state.apply_edit(
        "Import", import_rows(generate_history(7, first_day=21, audience="All"), app_state.project)
    )
    QApplication.processEvents()


def test_backtest_result_is_displayed_cached_and_marked_stale(qtbot, tab, app_state):
    page = tab.backtest_page
    assert page.empty_state.isVisible()
    page.week_count_spin.setValue(1)
    page.run_button.click()
    results = page.results_view
    qtbot.waitUntil(results.isVisible)
    assert results.summary_label.text().startswith("Over 1 week and 42 airings")
    assert "4-week slot average" in [score.model for score in results.models_table.row_model.rows]
    assert len(results.errors_table.row_model.rows) == 42
    qtbot.waitUntil(lambda: bool(results.hourly_plots[True].getPlotItem().listDataItems()))
    for chart in (results.weekly_plot, *results.hourly_plots.values()):
        assert len(chart.getPlotItem().listDataItems()) >= 3

    page.horizon_combo.setCurrentText("8 weeks ahead")
    assert page.empty_state.isVisible()
    page.horizon_combo.setCurrentIndex(0)

    reopened = BacktestPage(app_state)
    qtbot.addWidget(reopened)
    reopened.show()
    qtbot.waitUntil(
        lambda: reopened.results_view.summary_label.text() == results.summary_label.text()
    )

    import_next_week_ratings(app_state)
    qtbot.waitUntil(lambda: "run it again" in page.status_label.text())
    app_state.apply_edit("Choose the audience", choose_audience(app_state.project, "Young"))
    qtbot.waitUntil(page.empty_state.isVisible)


def test_result_is_cleared_when_another_file_is_opened(qtbot, tab, app_state, tmp_path):
    page = tab.backtest_page
    page.week_count_spin.setValue(1)
    page.run_button.click()
    qtbot.waitUntil(page.results_view.isVisible)
    app_state.open_workspace(Workspace.create_file(tmp_path / "other.daypart", app_state.project))
    qtbot.waitUntil(page.empty_state.isVisible)


def test_run_button_is_disabled_without_ratings(open_window, create_app_state):
    page = open_window(create_app_state(Project())).tabs.show_page("Accuracy").backtest_page
    QApplication.processEvents()
    assert page.empty_state.isVisible()
    assert not page.run_button.isEnabled()


def test_snapshot_is_evaluated_after_import_and_can_be_removed(qtbot, tab, app_state):
    tab.pages.setCurrentWidget(page := tab.snapshots_page)
    qtbot.waitUntil(page.save_button.isEnabled)
    page.save_button.click()
    qtbot.waitUntil(lambda: bool(page.snapshots_table.row_model.rows))
    (pending,) = page.snapshots_table.row_model.rows
    assert pending.rated_slots.empty

    import_next_week_ratings(app_state)
    qtbot.waitUntil(lambda: not page.snapshots_table.row_model.rows[0].rated_slots.empty)
    (evaluation,) = page.snapshots_table.row_model.rows
    assert evaluation.snapshot == pending.snapshot
    assert evaluation.actual == pytest.approx(evaluation.projected, rel=0.3)
    assert len(page.slots_table.row_model.rows) == len(evaluation.slots)

    page.remove_button.click()
    qtbot.waitUntil(lambda: not page.snapshots_table.row_model.rows)
    app_state.undo_edit()
    qtbot.waitUntil(lambda: len(page.snapshots_table.row_model.rows) == 1)


def test_real_changes_page_reports_the_realised_ratio(app_state, qtbot):
    page = RealChangesPage(app_state)
    qtbot.addWidget(page)
    page.show()
    check = app_state.forecaster.gain_check
    assert page.table.row_model.rows[0].new_title == check.new_titles[-1]
    assert f"were {check.ratio:.2f} times the projected" in page.summary_label.text()
