"""Point-in-time lookup of history rows by key.

Every feature reads past airings through `AsOfIndex.find_rows`, which returns only entries from
before a given history row. Training and prediction share this path, so neither can leak future
data.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyIntArray, BoolArray
from daypart.core.forecast.airing_arrays import KeyArray

_ROW_STRIDE = 1 << 31


@dataclass(frozen=True)
class AsOfIndex:
    keys: KeyArray
    """Sorted and unique."""
    sort_keys: KeyArray
    """Per entry, `key code * _ROW_STRIDE + history row`, in ascending order."""

    def find_rows(
        self, keys: KeyArray, row_limits: AnyIntArray, depth: int
    ) -> tuple[AnyIntArray, BoolArray]:
        """Return the last `depth` history rows below `row_limits` per key, newest first, and a mask
        of the valid ones. The others are 0.
        """
        codes = find_keys(self.keys, keys)
        if not len(self.sort_keys):
            return np.zeros((len(keys), depth), np.int64), np.zeros((len(keys), depth), bool)
        first = codes * _ROW_STRIDE
        entries = (
            np.searchsorted(self.sort_keys, first + row_limits)[:, None] - 1 - np.arange(depth)
        )
        is_valid = entries >= 0
        rows = self.sort_keys.take(entries, mode="clip")
        rows -= first[:, None]
        is_valid &= rows >= 0
        rows *= is_valid
        return rows, is_valid

    def select_rows(self, is_selected: BoolArray) -> AsOfIndex:
        """Return an index of the history rows for which `is_selected` is true."""
        return AsOfIndex(self.keys, self.sort_keys[is_selected[self.sort_keys % _ROW_STRIDE]])

    def keep_latest(self, depth: int) -> AsOfIndex:
        """Return an index of the last `depth` entries per key, which suffices to forecast from the
        end of the history.
        """
        codes = self.sort_keys // _ROW_STRIDE
        keep = np.append(codes, np.full(depth, -1))[depth:] != codes
        return AsOfIndex(self.keys, self.sort_keys[keep])


def build_as_of_index(keys: KeyArray, rows: AnyIntArray) -> AsOfIndex:
    codes, unique_keys = pd.factorize(keys, sort=True)
    return AsOfIndex(unique_keys, np.sort(codes * _ROW_STRIDE + rows))


def find_keys(sorted_keys: KeyArray, keys: KeyArray) -> AnyIntArray:
    """Return the index of each of `keys` in `sorted_keys`, or -1 if it is absent."""
    positions = np.searchsorted(sorted_keys, keys)
    is_found = positions < len(sorted_keys)
    is_found[is_found] = sorted_keys[positions[is_found]] == keys[is_found]
    return np.where(is_found, positions, -1)
