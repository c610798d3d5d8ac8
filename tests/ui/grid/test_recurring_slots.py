from dataclasses import replace

import pytest
from evening_channel import create_evening_project, format_day, get_airing
from history_builders import MONDAY, import_rows, make_datetime, make_history_row
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QSpinBox
from ui_driver import activate_window, get_open_dialog, press_keys, type_text

from daypart.core.history.competitors import build_competitor_grids
from daypart.core.schedule.recurring_slots import RecurringSlot, SlotEvidence
from daypart.core.schedule.strands import Strand


def list_weekly_labels(grid, weekday, clock_time):
    """Return the label at `clock_time` on `weekday` in each of the five weeks, or None."""
    labels = {airing.start: airing.label for airing in grid.app_state.project.plan.airings}
    return [labels.get(make_datetime(weekday + 7 * week, clock_time)) for week in range(5)]


def show_week(grid, week_index):
    grid.app_state.selection.show_week(make_datetime(7 * week_index, "12:00").date())


def accept_form(grid, form):
    form.accept()
    assert form.error_label.text() == ""
    activate_window(grid.pane)


def test_an_edit_asks_for_its_scope_and_is_local_until_answered(grid):
    show_week(grid, 2)
    grid.click_cell(1, "21:30")
    type_text("quiz")
    press_keys("Ctrl+Return")
    talk, quiz = "Late Talk", "Quiz"
    assert grid.pane.scope_bar.text_label.text().startswith("This slot recurs. Change Late Talk")
    assert list_weekly_labels(grid, 1, "21:00") == [talk, talk, quiz, talk, talk]
    press_keys("F3")
    assert list_weekly_labels(grid, 1, "21:00") == [talk, talk, quiz, quiz, quiz]
    assert not grid.pane.scope_bar.isVisible()
    assert "Every Tuesday from 17 Nov 2026" in grid.get_tooltip(1, "21:30")

    grid.click_cell(2, "19:30")
    press_keys("Del", "Shift+F3")
    assert list_weekly_labels(grid, 2, "19:00") == [None] * 5
    grid.app_state.undo_edit()
    assert list_weekly_labels(grid, 2, "19:00") == ["News", "News", None, "News", "News"]

    grid.click_cell(3, "19:30")
    press_keys("Del")
    grid.app_state.undo_edit()
    press_keys("F3")
    assert list_weekly_labels(grid, 3, "19:00") == ["News"] * 5


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("Every few weeks", ["Late Talk", "Open", "Late Talk", "Open", "Late Talk"]),
        ("Alternating with…", ["Late Talk", "Quiz", "Late Talk", "Quiz", "Late Talk"]),
        ("The last of the month", ["Open", "Open", "Open", "Late Talk", "Open"]),
        ("The first of the month", ["Late Talk", "Open", "Open", "Open", "Late Talk"]),
    ],
)
def test_strip_dialog_sets_a_recurrence(grid, pattern, expected):
    grid.click_cell(1, "21:30")
    press_keys("Ctrl+R")
    form = get_open_dialog()
    form.pattern_input.setCurrentText(pattern)
    form.alternate_input.setCurrentText("Quiz")
    accept_form(grid, form)
    assert list_weekly_labels(grid, 1, "21:00") == expected
    assert list_weekly_labels(grid, 2, "21:00") == ["Late Talk"] * 5


def test_a_strand_is_created_filled_renamed_and_cleared(grid):
    grid.click_cell(0, "21:30")
    press_keys("Ctrl+Shift+T")
    form = get_open_dialog()
    form.findChild(QSpinBox).setValue(90)
    form.findChild(QDoubleSpinBox).setValue(5000)
    type_text("Big film")
    press_keys("Tab", "Down")
    accept_form(grid, form)
    assert grid.app_state.project.plan.strands == {"Big film": Strand("Big film", 90, "film", 5000)}
    assert list_weekly_labels(grid, 0, "21:00") == ["Big film, to be announced"] * 5
    assert grid.app_state.week_forecast.problems == []

    press_keys("Return")
    completions = grid.pane.controller.title_editor.completion_list
    assert "Comedy" in completions.item(0).text()
    press_keys("Ctrl+Return")
    assert format_day(grid.app_state.project, 0)[-1] == "21:00–22:30 Comedy"
    assert not grid.pane.scope_bar.isVisible()

    press_keys("Ctrl+Shift+T")
    form = get_open_dialog()
    form.findChild(QLineEdit).setText("Cinema")
    accept_form(grid, form)
    assert "Cinema: film, 90 min, up to 5,000 an airing" in grid.get_tooltip(0, "21:30")
    press_keys("Del")
    assert list_weekly_labels(grid, 0, "21:00") == ["Cinema, to be announced"] * 5


def test_doubtful_slots_are_explained_and_reviewed_with_one_key(open_grid):
    project = create_evening_project()
    evidence = SlotEvidence("Late Talk", 4, 8, 0.45, "Quiz", 3, 0.4)
    plan = project.plan.replace_airings(
        put=[
            replace(get_airing(project, day, "21:00"), slot=str(day % 7))
            for day in range(35)
            if day % 7 in (1, 2)
        ]
    )
    plan = replace(plan, slots={str(day): RecurringSlot(day, evidence=evidence) for day in (1, 2)})
    grid = open_grid(replace(project.replace_plan(plan), baseline=plan))
    tooltip = grid.get_tooltip(1, "21:30")
    assert "Why here: 4 of the last 8 Tuesdays\nDoubtful. Runner-up: Quiz (3 of 8)" in tooltip
    assert grid.pane.review_action.text() == "Review (2)"
    press_keys("F9")
    dialog = get_open_dialog()
    assert grid.selected_times == ["Tue 21:00"]
    press_keys("S")
    assert list_weekly_labels(grid, 1, "21:00") == ["Tuesday 21:00 programme, to be announced"] * 5
    press_keys("Ctrl+Z", "R", "Return")
    assert list_weekly_labels(grid, 1, "21:00") == ["Quiz"] * 5
    assert list_weekly_labels(grid, 2, "21:00") == ["Late Talk"] * 5
    assert not dialog.table.row_model.rows
    assert not grid.pane.review_action.isVisible()
    assert "Why here" not in grid.get_tooltip(1, "21:30")
    assert "Doubtful" not in grid.get_tooltip(2, "21:30")
    dialog.close()


def test_typing_in_a_competitors_block_edits_the_competitor(open_grid, monkeypatch):
    rows = [
        make_history_row(day, "20:00", 60, title, rating=rating, channel=channel)
        for day in range(-21, 0)
        for channel, title, rating in (("One", "Quiz", 5.0), ("Two", "Soap", 3.0))
    ]
    grid = open_grid(import_rows(rows))
    monkeypatch.setattr(grid.app_state.forecaster_controller, "tune_if_stale", lambda: None)
    plan = grid.app_state.project.plan
    grid.pane.view_actions.view_mode_actions[-1].trigger()

    def list_mondays():
        grids = build_competitor_grids(grid.app_state.project.dataset, MONDAY, 15)
        return grids["title"][grids["start"].dt.day_of_week == 0].tolist()

    grid.click_cell(0, "20:30")
    grid.click_cell(1, "20:30")
    type_text("Final")
    press_keys("Ctrl+Return")
    assert (grid.get_block_labels(0), grid.get_block_labels(1)) == (["20:00 Quiz"], ["20:00 Final"])
    assert list_mondays() == ["Final", "Soap", "Soap"]
    press_keys("F3")
    assert list_mondays() == ["Final"] * 3
    press_keys("Ctrl+L", "Ctrl+V", "Ctrl+Down", "Del")
    assert (grid.get_block_labels(1), list_mondays()) == ([], ["Final"] * 2)
    assert grid.app_state.project.plan == plan
    press_keys("F7")
    assert grid.selected_times == ["Mon 20:00"]
