from datetime import timedelta

from history_builders import MONDAY, import_rows, make_evening_history
from ui_driver import get_open_dialog

from daypart.core.schedule.channel import DatedPeriod
from daypart.core.services.training import compute_input_hash
from daypart.ui.widgets.form_dialog import to_qdate


def test_region_and_period_reach_the_grid_and_the_training_inputs(
    open_window, create_app_state, monkeypatch
):
    project = import_rows(make_evening_history(21, first_day=-21))
    window = open_window(create_app_state(project))
    app_state = window.app_state
    monkeypatch.setattr(app_state.forecaster_controller, "tune_if_stale", lambda: None)
    app_state.selection.show_week(MONDAY)
    actions = (action for menu in window.menuBar().actions() for action in menu.menu().actions())
    next(action for action in actions if "Holidays and Periods" in action.text()).trigger()
    dialog = get_open_dialog()
    dialog.country.setCurrentText("Germany")
    dialog.region.setCurrentText("Bayern")
    dialog.category_boxes["catholic"].setChecked(True)
    assert "Epiphany" in dialog.preview_label.text()
    dialog.first_day.setDate(to_qdate(MONDAY + timedelta(1)))
    dialog.last_day.setDate(to_qdate(MONDAY))
    dialog.add_button.click()
    assert "cannot end before it starts" in dialog.error_label.text()
    dialog.last_day.setDate(to_qdate(MONDAY + timedelta(2)))
    dialog.add_button.click()
    dialog.accept()

    channel = app_state.project.channel
    assert channel.calendar_settings == {
        "country": "DE",
        "region": "BY",
        "holiday_categories": ("public", "catholic"),
        "periods": (DatedPeriod("School holidays", MONDAY + timedelta(1), MONDAY + timedelta(2)),),
    }
    assert compute_input_hash(app_state.project) != compute_input_hash(project)
    notes = [column.note for column in window.grid.pane.view.model.columns[:4]]
    assert notes == ["", "School holidays", "School holidays", ""]
