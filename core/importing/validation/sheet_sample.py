"""A sample of a sheet's rows, with the type of each cell that a reading left unused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.importing.formats.cells import Cell, CodeArray, RawSheet, format_cell
from daypart.core.importing.parsers.dates import DateComponents, parse_date_components
from daypart.core.importing.parsers.times import looks_like_time, split_leading_time
from daypart.core.importing.validation.cell_usage import ROLE_CODES, RoleCodeArray

_HEAD_ROWS, _MAX_UNUSED_ROWS = 1500, 3000
_MAX_DATE_LENGTH = 40
_MAX_TITLE_LENGTH = 100
_LETTER = re.compile(r"[^\W\d_]")
_BARE_TIME = re.compile(r"[012]?\d\.[0-5][05]|(?!19|20[0-2])[012]\d[0-5][05]")


class CellType(IntEnum):
    OTHER = 0
    """Empty, used, a number or a long text."""
    TEXT = 1
    TIME = 2
    TIMED_TEXT = 3
    """A time and then a title, in one cell."""
    DAY = 4
    """A date or a weekday."""


@dataclass(frozen=True, eq=False)
class SheetSample:
    sheet: RawSheet
    row_indices: IntArray
    codes: CodeArray
    role_codes: RoleCodeArray
    cell_types: NDArray[np.int8]
    days_by_code: dict[int, DateComponents]
    unused_row_weight: float
    """The number of the sheet's unused rows that each sampled one stands for."""

    def match_role(self, role: str) -> BoolArray:
        return np.asarray(self.role_codes == ROLE_CODES[role])

    def match_type(self, *cell_types: CellType) -> BoolArray:
        return np.isin(self.cell_types, cell_types)

    @cached_property
    def record_mask(self) -> BoolArray:
        """The rows in which the reading used a cell other than a date."""
        return np.asarray(((self.role_codes != 0) & ~self.match_role("date")).any(axis=1))

    def get_cell(self, index: int, column: int) -> Cell:
        return self.sheet.dictionary.cells[int(self.codes[index, column])]

    def format_location(self, index: int) -> str:
        row = f"row {self.row_indices[index] + 1}"
        return f"{row} of “{self.sheet.name}”" if self.sheet.name else row


def sample_sheet(sheet: RawSheet, role_codes: RoleCodeArray, start_codes: IntArray) -> SheetSample:
    """Sample the first rows of `sheet`, and unused rows from all of it.

    `start_codes` are the cell codes that the reading used as starts, which count as times
    wherever they occur.
    """
    unused_rows = np.flatnonzero(sheet.codes.any(axis=1) & ~role_codes.any(axis=1))
    stride = len(unused_rows) // _MAX_UNUSED_ROWS + 1
    rows = np.union1d(np.arange(min(len(sheet.codes), _HEAD_ROWS)), unused_rows[::stride])
    codes, roles = sheet.codes[rows], role_codes[rows]
    is_examined = (roles == 0) | (roles == ROLE_CODES["date"])
    distinct_codes, index = np.unique(np.where(is_examined, codes, 0), return_inverse=True)
    cells = [sheet.dictionary.cells[code] for code in distinct_codes.tolist()]
    types = np.array([_classify_cell(cell) for cell in cells], np.int8)
    types[np.isin(distinct_codes, start_codes) & (types == CellType.OTHER)] = CellType.TIME
    days = _parse_days(cells, types)
    types[list(days)] = CellType.DAY
    days_by_code = {int(distinct_codes[position]): day for position, day in days.items()}
    return SheetSample(sheet, rows, codes, roles, types[index], days_by_code, stride)


def is_title_like(cell: Cell) -> bool:
    return _classify_cell(cell) == CellType.TEXT


def _classify_cell(cell: Cell) -> CellType:
    if not isinstance(cell, str) or not cell:
        return CellType.OTHER
    if cell[0].isdigit() or cell[-1].isdigit():
        if looks_like_time(cell) or _BARE_TIME.fullmatch(cell):
            return CellType.TIME
        if split_leading_time(cell):
            return CellType.TIMED_TEXT
    is_text = len(cell.partition("\n")[0]) <= _MAX_TITLE_LENGTH and _LETTER.search(cell)
    return CellType.TEXT if is_text else CellType.OTHER


def _parse_days(cells: Sequence[Cell], types: NDArray[np.int8]) -> dict[int, DateComponents]:
    """Return the dates and weekdays among `cells`, by index. A bare number is not a date."""
    indices = [
        index
        for index, cell in enumerate(cells)
        if isinstance(cell, str)
        and 0 < len(cell) <= _MAX_DATE_LENGTH
        and (types[index] != CellType.TIME or "T00:00" in cell)
        and not (cell.isdecimal() and len(cell) != 8)
        and (len(cell.split()) == 1 or any(map(str.isdigit, cell)))
    ]
    parsed = parse_date_components([format_cell(cells[index]) for index in indices])
    return {
        index: day for index, day in zip(indices, parsed, strict=True) if day and day.is_date_only
    }
