"""The list of proposed changes, each with a check box, its gain and its reason."""

from collections.abc import Collection

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from daypart.core.planning.proposal import Proposal
from daypart.ui.widgets import theme
from daypart.ui.widgets.table import ModelIndex

_CHANGE_INDEX_ROLE, _LINES_ROLE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_PURPOSE_LABELS = {"rule": "Keeps a rule", "fill": "Fills open time", "gain": "Optional"}
_TEXT_FLAGS = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute
_CHECK_BOX_WIDTH, _MARGIN = 28, 6
_LEFT_TO_RIGHT = "\u200e"
"""Keeps a line left-to-right when it starts with a right-to-left title."""


class ChangeList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Proposed changes")
        self.setItemDelegate(_ChangeDelegate(self))
        self.setAlternatingRowColors(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def set_proposal(
        self, proposal: Proposal, hidden: Collection[int], unchecked: Collection[int]
    ) -> None:
        self.blockSignals(True)
        self.clear()
        changes = list(enumerate(proposal.changes))
        if proposal.week_count == 1:
            # A week is read from what matters most, and a season in time order.
            changes.sort(key=lambda item: (item[1].purpose != "rule", -item[1].gain))
        for change_index, change in changes:
            if change_index in hidden:
                continue
            day = proposal.channel.clock.get_broadcast_day(change.start)
            purpose = _PURPOSE_LABELS[change.purpose]
            gain = proposal.format_gain_with_range(change.gain, change.error_margin)
            lines = [
                f"{day:%a} {day.day} {day:%b} · {purpose}",
                change.description,
                change.reason,
                f"{gain} on the week",
            ]
            item = QListWidgetItem()
            item.setData(_CHANGE_INDEX_ROLE, change_index)
            item.setData(_LINES_ROLE, lines)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, ". ".join(lines))
            checked = change_index not in unchecked
            item.setCheckState(Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked)
            self.addItem(item)
        self.blockSignals(False)

    @property
    def unchecked_indices(self) -> set[int]:
        items = (self.item(row) for row in range(self.count()))
        return {
            item.data(_CHANGE_INDEX_ROLE)
            for item in items
            if item.checkState() == Qt.CheckState.Unchecked
        }

    @property
    def current_change_index(self) -> int | None:
        item = self.currentItem()
        return int(item.data(_CHANGE_INDEX_ROLE)) if item else None


class _ChangeDelegate(QStyledItemDelegate):
    def __init__(self, view: ChangeList) -> None:
        super().__init__(view)
        self._view = view

    def _lay_out_lines(self, index: ModelIndex) -> list[tuple[str, QFont, int]]:
        width = self._view.viewport().width() - _CHECK_BOX_WIDTH - _MARGIN
        lines = []
        for line_index, line in enumerate(index.data(_LINES_ROLE)):
            font, text = QFont(self._view.font()), _LEFT_TO_RIGHT + line
            font.setBold(line_index == 1)
            font.setPointSizeF(font.pointSizeF() * (1 if line_index == 1 else 0.92))
            text_rect = QFontMetrics(font).boundingRect(QRect(0, 0, width, 0), _TEXT_FLAGS, text)
            lines.append((text, font, text_rect.height() + 1))
        return lines

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(1, sum(height for _, _, height in self._lay_out_lines(index)) + 2 * _MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        colours, unselected_option = theme.get_current_theme(), QStyleOptionViewItem(option)
        if option.state & QStyle.StateFlag.State_Selected:
            unselected_option.state &= ~QStyle.StateFlag.State_Selected
            painter.fillRect(option.rect, theme.blend_colours(colours.base, colours.accent, 0.16))
        super().paint(painter, unselected_option, index)
        painter.save()
        text_rect = option.rect.adjusted(_CHECK_BOX_WIDTH, _MARGIN, -_MARGIN, 0)
        lines = self._lay_out_lines(index)
        gain_colour = colours.warning if lines[-1][0][1] == "-" else colours.good
        for (text, font, height), colour in zip(
            lines, (colours.muted, colours.text, colours.text, gain_colour), strict=True
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(text_rect, _TEXT_FLAGS, text)
            text_rect.setTop(text_rect.top() + height)
        painter.restore()
