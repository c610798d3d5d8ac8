"""Formatting of parsed rows as Daypart's canonical CSV columns."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.importing.parsed_file import (
    MEASURE_COLUMNS,
    RATING_COLUMN_PREFIX,
    get_measure_column,
)
from daypart.core.schedule.clock import format_clock_time

_FLAG_COLUMNS = ("premiere", "finale")
_CLOCK_TIME_COLUMNS = ("earliest", "latest")
_DURATION_DECIMALS = 4


def format_canonical_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Format every column of `rows` as text, with calendar dates and clock times.

    Missing values become "".
    """
    formatted: dict[Hashable, NDArray[Any]] = {}
    for name, column in rows.items():
        if name == "start":
            days = column.dt.normalize()
            formatted["date"] = _format_column(days, _format_iso_date)
            seconds = (column - days).dt.total_seconds()
            formatted["start"] = _format_column(
                seconds, _format_hh_mm_ss if (seconds % 60).any() else _format_hh_mm
            )
        elif name == "time":
            formatted[name] = _format_column(column, str)
        elif name in _FLAG_COLUMNS:
            formatted[name] = _format_column(column, lambda flag: "yes" if flag else "no")
        elif name in _CLOCK_TIME_COLUMNS:
            formatted[name] = _format_column(column, lambda minute: format_clock_time(int(minute)))
        elif name == "minutes":
            formatted[name] = _format_column(column.round(_DURATION_DECIMALS), _format_number)
        else:
            kind = column.dtype.kind
            formatted[name] = _format_column(
                column, _format_iso_date if kind == "M" else _format_number if kind == "f" else str
            )
    return pd.DataFrame(formatted, dtype=object)


def select_audience(rows: pd.DataFrame, audience: str) -> pd.DataFrame:
    """Return only the ratings of `audience`, whether `rows` is in long or wide format."""
    if RATING_COLUMN_PREFIX + audience in rows:
        rows = rows.assign(
            audience=audience,
            **{
                measure: rows.get(get_measure_column(measure, audience), np.nan)
                for measure in MEASURE_COLUMNS
                if measure in rows or get_measure_column(measure, audience) in rows
            },
        )
    prefixes = tuple(f"{measure}: " for measure in MEASURE_COLUMNS)
    extra_columns = [column for column in rows if str(column).startswith(prefixes)]
    return rows[(rows["audience"] == audience) & rows["rating"].notna()].drop(columns=extra_columns)


def _format_column(column: pd.Series[Any], format_value: Callable[[Any], str]) -> NDArray[Any]:
    codes, distinct = pd.factorize(column)
    # A missing value has code -1, which indexes the trailing "".
    return np.array([*map(format_value, distinct), ""], object)[codes]


def _format_iso_date(timestamp: pd.Timestamp) -> str:
    return timestamp.date().isoformat()


def _format_hh_mm(seconds: float) -> str:
    return format_clock_time(int(seconds // 60))


def _format_hh_mm_ss(seconds: float) -> str:
    return f"{_format_hh_mm(seconds)}:{seconds % 60:02.0f}"


def _format_number(number: float) -> str:
    return np.format_float_positional(number, 12, fractional=False, trim="-")
