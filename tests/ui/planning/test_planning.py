from dataclasses import replace

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox
from ui_driver import (
    GridDriver,
    activate_window,
    click_widget,
    get_open_dialog,
    press_keys,
    type_text,
)

from daypart.core.job import Progress
from daypart.core.schedule.rules import Quota
from daypart.core.services.planning import PlanningRequest
from daypart.core.workspace import Workspace
from daypart.ui.exporting.dialog import ExportDialog
from daypart.ui.exporting.export_job import export_weeks
from daypart.ui.planning.options_dialog import PlanningOptionsDialog


def replace_text(field, text):
    field.setFocus()
    press_keys("Ctrl+A")
    type_text(text)


def list_violations(app_state):
    return [
        schedule_problem.text
        for schedule_problem in app_state.week_forecast.problems
        if schedule_problem.breaks_rule
    ]


def test_accept_one_then_all_and_undo_restores_changes(window):
    app_state, panel, initial_project = (
        window.app_state,
        window.proposal_panel,
        window.app_state.project,
    )
    mean = app_state.week_forecast.mean_rating
    press_keys("F5")
    count = panel.change_list.count()
    assert count > 1
    assert "projected" in panel.summary_label.text()
    assert app_state.project is initial_project

    click_widget(
        panel.change_list.viewport(),
        panel.change_list.visualItemRect(panel.change_list.item(0)).center(),
    )
    click_widget(panel.accept_current_button)
    assert panel.change_list.count() == count - 1
    plan_after_first = app_state.project.plan
    click_widget(panel.accept_checked_button)
    assert app_state.week_forecast.mean_rating > mean
    assert not list_violations(app_state)
    app_state.undo_edit()
    assert (app_state.project.plan, panel.change_list.count()) == (plan_after_first, count - 1)


def test_edit_makes_proposal_stale_until_undone(window):
    press_keys("F5")
    GridDriver(window.grid.pane).click_cell(2, "20:10")
    press_keys("Ctrl+L")
    assert not window.proposal_panel.accept_checked_button.isEnabled()
    press_keys("Ctrl+Z")
    assert window.proposal_panel.accept_checked_button.isEnabled()


def test_gaps_only_moves_no_programme(window):
    app_state, grid = window.app_state, GridDriver(window.grid.pane)
    grid.click_cell(5, "21:10")
    press_keys("Del")
    original_slots = {
        (airing.start, airing.title) for airing in app_state.week_forecast.airings if airing.title
    }
    press_keys("Shift+F5")
    get_open_dialog().gaps_only.click()
    press_keys("Return")
    activate_window(window)
    click_widget(window.proposal_panel.accept_checked_button)
    assert {
        (airing.start, airing.title) for airing in app_state.week_forecast.airings
    } > original_slots


def test_options_dialog_frees_the_slots_kinds(window):
    requests = []
    dialog = PlanningOptionsDialog(window.app_state, window, requests.append)
    dialog.accept()
    dialog.frees_kinds.click()
    dialog.accept()
    assert [request.scope.frees_kinds for request in requests] == [False, True]


def test_selection_scope_limits_changes(window):
    app_state = window.app_state
    GridDriver(window.grid.pane).click_cell(5, "21:10")
    press_keys("Del")
    GridDriver(window.grid.pane).click_cell(6, "21:10")
    (slot,), before = app_state.selection.airings, set(app_state.week_forecast.airings)
    press_keys("Shift+F5")
    get_open_dialog().scope_input.setCurrentIndex(2)
    press_keys("Return")
    activate_window(window)
    assert app_state.planning_controller.review
    click_widget(window.proposal_panel.accept_checked_button)
    changed = before ^ set(app_state.week_forecast.airings)
    assert all(slot.start <= airing.start < slot.end for airing in changed)


def test_rules_dialog_stores_limits_by_month_and_season(window):
    press_keys("Ctrl+Shift+R")
    rules = get_open_dialog()
    rules.has_season_budget.setChecked(True)
    rules.season_budget.setValue(5000)
    rules.pages.setCurrentWidget(rules.quotas)
    click_widget(rules.quotas.add_button)
    rules.quotas.input_rows[-1][-1].setCurrentText("Month")
    rules.accept()
    stored = window.app_state.project.rules
    assert (stored.monthly_budget, stored.season_budget) == (None, 5000)
    assert stored.quotas[-1].period == "month"


def test_new_quota_is_reported_and_satisfied_by_planner(window):
    app_state = window.app_state
    press_keys("Ctrl+Shift+R")
    rules = get_open_dialog()
    rules.pages.setCurrentWidget(rules.quotas)
    click_widget(rules.quotas.add_button)
    genre, _, min_share_input, *_ = rules.quotas.input_rows[-1]
    genre.setCurrentText("Film")
    catalogue = app_state.project.catalogue
    film_minutes = sum(
        a.minutes for a in app_state.week_forecast.airings if catalogue[a.title].genre == "Film"
    )
    replace_text(
        min_share_input,
        str(
            share := film_minutes * 100 // sum(a.minutes for a in app_state.week_forecast.airings)
            + 1
        ),
    )
    press_keys("Tab", "Return")
    activate_window(window)
    assert app_state.project.rules.quotas[-1] == Quota("Film", min_percent=share)
    assert "Film" in list_violations(app_state)[0]

    press_keys("F5")
    click_widget(window.proposal_panel.accept_checked_button)
    assert not list_violations(app_state)


def test_user_limit_overrides_inferred_limit(window):
    press_keys("Ctrl+Shift+R")
    titles = get_open_dialog().titles
    get_open_dialog().pages.setCurrentWidget(titles)
    replace_text(titles.search, "Evening News")
    titles.table.selectRow(0)
    assert titles.table.get_selected_rows()[0].pattern == "Fixture at 19:00, 7 days a week"
    replace_text(titles.per_week, "5")
    press_keys("Tab")
    get_open_dialog().accept()
    assert window.app_state.project.rules.get_title_rule("Evening News").per_week == 5
    assert "Evening News" in list_violations(window.app_state)[0]


def test_invalid_rules_are_rejected_without_editing_project(window):
    initial_project = window.app_state.project
    press_keys("Ctrl+Shift+R")
    rules = get_open_dialog()
    rules.dayparts.input_rows[0][0].clear()
    rules.accept()
    assert rules.findChild(QMessageBox).text() == "Every daypart needs a name."
    assert window.app_state.project is initial_project


@pytest.mark.parametrize("price", [0, 100])
def test_profit_objective_requires_daypart_prices(window, price):
    app_state = window.app_state
    dayparts = tuple(replace(daypart, price=price) for daypart in app_state.project.rules.dayparts)
    app_state.apply_edit(
        "Price",
        replace(app_state.project, rules=replace(app_state.project.rules, dayparts=dayparts)),
    )
    press_keys("Shift+F5")
    get_open_dialog().objective.setCurrentIndex(1)
    press_keys("Return")
    assert ("profit" in window.proposal_panel.summary_label.text()) == bool(price)


def test_reasons_are_exported_after_reopening_and_removed_by_undo(window, tmp_path):
    app_state, forecaster = window.app_state, window.app_state.forecaster

    def export_reasons(project):
        path = tmp_path / "week.xlsx"
        export_weeks(path, project, forecaster, app_state.selection.week)
        cells = {cell for row in openpyxl.load_workbook(path)["Changes"].values for cell in row}
        return reasons & cells

    press_keys("F5")
    reasons = {change.reason for change in app_state.planning_controller.review.proposal.changes}
    click_widget(window.proposal_panel.accept_checked_button)
    app_state.undo_edit()
    assert export_reasons(app_state.project) == set()
    app_state.redo_edit()
    app_state.workspace.close()
    app_state.workspace = Workspace(app_state.workspace.path)
    assert len(reasons) > 1
    assert export_reasons(app_state.project) == reasons


def test_unchecked_change_is_not_accepted(window):
    panel, controller = window.proposal_panel, window.app_state.planning_controller
    press_keys("F5")
    last_row = panel.change_list.count() - 1
    panel.change_list.item(last_row).setCheckState(Qt.CheckState.Unchecked)
    changes = controller.review.proposal.changes
    smallest = min(
        range(len(changes)), key=lambda n: (changes[n].purpose == "rule", changes[n].gain)
    )
    click_widget(panel.accept_checked_button)
    assert controller.accepted_indices == set(range(len(changes))) - {smallest}
    assert panel.change_list.item(0).checkState() == Qt.CheckState.Unchecked
    assert not panel.accept_checked_button.isEnabled()


def test_export_dialog_warns_only_while_pending_changes_are_visible(window):
    def has_warning():
        return "not accepted" in ExportDialog(window.app_state, window).notes_label.text()

    assert not has_warning()
    press_keys("F5")
    assert has_warning()
    window.proposal_dock.hide()
    assert not has_warning()


def test_plan_covers_the_season_on_the_season_tab(window, monkeypatch):
    requests = []
    monkeypatch.setattr(window.app_state.planning_controller, "start_planning", requests.append)
    for tab_name in ("Grid", "Season"):
        window.tabs.show_page(tab_name)
        window.menus.plan_action.trigger()
    assert [request.week_count for request in requests] == [1, 13]


def test_only_the_last_of_several_partial_plans_is_previewed(
    qtbot, create_app_state, small_project, small_forecaster, monkeypatch
):
    app_state = create_app_state(small_project, small_forecaster, inline=False)
    monkeypatch.setattr(app_state.jobs, "_launch_job", lambda *_: None)
    app_state.planning_controller.start_planning(PlanningRequest(app_state.selection.week))
    (handle,), previews = app_state.jobs.listed_jobs, []
    app_state.preview_changed.connect(previews.append)
    plans = [replace(small_project.plan, airings=small_project.plan.airings[n:]) for n in (1, 2)]
    for plan in plans:
        handle.on_progress(Progress(0.5, partial_result=plan))
    qtbot.waitUntil(lambda: bool(previews))
    assert previews == plans[-1:]
