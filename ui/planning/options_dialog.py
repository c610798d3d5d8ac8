"""Dialog for the options of one planning run: scope, objective and change cap."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QSpinBox, QWidget

from daypart.core.planning.problem import PlanningScope
from daypart.core.planning.revenue import has_prices
from daypart.core.services.planning import MISSING_PRICES_MESSAGE, PlanningRequest
from daypart.core.text import format_date
from daypart.ui.planning.rule_inputs import ChangeCapInput, ObjectiveInput
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button_box, create_label


class PlanningOptionsDialog(QDialog):
    def __init__(
        self,
        app_state: AppState,
        parent: QWidget,
        start_planning: Callable[[PlanningRequest], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Plan With Options")
        self._week = app_state.selection.week
        project = app_state.project
        selected = app_state.selection.airings
        self._has_prices = has_prices(project.rules)
        self._spans = [(), (project.channel.clock.get_day_span(app_state.selection.day),)]
        self.scope_input = QComboBox()
        self.scope_input.addItem(f"The week of {format_date(app_state.selection.week)}")
        self.scope_input.addItem(
            f"{app_state.selection.day:%A} {format_date(app_state.selection.day)} only"
        )
        if selected:
            self._spans.append(tuple((airing.start, airing.end) for airing in selected))
            count = len(selected)
            self.scope_input.addItem(
                f"The {count} selected slots" if count > 1 else "The selected slot"
            )
        remaining_weeks = (project.plan.last_day - app_state.selection.week).days // 7 + 1
        self.weeks = QSpinBox(minimum=1, maximum=max(remaining_weeks, 1))
        self.gaps_only = QCheckBox("Only fill the &gaps, and leave every programme where it is")
        self.frees_kinds = QCheckBox("Let slots take another &kind of programme")
        self.objective = ObjectiveInput(project.rules.objective)
        self.max_change = ChangeCapInput(project.rules.max_change)
        self.hint_label = create_label(wrap=True, muted=True)
        buttons = create_button_box(self, "Plan")
        self._plan_button = buttons.button(buttons.StandardButton.Ok)

        form = QFormLayout(self)
        form.addRow("&Plan", self.scope_input)
        form.addRow("&Weeks in a row", self.weeks)
        form.addRow("", self.gaps_only)
        form.addRow("", self.frees_kinds)
        form.addRow("For the highest", self.objective)
        form.addRow("&Change at most", self.max_change)
        form.addRow(self.hint_label)
        form.addRow(buttons)
        self.scope_input.currentIndexChanged.connect(self._update_controls)
        self.objective.currentIndexChanged.connect(self._update_controls)
        self.gaps_only.toggled.connect(self._update_controls)
        self.accepted.connect(lambda: start_planning(self._build_request()))
        self._update_controls()

    def _update_controls(self) -> None:
        self.weeks.setEnabled(self.scope_input.currentIndex() == 0)
        self.max_change.setEnabled(not self.gaps_only.isChecked())
        can_plan = self._has_prices or self.objective.value() == "rating"
        self._plan_button.setEnabled(can_plan)
        self.hint_label.setText(
            "For this once. The rules stay as they are." if can_plan else MISSING_PRICES_MESSAGE
        )

    def _build_request(self) -> PlanningRequest:
        return PlanningRequest(
            self._week,
            self.weeks.value() if self.weeks.isEnabled() else 1,
            PlanningScope(
                self._spans[self.scope_input.currentIndex()],
                self.gaps_only.isChecked(),
                frees_kinds=self.frees_kinds.isChecked(),
            ),
            self.objective.value(),
            self.max_change.value(),
        )
