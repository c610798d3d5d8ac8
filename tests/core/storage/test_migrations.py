"""Projects saved in each released format open whole. The files in tests/fixtures never change."""

import shutil
import sqlite3
import zlib
from collections import Counter
from compression import zstd
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from history_builders import import_rows, list_day_airings, make_datetime, make_evening_history

from daypart.core.forecast.training import train_forecaster
from daypart.core.history.table_schemas import COLUMNS
from daypart.core.importing.data_inventory import build_data_inventory
from daypart.core.importing.file_layout import FileLayout
from daypart.core.project.baseline import rebuild_baseline
from daypart.core.project.estimate_edits import list_estimates
from daypart.core.project.publishing import find_published_changes, find_unpublished_changes
from daypart.core.project.weeks import get_first_full_week
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.rules import Quota
from daypart.core.services.accepted_proposals import list_accepted_proposals
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.storage.backups import list_backups
from daypart.core.storage.database import read_records
from daypart.core.storage.migrations.registry import FORMAT_VERSION
from daypart.core.workspace import Workspace

ZLIB_HEADER, ZSTD_MAGIC = b"\x78\x01", b"\x28\xb5\x2f\xfd"
FIXTURE_DIRECTORY = Path(__file__).parents[2] / "fixtures"
FIXTURE_NAMES = sorted(
    path.relative_to(FIXTURE_DIRECTORY).as_posix() for path in FIXTURE_DIRECTORY.glob("*/*.daypart")
)


@pytest.fixture
def copy_fixture(tmp_path):
    return lambda name: Path(shutil.copy(FIXTURE_DIRECTORY / name, tmp_path))


def load_project(path):
    with closing(Workspace(path)) as workspace:
        return workspace.project


def read_leaves(path):
    """Count the stored scalar values, whatever their field names and compression."""

    def iterate_leaves(value):
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from iterate_leaves(item)
        elif isinstance(value, bytes) and value.startswith(ZLIB_HEADER):
            yield from iterate_leaves(msgspec.msgpack.decode(zlib.decompress(value)))
        elif isinstance(value, bytes) and ZSTD_MAGIC in value:
            for data, categories in msgspec.msgpack.decode(value).values():
                yield from (zstd.decompress(data), *categories)
        else:
            yield value

    with closing(sqlite3.connect(path)) as connection:
        values = read_records(connection).values()
        return Counter(
            leaf for value in values for leaf in iterate_leaves(msgspec.msgpack.decode(value))
        )


@pytest.mark.parametrize("name", FIXTURE_NAMES)
def test_migration_keeps_every_stored_value(copy_fixture, name):
    path = copy_fixture(name)
    original_leaves = read_leaves(path)
    project = load_project(path)
    lost_leaves = original_leaves - read_leaves(path)
    assert set(lost_leaves) <= {None}
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
    assert load_project(path) == project


def test_migration_first_backs_up_the_original_bytes(copy_fixture):
    path = copy_fixture("format_1/project.daypart")
    original = path.read_bytes()
    load_project(path)
    load_project(path)
    (backup,) = list_backups(path)
    assert (backup.reason, backup.path.read_bytes()) == ("before upgrade", original)


def test_format_1_edits_in_a_write_ahead_log_survive(copy_fixture, tmp_path):
    path, crashed_path = copy_fixture("format_1/project.daypart"), tmp_path / "crashed.daypart"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        with connection:
            value = msgspec.msgpack.encode("News")
            row = "NEWS AT 7", zlib.crc32(value), value
            connection.execute("INSERT INTO record VALUES ('aliases', ?, ?, ?)", row)
        shutil.copyfile(path, crashed_path)
        shutil.copyfile(f"{path}-wal", f"{crashed_path}-wal")
    assert load_project(crashed_path).aliases["NEWS AT 7"] == "News"
    assert not Path(f"{crashed_path}-wal").exists()


def test_format_1_settings_keep_their_meaning(copy_fixture):
    with closing(Workspace(copy_fixture("format_1/every-field.daypart"))) as workspace:
        project = workspace.project
        assert workspace.load_derived("forecaster") is None
    assert project.channel.clock == BroadcastClock("Europe/Brussels", 300, 6, frozenset({4, 5}))
    assert project.rules.quotas == (Quota("Drama", "", 10, 80), Quota("Film", "Prime time", 5, 60))
    assert project.expert_settings.times[0].name == "Breakfast"
    assert project.default_channel_name == "One"
    assert len(project.forecast_snapshots) == 1


@pytest.mark.parametrize("name", ["format_1/every-field.daypart", "format_1/project.daypart"])
def test_format_1_rights_keep_their_limits(copy_fixture, name):
    with closing(sqlite3.connect(path := copy_fixture(name))) as connection:
        rows = connection.execute("SELECT * FROM record").fetchall()
    stored_titles = [msgspec.msgpack.decode(row[-1]) for row in rows if row[0] == "catalogue"]
    project = load_project(path)
    assert any(title.licences for title in project.catalogue.values())
    for stored in stored_titles:
        (balance,) = project.ledger.replace_airings(()).get_balances(stored["name"])
        assert balance.runs_left == stored["runs_left"]
        assert stored["runs_left"] is None or balance.licence.counting == "airing"
        terms = msgspec.to_builtins(balance.licence)
        for key in ("available_from", "available_to", "earliest", "latest", "cost"):
            assert terms[key] == stored[key]


@pytest.mark.parametrize("new_day_count", [0, 2])
def test_format_1_edits_survive_the_first_new_draft(copy_fixture, new_day_count):
    stored = load_project(copy_fixture("format_1/project.daypart"))
    if new_day_count:
        project = import_rows(make_evening_history(new_day_count, first_day=21), stored)
    else:
        project = rebuild_baseline(stored)
    assert project.baseline.slots
    assert not stored.baseline.slots
    assert list(project.scenarios) == list(stored.scenarios)
    assert project.plan.runs["Harbour/1"].series == ("Harbour", "Orchard")
    locked_starts = [airing.start for airing in project.plan.airings if airing.locked]
    assert locked_starts == ([] if new_day_count else [make_datetime(21, "19:00")])
    for name, plan in project.scenarios.items():
        for day in range(21 + new_day_count, 112):
            expected = list_day_airings(stored, day, stored.scenarios[name])
            assert set(expected) <= set(list_day_airings(project, day, plan))


def test_format_1_data_keep_their_meaning(copy_fixture):
    project = load_project(copy_fixture("format_1/project.daypart"))
    assert (len(project.history), project.history["rating"].sum()) == (59, 196)
    assert {"חדשות", "新聞"} < set(project.history["title"])
    assert all(len(project.get_table(kind)) for kind in COLUMNS)
    assert list_day_airings(project, 24)[-1] == ("20:00", "Orchard", 1)
    main_plan = project.scenarios["Main plan"]
    assert list_day_airings(project, 24, main_plan)[-1][1] == "Successor needed"
    layouts = map(FileLayout.from_json, project.layouts.values())
    assert {layout.columns["Zq"] for layout in layouts} == {"rating"}
    assert sum(record.log.faulty for record in build_data_inventory(project).imports) == 1
    settings = project.expert_settings
    forecaster = train_forecaster(project.dataset, settings)
    pinned = forecaster.knowledge_base.get_parameters(settings)
    unpinned = forecaster.knowledge_base.get_parameters(settings.remove_pins(settings.pins))
    assert (pinned != unpinned).sum() == 2
    assert create_week_forecast(project, forecaster, get_first_full_week(project)).mean_rating > 0


def test_format_2_data_keep_their_meaning(copy_fixture):
    project = load_project(copy_fixture("format_2/project.daypart"))
    assert [own.channel.name for own in project.own_channels] == ["One", "Two"]
    assert len(project.history) == 327
    assert project.history[["rating", "share"]].sum().tolist() == pytest.approx([956.54, 3826.6])
    assert {"חדשות", "新聞", "=1+1", "NA"} < set(project.history["title"])
    assert [balance.runs_left for balance in project.ledger.get_balances("The Long Tide")] == [0, 2]
    assert "#REF!" in project.catalogue["Winter Orchid"].licences[0].hold
    assert [(e.title, e.value) for e in list_estimates(project)] == [("Quiz of the Year", 6.5)]
    assert [edit.title for edit in project.competitor_edits] == ["Cup Final"]
    (proposal,) = list_accepted_proposals(project)
    assert [change.start for change in proposal.changes] == [
        make_datetime(61, "21:00"),
        make_datetime(66, "20:00"),
    ]
    second_version = max(project.publications.values(), key=lambda version: version.number)
    for amendment, expected_title in (
        (find_published_changes(project, second_version), "News Special"),
        (find_unpublished_changes(project), "Election Night"),
    ):
        (change,) = amendment.changes
        assert [airing.title for airing in change.airings] == ["News", expected_title]


@pytest.mark.parametrize("new_day_count", [0, 2])
def test_format_2_edits_survive_a_new_draft(copy_fixture, new_day_count):
    stored = load_project(copy_fixture("format_2/project.daypart"))
    if new_day_count:
        rows = [row | {"season": row["episode"] and 2} for row in make_evening_history(2, 56)]
        project = import_rows(rows, stored)
    else:
        project = rebuild_baseline(stored)
    assert list(project.scenarios) == ["Main plan", "No quiz"]
    for name, plan in project.scenarios.items():
        for day in range(56 + new_day_count, 84):
            expected = list_day_airings(stored, day, stored.scenarios[name])
            assert list_day_airings(project, day, plan) == expected
