"""Data for the four charts of an aired week."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from daypart.core.reports.aired_week import AiredWeek
from daypart.core.reports.ratings_index import Period, get_ratings_index, to_timeline_minutes
from daypart.core.view_models.chart_data import ChartCurve, ChartData, CurveRole

_MAX_COMPETITORS = 3


def build_aired_charts(aired_week: AiredWeek) -> list[ChartData]:
    """Return the rating and share with competitors, and the rating against the slot average and
    against earlier weeks. The index replaces the share where no share is known.
    """
    channel, table = aired_week.project.channel, aired_week.table
    create_curve = partial(_create_curve, aired_week)
    own_curve = create_curve(table, "rating", channel.name, "plan")

    def create_comparison(name: str, role: CurveRole, values: object) -> ChartCurve:
        return replace(own_curve, name=name, role=role, values=np.asarray(values), notes=(), hue=1)

    def create_rating_chart(title: str, *curves: ChartCurve) -> ChartData:
        return _create_chart(
            ChartData(title, channel.unit, curves, format_value=channel.format_rating)
        )

    period = Period(aired_week.days[0], aired_week.days[-1])
    competitors = get_ratings_index(aired_week.project).select_competitors(channel.name, period)
    competitor_tables = [
        (competitor.name, competitor.rows.take(positions))
        for competitor in competitors
        if len(positions := competitor.find_period_positions(period))
    ][:_MAX_COMPETITORS]

    def create_competitor_curves(column: str) -> list[ChartCurve]:
        return [
            create_curve(rows, column, name, "competitor", hue)
            for hue, (name, rows) in enumerate(competitor_tables, 1)
        ]

    if table["share"].notna().any():
        curves = [create_curve(table, "share", channel.name, "plan")]
        curves += create_competitor_curves("share")
        relative_chart = ChartData("Share", "% of viewing", curves)
    else:
        curves = [create_curve(table, "index", channel.name, "plan")]
        curves.append(create_comparison("Slot average", "reference", table["index"] * 0 + 100))
        relative_chart = ChartData(
            "Index", "slot average = 100", curves, format_value="{:.0f}".format
        )
    slot_averages = table["slot_average"].to_numpy()
    shortfalls = np.where(slot_averages > own_curve.values, slot_averages, np.nan)
    overnights = table["overnight"].where(table["consolidated"].notna())
    return [
        create_rating_chart(
            "Rating",
            own_curve,
            create_comparison("Overnight", "reference", overnights),
            *create_competitor_curves("rating"),
        ),
        _create_chart(relative_chart),
        create_rating_chart(
            "Against the slot average",
            own_curve,
            create_comparison("Slot average", "reference", slot_averages),
            replace(create_comparison("Below it", "shortfall", shortfalls), lows=own_curve.values),
        ),
        create_rating_chart(
            "Against earlier weeks",
            own_curve,
            create_comparison("Week before", "reference", aired_week.get_earlier_ratings(1)),
            create_comparison("Year before", "competitor", aired_week.get_earlier_ratings(52)),
        ),
    ]


def _create_chart(chart: ChartData) -> ChartData:
    """Return `chart` without the curves that have no value."""
    curves = [curve for curve in chart.curves if not np.isnan(curve.values).all()]
    return replace(chart, curves=curves, caveat="" if curves else "No ratings to chart this week")


def _create_curve(
    aired_week: AiredWeek, rows: pd.DataFrame, column: str, name: str, role: CurveRole, hue: int = 0
) -> ChartCurve:
    week_start = aired_week.project.channel.clock.get_day_span(aired_week.week)[0]
    starts = to_timeline_minutes(rows["start"]) - to_timeline_minutes(np.datetime64(week_start))
    ends = starts + rows["minutes"].to_numpy()
    return ChartCurve(
        name, role, starts, ends, rows[column].to_numpy(), notes=rows["title"].tolist(), hue=hue
    )
