"""Enter and F2 in lists and tables on macOS, where Qt binds neither as it does elsewhere."""

import sys

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QWidget


class ItemViewKeyFilter(QObject):
    """F2 edits an editable cell, and Enter activates any other."""

    def watch_focus(self, previous: QWidget | None, focused: QWidget | None) -> None:
        if isinstance(focused, QAbstractItemView):
            focused.installEventFilter(self)

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.KeyPress
            and isinstance(event, QKeyEvent)
            and isinstance(view, QAbstractItemView)
            and view.state() != view.State.EditingState
            and (index := view.currentIndex()).isValid()
        ):
            is_editable = (
                Qt.ItemFlag.ItemIsEditable in index.flags()
                and view.EditTrigger.EditKeyPressed in view.editTriggers()
            )
            if event.key() == Qt.Key.Key_F2 and is_editable:
                view.edit(index)
                return True
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not is_editable:
                view.activated.emit(index)
        return False


def install_item_view_keys(application: QApplication) -> None:
    if sys.platform == "darwin":
        application.focusChanged.connect(ItemViewKeyFilter(application).watch_focus)
