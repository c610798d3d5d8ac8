"""GUI start-up: creates the application, configures logging and opens the main window."""

import logging
import os
import signal
import sys
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from daypart import resources
from daypart.core.errors import DaypartError
from daypart.core.storage.app_directories import get_log_path
from daypart.ui.state.job_runner import JobRunner
from daypart.ui.state.settings import get_settings
from daypart.ui.widgets import theme
from daypart.ui.widgets.item_view_keys import install_item_view_keys

if TYPE_CHECKING:
    from daypart.core.workspace import Workspace
    from daypart.ui.shell.main_window import MainWindow

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


class DaypartApplication(QApplication):
    file_open_requested = Signal(object)
    """Emitted with the path of a double-clicked project, which macOS delivers as an event."""

    def __init__(self) -> None:
        super().__init__(["daypart"])
        self.setApplicationName("Daypart")
        self.setDesktopFileName("daypart")
        self.setWindowIcon(QIcon(str(Path(resources.__file__).parent / "icons" / "daypart.svg")))
        theme.apply_theme(theme.resolve_theme(str(get_settings().value("theme", "System"))))
        install_item_view_keys(self)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_open_requested.emit(Path(event.file()))
        return super().event(event)


def run_gui(project_path: Path | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise DaypartError("There is no display to open the window on. For commands, see --help.")
    log_handler = RotatingFileHandler(
        get_log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8"
    )
    logging.basicConfig(handlers=[log_handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("daypart").setLevel(logging.INFO)
    logging.captureWarnings(True)
    # Qt's event loop would swallow Ctrl+C. Exiting at once is safe: every edit is already saved.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application, jobs = DaypartApplication(), JobRunner()
    try:
        from daypart.ui.shell.startup_project import open_startup_workspace

        workspace, startup_error = open_startup_workspace(project_path, jobs)
        if workspace is None:
            return 0
        window = open_window(application, workspace, jobs)
        if startup_error:
            window.app_state.report_error(startup_error)
        return application.exec()
    finally:
        jobs.close()


def open_window(
    application: DaypartApplication, workspace: Workspace, jobs: JobRunner
) -> MainWindow:
    from daypart.app.preloading import schedule_preloading
    from daypart.app.responsiveness import shorten_pauses
    from daypart.ui.shell.main_window import MainWindow
    from daypart.ui.shell.project_actions import open_project
    from daypart.ui.state.app_state import AppState

    app_state = AppState(workspace, jobs)
    window = MainWindow(app_state)
    sys.excepthook = lambda error_type, error, traceback: app_state.report_error(error)
    application.file_open_requested.connect(partial(open_project, app_state))
    window.show()
    application.processEvents()
    shorten_pauses(application)
    app_state.forecaster_controller.load_cached_forecaster()
    schedule_preloading(app_state)
    return window
