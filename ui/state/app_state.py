"""The state that all views share: the open project, its week forecast and the edit entry points."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.reports.aired_week import AiredWeek
from daypart.core.schedule.plan import Plan
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.workspace import ChangedFields, UndoStep, Workspace
from daypart.ui.state.background_edits import BackgroundEditQueue
from daypart.ui.state.forecaster_controller import ForecasterController
from daypart.ui.state.job_runner import JobRunner
from daypart.ui.state.planning_controller import PlanningController
from daypart.ui.state.selection import Selection
from daypart.ui.state.subscription import Subscription
from daypart.ui.state.topics import TRAINING_TOPICS, Topic

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster

_DEFERRAL_MS = 50
"""Time without a change after which the deferred views follow a new week forecast."""
_WEEK_FORECAST_INPUTS = {
    Topic.CHANNEL,
    Topic.IMPORTS,
    Topic.CATALOGUE,
    Topic.SCENARIOS,
    Topic.SCENARIO,
    Topic.RULES,
    Topic.EXPERT_SETTINGS,
    Topic.EDIT_ARCHIVES,
    Topic.CONFIRMED_SLOTS,
    Topic.PUBLICATIONS,
    Topic.COMPETITOR_EDITS,
    Topic.ESTIMATES,
    Topic.OTHER_CHANNELS,
    Topic.WEEK,
    Topic.FORECASTER,
}


class AppState(QObject):
    changed = Signal(object)
    """Emitted with the frozenset of `Topic` members that changed."""
    _deferred_changed = Signal(object)
    cursor_moved = Signal(object)
    """Emitted with the `datetime` at the grid's pointer or keyboard cursor, or None."""
    preview_changed = Signal(object)
    """Emitted with the `Plan` of an uncommitted edit, or None when the preview ends."""
    import_applied = Signal(object)
    """Emitted with the list of `ImportChange`, after an import is added, enabled or disabled."""
    ratings_requested = Signal(object)
    """Emitted with a link from `ratings_links`, to open the Ratings tab there."""
    status_posted = Signal(str)
    error_reported = Signal(str)

    def __init__(
        self, workspace: Workspace, jobs: JobRunner, forecaster: Forecaster | None = None
    ) -> None:
        super().__init__()
        self.workspace, self.jobs, self.forecaster = workspace, jobs, forecaster
        self._deferred_topics = frozenset[Topic]()
        self._deferral_timer = QTimer(self, singleShot=True, interval=_DEFERRAL_MS)
        self._deferral_timer.timeout.connect(self.refresh_deferred_views)
        self.selection = Selection(self)
        self.forecaster_controller = ForecasterController(self)
        self.planning_controller = PlanningController(self)
        self.background_edits = BackgroundEditQueue(self)
        self._create_week_models()
        jobs.failed.connect(self.report_error)

    @property
    def project(self) -> Project:
        return self.workspace.project

    def open_workspace(self, workspace: Workspace) -> None:
        """Close the current workspace and switch to `workspace`."""
        self.background_edits.save_pending_edits()
        self.jobs.discard_all_jobs()
        self.workspace.close()
        self.workspace = workspace
        self.selection.reset()
        self.forecaster_controller.reset()
        self.emit_changes(set(Topic) - {Topic.THEME})
        self.forecaster_controller.load_cached_forecaster()

    def subscribe(
        self,
        widget: QWidget,
        topics: Iterable[Topic],
        refresh: Callable[[], object],
        *,
        is_deferred: bool = False,
    ) -> None:
        """Call `refresh` when `widget` is first shown, and after each change to one of `topics`.

        If `is_deferred`, an edit reaches the screen first, and `refresh` follows it.
        """
        signal = self._deferred_changed if is_deferred else self.changed
        signal.connect(Subscription(widget, frozenset(topics), refresh).handle_changes)

    def emit_changes(self, topics: Iterable[Topic]) -> None:
        """Notify subscribers, first recreating the week's models if one of their inputs changed."""
        changes = frozenset(topics)
        if changes & _WEEK_FORECAST_INPUTS:
            self._create_week_models()
            changes |= {Topic.WEEK_FORECAST}
        if not changes:
            return
        self._deferred_topics |= changes
        self.changed.emit(changes)
        if Topic.WEEK_FORECAST in self._deferred_topics:
            self._deferral_timer.start()
        else:
            self.refresh_deferred_views()

    def refresh_deferred_views(self) -> None:
        self._deferral_timer.stop()
        changes, self._deferred_topics = self._deferred_topics, frozenset()
        self._deferred_changed.emit(changes)

    def apply_edit(self, undo_label: str, project: Project) -> None:
        """Save `project` as one undo step. If saving fails, report it and change nothing."""
        self._run_workspace_operation(partial(self.workspace.apply_edit, undo_label, project))

    def apply_step(self, step: UndoStep) -> None:
        """Like `apply_edit`, for a step from `encode_undo_step`."""
        self._run_workspace_operation(partial(self.workspace.apply_step, step))

    def apply_plan_edit(self, undo_label: str, plan: Plan) -> None:
        self.apply_edit(undo_label, self.project.replace_plan(plan))

    def undo_edit(self) -> None:
        if not self.background_edits.cancel_latest_edit():
            self._run_workspace_operation(self.workspace.undo_edit)

    def redo_edit(self) -> None:
        self._run_workspace_operation(self.workspace.redo_edit)

    def show_status(self, text: str) -> None:
        self.status_posted.emit(text)

    def report_error(self, error: BaseException) -> None:
        """Display a `DaypartError`'s message. Log any other `error` as a bug, and summarise it."""
        if isinstance(error, DaypartError):
            self.error_reported.emit(str(error))
            return
        logging.getLogger(__name__).error("Unexpected error", exc_info=error)
        cause = (str(error).strip().splitlines() or [type(error).__name__])[-1]
        self.error_reported.emit(
            f"Something went wrong: {cause}\n\nYour work is saved. Help ▸ Show Log has the details."
        )

    def _create_week_models(self) -> None:
        project = self.project
        self.week_forecast = create_week_forecast(project, self.forecaster, self.selection.week)
        self.aired_week = AiredWeek(project, self.week_forecast.week)

    def _run_workspace_operation(self, operation: Callable[[], ChangedFields]) -> None:
        previous_project = self.project
        try:
            changes = set(map(Topic, operation()))
        except DaypartError as error:
            self.report_error(error)
            return
        changes |= self.selection.update_after_edit(previous_project, changes)
        changes |= self.forecaster_controller.update_after_edit(previous_project)
        self.emit_changes(changes)
        if self.project.channel.name in previous_project.other_channels:
            self.forecaster_controller.load_cached_forecaster()
        elif changes & TRAINING_TOPICS:
            self.forecaster_controller.tune_if_stale()
