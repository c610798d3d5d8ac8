"""The Charts sheet of native Excel charts, and the Chart data sheet that they reference."""

from dataclasses import dataclass

import pandas as pd

from daypart.core.exporting.export_data import format_short_date
from daypart.core.exporting.page_layout import FONT_FAMILY, MUTED_COLOUR, TEXT_COLOUR
from daypart.core.exporting.workbook.sheet_writer import (
    ONE_DECIMAL,
    TEXT,
    TWO_DECIMALS,
    CellStyle,
    SheetColumn,
    SheetWriter,
    WorkbookWriter,
)
from daypart.core.reports.rating_aggregates import aggregate_by_genre, expand_to_minutes
from daypart.core.schedule.clock import format_clock_time
from daypart.core.schedule.genre_colours import HUES

_CHART_WIDTH, _CHART_HEIGHT = 375, 255
_ROWS_PER_CHART = 17
_FONT = {"name": FONT_FAMILY, "size": 9, "color": MUTED_COLOUR}
_LINE_STYLES = {
    "Low": {"color": HUES[4], "width": 1, "dash_type": "dash"},
    "High": {"color": HUES[4], "width": 1, "dash_type": "dash"},
    "Latest actual": {"color": HUES[1], "width": 1.5},
}


@dataclass(frozen=True)
class _ChartSpec:
    title: str
    kind: str
    data: pd.DataFrame
    axis_label: str
    style: CellStyle


def write_chart_sheets(writer: WorkbookWriter) -> None:
    export_data = writer.export_data
    charts = [chart for chart in _build_chart_specs(writer) if chart.data.notna().any(axis=None)]
    sheet = SheetWriter(writer, "Charts", (_CHART_WIDTH, _CHART_WIDTH))
    data_sheet = SheetWriter(writer, "Chart data", (190, 84, 84, 84, 84))
    notes = [
        f"{export_data.date_range_text}.",
        *["Demand and the score are those of the title on air."]
        * bool(export_data.projected_by_id),
    ]
    sheet.write_heading(
        export_data.format_heading("Charts"), " ".join(notes + export_data.missing_data_notes)
    )
    data_sheet.write_heading("The figures behind the charts", export_data.date_range_text)
    for index, chart in enumerate(charts):
        data = chart.data.dropna(axis="columns", how="all")
        data_sheet.write_section(chart.title)
        header_row = data_sheet.next_row
        columns = [
            SheetColumn(str(data.index.name), TEXT),
            *(SheetColumn(name, chart.style) for name in data.columns),
        ]
        data_sheet.write_table(columns, data.round(6).itertuples())
        drawing = _create_chart(writer, chart, data, data_sheet.name, header_row)
        sheet.worksheet.insert_chart(
            sheet.next_row + index // 2 * _ROWS_PER_CHART, index % 2, drawing
        )
    sheet.worksheet.print_area(0, 0, sheet.next_row + (len(charts) + 1) // 2 * _ROWS_PER_CHART, 1)
    sheet.worksheet.fit_to_pages(1, 1)


def _build_chart_specs(writer: WorkbookWriter) -> list[_ChartSpec]:
    export_data, rating_style = writer.export_data, writer.get_rating_style()
    planned = expand_to_minutes(export_data.table, export_data.clock)
    history = export_data.project.dataset.own_history
    latest = expand_to_minutes(
        history[history["start"] > history["start"].max() - pd.Timedelta(days=7)], export_data.clock
    )
    unit = f"Rating ({export_data.channel.unit})" if export_data.channel.unit else "Rating"
    rating_charts, balance_charts = [], []
    for part, rows in planned.groupby("part"):
        hourly = _compute_hourly_means(rows, ["projected", "low", "high"])
        hourly["Latest actual"] = _compute_hourly_means(latest[latest["part"] == part], ["rating"])[
            "Rating"
        ]
        if export_data.forecaster:
            rating_charts.append(
                _ChartSpec(f"{part}: projected rating", "line", hourly, unit, rating_style)
            )
        demand_and_supply = _compute_hourly_means(rows, ["demand", "supply"])
        demand_and_supply = demand_and_supply.rename(columns={"Supply": "Title's score"})
        balance_charts.append(
            _ChartSpec(
                f"{part}: titles against demand", "line", demand_and_supply, "0 to 10", ONE_DECIMAL
            )
        )
    break_factors = _compute_hourly_means(planned, [])
    for part, rows in planned.groupby("part"):
        break_factors[part] = _compute_hourly_means(rows, ["break_factor"])
    if len(export_data.week_forecasts) == 1:
        period, means = "day", planned.groupby("day")["projected"].mean()
    else:
        period, means = "week", planned.groupby("week")["projected"].mean()
    exported_days = [
        day
        for forecast in export_data.week_forecasts
        for day in export_data.clock.get_week_days(forecast.week)
    ]
    means = means[means.index.isin(pd.to_datetime(exported_days))]
    means.index = pd.Index(
        [format_short_date(day) for day in means.index],
        name=period.capitalize(),
    )
    genre_mix = aggregate_by_genre(planned, 12)
    return [
        *rating_charts,
        *balance_charts,
        _ChartSpec(
            "Break-factor", "line", break_factors, "Share who return after a break", TWO_DECIMALS
        ),
        _ChartSpec(
            f"Projected rating by {period}", "column", means.to_frame(unit), unit, rating_style
        ),
        _ChartSpec(
            f"Hours by {str(genre_mix.index.name).lower()}",
            "bar",
            genre_mix["hours"].to_frame("Hours"),
            "Hours",
            ONE_DECIMAL,
        ),
    ]


def _compute_hourly_means(minutes: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Return the means of `columns` per broadcast hour; NaN for an hour without programmes."""
    means = minutes.groupby("hour")[columns].mean()
    hours = range(means.index.min(), means.index.max() + 1) if len(means.index) else range(0)
    means = means.reindex(hours).rename(columns=str.capitalize)
    # A broadcast day that starts at half past contains that clock hour twice.
    labels = [format_clock_time(60 * hour) + " +1" * (hour - 24 in hours) for hour in hours]
    return means.set_axis(pd.Index(labels, name="Hour"))


def _create_chart(
    writer: WorkbookWriter,
    chart: _ChartSpec,
    data: pd.DataFrame,
    data_sheet_name: str,
    header_row: int,
) -> object:
    drawing = writer.workbook.add_chart({"type": chart.kind})
    for column, name in enumerate(data.columns, 1):
        series: dict[str, object] = {
            "name": [data_sheet_name, header_row, column],
            "categories": [data_sheet_name, header_row + 1, 0, header_row + len(data), 0],
            "values": [data_sheet_name, header_row + 1, column, header_row + len(data), column],
        }
        if chart.kind == "line":
            series["line"] = _LINE_STYLES.get(name, {"color": HUES[column - 1], "width": 2.25})
        else:
            series |= {"fill": {"color": HUES[0]}, "gap": 50}
            series["data_labels"] = {"value": True, "font": _FONT, **chart.style}
        drawing.add_series(series)
    grey = {"color": "#e1e5ea"}
    category_axis: dict[str, object] = {
        "num_font": _FONT,
        "line": grey,
        "reverse": chart.kind == "bar",
    }
    value_axis = {
        "name": chart.axis_label,
        "name_font": _FONT | {"bold": False},
        "num_font": _FONT,
        **chart.style,
    }
    value_axis |= {"line": {"none": True}, "major_gridlines": {"visible": True, "line": grey}}
    if chart.kind == "line":
        category_axis["interval_unit"] = len(data) // 8 + 1
    else:
        value_axis = {"min": 0, "visible": False, "major_gridlines": {"visible": False}}
    drawing.set_x_axis(value_axis if chart.kind == "bar" else category_axis)
    drawing.set_y_axis(category_axis if chart.kind == "bar" else value_axis)
    drawing.set_title(
        {"name": chart.title, "name_font": _FONT | {"size": 11, "color": TEXT_COLOUR}}
    )
    drawing.set_legend({"position": "bottom", "font": _FONT, "none": chart.kind != "line"})
    drawing.set_chartarea({"border": grey})
    drawing.set_size({"width": _CHART_WIDTH * 4 / 3 - 8, "height": _CHART_HEIGHT * 4 / 3 - 8})
    return drawing
