"""The dialog in which likely title matches are answered, and joins are undone."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QLineEdit, QStackedWidget, QTabWidget, QWidget

from daypart.core.project.project import Project
from daypart.core.project.title_identity_edits import (
    confirm_matches,
    reject_matches,
    separate_spellings,
)
from daypart.core.text import format_count, normalise_text
from daypart.core.view_models.title_review import (
    TitleMatchRow,
    list_joined_spellings,
    list_likely_matches,
)
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.table import SortableTable, TableColumn

_MATCHING_JOB = "Comparing titles"
_REVIEW_TEXT = (
    "Is each pair one programme? Your answers are kept for later imports. Until you answer, a "
    "title that may be in the catalogue is held to that row's rights."
)
_JOINED_TEXT = "These spellings count as one title in the ratings, the plan and the rights."
_REVIEW_COLUMNS: list[TableColumn[TitleMatchRow]] = [
    TableColumn("On air", lambda row: row.spelling, stretch=True),
    TableColumn("Details", lambda row: row.spelling_details),
    TableColumn("May be", lambda row: row.title, stretch=True),
    TableColumn("Details", lambda row: row.title_details),
    TableColumn("Why", lambda row: row.reason),
]
_JOINED_COLUMNS: list[TableColumn[TitleMatchRow]] = [
    TableColumn("Spelling", lambda row: row.spelling, stretch=True),
    TableColumn("Title", lambda row: row.title, stretch=True),
    TableColumn("Why", lambda row: row.reason),
]


class TitleReviewDialog(QDialog):
    def __init__(self, app_state: AppState, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._app_state = app_state
        self._likely_rows: list[TitleMatchRow] = []
        self._joined_rows: list[TitleMatchRow] = []
        self._is_editing = False
        self.setWindowTitle("Review Titles")
        self.resize(1040, 560)
        self.search_input = QLineEdit(placeholderText="Find a title", clearButtonEnabled=True)
        self.search_input.setAccessibleName("Find a title")
        self.review_table = SortableTable("Likely matches", _REVIEW_COLUMNS)
        self.joined_table = SortableTable("Joined spellings", _JOINED_COLUMNS)
        self.same_button = create_button(
            "&Same Programme", lambda: self._apply_answer("Join", confirm_matches)
        )
        self.different_button = create_button(
            "&Different Programmes", lambda: self._apply_answer("Keep apart", reject_matches)
        )
        self.separate_button = create_button("Se&parate", self._separate_selection)
        self._review_pages = QStackedWidget()
        self._review_pages.addWidget(self.review_table)
        self._review_pages.addWidget(EmptyState("Nothing to review", "No title is in doubt."))
        self.tabs = QTabWidget()
        for name, text, content, buttons in (
            (
                "To review",
                _REVIEW_TEXT,
                self._review_pages,
                (self.same_button, self.different_button),
            ),
            ("Joined", _JOINED_TEXT, self.joined_table, (self.separate_button,)),
        ):
            page, label = QWidget(), create_label(text, wrap=True)
            button_row = create_hbox(*buttons, None)
            set_content_widget(page, create_vbox(label, content, button_row, stretch=content))
            self.tabs.addTab(page, name)
        close_button = create_button("Close", self.reject)
        close_button.setDefault(True)
        footer = create_hbox(self.search_input, None, close_button)
        set_content_widget(self, create_vbox(self.tabs, footer, stretch=self.tabs))
        for table in (self.review_table, self.joined_table):
            table.selectionModel().selectionChanged.connect(self._update_buttons)
        self.search_input.textChanged.connect(self._show_rows)
        app_state.background_edits.edit_ended.connect(self._set_editing)
        app_state.subscribe(self, {Topic.CATALOGUE, Topic.ALIASES}, self._reload_rows)

    def _reload_rows(self) -> None:
        self._app_state.jobs.start_job(
            _MATCHING_JOB,
            lambda project, job: list_likely_matches(project),
            self._app_state.project,
            on_done=self._set_rows,
            in_process=True,
        )
        self._update_buttons()

    def done(self, result: int) -> None:
        self._app_state.jobs.discard_job(_MATCHING_JOB)
        super().done(result)

    def _set_rows(self, likely_rows: list[TitleMatchRow]) -> None:
        self._likely_rows = likely_rows
        self._joined_rows = list_joined_spellings(self._app_state.project)
        self.tabs.setTabText(0, f"To review ({len(self._likely_rows):,})")
        self.tabs.setTabText(1, f"Joined ({len(self._joined_rows):,})")
        self._review_pages.setCurrentIndex(0 if self._likely_rows else 1)
        self._show_rows()

    def _show_rows(self) -> None:
        query = normalise_text(self.search_input.text()).strip()
        # The next question takes the index of the answered one, so that a key answers each in turn.
        row_index = max(self.review_table.currentIndex().row(), 0)
        for table, rows in (
            (self.review_table, self._likely_rows),
            (self.joined_table, self._joined_rows),
        ):
            table.set_rows([r for r in rows if query in normalise_text(f"{r.spelling}\n{r.title}")])
        self.review_table.selectRow(min(row_index, self.review_table.row_model.rowCount() - 1))
        self._update_buttons()

    def _update_buttons(self) -> None:
        is_idle = not (self._is_editing or self._app_state.jobs.is_running(_MATCHING_JOB))
        for button in (self.same_button, self.different_button):
            button.setEnabled(is_idle and bool(self.review_table.get_selected_rows()))
        self.separate_button.setEnabled(is_idle and bool(self.joined_table.get_selected_rows()))

    def _apply_answer(
        self, verb: str, edit: Callable[[Project, list[tuple[str, str]]], Project]
    ) -> None:
        pairs = [(row.spelling, row.title) for row in self.review_table.get_selected_rows()]
        label = f"{verb} {format_count(len(pairs), 'title')}"
        self._submit_edit(label, lambda project: edit(project, pairs))

    def _separate_selection(self) -> None:
        spellings = [row.spelling for row in self.joined_table.get_selected_rows()]
        label = f"Separate {format_count(len(spellings), 'spelling')}"
        self._submit_edit(label, lambda project: separate_spellings(project, spellings))

    def _submit_edit(self, label: str, edit_project: Callable[[Project], Project]) -> None:
        # The rows are outdated until the edit is applied, so no other answer is taken.
        self._set_editing(True)
        self._app_state.background_edits.submit_edit(label, edit_project)

    def _set_editing(self, is_editing: bool = False) -> None:
        self._is_editing = is_editing
        self._update_buttons()


def open_title_review(app_state: AppState, parent: QWidget) -> None:
    dialog = TitleReviewDialog(app_state, parent)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
