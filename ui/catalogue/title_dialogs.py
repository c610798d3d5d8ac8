"""Dialogs that add, edit and merge titles, and set the length of a series."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QVBoxLayout,
    QWidget,
)

from daypart.core.errors import DaypartError
from daypart.core.project.catalogue_edits import add_title, edit_titles, merge_titles
from daypart.core.project.episode_edits import set_last_episode
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.episode_numbering import get_next_episode
from daypart.core.schedule.series_length import estimate_episode_count
from daypart.core.text import format_count
from daypart.core.view_models.catalogue_summary import CatalogueSummary, list_genre_choices
from daypart.core.view_models.title_fields import MAX_EPISODES, SOURCE_LABELS, TITLE_FIELDS
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_button_box, create_label
from daypart.ui.widgets.form_dialog import FormDialog

_FULL_WIDTH_FIELDS = ("name", "cast", "tags", "description")
_PLACEHOLDERS = {
    "score": "0 to 10",
    "episodes": "the last one's number",
}


def format_title_names(titles: Sequence[Title]) -> str:
    """Return the title's name, or a count of several, for an undo step's name."""
    return titles[0].name if len(titles) == 1 else format_count(len(titles), "title")


def get_field_choices(app_state: AppState, key: str) -> list[str]:
    """Return the suggested values for the field `key`, or an empty list if it has none."""
    if key == "genre":
        return list_genre_choices(app_state.project.catalogue)
    return list(SOURCE_LABELS.values()) if key == "source" else []


def apply_title_changes(
    app_state: AppState,
    undo_label: str,
    titles: Sequence[Title],
    changes: dict[str, Any],
    on_renamed: Callable[[], object] = lambda: None,
) -> None:
    """Set the fields in `changes`, or raise `DaypartError` if one is invalid."""
    edit_project = partial(edit_titles, names=[title.name for title in titles], changes=changes)
    project = edit_project(app_state.project)
    if "name" in changes:
        # A new name changes the history's titles, which every view must read again.
        app_state.background_edits.submit_edit(undo_label, edit_project, on_renamed)
    else:
        app_state.apply_edit(undo_label, project)


def open_add_title_dialog(
    app_state: AppState, parent: QWidget, on_added: Callable[[str], object]
) -> None:
    blank = Title("", max(app_state.project.channel.step, 30))

    def submit_new_title(changes: dict[str, Any]) -> None:
        title = replace(blank, **changes)
        app_state.apply_edit(f"Add {title.name}", add_title(app_state.project, title))
        on_added(title.name)

    TitleDialog(app_state, parent, "Add Title", [blank], submit_new_title).open()


def open_edit_titles_dialog(app_state: AppState, parent: QWidget, titles: Sequence[Title]) -> None:
    def submit_changes(changes: dict[str, Any]) -> None:
        if changes:
            apply_title_changes(app_state, f"Edit {format_title_names(titles)}", titles, changes)

    TitleDialog(
        app_state, parent, f"Edit {format_title_names(titles)}", titles, submit_changes
    ).open()


class TitleDialog(QDialog):
    """Edits the fields of one or several titles. Only modified fields are applied."""

    def __init__(
        self,
        app_state: AppState,
        parent: QWidget,
        heading: str,
        titles: Sequence[Title],
        on_submit: Callable[[dict[str, Any]], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(heading)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._on_submit = on_submit
        self.inputs: dict[str, QLineEdit] = {}
        self._initial_texts: dict[str, str | None] = {}
        self.error_label = create_label(wrap=True)
        self.error_label.setStyleSheet(f"color: {theme.get_current_theme().bad}")

        top, left, right, bottom = (QFormLayout() for _ in range(4))
        half_width_fields = [key for key in TITLE_FIELDS if key not in _FULL_WIDTH_FIELDS]
        for index, key in enumerate(half_width_fields):
            form = left if index <= len(half_width_fields) // 2 else right
            form.addRow(
                TITLE_FIELDS[key].heading,
                self._create_field_editor(key, titles, get_field_choices(app_state, key)),
            )
        for key in _FULL_WIDTH_FIELDS[len(titles) > 1 :]:
            form = top if key == "name" else bottom
            form.addRow(TITLE_FIELDS[key].heading, self._create_field_editor(key, titles, []))
        columns = QHBoxLayout()
        columns.setSpacing(18)
        columns.addLayout(left, 1)
        columns.addLayout(right, 1)
        layout = QVBoxLayout(self)
        if len(titles) > 1:
            description = (
                f"What you change here is set on all {format_title_names(titles)}. "
                "The rest stays as it is."
            )
            layout.addWidget(create_label(description, wrap=True, muted=True))
        for child_layout in (top, columns, bottom):
            layout.addLayout(child_layout)
        layout.addWidget(self.error_label)
        layout.addWidget(create_button_box(self))
        self.setMinimumWidth(600)
        self.inputs["name" if len(titles) == 1 else "genre"].setFocus()

    def _create_field_editor(
        self, key: str, titles: Sequence[Title], choices: list[str]
    ) -> QWidget:
        first_value = getattr(titles[0], key)
        is_mixed = any(getattr(title, key) != first_value for title in titles)
        line_edit = QLineEdit()
        editor: QWidget = line_edit
        if choices:
            editor = QComboBox()
            editor.addItems(choices)
            editor.setLineEdit(line_edit)
        self._initial_texts[key] = None if is_mixed else TITLE_FIELDS[key].format_value(first_value)
        line_edit.setMaxLength(1_000_000)
        line_edit.setText(self._initial_texts[key] or "")
        line_edit.setCursorPosition(0)
        line_edit.setPlaceholderText("(various)" if is_mixed else _PLACEHOLDERS.get(key, ""))
        editor.setAccessibleName(TITLE_FIELDS[key].heading)
        self.inputs[key] = line_edit
        return editor

    def accept(self) -> None:
        changes = {}
        try:
            for key, line_edit in self.inputs.items():
                initial_text = self._initial_texts[key]
                if line_edit.text() != (initial_text or "") or (
                    initial_text is None and line_edit.isModified()
                ):
                    line_edit.setFocus()
                    changes[key] = TITLE_FIELDS[key].parse_text(line_edit.text())
            self._on_submit(changes)
        except DaypartError as error:
            self.error_label.setText(str(error))
        else:
            super().accept()


class MergeTitlesDialog(QDialog):
    def __init__(self, app_state: AppState, parent: QWidget, titles: Sequence[Title]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Merge Spellings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._app_state = app_state
        airing_counts = {
            name: record.airing_count
            for name, record in CatalogueSummary(app_state.project).title_histories.items()
        }
        self._names = sorted((t.name for t in titles), key=lambda name: -airing_counts.get(name, 0))
        self.spelling_list = QListWidget()
        self.spelling_list.setAccessibleName("Spelling to keep")
        for name in self._names:
            self.spelling_list.addItem(
                f"\u2068{name}\u2069  ({format_count(airing_counts.get(name, 0), 'airing')})"
            )
        self.spelling_list.setCurrentRow(0)
        description = (
            "Their ratings, airings and rules become one title's, and later imports of the other "
            "spellings join it too."
        )
        layout = QVBoxLayout(self)
        layout.addWidget(create_label("Which spelling do you want to keep?", bold=True))
        layout.addWidget(self.spelling_list)
        layout.addWidget(create_label(description, wrap=True, muted=True))
        layout.addWidget(create_button_box(self, "Merge"))
        self.resize(440, 260)

    def accept(self) -> None:
        target_name = self._names[self.spelling_list.currentRow()]
        names = self._names
        self._app_state.background_edits.submit_edit(
            f"Merge into {target_name}", lambda project: merge_titles(project, names, target_name)
        )
        super().accept()


def open_series_length_dialog(
    app_state: AppState, parent: QWidget, name: str, season: int | None = None
) -> None:
    """Ask for the last episode of the series `name`, after which a successor can follow.

    `season` defaults to the current one.
    """
    title = app_state.project.catalogue[name]
    season = title.season if season is None else season
    next_episode = get_next_episode(app_state.project.plan, title, season)
    subject = f"\u2068{name}\u2069" + ("" if season is None else f", season {season}")
    description = (
        f"The plan opens with episode {next_episode} of {subject}. "
        "Once its last episode is known, the run stops there and a successor can follow."
    )
    if (last_episode := title.get_episode_count(season)) is None:
        last_episode = estimate_episode_count(
            replace(title, next_episode=next_episode), app_state.project.catalogue
        )
        description += f" The estimate is {last_episode} episodes."
    form = FormDialog(parent, "Length of the Series", description)
    last_episode_input = form.add_spin_box("&Last episode", 1, MAX_EPISODES, last_episode)
    last_episode_input.selectAll()
    continuing_check_box = form.add_check_box(
        "It has &no end, like the news or a soap", title.continuing
    )
    continuing_check_box.toggled.connect(last_episode_input.setDisabled)
    last_episode_input.setDisabled(title.continuing)

    def submit_length() -> None:
        episode = None if continuing_check_box.isChecked() else last_episode_input.value()
        app_state.apply_edit(
            f"Set the length of {name}", set_last_episode(app_state.project, name, season, episode)
        )

    form.open_form("Set Length", submit_length)
