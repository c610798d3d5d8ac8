"""The history's real changes of a slot's title, and each title's average before an airing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray, BoolArray
from daypart.core.schedule.clock import MINUTES_PER_WEEK

LOOKBACK_WEEKS = 4
MIN_SLOT_MINUTES = 15
START_TOLERANCE_MINUTES = 15
"""Two airings are in one slot if they start this close, and neither is twice as long."""
_AVERAGE_AIRINGS = 8


@dataclass(frozen=True)
class TitleChanges:
    """Airings whose title was not in their slot in the last `LOOKBACK_WEEKS`, but another was a
    week ago. All indices are row positions.
    """

    new_rows: AnyIntArray
    slot_rows: AnyIntArray
    """The slot's airing 1, 2… weeks earlier, or -1, with shape (weeks, changes)."""
    has_old_title: BoolArray

    @property
    def old_rows(self) -> AnyIntArray:
        return np.asarray(self.slot_rows[0])

    def average_old_title(self, values: AnyFloatArray) -> AnyFloatArray:
        """Return the mean of `values` over the old title's recent airings in each slot."""
        total = np.where(self.has_old_title, values[self.slot_rows], 0).sum(axis=0)
        return np.asarray(total / self.has_old_title.sum(axis=0))

    def compute_differences(self, values: AnyFloatArray) -> AnyFloatArray:
        return values[self.new_rows] - self.average_old_title(values)


def find_title_changes(airings: pd.DataFrame) -> TitleChanges:
    """`airings` are one channel's, in order of start."""
    starts = airings["start"].to_numpy("datetime64[m]").astype(np.int64)
    minutes, titles = airings["minutes"].to_numpy(float), pd.factorize(airings["title"])[0]
    targets = starts - MINUTES_PER_WEEK * np.arange(1, LOOKBACK_WEEKS + 1)[:, None]
    nearest = np.searchsorted((starts[:-1] + starts[1:]) / 2, targets)
    is_same_slot = np.abs(starts[nearest] - targets) <= START_TOLERANCE_MINUTES
    is_same_slot &= (minutes[nearest] <= 2 * minutes) & (minutes <= 2 * minutes[nearest])
    slot_titles = np.where(is_same_slot, titles[nearest], -1)
    is_change = is_same_slot[0] & (slot_titles != titles).all(axis=0)
    rows = np.flatnonzero(is_change & (minutes >= MIN_SLOT_MINUTES))
    return TitleChanges(
        rows,
        np.where(is_same_slot, nearest, -1)[:, rows],
        (slot_titles == slot_titles[0])[:, rows],
    )


def compute_average_gains(airings: pd.DataFrame, changes: TitleChanges) -> AnyFloatArray:
    """Return the new title's average minus the old title's, each over its latest airings in any
    slot up to a week before the change. A title that has not aired gets the channel's average.
    """
    ratings = airings["rating"].to_numpy(float)
    starts = airings["start"].to_numpy("datetime64[m]").astype(np.int64)
    titles = pd.factorize(airings["title"])[0]
    order = np.argsort(titles, kind="stable")
    keys = titles[order] * len(titles) + order
    totals = np.append(0, np.cumsum(ratings[order]))
    cutoff = starts[changes.new_rows] - MINUTES_PER_WEEK + START_TOLERANCE_MINUTES
    row_limits = np.searchsorted(starts, cutoff, side="right")
    channel_average = np.cumsum(ratings)[row_limits - 1] / row_limits

    def average_title(rows: AnyIntArray) -> AnyFloatArray:
        first_key = titles[rows] * len(titles)
        last = np.searchsorted(keys, first_key + row_limits)
        first = np.maximum(np.searchsorted(keys, first_key), last - _AVERAGE_AIRINGS)
        average = (totals[last] - totals[first]) / np.maximum(last - first, 1)
        return np.asarray(np.where(last > first, average, channel_average))

    return np.asarray(average_title(changes.new_rows) - average_title(changes.old_rows))
