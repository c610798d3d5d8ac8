from dataclasses import replace

from evening_channel import format_day
from PySide6.QtCore import QMimeData, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from ui_driver import (
    CTRL,
    LEFT_BUTTON,
    NO_MODIFIER,
    SHIFT,
    click_menu_item,
    click_widget,
    drag_over,
    drop_on,
    get_menu_actions,
    press_keys,
)

from daypart.ui.catalogue.panel import TITLE_MIME
from daypart.ui.state.topics import Topic

MONDAY_BLOCKS = ["19:00 News", "20:00 Harbour 12", "21:00 Late Talk"]


def create_title_mime_data(title):
    mime_data = QMimeData()
    mime_data.setData(TITLE_MIME, title.encode())
    return mime_data


def test_ctrl_toggles_shift_extends_and_rubber_band_selects(grid):
    grid.click_cell(0, "19:30")
    grid.click_cell(2, "21:30", CTRL)
    assert grid.selected_times == ["Mon 19:00", "Wed 21:00"]
    grid.click_cell(0, "19:30", CTRL)
    assert grid.selected_times == ["Wed 21:00"]
    grid.click_cell(0, "19:30")
    grid.click_cell(3, "21:30", SHIFT)
    grid.click_cell(1, "20:30", SHIFT)
    assert grid.selected_times == ["Mon 19:00", "Mon 20:00", "Tue 19:00", "Tue 20:00"]
    grid.drag_and_drop((5, "23:00"), (6, "21:30"))
    assert grid.selected_times == ["Sat 21:00", "Sun 21:00"]


def test_header_selects_day_and_time_axis_selects_time(grid):
    point = grid.get_point(2, "20:30")
    click_widget(grid.viewport, QPoint(point.x(), 5))
    assert grid.selected_times == ["Wed 19:00", "Wed 20:00", "Wed 21:00"]
    click_widget(grid.viewport, QPoint(5, point.y()))
    assert [label[4:] for label in grid.selected_times] == ["20:00"] * 7


def test_drag_snaps_to_step_and_ctrl_copies(grid):
    grid.drag_and_drop((0, "21:30"), (1, "23:05"))
    assert grid.get_block_labels(0) == MONDAY_BLOCKS[:2]
    assert grid.get_block_labels(1)[-1] == "22:30 Late Talk"
    assert (grid.undo_name, grid.selected_times) == ("Move Late Talk", ["Tue 22:30"])
    grid.drag_and_drop((0, "20:30"), (0, "21:30"), CTRL)
    assert grid.get_block_labels(0)[1:] == ["20:00 Harbour 12", "21:00 Harbour 13"]


def test_dragging_edge_resizes_block(grid):
    grid.drag_and_drop((0, "21:57"), (0, "22:55"))
    grid.drag_and_drop((0, "19:00"), (0, "18:30"))
    assert format_day(grid.app_state.project, 0)[::2] == [
        "18:30–20:00 News",
        "21:00–23:00 Late Talk",
    ]
    assert grid.undo_name == "Resize News"


def test_shift_drag_swaps_regardless_of_previous_selection(grid):
    grid.click_cell(4, "19:30")
    grid.drag_and_drop((0, "21:30"), (5, "20:30"), SHIFT)
    assert (grid.get_block_labels(0)[2], grid.get_block_labels(5)[1]) == (
        "21:00 Quiz",
        "20:00 Late Talk",
    )
    assert grid.undo_name == "Swap Late Talk and Quiz"


def test_overlap_menu_previews_each_choice_without_editing(grid):
    before = grid.app_state.project
    grid.drag_and_drop((5, "20:30"), (0, "20:30"))
    assert list(get_menu_actions()) == ["Replace Harbour", "Push Harbour later", "Swap", "Cancel"]
    assert grid.get_block_labels(0) == ["19:00 News", "20:00 Quiz", "21:00 Late Talk"]
    press_keys("Down")
    assert grid.get_block_labels(0)[1:] == ["20:00 Quiz", "21:00 Harbour 12", "22:00 Late Talk"]
    press_keys("Esc")
    assert grid.get_block_labels(0) == MONDAY_BLOCKS
    assert grid.app_state.project is before
    grid.drag_and_drop((5, "20:30"), (0, "20:30"))
    click_menu_item("Push")
    assert format_day(grid.app_state.project, 0)[-1] == "22:00–23:00 Late Talk"


def test_overlap_menu_closes_when_plan_changes(grid):
    grid.drag_and_drop((0, "21:30"), (0, "23:30"))
    grid.drag_and_drop((5, "20:30"), (0, "20:30"))
    grid.app_state.undo_edit()
    assert QApplication.activePopupWidget() is None
    assert grid.get_block_labels(0) == MONDAY_BLOCKS


def test_overlap_setting_skips_menu(grid):
    grid.pane.settings.update_settings(overlap="push")
    grid.drag_and_drop((5, "20:30"), (0, "19:30"))
    assert grid.get_block_labels(0) == [
        "19:00 Quiz",
        "20:00 News",
        "21:00 Harbour 12",
        "22:00 Late Talk",
    ]


def test_dragging_locked_block_is_rejected_with_warning(grid):
    grid.click_cell(0, "21:30")
    press_keys("Ctrl+L")
    grid.drag_and_drop((0, "21:30"), (0, "23:30"))
    assert grid.get_block_labels(0) == MONDAY_BLOCKS
    assert grid.view.overlays.callout.warning == "Late Talk on Mon at 21:00 is locked."


def test_escape_cancels_drag(grid):
    grid.start_drag((0, "21:30"), (0, "23:30"))
    assert [f"{ghost.start:%H:%M}" for ghost in grid.view.overlays.ghost_airings] == ["23:00"]
    press_keys("Esc")
    assert grid.view.drag_state is None
    grid.release_mouse()
    assert (grid.undo_name, grid.get_block_labels(0)) == ("", MONDAY_BLOCKS)
    # Without Escape, the same gesture moves the block.
    grid.drag_and_drop((0, "21:30"), (0, "23:30"))
    assert (grid.undo_name, grid.get_block_labels(0)[-1]) == ("Move Late Talk", "23:00 Late Talk")


def test_edit_cancels_drag_but_forecaster_change_does_not(grid):
    grid.start_drag((0, "21:30"), (0, "23:30"))
    grid.app_state.emit_changes({Topic.FORECASTER})
    assert grid.view.drag_state
    grid.app_state.apply_plan_edit("Clear", replace(grid.app_state.project.plan, airings=()))
    grid.release_mouse()
    assert (grid.undo_name, grid.get_block_labels(0)) == ("Clear", [])


def test_catalogue_drag_marks_forbidden_ranges_and_uses_title_duration(grid):
    mime_data, point = create_title_mime_data("Comedy"), grid.get_point(2, "21:10")
    drag_over(grid.viewport, mime_data, point)
    assert grid.view.overlays.callout == ("Place Comedy, 21:00–22:30", "", "")
    assert grid.view.overlays.forbidden_ranges[2] == [(6 * 60, 18 * 60), (22 * 60, 30 * 60)]
    drop_on(grid.viewport, mime_data, point)
    click_menu_item("Replace")
    assert format_day(grid.app_state.project, 2)[-1] == "21:00–22:30 Comedy"
    drag_over(grid.viewport, create_title_mime_data("Night Film"), grid.get_point(3, "20:10"))
    assert grid.view.overlays.callout.warning == "Night Film may air only 22:00–05:30"


def test_double_click_opens_title_editor(grid):
    grid.click_cell(0, "19:30")
    QTest.mouseDClick(grid.viewport, LEFT_BUTTON, NO_MODIFIER, grid.get_point(0, "19:30"))
    assert QApplication.focusWidget().selectedText() == "News"


def test_drag_callout_matches_forecast_after_drop(demo_grid):
    grid, app_state = demo_grid, demo_grid.app_state
    before = app_state.week_forecast.mean_rating
    grid.pane.settings.update_settings(overlap="replace")
    grid.start_drag((0, "19:10"), (2, "12:10"), CTRL)
    summary = grid.view.overlays.callout.forecast_text
    grid.release_mouse()
    rating = grid.view.model.ratings[app_state.selection.airing_ids[0]]
    assert summary.startswith(
        f"Projected {rating:.1f} · week {app_state.week_forecast.mean_rating - before:+z.3f}"
    )
