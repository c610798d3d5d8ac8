"""The page that starts a backtest and shows its results by model, week, hour and airing."""

from collections.abc import Iterator
from functools import partial
from operator import attrgetter

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QSpinBox,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from daypart.core.forecast.evaluation.metrics import (
    BACKTEST_HORIZONS,
    DEFAULT_TEST_WEEKS,
    MAX_TEST_WEEKS,
    BacktestResult,
)
from daypart.core.forecast.evaluation.text_report import (
    format_backtest_summary,
    format_member_weights,
    format_percentage,
    format_rmse,
)
from daypart.core.schedule.channel import Channel
from daypart.core.text import format_count
from daypart.core.view_models.backtest_view import build_hourly_plot_data, build_weekly_plot_data
from daypart.ui.accuracy.accuracy_plot import AccuracyPlot, format_legend_html
from daypart.ui.accuracy.backtest_controller import BacktestController
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import TRAINING_TOPICS, Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import EmptyState, create_button, create_label
from daypart.ui.widgets.table import SortableTable, TableColumn

_PLOT_DELAY_MS = 10
_MAX_ERROR_ROWS = 50


class BacktestPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._controller = BacktestController(app_state, self)
        self._drawn_record: object = None
        self._drawn_options: object = None
        self.horizon_combo = QComboBox()
        self.horizon_combo.setAccessibleName("How far ahead the weeks were projected")
        for horizon in BACKTEST_HORIZONS:
            self.horizon_combo.addItem(f"{format_count(horizon, 'week')} ahead", horizon)
        self.horizon_combo.currentIndexChanged.connect(self._refresh_view)
        self.week_count_spin = QSpinBox(minimum=1, maximum=MAX_TEST_WEEKS, value=DEFAULT_TEST_WEEKS)
        self.week_count_spin.setAccessibleName("Weeks to test")
        self.run_button = create_button("Run Backtest", self._start_backtest, "history")
        self.status_label = create_label(muted=True)
        self.empty_state, self.results_view = EmptyState(), _BacktestResultsView()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty_state)
        self._stack.addWidget(self.results_view)

        bar = QHBoxLayout()
        bar.addWidget(create_label("Projected"))
        bar.addWidget(self.horizon_combo)
        bar.addWidget(self.status_label, 1)
        for widget in (create_label("Weeks to test"), self.week_count_spin, self.run_button):
            bar.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.addLayout(bar)
        layout.addWidget(self._stack, 1)
        self._controller.changed.connect(self._refresh_view)
        app_state.subscribe(self, {*TRAINING_TOPICS, Topic.FILE, Topic.THEME}, self._refresh_view)

    def _start_backtest(self) -> None:
        self._controller.start_backtest(self.week_count_spin.value())

    def _refresh_view(self) -> None:
        horizon, channel = self.horizon_combo.currentData(), self._app_state.project.channel
        view = self._controller.build_view(horizon)
        self.run_button.setEnabled(view.can_run)
        self.horizon_combo.setEnabled(view.can_select_horizon)
        self.status_label.setText(view.status)
        if isinstance(view.content, BacktestResult):
            record = self._controller.get_record()
            options = horizon, channel, theme.get_current_theme()
            if record is not self._drawn_record or options != self._drawn_options:
                self._drawn_record, self._drawn_options = record, options
                self.results_view.show_result(view.content, channel)
            self._stack.setCurrentWidget(self.results_view)
        else:
            self.empty_state.set_text(view.content.heading, view.content.advice)
            self._stack.setCurrentWidget(self.empty_state)


class _BacktestResultsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.summary_label = create_label(wrap=True, bold=True)
        self.weights_label = create_label(wrap=True, muted=True)
        self.models_table = SortableTable("Models")
        self.errors_table = SortableTable("Largest misses")
        self.weekly_plot = AccuracyPlot("By week")
        self.hourly_plots = {
            False: AccuracyPlot("Weekdays by hour"),
            True: AccuracyPlot("Weekends by hour"),
        }
        self._plot_steps: Iterator[bool] = iter(())
        self._plot_timer = QTimer(self, singleShot=True, interval=_PLOT_DELAY_MS)
        self._plot_timer.timeout.connect(self._run_plot_step)
        self._legend = QLabel()
        hourly_layout = QHBoxLayout()
        for plot in self.hourly_plots.values():
            hourly_layout.addLayout(_create_titled_layout(plot))
        models_layout = _create_titled_layout(self.models_table)
        models_layout.addWidget(self.weights_label)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(12)
        grid.addWidget(self.summary_label, 0, 0, 1, 2)
        grid.addLayout(models_layout, 1, 0)
        grid.addLayout(_create_titled_layout(self.weekly_plot, self._legend), 1, 1)
        grid.addLayout(_create_titled_layout(self.errors_table), 2, 0)
        grid.addLayout(hourly_layout, 2, 1)
        for index, (width, height) in enumerate(((4, 8), (5, 7))):
            grid.setColumnStretch(index, width)
            grid.setRowStretch(index + 1, height)

    def show_result(self, result: BacktestResult, channel: Channel) -> None:
        self.summary_label.setText(format_backtest_summary(result, channel))
        self.weights_label.setText(format_member_weights(result))
        self._legend.setText(format_legend_html())
        format_signed = partial(format_percentage, signed=True)
        self.models_table.set_rows(
            result.compute_scores(),
            [
                TableColumn("Model", attrgetter("model"), stretch=True),
                TableColumn(
                    "Error (RMSE)", attrgetter("rmse"), partial(format_rmse, channel=channel)
                ),
                TableColumn("Mean miss", attrgetter("relative_mae"), format_percentage),
                TableColumn("Bias", attrgetter("bias"), format_signed),
                TableColumn("Gain on slot average", attrgetter("gain"), format_signed),
            ],
        )
        self.errors_table.set_rows(
            list(result.find_largest_errors(_MAX_ERROR_ROWS).itertuples()),
            [
                TableColumn("Aired", attrgetter("start"), "{:%a %d %b %H:%M}".format),
                TableColumn("Title", attrgetter("title"), stretch=True),
                TableColumn("Projected", attrgetter("projected"), channel.format_rating),
                TableColumn("Actual", attrgetter("rating"), channel.format_rating),
                TableColumn(
                    "Miss", attrgetter("miss"), partial(channel.format_rating, signed=True)
                ),
            ],
        )
        self._plot_steps = self._iterate_plot_steps(result, channel)
        self._plot_timer.start()

    def _run_plot_step(self) -> None:
        if next(self._plot_steps, False):
            self._plot_timer.start()

    def _iterate_plot_steps(self, result: BacktestResult, channel: Channel) -> Iterator[bool]:
        """Fill one plot in each step, as all of them together would stall the window."""
        self.weekly_plot.plot_means(*build_weekly_plot_data(result), channel.unit)
        for weekend, plot in self.hourly_plots.items():
            yield True
            plot.plot_means(*build_hourly_plot_data(result, weekend=weekend), channel.unit)


def _create_titled_layout(view: QWidget, *header_widgets: QWidget) -> QVBoxLayout:
    heading = QHBoxLayout()
    heading.addWidget(create_label(view.accessibleName(), bold=True), 1)
    for widget in header_widgets:
        heading.addWidget(widget)
    layout = QVBoxLayout()
    layout.setSpacing(3)
    layout.addLayout(heading)
    layout.addWidget(view, 1)
    return layout
