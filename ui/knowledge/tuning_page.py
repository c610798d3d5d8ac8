"""The Tuning page: the loss curve, holdout errors, and cells tuned outside their prior range."""

from collections.abc import Callable, Sequence
from functools import partial

import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from daypart.core.fuzzy.editing.matrix_cells import MatrixCell, find_disagreements
from daypart.core.fuzzy.tuning.fit import LossHistory
from daypart.core.fuzzy.tuning.holdout_validation import HoldoutResult
from daypart.core.job import Progress
from daypart.core.services.knowledge_base import validate_knowledge_base
from daypart.core.services.training import compute_input_hash
from daypart.core.text import format_count
from daypart.core.view_models.knowledge_summary import (
    describe_data_sources,
    describe_holdout_result,
)
from daypart.ui.knowledge.controller import KNOWLEDGE_BASE_TOPICS, KnowledgeBaseController
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.queries.query_stack import QueryStack
from daypart.ui.state.app_state import AppState
from daypart.ui.state.forecaster_controller import TUNING_JOB
from daypart.ui.state.topics import TRAINING_TOPICS
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox, set_content_widget
from daypart.ui.widgets.plot import ThemedPlot
from daypart.ui.widgets.table import SingleSelectionTable, SortableTable, TableColumn

_DISAGREEMENT_COLUMNS = (
    TableColumn("Matrix", lambda cell: cell.parameter.part),
    TableColumn("The expert says", lambda cell: cell.prior_sentence, stretch=True),
    TableColumn("Range", lambda cell: cell.range_label),
    TableColumn("Tuned", lambda cell: cell.tuned, "{:.2f}".format),
    TableColumn("Off by", lambda cell: cell.range_deviation, "{:+.2f}".format),
)


class TuningPage(QWidget):
    def __init__(self, app_state: AppState, show_cell: Callable[[MatrixCell], None]) -> None:
        super().__init__()
        self._show_cell = show_cell
        self._app_state, self._controller = app_state, KnowledgeBaseController(app_state)
        self._live_losses: Sequence[float] = ()
        self.continue_button = create_button(
            "&Tune Further", app_state.forecaster_controller.start_tuning, "tune-variant"
        )
        self.restart_button = create_button(
            "Tune &Afresh", partial(app_state.forecaster_controller.start_tuning, from_scratch=True)
        )
        self.restart_button.setToolTip(
            "Start from the expert's matrices. The same data give the same model."
        )
        self.stop_button = create_button("&Stop", partial(app_state.jobs.stop_job, TUNING_JOB))
        self.stop_button.setToolTip("Stop, and keep the best so far")
        self.status_label = create_label(muted=True)
        self.plot = ThemedPlot("Convergence", "Step", "Loss")
        self.plot.setLogMode(y=True)
        self.curve = self.plot.plot()
        self.sources_label = create_label(wrap=True)

        self.query = BackgroundQuery(
            app_state, "Testing on held-out weeks", validate_knowledge_base
        )
        self.error_table = SortableTable("Errors on held-out weeks")
        self.summary_label = create_label(wrap=True, muted=True)
        validation_panel = create_vbox(
            self.summary_label, self.error_table, stretch=self.error_table
        )
        self.query_stack = QueryStack(
            app_state,
            self.query,
            validation_panel,
            self._request_validation,
            "Nothing to hold out yet",
            topics=TRAINING_TOPICS,
        )
        self.query_stack.ready.connect(self._show_errors)
        self.disagreement_label = create_label(bold=True)
        self.disagreement_table = SingleSelectionTable(
            "Disagreements", lambda cell: cell.parameter, columns=_DISAGREEMENT_COLUMNS
        )
        self.disagreement_table.activated.connect(self._show_selected_cell)
        self.show_cell_button = create_button("Show in &Matrix", self._show_selected_cell)

        toolbar = create_hbox(
            self.continue_button, self.restart_button, self.stop_button, None, self.status_label
        )
        left = create_vbox(toolbar, self.plot, self.sources_label, stretch=self.plot)
        errors = create_vbox(
            create_label("Error on held-out weeks", bold=True),
            self.query_stack,
            stretch=self.query_stack,
        )
        disagreement_panel = create_vbox(
            create_hbox(self.disagreement_label, None, self.show_cell_button),
            self.disagreement_table,
            stretch=self.disagreement_table,
        )
        set_content_widget(
            self,
            create_splitter(
                {left: 4, create_splitter({errors: 2, disagreement_panel: 3}, vertical=True): 5}
            ),
            8,
        )
        app_state.subscribe(self, KNOWLEDGE_BASE_TOPICS, self._refresh_page)
        app_state.forecaster_controller.tuning_progressed.connect(self._show_progress)
        app_state.jobs.changed.connect(self._update_controls)

    def _refresh_page(self) -> None:
        knowledge_base = self._controller.knowledge_base
        self._live_losses = ()
        cells = find_disagreements(knowledge_base, self._controller.expert_settings)
        self.disagreement_table.set_rows(cells)
        self.show_cell_button.setEnabled(bool(cells))
        self.disagreement_label.setText(
            f"Where the data disagree with the expert: {format_count(len(cells), 'cell')}"
        )
        self.sources_label.setText(describe_data_sources(knowledge_base))
        self._draw_losses()

    def _show_progress(self, progress: Progress) -> None:
        if isinstance(progress.partial_result, LossHistory):
            self._live_losses = progress.partial_result.losses
            if self.isVisible():
                self._draw_losses()

    @property
    def _losses(self) -> Sequence[float]:
        return self._live_losses or self._controller.knowledge_base.losses

    def _draw_losses(self) -> None:
        losses, pen = self._losses, pg.mkPen(theme.get_current_theme().accent, width=2)
        self.curve.setData([max(loss, 1e-6) for loss in losses], pen=pen)
        self._update_controls()

    def _update_controls(self) -> None:
        task = self._app_state.jobs.active_jobs.get(TUNING_JOB)
        self.stop_button.setEnabled(task is not None and not task.stop_requested)
        self.continue_button.setEnabled(task is None)
        self.restart_button.setEnabled(task is None)
        if task:
            self.status_label.setText(f"{task.progress.text or 'Starting'}…")
        elif losses := self._losses:
            self.status_label.setText(f"Loss {losses[0]:.3f} → {losses[-1]:.3f}")
        else:
            self.status_label.setText("Not tuned yet")

    def _request_validation(self) -> None:
        project = self._app_state.project
        if project.get_batches("history"):
            self.query.request_result(
                (compute_input_hash(project), project.expert_settings.pins), project
            )
        else:
            self.query.set_missing_data("Import at least two weeks of past ratings.")

    def _show_errors(self) -> None:
        result: HoldoutResult = self.query.result
        project = self._app_state.project
        channel = project.channel

        def format_rmse(error: float) -> str:
            return f"{error:,.{channel.decimals + 1}f}"

        pin_column = TableColumn("With pins", lambda errors: errors.pinned_rmse, format_rmse)
        columns = [
            TableColumn("Days", lambda errors: errors.day_type, stretch=True),
            TableColumn("Airings", lambda errors: errors.airing_count, "{:,}".format),
            TableColumn("Fuzzy estimate", lambda errors: errors.tuned_rmse, format_rmse),
            *([pin_column] if project.expert_settings.pins else []),
            TableColumn("Channel's mean", lambda errors: errors.channel_mean_rmse, format_rmse),
            TableColumn(
                "4-week slot average", lambda errors: errors.slot_average_rmse, format_rmse
            ),
        ]
        self.error_table.set_rows(result.errors, columns)
        self.summary_label.setText(describe_holdout_result(result, channel))

    def _show_selected_cell(self) -> None:
        if matrix_cell := self.disagreement_table.current_row:
            self._show_cell(matrix_cell)
