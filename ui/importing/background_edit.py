"""Computes an edit of the project's imports in background jobs, and applies it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from daypart.core.job import JobContext
from daypart.core.project.project import Project
from daypart.core.project.value_sharing import share_equal_values
from daypart.core.reports.new_ratings import find_new_days, keep_projections
from daypart.core.reports.overnights import build_overnights
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.storage.app_directories import find_unused_project_path
from daypart.core.view_models.cache_warming import warm_view_caches
from daypart.core.view_models.import_changes import ImportChange, list_import_changes
from daypart.core.workspace import UndoStep, Workspace, encode_undo_step
from daypart.ui.state.app_state import AppState
from daypart.ui.state.dialog_guard import DialogGuard
from daypart.ui.state.workspace_opening import start_opening_workspace


@dataclass(frozen=True)
class ImportEdit:
    """A worker process computes the project, and then a thread prepares the window for it."""

    app_state: AppState
    job_label: str
    undo_label: str
    compute_project: Callable[..., Project]
    adds_files: bool = False
    """If true, the project is backed up first, and keeps its projections of newly rated weeks."""
    on_done: Callable[[Project, Project], object] = lambda before, after: None
    """Receives the project before and after. They are one object if the edit changes nothing."""
    on_end: Callable[[], object] | None = None
    _dialog_guard: DialogGuard = field(default_factory=DialogGuard, init=False)

    def start_jobs(self) -> None:
        """Apply the edit, and announce its changes. It restarts if the project changes."""
        before = self.app_state.project
        self.app_state.jobs.start_job(
            self.job_label,
            self.compute_project,
            before,
            on_done=partial(self._start_preparation, before),
            on_end=self.on_end,
        )

    def _start_preparation(self, before: Project, after: Project) -> None:
        app_state = self.app_state
        if before.channel.simulated and not after.channel.simulated:
            self._open_as_new_project(after)
            return
        app_state.jobs.start_job(
            self.job_label,
            self._prepare_project,
            *(before, after, app_state.workspace, app_state.week_forecast),
            on_done=lambda result: self._apply_or_retry(*result),
            on_end=self.on_end,
            in_process=True,
            may_deliver=self._dialog_guard.is_clear,
        )

    def _prepare_project(
        self,
        before: Project,
        after: Project,
        workspace: Workspace,
        shown: WeekForecast,
        *,
        job: JobContext,
    ) -> tuple[UndoStep, list[ImportChange]]:
        after = share_equal_values(after, before)
        if after == before:
            return UndoStep(self.undo_label, before, before), []
        if self.adds_files:
            workspace.create_backup("before import")
            after = keep_projections(before, after, shown.forecaster)
            if new_days := find_new_days(before, after):
                # The Ratings tab opens on these days, and finds their slot model cached.
                build_overnights(after, new_days)
        warm_view_caches(after, shown, job)
        return encode_undo_step(self.undo_label, before, after), list_import_changes(before, after)

    def _apply_or_retry(self, step: UndoStep, changes: list[ImportChange]) -> None:
        app_state, before, after = self.app_state, step.before, step.after
        if app_state.project is not before:
            self.start_jobs()
            return
        app_state.apply_step(step)
        if app_state.project is after:
            self.on_done(before, after)
            if after is not before:
                app_state.import_applied.emit(changes)

    def _open_as_new_project(self, project: Project) -> None:
        """Keep real data out of the demo's file."""
        app_state, path = self.app_state, find_unused_project_path(project.channel.name)

        def announce_project() -> None:
            self.on_done(Project(), project)
            app_state.show_status(f"Your data started a project of its own, saved as {path}")
            app_state.import_applied.emit(list_import_changes(Project(), project))

        load_workspace = partial(Workspace.create_file, path, project)
        start_opening_workspace(
            app_state, load_workspace, announce_project, self.job_label, self.on_end
        )
