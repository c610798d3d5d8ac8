"""Which imported rows revise which. Of two rows for one airing, the higher priority remains."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_STREAM_OFFSET_SECONDS = 10**11


def find_overlapping_rows(rows: pd.DataFrame, priorities: NDArray[np.int32]) -> NDArray[np.intp]:
    """Return the indices of the rows that touch the time range of another priority's rows.

    No other row can revise a row or be revised.
    """
    starts, lengths = _get_starts_and_lengths(rows)
    ends = starts + lengths
    range_starts = np.sort(pd.Series(starts).groupby(priorities).min())
    range_ends = np.sort(pd.Series(ends).groupby(priorities).max())
    range_counts = range_starts.searchsorted(ends, "right") - range_ends.searchsorted(starts)
    return np.flatnonzero(range_counts > 1)


def find_successors(
    rows: pd.DataFrame, keys: list[str], priorities: NDArray[np.int32]
) -> NDArray[np.intp]:
    """Return the index of the row that replaces each row, or its own."""
    groups = rows.groupby(keys, dropna=False, sort=False).ngroup().to_numpy()
    leaders = pd.Series(priorities).groupby(groups).transform("idxmax").to_numpy(np.intp)
    successors = np.where(priorities[leaders] > priorities, leaders, np.arange(len(rows)))
    if "minutes" in rows:
        superseded, superseding = _find_superseded_rows(rows, keys[1:], priorities)
        is_shifted = successors[superseded] == superseded
        successors[superseded[is_shifted]] = superseding[is_shifted]
    return successors


def rank_finality(history: pd.DataFrame) -> NDArray[np.int64]:
    """Return 2 for each consolidated rating, 0 for each overnight, and 1 if it is unlabelled."""
    return np.select([history["consolidated"].notna(), history["overnight"].notna()], [2, 0], 1)


def carry_overnights(history: pd.DataFrame, successors: NDArray[np.intp]) -> pd.Series[float]:
    """Return `overnight`, filled from the latest row of the same title that each row replaces."""
    # A successor has a higher priority, so every chain ends.
    while (successors[successors] != successors).any():
        successors = successors[successors]
    titles = pd.factorize(history["title"].str.casefold())[0]
    replaced = history["overnight"].where(titles == titles[successors]).groupby(successors).last()
    return history["overnight"].fillna(replaced)


def _find_superseded_rows(
    rows: pd.DataFrame, stream_columns: list[str], priorities: NDArray[np.int32]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the indices of the rows whose midpoint lies within an airing of higher priority in the
    same stream, and the indices of those airings.

    Final ratings and reissued schedules shift starts, so matching on start alone would keep both
    rows. A row with unknown `minutes` supersedes nothing.
    """
    stream = rows.groupby(stream_columns, sort=False).ngroup().to_numpy()
    starts, lengths = _get_starts_and_lengths(rows)
    starts = stream * _STREAM_OFFSET_SECONDS + starts
    midpoints = starts + lengths // 2
    order = np.argsort(midpoints, kind="stable")
    first, last = np.searchsorted(midpoints[order], [starts, starts + lengths])
    counts = last - first
    inside = order[np.arange(counts.sum()) + np.repeat(last - counts.cumsum(), counts)]
    containing = np.repeat(np.arange(len(rows)), counts)
    is_superseded = priorities[containing] > priorities[inside]
    return inside[is_superseded], containing[is_superseded]


def _get_starts_and_lengths(rows: pd.DataFrame) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return both in seconds. An unknown length is 0."""
    starts = rows["start"].to_numpy("datetime64[s]").astype(np.int64)
    return starts, (rows["minutes"].fillna(0).to_numpy() * 60).astype(np.int64)
