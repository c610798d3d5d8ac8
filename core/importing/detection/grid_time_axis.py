"""The time column of a schedule grid, parsed into a time for every row."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.importing.formats.cells import RawSheet
from daypart.core.importing.parsers.times import (
    SECONDS_PER_DAY,
    SECONDS_PER_HOUR,
    check_24_hour_clock,
    looks_like_time,
    parse_times,
)


@dataclass(frozen=True, eq=False)
class GridTimeAxis:
    column: int
    label_seconds: FloatArray
    """Each row's time label in seconds from the day's first midnight, or NaN."""
    row_seconds: FloatArray
    """`label_seconds`, interpolated over unlabelled rows where the rows have a constant
    duration.
    """
    end_seconds: float

    def get_end_seconds(self, row: int) -> float:
        """Return the end time in seconds of a programme whose last row is `row` - 1."""
        later_seconds = self.row_seconds[row:][~np.isnan(self.row_seconds[row:])]
        return float(later_seconds[0]) if len(later_seconds) else self.end_seconds


def read_time_axis(sheet: RawSheet, column: int, top: int, bottom: int) -> GridTimeAxis | None:
    """Parse rows `top` to `bottom` of `column`.

    Return None unless they hold a day's times in ascending order.
    """
    cells = sheet.dictionary.build_column(sheet.codes[top:bottom, column])
    times = parse_times(cells.cells)
    seconds = cells.expand_to_rows(times.seconds) % SECONDS_PER_DAY
    labelled_rows = np.flatnonzero(~np.isnan(seconds))
    if len(labelled_rows) < max(2, 0.6 * cells.non_empty_mask.sum()):
        return None
    steps = np.diff(seconds[labelled_rows])
    has_explicit_times = any(map(looks_like_time, cells.cells))
    if (steps > 0).mean() < (0.5 if has_explicit_times else 0.9):
        return None
    check_24_hour_clock(seconds[labelled_rows])
    seconds[labelled_rows[1:]] += SECONDS_PER_DAY * np.cumsum(steps < -6 * SECONDS_PER_HOUR)
    # A label merged over several rows applies to all of them.
    last_label_row = int(labelled_rows[-1])
    last_row = max(
        (
            end[0] - top
            for start, end in sheet.merged_ranges
            if start == (top + last_label_row, column)
        ),
        default=last_label_row,
    )
    row_steps = np.diff(seconds[labelled_rows]) / np.diff(labelled_rows)
    modal_step = Counter(row_steps.tolist()).most_common(1)[0][0]
    row_seconds = seconds.copy()
    for (low, high), row_step in zip(
        pairwise([*labelled_rows.tolist(), last_row + 1]), [*row_steps, modal_step], strict=True
    ):
        if row_step == modal_step and modal_step % 60 == 0:
            row_seconds[low:high] = seconds[low] + modal_step * np.arange(
                len(row_seconds[low:high])
            )
    explicit_end = cells.expand_to_rows(times.ends)[last_label_row]
    last_duration = (
        modal_step * (last_row + 1 - last_label_row) if modal_step > 0 else SECONDS_PER_HOUR
    )
    if not np.isnan(explicit_end):
        last_duration = (explicit_end - seconds[last_label_row]) % SECONDS_PER_DAY
    elif (row_steps == modal_step).mean() < 0.9:
        last_duration = np.nan
    day_end = seconds[labelled_rows[0]] + SECONDS_PER_DAY
    if day_end - seconds[last_label_row] <= 2 * SECONDS_PER_HOUR and np.isnan(last_duration):
        last_duration = day_end - seconds[last_label_row]
    return GridTimeAxis(
        column,
        seconds,
        row_seconds,
        float(np.minimum(seconds[last_label_row] + last_duration, day_end)),
    )
