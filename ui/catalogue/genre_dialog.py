"""The dialog that gives genres to titles, with one key press for each."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from daypart.core.fuzzy.observed_demand import MIN_GENRE_COVERAGE
from daypart.core.services.genre_assignment import GenreQueue, GenreRow, assign_genres
from daypart.core.text import format_count
from daypart.core.view_models.catalogue_summary import list_genre_choices
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_action, create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.table import SortableTable, TableColumn

_HINT = (
    "Press a genre's number, or Enter to accept the suggestion, for all the selected titles. "
    "Backspace takes a genre back. Suggestions learn from the genres that you give."
)
_SHORTCUT_COUNT = 9
_COLUMNS: list[TableColumn[GenreRow]] = [
    TableColumn("Title", lambda row: row.name, stretch=True),
    TableColumn("Minutes", lambda row: row.minutes),
    TableColumn("Recent airtime", lambda row: row.airtime or None, "{:.1%}".format),
    TableColumn(
        "Suggested",
        lambda row: row.suggestion and row.suggestion + " (as listed)" * row.is_listed,
        stretch=True,
    ),
    TableColumn("Genre", lambda row: row.genre, stretch=True),
]


class GenreDialog(QDialog):
    """Genres are saved as one edit when the dialog closes, as each edit starts a tuning."""

    def __init__(self, app_state: AppState, parent: QWidget, queue: GenreQueue) -> None:
        super().__init__(parent)
        self._app_state, self._queue = app_state, queue
        self._assigned: dict[str, str] = {}
        self._genres: list[str] = []
        self.setWindowTitle("Give Genres")
        self.resize(900, 600)
        self.table = SortableTable("Titles without a genre", _COLUMNS)
        self.table.setTabKeyNavigation(False)
        self.genre_list = QListWidget()
        self.genre_list.setAccessibleName("Genres")
        self.genre_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.genre_list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.genre_list.itemClicked.connect(self._assign_clicked_genre)
        self.genre_input = QLineEdit(placeholderText="Type a genre, then Enter")
        self.genre_input.setAccessibleName("Another genre")
        self.genre_input.returnPressed.connect(self._assign_typed_genre)
        self.coverage_label = create_label()
        buttons = (
            create_button("&Accept Suggestion", self._accept_suggestions),
            create_button("&Done", self.accept),
        )
        for button in buttons:
            button.setAutoDefault(False)
        side = create_vbox(self.genre_list, self.genre_input, stretch=self.genre_list)
        side.setFixedWidth(190)
        body = create_hbox(self.table, side)
        footer = create_hbox(self.coverage_label, None, *buttons)
        set_content_widget(
            self, create_vbox(create_label(_HINT, wrap=True), body, footer, stretch=body)
        )
        for key in ("Return", "Enter"):
            self._add_shortcut(key, self._accept_suggestions)
        self._add_shortcut("Backspace", partial(self._assign_genre, ""))
        for genre in list_genre_choices(app_state.project.catalogue):
            self._add_genre(genre)
        self._show_rows()
        self.table.selectRow(0)
        self.table.setFocus()
        self.finished.connect(self._save_genres)

    def _add_shortcut(self, key: str, handler: Callable[[], object]) -> None:
        action = create_action(self, "", handler, key)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(action)

    def _add_genre(self, genre: str) -> None:
        self._genres.append(genre)
        number = len(self._genres)
        self.genre_list.addItem(f"{number}   " * (number <= _SHORTCUT_COUNT) + genre)
        if number <= _SHORTCUT_COUNT:
            self._add_shortcut(str(number), partial(self._assign_genre, genre))

    def _show_rows(self) -> None:
        self.table.set_rows(self._queue.list_rows(self._assigned))
        coverage = self._queue.compute_coverage(self._assigned)
        needed = f" Demand by genre needs {MIN_GENRE_COVERAGE:.0%}."
        self.coverage_label.setText(
            f"{coverage:.0%} of recent airtime has a genre."
            + needed * (coverage < MIN_GENRE_COVERAGE)
        )

    def _assign_clicked_genre(self, item: QListWidgetItem) -> None:
        self._assign_genre(self._genres[self.genre_list.row(item)])

    def _assign_typed_genre(self) -> None:
        if text := " ".join(self.genre_input.text().split()):
            self.genre_input.clear()
            self._assign_genre(next((g for g in self._genres if g.lower() == text.lower()), text))

    def _assign_genre(self, genre: str) -> None:
        self._assign_selection(lambda _: genre)

    def _accept_suggestions(self) -> None:
        self._assign_selection(lambda row: row.genre or row.suggestion)

    def _assign_selection(self, get_genre: Callable[[GenreRow], str]) -> None:
        """Set each selected title's genre, and select the next title unless a genre was removed."""
        table, selected = self.table, self.table.get_selected_rows()
        if not selected:
            return
        changes = {row.name: get_genre(row) for row in selected}
        is_removal = any(row.genre and not changes[row.name] for row in selected)
        names = [row.name for row in table.row_model.rows]
        next_index = min(names.index(selected[-1].name) + (not is_removal), len(names) - 1)
        self._assigned = {name: g for name, g in (self._assigned | changes).items() if g}
        for genre in changes.values():
            if genre and genre not in self._genres:
                self._add_genre(genre)
        scroll_position = table.verticalScrollBar().value()
        self._show_rows()
        table.verticalScrollBar().setValue(scroll_position)
        table.selectRow([row.name for row in table.row_model.rows].index(names[next_index]))
        table.setFocus()

    def _save_genres(self) -> None:
        if self._assigned:
            self._app_state.apply_edit(
                f"Set the genre of {format_count(len(self._assigned), 'title')}",
                assign_genres(self._app_state.project, self._assigned),
            )


def open_genre_dialog(app_state: AppState, parent: QWidget) -> None:
    if all(title.genre for title in app_state.project.catalogue.values()):
        app_state.show_status("No title is without a genre")
        return

    def open_dialog(queue: GenreQueue) -> None:
        dialog = GenreDialog(app_state, parent, queue)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    app_state.jobs.start_job(
        "Listing the titles without a genre",
        lambda project, job: GenreQueue(project),
        app_state.project,
        on_done=open_dialog,
        in_process=True,
    )
