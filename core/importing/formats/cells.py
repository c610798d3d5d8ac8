"""Dictionary-encoded cells of an input file.

Dates, times and titles repeat heavily in ratings files, so each distinct value is stored and parsed
once.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike, NDArray

from daypart.core.array_types import BoolArray

Cell = str | float
"""Spreadsheet dates and times are converted to ISO text, so that every format shares the same
parsers.
"""
CodeArray = NDArray[np.int32]
MergedRange = tuple[tuple[int, int], tuple[int, int]]
"""The first and last (row, column) of a merged block."""

UNCALCULATED_CELL = "#UNCALCULATED!"
"""Stands for a formula that was saved without its value."""

_ERROR_CELL = re.compile(
    r"#(?:N/A|NAME\?|GETTING_DATA|(?:REF|DIV/0|VALUE|NULL|NUM|SPILL|CALC|UNCALCULATED|BLOCKED"
    r"|UNKNOWN|FIELD|CONNECT|BUSY|PYTHON)!)"
)
_OPENDOCUMENT_DURATION = re.compile(r"PT(\d{1,6})H(\d\d)M(\d\d(?:\.\d+)?)S")
_NON_PRINTING_CHARACTERS = dict.fromkeys([*range(9), *range(14, 28), 127, 0x200B, 0xFEFF])
# A time of 24 hours or more is stored as a datetime just after the workbook's epoch.
_EPOCHS = {1899: datetime(1899, 12, 31), 1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}


class CellDictionary:
    """The distinct cell values of one file, indexed by code. Code 0 is the empty cell."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self._raw_codes: defaultdict[object, int] = defaultdict(count().__next__)
        self._cell_codes: defaultdict[Cell, int] = defaultdict(count().__next__)
        self._raw_to_cell_code = np.zeros(1024, np.int32)
        self._converted_count = 0
        self.encode_values([""])

    def encode_values(self, raw_values: Iterable[object]) -> CodeArray:
        codes = np.fromiter(map(self._raw_codes.__getitem__, raw_values), np.int32)
        raw_count = len(self._raw_codes)
        if raw_count > len(self._raw_to_cell_code):
            self._raw_to_cell_code = np.resize(self._raw_to_cell_code, 2 * raw_count)
        if new_count := raw_count - self._converted_count:
            new_values = list(islice(reversed(self._raw_codes), new_count))[::-1]
            cells = list(map(_convert_to_cell, new_values))
            self._raw_to_cell_code[self._converted_count : raw_count] = list(
                map(self._cell_codes.__getitem__, cells)
            )
            new_cell_count = len(self._cell_codes) - len(self.cells)
            self.cells += list(islice(reversed(self._cell_codes), new_cell_count))[::-1]
            self._converted_count = raw_count
        return self._raw_to_cell_code[codes]

    def build_column(self, codes: ArrayLike) -> EncodedColumn:
        index, distinct = pd.factorize(np.asarray(codes))
        return EncodedColumn(index, [self.cells[code] for code in distinct.tolist()])


@dataclass(frozen=True, eq=False)
class EncodedColumn:
    index: NDArray[np.intp]
    cells: list[Cell]
    """The distinct values, in order of first appearance."""

    def __getitem__(self, row: int) -> Cell:
        return self.cells[int(self.index[row])]

    def expand_to_rows(self, parsed: ArrayLike) -> NDArray[Any]:
        """Expand `parsed`, which has one value per distinct cell, to one value per row."""
        return np.asarray(parsed)[self.index]

    def map_cells(self, parse: Callable[[Cell], object], dtype: DTypeLike = object) -> NDArray[Any]:
        return self.expand_to_rows(np.array(list(map(parse, self.cells)), dtype))

    @cached_property
    def texts(self) -> NDArray[Any]:
        """Each of `cells` as one line of text."""
        return np.array(list(map(format_cell, self.cells)), object)

    @property
    def non_empty_mask(self) -> BoolArray:
        return self.expand_to_rows(np.array(self.cells, object) != "")


@dataclass(frozen=True, eq=False)
class RawSheet:
    name: str
    codes: CodeArray
    dictionary: CellDictionary
    merged_ranges: tuple[MergedRange, ...] = ()
    hidden: bool = False
    field_counts: CodeArray | None = None
    """Number of fields in each line. None unless the file is delimited text."""
    source_columns: NDArray[np.intp] | None = None
    """For one of several lists in a sheet: each column's index in that sheet."""
    header_rows: tuple[int, ...] | None = None
    """For such a list: the indices of its header rows. None if they are still to be found."""
    shared_captions: tuple[Cell, ...] = ()
    """For such a list: the cells above all the lists."""
    label: str = ""
    """For such a list: the name above it."""

    def get_row(self, row: int) -> list[Cell]:
        return [self.dictionary.cells[code] for code in self.codes[row].tolist()]

    def get_cell(self, row: int, column: int) -> Cell:
        return self.dictionary.cells[int(self.codes[row, column])]

    def find_non_empty_rows(self) -> NDArray[np.intp]:
        # Reducing along short rows is slow, and the first cell settles most of them.
        is_non_empty = (self.codes[:, :1] != 0).any(axis=1)
        is_non_empty[~is_non_empty] = self.codes[~is_non_empty].any(axis=1)
        return np.flatnonzero(is_non_empty)


@dataclass(frozen=True, eq=False)
class RawWorkbook:
    """The sheets of an opened file of any format."""

    sheets: tuple[RawSheet, ...]
    dictionary: CellDictionary
    encoding: str = ""
    separator: str = ""
    """`encoding` and `separator` are set only for delimited text."""
    is_xmltv: bool = False
    encoding_samples: dict[str, str] = field(default_factory=dict)
    """If `encoding` is uncertain: the same few cells in each likely encoding."""
    ambiguous_zones: frozenset[str] = frozenset()
    """Abbreviations such as CST that were removed from the times, which then have no offset."""


def format_cell(cell: Cell) -> str:
    """Format `cell` as one line of text. The number 24.0 becomes `24`."""
    return " ".join(cell.split()) if isinstance(cell, str) else f"{cell:.15g}"


def normalise_cell(cell: Cell) -> str:
    """Return `cell` as case-folded NFKC text, in which full-width digits are ASCII."""
    return unicodedata.normalize("NFKC", format_cell(cell)).casefold()


def quote_cell(cell: Cell) -> str:
    text = format_cell(cell)
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def format_column_letter(column: int) -> str:
    quotient, remainder = divmod(column, 26)
    return (format_column_letter(quotient - 1) if quotient else "") + chr(65 + remainder)


def parse_column_letters(letters: bytes) -> int:
    """Return the one-based number of a column: 28 for `AB`."""
    return sum((letter - 64) * 26**exponent for exponent, letter in enumerate(reversed(letters)))


def is_error_cell(cell: Cell) -> bool:
    """Return whether `cell` is a spreadsheet error such as `#REF!`: unreadable, and not empty."""
    return isinstance(cell, str) and "#" in cell and bool(_ERROR_CELL.fullmatch(cell))


def _convert_to_cell(value: object) -> Cell:
    match value:
        case str() if "PT" in value and (duration_match := _OPENDOCUMENT_DURATION.fullmatch(value)):
            hours, minutes, seconds = map(float, duration_match.groups())
            return _convert_to_cell(timedelta(hours=hours, minutes=minutes, seconds=seconds))
        case str():
            if not value.isprintable():
                value = value.translate(_NON_PRINTING_CHARACTERS)
            return unicodedata.normalize("NFC", value).strip()
        case int() | float():
            return float(value)
        case timedelta():
            seconds = round(value.total_seconds())
            return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        case time():
            return _convert_to_cell(datetime.combine(date.min, value) - datetime.min)
        case datetime():
            if value.year in _EPOCHS and (elapsed := value - _EPOCHS[value.year]).days < 3:
                return _convert_to_cell(elapsed % timedelta(1) if value.year == 1899 else elapsed)
            rounded = min(value, datetime(9999, 1, 1)) + timedelta(microseconds=500_000)
            return rounded.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case date():
            return _convert_to_cell(datetime.combine(value, time()))
    return ""
