"""The panel of four charts. They share a time axis, and share their cursor with the grid."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from daypart.core.errors import DaypartError
from daypart.core.schedule.plan import Plan
from daypart.core.services.week_forecast import create_week_forecast
from daypart.core.text import format_date
from daypart.core.view_models.aired_charts import build_aired_charts
from daypart.core.view_models.chart_data import ChartData, create_time_axis
from daypart.core.view_models.week_charts import build_week_charts
from daypart.ui.charts.image_export import open_image_dialog, render_charts, save_charts
from daypart.ui.charts.view import ChartView
from daypart.ui.state.app_state import AppState
from daypart.ui.state.settings import get_settings
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_action, create_label

_PREVIEW_THROTTLE_MS = 30
"""Minimum time between repaints while a preview keeps changing, as in a drag."""
_WEEK_MODE_KEY = "charts/week"


class ChartsPanel(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._week_forecast = app_state.week_forecast
        self._shows_actuals = False
        self._preview_plan: Plan | None = None
        self._preview_timer = QTimer(self, singleShot=True, interval=_PREVIEW_THROTTLE_MS)
        self._preview_timer.timeout.connect(self._update_charts)
        self.views = [
            ChartView(ChartData("", ""), create_time_axis(app_state.week_forecast))
            for _ in range(4)
        ]
        self.day_action = create_action(self, "Day", self._on_selection_changed)
        self.week_action = create_action(self, "Week", self._on_selection_changed)
        span_group = QActionGroup(self)
        for span_action, tip in (
            (self.day_action, "the selected day"),
            (self.week_action, "the whole week"),
        ):
            span_action.setCheckable(True)
            span_action.setToolTip(f"Chart {tip}")
            span_group.addAction(span_action)
        is_week_mode = get_settings().value(_WEEK_MODE_KEY, False, bool)
        (self.week_action if is_week_mode else self.day_action).setChecked(True)
        self.week_action.toggled.connect(
            lambda checked: get_settings().setValue(_WEEK_MODE_KEY, checked)
        )
        self.previous_day_action = create_action(self, "Previous day", partial(self._shift_day, -1))
        self.next_day_action = create_action(self, "Next day", partial(self._shift_day, 1))
        self.save_all_action = create_action(
            self,
            "Save All Four Charts…",
            partial(self._open_save_dialog, self.views),
            "",
            "image-outline",
        )
        self._date_label = create_label(bold=True, scale=0.9)
        self._date_label.setAlignment(Qt.AlignmentFlag.AlignCenter)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(4)
        layout.addLayout(self._build_controls())
        for view in self.views:
            layout.addWidget(view, 1)
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            view.time_hovered.connect(app_state.cursor_moved)
            view.time_clicked.connect(app_state.selection.navigate_to_time)
            view.enlarge_requested.connect(partial(self._toggle_enlarged, view))
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            view.addAction(create_action(view, "Enlarge or Restore", view.enlarge_requested.emit))
            view.addAction(create_action(view, "Copy Image", partial(self._copy_image, view)))
            view.addAction(
                create_action(view, "Save Image…", partial(self._open_save_dialog, [view]))
            )
            view.addAction(self.save_all_action)
            app_state.subscribe(view, {Topic.THEME}, view.invalidate_cache)

        app_state.subscribe(self, {Topic.WEEK_FORECAST, Topic.ALIASES}, self._on_plan_changed)
        app_state.subscribe(self, {Topic.SELECTION}, self._on_selection_changed)
        app_state.cursor_moved.connect(self._on_cursor_moved)
        app_state.preview_changed.connect(self._set_preview_plan)

    def _build_controls(self) -> QVBoxLayout:
        def create_tool_button(qt_action: QAction) -> QToolButton:
            tool_button = QToolButton(autoRaise=True)
            tool_button.setDefaultAction(qt_action)
            tool_button.setAccessibleName(qt_action.toolTip())
            tool_button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            return tool_button

        arrow_layout = QHBoxLayout()
        arrow_types = Qt.ArrowType.LeftArrow, Qt.ArrowType.RightArrow
        for day_step_action, arrow_type in zip(
            (self.previous_day_action, self.next_day_action), arrow_types, strict=True
        ):
            arrow = create_tool_button(day_step_action)
            arrow.setArrowType(arrow_type)
            arrow_layout.addWidget(arrow)
        column = QVBoxLayout()
        column.setSpacing(1)
        column.addWidget(create_tool_button(self.day_action))
        column.addWidget(create_tool_button(self.week_action))
        column.addWidget(self._date_label)
        column.addLayout(arrow_layout)
        column.addStretch()
        column.addWidget(create_tool_button(self.save_all_action))
        # Wide enough for any date, so that changing the day does not shift the charts.
        self._date_label.setFixedWidth(
            self._date_label.fontMetrics().horizontalAdvance("Wed 28") + 8
        )
        return column

    @property
    def displayed_day(self) -> date | None:
        """The displayed day, or None in week mode."""
        return self._app_state.selection.day if self.day_action.isChecked() else None

    def _on_plan_changed(self) -> None:
        self._preview_plan = None
        self._preview_timer.stop()
        self._update_charts()

    def _set_preview_plan(self, plan: Plan | None) -> None:
        if plan is not self._preview_plan and not self._preview_timer.isActive():
            self._preview_timer.start()
        self._preview_plan = plan

    def _update_charts(self) -> None:
        app_state, plan = self._app_state, self._preview_plan
        self._week_forecast = app_state.week_forecast
        if plan is not None:
            self._week_forecast = create_week_forecast(
                app_state.project.replace_plan(plan), app_state.forecaster, app_state.selection.week
            )
        self._shows_actuals = app_state.selection.is_aired_day
        first_chart, *other_charts = (
            build_aired_charts(app_state.aired_week)
            if self._shows_actuals
            else build_week_charts(self._week_forecast)
        )
        if plan is not None and not self._shows_actuals:
            other_charts = [
                replace(chart, title=f"{chart.title} (preview)") for chart in other_charts
            ]
        for view, chart in zip(self.views, (first_chart, *other_charts), strict=True):
            view.show_chart(chart, view.axis)
        self._on_selection_changed()

    def _on_selection_changed(self) -> None:
        if self._shows_actuals != self._app_state.selection.is_aired_day:
            self._update_charts()
            return
        day, aired_week = self.displayed_day, self._app_state.aired_week
        axis = create_time_axis(self._week_forecast, day, aired_week)
        selected_ids = set(self._app_state.selection.airing_ids)
        airings = aired_week.airings + self._week_forecast.airings
        selected = [airing for airing in airings if airing.id in selected_ids]
        for view in self.views:
            view.show_chart(view.chart, axis)
            view.show_selection(
                [(axis.to_minute(a.start), axis.to_minute(a.end)) for a in selected]
            )
        self._date_label.setText(f"{day:%a} {day.day}" if day else "")
        self.previous_day_action.setEnabled(day is not None and axis.first_day_index > 0)
        self.next_day_action.setEnabled(day is not None and axis.first_day_index < 6)

    def _on_cursor_moved(self, timestamp: datetime | None) -> None:
        for view in self.views:
            view.show_cursor(None if timestamp is None else view.axis.to_minute(timestamp))

    def _shift_day(self, days: int) -> None:
        self._app_state.selection.select_airings(
            (), self._app_state.selection.day + timedelta(days)
        )

    def _toggle_enlarged(self, target_view: ChartView) -> None:
        restore = any(view.isHidden() for view in self.views)
        for view in self.views:
            view.setVisible(restore or view is target_view)

    # Images

    def _format_caption(self) -> str:
        project, day = self._app_state.project, self.displayed_day
        span = (
            f"{day:%A} {format_date(day)}"
            if day
            else f"week of {format_date(self._app_state.selection.week)}"
        )
        simulated = "simulated data" * project.channel.simulated
        source = "as aired" if self._shows_actuals else project.scenario
        parts = project.channel.name, span, source, project.channel.audience, simulated
        return " · ".join(filter(None, parts))

    def _copy_image(self, view: ChartView) -> None:
        QApplication.clipboard().setImage(render_charts([view], self._format_caption()))
        self._app_state.show_status(f"Copied the chart “{view.chart.title}”")

    def _open_save_dialog(self, views: Sequence[ChartView]) -> None:
        name = views[0].chart.title if len(views) == 1 else "Charts"
        day = self.displayed_day or self._app_state.selection.week
        open_image_dialog(self, f"{name} {day}", partial(self.save_image, views=views))

    def save_image(self, path: Path, views: Sequence[ChartView]) -> None:
        try:
            save_charts(path, views, self._format_caption())
        except DaypartError as error:
            self._app_state.report_error(error)
        else:
            self._app_state.show_status(f"Saved {path.name}")
