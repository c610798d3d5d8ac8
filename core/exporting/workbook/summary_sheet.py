"""The Summary sheet: weekly metrics, genre mix, top programmes and unresolved problems."""

import numpy as np

from daypart.core.exporting.export_data import UNTUNED_MESSAGE, ExportData
from daypart.core.exporting.workbook.sheet_writer import (
    DATE,
    INTEGER,
    NOTE_STYLE,
    ONE_DECIMAL,
    PERCENT,
    TEXT,
    TIME,
    CellStyle,
    SheetColumn,
    SheetWriter,
    WorkbookWriter,
)
from daypart.core.planning.revenue import compute_financials, has_prices
from daypart.core.reports.rating_aggregates import aggregate_by_genre, expand_to_minutes
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.text import format_count
from daypart.core.view_models.problem_groups import group_problems

_MAX_TOP_PROGRAMMES, _MAX_GENRES, _MAX_PROBLEMS, _MAX_MILESTONES = 10, 12, 40, 40
_MAX_PAGES = 4


def write_summary_sheet(writer: WorkbookWriter) -> None:
    export_data = writer.export_data
    weekly_metrics = [
        _compute_week_metrics(writer, week_forecast) for week_forecast in export_data.week_forecasts
    ]
    widths = (240, *[100 if len(weekly_metrics) < 6 else 76] * max(len(weekly_metrics), 3))
    sheet = SheetWriter(writer, "Summary", widths, landscape=len(weekly_metrics) > 5)
    sheet.worksheet.fit_to_pages(1, _MAX_PAGES)
    sheet.write_heading(
        export_data.format_heading("Summary"),
        f"{export_data.date_range_text} · {export_data.project.scenario}",
    )
    sheet.write_section(
        "The week" if len(weekly_metrics) == 1 else "The weeks", _format_rating_note(export_data)
    )
    week_columns = [
        SheetColumn(f"{forecast.week.day} {forecast.week:%b}", {})
        for forecast in export_data.week_forecasts
    ]
    sheet.write_header([SheetColumn("Week beginning", TEXT), *week_columns])
    for name, (_, style) in weekly_metrics[0].items():
        values = [metrics[name][0] for metrics in weekly_metrics]
        if not np.isnan(values).all():
            sheet.write_row([name, *values], [TEXT, *[style] * len(weekly_metrics)])

    _write_milestones(sheet)
    genre_mix = aggregate_by_genre(
        expand_to_minutes(export_data.table, export_data.clock), _MAX_GENRES
    )
    sheet.write_section(f"Airtime by {str(genre_mix.index.name).lower()}")
    columns = [
        SheetColumn("Hours", ONE_DECIMAL),
        SheetColumn("Of airtime", PERCENT),
        SheetColumn("Projected", writer.get_rating_style()),
    ]
    sheet.write_table(
        [SheetColumn(str(genre_mix.index.name), TEXT), *columns], genre_mix.itertuples()
    )
    if export_data.projected_by_id:
        _write_top_programmes(sheet)
    _write_problems(sheet)
    sheet.set_print_area()


def _format_rating_note(export_data: ExportData) -> str:
    if export_data.forecaster is None:
        return UNTUNED_MESSAGE
    audience = f" for {export_data.channel.audience}" if export_data.channel.audience else ""
    return f"Ratings are projections{audience}, averaged over the minutes that have a programme."


def _compute_week_metrics(
    writer: WorkbookWriter, week_forecast: WeekForecast
) -> dict[str, tuple[float, CellStyle]]:
    export_data = writer.export_data
    ledger, rules = export_data.project.ledger, export_data.project.rules
    table = export_data.table[
        export_data.table["id"].isin([airing.id for airing in week_forecast.airings])
    ]
    means_by_part = expand_to_minutes(table, export_data.clock).groupby("part")["projected"].mean()
    low = high = revenue = np.nan
    if week_forecast.projection is not None:
        from daypart.core.forecast.prediction_intervals import compute_mean_interval

        _, low, high = compute_mean_interval(week_forecast.projection, table["minutes"].to_numpy())
        if has_prices(rules):
            ratings = table["projected"], table["break_factor"]
            revenue = compute_financials(week_forecast.airings, *ratings, ledger, rules).revenue
    rating_style = writer.get_rating_style(extra_decimals=1)
    filled = table["title"] != ""
    unannounced_minutes = sum(a.minutes for a in week_forecast.airings if a.is_unannounced)
    return {
        export_data.rating_label: (week_forecast.mean_rating, rating_style | {"bold": True}),
        "80% range, low": (low, rating_style),
        "80% range, high": (high, rating_style),
        "Against the latest rated week": (
            week_forecast.change_from_last_week,
            writer.get_rating_style(signed=True, extra_decimals=1),
        ),
        "Weekdays": (means_by_part.get("Weekday", np.nan), rating_style),
        "Weekend": (means_by_part.get("Weekend", np.nan), rating_style),
        "Programmes": (filled.sum(), INTEGER),
        "Hours scheduled": (table["minutes"][filled].sum() / 60, ONE_DECIMAL),
        "Hours to be announced": (unannounced_minutes / 60, ONE_DECIMAL),
        "Hours in open slots": (table["minutes"][~filled].sum() / 60, ONE_DECIMAL),
        "Programme cost": (ledger.compute_cost(week_forecast.airings) or np.nan, INTEGER),
        "Projected advertising revenue": (revenue, INTEGER),
        "Broken rules": (sum(problem.breaks_rule for problem in week_forecast.problems), INTEGER),
    }


def _write_milestones(sheet: SheetWriter) -> None:
    export_data = sheet.writer.export_data
    airings = [airing for airing in export_data.airings if airing.id in export_data.milestones]
    if not airings:
        return
    omitted_count = len(airings[_MAX_MILESTONES:])
    sheet.write_section(
        "Launches and finales", f"The grids mark {omitted_count} later ones." * bool(omitted_count)
    )
    sheet.write_table(
        [
            SheetColumn("Programme", TEXT),
            SheetColumn("Day", DATE | {"num_format": "ddd d mmm"}),
            SheetColumn("Start", TIME),
            SheetColumn("Event", TEXT),
        ],
        [
            (
                " · ".join(filter(None, (airing.title, format_episode_label([airing])))),
                export_data.clock.get_broadcast_day(airing.start),
                airing.start.time(),
                export_data.milestones[airing.id],
            )
            for airing in airings[:_MAX_MILESTONES]
        ],
    )


def _write_top_programmes(sheet: SheetWriter) -> None:
    export_data = sheet.writer.export_data
    ranked = export_data.table.dropna(subset="projected").sort_values("projected", ascending=False)
    best = ranked.drop_duplicates("title").head(_MAX_TOP_PROGRAMMES)
    sheet.write_section("Best-rated programmes", "Each at its best slot.")
    sheet.write_table(
        [
            SheetColumn("Programme", TEXT),
            SheetColumn("Day", DATE | {"num_format": "ddd d mmm"}),
            SheetColumn("Start", TIME),
            SheetColumn("Projected", sheet.writer.get_rating_style()),
        ],
        [
            (title, export_data.clock.get_broadcast_day(start), start.time(), projected)
            for title, start, projected in best[["title", "start", "projected"]].to_numpy()
        ],
    )


def _write_problems(sheet: SheetWriter) -> None:
    export_data = sheet.writer.export_data
    problems = [
        group
        for week_forecast in export_data.week_forecasts
        for group in group_problems(week_forecast)
    ]
    sheet.write_section("To settle")
    for problem in problems[:_MAX_PROBLEMS]:
        day = export_data.clock.get_broadcast_day(problem.start)
        sheet.write_line(f"{day.day} {day:%b}, {problem.time_label}: {problem.text}", {})
    if len(problems) > _MAX_PROBLEMS:
        sheet.write_line(
            f"And {len(problems) - _MAX_PROBLEMS} more, which Daypart's grid lists.", NOTE_STYLE
        )
    if not problems:
        sheet.write_line("There is no gap, no overlap and no broken rule.", {})
    if count := sum(airing.is_unannounced for airing in export_data.airings):
        sheet.write_line(f"Still to be announced: {format_count(count, 'slot')}.", {})
