"""Entry point of file import: opens a file and returns its best reading.

`formats` decodes any file format into cells, `detection` proposes flat tables with column roles,
`records` parses their rows, `validation` checks each result, and `candidates` selects one.
"""

import hashlib
from dataclasses import replace
from datetime import date
from pathlib import Path

from daypart.core.errors import DaypartError
from daypart.core.importing.candidates import select_reading
from daypart.core.importing.detection.list_layout import read_list
from daypart.core.importing.detection.raw_table import join_cells
from daypart.core.importing.detection.structures import (
    extract_table,
    list_structures,
    select_sheets,
)
from daypart.core.importing.file_layout import AmbiguousLayoutError, FileKind, FileLayout
from daypart.core.importing.formats.cells import RawWorkbook
from daypart.core.importing.formats.format_detection import open_raw_workbook
from daypart.core.importing.parsed_file import ParsedFile
from daypart.core.importing.parsers.header_synonyms import normalise_header
from daypart.core.importing.questions import build_encoding_question
from daypart.core.importing.reading import Reading, ReadingSource
from daypart.core.importing.round_trip.workbook_merge import read_workbook_edits
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.schedule.clock import BroadcastClock


def read_file(
    path: Path | str,
    *,
    kind: FileKind | None = None,
    layout: FileLayout | None = None,
    clock: BroadcastClock | None = None,
    job: JobContext = SILENT_JOB,
) -> ParsedFile:
    """Parse a file of any supported format and layout. Error messages start with the file name.

    Times with a UTC offset are converted to the time zone of `clock`. If `clock` is None, offsets
    are ignored.
    """
    path = Path(path)
    layout = layout or FileLayout()
    layout = replace(layout, kind=kind or layout.kind)
    try:
        workbook = open_raw_workbook(path, layout.encoding, job.create_subjob(0, 0.8))
        if layout.sheet not in ("", *(sheet.name for sheet in workbook.sheets)):
            raise DaypartError(f"it has no sheet “{layout.sheet}”.")
        if parsed_file := read_exported_workbook(workbook, path.name, layout):
            return parsed_file
        reading = read_workbook(workbook, path.name, layout, clock, job)
        for heading, role in layout.columns.items():
            if role and heading not in reading.table.headings:
                raise DaypartError(
                    f"it has no column “{heading}”. Its columns are: "
                    f"{join_cells(reading.table.headings)}."
                )
        return reading.get_parsed_file()
    except AmbiguousLayoutError as error:
        raise error.add_prefix(path.name) from None
    except DaypartError as error:
        raise DaypartError(f"{path.name}: {error}") from None


def read_exported_workbook(
    workbook: RawWorkbook, file_name: str, layout: FileLayout
) -> ParsedFile | None:
    """Parse a workbook that Daypart exported. Return None for any other file."""
    if layout.kind not in (None, "schedule"):
        return None
    if not (workbook_edits := read_workbook_edits(workbook)):
        return None
    return ParsedFile(file_name, "schedule", workbook_edits.table, workbook_edits=workbook_edits)


def read_workbook(
    workbook: RawWorkbook,
    file_name: str,
    layout: FileLayout,
    clock: BroadcastClock | None,
    job: JobContext,
) -> Reading:
    """Return the best reading of `workbook`, detecting whatever `layout` leaves unspecified."""
    sheets = select_sheets(workbook, layout.sheet)
    source = ReadingSource(workbook, sheets, file_name, clock, job, frozenset(layout.columns))
    reading = select_reading(source, layout)
    if workbook.encoding_samples:
        return replace(reading, error=build_encoding_question(workbook))
    is_detected_code_page = not layout.encoding and workbook.encoding.startswith(
        ("cp", "gb", "big")
    )
    if reading.parsed_file and is_detected_code_page:
        note = f"The text was read as {workbook.encoding}. Check the titles' letters."
        parsed_file = replace(reading.parsed_file, notes=(*reading.parsed_file.notes, note))
        return replace(reading, parsed_file=parsed_file)
    return reading


def compute_layout_signature(workbook: RawWorkbook) -> str:
    """Return a hash of the letters in the headings, which identifies files that share a layout."""
    sheets = [sheet for sheet in workbook.sheets if sheet.codes.any()]
    layout = FileLayout(date_order="dmy", week=date(2001, 1, 1))
    try:
        tables = (
            extract_table(workbook, sheets, structure, layout)
            for structure in list_structures(workbook, sheets, layout)
        )
        table = next(table for table in tables if table is not None)
    except DaypartError:
        table = read_list(sheets, None)
    words = sorted(
        {"".join(filter(str.isalpha, normalise_header(heading))) for heading in table.headings}
    )
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:16]
