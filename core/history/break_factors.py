"""Break-factors: the ratio of the audience after an ad break to the audience before it."""

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray
from daypart.core.history.channel_dataset import ChannelDataset

MIN_BREAK_MINUTES = 2
"""Minute ratings cannot resolve a shorter break."""


def measure_breaks(breaks: pd.DataFrame, minutes: pd.DataFrame) -> pd.DataFrame:
    """Return one channel's breaks, with the columns `start`, `end`, `before` and `after`.

    `before` and `after` are the ratings of the last whole minute before the break and the first
    whole minute after it. Adjacent spots are merged, and a break without both ratings is dropped.
    """
    spots = breaks.dropna(subset=["start", "minutes"]).sort_values("start")
    start_seconds = spots["start"].to_numpy("datetime64[s]").astype(np.int64)
    end_seconds = np.maximum.accumulate(
        start_seconds + (spots["minutes"].to_numpy() * 60).round().astype(int)
    )
    has_gap = start_seconds[1:] > end_seconds[:-1] + 1
    start_seconds, end_seconds = (
        start_seconds[np.r_[True, has_gap][: len(start_seconds)]],
        end_seconds[np.r_[has_gap, True][: len(start_seconds)]],
    )

    minute_ratings = (
        minutes["rating"].groupby(minutes["start"].to_numpy("datetime64[m]").astype(int)).mean()
    )
    measured = pd.DataFrame(
        {
            "start": start_seconds.astype("datetime64[s]"),
            "end": end_seconds.astype("datetime64[s]"),
            "before": minute_ratings.reindex(start_seconds // 60 - 1).to_numpy(),
            "after": minute_ratings.reindex(-(-end_seconds // 60)).to_numpy(),
        }
    )
    is_usable = (
        (end_seconds - start_seconds >= MIN_BREAK_MINUTES * 60)
        & (measured["before"] > 0)
        & measured["after"].notna()
    )
    return pd.DataFrame(measured[is_usable]).reset_index(drop=True)


def compute_break_factors(dataset: ChannelDataset, history: pd.DataFrame) -> FloatArray:
    """Return each `history` row's break-factor: imported if present, else measured, else NaN."""
    factors = history["break_factor"].to_numpy(copy=True)
    for channel in dataset.minutes["channel"].unique():
        name = channel or dataset.channel.name
        names = [name, ""] if name == dataset.channel.name else [name]
        breaks, minutes = (t[t["channel"].isin(names)] for t in (dataset.breaks, dataset.minutes))
        rows = (history["channel"] == name).to_numpy()
        if len(breaks) and rows.any():
            measured = _aggregate_by_airing(measure_breaks(breaks, minutes), history[rows])
            factors[rows] = np.where(np.isnan(factors[rows]), measured, factors[rows])
    return factors


def _aggregate_by_airing(measured: pd.DataFrame, airings: pd.DataFrame) -> FloatArray:
    """Return each airing's break-factor from its internal breaks.

    Breaks at a junction are excluded, because the audience changes there for other reasons.
    """
    starts, titles = airings["start"].to_numpy(), airings["title"].to_numpy()
    ends = starts + (airings["minutes"].to_numpy() * 60).astype("timedelta64[s]")
    minute = np.timedelta64(60, "s")
    before_times = measured["start"].to_numpy() - minute
    after_times = measured["end"].to_numpy() + minute
    index_before, index_after = (
        np.searchsorted(starts, times, side="right") - 1 for times in (before_times, after_times)
    )
    is_internal = (
        (index_before >= 0)
        & (titles[index_before] == titles[index_after])
        & (after_times <= ends[index_after])
    )
    before, after = (
        np.bincount(index_before[is_internal], measured[side].to_numpy()[is_internal], len(airings))
        for side in ("before", "after")
    )
    factors: FloatArray = np.divide(
        after, before, out=np.full(len(airings), np.nan), where=before > 0
    )
    return factors
