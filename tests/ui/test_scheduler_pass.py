"""A new user's pass with ratings alone, through the window's own buttons and dialogs."""

from datetime import timedelta

import pandas as pd
import pypdfium2
import pytest
from openpyxl import load_workbook
from PySide6.QtWidgets import QFileDialog
from ui_driver import (
    GridDriver,
    activate_window,
    click_widget,
    get_open_dialog,
    press_keys,
    type_text,
)
from window_steps import click_tool_button, confirm_import, open_tab

from daypart.core.importing.reader import read_file
from daypart.core.project.project import Project
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.workspace import Workspace

REAL_FILES = {"ZDF": "germany.csv", "ELTA": "taiwan.csv"}
HISTORY_WEEK_COUNTS = {"simulated": 11, "ZDF": 11, "ELTA": 30}
PUBLISHED_WEEK_COUNT, OVERRUN_MINUTES = 4, 25


@pytest.fixture(params=["simulated", *REAL_FILES])
def ratings(request):
    """The rows of one channel's file, to a Sunday, with `weeks_ago` 0 in the last week."""
    if request.param in REAL_FILES:
        directory = request.getfixturevalue("shared_directory") / "data" / "ratings"
        rows = pd.read_csv(directory / REAL_FILES[request.param], dtype={"episode": "Int64"})
        rows = rows[rows["channel"] == request.param]
    else:
        history = request.getfixturevalue("small_project").dataset.own_history
        rows = history[["channel", "minutes", "title", "episode", "rating"]].assign(
            date=history["start"].dt.date, start=history["start"].dt.strftime("%H:%M")
        )
    days = pd.to_datetime(rows["date"])
    rows = rows.assign(weeks_ago=(days[days.dt.day_of_week == 6].max() - days).dt.days // 7)
    if request.param == "simulated":
        is_fading = (rows["start"] == "20:00") & (rows["weeks_ago"] <= 4)
        rows = rows.assign(rating=rows["rating"].mask(is_fading, rows["rating"] * 0.6))
    return rows[rows["weeks_ago"].between(0, HISTORY_WEEK_COUNTS[request.param])]


def list_airings(project, week, week_count):
    """Return what a listing says of each airing: day, times, title and episode."""
    clock = project.channel.clock
    return {
        (
            clock.get_broadcast_day(a.start),
            f"{a.start:%H:%M}–{a.end:%H:%M}",
            a.listed_title,
            format_episode_label([a]) or None,
        )
        for a in project.plan.get_airings_between(*clock.get_day_span(week, 7 * week_count))
        if a.listed_title
    }


def count_untitled_minutes(project):
    return sum(airing.minutes for airing in project.plan.airings if not airing.title)


def import_ratings(qtbot, window, monkeypatch, rows, path):
    rows.drop(columns="weeks_ago").to_csv(path, index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([path], ""))
    previous_forecaster = window.app_state.forecaster
    click_tool_button(window, window.menus.import_action)
    confirm_import(qtbot, window)
    assert window.app_state.project.channel.name == rows["channel"].iloc[0]
    assert window.app_state.forecaster is not previous_forecaster


def read_last_week(window, last_week):
    click_widget(window.import_changes.last_week_button)
    page = window.tabs.get_page("Ratings").get_page("Overnights")
    assert page.isVisible() and page.period.day_count == 7
    best = max(page.table.rows, key=lambda row: row["rating"])
    assert best["rating"] == pytest.approx(last_week["rating"].max())


def replace_weakest_title(window):
    app_state = window.app_state
    click_widget(window.import_changes.weak_slots_button)
    page, plan = window.tabs.get_page("Ratings").get_page("Opportunities"), app_state.project.plan
    row, title = page.table.current_row, page.replacement_box.currentData()
    assert row["rating"] < row["level"]
    click_widget(page.replace_button)
    (airing,) = app_state.selection.airings
    assert window.grid.isVisible() and airing.title == title
    assert plan.find_airings({airing.id})[0].title == row["opportunity"].target_title != title


def fill_quarter(window):
    app_state, panel = window.app_state, window.proposal_panel
    untitled_minutes = count_untitled_minutes(app_state.project)
    click_widget(open_tab(window, "Season").fill_all_button)
    click_widget(panel.reruns_button)
    assert app_state.planning_controller.review.proposal.week_count == 13
    assert count_untitled_minutes(app_state.project) == untitled_minutes
    click_widget(panel.accept_checked_button)
    assert count_untitled_minutes(app_state.project) < untitled_minutes
    assert panel.discard_button.text() == "Close"
    click_widget(panel.discard_button)


def confirm_publishing(window):
    dialog = get_open_dialog()
    path = dialog.path
    click_widget(dialog.buttons.button(dialog.buttons.StandardButton.Ok))
    activate_window(window)
    return path


def take_overrun(window):
    """Lengthen Wednesday's 20:20 programme, and accept the preselected way to recover."""
    open_tab(window, "Grid")
    GridDriver(window.grid.pane).click_cell(2, "20:20")
    (airing,) = window.app_state.selection.airings
    press_keys("Ctrl+Shift+O")
    get_open_dialog()
    type_text(str(OVERRUN_MINUTES))
    press_keys("Return")
    activate_window(window)
    (longer,) = window.app_state.project.plan.find_airings({airing.id})
    assert longer.minutes == airing.minutes + OVERRUN_MINUTES


def read_amendment(path):
    """Return the Was and the Now side of the rows, in the form of `list_airings` but for days."""
    rows = list(load_workbook(path).active.values)[3:]
    # The Was time of an airing that moved to another day starts with that day.
    was = [(row[2].rpartition(" ")[2], *row[3:5]) for row in rows if row[2]]
    return was, [(row[0].date(), *row[5:8]) for row in rows if row[5]]


def test_a_new_user_plans_publishes_amends_and_imports_the_next_week(
    qtbot, open_window, create_app_state, monkeypatch, ratings, tmp_path
):
    window = open_window(create_app_state(Project()))
    app_state, tool_bar, failures = window.app_state, window.tool_bar, []
    app_state.error_reported.connect(failures.append)
    history, next_week = ratings[ratings["weeks_ago"] > 0], ratings[ratings["weeks_ago"] == 0]

    import_ratings(qtbot, window, monkeypatch, history, tmp_path / "history.csv")
    week = app_state.selection.week
    assert week == pd.to_datetime(next_week["date"]).min().date()
    read_last_week(window, history[history["weeks_ago"] == 1])
    replace_weakest_title(window)
    fill_quarter(window)

    app_state.selection.show_week(week)
    click_tool_button(window, window.menus.publish_action)
    get_open_dialog().week_selector.setCurrentIndex(PUBLISHED_WEEK_COUNT - 1)
    first_path = confirm_publishing(window)
    first_content = first_path.read_bytes()
    published = list_airings(app_state.project, week, PUBLISHED_WEEK_COUNT)
    sent = [a for a in read_file(first_path).workbook_edits.airings if a.listed_title]
    assert first_path.name.endswith(" v1.xlsx")
    assert sorted(a.listed_title for a in sent) == sorted(title for _, _, title, _ in published)

    click_tool_button(window, tool_bar.next_week_action)
    take_overrun(window)
    amended = list_airings(app_state.project, week, PUBLISHED_WEEK_COUNT)
    click_tool_button(window, tool_bar.unpublished_action)
    click_widget(get_open_dialog().publish_button)
    second_path = confirm_publishing(window)
    assert second_path.name.endswith(" v2.xlsx") and first_path.read_bytes() == first_content
    amendment_path = second_path.with_stem(f"{second_path.stem} amendment")
    was, now = read_amendment(amendment_path)
    assert len(was) > 1
    assert sorted(was, key=str) == sorted((row[1:] for row in published - amended), key=str)
    assert sorted(now, key=str) == sorted(amended - published, key=str)
    with pypdfium2.PdfDocument(amendment_path.with_suffix(".pdf")) as document:
        text = "".join(page.get_textpage().get_text_range() for page in document)
    assert all(times in text for _, times, _, _ in now)

    before = app_state.project
    import_ratings(qtbot, window, monkeypatch, next_week, tmp_path / "next.csv")
    read_last_week(window, next_week)
    coming_weeks = week + timedelta(7), PUBLISHED_WEEK_COUNT - 1
    assert list_airings(app_state.project, *coming_weeks) == list_airings(before, *coming_weeks)
    assert tool_bar.unpublished_action not in tool_bar.actions()
    drafted = {(a.start, a.minutes, a.title) for a in before.baseline.airings}
    user_edits = {
        (a.start, a.minutes, a.title)
        for a in before.plan.airings
        if not a.run and a.title and a.start.date() > coming_weeks[0]
    } - drafted
    assert user_edits
    assert user_edits <= {(a.start, a.minutes, a.title) for a in app_state.project.plan.airings}
    imported = app_state.project
    click_widget(window.import_changes.redraft_button)
    assert user_edits <= {(a.start, a.minutes, a.title) for a in app_state.project.plan.airings}
    is_changed = list_airings(app_state.project, *coming_weeks) != list_airings(
        before, *coming_weeks
    )
    assert (tool_bar.unpublished_action in tool_bar.actions()) == is_changed
    assert is_changed or imported.channel.name not in REAL_FILES
    if is_changed:
        press_keys("Ctrl+Z")
        assert app_state.project == imported
        assert window.status_bar.message.text() == "Undone: Redraft Published Weeks"
    accuracy = open_tab(window, "Accuracy")
    click_widget(accuracy.pages.tabBar(), accuracy.pages.tabBar().tabRect(1).center())
    evaluations = accuracy.snapshots_page.snapshots_table.row_model.rows
    (evaluation,) = (e for e in evaluations if e.snapshot.week == week)
    assert evaluation.actual == pytest.approx(next_week["rating"].mean(), rel=0.3)

    project, path = app_state.project, app_state.workspace.path
    window.close()
    app_state.open_workspace(Workspace(path))
    assert app_state.project == project
    assert not failures
