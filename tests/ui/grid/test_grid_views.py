from dataclasses import replace
from datetime import date, timedelta

import pytest
from evening_channel import create_evening_project, format_day, get_airing
from history_builders import MONDAY
from ui_driver import click_menu_item, click_widget, press_keys, type_text

from daypart.core.project.project import Project
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.edits import airing_edits
from daypart.ui.grid.view_settings import GridSettingsStore


def get_columns(grid):
    return grid.view.model.columns


def test_weekday_column_edit_applies_to_channel_weekdays(open_grid):
    grid = open_grid(create_evening_project(clock=BroadcastClock(weekend=frozenset({4, 5}))))
    press_keys("Ctrl+2")
    assert "Sun: Quiz" in grid.get_tooltip(0, "20:30")
    grid.click_cell(0, "21:30")
    type_text("quiz")
    press_keys("Return")
    grid.drag_and_drop((0, "21:30"), (0, "22:30"))
    last_airings = [format_day(grid.app_state.project, day)[-1] for day in range(8)]
    changed, unchanged = "22:00–23:00 Quiz", "21:00–22:00 Late Talk"
    assert last_airings == [changed] * 4 + [unchanged] * 2 + [changed, unchanged]


def test_day_start_and_week_start_shift_columns_but_not_airings(grid):
    project = grid.app_state.project
    channel = replace(project.channel, clock=BroadcastClock(day_start=21 * 60, week_start=6))
    grid.app_state.apply_edit("Settings", replace(project, channel=channel))
    assert [column.heading for column in get_columns(grid)[:2]] == ["Sun 1 Nov", "Mon 2 Nov"]
    assert grid.get_block_labels(1) == ["21:00 Late Talk", "19:00 News", "20:00 Harbour 13"]


def test_headers_show_holidays_and_clock_changes(open_grid):
    project = create_evening_project(country="BE", clock=BroadcastClock("Europe/Brussels"))
    grid = open_grid(project, week=MONDAY + timedelta(7))
    assert [column.note for column in get_columns(grid)[1:4]] == ["", "Armistice Day", ""]
    grid.app_state.selection.show_week(date(2027, 10, 30))
    assert get_columns(grid)[5].note == "25-hour day"


def test_block_height_is_proportional_to_duration_and_zoom_persists(grid):
    def get_heights():
        return [
            grid.view.grid_geometry.get_cell_rect(0, 600, 600 + minutes).height()
            for minutes in (30, 120)
        ]

    assert get_heights() == [24, 96]
    press_keys("Ctrl+=")
    assert get_heights() == [32, 128]
    assert GridSettingsStore(grid.pane).current.zoom == 64
    press_keys("Ctrl+0")
    assert grid.view.verticalScrollBar().maximum() == 0


def test_step_setting_determines_move_distance(grid):
    click_widget(grid.pane.step_button)
    click_menu_item("5 Minutes")
    grid.click_cell(0, "21:30")
    press_keys("Ctrl+Down", "Return")
    assert grid.get_block_labels(0)[-1] == "21:05 Late Talk"


def test_click_in_grid_ends_preview(grid):
    project = grid.app_state.project
    previews = []
    grid.app_state.preview_changed.connect(previews.append)
    grid.pane.hide()
    grid.app_state.preview_changed.emit(
        airing_edits.retitle_airings(project.plan, [get_airing(project, 0, "19:00")], "Quiz")
    )
    grid.pane.show()
    assert grid.get_block_labels(0)[0] == "19:00 Quiz"
    grid.click_cell(0, "19:30")
    assert grid.get_block_labels(0)[0] == "19:00 News"
    assert previews[-1] is None


def test_competitor_columns_are_displayed_and_read_only(demo_grid):
    grid = demo_grid
    press_keys("Ctrl+3", "Right")
    own_column, *competitor_columns = get_columns(grid)
    assert own_column.timetable_column.days == (grid.app_state.selection.week + timedelta(1),)
    assert len(competitor_columns) == 3
    assert all(column.timetable_column.slots for column in competitor_columns)
    grid.drag_and_drop((1, "20:30"), (0, "20:30"))
    assert not grid.undo_name
    press_keys("Ctrl+1")
    grid.pane.view_actions.competitor_menu.popup(grid.view.mapToGlobal(grid.view.rect().center()))
    click_menu_item(competitor_columns[0].heading)
    assert [column.heading for column in get_columns(grid)[1::2]] == [
        competitor_columns[0].heading
    ] * 7


def test_selecting_title_shows_gain_overlay(demo_grid):
    grid = demo_grid
    grid.click_cell(4, "21:30")
    original_image = grid.viewport.grab().toImage()
    press_keys("Ctrl+B")
    gains = [option.gain for option in grid.view.placement_options]
    assert gains == sorted(gains, reverse=True)
    assert gains[0] > 0 > gains[-1]
    assert grid.viewport.grab().toImage() != original_image
    press_keys("Esc")
    assert grid.viewport.grab().toImage() == original_image


@pytest.mark.parametrize("view", ["Ctrl+1", "Ctrl+2", "Ctrl+3"])
def test_empty_project_shows_import_hint_and_rejects_edits(open_grid, view):
    grid = open_grid(Project(), week=None)
    press_keys(view)
    assert "Import" in grid.pane.legend.get_hint()
    type_text("News")
    press_keys("Return")
    assert "Import" in grid.view.overlays.callout.warning
    assert not grid.undo_name
