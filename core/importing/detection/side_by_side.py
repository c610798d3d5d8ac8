"""Detection of lists that stand side by side in a sheet, or under one another with names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from daypart.core.importing import size_limits
from daypart.core.importing.detection.grid_time_axis import read_time_axis
from daypart.core.importing.formats.cells import Cell, RawSheet, format_cell
from daypart.core.importing.parsers.dates import parse_date_components
from daypart.core.importing.parsers.numbers import is_number
from daypart.core.importing.parsers.times import looks_like_time, parse_times, split_leading_time

_MAX_BLOCKS = 100


def split_sheets(sheets: Sequence[RawSheet]) -> list[RawSheet] | None:
    """Return a sheet per list found in `sheets`, or None if there is nothing to split.

    Sheets with no times of day are omitted.
    """
    parts, is_split = [], False
    for sheet in sheets:
        if len(sheet.codes) > size_limits.MAX_GRID_ROWS:
            return None
        separated = _separate_leading_times(sheet)
        bands = _split_into_bands(separated)
        if len(bands) < 2 and separated is sheet:
            bands = _split_into_blocks(sheet) or bands
        is_split |= len(bands) > 1 or (bool(bands) and separated is not sheet)
        parts += bands
    return parts if is_split else None


def _separate_leading_times(sheet: RawSheet) -> RawSheet:
    """Split each column of cells such as `20:00 News` into a time column and a title column."""
    codes = sheet.codes.copy()
    cells = sheet.dictionary.build_column(codes.ravel())
    splits = [split_leading_time(cell) for cell in cells.cells]
    index = cells.index.reshape(codes.shape)
    for (row, left), (_, right) in sheet.merged_ranges:
        if row < codes.shape[0] and left < codes.shape[1] and splits[index[row, left]]:
            index[row, left : right + 1] = index[row, left]
    is_timed = np.array([split is not None for split in splits])[index]
    timed_counts = is_timed.sum(axis=0)
    is_split_column = (timed_counts > 1) & (3 * timed_counts > np.count_nonzero(codes, axis=0))
    if not is_split_column.any():
        return sheet
    pairs = [split or (cell, "") for cell, split in zip(cells.cells, splits, strict=True)]
    time_codes, title_codes = (
        sheet.dictionary.encode_values(texts)[index] for texts in zip(*pairs, strict=True)
    )
    source_columns = np.repeat(np.arange(codes.shape[1]), is_split_column + 1)
    time_columns = np.searchsorted(source_columns, np.flatnonzero(is_split_column))
    codes = codes[:, source_columns]
    codes[:, time_columns] = time_codes[:, is_split_column]
    codes[:, time_columns + 1] = title_codes[:, is_split_column]
    return replace(sheet, codes=codes, merged_ranges=(), source_columns=source_columns)


def _split_into_bands(sheet: RawSheet) -> list[RawSheet]:
    """Return a sheet for each group of time columns that is followed by text."""
    height, width = sheet.codes.shape
    is_time_column = [_is_time_column(sheet, column) for column in range(width)]
    time_columns = []
    for column in range(width - 1):
        if is_time_column[column] and not is_time_column[column + 1]:
            last = next((c for c in range(column + 1, width) if is_time_column[c]), width)
            if any(_is_text_column(sheet, c) for c in range(column + 1, last)):
                time_columns.append(column)
    if not time_columns:
        return []
    first_times = sheet.dictionary.build_column(sheet.codes[:, time_columns].ravel())
    is_time = first_times.expand_to_rows(np.isfinite(parse_times(first_times.cells).seconds))
    top = int(is_time.argmax()) // len(time_columns)
    header_row = _find_header_row(sheet, time_columns, top)
    lead = _count_leading_columns(sheet, time_columns, header_row, is_time_column)
    gaps = np.diff(time_columns).tolist()
    band_widths = [*gaps, max(gaps, default=width)]
    if header_row is None and len(time_columns) > 1:
        band_widths = [min(gaps)] * len(time_columns)
    source_columns = np.arange(width) if sheet.source_columns is None else sheet.source_columns
    captions = tuple(cell for row in range(top) for cell in sheet.get_row(row) if cell != "")
    bands = [
        RawSheet(
            sheet.name,
            sheet.codes[:height, column - lead : column - lead + band_width],
            sheet.dictionary,
            source_columns=source_columns[column - lead : column - lead + band_width],
            header_rows=() if header_row is None else (header_row,),
            shared_captions=captions,
        )
        for column, band_width in zip(time_columns, band_widths, strict=True)
    ]
    return _label_bands(bands, top if header_row is None else header_row)


def _split_into_blocks(sheet: RawSheet) -> list[RawSheet]:
    """Return a sheet for each list that stands under a row with only a name, if there are two."""
    rows = np.flatnonzero(np.count_nonzero(sheet.codes, axis=1) == 1).tolist()
    names = [format_cell(next(filter(None, sheet.get_row(row)), "")) for row in rows]
    name_by_row = {
        row: name
        for row, name, day in zip(rows, names, parse_date_components(names), strict=True)
        if not (day or looks_like_time(name))
    }
    blocks = []
    for top, bottom in pairwise([*name_by_row, len(sheet.codes)]):
        if np.count_nonzero(sheet.codes[top + 1 : bottom].any(axis=1)) > 2:
            codes = np.zeros_like(sheet.codes[:bottom])
            codes[top + 1 :] = sheet.codes[top + 1 : bottom]
            blocks.append(replace(sheet, codes=codes, label=name_by_row[top], field_counts=None))
    return blocks if 1 < len(blocks) <= _MAX_BLOCKS else []


def _is_time_column(sheet: RawSheet, column: int) -> bool:
    codes = sheet.codes[:, column]
    cells = sheet.dictionary.build_column(codes[codes != 0])
    is_time = cells.expand_to_rows(np.isfinite(parse_times(cells.cells).seconds))
    is_explicit = any(looks_like_time(cell) for cell in cells.cells)
    if not is_time.any() or (not is_explicit and _is_date_column(sheet, column)):
        return False
    top = int(np.flatnonzero(codes)[is_time.argmax()])
    axis = read_time_axis(sheet, column, top, len(codes))
    if axis is None:
        return False
    # Episode numbers and lengths can rise too, but they do not span hours of the day.
    return is_explicit or bool(np.nanmax(axis.label_seconds) > 12 * 3600)


def _is_text_column(sheet: RawSheet, column: int) -> bool:
    cells = sheet.dictionary.build_column(sheet.codes[:, column])
    is_text = cells.map_cells(lambda cell: cell != "" and not is_number(cell), bool)
    return bool(is_text.sum() > max(1, cells.non_empty_mask.sum() / 2))


def _find_header_row(sheet: RawSheet, time_columns: list[int], top: int) -> int | None:
    """Return the nearest row above `top` in which most lists have the same two headings."""
    for row in range(top - 1, -1, -1):
        pairs = Counter(tuple(sheet.codes[row, column : column + 2]) for column in time_columns)
        pair, count = pairs.most_common(1)[0]
        if all(pair) and 2 * count > len(time_columns):
            return row
    return None


def _count_leading_columns(
    sheet: RawSheet, time_columns: list[int], header_row: int | None, is_time_column: list[bool]
) -> int:
    """Return the number of columns that belong to each list on the left of its last time column."""
    max_lead = min([time_columns[0], *(np.diff(time_columns) - 2).tolist()])
    if len(time_columns) == 1:
        return int(max_lead)
    for lead in range(max_lead):
        columns = [column - lead - 1 for column in time_columns]
        if header_row is not None:
            codes = sheet.codes[header_row, columns]
            is_shared = bool(codes.all() and (codes == codes[0]).all())
        else:
            is_shared = all(is_time_column[c] or _is_date_column(sheet, c) for c in columns)
        if not is_shared:
            return lead
    return int(max_lead)


def _is_date_column(sheet: RawSheet, column: int) -> bool:
    cells = [cell for cell in sheet.dictionary.build_column(sheet.codes[:, column]).cells if cell]
    return 2 * sum(day is not None for day in parse_date_components(cells)) > len(cells) > 0


def _label_bands(bands: list[RawSheet], top: int) -> list[RawSheet]:
    """Label `bands` with the nearest row above `top` that gives each its own name, not a day."""
    for row in range(top - 1, -1, -1) if len(bands) > 1 else ():
        names: list[Cell] = [next(filter(None, band.get_row(row)), "") for band in bands]
        if all(names) and len(set(names)) > 1 and not all(parse_date_components(names)):
            return [
                replace(band, label=format_cell(name))
                for band, name in zip(bands, names, strict=True)
            ]
    return bands
