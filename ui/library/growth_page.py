"""The Audience growth page: catch-up viewing forecasts and the backtest of the growth models."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from daypart.core.library.audience.growth_forecast import GrowthCurve, GrowthForecast
from daypart.core.services import library_analysis
from daypart.core.text import format_count, format_date, format_integer
from daypart.ui.library.audience_page import NO_LOG_MESSAGE
from daypart.ui.library.placement_dialog import PlaceTitleButton
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.queries.query_stack import QueryStack
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_label, create_spin_box
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox, set_content_widget
from daypart.ui.widgets.plot import ThemedPlot
from daypart.ui.widgets.table import SingleSelectionTable, SortableTable, TableColumn

_TITLE_COLUMNS = (
    TableColumn("Title", lambda curve: curve.title, stretch=True),
    TableColumn("Status", lambda curve: "Backtest" if curve.is_complete else "Growing"),
    TableColumn("Launched", lambda curve: curve.launch, format_date),
    TableColumn("Days", lambda curve: len(curve.actual)),
    TableColumn("Requests", lambda curve: float(curve.actual[-1]), format_integer),
    TableColumn("Projected", lambda curve: float(curve.projected[-1]), format_integer),
)


class GrowthPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.query = BackgroundQuery(
            app_state, "Backtesting audience growth", library_analysis.analyse_growth
        )
        self.early_days_input = create_spin_box(1, 14, 3, " days", self._request_forecast)
        self.horizon_input = create_spin_box(2, 120, 30, "", self._request_forecast)
        self.place_button = PlaceTitleButton(app_state)
        self.title_table = SingleSelectionTable(
            "Titles", lambda curve: curve.title, self._draw_curve, _TITLE_COLUMNS
        )
        self.heading = create_label(bold=True, wrap=True)
        self.plot = ThemedPlot("Growth curve", "Days since launch", "Requests so far")
        self.legend = self.plot.addLegend(offset=(-10, -10))
        self.backtest_label = create_label(muted=True, wrap=True)
        self.model_table = SortableTable("Backtest of the models")
        curve_panel = create_vbox(self.heading, self.plot, stretch=self.plot)
        models_panel = create_vbox(self.backtest_label, self.model_table, stretch=self.model_table)
        content = create_splitter(
            {
                self.title_table: 1,
                create_splitter({curve_panel: 4, models_panel: 3}, vertical=True): 1,
            }
        )
        self.query_stack = QueryStack(
            app_state,
            self.query,
            content,
            self._request_forecast,
            "Audience growth needs more data",
        )
        self.query_stack.ready.connect(self._update_tables)
        # The controls stay outside the query stack: a shorter horizon may make a short log usable.
        self.controls = create_hbox(
            "Project to &day",
            self.horizon_input,
            "Backtest from the &first",
            self.early_days_input,
            None,
            self.place_button,
        )
        set_content_widget(
            self, create_vbox(self.controls, self.query_stack, stretch=self.query_stack)
        )
        app_state.subscribe(self, {Topic.THEME}, self._draw_curve)

    def _request_forecast(self) -> None:
        project = self._app_state.project
        days = self.early_days_input.value(), self.horizon_input.value()
        self.controls.setVisible(has_log := bool(project.get_batches("viewing")))
        if has_log:
            self.query.request_result(
                (library_analysis.get_source_key(project, "viewing"), days), project, *days
            )
        else:
            self.query.set_missing_data(
                f"{NO_LOG_MESSAGE} It should cover some months of catch-up viewing."
            )

    def _update_tables(self) -> None:
        growth: GrowthForecast = self.query.result
        self.title_table.set_rows(growth.curves)
        self.model_table.set_rows(
            growth.model_scores,
            [
                TableColumn("Model", lambda score: str(score.model), stretch=True),
                TableColumn(
                    "In use", lambda score: "Yes" if score.model == growth.best_model else ""
                ),
                TableColumn("Typical error", lambda score: score.error**0.5, "{:.1%}".format),
                TableColumn(
                    "Requests missed",
                    lambda score: float(score.cumulative_absolute_error[-1]),
                    format_integer,
                ),
            ],
        )
        simulated = " of a simulated log" if self._app_state.project.channel.simulated else ""
        self.backtest_label.setText(
            f"Each model projected {growth.test_title_count:,} titles{simulated}, "
            f"knowing only earlier ones. {growth.best_model} did best, so it draws the curves."
        )

    def _draw_curve(self) -> None:
        curve: GrowthCurve | None = self.title_table.current_row
        self.plot.clear()
        self.place_button.set_title(curve.title if curve else "")
        if curve is None:
            return
        colours, days = theme.get_current_theme(), np.arange(len(curve.projected) + 1)
        low, high, projected = (
            np.insert(values, 0, 0) for values in (curve.low, curve.high, curve.projected)
        )
        self.heading.setText(
            f"{curve.title}: {format_integer(projected[-1])} requests projected by day {days[-1]} "
            f"({format_integer(low[-1])} – {format_integer(high[-1])}), "
            f"from its first {format_count(curve.input_day_count, 'day')}"
        )
        band = theme.blend_colours(colours.base, colours.accent, 0.18)
        edges = (pg.PlotDataItem(days, values) for values in (low, high))
        self.plot.addItem(pg.FillBetweenItem(*edges, brush=band))
        self.legend.setLabelTextColor(colours.text)
        dashed_pen = pg.mkPen(colours.accent, width=2, style=Qt.PenStyle.DashLine)
        forecast_days = slice(curve.input_day_count, None)
        self.plot.plot(
            days[forecast_days],
            projected[forecast_days],
            pen=dashed_pen,
            name="Projected, with 80% range",
        )
        actual = np.insert(curve.actual, 0, 0)
        self.plot.plot(
            days[: len(actual)], actual, pen=pg.mkPen(colours.text, width=2), name="Actual"
        )
