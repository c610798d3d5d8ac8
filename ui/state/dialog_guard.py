"""Keeps a background job from changing the project under a dialog that has read it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget


class DialogGuard:
    """Create it when the user starts the job. The dialogs that are open then expect its result."""

    def __init__(self) -> None:
        self._earlier_dialogs = _find_open_dialogs()

    def is_clear(self) -> bool:
        """Return whether every modal dialog and popup that opened later has closed."""
        return _find_open_dialogs() <= self._earlier_dialogs


def _find_open_dialogs() -> set[QWidget]:
    return {
        widget
        for widget in QApplication.topLevelWidgets()
        if widget.isVisible() and (widget.isModal() or widget.windowType() == Qt.WindowType.Popup)
    }
