"""Imputation of durations for airings that have only a start time."""

import pandas as pd

_MAX_IMPUTED_MINUTES = 240
"""A longer interval to the next start is treated as unmeasured time."""
_DEFAULT_MINUTES = 30


def impute_durations(frame: pd.DataFrame) -> pd.DataFrame:
    """Fill missing `minutes` with the time to the channel's next start, else the title's or
    channel's median.
    """
    if not frame["minutes"].isna().any():
        return frame
    ordered = frame.sort_values("start", kind="stable")
    time_to_next = ordered.groupby("channel")["start"].shift(-1) - ordered["start"]
    minutes_to_next = (time_to_next.dt.total_seconds() / 60).where(
        lambda m: (m > 0) & (m <= _MAX_IMPUTED_MINUTES)
    )
    minutes = frame["minutes"].fillna(minutes_to_next)
    for group in (["channel", "title"], ["channel"]):
        minutes = minutes.fillna(minutes.groupby([frame[c] for c in group]).transform("median"))
    return frame.assign(minutes=minutes.fillna(_DEFAULT_MINUTES).round())
