"""The composite rules as a tree: by variable, then by genre or by the class they conclude."""

from collections.abc import Collection, Iterable
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from daypart.core.fuzzy.rules.rule_base import CompositeRule, RuleBase
from daypart.core.text import format_count
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import escape_tooltip

_ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RuleTree(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Composite rules")
        self.setHeaderLabels(["If", "Then", "Support"])
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("shD (-0.000 to -0.000)") + 12)
        self.setColumnWidth(2, self.fontMetrics().horizontalAdvance("Support") + 20)
        self.headerItem().setToolTip(2, "The number of past airings for which the rule fires")
        self.rule_items: dict[CompositeRule, QTreeWidgetItem] = {}
        self._groups: dict[tuple[str, ...], QTreeWidgetItem] = {}
        self._highlighted_items: list[QTreeWidgetItem] = []

    def set_rules(
        self, rule_base: RuleBase, rules: Iterable[CompositeRule], *, by_class: bool
    ) -> None:
        """Replace the rules, and keep expanded groups expanded."""
        expanded_keys = {key for key, item in self._groups.items() if item.isExpanded()}
        self.clear()
        self.rule_items, self._groups, self._highlighted_items = {}, {}, []
        for variable, group in groupby(rules, lambda rule: rule.variable):
            variable_rules, agreement = list(group), rule_base.agreement[variable]
            variable_item = self._add_group(
                self,
                (variable,),
                f"{variable}: {format_count(len(variable_rules), 'rule')}, in the model's class on "
                f"{agreement.exact:.0%} of inputs "
                f"and within one on {agreement.within_one_class:.0%}",
            )
            if by_class:
                variable_rules.sort(key=lambda rule: rule.output_class)
            for name, run in groupby(
                variable_rules, lambda r: r.conclusion if by_class else r.genre
            ):
                members = list(run)
                parent = self._add_group(
                    variable_item,
                    (variable, name),
                    f"{name} · {format_count(len(members), 'rule')}",
                )
                for rule in members:
                    premise = f"{rule.genre}: {rule.premise}" if by_class else rule.premise
                    leaf = QTreeWidgetItem(parent, [premise, rule.conclusion, f"{rule.support:,}"])
                    leaf.setTextAlignment(2, _ALIGN_RIGHT)
                    leaf.setToolTip(0, escape_tooltip(rule.sentence))
                    self.rule_items[rule] = leaf
        for key, item in self._groups.items():
            item.setFirstColumnSpanned(True)
            item.setExpanded(key in expanded_keys)

    def _add_group(
        self, parent: QTreeWidget | QTreeWidgetItem, key: tuple[str, ...], text: str
    ) -> QTreeWidgetItem:
        item = self._groups[key] = QTreeWidgetItem(parent)
        item.setText(0, text)
        font = self.font()
        font.setBold(len(key) == 1)
        item.setFont(0, font)
        return item

    def highlight_rules(self, rules: Collection[CompositeRule]) -> None:
        for item in self._highlighted_items:
            for column in range(self.columnCount()):
                item.setData(column, Qt.ItemDataRole.BackgroundRole, None)
        self._highlighted_items = [
            self.rule_items[rule] for rule in rules if rule in self.rule_items
        ]
        for item in self._highlighted_items:
            for column in range(self.columnCount()):
                item.setBackground(column, theme.get_tint_colour(1))

    def select_rule(self, rule: CompositeRule) -> None:
        if leaf := self.rule_items.get(rule):
            self.setCurrentItem(leaf)
            self.scrollToItem(leaf)
