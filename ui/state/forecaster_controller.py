"""Keeps `AppState.forecaster` current by loading the cached model or tuning a new one."""

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.services import training
from daypart.core.services.forecaster_cache import get_forecaster_cache_key
from daypart.ui.state.topics import Topic

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster
    from daypart.ui.state.app_state import AppState

TUNING_JOB = "Tuning"
_LOADING_JOB = "Loading the tuned model"
_TUNING_DELAY_MS = 250
"""The edit that starts a tuning is painted first, and a quick series of them starts only one."""
_LOGGER = logging.getLogger(__name__)


class ForecasterController(QObject):
    tuning_progressed = Signal(object)
    """Emitted with each `Progress` of the tuning job."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self._app_state, self._jobs = app_state, app_state.jobs
        # The hash of the training inputs of the current or pending forecaster, or "" if none.
        self._input_hash = (
            training.compute_input_hash(app_state.project) if app_state.forecaster else ""
        )

    def reset(self) -> None:
        """Drop the forecaster, without emitting changes."""
        self._app_state.forecaster, self._input_hash = None, ""

    def update_after_edit(self, previous_project: Project) -> set[Topic]:
        """Drop the forecaster if an edit changed its target, and return the changed topics."""
        project, compute_hash = self._app_state.project, training.compute_target_hash
        if compute_hash(project) != compute_hash(previous_project):
            self.reset()
            return {Topic.FORECASTER}
        return set()

    def load_cached_forecaster(self) -> None:
        """Load the model cached in the project file, and tune if it is missing or stale."""
        project = self._app_state.project
        cached = self._app_state.workspace.load_derived(get_forecaster_cache_key(project))
        if cached and cached[0].startswith(training.compute_target_hash(project)):
            self._jobs.discard_job(TUNING_JOB)
            self._input_hash, model = cached
            self._load_model(model, self._on_cache_loaded)
        else:
            self.tune_if_stale()
            if not self._jobs.active_jobs:
                self._jobs.prestart_worker()

    def start_tuning(self, *, from_scratch: bool = False) -> None:
        """Tune from the current forecaster; `from_scratch` resets its knowledge base first."""
        project, warm_start = self._app_state.project, self._app_state.forecaster
        if not project.channel.name or not project.get_batches("history"):
            self._app_state.report_error(
                DaypartError("There is nothing to tune on yet. Import past ratings first.")
            )
            return
        if warm_start and from_scratch:
            warm_start = training.reset_knowledge_base(warm_start, project)
        self._start_job(training.train_project_forecaster, warm_start, self._set_forecaster)

    def tune_if_stale(self) -> None:
        """Tune if a training input has changed. New ratings need only the much faster update."""
        project, forecaster = self._app_state.project, self._app_state.forecaster
        if not project.get_batches("history"):
            self._jobs.discard_job(TUNING_JOB)
            self._jobs.discard_job(_LOADING_JOB)
            self._input_hash = ""
        elif (input_hash := training.compute_input_hash(project)) != self._input_hash:
            if (
                forecaster
                and training.is_ratings_change(self._input_hash, input_hash)
                and not self._jobs.is_running(TUNING_JOB)
            ):
                self._start_job(training.update_project_forecaster, forecaster, self._on_updated)
            else:
                self.start_tuning()

    def _start_job(
        self,
        function: Callable[..., bytes],
        forecaster: Forecaster | None,
        on_loaded: Callable[[Forecaster | None], None],
    ) -> None:
        project = self._app_state.project
        self._input_hash = training.compute_input_hash(project)
        _LOGGER.info("Tuning started: input_hash=%s", self._input_hash)
        self._jobs.discard_job(_LOADING_JOB)
        self._jobs.start_job(
            TUNING_JOB,
            function,
            project,
            forecaster,
            on_done=partial(self._on_tuned, on_loaded),
            on_progress=self.tuning_progressed.emit,
            delay_ms=_TUNING_DELAY_MS,
        )

    def _on_updated(self, forecaster: Forecaster | None) -> None:
        self._set_forecaster(forecaster)
        if forecaster and forecaster.needs_retraining:
            self.start_tuning()

    def _on_cache_loaded(self, forecaster: Forecaster | None) -> None:
        self._set_forecaster(forecaster)
        if forecaster is None:
            self._input_hash = ""
        self.tune_if_stale()
        _LOGGER.info("Cached forecaster loaded: valid=%s", forecaster is not None)
        self._jobs.prestart_worker()

    def _on_tuned(self, on_loaded: Callable[[Forecaster | None], None], model: bytes) -> None:
        key, input_hash = get_forecaster_cache_key(self._app_state.project), self._input_hash
        try:
            self._app_state.workspace.save_derived(key, input_hash, model)
        except DaypartError as error:
            self._app_state.report_error(error)
        self._load_model(model, on_loaded)

    def _load_model(self, model: bytes, on_loaded: Callable[[Forecaster | None], None]) -> None:
        self._jobs.start_job(
            _LOADING_JOB,
            training.load_forecaster,
            model,
            self._app_state.project,
            self._app_state.selection.week,
            on_done=on_loaded,
            in_process=True,
        )

    def _set_forecaster(self, forecaster: Forecaster | None) -> None:
        self._app_state.forecaster = forecaster
        self._app_state.emit_changes({Topic.FORECASTER})
