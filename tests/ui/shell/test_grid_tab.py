from collections import Counter
from datetime import timedelta

from evening_channel import create_evening_project
from history_builders import MONDAY
from PySide6.QtGui import QAction
from ui_driver import GridDriver, click_widget, get_open_dialog, press_keys, type_text

from daypart.ui.library.replacement_dialog import ReplacementDialog


def test_problems_are_grouped_by_cause_and_click_navigates(open_window, create_app_state):
    window = open_window(create_app_state(create_evening_project()))
    grid, problems = GridDriver(window.grid.pane), window.grid.problems
    window.app_state.selection.show_week(MONDAY + timedelta(14))
    grid.click_cell(0, "19:30")
    press_keys("Del", "F8")
    assert [problems.item(row).text() for row in range(problems.count())] == [
        "Mon 19:00\nNothing is scheduled until 20:00",
        "Thu 20:00 and 1 more\nSuccessor needed after Harbour",
    ]
    assert (grid.view.cursor_column_index, grid.view.cursor_range[0]) == (0, 19 * 60)
    click_widget(problems.viewport(), problems.visualItemRect(problems.item(1)).center())
    assert grid.selected_times == ["Thu 20:00", "Fri 20:00"]
    assert grid.view.hasFocus()


def test_catalogue_title_is_placed_by_keyboard(open_window, create_app_state):
    window = open_window(create_app_state(create_evening_project()))
    window.app_state.selection.show_week(MONDAY)
    grid = GridDriver(window.grid.pane)
    press_keys("F6", "Ctrl+F")
    type_text("comedy")
    press_keys("Return", "Right", "Down", "Down", "Return", "R")
    assert grid.get_block_labels(1)[-1] == "21:00 Comedy"
    press_keys("Ctrl+Z")
    assert grid.get_block_labels(1)[-1] == "21:00 Late Talk"


def test_tab_fits_small_screen_and_shortcuts_are_unique(window):
    assert (window.width(), window.height()) == (1366, 740)
    assert window.grid.pane.view.horizontalScrollBar().maximum() == 0
    shortcut_counts = Counter(
        key.toString() for a in window.findChildren(QAction) for key in a.shortcuts()
    )
    assert [key for key, count in shortcut_counts.items() if key and count > 1] == []


def test_replacement_action_opens_dialog_for_selected_airing(window):
    GridDriver(window.grid.pane).click_cell(5, "21:10")
    next(a for a in window.grid.pane.edit_actions.actions if "Replacement" in a.text()).trigger()
    dialog = get_open_dialog()
    assert isinstance(dialog, ReplacementDialog)
    dialog.reject()
