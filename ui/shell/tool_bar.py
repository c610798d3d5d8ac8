"""The tool bar: channel, week, scenario and audience selectors, and the workflow actions."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QSizePolicy, QToolBar, QWidget

from daypart.core.history.channel_inference import list_channels
from daypart.core.project.channel_edits import (
    choose_audience,
    choose_channel,
    list_audiences,
    remove_channel,
)
from daypart.core.project.publishing import find_unpublished_changes
from daypart.core.project.weeks import list_planned_weeks
from daypart.core.reports.aired_week import list_aired_weeks
from daypart.core.text import format_date
from daypart.ui.scenarios.selector import ScenarioSelector
from daypart.ui.shell.date_picker import DatePickerButton
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_action, create_combo_box, create_label

_PUBLISHING_TOPICS = {Topic.SCENARIOS, Topic.SCENARIO, Topic.PUBLICATIONS}


class MainToolBar(QToolBar):
    def __init__(self, app_state: AppState, workflow_actions: Sequence[QAction]) -> None:
        """The last of `workflow_actions` is Publish."""
        super().__init__("Main")
        self._app_state = app_state
        self.setObjectName("main")
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        if layout := self.layout():
            layout.setSpacing(4)
        self.channel_box = create_combo_box("Channel", self._choose_channel)
        self.channel_box.setToolTip(
            "Your channels are above the line. Choose one below it to schedule that too."
        )
        self.remove_channel_action = create_action(
            self, "Stop Scheduling This C&hannel", self._remove_channel
        )
        self.week_box = create_combo_box(
            "Week", lambda: app_state.selection.show_week(self.week_box.currentData())
        )
        self._week_labels: dict[date, str] = {}
        self.date_picker = DatePickerButton(app_state)
        self.audience_box = create_combo_box("Target audience", self._choose_audience)
        for box in (self.channel_box, self.audience_box):
            box.setMaximumWidth(200)
        self.previous_week_action = create_action(
            self, "Previous Week", lambda: self._shift_week(-1), "Alt+Left", "menu-left"
        )
        self.next_week_action = create_action(
            self, "Next Week", lambda: self._shift_week(1), "Alt+Right", "menu-right"
        )
        self.simulated_label = create_label("Simulated", bold=True)
        self.simulated_label.setToolTip(
            "These ratings were generated. No real channel is described."
        )

        self.addWidget(self.channel_box)
        self._simulated_label_action = self.addWidget(self.simulated_label)
        self.addSeparator()
        for week_action in (self.previous_week_action, self.next_week_action):
            week_action.setPriority(QAction.Priority.LowPriority)
        self.addAction(self.previous_week_action)
        self.addWidget(self.week_box)
        self.addAction(self.next_week_action)
        self.addWidget(self.date_picker)
        self.addSeparator()
        self.scenario_selector = ScenarioSelector(app_state)
        self.addWidget(self.scenario_selector)
        self._audience_box_action = self.addWidget(self.audience_box)
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self.addActions(list(workflow_actions))
        app_state.background_edits.edit_ended.connect(self._show_channel)
        self._publish_action = workflow_actions[-1]
        self.unpublished_action = QAction("Unpublished", self)
        self.unpublished_action.setToolTip(
            "List what differs from the published version, and publish it"
        )
        app_state.subscribe(
            self, _PUBLISHING_TOPICS, self._show_unpublished_count, is_deferred=True
        )
        app_state.subscribe(
            self,
            {Topic.CHANNEL, Topic.OTHER_CHANNELS, Topic.IMPORTS, Topic.THEME},
            self._show_channel,
        )
        app_state.subscribe(
            self,
            {Topic.WEEK, Topic.CHANNEL, Topic.IMPORTS, Topic.BASELINE, Topic.SCENARIO},
            self._show_week,
        )

    def _show_channel(self) -> None:
        project = self._app_state.project
        own_names = sorted(own.channel.name or "No channel yet" for own in project.own_channels)
        _populate_combo_box(self.channel_box, own_names, project.channel.name)
        if competitors := [n for n in list_channels(project.history) if n not in own_names]:
            self.channel_box.addItems(competitors)
            self.channel_box.insertSeparator(len(own_names))
        self.remove_channel_action.setEnabled(bool(project.other_channels))
        _populate_combo_box(self.audience_box, list_audiences(project), project.channel.audience)
        self._audience_box_action.setVisible(self.audience_box.count() > 1)
        self._simulated_label_action.setVisible(project.channel.simulated)
        self.simulated_label.setStyleSheet(
            f"color: {theme.get_current_theme().warning}; padding: 0 4px"
        )

    def _show_unpublished_count(self) -> None:
        """While published weeks have changes, show their count in place of the Publish button."""
        change_count = len(find_unpublished_changes(self._app_state.project).changes)
        self.unpublished_action.setText(f"Unpublished ({change_count})")
        shown, hidden = self.unpublished_action, self._publish_action
        if not change_count:
            shown, hidden = hidden, shown
        if hidden in self.actions():
            icon = theme.get_icon("alert-decagram", theme.get_current_theme().warning)
            self.unpublished_action.setIcon(icon)
            self.removeAction(hidden)
            self.addAction(shown)

    def _show_week(self) -> None:
        project = self._app_state.project
        planned_weeks = list_planned_weeks(project)
        labels = dict.fromkeys(list_aired_weeks(project), "Aired week of")
        labels |= dict.fromkeys(planned_weeks, "Week of")
        labels.setdefault(self._app_state.selection.week, "Week of")
        weeks = sorted(labels)
        # A step between weeks must not rebuild years of items.
        if labels != self._week_labels:
            self._week_labels = labels
            self.week_box.clear()
            for week in weeks:
                self.week_box.addItem(f"{labels[week]} {format_date(week)}", week)
        self.week_box.setCurrentIndex(weeks.index(self._app_state.selection.week))
        self.previous_week_action.setEnabled(self._app_state.selection.week > weeks[0])
        self.next_week_action.setEnabled(self._app_state.selection.week < weeks[-1])

    def _shift_week(self, week_count: int) -> None:
        self._app_state.selection.show_week(
            self._app_state.selection.week + timedelta(weeks=week_count)
        )

    def _choose_channel(self) -> None:
        project, name = self._app_state.project, self.channel_box.currentText()
        edits = self._app_state.background_edits
        if name in project.other_channels:
            edits.submit_edit(f"Show {name}", partial(choose_channel, name=name))
        elif name != project.channel.name and not project.history.empty:
            message = f"{name} is now one of your channels. {project.channel.name} keeps its plan."
            edits.submit_edit(
                f"Schedule {name}",
                partial(choose_channel, name=name),
                partial(self._app_state.show_status, message),
            )

    def _remove_channel(self) -> None:
        name = self._app_state.project.channel.name
        message = f"{name} is a competitor again. Undo brings its plans back."
        self._app_state.background_edits.submit_edit(
            f"Stop Scheduling {name}",
            lambda project: remove_channel(project) if project.channel.name == name else project,
            partial(self._app_state.show_status, message),
        )

    def _choose_audience(self) -> None:
        name = self.audience_box.currentText()
        self._app_state.background_edits.submit_channel_edit(
            f"Target {name}", partial(choose_audience, audience=name)
        )


def _populate_combo_box(box: QComboBox, names: list[str], selected_name: str) -> None:
    box.clear()
    box.addItems(names)
    box.setCurrentText(selected_name)
