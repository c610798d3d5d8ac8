"""Regenerate the screenshots in the docs from the demo channel.

Requires a display, such as Xvfb.
"""

import os
import tempfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from daypart.app.gui import DaypartApplication
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.importing.canonical_csv import format_canonical_table
from daypart.core.workspace import Workspace
from daypart.ui.grid.overrun_dialog import open_overrun_dialog
from daypart.ui.importing.actions import import_files
from daypart.ui.shell.main_window import MainWindow
from daypart.ui.shell.manual_dialog import DOCS_DIRECTORY
from daypart.ui.state.app_state import AppState
from daypart.ui.state.job_runner import JobRunner


def save_screenshot(widget, name):
    # An inline job can outlast one wait, and leave its layout pending.
    for _ in range(4):
        QTest.qWait(200)
    widget.grab().save(str(DOCS_DIRECTORY / "images" / f"{name}.png"))


def capture_overrun(window):
    """Publish four weeks, and lengthen a programme. Both are undone afterwards."""
    app_state, week = window.app_state, window.app_state.selection.week
    app_state.planning_controller.discard_proposal()
    window.menus.publish_action.trigger()
    dialog = QApplication.activeModalWidget()
    dialog.week_selector.setCurrentIndex(3)
    dialog.accept()
    app_state.selection.navigate_to_time(datetime.combine(week + timedelta(4), time(20, 10)))
    open_overrun_dialog(window.grid.pane.controller)
    QApplication.activeModalWidget().accept()
    save_screenshot(window, "overrun")
    for _ in range(2):
        app_state.undo_edit()
    app_state.show_status("")


def capture_screenshots(directory):
    project = build_demo_project(today=date(2027, 1, 4))
    app_state = AppState(
        Workspace.create_file(directory / "Demo channel.daypart", project), JobRunner(inline=True)
    )
    window = MainWindow(app_state)
    window.resize(1366, 768)
    window.show()
    app_state.forecaster_controller.load_cached_forecaster()
    app_state.selection.navigate_to_time(
        datetime.combine(app_state.selection.week + timedelta(5), time(21))
    )
    save_screenshot(window, "grid")
    window.menus.plan_action.trigger()
    window.proposal_panel.change_list.setCurrentRow(0)
    save_screenshot(window, "planning")
    window.proposal_dock.hide()
    capture_overrun(window)
    window.tabs.show_page("Library").setCurrentIndex(1)
    window.tabs.show_page("Accuracy").backtest_page.run_button.click()
    for name in ("Season", "Ratings", "Library", "Catalogue", "Knowledge", "Accuracy"):
        window.tabs.show_page(name)
        save_screenshot(window, name.lower())
    ratings = format_canonical_table(
        project.latest_week[["start", "minutes", "title", "genre", "rating"]]
    )
    ratings.to_csv(directory / "Simulated week.csv", sep=";", decimal=",", index=False)
    preview = import_files(app_state, window, [directory / "Simulated week.csv"])
    while not preview.ok_button.isEnabled():
        QTest.qWait(100)
    save_screenshot(preview, "importing")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DAYPART_HOME"] = scratch
        application = DaypartApplication()
        capture_screenshots(Path(scratch))
