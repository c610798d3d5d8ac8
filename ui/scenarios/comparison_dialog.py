"""A dialog that compares two scenarios for one week or the whole plan."""

from collections.abc import Callable
from datetime import date, datetime

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from daypart.core.project.scenario_edits import switch_scenario
from daypart.core.project.weeks import list_planned_weeks
from daypart.core.services.scenario_comparison import (
    ScenarioComparison,
    ScenarioDifference,
    ScenarioTotals,
    compare_scenarios,
    find_differing_weeks,
)
from daypart.core.text import format_count, format_date
from daypart.ui.scenarios.totals_table import TotalsTable, format_amount
from daypart.ui.scenarios.week_thumbnail import WeekThumbnail
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import EmptyState, create_combo_box, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn


class ComparisonDialog(QDialog):
    def __init__(self, app_state: AppState, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare Scenarios")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._app_state = app_state
        self._pending_weeks: list[date] = []
        self._comparisons: list[ScenarioComparison] = []
        # One week is compared per timer event, so the UI stays responsive over a whole plan.
        self._next_week_timer = QTimer(self, singleShot=True)
        self._next_week_timer.timeout.connect(self._compare_next_week)
        self.scenario_boxes = [
            create_combo_box(f"{ordinal} scenario", self._populate_periods)
            for ordinal in ("First", "Second")
        ]
        self.period_box = create_combo_box("Weeks to compare", self._start_comparison)
        self.totals = TotalsTable()
        self.thumbnails = [WeekThumbnail(app_state.week_forecast) for _ in self.scenario_boxes]
        self.table = SortableTable("Differences")
        self.table.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.table.setTabKeyNavigation(False)
        self.empty_state = EmptyState()
        self.count_label = create_label(muted=True)
        self.episodes_checkbox = QCheckBox()
        self._build_layout()

        names, current_name = list(app_state.project.scenarios), app_state.project.scenario
        other_name = next((name for name in names if name != current_name), current_name)
        for box, name in zip(
            self.scenario_boxes, sorted((other_name, current_name), key=names.index), strict=True
        ):
            box.addItems(names)
            box.setCurrentIndex(names.index(name))
        self.episodes_checkbox.toggled.connect(self._show_results)
        self.table.selectionModel().selectionChanged.connect(self._highlight_selection)
        self.table.activated.connect(self._show_in_grid)
        for thumbnail in self.thumbnails:
            thumbnail.airing_clicked.connect(self._select_difference_at)
        app_state.subscribe(self, {Topic.WEEK_FORECAST}, self._populate_periods)
        self.resize(self.screen().availableSize().boundedTo(QSize(1260, 760)) * 0.92)

    def _build_layout(self) -> None:
        top_row = QHBoxLayout()
        top_row.addWidget(self.period_box, alignment=Qt.AlignmentFlag.AlignTop)
        top_row.addSpacing(18)
        top_row.addWidget(self.totals, 1)
        thumbnail_grid = QGridLayout()
        thumbnail_grid.setHorizontalSpacing(18)
        for column, (box, thumbnail) in enumerate(
            zip(self.scenario_boxes, self.thumbnails, strict=True)
        ):
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            thumbnail_grid.addWidget(box, 0, column)
            thumbnail_grid.addWidget(thumbnail, 1, column)
            thumbnail_grid.setColumnStretch(column, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(self.empty_state)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        bottom_row = QHBoxLayout()
        bottom_row.addWidget(self.count_label, 1)
        bottom_row.addWidget(self.episodes_checkbox)
        bottom_row.addSpacing(12)
        bottom_row.addWidget(buttons)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addLayout(top_row)
        layout.addLayout(thumbnail_grid, 1)
        layout.addWidget(self._pages, 1)
        layout.addLayout(bottom_row)

    @property
    def scenario_names(self) -> list[str]:
        return [box.currentText() for box in self.scenario_boxes]

    def _populate_periods(self) -> None:
        project = self._app_state.project
        if not set(self.scenario_names) <= project.scenarios.keys():
            self.reject()
            return
        weeks = sorted({*list_planned_weeks(project), self._app_state.selection.week})
        differing = find_differing_weeks(project, weeks, self.scenario_names)
        selected_index = (
            self.period_box.currentIndex()
            if self.period_box.count()
            else weeks.index(self._app_state.selection.week)
        )
        self.period_box.clear()
        for week in weeks:
            self.period_box.addItem(
                f"Week of {format_date(week)}{' · differs' * (week in differing)}", [week]
            )
        self.period_box.addItem(f"All {format_count(len(weeks), 'week')}", weeks)
        self.period_box.setCurrentIndex(min(selected_index, len(weeks)))
        self._start_comparison()

    def _start_comparison(self) -> None:
        self._pending_weeks, self._comparisons = list(self.period_box.currentData()), []
        self._compare_next_week()

    def _compare_next_week(self) -> None:
        app_state = self._app_state
        self._comparisons.append(
            compare_scenarios(
                app_state.project,
                app_state.forecaster,
                self._pending_weeks.pop(0),
                self.scenario_names,
            )
        )
        for widget in (self.totals, self.table, self.episodes_checkbox, *self.thumbnails):
            widget.setEnabled(not self._pending_weeks)
        if self._pending_weeks:
            self.count_label.setText(
                f"Comparing the week of {format_date(self._pending_weeks[0])}…"
            )
            self._next_week_timer.start()
        else:
            self._next_week_timer.stop()
            self._show_results()

    def _show_results(self) -> None:
        project, comparisons = self._app_state.project, self._comparisons
        first, second = (
            sum((week.totals[n] for week in comparisons), ScenarioTotals()) for n in (0, 1)
        )
        self.totals.show_totals(project, self.scenario_names, first, second)
        differences = [
            difference for week in comparisons for difference in self._filter_differences(week)
        ]
        episode_only_count = sum(
            difference.only_episodes for week in comparisons for difference in week.differences
        )
        self.episodes_checkbox.setText(
            f"Also list {format_count(episode_only_count, 'slot')} with another &episode"
        )
        self.episodes_checkbox.setVisible(episode_only_count > 0)
        self.table.set_rows(differences, self._build_columns())
        self._pages.setCurrentWidget(self.table if differences else self.empty_state)
        self._draw_thumbnails(
            next((week for week in comparisons if self._filter_differences(week)), comparisons[0])
        )
        advice = " · Double-click one to see it in the grid" * bool(differences)
        self.count_label.setText(format_count(len(differences), "difference") + advice)
        if len(project.scenarios) == 1:
            advice = "Choose Scenarios ▸ Duplicate Scenario, change the copy, and come back."
            self.empty_state.set_text("There is only one scenario", advice)
        elif episode_only_count:
            self.empty_state.set_text(
                "The same titles in the same slots", "Only their episodes differ."
            )
        else:
            self.empty_state.set_text(
                "No differences", "Choose another week, or two other scenarios."
            )

    def _filter_differences(self, comparison: ScenarioComparison) -> list[ScenarioDifference]:
        return [
            difference
            for difference in comparison.differences
            if self.episodes_checkbox.isChecked() or not difference.only_episodes
        ]

    def _draw_thumbnails(self, comparison: ScenarioComparison) -> None:
        for side, thumbnail in enumerate(self.thumbnails):
            differing = [
                airing
                for difference in self._filter_differences(comparison)
                for airing in difference.airings[side]
            ]
            thumbnail.show_week(
                comparison.week_forecasts[side], comparison.week_forecasts[1 - side], differing
            )

    def _build_columns(self) -> list[TableColumn[ScenarioDifference]]:
        channel = self._app_state.project.channel

        def format_start(timestamp: datetime) -> str:
            day = channel.clock.get_broadcast_day(timestamp)
            return f"{day:%a} {day.day} {day:%b}, {timestamp:%H:%M}"

        def build_side_columns(side_index: int) -> list[TableColumn[ScenarioDifference]]:
            return [
                TableColumn(
                    self.scenario_names[side_index],
                    lambda row: row.describe_side(side_index),
                    stretch=True,
                ),
                TableColumn(
                    "Rating", lambda row: row.totals[side_index].rating, channel.format_rating
                ),
            ]

        def build_change_column(
            metric: str, format_value: Callable[..., str]
        ) -> TableColumn[ScenarioDifference]:
            heading = f"{metric.capitalize()} ±"
            return TableColumn(
                heading,
                lambda row: row.get_change(metric),
                lambda change: format_value(change, signed=True),
            )

        change_columns = [build_change_column("rating", channel.format_rating)]
        change_columns += [
            build_change_column(metric, format_amount) for metric in self.totals.money_metrics
        ]
        return [
            TableColumn("When", lambda row: row.start, format_start),
            *build_side_columns(0),
            *build_side_columns(1),
            *change_columns,
        ]

    def _highlight_selection(self) -> None:
        for difference in self.table.get_selected_rows():
            self._draw_thumbnails(
                next(week for week in self._comparisons if difference in week.differences)
            )
            for thumbnail, airings in zip(self.thumbnails, difference.airings, strict=True):
                thumbnail.highlight_airings(airings)

    def _select_difference_at(self, timestamp: datetime) -> None:
        for row, difference in enumerate(self.table.row_model.rows):
            if difference.start <= timestamp < difference.end:
                self.table.selectRow(row)

    def _show_in_grid(self) -> None:
        app_state, selected_rows = self._app_state, self.table.get_selected_rows()
        if selected_rows:
            self.accept()
            if app_state.project.scenario not in self.scenario_names:
                app_state.apply_edit(
                    f"Show {self.scenario_names[1]}",
                    switch_scenario(app_state.project, self.scenario_names[1]),
                )
            app_state.selection.navigate_to_time(selected_rows[0].start)
