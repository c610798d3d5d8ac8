import errno
import gzip
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pytest
import xlsxwriter
from sample_files import write_workbook

from daypart.core.errors import DaypartError
from daypart.core.importing import size_limits
from daypart.core.importing.reader import read_file

VALID_CSV = "date,start,title\n" + "2027-01-11,19:00,News\n" * 20


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"date,start,title\n", "headings but no rows"),
        (b"%PDF-1.7", "it is a PDF"),
        (b"<html><table></table></html>", "a web page"),
        (b"PK\x03\x04\x00\x00 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (gzip.compress(VALID_CSV.encode())[:30], "damaged"),
        (bytes(range(256)) * 9, "not a workbook, a CSV file or an XMLTV listing"),
        (b"<?xml version='1.0'?><rss/>", "not an XMLTV listing"),
        (b"<tv><programme>", "XML cannot be read"),
        (b'<!DOCTYPE tv [<!ENTITY a "b">]><tv>&a;</tv>', "entities"),
        (b"date,start,title\n2027-01-11,11:30,A\n2027-01-11,12:30,B\n2027-01-11,1:00,C", "12-hour"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_file_error_names_file_and_cause(tmp_path, content, cause):
    (path := tmp_path / "ratings.xlsx").write_bytes(content)
    with pytest.raises(DaypartError, match=rf"^ratings\.xlsx: .*{cause}"):
        read_file(path)


@pytest.mark.parametrize("name", ["missing.csv", "."])
def test_missing_file_or_directory_is_rejected(tmp_path, name):
    with pytest.raises(DaypartError, match="cannot be opened"):
        read_file(tmp_path / name)


def test_locked_file_error_suggests_closing_excel(tmp_path, monkeypatch):
    (path := tmp_path / "ratings.csv").write_text(VALID_CSV)
    monkeypatch.setattr(Path, "open", Mock(side_effect=PermissionError(errno.EACCES, "Denied")))
    with pytest.raises(DaypartError, match=r"Denied\. If it is open in Excel"):
        read_file(path)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS", "MAX_CELLS", "MAX_COLUMNS"])
def test_text_over_size_limit_is_rejected(parse_content, monkeypatch, limit):
    monkeypatch.setattr(size_limits, limit, 2)
    with pytest.raises(DaypartError, match="over the limit"):
        parse_content(VALID_CSV)


def test_archive_size_is_checked_before_unpacking(tmp_path, monkeypatch):
    path = write_workbook(tmp_path / "big.xlsx", {"A": [["title"]]})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2 * size_limits.MEGABYTE))
    monkeypatch.setattr(size_limits, "MAX_UNPACKED_BYTES", size_limits.MEGABYTE)
    with pytest.raises(DaypartError, match="unpacked, it is over the limit of 1 MB"):
        read_file(path)


def test_distant_cell_is_rejected_before_allocation(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "stray.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "title")
        sheet.write("XFD1048576", "oops")
    with pytest.raises(DaypartError, match="furthest cell"):
        read_file(path)
