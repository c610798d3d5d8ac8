"""The Grid tab: catalogue and problems, the grid, the inspector, and the charts below."""

# The library's models are slow to import, and the first screen does not need them.
__lazy_modules__ = ["daypart.ui.library.replacement_dialog"]

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from daypart.core.schedule.plan import Airing
from daypart.core.view_models.problem_groups import group_problems
from daypart.ui.catalogue.panel import CataloguePanel
from daypart.ui.charts.panel import ChartsPanel
from daypart.ui.grid.pane import GridPane
from daypart.ui.grid.problem_list import ProblemList
from daypart.ui.inspector.panel import InspectorPanel
from daypart.ui.library.replacement_dialog import open_replacement_dialog
from daypart.ui.state.app_state import AppState
from daypart.ui.state.settings import get_settings
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_action, create_separator


class GridTab(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.app_state = app_state
        self.pane = GridPane(app_state)
        self.catalogue, self.problems = CataloguePanel(app_state), ProblemList(app_state)
        self.inspector, self.charts = InspectorPanel(app_state), ChartsPanel(app_state)
        self.catalogue.title_activated.connect(self.pane.controller.start_title_drag)
        self.pane.controller.replacement_requested.connect(self._open_replacement_dialog)
        self.problems.navigated.connect(self.pane.setFocus)

        self.side_tabs = QTabWidget(documentMode=True)
        self.side_tabs.setUsesScrollButtons(False)
        self.side_tabs.addTab(self.catalogue, "Catalogue")
        self.side_tabs.addTab(self.problems, "Problems")
        top_splitter = _create_panel_splitter(
            Qt.Orientation.Horizontal, {self.side_tabs: 215, self.pane: 880, self.inspector: 265}
        )
        main_splitter = _create_panel_splitter(
            Qt.Orientation.Vertical, {top_splitter: 445, self.charts: 180}
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(main_splitter)
        self.setFocusProxy(self.pane)
        QTimer.singleShot(0, self, self.pane.setFocus)

        self._navigation_actions = [
            create_action(self, "Find a Title", self._focus_title_search, "Ctrl+F"),
            create_action(self, "Go to the Grid", self.pane.setFocus, "F6"),
            create_action(self, "Next Problem", self._go_to_next_problem, "F8"),
        ]
        self._panel_toggles = [
            self._create_panel_toggle(text, panel, f"Alt+Shift+{number}")
            for number, (text, panel) in enumerate(
                {
                    "Catalogue": self.side_tabs,
                    "Inspector": self.inspector,
                    "Charts": self.charts,
                }.items(),
                7,
            )
        ]
        for qt_action in (
            *self._navigation_actions,
            *self._panel_toggles,
            *self.pane.view_actions.view_mode_actions,
        ):
            qt_action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            self.addAction(qt_action)
        app_state.subscribe(
            self, {Topic.WEEK_FORECAST}, self._update_problem_count, is_deferred=True
        )

    def get_view_actions(self) -> list[QAction]:
        grid_actions = self.pane.view_actions.actions
        return [
            *grid_actions,
            create_separator(self),
            *self._panel_toggles,
            create_separator(self),
            *self._navigation_actions,
        ]

    def set_compact_layout(self, is_compact: bool) -> None:
        """Hide the inspector while another panel leaves the grid too narrow (`is_compact`)."""
        self.inspector.setVisible(self._panel_toggles[1].isChecked() and not is_compact)

    def show_problems(self) -> None:
        self._panel_toggles[0].setChecked(True)
        self.side_tabs.setCurrentWidget(self.problems)

    def _open_replacement_dialog(self, airing: Airing) -> None:
        open_replacement_dialog(self.app_state, self.pane.view, airing)

    def _go_to_next_problem(self) -> None:
        self.show_problems()
        self.problems.go_to_next_problem()

    def _focus_title_search(self) -> None:
        self._panel_toggles[0].setChecked(True)
        self.side_tabs.setCurrentWidget(self.catalogue)
        self.catalogue.focus_search()

    def _update_problem_count(self) -> None:
        count = len(group_problems(self.app_state.week_forecast))
        self.side_tabs.setTabText(1, f"Problems ({count})" if count else "Problems")

    def _create_panel_toggle(self, name: str, panel: QWidget, shortcut: str) -> QAction:
        qt_action, key = QAction(f"Show {name}", self), f"grid/show{name}"
        qt_action.setCheckable(True)
        qt_action.setChecked(True)
        qt_action.setShortcut(shortcut)
        qt_action.toggled.connect(panel.setVisible)
        qt_action.setChecked(bool(get_settings().value(key, True, bool)))
        qt_action.toggled.connect(partial(_save_setting, key))
        return qt_action


def _save_setting(key: str, value: object) -> None:
    get_settings().setValue(key, value)


def _create_panel_splitter(orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    """Create a splitter of the panels in `sizes`, with their initial sizes in proportion."""
    splitter = QSplitter(orientation)
    splitter.setChildrenCollapsible(False)
    for panel in sizes:
        splitter.addWidget(panel)
    splitter.setSizes(list(sizes.values()))
    return splitter
