"""Overnights: how a day's or a week's programmes did."""

__lazy_modules__ = ["daypart.ui.exporting.report_dialog"]

from datetime import datetime, timedelta
from functools import partial
from operator import itemgetter

from PySide6.QtWidgets import QAbstractItemView

from daypart.core.reports.daypart_shares import find_prime_time
from daypart.core.reports.overnights import Overnights, build_overnights
from daypart.core.reports.ratings_index import ChannelRatings, Period
from daypart.core.view_models.aired_text import format_share
from daypart.core.view_models.ratings_charts import build_day_chart, build_week_chart
from daypart.core.view_models.ratings_text import (
    format_gain,
    format_period,
    summarise_overnights,
)
from daypart.ui.exporting.report_dialog import open_report_dialog
from daypart.ui.reports import columns
from daypart.ui.reports.cards import Card, HeadlineRow
from daypart.ui.reports.chart import RatingsChartView
from daypart.ui.reports.page import RatingsPage
from daypart.ui.reports.period_picker import create_date_edit, get_date, set_date_silently
from daypart.ui.reports.table import ReportColumn, ReportTable, Row, create_column
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import DayLink
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox
from daypart.ui.widgets.segmented_control import create_segmented_control


class OvernightsPage(RatingsPage):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self._chosen: Period | None = None
        self._rated: Period | None = None
        self.period_label = create_label(bold=True, scale=1.25)
        self.span_buttons = create_segmented_control(self, ("Day", "Week"), self._choose_date)
        self.date_edit = create_date_edit("Date", self._choose_date)
        self.previous_button = create_button("", partial(self._shift_period, -1), "chevron-left")
        self.next_button = create_button("", partial(self._shift_period, 1), "chevron-right")
        for button, name in ((self.previous_button, "Earlier"), (self.next_button, "Later")):
            button.setAccessibleName(name)
            button.setToolTip(name)
        self.grid_button = create_button("Show in Grid", self._show_in_grid)
        self.report_button = create_button(
            "Save Report…", self._open_report_dialog, "export-variant"
        )
        self.headlines = HeadlineRow()
        self.chart = RatingsChartView("Through the day")
        self.table = ReportTable("Programmes")
        self.highlights = ReportTable("Winners and losers")
        self.dayparts = ReportTable("Dayparts")
        self.chart_card, self.table_card, highlights_card, self._dayparts_card = (
            Card(app_state, content)
            for content in (self.chart, self.table, self.highlights, self.dayparts)
        )
        highlights_card.set_heading("Winners and losers", "on slot average")
        for table in (self.table, self.highlights):
            table.connect_activation(self.open_title)
        top = create_splitter({self.chart_card: 5, self._dayparts_card: 2})
        bottom = create_splitter({self.table_card: 5, highlights_card: 2})
        body = create_splitter({top: 4, bottom: 5}, vertical=True)
        controls = create_hbox(
            self.period_label,
            None,
            *self.span_buttons.values(),
            self.previous_button,
            self.date_edit,
            self.next_button,
            self.grid_button,
            self.report_button,
        )
        self.set_content(controls, create_vbox(self.headlines, body, stretch=body))

    @property
    def period(self) -> Period:
        assert self._chosen
        return self._chosen

    def open_link(self, link: DayLink) -> None:
        self._rated = self.index.get_channel(self.channel.name).period
        self._chosen = Period.from_last_day(link.day, link.day_count)
        self.refresh_page()

    def show_ratings(self, ratings: ChannelRatings, rated: Period) -> None:
        if rated != self._rated:
            self._rated, self._chosen = rated, Period(rated.last_day, rated.last_day)
        period = self.period
        self._update_controls(period, rated)
        project, channel = self.app_state.project, self.channel
        overnights = build_overnights(project, period)
        if overnights.airings.empty:
            advice = f"{channel.name} is rated from {format_period(rated)}, but not on this date."
            self.show_empty_state("No ratings were imported for this date", advice)
            return
        prime_time = find_prime_time(project.rules.dayparts)
        self.headlines.set_headlines(summarise_overnights(overnights, channel, prime_time))
        if period.day_count == 1:
            chart, heading = build_day_chart(overnights, ratings), "Through the day"
        else:
            chart = build_week_chart(overnights, ratings, prime_time.hours)
            heading = f"{prime_time.name} by day"
        self.chart.set_chart(chart, channel.format_rating)
        self.chart_card.set_heading(heading, format_period(period))
        self._show_programmes(overnights)
        self._show_highlights(overnights)
        self._show_dayparts(overnights)
        self._scroll_to(channel.clock.to_datetime(period.first_day, prime_time.hours.start))

    def _update_controls(self, period: Period, rated: Period) -> None:
        self.period_label.setText(f"{self.channel.name} · {format_period(period)}")
        self.span_buttons["Day" if period.day_count == 1 else "Week"].setChecked(True)
        if not period.first_day <= get_date(self.date_edit) <= period.last_day:
            set_date_silently(self.date_edit, min(period.last_day, rated.last_day))
        self.previous_button.setEnabled(period.first_day > rated.first_day)
        self.next_button.setEnabled(period.last_day < rated.last_day)

    def _choose_date(self, _span_name: str = "") -> None:
        day = get_date(self.date_edit)
        days = (
            self.channel.clock.get_week_days(day)
            if self.span_buttons["Week"].isChecked()
            else [day]
        )
        self._chosen = Period(days[0], days[-1])
        self.refresh_page()

    def _shift_period(self, direction: int) -> None:
        assert self._rated
        day_count = direction * (7 if self.span_buttons["Week"].isChecked() else 1)
        day = get_date(self.date_edit) + timedelta(day_count)
        set_date_silently(
            self.date_edit, min(max(day, self._rated.first_day), self._rated.last_day)
        )
        self._choose_date()

    def _open_report_dialog(self) -> None:
        period = self.period
        if period.day_count > 1:
            week = self.channel.clock.get_week_start(period.last_day)
            open_report_dialog(self.app_state, self, week, 7)
        else:
            open_report_dialog(self.app_state, self, period.first_day, 1)

    def _show_in_grid(self) -> None:
        if row := self.table.current_row or next(iter(self.table.rows), None):
            self.app_state.selection.navigate_to_time(row["start"].to_pydatetime())

    def _scroll_to(self, start: datetime) -> None:
        rows = (n for n, row in enumerate(self.table.rows) if row["start"] >= start)
        index = self.table.row_model.index(next(rows, 0), 0)
        self.table.scrollTo(index, QAbstractItemView.ScrollHint.PositionAtTop)

    def _show_programmes(self, overnights: Overnights) -> None:
        airings, rating_column = (
            overnights.airings,
            partial(columns.create_rating_column, self.channel),
        )
        day_column = create_column("Day", "day", "{:%a}".format, is_text=True)
        # The two measures are listed only if they add something to the rating.
        measures = ("overnight", "consolidated") * bool(airings["consolidated"].count())
        self.table.show_rows(
            airings.to_dict("records"),
            [
                *[day_column] * (overnights.period.day_count > 1),
                columns.START,
                columns.TITLE,
                rating_column(),
                *(rating_column(name.capitalize(), name) for name in measures),
                columns.SHARE,
                columns.INDEX,
                rating_column(
                    "Slot avg", "slot_average", "The same minutes in the four weeks before"
                ),
                rating_column("Projected", "projected", _PROJECTION_EXPLANATION),
                rating_column("Last week", "last_week", "The same minutes a week before"),
                rating_column("Last year", "last_year", "The same minutes 52 weeks before"),
                ReportColumn("Slot won by", self._describe_winner, stretch=True),
            ],
        )
        is_saved = airings["is_projection_saved"]
        note = "Projected from earlier ratings" if not is_saved.any() else "Projected as planned"
        self.table_card.set_heading("Programmes", f"{note}. Double-click for a title's history.")

    def _describe_winner(self, row: Row) -> str:
        if row["winner"] in ("", self.channel.name):
            return str(row["winner"])
        rating = self.channel.format_rating(row["competitor_rating"])
        return f"{row['winner']} {rating} · {row['competitor_title']}"

    def _show_highlights(self, overnights: Overnights) -> None:
        rows = overnights.winners.to_dict("records") + overnights.losers.to_dict("records")[::-1]
        time_format = "{:%H:%M}" if overnights.period.day_count == 1 else "{:%a %H:%M}"
        self.highlights.show_rows(
            rows,
            [
                ReportColumn("Start", itemgetter("start"), time_format.format, is_text=True),
                columns.TITLE,
                ReportColumn(
                    "Change",
                    lambda row: row["rating"] - row["slot_average"],
                    partial(format_gain, self.channel),
                    get_index=itemgetter("index"),
                ),
            ],
        )

    def _show_dayparts(self, overnights: Overnights) -> None:
        table, name = overnights.dayparts, self.channel.name
        measure = "share" if table["share"].count() else "rating"
        format_value = format_share if measure == "share" else self.channel.format_rating
        records = table.to_dict("records")
        values = {(row["channel"], row["daypart"]): row[measure] for row in records}

        def get_value(channel_name: str, row: Row) -> float | None:
            return values.get((channel_name, row["daypart"]))

        others = (
            ReportColumn(other, partial(get_value, other), format_value, is_secondary=True)
            for other in dict.fromkeys(table["channel"])
            if other != name
        )
        self.dayparts.show_rows(
            [row for row in records if row["channel"] == name],
            [
                create_column("Daypart", "daypart", stretch=True),
                create_column("Ours", measure, format_value),
                columns.INDEX,
                *others,
            ],
        )
        self._dayparts_card.set_heading(f"{measure.capitalize()} by daypart", "rated minutes")


_PROJECTION_EXPLANATION = (
    "The plan's projection, where one was saved before the ratings came. Otherwise an estimate "
    "from the slot's level and the title's record, using only earlier ratings."
)
