"""Lists the channels in the history and plots the rated hours per day of the selected one."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from daypart.core.importing.data_inventory import ChannelCoverage, DataInventory
from daypart.core.text import format_date, format_integer
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_label
from daypart.ui.widgets.plot import ThemedPlot
from daypart.ui.widgets.table import SortableTable, TableColumn

_SECONDS_PER_DAY = 86_400


class CoveragePanel(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.summary = create_label(wrap=True, bold=True)
        columns: list[TableColumn[ChannelCoverage]] = [
            TableColumn("Channel", lambda row: row.channel, stretch=True),
            TableColumn("Broadcasts", lambda row: row.broadcast_count, format_integer),
            TableColumn("Titles", lambda row: row.title_count, format_integer),
            TableColumn("First day", lambda row: row.first_day, format_date),
            TableColumn("Last day", lambda row: row.last_day, format_date),
            TableColumn("Days missing", lambda row: row.missing_day_count, format_integer),
            TableColumn(
                "Mean rating",
                lambda row: row.mean_rating,
                lambda rating: app_state.project.channel.format_rating(rating),
            ),
        ]
        self.channels = SortableTable("Channels in the history", columns)
        self.channels.setSelectionMode(SortableTable.SelectionMode.SingleSelection)
        self.gaps = create_label(wrap=True, muted=True)
        self.plot = ThemedPlot(
            "Hours rated on each day",
            left="Hours rated",
            axisItems={"bottom": pg.DateAxisItem(utcOffset=0)},
        )
        chart = QWidget()
        chart_layout = QVBoxLayout(chart)
        chart_layout.setContentsMargins(6, 0, 0, 0)
        chart_layout.addWidget(self.plot, 1)
        chart_layout.addWidget(self.gaps)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.channels)
        splitter.addWidget(chart)
        splitter.setSizes([775, 585])
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(splitter, 1)
        self.channels.selectionModel().selectionChanged.connect(self._draw_coverage)
        app_state.subscribe(self, {Topic.THEME}, self._draw_coverage)

    def show_inventory(self, inventory: DataInventory) -> None:
        self.summary.setText(inventory.summary)
        self.channels.set_rows(inventory.channels)
        self.channels.selectRow(0)
        self._draw_coverage()

    def _draw_coverage(self) -> None:
        self.plot.clear()
        self.gaps.clear()
        coverage: ChannelCoverage
        for coverage in self.channels.get_selected_rows():
            days = coverage.daily_hours.index.to_numpy("datetime64[s]").astype(np.int64)
            self.plot.plot(
                np.append(days, days[-1] + _SECONDS_PER_DAY),
                coverage.daily_hours.to_numpy(),
                stepMode="center",
                fillLevel=0,
                pen=None,
                brush=theme.get_current_theme().accent,
            )
            self.plot.autoRange()
            gaps = coverage.format_gaps()
            self.gaps.setText(f"No ratings for {gaps}." if gaps else "Every day has ratings.")
