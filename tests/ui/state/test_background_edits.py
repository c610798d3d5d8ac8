"""Slow edits are computed in a thread, and applied in order without losing other edits."""

import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QDialog

from daypart.core.errors import DaypartError
from daypart.core.project.channel_schedule import ChannelSchedule
from daypart.core.project.project import Project
from daypart.core.schedule.channel import Channel
from daypart.core.storage.backups import RECENT_BACKUP_COUNT, write_backup
from daypart.core.storage.project_file import create_project_file
from daypart.core.workspace import Workspace
from daypart.ui.importing.background_edit import ImportEdit
from daypart.ui.shell.backup_dialog import BackupDialog
from daypart.ui.shell.channel_dialog import ChannelDialog
from daypart.ui.state.workspace_opening import start_opening_workspace


@pytest.fixture
def empty_state(create_app_state):
    return create_app_state(Project(), inline=False)


def add_layout(project, name):
    return replace(project, layouts=project.layouts | {name: "{}"})


def submit_layout(app_state, name, may_finish=None):
    def edit_project(project):
        if may_finish and threading.current_thread() is not threading.main_thread():
            assert may_finish.wait(60)
        return add_layout(project, name)

    app_state.background_edits.submit_edit(name, edit_project)


def test_edits_keep_their_order_and_an_edit_made_meanwhile(qtbot, empty_state):
    may_finish = threading.Event()
    submit_layout(empty_state, "slow", may_finish)
    submit_layout(empty_state, "queued")
    empty_state.apply_edit("direct", add_layout(empty_state.project, "direct"))
    may_finish.set()
    qtbot.waitUntil(lambda: empty_state.workspace.undo_label == "queued")
    assert list(empty_state.project.layouts) == ["direct", "slow", "queued"]


def test_cancelled_and_failed_edits_change_nothing_and_the_next_is_applied(qtbot, empty_state):
    def raise_error(project):
        raise DaypartError("The plan is too short.")

    errors, may_finish = [], threading.Event()
    empty_state.error_reported.connect(errors.append)
    submit_layout(empty_state, "cancelled", may_finish)
    empty_state.background_edits.submit_edit("failed", raise_error)
    submit_layout(empty_state, "last")
    empty_state.jobs.discard_job("cancelled")
    may_finish.set()
    qtbot.waitUntil(lambda: empty_state.workspace.undo_label == "last")
    assert (list(empty_state.project.layouts), errors) == (["last"], ["The plan is too short."])


def load_layout_names(path):
    with closing(Workspace(path)) as workspace:
        return list(workspace.project.layouts)


def test_pending_edits_are_saved_in_their_own_project(qtbot, empty_state, tmp_path):
    may_finish, path = threading.Event(), tmp_path / "other.daypart"
    first_path = empty_state.workspace.path
    submit_layout(empty_state, "running", may_finish)
    submit_layout(empty_state, "queued")
    start_opening_workspace(empty_state, lambda: Workspace.create_file(path, Project()))
    qtbot.waitUntil(lambda: empty_state.workspace.path == path)
    may_finish.set()
    submit_layout(empty_state, "new")
    qtbot.waitUntil(lambda: empty_state.workspace.undo_label == "new")
    assert list(empty_state.project.layouts) == ["new"]
    assert load_layout_names(first_path) == ["running", "queued"]


def test_closing_the_window_saves_pending_edits(empty_state, open_window):
    window = open_window(empty_state)
    submit_layout(empty_state, "running")
    submit_layout(empty_state, "queued")
    window.close()
    assert load_layout_names(empty_state.workspace.path) == ["running", "queued"]


def test_undo_takes_back_edits_in_the_order_in_which_they_were_made(qtbot, empty_state):
    empty_state.apply_edit("first", add_layout(empty_state.project, "first"))
    submit_layout(empty_state, "running")
    submit_layout(empty_state, "queued")
    empty_state.apply_edit("direct", add_layout(empty_state.project, "direct"))
    for _ in range(3):
        empty_state.undo_edit()
    submit_layout(empty_state, "last")
    qtbot.waitUntil(lambda: empty_state.workspace.undo_label == "last")
    assert list(empty_state.project.layouts) == ["first", "last"]


@pytest.mark.parametrize("change", ["edit", "import", "project"])
def test_the_project_does_not_change_under_a_later_dialog(qtbot, empty_state, tmp_path, change):
    project, is_computed = empty_state.project, threading.Event()
    own_dialog, later_dialog = QDialog(modal=True), QDialog(modal=True)
    qtbot.addWidget(own_dialog)
    own_dialog.show()
    empty_state.jobs._outcome_received.connect(is_computed.set)
    if change == "edit":
        submit_layout(empty_state, "new")
    elif change == "import":
        edit = ImportEdit(empty_state, "Importing", "Import", add_layout)
        edit._start_preparation(project, add_layout(project, "new"))
    else:
        path, other_project = tmp_path / "other.daypart", add_layout(project, "new")
        start_opening_workspace(empty_state, lambda: Workspace.create_file(path, other_project))
    later_dialog.show()
    qtbot.waitUntil(is_computed.is_set)
    assert empty_state.project is project
    later_dialog.close()
    qtbot.waitUntil(lambda: "new" in empty_state.project.layouts)


def test_a_project_that_is_opened_twice_in_succession_opens(qtbot, empty_state, tmp_path):
    path, is_locked = tmp_path / "other.daypart", threading.Event()
    create_project_file(path, Project())
    empty_state.error_reported.connect(pytest.fail)

    def load_slowly():
        workspace = Workspace(path)
        is_locked.set()
        time.sleep(0.1)
        return workspace

    start_opening_workspace(empty_state, load_slowly)
    qtbot.waitUntil(is_locked.is_set)
    start_opening_workspace(empty_state, lambda: Workspace(path))
    qtbot.waitUntil(lambda: empty_state.workspace.path == path)


def test_settings_reach_their_channel_if_another_is_shown_first(qtbot, create_app_state):
    other = ChannelSchedule(Channel("Two"))
    project = Project(Channel("One"), other_channels={"Two": other})
    app_state = create_app_state(project, inline=False)
    app_state.background_edits.submit_edit("Show Two", lambda p: p.switch_channel("Two"))
    dialog = ChannelDialog(app_state, None)
    dialog.unit.setText("points")
    dialog.accept()
    qtbot.waitUntil(lambda: app_state.workspace.undo_label == "Change Channel Settings")
    assert app_state.project.channel == other.channel
    assert app_state.project.other_channels["One"].channel.unit == "points"


def test_a_restore_that_is_retried_survives_the_rotation_of_its_backup(qtbot, empty_state):
    for index in range(RECENT_BACKUP_COUNT):
        write_backup(empty_state.workspace.path, add_layout(Project(), str(index)), "automatic")
    dialog = BackupDialog(empty_state, None)
    dialog.table.selectRow(RECENT_BACKUP_COUNT - 1)
    dialog.accept()
    empty_state.apply_edit("direct", add_layout(empty_state.project, "direct"))
    qtbot.waitUntil(lambda: list(empty_state.project.layouts) == ["0"])
