"""Data for the four week charts: demand, title scores, break-factor and rating."""

from dataclasses import replace

import numpy as np

from daypart.core.array_types import Columns, FloatArray
from daypart.core.columns import select_rows
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.parameter_layout import BREAK_FACTOR, PARTS_BY_QUANTITY
from daypart.core.history.competitors import build_competitor_grid, list_competitors
from daypart.core.project.project import Project
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import (
    SLOT_AVERAGE_WEEKS,
    get_ratings_index,
    to_timeline_minutes,
)
from daypart.core.schedule.clock import MINUTES_PER_WEEK
from daypart.core.schedule.genre_colours import list_genres
from daypart.core.services.estimated_ratings import EstimatedSchedule
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.chart_data import ChartCurve, ChartData, CurveRole
from daypart.core.view_models.demand_chart import build_demand_chart, get_demand_caveat
from daypart.core.view_models.pin_effects import format_pin_warning

_MAX_COMPETITORS = 3
_SCORE_UNIT = "0–10"
_STRENGTH_TITLE = "Titles against demand"
_BREAK_FACTOR_TITLE, _BREAK_FACTOR_UNIT = "Break-factor", "share back after a break"
_INDEX_BOUNDS = 0, 200


def _get_demand_chart(week_forecast: WeekForecast) -> ChartData:
    project = week_forecast.project
    chart: ChartData = project.cache.view_models.get_or_compute(
        (_build_demand_chart, week_forecast.week, *list_genres(project.catalogue)),
        lambda: _build_demand_chart(week_forecast),
        identical=(
            project.history,
            project.channel,
            project.expert_settings,
            week_forecast.forecaster,
        ),
    )
    return chart


def get_comparison_curves(week_forecast: WeekForecast) -> list[ChartCurve]:
    """Return curves for the channel's last seven rated days before this week, and for the top
    competitors.
    """
    project, schedule = week_forecast.project, week_forecast.estimated_schedule
    anchors = (
        (week_forecast.airings[row], schedule.model_ratings[row])
        for row in schedule.estimates_by_row
    )
    curves: list[ChartCurve] = project.cache.view_models.get_or_compute(
        (_build_comparison_curves, week_forecast.week, *schedule.nearby_estimates, *anchors),
        lambda: _build_comparison_curves(week_forecast),
        identical=(
            project.history,
            project.get_table("schedule"),
            project.channel,
            project.competitor_edits,
        ),
    )
    return curves


def _build_demand_chart(week_forecast: WeekForecast) -> ChartData:
    if week_forecast.forecaster is None:
        return ChartData("Demand", _SCORE_UNIT, caveat=_get_empty_reason(week_forecast))
    return build_demand_chart(week_forecast, week_forecast.forecaster.knowledge_base)


def _build_comparison_curves(week_forecast: WeekForecast) -> list[ChartCurve]:
    dataset, week_start = week_forecast.project.dataset, week_forecast.span[0]
    own_history = dataset.own_history
    starts, curves = own_history["start"].to_numpy(), []
    if end_row := int(starts.searchsorted(np.datetime64(week_start, "s"))):
        latest = starts[end_row - 1]
        is_recent = np.datetime64(week_start, "s") - latest < np.timedelta64(2, "D")
        rows = slice(starts.searchsorted(latest - np.timedelta64(7, "D"), "right"), end_row)
        week = {
            n: np.asarray(own_history[n])[rows] for n in ("start", "minutes", "title", "rating")
        }
        days = dataset.channel.clock.get_broadcast_days(week["start"]).tolist()
        labels = {day: f"{day.day} {day:%b}" for day in set(days)}
        notes = [f"{title}, {labels[day]}" for title, day in zip(week["title"], days, strict=True)]
        week["title"] = np.array(notes, object)
        name = "Last week" if is_recent else "Last rated"
        curves.append(_build_rating_curve(week_forecast, name, "reference", week))
    for hue, name in enumerate(list_competitors(dataset)[:_MAX_COMPETITORS], 1):
        grid = build_competitor_grid(dataset, name, week_forecast.week)
        grid = select_rows(grid, ~np.isnan(grid["rating"]))
        if len(grid["rating"]):
            schedule = EstimatedSchedule(week_forecast.project, grid, grid["rating"])
            ratings = schedule.compute_competitor_ratings(week_forecast.estimated_schedule)
            grid = grid | {"rating": ratings}
            curves.append(_build_rating_curve(week_forecast, name, "competitor", grid, hue))
    return curves


def _build_rating_curve(
    week_forecast: WeekForecast, name: str, role: CurveRole, table: Columns, hue: int = 0
) -> ChartCurve:
    starts = _get_start_offsets(table, week_forecast) % MINUTES_PER_WEEK
    order = np.argsort(starts, kind="stable")
    ends = starts + table["minutes"]
    ratings, titles = table["rating"][order], table["title"][order]
    return ChartCurve(name, role, starts[order], ends[order], ratings, notes=list(titles), hue=hue)


def build_week_charts(
    week_forecast: WeekForecast,
) -> tuple[ChartData, ChartData, ChartData, ChartData]:
    """Return the demand, title score, break-factor and rating charts.

    Without measured or pinned break-factors, the third chart is of share or index.
    """
    project, projection, forecaster = (
        week_forecast.project,
        week_forecast.projection_columns,
        week_forecast.forecaster,
    )
    rating = "Projected rating"
    unit, format_rating = (
        project.channel.unit or "as in your ratings",
        project.channel.format_rating,
    )
    if projection is None or forecaster is None:
        empty_reason = _get_empty_reason(week_forecast)
        return (
            _get_demand_chart(week_forecast),
            ChartData(_STRENGTH_TITLE, _SCORE_UNIT, caveat=empty_reason),
            ChartData(_BREAK_FACTOR_TITLE, _BREAK_FACTOR_UNIT, caveat=empty_reason),
            ChartData(
                rating,
                unit,
                get_comparison_curves(week_forecast),
                None,
                empty_reason,
                format_rating,
            ),
        )
    starts = _get_start_offsets(week_forecast.columns, week_forecast)
    ends = starts + week_forecast.columns["minutes"]
    titles = week_forecast.columns["title"].tolist()

    def get_values(column: str) -> FloatArray:
        return projection[column].copy()

    def build_own_curve(name: str, column: str) -> ChartCurve:
        return ChartCurve(name, "plan", starts, ends, get_values(column), notes=titles)

    demand, mapping = get_values("demand"), forecaster.knowledge_base.genre_mapping
    if forecaster.knowledge_base.observed_demand.is_by_genre:
        demand[mapping.get_indices(week_forecast.columns) == mapping.unknown_index] = np.nan
    strength = [
        build_own_curve("Title's score", "supply"),
        ChartCurve("Demand", "reference", starts, ends, demand),
    ]
    ratings = [
        build_own_curve("Projected", "projected"),
        ChartCurve("80% range", "range", starts, ends, get_values("high"), get_values("low")),
        *get_comparison_curves(week_forecast),
    ]
    knowledge = forecaster.knowledge_base
    if knowledge.measured_break_factor or _has_break_factor_pins(project):
        third_chart = _build_break_factor_chart(
            build_own_curve("Viewers who return", "break_factor"),
            _get_break_factor_caveat(project, knowledge),
        )
    else:
        # Unmeasured break-factors only restate demand, so their chart would say nothing.
        third_chart = replace(
            _build_relative_chart(week_forecast, ratings[0], get_values("share")),
            caveat=_get_break_factor_caveat(project, knowledge),
        )
    return (
        _get_demand_chart(week_forecast),
        ChartData(_STRENGTH_TITLE, _SCORE_UNIT, strength, (0, 10), get_demand_caveat(knowledge)),
        third_chart,
        ChartData(rating, unit, ratings, None, format_pin_warning(week_forecast), format_rating),
    )


def _build_break_factor_chart(curve: ChartCurve, caveat: str) -> ChartData:
    # Break-factors lie close together, so the scale starts near the lowest.
    floor = np.floor(np.nanmin(curve.values, initial=0.9) * 10 - 0.2) / 10
    ceiling = np.ceil(np.nanmax(curve.values, initial=1.0) * 10) / 10
    return ChartData(
        _BREAK_FACTOR_TITLE, _BREAK_FACTOR_UNIT, [curve], (floor, ceiling), caveat, "{:.2f}".format
    )


def _build_relative_chart(
    week_forecast: WeekForecast, projected: ChartCurve, shares: FloatArray
) -> ChartData:
    """Return the projected share, or else index, against the last four rated weeks."""
    project = week_forecast.project
    ratings = get_ratings_index(project).get_channel(project.channel.name)
    starts = projected.starts + to_timeline_minutes(np.datetime64(week_forecast.span[0]))
    lags = np.ceil((starts - ratings.ends.max(initial=0)) / MINUTES_PER_WEEK).clip(1)
    starts = starts - MINUTES_PER_WEEK * (lags + np.arange(SLOT_AVERAGE_WEEKS)[:, None])
    ends = starts + projected.ends - projected.starts
    reference = replace(projected, name="Slot average", role="reference", notes=())
    if np.isfinite(shares).any():
        usual = ratings.timeline.get_share(starts, ends, axis=0)
        curves = [replace(projected, values=shares), replace(reference, values=usual)]
        return ChartData("Projected share", "% of viewing", curves)
    indices = divide(100 * projected.values, ratings.timeline.get_mean_rating(starts, ends, axis=0))
    curves = [replace(projected, values=indices), replace(reference, values=indices * 0 + 100)]
    return ChartData(
        "Projected index", "slot average = 100", curves, _INDEX_BOUNDS, "", "{:.0f}".format
    )


def _has_break_factor_pins(project: Project) -> bool:
    settings = project.expert_settings
    return settings.reset_parts(PARTS_BY_QUANTITY[BREAK_FACTOR]).pins != settings.pins


def _get_break_factor_caveat(project: Project, knowledge: KnowledgeBase) -> str:
    if knowledge.measured_break_factor:
        return ""
    needed = {"break times": "breaks", "minute ratings": "minutes"}
    imported_kinds = {project.batches[key].kind for key in project.imports}
    missing = " and ".join(name for name, kind in needed.items() if kind not in imported_kinds)
    return f"Break-factors need {missing or 'more breaks with minute ratings'}"


def _get_empty_reason(week_forecast: WeekForecast) -> str:
    if not week_forecast.project.get_batches("history"):
        return "Import past ratings to see this"
    if week_forecast.forecaster is None:
        return "Appears once the model is tuned"
    return "Nothing is planned this week"


def _get_start_offsets(table: Columns, week_forecast: WeekForecast) -> FloatArray:
    since = table["start"] - np.datetime64(week_forecast.span[0], "s")
    return np.asarray(since / np.timedelta64(1, "m"), np.float64)
