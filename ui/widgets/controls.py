"""Factories for common controls. User-supplied text is always rendered as plain text."""

import html
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence, QPalette
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QLabel,
    QListWidget,
    QMessageBox,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from daypart.ui.widgets.theme import get_icon


def create_label(
    text: str = "", *, wrap: bool = False, muted: bool = False, bold: bool = False, scale: float = 1
) -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if bold or scale != 1:
        font = label.font()
        font.setBold(bold)
        font.setPointSizeF(font.pointSizeF() * scale)
        label.setFont(font)
    return label


def escape_tooltip(text: str) -> str:
    """Escape `text` for `setToolTip`, which would otherwise parse it as HTML."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def escape_mnemonics(text: str) -> str:
    """Escape `text` for a menu, tab or button, where & marks a mnemonic."""
    return text.replace("&", "&&")


def create_button(text: str, on_clicked: Callable[[], object], icon_name: str = "") -> QPushButton:
    button = QPushButton(text)
    if icon_name:
        button.setIcon(get_icon(icon_name))
    button.clicked.connect(lambda: on_clicked())
    return button


def create_combo_box(accessible_name: str, on_activated: Callable[[], object]) -> QComboBox:
    """Create a combo box sized to its items. `on_activated` is called when the user selects one."""
    box = QComboBox()
    box.setAccessibleName(accessible_name)
    box.setToolTip(accessible_name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMaxVisibleItems(20)
    box.activated.connect(lambda: on_activated())
    return box


def create_action(
    parent: QWidget,
    text: str,
    on_triggered: Callable[[], object],
    shortcut: str | QKeySequence.StandardKey = "",
    icon_name: str = "",
) -> QAction:
    action = QAction(text, parent)
    action.setShortcut(QKeySequence(shortcut))
    if action.shortcut() == QKeySequence("Del"):
        # The delete key of a Mac keyboard is Backspace.
        action.setShortcuts([action.shortcut(), QKeySequence("Backspace")])
    if icon_name:
        action.setIcon(get_icon(icon_name))
    action.triggered.connect(lambda: on_triggered())
    return action


def create_button_box(dialog: QDialog, ok_text: str = "") -> QDialogButtonBox:
    """Create OK and Cancel buttons connected to `dialog`."""
    standard_button = QDialogButtonBox.StandardButton
    box = QDialogButtonBox(standard_button.Ok | standard_button.Cancel)
    if ok_text:
        box.button(standard_button.Ok).setText(ok_text)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box


def create_message_box(
    parent: QWidget | None, text: str, severity: QMessageBox.Icon
) -> QMessageBox:
    box = QMessageBox(severity, "Daypart", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def show_message(
    parent: QWidget, text: str, severity: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> None:
    """Show a non-blocking message box, unless one with the same `text` is already visible."""
    if any(box.text() == text and box.isVisible() for box in parent.findChildren(QMessageBox)):
        return
    box = create_message_box(parent, text, severity)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class EmptyState(QWidget):
    """A placeholder for a view without data: a heading, advice and optional buttons."""

    def __init__(self, heading: str = "", advice: str = "", *buttons: QPushButton) -> None:
        super().__init__()
        self.heading = create_label(heading, wrap=True, bold=True, scale=1.25)
        self.advice = create_label(advice, wrap=True, muted=True)
        layout = QVBoxLayout(self)
        layout.addStretch()
        for label in (self.heading, self.advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        for button in buttons:
            layout.addWidget(button, alignment=Qt.AlignmentFlag.AlignCenter)
        layout.addStretch()

    def set_text(self, heading: str, advice: str) -> None:
        self.heading.setText(heading)
        self.advice.setText(advice)


def configure_wrapping_list(widget: QListWidget, accessible_name: str) -> None:
    widget.setAccessibleName(accessible_name)
    widget.setFrameShape(QFrame.Shape.NoFrame)
    widget.setWordWrap(True)
    widget.setAlternatingRowColors(True)
    widget.setSpacing(2)
    widget.setTextElideMode(Qt.TextElideMode.ElideNone)
    widget.setResizeMode(QListWidget.ResizeMode.Adjust)
    widget.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
    widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def create_separator(parent: QObject) -> QAction:
    separator = QAction(parent)
    separator.setSeparator(True)
    return separator


def create_spin_box(
    minimum: int, maximum: int, value: int, suffix: str, on_changed: Callable[[], object]
) -> QSpinBox:
    box = QSpinBox(minimum=minimum, maximum=maximum, value=value, suffix=suffix)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(lambda: on_changed())
    return box
