"""A segmented control: a row of mutually exclusive toggle buttons."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from daypart.ui.widgets.controls import create_button


def create_segmented_control(
    parent: QWidget, names: Iterable[str], on_selected: Callable[[str], object]
) -> dict[str, QPushButton]:
    group = QButtonGroup(parent)
    buttons = {name: create_button(name, partial(on_selected, name)) for name in names}
    for push_button in buttons.values():
        push_button.setCheckable(True)
        _set_bold(push_button, True)
        push_button.setMinimumWidth(push_button.sizeHint().width())
        _set_bold(push_button, False)
        push_button.toggled.connect(partial(_set_bold, push_button))
        group.addButton(push_button)
    group.buttons()[0].setChecked(True)
    return buttons


def _set_bold(push_button: QPushButton, is_bold: bool) -> None:
    # In the dark theme a checked button looks much like an unchecked one.
    font = push_button.font()
    font.setBold(is_bold)
    push_button.setFont(font)
