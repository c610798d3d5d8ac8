"""The slots that each title has had in the history: their length, their times and their ratings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.history.airings import count_episodes
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock

_CELL_MINUTES = 30
_CELLS_PER_DAY = MINUTES_PER_DAY // _CELL_MINUTES
CELL_COUNT = 2 * _CELLS_PER_DAY
"""Half hours of a weekday, followed by those of a weekend day."""
_MIN_CELL_SHARE = 0.05
"""Minimum share of a title's airings in a cell for the cell to be one of its usual times."""
_MIN_SERIAL_DAYS, _MAX_SERIAL_GAP_DAYS = 4, 8
"""A serial has aired on at least this many days, at most this far apart in the median."""
_MIN_WHOLE_SHARE = 0.75
"""An airing shorter than this share of its title's long airings is a fragment."""


@dataclass(frozen=True, slots=True)
class TitleSlots:
    minutes: int
    """Usual slot length of one episode: the median by airtime, which discounts fragments."""
    is_serial: bool
    """Whether it has aired weekly or more often, with or without episode numbers."""
    usual_cells: bytes
    """`CELL_COUNT` booleans: the times at which it has aired, give or take one cell."""
    rating: float
    """Mean rating; NaN if it has none."""
    max_consecutive_count: int = 1
    """The most editions that it has aired back to back."""


def get_time_cells(is_weekend: BoolArray, broadcast_minutes: IntArray) -> IntArray:
    """Return indices into `TitleSlots.usual_cells`."""
    return _CELLS_PER_DAY * is_weekend + broadcast_minutes // _CELL_MINUTES % _CELLS_PER_DAY


def infer_title_slots(own_history: pd.DataFrame, clock: BroadcastClock) -> dict[str, TitleSlots]:
    own_history = _join_split_airings(own_history, clock)
    codes, names = pd.factorize(own_history["title"])
    rows = pd.DataFrame(
        {
            "code": codes,
            "day": clock.get_broadcast_days(own_history["start"]).astype(np.int64),
            "minutes": (own_history["minutes"] / count_episodes(own_history)).to_numpy(),
            "rating": own_history["rating"].to_numpy(),
        }
    )
    by_length = rows.sort_values("minutes")
    airtime = by_length.groupby("code")["minutes"]
    lengths = by_length[2 * airtime.cumsum() >= airtime.transform("sum")].groupby("code")["minutes"]
    days = rows[["code", "day"]].drop_duplicates().sort_values("day")
    gaps = days.groupby("code")["day"].diff().groupby(days["code"])
    is_serial = (gaps.size() >= _MIN_SERIAL_DAYS) & (gaps.median() <= _MAX_SERIAL_GAP_DAYS)
    usual_cells = _find_usual_cells(own_history, codes, clock)
    columns = (
        lengths.first().reindex(range(len(names)), fill_value=0),
        is_serial,
        usual_cells,
        rows.groupby("code")["rating"].mean(),
        count_consecutive_airings(own_history).groupby(codes).max(),
    )
    return {
        str(name): TitleSlots(round(minutes), bool(serial), cells.tobytes(), rating, int(count))
        for name, minutes, serial, cells, rating, count in zip(names, *columns, strict=True)
    }


def count_consecutive_airings(own_history: pd.DataFrame) -> pd.Series:
    """Return, per row, the number of whole airings of its title in its back-to-back sequence.

    `own_history` is in time order.
    """
    codes, minutes = pd.factorize(own_history["title"])[0], own_history["minutes"]
    is_whole = minutes >= _MIN_WHOLE_SHARE * minutes.groupby(codes).transform("quantile", 0.75)
    gaps = own_history["start"].diff().dt.total_seconds() / 60 - minutes.shift()
    is_first = (np.diff(codes, prepend=-1) != 0) | (gaps > MAX_JUNCTION_MINUTES)
    return is_whole.groupby(is_first.cumsum()).transform("sum")


def _join_split_airings(own_history: pd.DataFrame, clock: BroadcastClock) -> pd.DataFrame:
    """Join the two rows of each airing that the ratings cut at the start of the broadcast day."""
    rows = own_history.sort_values("start")
    previous = rows[["start", "minutes", "title", "episode"]].shift()
    gaps = (rows["start"] - previous["start"]).dt.total_seconds() / 60 - previous["minutes"]
    is_continuation = (
        (clock.get_broadcast_minutes(rows["start"]) == clock.day_start)
        & (gaps.abs() <= 1)
        & (rows["title"] == previous["title"])
        & (rows["episode"].fillna(0) == previous["episode"].fillna(0))
    )
    extra_minutes = rows["minutes"].where(is_continuation, 0).shift(-1, fill_value=0)
    joined: pd.DataFrame = rows.assign(minutes=rows["minutes"] + extra_minutes)[~is_continuation]
    return joined


def _find_usual_cells(
    own_history: pd.DataFrame, codes: IntArray, clock: BroadcastClock
) -> BoolArray:
    """Return a (title code, cell) mask of the usual times."""
    first_cells = clock.get_broadcast_minutes(own_history["start"]) - _CELL_MINUTES
    lengths = own_history["minutes"].to_numpy().clip(1, MINUTES_PER_DAY / 2).astype(np.int64)
    cell_counts = (first_cells % _CELL_MINUTES + lengths - 1) // _CELL_MINUTES + 3
    rows = np.repeat(np.arange(len(codes)), cell_counts)
    offsets = np.arange(len(rows)) - (cell_counts.cumsum() - cell_counts)[rows]
    cells = get_time_cells(
        clock.get_weekend_mask(own_history["start"])[rows],
        first_cells[rows] + _CELL_MINUTES * offsets,
    )
    airing_counts = np.bincount(codes)
    counts = np.bincount(
        codes[rows] * CELL_COUNT + cells, minlength=len(airing_counts) * CELL_COUNT
    )
    return counts.reshape(-1, CELL_COUNT) >= _MIN_CELL_SHARE * airing_counts[:, None]
