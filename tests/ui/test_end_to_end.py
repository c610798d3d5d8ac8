"""End-to-end workflows from a ratings file to a workbook, driven by mouse, key and drop events."""

import csv
from dataclasses import replace
from datetime import timedelta

import openpyxl
import pandas as pd
import pytest
from defusedxml import ElementTree
from PySide6.QtCore import QMimeData, QPoint, QUrl
from PySide6.QtWidgets import QFileDialog
from ui_driver import (
    GridDriver,
    activate_window,
    click_menu_item,
    click_widget,
    drag_over,
    drop_on,
    get_open_dialog,
    press_keys,
    type_text,
)
from window_steps import click_tool_button, confirm_import, open_tab

from daypart.core.fuzzy.editing.sensitivity import CellSensitivity
from daypart.core.importing.file_layout import FileLayout
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.services.accepted_proposals import list_accepted_proposals
from daypart.core.workspace import Workspace
from daypart.ui.importing.actions import import_files


def export_to_path(window, path):
    click_tool_button(window, window.menus.export_action)
    get_open_dialog().sheet_checkboxes["list"].setChecked(True)
    click_widget(get_open_dialog().path_input)
    press_keys("Ctrl+A")
    type_text(str(path))
    press_keys("Return")
    activate_window(window)


def read_workbook_titles(path):
    """Return the titles on the workbook's List sheet."""
    heading, *rows = openpyxl.load_workbook(path)["List"].values
    return [row[heading.index("Title")] for row in rows]


def list_week_titles(app_state):
    return [a.listed_title for a in app_state.week_forecast.airings if a.listed_title]


def write_ratings_csv(history, path, **headings):
    table = history.assign(date=history["start"].dt.date, start=history["start"].dt.time)
    columns = ["channel", "date", "start", "minutes", "title", "episode", "genre", "rating"]
    table[columns].rename(columns=headings).to_csv(path, index=False, quoting=csv.QUOTE_ALL)
    return path


@pytest.fixture
def ratings_path(small_project, tmp_path):
    return write_ratings_csv(small_project.dataset.own_history, tmp_path / "ratings.csv")


def test_import_tune_plan_export_and_reopen(
    qtbot, open_window, create_app_state, monkeypatch, ratings_path, tmp_path
):
    window = open_window(create_app_state(Project()))
    app_state, grid, failures = window.app_state, GridDriver(window.grid.pane), []
    app_state.error_reported.connect(failures.append)
    (catalogue_path := tmp_path / "stock.csv").write_text(
        "title,minutes,runs_left\nShort,25,1\nLong,50,1\n"
    )
    monkeypatch.setattr(
        QFileDialog, "getOpenFileNames", lambda *_: ([ratings_path, catalogue_path], "")
    )
    click_tool_button(window, window.menus.import_action)
    confirm_import(qtbot, window)
    initial_forecaster = app_state.forecaster
    click_tool_button(window, window.menus.tune_action)
    assert app_state.forecaster is not initial_forecaster
    tuned_mean = app_state.week_forecast.mean_rating
    assert tuned_mean == pytest.approx(app_state.project.latest_week["rating"].mean(), rel=0.5)

    matrices = open_tab(window, "Knowledge").matrices_page
    click_widget(list(matrices.step_buttons.values())[-1])
    view = matrices.views[0]
    cell_index = view.matrix_model.sensitivities.index(CellSensitivity.ACTIVE)
    click_widget(
        view.viewport(), view.visualRect(view.matrix_model.index(*divmod(cell_index, 3))).center()
    )
    press_keys("Return")
    type_text("w" if view.matrix_model.cells[cell_index].value > 0.5 else "sh")
    press_keys("Return")
    assert len(app_state.project.expert_settings.pins) == 1
    assert app_state.week_forecast.mean_rating != pytest.approx(tuned_mean, rel=1e-4)

    open_tab(window, "Grid")
    grid.click_cell(2, "19:05")
    type_text("Election Night")
    press_keys("Return", "Up", "Ctrl+L")
    grid.click_cell(3, "19:05")
    press_keys("Del")
    click_tool_button(window, window.menus.plan_action)
    assert window.proposal_panel.isVisible()
    # The catalogue's one-offs are of another kind than the open slot, so the slot must be freed.
    assert not app_state.planning_controller.review.proposal.changes
    activate_window(window)
    press_keys("Shift+F5")
    options = get_open_dialog()
    options.frees_kinds.click()
    options.accept()
    activate_window(window)
    click_widget(window.proposal_panel.accept_checked_button)
    assert grid.undo_name.startswith("Accept")
    assert {"Short", "Long"} & set(list_week_titles(app_state))
    assert "19:00 Election Night" in grid.get_block_labels(2)

    export_to_path(window, tmp_path / "week.xlsx")
    assert read_workbook_titles(tmp_path / "week.xlsx") == list_week_titles(app_state)

    project, mean, path = (
        app_state.project,
        app_state.week_forecast.mean_rating,
        app_state.workspace.path,
    )
    window.close()
    app_state.open_workspace(Workspace(path))
    assert app_state.project == project
    # An edit reprojects only some airings, and 32-bit sums depend on the batch.
    assert app_state.week_forecast.mean_rating == pytest.approx(mean, rel=1e-6)
    assert not failures


@pytest.fixture
def weekly_update(qtbot, open_window, create_app_state, small_project, tmp_path):
    """A window on a project whose history ends a week ago, and the path of the latest week's
    ratings.
    """
    history = small_project.history
    weeks_ago = (history["start"].max() - history["start"]) // pd.Timedelta(days=7)
    empty_project = Project(rules=small_project.rules)
    older_batch = encode_batch("history", "older", history[weeks_ago > 1])
    real_channel = replace(small_project.channel, simulated=False)
    project = merge_imported_data(
        empty_project,
        batches=[older_batch],
        titles=small_project.catalogue.values(),
        channel_name=real_channel.name,
    )
    window = open_window(create_app_state(project))
    unknown_headings = {"rating": "Zq", "minutes": "Dx"}
    previous_path = write_ratings_csv(
        history[weeks_ago == 1], tmp_path / "week 52.csv", **unknown_headings
    )
    preview = import_files(window.app_state, window, [previous_path])
    qtbot.waitUntil(lambda: not preview.preview_queue.is_pending())
    preview.preview_queue.set_layout(
        previous_path, FileLayout().assign_role("Zq", "rating").assign_role("Dx", "minutes")
    )
    confirm_import(qtbot, window)
    return window, write_ratings_csv(
        history[weeks_ago == 0], tmp_path / "week 53.csv", **unknown_headings
    )


def test_weekly_update_workflow(qtbot, weekly_update, tmp_path):
    window, new_ratings_path = weekly_update
    app_state, grid, failures = window.app_state, GridDriver(window.grid.pane), []
    app_state.error_reported.connect(failures.append)

    # Drop in last week's export. Its layout is remembered, and the model retunes.
    previous_forecaster, planned_week = app_state.forecaster, app_state.selection.week
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(new_ratings_path)])
    drag_over(window, mime_data, QPoint(600, 20))
    drop_on(window, mime_data, QPoint(600, 20))
    confirm_import(qtbot, window)
    assert app_state.forecaster is not previous_forecaster
    assert app_state.selection.week == planned_week + timedelta(weeks=1)

    # Go to the week in which the evening serial ends, and queue its successor.
    open_tab(window, "Grid")
    while not (
        vacant_days := [
            day for day in range(5) if "20:00 Successor needed" in grid.get_block_labels(day)
        ]
    ):
        assert window.tool_bar.next_week_action.isEnabled()
        press_keys("Alt+Right")
    grid.click_cell(vacant_days[0], "20:10")
    press_keys("Return")
    get_open_dialog()
    press_keys("Return")
    activate_window(window)
    (first_block,) = (
        block for block in grid.get_block_labels(vacant_days[0]) if block.startswith("20:00")
    )
    assert first_block.endswith(" 1")

    # Insert Saturday's match and lock it.
    grid.click_cell(5, "17:10")
    type_text("Cup Final")
    press_keys("Return", "Up")
    if not app_state.selection.airings[0].locked:
        press_keys("Ctrl+L")
    (match,) = app_state.selection.airings

    # Plan, and accept some of the changes.
    press_keys("F5")
    panel = window.proposal_panel
    changes = app_state.planning_controller.review.proposal.changes
    assert len(changes) > 2
    assert all(change.reason and change.description for change in changes)
    click_widget(
        panel.change_list.viewport(),
        panel.change_list.visualItemRect(panel.change_list.item(0)).center(),
    )
    click_widget(panel.accept_current_button)
    assert 0 < len(list_accepted_proposals(app_state.project)[0].changes) < len(changes)
    assert match.locked
    assert match in app_state.week_forecast.airings

    # In a second scenario, drag a film to Friday, check that the charts update, and compare the
    # scenarios.
    press_keys("Ctrl+Shift+N")
    get_open_dialog()
    type_text("Film on Friday")
    press_keys("Return")
    activate_window(window)
    catalogue, chart = window.grid.catalogue, window.grid.charts.views[3]
    click_widget(catalogue.filters.search_input)
    type_text("film")
    press_keys("Down")
    film, previous_chart = catalogue.title_list.selected_name, chart.chart
    drag_data = catalogue.title_list.create_mime_data()
    drag_over(grid.viewport, drag_data, grid.get_point(4, "19:35"))
    drop_on(grid.viewport, drag_data, grid.get_point(4, "19:35"))
    click_menu_item("Replace")
    assert f"19:30 {film}" in grid.get_block_labels(4)
    assert chart.chart is not previous_chart
    assert film in chart.format_tooltip(chart.axis.to_minute(app_state.selection.airings[0].start))
    press_keys("Ctrl+Shift+K")
    assert any(
        film in difference.describe_side(1) for difference in get_open_dialog().table.row_model.rows
    )
    press_keys("Esc")
    activate_window(window)

    # Export a workbook and an XMLTV listing.
    export_to_path(window, tmp_path / "meeting.xlsx")
    export_to_path(window, tmp_path / "guide.xml")
    assert read_workbook_titles(tmp_path / "meeting.xlsx") == list_week_titles(app_state)
    guide = ElementTree.parse(tmp_path / "guide.xml").findall("programme/title")
    assert [title.text for title in guide] == list_week_titles(app_state)
    assert not failures
