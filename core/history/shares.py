"""Shares computed from total viewing, where a ratings file lists it as if it were a channel."""

import numpy as np
import pandas as pd

from daypart.core.text import normalise_text

_TOTAL_VIEWING_NAMES = frozenset(
    [
        "total",
        "total tv",
        "tv total",
        "total viewing",
        "all tv",
        "all channels",
        "put",
        "hut",
        "tv gesamt",
        "totaal tv",
        "total television",
        "totale tv",
    ]
)
_MIN_COVERAGE = 0.9
"""The fraction of an airing's minutes for which total viewing must be known."""


def is_total_viewing(channel_name: str) -> bool:
    return normalise_text(channel_name) in _TOTAL_VIEWING_NAMES


def fill_shares(history: pd.DataFrame, minute_ratings: pd.DataFrame) -> pd.DataFrame:
    """Return `history` without its total viewing rows, and with missing shares computed.

    share = 100 × rating / mean total viewing over the airing's minutes. Total viewing comes from
    `history`, or else from `minute_ratings`. Both are in time order.
    """
    is_total = _find_total_rows(history)
    totals = history[is_total]
    if len(totals) == len(history):
        return history
    if totals.empty:
        totals = minute_ratings[_find_total_rows(minute_ratings)]
        if len(totals) < 2:
            return history
        totals = totals.assign(minutes=totals["start"].diff().median() / pd.Timedelta(minutes=1))
    history = history[~is_total].reset_index(drop=True)
    total_starts, total_ends = _get_minute_bounds(totals)
    total_ends[:-1] = np.minimum(total_ends[:-1], total_starts[1:])
    edges = np.column_stack([total_starts, total_ends]).ravel()
    starts, ends = _get_minute_bounds(history)

    def sum_over_airings(values: np.ndarray) -> np.ndarray:
        integral = np.repeat(np.append(0, values.cumsum()), 2)[1:-1]
        return np.asarray(np.interp(ends, edges, integral) - np.interp(starts, edges, integral))

    lengths = total_ends - total_starts
    covered_minutes = sum_over_airings(lengths)
    viewing = sum_over_airings(lengths * totals["rating"].fillna(0).to_numpy())
    is_known = (covered_minutes >= _MIN_COVERAGE * (ends - starts)) & (viewing > 0)
    shares = 100 * history["rating"] * covered_minutes / np.where(is_known, viewing, np.nan)
    return history.assign(share=history["share"].fillna(shares.where(shares <= 100)))


def _find_total_rows(table: pd.DataFrame) -> pd.Series[bool]:
    return table["channel"].isin(list(filter(is_total_viewing, table["channel"].unique())))


def _get_minute_bounds(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    starts = table["start"].to_numpy("datetime64[s]").astype(np.int64) / 60
    return starts, starts + table["minutes"].to_numpy()
