"""A background computation whose result is cached until its inputs change."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from daypart.core.job import MissingData, run_query
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic

LIBRARY_TOPICS = frozenset({Topic.CATALOGUE, Topic.IMPORTS, Topic.ALIASES, Topic.FILE})
"""The topics that can invalidate a Library query."""


class BackgroundQuery(QObject):
    changed = Signal()

    def __init__(self, app_state: AppState, label: str, function: Callable[..., object]) -> None:
        super().__init__(app_state)
        self.setObjectName(label)
        self._jobs, self.label, self._function = app_state.jobs, label, function
        self._cache_key: object = None
        self.result: Any = None
        self.missing_data_message = ""

    @property
    def is_running(self) -> bool:
        return self._jobs.is_running(self.label)

    def request_result(self, cache_key: object, *inputs: object) -> None:
        """Run the function on `inputs`, unless it is running or has run for `cache_key`."""
        if cache_key == self._cache_key and (
            self.is_running or self.missing_data_message or self.result is not None
        ):
            return
        self._cache_key, self.result, self.missing_data_message = cache_key, None, ""
        self._jobs.start_job(
            self.label,
            run_query,
            self._function,
            *inputs,
            on_done=self._on_done,
            on_end=self._on_ended,
        )
        if self.is_running:
            self.changed.emit()

    def set_missing_data(self, message: str) -> None:
        """Discard any running job and report `message` instead of a result."""
        self._cache_key, self.result, self.missing_data_message = None, None, message
        self._jobs.discard_job(self.label)
        self.changed.emit()

    def _on_ended(self) -> None:
        self.changed.emit()

    def _on_done(self, outcome: object) -> None:
        if isinstance(outcome, MissingData):
            self.missing_data_message = outcome.text
        else:
            self.result = outcome
        self.changed.emit()
