"""Detection of calendar dates whose ratings are unusual every year, such as 25 December."""

from dataclasses import replace

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.forecast.airing_arrays import AiringArrays

MIN_T_STATISTIC = 3.0
"""A date's mean anomaly must be this many standard errors from 0."""
_BLOCK_MINUTES = 360
_MAD_TO_STD = 1.4826


def mark_fixed_dates(rows: AiringArrays, fixed_dates: AnyIntArray) -> AiringArrays:
    month_days = get_month_days(rows.day)
    return replace(rows, fixed_date=np.where(np.isin(month_days, fixed_dates), month_days, 0))


def get_month_days(day: AnyIntArray) -> AnyIntArray:
    """Convert days since 1970 to `100 * month + day of the month`."""
    dates = day.astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    day_of_month = (dates - months).astype(np.int64) + 1
    return np.asarray(100 * (months.astype(np.int64) % 12 + 1) + day_of_month)


def find_fixed_dates(day: AnyIntArray, minute: AnyIntArray, excess: AnyFloatArray) -> AnyIntArray:
    """Return the month-days on which some six-hour block departed from its usual level in the same
    direction in two or more years. `excess` is each airing's level minus its slot's usual level.
    """
    daily = pd.Series(excess).groupby([minute // _BLOCK_MINUTES, day]).median()
    block, days = (daily.index.get_level_values(n).to_numpy() for n in (0, 1))
    # The usual level lags the season, so compare each day with the days around it.
    anomaly = daily - daily.rolling(29, min_periods=1, center=True).median()
    noise_std = _MAD_TO_STD * anomaly.abs().groupby(block).transform("median")
    scores = (anomaly / np.maximum(noise_std, 1e-3)).groupby([block, get_month_days(days)])
    count = scores.count()
    t_statistic = scores.mean().abs() * np.sqrt(count) / np.maximum(scores.std() / 2, 1)
    agrees = (
        scores.quantile(0.25, interpolation="lower") * scores.quantile(0.75, interpolation="higher")
        > 0
    )
    is_fixed = (
        (count >= 2) & (t_statistic >= MIN_T_STATISTIC) & agrees & (scores.median().abs() > 2.5)
    )
    return np.unique(count.index.get_level_values(1)[is_fixed])
