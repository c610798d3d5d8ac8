"""The grid with its tool bar above and its legend below."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QMenu,
    QSizePolicy,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from daypart.core.project.draft_review import count_doubtful_slots
from daypart.core.schedule.timetable import format_weekday
from daypart.ui.grid.drag_preview import DragPreview
from daypart.ui.grid.edit_actions import GridEditActions
from daypart.ui.grid.edit_controller import GridEditController
from daypart.ui.grid.keyboard_handler import GridKeyboardHandler
from daypart.ui.grid.legend import GridLegend
from daypart.ui.grid.mouse_handler import GridMouseHandler
from daypart.ui.grid.review_dialog import REVIEW_TOPICS, open_review_dialog
from daypart.ui.grid.scope_bar import ScopeBar
from daypart.ui.grid.view import GridView
from daypart.ui.grid.view_actions import GridViewActions
from daypart.ui.grid.view_settings import COMPETITORS_VIEW, GridSettingsStore
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.text_drawing import derive_font


class GridPane(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.settings = GridSettingsStore(self)
        self.view = GridView(app_state, self.settings)
        self.controller = GridEditController(self.view)
        GridMouseHandler(self.controller)
        GridKeyboardHandler(self.controller)
        DragPreview(self.view)
        self.edit_actions = GridEditActions(self.controller)
        self.view_actions = GridViewActions(self.view, self)
        self.legend = GridLegend(self.view)
        self.scope_bar = ScopeBar(app_state, self.view, self.legend)
        self.controller.scope_requested.connect(self.scope_bar.ask_question)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for widget in (self._create_tool_bar(), self.view, self.legend):
            layout.addWidget(widget)
        self.setFocusProxy(self.view)
        self.view.refreshed.connect(self._update_tool_bar)
        self.view.refreshed.connect(self._update_scope_bar)
        app_state.subscribe(self, {Topic.TEMPLATES}, self.edit_actions.update_enabled_state)
        app_state.subscribe(self, REVIEW_TOPICS, self._update_review_action, is_deferred=True)
        self._update_tool_bar()

    def _create_tool_bar(self) -> QToolBar:
        tool_bar = QToolBar("Grid view")
        tool_bar.setIconSize(QSize(16, 16))
        tool_bar.addActions(self.view_actions.view_mode_actions)
        self._view_buttons = {
            view_action: tool_bar.widgetForAction(view_action)
            for view_action in self.view_actions.view_mode_actions
        }
        self.day_selector = QComboBox()
        self.day_selector.setAccessibleName("Day")
        self.day_selector.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.day_selector.activated.connect(
            lambda: self.view.app_state.selection.select_airings(
                (), self.day_selector.currentData()
            )
        )
        self._day_selector_action = tool_bar.addWidget(self.day_selector)
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        tool_bar.addWidget(spacer)
        self.review_action = tool_bar.addAction("Review")
        self.review_action.setToolTip("Review the slots on which past weeks disagree (F9)")
        self.review_action.triggered.connect(
            lambda: open_review_dialog(self.view.app_state, self.view)
        )
        self.colour_button = _add_menu_button(tool_bar, self.view_actions.colour_menu)
        self.step_button = _add_menu_button(tool_bar, self.view_actions.step_menu)
        self.overlap_button = _add_menu_button(tool_bar, self.view_actions.overlap_menu)
        tool_bar.addSeparator()
        tool_bar.addActions(self.view_actions.zoom_actions)
        return tool_bar

    def _update_review_action(self) -> None:
        slot_count = count_doubtful_slots(self.view.app_state.project)
        self.review_action.setText(f"Review ({slot_count})")
        self.review_action.setVisible(slot_count > 0)

    def _update_tool_bar(self) -> None:
        current = self.settings.current
        is_aired = self.view.model.aired_week.is_whole_week
        colouring = "index" if is_aired else "rating" if current.by_rating else "genre"
        self.colour_button.setText(f"Colour: {colouring} ▾")
        self.step_button.setText(f"Step: {self.view.step_minutes} min ▾")
        self.overlap_button.setText(f"Overlap: {current.overlap} ▾")
        for menu_button in (self.colour_button, self.step_button, self.overlap_button):
            menu_button.setEnabled(not is_aired)
        for view_action, button in self._view_buttons.items():
            button.setFont(derive_font(self.font(), bold=view_action.isChecked()))
        self._day_selector_action.setVisible(current.view == COMPETITORS_VIEW)
        if current.view == COMPETITORS_VIEW:
            app_state = self.view.app_state
            self.day_selector.clear()
            for day in app_state.project.channel.clock.get_week_days(app_state.selection.week):
                self.day_selector.addItem(f"{format_weekday(day)} {day.day}", day)
            self.day_selector.setCurrentIndex(
                (app_state.selection.day - app_state.selection.week).days
            )

    def _update_scope_bar(self) -> None:
        view = self.view
        has_hint = view.drag_state or view.preview_plan or view.app_state.selection.title
        self.scope_bar.set_suspended(bool(has_hint))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scope_bar.resize(self.width(), self.legend.height())

    def showEvent(self, event: QShowEvent) -> None:
        self.edit_actions.update_enabled_state()

    def hideEvent(self, event: QHideEvent) -> None:
        self.view.set_drag_state(None)
        self.edit_actions.update_enabled_state()


def _add_menu_button(tool_bar: QToolBar, menu: QMenu) -> QToolButton:
    """Add a button that opens `menu`. `setMenu` is avoided because it adds a tiny arrow."""
    menu_button = QToolButton(autoRaise=True)
    menu_button.setAccessibleName(menu.title())
    menu_button.clicked.connect(
        lambda: menu.popup(menu_button.mapToGlobal(menu_button.rect().bottomLeft()))
    )
    tool_bar.addWidget(menu_button)
    return menu_button
