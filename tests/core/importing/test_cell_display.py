"""Tests that spreadsheet cells are read as Excel shows them."""

from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from sample_files import format_rows

from daypart.core.errors import DaypartError
from daypart.core.importing.formats.cells import is_error_cell
from daypart.core.importing.formats.format_detection import open_raw_workbook
from daypart.core.importing.parsers.numbers import is_missing
from daypart.core.importing.reader import read_file
from daypart.core.job import SILENT_JOB

HEADINGS = ["date", "start", "title", "rating"]


def read_first_row(path):
    return open_raw_workbook(path, "", SILENT_JOB).sheets[0].get_row(0)


def test_error_cells_are_unreadable_and_not_missing(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "errors.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for column, value in enumerate(["#REF!", "#N/A", "#DIV/0!"]):
            sheet.write_formula(0, column, "=A9", value=value)
    cells = read_first_row(path)
    assert cells == ["#REF!", "#N/A", "#DIV/0!"]
    assert all(map(is_error_cell, cells))
    assert not any(map(is_missing, cells))


def test_formula_without_value_is_unreadable(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Film", None, "=1+2"])
    workbook.save(path := tmp_path / "formula.xlsx")
    assert [is_error_cell(cell) for cell in read_first_row(path)] == [False, False, True]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [((0.021, "0.0%"), "2.1"), ((0.07, "0%"), "7"), ((2.1, '0.0"%"'), "2.1"), ("<0.1", "0.05")],
)
def test_rating_is_read_as_displayed(parse_content, cell, expected):
    parsed_file = parse_content({"Ratings": [HEADINGS, ["2027-01-11", "20:00", "Quiz", cell]]})
    assert format_rows(parsed_file, "rating") == [expected]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\x09\x04\x06\x00\x00\x00\x10\x00\x00\x00", "Excel 4"),
        ('<?xml version="1.0"?>\n<!DOCTYPE html><html><table/></html>', "web page"),
        ("<!-- report -->\n<style>td {}</style><table></table>", "web page"),
        ("MIME-Version: 1.0\nX-Document-Type: Workbook\n", "web page"),
    ],
)
def test_file_that_only_excel_opens_names_its_format(parse_content, content, message):
    with pytest.raises(DaypartError, match=f"{message}.*save it as .xlsx"):
        parse_content(content)


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_percent_cells_are_read_in_other_workbook_formats(suffix):
    parsed_file = read_file(Path(__file__).parents[2] / "fixtures" / f"percent-cells.{suffix}")
    assert format_rows(parsed_file, "minutes rating")[:3] == ["60|2.1", "60|4", "60|8.83"]
