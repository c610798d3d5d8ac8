"""The log that a project stores per import: the assumptions made and the rows skipped."""

from dataclasses import dataclass
from datetime import date

import msgspec

from daypart.core.importing.detection.raw_table import SkippedRow
from daypart.core.importing.file_layout import FileKind
from daypart.core.importing.parsed_file import ParsedFile
from daypart.core.serialisation import decode_json

MAX_LISTED_ROWS = 20_000
"""Maximum number of skipped rows stored in a log, faulty rows first.

The counts include all rows.
"""


@dataclass(frozen=True)
class ImportLog:
    """Stored as JSON in `Project.import_notes`, so the field names are part of the file format."""

    name: str
    kind: FileKind
    rows: int
    """Number of retained rows."""
    remarks: tuple[str, ...] = ()
    left_out: int = 0
    """Number of skipped rows."""
    faulty: int = 0
    """Number of skipped rows that were invalid records."""
    listed: tuple[SkippedRow, ...] = ()
    """The first `MAX_LISTED_ROWS` skipped rows."""
    imported: date | None = None

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @staticmethod
    def from_json(text: str) -> ImportLog:
        return decode_json(text, ImportLog)


def build_import_log(parsed_file: ParsedFile) -> ImportLog:
    skipped_rows = sorted(parsed_file.skipped_rows, key=lambda skipped_row: not skipped_row.faulty)
    remarks = parsed_file.format_remarks()
    if len(skipped_rows) > MAX_LISTED_ROWS:
        remarks.append(
            f"The first {MAX_LISTED_ROWS:,} are listed. daypart convert --left-out lists all."
        )
    return ImportLog(
        parsed_file.name,
        parsed_file.kind,
        len(parsed_file.rows),
        tuple(remarks),
        len(skipped_rows),
        sum(skipped_row.faulty for skipped_row in skipped_rows),
        tuple(skipped_rows[:MAX_LISTED_ROWS]),
        date.today(),
    )
