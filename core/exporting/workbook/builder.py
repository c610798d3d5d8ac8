"""Build the Excel workbook for the scheduling meeting from its sheets."""

from io import BytesIO

from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.page_layout import build_page_layouts
from daypart.core.exporting.workbook import (
    changes_sheet,
    charts_sheet,
    demand_balance_sheet,
    grid_sheet,
    list_sheet,
    summary_sheet,
    timetable_sheet,
)
from daypart.core.exporting.workbook.sheet_writer import WorkbookWriter, create_workbook
from daypart.core.job import JobContext

_SHEET_WRITERS = {
    "summary": summary_sheet.write_summary_sheet,
    "changes": changes_sheet.write_changes_sheet,
    "timetables": timetable_sheet.write_timetable_sheet,
    "balance": demand_balance_sheet.write_demand_balance_sheet,
    "list": list_sheet.write_list_sheet,
    "charts": charts_sheet.write_chart_sheets,
}


def create_workbook_writer(content: BytesIO, export_data: ExportData) -> WorkbookWriter:
    return WorkbookWriter(create_workbook(content), export_data)


def render_workbook(export_data: ExportData, job: JobContext) -> bytes:
    content = BytesIO()
    writer = create_workbook_writer(content, export_data)
    pages = build_page_layouts(export_data, job)
    for page in pages:
        job.raise_if_cancelled()
        grid_sheet.write_grid_sheet(writer, page)
    for key, write_sheet in _SHEET_WRITERS.items():
        job.raise_if_cancelled()
        if key in export_data.sheets:
            write_sheet(writer)
    job.report_progress(0.9, "Saving the workbook")
    list_sheet.write_metadata_sheet(writer, pages)
    writer.workbook.set_properties(
        {"title": export_data.format_heading(export_data.date_range_text)}
    )
    writer.workbook.close()
    return content.getvalue()
