"""Tests that layouts, import logs and workbooks saved in each released format are read in full."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from openpyxl import load_workbook

from daypart.core.errors import DaypartError
from daypart.core.importing.file_layout import FileLayout
from daypart.core.importing.import_log import ImportLog
from daypart.core.importing.reader import read_file
from daypart.core.project.workbook_edits import apply_workbook_edits
from daypart.core.storage.project_file import open_project_copy

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(params=sorted(FIXTURE_DIRECTORY.glob("format_*")), ids=lambda path: path.name)
def format_directory(request):
    return request.param


def load_project(path):
    with open_project_copy(path) as project_file:
        return project_file.load_project()


def test_layout_retains_every_field(format_directory):
    text = (format_directory / "every-field.layout.json").read_text()
    assert json.loads(FileLayout.from_json(text).to_json()).items() >= json.loads(text).items()


def test_unknown_layout_field_is_rejected():
    with pytest.raises(DaypartError, match="unknown field `date_ordre`"):
        FileLayout.from_json('{"date_ordre": "mdy"}')


@pytest.mark.parametrize("name", ["format_1/every-field.daypart", "format_2/project.daypart"])
def test_import_logs_retain_every_field(name):
    logs = load_project(FIXTURE_DIRECTORY / name).import_notes.values()
    assert logs
    for text in logs:
        assert json.loads(ImportLog.from_json(text).to_json()).items() >= json.loads(text).items()


def test_unedited_workbook_matches_its_project(format_directory):
    project = load_project(format_directory / "project.daypart")
    edits = read_file(format_directory / "workbook.xlsx").workbook_edits
    assert edits.edit_count == 0
    assert edits.airings
    assert set(edits.airings) <= set(project.plan.airings)
    assert apply_workbook_edits(project, edits).plan == project.plan


def test_edited_workbook_changes_only_the_edited_airing(format_directory, tmp_path):
    project = load_project(format_directory / "project.daypart")
    workbook = load_workbook(format_directory / "workbook.xlsx")
    sheet = workbook["List"]
    sheet.cell(2, [cell.value for cell in sheet[1]].index("Minutes") + 1).value -= 5
    workbook.save(tmp_path / "edited.xlsx")
    updated = apply_workbook_edits(project, read_file(tmp_path / "edited.xlsx").workbook_edits)
    (original,) = set(project.plan.airings) - set(updated.plan.airings)
    (edited,) = set(updated.plan.airings) - set(project.plan.airings)
    assert edited == replace(original, minutes=original.minutes - 5)


def test_unknown_workbook_metadata_field_is_rejected(tmp_path):
    workbook = load_workbook(FIXTURE_DIRECTORY / "format_1" / "workbook.xlsx")
    cell = workbook["_daypart"]["A2"]
    cell.value = cell.value.replace('"locked"', '"pinned"')
    workbook.save(tmp_path / "edited.xlsx")
    with pytest.raises(DaypartError, match="hidden sheet"):
        read_file(tmp_path / "edited.xlsx")
