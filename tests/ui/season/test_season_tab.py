"""The Season tab, driven through the main window."""

import re

import openpyxl
import pytest
from evening_channel import create_evening_project, get_airing
from history_builders import MONDAY
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from ui_driver import (
    LEFT_BUTTON,
    activate_window,
    click_widget,
    get_open_dialog,
    press_keys,
    type_text,
)

from daypart.core.project.project import Project
from daypart.core.schedule.episode_numbering import queue_successor
from daypart.core.schedule.series_length import has_estimated_end
from daypart.ui.shell.tabs import TABS

SERIAL_ROW = 1


def open_season_tab(window):
    bar = window.tabs.tabBar()
    click_widget(bar, bar.tabRect(list(TABS).index("Season")).center())
    return window.tabs.get_page("Season")


def get_cell_point(tab, row_index, cell):
    return tab.view.get_cell_rect(row_index, cell).center().toPoint()


def list_bars(tab):
    return [(bar.label, bar.first_cell) for bar in tab.view.rows[SERIAL_ROW].bars]


@pytest.fixture
def evening_window(open_window, create_app_state):
    project = create_evening_project()
    plan = queue_successor(project.plan, "serial", "Orchard")
    return open_window(create_app_state(project.replace_plan(plan)))


def test_launch_is_moved_by_drag_and_keys_and_undone(qtbot, evening_window):
    tab = open_season_tab(evening_window)
    viewport = tab.view.viewport()
    QTest.mousePress(viewport, LEFT_BUTTON, pos=get_cell_point(tab, SERIAL_ROW, 15))
    QTest.mouseMove(viewport, get_cell_point(tab, SERIAL_ROW, 17))
    QTest.mouseRelease(viewport, LEFT_BUTTON, pos=get_cell_point(tab, SERIAL_ROW, 17))
    assert list_bars(tab) == [("Harbour", 0), ("Successor needed", 13), ("Orchard", 15)]
    press_keys("Ctrl+Left")
    assert list_bars(tab) == [("Harbour", 0), ("Orchard", 10)]
    qtbot.waitUntil(lambda: not tab.view.is_stale, timeout=120_000)
    assert tab.side_panel.problem_list.item(0).text().startswith("Harbour is cut short")
    press_keys("Ctrl+Z", "Ctrl+Z")
    assert list_bars(tab) == [("Harbour", 0), ("Orchard", 13)]


def test_programme_without_episode_numbers_is_launched_later(open_window, create_app_state):
    project = create_evening_project()
    titles = {12: "Comedy", 13: "Comedy", 19: "News", 20: "News"}
    slots = [get_airing(project, day, "20:00").replace_title(name) for day, name in titles.items()]
    project = project.replace_plan(project.plan.replace_airings(put=slots))
    tab = open_season_tab(open_window(create_app_state(project)))
    click_widget(tab.view.viewport(), get_cell_point(tab, 2, 2))
    press_keys("Ctrl+Right")
    assert [bar.label for bar in tab.view.rows[2].bars] == [
        "Quiz",
        "Open",
        "Comedy",
        "News",
        "Quiz",
    ]
    press_keys("Ctrl+Left")
    assert [a.title for a in tab.view.overview.project.plan.airings] == [
        a.title for a in project.plan.airings
    ]


def test_week_is_preempted_and_opened_by_double_click(evening_window):
    tab, app_state = open_season_tab(evening_window), evening_window.app_state
    click_widget(tab.view.viewport(), get_cell_point(tab, SERIAL_ROW, 6))
    press_keys("Del")
    get_open_dialog()
    type_text("Cup")
    press_keys("Return")
    activate_window(evening_window)
    assert list_bars(tab) == [("Harbour", 0), ("Cup", 5), ("Harbour", 10), ("Orchard", 18)]
    QTest.mouseDClick(tab.view.viewport(), LEFT_BUTTON, pos=get_cell_point(tab, SERIAL_ROW, 11))
    assert evening_window.grid.isVisible()
    assert (app_state.selection.week - MONDAY).days == 14
    assert app_state.selection.airings == (get_airing(app_state.project, 15, "20:00"),)


def test_one_page_is_saved_as_workbook_and_pdf(evening_window, tmp_path):
    tab = open_season_tab(evening_window)
    for name in ("season.xlsx", "season.pdf"):
        click_widget(tab.export_button)
        dialog = tab.findChildren(QFileDialog)[-1]
        dialog.fileSelected.emit(str(tmp_path / name))
        dialog.reject()
    sheet = openpyxl.load_workbook(tmp_path / "season.xlsx")["Season"]
    rows = {row[0]: list(filter(None, row[1:])) for row in sheet.values}
    assert rows["20:00 Mon–Fri"][1] == "► Orchard, Ep 1–12"
    assert rows["20:00 Mon–Fri"][0].endswith("Harbour, Ep 12–24 ♦")
    assert sheet.sheet_properties.pageSetUpPr.fitToPage
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "season.pdf").read_bytes())) == 1


def test_picker_queues_the_best_successor_and_the_plan_extends(window):
    tab, app_state = open_season_tab(window), window.app_state
    row_index, hole = next(
        (index, bar)
        for index, row in enumerate(tab.view.rows)
        for bar in row.bars
        if bar.label == "Successor needed"
    )
    tab.view.move_cursor(row_index, 0)
    click_widget(tab.view.viewport(), get_cell_point(tab, row_index, hole.first_cell))
    press_keys("Ctrl+U")
    options = get_open_dialog().table.row_model.rows
    assert options[0].rating == max(o.rating for o in options if o.is_same_kind)
    press_keys("Return")
    activate_window(window)
    bar = tab.view.rows[row_index].find_bar(hole.first_cell)
    assert (bar.label, bar.is_launch) == (options[0].title, True)

    QTest.keyClick(tab.horizon_box, Qt.Key.Key_Down)
    assert app_state.project.horizon_weeks == 26
    assert (
        window.tool_bar.week_box.itemData(window.tool_bar.week_box.count() - 1)
        == (tab.view.overview.timeline.weeks[-1])
    )
    assert options[0].title in {
        name for r in app_state.project.plan.runs.values() for name in r.series
    }


def test_quarter_is_filled_from_ratings_alone_in_six_actions(
    qtbot, open_window, create_app_state, shared_directory
):
    window = open_window(create_app_state(Project()))
    app_state, panel = window.app_state, window.proposal_panel
    window.open_dropped_files([shared_directory / "data" / "ratings" / "taiwan.csv"])
    preview = get_open_dialog()
    qtbot.waitUntil(preview.ok_button.isEnabled)
    click_widget(preview.ok_button)
    activate_window(window)
    tab = open_season_tab(window)
    click_widget(tab.fill_all_button)
    qtbot.waitUntil(panel.reruns_button.isVisible)
    click_widget(panel.reruns_button)
    assert tab.isVisible()
    assert panel.optimality_label.text()
    click_widget(panel.accept_checked_button)
    qtbot.waitUntil(lambda: not tab.view.is_stale, timeout=120_000)

    plan, catalogue = app_state.project.plan, app_state.project.catalogue
    assert len(tab.view.overview.timeline.weeks) >= 13
    assert [group.text for group in tab.view.overview.problem_groups] == []
    estimated_bars = [bar for row in tab.view.rows for bar in row.bars if bar.is_estimate]
    assert estimated_bars
    for bar in estimated_bars:
        assert "estimated length" in bar.detail
        assert has_estimated_end(plan.runs[bar.airings[0].run], catalogue[bar.label])
