"""The registry of export formats, read by the export dialog, the export job and the commands.

It is in `ui` because the PDF renderer needs Qt. Each renderer is imported on first use, so
importing this module loads neither Qt nor pandas.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from daypart.core.errors import DaypartError
from daypart.core.job import JobContext

if TYPE_CHECKING:
    from daypart.core.exporting.amendment_document import AmendmentDocument
    from daypart.core.exporting.export_data import ExportData


@dataclass(frozen=True)
class ExportFormat:
    label: str
    description: str
    render: Callable[[ExportData, JobContext], bytes]
    """Returns the content of the file."""
    uses_time_zone: bool = False
    render_amendment: Callable[[AmendmentDocument], bytes] | None = None

    def format_zone_note(self, zone: str) -> str:
        """Return what the user must know about the channel's `zone`, or an empty string."""
        return f"Times are written as {zone} time." if self.uses_time_zone else ""


def _render_workbook(export_data: ExportData, job: JobContext) -> bytes:
    from daypart.core.exporting.workbook.builder import render_workbook

    return render_workbook(export_data, job)


def _render_pdf(export_data: ExportData, job: JobContext) -> bytes:
    from daypart.ui.exporting.pdf_painter import render_pdf

    return render_pdf(export_data, job)


def _render_csv(export_data: ExportData, job: JobContext) -> bytes:
    from daypart.core.exporting.csv_export import render_csv

    return render_csv(export_data)


def _render_xmltv(export_data: ExportData, job: JobContext) -> bytes:
    from daypart.core.exporting.xmltv_export import render_xmltv

    return render_xmltv(export_data)


def _render_amendment_workbook(document: AmendmentDocument) -> bytes:
    from daypart.core.exporting.workbook.amendment_workbook import render_amendment_workbook

    return render_amendment_workbook(document)


def _render_amendment_pdf(document: AmendmentDocument) -> bytes:
    from daypart.ui.exporting.amendment_painter import render_amendment_pdf

    return render_amendment_pdf(document)


EXPORT_FORMATS = {
    ".xlsx": ExportFormat(
        "Excel workbook",
        "For the meeting: the grid, and the sheets that you choose",
        _render_workbook,
        render_amendment=_render_amendment_workbook,
    ),
    ".pdf": ExportFormat(
        "PDF", "The grid, a week to a page", _render_pdf, render_amendment=_render_amendment_pdf
    ),
    ".csv": ExportFormat(
        "CSV", "A row per programme, for spreadsheets and traffic systems", _render_csv
    ),
    ".xml": ExportFormat(
        "XMLTV listing",
        "For a programme guide, without ratings or costs",
        _render_xmltv,
        uses_time_zone=True,
    ),
}
"""The formats by lower-case file suffix. The first is the dialog's default."""


def format_suffix_list() -> str:
    """Return the registered suffixes as `.xlsx, .pdf, .csv or .xml`."""
    *suffixes, last_suffix = EXPORT_FORMATS
    return f"{', '.join(suffixes)} or {last_suffix}"


def list_amendment_suffixes() -> list[str]:
    return [suffix for suffix, entry in EXPORT_FORMATS.items() if entry.render_amendment]


def get_export_format(path: Path) -> ExportFormat:
    """Return the format for the suffix of `path`, or raise `DaypartError` if there is none."""
    if export_format := EXPORT_FORMATS.get(path.suffix.lower()):
        return export_format
    raise DaypartError(f"{path}: an export's name must end in {format_suffix_list()}.")
