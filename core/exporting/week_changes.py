"""The slots whose title differs from the previous week's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.page_layout import get_display_title
from daypart.core.schedule.clock import MINUTE, format_clock_time
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.timetable import format_weekday
from daypart.core.services.week_forecast import WeekForecast, create_week_forecast

_START_TOLERANCE_MINUTES = 20
"""Maximum difference in start time for an airing to count as the same slot."""


@dataclass(frozen=True)
class WeekChange:
    days: str
    time: str
    previous_title: str
    title: str
    previous_rating: float
    """The measured rating if the previous week has aired, otherwise the projected one."""
    projected: float


def find_week_changes(export_data: ExportData, week_forecast: WeekForecast) -> list[WeekChange]:
    """Return the slots whose title differs from a week earlier. A strip's days form one entry."""
    previous_week = _build_previous_week_table(export_data, week_forecast)
    if previous_week.empty:
        return []
    titles, ratings = previous_week["title"].to_numpy(), previous_week["rating"].to_numpy()
    starts = previous_week["start"].to_numpy("datetime64[m]") + np.timedelta64(7, "D")
    durations = previous_week["minutes"].to_numpy()
    airings_by_change: dict[tuple[int, str, str], list[tuple[Airing, float]]] = {}
    for airing in week_forecast.airings:
        offset = (starts - np.datetime64(airing.start, "m")).astype(int)
        if ((titles == airing.listed_title) & (np.abs(offset) <= _START_TOLERANCE_MINUTES)).any():
            continue
        overlap_minutes = np.minimum(offset + durations, airing.minutes) - np.maximum(offset, 0)
        best_index = int(overlap_minutes.argmax())
        previous_title, rating = (
            (titles[best_index], ratings[best_index])
            if overlap_minutes[best_index] > 0
            else ("", np.nan)
        )
        # A strand has another title every week, so replacing last week's is no change.
        if previous_title != airing.title and not airing.is_unannounced:
            key = (
                export_data.clock.get_broadcast_minute(airing.start),
                previous_title,
                get_display_title(airing),
            )
            airings_by_change.setdefault(key, []).append((airing, rating))
    return [
        WeekChange(
            format_weekday_range(
                [export_data.clock.get_broadcast_day(airing.start) for airing, _ in group]
            ),
            f"{format_clock_time(minute)}–{format_clock_time(minute + group[0][0].minutes)}",
            previous_title,
            title,
            pd.Series([rating for _, rating in group]).mean(),
            pd.Series(
                [export_data.projected_by_id.get(airing.id, np.nan) for airing, _ in group]
            ).mean(),
        )
        for (minute, previous_title, title), group in airings_by_change.items()
    ]


def format_weekday_range(days: Sequence[date]) -> str:
    """Format `days` as a range (`Mon–Fri`) if three or more are consecutive, otherwise as a
    list.
    """
    if len(days) > 2 and (days[-1] - days[0]).days == len(days) - 1:
        return f"{format_weekday(days[0])}–{format_weekday(days[-1])}"
    return ", ".join(map(format_weekday, days))


def _build_previous_week_table(
    export_data: ExportData, week_forecast: WeekForecast
) -> pd.DataFrame:
    """Return the previous week's rated airings, followed by its planned ones after the last
    rating.
    """
    previous_forecast = create_week_forecast(
        export_data.project, export_data.forecaster, week_forecast.week - timedelta(7)
    )
    history = export_data.project.dataset.own_history
    aired = history[
        history["start"].between(previous_forecast.span[0], previous_forecast.span[1] - MINUTE)
    ]
    rating = (
        np.nan
        if previous_forecast.projection is None
        else previous_forecast.projection["projected"].to_numpy()
    )
    planned = previous_forecast.table.assign(rating=rating)
    if not aired.empty:
        planned = planned[planned["start"] > aired["start"].max()]
    return pd.concat([aired, planned])
