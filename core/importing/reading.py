"""One reading of a file: a flat table with column roles, its parsed rows, and its failures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from daypart.core.errors import DaypartError
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.importing.detection.column_roles import detect_roles
from daypart.core.importing.detection.raw_table import RawTable, join_cells
from daypart.core.importing.file_layout import (
    FILE_KIND_LABELS,
    REPEATABLE_ROLES,
    REQUIRED_ROLES,
    ROLE_LABELS,
    AmbiguousLayoutError,
    FileKind,
    FileLayout,
)
from daypart.core.importing.formats.cells import RawSheet, RawWorkbook, format_cell
from daypart.core.importing.parsed_file import ParsedFile
from daypart.core.importing.parsers.header_synonyms import EXACT_MATCH, get_match_level
from daypart.core.importing.records.airings import read_airings
from daypart.core.importing.records.column_reader import ColumnReader
from daypart.core.importing.records.titles import (
    build_titles,
    read_catalogue,
    read_reviews,
    read_viewing,
)
from daypart.core.importing.records.zone_conversion import require_own_zone_names
from daypart.core.importing.validation.cell_usage import ROLE_CODES, CellUsage
from daypart.core.importing.validation.check_failure import CheckFailure
from daypart.core.importing.validation.validator import compute_score, find_failures
from daypart.core.job import JobContext
from daypart.core.schedule.clock import BroadcastClock

_UNRATED_REASONS = ("no rating", "its rating cannot be read")


@dataclass(frozen=True, eq=False)
class ReadingSource:
    """The inputs that all the readings of one file share."""

    workbook: RawWorkbook
    sheets: Sequence[RawSheet]
    """The sheets to read."""
    file_name: str
    clock: BroadcastClock | None
    job: JobContext
    assigned_headings: frozenset[str]
    """The columns whose role the user chose. Their roles are not doubted."""


@dataclass(frozen=True, eq=False)
class Reading:
    """`parsed_file` may be used only if `error` is None."""

    table: RawTable
    layout: FileLayout
    """The requested layout, completed with the kind and the column roles."""
    parsed_file: ParsedFile | None = None
    usage: CellUsage | None = None
    failures: tuple[CheckFailure, ...] = ()
    error: DaypartError | None = None

    @property
    def score(self) -> float:
        """The fraction of the file that the reading explains. 0 if it has no rows."""
        return compute_score(self.failures) if self.parsed_file else 0

    def get_parsed_file(self) -> ParsedFile:
        """Return `parsed_file`, or raise `error`."""
        if self.error or self.parsed_file is None:
            raise self.error or DaypartError("it has no rows.")
        return self.parsed_file

    def get_heading(self, role: str) -> str:
        return next((name for name, value in self.layout.columns.items() if value == role), "")


def read_table(source: ReadingSource, table: RawTable, requested: FileLayout) -> Reading:
    """Assign roles to the columns of `table`, parse its rows and validate the result.

    An error in the file is returned in `Reading.error`.
    """
    kind, roles, notes = detect_roles(table, requested)
    reading = Reading(table, replace(requested, kind=kind, columns=roles))
    reader = ColumnReader(table, reading.layout, source.workbook.separator)
    try:
        if source.clock and not requested.local_times:
            require_own_zone_names(source.workbook.ambiguous_zones, source.clock)
        parsed_file = _parse_rows(source, reader, kind, (*table.notes, *notes))
    except DaypartError as error:
        source.job.raise_if_cancelled()
        return replace(reading, error=error)
    usage = _build_cell_usage(source.sheets, reader, len(parsed_file.rows))
    if source.workbook.is_xmltv:
        return replace(reading, parsed_file=parsed_file, usage=usage)
    headed_roles = {
        role
        for heading, role in roles.items()
        if not table.roles and get_match_level(heading, role) <= EXACT_MATCH + (role == "rating")
    }
    settled_roles = {roles.get(heading) for heading in source.assigned_headings}
    waived_checks = set(requested.accept)
    if requested.every_row:
        waived_checks |= {"rows", "timeline", "days"}
    if requested.stray_dates == "keep":
        waived_checks.add("days")
    if requested.dates == "calendar":
        waived_checks.add("timeline")
    failures = tuple(
        failure
        for failure in find_failures(source.sheets, usage, kind, parsed_file.rows, headed_roles)
        if failure.check not in waived_checks and failure.role not in settled_roles - {""}
    )
    return replace(reading, parsed_file=parsed_file, usage=usage, failures=failures)


def _parse_rows(
    source: ReadingSource, reader: ColumnReader, kind: FileKind, notes: tuple[str, ...]
) -> ParsedFile:
    if not len(reader.table):
        raise DaypartError("it has headings but no rows.")
    _check_roles(reader, kind, notes)
    breaks = coerce_to_schema("breaks")
    if kind == "catalogue":
        rows = read_catalogue(reader)
    elif kind == "viewing":
        rows = read_viewing(reader, source.file_name, source.clock)
    elif kind == "reviews":
        rows = read_reviews(reader)
    else:
        rows, breaks = read_airings(reader, source.file_name, source.clock, source.job)
    return ParsedFile(
        source.file_name,
        kind,
        rows,
        build_titles(rows) if kind == "catalogue" else (),
        breaks,
        reader.list_skipped_rows(),
        (*notes, *reader.notes),
        _build_source_cells(reader) if kind == "schedule" else pd.DataFrame(),
    )


def _check_roles(reader: ColumnReader, kind: FileKind, notes: tuple[str, ...]) -> None:
    for role, label in ROLE_LABELS.items():
        if role not in REPEATABLE_ROLES and len(headings := reader.get_headings(role)) > 1:
            raise AmbiguousLayoutError(
                f"“{headings[0]}” and “{headings[1]}” are both set to {label}.", "columns"
            )
    if missing := [ROLE_LABELS[role] for role in REQUIRED_ROLES[kind] if not reader.has_role(role)]:
        raise AmbiguousLayoutError(
            f"to be read as {FILE_KIND_LABELS[kind].lower()} it needs a column for "
            f"{' and '.join(missing)}, "
            f"and none was found among: {join_cells(reader.table.headings)}."
            + "".join(f" {note}" for note in notes),
            "columns",
        )


def _build_source_cells(reader: ColumnReader) -> pd.DataFrame:
    table = reader.table
    indices = np.where(reader.retained_mask, np.cumsum(reader.retained_mask) - 1, -1)
    return pd.DataFrame(
        {heading: table.get_column(heading).map_cells(format_cell) for heading in table.headings},
        indices,
    )


def _build_cell_usage(
    sheets: Sequence[RawSheet], reader: ColumnReader, record_count: int
) -> CellUsage:
    table = reader.table
    # Rows that are neither retained nor dropped are date headings.
    row_codes = np.full(len(table), ROLE_CODES["date"], np.int8)
    for indices, reason, is_faulty in reader.iter_dropped_groups():
        role = "unrated" if reason in _UNRATED_REASONS else "" if is_faulty else "skipped"
        row_codes[indices] = ROLE_CODES[role]
    is_date_heading = ~reader.retained_mask & (row_codes == ROLE_CODES["date"])
    names = [sheet.name for sheet in sheets]
    sheet_indices = np.array([names.index(name) for name in table.sheet_names])[table.sheet_indices]
    role_codes = {sheet.name: np.zeros(sheet.codes.shape, np.int8) for sheet in sheets}
    for index in np.unique(sheet_indices).tolist():
        sheet, is_in_sheet = sheets[index], sheet_indices == index
        for origin in table.origins:
            role_code = ROLE_CODES[reader.layout.columns.get(origin.heading, "")]
            codes = np.where(reader.retained_mask, role_code, row_codes)
            is_used = is_in_sheet & (origin.columns >= 0) & (codes != 0)
            is_used &= is_date_heading | bool(role_code)
            role_codes[sheet.name][origin.rows[is_used], origin.columns[is_used]] = codes[is_used]
        role_codes[sheet.name][sheet.codes == 0] = 0
    record_indices = np.flatnonzero(reader.retained_mask)[:record_count]
    return CellUsage(
        role_codes, sheet_indices[record_indices], table.line_numbers[record_indices] - 1
    )
