"""The content of the one-page overnight or weekly report, shared by its file formats."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray
from daypart.core.errors import DaypartError
from daypart.core.project.channel_edits import list_audiences
from daypart.core.project.project import Project
from daypart.core.reports.daypart_shares import (
    ALL_DAY,
    find_prime_time,
    get_daypart_intervals,
    summarise_dayparts,
)
from daypart.core.reports.overnights import Overnights, build_overnights
from daypart.core.reports.ratings_index import (
    MIN_PROGRAMME_MINUTES,
    YEAR_DAYS,
    ChannelRatings,
    Period,
    from_day_number,
    get_ratings_index,
    to_day_number,
)
from daypart.core.schedule.clock import MINUTES_PER_DAY, format_clock_time
from daypart.core.schedule.rules import Daypart
from daypart.core.text import format_date
from daypart.core.view_models.aired_text import format_share

_MAX_DAY_PROGRAMMES = 32
_MAX_WEEK_PROGRAMMES = 10
_DAY_HIGHLIGHT_COUNT = 3
_MAX_CHART_COMPETITORS = 3
_CHART_STEP_MINUTES = 5
_MIN_FULL_COVERAGE = 0.8
"""Below this fraction of rated time, the report says how many hours are rated."""


class PrintedColumn(NamedTuple):
    key: str
    heading: str
    kind: Literal["text", "rating", "share", "index"]
    width: int
    """Relative to the other columns."""


_COLUMNS = (
    PrintedColumn("when", "When", "text", 62),
    PrintedColumn("title", "", "text", 122),
    PrintedColumn("rating", "Rating", "rating", 42),
    PrintedColumn("overnight", "Overnight", "rating", 46),
    PrintedColumn("share", "Share", "share", 36),
    PrintedColumn("index", "Index", "index", 32),
    PrintedColumn("last_week", "Last week", "rating", 46),
    PrintedColumn("last_year", "Last year", "rating", 44),
    PrintedColumn("slot_average", "Slot avg", "rating", 42),
    PrintedColumn("projected", "Expected", "rating", 44),
    PrintedColumn("against", "Best competitor", "text", 130),
    PrintedColumn("competitor_rating", "Its rating", "rating", 42),
)


class ReportSection(NamedTuple):
    heading: str
    rows: pd.DataFrame
    """Has the columns for which the section has values, by `PrintedColumn.key`."""


class ReportChart(NamedTuple):
    title: str
    labels: list[str]
    series: dict[str, FloatArray]
    """Ratings per label, the channel's first. NaN is unrated."""
    minutes: list[int]
    """The broadcast minute of each label. Empty if the labels are days."""

    @property
    def is_curve(self) -> bool:
        """True for a curve through the day, and False for a group of bars per day."""
        return bool(self.minutes)

    @property
    def label_interval(self) -> int:
        """The axis shows one in this many labels."""
        return 120 // _CHART_STEP_MINUTES if self.is_curve else 1


SLOT_AVERAGE_SERIES = "Slot average"


@dataclass(frozen=True, eq=False)
class RatingsReport:
    project: Project
    overnights: Overnights
    is_weekly: bool

    @property
    def heading(self) -> str:
        kind = "weekly report" if self.is_weekly else "overnights"
        return f"{self.project.channel.name}: {kind}"

    @property
    def subheading(self) -> str:
        channel, period = self.project.channel, self.overnights.period
        days = dict.fromkeys((period.first_day, period.last_day))
        intervals = get_daypart_intervals(ALL_DAY.hours, period, channel.clock)
        rated_hours = self._channels[0].timeline.sum_minutes(*intervals).sum() / 60
        hour_count = 24 * period.day_count
        is_partial = bool(rated_hours < _MIN_FULL_COVERAGE * hour_count)
        parts = [
            " to ".join(f"{day:%A} {format_date(day)}" for day in days),
            channel.audience * (len(list_audiences(self.project)) > 1),
            channel.unit and f"ratings in {channel.unit}",
            f"{rated_hours:.0f} of {hour_count} hours are rated" * is_partial,
            "simulated data" * channel.simulated,
        ]
        return " · ".join(filter(None, parts))

    @property
    def footnote(self) -> str:
        airings = self.overnights.airings
        is_provisional = airings["overnight"].notna() & airings["consolidated"].isna()
        return (
            "Slot avg: the channel's mean over the same minutes on that weekday in the four weeks "
            "before. Index: 100 × rating / slot avg. Last week, last year: the same minutes 7 and "
            "364 days earlier. Expected: the saved projection, or else an estimate from earlier "
            "ratings. Means are weighted by duration and cover only the time that was rated. "
            f"Items under {MIN_PROGRAMME_MINUTES} minutes count in the means, but are not listed."
        ) + f" {is_provisional.sum()} of {len(airings)} ratings are overnights." * bool(
            is_provisional.any()
        )

    @cached_property
    def key_figures(self) -> list[tuple[str, str]]:
        """(label, text) of the rating, share and index, all day and in prime time."""
        rows = self._own_dayparts.set_index("daypart")
        figures = []
        for name in dict.fromkeys((ALL_DAY.name, self._prime_time.name)):
            for column in _COLUMNS:
                if name in rows.index and column.key in rows:
                    text = self.format_value(rows[column.key][[name]].iloc[0], column)
                    figures += [(f"{name} {column.key}", text)] * bool(text)
        return figures

    @cached_property
    def sections(self) -> list[ReportSection]:
        """The tables that have rows, in the order of the page."""
        overnights, airings = self.overnights, self.overnights.airings
        is_programme = airings["minutes"] >= MIN_PROGRAMME_MINUTES
        programmes = airings[is_programme] if is_programme.any() else airings
        count = None if self.is_weekly else _DAY_HIGHLIGHT_COUNT
        sections = [
            ("Dayparts", self._build_daypart_rows()),
            ("Most above the slot", self._build_airing_rows(overnights.winners[:count])),
            ("Most below the slot", self._build_airing_rows(overnights.losers[:count])),
        ]
        if self.is_weekly:
            top = programmes.nlargest(_MAX_WEEK_PROGRAMMES, "rating")
            sections.insert(1, (f"{self._prime_time.name} by day", self._build_day_rows()))
            sections.append(("Top programmes", self._build_airing_rows(top)))
        else:
            top = programmes.nlargest(_MAX_DAY_PROGRAMMES, "rating").sort_index()
            is_complete = len(top) == len(programmes)
            heading = "Programmes" if is_complete else f"Top {len(top)} of {len(programmes)}"
            sections.append((heading, self._build_airing_rows(top)))
        return [
            ReportSection(heading, rows.loc[:, (rows.notna() & (rows != "")).any()])
            for heading, rows in sections
            if len(rows)
        ]

    @cached_property
    def columns(self) -> list[PrintedColumn]:
        """The columns for which any section has a value."""
        return [c for c in _COLUMNS if any(c.key in section.rows for section in self.sections)]

    @cached_property
    def chart(self) -> ReportChart:
        period, clock = self.overnights.period, self.project.channel.clock
        own = self._channels[0]
        shown_minutes: list[int] = []
        if self.is_weekly:
            starts, ends = get_daypart_intervals(self._prime_time.hours, period, clock)
            labels = [_format_day(from_day_number(number)) for number in period.day_numbers]
            title = f"{self._prime_time.name} rating by day"
        else:
            minutes = clock.day_start + np.arange(0, MINUTES_PER_DAY, _CHART_STEP_MINUTES)
            starts = (to_day_number(period.first_day) * MINUTES_PER_DAY + minutes[:, None]).astype(
                float
            )
            ends = starts + _CHART_STEP_MINUTES
            rated = np.flatnonzero(own.timeline.sum_minutes(starts, ends))
            # The axis covers the whole hours in which the channel is rated.
            hours = minutes // 60
            is_shown = (hours >= hours[rated[0]]) & (hours <= hours[rated[-1]])
            starts, ends = starts[is_shown], ends[is_shown]
            shown_minutes = minutes[is_shown].tolist()
            labels = list(map(format_clock_time, shown_minutes))
            title = "Rating through the day"
        series = {
            ratings.name: means
            for ratings in self._channels
            if not np.isnan(means := ratings.timeline.get_mean_rating(starts, ends, 1)).all()
            or ratings is own
        }
        series = dict(list(series.items())[: 1 + _MAX_CHART_COMPETITORS])
        if not self.is_weekly:
            series[SLOT_AVERAGE_SERIES] = own.get_slot_averages(starts[:, 0], ends[:, 0])
        return ReportChart(title, labels, series, shown_minutes)

    def format_value(self, value: object, column: PrintedColumn) -> str:
        """Format a cell of `column`. An unknown value gives an empty string."""
        if isinstance(value, str):
            return value
        if not isinstance(value, float) or np.isnan(value):
            return ""
        if column.kind == "rating":
            return self.project.channel.format_rating(value)
        return format_share(value) if column.kind == "share" else f"{value:.0f}"

    @cached_property
    def _channels(self) -> list[ChannelRatings]:
        index, name = get_ratings_index(self.project), self.project.channel.name
        return [index.get_channel(name), *index.get_competitors(name)]

    @property
    def _prime_time(self) -> Daypart:
        """Prime time, or the whole day if the channel is not rated then."""
        daypart = find_prime_time(self.project.rules.dayparts)
        return daypart if (self._own_dayparts["daypart"] == daypart.name).any() else ALL_DAY

    @property
    def _own_dayparts(self) -> pd.DataFrame:
        dayparts = self.overnights.dayparts
        return dayparts[dayparts["channel"] == self.project.channel.name]

    def _build_airing_rows(self, airings: pd.DataFrame) -> pd.DataFrame:
        times = airings["start"].dt.strftime("%H:%M")
        against = (
            airings["competitor"].astype("str") + ": " + airings["competitor_title"].astype("str")
        )
        rows = airings.assign(
            when=airings["day"].dt.strftime("%a ") + times if self.is_weekly else times,
            overnight=airings["overnight"].where(airings["consolidated"].notna()),
            against=against.where(airings["competitor"] != "", ""),
        )
        return rows[[column.key for column in _COLUMNS]]

    def _build_daypart_rows(self) -> pd.DataFrame:
        rows = []
        for daypart in (ALL_DAY, *self.project.rules.dayparts):
            start, end = map(format_clock_time, (daypart.hours.start, daypart.hours.end))
            hours = "" if daypart is ALL_DAY else f"{start}–{end}"
            if row := self._build_summary(
                daypart, self.overnights.period, self.overnights.dayparts
            ):
                rows.append(row | {"when": hours, "title": daypart.name})
        return pd.DataFrame(rows)

    def _build_day_rows(self) -> pd.DataFrame:
        rows, daypart = [], self._prime_time
        for day in map(from_day_number, self.overnights.period.day_numbers):
            period = Period(day, day)
            summary = summarise_dayparts(self._channels, [daypart], period)
            if row := self._build_summary(daypart, period, summary):
                rows.append(row | {"when": f"{day.day} {day:%b}", "title": f"{day:%A}"})
        return pd.DataFrame(rows)

    def _build_summary(
        self, daypart: Daypart, period: Period, summary: pd.DataFrame
    ) -> dict[str, object]:
        """Return the row of `daypart` from `summarise_dayparts`, or {} if it is not rated."""
        own = self._channels[0]
        summary = summary[summary["daypart"] == daypart.name]
        is_own = summary["channel"] == own.name
        if not is_own.any():
            return {}
        row: dict[str, object] = {
            key: float(summary[key][is_own].iloc[0]) for key in ("rating", "share", "index")
        }
        for key, day_count in (("last_week", 7), ("last_year", YEAR_DAYS)):
            intervals = get_daypart_intervals(
                daypart.hours, period.shift_days(-day_count), own.clock
            )
            row[key] = float(own.timeline.get_mean_rating(*intervals, (0, 1)))
        if not is_own.all():
            best = summary[~is_own].nlargest(1, "rating").iloc[0]
            row |= {"against": best["channel"], "competitor_rating": best["rating"]}
        return row


def build_ratings_report(project: Project, day: date | None, *, is_weekly: bool) -> RatingsReport:
    """Report on `day`, or on its week if `is_weekly`. None means the latest rated day.

    Raise `DaypartError` if nothing is rated then.
    """
    name = project.channel.name
    ratings = get_ratings_index(project).get_channel(name)
    if (rated := ratings.period) is None:
        raise DaypartError("There are no ratings to report on. Import some first.")
    first_day = day or rated.last_day
    if is_weekly:
        first_day = project.channel.clock.get_week_start(first_day)
    positions = ratings.find_period_positions(
        Period(first_day, first_day + timedelta(6 * is_weekly))
    )
    if not len(positions):
        raise DaypartError(
            f"{name} has no ratings {'in the week of' if is_weekly else 'on'} "
            f"{format_date(first_day)}. Its ratings run from {format_date(rated.first_day)} to "
            f"{format_date(rated.last_day)}."
        )
    period = Period(*map(from_day_number, ratings.day_numbers[positions[[0, -1]]]))
    return RatingsReport(project, build_overnights(project, period), is_weekly)


def _format_day(day: date) -> str:
    return f"{day:%a} {day.day}"
