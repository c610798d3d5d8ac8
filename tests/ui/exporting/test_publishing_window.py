from dataclasses import replace
from datetime import timedelta

import pytest
from openpyxl import load_workbook
from pdf_text import read_pdf_pages
from planned_projects import (
    MARKUP_TITLES,
    UNUSUAL_TITLES,
    WEEK,
    create_airing,
    create_planned_project,
    create_unusual_titles_project,
)
from ui_driver import get_open_dialog

from daypart.core.exporting.page_layout import CHANGED_COLOUR
from daypart.core.exporting.workbook.sheet_choice import MEETING_SHEETS
from daypart.core.importing.reader import read_file
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits.airing_edits import delete_airings, retitle_airings
from daypart.ui.exporting.dialog import ExportDialog
from daypart.ui.exporting.export_job import export_weeks
from daypart.ui.exporting.versions_dialog import VersionsDialog
from daypart.ui.grid.block_appearance import format_cell_tooltip
from daypart.ui.grid.view import GridView

PROJECT = create_planned_project(
    [
        *(create_airing(day, "19:00", 30, "News") for day in range(14)),
        *(create_airing(day, "20:00", 60, "Harbour") for day in range(3)),
        create_airing(4, "21:00", 120, "Film", strand="Live “S2” Special"),
    ],
    Title("Harbour", 50, "Series", episodes=3, next_episode=1),
)


@pytest.fixture
def app_state(create_app_state):
    app_state = create_app_state(PROJECT)
    app_state.selection.show_week(WEEK)
    return app_state


def open_publish_dialog(window):
    window.menus.publish_action.trigger()
    return window.findChildren(ExportDialog)[-1]


def publish_first_version(window, directory):
    dialog = open_publish_dialog(window)
    dialog.week_selector.setCurrentIndex(1)
    assert dialog.path.name.endswith(" 2027-01-11 v1.xlsx")
    dialog.path_input.setText(str(directory / "One 2027-01-11 v1.xlsx"))
    dialog.accept()
    return directory / "One 2027-01-11 v1.xlsx"


def read_grid_cells(path):
    return [cell for row in load_workbook(path).worksheets[0].iter_rows() for cell in row]


def test_a_change_after_publishing_is_marked_and_sent_as_an_amendment(
    qtbot, window, app_state, tmp_path
):
    first_path = publish_first_version(window, tmp_path)
    first_content, view = first_path.read_bytes(), window.findChild(GridView)
    unpublished_action = window.tool_bar.unpublished_action
    plan = app_state.project.plan
    film = next(airing for airing in plan.airings if airing.title == "Film")
    plan = delete_airings(retitle_airings(plan, [film], "Match"), [plan.airings[0]])
    assert unpublished_action not in window.tool_bar.actions()
    app_state.apply_plan_edit("Edit", plan)
    window.grab()

    assert unpublished_action.text() == "Unpublished (2)"
    qtbot.waitUntil(window.tool_bar.widgetForAction(unpublished_action).isVisible)
    assert view.model.changes_by_airing.keys() == {film.id}
    assert [airing.title for _, airing in view.model.vacated_locations] == ["News"]
    slot = view.model.columns[4].timetable_column.get_slot_at(21 * 60)
    assert "Published as: 21:00–23:00 · Film" in format_cell_tooltip(view.model, 4, 21 * 60, slot)

    unpublished_action.trigger()
    versions_dialog = window.findChild(VersionsDialog)
    assert [row.cells[0] for row in versions_dialog.table.row_model.rows] == ["Removed", "Title"]
    versions_dialog.publish_button.click()
    dialog = window.findChildren(ExportDialog)[-1]
    assert (dialog.week_count, dialog.path.name) == (2, "One 2027-01-11 v2.xlsx")
    dialog.accept()

    assert first_path.read_bytes() == first_content
    assert unpublished_action not in window.tool_bar.actions() and not view.model.changes_by_airing
    rows = list(load_workbook(tmp_path / "One 2027-01-11 v2 amendment.xlsx").active.values)
    assert [row[1:] for row in rows[3:]] == [
        ("Removed", "19:00–19:30", "News", None, None, None, None),
        ("Title", "21:00–23:00", "Film", None, "21:00–23:00", "Match", None),
    ]
    (page,) = read_pdf_pages(tmp_path / "One 2027-01-11 v2 amendment.pdf")
    assert all(text in page for text in ("Version 2", "since version 1", "Film", "Match"))
    second_path = tmp_path / "One 2027-01-11 v2.xlsx"
    highlighted = [
        (cell.column_letter, str(cell.value).split("\n")[0])
        for cell in read_grid_cells(second_path)
        if cell.fill.fgColor.rgb[2:].lower() == CHANGED_COLOUR[1:]
    ]
    assert highlighted == [("B", "None"), ("F", "Match"), ("B", "Changed or removed")]
    assert read_file(second_path).workbook_edits.edit_count == 0


def test_a_version_takes_an_unused_name_and_is_recorded_only_if_written(
    window, app_state, tmp_path
):
    publish_first_version(window, tmp_path)
    app_state.undo_edit()
    dialog = open_publish_dialog(window)
    assert dialog.path.name == "One 2027-01-11 v1 (2).xlsx"
    dialog.publish_checkbox.click()
    assert dialog.path.name == "One 2027-01-11.xlsx"
    dialog.publish_checkbox.click()
    dialog.path_input.setText(str(tmp_path / "gone" / "week.xlsx"))
    dialog.accept()
    assert "does not exist" in get_open_dialog().text()
    assert not app_state.project.publications


def test_a_long_amendment_is_paginated_with_titles_as_typed(window, app_state, tmp_path):
    publish_first_version(window, tmp_path)
    plan = replace(app_state.project.plan, airings=())
    unusual_airings = create_unusual_titles_project().plan.airings
    app_state.apply_plan_edit("Edit", plan.replace_airings(put=unusual_airings))
    window.menus.versions_action.trigger()
    for name in ("late.pdf", "late.xlsx"):
        window.findChild(VersionsDialog).save_amendment(tmp_path / name)
    pages = read_pdf_pages(tmp_path / "late.pdf")
    assert len(pages) == 2 and all("Was: time" in page for page in pages)
    assert "".join(pages).count("News") == 14 and "<b>Live</b>" in pages[0]
    new_titles = {row[6] for row in list(load_workbook(tmp_path / "late.xlsx").active.values)[3:]}
    assert new_titles == {*UNUSUAL_TITLES, *MARKUP_TITLES, None}


def test_the_choice_of_sheets_is_short_by_default_and_remembered(window, tmp_path):
    sheet_names = []
    for path, toggled in ((tmp_path / "a.xlsx", ["summary", "list"]), (tmp_path / "b.xlsx", [])):
        window.menus.export_action.trigger()
        dialog = window.findChildren(ExportDialog)[-1]
        sheet_names.append(dialog.sheets)
        for key in toggled:
            dialog.sheet_checkboxes[key].click()
        dialog.path_input.setText(str(path))
        dialog.accept()
    assert sheet_names == [["summary"], ["list"]]
    assert load_workbook(path).sheetnames == ["Grid 2027-01-11", "List", "_daypart"]
    assert not window.app_state.project.publications


def test_the_default_workbook_for_four_weeks_is_set_to_print_on_at_most_8_pages(tmp_path):
    project = create_planned_project([create_airing(day, "19:00", 30, "News") for day in range(28)])
    export_weeks(path := tmp_path / "month.xlsx", project, None, WEEK, 4, sheets=MEETING_SHEETS)
    sheets = [sheet for sheet in load_workbook(path) if sheet.sheet_state == "visible"]
    assert all(
        sheet.print_area and sheet.sheet_properties.pageSetUpPr.fitToPage for sheet in sheets
    )
    # A missing limit is 1, and 0 is no limit.
    page_limits = [
        {None: 1}.get(s.page_setup.fitToHeight, s.page_setup.fitToHeight) for s in sheets
    ]
    assert page_limits == [1, 1, 1, 1, 4]


def test_publish_offers_the_shown_week_unless_it_is_published(window, app_state, tmp_path):
    dialog = open_publish_dialog(window)
    dialog.path_input.setText(str(tmp_path / "first.csv"))
    dialog.accept()
    plan = app_state.project.plan
    app_state.apply_plan_edit("Edit", delete_airings(plan, plan.airings[:1]))
    app_state.selection.show_week(WEEK + timedelta(7))
    dialog = open_publish_dialog(window)
    assert dialog.path.name == "One 2027-01-18 v1.csv" and not dialog.writes_amendment
    assert "leaves out 1 change to other published weeks" in dialog.notes_label.text()


def test_marks_in_a_grid_only_workbook_are_not_read_back_as_edits(tmp_path):
    export_weeks(path := tmp_path / "week.xlsx", PROJECT, None, WEEK, sheets=())
    workbook = load_workbook(path)
    sheet = workbook.worksheets[0]
    cells = {cell.value: cell for row in sheet.iter_rows() for cell in row}
    assert sheet.print_area.endswith(f"$A$1:$H${sheet.max_row}")
    assert {"Harbour\n20:00 · Ep 1 · LAUNCH", "Harbour\n20:00 · Ep 3 · FINALE"} <= cells.keys()
    film_cell = cells['Film\n21:00 · [Live "S2" Special]']
    film_cell.value = film_cell.value.replace("21:00", "21:15")
    workbook.save(path)
    edited = set(read_file(path).workbook_edits.airings) - set(PROJECT.plan.airings)
    assert [(a.title, a.minutes, a.live, a.season) for a in edited] == [("Film", 105, False, None)]
