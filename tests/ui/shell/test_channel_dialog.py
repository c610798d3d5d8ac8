from history_builders import import_rows, make_evening_history
from PySide6.QtCore import QTime
from ui_driver import GridDriver, get_open_dialog, press_keys


def test_changing_day_and_week_start_regroups_grid_without_moving_airings(
    open_window, create_app_state
):
    window = open_window(create_app_state(import_rows(make_evening_history(21))))
    app_state, grid = window.app_state, GridDriver(window.grid.pane)
    original_project = app_state.project
    press_keys("Ctrl+,")
    form = get_open_dialog()
    form.week_start.setCurrentText("Sunday")
    form.day_start.setTime(QTime(11, 0))
    form.zone.setCurrentText("Europe/Kyiv")
    press_keys("Return")
    assert app_state.project.channel.clock.zone == "Europe/Kyiv"
    app_state.selection.show_week(original_project.plan.airings[30].start.date())
    assert f"{app_state.selection.week:%A}" == "Sunday"
    assert [block[:10] for block in grid.get_block_labels(0)] == [
        "19:00 News",
        "20:00 Quiz",
        "10:00 Harb",
    ]
    assert app_state.project.plan.airings == original_project.plan.airings
    app_state.undo_edit()
    assert app_state.project.channel == original_project.channel
