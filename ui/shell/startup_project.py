"""Selects the project to open at start-up, and creates the demo project on the first launch."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QMessageBox, QProgressDialog

from daypart.core.demo.project_builder import DEMO_JOB_NAME, copy_prebuilt_demo, create_demo_file
from daypart.core.errors import DaypartError
from daypart.core.storage.app_directories import find_unused_project_path, get_demo_path
from daypart.ui.state.job_runner import JobRunner
from daypart.ui.state.settings import list_recent_projects
from daypart.ui.widgets.controls import create_label, create_message_box

if TYPE_CHECKING:
    from daypart.core.workspace import Workspace


def open_startup_workspace(
    requested_path: Path | None, jobs: JobRunner
) -> tuple[Workspace | None, DaypartError | None]:
    """Open `requested_path`, or else the most recent project, the demo or a new empty project.

    Return the workspace and the error from the first candidate that failed to open, if any. The
    workspace is None if the user quit while the demo was being generated.
    """
    candidate_paths = (
        [requested_path] if requested_path else [*list_recent_projects()[:1], get_demo_path()]
    )
    first_error = None
    for path in dict.fromkeys(candidate_paths):
        is_missing_demo = path == get_demo_path() and not path.exists()
        if is_missing_demo and not (copy_prebuilt_demo(path) or _generate_demo_with_progress(jobs)):
            return None, None
        from daypart.core.workspace import Workspace

        try:
            return Workspace(path), first_error
        except DaypartError as error:
            first_error = first_error or error
    assert first_error
    if requested_path:
        # A launch from the file manager has no terminal to print the error on.
        if QApplication.platformName() != "offscreen":
            create_message_box(None, str(first_error), QMessageBox.Icon.Warning).exec()
        raise first_error
    from daypart.core.project.project import Project

    return Workspace.create_file(find_unused_project_path(""), Project()), first_error


def _generate_demo_with_progress(jobs: JobRunner) -> bool:
    """Generate the demo project file behind a progress dialog. Return False if the user quit."""
    dialog = QProgressDialog("", "Quit", 0, 0)
    dialog.setWindowTitle("Daypart")
    dialog.setLabel(
        create_label(f"Welcome to Daypart.\n\n{DEMO_JOB_NAME}. This happens only once.")
    )
    dialog.setMinimumWidth(440)
    dialog.show()
    QApplication.processEvents()
    failures: list[Exception] = []
    jobs.failed.connect(failures.append)
    created = False

    def on_done(_: object) -> None:
        nonlocal created
        created = True

    jobs.start_job(
        DEMO_JOB_NAME, create_demo_file, get_demo_path(), on_done=on_done, on_end=dialog.accept
    )
    if jobs.is_running(DEMO_JOB_NAME):
        dialog.exec()
    jobs.failed.disconnect(failures.append)
    jobs.discard_job(DEMO_JOB_NAME)
    if failures:
        raise failures[0]
    return created
