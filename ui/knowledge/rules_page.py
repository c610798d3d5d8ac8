"""The Composite rules page: a rule browser, a slot's firing rules, and the demand bands."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QWidget

from daypart.core.exporting.file_names import build_file_stem
from daypart.core.fuzzy.rules.rule_base import CLASS_LEGEND, DAYS, TIME, RuleBase, build_rule_inputs
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.services.knowledge_base import build_rule_base
from daypart.ui.knowledge.controller import UNTUNED_MESSAGE, KnowledgeBaseController
from daypart.ui.knowledge.demand_bands import DemandBands
from daypart.ui.knowledge.rule_tree import RuleTree
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.queries.query_stack import QueryStack
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox, set_content_widget
from daypart.ui.widgets.segmented_control import create_segmented_control
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

_FORMATS = {"Excel workbook (*.xlsx)": "xlsx", "CSV (*.csv)": "csv"}
_FIRING_COLUMNS = (
    TableColumn("If", lambda rule: rule.premise, stretch=True),
    TableColumn("Then", lambda rule: f"{rule.variable.lower()} {rule.conclusion}"),
)


class CompositeRulesPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state, self._controller = app_state, KnowledgeBaseController(app_state)
        self._marked_minute: float | None = None
        self.query = BackgroundQuery(app_state, "Deriving the rules", build_rule_base)
        self.search_input = QLineEdit(
            placeholderText="Find a genre or words", clearButtonEnabled=True
        )
        self.search_input.setAccessibleName("Find rules")
        self.by_class_checkbox = QCheckBox("By c&lass")
        self.supported_checkbox = QCheckBox("Only with &support")
        self.export_button = create_button(
            "E&xport Rules…", self._open_save_dialog, "export-variant"
        )
        self.tree = RuleTree()
        self.slot_combo = QComboBox(placeholderText="Choose a slot", maxVisibleItems=24)
        self.slot_combo.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.slot_combo.setMinimumContentsLength(36)
        self.firing_table = SingleSelectionTable(
            "Rules that fire", lambda rule: rule.variable, columns=_FIRING_COLUMNS
        )
        self.firing_table.setFixedHeight(
            self.firing_table.verticalHeader().defaultSectionSize() * 6 + 8
        )
        self.day_buttons = create_segmented_control(
            self, ("Weekdays", "Weekend"), lambda _: self._show_day()
        )
        self.demand_bands = DemandBands()

        toolbar = create_hbox(
            self.search_input, self.by_class_checkbox, self.supported_checkbox, self.export_button
        )
        left = create_vbox(
            toolbar, self.tree, create_label(CLASS_LEGEND, muted=True, wrap=True), stretch=self.tree
        )
        right = create_vbox(
            create_hbox(create_label("Rules that fire for", bold=True), self.slot_combo, None),
            self.firing_table,
            create_hbox(
                create_label("The day in slots, by class of demand", bold=True),
                None,
                *self.day_buttons.values(),
            ),
            self.demand_bands,
            stretch=self.demand_bands,
        )
        topics = {Topic.EXPERT_SETTINGS, Topic.FORECASTER}
        content = create_splitter({left: 1, right: 1})
        self.query_stack = QueryStack(
            app_state, self.query, content, self._request_rules, "No rules yet", topics=topics
        )
        set_content_widget(self, self.query_stack, 8)
        self.query_stack.ready.connect(self._show_rules)
        self.search_input.textChanged.connect(self._filter_rules)
        self.by_class_checkbox.toggled.connect(self._filter_rules)
        self.supported_checkbox.toggled.connect(self._filter_rules)
        self.slot_combo.activated.connect(
            lambda: app_state.selection.select_airings([self.slot_combo.currentData()])
        )
        self.firing_table.clicked.connect(
            lambda: self.tree.select_rule(self.firing_table.current_row)
        )
        self.demand_bands.range_clicked.connect(self._select_demand_rule)
        app_state.subscribe(content, {Topic.WEEK_FORECAST}, self._populate_slots)
        app_state.subscribe(content, {Topic.SELECTION, Topic.THEME}, self._show_firing_rules)

    @property
    def _rule_base(self) -> RuleBase | None:
        """The extracted rules, or None while the query is running."""
        rule_base: RuleBase | None = self.query.result
        return rule_base

    def _request_rules(self) -> None:
        if self._controller.is_tuned:
            knowledge_base, project = self._controller.knowledge_base, self._app_state.project
            self.query.request_result(
                (knowledge_base, project.expert_settings), project, knowledge_base
            )
        else:
            self.query.set_missing_data(UNTUNED_MESSAGE)

    def _show_rules(self) -> None:
        is_first_result = not self.tree.rule_items
        self.day_buttons["Weekend"].setVisible(bool(self._app_state.project.channel.clock.weekend))
        self._filter_rules()
        if is_first_result and self.tree.rule_items:
            self.tree.select_rule(
                next(iter(self.firing_table.row_model.rows or self.tree.rule_items))
            )

    def _filter_rules(self) -> None:
        if rule_base := self._rule_base:
            text = self.search_input.text().strip()
            min_support = int(self.supported_checkbox.isChecked())
            rules = rule_base.filter_rules(text, min_support)
            self.tree.set_rules(rule_base, rules, by_class=self.by_class_checkbox.isChecked())
            if text:
                self.tree.expandAll()
            self._show_firing_rules()

    def _populate_slots(self) -> None:
        clock = self._app_state.project.channel.clock
        self.slot_combo.clear()
        for airing in self._app_state.week_forecast.airings:
            self.slot_combo.addItem(
                f"{format_broadcast_time(airing.start, clock)}  {airing.title or '(Open)'}",
                airing.id,
            )
        self._show_firing_rules()

    def _show_firing_rules(self) -> None:
        app_state, rule_base, controller = self._app_state, self._rule_base, self._controller
        if (
            rule_base is None
            or not controller.is_tuned
            or rule_base.genres != controller.knowledge_base.genres
        ):
            return
        rows = [
            index
            for index, airing in enumerate(app_state.week_forecast.airings)
            if airing.id in app_state.selection.airing_ids
        ]
        self.slot_combo.setCurrentIndex(rows[0] if rows else -1)
        firing, self._marked_minute = [], None
        if rows:
            rule_inputs = build_rule_inputs(
                controller.knowledge_base,
                controller.expert_settings,
                app_state.week_forecast.table.iloc[rows[:1]],
            )
            firing = rule_base.find_firing_rules(rule_inputs)
            self._marked_minute = float(rule_inputs.values[TIME][0])
            list(self.day_buttons.values())[int(rule_inputs.values[DAYS][0])].setChecked(True)
        self.firing_table.set_rows(firing)
        self.firing_table.resizeColumnToContents(1)
        self.tree.highlight_rules(firing)
        self._show_day()

    def _show_day(self) -> None:
        if rule_base := self._rule_base:
            self.demand_bands.show_day(
                rule_base, self.day_buttons["Weekend"].isChecked(), self._marked_minute
            )

    def _select_demand_rule(self, genre: str, minute: int) -> None:
        if rule_base := self._rule_base:
            self.tree.select_rule(
                rule_base.find_demand_rule(genre, self.day_buttons["Weekend"].isChecked(), minute)
            )

    def _open_save_dialog(self) -> None:
        dialog = QFileDialog(self, "Export Rules")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(_FORMATS))
        dialog.setDefaultSuffix("xlsx")
        dialog.selectFile(
            f"{build_file_stem(self._app_state.project, self._app_state.selection.week)} rules"
        )
        dialog.filterSelected.connect(
            lambda name_filter: dialog.setDefaultSuffix(_FORMATS[name_filter])
        )
        dialog.fileSelected.connect(lambda path: self._controller.export_rules(Path(path)))
        dialog.open()
