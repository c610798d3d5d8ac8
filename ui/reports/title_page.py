"""Title: a series' episodes and seasons, and whether to renew, move or drop it."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QListView, QSizePolicy, QStackedWidget

from daypart.core.reports.audience_profile import build_audience_profile
from daypart.core.reports.ratings_index import ChannelRatings, Period, from_day_number
from daypart.core.reports.slots import TitleSlot
from daypart.core.reports.title_performance import (
    TitleReport,
    build_title_report,
    list_title_slots,
    list_titles,
    summarise_title_slots,
)
from daypart.core.text import format_integer, normalise_text
from daypart.core.view_models.ratings_charts import build_episode_chart, is_charted_by_week
from daypart.core.view_models.ratings_text import (
    compare_title,
    describe_verdict,
    format_period,
    name_seasons,
    summarise_title,
)
from daypart.ui.reports import columns
from daypart.ui.reports.cards import Card, HeadlineRow, Panel, VerdictPanel
from daypart.ui.reports.chart import RatingsChartView
from daypart.ui.reports.page import RatingsPage, offer_choices
from daypart.ui.reports.table import ReportColumn, ReportTable, Row, create_column
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import TitleLink
from daypart.ui.widgets.controls import EmptyState, create_combo_box, create_label
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox
from daypart.ui.widgets.segmented_control import create_segmented_control

_EPISODES, _SEASONS, _SLOTS, _AUDIENCES = _DETAILS = (
    "Episodes",
    "Seasons",
    "Where it has aired",
    "Audience profile",
)


class TitlePage(RatingsPage):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self.title = ""
        self._linked_start: datetime | None = None
        self._title_slots: list[TitleSlot] = []
        self.title_label = create_label(bold=True, scale=1.25)
        self.title_label.setMinimumWidth(60)
        self.channel_box = create_combo_box("Channel", self._choose_channel)
        self.slot_box = create_combo_box("Slot", self._show_report)
        self.search_edit = QLineEdit(placeholderText="Find a title", clearButtonEnabled=True)
        self.search_edit.textEdited.connect(self._filter_titles)
        self._title_model = QStringListModel()
        self.title_list = QListView(uniformItemSizes=True)
        self.title_list.setAccessibleName("Titles, by recent viewing")
        self.title_list.setModel(self._title_model)
        self.title_list.setFrameShape(QFrame.Shape.NoFrame)
        self.title_list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.title_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title_list.setSpacing(1)
        self.title_list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.title_list.selectionModel().currentChanged.connect(self._on_title_selected)
        self.headlines, self.verdict = HeadlineRow(), VerdictPanel()
        self.chart = RatingsChartView("Episode curve")
        self.chart_card = Card(app_state, self.chart)
        self.table = ReportTable(_EPISODES)
        self.table.connect_activation(self._open_row)
        self._table_card = Card(app_state, self.table)
        self.detail_buttons = create_segmented_control(
            self, _DETAILS, lambda _: self._show_details()
        )
        self._table_card.replace_heading(create_hbox(*self.detail_buttons.values()))
        top = create_splitter({self.chart_card: 7, self.verdict: 3})
        body = create_splitter({top: 5, self._table_card: 4}, vertical=True)
        self._no_match = EmptyState()
        self._report_stack = QStackedWidget()
        self._report_stack.addWidget(create_vbox(self.headlines, body, stretch=body))
        self._report_stack.addWidget(self._no_match)
        content = create_splitter(
            {Panel(self.search_edit, self.title_list): 1, self._report_stack: 5}
        )
        self.set_content(
            create_hbox(self.title_label, None, self.channel_box, self.slot_box), content
        )

    def open_link(self, link: TitleLink) -> None:
        self.reset_choices()
        self.title, self._linked_start = link.title, link.start
        self.channel_box.addItem(link.channel or self.channel.name)
        self.refresh_page()

    def reset_choices(self) -> None:
        self.title = ""
        self.search_edit.clear()
        self.channel_box.clear()
        self.slot_box.clear()

    def show_ratings(self, ratings: ChannelRatings, rated: Period) -> None:
        offer_choices(self.channel_box, self.index.channel_names, ratings.name)
        titles = self._list_matching_titles()
        project = self.app_state.project
        self.title = project.aliases.get(self.title, self.title) or next(iter(titles), "")
        self._show_title()

    def _choose_channel(self) -> None:
        self.title = ""
        self.slot_box.clear()
        self.refresh_page()

    def _list_matching_titles(self) -> list[str]:
        """Fill the list with the titles that match the search, and return them."""
        titles = list_titles(self.index.get_channel(self.channel_box.currentText()))
        if query := normalise_text(self.search_edit.text().strip()):
            titles = [title for title in titles if query in normalise_text(title)]
        self._titles = titles
        self._title_model.setStringList(titles)
        return titles

    def _filter_titles(self) -> None:
        if titles := self._list_matching_titles():
            self.title = titles[0]
            self.slot_box.clear()
            self._show_title()

    def _on_title_selected(self) -> None:
        row_number = self.title_list.currentIndex().row()
        if row_number >= 0 and self._titles[row_number] != self.title:
            self.title = self._titles[row_number]
            self.slot_box.clear()
            self._show_title()

    def _show_title(self) -> None:
        if self.title in self._titles:
            self.title_list.setCurrentIndex(self._title_model.index(self._titles.index(self.title)))
        self.title_label.setText(self.title)
        ratings = self.index.get_channel(self.channel_box.currentText())
        slots = self._title_slots = list_title_slots(ratings, self.title)
        start, self._linked_start = self._linked_start, None
        linked_names = (str(each.slot) for each in slots if start and each.contains_start(start))
        offer_choices(self.slot_box, (str(each.slot) for each in slots), next(linked_names, ""))
        self._report_stack.setCurrentIndex(not slots)
        if slots:
            self._show_report()
        else:
            self._no_match.set_text(
                "No ratings", f"{self.title} has no rated airing on {ratings.name}."
            )

    def _show_report(self) -> None:
        title_slot = self._title_slots[self.slot_box.currentIndex()]
        self.report: TitleReport = build_title_report(title_slot)
        report, ratings = self.report, title_slot.ratings
        self.title_label.setText(f"{self.title} · {title_slot.slot}")
        self.headlines.set_headlines(summarise_title(report, self.channel))
        self.verdict.set_headline(describe_verdict(report, self.channel))
        self.verdict.set_comparison(compare_title(report), self.channel)
        self.chart.set_chart(build_episode_chart(report), self.channel.format_rating)
        period = Period(*map(from_day_number, ratings.day_numbers[report.seasons[-1][[0, -1]]]))
        step = "week" if is_charted_by_week(report) else "airing"
        subheading = f"{title_slot.slot} · {format_period(period)} · by {step}"
        self.chart_card.set_heading(self.title, subheading)
        profile = build_audience_profile(self.app_state.project, ratings, report.seasons[-1])
        self._profile_rows = profile.to_dict("records")
        self.detail_buttons[_AUDIENCES].setVisible(not profile.empty)
        if profile.empty and self.detail_buttons[_AUDIENCES].isChecked():
            self.detail_buttons[_EPISODES].setChecked(True)
        self._show_details()

    def _show_details(self) -> None:
        name = next(name for name, button in self.detail_buttons.items() if button.isChecked())
        rating_column = partial(columns.create_rating_column, self.channel)
        totals = [columns.AIRING_COUNT, rating_column(), columns.SHARE, columns.INDEX]
        if name == _EPISODES:
            rows = self.report.episodes.to_dict("records")[::-1]
            shown = [
                columns.DAY,
                columns.START,
                create_column("Episode", "episode", format_integer),
                create_column("Episode name", "episode_title", stretch=True),
                rating_column(),
                columns.SHARE,
                columns.INDEX,
                rating_column("Slot's level", "level"),
                create_column("Lead-in", "lead_in", stretch=True),
                create_column("Retention", "retention", "{:.0f}%".format),
            ]
        elif name == _SEASONS:
            table = self.report.season_table
            rows = table.assign(name=name_seasons(table)).to_dict("records")[::-1]
            shown = [create_column("Season", "name", stretch=True), columns.LAST_DAY, *totals]
        elif name == _SLOTS:
            own = self.report.title_slot.ratings
            channels = [own, *self.index.get_competitors(own.name)]
            rows = summarise_title_slots(channels, self.title).to_dict("records")
            shown = [
                ReportColumn("Slot", lambda row: row["title_slot"].slot, is_text=True),
                columns.CHANNEL,
                columns.FIRST_DAY,
                columns.LAST_DAY,
                *totals,
            ]
        else:
            rows = self._profile_rows
            shown = [
                create_column("Audience", "audience", stretch=True),
                columns.create_rating_bar_column(self.channel, rows),
                rating_column("Channel", "channel_rating", "The channel's rating on the same days"),
                create_column(
                    "Affinity",
                    "affinity",
                    format_integer,
                    get_index=lambda row: row["affinity"],
                    explanation="Above 100, it leans to this audience more than the channel does",
                ),
            ]
        self.table.show_rows(rows, shown)
        self._table_card.set_heading(f"{self.title}: {name}")

    def _open_row(self, row: Row) -> None:
        if "title_slot" in row:
            self.open_title(row)
        elif "start" in row and row["channel"] == self.channel.name:
            self.app_state.selection.navigate_to_time(row["start"].to_pydatetime())
