"""Handlers for the Plan menu's actions."""

from PySide6.QtWidgets import QDialog, QWidget

from daypart.core.services.planning import PlanningRequest
from daypart.ui.planning.options_dialog import PlanningOptionsDialog
from daypart.ui.planning.rules_dialog import RulesDialog
from daypart.ui.state.app_state import AppState


def start_planning(app_state: AppState) -> None:
    app_state.selection.leave_aired_week()
    app_state.planning_controller.start_planning(PlanningRequest(app_state.selection.week))


def open_planning_options(app_state: AppState, parent: QWidget) -> None:
    app_state.selection.leave_aired_week()
    _open_dialog(
        PlanningOptionsDialog(app_state, parent, app_state.planning_controller.start_planning)
    )


def open_rules_dialog(app_state: AppState, parent: QWidget) -> None:
    _open_dialog(RulesDialog(app_state, parent))


def _open_dialog(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
