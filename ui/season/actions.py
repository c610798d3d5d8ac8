"""The commands on the cell at the timeline's cursor."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from daypart.core.errors import DaypartError
from daypart.core.exporting.export_data import format_short_date
from daypart.core.project.catalogue_edits import apply_plan_edit
from daypart.core.schedule.edits.launches import (
    describe_lost_episodes,
    move_launch,
    preempt_airings,
    shift_programmes,
)
from daypart.core.schedule.edits.series import remove_last_successor
from daypart.core.schedule.edits.specials import is_special
from daypart.core.schedule.plan import Airing
from daypart.ui.catalogue.successor_dialog import SuccessorDialog
from daypart.ui.catalogue.title_dialogs import open_series_length_dialog
from daypart.ui.season.timeline_view import TimelineCell, TimelineView
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_action
from daypart.ui.widgets.form_dialog import FormDialog

type _Command = Callable[[TimelineCell], object]
type _Condition = Callable[[TimelineCell], object]


class SeasonActions:
    def __init__(self, app_state: AppState, view: TimelineView) -> None:
        self._app_state, self._view = app_state, view
        self._conditions: dict[QAction, _Condition] = {}
        self._add_action("&Open This Week", "Return", self._open_week, None)
        self._add_action("&Queue a Successor…", "Ctrl+U", self._queue_successor, _get_run_key)
        self._add_action(
            "&Unqueue the Last Successor", "", self._remove_successor, self._has_successor
        )
        self._add_action("Set the Series' &Length…", "", self._set_length, _get_series_airing)
        self._add_action("&Pre-empt This Week…", "Del", self._preempt_week, _list_preemptable)
        for text, shortcut, week_count in (
            ("&Earlier", "Ctrl+Left", -1),
            ("L&ater", "Ctrl+Right", 1),
        ):
            command = partial(self._move_launch_by_weeks, week_count)
            self._add_action(f"Launch a Week {text}", shortcut, command, _is_launch)
        view.activated.connect(partial(self._run_command, self._activate_cell))
        view.launch_dragged.connect(self._on_launch_dragged)
        view.menu_requested.connect(self._open_menu)
        view.cursor_moved.connect(self.update_actions)

    def update_actions(self) -> None:
        cell = self._view.current_cell
        for action, condition in self._conditions.items():
            action.setEnabled(cell is not None and bool(condition(cell)))

    @property
    def _is_editable(self) -> bool:
        """False while the timeline shows a proposal instead of the plan."""
        overview = self._view.overview
        return overview is not None and overview.project.plan is self._app_state.project.plan

    def _add_action(
        self, text: str, shortcut: str, command: _Command, condition: _Condition | None
    ) -> None:
        """Add an edit that is enabled by `condition`, or, with None, a command that always is."""
        action = create_action(self._view, text, partial(self._run_command, command), shortcut)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._view.addAction(action)
        self._conditions[action] = lambda cell: (
            condition is None or (self._is_editable and condition(cell))
        )

    def _run_command(self, command: _Command) -> None:
        if cell := self._view.current_cell:
            try:
                command(cell)
            except DaypartError as error:
                self._app_state.show_status(str(error))

    def _open_menu(self, position: QPoint) -> None:
        menu = QMenu(self._view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(list(self._conditions))
        menu.popup(position)

    def _activate_cell(self, cell: TimelineCell) -> None:
        if cell.bar and cell.bar.needs_successor and self._is_editable:
            self._queue_successor(cell)
        else:
            self._open_week(cell)

    def _open_week(self, cell: TimelineCell) -> None:
        self._app_state.selection.navigate_to_time(cell.row.get_start(cell.cell))

    def _queue_successor(self, cell: TimelineCell) -> None:
        SuccessorDialog(self._app_state, self._view, _get_run_key(cell))

    def _has_successor(self, cell: TimelineCell) -> bool:
        run = self._app_state.project.plan.runs.get(_get_run_key(cell))
        return run is not None and len(run.series) > 1

    def _remove_successor(self, cell: TimelineCell) -> None:
        plan, key = self._app_state.project.plan, _get_run_key(cell)
        label = f"Unqueue {plan.runs[key].series[-1]}"
        self._app_state.apply_plan_edit(label, remove_last_successor(plan, key))

    def _set_length(self, cell: TimelineCell) -> None:
        if airing := _get_series_airing(cell):
            open_series_length_dialog(self._app_state, self._view, airing.title, airing.season)

    def _preempt_week(self, cell: TimelineCell) -> None:
        app_state, airings = self._app_state, _list_preemptable(cell)
        name, day = (
            airings[0].label,
            app_state.project.channel.clock.get_week_start(cell.row.get_day(cell.cell)),
        )
        form = FormDialog(
            self._view,
            "Pre-empt a Week",
            f"{name} gives up {cell.row.label} in the week of {format_short_date(day)}. A series "
            "resumes afterwards with its next episode. With no title, the slots are left open.",
        )
        title_input = form.add_combo_box("&For", sorted(app_state.project.catalogue), editable=True)
        title_input.setCurrentText("")

        def submit_preemption() -> None:
            project = app_state.project
            plan = preempt_airings(project.plan, airings, title_input.currentText().strip())
            app_state.apply_edit(f"Pre-empt {name}", apply_plan_edit(project, plan))

        form.open_form("Pre-empt", submit_preemption)

    def _on_launch_dragged(self, cell_count: int) -> None:
        self._run_command(partial(self._move_launch, cell_count))

    def _move_launch_by_weeks(self, week_count: int, cell: TimelineCell) -> None:
        self._move_launch(week_count * cell.row.cells_per_week, cell)

    def _move_launch(self, cell_count: int, cell: TimelineCell) -> None:
        if not self._is_editable:
            raise DaypartError("Accept or discard the proposal before you move a launch.")
        if cell.bar is None:
            return
        project, launch = self._app_state.project, cell.bar.airings[0]
        clock, target_cell = project.channel.clock, cell.bar.first_cell + cell_count
        start = max(cell.row.get_start(target_cell), clock.get_day_span(project.plan.first_day)[0])
        if launch.run:
            plan = move_launch(project.plan, launch, start, clock)
        else:
            plan = shift_programmes(project.plan, cell.row.airings, launch, start)
        self._app_state.apply_plan_edit(f"Move the Launch of {launch.title}", plan)
        self._view.shift_cursor(cell.row.get_position(cell_count))
        self._app_state.show_status(
            f"{launch.title} launches in the first of its slots from "
            f"{format_short_date(clock.get_broadcast_day(start))}. "
            + describe_lost_episodes(project.plan, self._app_state.project.plan, launch)
        )


def _get_run_key(cell: TimelineCell) -> str:
    return cell.bar.airings[0].run if cell.bar and cell.bar.airings else ""


def _get_series_airing(cell: TimelineCell) -> Airing | None:
    return cell.bar.airings[0] if cell.bar and cell.bar.kind == "series" else None


def _is_launch(cell: TimelineCell) -> bool:
    return cell.bar is not None and cell.bar.is_launch


def _list_preemptable(cell: TimelineCell) -> list[Airing]:
    airings = cell.row.list_week_airings(cell.week_index)
    return [a for a in airings if (a.listed_title or a.run) and not is_special(a)]
