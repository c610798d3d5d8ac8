"""A table of the slots with unmet demand, and the titles on offer that fit them."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import format_clock_time
from daypart.core.services import library_analysis
from daypart.core.text import format_date
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn


def _create_columns(channel: Channel) -> tuple[TableColumn, ...]:
    return (
        TableColumn("Days", lambda row: row.days),
        TableColumn("Time", lambda row: row.balance.slot.minute, format_clock_time),
        TableColumn("Minutes", lambda row: row.balance.slot.minutes),
        TableColumn("Viewers want", lambda row: row.balance.priority.name),
        TableColumn("Demand", lambda row: row.balance.priority.demand, "{:.1f}".format),
        TableColumn("Unmet", lambda row: row.balance.unmet_demand, "{:.1f}".format),
        TableColumn(
            "Projected gain",
            lambda row: row.balance.priority.gain,
            partial(channel.format_rating, signed=True),
        ),
        TableColumn("Best in the catalogue", lambda row: row.balance.programme, stretch=True),
        TableColumn("On offer", lambda row: ", ".join(row.candidate_names[:5]), stretch=True),
    )


class UnmetDemandPanel(QWidget):
    candidate_selected = Signal(str)
    """Emitted with the name of the first title on offer for the clicked slot."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.query = BackgroundQuery(
            app_state, "Looking for unmet demand", library_analysis.find_demand_shortfalls
        )
        self.query.changed.connect(self._update_table)
        self.note_label = create_label(muted=True)
        self.navigate_button = create_button("Show in &Grid", self._navigate_to_slot)
        self.table = SingleSelectionTable("Unmet demand", id)
        self.table.clicked.connect(self._emit_candidate)
        self.table.activated.connect(self._navigate_to_slot)
        top = create_hbox(
            create_label("Unmet demand", bold=True), self.note_label, None, self.navigate_button
        )
        set_content_widget(self, create_vbox(top, self.table, stretch=self.table), margin=0)
        app_state.subscribe(self, {Topic.WEEK_FORECAST}, self._request_shortfalls)

    def _request_shortfalls(self) -> None:
        app_state = self._app_state
        if app_state.forecaster is None:
            self.query.set_missing_data("This needs a model tuned on past ratings.")
        else:
            self.query.request_result(
                app_state.week_forecast,
                app_state.project,
                app_state.forecaster,
                app_state.selection.week,
            )

    def _update_table(self) -> None:
        rows, week = self.query.result, format_date(self._app_state.selection.week)
        if rows is None:
            self.note_label.setText(
                self.query.missing_data_message
                or ("Looking…" if self.query.is_running else "Stopped.")
            )
        elif rows:
            self.note_label.setText(
                f"Slots in the week of {week} where the catalogue's best falls short of what "
                "viewers want, from 0 to 10, and titles that meet it are projected to gain."
            )
        else:
            self.note_label.setText(
                f"No slot in the week of {week} is projected to gain from meeting more demand."
            )
        self.table.set_rows(rows or [], _create_columns(self._app_state.project.channel))
        self.navigate_button.setEnabled(bool(rows))

    def _emit_candidate(self) -> None:
        if (row := self.table.current_row) and row.candidate_names:
            self.candidate_selected.emit(row.candidate_names[0])

    def _navigate_to_slot(self) -> None:
        if row := self.table.current_row:
            self._app_state.selection.navigate_to_time(row.balance.slot.typical_airing.start)
