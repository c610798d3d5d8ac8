"""A ratings report as a workbook: the page to print, every airing, and the chart's data."""

from io import BytesIO

from daypart.core.exporting.page_layout import TEXT_COLOUR
from daypart.core.exporting.report_colours import PANEL_COLOUR, get_index_fill, get_series_colours
from daypart.core.exporting.report_table import REPORT_TEXT_COLUMNS, build_report_table
from daypart.core.exporting.workbook import sheet_writer as styles
from daypart.core.exporting.workbook.sheet_writer import (
    CellStyle,
    SheetColumn,
    SheetWriter,
    WorkbookStyles,
    create_workbook,
)
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.view_models.ratings_report import RatingsReport, ReportSection

_WIDTH_SCALE = 1.25
"""Points per unit of `PrintedColumn.width`."""
_CHART_HEIGHT = 200
_PIXELS_PER_POINT = 4 / 3
_SHARE_STYLE: CellStyle = {"num_format": '0.0"%"'}


def render_report_workbook(report: RatingsReport) -> bytes:
    content = BytesIO()
    writer = WorkbookStyles(create_workbook(content), report.project.channel)
    page = SheetWriter(writer, "Report", [column.width * _WIDTH_SCALE for column in report.columns])
    page.worksheet.fit_to_pages(1, 1)
    page.write_heading(report.heading, report.subheading)
    page.write_line(
        "   ·   ".join(f"{label} {text}" for label, text in report.key_figures),
        {"bold": True, "font_color": TEXT_COLOUR, "bg_color": PANEL_COLOUR, "indent": 1},
        30,
    )
    _write_airings_sheet(writer, report)
    _write_chart(page, report)
    for section in report.sections:
        _write_section(page, report, section)
    page.write_line(report.footnote, styles.NOTE_STYLE, 42)
    writer.workbook.set_properties({"title": report.heading})
    writer.workbook.close()
    return content.getvalue()


def _write_section(
    page: SheetWriter[WorkbookStyles], report: RatingsReport, section: ReportSection
) -> None:
    kind_styles = {
        "text": styles.TEXT | {"text_wrap": False, "font_size": 9},
        "rating": page.writer.get_rating_style(),
        "share": _SHARE_STYLE,
        "index": styles.INTEGER,
    }
    columns = [
        SheetColumn(
            (column.heading or section.heading) * (column.key in section.rows),
            kind_styles[column.kind] | {"bold": column.key == "rating"},
        )
        for column in report.columns
    ]
    page.set_row_height(page.next_row, 7)
    page.next_row += 1
    page.write_header(columns)
    keys = [column.key for column in report.columns]
    for values in section.rows.reindex(columns=keys).itertuples(index=False):
        page.write_row(
            values,
            [
                column.style | {"bg_color": fill}
                if key == "index" and (fill := get_index_fill(value))
                else column.style
                for key, column, value in zip(keys, columns, values, strict=True)
            ],
        )


def _write_airings_sheet(writer: WorkbookStyles, report: RatingsReport) -> None:
    rows = build_report_table(report)
    column_styles = {"date": styles.DATE, "start": styles.TIME, "share": _SHARE_STYLE}
    column_styles |= dict.fromkeys(("minutes", "index", "season", "episode"), styles.INTEGER)
    column_styles |= dict.fromkeys(REPORT_TEXT_COLUMNS, styles.TEXT)
    widths = [170 if name.endswith("title") else 96 for name in rows.columns]
    sheet = SheetWriter(writer, "Airings", widths, landscape=True)
    sheet.write_table(
        [SheetColumn(n, column_styles.get(n, writer.get_rating_style())) for n in rows.columns],
        rows.itertuples(index=False),
    )
    sheet.worksheet.freeze_panes(1, 0)
    sheet.worksheet.repeat_rows(0)
    sheet.worksheet.autofilter(0, 0, len(rows), len(widths) - 1)


def _write_chart(page: SheetWriter[WorkbookStyles], report: RatingsReport) -> None:
    chart, writer = report.chart, page.writer
    day_fractions = [minute / MINUTES_PER_DAY for minute in chart.minutes]
    data = SheetWriter(writer, "Chart data", [90] * (1 + len(chart.series)))
    data.write_table(
        [
            SheetColumn("When", styles.TIME if chart.is_curve else styles.TEXT),
            *(SheetColumn(name, writer.get_rating_style()) for name in chart.series),
        ],
        zip(day_fractions or chart.labels, *chart.series.values(), strict=True),
    )
    drawing = writer.workbook.add_chart(
        {"type": "scatter", "subtype": "straight"} if chart.is_curve else {"type": "column"}
    )
    colours, row_count = get_series_colours(chart), len(chart.labels)
    for column, name in enumerate(chart.series, 1):
        line = {"color": colours[name], "width": 2 if column == 1 else 1}
        drawing.add_series(
            {
                "name": [data.name, 0, column],
                "categories": [data.name, 1, 0, row_count, 0],
                "values": [data.name, 1, column, row_count, column],
                **({"line": line} if chart.is_curve else {"fill": {"color": colours[name]}}),
            }
        )
    drawing.set_title({"name": chart.title, "name_font": {"size": 11}})
    drawing.set_legend({"position": "right"})
    if chart.is_curve:
        bounds = {"min": day_fractions[0], "max": day_fractions[-1]}
        drawing.set_x_axis({"num_format": "hh:mm", "major_unit": 2 / 24, **bounds})
    drawing.set_y_axis(
        {"min": 0, "major_gridlines": {"visible": True, "line": {"color": PANEL_COLOUR}}}
    )
    drawing.set_chartarea({"border": {"none": True}})
    drawing.set_size(
        {
            "width": round(sum(page.column_widths) * _PIXELS_PER_POINT) - 8,
            "height": round(_CHART_HEIGHT * _PIXELS_PER_POINT) - 8,
        }
    )
    page.set_row_height(page.next_row, _CHART_HEIGHT)
    page.worksheet.insert_chart(page.next_row, 0, drawing, {"y_offset": 4})
    page.next_row += 1
