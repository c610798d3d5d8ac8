"""Start and end timestamps of rows, derived from their dates, their times and their order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.importing.formats.cells import Cell, EncodedColumn
from daypart.core.importing.parsers.dates import parse_date_components
from daypart.core.importing.parsers.times import SECONDS_PER_DAY, SECONDS_PER_HOUR, parse_times
from daypart.core.importing.records.column_reader import ColumnReader
from daypart.core.importing.records.day_rollover import infer_day_offsets
from daypart.core.importing.records.row_days import read_epoch_days, read_row_days
from daypart.core.importing.records.stray_dates import resolve_stray_dates
from daypart.core.importing.records.zone_conversion import convert_to_local
from daypart.core.schedule.clock import BroadcastClock

_VALID_DAY_RANGE = np.array(["1950-01-01", "2100-01-01"], "datetime64[D]").astype(np.int64)


@dataclass(frozen=True, eq=False)
class RowTimestamps:
    """Local wall-clock seconds since 1970-01-01. NaN where unknown."""

    starts: FloatArray
    ends: FloatArray


@dataclass(frozen=True, eq=False)
class _TimeColumn:
    """A parsed time column, with one entry per row."""

    days: FloatArray
    seconds: FloatArray
    ends: FloatArray
    offsets: FloatArray


def read_timestamps(
    reader: ColumnReader, stream_ids: IntArray, clock: BroadcastClock | None, file_name: str
) -> RowTimestamps:
    """Return each row's start and end.

    Rows without a valid date or start time are dropped from `reader`.
    """
    start = _read_time_column(reader, "start")
    is_untimed = np.isnan(start.seconds)
    reader.drop_totals(is_untimed)
    has_inline_date = np.isfinite(start.days)
    days = start.days
    if not has_inline_date[~is_untimed].all() or is_untimed.all():
        days = np.where(
            has_inline_date,
            days,
            read_row_days(reader, is_untimed, file_name) if not is_untimed.all() else days,
        )
    is_single_cell = np.count_nonzero(reader.table.codes, axis=1) == 1
    reader.drop_rows(is_untimed & is_single_cell, "a heading or a remark", faulty=False)
    reader.drop_unreadable("start", is_untimed)
    reader.drop_unreadable("date", np.isnan(days))
    reader.drop_rows(
        ~((days >= _VALID_DAY_RANGE[0]) & (days < _VALID_DAY_RANGE[1])),
        "its date is not between 1950 and 2099",
    )
    days = np.where(reader.retained_mask, days, np.nan)
    if reader.layout.kind in ("history", "schedule") and not (
        reader.layout.every_row or reader.table.record_label != "row"
    ):
        days = resolve_stray_dates(reader, days, stream_ids)
    days = days + _compute_day_offsets(
        reader, stream_ids, days, start.seconds, reader.retained_mask & ~has_inline_date, clock
    )
    starts = days * SECONDS_PER_DAY + start.seconds
    end = _read_time_column(reader, "end")
    end_seconds = np.where(np.isnan(end.seconds), start.ends, end.seconds)
    ends = np.where(
        np.isnan(end.days),
        starts + (end_seconds - start.seconds) % SECONDS_PER_DAY,
        end.days * SECONDS_PER_DAY + end_seconds,
    )
    if np.isfinite(start.offsets).any():
        if clock is None or reader.layout.local_times:
            reader.notes.append("Times were taken as written, whatever their offsets from UTC.")
        else:
            reader.notes.append(
                f"Times with an offset from UTC were turned into {clock.zone} time."
            )
            end_offsets = np.where(np.isnan(end.offsets), start.offsets, end.offsets)
            local = convert_to_local(
                np.concatenate([starts, ends]),
                np.concatenate([start.offsets, end_offsets]),
                np.tile(stream_ids, 2),
                clock,
            )
            starts, ends = np.split(local, 2)
    return RowTimestamps(starts, ends)


def to_datetime64(seconds: FloatArray) -> NDArray[np.datetime64]:
    is_finite = np.isfinite(seconds)
    times = np.where(is_finite, seconds, 0).astype(np.int64).astype("datetime64[s]")
    return np.where(is_finite, times, np.datetime64("NaT", "s"))


def _read_time_column(reader: ColumnReader, role: str) -> _TimeColumn:
    column = reader.get_column(role)
    times = parse_times(column.cells)
    if times.decimal_hours:
        reader.notes.append("Times were read as decimal hours: 20.5 is 20:30.")
    seconds = column.expand_to_rows(times.seconds)
    if (seconds >= SECONDS_PER_DAY + 10 * SECONDS_PER_HOUR).mean() > 0.1:
        # No broadcast day runs that late: a formula added a whole day to keep its result positive.
        times.seconds[:] %= SECONDS_PER_DAY
    if np.isin(seconds[np.isfinite(seconds)] % 60, (0, 59)).all():
        # Times that are summed from rounded fractions of a day fall a moment short of the minute.
        times.seconds[times.seconds % 60 == 59] += role == "start"
    dates: list[Cell] = list(times.dates)
    days = np.full(len(column.index), np.nan)
    if any(dates):
        # A spreadsheet datetime at midnight is read as a date without a time.
        untimed_codes = np.flatnonzero(np.isnan(times.seconds)).tolist()
        for code, components in zip(
            untimed_codes,
            parse_date_components([column.cells[index] for index in untimed_codes]),
            strict=True,
        ):
            if (
                components
                and components.year
                and components.is_date_only
                and ":" not in str(column.cells[code])
            ):
                dates[code], times.seconds[code] = column.cells[code], 0
        codes, distinct = pd.factorize(np.array(dates, object))
        days = read_epoch_days(
            reader, EncodedColumn(column.expand_to_rows(codes), distinct.tolist())
        )
    return _TimeColumn(
        days, *map(column.expand_to_rows, (times.seconds, times.ends, times.offsets))
    )


def _compute_day_offsets(
    reader: ColumnReader,
    stream_ids: IntArray,
    days: FloatArray,
    seconds: FloatArray,
    row_mask: NDArray[np.bool_],
    clock: BroadcastClock | None,
) -> IntArray:
    offsets = np.zeros(len(days), np.int64)
    if reader.layout.dates == "calendar" or reader.table.cell_addresses or not row_mask.any():
        return offsets
    inferred_offsets = infer_day_offsets(
        stream_ids[row_mask], days[row_mask].astype(np.int64), seconds[row_mask]
    )
    if inferred_offsets is not None:
        offsets[row_mask] = inferred_offsets
    if reader.layout.dates == "broadcast" and not offsets.any():
        offsets[row_mask & (seconds < (clock or BroadcastClock()).day_start * 60)] = 1
    if shifted_count := int((offsets > 0).sum()):
        reader.notes.append(
            f"Past midnight, {shifted_count:,} of the rows went on into the next day."
        )
    elif (
        inferred_offsets is None
        and (seconds[row_mask] < 5 * SECONDS_PER_HOUR).any()
        and not (seconds >= SECONDS_PER_DAY).any()
    ):
        reader.notes.append(
            "The rows are not in order of time, so 01:00 under a Monday was read as early on that "
            "Monday. If it means the night after, say that the dates are broadcast days."
        )
    return offsets
