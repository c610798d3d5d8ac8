"""The bar that asks whether an edit of a recurring slot is for one airing, or for more."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QWidget

from daypart.core.project.project import Project
from daypart.core.schedule.edits.edit_scope import SCOPE_LABELS, EditScope
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_action, create_button, create_label

_SHORTCUTS: dict[EditScope, str] = {"following": "F3", "all": "Shift+F3"}


@dataclass(frozen=True)
class ScopeQuestion:
    """Asked after an edit was applied to the shown week."""

    edit_name: str
    week_counts: dict[EditScope, int | None]
    """For each wider scope, the other weeks that it changes. None if it has no end."""
    extend_edit: Callable[[EditScope], object]


class ScopeBar(QFrame):
    """It does not take the focus: carrying on with other work answers "this airing".

    It covers its parent, which has no layout, so showing it does not move the grid.
    """

    def __init__(self, app_state: AppState, grid: QWidget, parent: QWidget) -> None:
        super().__init__(parent)
        self._app_state, self._grid = app_state, grid
        self._question: ScopeQuestion | None = None
        self._project: Project | None = None
        self.setAccessibleName("Recurring slot")
        self.setAutoFillBackground(True)
        self.text_label = create_label()
        self.text_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.buttons: dict[EditScope, QPushButton] = {}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 0, 4, 0)
        layout.addWidget(self.text_label, 1)
        for scope, text in SCOPE_LABELS.items():
            shortcut = _SHORTCUTS.get(scope, "")
            button = create_button(
                f"{text} ({shortcut})" if shortcut else text, partial(self._answer_question, scope)
            )
            # A button's own shortcut acts after an animation, by when more keys may have arrived.
            self.addAction(create_action(self, text, button.click, shortcut))
            button.setFixedHeight(parent.height())
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            layout.addWidget(button)
            self.buttons[scope] = button
        self.hide()
        app_state.changed.connect(self._hide_if_outdated)

    def ask_question(self, question: ScopeQuestion) -> None:
        self._question, self._project = question, self._app_state.project
        colours = theme.get_current_theme()
        palette = QPalette()
        palette.setColor(
            QPalette.ColorRole.Window, theme.blend_colours(colours.window, colours.accent, 0.18)
        )
        self.setPalette(palette)
        self.text_label.setText(f"This slot recurs. {question.edit_name}, for:")
        for scope, week_count in question.week_counts.items():
            self.buttons[scope].setEnabled(week_count != 0)
            self.buttons[scope].setToolTip(f"Other weeks: {week_count}" if week_count else "")
        self.show()

    def set_suspended(self, is_suspended: bool) -> None:
        """Keep the question, but uncover the legend's hint while `is_suspended`."""
        self.setVisible(self._question is not None and not is_suspended)

    def _answer_question(self, scope: EditScope) -> None:
        question, self._question = self._question, None
        self.hide()
        self._grid.setFocus()
        if question and scope != "this":
            question.extend_edit(scope)

    def _hide_if_outdated(self, topics: frozenset[Topic]) -> None:
        if self._project is not self._app_state.project or topics & {Topic.WEEK, Topic.THEME}:
            self._question = self._project = None
            self.hide()
