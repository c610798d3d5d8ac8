"""Tests for `daypart export`."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from openpyxl import load_workbook
from planned_projects import WEEK, create_airing, create_planned_project

from daypart.app.cli import main
from daypart.core.importing.reader import read_file
from daypart.core.project.channel_schedule import ChannelSchedule
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.publishing import add_publication, create_publication, get_week_span
from daypart.core.services.forecaster_cache import (
    get_forecaster_cache_key,
    load_or_train_forecaster,
)
from daypart.core.services.training import compute_input_hash
from daypart.core.storage.project_file import create_project_file
from daypart.core.workspace import Workspace

PROJECT = create_planned_project(
    [create_airing(0, "19:00", 30, "=News"), create_airing(7, "20:00", 120, "Film")]
)
MATCH_PLAN = create_planned_project([create_airing(0, "19:00", 90, "Match")]).plan


def run_export(arguments):
    return main(["export", *arguments.split()])


def export_titles(options=""):
    assert run_export(f"one.daypart --out week.csv {options}") == 0
    return pd.read_csv("week.csv")["title"].tolist()


@pytest.fixture(autouse=True)
def _create_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenarios = PROJECT.scenarios | {"Sport": MATCH_PLAN}
    sports = ChannelSchedule(replace(PROJECT.channel, name="Sports"), {"Cup": MATCH_PLAN}, "Cup")
    project = replace(PROJECT, scenarios=scenarios, other_channels={"Sports": sports})
    create_project_file(Path("one.daypart"), project)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ["'=News"]),
        ("--channel One --weeks 2", ["'=News", "Film"]),
        ("--week 2027-01-20", ["Film"]),
        ("--scenario Sport", ["Match"]),
        ("--channel Sports --scenario Cup", ["Match"]),
    ],
)
def test_stored_plan_is_written_and_project_is_unchanged(options, expected):
    original_bytes = Path("one.daypart").read_bytes()
    assert export_titles(options) == expected
    assert Path("one.daypart").read_bytes() == original_bytes


def test_workbook_reads_back_without_edits():
    assert run_export("one.daypart --weeks 2 --out week.xlsx") == 0
    workbook_edits = read_file("week.xlsx").workbook_edits
    assert (workbook_edits.airings, workbook_edits.edit_count) == (PROJECT.plan.airings, 0)


def test_open_project_is_exported_with_its_latest_edit():
    with closing(Workspace(Path("one.daypart"))) as workspace:
        workspace.apply_edit("Replace plan", workspace.project.replace_plan(MATCH_PLAN))
        assert export_titles() == ["Match"]


@pytest.mark.parametrize(
    ("cache_state", "training_count"), [("current", 0), ("stale", 1), ("corrupt", 1)]
)
def test_forecaster_is_trained_unless_cache_is_current(
    small_project, small_forecaster, monkeypatch, cache_state, training_count
):
    train_forecaster = Mock(return_value=small_forecaster)
    monkeypatch.setattr("daypart.core.forecast.training.train_forecaster", train_forecaster)
    data = b"corrupt" if cache_state == "corrupt" else small_forecaster.to_bytes()
    with closing(Workspace.create_file(Path("demo.daypart"), small_project)) as workspace:
        input_hash = "outdated" if cache_state == "stale" else compute_input_hash(workspace.project)
        workspace.save_derived(get_forecaster_cache_key(small_project), input_hash, data)
    assert run_export("demo.daypart --out week.csv") == 0
    assert train_forecaster.call_count == training_count
    assert (pd.read_csv("week.csv")["projected"] > 0).all()


@pytest.mark.parametrize(("growth", "training_count"), [(1, 0), (2, 1)])
def test_new_ratings_update_the_cached_forecaster_and_retrain_it_after_much_growth(
    small_project, small_forecaster, monkeypatch, growth, training_count
):
    updated = replace(
        small_forecaster, trained_row_count=small_forecaster.trained_row_count // growth
    )
    update_forecaster, train_forecaster = Mock(return_value=updated), Mock(return_value=updated)
    monkeypatch.setattr("daypart.core.forecast.training.update_forecaster", update_forecaster)
    monkeypatch.setattr("daypart.core.forecast.training.train_forecaster", train_forecaster)
    batch = encode_batch("history", "revised.csv", small_project.history.tail(1).assign(rating=1))
    imported = replace(
        small_project,
        batches=small_project.batches | {batch.digest: batch},
        imports=(*small_project.imports, batch.digest),
    )
    cached = compute_input_hash(small_project), small_forecaster.to_bytes()
    assert load_or_train_forecaster(imported, cached) is updated
    assert (update_forecaster.call_count, train_forecaster.call_count) == (1, training_count)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.daypart --out week.csv", "no such file"),
        ("one.daypart --out week.doc", "must end in"),
        ("one.daypart --out missing/week.csv", "directory does not exist"),
        ("one.daypart --out week.csv --channel Two", "It schedules One, Sports"),
        ("one.daypart --out week.csv --scenario Film", "It has: Main plan, Sport"),
        ("one.daypart --out week.csv --week 2020-01-06", "Nothing is scheduled"),
        ("one.daypart --out week.csv --week 9999-12-31", "--week must be in a year"),
        ("one.daypart --out week.csv --weeks 0", "--weeks must be from 1"),
        ("week.csv --out week.csv", "is the project"),
    ],
)
def test_invalid_input_prints_one_line_and_writes_nothing(capsys, arguments, message):
    assert run_export(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(Path().glob("week.*"))


def test_a_workbook_has_every_sheet_unless_some_are_chosen():
    assert run_export("one.daypart --out all.xlsx") == 0
    assert run_export("one.daypart --sheets list --out some.xlsx") == 0
    assert {"Summary", "Changes", "Timetables", "List"} <= set(load_workbook("all.xlsx").sheetnames)
    assert load_workbook("some.xlsx").sheetnames == ["Grid 2027-01-11", "List", "_daypart"]


def test_an_amendment_needs_a_published_version(capsys):
    assert run_export("one.daypart --amendment --out late.xlsx") != 0
    assert "no earlier published version" in capsys.readouterr().err
    span = get_week_span(PROJECT, WEEK)
    project = add_publication(PROJECT, create_publication(PROJECT, span, span[0]), "One")
    create_project_file(Path("sent.daypart"), project.replace_plan(MATCH_PLAN))
    assert run_export("sent.daypart --amendment --out late.csv") != 0
    assert "must end in .xlsx or .pdf" in capsys.readouterr().err
    assert run_export("sent.daypart --amendment --out late.xlsx") == 0
    *_, row = load_workbook("late.xlsx").active.values
    assert (row[1], row[3], row[6]) == ("Title, length", "=News", "Match")


def test_xmltv_export_names_its_time_zone(capsys):
    assert run_export("one.daypart --out week.xml") == 0
    assert f"written as {PROJECT.channel.clock.zone} time" in capsys.readouterr().err
