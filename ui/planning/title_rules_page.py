"""The rules editor's Titles page: each title's inferred limits and the user's overrides."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from daypart.core.project.project import Project
from daypart.core.schedule.rules import NO_RULE, TimeWindow, TitleRule
from daypart.core.view_models.title_rules import HOLD_LABELS, TitleRuleRow, list_title_rule_rows
from daypart.ui.planning.rule_inputs import TimeWindowInput
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn

_INFERRED_LABEL = "As inferred"
_HELP_TEXT = (
    "Read from the last 13 weeks. An inferred limit only holds the planner back: it is never "
    "reported as a broken rule. Select titles to state your own; a • marks those that you have."
)


class TitleRulesPage(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.user_rules = dict(project.rules.titles)
        self._rows = list_title_rule_rows(project)
        self._is_loading = False
        self.search = QLineEdit(placeholderText="Find a title", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a title")
        self.table = SortableTable(
            "Titles and their limits",
            [
                TableColumn("Title", lambda row: row.name, stretch=True),
                TableColumn("In the history", lambda row: row.pattern),
                self._create_limit_column("The planner may", "hold"),
                self._create_limit_column("A week", "per_week"),
                self._create_limit_column("A day", "per_day"),
                self._create_limit_column("Hours", "hours"),
            ],
        )
        self.hold = QComboBox()
        self.hold.addItem(_INFERRED_LABEL)
        for hold, hold_label in HOLD_LABELS.items():
            self.hold.addItem(hold_label, hold)
        self.per_week, self.per_day = (QSpinBox(minimum=-1, maximum=999) for _ in range(2))
        for spin_box in (self.per_week, self.per_day):
            spin_box.setSpecialValueText(_INFERRED_LABEL)
        self.has_hours, self.hours = QCheckBox("Only from"), TimeWindowInput(TimeWindow())
        self.reset_button = create_button("Back to inferred", self._reset_limits)
        self.reset_button.setAutoDefault(False)
        self._form = QWidget()
        form = QGridLayout(self._form)
        form.setContentsMargins(0, 0, 0, 0)
        for column, (heading, field) in enumerate(
            (
                ("The planner may", self.hold),
                ("Most in a week", self.per_week),
                ("Most in a day", self.per_day),
            )
        ):
            field.setAccessibleName(heading)
            form.addWidget(create_label(heading), 0, column)
            form.addWidget(field, 1, column)
        form.addWidget(self.has_hours, 0, 3)
        form.addWidget(self.hours, 1, 3)
        form.addWidget(self.reset_button, 1, 4)
        layout = QVBoxLayout(self)
        for widget in (
            create_label(_HELP_TEXT, wrap=True, muted=True),
            self.search,
            self.table,
            self._form,
        ):
            layout.addWidget(widget)

        self.search.textChanged.connect(self._apply_filter)
        self.table.selectionModel().selectionChanged.connect(self._load_selection)
        self.table.row_model.modelReset.connect(self._load_selection)
        self.hold.currentIndexChanged.connect(
            lambda: self._store_limits(hold=self.hold.currentData())
        )
        self.per_week.valueChanged.connect(
            lambda count: self._store_limits(per_week=None if count < 0 else count)
        )
        self.per_day.valueChanged.connect(
            lambda count: self._store_limits(per_day=None if count < 0 else count)
        )
        self.has_hours.toggled.connect(self._store_hours)
        for time_input in (self.hours.start, self.hours.end):
            time_input.timeChanged.connect(self._store_hours)
        self._apply_filter()
        self.table.setColumnWidth(2, self.fontMetrics().horizontalAdvance(HOLD_LABELS["free"]) + 32)

    def _create_limit_column(self, heading: str, limit: str) -> TableColumn:
        return TableColumn(heading, lambda row: row.format_limit(limit, self._get_user_rule(row)))

    def _get_user_rule(self, row: TitleRuleRow) -> TitleRule:
        return self.user_rules.get(row.name, NO_RULE)

    def _apply_filter(self) -> None:
        query = self.search.text().casefold()
        self.table.set_rows([row for row in self._rows if query in row.name.casefold()])

    def _load_selection(self) -> None:
        rows = self.table.get_selected_rows()
        rule = self._get_user_rule(rows[0]) if rows else NO_RULE
        self._is_loading = True
        self._form.setEnabled(bool(rows))
        self.hold.setCurrentIndex(max(self.hold.findData(rule.hold), 0))
        self.per_week.setValue(-1 if rule.per_week is None else rule.per_week)
        self.per_day.setValue(-1 if rule.per_day is None else rule.per_day)
        self.has_hours.setChecked(rule.hours is not None)
        self.hours.setEnabled(rule.hours is not None)
        self.hours.set_value(
            rule.hours or (rows[0].inferred.hours if rows else None) or TimeWindow()
        )
        self._is_loading = False

    def _store_hours(self) -> None:
        self.hours.setEnabled(self.has_hours.isChecked())
        self._store_limits(hours=self.hours.value() if self.has_hours.isChecked() else None)

    def _store_limits(self, **limits: Any) -> None:
        if self._is_loading:
            return
        for row in self.table.get_selected_rows():
            self.user_rules[row.name] = replace(self._get_user_rule(row), **limits)
            if self.user_rules[row.name] == NO_RULE:
                del self.user_rules[row.name]
        self.table.viewport().update()

    def _reset_limits(self) -> None:
        self._store_limits(hold=None, per_week=None, per_day=None, hours=None)
        self._load_selection()
