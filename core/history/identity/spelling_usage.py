"""When and for how long each spelling aired. Ratings are not read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.history.duration_imputation import impute_durations
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.possible_matches import is_film_genre

USAGE_COLUMNS = ["channel", "start", "minutes", "title", "episode", "genre"]

_SLOT_MINUTES = 30
_DAY_RADIX = 10**7
_MIN_TRUNCATION_WIDTH = 10
_MIN_TRUNCATED_NAMES = 3
_MIN_TRUNCATION_EXCESS = 2.5


@dataclass(frozen=True, slots=True)
class SpellingUsage:
    airing_count: int = 0
    minutes: float = 0.0
    """Median slot length."""
    day_count: int = 0
    is_recurring: bool = False
    """Whether it has several episode numbers, or kept its slot on the next day or week."""
    slot: tuple[str, int, int] = ("", 0, 0)
    """Channel, weekday and half-hour index of its first airing."""
    fills_column: bool = False
    """Whether its length is the width at which one of its channels truncates names."""
    film_minutes: float = 0.0
    """Median length of its airings with a film genre, if it also has airings of another kind."""


def summarise_spellings(tables: Sequence[pd.DataFrame]) -> dict[str, SpellingUsage]:
    """Return the usage of each title in `tables`, which have one row per airing."""
    frames = [impute_durations(table) for table in tables if len(table)]
    if not frames:
        return {}
    rows = pd.concat([frame[USAGE_COLUMNS] for frame in frames], ignore_index=True)
    codes, name_index = pd.factorize(rows["title"])
    names = name_index.tolist()
    start_minutes = rows["start"].to_numpy("datetime64[m]").astype(np.int64)
    days = start_minutes // MINUTES_PER_DAY
    half_hours = (start_minutes % MINUTES_PER_DAY + _SLOT_MINUTES // 3) // _SLOT_MINUTES
    rows["code"] = codes
    film_genres = [genre for genre in rows["genre"].unique() if is_film_genre(genre)]
    is_film = rows["genre"].isin(film_genres).to_numpy()
    is_other_kind = ~is_film & ((rows["genre"] != "") | rows["episode"].notna())
    is_film_homonym = is_film & (np.bincount(codes, is_other_kind) > 0)[codes]
    rows = rows.assign(
        minutes=rows["minutes"].mask(is_film_homonym),
        film_minutes=rows["minutes"].where(is_film_homonym),
    )
    summary = rows.groupby("code").agg(
        film_minutes=("film_minutes", "median"),
        airing_count=("minutes", "size"),
        minutes=("minutes", "median"),
        min_episode=("episode", "min"),
        max_episode=("episode", "max"),
    )
    # Sorting combined keys is several times faster than hashing them.
    padded_days = days - days.min() + 8
    title_days = _sort_distinct(codes * _DAY_RADIX + padded_days)
    summary["day_count"] = np.bincount(title_days // _DAY_RADIX)
    slot_days = _sort_distinct((codes * MINUTES_PER_DAY + half_hours) * _DAY_RADIX + padded_days)
    is_recurring = (summary["min_episode"] < summary["max_episode"]).to_numpy(copy=True)
    # The day before is the previous key, and the week before is at most seven keys back.
    keeps_slot = np.diff(slot_days, prepend=-1) == 1
    for lag in range(1, 8):
        keeps_slot[lag:] |= slot_days[lag:] - slot_days[:-lag] == 7
    is_recurring[slot_days[keeps_slot] // (MINUTES_PER_DAY * _DAY_RADIX)] = True
    # Codes are numbered in order of first appearance.
    first_rows = np.maximum.accumulate(codes).searchsorted(np.arange(len(names)))
    slots = rows["channel"].take(first_rows), days[first_rows] % 7, half_hours[first_rows]
    usages = map(
        SpellingUsage,
        *(summary[column].tolist() for column in ("airing_count", "minutes", "day_count")),
        is_recurring.tolist(),
        zip(*(column.tolist() for column in slots), strict=True),
        _find_column_width_names(rows, names),
        summary["film_minutes"].fillna(0).tolist(),
        strict=True,
    )
    return {name: usage for name, usage in zip(names, usages, strict=True) if name}


def _sort_distinct(keys: IntArray) -> IntArray:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def _find_column_width_names(rows: pd.DataFrame, names: list[str]) -> list[bool]:
    """Return whether each name's length is at a peak in its channel's histogram of name lengths."""
    lengths = np.array([len(name) for name in names])
    fills_column = np.zeros(len(names), bool)
    for _, channel_codes in rows["code"].groupby(rows["channel"]):
        codes = channel_codes.unique()
        counts = np.bincount(lengths[codes])
        for width in range(_MIN_TRUNCATION_WIDTH, len(counts)):
            # A name that is cut after a space is one character shorter, so `width - 1` is skipped.
            usual_count = max(
                counts[width - 6 : width - 1].mean(), counts[width + 1 :].max(initial=0)
            )
            if counts[width] >= max(_MIN_TRUNCATED_NAMES, _MIN_TRUNCATION_EXCESS * usual_count) or (
                width == len(counts) - 1 and counts[width] > max(counts[:width].max(), 2)
            ):
                fills_column[codes[np.abs(lengths[codes] - width) <= 1]] = True
    return list(fills_column.tolist())
