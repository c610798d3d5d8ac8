"""The rules editor. Accepting it applies all edits as one undo step."""

from dataclasses import replace

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from daypart.core.errors import DaypartError
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.certificates import parse_minimum_age
from daypart.core.schedule.rules import (
    CertificateWatershed,
    Daypart,
    Junction,
    PlanningRules,
    Quota,
    Watershed,
    validate_rules,
)
from daypart.ui.planning import rule_inputs
from daypart.ui.planning.rule_inputs import GenreInput, NameInput, NumberInput, TimeWindowInput
from daypart.ui.planning.rule_list import RuleList
from daypart.ui.planning.title_rules_page import TitleRulesPage
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button_box, create_label, show_message

_MAX_AMOUNT = 1e12
_PERIOD_HINT = "A season is a calendar quarter. A partly planned month or season is prorated."
_OTHER_RULES_HINT = (
    "Rights, runs left, allowed hours and cost belong to each title: edit them in the catalogue. "
    "Lock an airing, or mark it live, in the grid."
)


def _describe_certificates(catalogue: Catalogue) -> str:
    text = (
        "A row covers its age and those above, up to the next row, however they are written: "
        "16 covers -16, FSK 16, R and TV-MA. The whole airing must lie inside the hours."
    )
    certificates = {title.certificate for title in catalogue.values()} - {""}
    if unknown := sorted(name for name in certificates if parse_minimum_age(name) is None):
        text += f"\n\nThese state no age, so each needs its own row: {', '.join(unknown[:12])}."
    return text


def _create_budget_inputs(
    label: str, budget: float | None, default_amount: float
) -> tuple[QCheckBox, NumberInput]:
    check_box = QCheckBox(label)
    check_box.setChecked(budget is not None)
    amount = NumberInput(default_amount if budget is None else budget, _MAX_AMOUNT, decimals=2)
    amount.setAccessibleName(label.replace("&", ""))
    amount.setEnabled(budget is not None)
    check_box.toggled.connect(amount.setEnabled)
    return check_box, amount


class _DaypartInput(QComboBox):
    """Selects one of the dayparts being edited, and keeps the selection when it is renamed."""

    def __init__(self, name: str, dayparts: RuleList[Daypart]) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._dayparts = dayparts
        self._name_inputs: list[NameInput] = []
        self.sync_dayparts()
        self.setCurrentIndex(max(self.findText(name), 0))

    def sync_dayparts(self) -> None:
        selected = (
            self._name_inputs[self.currentIndex() - 1 :][:1] if self.currentIndex() > 0 else []
        )
        self._name_inputs = list(
            dict.fromkeys([*(input_row[0] for input_row in self._dayparts.input_rows), *selected])
        )
        self.clear()
        self.addItems(["The whole day", *(name.value() for name in self._name_inputs)])
        self.setCurrentIndex(self._name_inputs.index(selected[0]) + 1 if selected else 0)

    def value(self) -> str:
        return self._name_inputs[self.currentIndex() - 1].value() if self.currentIndex() else ""


class RulesDialog(QDialog):
    def __init__(self, app_state: AppState, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Rules")
        self._app_state, rules = app_state, app_state.project.rules
        genres = {title.genre for title in app_state.project.catalogue.values()}
        self.titles = TitleRulesPage(app_state.project)
        self.dayparts = RuleList(
            Daypart,
            rules.dayparts,
            lambda daypart: [
                NameInput(daypart.name),
                TimeWindowInput(daypart.hours),
                NumberInput(daypart.price, _MAX_AMOUNT, decimals=2),
                NumberInput(daypart.break_minutes, 60, " min an hour", 1),
            ],
            ["Name", "Hours", "Price", "Advertising"],
            "The price is what a minute of advertising earns for one unit of rating. "
            "Where dayparts overlap, the first sets the price.",
        )
        self.quotas = RuleList(
            Quota,
            rules.quotas,
            lambda quota: [
                GenreInput(quota.genre, genres),
                _DaypartInput(quota.daypart, self.dayparts),
                NumberInput(quota.min_percent, 100, "%", 1),
                NumberInput(quota.max_percent, 100, "%", 1),
                rule_inputs.PeriodInput(quota.period),
            ],
            ["Genre", "Daypart", "At least", "At most", "Over each"],
            "A genre's share of a daypart's time. A season is a calendar quarter.",
        )
        self.watersheds = RuleList(
            Watershed,
            rules.watersheds,
            lambda watershed: [
                GenreInput(watershed.genre, genres),
                TimeWindowInput(watershed.hours),
            ],
            ["Genre", "May air only"],
            "The whole airing must lie inside the hours, which may pass midnight.",
        )
        self.certificates = RuleList(
            CertificateWatershed,
            rules.certificate_watersheds,
            lambda watershed: [NameInput(watershed.certificate), TimeWindowInput(watershed.hours)],
            ["Certificate", "May air only"],
            _describe_certificates(app_state.project.catalogue),
            noun="certificate",
        )
        self.junctions = RuleList(
            Junction,
            rules.junctions,
            lambda junction: [
                rule_inputs.TimeInput(junction.minute),
                rule_inputs.WeekdaysInput(junction.days),
            ],
            ["Time", "Days"],
            "No programme may run across a junction.",
        )
        self.pages = QTabWidget()
        for name, page in (
            ("&General", self._create_general_page(rules)),
            ("&Titles", self.titles),
            ("&Dayparts and prices", self.dayparts),
            ("&Quotas", self.quotas),
            ("&Watersheds", self.watersheds),
            ("C&ertificates", self.certificates),
            ("&Junctions", self.junctions),
        ):
            self.pages.addTab(page, name)
        self.pages.currentChanged.connect(self._sync_daypart_inputs)
        layout = QVBoxLayout(self)
        layout.addWidget(self.pages)
        layout.addWidget(create_button_box(self))
        self.resize(56 * self.fontMetrics().height(), 34 * self.fontMetrics().height())

    def _create_general_page(self, rules: PlanningRules) -> QWidget:
        week_cost = self._app_state.project.ledger.compute_cost(
            self._app_state.week_forecast.airings
        )
        self.objective = rule_inputs.ObjectiveInput(rules.objective)
        self.max_change = rule_inputs.ChangeCapInput(rules.max_change)
        self.has_budget, self.budget = _create_budget_inputs(
            "&Budget for a week", rules.budget, week_cost
        )
        self.has_monthly_budget, self.monthly_budget = _create_budget_inputs(
            "Budget for a &month", rules.monthly_budget, round(week_cost * 31 / 7)
        )
        self.has_season_budget, self.season_budget = _create_budget_inputs(
            "Budget for a &season", rules.season_budget, round(week_cost * 92 / 7)
        )
        self.repeat_gap = NumberInput(rules.repeat_gap / 60, 7 * 24, " hours after the premiere", 2)
        self.rest_days = NumberInput(rules.rest_days, 3650, " days")
        page = QWidget()
        form = QFormLayout(page)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        form.addRow("Plan for the &highest", self.objective)
        form.addRow("&Change at most", self.max_change)
        form.addRow("", create_label("Filling open time does not count as a change.", muted=True))
        form.addRow(self.has_budget, self.budget)
        form.addRow("", create_label(f"The week on show costs {week_cost:,.0f}.", muted=True))
        form.addRow(self.has_monthly_budget, self.monthly_budget)
        form.addRow(self.has_season_budget, self.season_budget)
        form.addRow("", create_label(_PERIOD_HINT, muted=True))
        form.addRow("&Repeat an episode at least", self.repeat_gap)
        form.addRow("Rest a &film or single for", self.rest_days)
        form.addRow(create_label(_OTHER_RULES_HINT, wrap=True, muted=True))
        return page

    def _sync_daypart_inputs(self) -> None:
        for _, daypart, *_ in self.quotas.input_rows:
            daypart.sync_dayparts()

    def accept(self) -> None:
        rules = replace(
            self._app_state.project.rules,
            objective=self.objective.value(),
            max_change=self.max_change.value(),
            budget=self.budget.value() if self.has_budget.isChecked() else None,
            monthly_budget=(
                self.monthly_budget.value() if self.has_monthly_budget.isChecked() else None
            ),
            season_budget=(
                self.season_budget.value() if self.has_season_budget.isChecked() else None
            ),
            repeat_gap=round(self.repeat_gap.value() * 60),
            rest_days=round(self.rest_days.value()),
            dayparts=self.dayparts.value(),
            quotas=self.quotas.value(),
            watersheds=self.watersheds.value(),
            certificate_watersheds=self.certificates.value(),
            junctions=self.junctions.value(),
            titles=self.titles.user_rules,
        )
        try:
            validate_rules(rules)
        except DaypartError as error:
            show_message(self, str(error))
            return
        if rules != self._app_state.project.rules:
            self._app_state.apply_edit(
                "Change Rules", replace(self._app_state.project, rules=rules)
            )
        super().accept()
