"""Elided text and derived fonts, for widgets that paint themselves."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QPainter

ALIGN_LEFT = (
    Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute
)
ALIGN_RIGHT = (
    Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute
)
_SINGLE_LINE_FLAGS = (Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip).value
"""An integer, as combining enum members takes longer than drawing a title."""


def draw_elided_text(
    painter: QPainter, rect: QRect, text: str, align: Qt.AlignmentFlag = ALIGN_LEFT
) -> None:
    elided_text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, align.value | _SINGLE_LINE_FLAGS, elided_text)


def derive_font(font: QFont, scale: float = 1, *, bold: bool = False) -> QFont:
    derived = QFont(font)
    derived.setPointSizeF(font.pointSizeF() * scale)
    derived.setBold(bold)
    return derived
