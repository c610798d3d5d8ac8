"""The grid widget. It owns the model, the cursor, the drag state and the overlays."""

from datetime import date, datetime
from itertools import chain

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QHelpEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.edits.placement import OverlapMode
from daypart.core.schedule.plan import Plan
from daypart.core.schedule.timetable import TimetableColumn, TimetableSlot
from daypart.core.services.edit_evaluation import PlacementOption, rank_placements
from daypart.core.services.week_forecast import WeekForecast
from daypart.ui.grid.block_appearance import format_cell_tooltip, format_header_tooltip
from daypart.ui.grid.competitor_model import list_competitor_weeks
from daypart.ui.grid.drag_state import DragState, find_forbidden_ranges
from daypart.ui.grid.gain_overlay import GainOverlay
from daypart.ui.grid.geometry import GridGeometry
from daypart.ui.grid.grid_layer import GridLayer, LayerStyle
from daypart.ui.grid.grid_model import GridModel
from daypart.ui.grid.painter import Callout, GridOverlays, GridPainter
from daypart.ui.grid.view_settings import COMPETITORS_VIEW, GridSettingsStore
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import escape_tooltip
from daypart.ui.widgets.text_drawing import derive_font

_INITIAL_CURSOR_MINUTE = 20 * 60 + 30
"""The grid is scrolled to this broadcast minute when first shown."""


class GridView(QAbstractScrollArea):
    refreshed = Signal()
    """Emitted after the model, the gain overlay, the cursor or the drag state changes."""
    drag_changed = Signal()
    scrolled = Signal()

    def __init__(self, app_state: AppState, settings: GridSettingsStore) -> None:
        super().__init__()
        self.app_state, self.settings = app_state, settings
        self.overlays = GridOverlays()
        self.model = GridModel(
            app_state.week_forecast,
            app_state.aired_week,
            settings.current.view,
            app_state.selection.day,
        )
        self._preview_and_base_plan: tuple[Plan | None, Plan | None] = None, None
        self.drag_state: DragState | None = None
        self.cursor_minute = _INITIAL_CURSOR_MINUTE
        """Broadcast minute of the cursor. Its day is the selected day in `app_state`."""
        self._competitor_cursor: tuple[str, date] | None = None
        """The competitor and the first day of the column that has the cursor, if it is not ours."""
        self.placement_options: list[PlacementOption] = []
        """Placement options for the title selected in the catalogue, best first."""
        self._gain_overlay: GainOverlay | None = None
        self.layer = GridLayer(has_frame_budget=not app_state.jobs.is_inline)
        self._repaint_timer = QTimer(self, singleShot=True, interval=0)
        self._repaint_timer.timeout.connect(self.viewport().update)
        self._zoom = settings.current.zoom
        self._has_painted = False
        self._day_start = app_state.project.channel.clock.day_start

        self.setAccessibleName("Schedule grid")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        app_state.subscribe(self, {Topic.WEEK_FORECAST, Topic.THEME}, self._on_forecast_changed)
        app_state.subscribe(self, {Topic.SELECTION}, self._on_selection_changed)
        app_state.subscribe(self, {Topic.TITLE}, self._update_gain_overlay)
        app_state.cursor_moved.connect(self._set_hover_time)
        app_state.selection.navigated.connect(self._scroll_to_time)
        app_state.preview_changed.connect(self._set_preview_plan)
        settings.changed.connect(self._on_settings_changed)

    # Geometry and cursor position

    @property
    def text_font(self) -> QFont:
        return derive_font(self.font(), 0.94)

    @property
    def grid_geometry(self) -> GridGeometry:
        columns = self.model.columns
        return GridGeometry(
            self.viewport().size(),
            len(columns),
            self.model.week_forecast.project.channel.clock.day_start,
            self._zoom,
            self.fontMetrics().height(),
            any(grid_column.note for grid_column in columns),
            self.horizontalScrollBar().value(),
            self.verticalScrollBar().value(),
        )

    @property
    def step_minutes(self) -> int:
        return self.settings.current.step or min(max(self.app_state.project.channel.step, 5), 60)

    @property
    def default_overlap(self) -> OverlapMode:
        """The overlap policy for a drop when the user is not asked."""
        return "push" if self.settings.current.overlap == "push" else "replace"

    @property
    def preview_plan(self) -> Plan | None:
        """The plan displayed instead of the current one. None once the current plan has changed."""
        plan, base_plan = self._preview_and_base_plan
        return plan if base_plan is self.app_state.project.plan else None

    @property
    def cursor_column_index(self) -> int:
        return self.model.find_column_index(self.app_state.selection.day) or 0

    @property
    def active_column_index(self) -> int:
        """The cursor's column. Unlike `cursor_column_index`, it can be a competitor's."""
        competitor_indices = (
            index
            for index, column in enumerate(self.model.columns)
            if column.competitor
            and (column.heading, column.timetable_column.days[0]) == self._competitor_cursor
        )
        return next(competitor_indices, self.cursor_column_index)

    @property
    def is_on_competitor(self) -> bool:
        return self.active_column_index != self.cursor_column_index

    @property
    def cursor_column(self) -> TimetableColumn:
        return self.model.columns[self.active_column_index].timetable_column

    @property
    def cursor_slot(self) -> TimetableSlot | None:
        """The slot under the cursor. Where slots overlap, the selected one takes priority."""
        slots_at_cursor = [
            s for s in reversed(self.cursor_column.slots) if s.minute <= self.cursor_minute < s.end
        ]
        selected_slots = (
            s
            for s in slots_at_cursor
            if any(a.id in self.app_state.selection.airing_ids for a in s.airings)
        )
        return next(chain(selected_slots, slots_at_cursor), None)

    @property
    def cursor_range(self) -> tuple[int, int]:
        """The minute range of the cursor: its slot, or one step of empty time."""
        if slot := self.cursor_slot:
            return slot.minute, slot.end
        slots = self.cursor_column.slots
        start = self.cursor_minute - self.cursor_minute % self.step_minutes
        earlier_ends = (s.end for s in slots if s.end <= self.cursor_minute)
        later_starts = (s.minute for s in slots if s.minute > self.cursor_minute)
        day_start = self.grid_geometry.day_start
        end = min(start + self.step_minutes, day_start + MINUTES_PER_DAY, *later_starts)
        return max(start, day_start, *earlier_ends), end

    @property
    def cursor_rect(self) -> QRect:
        return self.grid_geometry.get_cell_rect(self.active_column_index, *self.cursor_range)

    def hit_test(self, point: QPoint) -> tuple[int, int, TimetableSlot | None]:
        """Return the column index, minute and slot at `point`, in viewport coordinates."""
        geometry = self.grid_geometry
        column_index, minute = geometry.x_to_column(point.x()), geometry.y_to_minute(point.y())
        slots = [
            s
            for s in self.model.columns[column_index].timetable_column.slots
            if s.minute <= minute < s.end
        ]
        is_in_indent = point.x() - geometry.column_to_x(column_index) < geometry.column_width / 5
        return column_index, minute, slots[0 if is_in_indent else -1] if slots else None

    def scroll_into_view(self, column_index: int, start: int, end: int) -> None:
        rect = self.grid_geometry.get_cell_rect(column_index, start, end)
        body = self.grid_geometry.body_rect
        delta_y = min(max(rect.bottom() + 8 - body.bottom(), 0), rect.top() - 8 - body.top())
        delta_x = min(max(rect.right() - body.right(), 0), rect.left() - body.left())
        for scroll_bar, delta in (
            (self.verticalScrollBar(), delta_y),
            (self.horizontalScrollBar(), delta_x),
        ):
            scroll_bar.setValue(scroll_bar.value() + delta)

    # Cursor

    def set_cursor_position(
        self, column_index: int, minute: int, airing_ids: list[int] | None = None
    ) -> None:
        """Move the cursor and select `airing_ids`, by default the airings at the new position."""
        grid_column = self.model.columns[column_index]
        column = grid_column.timetable_column
        day_start = self.grid_geometry.day_start
        self.cursor_minute = min(max(minute, day_start), day_start + MINUTES_PER_DAY - 1)
        slot = column.get_slot_at(self.cursor_minute)
        self._competitor_cursor = None
        if grid_column.competitor:
            # A competitor's ids are not the plan's, so its block is never in the selection.
            self._competitor_cursor, airing_ids = (grid_column.heading, column.days[0]), []
        elif airing_ids is None:
            airing_ids = [airing.id for airing in slot.airings] if slot else []
        self.app_state.selection.select_airings(
            airing_ids,
            self.app_state.selection.day
            if self.app_state.selection.day in column.days
            else column.days[0],
        )
        self._emit_refreshed()

    def _on_selection_changed(self) -> None:
        selection, cursor = self.app_state.selection, self._competitor_cursor
        if cursor and (selection.airing_ids or selection.day not in self.cursor_column.days):
            self._competitor_cursor = None
        if (
            self.model.view_mode == COMPETITORS_VIEW
            and self.model.day != self.app_state.selection.day
        ):
            self.rebuild_model()
        column = self.cursor_column
        selected_slots = [
            s for c, s in self.model.find_slots(self.app_state.selection.airing_ids) if c is column
        ]
        if len(selected_slots) == 1 and self.cursor_slot is not selected_slots[0]:
            self.cursor_minute = selected_slots[0].minute
        self._emit_refreshed()

    def _emit_refreshed(self) -> None:
        self.setAccessibleDescription(
            format_cell_tooltip(
                self.model, self.active_column_index, self.cursor_range[0], self.cursor_slot
            )
        )
        self.viewport().update()
        self.refreshed.emit()

    def _scroll_to_time(self, timestamp: datetime) -> None:
        self._competitor_cursor = None
        self.cursor_minute = self.app_state.project.channel.clock.get_broadcast_minute(timestamp)
        scroll_y = self.verticalScrollBar().value()
        self.scroll_into_view(self.cursor_column_index, *self.cursor_range)
        if scroll_y != self.verticalScrollBar().value():
            self._centre_on_minute(self.cursor_minute)
        self._emit_refreshed()

    def _set_hover_time(self, timestamp: datetime | None) -> None:
        self.overlays.hover_time = timestamp
        self.viewport().update()

    def show_warning(self, warning: str) -> None:
        """Show `warning` in a callout at the cursor until the next key press or click."""
        self.overlays.callout = Callout(warning=warning)
        self.viewport().update()

    # Dragging

    def set_drag_state(self, drag_state: DragState | None) -> None:
        """Start or update a drag, or end it if `drag_state` is None."""
        if drag_state == self.drag_state:
            return
        if drag_state is None:
            self.overlays = GridOverlays()
        else:
            self._competitor_cursor = None
            if self.drag_state is None:
                self.overlays.forbidden_ranges = find_forbidden_ranges(
                    self.model, drag_state, self.step_minutes
                )
            self.overlays.ghost_airings = drag_state.build_placement(self.model).airings
        self.drag_state = drag_state
        self.drag_changed.emit()
        self.viewport().update()
        self.refreshed.emit()

    # Model and appearance

    def _set_preview_plan(self, plan: Plan | None) -> None:
        # During a drag the ghost blocks are the preview.
        if plan is not self.preview_plan and self.drag_state is None:
            self._preview_and_base_plan = plan, self.app_state.project.plan
            if self.isVisible():
                self.rebuild_model()

    def _on_forecast_changed(self) -> None:
        # An edit may have removed the dragged airings, so cancel the drag. A new forecaster alone
        # does not cancel it.
        displayed = self.model.week_forecast
        if (
            displayed.project is not self.app_state.project
            or displayed.week != self.app_state.selection.week
        ):
            self.set_drag_state(None)
        self.rebuild_model()

    def rebuild_model(self) -> None:
        self.layer.start_update()
        app_state, grid_settings = self.app_state, self.settings.current
        week_forecast, proposed_ids = app_state.week_forecast, set[int]()
        if self.preview_plan is not None:
            week_forecast = WeekForecast(
                app_state.project.replace_plan(self.preview_plan),
                app_state.forecaster,
                app_state.selection.week,
            )
            current_keys = {(a.start, a.minutes, a.title) for a in app_state.week_forecast.airings}
            proposed_ids = {
                a.id
                for a in week_forecast.airings
                if (a.start, a.minutes, a.title) not in current_keys
            }
        competitors = []
        if grid_settings.view == COMPETITORS_VIEW or grid_settings.competitor:
            only_name = None if grid_settings.view == COMPETITORS_VIEW else grid_settings.competitor
            competitors = list_competitor_weeks(
                app_state.project, app_state.selection.week, only_name
            )
        self.model = GridModel(
            week_forecast,
            app_state.aired_week,
            grid_settings.view,
            app_state.selection.day,
            [competitor.apply_estimates(week_forecast) for competitor in competitors],
            proposed_ids,
        )
        clock = app_state.project.channel.clock
        self.cursor_minute = clock.wrap_minute(self.cursor_minute)
        self._update_scroll_ranges()
        if clock.day_start != self._day_start:
            # The same scroll position would now show other hours.
            self._day_start = clock.day_start
            self._centre_on_minute(self.cursor_minute)
        self._update_gain_overlay()

    def _update_gain_overlay(self) -> None:
        model, app_state = self.model, self.app_state
        self.placement_options = (
            rank_placements(app_state.week_forecast, app_state.selection.title)
            if self.preview_plan is None and not model.aired_week.is_whole_week
            else []
        )
        options = self.placement_options
        self._gain_overlay = GainOverlay(model, options) if options else None
        self._emit_refreshed()

    def _on_settings_changed(self) -> None:
        geometry = self.grid_geometry
        centre_minute = geometry.y_to_minute(geometry.body_rect.center().y())
        self.set_drag_state(None)
        zoom_changed = self._zoom != self.settings.current.zoom
        self._zoom = self.settings.current.zoom
        self.rebuild_model()
        if zoom_changed:
            self._centre_on_minute(centre_minute)

    def _centre_on_minute(self, minute: int) -> None:
        geometry = self.grid_geometry
        self.verticalScrollBar().setValue(
            geometry.scroll_y + geometry.minute_to_y(minute) - geometry.body_rect.center().y()
        )

    def _update_scroll_ranges(self) -> None:
        geometry = self.grid_geometry
        for scroll_bar, maximum, page_step in (
            (self.horizontalScrollBar(), geometry.scroll_range.width(), geometry.body_rect.width()),
            (self.verticalScrollBar(), geometry.scroll_range.height(), geometry.body_rect.height()),
        ):
            scroll_bar.setRange(0, maximum)
            scroll_bar.setPageStep(page_step)
            scroll_bar.setSingleStep(geometry.line_height)

    # Qt event handlers

    def showEvent(self, event: QShowEvent) -> None:
        if self.preview_plan is not None or self.model.proposed_ids:
            self.rebuild_model()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_ranges()
        if not self._has_painted:
            self._centre_on_minute(self.cursor_minute)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        self.scrolled.emit()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(
                event.globalPos(), escape_tooltip(self.get_tooltip_text(event.pos())), self
            )
            return True
        return super().viewportEvent(event)

    def get_tooltip_text(self, point: QPoint) -> str:
        column_index, minute, slot = self.hit_test(point)
        if point.x() < self.grid_geometry.time_axis_width:
            return ""
        if point.y() < self.grid_geometry.header_height:
            return format_header_tooltip(self.model, column_index)
        return format_cell_tooltip(self.model, column_index, minute, slot)

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> object:
        # Qt opens an input method's candidates, and the Menu key's menu, at this rectangle.
        if query == Qt.InputMethodQuery.ImCursorRectangle:
            return self.cursor_rect & self.grid_geometry.body_rect
        return super().inputMethodQuery(query)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._has_painted = True
        overlays, geometry, font = self.overlays, self.grid_geometry, self.text_font
        selection = self.app_state.selection
        style = LayerStyle(
            geometry,
            font,
            self.devicePixelRatioF(),
            self.step_minutes,
            self.settings.current.by_rating,
            self._gain_overlay,
        )
        with QPainter(self.viewport()) as painter:
            pixmap = self.layer.render_pixmap(self.model, selection.day, style)
            if not self.layer.is_complete:
                # The previous image can be smaller than the viewport.
                painter.fillRect(event.rect(), self.palette().base())
                painter.drawPixmap(0, 0, pixmap)
                self._repaint_timer.start()
                return
            painter.drawPixmap(0, 0, pixmap)
            grid_painter = GridPainter(painter, geometry, self.model, font)
            if self.preview_plan is None:
                grid_painter.paint_selection(
                    self.layer.find_block_rects(selection.airing_ids, geometry)
                )
            grid_painter.paint_forbidden_ranges(overlays.forbidden_ranges)
            if self.hasFocus() and not self.drag_state and self.preview_plan is None:
                grid_painter.paint_cursor(self.cursor_rect, empty=not self.cursor_slot)
            ghost_rect = grid_painter.paint_ghosts(
                overlays.ghost_airings, bool(overlays.callout.warning)
            )
            if overlays.rubber_band:
                grid_painter.paint_rubber_band(overlays.rubber_band)
            painter.setClipping(False)
            if overlays.hover_time:
                grid_painter.paint_hover_time(overlays.hover_time)
            if any(overlays.callout):
                grid_painter.paint_callout(ghost_rect or self.cursor_rect, overlays.callout)
