"""A heat map of weekday by hour. It is a table, so that it copies and takes the keyboard."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

import numpy as np
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from daypart.core.array_types import FloatArray
from daypart.core.reports.slot_comparison import HEAT_MAP_STEP_MINUTES
from daypart.core.reports.slots import WeeklySlot
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import DAY_NAMES, format_clock_time
from daypart.core.view_models.ratings_text import format_change
from daypart.ui.reports.table import ReportColumn, ReportTable, Row, create_column
from daypart.ui.widgets import theme
from daypart.ui.widgets.table import ModelIndex


class HeatMapTable(ReportTable):
    def __init__(self, on_selected: Callable[[int, int], object]) -> None:
        """`on_selected` takes the weekday and the broadcast minute of the cell."""
        super().__init__("Heat map")
        self._on_selected = on_selected
        self._weekdays: list[int] = []
        self._slot: WeeklySlot | None = None
        self.setSortingEnabled(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.verticalHeader().setMinimumSectionSize(self.fontMetrics().height())
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def show_values(
        self,
        minutes: Sequence[int],
        values: FloatArray,
        format_value: Callable[[float], str],
        channel: Channel,
    ) -> None:
        maximum = np.nanmax(values, initial=0) or 1
        self._show_cells(
            minutes,
            values,
            format_value,
            lambda value: theme.get_heat_colour(value / maximum),
            channel,
        )

    def show_changes(self, minutes: Sequence[int], ratios: FloatArray, channel: Channel) -> None:
        self._show_cells(
            minutes,
            ratios,
            format_change,
            lambda ratio: theme.get_index_colour(100 * ratio),
            channel,
        )

    def mark_slot(self, slot: WeeklySlot) -> None:
        self._slot = slot
        self.viewport().update()

    def currentChanged(self, current: ModelIndex, previous: ModelIndex) -> None:
        super().currentChanged(current, previous)
        if current.column() > 0:
            self._on_selected(
                self._weekdays[current.column() - 1], self.rows[current.row()]["minute"]
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (slot := self._slot) is None:
            return
        numbers = [
            n
            for n, row in enumerate(self.rows)
            if slot.count_overlap(row["minute"], HEAT_MAP_STEP_MINUTES)
        ]
        if numbers:
            column = self._weekdays.index(slot.weekdays[0]) + 1
            first, last = (
                self.visualRect(self.row_model.index(numbers[n], column)) for n in (0, -1)
            )
            with QPainter(self.viewport()) as painter:
                painter.setPen(QPen(QColor(theme.get_current_theme().text), 2))
                painter.drawRect(first.united(last).adjusted(1, 1, -1, -1))

    def _show_cells(
        self,
        minutes: Sequence[int],
        values: FloatArray,
        format_value: Callable[[float], str],
        get_colour: Callable[[float], QColor],
        channel: Channel,
    ) -> None:
        """`values` is shaped (row, weekday). Hours with no value are left out."""
        self._weekdays = [(channel.clock.week_start + offset) % 7 for offset in range(7)]

        def get_fill(weekday: int, row: Row) -> QColor:
            return get_colour(row[weekday])

        day_columns = (
            ReportColumn(
                DAY_NAMES[weekday][:3],
                itemgetter(weekday),
                format_value,
                get_fill=partial(get_fill, weekday),
                is_optional=False,
            )
            for weekday in self._weekdays
        )
        rows: list[Row] = [
            {"minute": minute, **dict(enumerate(row.tolist()))}
            for minute, row in zip(minutes, values, strict=True)
            if np.isfinite(row).any()
        ]
        self.show_rows(
            rows, [create_column("Hour", "minute", format_clock_time, is_text=True), *day_columns]
        )
