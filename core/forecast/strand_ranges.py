"""The range of a strand that has no title, which also reflects how its slot has varied."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray, Columns, FloatArray
from daypart.core.history.table_memoisation import memoise_per_table
from daypart.core.schedule.clock import MINUTES_PER_WEEK
from daypart.core.schedule.plan import Airing

_LOOKBACK_WEEKS, _MIN_RATED_WEEKS = 52, 13
_SAMPLE_FRACTIONS = (np.arange(8) + 0.5) / 8
"""The points of a slot at which its past rating is read."""

type _Slots = tuple[tuple[datetime, int], ...]
"""Starts and lengths."""


def blend_strand_ranges(
    projection: Columns, airings: Sequence[Airing], own_history: pd.DataFrame
) -> Columns:
    """Return `projection`, which has a row for each of `airings`, with the strands' final ranges.

    The model's range is that of an unknown title, but a strand's slot can also go to a known hit
    or an event. Each bound is therefore averaged with the 10th or 90th percentile of the slot's
    rating in the last `_LOOKBACK_WEEKS` weeks of `own_history`.
    """
    rows = np.flatnonzero([airing.is_unannounced for airing in airings])
    if not len(rows) or own_history.empty:
        return projection
    slots = tuple((airings[row].start, airings[row].minutes) for row in rows.tolist())
    has_history, (past_low, past_high) = _compute_past_ranges(own_history, slots)
    rows = rows[has_history]
    projected, low, high = np.array([projection[name] for name in ("projected", "low", "high")])
    # Each side keeps half of the model's width, even if the slot's level has since moved.
    low[rows] = (low[rows] + np.minimum(past_low, projected[rows])) / 2
    high[rows] = (high[rows] + np.maximum(past_high, projected[rows])) / 2
    return projection | {"low": low, "high": high}


@memoise_per_table
def _compute_past_ranges(own_history: pd.DataFrame, slots: _Slots) -> tuple[BoolArray, FloatArray]:
    """Return which `slots` have enough history, and the 10th and 90th percentiles of those."""
    past_ratings = _sample_past_ratings(slots, own_history)
    has_history = (~np.isnan(past_ratings)).sum(axis=1) >= _MIN_RATED_WEEKS
    return has_history, compute_row_quantiles(past_ratings[has_history], [0.1, 0.9])


def compute_row_quantiles(values: FloatArray, fractions: Sequence[float]) -> FloatArray:
    """Return `np.nanquantile(values, fractions, axis=1)`, without its Python loop over the rows."""
    ordered, rows = np.sort(values, axis=1), np.arange(len(values))
    positions = np.outer(fractions, (~np.isnan(values)).sum(axis=1) - 1)
    lower, upper = (ordered[rows, bound(positions).astype(int)] for bound in (np.floor, np.ceil))
    return np.asarray(lower + (upper - lower) * (positions % 1))


def _sample_past_ratings(slots: _Slots, own_history: pd.DataFrame) -> FloatArray:
    """Return the mean rating at each slot's time of the week, with shape (slots, weeks).

    It is NaN for a week in which that time was not rated.
    """
    all_starts = own_history["start"].to_numpy()
    cutoff = all_starts[-1] - np.timedelta64(_LOOKBACK_WEEKS, "W")
    recent = slice(max(int(all_starts.searchsorted(cutoff)) - 1, 0), None)
    starts = all_starts[recent].astype("datetime64[m]").astype(np.int64)
    ends = starts + own_history["minutes"].to_numpy()[recent]
    ratings = own_history["rating"].to_numpy()[recent]
    slot_starts = np.array([start for start, _ in slots], "datetime64[m]").astype(np.int64)
    latest_starts = starts[-1] - (starts[-1] - slot_starts) % MINUTES_PER_WEEK
    offsets = np.outer([minutes for _, minutes in slots], _SAMPLE_FRACTIONS)
    lags = MINUTES_PER_WEEK * np.arange(_LOOKBACK_WEEKS)[::-1, None]
    times = (latest_starts[:, None] + offsets)[:, None, :] - lags
    indices = np.searchsorted(starts, times, side="right") - 1
    samples = ratings[indices]
    is_rated = (indices >= 0) & (times < ends[indices]) & ~np.isnan(samples)
    counts = is_rated.sum(axis=2)
    totals = np.where(is_rated, samples, 0).sum(axis=2)
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))
