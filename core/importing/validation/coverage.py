"""Checks that every cell that looks like a time, a title or a day is accounted for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.importing.formats.cells import format_cell, format_column_letter, quote_cell
from daypart.core.importing.parsers.dates import DateComponents, parse_date_components
from daypart.core.importing.parsers.times import parse_times
from daypart.core.importing.validation.check_failure import CheckFailure
from daypart.core.importing.validation.sheet_sample import CellType, SheetSample

_MIN_UNREAD_ROWS = 4
_MAX_UNREAD_FRACTION = 0.02
_MIN_COPY_FRACTION, _MIN_TEMPLATE_FRACTION = 0.8, 0.5
_DAY_SEARCH_ROWS = 60


@dataclass(frozen=True, eq=False)
class ReadContent:
    """What a reading took from the whole file."""

    record_count: int
    title_codes: IntArray
    days: pd.DatetimeIndex
    """The distinct calendar days of the starts."""

    def has_day(self, day: DateComponents) -> bool:
        if day.numbers is None:
            return day.weekday in self.days.day_of_week
        month_days = self.days.month * 100 + self.days.day
        first, second = day.numbers
        return first * 100 + second in month_days or (
            not day.is_order_known and second * 100 + first in month_days
        )


def check_unread_records(
    samples: Sequence[SheetSample], content: ReadContent
) -> Iterator[CheckFailure]:
    """Yield a failure per sheet with unused cells that look like airings."""
    for sample in samples:
        is_unread = _find_unread_records(sample)
        row_mask = np.asarray(is_unread.any(axis=1))
        count = round(int(is_unread.sum()) * sample.unused_row_weight)
        is_sheet_read = bool(sample.role_codes.any())
        if is_sheet_read:
            is_significant = count >= _MIN_UNREAD_ROWS and (
                count > _MAX_UNREAD_FRACTION * content.record_count
                or _has_run(sample.row_indices[row_mask], _MIN_UNREAD_ROWS)
            )
        else:
            is_significant = count > 1 and not _is_copy(sample, content)
        if is_significant:
            index = int(row_mask.argmax())
            cells = sample.sheet.get_row(int(sample.row_indices[index]))[
                is_unread[index].argmax() :
            ]
            excerpt = " | ".join(format_cell(cell) for cell in cells if cell != "")
            yield CheckFailure(
                f"{count:,} entries that look like programmes would be "
                f"left out, the first in {sample.format_location(index)}: {quote_cell(excerpt)}.",
                count / (count + content.record_count),
                check="rows",
                sheet_name="" if is_sheet_read else sample.sheet.name,
            )


def check_unread_tables(samples: Sequence[SheetSample]) -> Iterator[CheckFailure]:
    """Yield a failure per unread sheet that has the heading of a title column that was read."""
    heading_codes = [
        sample.codes[max(int(is_title.argmax()) - 1, 0), column]
        for sample in samples
        for column, is_title in enumerate(sample.match_role("title").T)
        if is_title.any() and not is_title[0]
    ]
    for sample in samples:
        has_heading = np.isin(sample.codes[:10], [code for code in heading_codes if code]).any()
        if has_heading and not sample.role_codes.any() and len(sample.codes) > 1:
            yield CheckFailure(
                f"the sheet “{sample.sheet.name}” lists titles too, but under other headings, and "
                "would be left out.",
                0.3,
                check="rows",
                sheet_name=sample.sheet.name,
            )


def check_day_headings(
    samples: Sequence[SheetSample], content: ReadContent
) -> Iterator[CheckFailure]:
    """Yield a failure per sheet with a day heading for which no airing was read."""
    for sample in samples:
        if not sample.record_mask.any():
            continue
        is_heading = sample.match_type(CellType.DAY) & ~sample.record_mask[:, None]
        is_text = sample.match_type(CellType.TEXT, CellType.TIMED_TEXT)
        is_across = is_heading.sum(axis=1) > 2
        is_between_records = (
            np.logical_or.accumulate(sample.record_mask)
            & np.append(sample.record_mask[1:], False)
            & (is_heading.sum(axis=1) == 1)
            & ~sample.match_role("date").any(axis=1)
        )
        lost = [
            (index, column)
            for index, column in np.argwhere(is_heading).tolist()
            if (
                is_between_records[index]
                or (
                    is_across[index]
                    and is_text[index + 1 : index + _DAY_SEARCH_ROWS, column : column + 3].sum() > 1
                    and not sample.match_role("title")[
                        index : index + _DAY_SEARCH_ROWS, column : column + 2
                    ].any()
                )
            )
            and not content.has_day(sample.days_by_code[sample.codes[index, column]])
        ]
        if lost:
            yield CheckFailure(
                f"nothing would be read for {quote_cell(sample.get_cell(*lost[0]))}, which heads a "
                f"day in {sample.format_location(lost[0][0])}.",
                len(lost) / (len(lost) + len(content.days)),
                check="days",
            )


def check_day_columns(
    sample: SheetSample, row_indices: IntArray, days: IntArray
) -> Iterator[CheckFailure]:
    """Yield a failure if an unused column groups the records into days better than `days` do.

    `row_indices` and `days` give the sheet row and the broadcast day of each record.
    """
    is_sampled = np.isin(row_indices, sample.row_indices)
    indices, days = np.searchsorted(sample.row_indices, row_indices[is_sampled]), days[is_sampled]
    is_day = sample.match_type(CellType.DAY)[indices] & (sample.role_codes[indices] == 0)
    if len(indices) < 6:
        return
    for column in np.flatnonzero(is_day.mean(axis=0) > 0.9).tolist():
        codes = sample.codes[indices, column]
        run_count, distinct_count = _count_runs(codes), len(np.unique(codes))
        is_grouped = distinct_count > 1 and 2 * run_count <= len(codes)
        if is_grouped and (
            2 * len(np.unique(days)) <= distinct_count or _count_runs(days) > 0.7 * len(days)
        ):
            yield CheckFailure(
                f"the days in column {format_column_letter(column)}, such as "
                f"{quote_cell(sample.get_cell(int(indices[0]), column))}, would not be used.",
                0.8,
                role="date",
            )


def _find_unread_records(sample: SheetSample) -> BoolArray:
    """Mask one cell of each apparent airing that the reading did not use."""
    is_time, is_text = sample.match_type(CellType.TIME), sample.match_type(CellType.TEXT)
    is_start, is_title = sample.match_role("start"), sample.match_role("title")
    start_columns, title_columns = is_start.any(axis=0), is_title.any(axis=0)
    is_free_row = ~sample.record_mask[:, None]
    has_text_beside = np.pad((is_text | is_title)[:, 1:], ((0, 0), (0, 1)))
    # An end or another time zone may stand between a start and its title.
    has_text_beside[:, :-1] |= is_time[:, 1:] & has_text_beside[:, 1:]
    is_unread = is_time & is_free_row & is_text.any(axis=1, keepdims=True)
    is_unread &= np.cumsum(is_unread, axis=1) == 1
    if not sample.role_codes.any() and is_text.sum() >= is_time.sum():
        # The times of a grid may run across a row of their own.
        is_unread |= is_time & (is_time.sum(axis=1, keepdims=True) >= _MIN_UNREAD_ROWS)
    is_unread |= sample.match_type(CellType.TIMED_TEXT) & (is_free_row | ~title_columns)
    if title_columns.sum() > 1:
        is_unread |= is_time & start_columns & has_text_beside
    has_title_text = (is_text & title_columns).any(axis=1, keepdims=True)
    is_number = (sample.codes != 0) & sample.match_type(CellType.OTHER) & (sample.role_codes == 0)
    is_unread |= is_number & start_columns & is_free_row & has_title_text
    for column in np.flatnonzero(~start_columns & ((is_time & has_text_beside).sum(axis=0) > 1)):
        if _is_second_list(sample, int(column), is_start, is_text | is_title):
            is_unread[:, column] |= is_time[:, column] & has_text_beside[:, column]
    if title_columns.sum() > start_columns.sum():
        # In a grid, a column of the same titles that was not used is a lost day.
        is_known_title = is_text & np.isin(sample.codes, sample.codes[is_title])
        is_lost_day = ~title_columns & (2 * is_known_title.sum(axis=0) > is_text.sum(axis=0))
        is_unread |= is_known_title & is_lost_day
    return is_unread


def _is_second_list(
    sample: SheetSample, column: int, is_start: BoolArray, is_any_text: BoolArray
) -> bool:
    """Return whether the times in `column` start a list of their own, beside a used one.

    They do not if they are lengths, ends, or the same starts in another time zone.
    """
    start_columns = np.flatnonzero(is_start.any(axis=0))
    if not len(start_columns):
        return False
    start_column = int(start_columns[np.abs(start_columns - column).argmin()])
    text_counts = is_any_text[
        is_start[:, start_column], slice(*sorted((start_column, column)))
    ].sum(axis=0)
    if not (2 * text_counts > is_start[:, start_column].sum()).any():
        return False
    rows = np.flatnonzero(
        is_start[:, start_column] & (sample.cell_types[:, column] == CellType.TIME)
    )
    if len(rows) < 2:
        return False
    top = max(int(rows[0]) - 1, 0)
    if rows[0] and sample.codes[top, column] == sample.codes[top, start_column] != 0:
        return True
    starts, times = (
        parse_times([sample.get_cell(row, index) for row in rows.tolist()]).seconds // 60 % 1440
        for index in (start_column, column)
    )
    offsets = (times - starts) % 1440
    is_shifted = offsets[0] != 0 and (offsets == offsets[0]).mean() > 0.8
    is_end = (np.abs(times[:-1] - starts[1:]) <= 10).mean() > 0.7
    return bool((np.diff(times) > 0).mean() > 0.7 and not is_shifted and not is_end)


def _is_copy(sample: SheetSample, content: ReadContent) -> bool:
    """Return whether an unread sheet only repeats titles and days that were read elsewhere."""
    has_timing = sample.match_type(CellType.TIME, CellType.TIMED_TEXT, CellType.DAY).any(axis=1)
    row_mask = has_timing & sample.match_type(CellType.TEXT, CellType.TIMED_TEXT).any(axis=1)
    if not row_mask.any():
        return False
    has_known_title = np.isin(sample.codes[row_mask], content.title_codes).any(axis=1)
    named_days = parse_date_components([sample.sheet.name])
    days = [*sample.days_by_code.values(), *filter(None, named_days)]
    # A sheet of weekdays alone is a template, which names strands where others name programmes.
    is_template = bool(days) and not any(day.numbers for day in days)
    min_fraction = _MIN_TEMPLATE_FRACTION if is_template else _MIN_COPY_FRACTION
    return bool(has_known_title.mean() >= min_fraction) and all(map(content.has_day, days))


def _count_runs(values: IntArray) -> int:
    return int(np.count_nonzero(np.diff(values))) + 1


def _has_run(indices: IntArray, length: int) -> bool:
    """Return whether the sorted `indices` include `length` consecutive integers."""
    return bool(
        (indices[length - 1 :] - indices[: max(len(indices) - length + 1, 0)] < length).any()
    )
