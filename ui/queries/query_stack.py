"""A widget that shows the status of a `BackgroundQuery` until it has a result."""

__lazy_modules__ = ["daypart.ui.importing.actions"]

from collections.abc import Callable, Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from daypart.ui.importing.actions import import_files
from daypart.ui.queries.background_query import LIBRARY_TOPICS, BackgroundQuery
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_button


class QueryStack(QStackedWidget):
    """Shows `content` when the query has a result, and a placeholder with its status until then."""

    ready = Signal()

    def __init__(
        self,
        app_state: AppState,
        query: BackgroundQuery,
        content: QWidget,
        request_result: Callable[[], object],
        heading: str,
        *,
        topics: Iterable[Topic] = LIBRARY_TOPICS,
        on_offer: bool = False,
    ) -> None:
        """`request_result` starts the query if it is stale.

        `heading` titles the missing-data message.
        """
        super().__init__()
        self._app_state, self._query, self._request_result = app_state, query, request_result
        self._heading, self._on_offer = heading, on_offer
        self.content = content
        self._displayed_result: object = None
        self.import_button = create_button(
            "Import Titles on Offer…" if on_offer else "Import…", self.open_import_dialog
        )
        self.restart_button = create_button("Start Again", request_result)
        self.placeholder = EmptyState("", "", self.import_button, self.restart_button)
        self.addWidget(self.placeholder)
        self.addWidget(content)
        query.changed.connect(self._update_page)
        app_state.subscribe(self, topics, self._refresh_query)

    def open_import_dialog(self) -> None:
        import_files(self._app_state, self, on_offer=self._on_offer)

    def _refresh_query(self) -> None:
        self._request_result()
        self._update_page()

    def _update_page(self) -> None:
        query = self._query
        self.import_button.setVisible(bool(query.missing_data_message))
        self.restart_button.setVisible(not query.missing_data_message and not query.is_running)
        if query.missing_data_message:
            self.placeholder.set_text(self._heading, query.missing_data_message)
        elif query.is_running:
            self.placeholder.set_text(f"{query.label}…", "You can carry on working meanwhile.")
        else:
            self.placeholder.set_text(f"{query.label} was stopped", "")
        self.setCurrentWidget(self.placeholder if query.result is None else self.content)
        if query.result is not self._displayed_result:
            self._displayed_result = query.result
            if query.result is not None:
                self.ready.emit()
