"""Edits that are too slow for the UI thread, because they or the views must reread the history."""

__lazy_modules__ = ["daypart.core.view_models.cache_warming"]

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from daypart.core.errors import DaypartError
from daypart.core.job import JobContext
from daypart.core.project.channel_edits import edit_own_channel
from daypart.core.project.project import Project
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.cache_warming import warm_view_caches
from daypart.core.workspace import UndoStep, encode_undo_step
from daypart.ui.state.dialog_guard import DialogGuard

if TYPE_CHECKING:
    from daypart.ui.state.app_state import AppState


@dataclass(frozen=True)
class _PendingEdit:
    undo_label: str
    edit_project: Callable[[Project], Project]
    on_applied: Callable[[], object]


class BackgroundEditQueue(QObject):
    """Computes edits in a thread, one at a time, and applies them in order.

    Unlike a worker process, a thread shares the project's caches and its unchanged values.
    """

    edit_ended = Signal()
    """Emitted when an edit fails, is cancelled, or is about to be applied."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self._app_state = app_state
        self._pending_edits = deque[_PendingEdit]()
        self._running_edit: _PendingEdit | None = None
        self._dialog_guard = DialogGuard()
        self._latest_project: Project | None = None
        """While it is the current project, no edit is more recent than the pending ones."""

    def submit_edit(
        self,
        undo_label: str,
        edit_project: Callable[[Project], Project],
        on_applied: Callable[[], object] = lambda: None,
    ) -> None:
        """Apply `edit_project`, which is called again if the project changes in the meantime."""
        self._latest_project, self._dialog_guard = self._app_state.project, DialogGuard()
        self._pending_edits.append(_PendingEdit(undo_label, edit_project, on_applied))
        self._start_next_edit()

    def submit_channel_edit(
        self, undo_label: str, edit_project: Callable[[Project], Project]
    ) -> None:
        """Like `submit_edit`, for the channel that is shown now, even if another is by then."""
        name = self._app_state.project.channel.name
        self.submit_edit(undo_label, partial(edit_own_channel, name=name, edit=edit_project))

    def cancel_latest_edit(self) -> bool:
        """Cancel the user's most recent edit if it is not applied yet. Return whether it was."""
        edit = self._pending_edits[-1] if self._pending_edits else self._running_edit
        if edit is None or self._app_state.project is not self._latest_project:
            return False
        if self._pending_edits:
            self._pending_edits.pop()
        else:
            self._app_state.jobs.discard_job(edit.undo_label)
        self._app_state.show_status(f"{edit.undo_label} was cancelled.")
        return True

    def save_pending_edits(self) -> None:
        """Write the unapplied edits to the workspace, which is about to close. No view is told."""
        if edit := self._running_edit:
            self._pending_edits.appendleft(edit)
            self._app_state.jobs.discard_job(edit.undo_label)
        workspace = self._app_state.workspace
        while self._pending_edits:
            edit = self._pending_edits.popleft()
            try:
                workspace.apply_edit(edit.undo_label, edit.edit_project(workspace.project))
            except DaypartError as error:
                self._app_state.report_error(error)

    def _start_next_edit(self) -> None:
        if self._pending_edits and self._running_edit is None:
            edit = self._running_edit = self._pending_edits.popleft()
            self._app_state.jobs.start_job(
                edit.undo_label,
                _compute_edit,
                edit,
                self._app_state.project,
                self._app_state.week_forecast,
                on_done=partial(self._apply_or_retry, edit),
                on_end=self._on_job_ended,
                in_process=True,
                may_deliver=lambda: self._dialog_guard.is_clear(),
            )

    def _on_job_ended(self) -> None:
        self._running_edit = None
        self.edit_ended.emit()
        QTimer.singleShot(0, self, self._start_next_edit)

    def _apply_or_retry(self, edit: _PendingEdit, step: UndoStep) -> None:
        if self._app_state.project is not step.before:
            self._pending_edits.appendleft(edit)
            self._start_next_edit()
            return
        self._app_state.apply_step(step)
        self._latest_project = self._app_state.project
        if self._app_state.project is step.after:
            edit.on_applied()


def _compute_edit(
    edit: _PendingEdit, before: Project, shown: WeekForecast, *, job: JobContext
) -> UndoStep:
    after = edit.edit_project(before)
    warm_view_caches(after, shown, job)
    return encode_undo_step(edit.undo_label, before, after)
