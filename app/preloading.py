"""Loads in threads what the user may need next, so that its first use does not wait."""

__lazy_modules__ = ["daypart.core.view_models.cache_warming"]

import gc
import importlib

from PySide6.QtCore import QTimer

from daypart.core.job import JobContext
from daypart.core.project.project import Project
from daypart.core.view_models.cache_warming import warm_later_caches
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic

_DELAY_MS = 1500
_ROOT_MODULES = ("daypart.ui.shell.grid_tab", "daypart.ui.shell.tabs", "daypart.ui.shell.menu_bar")
_HISTORY_TOPICS = frozenset({Topic.IMPORTS, Topic.CHANNEL, Topic.ALIASES})


def schedule_preloading(app_state: AppState) -> None:
    """Preload soon after start-up, and again after each change of history."""

    def start_job() -> None:
        app_state.jobs.start_job(
            "Preloading",
            _preload,
            app_state.project,
            on_done=lambda _: None,
            in_process=True,
            is_listed=False,
        )

    timer = QTimer(app_state, singleShot=True, interval=_DELAY_MS)
    timer.timeout.connect(start_job)
    app_state.changed.connect(lambda topics: topics & _HISTORY_TOPICS and timer.start())
    timer.start()


def _preload(project: Project, *, job: JobContext) -> None:
    """Import the lazily imported tabs and dialogs, and fill the caches of `project`."""
    module_names = list(_ROOT_MODULES)
    for module_name in module_names:
        job.raise_if_cancelled()
        lazy_names = getattr(importlib.import_module(module_name), "__lazy_modules__", ())
        # A module lives until exit, so the garbage collector need never scan it.
        gc.freeze()
        module_names.extend(
            name
            for name in lazy_names
            if name.startswith("daypart.ui.") and name not in module_names
        )
    warm_later_caches(project, job)
