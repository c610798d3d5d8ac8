"""The grid's edit actions, shared by the menu bar, the context menu and the keyboard."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from daypart.core.project.draft_review import get_runner_up
from daypart.core.schedule.edits.specials import is_special
from daypart.ui.grid import clipboard_actions, edit_dialogs
from daypart.ui.grid.competitor_editor import CompetitorEditor
from daypart.ui.grid.edit_controller import GridEditController
from daypart.ui.grid.estimate_dialog import open_estimate_dialog
from daypart.ui.grid.overrun_dialog import open_insert_dialog, open_overrun_dialog
from daypart.ui.grid.review_dialog import open_review_dialog
from daypart.ui.grid.strand_dialog import open_strand_dialog
from daypart.ui.grid.strip_dialog import open_strip_dialog
from daypart.ui.widgets.controls import create_action, create_separator

type _Handler = Callable[[GridEditController], object]
_StandardKey = QKeySequence.StandardKey


class _Requires(Enum):
    """The precondition under which an action is enabled."""

    NOTHING = auto()
    SELECTION = auto()
    TITLES = auto()
    TWO_SLOTS = auto()
    RUN = auto()
    SERIES = auto()
    SUCCESSOR = auto()
    SPECIAL = auto()
    TEMPLATE = auto()
    RUNNER_UP = auto()
    COMPETITORS = auto()
    COMPETITOR_CURSOR = auto()


class _ActionSpec(NamedTuple):
    text: str
    handler: _Handler
    shortcut: str | QKeySequence.StandardKey = ""
    precondition: _Requires = _Requires.SELECTION


def _open_review(controller: GridEditController) -> None:
    open_review_dialog(controller.app_state, controller.view)


def _discard_competitor_edits(controller: GridEditController) -> None:
    controller.competitor_editor.discard_edits()


_ACTION_GROUPS = (
    (
        _ActionSpec("Cu&t", clipboard_actions.cut_selection, _StandardKey.Cut),
        _ActionSpec("&Copy", clipboard_actions.copy_selection, _StandardKey.Copy),
        _ActionSpec(
            "&Paste", clipboard_actions.paste_at_cursor, _StandardKey.Paste, _Requires.NOTHING
        ),
        _ActionSpec("&Delete", GridEditController.delete_selection, "Del"),
        _ActionSpec(
            "Select &All", GridEditController.select_all, _StandardKey.SelectAll, _Requires.NOTHING
        ),
        _ActionSpec("Select Same Title", GridEditController.select_same_title, "Ctrl+Shift+A"),
    ),
    (
        _ActionSpec("T&ype a Title", GridEditController.open_title_editor, "F2", _Requires.NOTHING),
        _ActionSpec("Move\tCtrl+Arrows", lambda controller: controller.start_drag("move")),
        _ActionSpec("Resize\tCtrl+Shift+Up/Down", lambda controller: controller.start_drag("end")),
        _ActionSpec("Times and &Episode…", edit_dialogs.open_airing_dialog, "Alt+Return"),
        _ActionSpec(
            "&Fit Slot to Running Time",
            GridEditController.fit_to_running_time,
            "Ctrl+J",
            _Requires.TITLES,
        ),
        _ActionSpec(
            "S&wap Two Slots", GridEditController.swap_slots, "Ctrl+Shift+X", _Requires.TWO_SLOTS
        ),
        _ActionSpec("&Lock or Unlock", GridEditController.toggle_lock, "Ctrl+L"),
        _ActionSpec(
            "Repeat or First Run",
            GridEditController.toggle_repeat,
            "Ctrl+Shift+F",
            _Requires.TITLES,
        ),
        _ActionSpec(
            "Show &Best Places", GridEditController.show_gain_overlay, "Ctrl+B", _Requires.TITLES
        ),
        _ActionSpec("Yo&ur Estimate…", open_estimate_dialog, "Ctrl+Shift+Y"),
        _ActionSpec("Find a Replacement…", GridEditController.request_replacement),
    ),
    (
        _ActionSpec("Repeat as a &Strip…", open_strip_dialog, "Ctrl+R"),
        _ActionSpec(
            "Create or Edit a Stra&nd…", open_strand_dialog, "Ctrl+Shift+T", _Requires.NOTHING
        ),
        _ActionSpec(
            "&Queue a Successor…", edit_dialogs.open_successor_dialog, "Ctrl+U", _Requires.RUN
        ),
        _ActionSpec(
            "Start A&gain After the Finale", edit_dialogs.restart_series, "", _Requires.RUN
        ),
        _ActionSpec(
            "Unqueue the Last Successor", edit_dialogs.unqueue_successor, "", _Requires.SUCCESSOR
        ),
        _ActionSpec("Length of the Series…", edit_dialogs.open_length_dialog, "", _Requires.SERIES),
        _ActionSpec(
            "Add a Spec&ial…", edit_dialogs.open_special_dialog, "Ctrl+K", _Requires.NOTHING
        ),
        _ActionSpec("&Overrun…", open_overrun_dialog, "Ctrl+Shift+O"),
        _ActionSpec("Insert a Programme…", open_insert_dialog, "Ctrl+Shift+I", _Requires.NOTHING),
        _ActionSpec(
            "Restore Regular Programmes",
            GridEditController.restore_regular_programmes,
            "",
            _Requires.SPECIAL,
        ),
    ),
    (
        _ActionSpec("Copy Day To…", edit_dialogs.open_copy_day_dialog, "Ctrl+D", _Requires.NOTHING),
        _ActionSpec(
            "Copy Wee&k To…", edit_dialogs.open_copy_week_dialog, "Ctrl+Shift+D", _Requires.NOTHING
        ),
        _ActionSpec(
            "Save Week as Te&mplate…", edit_dialogs.open_save_template_dialog, "", _Requires.NOTHING
        ),
        _ActionSpec(
            "Apply a Template…",
            edit_dialogs.open_apply_template_dialog,
            "Ctrl+M",
            _Requires.TEMPLATE,
        ),
    ),
    (
        _ActionSpec("Review the Draft…", _open_review, "F9", _Requires.NOTHING),
        _ActionSpec(
            "Use the Runner-up", GridEditController.use_runner_up, "Shift+F9", _Requires.RUNNER_UP
        ),
        _ActionSpec(
            "Go to a Competitor", GridEditController.go_to_competitor, "F7", _Requires.COMPETITORS
        ),
        _ActionSpec(
            "Discard Edits of This Competitor",
            _discard_competitor_edits,
            "",
            _Requires.COMPETITOR_CURSOR,
        ),
    ),
)

_EDIT_MENU_GROUP_COUNT = 2
"""The later groups are in the Schedule menu, as one menu would not fit a small screen."""
_READ_ONLY_HANDLERS = (
    clipboard_actions.copy_selection,
    GridEditController.select_all,
    GridEditController.select_same_title,
    GridEditController.go_to_competitor,
    _open_review,
)
"""The handlers that change nothing, and so also apply to aired days."""
_COMPETITOR_EDITS: dict[_Handler, Callable[[CompetitorEditor], object]] = {
    GridEditController.delete_selection: CompetitorEditor.delete_block,
    edit_dialogs.open_airing_dialog: CompetitorEditor.open_times_dialog,
}
"""What replaces a handler while the cursor is on a competitor."""
_COMPETITOR_HANDLERS = (
    *_COMPETITOR_EDITS,
    open_estimate_dialog,
    GridEditController.open_title_editor,
    GridEditController.go_to_competitor,
    _open_review,
    _discard_competitor_edits,
)
"""The only handlers that are enabled while the cursor is on a competitor."""


class GridEditActions(QObject):
    """Shortcuts are scoped to the grid, so that other tables keep their own Copy and Delete."""

    def __init__(self, controller: GridEditController) -> None:
        super().__init__(controller)
        self.controller, self.view = controller, controller.view
        self.actions: list[QAction] = []
        self._specs: dict[QAction, _ActionSpec] = {}
        group_starts = []
        for group in _ACTION_GROUPS:
            group_starts.append(len(self.actions))
            if self.actions:
                self.actions.append(create_separator(self))
            self.actions += map(self._register_action, group)
        self.edit_menu_actions = self.actions[: group_starts[_EDIT_MENU_GROUP_COUNT]]
        self.schedule_menu_actions = self.actions[len(self.edit_menu_actions) + 1 :]
        self.view.refreshed.connect(self.update_enabled_state)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._show_context_menu)
        self.update_enabled_state()

    def update_enabled_state(self) -> None:
        satisfied = self._evaluate_preconditions()
        is_idle = self.view.isVisible() and self.view.drag_state is None
        is_read_only = self.controller.app_state.selection.is_read_only
        for action, spec in self._specs.items():
            is_allowed = not is_read_only or spec.handler in _READ_ONLY_HANDLERS
            is_satisfied = (
                spec.handler in _COMPETITOR_HANDLERS
                if satisfied[_Requires.COMPETITOR_CURSOR]
                else satisfied[spec.precondition]
            )
            action.setEnabled(is_idle and is_allowed and is_satisfied)

    def _register_action(self, spec: _ActionSpec) -> QAction:
        action = create_action(
            self.view, spec.text, partial(self._run_action, spec.handler), spec.shortcut
        )
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        self.view.addAction(action)
        self._specs[action] = spec
        return action

    def _evaluate_preconditions(self) -> dict[_Requires, bool]:
        app_state = self.controller.app_state
        airings, runs = self.controller.selected_airings, self.controller.plan.runs
        run = next((runs.get(airing.run) for airing in airings if airing.run), None)
        return {
            _Requires.NOTHING: True,
            _Requires.SELECTION: bool(airings),
            _Requires.TITLES: bool(airings) and all(airing.title for airing in airings),
            _Requires.TWO_SLOTS: len(self.view.model.find_slots(app_state.selection.airing_ids))
            == 2,
            _Requires.RUN: run is not None,
            _Requires.SERIES: bool(airings and airings[0].title and airings[0].run),
            _Requires.SUCCESSOR: run is not None and len(run.series) > 1,
            _Requires.SPECIAL: any(map(is_special, airings)),
            _Requires.TEMPLATE: bool(app_state.project.templates),
            _Requires.RUNNER_UP: bool(airings and get_runner_up(app_state.project, airings[0])),
            _Requires.COMPETITORS: any(column.competitor for column in self.view.model.columns),
            _Requires.COMPETITOR_CURSOR: self.view.is_on_competitor,
        }

    def _run_action(self, handler: _Handler) -> None:
        controller = self.controller
        controller.begin_interaction(keep_gain_overlay=True)
        if self.view.is_on_competitor and handler in _COMPETITOR_EDITS:
            controller.run_edit(partial(_COMPETITOR_EDITS[handler], controller.competitor_editor))
        # Ending a proposal preview can remove the selected airings, so check the selection again.
        elif controller.selected_airings or not controller.app_state.selection.airing_ids:
            self.view.setFocus()
            controller.run_edit(partial(handler, controller))

    def _show_context_menu(self, point: QPoint) -> None:
        menu = QMenu(self.view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([action for action in self.actions if action.isEnabled()])
        menu.popup(self.view.viewport().mapToGlobal(point))
