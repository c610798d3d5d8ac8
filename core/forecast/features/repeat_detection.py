"""Infer missing premiere flags from episode numbers."""

from dataclasses import replace

import numpy as np

from daypart.core.array_types import AnyIntArray
from daypart.core.forecast.airing_arrays import AiringArrays, KeyArray, combine_keys

REPEAT_WINDOW_DAYS = 28
"""An episode number that recurs after more days than this may belong to a new season."""


def compute_episode_keys(rows: AiringArrays) -> KeyArray:
    """Return a key per channel, title, season and episode number."""
    return combine_keys(
        rows.channel, rows.title, *np.nan_to_num([rows.season, rows.episode], nan=-1)
    )


def infer_premiere_flags(
    rows: AiringArrays,
    recent_keys: KeyArray,
    recent_days: AnyIntArray,
    *,
    independent: bool = False,
) -> AiringArrays:
    """Flag an unflagged episode as a repeat if it is in `recent_keys` or occurs earlier in `rows`.

    If `independent`, the rows are alternative placements and are not compared with each other.
    """
    unflagged = np.isnan(rows.premiere) & ~np.isnan(rows.episode)
    if not unflagged.any():
        return rows
    if independent:
        is_repeat = np.isin(compute_episode_keys(rows), recent_keys)
    else:
        keys = np.append(recent_keys, compute_episode_keys(rows))
        days = np.append(recent_days, rows.day)
        order = np.lexsort((np.append(np.zeros(len(recent_keys)), rows.start), keys))
        follows_same_episode = np.zeros(len(keys), bool)
        follows_same_episode[order[1:]] = (np.diff(keys[order]) == 0) & (
            np.diff(days[order]) <= REPEAT_WINDOW_DAYS
        )
        is_repeat = follows_same_episode[len(recent_keys) :]
    return replace(rows, premiere=np.where(unflagged, ~is_repeat, rows.premiere))
