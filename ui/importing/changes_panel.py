"""The panel that lists what the latest import changed in the plan, and offers the next steps."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QFrame, QListWidget, QListWidgetItem, QWidget

from daypart.core.view_models.import_changes import ImportChange
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import DayLink, OpportunitiesLink
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_button
from daypart.ui.widgets.layouts import create_hbox

_MAX_VISIBLE_ROWS = 4
_OUTDATING_TOPICS = {
    Topic.FILE,
    Topic.SCENARIO,
    Topic.IMPORTS,
    Topic.IMPORT_NOTES,
    Topic.CHANNEL,
    Topic.BASELINE,
    Topic.PUBLICATIONS,
}


class ImportChangesPanel(QDockWidget):
    """Shown after each import, until it is closed or outdated, or planning needs its room."""

    redraft_requested = Signal()

    def __init__(self, app_state: AppState, parent: QWidget) -> None:
        super().__init__("What the import changed in the plan", parent)
        self._app_state = app_state
        self._changes: list[ImportChange] = []
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.change_list = QListWidget()
        self.change_list.setAccessibleName(self.windowTitle())
        self.change_list.setIconSize(QSize(14, 14))
        self.change_list.setFrameShape(QFrame.Shape.NoFrame)
        self.change_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.change_list.itemClicked.connect(self._navigate_to_change)
        self.change_list.itemActivated.connect(self._navigate_to_change)
        self.last_week_button = create_button("Read Last Week", self._show_last_week)
        self.weak_slots_button = create_button(
            "Find Weak Slots", lambda: app_state.ratings_requested.emit(OpportunitiesLink())
        )
        self.redraft_button = create_button("Redraft Published Weeks", self.redraft_requested.emit)
        self.redraft_button.setToolTip(
            "Let the new ratings change the published weeks too. Your own edits stay."
        )
        buttons = self.last_week_button, self.weak_slots_button, self.redraft_button
        self.setWidget(create_hbox(self.change_list, *buttons))
        self.hide()
        app_state.changed.connect(self._hide_if_outdated)
        app_state.planning_controller.started.connect(self.hide)
        app_state.import_applied.connect(self._show_changes)

    def _show_changes(self, changes: list[ImportChange]) -> None:
        self._changes, colours = changes, theme.get_current_theme()
        self.change_list.clear()
        for change in changes:
            icon = ("pencil", colours.accent) if change.start else ("information", colours.muted)
            item = QListWidgetItem(theme.get_icon(*icon), change.text, self.change_list)
            item.setToolTip("Show in the grid" if change.start else "")
        project = self._app_state.project
        for button in (self.last_week_button, self.weak_slots_button):
            button.setVisible(not project.latest_week.empty)
        self.redraft_button.setVisible(project.has_published_days)
        row_height = max(self.change_list.sizeHintForRow(0), 0)
        self.change_list.setFixedHeight(min(len(changes), _MAX_VISIBLE_ROWS) * row_height)
        self.widget().setMaximumHeight(self.widget().minimumSizeHint().height())
        self.setVisible(bool(changes))

    def _show_last_week(self) -> None:
        project = self._app_state.project
        last_day = project.channel.clock.get_broadcast_day(project.latest_week["start"].max())
        self._app_state.ratings_requested.emit(DayLink(last_day, 7))

    def _hide_if_outdated(self, topics: frozenset[Topic]) -> None:
        if topics & _OUTDATING_TOPICS:
            self.hide()

    def _navigate_to_change(self, item: QListWidgetItem) -> None:
        if start := self._changes[self.change_list.row(item)].start:
            self._app_state.selection.navigate_to_time(start)
