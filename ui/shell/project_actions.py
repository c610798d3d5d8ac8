"""The File menu's actions that create, open and copy project files."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from daypart.core.demo.project_builder import DEMO_JOB_NAME, create_demo_file
from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.storage.app_directories import (
    find_unused_project_path,
    get_demo_path,
    get_projects_directory,
)
from daypart.core.storage.project_file import PROJECT_SUFFIX
from daypart.core.workspace import Workspace
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.state.workspace_opening import start_opening_workspace

_FILE_FILTER = f"Daypart projects (*{PROJECT_SUFFIX})"


def open_project(app_state: AppState, path: Path) -> None:
    if path.resolve() != app_state.workspace.path.resolve():
        start_opening_workspace(app_state, partial(Workspace, path))


def prompt_open_project(app_state: AppState, parent: QWidget) -> None:
    selected_path, _ = QFileDialog.getOpenFileName(
        parent, "Open Project", str(get_projects_directory()), _FILE_FILTER
    )
    if selected_path:
        open_project(app_state, Path(selected_path))


def prompt_new_project(app_state: AppState, parent: QWidget) -> None:
    if path := _prompt_save_path(parent, "New Project", "My channel"):
        start_opening_workspace(app_state, partial(Workspace.create_file, path, Project()))


def prompt_save_as(app_state: AppState, parent: QWidget) -> None:
    if path := _prompt_save_path(parent, "Save Project As", app_state.project.channel.name):
        try:
            app_state.workspace.save_as(path)
        except DaypartError as error:
            app_state.report_error(error)
        else:
            app_state.emit_changes({Topic.FILE})


def open_demo(app_state: AppState) -> None:
    if get_demo_path().is_file():
        open_project(app_state, get_demo_path())
    else:
        app_state.jobs.start_job(
            DEMO_JOB_NAME, create_demo_file, get_demo_path(), on_done=lambda _: open_demo(app_state)
        )


def _prompt_save_path(parent: QWidget, caption: str, channel_name: str) -> Path | None:
    dialog = QFileDialog(parent, caption, str(find_unused_project_path(channel_name)), _FILE_FILTER)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(PROJECT_SUFFIX)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None
