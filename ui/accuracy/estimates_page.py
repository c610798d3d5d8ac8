"""The Your Estimates page, which scores the user's estimates beside the model."""

from functools import partial
from operator import attrgetter

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from daypart.core.project.estimate_edits import replace_estimates
from daypart.core.services.estimate_scores import EstimateScore, score_estimates
from daypart.core.view_models.estimate_text import (
    describe_basis,
    format_score_status,
    format_scores_summary,
)
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_button, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn

_TOPICS = {
    *(Topic.ESTIMATES, Topic.IMPORTS, Topic.CHANNEL, Topic.ALIASES),
    *(Topic.SCENARIOS, Topic.SCENARIO, Topic.FORECAST_SNAPSHOTS),
}


class EstimatesPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.summary_label = create_label(wrap=True, bold=True)
        self.remove_button = create_button("Remove", self._remove_estimates, "delete-outline")
        self.table = SortableTable("Your estimates")
        self.table.selectionModel().selectionChanged.connect(self._update_remove_button)
        advice = (
            "When you know more than the ratings do, as before a big match, select the programme "
            "in the grid\nand choose Edit › Your Estimate."
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(EmptyState("You have given no estimate yet", advice))
        self._stack.addWidget(self.table)
        bar = QHBoxLayout()
        bar.addWidget(self.summary_label, 1)
        bar.addWidget(self.remove_button)
        layout = QVBoxLayout(self)
        layout.addLayout(bar)
        layout.addWidget(self._stack, 1)
        app_state.subscribe(self, _TOPICS, self._refresh_scores)

    def _update_remove_button(self) -> None:
        self.remove_button.setEnabled(bool(self.table.get_selected_rows()))

    def _remove_estimates(self) -> None:
        estimates = [score.estimate for score in self.table.get_selected_rows()]
        project = replace_estimates(self._app_state.project, estimates)
        self._app_state.apply_edit("Remove an estimate", project)

    def _refresh_scores(self) -> None:
        project = self._app_state.project
        scores, format_rating = score_estimates(project), project.channel.format_rating
        format_signed = partial(format_rating, signed=True)
        self.summary_label.setText(format_scores_summary(scores, project.channel) * bool(scores))
        self.table.set_rows(
            scores,
            [
                TableColumn("Start", attrgetter("estimate.start"), "{:%a %d %b %Y %H:%M}".format),
                TableColumn("Channel", attrgetter("estimate.channel")),
                TableColumn("Title", attrgetter("estimate.title"), stretch=True),
                TableColumn("Yours", attrgetter("rating"), format_rating),
                TableColumn("Model", attrgetter("model_rating"), format_rating),
                TableColumn("Actual", attrgetter("actual"), format_rating),
                TableColumn("Your miss", attrgetter("miss"), format_signed),
                TableColumn("Model's miss", attrgetter("model_miss"), format_signed),
                TableColumn("Result", format_score_status),
                TableColumn("Note", _format_note, stretch=True),
            ],
        )
        self._stack.setCurrentIndex(bool(scores))
        self._update_remove_button()


def _format_note(score: EstimateScore) -> str:
    return " · ".join(filter(None, (score.estimate.note, describe_basis(score.estimate))))
