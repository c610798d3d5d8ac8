"""The inspector's list of suggestions, with a button that applies the selected one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QToolButton, QVBoxLayout, QWidget

from daypart.ui.widgets.controls import create_label
from daypart.ui.widgets.table import SortableTable, TableColumn


@dataclass(frozen=True)
class Suggestion:
    name: str
    detail: str
    on_apply: Callable[[], object]


@dataclass(frozen=True)
class SuggestionGroup:
    heading: str = ""
    button_text: str = ""
    suggestions: Sequence[Suggestion] = ()
    note: str = ""


class SuggestionList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._is_current = False
        self.heading_label = create_label(bold=True)
        self.note_label = create_label(wrap=True, muted=True, scale=0.92)
        self.apply_button = QToolButton()
        self.apply_button.clicked.connect(self._apply_selected)
        columns = [
            TableColumn("", lambda row: row.name, stretch=True),
            TableColumn("", lambda row: row.detail),
        ]
        self.table = SortableTable("Options", columns)
        self.table.horizontalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.table.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.doubleClicked.connect(self._apply_selected)
        header_layout = QHBoxLayout()
        header_layout.addWidget(self.heading_label, 1)
        header_layout.addWidget(self.apply_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(header_layout)
        layout.addWidget(self.table)
        layout.addWidget(self.note_label)
        self.hide()

    @property
    def suggestions(self) -> Sequence[Suggestion]:
        return self.table.row_model.rows

    def mark_stale(self) -> None:
        """Stop the suggestions from being applied.

        They stay visible, so that the panel does not flicker.
        """
        self._is_current = False

    def show_suggestions(self, group: SuggestionGroup) -> None:
        heading, suggestions, self._is_current = group.heading, group.suggestions, True
        self.heading_label.setText(heading)
        self.apply_button.setText(group.button_text)
        self.apply_button.setVisible(bool(suggestions))
        self.note_label.setText(group.note)
        self.table.setAccessibleName(heading or "Options")
        self.table.set_rows(suggestions)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        self.table.resizeColumnToContents(1)
        self.table.setFixedHeight(self.table.verticalHeader().length() + 2)
        self.table.setVisible(bool(suggestions))
        self.table.selectRow(0)
        self.setVisible(bool(heading))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._apply_selected()
        else:
            super().keyPressEvent(event)

    def _apply_selected(self) -> None:
        if self._is_current and (selected := self.table.get_selected_rows()):
            selected[0].on_apply()
