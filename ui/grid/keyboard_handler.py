"""Keyboard navigation, selection and dragging in the grid."""

from dataclasses import replace
from datetime import timedelta

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent

from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock
from daypart.ui.grid.drag_state import DragMode, DragState, get_snap_minutes
from daypart.ui.grid.edit_controller import GridEditController
from daypart.ui.grid.edit_dialogs import activate_slot
from daypart.ui.grid.view_settings import COMPETITORS_VIEW

Key, Modifier = Qt.Key, Qt.KeyboardModifier
_ARROW_DELTAS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0),
    Key.Key_Right: (1, 0),
    Key.Key_Up: (0, -1),
    Key.Key_Down: (0, 1),
}
_ENTER_KEYS = (Key.Key_Return, Key.Key_Enter)


class GridKeyboardHandler(QObject):
    def __init__(self, controller: GridEditController) -> None:
        super().__init__(controller)
        self.controller = controller
        self.view = controller.view
        self.app_state = controller.app_state
        self.view.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in (Key.Key_Shift, Key.Key_Control, Key.Key_Alt, Key.Key_Meta):
                return False
            drag_state = self.view.drag_state
            return (
                self._handle_drag_key(drag_state, event) if drag_state else self._handle_key(event)
            )
        if isinstance(event, QInputMethodEvent) and event.commitString():
            self.controller.open_title_editor(event.commitString())
            return True
        if isinstance(event, QFocusEvent):
            self.view.viewport().update()
            if event.lostFocus():
                self.view.set_drag_state(None)
        return False

    def _handle_key(self, event: QKeyEvent) -> bool:
        view, key, modifiers = self.view, event.key(), event.modifiers()
        ctrl = bool(modifiers & Modifier.ControlModifier)
        shift = bool(modifiers & Modifier.ShiftModifier)
        alt = bool(modifiers & Modifier.AltModifier)
        day_start = view.grid_geometry.day_start
        page_minutes = (
            view.grid_geometry.body_rect.height() * 50 // view.grid_geometry.pixels_per_hour
        )
        jump_minutes: dict[int, int] = {
            Key.Key_Home: day_start,
            Key.Key_End: day_start + MINUTES_PER_DAY - 1,
            Key.Key_PageUp: view.cursor_minute - page_minutes,
            Key.Key_PageDown: view.cursor_minute + page_minutes,
        }
        if key == Key.Key_Escape:
            self._handle_escape()
        elif key in (Key.Key_Up, Key.Key_Down) and (alt or (ctrl and shift)):
            self._start_drag("start" if alt else "end", event)
        elif key in _ARROW_DELTAS and ctrl:
            self._start_drag("move", event)
        elif key in _ARROW_DELTAS and not alt:
            self._step_cursor(*_ARROW_DELTAS[key], extend_selection=shift)
        elif key == Key.Key_Space and ctrl:
            self.controller.select_day(view.cursor_column_index)
        elif key == Key.Key_Space and shift:
            self.controller.select_time(view.cursor_minute)
        elif key == Key.Key_Space:
            view.set_cursor_position(view.active_column_index, view.cursor_minute)
        elif key in jump_minutes and not ctrl:
            self._move_cursor(view.active_column_index, jump_minutes[key], extend_selection=shift)
        elif key in _ENTER_KEYS and not alt:
            activate_slot(self.controller)
        elif event.text().strip() and event.text().isprintable() and ctrl == alt:
            # Ctrl and Alt together are AltGr, which types letters on many keyboards.
            self.controller.open_title_editor(event.text())
        else:
            return False
        return True

    def _step_cursor(self, column_delta: int, row_delta: int, *, extend_selection: bool) -> None:
        day = self.app_state.selection.day + timedelta(column_delta)
        if (
            self.view.model.view_mode == COMPETITORS_VIEW
            and 0 <= (day - self.app_state.selection.week).days < 7
            and column_delta
            and not self.view.is_on_competitor
        ):
            self.app_state.selection.select_airings((), day)
        self._move_cursor(
            *self.controller.get_adjacent_position(column_delta, row_delta),
            extend_selection=extend_selection,
        )

    def _handle_escape(self) -> None:
        """Clear the gain overlay, preview and message. If none is shown, clear the selection."""
        view = self.view
        if not (
            self.app_state.selection.title
            or view.preview_plan is not None
            or any(view.overlays.callout)
        ):
            self.app_state.selection.select_airings((), self.app_state.selection.day)
        self.controller.begin_interaction()

    def _move_cursor(self, column_index: int, minute: int, *, extend_selection: bool) -> None:
        view = self.view
        self.controller.begin_interaction(keep_gain_overlay=True)
        if extend_selection and not view.is_on_competitor:
            self.controller.extend_selection(column_index, minute)
        else:
            view.set_cursor_position(column_index, minute)
        view.scroll_into_view(view.active_column_index, *view.cursor_range)
        self.app_state.cursor_moved.emit(
            BroadcastClock.to_datetime(self.app_state.selection.day, view.cursor_range[0])
        )

    def _start_drag(self, mode: DragMode, event: QKeyEvent) -> None:
        self.controller.start_drag(mode)
        if self.view.drag_state:
            self._handle_drag_key(self.view.drag_state, event)

    def _handle_drag_key(self, drag_state: DragState, event: QKeyEvent) -> bool:
        view, key = self.view, event.key()
        if key in _ARROW_DELTAS:
            column_delta, row_delta = _ARROW_DELTAS[key]
            column_index = view.model.get_adjacent_column_index(
                drag_state.column_index, column_delta
            )
            minute = drag_state.minute
            if row_delta:
                snap_minutes = get_snap_minutes(view.model, column_index, view.step_minutes)
                ahead = (m for m in snap_minutes[::row_delta] if (m - minute) * row_delta > 0)
                minute = next(ahead, minute)
            view.set_drag_state(moved_state := drag_state.move_to(view.model, column_index, minute))
            view.scroll_into_view(
                moved_state.column_index, moved_state.minute - 30, moved_state.minute + 120
            )
        elif key in _ENTER_KEYS:
            self.controller.finish_drag()
        elif key == Key.Key_Escape:
            view.set_drag_state(None)
        elif key == Key.Key_S:
            view.set_drag_state(replace(drag_state, is_swap=not drag_state.is_swap, is_copy=False))
        elif key == Key.Key_C:
            view.set_drag_state(replace(drag_state, is_copy=not drag_state.is_copy, is_swap=False))
        else:
            return False
        return True
