"""A row of buttons that answer the preview's question about a file."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from daypart.core.importing.file_layout import LayoutChoice

_COLUMN_COUNT = 3


class ChoiceBar(QWidget):
    choice_selected = Signal(object)
    """Emitted with a `LayoutChoice`."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(_COLUMN_COUNT, 1)

    def show_choices(self, choices: Sequence[LayoutChoice]) -> None:
        for button in self.buttons:
            button.hide()
            button.deleteLater()
        self.buttons = [QPushButton(choice.label.replace("&", "&&")) for choice in choices]
        for index, (button, choice) in enumerate(zip(self.buttons, choices, strict=True)):
            button.setAutoDefault(False)
            button.clicked.connect(partial(self._on_clicked, choice))
            self._grid.addWidget(button, *divmod(index, _COLUMN_COUNT))
        self.setVisible(bool(choices))

    def _on_clicked(self, choice: LayoutChoice, _: bool = False) -> None:
        self.choice_selected.emit(choice)
