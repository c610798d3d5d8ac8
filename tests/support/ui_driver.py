"""Drives the UI through mouse, key and drop events only, as a user does."""

from datetime import time

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu

LEFT_BUTTON, NO_MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def _get_key_receiver():
    widget = QApplication.activePopupWidget() or QApplication.focusWidget()
    assert widget, "nothing has the focus"
    return widget


def press_keys(*shortcuts):
    """Send shortcuts, such as "Ctrl+L", to the open popup or the focused widget."""
    for shortcut in shortcuts:
        combination = QKeySequence(shortcut)[0]
        QTest.keyClick(_get_key_receiver(), combination.key(), combination.keyboardModifiers())
        QApplication.processEvents()


def type_text(text):
    """Type text in any script, which `QTest.keyClicks` cannot."""
    for character in text:
        QApplication.sendEvent(
            _get_key_receiver(), QKeyEvent(QEvent.Type.KeyPress, 0, NO_MODIFIER, character)
        )


def click_widget(widget, point=None, modifiers=NO_MODIFIER):
    QTest.mouseClick(widget, LEFT_BUTTON, modifiers, point or widget.rect().center())
    QApplication.processEvents()


def get_open_dialog():
    """Return the only visible dialog, after waiting for it to become active."""
    (open_dialog,) = (
        widget
        for widget in QApplication.topLevelWidgets()
        if isinstance(widget, QDialog) and widget.isVisible()
    )
    assert QTest.qWaitForWindowActive(open_dialog)
    return open_dialog


def activate_window(widget):
    """Activate the window of `widget`, as a window manager does after a dialog closes."""
    widget.activateWindow()
    assert QTest.qWaitForWindowActive(widget.window())


def get_menu_actions():
    """Return the open menu's actions by text, without mnemonics or the text after a tab."""
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    return {a.text().partition("\t")[0].replace("&", ""): a for a in menu.actions() if a.text()}


def click_menu_item(prefix):
    """Click the item of the open menu whose text starts with `prefix`."""
    (menu_action,) = (
        action for text, action in get_menu_actions().items() if text.startswith(prefix)
    )
    menu = QApplication.activePopupWidget()
    click_widget(menu, menu.actionGeometry(menu_action).center())


def drag_over(widget, mime_data, point):
    """Send drag enter and drag move events with `mime_data` to `widget`."""
    for event_class in (QDragEnterEvent, QDragMoveEvent):
        QApplication.sendEvent(
            widget,
            event_class(
                QPointF(point), Qt.DropAction.CopyAction, mime_data, LEFT_BUTTON, NO_MODIFIER
            ),
        )
    QApplication.processEvents()


def drop_on(widget, mime_data, point):
    event = QDropEvent(
        QPointF(point), Qt.DropAction.CopyAction, mime_data, LEFT_BUTTON, NO_MODIFIER
    )
    QApplication.sendEvent(widget, event)
    QApplication.processEvents()


class GridDriver:
    """Drives a `GridPane`. A position is a column index and a clock time, such as `(4,
    "21:00")`.
    """

    def __init__(self, pane):
        self.pane, self.view, self.app_state = pane, pane.view, pane.view.app_state
        self.viewport = pane.view.viewport()

    def get_point(self, column_index, clock_time):
        parsed_time = time.fromisoformat(clock_time)
        minute = self.app_state.project.channel.clock.wrap_minute(
            parsed_time.hour * 60 + parsed_time.minute
        )
        self.view.scroll_into_view(column_index, minute - 45, minute + 45)
        geometry = self.view.grid_geometry
        return QPoint(
            geometry.column_to_x(column_index) + round(geometry.column_width / 2),
            geometry.minute_to_y(minute) + 1,
        )

    def click_cell(self, column_index, clock_time, modifiers=NO_MODIFIER):
        self.view.setFocus()
        click_widget(self.viewport, self.get_point(column_index, clock_time), modifiers)

    def start_drag(self, start, end, modifiers=NO_MODIFIER):
        """Press the left button at `start` and move to `end` without releasing it."""
        QTest.mousePress(self.viewport, LEFT_BUTTON, modifiers, self.get_point(*start))
        self._drag_point, self._drag_modifiers = self.get_point(*end), modifiers
        position = QPointF(self._drag_point)
        move_event = QMouseEvent(
            QEvent.Type.MouseMove,
            position,
            position,
            Qt.MouseButton.NoButton,
            LEFT_BUTTON,
            modifiers,
        )
        QApplication.sendEvent(self.viewport, move_event)
        QApplication.processEvents()

    def release_mouse(self):
        QTest.mouseRelease(self.viewport, LEFT_BUTTON, self._drag_modifiers, self._drag_point)
        QApplication.processEvents()

    def drag_and_drop(self, start, end, modifiers=NO_MODIFIER):
        self.start_drag(start, end, modifiers)
        self.release_mouse()

    def get_block_labels(self, column_index):
        """Return the column's blocks, formatted as "20:00 Harbour 16"."""
        airings = (
            slot.typical_airing
            for slot in self.view.model.columns[column_index].timetable_column.slots
        )
        return [f"{a.start:%H:%M} {a.label} {a.episode or ''}".strip() for a in airings]

    def get_tooltip(self, column_index, clock_time):
        return self.view.get_tooltip_text(self.get_point(column_index, clock_time))

    @property
    def selected_times(self):
        return [f"{airing.start:%a %H:%M}" for airing in self.app_state.selection.airings]

    @property
    def undo_name(self):
        """Name of the latest undo step, or empty if there is none."""
        return self.app_state.workspace.undo_label
