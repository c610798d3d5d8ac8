"""Functions that arrange widgets in rows, columns and splitters."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from daypart.ui.widgets.controls import create_label


def create_hbox(*items: QWidget | str | None) -> QWidget:
    """Lay out `items` in a row.

    A string becomes the label of the next widget; None adds a stretch.
    """
    container = QWidget()
    layout = QHBoxLayout(container)
    layout.setContentsMargins(0, 0, 0, 0)
    for item, next_item in zip(items, (*items[1:], None), strict=True):
        if item is None:
            layout.addStretch()
        elif isinstance(item, str):
            layout.addWidget(caption := create_label(item))
            if isinstance(next_item, QWidget):
                caption.setBuddy(next_item)
        else:
            layout.addWidget(item)
    return container


def create_vbox(*widgets: QWidget, stretch: QWidget) -> QWidget:
    """Lay out `widgets` in a column. The `stretch` widget takes the remaining height."""
    container = QWidget()
    layout = QVBoxLayout(container)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretch))
    return container


def set_content_widget(container: QWidget, content: QWidget, margin: int = 10) -> None:
    layout = QVBoxLayout(container)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.addWidget(content)


def create_splitter(weights: dict[QWidget, int], *, vertical: bool = False) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(10)
    for widget in weights:
        splitter.addWidget(widget)
    splitter.setSizes([1000 * weight for weight in weights.values()])
    return splitter
