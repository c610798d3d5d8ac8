"""The Audience page: viewer groups, their top titles, and audience overlap between titles."""

from PySide6.QtWidgets import QComboBox, QTabWidget, QWidget

from daypart.core.library.audience.audience_model import AudienceModel
from daypart.core.services import library_analysis
from daypart.core.text import format_integer, format_multiplier, format_percent
from daypart.ui.library.audience_overlap import AudienceOverlapPanel, LeadInPanel
from daypart.ui.library.placement_dialog import PlaceTitleButton
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.queries.query_stack import QueryStack
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_label, create_spin_box
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox, set_content_widget
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

NO_LOG_MESSAGE = (
    "Import a viewing log: a row for each time a viewer watched a title, with the columns viewer, "
    "title and time."
)
_LIST_KINDS = {"Watched most": "watched", "Likely next": "next", "New titles for them": "new"}
_MAX_ROWS = 50


class AudiencePage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.query = BackgroundQuery(
            app_state, "Studying the audience", library_analysis.analyse_audience
        )
        self.group_count_input = create_spin_box(2, 12, 5, " groups", self._request_model)
        self.group_table = SingleSelectionTable(
            "Groups of viewers", lambda row: row[0], self._update_titles
        )
        self.list_selector = QComboBox()
        self.list_selector.setAccessibleName("List")
        for text, kind in _LIST_KINDS.items():
            self.list_selector.addItem(text, kind)
        self.list_selector.currentIndexChanged.connect(self._update_titles)
        self.title_table = SingleSelectionTable(
            "The group's top titles", lambda row: row.title, self._update_selection
        )
        self.place_button = PlaceTitleButton(app_state)
        self.note_label = create_label(muted=True, wrap=True)
        self.overlap_panel = AudienceOverlapPanel()
        self.lead_in_panel = LeadInPanel(app_state, self.query)
        self.pages = QTabWidget()
        self.pages.addTab(self.overlap_panel, "Shared audience")
        self.pages.addTab(self.lead_in_panel, "This week's lead-ins")
        titles_panel = create_vbox(
            create_hbox(
                create_label("The group's top titles", bold=True),
                None,
                self.list_selector,
                self.place_button,
            ),
            self.title_table,
            self.note_label,
            stretch=self.title_table,
        )
        content = create_splitter(
            {
                create_splitter({self.group_table: 1, titles_panel: 2}, vertical=True): 1,
                self.pages: 1,
            }
        )
        self.query_stack = QueryStack(
            app_state, self.query, content, self._request_model, "Audience needs a viewing log"
        )
        self.query_stack.ready.connect(self._update_groups)
        self.controls = create_hbox("&Sort viewers by taste into", self.group_count_input, None)
        set_content_widget(
            self, create_vbox(self.controls, self.query_stack, stretch=self.query_stack)
        )

    def _request_model(self) -> None:
        project, group_count = self._app_state.project, self.group_count_input.value()
        self.controls.setVisible(has_log := bool(project.get_batches("viewing")))
        if has_log:
            cache_key = (
                project.catalogue,
                library_analysis.get_source_key(project, "viewing"),
                group_count,
            )
            self.query.request_result(cache_key, project, group_count)
        else:
            self.query.set_missing_data(f"{NO_LOG_MESSAGE} A score column is optional.")

    def _update_groups(self) -> None:
        audience: AudienceModel = self.query.result
        self.overlap_panel.set_audience(audience)
        total_viewers = len(audience.viewer_factors)
        self.group_table.set_rows(
            list(enumerate(audience.groups)),
            [
                TableColumn("Group, by what it favours", lambda row: row[1].name, stretch=True),
                TableColumn("Viewers", lambda row: row[1].viewer_count, format_integer),
                TableColumn(
                    "Share", lambda row: row[1].viewer_count / total_viewers, format_percent
                ),
            ],
        )
        self.note_label.setText(
            "Estimated is the share of the group that watches: its own count steadied by similar "
            "groups, or for a new title predicted from content."
            + (" These viewers are simulated." if self._app_state.project.channel.simulated else "")
        )

    def _update_titles(self) -> None:
        audience: AudienceModel | None = self.query.result
        group = self.group_table.current_row
        if audience is None or group is None:
            return
        columns = [
            TableColumn("Title", lambda row: row.title, stretch=True),
            TableColumn("Estimated", lambda row: row.share, format_percent),
            TableColumn("Counted", lambda row: row.observed_share, format_percent),
            TableColumn("Affinity", lambda row: row.lift, format_multiplier),
        ]
        if audience.scores is not None:
            columns.append(TableColumn("Likely score", lambda row: row.score, "{:.1f}".format))
        self.title_table.reset_selection()
        self.title_table.set_rows(
            audience.get_top_titles(group[0], _MAX_ROWS, self.list_selector.currentData()), columns
        )

    def _update_selection(self) -> None:
        row = self.title_table.current_row
        self.place_button.set_title(row.title if row else "")
        if row:
            self.overlap_panel.first_title_input.setText(row.title)
