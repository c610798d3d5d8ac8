"""The Genres and times page: the model's genres, and the titles in each."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from daypart.core.fuzzy.editing import genre_time_edits
from daypart.core.fuzzy.expert_settings import ALL_GENRES, UNKNOWN_GENRE, ExpertSettings
from daypart.core.project.catalogue_edits import edit_titles
from daypart.core.services.knowledge_base import GenreSummary, list_genre_summaries
from daypart.core.text import format_count
from daypart.ui.knowledge.controller import KNOWLEDGE_BASE_TOPICS, KnowledgeBaseController
from daypart.ui.knowledge.time_of_day_panel import TimeOfDayPanel
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.form_dialog import FormDialog
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox, set_content_widget
from daypart.ui.widgets.table import SingleSelectionTable, SortableTable, TableColumn

_GENRE_COLUMNS = (
    TableColumn("Genre", lambda genre: genre.name, stretch=True),
    TableColumn("Titles", lambda genre: len(genre.titles)),
    TableColumn("Takes in", lambda genre: ", ".join(genre.aliases), stretch=True),
)
_RENAME_HINT = (
    "The catalogue and later imports keep their own spelling, which the model reads as this."
)


class GenresPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.genres_panel, self.times_panel = GenresPanel(app_state), TimeOfDayPanel(app_state)
        set_content_widget(self, create_splitter({self.genres_panel: 5, self.times_panel: 2}), 8)


class GenresPanel(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state, self._controller = app_state, KnowledgeBaseController(app_state)
        self.add_button = create_button("&Add…", self._add_genre, "plus")
        self.rename_button = create_button("Re&name…", self._rename_genre)
        self.merge_button = create_button("&Merge…", self._merge_genre)
        self.restore_button = create_button("Restore", self._restore_genre)
        self.move_button = create_button("Move &To…", self._move_titles)
        self.heading = create_label(bold=True)
        self.title_table = SortableTable(
            "Titles of the genre", [TableColumn("Title", str, stretch=True)]
        )
        self.genre_table = SingleSelectionTable(
            "Genres", lambda genre: genre.name, self._show_titles, _GENRE_COLUMNS
        )
        self.genre_table.doubleClicked.connect(self._rename_genre)
        self.title_table.selectionModel().selectionChanged.connect(self._update_buttons)
        toolbar = create_hbox(
            create_label("Genres", bold=True),
            None,
            self.add_button,
            self.rename_button,
            self.merge_button,
            self.restore_button,
        )
        left = create_vbox(toolbar, self.genre_table, stretch=self.genre_table)
        right = create_vbox(
            create_hbox(self.heading, None, self.move_button),
            self.title_table,
            stretch=self.title_table,
        )
        set_content_widget(self, create_splitter({left: 3, right: 2}), 0)
        app_state.subscribe(self, KNOWLEDGE_BASE_TOPICS | {Topic.CATALOGUE}, self._refresh_genres)

    @property
    def _genre_names(self) -> list[str]:
        return [genre.name for genre in self.genre_table.row_model.rows]

    @property
    def _other_genre_names(self) -> list[str]:
        return [name for name in self._genre_names if name != self.genre_table.current_row.name]

    def _refresh_genres(self) -> None:
        self.genre_table.set_rows(
            list_genre_summaries(self._app_state.project, self._controller.knowledge_base)
        )

    def _show_titles(self) -> None:
        genre: GenreSummary | None = self.genre_table.current_row
        if genre is not None:
            self.heading.setText(format_count(len(genre.titles), "title"))
            self.title_table.set_rows(genre.titles)
            self.restore_button.setText("Rem&ove" if genre.restore_removes else "Rest&ore")
        self._update_buttons()

    def _update_buttons(self) -> None:
        genre, has_multiple_genres = self.genre_table.current_row, len(self._genre_names) > 1
        self.rename_button.setEnabled(genre is not None)
        self.merge_button.setEnabled(genre is not None and has_multiple_genres)
        self.restore_button.setEnabled(genre is not None and genre.can_restore)
        self.move_button.setEnabled(
            has_multiple_genres and bool(self.title_table.get_selected_rows())
        )

    def _open_name_dialog(
        self, verb: str, hint: str, name: str, edit: Callable[[str], ExpertSettings]
    ) -> None:
        form = FormDialog(self, f"{verb} Genre", hint)
        name_input = QLineEdit(name, maxLength=genre_time_edits.MAX_NAME_LENGTH)
        name_input.selectAll()
        form.form_layout.addRow("&Name", name_input)

        def apply_form() -> None:
            self._controller.apply_settings(f"{verb} Genre", edit(name_input.text()))
            self.genre_table.select_key(genre_time_edits.normalise_name(name_input.text()))

        form.open_form(verb, apply_form)

    def _add_genre(self) -> None:
        hint = "A new genre starts from the paper's matrices. Move titles into it to tune it."
        controller, names = self._controller, self._genre_names
        self._open_name_dialog(
            "Add",
            hint,
            "",
            lambda new: genre_time_edits.add_genre(controller.expert_settings, names, new),
        )

    def _rename_genre(self) -> None:
        controller = self._controller
        names = self._genre_names
        old = self.genre_table.current_row.name
        self._open_name_dialog(
            "Rename",
            _RENAME_HINT,
            old,
            lambda new: genre_time_edits.rename_genre(controller.expert_settings, names, old, new),
        )

    def _merge_genre(self) -> None:
        controller, old = self._controller, self.genre_table.current_row.name
        form = FormDialog(
            self, "Merge Genres", f"{old} joins another genre, and loses its own pins."
        )
        target_combo = form.add_combo_box("&Into", self._other_genre_names)

        def apply_form() -> None:
            name = target_combo.currentText()
            controller.apply_settings(
                f"Merge {old} into {name}",
                genre_time_edits.merge_genres(controller.expert_settings, [old], name),
            )
            self.genre_table.select_key(name)

        form.open_form("Merge", apply_form)

    def _restore_genre(self) -> None:
        genre: GenreSummary = self.genre_table.current_row
        name, verb = genre.name, "Remove" if genre.restore_removes else "Restore"
        self._controller.apply_settings(
            f"{verb} {name}", genre_time_edits.restore_genre(self._controller.expert_settings, name)
        )

    def _move_titles(self) -> None:
        app_state, titles = self._app_state, self.title_table.get_selected_rows()
        count_text = format_count(len(titles), "title")
        form = FormDialog(
            self, "Move Titles", f"This changes the genre of {count_text} in the catalogue."
        )
        target_combo = form.add_combo_box("&Genre", self._other_genre_names)

        def apply_form() -> None:
            target = target_combo.currentText()
            genre = "" if target in (ALL_GENRES, UNKNOWN_GENRE) else target
            project = edit_titles(app_state.project, titles, {"genre": genre})
            app_state.apply_edit(f"Move {count_text} to {target}", project)

        form.open_form("Move", apply_form)
