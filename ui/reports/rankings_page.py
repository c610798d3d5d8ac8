"""Rankings: the best airings and titles, and the weakest slots."""

from functools import partial

from daypart.core.project.channel_edits import list_audiences
from daypart.core.reports.daypart_shares import ALL_DAY, find_prime_time
from daypart.core.reports.periods import LAST_13_WEEKS, list_periods
from daypart.core.reports.rankings import (
    RankingFilter,
    list_ranked_genres,
    rank_airings,
    rank_titles,
)
from daypart.core.reports.ratings_index import ChannelRatings, Period, get_ratings_index
from daypart.core.reports.slot_comparison import rank_slots
from daypart.core.schedule.clock import format_clock_time
from daypart.core.text import format_integer
from daypart.core.view_models.ratings_text import format_period, format_title_list
from daypart.ui.reports import columns
from daypart.ui.reports.cards import Card
from daypart.ui.reports.page import RatingsPage, offer_choices
from daypart.ui.reports.period_picker import PeriodPicker
from daypart.ui.reports.table import ReportTable, Row, create_column
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import SlotLink
from daypart.ui.widgets.controls import create_combo_box
from daypart.ui.widgets.layouts import create_hbox
from daypart.ui.widgets.segmented_control import create_segmented_control

_TITLES, _AIRINGS, _SLOTS = _VIEWS = "Top titles", "Top airings", "Weakest slots"
_ALL_CHANNELS, _ALL_GENRES = "All channels", "All genres"
_RANK = create_column("Rank", "rank", format_integer, is_text=True)


class RankingsPage(RatingsPage):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self.view_buttons = create_segmented_control(self, _VIEWS, lambda _: self.refresh_page())
        self.period_picker = PeriodPicker("Period", LAST_13_WEEKS, self.refresh_page)
        boxes = [
            create_combo_box(name, self.refresh_page)
            for name in ("Channel", "Daypart", "Genre", "Audience")
        ]
        self.channel_box, self.daypart_box, self.genre_box, self.audience_box = boxes
        self.table = ReportTable("Ranking")
        self.table.connect_activation(self._open_row)
        self.card = Card(app_state, self.table)
        controls = create_hbox(*self.view_buttons.values(), None, self.period_picker, *boxes)
        self.set_content(controls, self.card)

    def reset_choices(self) -> None:
        self.channel_box.clear()
        self.audience_box.clear()

    def show_ratings(self, ratings: ChannelRatings, rated: Period) -> None:
        project = self.app_state.project
        view = next(name for name, button in self.view_buttons.items() if button.isChecked())
        audiences = list_audiences(project) if project.channel.audience else []
        audience = offer_choices(self.audience_box, audiences, project.channel.audience)
        index = get_ratings_index(project, audience)
        names = index.channel_names or [ratings.name]
        can_combine = len(names) > 1 and view != _SLOTS
        name = offer_choices(self.channel_box, [_ALL_CHANNELS] * can_combine + names, ratings.name)
        channels = [index.get_channel(each) for each in names if name in (each, _ALL_CHANNELS)]
        dayparts = {part.name: part for part in (ALL_DAY, *project.rules.dayparts)}
        daypart = offer_choices(
            self.daypart_box, dayparts, find_prime_time(project.rules.dayparts).name
        )
        genres = [] if view == _SLOTS else list_ranked_genres(channels, project.catalogue)
        genre = offer_choices(self.genre_box, [_ALL_GENRES, *genres])
        period = self.period_picker.resolve_period(list_periods(rated), rated)
        selection = RankingFilter(period, dayparts[daypart].hours, genre * (genre != _ALL_GENRES))
        parts = (
            name,
            f"{daypart}" + f" {selection.hours}" * (daypart != ALL_DAY.name),
            selection.genre,
            audience,
            format_period(period),
        )
        self.card.set_heading(view, " · ".join(filter(None, parts)))
        if view == _SLOTS:
            self._show_slots(channels[0], selection)
        else:
            self._show_programmes(view, channels, selection)
        if not self.table.rows:
            self.show_empty_state("Nothing found", "No rated programme matches these choices.")

    def _show_programmes(
        self, view: str, channels: list[ChannelRatings], selection: RankingFilter
    ) -> None:
        rank = rank_titles if view == _TITLES else rank_airings
        rows = rank(channels, selection, self.app_state.project.catalogue).to_dict("records")
        when = (
            [columns.AIRING_COUNT, columns.LAST_DAY]
            if view == _TITLES
            else [columns.DAY, columns.START]
        )
        self.table.show_rows(
            rows,
            [
                _RANK,
                columns.TITLE,
                *[columns.CHANNEL] * (len(channels) > 1),
                *when,
                columns.create_rating_bar_column(self.channel, rows),
                columns.SHARE,
                columns.INDEX,
            ],
        )
        self.card.set_footnote(
            "Averages are weighted by length. Airings under ten minutes are left out."
        )

    def _show_slots(self, ratings: ChannelRatings, selection: RankingFilter) -> None:
        table = rank_slots(ratings, selection.period, selection.hours)
        rows = table.assign(rank=table.index + 1, ratio=table["index"] / 100).to_dict("records")
        rating_column = partial(columns.create_rating_column, self.channel)
        self.table.show_rows(
            rows,
            [
                _RANK,
                create_column(
                    "Slot",
                    "slot",
                    lambda slot: f"{slot}–{format_clock_time(slot.end)}",
                    is_text=True,
                ),
                create_column("Titles", "titles", format_title_list, stretch=True),
                columns.create_rating_bar_column(self.channel, rows),
                columns.SHARE,
                rating_column("Last year", "last_year"),
                rating_column("Other days", "other_days"),
                columns.create_ratio_column("Difference", "ratio", ""),
            ],
        )
        self.card.set_footnote(
            "Each regular slot is ranked against the same time on the other days of the week."
        )

    def _open_row(self, row: Row) -> None:
        if slot := row.get("slot"):
            link = SlotLink(
                slot.weekdays[0], slot.minute, slot.minutes, self.channel_box.currentText()
            )
            self.app_state.ratings_requested.emit(link)
        else:
            self.open_title(row)
