"""A channel's rating as a step function of time, with constant-time means over any interval."""

import numpy as np
from numpy.typing import ArrayLike

from daypart.core.array_types import FloatArray, IntArray


class RatingTimeline:
    """Times are minutes since the epoch. Unrated time has no weight: it is not a zero.

    Each rated minute counts once. Where airings overlap, the one that starts later has the minute.
    """

    def __init__(
        self, starts: FloatArray, ends: FloatArray, ratings: FloatArray, shares: FloatArray
    ) -> None:
        """The arrays describe rated airings in order of start. `shares` is NaN where unknown."""
        self.edges = np.unique(np.concatenate([starts, ends])) if len(starts) else np.zeros(1)
        positions, segments = expand_ranges(*np.searchsorted(self.edges, [starts, ends]))
        self.positions = np.full(len(self.edges), -1)
        """The airing that is on from each edge to the next, or -1."""
        np.maximum.at(self.positions, segments, positions)
        has_share = shares > 0
        self._minutes = self._integrate_timeline(np.ones_like(ratings))
        self._viewing = self._integrate_timeline(ratings)
        self._shared_viewing = self._integrate_timeline(ratings * has_share)
        self._total_viewing = self._integrate_timeline(np.nan_to_num(divide(100 * ratings, shares)))

    def sum_minutes(self, starts: ArrayLike, ends: ArrayLike) -> FloatArray:
        """Return the rated minutes in each interval."""
        return self._sum_between(self._minutes, starts, ends)

    def sum_viewing(self, starts: ArrayLike, ends: ArrayLike) -> FloatArray:
        """Return rating times minutes in each interval."""
        return self._sum_between(self._viewing, starts, ends)

    def get_mean_rating(
        self, starts: ArrayLike, ends: ArrayLike, axis: int | tuple[int, ...] = ()
    ) -> FloatArray:
        """Return each interval's mean rating, pooled along `axis`. NaN if unrated."""
        return divide(
            self.sum_viewing(starts, ends).sum(axis), self.sum_minutes(starts, ends).sum(axis)
        )

    def get_share(
        self, starts: ArrayLike, ends: ArrayLike, axis: int | tuple[int, ...] = ()
    ) -> FloatArray:
        """Return the percentage of total viewing, pooled as in `get_mean_rating`."""
        return divide(
            100 * self._sum_between(self._shared_viewing, starts, ends).sum(axis),
            self._sum_between(self._total_viewing, starts, ends).sum(axis),
        )

    def find_positions(self, times: ArrayLike) -> IntArray:
        """Return the position of the airing that is on at each of `times`, or -1."""
        # Index -1, before the first edge, wraps to the last edge, after which nothing is on.
        return self.positions[np.searchsorted(self.edges, times, side="right") - 1]

    def _integrate_timeline(self, values: FloatArray) -> FloatArray:
        heights = np.append(values, 0)[self.positions[:-1]]
        return np.append(0, np.cumsum(heights * np.diff(self.edges)))

    def _sum_between(self, integral: FloatArray, starts: ArrayLike, ends: ArrayLike) -> FloatArray:
        upper, lower = (
            np.interp(np.asarray(times, float), self.edges, integral) for times in (ends, starts)
        )
        return np.asarray(upper - lower)


def expand_ranges(lows: IntArray, highs: IntArray) -> tuple[IntArray, IntArray]:
    """Return every value of each `range(low, high)`, as (range indices, values)."""
    counts = np.maximum(highs - lows, 0)
    offsets = np.repeat(lows - (counts.cumsum() - counts), counts)
    return np.repeat(np.arange(len(counts)), counts), np.arange(counts.sum()) + offsets


def divide(numerators: ArrayLike, denominators: ArrayLike) -> FloatArray:
    """Divide elementwise, giving NaN where the denominator is not positive."""
    denominators = np.asarray(denominators, float)
    return np.asarray(np.asarray(numerators) / np.where(denominators > 0, denominators, np.nan))
