from dataclasses import replace
from datetime import timedelta

import pytest
from evening_channel import create_evening_project, format_day, get_airing
from history_builders import MONDAY
from licensed_titles import create_title
from openpyxl import load_workbook

from daypart.core.exporting.csv_export import render_csv
from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.xmltv_export import render_xmltv
from daypart.core.importing.reader import read_file
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.project.workbook_edits import apply_workbook_edits
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits.strand_edits import create_strand
from daypart.core.schedule.strands import Strand
from daypart.core.services.strand_candidates import StrandCandidateRanker
from daypart.core.services.week_forecast import create_week_forecast
from daypart.ui.exporting.export_job import export_weeks

LABEL = "Cinema, to be announced"


def add_strand(project, start, strand):
    return project.replace_plan(
        create_strand(project.plan, strand, [start], "following", project.channel.clock)
    )


@pytest.fixture
def project():
    project = create_evening_project()
    start = get_airing(project, 0, "21:00").start
    return add_strand(project, start, Strand("Cinema", 90, "film", 100))


def test_a_strand_is_exported_under_its_label_and_is_no_problem(project):
    export_data = ExportData(project, None, MONDAY)
    assert f'21:00,90,"{LABEL}"' in render_csv(export_data).decode()
    assert f"<title>{LABEL}</title>" in render_xmltv(export_data).decode()
    assert export_data.week_forecasts[0].problems == []


def test_a_strand_returns_from_an_exported_list(project, tmp_path):
    (path := tmp_path / "week.csv").write_bytes(render_csv(ExportData(project, None, MONDAY)))
    imported = merge_imported_data(Project(), batches=read_file(path).encode_batches())
    assert get_airing(imported, 0, "21:00").is_unannounced
    assert get_airing(imported, 0, "21:00").label == LABEL
    assert not any("Cinema" in name for name in imported.catalogue)


@pytest.mark.parametrize("sheet_index", [0, "List"])
def test_a_title_typed_over_a_strand_in_the_workbook_fills_it(project, tmp_path, sheet_index):
    path = tmp_path / "week.xlsx"
    export_weeks(path, project, None, MONDAY)
    assert read_file(path).workbook_edits.edit_count == 0
    workbook = load_workbook(path)
    sheet = workbook.worksheets[0] if sheet_index == 0 else workbook[sheet_index]
    (cell,) = (c for row in sheet.iter_rows() for c in row if str(c.value).startswith(LABEL))
    cell.value = "Comedy"
    workbook.save(path)
    edited = apply_workbook_edits(project, read_file(path).workbook_edits)
    assert format_day(edited, 0)[-1] == "21:00–22:30 Comedy"
    assert get_airing(edited, 0, "21:00").strand == "Cinema"


def test_candidates_that_suit_the_strand_come_first_and_the_budget_is_checked(project):
    titles = (
        create_title("A Dear Film", 85, "Film", cost=500),
        Title("A Past Film", 90, source="history"),
    )
    project = project.replace_catalogue(project.catalogue | {t.name: t for t in titles})
    airing = get_airing(project, 0, "21:00")
    ranker = StrandCandidateRanker(create_week_forecast(project, None, MONDAY), airing)
    assert [(c.name, c.caveat) for c in ranker.rank_candidates("", 5)] == [
        ("Comedy", ""),
        ("A Dear Film", "over budget"),
        ("A Past Film", "no rights recorded"),
    ]
    assert [c.name for c in ranker.rank_candidates("film", 4)] == [
        *("A Dear Film", "A Past Film", "Night Film", "film")
    ]
    filled = project.plan.replace_airings(put=[airing.replace_title("A Dear Film")])
    (problem,) = create_week_forecast(project.replace_plan(filled), None, MONDAY).problems
    assert problem.text == "A Dear Film costs 500, and Cinema has 100 an airing"


def test_a_strand_is_projected_and_counts_in_the_week(small_project, small_forecaster):
    week = get_first_full_week(small_project)
    before = create_week_forecast(small_project, small_forecaster, week)
    row = int(before.projection["projected"].argmax())
    airing = before.airings[row]
    project = add_strand(small_project, airing.start, Strand("Cinema", airing.minutes))
    after = replace(before, project=project)
    projected, low, high = after.projection.iloc[row][["projected", "low", "high"]]
    assert 0 < low < projected < high
    assert projected == pytest.approx(before.projection["projected"].iloc[row], rel=0.5)
    minute = (airing.start - after.span[0]) // timedelta(minutes=1)
    assert after.minute_ratings[minute] == projected
