"""The button and dialog that place a Library title in the grid, or in a trial scenario."""

from PySide6.QtWidgets import QPushButton, QWidget

from daypart.core.errors import DaypartError
from daypart.core.schedule.edits.airing_edits import describe_airings
from daypart.core.schedule.edits.placement import get_overlapping_airings
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.services.title_placement import find_placement_options, place_airing
from daypart.core.text import format_date
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.form_dialog import FormDialog
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn


class PlaceTitleButton(QPushButton):
    def __init__(self, app_state: AppState) -> None:
        super().__init__("&Place in Grid…")
        self._app_state, self._title_name = app_state, ""
        self.setEnabled(False)
        self.clicked.connect(self._open_dialog)

    def set_title(self, name: str) -> None:
        """Target the title `name`. The button is enabled only if it is licensed or on offer."""
        title = self._app_state.project.catalogue.get(name)
        source = title.source if title else "history"
        self._title_name = name
        self.setText("&Try in a Scenario…" if source == "candidate" else "&Place in Grid…")
        self.setEnabled(source != "history")
        self.setToolTip("The catalogue holds no rights to it." if source == "history" else "")

    def _open_dialog(self) -> None:
        try:
            PlacementDialog(self._app_state, self, self._title_name)
        except DaypartError as error:
            self._app_state.report_error(error)


class PlacementDialog(FormDialog):
    def __init__(self, app_state: AppState, parent: QWidget, name: str) -> None:
        project, week = app_state.project, format_date(app_state.selection.week)
        if app_state.forecaster is None:
            raise DaypartError("Finding a title's best places needs a model tuned on past ratings.")
        if not (options := find_placement_options(app_state.week_forecast, name)):
            raise DaypartError(
                f"Its rights and the rules allow {name} nowhere in the week of {week}."
            )
        is_candidate = project.catalogue[name].source == "candidate"
        advice = f"The best places for {name} in the week of {week}."
        if is_candidate:
            advice += f" It goes into a copy of “{project.scenario}”, flagged as not yet bought."
        super().__init__(parent, "Try in a Scenario" if is_candidate else "Place in Grid", advice)
        self._app_state, channel = app_state, project.channel
        columns = [
            TableColumn(
                "When",
                lambda row: row.airing.start,
                lambda start: format_broadcast_time(start, channel.clock),
            ),
            TableColumn(
                "In place of",
                lambda row: ", ".join(
                    describe_airings([airing])
                    for airing in get_overlapping_airings(
                        project.plan, row.airing.start, row.airing.end
                    )
                ),
                stretch=True,
            ),
            TableColumn("Projected", lambda row: row.projected, channel.format_rating),
            TableColumn(
                "Change",
                lambda row: row.gain,
                lambda gain: channel.format_rating(gain, signed=True),
            ),
        ]
        self.table = SingleSelectionTable(
            "Best places", lambda option: option.airing.start, columns=columns
        )
        self.table.set_rows(options)
        self.table.setMinimumHeight(280)
        self.setMinimumWidth(640)
        self.table.doubleClicked.connect(self.accept)
        self.form_layout.addRow(self.table)
        self.open_form("Try" if is_candidate else "Place", self._apply_placement)

    def _apply_placement(self) -> None:
        if option := self.table.current_row:
            app_state, airing = self._app_state, option.airing
            app_state.apply_edit(f"Place {airing.title}", place_airing(app_state.project, airing))
            app_state.selection.navigate_to_time(airing.start)
