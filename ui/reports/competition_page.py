"""Competition: what each competitor's programme costs, and what has worked against it."""

from functools import partial
from math import nan

from PySide6.QtWidgets import QLineEdit

from daypart.core.reports.competition import (
    LEADING_COMPETITOR_COUNT,
    list_meetings,
    rank_competitors,
    rank_counter_programming,
)
from daypart.core.reports.periods import LAST_52_WEEKS, list_periods
from daypart.core.reports.ratings_index import ChannelRatings, Period
from daypart.core.text import format_integer, normalise_text
from daypart.core.view_models.ratings_charts import build_slot_chart
from daypart.core.view_models.ratings_text import (
    describe_competitor_effect,
    format_gain,
    format_period,
    is_clear_effect,
)
from daypart.ui.reports import columns
from daypart.ui.reports.cards import Card, VerdictPanel
from daypart.ui.reports.chart import RatingsChartView
from daypart.ui.reports.page import RatingsPage, offer_choices
from daypart.ui.reports.period_picker import PeriodPicker
from daypart.ui.reports.table import ReportColumn, ReportTable, Row, create_column
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_combo_box
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox

_LEADING_COMPETITORS = "Leading competitors"
_MAX_ROWS = 200
_MAX_CHARTED_MEETINGS = 60


class CompetitionPage(RatingsPage):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self.channel_box = create_combo_box("Competitor", self.refresh_page)
        self.period_picker = PeriodPicker("Period", LAST_52_WEEKS, self.refresh_page)
        self.search_edit = QLineEdit(
            placeholderText="Find their programme", clearButtonEnabled=True
        )
        self.search_edit.setMaximumWidth(260)
        self.search_edit.textEdited.connect(self.refresh_page)
        self.table = ReportTable("Their programmes")
        self.table.follow_selection(
            lambda row: (row["channel"], row["title_slot"].positions[-1]), self._show_programme
        )
        self.table.connect_activation(self.open_title)
        self._table_card = Card(
            app_state,
            self.table,
            "An effect is coloured if it is larger than chance would explain.",
        )
        self.verdict = VerdictPanel()
        self.own_table = ReportTable("What has worked against it")
        self.own_table.connect_activation(self.open_title)
        self._own_card = Card(
            app_state,
            self.own_table,
            "Best first, with regular titles before events and one-offs.",
        )
        self.chart = RatingsChartView("Head to head")
        self.chart_card = Card(app_state, self.chart)
        cards = create_splitter({self._own_card: 3, self.chart_card: 2}, vertical=True)
        details = create_vbox(self.verdict, cards, stretch=cards)
        controls = create_hbox(self.search_edit, self.channel_box, self.period_picker, None)
        self.set_content(controls, create_splitter({self._table_card: 6, details: 5}))

    def show_ratings(self, ratings: ChannelRatings, rated: Period) -> None:
        names = [name for name in self.index.channel_names if name != ratings.name]
        choice = offer_choices(
            self.channel_box, [_LEADING_COMPETITORS, *names] if names[1:] else names
        )
        period = self._period = self.period_picker.resolve_period(list_periods(rated), rated)
        if not names:
            advice = (
                f"The ratings cover {ratings.name} alone. Import other channels' ratings to see "
                "what their programmes cost you, and what works against them."
            )
            self.show_missing_data("No competitor is rated", advice)
            return
        competitors = list(
            map(
                self.index.get_channel,
                names[:LEADING_COMPETITOR_COUNT] if choice == _LEADING_COMPETITORS else [choice],
            )
        )
        table = rank_competitors(ratings, competitors, period)
        if query := normalise_text(self.search_edit.text().strip()):
            table = table[[query in normalise_text(title) for title in table["title"].tolist()]]
        if table.empty:
            advice = "No competitor's programme matches this search and period."
            self.show_empty_state("Nothing found", advice)
            return
        rating_column = partial(columns.create_rating_column, self.channel)
        self.table.show_rows(
            table.head(_MAX_ROWS).to_dict("records"),
            [
                columns.TITLE,
                *[columns.CHANNEL] * (len(competitors) > 1),
                ReportColumn(
                    "Slot", lambda row: row["title_slot"].slot, is_text=True, is_optional=False
                ),
                columns.AIRING_COUNT,
                rating_column("Theirs"),
                rating_column("Ours", "own_rating", "Our rating over the same minutes"),
                create_column(
                    "Effect on us",
                    "effect",
                    partial(format_gain, self.channel),
                    get_index=_get_effect_index,
                    explanation="Our rating against it, less our rating when it is not on",
                ),
            ],
        )
        subheading = f"most watched first · {format_period(period)}"
        self._table_card.set_heading(choice, subheading)

    def _show_programme(self, row: Row) -> None:
        title, channel, theirs = row["title"], self.channel, row["title_slot"]
        caption = f"{title} · {row['channel']} · {theirs.slot}"
        self.verdict.set_headline(
            describe_competitor_effect(channel, caption, row["effect"], row["margin"])
        )
        own = self.index.get_channel(channel.name)
        meetings = list_meetings(own, theirs, self._period).tail(_MAX_CHARTED_MEETINGS)
        self.chart.set_chart(build_slot_chart(meetings, title), channel.format_rating)
        self.chart_card.set_heading("Head to head", title)
        table = rank_counter_programming(own, theirs, self._period)
        self.own_table.show_rows(
            table.head(_MAX_ROWS).to_dict("records"),
            [
                columns.TITLE,
                create_column("Days", "day_count", format_integer),
                columns.create_rating_column(channel, "Ours"),
                columns.SHARE,
                columns.create_rating_column(channel, "Theirs", "competitor_rating"),
                columns.PERFORMANCE,
            ],
        )
        self._own_card.set_heading("What has worked against it", title)


def _get_effect_index(row: Row) -> float:
    baseline = row["own_rating"] - row["effect"]
    is_clear = is_clear_effect(row["effect"], row["margin"]) and baseline > 0
    # Effects are a few per cent, which the index scale would hardly show.
    return float(100 * (row["own_rating"] / baseline) ** 3) if is_clear else nan
