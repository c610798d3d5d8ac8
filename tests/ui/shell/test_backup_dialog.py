"""Restoring backups, and losing the project file, through the window."""

import sys
from contextlib import closing
from dataclasses import replace

import pytest
from history_builders import import_rows, make_evening_history
from PySide6.QtWidgets import QMessageBox

from daypart.core.project.project import Project
from daypart.core.storage.project_file import open_project_copy
from daypart.core.workspace import Workspace
from daypart.ui.shell.backup_dialog import BackupDialog


@pytest.fixture
def app_state(create_app_state):
    return create_app_state(import_rows(make_evening_history(14), kind="schedule"))


def open_dialog(window):
    file_menu = window.menuBar().actions()[0].menu()
    next(action for action in file_menu.actions() if "Backup" in action.text()).trigger()
    return window.findChild(BackupDialog)


def test_restoring_own_backup_is_one_undoable_step(window, app_state):
    original = app_state.project
    app_state.workspace.create_backup("before import")
    app_state.apply_edit("Clear", edited := replace(original, scenarios=Project().scenarios))
    open_dialog(window).accept()
    assert app_state.project == original != edited
    app_state.undo_edit()
    assert app_state.project == edited


def test_backup_of_a_damaged_project_opens_as_a_new_project(window, app_state, tmp_path):
    path, project = tmp_path / "Other.daypart", Project(default_channel_name="Other")
    with closing(Workspace.create_file(path, project)) as workspace:
        workspace.create_backup("automatic")
    path.write_bytes(b"damaged")
    open_dialog(window).accept()
    assert app_state.project == project
    assert window.windowTitle().startswith("Other (restored)")
    assert path.read_bytes() == b"damaged"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to delete an open file")
def test_deleted_file_is_reported_without_an_edit(window, app_state, qtbot):
    app_state.workspace.path.unlink()
    qtbot.waitUntil(lambda: "(recovered)" in window.windowTitle(), timeout=30_000)
    assert "was deleted" in window.findChild(QMessageBox).text()
    with open_project_copy(app_state.workspace.path) as file:
        assert file.load_project() == app_state.project
