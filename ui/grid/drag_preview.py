"""Live forecast of a drag: the callout follows each move, the charts when the pointer stops."""

from datetime import date

from PySide6.QtCore import QObject, QTimer

from daypart.core.schedule.plan import Plan
from daypart.core.view_models.drop_summary import evaluate_drop
from daypart.ui.grid.painter import Callout
from daypart.ui.grid.view import GridView

_CHART_DEBOUNCE_MS = 70
"""Time without a move after which the charts are updated."""


class DragPreview(QObject):
    def __init__(self, view: GridView) -> None:
        super().__init__(view)
        self.view, self.app_state = view, view.app_state
        self._preview_plan: Plan | None = None
        self._original_day: date | None = None
        """The day that was selected before the charts began to follow the drag."""
        # A zero timeout defers evaluation until pending move events are handled, so the ghost never
        # lags.
        self._callout_timer = QTimer(self, singleShot=True, interval=0)
        self._callout_timer.timeout.connect(self._update_callout)
        self._chart_timer = QTimer(self, singleShot=True, interval=_CHART_DEBOUNCE_MS)
        self._chart_timer.timeout.connect(self._update_charts)
        view.drag_changed.connect(self._on_drag_changed)

    def _on_drag_changed(self) -> None:
        self._chart_timer.stop()
        if self.view.drag_state:
            self._callout_timer.start()
        elif self._original_day:
            original_day, self._original_day = self._original_day, None
            self.app_state.preview_changed.emit(None)
            self._select_day(original_day)

    def _update_callout(self) -> None:
        view = self.view
        if not view.drag_state:
            return
        placement = view.drag_state.build_placement(view.model)
        if placement.airings:
            first_airing = placement.airings[0]
            self._preview_plan, summary, warning = evaluate_drop(
                self.app_state.week_forecast, placement, view.default_overlap
            )
            heading = f"{placement.name}, {first_airing.start:%H:%M}–{first_airing.end:%H:%M}"
            view.overlays.callout = Callout(heading, summary, warning)
            self.app_state.cursor_moved.emit(first_airing.start)
            self._chart_timer.start()
        else:
            view.overlays.callout = Callout(warning="Those slots are locked or have it already.")
        view.viewport().update()

    def _update_charts(self) -> None:
        view = self.view
        if view.drag_state:
            self._original_day = self._original_day or self.app_state.selection.day
            self.app_state.preview_changed.emit(self._preview_plan)
            days = view.model.columns[view.drag_state.column_index].timetable_column.days
            self._select_day(
                self.app_state.selection.day if self.app_state.selection.day in days else days[0]
            )

    def _select_day(self, day: date) -> None:
        if (
            self.app_state.project.channel.clock.get_week_start(day)
            == self.app_state.selection.week
        ):
            self.app_state.selection.select_airings(self.app_state.selection.airing_ids, day)
