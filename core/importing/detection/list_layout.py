"""Detection of list layouts (one row per record): finds the header rows and concatenates matching
sheets.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from daypart.core.importing import size_limits
from daypart.core.importing.detection.raw_table import (
    CellOrigin,
    RawTable,
    RowIndexArray,
    SkippedRow,
    deduplicate_headings,
    describe_skipped_sheet,
    format_sheet_location,
    join_cells,
)
from daypart.core.importing.formats.cells import Cell, RawSheet, format_cell, format_column_letter
from daypart.core.importing.parsers.header_synonyms import (
    WEAK_MATCH,
    match_header_roles,
    normalise_header,
)
from daypart.core.importing.parsers.numbers import is_number
from daypart.core.importing.parsers.times import compute_time_fraction, looks_like_time

_HEADER_SEARCH_ROWS = 40
_NUMERIC_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d")


@dataclass(frozen=True, eq=False)
class _SheetTable:
    sheet: RawSheet
    header_rows: tuple[int, ...]
    """Indices of the header rows: none, one or two."""
    headings: dict[str, int]
    body_rows: RowIndexArray
    roles: frozenset[str]


def read_list(sheets: Sequence[RawSheet], header_row: int | None) -> RawTable:
    """Return the largest table, concatenated with every sheet that shares most of its headings."""
    tables = [_build_sheet_table(sheet, header_row) for sheet in sheets]
    main_table = max(tables, key=_get_priority)
    main_headings = {normalise_header(heading): heading for heading in main_table.headings}
    merged_tables = [
        table for table in tables if table is main_table or _has_similar_headings(table, main_table)
    ]
    columns = [
        {
            (
                heading
                if heading in main_table.headings
                else main_headings.get(normalise_header(heading), heading)
            ): index
            for heading, index in table.headings.items()
        }
        for table in merged_tables
    ]
    headings = tuple(
        dict.fromkeys([*main_table.headings, *(name for table in columns for name in table)])
    )
    # The table is written and read column by column.
    codes = np.zeros(
        (sum(len(table.body_rows) for table in merged_tables), len(headings)), np.int32, "F"
    )
    skipped_rows: list[SkippedRow] = []
    source_columns = np.full((len(merged_tables), len(headings)), -1, np.int16)
    row_offset = 0
    for position, (table, indices) in enumerate(zip(merged_tables, columns, strict=True)):
        sources = table.sheet.source_columns
        for heading, index in indices.items():
            source_columns[position, headings.index(heading)] = (
                index if sources is None else sources[index]
            )
            codes[row_offset : row_offset + len(table.body_rows), headings.index(heading)] = (
                table.sheet.codes[table.body_rows, index]
            )
        row_offset += len(table.body_rows)
        skipped_rows += _list_non_record_rows(
            table, table.sheet.name if len(merged_tables) > 1 else ""
        )
    skipped_rows += [
        describe_skipped_sheet(other_table.sheet, "a sheet with other columns")
        for other_table in tables
        if other_table not in merged_tables
    ]
    sheet_indices = np.repeat(
        np.arange(len(merged_tables)), [len(table.body_rows) for table in merged_tables]
    )
    sheet_rows = np.concatenate([table.body_rows for table in merged_tables])
    return RawTable(
        headings,
        codes,
        main_table.sheet.dictionary,
        sheet_indices,
        sheet_rows + 1,
        tuple(table.sheet.name for table in merged_tables),
        tuple(map(_get_captions, merged_tables)),
        main_table.header_rows[0] + 1 if main_table.header_rows else 0,
        _find_overlong_rows(main_table),
        skipped_rows=tuple(dict.fromkeys(skipped_rows)),
        origins=tuple(
            CellOrigin(heading, sheet_rows, source_columns[:, index].take(sheet_indices))
            for index, heading in enumerate(headings)
        ),
        sheet_labels=tuple(table.sheet.label or table.sheet.name for table in merged_tables),
    )


def list_main_headings(sheets: Sequence[RawSheet]) -> list[str]:
    """Return the headings of the sheet that `read_list` would take as the main one."""
    heads = [replace(sheet, codes=sheet.codes[: size_limits.MAX_GRID_ROWS]) for sheet in sheets]
    return list(max((_build_sheet_table(head, None) for head in heads), key=_get_priority).headings)


def find_heading_roles(cells: Sequence[Cell]) -> frozenset[str]:
    """Return the roles that `cells` match when read as headings, ignoring weak matches."""
    short_texts = [cell for cell in cells if isinstance(cell, str) and 0 < len(cell) < 100]
    best_matches = [
        matches[0] for cell in short_texts if (matches := match_header_roles(format_cell(cell)))
    ]
    return frozenset(
        role for role, match_level in best_matches if match_level < WEAK_MATCH and role != "other"
    )


def _get_priority(table: _SheetTable) -> tuple[bool, bool, bool, int]:
    """Rank a listing above an index of titles, whose only times are headed as lengths."""
    head = table.sheet.codes[table.body_rows[:_HEADER_SEARCH_ROWS]]
    has_times = "minutes" not in table.roles and any(
        compute_time_fraction(table.sheet.dictionary.build_column(codes[codes != 0]).cells) > 0.5
        for codes in head.T[:_HEADER_SEARCH_ROWS]
    )
    return {"title", "start"} <= table.roles, has_times, len(table.roles) > 1, len(table.body_rows)


def _has_similar_headings(table: _SheetTable, main_table: _SheetTable) -> bool:
    headings = set(map(normalise_header, table.headings))
    main_headings = set(map(normalise_header, main_table.headings))
    return (
        len(headings & main_headings) >= 0.6 * len(main_headings)
        and main_table.roles & {"start", "title"} <= table.roles
    )


def _build_sheet_table(sheet: RawSheet, header_row: int | None) -> _SheetTable:
    non_empty_rows = sheet.find_non_empty_rows()
    if sheet.header_rows is not None:
        header_rows = sheet.header_rows
    elif header_row is None:
        header_rows = _find_header(sheet, non_empty_rows[:_HEADER_SEARCH_ROWS].tolist())
    else:
        header_rows = (header_row - 1,) if 0 < header_row <= len(sheet.codes) else ()
    body_rows = non_empty_rows[non_empty_rows > header_rows[-1]] if header_rows else non_empty_rows
    for row in header_rows:
        filled_columns = np.flatnonzero(sheet.codes[row])
        if len(filled_columns) > 1:
            repeated_rows = body_rows
            for column in filled_columns[:3]:
                is_equal = sheet.codes[repeated_rows, column] == sheet.codes[row, column]
                repeated_rows = repeated_rows[is_equal]
            body_rows = np.delete(body_rows, body_rows.searchsorted(repeated_rows))
    names = _get_headings(sheet, header_rows)
    indices = [
        index for index, name in enumerate(names) if name or sheet.codes[body_rows, index].any()
    ]
    headings = deduplicate_headings(
        names[index] or f"Column {format_column_letter(index)}" for index in indices
    )
    return _SheetTable(
        sheet,
        header_rows,
        dict(zip(headings, indices, strict=True)),
        body_rows,
        find_heading_roles(names),
    )


def _find_header(sheet: RawSheet, rows: list[int]) -> tuple[int, ...]:
    """Return the indices of the most likely header rows.

    Caption rows are narrower and match fewer roles.
    """
    cells = {row: [cell for cell in sheet.get_row(row) if cell != ""] for row in rows}
    median_width = float(np.median([len(cells[row]) for row in rows[len(rows) // 2 :]]))
    scores: dict[int, int] = {}
    record_count = 0
    for row in rows:
        if not _is_textual_row(cells[row]):
            record_count += len(cells[row]) >= max(median_width, 3)
        elif record_count < 3 and len(cells[row]) >= min(2, median_width):
            role_count = len(find_heading_roles(cells[row]))
            if role_count > 1 or (not record_count and len(cells[row]) >= 0.6 * median_width):
                scores[row] = 2 * role_count + len(cells[row])
    if not scores:
        return ()
    best_row = max(scores, key=scores.__getitem__)
    for top in (best_row, best_row - 1):
        upper, lower = cells.get(top, []), cells.get(top + 1, [])
        below = next((cells[row] for row in rows if row > top + 1), [])
        if len(upper) > 1 and len(lower) > 1 and _is_textual_row(upper) and _is_textual_row(lower):
            is_upper_only = (sheet.codes[top] != 0) & (sheet.codes[top + 1] == 0)
            is_lower_only = (sheet.codes[top] == 0) & (sheet.codes[top + 1] != 0)
            is_two_tier = (
                is_upper_only.any() and is_lower_only.any() and len(find_heading_roles(upper)) > 1
            )
            if is_two_tier and below and not _is_textual_row(below):
                return top, top + 1
    return (best_row,)


def _is_textual_row(cells: Sequence[Cell]) -> bool:
    has_date_or_time = any(
        looks_like_time(cell) or _NUMERIC_DATE.search(format_cell(cell)) for cell in cells
    )
    return not has_date_or_time and 3 * sum(map(is_number, cells)) < len(cells)


def _get_headings(sheet: RawSheet, header_rows: tuple[int, ...]) -> list[str]:
    """Return one heading per column.

    In a two-row header, an upper cell prefixes every lower cell up to the next upper cell.
    """
    if not header_rows:
        return [""] * sheet.codes.shape[1]
    if len(header_rows) == 1:
        return [format_cell(cell) for cell in sheet.get_row(header_rows[0])]
    names, group_heading = [], ""
    for upper, lower in zip(
        *(map(format_cell, sheet.get_row(row)) for row in header_rows), strict=True
    ):
        group_heading = upper or group_heading
        names.append(f"{group_heading} {lower}".strip() if lower else upper)
    return names


def _find_rows_above_header(table: _SheetTable) -> list[int]:
    return np.flatnonzero(
        table.sheet.codes[: min(table.header_rows, default=0)].any(axis=1)
    ).tolist()


def _get_captions(table: _SheetTable) -> tuple[Cell, ...]:
    return (
        tuple(
            cell
            for row in _find_rows_above_header(table)[::-1]
            for cell in table.sheet.get_row(row)
            if cell != ""
        )
        + table.sheet.shared_captions
    )


def _list_non_record_rows(table: _SheetTable, sheet_name: str) -> list[SkippedRow]:
    skipped = np.setdiff1d(
        table.sheet.find_non_empty_rows(), np.append(table.body_rows, table.header_rows), True
    )
    return [
        SkippedRow(
            format_sheet_location(sheet_name, f"row {row + 1}"),
            "above the headings" if row < table.header_rows[0] else "the headings again",
            join_cells(table.sheet.get_row(row)),
            faulty=False,
        )
        for row in skipped.tolist()
    ]


def _find_overlong_rows(table: _SheetTable) -> RowIndexArray:
    """Return the body rows with more fields than the header, due to an unquoted separator."""
    if table.sheet.field_counts is None or not table.header_rows:
        return np.zeros(0, np.intp)
    width = int(table.sheet.field_counts[list(table.header_rows)].max())
    return np.flatnonzero(table.sheet.codes[table.body_rows, width:].any(axis=1))
