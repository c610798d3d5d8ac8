"""The main window: tabs, tool bar, status bar and menus over one `AppState`."""

__lazy_modules__ = ["daypart.ui.importing.actions", "daypart.ui.planning.actions"]

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSplitter

from daypart.core.storage.project_file import PROJECT_SUFFIX
from daypart.ui.importing.actions import import_files
from daypart.ui.importing.changes_panel import ImportChangesPanel
from daypart.ui.planning.actions import start_planning
from daypart.ui.planning.proposal_panel import ProposalPanel
from daypart.ui.shell import project_actions
from daypart.ui.shell.file_monitor import FileMonitor
from daypart.ui.shell.grid_tab import GridTab
from daypart.ui.shell.menu_bar import MainMenus
from daypart.ui.shell.status_bar import StatusBar
from daypart.ui.shell.tabs import TABS
from daypart.ui.shell.tool_bar import MainToolBar
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import RatingsLink
from daypart.ui.state.settings import add_recent_project, get_settings
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import show_message
from daypart.ui.widgets.lazy_tabs import LazyTabWidget

if TYPE_CHECKING:
    from daypart.ui.reports.tab import RatingsTab
    from daypart.ui.season.tab import SeasonTab

_MIN_WIDTH_FOR_ALL_PANELS = 1700
"""The width in pixels at which the grid, the inspector and the proposal panel fit side by side."""
_DEFAULT_SIZE = QSize(1500, 940)
_FRAME_ALLOWANCE = QSize(16, 56)
"""Room for the title bar and borders, whose size is unknown until the window is shown."""


class MainWindow(QMainWindow):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.app_state = app_state
        self.setAcceptDrops(True)
        self.menus = MainMenus(self)
        self.tool_bar = MainToolBar(app_state, self.menus.workflow_actions)
        self.addToolBar(self.tool_bar)
        self.tabs = LazyTabWidget(app_state, TABS)
        self.grid = cast(GridTab, self.tabs.get_page("Grid"))
        self.setCentralWidget(self.tabs)
        self.status_bar = StatusBar(app_state)
        self.setStatusBar(self.status_bar)
        self.proposal_panel = ProposalPanel(app_state.planning_controller)
        self.proposal_dock = QDockWidget("Proposal", self)
        self.proposal_dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.proposal_dock.setWidget(self.proposal_panel)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.proposal_dock)
        self.proposal_dock.hide()
        self.import_changes = ImportChangesPanel(app_state, self)
        self.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, self.import_changes)
        self.menus.populate_menu_bar()

        app_state.planning_controller.started.connect(self._show_proposal)
        self.proposal_panel.discard_button.clicked.connect(self.proposal_dock.hide)
        self.proposal_dock.visibilityChanged.connect(
            lambda visible: self.grid.set_compact_layout(
                visible and self.width() < _MIN_WIDTH_FOR_ALL_PANELS
            )
        )
        app_state.selection.navigated.connect(self._show_grid)
        app_state.ratings_requested.connect(self._show_ratings)
        app_state.error_reported.connect(partial(show_message, self))
        app_state.subscribe(self, {Topic.FILE, Topic.CHANNEL}, self._update_title)
        app_state.subscribe(
            self, {Topic.FILE}, lambda: add_recent_project(app_state.workspace.path)
        )
        FileMonitor(app_state, self)
        self._restore_layout()

    def set_theme(self, name: str) -> None:
        get_settings().setValue("theme", name)
        theme.apply_theme(theme.resolve_theme(name))
        self.app_state.emit_changes({Topic.THEME})

    def start_planning(self) -> None:
        """Plan what is on show: the season on the Season tab, and otherwise the week."""
        if self._is_season_shown:
            cast("SeasonTab", self.tabs.get_page("Season")).plan_button.click()
        else:
            start_planning(self.app_state)

    @property
    def _is_season_shown(self) -> bool:
        return self.tabs.tabText(self.tabs.currentIndex()) == "Season"

    def _show_grid(self) -> None:
        self.tabs.show_page("Grid")

    def _show_ratings(self, link: RatingsLink) -> None:
        cast("RatingsTab", self.tabs.get_page("Ratings")).open_link(link)
        self.tabs.show_page("Ratings")

    def _show_proposal(self) -> None:
        if not self._is_season_shown:
            self._show_grid()
        self.proposal_dock.show()

    def _update_title(self) -> None:
        path = self.app_state.workspace.path
        simulated = " (simulated)" if self.app_state.project.channel.simulated else ""
        self.setWindowTitle(f"{path.stem}{simulated} – Daypart")

    def _restore_layout(self) -> None:
        self.resize((self.screen().availableSize() - _FRAME_ALLOWANCE).boundedTo(_DEFAULT_SIZE))
        settings = get_settings()
        self.restoreGeometry(cast(QByteArray, settings.value("geometry", QByteArray())))
        for index, splitter in enumerate(self.grid.findChildren(QSplitter)):
            splitter.restoreState(cast(QByteArray, settings.value(f"split/{index}", QByteArray())))

    def closeEvent(self, event: QCloseEvent) -> None:
        settings = get_settings()
        settings.setValue("geometry", self.saveGeometry())
        for index, splitter in enumerate(self.grid.findChildren(QSplitter)):
            settings.setValue(f"split/{index}", splitter.saveState())
        self.app_state.background_edits.save_pending_edits()
        self.app_state.jobs.close()
        self.app_state.workspace.close()
        super().closeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # Deferred, so that a dialog does not block the application that started the drag.
        QTimer.singleShot(0, self, partial(self.open_dropped_files, paths))

    def open_dropped_files(self, paths: list[Path]) -> None:
        if len(paths) == 1 and paths[0].suffix.lower() == PROJECT_SUFFIX:
            project_actions.open_project(self.app_state, paths[0])
        elif paths:
            import_files(self.app_state, self, paths)
