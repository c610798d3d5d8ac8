"""Refreshes a widget when a subscribed topic changes, deferring the refresh while it is hidden."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from daypart.ui.state.topics import Topic


class Subscription(QObject):
    """Owned by its widget. It is initially stale, so the first show event triggers a refresh.

    It filters the widget's events only while it is stale, as each one costs a call into Python.
    """

    def __init__(
        self, widget: QWidget, topics: frozenset[Topic], refresh: Callable[[], object]
    ) -> None:
        super().__init__(widget)
        self._widget, self._topics, self._refresh = widget, topics, refresh
        widget.installEventFilter(self)

    def handle_changes(self, changes: frozenset[Topic]) -> None:
        if not changes & self._topics:
            return
        if self._widget.isVisible():
            self._refresh_widget()
        else:
            self._widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._refresh_widget()
        return False

    def _refresh_widget(self) -> None:
        self._widget.removeEventFilter(self)
        self._refresh()
