import errno
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from planned_projects import WEEK, create_unusual_titles_project
from project_subprocesses import get_process_context, get_unprivileged_error

from daypart.core.errors import DaypartError, JobCancelledError
from daypart.core.exporting.file_names import build_file_stem, sanitise_file_stem
from daypart.core.job import JobContext
from daypart.core.storage.atomic_write import write_export_file
from daypart.ui.exporting.export_job import export_weeks


@pytest.fixture
def existing_export(tmp_path):
    """An existing export. After the test it must be unchanged, with no temporary file beside it."""
    path = tmp_path / "out" / "week.xlsx"
    path.parent.mkdir()
    path.write_bytes(b"last week")
    yield path
    assert path.read_bytes() == b"last week"
    assert list(path.parent.iterdir()) == [path]


def test_export_replaces_the_file_atomically(tmp_path):
    (path := tmp_path / "week.csv").write_bytes(b"last week")
    (hard_link := tmp_path / "witness").hardlink_to(path)
    write_export_file(path, b"this week")
    assert (path.read_bytes(), hard_link.read_bytes()) == (b"this week", b"last week")


def test_full_disk_preserves_the_existing_file(existing_export, monkeypatch):
    def raise_disk_full(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", raise_disk_full)
    with pytest.raises(DaypartError, match=r"week\.xlsx was not written: the disk is full"):
        export_weeks(existing_export, create_unusual_titles_project(), None, WEEK)


@pytest.mark.parametrize("mark", ["~$week.xlsx", ".~lock.week.xlsx#"])
def test_spreadsheet_lock_file_blocks_the_export(existing_export, mark):
    existing_export.with_name(mark).touch()
    with pytest.raises(DaypartError, match="open in Excel"):
        write_export_file(existing_export, b"new")
    existing_export.with_name(mark).unlink()


def test_windows_sharing_violation_is_reported(existing_export, monkeypatch):
    def raise_access_denied(source, target):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "replace", raise_access_denied)
    with pytest.raises(DaypartError, match="open in another program such as Excel"):
        write_export_file(existing_export, b"new")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace an open file")
def test_file_that_another_program_has_open_is_reported(existing_export):
    with existing_export.open("rb"), pytest.raises(DaypartError, match="open in another program"):
        write_export_file(existing_export, b"new")


def test_read_only_directory_and_file_are_reported():
    causes_by_directory_mode = {0o555: "folder is read-only", 0o777: "write-protected"}
    if sys.platform == "win32":
        # Windows ignores a directory's read-only attribute.
        del causes_by_directory_mode[0o555]
    with tempfile.TemporaryDirectory() as name, get_process_context().Pool(1) as pool:
        (path := Path(name, "week.csv")).write_bytes(b"last week")
        path.chmod(0o444)
        for mode, cause in causes_by_directory_mode.items():
            path.parent.chmod(mode)
            assert cause in pool.apply(get_unprivileged_error, (write_export_file, path, b"new"))
        assert [file.read_bytes() for file in path.parent.iterdir()] == [b"last week"]


def test_cancelled_export_preserves_the_existing_file(existing_export):
    with pytest.raises(JobCancelledError):
        export_weeks(
            existing_export,
            create_unusual_titles_project(),
            None,
            WEEK,
            job=JobContext(is_cancelled=lambda: True),
        )


def test_empty_week_is_rejected(existing_export):
    with pytest.raises(DaypartError, match="Nothing is scheduled in the week of 18 Jan"):
        export_weeks(existing_export, create_unusual_titles_project(), None, WEEK + timedelta(7))


@pytest.mark.parametrize(
    ("name", "cause"), [("week.docx", "must end in .xlsx"), ("no/week.csv", "does not exist")]
)
def test_invalid_output_path_is_rejected(existing_export, name, cause):
    with pytest.raises(DaypartError, match=cause):
        export_weeks(existing_export.parent / name, create_unusual_titles_project(), None, WEEK)


def test_default_file_stem_has_no_reserved_characters():
    assert build_file_stem(create_unusual_titles_project(), WEEK) == "=Ma in 1 2027-01-11"


@pytest.mark.parametrize(
    ("stem", "expected"), [("Con.TV 2027", "_Con.TV 2027"), ("NUL", "_NUL"), ("Con 2", "Con 2")]
)
def test_file_stem_is_no_windows_device_name(stem, expected):
    assert sanitise_file_stem(stem) == expected
