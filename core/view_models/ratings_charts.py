"""The series that the Ratings tab's charts draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.reports.airing_groups import AiringGroups
from daypart.core.reports.daypart_shares import get_daypart_intervals
from daypart.core.reports.overnights import Overnights
from daypart.core.reports.ratings_index import ChannelRatings, from_day_number
from daypart.core.reports.title_performance import TitleReport
from daypart.core.schedule.clock import MINUTES_PER_DAY, format_clock_time
from daypart.core.schedule.rules import TimeWindow
from daypart.core.text import format_date, truncate_text
from daypart.core.view_models.ratings_text import format_day, name_seasons

SeriesStyle = Literal["bars", "main", "reference", "trend", "other"]
_MAX_COMPETITORS = 3
_MAX_EARLIER_SEASONS = 2
_MAX_EPISODE_POINTS = 70
"""A longer season is drawn by week."""
_MAX_LEGEND_LENGTH = 24


@dataclass(frozen=True, eq=False)
class RatingSeries:
    name: str
    style: SeriesStyle
    x: FloatArray
    y: FloatArray
    """NaN is a gap."""
    ends: FloatArray | None = None
    """If set, each value holds from `x` to here. Bars need it."""
    indices: FloatArray | None = None
    """The index that colours each bar."""
    labels: Sequence[str] = ()
    """What each point is, for its tooltip and for a bar that is wide enough."""
    hue: int = 0


@dataclass(frozen=True, eq=False)
class RatingsChart:
    series: Sequence[RatingSeries] = ()
    ticks: Sequence[tuple[float, str]] = ()
    """Evenly spaced. The view leaves out those that do not fit."""


def build_day_chart(overnights: Overnights, own: ChannelRatings) -> RatingsChart:
    """Chart a day's programmes, their slot averages and the leading competitors by minute."""
    airings = overnights.airings
    if airings.empty:
        return RatingsChart()
    positions = airings.index.to_numpy()
    starts = own.get_start_minutes(positions)
    ends = starts + own.minutes[positions]
    indices, labels = airings["index"].to_numpy(), own.get_titles(positions)
    series = [
        RatingSeries(own.name, "bars", starts, own.ratings[positions], ends, indices, labels),
        RatingSeries("Slot average", "reference", starts, airings["slot_average"].to_numpy(), ends),
    ]
    for hue, other in enumerate(_select_competitors(overnights)):
        positions = other.find_period_positions(overnights.period)
        x = other.get_start_minutes(positions)
        y, labels = other.ratings[positions], other.get_titles(positions)
        series.append(
            RatingSeries(other.name, "other", x, y, x + other.minutes[positions], None, labels, hue)
        )
    minutes = range(0, 3 * MINUTES_PER_DAY, 60)
    return RatingsChart(series, [(minute, format_clock_time(minute)) for minute in minutes])


def build_week_chart(
    overnights: Overnights, own: ChannelRatings, hours: TimeWindow
) -> RatingsChart:
    """Chart each day's rating in `hours`, with its average over the four weeks before."""
    period = overnights.period
    intervals = get_daypart_intervals(hours, period, own.clock)
    x = np.arange(float(period.day_count))
    labels = [f"{day:%a} {day.day}" for day in map(from_day_number, period.day_numbers)]
    ratings = own.timeline.get_mean_rating(*intervals, 1)
    averages = own.get_slot_averages(*intervals, 1)
    indices = 100 * ratings / np.where(averages > 0, averages, np.nan)
    series = [
        RatingSeries(own.name, "bars", x - 0.35, ratings, x + 0.35, indices),
        RatingSeries("Slot average", "reference", x - 0.42, averages, x + 0.42),
    ]
    for hue, other in enumerate(_select_competitors(overnights)):
        y = other.timeline.get_mean_rating(*intervals, 1)
        series.append(RatingSeries(other.name, "other", x, y, labels=labels, hue=hue))
    return RatingsChart(series, list(zip(x.tolist(), labels, strict=True)))


def is_charted_by_week(report: TitleReport) -> bool:
    return len(report.seasons[-1]) > _MAX_EPISODE_POINTS


def build_episode_chart(report: TitleReport) -> RatingsChart:
    """Chart the last season by airing, or by week if it is long, with its comparisons."""
    ratings, positions = report.title_slot.ratings, report.seasons[-1]
    is_weekly = is_charted_by_week(report)

    def group_points(season: IntArray) -> AiringGroups:
        weeks = (ratings.day_numbers[season] - ratings.day_numbers[season[0]]) // 7
        return AiringGroups(ratings, season, weeks if is_weekly else np.arange(len(season)))

    points = group_points(positions)
    x, names = points.keys.astype(float), name_seasons(report.season_table)
    days = [from_day_number(day) for day in ratings.day_numbers[points.find_bounds()[0]]]
    labels = [f"Week of {format_date(day)}" if is_weekly else format_day(day) for day in days]
    levels = points.compute_means(report.episodes["level"].to_numpy())
    y = points.compute_means(ratings.ratings[positions])
    series = [
        RatingSeries(names[-1], "main", x, y, labels=labels),
        RatingSeries("Slot's level", "reference", x, levels),
    ]
    if trend := report.trend:
        series.append(
            RatingSeries(
                "Trend",
                "trend",
                x[[points.group_indices[-trend.airing_count], -1]],
                np.array([trend.first, trend.last]),
            )
        )
    earlier = list(zip(names, report.seasons, strict=True))[-2::-1][:_MAX_EARLIER_SEASONS]
    last_x = x[-1]
    for hue, (name, season) in enumerate(earlier):
        other = group_points(season)
        is_shown = other.keys <= max(2 * x[-1], 12)
        y = other.compute_means(ratings.ratings[season])[is_shown]
        series.append(RatingSeries(name, "other", other.keys[is_shown].astype(float), y, hue=hue))
        last_x = max(last_x, series[-1].x[-1])
    if report.predecessor:
        name = f"Before it: {truncate_text(report.predecessor, _MAX_LEGEND_LENGTH)}"
        y = np.array([report.predecessor_rating])
        series.append(RatingSeries(name, "other", x[:1], y, np.array([max(last_x, 1)]), hue=2))
    if is_weekly:
        weeks = (from_day_number(ratings.day_numbers[positions[0]] + 7 * n) for n in range(53))
        return RatingsChart(series, [(n, f"{day.day} {day:%b}") for n, day in enumerate(weeks)])
    return RatingsChart(series, [(n, str(n + 1)) for n in range(int(last_x) + 1)])


def build_slot_chart(occurrences: pd.DataFrame, competitor_name: str = "") -> RatingsChart:
    """Chart the output of `build_interval_series`, each bar coloured against the slot's level.

    With `competitor_name`, the column `competitor_rating` is drawn too.
    """
    days = [day.date() for day in occurrences["day"]]
    x = np.arange(float(len(days)))
    ratings, levels = occurrences["rating"].to_numpy(), occurrences["level"].to_numpy()
    indices = 100 * ratings / np.where(levels > 0, levels, np.nan)
    labels = [
        f"{title} · {format_day(day)}"
        for title, day in zip(occurrences["title"], days, strict=True)
    ]
    series = [
        RatingSeries(
            "Ours" if competitor_name else "Rating",
            "bars",
            x - 0.42,
            ratings,
            x + 0.42,
            indices,
            labels,
        ),
        RatingSeries("Slot's level", "reference", x, levels),
    ]
    if competitor_name:
        name = truncate_text(competitor_name, _MAX_LEGEND_LENGTH)
        series.append(RatingSeries(name, "other", x, occurrences["competitor_rating"].to_numpy()))
    is_long = bool(days) and (days[-1] - days[0]).days > 366
    ticks = [(n, f"{d:%b %Y}" if is_long else f"{d.day} {d:%b}") for n, d in enumerate(days)]
    return RatingsChart(series, ticks)


def _select_competitors(overnights: Overnights) -> list[ChannelRatings]:
    period = overnights.period
    rated = [other for other in overnights.competitors if len(other.find_period_positions(period))]
    return rated[:_MAX_COMPETITORS]
