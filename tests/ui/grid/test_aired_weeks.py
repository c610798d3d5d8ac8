"""Aired weeks in the main window: the grid, the charts, the inspector and the report."""

from datetime import timedelta

import pandas as pd
import pytest
from history_builders import MONDAY, import_rows, make_history_row
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QApplication, QCalendarWidget
from ui_driver import CTRL, GridDriver, click_widget, get_open_dialog, press_keys, type_text

from daypart.ui.state.ratings_links import SlotLink, TitleLink
from daypart.ui.widgets import theme

AIRED_WEEK, MIXED_WEEK = MONDAY + timedelta(weeks=4), MONDAY + timedelta(weeks=5)


@pytest.fixture(scope="module")
def project():
    """Five weeks and two days. In the fifth week the serial doubles, and Thursday is missing."""
    rows = []
    for day in (day for day in range(37) if day != 31):
        rating = 8.0 if day >= 28 else 4.0
        rows += [
            make_history_row(day, "19:00", 60, "News", rating=4.0, share=40.0),
            make_history_row(day, "20:00", 120, "Harbour", day + 1, rating, share=20.0),
            make_history_row(day, "20:00", 120, "Rival", rating=3.0, channel="Two", share=7.5),
        ]
    return import_rows(rows, channel_name="One")


@pytest.fixture
def window(open_window, create_app_state, project):
    window = open_window(create_app_state(project))
    yield window
    QApplication.clipboard().clear()


def show_week(window, week):
    window.app_state.selection.show_week(week)
    return GridDriver(window.grid.pane)


def test_previous_week_and_the_date_picker_reach_the_whole_history(window):
    selection, tool_bar = window.app_state.selection, window.tool_bar
    press_keys(*["Alt+Left"] * 6)
    assert not tool_bar.previous_week_action.isEnabled()
    assert selection.week == MONDAY
    assert tool_bar.week_box.currentText() == "Aired week of 2 Nov 2026"
    click_widget(tool_bar.date_picker)
    calendar = QApplication.activePopupWidget().findChild(QCalendarWidget)
    assert calendar.minimumDate() == QDate(2026, 11, 2)
    calendar.clicked.emit(QDate(2026, 12, 2))
    assert (selection.week, selection.day) == (AIRED_WEEK, AIRED_WEEK + timedelta(2))


def test_an_aired_week_shows_its_measured_figures(window):
    grid = show_week(window, AIRED_WEEK)
    assert grid.get_tooltip(0, "20:30").splitlines()[-3:] == [
        "Rating 8.0",
        "Share 20.0%",
        "Index 200 on a slot average of 4.0",
    ]
    # Viewing is 4 × 60 + 8 × 120 = 1,200, of a total of 10 × 60 + 40 × 120 = 5,400.
    notes = [column.note for column in grid.view.model.columns]
    assert notes == ["22.2% share"] * 3 + ["no ratings"] + ["22.2% share"] * 3
    assert window.status_bar.summary.text().startswith("Week rated 6.7 · Share 22.2% · Index 167")
    image = grid.viewport.grab().toImage()
    assert image.pixelColor(grid.get_point(1, "21:40")).name() == theme.get_index_colour(200).name()
    rating_chart, share_chart = (view.chart for view in window.grid.charts.views[:2])
    assert {c.name: c.values[-1] for c in rating_chart.curves} == {"One": 8, "Two": 3}
    assert {c.name: c.values[-1] for c in share_chart.curves} == {"One": 20, "Two": 7.5}
    for shortcut in ("Ctrl+2", "Ctrl+3"):
        grid.view.setFocus()
        press_keys(shortcut)
        assert "Index 200" in grid.get_tooltip(0, "20:30")


def test_aired_days_are_read_only_beside_planned_days(window):
    grid = show_week(window, MIXED_WEEK)
    assert [column.is_aired for column in grid.view.model.columns] == [True] * 2 + [False] * 5
    grid.click_cell(1, "20:30")
    press_keys("Ctrl+C", "Del", "Ctrl+X", "Ctrl+L", "Ctrl+V", "Ctrl+Right", "Return")
    type_text("Film")
    grid.drag_and_drop((1, "20:30"), (3, "23:00"))
    grid.click_cell(0, "19:30")
    grid.click_cell(3, "19:30", CTRL)
    press_keys("Del")
    assert grid.undo_name == ""
    assert "Harbour" in QApplication.clipboard().text()
    grid.click_cell(4, "20:30")
    assert window.grid.charts.views[3].chart.title == "Projected rating"
    press_keys("Del")
    assert grid.undo_name.startswith("Delete Harbour")


def test_the_inspector_charts_recent_ratings_and_links_to_them(window):
    inspector, links = window.grid.inspector, []
    window.app_state.ratings_requested.connect(links.append)
    show_week(window, AIRED_WEEK).click_cell(0, "20:30")
    assert inspector.rating_label.text() == "8.0"
    assert inspector.title_chart.recent.ratings.tolist() == [4] * 11 + [8]
    show_week(window, MIXED_WEEK + timedelta(7)).click_cell(3, "20:30")
    # The missing Thursday is the latest, and is a gap rather than a zero.
    assert pd.Series(inspector.slot_chart.recent.ratings[-3:]).fillna(-1).tolist() == [4, 4, -1]
    for chart in (inspector.title_chart, inspector.slot_chart):
        window.tabs.show_page("Grid")
        click_widget(chart)
    assert links == [TitleLink("Harbour"), SlotLink(3, 20 * 60, 120)]


def test_export_of_an_aired_week_saves_its_report(window, tmp_path):
    show_week(window, AIRED_WEEK)
    window.menus.export_action.trigger()
    dialog = get_open_dialog()
    dialog.format_box.setCurrentText("CSV")
    dialog.date_edit.setDate(QDate(2020, 1, 1))
    dialog.accept()
    assert "no ratings in the week of 30 Dec 2019" in dialog.error_label.text()
    dialog.date_edit.setDate(QDate(2026, 12, 1))
    dialog.accept()
    file_dialog, path = get_open_dialog(), tmp_path / "One weekly report 2026-11-30.csv"
    assert file_dialog.selectedFiles() == [path.as_posix()]
    file_dialog.accept()
    QApplication.processEvents()
    rows = pd.read_csv(path)
    assert rows["index"].tolist() == [100, 200] * 6
