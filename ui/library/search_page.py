"""The Find page: search titles by keyword or by similarity to a reference title."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from daypart.core.library.search.index import SearchHit, SearchIndex, describe_shared_features
from daypart.core.library.search.recommendation_grades import GRADES
from daypart.core.library.search.sentiment import format_sentiment
from daypart.core.library.tokeniser import split_list
from daypart.core.schedule.catalogue import Title
from daypart.core.services import library_analysis
from daypart.core.text import format_count, truncate_text
from daypart.core.view_models.title_fields import SOURCE_LABELS
from daypart.ui.library.placement_dialog import PlaceTitleButton
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.queries.query_stack import QueryStack
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

_INDEX_JOB_NAME = "Indexing the catalogue"
_MAX_ROWS = 200
_NO_TITLES_MESSAGE = (
    "Import a catalogue or some ratings. Descriptions, genres and cast make it better."
)


class TitleSearchPanel(QWidget):
    """A search box above graded results. All instances share one index query."""

    selection_changed = Signal(str)

    def __init__(
        self, app_state: AppState, columns: Sequence[TableColumn], *toolbar_widgets: QWidget
    ) -> None:
        """`columns` are appended to the standard ones; `toolbar_widgets` follow the search box."""
        super().__init__()
        self._app_state, self._extra_columns = app_state, columns
        self.reference_name = ""
        """While the search box is empty, results are ranked by similarity to this title."""
        self.allowed_titles: Collection[str] | None = None
        self.index_query = app_state.findChild(BackgroundQuery, _INDEX_JOB_NAME) or BackgroundQuery(
            app_state, _INDEX_JOB_NAME, library_analysis.build_project_index
        )
        self.search_box = QLineEdit(clearButtonEnabled=True)
        self.search_box.setAccessibleName("Keywords")
        self.search_box.setPlaceholderText("A title, subject, genre or name, in any script")
        self.search_box.textChanged.connect(self._restart_search)
        self.heading = create_label(bold=True, wrap=True)
        self.table = SingleSelectionTable("Results", lambda hit: hit.title, self._update_details)
        self.details_label = create_label(wrap=True, muted=True)
        self.details_label.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        content = create_vbox(
            create_hbox(self.search_box, *toolbar_widgets),
            self.heading,
            self.table,
            self.details_label,
            stretch=self.table,
        )
        self.query_stack = QueryStack(
            app_state,
            self.index_query,
            content,
            self._request_index,
            "There is nothing to search yet",
        )
        self.query_stack.ready.connect(self.update_results)
        set_content_widget(self, self.query_stack, margin=0)
        self.setFocusProxy(self.search_box)

    @property
    def selected_name(self) -> str:
        return self.table.current_row.title if self.table.current_row else ""

    @property
    def _reference_title(self) -> Title | None:
        return (
            None
            if self.search_box.text().strip()
            else self._app_state.project.catalogue.get(self.reference_name)
        )

    def get_title(self, hit: SearchHit) -> Title:
        return self._app_state.project.catalogue.get(hit.title) or Title(
            hit.title, 0, source="history"
        )

    def show_similar(self, name: str) -> None:
        self.reference_name = name
        self.search_box.clear()
        self._restart_search()

    def update_results(self) -> None:
        index: SearchIndex | None = self.index_query.result
        query = self.search_box.text().strip()
        if index is None:
            return
        if reference_title := self._reference_title:
            hits = index.find_similar(reference_title.name, _MAX_ROWS, self.allowed_titles)
            heading = f"Most like {reference_title.name}"
        elif query:
            hits = index.search_keywords(query, _MAX_ROWS, self.allowed_titles)
            heading = f"Best matches for “{query}”" if hits else f"Nothing matches “{query}”"
        else:
            hits = index.list_titles(_MAX_ROWS, self.allowed_titles)
            total = len(index.title_names if self.allowed_titles is None else self.allowed_titles)
            heading = (
                f"{format_count(total, 'title')}: type keywords, or choose one to find more like it"
            )
        self.heading.setText(heading)
        self.table.set_rows(
            hits, self._build_columns(reference_title, graded=bool(reference_title or query))
        )

    def _build_columns(self, reference_title: Title | None, *, graded: bool) -> list[TableColumn]:
        def create_title_column(
            heading: str, value: Callable[[Title], object], stretch: bool = False
        ) -> TableColumn:
            return TableColumn(
                heading, lambda hit: value(self.get_title(hit)) or None, stretch=stretch
            )

        columns = [TableColumn("Title", lambda hit: hit.title, stretch=True)]
        if graded:
            columns += [
                TableColumn("Recommendation", lambda hit: hit.grade, GRADES.__getitem__),
                TableColumn("Match", lambda hit: hit.match, "{:.1f}".format),
            ]
        if len(self.index_query.result.sentiment_index.title_rows):
            columns.append(TableColumn("Reviews", lambda hit: hit.sentiment, format_sentiment))
        columns += [
            *self._extra_columns,
            create_title_column("Genre", lambda title: title.genre),
            create_title_column("Year", lambda title: title.year),
            create_title_column("Minutes", lambda title: title.minutes),
        ]
        if reference_title:
            return [
                *columns,
                create_title_column(
                    "In common",
                    lambda title: describe_shared_features(reference_title, title),
                    True,
                ),
            ]
        return [*columns, create_title_column("Description", lambda title: title.description, True)]

    def _request_index(self) -> None:
        project = self._app_state.project
        if project.catalogue:
            self.index_query.request_result(
                (project.catalogue, library_analysis.get_source_key(project, "reviews")), project
            )
        else:
            self.index_query.set_missing_data(_NO_TITLES_MESSAGE)

    def _restart_search(self) -> None:
        self.table.reset_selection()
        self.update_results()

    def _update_details(self) -> None:
        hit = self.table.current_row
        self.details_label.setText(
            _format_title_details(self.get_title(hit), self._reference_title) if hit else ""
        )
        self.selection_changed.emit(self.selected_name)


def _format_title_details(title: Title, reference_title: Title | None) -> str:
    facts = {
        "In common": describe_shared_features(reference_title, title) if reference_title else "",
        "Director": title.director,
        "Cast": ", ".join(split_list(title.cast)[:4]),
        "Country": title.country,
    }
    credits = " · ".join(f"{name}: {value}" for name, value in facts.items() if value)
    return "\n".join(filter(None, (truncate_text(title.description, 330), credits)))


class SearchPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.rights_filter = QComboBox()
        self.rights_filter.setAccessibleName("Rights")
        self.rights_filter.addItem("All titles", "")
        for source, name in SOURCE_LABELS.items():
            self.rights_filter.addItem(name, source)
        self.similar_button = create_button("&More Like This", self._show_similar)
        self.place_button = PlaceTitleButton(app_state)
        rights_column = TableColumn(
            "Rights", lambda hit: SOURCE_LABELS[self.search_panel.get_title(hit).source]
        )
        self.search_panel: TitleSearchPanel = TitleSearchPanel(
            app_state, [rights_column], self.rights_filter, self.similar_button, self.place_button
        )
        self.search_panel.selection_changed.connect(self._update_buttons)
        self.search_panel.table.activated.connect(self._show_similar)
        self.search_panel.query_stack.ready.connect(self._apply_rights_filter)
        self.rights_filter.currentIndexChanged.connect(self._apply_rights_filter)
        set_content_widget(self, self.search_panel)

    def _update_buttons(self, name: str) -> None:
        self.similar_button.setEnabled(bool(name))
        self.place_button.set_title(name)

    def _show_similar(self) -> None:
        self.search_panel.show_similar(self.search_panel.selected_name)

    def _apply_rights_filter(self) -> None:
        source = self.rights_filter.currentData()
        titles = self._app_state.project.catalogue.values()
        self.search_panel.allowed_titles = (
            [title.name for title in titles if title.source == source] if source else None
        )
        self.search_panel.update_results()
