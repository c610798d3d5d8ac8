"""Detection of rows that are listed under one date but start after the following midnight."""

import numpy as np

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.importing.parsers.times import (
    SECONDS_PER_DAY,
    SECONDS_PER_HOUR,
    check_24_hour_clock,
)

_DAWN, _NOON = 6 * SECONDS_PER_HOUR, 12 * SECONDS_PER_HOUR


def infer_day_offsets(stream_ids: IntArray, days: IntArray, seconds: FloatArray) -> IntArray | None:
    """Return the days to add to each row's date, or None if the rows are not in time order.

    A stream is the rows of one channel and audience. Only row order shows that 00:30 under Monday
    follows Monday 23:00, so a list sorted by rating or title gives no information.
    """
    order = np.argsort(stream_ids, kind="stable")
    is_same_run = (np.diff(stream_ids[order]) == 0) & (np.diff(days[order]) == 0)
    steps = np.diff(seconds[order] % SECONDS_PER_DAY)[is_same_run]
    is_wrap = np.abs(steps) >= 16 * SECONDS_PER_HOUR
    if (steps[~is_wrap] < 0).sum() > max(2, 4 * (steps[~is_wrap] > 0).sum()):
        order, is_same_run = order[::-1], is_same_run[::-1]
    time_of_day = seconds[order] % SECONDS_PER_DAY
    run_starts = np.flatnonzero(np.append(True, ~is_same_run))
    run_ids = np.cumsum(np.append(0, ~is_same_run))
    distinct_day_count = len(
        np.unique(stream_ids[order][run_starts] * 10**6 + days[order][run_starts])
    )
    # The hour repeated at the end of daylight saving time does not count as a decrease.
    is_decrease = np.append(False, is_same_run & (np.diff(time_of_day) < -SECONDS_PER_HOUR))
    decrease_counts = np.add.reduceat(is_decrease, run_starts)
    if len(run_starts) > 1.2 * distinct_day_count or (decrease_counts > 1).mean() > 0.2:
        return None
    check_24_hour_clock(time_of_day, is_decrease)
    previous_time = np.roll(time_of_day, 1)
    is_rollover = is_decrease & (
        (time_of_day + SECONDS_PER_DAY - previous_time <= 8 * SECONDS_PER_HOUR)
        | ((time_of_day < _DAWN) & (previous_time >= _NOON))
    )
    rollover_totals = np.cumsum(is_rollover)
    is_after_rollover = rollover_totals > rollover_totals[run_starts][run_ids]
    has_rollover = (decrease_counts == 1) & (np.add.reduceat(is_rollover, run_starts) == 1)
    has_rollover &= np.maximum.reduceat(time_of_day * is_after_rollover, run_starts) < _NOON
    if (decrease_counts[~has_rollover] > 0).mean() > 0.2 if (~has_rollover).any() else False:
        return None
    is_next_day = is_after_rollover & has_rollover[run_ids]
    latest_times = np.maximum.reduceat(time_of_day, run_starts)
    if (
        has_rollover.any()
        and not (
            (time_of_day[run_starts] < _DAWN - SECONDS_PER_HOUR) & (latest_times >= _DAWN)
        ).any()
    ):
        # No date starts before 05:00, so a date that has only such times also refers to the
        # following night.
        is_next_day |= (latest_times < _DAWN - SECONDS_PER_HOUR)[run_ids]
    sorted_offsets = (is_next_day & (seconds[order] < SECONDS_PER_DAY)).astype(np.int64)
    # 24:00 in the first row of a day that continues through the morning means 00:00 of that day.
    leading_midnights = run_starts[
        (seconds[order][run_starts] == SECONDS_PER_DAY)
        & (decrease_counts == 0)
        & (latest_times >= _NOON)
    ]
    sorted_offsets[leading_midnights] = -1
    offsets = np.empty(len(sorted_offsets), np.int64)
    offsets[order] = sorted_offsets
    return offsets
