"""The Catalogue tab: an editable table of all titles with their remaining episodes and rights."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QHBoxLayout,
    QInputDialog,
    QMenu,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from daypart.core.errors import DaypartError
from daypart.core.project.catalogue_edits import remove_titles
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.genre_colours import list_genres
from daypart.core.text import format_count
from daypart.core.view_models.catalogue_summary import (
    TITLE_FILTERS,
    CatalogueSummary,
    TitleHistory,
)
from daypart.core.view_models.title_fields import TITLE_FIELDS
from daypart.ui.catalogue import title_dialogs
from daypart.ui.catalogue.details_pane import TitleDetailsPane
from daypart.ui.catalogue.filters import TitleFilters
from daypart.ui.catalogue.genre_dialog import open_genre_dialog
from daypart.ui.catalogue.rights_menus import RightsMenus
from daypart.ui.catalogue.table import WARNING_HEADING, CatalogueTable
from daypart.ui.catalogue.title_review_dialog import open_title_review
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import (
    EmptyState,
    create_action,
    create_button,
    create_label,
    escape_mnemonics,
)
from daypart.ui.widgets.layouts import create_splitter
from daypart.ui.widgets.table import TableColumn

_FIELD_KEYS_BY_HEADING = {field.heading: key for key, field in TITLE_FIELDS.items()}
_MAX_MERGED_TITLES = 50
_AIRED_ON_HEADING = "Aired on"
_HINT_TEXT = (
    "Type in a cell to change it, for all the selected rows. Ctrl+1 to Ctrl+9 set the genre."
)


class CatalogueTab(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._summary = CatalogueSummary(app_state.project)
        self._filtered_titles: list[Title] = []
        self._is_replacing_rows = False
        self.filters = TitleFilters(self, TITLE_FILTERS)
        self.table = CatalogueTable(
            self._build_columns(),
            lambda heading: title_dialogs.get_field_choices(
                app_state, _FIELD_KEYS_BY_HEADING[heading]
            ),
        )
        self.rights_menus = RightsMenus(app_state, self, self.table.get_selected_rows)
        self.details_pane = TitleDetailsPane(app_state, self.rights_menus)
        self._clear_button = create_button("Show All Titles", self.filters.clear_filters)
        self._empty_state = EmptyState("", "", self._clear_button)
        self.count_label = create_label()
        self.genre_menu = QMenu("Set Genre", self)
        self.add_action = self._register_action("Add…", self._open_add_dialog, "Insert", "plus")
        self.edit_action = self._register_action(
            "Edit…", self._open_edit_dialog, "Ctrl+Return", "pencil-outline"
        )
        self.merge_action = self._register_action(
            "Merge…", self._open_merge_dialog, "Ctrl+M", "call-merge"
        )
        self.genres_action = self._register_action(
            "Give Genres…", lambda: open_genre_dialog(app_state, self), "", "tag-multiple-outline"
        )
        self.review_action = self._register_action(
            "Review Titles…", lambda: open_title_review(app_state, self), "", "check-all"
        )
        self.remove_action = self._register_action(
            "Remove", self._remove_selected_titles, "Delete", "trash-can-outline"
        )
        self._register_action("Find", self.filters.search_input.setFocus, "Ctrl+F")
        self.merge_action.setToolTip(
            "Select two spellings of one title, and make them one (Ctrl+M)"
        )
        self.addAction(self.genre_menu.menuAction())
        self._tool_actions = (
            self.add_action,
            self.edit_action,
            self.genre_menu.menuAction(),
            self.rights_menus.licences_menu.menuAction(),
            self.rights_menus.reruns_menu.menuAction(),
            self.merge_action,
            self.genres_action,
            self.review_action,
            self.remove_action,
        )
        self._build_layout()

        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_context_menu)
        self.table.selectionModel().selectionChanged.connect(self._update_selection_state)
        self.table.row_model.modelReset.connect(self._update_selection_state)
        self.filters.search_changed.connect(self._apply_search)
        self.filters.filter_changed.connect(self._apply_filters)
        topics = {
            Topic.CATALOGUE,
            Topic.SCENARIOS,
            Topic.SCENARIO,
            Topic.IMPORTS,
            Topic.ALIASES,
            Topic.CHANNEL,
            Topic.OTHER_CHANNELS,
            Topic.THEME,
        }
        app_state.subscribe(self, topics, self._reload_catalogue)

    def _register_action(
        self, text: str, handler: Callable[[], object], shortcut: str, icon: str = ""
    ) -> QAction:
        qt_action = create_action(self, text, handler, shortcut, icon)
        qt_action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        # Delete in the details pane must not remove the title.
        (self.table if shortcut == "Delete" else self).addAction(qt_action)
        return qt_action

    def _build_layout(self) -> None:
        top_layout = QHBoxLayout()
        self.filters.search_input.setMaximumWidth(320)
        top_layout.addWidget(self.filters.search_input, 2)
        for combo_box in (self.filters.category_selector, self.filters.genre_selector):
            combo_box.setMinimumContentsLength(14)
            top_layout.addWidget(combo_box)
        top_layout.addStretch(1)
        for qt_action in self._tool_actions:
            tool_button = QToolButton(autoRaise=True)
            tool_button.setDefaultAction(qt_action)
            tool_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            tool_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            top_layout.addWidget(tool_button)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(self._empty_state)
        footer_layout = QHBoxLayout()
        footer_layout.addWidget(self.count_label, 1)
        footer_layout.addWidget(create_label(_HINT_TEXT, muted=True))
        layout = QVBoxLayout(self)
        layout.addLayout(top_layout)
        layout.addWidget(create_splitter({self._pages: 3, self.details_pane: 2}, vertical=True), 1)
        layout.addLayout(footer_layout)

    def _build_columns(self) -> list[TableColumn]:
        def create_field_column(key: str) -> TableColumn:
            spec, getter = TITLE_FIELDS[key], attrgetter(key)
            value = getter if spec.expected_format else lambda title: getter(title) or None
            return TableColumn(
                spec.heading, value, spec.format_value, on_edit=partial(self._on_cell_edited, key)
            )

        def create_history_getter(
            get_value: Callable[[TitleHistory], object],
        ) -> Callable[[Title], object]:
            return lambda title: (
                (history := self._summary.title_histories.get(title.name)) and get_value(history)
            )

        leading_keys = ("name", "genre", "minutes", "source", "allows_reruns")
        length_keys = ("episodes", "continuing")
        return [
            *map(create_field_column, leading_keys),
            TableColumn(WARNING_HEADING, lambda title: self._summary.get_warning(title) or None),
            *map(create_field_column, length_keys),
            TableColumn("Episodes left", lambda title: self._summary.count_episodes_left(title)),
            TableColumn("Finale", lambda title: self._summary.finales.get(title.name)),
            TableColumn("Last aired", create_history_getter(lambda history: history.last_aired)),
            TableColumn(_AIRED_ON_HEADING, lambda title: self._summary.aired_on.get(title.name)),
            TableColumn("Planned", lambda title: self._summary.planned_counts.get(title.name)),
            TableColumn("Runs left", lambda title: self._summary.count_runs_left(title)),
            TableColumn("Rights expire", CatalogueSummary.get_expiry),
            TableColumn("Next airing", lambda title: self._summary.next_airings.get(title.name)),
            TableColumn("Times aired", create_history_getter(lambda history: history.airing_count)),
            TableColumn(
                "Mean rating",
                create_history_getter(lambda history: history.mean_rating),
                lambda rating: self._app_state.project.channel.format_rating(rating),
            ),
            *(
                create_field_column(key)
                for key in TITLE_FIELDS
                if key not in (*leading_keys, *length_keys)
            ),
        ]

    # Display

    def _reload_catalogue(self) -> None:
        self._summary = CatalogueSummary(self._app_state.project)
        self.filters.set_genres(list_genres(self._app_state.project.catalogue))
        headings = [column.heading for column in self.table.row_model.columns]
        self.table.setColumnHidden(
            headings.index(_AIRED_ON_HEADING), not self._app_state.project.other_channels
        )
        self.genre_menu.clear()
        for number, genre in enumerate(
            title_dialogs.get_field_choices(self._app_state, "genre"), 1
        ):
            genre_action = self.genre_menu.addAction(
                escape_mnemonics(genre), partial(self._set_field, "genre", genre)
            )
            genre_action.setShortcut(QKeySequence(f"Ctrl+{number}" if number < 10 else ""))
        self.genre_menu.addSeparator()
        self.genre_menu.addAction("New Genre…", self._open_new_genre_dialog)
        self._apply_filters(keep_position=True)

    def _apply_filters(self, *, keep_position: bool = False) -> None:
        self._filtered_titles = self.filters.filter_titles(self._summary)
        self._filtered_titles.sort(key=lambda title: title.name.casefold())
        self._apply_search(keep_position=keep_position)

    def _apply_search(self, *, keep_position: bool = False) -> None:
        matches = self.filters.search_titles(self._filtered_titles)
        # Replacing the rows clears the selection briefly, which would take the pane's focus.
        self._is_replacing_rows = True
        self.table.show_titles(matches, keep_position=keep_position)
        self._is_replacing_rows = False
        self._update_selection_state()
        self._pages.setCurrentWidget(self.table if matches else self._empty_state)
        self._clear_button.setVisible(bool(self._app_state.project.catalogue))
        if self._app_state.project.catalogue:
            self._empty_state.set_text("No title matches", "Try fewer words, or another filter.")
        else:
            description = "Import past ratings or a catalogue file, or add a title by hand."
            self._empty_state.set_text("The catalogue is empty", description)

    def _update_selection_state(self) -> None:
        selected = self.table.get_selected_rows()
        selected_count = len(selected)
        if not self._is_replacing_rows:
            self.details_pane.show_title(selected[0].name if selected_count == 1 else "")
        visible_count = len(self.table.row_model.rows)
        total_count = len(self._app_state.project.catalogue)
        text = f"{visible_count:,} of " * (visible_count != total_count) + format_count(
            total_count, "title"
        )
        self.count_label.setText(text + f" · {selected_count:,} selected" * bool(selected_count))
        for qt_action in (self.edit_action, self.genre_menu.menuAction(), self.remove_action):
            qt_action.setEnabled(selected_count > 0)
        self.rights_menus.licences_menu.menuAction().setEnabled(selected_count > 0)
        self.merge_action.setEnabled(2 <= selected_count <= _MAX_MERGED_TITLES)

    def _show_context_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self._tool_actions)
        menu.popup(self.table.viewport().mapToGlobal(point))

    # Editing

    def _on_cell_edited(self, key: str, title: Title, text: str) -> None:
        selected = self.table.get_selected_rows()
        titles = selected if key != "name" and title in selected else [title]
        # The edit rebuilds the table, which must wait until the cell's editor has closed.
        QTimer.singleShot(0, self, partial(self._set_field, key, text, titles))

    def _set_field(self, key: str, text: str, titles: list[Title] | None = None) -> None:
        titles = titles or self.table.get_selected_rows()
        if not titles:
            return
        verb = "Rename" if key == "name" else f"Set {TITLE_FIELDS[key].heading.lower()} of"
        try:
            value = TITLE_FIELDS[key].parse_text(text)
            title_dialogs.apply_title_changes(
                self._app_state,
                f"{verb} {title_dialogs.format_title_names(titles)}",
                titles,
                {key: value},
                lambda: self.table.select_names({value}),
            )
        except DaypartError as error:
            self._app_state.report_error(error)

    def _open_new_genre_dialog(self) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle("New Genre")
        dialog.setLabelText("Genre of the selected titles:")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(lambda genre: self._set_field("genre", genre))
        dialog.open()

    def _open_add_dialog(self) -> None:
        def select_added_title(name: str) -> None:
            if not self.table.select_names({name}):
                self.filters.clear_filters()
                self.table.select_names({name})

        title_dialogs.open_add_title_dialog(self._app_state, self, select_added_title)

    def _open_edit_dialog(self) -> None:
        title_dialogs.open_edit_titles_dialog(self._app_state, self, self.table.get_selected_rows())

    def _open_merge_dialog(self) -> None:
        title_dialogs.MergeTitlesDialog(
            self._app_state, self, self.table.get_selected_rows()
        ).open()

    def _remove_selected_titles(self) -> None:
        titles = self.table.get_selected_rows()
        try:
            updated_project = remove_titles(
                self._app_state.project, [title.name for title in titles]
            )
        except DaypartError as error:
            self._app_state.report_error(error)
        else:
            self._app_state.apply_edit(
                f"Remove {title_dialogs.format_title_names(titles)}", updated_project
            )
