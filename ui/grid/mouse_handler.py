"""Mouse selection, dragging, resizing and dropping in the grid."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QDragMoveEvent, QDropEvent, QMouseEvent, QWheelEvent

from daypart.core.reports.aired_week import is_aired
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.timetable import TimetableSlot
from daypart.ui.catalogue.panel import TITLE_MIME
from daypart.ui.grid.drag_state import DragMode, DragState, get_snap_minutes
from daypart.ui.grid.edit_controller import GridEditController
from daypart.ui.grid.edit_dialogs import activate_slot

_CTRL, _SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
_DRAG_THRESHOLD_PIXELS = 5
"""A press that moves fewer pixels than this is a click."""
_RESIZE_MARGIN_PIXELS = 4
"""Within this many pixels of a block's top or bottom, a drag resizes it."""


class GridMouseHandler(QObject):
    def __init__(self, controller: GridEditController) -> None:
        super().__init__(controller)
        self.controller = controller
        self.view = controller.view
        self.app_state = controller.app_state
        self._press_point: QPoint | None = None
        self._press_position = (0, 0)
        self._pending_drag: DragState | None = None
        self._is_dragging = False
        self._pointer, self._modifiers = QPoint(), Qt.KeyboardModifier.NoModifier
        self._auto_scroll_timer = QTimer(self, interval=30)
        self._auto_scroll_timer.timeout.connect(self._auto_scroll)
        self.view.setAcceptDrops(True)
        self.view.viewport().setMouseTracking(True)
        self.view.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        event_type = event.type()
        if isinstance(event, QMouseEvent):
            self._pointer, self._modifiers = event.position().toPoint(), event.modifiers()
            is_left_button = event.button() == Qt.MouseButton.LeftButton
            if event_type == QEvent.Type.MouseMove:
                self._handle_move()
            elif event_type == QEvent.Type.MouseButtonPress:
                self._handle_press(is_left_button)
            elif event_type == QEvent.Type.MouseButtonRelease and is_left_button:
                self._handle_release()
            elif (
                event_type == QEvent.Type.MouseButtonDblClick
                and is_left_button
                and self.view.grid_geometry.body_rect.contains(self._pointer)
            ):
                activate_slot(self.controller)
        elif isinstance(event, QDropEvent):
            self._handle_drop_event(event)
            return True
        elif isinstance(event, QWheelEvent) and event.modifiers() & _CTRL:
            if wheel_delta := event.angleDelta().y():
                self.view.settings.step_zoom(1 if wheel_delta > 0 else -1)
            return True
        elif event_type == QEvent.Type.DragLeave:
            self._auto_scroll_timer.stop()
            self.view.set_drag_state(None)
        elif event_type == QEvent.Type.Leave:
            self.app_state.cursor_moved.emit(None)
        return False

    def _is_over_editable_column(self) -> bool:
        view = self.view
        return (
            view.grid_geometry.body_rect.contains(self._pointer)
            and view.hit_test(self._pointer)[0] in view.model.editable_indices
        )

    def _get_drag_mode(self, column_index: int, slot: TimetableSlot) -> DragMode:
        rect = self.view.grid_geometry.get_cell_rect(column_index, slot.minute, slot.end)
        y = self._pointer.y()
        margin = min(_RESIZE_MARGIN_PIXELS, rect.height() // 4)
        return (
            "end" if rect.bottom() - y < margin else "start" if y - rect.top() < margin else "move"
        )

    def _handle_press(self, is_left_button: bool) -> None:
        view, app_state = self.view, self.app_state
        self.controller.begin_interaction()
        view.set_drag_state(None)
        column_index, minute, slot = view.hit_test(self._pointer)
        if not view.grid_geometry.body_rect.contains(self._pointer):
            self._handle_header_press(column_index, minute)
            return
        if not self._is_over_editable_column():
            view.set_cursor_position(column_index, minute)
            return
        ids = [airing.id for airing in slot.airings] if slot else []
        # With Ctrl or Shift held, select on release: until then the gesture may still become a
        # drag.
        if not (is_left_button and self._modifiers & (_CTRL | _SHIFT)):
            view.set_cursor_position(
                column_index,
                minute,
                list(app_state.selection.airing_ids)
                if set(ids) & set(app_state.selection.airing_ids)
                else ids,
            )
        if is_left_button:
            self._press_point = self._pointer
            self._press_position = (column_index, minute)
            self._is_dragging = False
            self._pending_drag = None
            if slot and not any(map(is_aired, (*ids, *app_state.selection.airing_ids))):
                mode = self._get_drag_mode(column_index, slot)
                drags_selection = mode == "move" and set(ids) & set(app_state.selection.airing_ids)
                self._pending_drag = DragState.from_slot(
                    mode,
                    column_index,
                    slot,
                    self.controller.selected_airings if drags_selection else [],
                )

    def _handle_header_press(self, column_index: int, minute: int) -> None:
        """Select a day (header), a time on every day (time axis) or the week (corner)."""
        geometry = self.view.grid_geometry
        on_time_axis = self._pointer.x() < geometry.time_axis_width
        on_header = self._pointer.y() < geometry.header_height
        if on_time_axis and on_header:
            self.controller.select_all()
        elif on_time_axis:
            self.controller.select_time(minute)
        elif on_header and column_index in self.view.model.editable_indices:
            self.controller.select_day(column_index)

    def _handle_move(self) -> None:
        if self._press_point is None:
            self._handle_hover()
        elif self._is_dragging:
            self._update_drag()
        elif (self._pointer - self._press_point).manhattanLength() >= _DRAG_THRESHOLD_PIXELS:
            self._is_dragging = True
            self.view.set_drag_state(self._pending_drag)
            self._auto_scroll_timer.start()
            self._update_drag()

    def _handle_hover(self) -> None:
        view = self.view
        column_index, minute, slot = view.hit_test(self._pointer)
        on_resize_edge = (
            slot
            and not is_aired(slot.typical_airing.id)
            and self._is_over_editable_column()
            and self._get_drag_mode(column_index, slot) != "move"
        )
        shape = Qt.CursorShape.SizeVerCursor if on_resize_edge else Qt.CursorShape.ArrowCursor
        view.viewport().setCursor(shape)
        days = view.model.columns[column_index].timetable_column.days
        timestamp = BroadcastClock.to_datetime(
            self.app_state.selection.day if self.app_state.selection.day in days else days[0],
            minute,
        )
        self.app_state.cursor_moved.emit(
            timestamp if view.grid_geometry.body_rect.contains(self._pointer) else None
        )

    def _get_target_position(self) -> tuple[int, int]:
        """Return the editable column at or left of the pointer, and the minute under it."""
        column_index, minute, _ = self.view.hit_test(self._pointer)
        indices = self.view.model.editable_indices
        return max(index for index in indices if index <= column_index), minute

    def _snap_minute(self, column_index: int, minute: int, *extra_minutes: int) -> int:
        candidates = [
            *extra_minutes,
            *get_snap_minutes(self.view.model, column_index, self.view.step_minutes),
        ]
        return min(candidates, key=lambda candidate: abs(candidate - minute))

    def _update_drag(self) -> None:
        view, drag_state = self.view, self.view.drag_state
        column_index, minute = self._get_target_position()
        if drag_state and drag_state.mode == "title":
            slot = view.model.columns[column_index].timetable_column.get_slot_at(minute)
            is_near_slot_start = slot and minute - slot.minute < max(60, view.step_minutes)
            start = (
                slot.minute
                if slot and is_near_slot_start
                else self._snap_minute(column_index, minute - view.step_minutes // 2)
            )
            view.set_drag_state(drag_state.move_to(view.model, column_index, start))
        elif drag_state:
            origin_minute = drag_state.origin[1]
            column_index = column_index if drag_state.mode == "move" else drag_state.column_index
            drag_state = replace(
                drag_state, column_index=column_index, is_copy=bool(self._modifiers & _CTRL)
            )
            swap_target = (
                drag_state.find_swap_target(view.model, minute)
                if self._modifiers & _SHIFT
                else None
            )
            edge_minute = self._snap_minute(
                column_index, origin_minute + minute - self._press_position[1], origin_minute
            )
            drag_state = replace(drag_state, is_swap=swap_target is not None)
            view.set_drag_state(
                drag_state.move_to(
                    view.model, column_index, swap_target.minute if swap_target else edge_minute
                )
            )
        elif self._pending_drag is None and self._press_point:
            corner = QPoint(
                self._press_point.x(), view.grid_geometry.minute_to_y(self._press_position[1])
            )
            view.overlays.rubber_band = QRect(corner, self._pointer).normalized()
            self.controller.select_area(self._press_position, (column_index, minute))

    def _auto_scroll(self) -> None:
        """Scroll while the pointer is near the top or bottom edge during a drag."""
        geometry, y = self.view.grid_geometry, self._pointer.y()
        overshoot = min(y - geometry.body_rect.top() - geometry.line_height, 0) + max(
            y - geometry.body_rect.bottom() + geometry.line_height, 0
        )
        if overshoot:
            self.view.verticalScrollBar().setValue(geometry.scroll_y + max(min(overshoot, 40), -40))
            self._update_drag()

    def _handle_release(self) -> None:
        view, press_point = self.view, self._press_point
        self._press_point, view.overlays.rubber_band = None, None
        self._auto_scroll_timer.stop()
        if press_point is None:
            return
        if self._is_dragging:
            self.controller.finish_drag()
            view.viewport().update()
            return
        column_index, minute, slot = view.hit_test(press_point)
        ids = {airing.id for airing in slot.airings} if slot else set()
        if self._modifiers & _SHIFT:
            self.controller.extend_selection(column_index, minute)
        else:
            view.set_cursor_position(
                column_index,
                minute,
                sorted(
                    ids
                    ^ set(self.app_state.selection.airing_ids if self._modifiers & _CTRL else ())
                ),
            )

    def _handle_drop_event(self, event: QDropEvent) -> None:
        """Handle drag and drop of a catalogue title.

        Other data, such as files, propagates to the window.
        """
        view = self.view
        if not event.mimeData().hasFormat(TITLE_MIME):
            event.ignore()
            return
        self._pointer = event.position().toPoint()
        if view.drag_state is None or view.drag_state.mode != "title":
            view.set_drag_state(None)
            self.controller.begin_interaction(keep_gain_overlay=True)
            title = bytes(event.mimeData().data(TITLE_MIME).data()).decode(errors="replace")
            view.set_drag_state(DragState("title", *self._get_target_position(), title=title))
            self._auto_scroll_timer.start()
        self._update_drag()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if not isinstance(event, QDragMoveEvent):
            self._auto_scroll_timer.stop()
            view.setFocus()
            # Deferred: an overlap menu opened now would treat the drag's button release as a click.
            QTimer.singleShot(0, self, self.controller.finish_drag)
