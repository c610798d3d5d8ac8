"""The scenario selector, with actions to duplicate, rename, delete and compare scenarios."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QToolButton, QWidget

from daypart.core.project import scenario_edits
from daypart.core.project.project import Project
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_action, create_combo_box
from daypart.ui.widgets.form_dialog import FormDialog


class ScenarioSelector(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.combo_box = create_combo_box("Scenario", self._switch_scenario)
        self.combo_box.setMaximumWidth(200)
        self.duplicate_action = create_action(
            self, "&Duplicate Scenario…", self._duplicate_scenario, "Ctrl+Shift+N"
        )
        self.rename_action = create_action(self, "&Rename Scenario…", self._rename_scenario)
        self.delete_action = create_action(self, "De&lete Scenario", self._delete_scenario)
        self.compare_action = create_action(
            self, "&Compare Scenarios…", self._open_comparison, "Ctrl+Shift+K"
        )
        self.scenario_actions = [
            self.duplicate_action,
            self.rename_action,
            self.delete_action,
            self.compare_action,
        ]
        self.addActions(self.scenario_actions)
        menu = QMenu(self)
        menu.addActions(self.scenario_actions)
        menu_button = QToolButton(autoRaise=True)
        menu_button.setText("Scenarios")
        menu_button.setToolTip("Duplicate, rename, delete or compare scenarios")
        menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu_button.setMenu(menu)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.combo_box)
        layout.addWidget(menu_button)
        app_state.subscribe(self, {Topic.SCENARIOS, Topic.SCENARIO}, self._update_items)

    def _update_items(self) -> None:
        project = self._app_state.project
        names = list(project.scenarios)
        if names != [self.combo_box.itemText(index) for index in range(self.combo_box.count())]:
            self.combo_box.clear()
            self.combo_box.addItems(names)
        self.combo_box.setCurrentIndex(names.index(project.scenario))
        self.delete_action.setEnabled(len(names) > 1)

    def _switch_scenario(self) -> None:
        name = self.combo_box.currentText()
        if name != self._app_state.project.scenario:
            self._app_state.apply_edit(
                f"Show {name}", scenario_edits.switch_scenario(self._app_state.project, name)
            )

    def _duplicate_scenario(self) -> None:
        project = self._app_state.project
        advice = f"Try changes in a copy of “{project.scenario}”, then compare the two."
        self._prompt_name(
            "Duplicate",
            advice,
            scenario_edits.suggest_scenario_name(project),
            scenario_edits.duplicate_scenario,
        )

    def _rename_scenario(self) -> None:
        name = self._app_state.project.scenario
        self._prompt_name(
            "Rename", f"A new name for “{name}”.", name, scenario_edits.rename_scenario
        )

    def _prompt_name(
        self, verb: str, advice: str, name: str, edit_project: Callable[[Project, str], Project]
    ) -> None:
        app_state, form = self._app_state, FormDialog(self, f"{verb} Scenario", advice)
        name_edit = QLineEdit(name)
        name_edit.selectAll()
        form.form_layout.addRow("&Name", name_edit)
        undo_label = f"{verb} {app_state.project.scenario}"
        form.open_form(
            verb,
            lambda: app_state.apply_edit(
                undo_label, edit_project(app_state.project, name_edit.text())
            ),
        )

    def _delete_scenario(self) -> None:
        name = self._app_state.project.scenario
        self._app_state.apply_edit(
            f"Delete {name}", scenario_edits.delete_scenario(self._app_state.project)
        )
        self._app_state.show_status(f"Deleted the scenario “{name}”. Undo brings it back.")

    def _open_comparison(self) -> None:
        from daypart.ui.scenarios.comparison_dialog import ComparisonDialog

        ComparisonDialog(self._app_state, self).open()
