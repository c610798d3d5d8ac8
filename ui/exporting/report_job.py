"""Write a ratings report to a file. Qt is imported only for a PDF, which needs no display."""

__lazy_modules__ = [
    "daypart.core.exporting.report_table",
    "daypart.core.exporting.workbook.report_workbook",
    "daypart.core.view_models.ratings_report",
]

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from daypart.core.errors import DaypartError
from daypart.core.exporting.csv_encoding import CsvStyle
from daypart.core.exporting.report_table import render_report_csv
from daypart.core.exporting.workbook.report_workbook import render_report_workbook
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.storage.atomic_write import write_export_file
from daypart.core.view_models.ratings_report import build_ratings_report

if TYPE_CHECKING:
    from daypart.core.project.project import Project

REPORT_FORMATS = {".pdf": "PDF", ".xlsx": "Excel workbook", ".csv": "CSV"}
"""Labels by lower-case file suffix."""


def validate_report_path(path: Path) -> None:
    if path.suffix.lower() not in REPORT_FORMATS:
        raise DaypartError(f"{path}: a report's name must end in .xlsx, .pdf or .csv.")


def write_report(
    path: Path,
    project: Project,
    day: date | None,
    is_weekly: bool,
    *,
    csv_style: CsvStyle = "spreadsheet",
    job: JobContext = SILENT_JOB,
) -> None:
    """Write the report from `build_ratings_report` in the format given by the suffix of `path`."""
    validate_report_path(path)
    report = build_ratings_report(project, day, is_weekly=is_weekly)
    match path.suffix.lower():
        case ".pdf":
            from daypart.ui.exporting.report_painter import render_report_pdf

            content = render_report_pdf(report)
        case ".xlsx":
            content = render_report_workbook(report)
        case _:
            content = render_report_csv(report, csv_style)
    job.raise_if_cancelled()
    write_export_file(path, content)
