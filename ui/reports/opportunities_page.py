"""Opportunities: the slots with the most audience at stake, each with a change to try."""

from functools import partial

from daypart.core.errors import DaypartError
from daypart.core.reports.daypart_shares import ALL_DAY, get_daypart_mask
from daypart.core.reports.opportunities import Opportunity, find_opportunities
from daypart.core.reports.opportunity_backtest import check_opportunities
from daypart.core.reports.opportunity_scenario import apply_opportunity, try_opportunity
from daypart.core.reports.ratings_index import ChannelRatings, Period, get_year_period
from daypart.core.reports.slot_comparison import build_slot_series
from daypart.core.text import format_date
from daypart.core.view_models.ratings_charts import build_slot_chart
from daypart.core.view_models.ratings_text import (
    FINDING_NAMES,
    LEVEL_EXPLANATION,
    Headline,
    compare_opportunity,
    describe_backtest,
    describe_opportunity,
    format_change,
    format_gain,
    format_gain_range,
)
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.reports import columns
from daypart.ui.reports.cards import Card, VerdictPanel
from daypart.ui.reports.chart import RatingsChartView
from daypart.ui.reports.page import RatingsPage, offer_choices
from daypart.ui.reports.table import ReportTable, Row, create_column
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button, create_combo_box, create_label
from daypart.ui.widgets.layouts import create_hbox, create_splitter

_OPEN_SLOT = "An open slot, for Plan to fill"
_CHART_OCCURRENCES = 26


class OpportunitiesPage(RatingsPage):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self._heading = create_label(bold=True, scale=1.25)
        self.daypart_box = create_combo_box("Daypart", self.refresh_page)
        self.table = ReportTable("Most audience at stake first")
        self.table.follow_selection(lambda row: (row["title"], row["slot"]), self._show_opportunity)
        self.table.connect_activation(self.open_title)
        self.table_card = Card(
            app_state,
            self.table,
            f"{LEVEL_EXPLANATION} At stake is the projected gain times the slot's hours a week.",
        )
        self.evidence = VerdictPanel()
        self.replacement_box = create_combo_box("Replacement", lambda: None)
        self.replacement_box.setMinimumWidth(120)
        self.try_button = create_button(
            "Try in a Scenario", partial(self._replace_selected, is_trial=True), "flask-outline"
        )
        self.replace_button = create_button(
            "Replace in the Plan", partial(self._replace_selected, is_trial=False)
        )
        self.evidence.column.addWidget(
            create_hbox(
                "Replace with", self.replacement_box, None, self.try_button, self.replace_button
            )
        )
        self.chart = RatingsChartView("The slot's recent ratings")
        self.chart_card = Card(app_state, self.chart)
        details = create_splitter({self.evidence: 1, self.chart_card: 1})
        body = create_splitter({self.table_card: 4, details: 3}, vertical=True)
        self._backtest = BackgroundQuery(app_state, "Checking the findings", check_opportunities)
        self._backtest.changed.connect(self._show_backtest)
        self.check_button = create_button("Check Against the Past", self._request_backtest)
        self.check_button.setToolTip("See how often such findings held on this channel")
        self._checked_ratings: ChannelRatings | None = None
        controls = create_hbox(self._heading, None, self.daypart_box, self.check_button)
        self.set_content(controls, body)

    def show_ratings(self, ratings: ChannelRatings, rated: Period) -> None:
        channel = self.channel
        self._heading.setText(f"{channel.name} · four weeks to {format_date(rated.last_day)}")
        self._show_backtest()
        dayparts = {part.name: part for part in (ALL_DAY, *self.app_state.project.rules.dayparts)}
        hours = dayparts[offer_choices(self.daypart_box, dayparts)].hours
        rows = [
            _create_row(opportunity)
            for opportunity in find_opportunities(ratings)
            if get_daypart_mask(
                hours, opportunity.current.slot.minute, opportunity.current.slot.minutes
            )
        ]
        if not rows:
            self.show_empty_state(
                "No title is clearly below its slot's level",
                "A title is judged once it has aired on three days, in a slot that other titles "
                "have had. Rankings lists the weakest slots, whatever airs in them.",
            )
            return
        gain_text, most_at_stake = partial(format_gain, channel), rows[0]["at_stake"]
        self.table.show_rows(
            rows,
            [
                create_column("Slot", "slot", is_text=True),
                columns.TITLE,
                create_column("Finding", "finding", is_text=True),
                columns.create_rating_column(channel),
                columns.create_rating_column(channel, "Slot's level", "level"),
                columns.PERFORMANCE,
                create_column("Projected gain", "gain", gain_text, explanation="For each airing"),
                create_column(
                    "Likely range", "range", lambda pair: format_gain_range(channel, *pair)
                ),
                create_column(
                    "At stake",
                    "at_stake",
                    gain_text,
                    get_bar=lambda row: row["at_stake"] / most_at_stake,
                ),
            ],
        )

    def _request_backtest(self) -> None:
        self._checked_ratings = self.index.get_channel(self.channel.name)
        self._backtest.request_result(self._checked_ratings, self.app_state.project)

    def _show_backtest(self) -> None:
        query, text = self._backtest, ""
        if self._checked_ratings is self.index.get_channel(self.channel.name):
            has_result = query.result is not None
            text = describe_backtest(query.result) if has_result else query.missing_data_message
        self.check_button.setEnabled(not query.is_running)
        self.table_card.set_heading(self.table.accessibleName(), text)

    def _show_opportunity(self, row: Row) -> None:
        opportunity: Opportunity = row["opportunity"]
        slot, text = opportunity.current.slot, describe_opportunity(opportunity, self.channel)
        self.evidence.set_headline(Headline(f"{row['finding']} · {slot}", row["title"], text))
        self.evidence.set_comparison(compare_opportunity(opportunity), self.channel)
        self.replacement_box.clear()
        for candidate in opportunity.candidates.to_dict("records"):
            change = format_change(candidate["adjusted"])
            self.replacement_box.addItem(
                f"{candidate['title']} ({change} here)", candidate["title"]
            )
        self.replacement_box.addItem(_OPEN_SLOT, "")
        ratings = self.index.get_channel(self.channel.name)
        assert ratings.period
        series = build_slot_series(ratings, slot, get_year_period(ratings.period.last_day))
        count = _CHART_OCCURRENCES * min(len(slot.weekdays), 3)
        self.chart.set_chart(build_slot_chart(series.tail(count)), self.channel.format_rating)
        self.chart_card.set_heading(str(slot), "all programmes in the slot")

    def _replace_selected(self, *, is_trial: bool) -> None:
        app_state, row, title = (
            self.app_state,
            self.table.current_row,
            self.replacement_box.currentData(),
        )
        assert row
        opportunity, edit_project = (
            row["opportunity"],
            try_opportunity if is_trial else apply_opportunity,
        )
        try:
            project, airing = edit_project(app_state.project, opportunity, title)
        except DaypartError as error:
            app_state.report_error(error)
            return
        app_state.apply_edit(
            project.scenario if is_trial else f"Replace {opportunity.target_title}", project
        )
        if app_state.project is project:
            app_state.selection.navigate_to_time(airing.start)
            app_state.show_status(
                f"Made the scenario “{project.scenario}”. Compare it under Scenarios."
                if is_trial
                else f"{title or 'An open slot'} replaces {opportunity.target_title} at "
                f"{opportunity.target_slot}, to the end of the plan."
            )


def _create_row(opportunity: Opportunity) -> Row:
    return {
        "opportunity": opportunity,
        "slot": opportunity.current.slot,
        "title_slot": opportunity.current.title_slot,
        "title": opportunity.current.title,
        "finding": FINDING_NAMES[opportunity.kind],
        "rating": opportunity.rating,
        "level": opportunity.level,
        "performance": opportunity.rating / opportunity.level,
        "gain": opportunity.gain,
        "range": (opportunity.low, opportunity.high),
        "at_stake": opportunity.weekly_gain,
    }
