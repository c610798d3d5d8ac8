"""Periodic maintenance of the open project file: the check that it exists, and its backups."""

from PySide6.QtCore import QObject, QTimer

from daypart.core.errors import DaypartError
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic

_POLL_INTERVAL_MS = 1000
_BACKUP_JOB = "Backing up"


class FileMonitor(QObject):
    """It polls, because file system notifications do not work on network drives."""

    def __init__(self, app_state: AppState, parent: QObject) -> None:
        super().__init__(parent)
        self._app_state = app_state
        self._last_error = ""
        self._connect_workspace()
        app_state.changed.connect(self._connect_workspace)
        timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        timer.timeout.connect(self._run_maintenance)
        timer.start()

    def _connect_workspace(self) -> None:
        self._app_state.workspace.on_relocated = self._report_relocation

    def _report_relocation(self, message: str) -> None:
        self._app_state.emit_changes({Topic.FILE})
        self._app_state.error_reported.emit(message)

    def _run_maintenance(self) -> None:
        try:
            self._app_state.workspace.check_file()
        except DaypartError as error:
            if str(error) != self._last_error:
                self._app_state.report_error(error)
            self._last_error = str(error)
        else:
            self._last_error = ""
            self._start_backup_if_due()

    def _start_backup_if_due(self) -> None:
        workspace, jobs = self._app_state.workspace, self._app_state.jobs
        if workspace.is_backup_due and not jobs.is_running(_BACKUP_JOB):
            jobs.start_job(
                _BACKUP_JOB,
                lambda job: workspace.back_up_if_edited("automatic"),
                on_done=lambda _: None,
                in_process=True,
                is_listed=False,
            )
