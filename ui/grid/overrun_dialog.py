"""The dialogs for an overrun and an insert, which compare the ways to get back on schedule."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QTimeEdit

from daypart.core.errors import DaypartError
from daypart.core.schedule.edits.overrun import (
    Disruption,
    Recovery,
    create_insert,
    create_overrun,
    list_locked_airings,
)
from daypart.core.schedule.time_format import format_broadcast_time
from daypart.core.services.overrun_recovery import RecoveryEvaluation, RecoveryPlanner
from daypart.core.view_models.recovery_text import describe_recovery, format_recovery_name
from daypart.ui.grid.edit_controller import GridEditController
from daypart.ui.grid.edit_dialogs import add_special_inputs
from daypart.ui.widgets.controls import create_label
from daypart.ui.widgets.form_dialog import FormDialog
from daypart.ui.widgets.layouts import create_hbox
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

_INPUT_DEBOUNCE_MS = 150
_MAX_OVERRUN_MINUTES = 360
_PREVIEW_MINUTES = 240


@dataclass(eq=False)
class _RecoveryRow:
    name: str
    recovery: Recovery
    evaluation: RecoveryEvaluation | None = None


def _get_row_key(row: _RecoveryRow) -> object:
    return row.name, row.recovery.on_schedule_at


class RecoveryDialog(FormDialog):
    """Lists the recoveries from the disruption that its inputs describe, and previews one."""

    def __init__(self, controller: GridEditController, title: str, description: str) -> None:
        super().__init__(controller.view, title, description)
        self._controller, self._app_state = controller, controller.app_state
        self._planner: RecoveryPlanner | None = None
        self._rows: list[_RecoveryRow] = []
        self.table = SingleSelectionTable(
            "Ways to recover",
            _get_row_key,
            self._show_selected_recovery,
            self._create_columns(),
        )
        self.details_label = create_label(wrap=True)
        self.details_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.locked_check_box = QCheckBox("Let &locked programmes move too")
        self.repeats_check_box = QCheckBox("Leave the dropped episode's repeat slots &open")
        line_height = self.fontMetrics().height()
        self.table.setMinimumSize(54 * line_height, 17 * line_height)
        self.details_label.setMinimumHeight(7 * line_height)
        self._input_timer = QTimer(self, singleShot=True, interval=_INPUT_DEBOUNCE_MS)
        self._input_timer.timeout.connect(self._list_recoveries)
        # One evaluation per timeout keeps the event loop responsive.
        self._evaluation_timer = QTimer(self, interval=0)
        self._evaluation_timer.timeout.connect(self._evaluate_next_row)

    def open_recoveries(self, get_disruption: Callable[[], Disruption]) -> None:
        """Show the dialog. `get_disruption` reads the inputs that have been added to the form."""
        self._get_disruption = get_disruption
        for signal in (
            *(box.valueChanged for box in self.findChildren(QSpinBox)),
            *(box.currentTextChanged for box in self.findChildren(QComboBox)),
            *(edit.timeChanged for edit in self.findChildren(QTimeEdit)),
        ):
            signal.connect(lambda _: self._input_timer.start())
        note = (
            "Day's rating is the projected change in the day's average. Open time counts as no "
            "audience. The grid previews the selected row."
        )
        for check_box in (self.locked_check_box, self.repeats_check_box):
            check_box.toggled.connect(lambda _: self._list_recoveries(keeps_selection=True))
            check_box.setEnabled(False)
        self.form_layout.addRow(create_hbox(self.locked_check_box, self.repeats_check_box, None))
        self.form_layout.addRow(self.table)
        self.form_layout.addRow(create_label(note, wrap=True, muted=True))
        self.form_layout.addRow(self.details_label)
        self.open_form("Apply", self._apply_recovery)
        self._move_beside_cursor()
        self._list_recoveries()
        view = self._controller.view
        view.scroll_into_view(
            view.cursor_column_index, view.cursor_minute, view.cursor_minute + _PREVIEW_MINUTES
        )

    def _move_beside_cursor(self) -> None:
        """Move to the side of the cursor's column that has more room, so that it stays visible."""
        view, screen = self._controller.view, self.screen().availableGeometry()
        left = view.viewport().mapToGlobal(view.cursor_rect.topLeft()).x()
        right, width = left + view.cursor_rect.width(), self.frameGeometry().width()
        x = right if screen.right() - right > left - screen.left() else left - width
        self.move(max(min(x, screen.right() - width), screen.left()), self.y())

    def done(self, result: int) -> None:
        self._input_timer.stop()
        self._evaluation_timer.stop()
        self._app_state.preview_changed.emit(None)
        super().done(result)

    def _create_columns(self) -> list[TableColumn[_RecoveryRow]]:
        channel = self._app_state.project.channel
        return [
            TableColumn("Way to recover", lambda row: row.name, stretch=True),
            TableColumn(
                "Back on schedule",
                lambda row: row.recovery.on_schedule_at,
                lambda time: format_broadcast_time(time, channel.clock),
            ),
            TableColumn(
                "Day's rating",
                lambda row: row.evaluation and row.evaluation.rating_change,
                lambda change: f"{change:+z,.{channel.decimals + 1}f}",
            ),
            TableColumn("Open", lambda row: row.recovery.open_minutes or None, "{} min".format),
            TableColumn(
                "Problems",
                lambda row: (row.evaluation and len(row.evaluation.new_problems)) or None,
            ),
        ]

    def _list_recoveries(self, *, keeps_selection: bool = False) -> None:
        self._input_timer.stop()
        self.error_label.hide()
        selected = self.table.current_row if keeps_selection else None
        try:
            self._planner = planner = self._create_planner()
        except DaypartError as error:
            self._planner, self._rows = None, []
            is_blocked = self.locked_check_box.isEnabled() and not self.locked_check_box.isChecked()
            hint = " Tick “Let locked programmes move too”, or end before it starts."
            self.details_label.setText(str(error) + hint * is_blocked)
        else:
            clock = planner.project.channel.clock
            self._rows = [
                _RecoveryRow(format_recovery_name(r, clock), r) for r in planner.recoveries
            ]
            if selected is None or _get_row_key(selected) not in map(_get_row_key, self._rows):
                selected = self._rows[planner.recoveries.index(planner.recommend_recovery())]
        self.table.reset_selection(selected and _get_row_key(selected))
        self.table.set_rows(self._rows)
        self._evaluation_timer.start()

    def _create_planner(self) -> RecoveryPlanner:
        project, locked_airings = self._app_state.project, []
        try:
            disruption = self._get_disruption()
            locked_airings = list_locked_airings(
                project.plan, disruption.airing, project.channel.clock
            )
        finally:
            self.locked_check_box.setEnabled(bool(locked_airings))
        return RecoveryPlanner(
            project,
            self._app_state.forecaster,
            replace(disruption, moves_locked=self.locked_check_box.isChecked()),
            opens_spare_repeats=self.repeats_check_box.isChecked(),
        )

    def _evaluate_next_row(self) -> None:
        row = next((row for row in self._rows if row.evaluation is None), None)
        if row and self._planner:
            row.evaluation = self._planner.evaluate_recovery(row.recovery)
            self.table.viewport().update()
        else:
            self._evaluation_timer.stop()

    def _show_selected_recovery(self) -> None:
        row, planner = self.table.current_row, self._planner
        if row is None or planner is None:
            self._app_state.preview_changed.emit(None)
            return
        row.evaluation = row.evaluation or planner.evaluate_recovery(row.recovery)
        sentences = describe_recovery(planner.project, row.recovery, row.evaluation)
        self.details_label.setText("\n".join(sentences))
        self.repeats_check_box.setEnabled(bool(row.evaluation.spare_repeats))
        self._app_state.preview_changed.emit(row.evaluation.plan)

    def _apply_recovery(self) -> None:
        if self._input_timer.isActive() or not (
            self._planner and self._planner.project is self._app_state.project
        ):
            self._list_recoveries(keeps_selection=not self._input_timer.isActive())
        if self._planner is None:
            message = self.details_label.text()
            self.details_label.clear()
            raise DaypartError(message)
        row = self.table.current_row
        if row is None or row.evaluation is None:
            raise DaypartError("Select a way to recover.")
        name = self._planner.disruption.name
        self._app_state.preview_changed.emit(None)
        self._controller.commit_plan(name, row.evaluation.plan)
        time = format_broadcast_time(row.recovery.on_schedule_at, self._controller.clock)
        self._app_state.show_status(f"{name}. {row.name}. Back on schedule {time}.")


def open_overrun_dialog(controller: GridEditController) -> None:
    airings, clock = controller.selected_airings, controller.clock
    day = controller.app_state.selection.day
    airing = next((a for a in airings if clock.get_broadcast_day(a.start) == day), airings[0])
    times = f"{format_broadcast_time(airing.start, clock)}–{airing.end:%H:%M}"
    dialog = RecoveryDialog(controller, "Overrun", f"{airing.label}, {times}, on this day only.")
    minutes_input = dialog.add_spin_box("&Runs longer by", 1, _MAX_OVERRUN_MINUTES, 15, " min")
    minutes_input.setSingleStep(5)
    dialog.open_recoveries(lambda: create_overrun(airing, minutes_input.value()))
    minutes_input.setFocus()
    minutes_input.selectAll()


def open_insert_dialog(controller: GridEditController) -> None:
    description = "A locked one-off. A programme that it interrupts resumes after it."
    dialog = RecoveryDialog(controller, "Insert a Programme", description)
    get_values = add_special_inputs(dialog, controller, 15)
    dialog.open_recoveries(lambda: create_insert(*get_values()))
