"""The Saved Plans page, which compares forecast snapshots with the ratings imported since."""

from functools import partial
from operator import attrgetter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from daypart.core.forecast.snapshot import SnapshotEvaluation
from daypart.core.services.forecast_snapshots import (
    evaluate_snapshots,
    remove_snapshot,
    save_snapshots,
)
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_button, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn

_format_percentage = "{:.0%}".format


class SnapshotsPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.save_button = create_button(
            "Save This Week's Projection", self._save_snapshot, "content-save-outline"
        )
        self.remove_button = create_button("Remove", self._remove_snapshot, "delete-outline")
        self.snapshots_table = SortableTable("Saved plans")
        self.slots_table = SortableTable("Slots of the selected plan")
        self.snapshots_table.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.snapshots_table.selectionModel().selectionChanged.connect(self._refresh_slots)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.snapshots_table)
        splitter.addWidget(self.slots_table)
        splitter.setSizes([160, 400])
        self._stack = QStackedWidget()
        advice = "Export a plan, or save its projection here. When its ratings arrive, import them."
        self._stack.addWidget(EmptyState("No plan has been saved yet", advice))
        self._stack.addWidget(splitter)
        description = (
            "What was projected when each plan was exported or saved, beside what it rated."
        )
        bar = QHBoxLayout()
        bar.addWidget(create_label(description, muted=True), 1)
        bar.addWidget(self.remove_button)
        bar.addWidget(self.save_button)
        layout = QVBoxLayout(self)
        layout.addLayout(bar)
        layout.addWidget(self._stack, 1)
        app_state.subscribe(
            self,
            {Topic.FORECAST_SNAPSHOTS, Topic.IMPORTS, Topic.CHANNEL, Topic.ALIASES},
            self._refresh_snapshots,
        )
        app_state.subscribe(self, {Topic.WEEK_FORECAST}, self._update_save_button)

    def _update_save_button(self) -> None:
        self.save_button.setEnabled(self._app_state.week_forecast.projection is not None)

    def _save_snapshot(self) -> None:
        app_state = self._app_state
        updated_project = save_snapshots(
            app_state.project, app_state.forecaster, [app_state.selection.week]
        )
        if updated_project is app_state.project:
            app_state.show_status(
                "There is nothing new to save: the week is saved already, or has been rated."
            )
        else:
            app_state.apply_edit("Save the projection", updated_project)

    def _remove_snapshot(self) -> None:
        for evaluation in self.snapshots_table.get_selected_rows():
            project = remove_snapshot(self._app_state.project, evaluation.snapshot)
            self._app_state.apply_edit("Remove a saved projection", project)

    def _refresh_snapshots(self) -> None:
        format_rating = self._app_state.project.channel.format_rating
        evaluations = evaluate_snapshots(self._app_state.project)
        self.snapshots_table.set_rows(
            evaluations,
            [
                TableColumn("Week of", attrgetter("snapshot.week"), "{:%d %b %Y}".format),
                TableColumn("Scenario", attrgetter("snapshot.scenario"), stretch=True),
                TableColumn("Slots rated", _format_rated_count),
                TableColumn("Projected", attrgetter("projected"), format_rating),
                TableColumn("Actual", attrgetter("actual"), format_rating),
                TableColumn(
                    "Miss",
                    lambda row: row.actual - row.projected,
                    partial(format_rating, signed=True),
                ),
                TableColumn(
                    "Within their range", attrgetter("interval_coverage"), _format_percentage
                ),
                TableColumn(
                    "Aired as planned", attrgetter("aired_as_planned_fraction"), _format_percentage
                ),
            ],
        )
        self._stack.setCurrentIndex(bool(evaluations))
        rows = self.snapshots_table.row_model.rows
        self.snapshots_table.selectRow(
            next((index for index, evaluation in enumerate(rows) if len(evaluation.rated_slots)), 0)
        )
        self._refresh_slots()

    def _refresh_slots(self) -> None:
        format_rating = self._app_state.project.channel.format_rating
        selected = self.snapshots_table.get_selected_rows()
        self.remove_button.setEnabled(bool(selected))
        self.slots_table.set_rows(
            [slot for evaluation in selected for slot in evaluation.slots.itertuples()],
            [
                TableColumn("Start", attrgetter("start"), "{:%a %d %b %H:%M}".format),
                TableColumn("Planned", attrgetter("title"), stretch=True),
                TableColumn(
                    "Aired instead",
                    lambda row: "" if row.aired == row.title else row.aired,
                    stretch=True,
                ),
                TableColumn("Projected", attrgetter("projected"), format_rating),
                TableColumn("Low", attrgetter("low"), format_rating),
                TableColumn("High", attrgetter("high"), format_rating),
                TableColumn("Actual", attrgetter("rating"), format_rating),
                TableColumn(
                    "Miss",
                    lambda row: row.rating - row.projected,
                    partial(format_rating, signed=True),
                ),
            ],
        )


def _format_rated_count(evaluation: SnapshotEvaluation) -> str:
    rated_count = len(evaluation.rated_slots)
    return f"{rated_count} of {len(evaluation.slots)}" if rated_count else "Awaiting ratings"
