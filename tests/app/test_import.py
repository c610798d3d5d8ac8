"""Tests for `daypart import`."""

from contextlib import closing
from pathlib import Path

import pytest

from daypart.app.cli import main
from daypart.core.importing.file_layout import FileLayout
from daypart.core.storage.project_file import create_project_file, open_project_copy
from daypart.core.workspace import Workspace

HEADER = "channel,date,start,minutes,title,Adults,Women\n"
AMBIGUOUS_DATE_CSV = HEADER + "One,01/{:02}/2027,19:00,60,News,5.5,6.5\n"


def write_ratings(name, days):
    rows = (
        f"{channel},2027-01-{day:02},19:00,60,News,{rating},1.5\n"
        for day in days
        for channel, rating in (("One", 5.5), ("Two", 2.5))
    )
    Path(name).write_text(HEADER + "".join(rows))


def run_import(arguments):
    return main(["import", *arguments.split()])


def load_project(path="one.daypart"):
    with open_project_copy(Path(path)) as project_file:
        return project_file.load_project()


@pytest.fixture(autouse=True)
def _create_project(tmp_path, monkeypatch, capsys):
    """Work in a directory with `one.daypart`, made from `first.csv`, and an unimported file."""
    monkeypatch.chdir(tmp_path)
    write_ratings("first.csv", range(1, 8))
    write_ratings("second.csv", range(8, 11))
    assert run_import("one.daypart first.csv --create") == 0
    capsys.readouterr()


def test_files_are_added_and_skipped_rows_are_reported(capsys):
    Path("titles.csv").write_text("title,minutes\nFilm,90\nUntimed,\n")
    assert run_import("one.daypart second.csv titles.csv") == 0
    project = load_project()
    assert (project.channel.name, len(project.history)) == ("One", 20)
    assert project.catalogue["Film"].minutes == 90
    assert str(project.plan.first_day) == "2027-01-11"
    assert "titles.csv: 1 left out (row 3): no length." in capsys.readouterr().err


def test_previous_state_is_backed_up(tmp_path):
    original = load_project()
    assert run_import("one.daypart second.csv") == 0
    (backup_path,) = (tmp_path / "home").rglob("*before import*")
    assert load_project(backup_path) == original != load_project()


def test_duplicate_import_changes_nothing(capsys):
    original = load_project()
    assert run_import("one.daypart first.csv --create") == 0
    assert load_project() == original
    assert "Nothing was added" in capsys.readouterr().err


def test_new_project_uses_channel_and_audience_options():
    assert run_import("two.daypart first.csv --create --channel Two --audience Women") == 0
    channel = load_project("two.daypart").channel
    assert (channel.name, channel.audience) == ("Two", "Women")


def test_layout_is_remembered_for_later_files(capsys):
    Path("a.csv").write_text(AMBIGUOUS_DATE_CSV.format(8))
    Path("b.csv").write_text(AMBIGUOUS_DATE_CSV.format(9))
    Path("layout.json").write_text(FileLayout(date_order="mdy").to_json())
    assert run_import("one.daypart a.csv") == 1
    assert "convert first, with --date-order dmy" in capsys.readouterr().err
    assert run_import("one.daypart a.csv --layout layout.json") == 0
    assert run_import("one.daypart b.csv") == 0
    assert str(load_project().history["start"].max()) == "2027-01-09 19:00:00"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("one.daypart second.csv missing.csv", "missing.csv: it cannot be opened"),
        ("one.daypart second.csv --channel Two", "schedules One"),
        ("one.daypart second.csv --audience Men", "no audience Men"),
        ("one.daypart second.csv --layout first.csv", "layout cannot be read"),
        ("new.daypart second.csv", "Use --create"),
        ("new.daypart second.csv missing.csv --create", "missing.csv"),
        ("new.daypart second.csv --create --channel Three", "Three"),
        ("new.csv second.csv --create", "must end in .daypart"),
        ("first.csv second.csv", "not a Daypart project"),
    ],
)
def test_invalid_input_prints_one_line_and_changes_nothing(capsys, arguments, message):
    original, paths = load_project(), set(Path().glob("*.*"))
    assert run_import(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (load_project(), set(Path().glob("*.*"))) == (original, paths)


def test_project_that_is_open_elsewhere_is_rejected(capsys):
    with closing(Workspace(Path("one.daypart"))):
        assert run_import("one.daypart second.csv") == 1
    assert "open in another" in capsys.readouterr().err


def test_real_data_does_not_replace_the_demo(small_project, capsys):
    create_project_file(Path("demo.daypart"), small_project)
    Path("real.csv").write_text(HEADER + "Real,2027-01-04,19:00,60,News,5.5,6.5\n")
    assert run_import("demo.daypart real.csv") == 1
    assert "simulated demo" in capsys.readouterr().err
    assert load_project("demo.daypart") == small_project
