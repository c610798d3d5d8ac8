"""Slot: a heat map of the week, and what has aired in one slot."""

import numpy as np

from daypart.core.reports.periods import (
    LAST_13_WEEKS,
    PERIOD_BEFORE,
    list_comparison_periods,
    list_periods,
)
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import ChannelRatings, Period
from daypart.core.reports.replacements import summarise_slot_titles
from daypart.core.reports.slot_comparison import (
    HEAT_MAP_STEP_MINUTES,
    build_heat_map,
    build_slot_series,
    list_weekday_slots,
)
from daypart.core.reports.slot_model import get_slot_model
from daypart.core.reports.slots import WeeklySlot, find_slot_positions
from daypart.core.schedule.clock import format_clock_time
from daypart.core.view_models.aired_text import format_share
from daypart.core.view_models.ratings_charts import build_slot_chart
from daypart.core.view_models.ratings_text import LEVEL_EXPLANATION, format_period
from daypart.ui.reports import columns
from daypart.ui.reports.cards import Card
from daypart.ui.reports.chart import RatingsChartView
from daypart.ui.reports.heat_map import HeatMapTable
from daypart.ui.reports.page import RatingsPage, offer_choices
from daypart.ui.reports.period_picker import PeriodPicker
from daypart.ui.reports.table import ReportTable
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import SlotLink
from daypart.ui.widgets.controls import create_combo_box
from daypart.ui.widgets.layouts import create_hbox, create_splitter
from daypart.ui.widgets.segmented_control import create_segmented_control

_DEFAULT_MINUTE = 20 * 60


class SlotPage(RatingsPage):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self.slot: WeeklySlot | None = None
        self.channel_box = create_combo_box("Channel", self._choose_channel)
        self.period_picker = PeriodPicker("Period", LAST_13_WEEKS, self.refresh_page)
        self.comparison_picker = PeriodPicker("Compared with", PERIOD_BEFORE, self._show_change)
        self.view_buttons = create_segmented_control(
            self, ("Rating", "Share", "Change"), lambda _: self.refresh_page()
        )
        self.heat_map = HeatMapTable(self._choose_hour)
        self.heat_map_card = Card(app_state, self.heat_map)
        self.slot_box = create_combo_box("Slot", self._choose_slot)
        self.chart = RatingsChartView("Week by week")
        self.chart_card = Card(app_state, self.chart)
        self.table = ReportTable("What has aired here")
        self.table.connect_activation(self.open_title)
        self._table_card = Card(app_state, self.table, LEVEL_EXPLANATION)
        details = create_splitter({self.chart_card: 2, self._table_card: 3}, vertical=True)
        controls = create_hbox(
            self.channel_box,
            self.period_picker,
            "against",
            self.comparison_picker,
            *self.view_buttons.values(),
            None,
            self.slot_box,
        )
        self.set_content(controls, create_splitter({self.heat_map_card: 1, details: 1}))

    def open_link(self, link: SlotLink) -> None:
        self.slot = WeeklySlot((link.weekday,), link.minute, link.minutes)
        self.channel_box.clear()
        self.channel_box.addItem(link.channel or self.channel.name)
        self.refresh_page()

    def reset_choices(self) -> None:
        self.slot = None
        self.channel_box.clear()

    def show_ratings(self, ratings: ChannelRatings, rated: Period) -> None:
        name = offer_choices(self.channel_box, self.index.channel_names, ratings.name)
        ratings = self._ratings = self.index.get_channel(name)
        rated = ratings.period or rated
        period = self._period = self.period_picker.resolve_period(list_periods(rated), rated)
        other = self.comparison_picker.resolve_period(list_comparison_periods(period, rated), rated)
        current, earlier = (build_heat_map(ratings, each) for each in (period, other))
        has_shares = bool(np.isfinite(current.shares).any())
        self.view_buttons["Share"].setVisible(has_shares)
        if not has_shares and self.view_buttons["Share"].isChecked():
            self.view_buttons["Rating"].setChecked(True)
        view = next(name for name, button in self.view_buttons.items() if button.isChecked())
        subheading = format_period(period)
        if view == "Change":
            self.heat_map.show_changes(
                current.minutes, divide(current.ratings, earlier.ratings), self.channel
            )
            subheading += f" against {format_period(other)}"
        elif view == "Share":
            self.heat_map.show_values(current.minutes, current.shares, format_share, self.channel)
        else:
            self.heat_map.show_values(
                current.minutes, current.ratings, self.channel.format_rating, self.channel
            )
        self.heat_map_card.set_heading(f"{view} by hour", subheading)
        if self.slot:
            self._show_slot(self.slot)
        else:
            self._choose_hour(self.channel.clock.week_start, _DEFAULT_MINUTE)

    def _show_change(self) -> None:
        self.view_buttons["Change"].setChecked(True)
        self.refresh_page()

    def _choose_channel(self) -> None:
        self.slot = None
        self.refresh_page()

    def _choose_hour(self, weekday: int, minute: int) -> None:
        """Show the regular slot that has most of the hour from `minute`, or else that hour."""
        hour = WeeklySlot((weekday,), minute, HEAT_MAP_STEP_MINUTES)
        slots = list_weekday_slots(self._ratings, self._period, weekday)
        overlaps = {slot: float(hour.count_overlap(slot.minute, slot.minutes)) for slot in slots}
        self._show_slot(max(filter(overlaps.get, slots), key=overlaps.__getitem__, default=hour))

    def _choose_slot(self) -> None:
        self._show_slot(self._slots[self.slot_box.currentIndex()])

    def _show_slot(self, slot: WeeklySlot) -> None:
        ratings, period, self.slot = self._ratings, self._period, slot
        self._slots = sorted({slot, *list_weekday_slots(ratings, period, slot.weekdays[0])})
        self.slot_box.clear()
        self.slot_box.addItems([f"{each}–{format_clock_time(each.end)}" for each in self._slots])
        self.slot_box.setCurrentIndex(self._slots.index(slot))
        self.heat_map.mark_slot(slot)
        chart = build_slot_chart(build_slot_series(ratings, slot, period))
        self.chart.set_chart(chart, self.channel.format_rating)
        self.chart_card.set_heading(self.slot_box.currentText(), "week by week")
        table = summarise_slot_titles(
            get_slot_model(ratings, period), find_slot_positions(ratings, slot, period)
        )
        self.table.show_rows(
            table.assign(channel=ratings.name).to_dict("records"),
            [
                columns.TITLE,
                columns.AIRING_COUNT,
                columns.LAST_DAY,
                columns.create_rating_column(self.channel),
                columns.SHARE,
                columns.PERFORMANCE,
                columns.ADJUSTED,
            ],
        )
        self._table_card.set_heading("What has aired here", format_period(period))
