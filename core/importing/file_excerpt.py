"""The top of a sheet for the import preview, with the role in which each cell was read."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from daypart.core.importing.detection.raw_table import RawTable
from daypart.core.importing.formats.cells import RawWorkbook, format_cell, format_column_letter
from daypart.core.importing.reading import Reading
from daypart.core.importing.validation.cell_usage import CELL_ROLES

_MAX_ROWS, _MAX_COLUMNS = 200, 60


class ExcerptCell(NamedTuple):
    text: str
    role: str
    """An entry of `CELL_ROLES`."""
    heading: str
    """The table column that the cell belongs to, whether it is used or not. Empty if none."""


@dataclass(frozen=True)
class FileExcerpt:
    column_letters: tuple[str, ...] = ()
    row_numbers: tuple[int, ...] = ()
    """One-based. Empty rows are omitted."""
    rows: tuple[tuple[ExcerptCell, ...], ...] = ()


def build_file_excerpt(
    workbook: RawWorkbook, sheet_name: str, reading: Reading | None = None
) -> FileExcerpt:
    """Return the top of the sheet `sheet_name`, or else of the first sheet that was read."""
    role_codes = reading.usage.role_codes if reading and reading.usage else {}
    sheet = max(
        (sheet for sheet in workbook.sheets if sheet.codes.any()),
        key=lambda candidate: (
            candidate.name == sheet_name,
            np.any(role_codes.get(candidate.name, 0)),
            not candidate.hidden,
        ),
    )
    width = min(sheet.codes.shape[1], _MAX_COLUMNS)
    row_indices = sheet.find_non_empty_rows()[:_MAX_ROWS].tolist()
    roles = role_codes.get(sheet.name, np.broadcast_to(0, sheet.codes.shape))
    headings = _map_cell_headings(reading.table, sheet.name, row_indices[-1]) if reading else {}
    rows = tuple(
        tuple(
            ExcerptCell(
                format_cell(cell), CELL_ROLES[roles[row, column]], headings.get((row, column), "")
            )
            for column, cell in enumerate(sheet.get_row(row)[:width])
        )
        for row in row_indices
    )
    letters = tuple(map(format_column_letter, range(width)))
    return FileExcerpt(letters, tuple(row + 1 for row in row_indices), rows)


def _map_cell_headings(
    table: RawTable, sheet_name: str, last_row: int
) -> dict[tuple[int, int], str]:
    """Return the heading of each cell of `table`, by its row and column in the sheet."""
    is_in_sheet = (np.array(table.sheet_names) == sheet_name)[table.sheet_indices]
    headings: dict[tuple[int, int], str] = {}
    for origin in table.origins:
        is_shown = is_in_sheet & (origin.rows <= last_row)
        cells = zip(origin.rows[is_shown].tolist(), origin.columns[is_shown].tolist(), strict=True)
        headings |= dict.fromkeys(cells, origin.heading)
    return headings
