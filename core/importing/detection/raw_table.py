"""A file's records as one flat table, independent of layout, and the record type for skipped
rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daypart.core.importing.formats.cells import (
    Cell,
    CellDictionary,
    CodeArray,
    EncodedColumn,
    RawSheet,
    format_cell,
)

RowIndexArray = NDArray[np.intp]

_MAX_EXCERPT_LENGTH = 160


class SkippedRow(NamedTuple):
    place: str
    """The location in the file, such as `row 7`. `convert --left-out` writes these field names."""
    reason: str
    cells: str
    faulty: bool = True
    """False for a row that is not a record: a caption, a total or a repeated header."""


class CellOrigin(NamedTuple):
    """The position in its sheet of each row's cell under `heading`. Column -1 means none."""

    heading: str
    rows: RowIndexArray
    columns: NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class RawTable:
    headings: tuple[str, ...]
    """Unique and non-empty."""
    codes: CodeArray
    dictionary: CellDictionary
    sheet_indices: RowIndexArray
    """Each row's sheet, as an index into `sheet_names`."""
    line_numbers: RowIndexArray
    """Each row's one-based number in its sheet."""
    sheet_names: tuple[str, ...] = ("",)
    captions: tuple[tuple[Cell, ...], ...] = ((),)
    """For each sheet, the cells above its headings, nearest first."""
    header_row: int = 0
    overlong_rows: RowIndexArray = field(default_factory=lambda: np.zeros(0, np.intp))
    """Rows of a delimited file with more fields than its headings."""
    cell_addresses: tuple[str, ...] = ()
    """Each row's cell address, if the table was flattened from a grid."""
    roles: dict[str, str] = field(default_factory=dict)
    """Roles by heading that the format itself defines (grids and XMLTV)."""
    skipped_rows: tuple[SkippedRow, ...] = ()
    notes: tuple[str, ...] = ()
    record_label: str = "row"
    origins: tuple[CellOrigin, ...] = ()
    """A heading has several origins if its cells were put together from several columns."""
    sheet_labels: tuple[str, ...] = ()
    """Each sheet's name or, for lists side by side, the name above the list."""

    def __len__(self) -> int:
        return len(self.codes)

    def get_column(self, heading: str) -> EncodedColumn:
        return self.dictionary.build_column(self.codes[:, self.headings.index(heading)])

    def get_row(self, row: int) -> list[Cell]:
        return [self.dictionary.cells[code] for code in self.codes[row].tolist()]

    def format_location(self, row: int) -> str:
        location = (
            self.cell_addresses[row]
            if self.cell_addresses
            else f"{self.record_label} {self.line_numbers[row]}"
        )
        return format_sheet_location(
            self.sheet_names[self.sheet_indices[row]] if len(self.sheet_names) > 1 else "", location
        )


def format_sheet_location(sheet_name: str, location: str) -> str:
    return f"{sheet_name}, {location}" if sheet_name else location


def join_cells(cells: Iterable[Cell]) -> str:
    line = " | ".join(format_cell(cell) for cell in cells if cell != "")
    return line if len(line) <= _MAX_EXCERPT_LENGTH else line[: _MAX_EXCERPT_LENGTH - 1] + "…"


def describe_skipped_sheet(sheet: RawSheet, reason: str) -> SkippedRow:
    non_empty_rows = sheet.find_non_empty_rows()
    location = format_sheet_location(sheet.name, f"all {len(non_empty_rows):,} rows")
    return SkippedRow(
        location, reason, join_cells(sheet.get_row(int(non_empty_rows[0]))), faulty=False
    )


def deduplicate_headings(headings: Iterable[str]) -> tuple[str, ...]:
    """Return `headings` with a numeric suffix on each duplicate."""
    unique_headings: dict[str, None] = {}
    for heading in headings:
        name, count = heading, 1
        while name in unique_headings:
            count += 1
            name = f"{heading} ({count})"
        unique_headings[name] = None
    return tuple(unique_headings)
