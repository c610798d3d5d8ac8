"""Opens another project in a thread, while the window keeps showing the current one."""

__lazy_modules__ = ["daypart.core.view_models.cache_warming"]

from collections.abc import Callable
from contextlib import ExitStack
from threading import Lock

from daypart.core.job import JobContext
from daypart.core.view_models.cache_warming import warm_view_caches
from daypart.core.workspace import Workspace
from daypart.ui.state.app_state import AppState
from daypart.ui.state.dialog_guard import DialogGuard

_OPENING_LOCK = Lock()
"""A discarded job keeps its file locked until its thread ends, and the next may need that file."""


def start_opening_workspace(
    app_state: AppState,
    load_workspace: Callable[[], Workspace],
    on_opened: Callable[[], object] = lambda: None,
    job_label: str = "Opening the project",
    on_end: Callable[[], object] | None = None,
) -> None:
    """Switch to the result of `load_workspace` once its first screen can be drawn at once."""
    previous_workspace = app_state.workspace

    def prepare_workspace(*, job: JobContext) -> Workspace:
        with _OPENING_LOCK, ExitStack() as cleanup:
            workspace = load_workspace()
            cleanup.callback(workspace.close)
            previous_workspace.back_up_if_edited("on closing")
            warm_view_caches(workspace.project, None, job)
            job.raise_if_cancelled()
            cleanup.pop_all()
        return workspace

    def switch_workspace(workspace: Workspace) -> None:
        app_state.open_workspace(workspace)
        on_opened()

    app_state.jobs.start_job(
        job_label,
        prepare_workspace,
        on_done=switch_workspace,
        on_end=on_end,
        in_process=True,
        may_deliver=DialogGuard().is_clear,
    )
