"""Export weeks of a plan to a file. Qt is imported only for a PDF, which needs no display."""

from collections.abc import Collection
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from daypart.core.errors import DaypartError
from daypart.core.exporting.amendment_document import build_amendment_document
from daypart.core.exporting.csv_encoding import CsvStyle
from daypart.core.exporting.export_data import ExportData
from daypart.core.exporting.file_names import format_amendment_stem
from daypart.core.exporting.workbook.sheet_choice import ALL_SHEETS
from daypart.core.forecast.snapshot import ForecastSnapshot
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.planning.proposal import Proposal
from daypart.core.project.project import Project
from daypart.core.project.publishing import Amendment
from daypart.core.schedule.channel import Channel
from daypart.core.services.forecast_snapshots import save_snapshots
from daypart.core.storage.atomic_write import write_export_file
from daypart.core.storage.unused_path import find_unused_path
from daypart.ui.exporting.formats import get_export_format, list_amendment_suffixes

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster


def export_weeks(
    path: Path,
    project: Project,
    forecaster: Forecaster | None,
    week: date,
    week_count: int = 1,
    *,
    proposal: Proposal | None = None,
    csv_style: CsvStyle = "spreadsheet",
    sheets: Collection[str] = ALL_SHEETS,
    job: JobContext = SILENT_JOB,
) -> None:
    """Write `week_count` weeks of the current plan in the format given by the suffix of `path`.

    See `ExportData` for `proposal` and `sheets`.
    """
    export_format = get_export_format(path)
    export_data = ExportData(
        project, forecaster, week, week_count, proposal, csv_style=csv_style, sheets=sheets
    )
    content = export_format.render(export_data, job)
    job.raise_if_cancelled()
    write_export_file(path, content)


def export_amendment(
    path: Path, amendment: Amendment, channel: Channel, *, job: JobContext = SILENT_JOB
) -> None:
    """Write `amendment` in the format given by the suffix of `path`."""
    content = _render_amendment(path, amendment, channel)
    job.raise_if_cancelled()
    write_export_file(path, content)


def export_with_snapshots(
    path: Path,
    project: Project,
    forecaster: Forecaster | None,
    week: date,
    week_count: int,
    sheets: Collection[str] = ALL_SHEETS,
    amendment: Amendment | None = None,
    *,
    job: JobContext = SILENT_JOB,
) -> dict[str, ForecastSnapshot]:
    """Export the weeks, and return their new or changed forecast snapshots for later evaluation.

    `amendment` is written beside `path` in every format that it has, under unused names.
    """
    amendment_contents = {}
    if amendment:
        for suffix in list_amendment_suffixes():
            file_path = path.with_name(format_amendment_stem(path.stem) + suffix)
            amendment_contents[file_path] = _render_amendment(file_path, amendment, project.channel)
    updated_project = save_snapshots(
        project, forecaster, (week + timedelta(weeks=offset) for offset in range(week_count))
    )
    # The writes come last, so that a cancelled job leaves no file of an unrecorded version.
    export_weeks(path, project, forecaster, week, week_count, sheets=sheets, job=job)
    for file_path, content in amendment_contents.items():
        write_export_file(find_unused_path(file_path), content)
    return {
        key: snapshot
        for key, snapshot in updated_project.forecast_snapshots.items()
        if snapshot != project.forecast_snapshots.get(key)
    }


def _render_amendment(path: Path, amendment: Amendment, channel: Channel) -> bytes:
    suffixes = list_amendment_suffixes()
    render = path.suffix.lower() in suffixes and get_export_format(path).render_amendment
    if not render:
        raise DaypartError(f"{path}: an amendment's name must end in {' or '.join(suffixes)}.")
    return render(build_amendment_document(amendment, channel))
