"""Runs backtests as jobs, and caches the latest result in the open workspace."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from daypart.core.errors import DaypartError
from daypart.core.forecast.evaluation.metrics import BacktestResult
from daypart.core.services.backtest_record import BacktestRecord, decode_backtest_record
from daypart.core.services.training import backtest_project, compute_input_hash
from daypart.core.view_models.backtest_view import BacktestViewModel, build_backtest_view
from daypart.core.workspace import Workspace
from daypart.ui.state.app_state import AppState

_JOB_NAME = "Backtesting"
_CACHE_KEY = "backtest"


class BacktestController(QObject):
    changed = Signal()
    """Emitted when a backtest starts or ends."""

    def __init__(self, app_state: AppState, parent: QObject) -> None:
        super().__init__(parent)
        self._app_state = app_state
        self._record: BacktestRecord | None = None
        self._record_workspace: Workspace | None = None

    def build_view(self, horizon: int) -> BacktestViewModel:
        """Return the page's content at `horizon` weeks ahead."""
        is_running = self._app_state.jobs.is_running(_JOB_NAME)
        return build_backtest_view(
            self._app_state.project, self.get_record(), horizon, is_running=is_running
        )

    def start_backtest(self, week_count: int) -> None:
        project = self._app_state.project
        self._app_state.jobs.start_job(
            _JOB_NAME,
            backtest_project,
            project,
            week_count,
            on_done=partial(self._store_result, compute_input_hash(project)),
            on_end=self.changed.emit,
        )
        self.changed.emit()

    def get_record(self) -> BacktestRecord | None:
        """Return the open workspace's latest backtest, reading its cache on first use."""
        workspace = self._app_state.workspace
        if workspace is not self._record_workspace:
            cached = workspace.load_derived(_CACHE_KEY)
            self._record = decode_backtest_record(*cached) if cached else None
            self._record_workspace = workspace
        return self._record

    def _store_result(self, input_hash: str, result: BacktestResult) -> None:
        workspace = self._record_workspace = self._app_state.workspace
        self._record = BacktestRecord(input_hash, result)
        self.changed.emit()
        try:
            workspace.save_derived(_CACHE_KEY, input_hash, result.to_bytes())
        except DaypartError as error:
            self._app_state.report_error(error)
