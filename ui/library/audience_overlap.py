"""Panels that show the audience overlap of two titles, and of the week's lead-ins."""

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from daypart.core.library.audience.audience_model import AudienceModel
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.services.library_analysis import find_lead_in_overlaps
from daypart.core.text import format_multiplier, format_percent
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.state.app_state import AppState
from daypart.ui.state.subscription import Subscription
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.table import SingleSelectionTable, SortableTable, TableColumn

_MAX_ROWS = 50
_COLUMNS = (
    TableColumn("Also watch", lambda row: row.title, stretch=True),
    TableColumn("Basis", lambda row: "Counted" if row.is_observed else "Predicted"),
    TableColumn("Share", lambda row: row.share, format_percent),
    TableColumn("Affinity", lambda row: row.lift, format_multiplier),
)


class AudienceOverlapPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._audience: AudienceModel | None = None
        self._title_model = QStringListModel(self)
        self.first_title_input = self._create_title_input("A title")
        self.second_title_input = self._create_title_input("Any title")
        self.summary_label = create_label(wrap=True)
        self.table = SortableTable("Titles that share its audience", _COLUMNS)
        note = "A title that shares much of another's audience is a natural one to follow it. "
        note += "An affinity of ×2 is twice the share among all viewers."
        widgets = (
            create_hbox(
                "&Viewers of", self.first_title_input, "who also &watch", self.second_title_input
            ),
            self.summary_label,
            self.table,
            create_label(note, muted=True, wrap=True),
        )
        set_content_widget(self, create_vbox(*widgets, stretch=self.table))

    def set_audience(self, audience: AudienceModel) -> None:
        self._audience = audience
        self._title_model.setStringList(audience.title_names)
        self._update_table()

    def _create_title_input(self, placeholder: str) -> QLineEdit:
        box = QLineEdit(placeholderText=placeholder, clearButtonEnabled=True)
        completer = QCompleter(self._title_model, box)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        box.setCompleter(completer)
        box.textChanged.connect(self._update_table)
        return box

    def _update_table(self) -> None:
        audience = self._audience
        first, second = self.first_title_input.text(), self.second_title_input.text()
        if audience is None or first not in audience.index_by_title:
            self.summary_label.setText("Type part of a title, and choose it from the list.")
            self.table.set_rows([])
            return
        shares = zip(audience.groups, audience.get_title_profile(first), strict=True)
        ranked = sorted(shares, key=lambda pair: -pair[1].share)
        verb = (
            "Watched" if ranked[0][1].observed_share is not None else "New: predicted to be watched"
        )
        groups = ", ".join(
            f"{format_percent(stats.share)} of “{group.name}”" for group, stats in ranked[:3]
        )
        self.summary_label.setText(f"{verb} by {groups}.")
        has_second_title = second in audience.index_by_title and second != first
        self.table.set_rows(
            [audience.get_overlap(first, second)]
            if has_second_title
            else audience.get_top_overlaps(first, _MAX_ROWS)
        )


class LeadInPanel(QWidget):
    def __init__(self, app_state: AppState, query: BackgroundQuery) -> None:
        super().__init__()
        self._app_state, self._query = app_state, query
        columns = (
            TableColumn(
                "When",
                lambda row: row.airing.start,
                lambda start: format_broadcast_time(start, app_state.project.channel.clock),
            ),
            TableColumn("Lead-in", lambda row: row.lead_in_title, stretch=True),
            TableColumn("Followed by", lambda row: row.airing.title, stretch=True),
            TableColumn("Share", lambda row: row.overlap.share, format_percent),
            TableColumn("Affinity", lambda row: row.overlap.lift, format_multiplier),
        )
        self.table = SingleSelectionTable("Lead-ins", lambda row: row.airing.id, columns=columns)
        self.table.activated.connect(self._navigate_to_airing)
        self.navigate_button = create_button("Show in &Grid", self._navigate_to_airing)
        note = create_label(
            "The share of a lead-in's viewers who watch the next title.", muted=True
        )
        set_content_widget(
            self,
            create_vbox(
                create_hbox(note, None, self.navigate_button), self.table, stretch=self.table
            ),
        )
        subscription = Subscription(self, frozenset({Topic.WEEK_FORECAST}), self._update_table)
        app_state.changed.connect(subscription.handle_changes)
        query.changed.connect(lambda: subscription.handle_changes(frozenset({Topic.WEEK_FORECAST})))

    def _update_table(self) -> None:
        audience = self._query.result
        if audience is not None:
            self.table.set_rows(find_lead_in_overlaps(self._app_state.week_forecast, audience))

    def _navigate_to_airing(self) -> None:
        if row := self.table.current_row:
            self._app_state.selection.navigate_to_time(row.airing.start)
