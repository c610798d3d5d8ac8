"""The Season tab: the timeline of the whole plan, with its commands, problems and lapsing runs."""

from dataclasses import replace
from datetime import date
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from daypart.core.project.horizon_edits import set_horizon
from daypart.core.project.weeks import list_planned_weeks
from daypart.core.schedule.plan import HORIZON_WEEKS, MAX_HORIZON_WEEKS, Plan
from daypart.core.services.planning import PlanningRequest
from daypart.core.services.successors import create_fill_all_request
from daypart.core.view_models.season_overview import (
    SeasonFilter,
    SeasonOverview,
    list_hours_choices,
)
from daypart.ui.season.actions import SeasonActions
from daypart.ui.season.export import open_season_export
from daypart.ui.season.side_panel import SeasonSidePanel
from daypart.ui.season.timeline_view import TimelineView
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_button, create_combo_box, create_label
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox, set_content_widget

_HORIZON_CHOICES = (HORIZON_WEEKS, 26, 39, MAX_HORIZON_WEEKS)
_TOTALS_JOB = "Totalling the season"


class SeasonTab(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._filter = SeasonFilter()
        self._preview_plan: Plan | None = app_state.planning_controller.preview_plan
        self.view, self.side_panel = TimelineView(), SeasonSidePanel(app_state)
        self._actions = SeasonActions(app_state, self.view)
        self.horizon_box = create_combo_box("Length of the plan", self._set_horizon)
        self.hours_box = create_combo_box("Hours shown", self._set_hours)
        self.minor_check_box = QCheckBox("Repeats and short items")
        self.minor_check_box.toggled.connect(self._set_minor_rows)
        self.fill_all_button = create_button("Fill All", self._fill_all, "playlist-plus")
        self.fill_all_button.setToolTip(
            "Propose a title for every missing successor, strand and gap"
        )
        self.plan_button = create_button("Plan Season", self._plan_season, "auto-fix")
        self.plan_button.setToolTip("Fill all, and also propose better titles and times")
        self.export_button = create_button("One Page…", self.open_export, "tray-arrow-up")
        self.export_button.setToolTip("Save the timeline and its totals as PDF or Excel")
        self.details_button = create_button("Problems", self._update_side_panel, "alert-outline")
        self.details_button.setCheckable(True)
        self.details_button.setToolTip("List the whole plan's problems, and the runs that lapse")
        self.summary_label = create_label(wrap=True, muted=True)
        self._build_layout()
        app_state.subscribe(self, {Topic.WEEK_FORECAST, Topic.THEME}, self._refresh_overview)
        app_state.preview_changed.connect(self._set_preview_plan)
        app_state.background_edits.edit_ended.connect(self._show_horizon)
        self._needs_refresh = False

    def open_export(self) -> None:
        if self._app_state.project.plan.airings:
            open_season_export(self._app_state, self, self._filter)

    def showEvent(self, event: QShowEvent) -> None:
        if self._needs_refresh:
            self._refresh_overview()

    def _build_layout(self) -> None:
        controls = create_hbox(
            self.horizon_box,
            self.hours_box,
            self.minor_check_box,
            None,
            self.fill_all_button,
            self.plan_button,
            self.details_button,
            self.export_button,
        )
        splitter = create_splitter({self.view: 4, self.side_panel: 1})
        self.side_panel.hide()
        self._stack = QStackedWidget()
        self._stack.addWidget(
            EmptyState("There is no plan yet", "Import past ratings to see the coming weeks here.")
        )
        self._stack.addWidget(create_vbox(controls, self.summary_label, splitter, stretch=splitter))
        set_content_widget(self, self._stack, 6)
        self.setFocusProxy(self.view)

    def _refresh_overview(self) -> None:
        project, self._needs_refresh = self._app_state.project, False
        self._stack.setCurrentIndex(project.plan.first_day != date.min)
        if project.plan.first_day == date.min:
            self._app_state.jobs.discard_job(_TOTALS_JOB)
            return
        proposed_ids: set[int] = set()
        if (plan := self._preview_plan) is not None:
            current = {(a.start, a.title) for a in project.plan.airings}
            proposed_ids = {a.id for a in plan.airings if (a.start, a.title) not in current}
            project = project.replace_plan(plan)
        overview = SeasonOverview(project, self._app_state.forecaster, self._filter)
        self.view.show_overview(overview, proposed_ids)
        self._actions.update_actions()
        self._show_horizon()
        self.hours_box.clear()
        self.hours_box.addItems(list(list_hours_choices(project)))
        self.hours_box.setCurrentText(overview.hours_name)
        self._app_state.jobs.start_job(
            _TOTALS_JOB,
            overview.compute_totals,
            on_done=lambda _: self._show_totals(overview),
            in_process=True,
            is_listed=False,
        )

    def _show_totals(self, overview: SeasonOverview) -> None:
        self.view.show_totals()
        self.side_panel.show_overview(overview)
        prefix = "With the proposed changes, in dashed outline: " * bool(self._preview_plan)
        self.summary_label.setText(prefix + overview.summary)

    def _set_preview_plan(self, plan: Plan | None) -> None:
        self._preview_plan, self._needs_refresh = plan, True
        if self.isVisible():
            self._refresh_overview()

    def _set_hours(self) -> None:
        self._filter = replace(self._filter, hours_name=self.hours_box.currentText())
        self._refresh_overview()

    def _set_minor_rows(self, includes_minor: bool) -> None:
        self._filter = SeasonFilter(self.hours_box.currentText(), includes_minor)
        self._refresh_overview()

    def _set_horizon(self) -> None:
        week_count = self.horizon_box.currentData()
        self._app_state.background_edits.submit_channel_edit(
            f"Plan {week_count} Weeks", partial(set_horizon, week_count=week_count)
        )

    def _show_horizon(self) -> None:
        horizon_weeks = self._app_state.project.horizon_weeks
        self.horizon_box.clear()
        for week_count in sorted({*_HORIZON_CHOICES, horizon_weeks}):
            self.horizon_box.addItem(f"{week_count} weeks", week_count)
        self.horizon_box.setCurrentIndex(self.horizon_box.findData(horizon_weeks))

    def _update_side_panel(self) -> None:
        self.side_panel.setVisible(self.details_button.isChecked())

    def _fill_all(self) -> None:
        request = create_fill_all_request(self._app_state.project)
        self._app_state.planning_controller.start_planning(request)

    def _plan_season(self) -> None:
        weeks = list_planned_weeks(self._app_state.project)
        self._app_state.planning_controller.start_planning(PlanningRequest(weeks[0], len(weeks)))
