from datetime import timedelta

from evening_channel import get_airing
from history_builders import MONDAY
from PySide6.QtWidgets import QApplication
from ui_driver import activate_window, get_open_dialog, press_keys, type_text


def test_dialog_sets_season_double_episode_and_title_in_one_step(grid):
    grid.click_cell(1, "20:30")
    press_keys("Alt+Return")
    get_open_dialog()
    press_keys("Tab", "Tab", "Tab", "1", "Tab", "2", "Tab", "Down", "Tab", "Up", "Tab")
    type_text("Fog / Tide")
    press_keys("Return")
    activate_window(grid.pane)
    assert "Fog / Tide" in grid.get_tooltip(1, "20:30")
    assert "S2 Ep 1–2" in grid.get_tooltip(1, "20:30")
    assert "S2 Ep 3" in grid.get_tooltip(2, "20:30")
    assert grid.undo_name == "Edit Harbour"


def test_a_double_episode_is_copied_with_its_numbers(grid):
    grid.click_cell(0, "20:30")
    press_keys("Alt+Return")
    get_open_dialog()
    press_keys(*["Tab"] * 6, "Up", "Return")
    activate_window(grid.pane)
    assert get_airing(grid.app_state.project, 1, "20:00").episode == 14
    press_keys("Ctrl+C")
    assert "Harbour #12–13" in QApplication.clipboard().text()


def test_start_again_repeats_the_series_after_its_finale(grid):
    grid.app_state.selection.show_week(MONDAY + timedelta(14))
    grid.click_cell(3, "20:30")
    (action,) = (a for a in grid.view.actions() if a.text().startswith("Start A&gain"))
    action.trigger()
    airing = get_airing(grid.app_state.project, 17, "20:00")
    assert (airing.title, airing.episode, airing.premiere) == ("Harbour", 1, False)
