import sys
from datetime import timedelta

import pytest
from evening_channel import format_day, get_airing
from history_builders import MONDAY
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QInputMethodEvent
from PySide6.QtWidgets import QApplication
from ui_driver import (
    activate_window,
    click_menu_item,
    get_menu_actions,
    get_open_dialog,
    press_keys,
    type_text,
)

from daypart.core.project.template_edits import save_template


def submit_form(grid, *keys):
    """Press `keys` and then Enter in the open dialog."""
    get_open_dialog()
    press_keys(*keys, "Return")
    activate_window(grid.pane)


def test_arrow_keys_move_cursor_and_shift_extends_selection(grid):
    press_keys("Up", "Right")
    assert grid.selected_times == ["Tue 19:00"]
    press_keys("Shift+Down", "Shift+Right", "Shift+Right", "Shift+Left")
    assert grid.selected_times == ["Tue 19:00", "Tue 20:00", "Wed 19:00", "Wed 20:00"]
    press_keys("Del")
    assert (grid.undo_name, grid.get_block_labels(1)) == ("Delete 4 airings", ["21:00 Late Talk"])
    press_keys("Down", "Down", "Shift+Space")
    assert len(grid.selected_times) == 7
    press_keys("Esc")
    assert not grid.selected_times


def test_typing_completes_title_and_advances_cursor(grid):
    press_keys("Up")
    for text, key in (("qu", "Return"), ("orch", "Tab"), ("orch", "Ctrl+Return")):
        type_text(text)
        press_keys(key)
    assert grid.get_block_labels(0)[:2] == ["19:00 Quiz", "20:00 Orchard 1"]
    assert grid.get_block_labels(1)[1] == "20:00 Orchard 2"
    assert (grid.undo_name, grid.selected_times) == ("Change Harbour to Orchard", ["Tue 20:00"])


def test_titles_typed_into_gap_are_consecutive_with_catalogue_durations(grid):
    press_keys("Down", "Down")
    for text in ("com", "news"):
        type_text(text)
        press_keys("Return")
    assert format_day(grid.app_state.project, 0)[3:] == ["22:00–23:30 Comedy", "23:30–00:30 News"]


def test_fit_shortcut_resizes_slot_to_running_time(grid):
    press_keys("Down")
    type_text("com")
    press_keys("Return", "Ctrl+J")
    assert format_day(grid.app_state.project, 0)[-1] == "21:00–22:30 Comedy"


@pytest.mark.parametrize("title", ["Новини", "חדשות", "Tom & Jerry's", "=1+1", "<b>Live</b>", "24"])
def test_new_title_is_displayed_verbatim_and_has_no_rights(grid, title):
    type_text(title)
    press_keys("Return")
    assert grid.get_block_labels(0)[1] == f"20:00 {title}"
    assert grid.get_tooltip(0, "20:30").splitlines()[0] == title
    assert grid.app_state.project.catalogue[title].source == "history"


def test_input_method_commit_opens_title_editor(grid):
    event = QInputMethodEvent()
    event.setCommitString("新聞")
    QApplication.sendEvent(grid.view, event)
    press_keys("Return")
    assert grid.get_block_labels(0)[1] == "20:00 新聞"


def test_keyboard_moves_resizes_swaps_and_copies_blocks(grid):
    press_keys("Down", "Ctrl+Down", "Down", "Right", "Return")
    assert (grid.undo_name, grid.selected_times) == ("Move Late Talk", ["Tue 22:00"])
    press_keys("Ctrl+Shift+Down", "Return", "Alt+Down", "Return")
    assert format_day(grid.app_state.project, 1)[-1] == "22:30–23:30 Late Talk"
    press_keys("Ctrl+Left", "C", "Return")
    assert grid.get_block_labels(0)[-1] == grid.get_block_labels(1)[-1] == "22:30 Late Talk"
    grid.click_cell(2, "20:30")
    press_keys("Ctrl+Up", "S", "Return")
    assert grid.get_block_labels(2)[:2] == ["19:00 Harbour 14", "20:00 News"]


def test_clipboard_supports_airings_and_tab_separated_text(grid):
    press_keys("Up", "Shift+Down", "Ctrl+C")
    rows = QApplication.clipboard().text().splitlines()
    assert rows == ["Time\tMon 2 Nov", "19:00\tNews", "20:00\tHarbour #12", "21:00\t–"]
    grid.click_cell(5, "22:10")
    press_keys("Ctrl+V")
    assert grid.get_block_labels(5)[3:] == ["22:00 News", "23:00 Harbour 17"]
    QApplication.clipboard().setText("19:00\tQuiz\n19:30\tNews\n20:00\t–")
    press_keys("Ctrl+V")
    press_keys("R")
    assert format_day(grid.app_state.project, 5)[:2] == ["19:00–19:30 Quiz", "19:30–20:00 News"]


def test_strip_defaults_to_remaining_weekdays(grid):
    grid.click_cell(2, "21:30")
    type_text("orch")
    press_keys("Ctrl+Return", "Ctrl+R")
    submit_form(grid)
    late_titles = [grid.get_block_labels(column_index)[2][6:] for column_index in range(1, 6)]
    assert late_titles == ["Late Talk", "Orchard 1", "Orchard 2", "Orchard 3", "Late Talk"]
    assert grid.undo_name == "Strip Orchard"


def test_copy_day_and_copy_week_preserve_locked_airings(grid):
    grid.click_cell(1, "21:30")
    press_keys("Ctrl+L", "Left", "Del", "Ctrl+D")
    submit_form(grid)
    assert [len(grid.get_block_labels(column_index)) for column_index in range(7)] == [
        2,
        3,
        2,
        2,
        2,
        3,
        3,
    ]
    press_keys("Ctrl+Shift+D")
    submit_form(grid)
    assert [len(format_day(grid.app_state.project, day)) for day in (7, 8, 9, 14)] == [2, 3, 2, 3]
    assert grid.undo_name == "Copy the week of 2 Nov"


def test_template_is_applied_to_displayed_week(grid):
    press_keys("Up", "Del")
    menu_event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(9, 9), QPoint(9, 9))
    QApplication.sendEvent(grid.view, menu_event)
    assert "Apply a Template…" not in get_menu_actions()
    click_menu_item("Save Week as Template")
    submit_form(grid)
    grid.app_state.selection.show_week(MONDAY + timedelta(28))
    press_keys("Ctrl+M")
    submit_form(grid)
    assert [len(format_day(grid.app_state.project, day)) for day in (7, 21, 28, 29)] == [3, 3, 2, 3]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no mnemonics")
def test_deleting_last_template_closes_dialog(qtbot, grid):
    grid.app_state.apply_edit("Save", save_template(grid.app_state.project, "Autumn", MONDAY))
    press_keys("Ctrl+M")
    form = get_open_dialog()
    with qtbot.waitSignal(form.rejected):
        press_keys("Alt+D")
    assert (grid.undo_name, grid.app_state.project.templates) == ("Delete template Autumn", {})


def test_special_requires_title_and_is_locked(grid):
    press_keys("Ctrl+K")
    form = get_open_dialog()
    press_keys("Return")
    assert form.error_label.text() == "Give the special a title."
    type_text("Cup Final")
    submit_form(grid)
    assert format_day(grid.app_state.project, 0)[1:] == ["20:00–22:00 Cup Final"]
    assert get_airing(grid.app_state.project, 0, "20:00").locked
    assert grid.get_block_labels(1)[1] == "20:00 Harbour 12"


def test_enter_on_vacant_run_slot_queues_successor(grid):
    grid.app_state.selection.show_week(MONDAY + timedelta(14))
    assert "finale" in grid.get_tooltip(2, "20:30")
    grid.click_cell(3, "20:30")
    press_keys("Return")
    submit_form(grid)
    assert [grid.get_block_labels(column_index)[1][6:] for column_index in (2, 3, 4)] == [
        "Harbour 24",
        "Orchard 1",
        "Orchard 2",
    ]
    assert grid.undo_name == "Queue Orchard after Harbour"


def test_new_series_is_queued_with_its_episode_count(grid):
    grid.app_state.selection.show_week(MONDAY + timedelta(14))
    grid.click_cell(3, "20:30")
    press_keys("Return")
    dialog = get_open_dialog()
    type_text("Brand New")
    dialog.accept()
    assert dialog.error_label.text() == "Brand New is a new series. Give its number of episodes."
    dialog.episode_count_input.setValue(3)
    dialog.accept()
    airings = grid.app_state.project.plan.airings
    assert [a.episode for a in airings if a.title == "Brand New" and a.lag is None] == [1, 2, 3]


def test_airing_dialog_sets_duration_and_episode(grid):
    press_keys("Space", "Alt+Return")
    submit_form(grid, "Tab", "Tab", "4", "7", "Tab", "3")
    assert format_day(grid.app_state.project, 0)[1] == "20:00–20:47 Harbour 3"
