"""An editable list of rules of one type, with a row of inputs per rule."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from daypart.ui.widgets.controls import create_button, create_label


class RuleList[Rule](QWidget):
    def __init__(
        self,
        rule_type: type[Rule],
        rules: Iterable[Rule],
        create_inputs: Callable[[Rule], list[Any]],
        headings: Sequence[str],
        help_text: str,
        noun: str = "",
    ) -> None:
        """`create_inputs` returns a widget with a `value()` for each field of a rule, in order."""
        super().__init__()
        self._rule_type, self._create_inputs, self._headings = rule_type, create_inputs, headings
        self.input_rows: list[list[Any]] = []
        content = QWidget()
        self._grid = QGridLayout()
        for column, heading in enumerate(headings):
            self._grid.addWidget(create_label(heading, bold=True), 0, column)
        self._grid.setColumnStretch(len(headings) + 1, 1)
        self.add_button = create_button(
            f"&Add a {noun or rule_type.__name__.lower()}", self._add_default_rule, "plus"
        )
        self.add_button.setAutoDefault(False)
        button_row = QHBoxLayout()
        button_row.addWidget(self.add_button)
        button_row.addStretch()
        content_layout = QVBoxLayout(content)
        content_layout.setContentsMargins(0, 0, 0, 0)
        content_layout.addLayout(self._grid)
        content_layout.addLayout(button_row)
        content_layout.addStretch()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(content)
        layout = QVBoxLayout(self)
        layout.addWidget(create_label(help_text, wrap=True, muted=True))
        layout.addWidget(scroll)
        for rule in rules:
            self._add_rule(rule)

    def value(self) -> tuple[Rule, ...]:
        return tuple(
            self._rule_type(*(field.value() for field in input_row))
            for input_row in self.input_rows
        )

    def _add_default_rule(self) -> None:
        self._add_rule(self._rule_type())
        self.input_rows[-1][0].setFocus()

    def _add_rule(self, rule: Rule) -> None:
        input_row, row = self._create_inputs(rule), self._grid.rowCount()

        def remove_row() -> None:
            self.input_rows.remove(input_row)
            for widget in (*input_row, remove_button):
                widget.hide()

        remove_button = create_button("Remove", remove_row)
        remove_button.setAutoDefault(False)
        for column, (field, heading) in enumerate(zip(input_row, self._headings, strict=True)):
            field.setAccessibleName(heading)
            self._grid.addWidget(field, row, column)
        self._grid.addWidget(remove_button, row, len(input_row))
        self.input_rows.append(input_row)
