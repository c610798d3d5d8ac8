import pytest
from evening_channel import create_evening_project
from ui_driver import GridDriver, activate_window, get_open_dialog, press_keys, type_text

from daypart.core.services.scenario_comparison import compare_scenarios


def create_scenario(window, name):
    press_keys("Ctrl+Shift+N")
    get_open_dialog()
    type_text(name)
    press_keys("Return")
    activate_window(window)


def test_copied_scenario_is_independent_and_compared_by_slot(window):
    app_state, grid = window.app_state, GridDriver(window.grid.pane)
    original = app_state.project.plan
    create_scenario(window, "Film swap")
    grid.click_cell(4, "21:10")
    press_keys("Ctrl+Right", "S", "Return")
    assert app_state.project.scenarios["Main plan"] == original != app_state.project.plan
    press_keys("Ctrl+Shift+K")
    comparison_dialog = get_open_dialog()
    friday, saturday = comparison_dialog.table.row_model.rows
    assert (friday.describe_side(0), friday.describe_side(1)) == (
        saturday.describe_side(1),
        saturday.describe_side(0),
    )
    assert comparison_dialog.totals.cells["cost"][-1].text().strip("+") == "0"
    first, second = compare_scenarios(
        app_state.project,
        app_state.forecaster,
        app_state.selection.week,
        comparison_dialog.scenario_names,
    ).totals
    assert second.rating == pytest.approx(app_state.week_forecast.mean_rating)
    assert first.revenue != second.revenue


def test_deleting_low_rated_slot_does_not_raise_compared_rating(window):
    app_state = window.app_state
    create_scenario(window, "Early close")
    before = app_state.week_forecast.mean_rating
    GridDriver(window.grid.pane).click_cell(0, "00:10")
    press_keys("Del")
    assert app_state.week_forecast.mean_rating > before
    names = list(app_state.project.scenarios)
    first, second = compare_scenarios(
        app_state.project, app_state.forecaster, app_state.selection.week, names
    ).totals
    assert second.rating == pytest.approx(
        first.rating, abs=(app_state.week_forecast.mean_rating - before) / 5
    )
    assert second.filled_minutes < first.filled_minutes


def test_duplicate_name_is_rejected_and_delete_is_undoable(open_window, create_app_state):
    window = open_window(create_app_state(create_evening_project()))
    app_state, selector = window.app_state, window.tool_bar.scenario_selector
    assert not selector.delete_action.isEnabled()
    press_keys("Ctrl+Shift+N")
    form = get_open_dialog()
    type_text("Main plan")
    press_keys("Return")
    assert form.isVisible()
    press_keys("Esc")
    activate_window(window)
    create_scenario(window, "<b>Summer</b>")
    assert selector.combo_box.currentText() == "<b>Summer</b>"
    selector.delete_action.trigger()
    assert list(app_state.project.scenarios) == ["Main plan"]
    app_state.undo_edit()
    assert app_state.project.scenario == "<b>Summer</b>"
