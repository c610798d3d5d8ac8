"""Access to a table's columns by role, with a record of the rows that are dropped and why."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, FloatArray
from daypart.core.errors import DaypartError
from daypart.core.importing.detection.raw_table import RawTable, SkippedRow, join_cells
from daypart.core.importing.file_layout import ROLE_LABELS, AmbiguousLayoutError, FileLayout
from daypart.core.importing.formats.cells import Cell, EncodedColumn, quote_cell
from daypart.core.importing.parsers.header_synonyms import is_total, match_header_roles
from daypart.core.importing.parsers.numbers import detect_decimal_mark, is_missing, parse_numbers

TextArray = NDArray[Any]

_INTEGER_ROLES = (
    "episodes",
    "next_episode",
    "runs_left",
    "runs_allowed",
    "runs_used",
    "year",
    "popularity",
    "cost",
    "minutes",
)
_NUMERIC_ROLES = ("rating", "score", "buzz", "break_factor", "cost", "minutes")


class ColumnReader:
    """Parses the columns of a `RawTable` by role. `retained_mask` marks the rows not dropped."""

    def __init__(self, table: RawTable, layout: FileLayout, separator: str) -> None:
        """`layout` must assign a role to every column of `table`."""
        self.table, self.layout, self._separator = table, layout, separator
        self.retained_mask: BoolArray = np.ones(len(table), bool)
        self.notes: list[str] = []
        self._dropped: list[tuple[NDArray[np.intp], str, bool]] = []
        self._columns: dict[str, EncodedColumn] = {}
        self.drop_rows(
            np.isin(np.arange(len(table)), table.overlong_rows),
            "more fields than headings: a title or number holds the separator",
        )

    def get_headings(self, role: str) -> list[str]:
        return [
            heading
            for heading, assigned_role in self.layout.columns.items()
            if assigned_role == role
        ]

    def has_role(self, role: str) -> bool:
        return role in self.layout.columns.values()

    def get_column(self, role: str, heading: str = "") -> EncodedColumn:
        """Return the column `heading`, or the first with `role`.

        A missing column is returned as empty cells.
        """
        heading = heading or next(iter(self.get_headings(role)), "")
        if heading not in self._columns:
            blank = EncodedColumn(np.zeros(len(self.table), np.intp), [""])
            self._columns[heading] = self.table.get_column(heading) if heading else blank
        return self._columns[heading]

    def read_texts(self, role: str) -> TextArray:
        column = self.get_column(role)
        return column.expand_to_rows(column.texts)

    def read_numbers(self, role: str, heading: str = "") -> FloatArray:
        heading = heading or next(iter(self.get_headings(role)), "")
        column = self.get_column(role, heading)
        mark = self.layout.decimal
        # In a comma-separated file 1.234 is a decimal fraction, unless the column is a viewer
        # count.
        is_viewer_count = any(
            matched_role == "viewers" for matched_role, _ in match_header_roles(heading)
        )
        if (
            self._separator == ","
            and not is_viewer_count
            and not any("," in str(cell) for cell in column.cells)
        ):
            mark = mark or "."
        try:
            return column.expand_to_rows(
                parse_numbers(column.cells, mark, is_integer=role in _INTEGER_ROLES)
            )
        except AmbiguousLayoutError as error:
            # Infer the decimal mark from the file's other numeric columns.
            numeric_headings = (
                heading_name
                for numeric_role in _NUMERIC_ROLES
                for heading_name in self.get_headings(numeric_role)
            )
            mark = detect_decimal_mark(
                cell
                for heading_name in numeric_headings
                for cell in self.get_column("", heading_name).cells
            )
            if not mark:
                raise self.add_error_location(error, column) from None
            return column.expand_to_rows(parse_numbers(column.cells, mark))

    def read_optional(self, role: str, parse: Callable[[Cell], float] | None = None) -> FloatArray:
        """Parse the optional column `role`.

        Unreadable cells become NaN and are counted in a note.
        """
        column = self.get_column(role)
        values = column.map_cells(parse, float) if parse else self.read_numbers(role)
        is_unreadable = self.get_present_mask(role) & np.isnan(values) & self.retained_mask
        if is_unreadable.any():
            row = int(is_unreadable.argmax())
            self.notes.append(
                f"{ROLE_LABELS[role]} was left blank in {is_unreadable.sum():,} of the rows, "
                f"where it cannot be read, as with {quote_cell(column[row])} "
                f"in {self.table.format_location(row)}."
            )
        return values

    def read_scores(self) -> FloatArray:
        scores = self.read_optional("score")
        if not (scores[self.retained_mask] > 10).any():
            return scores
        if np.nanmedian(scores[self.retained_mask]) > 10:
            self.notes.append("Scores were taken to be out of 100.")
            scores = scores / 10
        return np.where(scores <= 10, scores, math.nan)

    def get_present_mask(self, role: str, heading: str = "") -> BoolArray:
        return self.get_column(role, heading).map_cells(lambda cell: not is_missing(cell), bool)

    def add_error_location(
        self, error: AmbiguousLayoutError, column: EncodedColumn
    ) -> AmbiguousLayoutError:
        """Return `error` prefixed with the location of the cell of `column` that it quotes."""
        for code, cell in enumerate(column.cells):
            if cell != "" and str(error).startswith(quote_cell(cell)):
                location = self.table.format_location(int((column.index == code).argmax()))
                return error.add_prefix(location)
        return error

    def drop_rows(self, row_mask: BoolArray, reason: str, *, faulty: bool = True) -> None:
        """Drop the rows in `row_mask`. A row that is already dropped keeps its first reason."""
        if len(indices := np.flatnonzero(row_mask & self.retained_mask)):
            self.retained_mask[indices] = False
            self._dropped.append((indices, reason, faulty))

    def drop_totals(self, candidate_mask: BoolArray) -> None:
        indices = np.flatnonzero(candidate_mask & self.retained_mask)
        labels = self.table.dictionary.build_column(self.table.codes[indices].ravel())
        is_total_label = labels.map_cells(
            lambda cell: isinstance(cell, str) and is_total(cell), bool
        )
        is_total_row = np.zeros(len(self.table), bool)
        is_total_row[indices] = is_total_label.reshape(len(indices), len(self.table.headings)).any(
            axis=1
        )
        self.drop_rows(is_total_row, "a total or an average", faulty=False)

    def drop_unreadable(self, role: str, missing_mask: BoolArray, heading: str = "") -> None:
        if (missing_mask & self.retained_mask).any():
            name = ROLE_LABELS[role].lower()
            self.drop_rows(missing_mask & ~self.get_present_mask(role, heading), f"no {name}")
            self.drop_rows(missing_mask, f"its {name} cannot be read")

    def drop_duplicates(self, keys: dict[str, NDArray[Any]], reason: str) -> None:
        """Drop all but the last of the rows with equal `keys`, since the last may be a revision."""
        indices = np.flatnonzero(self.retained_mask)
        groups = np.zeros(len(indices), np.intp)
        for key in keys.values():
            codes, values = pd.factorize(key if len(key) == len(indices) else key[indices])
            groups = pd.factorize(groups * (len(values) + 1) + codes + 1)[0]
            # A row that is already unique needs no further key.
            is_repeated = np.bincount(groups)[groups] > 1
            indices, groups = indices[is_repeated], groups[is_repeated]
        is_duplicate = np.zeros(len(self.table), bool)
        is_duplicate[indices] = pd.Index(groups).duplicated(keep="last")
        self.drop_rows(is_duplicate, reason, faulty=False)

    def check_any_retained(self) -> None:
        if self.retained_mask.any():
            return
        if not self._dropped:
            raise DaypartError("it has headings but no rows.")
        indices, reason, _ = max(self._dropped, key=lambda group: (group[2], len(group[0])))
        row = int(indices[0])
        raise DaypartError(
            f"no row can be used. In {self.table.format_location(row)}, {reason}: "
            f"{join_cells(self.table.get_row(row))}"
        )

    def iter_dropped_groups(self) -> Iterator[tuple[NDArray[np.intp], str, bool]]:
        """Yield the row indices, the reason and the `faulty` flag of each call to `drop_rows`."""
        return iter(self._dropped)

    def list_skipped_rows(self) -> tuple[SkippedRow, ...]:
        dropped = sorted(
            (int(index), group_reason, group_faulty)
            for indices, group_reason, group_faulty in self._dropped
            for index in indices
        )
        return self.table.skipped_rows + tuple(
            SkippedRow(
                self.table.format_location(row), reason, join_cells(self.table.get_row(row)), faulty
            )
            for row, reason, faulty in dropped
        )
