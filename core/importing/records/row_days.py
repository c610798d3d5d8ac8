"""The date of each row of a list: from its date column, the headings above it, or its weekday."""

from pathlib import PurePath

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, FloatArray
from daypart.core.importing.detection.caption_dates import find_caption_year, find_date_caption
from daypart.core.importing.file_layout import AmbiguousLayoutError
from daypart.core.importing.formats.cells import Cell, CodeArray, EncodedColumn, quote_cell
from daypart.core.importing.parsers.dates import parse_date_components, parse_dates
from daypart.core.importing.records.column_reader import ColumnReader

_MAX_DATE_HEADING_CELLS = 3
_EPOCH_WEEKDAY = 3


def read_epoch_days(reader: ColumnReader, column: EncodedColumn) -> FloatArray:
    """Return each row's date as days since 1970-01-01, or NaN."""
    layout, table = reader.layout, reader.table
    year = find_caption_year(
        [*table.sheet_names, *(cell for sheet in table.captions for cell in sheet)]
    )
    try:
        days, notes = parse_dates(column.cells, layout.date_order, layout.week, year)
    except AmbiguousLayoutError as error:
        raise reader.add_error_location(error, column) from None
    reader.notes += [note for note in notes if note not in reader.notes]
    dates = np.array(days, "datetime64[D]")
    return column.expand_to_rows(np.where(np.isnat(dates), np.nan, dates.astype(np.int64)))


def forward_fill(codes: NDArray[np.integer]) -> NDArray[np.integer]:
    """Replace each 0 in `codes` with the last non-zero value before it."""
    return codes[np.maximum.accumulate(np.where(codes != 0, np.arange(len(codes)), 0))]


def read_row_days(reader: ColumnReader, is_untimed: BoolArray, file_name: str) -> FloatArray:
    """Return epoch days from the date column.

    If it is sparse or holds weekdays, use the last date, date heading or caption above each row.
    Date headings are removed from the retained rows of `reader`.
    """
    table, column = reader.table, reader.get_column("date")
    weekdays = _parse_weekdays(column)
    is_dated = column.non_empty_mask & (weekdays == 0)
    if is_dated[~is_untimed].mean() > 0.75:
        return read_epoch_days(reader, column)
    codes = np.zeros(len(table), np.int32)
    if reader.has_role("date"):
        date_codes = table.codes[:, table.headings.index(reader.get_headings("date")[0])]
        codes = np.where(is_dated & ~is_untimed, date_codes, codes)
    _read_day_headings(reader, is_untimed, codes, weekdays)
    _read_sheet_captions(reader, is_untimed, codes, weekdays, file_name)
    # A date ends the run of the weekday above it.
    weekdays = forward_fill(np.where((weekdays == 0) & (codes != 0), -1, weekdays))
    days = read_epoch_days(reader, table.dictionary.build_column(forward_fill(codes)))
    if np.isnan(days[~is_untimed]).all():
        subject = "weekdays but no dates" if (weekdays > 0).any() else "no dates"
        raise AmbiguousLayoutError(
            f"it gives {subject}. Choose the date column, or give the first day.", "week"
        )
    return _apply_weekdays(reader, days, np.where(is_untimed, 0, weekdays))


def _parse_weekdays(column: EncodedColumn) -> NDArray[np.integer]:
    """Return per row 1 to 7 for a cell that holds only a weekday, from Monday, and else 0."""
    return column.expand_to_rows(
        [
            day.weekday + 1 if day and day.numbers is None and day.weekday is not None else 0
            for day in parse_date_components(column.cells)
        ]
    )


def _read_day_headings(
    reader: ColumnReader, is_untimed: BoolArray, codes: CodeArray, weekdays: NDArray[np.integer]
) -> None:
    """Write the date or weekday of each heading row into `codes` or `weekdays`."""
    table = reader.table
    is_sparse = np.count_nonzero(table.codes, axis=1) <= _MAX_DATE_HEADING_CELLS
    rows = np.flatnonzero(is_untimed & reader.retained_mask & is_sparse)
    captions = [
        find_date_caption([cell for cell in table.get_row(row) if cell != ""])
        for row in rows.tolist()
    ]
    caption_codes = table.dictionary.encode_values(captions)
    weekdays[rows] = _parse_weekdays(table.dictionary.build_column(caption_codes))
    codes[rows] = np.where(weekdays[rows] == 0, caption_codes, 0)
    reader.retained_mask[rows[caption_codes != 0]] = False


def _read_sheet_captions(
    reader: ColumnReader,
    is_untimed: BoolArray,
    codes: CodeArray,
    weekdays: NDArray[np.integer],
    file_name: str,
) -> None:
    """Date the first row of each sheet that has no date by then, from its name or its captions."""
    table = reader.table
    for sheet, first_row in zip(*np.unique(table.sheet_indices, return_index=True), strict=True):
        timed_rows = np.flatnonzero((table.sheet_indices == sheet) & ~is_untimed)
        if not len(timed_rows) or codes[first_row : timed_rows[0] + 1].any():
            continue
        captions = [table.sheet_names[sheet], *table.captions[sheet]]
        caption_weekdays = _parse_weekdays(EncodedColumn(np.arange(len(captions)), captions))
        if not weekdays[first_row : timed_rows[0] + 1].any():
            weekdays[first_row] = next(filter(None, caption_weekdays.tolist()), 0)
        has_weekdays = bool(weekdays[first_row : timed_rows[0] + 1].any())
        caption = find_date_caption(
            [cell for cell, weekday in zip(captions, caption_weekdays, strict=True) if not weekday]
        )
        if has_weekdays and reader.layout.week and not caption:
            caption = reader.layout.week.isoformat()
        elif not caption and (has_weekdays or len(table.sheet_names) == 1):
            caption = _get_fallback_date(reader, file_name, has_weekdays=has_weekdays)
        # The placeholder "-" parses as no date, and stops the forward fill from the previous sheet.
        codes[first_row] = table.dictionary.encode_values([caption or "-"])[0]


def _get_fallback_date(reader: ColumnReader, file_name: str, *, has_weekdays: bool) -> Cell:
    """Return `layout.week`, or the date in `file_name`, for a file without dates."""
    if reader.has_role("date") and not has_weekdays:
        return ""
    if reader.layout.week:
        return reader.layout.week.isoformat()
    note = f"The date was taken from the file's name, {quote_cell(PurePath(file_name).stem)}."
    if (caption := find_date_caption([PurePath(file_name).stem])) and note not in reader.notes:
        reader.notes.append(note)
    return caption


def _apply_weekdays(
    reader: ColumnReader,
    days: FloatArray,
    weekdays: NDArray[np.integer],
) -> FloatArray:
    """Move rows to their weekday, where one date stands for a week of several."""
    has_weekday = (weekdays > 0) & np.isfinite(days)
    if not has_weekday.any():
        return days
    frame = pd.DataFrame({"day": days, "weekday": weekdays})[has_weekday]
    is_week = frame.groupby("day")["weekday"].transform("nunique") > 1
    first_days = days - (days + _EPOCH_WEEKDAY - (frame["weekday"].iloc[0] - 1)) % 7
    if week := reader.layout.week:
        is_given = days == np.datetime64(week, "D").astype(np.int64)
        first_days, is_week = np.where(is_given, days, first_days), is_week | is_given[has_weekday]
    is_moved = np.zeros(len(days), bool)
    is_moved[has_weekday] = is_week
    return np.where(is_moved, first_days + (weekdays - 1 - first_days - _EPOCH_WEEKDAY) % 7, days)
