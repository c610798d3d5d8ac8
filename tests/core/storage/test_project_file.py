import os
import random
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from unittest.mock import Mock
from urllib.parse import unquote, urlsplit

import msgspec
import pytest
from history_builders import import_rows, make_evening_history
from hypothesis import given, settings
from hypothesis import strategies as st
from project_subprocesses import edit_until_killed, get_process_context, get_unprivileged_error

from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.storage.database import (
    compress_changes,
    connect_to_main_file,
    open_database,
    write_records,
)
from daypart.core.storage.migrations.registry import FORMAT_VERSION
from daypart.core.storage.project_file import create_project_file, open_project_copy
from daypart.core.workspace import Workspace

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX file semantics")


@pytest.fixture(scope="module")
def project():
    return import_rows(make_evening_history(21))


@pytest.fixture
def path(tmp_path, project):
    create_project_file(tmp_path / "one.daypart", project)
    return tmp_path / "one.daypart"


def load_project(path):
    with closing(Workspace(path)) as workspace:
        return workspace.project


def generate_text(length):
    """Return text that compresses to about half of `length`."""
    return random.Random(length).randbytes(length // 2).hex()


def add_title(project, name, **fields):
    return replace(project, catalogue={**project.catalogue, name: Title(name, 30, **fields)})


def test_demo_project_round_trips_through_one_file(tmp_path, small_project):
    create_project_file(tmp_path / "demo.daypart", small_project)
    reloaded = load_project(tmp_path / "demo.daypart")
    assert reloaded == small_project
    assert reloaded.history.equals(small_project.history)
    assert [entry.name for entry in tmp_path.iterdir()] == ["demo.daypart"]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["undo", "redo", "drop"]) | st.text(min_size=1), max_size=12))
def test_file_matches_project_after_edits_undo_and_redo(steps):
    with tempfile.TemporaryDirectory() as directory:
        with closing(Workspace.create_file(Path(directory, "p.daypart"), Project())) as workspace:
            for step in steps:
                if step in ("undo", "redo"):
                    getattr(workspace, f"{step}_edit")()
                elif step == "drop":
                    workspace.apply_edit(step, replace(workspace.project, catalogue={}))
                else:
                    workspace.apply_edit(step, add_title(workspace.project, step))
        assert load_project(workspace.path) == workspace.project


def test_kills_lose_no_finished_edit(tmp_path):
    context, rng = get_process_context(), random.Random(0)
    # Spawning a process takes far longer than forking one.
    for kill in range(10 if context.get_start_method() == "spawn" else 100):
        path = tmp_path / f"{kill // 10}.daypart"
        if not path.exists():
            create_project_file(path, Project())
        receiver, sender = context.Pipe(duplex=False)
        editor = context.Process(target=edit_until_killed, args=(path, sender))
        editor.start()
        sender.close()
        finished_count = receiver.recv()
        time.sleep(rng.uniform(0, 0.02))
        editor.kill()
        editor.join()
        with pytest.raises(EOFError):
            while True:
                finished_count = receiver.recv()
        project = load_project(path)
        edit_count = len(project.layouts)
        assert edit_count in (finished_count, finished_count + 1)
        assert len(project.catalogue) == edit_count
        assert len(project.imports) == (edit_count + 2) // 3
        assert not list(tmp_path.glob("*.daypart-*"))


def test_backup_copied_over_a_killed_project_opens_unchanged(tmp_path, path, project):
    context, rng = get_process_context(), random.Random(0)
    for kill in range(10):
        killed_path = tmp_path / f"killed-{kill}.daypart"
        create_project_file(killed_path, Project())
        receiver, sender = context.Pipe(duplex=False)
        editor = context.Process(target=edit_until_killed, args=(killed_path, sender))
        editor.start()
        receiver.recv()
        time.sleep(rng.uniform(0, 0.01))
        editor.kill()
        editor.join()
        shutil.copyfile(path, killed_path)
        assert load_project(killed_path) == project


def test_a_hundred_copies_of_the_open_file_hold_every_finished_edit(tmp_path, path):
    rng = random.Random(0)
    with closing(Workspace(path)) as workspace:
        for index in range(100):
            project = workspace.project
            match rng.choice(["title", "plan", "undo", "derived"]):
                case "title":
                    description = generate_text(rng.randrange(20_000))
                    workspace.apply_edit(
                        "Add", add_title(project, f"{index}", description=description)
                    )
                case "plan":
                    plan = project.plan.replace_airings(
                        remove=[rng.choice(project.plan.airings).id]
                    )
                    workspace.apply_edit("Delete", project.replace_plan(plan))
                case "undo":
                    workspace.undo_edit()
                case "derived":
                    workspace.save_derived("model", "hash", rng.randbytes(rng.randrange(50_000)))
            copy_path = shutil.copyfile(path, tmp_path / f"copy-{index}.daypart")
            assert load_project(copy_path) == workspace.project


@pytest.fixture
def interrupted_path(tmp_path, path):
    """A file and its journal as a crash leaves them in the middle of a large transaction."""
    interrupted_path = tmp_path / "interrupted.daypart"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA cache_size = 1")
        connection.execute("UPDATE record SET value = zeroblob(100000)")
        shutil.copyfile(path, interrupted_path)
        shutil.copyfile(f"{path}-journal", f"{interrupted_path}-journal")
    assert interrupted_path.read_bytes() != path.read_bytes()
    return interrupted_path


def test_interrupted_transaction_is_rolled_back(interrupted_path, project):
    assert load_project(interrupted_path) == project


def test_journal_is_not_applied_to_a_restored_backup(tmp_path, interrupted_path):
    backup = add_title(Project(), "Backed up")
    create_project_file(tmp_path / "backup.daypart", backup)
    shutil.copyfile(tmp_path / "backup.daypart", interrupted_path)
    assert load_project(interrupted_path) == backup


@pytest.mark.parametrize(
    "operation",
    [
        *(pytest.param(name, marks=posix) for name in ("delete", "delete directory", "replace")),
        "overwrite",
    ],
)
@pytest.mark.parametrize("is_noticed_by_edit", [False, True])
def test_detached_file_is_reported_and_saved_whole(
    tmp_path, project, operation, is_noticed_by_edit
):
    path, other_path = tmp_path / "projects" / "one.daypart", tmp_path / "other.daypart"
    path.parent.mkdir()
    create_project_file(other_path, Project())
    messages = []
    with closing(Workspace.create_file(path, project)) as workspace:
        workspace.on_relocated = messages.append
        workspace.apply_edit("Add", expected := add_title(project, "Before"))
        {
            "delete": path.unlink,
            "delete directory": lambda: shutil.rmtree(path.parent),
            "replace": lambda: other_path.replace(path),
            "overwrite": lambda: shutil.copyfile(other_path, path),
        }[operation]()
        if is_noticed_by_edit:
            workspace.apply_edit("Add", expected := add_title(expected, "After"))
        else:
            workspace.check_file()
    (message,) = messages
    assert str(path) in message and str(workspace.path) in message
    assert load_project(workspace.path) == expected
    if operation in ("replace", "overwrite"):
        assert load_project(path) == Project()


def test_changed_timestamp_alone_does_not_relocate_the_project(path, project):
    with closing(Workspace(path)) as workspace:
        os.utime(path, (0, 0))
        workspace.apply_edit("Add", add_title(project, "Later"))
        assert workspace.path == path


def test_main_file_is_opened_whatever_its_name(path):
    with connect_to_main_file(path.rename(path.with_name("Новини 100% #1.daypart"))) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)


def test_windows_network_path_is_not_taken_for_a_uri_host(monkeypatch):
    network_path = PureWindowsPath("//server/plans/one.daypart")
    monkeypatch.setattr(sqlite3, "connect", connect := Mock())
    connect_to_main_file(Mock(resolve=lambda: network_path))
    uri = urlsplit(connect.call_args.args[0])
    assert (uri.netloc, unquote(uri.path)) == ("", str(network_path))


def test_commits_flush_the_drive_cache_on_macos(path):
    with closing(open_database(path)) as connection:
        assert connection.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_copy_of_an_open_project_is_readable(path, project):
    with closing(Workspace(path)) as workspace:
        workspace.apply_edit("Add", add_title(project, "Later"))
        with open_project_copy(path) as file:
            assert file.load_project() == workspace.project


@pytest.mark.parametrize(
    ("field", "value", "field_path"),
    [("rules", {"quotas": [{"genre": "Drama", "least": 10.0}]}, "quotas.least"), ("new", 1, "new")],
)
def test_unknown_field_is_rejected_by_name(path, field, value, field_path):
    with closing(sqlite3.connect(path)) as connection:
        write_records(connection, compress_changes([(field, "", msgspec.msgpack.encode(value))]))
    with pytest.raises(DaypartError, match=f"unknown field `{field_path}`"):
        Workspace(path)


@posix
def test_edit_is_rolled_back_when_the_disk_is_full(path, project):
    import resource

    with closing(Workspace(path)) as workspace:
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
        try:
            with pytest.raises(DaypartError, match="disk is full"):
                workspace.apply_edit(
                    "Add", add_title(project, "Long", description=generate_text(6_000_000))
                )
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (workspace.project, workspace.undo_label) == (project, "")
        workspace.apply_edit("Add", add_title(project, "Short"))
    assert load_project(path) == add_title(project, "Short")


@posix
@pytest.mark.parametrize(("directory_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
@pytest.mark.parametrize("opened_before", [False, True])
def test_read_only_project_is_rejected_with_the_cause(
    project, directory_mode, file_mode, opened_before
):
    with tempfile.TemporaryDirectory() as directory, get_process_context().Pool(1) as pool:
        path = Path(directory, "one.daypart")
        create_project_file(path, project)
        if opened_before:
            load_project(path)
        path.chmod(file_mode)
        path.parent.chmod(directory_mode)
        assert "read-only" in pool.apply(get_unprivileged_error, (Workspace, path))
        assert list(path.parent.iterdir()) == [path]
        path.parent.chmod(0o755)
        path.chmod(0o644)
        assert load_project(path) == project


def test_an_open_project_can_be_neither_opened_nor_overwritten(path, project):
    with closing(Workspace(path)) as first:
        with pytest.raises(DaypartError, match="open in another Daypart window"):
            Workspace(path)
        with pytest.raises(DaypartError, match="open in another Daypart window"):
            create_project_file(path, Project())
        first.apply_edit("Add", add_title(project, "Later"))
    assert "Later" in load_project(path).catalogue


def test_a_newer_format_is_refused_and_not_modified(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = path.read_bytes()
    with pytest.raises(DaypartError, match="newer Daypart"):
        Workspace(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"date,start,title\n" * 100])
def test_another_kind_of_file_is_refused_and_not_modified(tmp_path, content):
    path = tmp_path / "wrong.daypart"
    path.write_bytes(content)
    with pytest.raises(DaypartError, match="not a Daypart project"):
        Workspace(path)
    assert path.read_bytes() == content


def test_damage_is_reported_and_never_read_as_other_data(path, project):
    project = add_title(project, "Long", description=generate_text(200_000))
    create_project_file(path, project)
    original, rng, refused_count = path.read_bytes(), random.Random(1), 0
    for attempt in range(300):
        offset = rng.randrange(len(original) if attempt % 2 else 4 * 4096)
        damaged = original[:offset]
        if attempt % 10:
            damaged += rng.randbytes(8) + original[offset + 8 :]
        path.write_bytes(damaged)
        try:
            assert load_project(path) == project
        except DaypartError:
            refused_count += 1
    assert refused_count > 100


def test_save_as_continues_in_the_copy_with_the_undo_history(path, project, tmp_path):
    with closing(Workspace(path)) as workspace:
        workspace.apply_edit("Add", add_title(project, "Kept"))
        workspace.save_as(tmp_path / "copy.daypart")
        workspace.undo_edit()
    assert "Kept" in load_project(path).catalogue
    assert load_project(tmp_path / "copy.daypart") == project
