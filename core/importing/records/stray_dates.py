"""Detection of mistyped dates, which would otherwise move the plan to another month or year."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray, FloatArray, IntArray
from daypart.core.importing.file_layout import AmbiguousLayoutError, LayoutChoice
from daypart.core.importing.records.column_reader import ColumnReader
from daypart.core.text import format_count, format_date

_MIN_GAP_DAYS = 28
_MAX_CLUSTER_ROWS, _MAX_CLUSTER_FRACTION = 10, 0.05
_MAX_NEIGHBOUR_STEP_DAYS = 2
_MIN_DAY_ROWS = 3


def resolve_stray_dates(reader: ColumnReader, days: FloatArray, stream_ids: IntArray) -> FloatArray:
    """Return the epoch `days` after applying `layout.stray_dates`.

    Raise AmbiguousLayoutError if there is a stray date and the layout does not say what to do.
    """
    treatment = reader.layout.stray_dates
    rows = np.flatnonzero(reader.retained_mask)
    if treatment == "keep" or len(rows) < 3:
        return days
    rows = rows[np.argsort(stream_ids[rows], kind="stable")]
    expected_days = np.full(len(days), np.nan)
    expected_days[rows] = _find_days_out_of_sequence(days[rows], stream_ids[rows])
    if (is_certain := _find_certain_corrections(days, expected_days)).any():
        first_rows = np.flatnonzero(is_certain)[np.unique(days[is_certain], return_index=True)[1]]
        reader.notes.extend(
            f"{_format_epoch_day(days[row])} in {reader.table.format_location(row)} was read as "
            f"{_format_epoch_day(expected_days[row])}, the one day that is missing there."
            for row in first_rows.tolist()
        )
        days = np.where(is_certain, expected_days, days)
        expected_days[is_certain] = np.nan
    is_stray = np.isfinite(expected_days)
    is_stray[rows] |= _find_distant_clusters(days[rows])
    if not is_stray.any():
        return days
    if not treatment:
        raise _build_question(reader, days, expected_days, is_stray)
    if treatment == "correct" and (count := int(np.isfinite(expected_days).sum())):
        reader.notes.append(f"{format_count(count, 'row')} took the date of the rows around.")
        days = np.where(np.isfinite(expected_days), expected_days, days)
        is_stray &= np.isnan(expected_days)
    reader.drop_rows(is_stray, "its date is out of step with the others", faulty=False)
    return np.where(is_stray, np.nan, days)


def _find_days_out_of_sequence(days: FloatArray, stream_ids: IntArray) -> FloatArray:
    """Return the expected day of each row that interrupts a chronological file, and else NaN."""
    is_run_start = np.append(True, (np.diff(days) != 0) | (np.diff(stream_ids) != 0))
    run_days, run_streams = days[is_run_start], stream_ids[is_run_start]
    run_lengths = np.diff(np.append(np.flatnonzero(is_run_start), len(days)))
    expected = np.full(len(run_days), np.nan)
    steps = np.diff(run_days)
    direction = 1 if (steps > 0).sum() >= (steps < 0).sum() else -1
    before, own, after = run_days[:-2], run_days[1:-1], run_days[2:]
    span = direction * (after - before)
    is_stray = (
        (run_streams[:-2] == run_streams[2:])
        & (span >= 0)
        & (span <= _MAX_NEIGHBOUR_STEP_DAYS)
        & (np.minimum(np.abs(own - before), np.abs(own - after)) > 1)
    )
    reversal_count = ((direction * steps < -1) & (np.diff(run_streams) == 0)).sum()
    # Each stray date causes one reversal. Any others show that the file is in some other order.
    if reversal_count <= min(is_stray.sum() + 0.01 * len(steps), max(1, 0.1 * len(steps))):
        # Between two consecutive days, the row goes with the one that has fewer rows.
        is_later = (span == 1) & (run_lengths[2:] < run_lengths[:-2])
        neighbours = np.where(span == 2, before + direction, np.where(is_later, after, before))
        expected[1:-1] = np.where(is_stray, neighbours, np.nan)
        is_daily = len(steps) > 4 and (np.abs(steps) == 1).mean() > 0.75
        for end, inner, sign in ((0, 1, -1), (-1, -2, 1)) if is_daily else ():
            is_distant = np.abs(np.delete(run_days, end) - run_days[end]).min() >= _MIN_GAP_DAYS
            if is_distant and run_streams[end] == run_streams[inner]:
                expected[end] = run_days[inner] + sign * direction
    return np.repeat(expected, run_lengths)


def _find_certain_corrections(days: FloatArray, expected_days: FloatArray) -> BoolArray:
    """Mask whole days whose expected date is otherwise missing, and differs in month or year."""
    rows = np.flatnonzero(np.isfinite(expected_days))
    rows = rows[~np.isin(expected_days[rows], days)] if len(rows) else rows
    written, expected = (pd.to_datetime(values[rows], unit="D") for values in (days, expected_days))
    is_certain = np.zeros(len(days), bool)
    is_certain[rows[written.day == expected.day]] = True
    return np.asarray(is_certain & (is_certain.sum() >= _MIN_DAY_ROWS))


def _find_distant_clusters(days: FloatArray) -> BoolArray:
    """Mask the few rows that are dated a month or more from all the others."""
    index, distinct_days = pd.factorize(days, sort=True)
    counts = np.bincount(index)
    cluster_ids = np.cumsum(np.diff(distinct_days, prepend=-np.inf) >= _MIN_GAP_DAYS)
    is_small = np.bincount(cluster_ids, counts)[cluster_ids] < _MAX_CLUSTER_ROWS
    is_distant = is_small[index]
    return np.asarray(is_distant & (is_distant.mean() < _MAX_CLUSTER_FRACTION))


def _build_question(
    reader: ColumnReader, days: FloatArray, expected_days: FloatArray, is_stray: BoolArray
) -> AmbiguousLayoutError:
    row, other_count = int(is_stray.argmax()), int(is_stray.sum()) - 1
    choices = [
        LayoutChoice("Leave It Out", {"stray_dates": "skip"}),
        LayoutChoice("The Date Is Right", {"stray_dates": "keep"}),
    ]
    context = "far from all the other rows"
    if np.isfinite(expected_days[row]):
        expected = _format_epoch_day(expected_days[row])
        context = f"next to rows of {expected}"
        choices.insert(0, LayoutChoice(f"Read It as {expected}", {"stray_dates": "correct"}))
    others = f" So it is with {format_count(other_count, 'more row')}." if other_count else ""
    return AmbiguousLayoutError(
        f"{reader.table.format_location(row)} is dated {_format_epoch_day(days[row])}, {context}."
        f"{others} Is the date mistyped?",
        "stray_dates",
        tuple(choices),
    )


def _format_epoch_day(day: float) -> str:
    return format_date(date(1970, 1, 1) + timedelta(day))
