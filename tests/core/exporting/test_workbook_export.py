import zipfile
from datetime import datetime, time
from io import BytesIO

import numpy as np
import pytest
from history_builders import MONDAY, import_rows, make_evening_history
from openpyxl import load_workbook
from planned_projects import (
    MARKUP_TITLES,
    UNUSUAL_TITLES,
    WEEK,
    create_airing,
    create_planned_project,
    create_unusual_titles_project,
)

from daypart.core.exporting.export_data import UNTUNED_MESSAGE, ExportData
from daypart.core.exporting.workbook.builder import render_workbook
from daypart.core.job import SILENT_JOB
from daypart.core.planning.proposal import PlanEdit, Proposal, ProposedChange
from daypart.core.project.weeks import get_first_full_week


def export_and_load_workbook(project, week=WEEK, weeks=1, proposal=None):
    return load_workbook(
        BytesIO(render_workbook(ExportData(project, None, week, weeks, proposal), SILENT_JOB))
    )


def read_grid_blocks(sheet):
    """Map each block's title to its (weekday, start time, end time) as shown in the grid
    `sheet`.
    """
    days = next(row for row in sheet.iter_rows() if row[0].value == "Time")
    ends = {merged.start_cell.coordinate: merged.max_row for merged in sheet.merged_cells}
    return {
        cell.value.split("\n")[0]: (
            f"{days[cell.column - 1].value:%a}",
            f"{row[0].value:%H:%M}",
            f"{sheet.cell(ends.get(cell.coordinate, cell.row) + 1, 1).value:%H:%M}",
        )
        for row in sheet.iter_rows(min_row=days[0].row + 1)
        for cell in row[1:]
        if "\n" in str(cell.value)
    }


def read_sheet_rows(sheet):
    return [[cell for cell in row if cell is not None] for row in sheet.values]


@pytest.fixture(scope="module")
def export_data(small_project, small_forecaster):
    return ExportData(small_project, small_forecaster, get_first_full_week(small_project))


@pytest.fixture(scope="module")
def workbook_bytes(export_data):
    return render_workbook(export_data, SILENT_JOB)


@pytest.fixture(scope="module")
def demo_workbook(workbook_bytes):
    return load_workbook(BytesIO(workbook_bytes))


def test_sheet_headings_mark_the_demo_as_simulated(demo_workbook):
    sheet_names = [
        "Grid 2027-01-04",
        "Summary",
        "Changes",
        "Timetables",
        "Balance demand",
        "Charts",
    ]
    assert all("(simulated)" in demo_workbook[name]["A1"].value for name in sheet_names)


def test_the_grid_is_coloured_and_prints_on_one_page(demo_workbook):
    grid = demo_workbook.worksheets[0]
    assert grid.sheet_properties.pageSetUpPr.fitToPage
    assert {grid.page_setup.fitToWidth, grid.page_setup.fitToHeight} <= {1, None}
    fills = {}
    for cell in (cell for row in grid.iter_rows() for cell in row):
        fills[str(cell.value).split("\n")[0]] = cell.fill.fgColor.rgb
    assert fills["Evening News"] == fills["Late News"] == fills["News"] != fills["Film"]


def test_blocks_span_their_times_in_the_broadcast_day_column():
    airings = [
        create_airing(0, "19:47", 25, "Odd"),
        create_airing(1, "03:15", 120, "Late"),
        create_airing(3, "05:00", 120, "On"),
    ]
    assert read_grid_blocks(
        export_and_load_workbook(create_planned_project(airings)).worksheets[0]
    ) == {
        "Odd": ("Mon", "19:47", "20:12"),
        "Late": ("Mon", "03:15", "05:15"),
        "On": ("Wed", "05:00", "06:00"),
        "↳ On": ("Thu", "06:00", "07:00"),
    }


def test_overlapping_airings_all_get_a_block():
    airings = [
        create_airing(0, "20:00", 90, "A"),
        create_airing(0, "20:00", 30, "B"),
        create_airing(0, "20:15", 30, "C"),
    ]
    assert list(
        read_grid_blocks(export_and_load_workbook(create_planned_project(airings)).worksheets[0])
    ) == ["A", "B", "C"]


def test_each_week_has_a_grid():
    workbook = export_and_load_workbook(
        create_planned_project(
            [create_airing(0, "20:00", 60, "A"), create_airing(7, "20:00", 60, "")]
        ),
        weeks=2,
    )
    assert list(read_grid_blocks(workbook["Grid 2027-01-11"])) == ["A"]
    assert list(read_grid_blocks(workbook["Grid 2027-01-18"])) == ["(Open)"]
    assert UNTUNED_MESSAGE in {line[0] for line in read_sheet_rows(workbook["Summary"]) if line}


def test_list_sheet_has_typed_dates_and_numbers(demo_workbook, export_data):
    _, *rows = demo_workbook["List"].values
    assert rows[0][1:5] == (datetime(2027, 1, 4), time(6), 30, "Early Headlines")
    projected = export_data.week_forecasts[0].projection["projected"]
    assert [row[6] for row in rows] == pytest.approx(list(projected), abs=1e-3)


def test_summary_rating_is_the_duration_weighted_mean(demo_workbook):
    _, *rows = demo_workbook["List"].values
    metrics = {
        line[0]: line[1] for line in read_sheet_rows(demo_workbook["Summary"]) if len(line) == 2
    }
    mean = np.average([row[6] for row in rows], weights=[row[3] for row in rows])
    assert metrics["Projected rating (%)"] == pytest.approx(mean, abs=1e-3)
    assert metrics["80% range, low"] < mean < metrics["80% range, high"]
    assert metrics["Hours scheduled"] == 7 * 19


def test_charts_are_native_and_reference_the_data_sheet(workbook_bytes):
    archive = zipfile.ZipFile(BytesIO(workbook_bytes))
    charts = [archive.read(name) for name in archive.namelist() if "xl/charts/chart" in name]
    assert len(charts) == 7
    assert all(b"'Chart data'!" in chart for chart in charts)


def test_balance_demand_has_a_row_for_each_slot_of_the_timetables(demo_workbook):
    def read_slot_times(name):
        return [
            line[:2]
            for line in read_sheet_rows(demo_workbook[name])
            if line and isinstance(line[0], time)
        ]

    assert read_slot_times("Balance demand") == read_slot_times("Timetables") != []


def test_a_retitled_slot_is_an_exception_to_the_timetable_and_a_change():
    project = import_rows(make_evening_history(28))
    week = get_first_full_week(project)
    news = [airing for airing in project.plan.airings if airing.title == "News"]
    project = project.replace_plan(
        project.plan.replace_airings(put=[a.replace_title("Vote") for a in news[1:4]])
    )
    workbook = export_and_load_workbook(project, week)
    assert (week - MONDAY).days == 28
    assert [time(19), time(20), "Vote", "Mon, Fri: News"] in read_sheet_rows(workbook["Timetables"])
    assert read_sheet_rows(workbook["Changes"])[-1] == ["Tue–Thu", "19:00–20:00", "News", "Vote", 5]


def test_planner_changes_in_exported_weeks_have_gain_and_reason():
    project = create_planned_project(
        [create_airing(1, "00:30", 60, "A"), create_airing(7, "20:00", 60, "B")]
    )
    changes = [
        ProposedChange(
            airing.start, f"Show {airing.title}", "=why", "gain", 0.25, 0.125, PlanEdit()
        )
        for airing in project.plan.airings
    ]
    rows = read_sheet_rows(
        export_and_load_workbook(
            project, proposal=Proposal(project.channel, changes=tuple(changes))
        )["Changes"]
    )
    assert ["Mon 11 Jan", "00:30", "Show A", "=why", 0.25, 0.125, 0.375] in rows
    assert "Show B" not in str(rows)
    assert "1 change, projected" in str(rows)


def test_titles_are_not_written_as_formulas_or_links():
    workbook = export_and_load_workbook(create_unusual_titles_project())
    cells = [cell for sheet in workbook for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert tuple(row[4] for row in workbook["List"].values)[1:] == UNUSUAL_TITLES + MARKUP_TITLES
    assert tuple(read_grid_blocks(workbook.worksheets[0])) == UNUSUAL_TITLES + MARKUP_TITLES
