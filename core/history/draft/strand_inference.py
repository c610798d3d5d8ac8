"""Inference of strands in the time that is usually rated, but that no title holds."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.history.draft.timeline import FloatArray, Timeline
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.strands import ANY_KIND, FILM_KIND, MIN_FILM_MINUTES

SOURCE_WEEKS = 8
_HALF_LIFE_WEEKS = 6
_MIN_RATED_SHARE = 0.55
_MIN_JUNCTION_SHARE = 0.45
_JUNCTION_TOLERANCE_MINUTES = 5
_MIN_PART_MINUTES = 25
_MIN_GENRE_SHARE, _MIN_GENRE_COUNT = 0.85, 4
"""Strict, because many strands are tested at once and the planner keeps to a strand's genre."""
_MIN_FILM_SHARE = 0.55
_MAX_FILM_MINUTES = 135


@dataclass(frozen=True)
class StrandSlot:
    """Times are in minutes from the start of the first planned day."""

    start: int
    end: int
    kind: str
    match_count: int
    """The slot held a programme of its kind on this many of `day_count` recent weeks."""
    day_count: int
    title_count: int
    """Number of distinct titles that it held."""


class StrandDetector:
    """Describes any interval of the week from the same interval of the recent weeks."""

    def __init__(self, timeline: Timeline, own_history: pd.DataFrame) -> None:
        self._timeline = timeline
        self._genres, self._titles = (own_history[name].array for name in ("genre", "title"))
        rows = np.full((SOURCE_WEEKS, 7, MINUTES_PER_DAY), -1, np.int32)
        weights = np.zeros((SOURCE_WEEKS, 7))
        for index in range(7):
            days = timeline.list_source_days(timeline.day_count + index, timeline.day_count)
            days = days[:SOURCE_WEEKS]
            rows[: len(days), index] = timeline.row_grid[days]
            weights[: len(days), index] = 0.5 ** (np.arange(len(days)) / _HALF_LIFE_WEEKS)
        self._rows = rows.reshape(SOURCE_WEEKS, -1)
        self._weights = (weights / np.maximum(weights.sum(0), 1e-9)).repeat(MINUTES_PER_DAY, 1)
        is_rated = self._rows >= 0
        is_rated = ~_dilate_mask(
            ~_dilate_mask(is_rated, MAX_JUNCTION_MINUTES // 2), MAX_JUNCTION_MINUTES // 2
        )
        self._is_measured = (self._weights * is_rated).sum(0) >= _MIN_RATED_SHARE
        is_start = (np.diff(self._rows, prepend=-1) != 0) & (self._rows >= 0)
        self._start_shares: FloatArray = (self._weights * is_start).sum(0)
        is_near_start = _dilate_mask(is_start, _JUNCTION_TOLERANCE_MINUTES)
        self._junction_shares: FloatArray = (self._weights * is_near_start).sum(0)
        self._slots_by_gap: dict[tuple[int, int], list[StrandSlot]] = {}

    def find_strands(self, occupied: list[tuple[int, int]]) -> list[StrandSlot]:
        """Return strands for the measured time outside the `occupied` intervals of a week."""
        is_free = self._is_measured.copy()
        for start, end in occupied:
            is_free[start:end] = False
            is_free[: max(end - len(is_free), 0)] = False
        gaps = np.flatnonzero(np.diff(is_free, prepend=False, append=False)).reshape(-1, 2)
        slots = []
        for start, end in gaps[gaps[:, 1] - gaps[:, 0] > MAX_JUNCTION_MINUTES].tolist():
            if (start, end) not in self._slots_by_gap:
                bounds = pairwise([start, *self._find_junctions(start, end), end])
                self._slots_by_gap[start, end] = [self._describe_slot(*pair) for pair in bounds]
            slots += self._slots_by_gap[start, end]
        return slots

    def _find_junctions(self, start: int, end: int) -> list[int]:
        """Return the usual programme starts between `start` and `end`, in order."""
        inner = slice(start + _MIN_PART_MINUTES, end - _MIN_PART_MINUTES + 1)
        if inner.start >= inner.stop:
            return []
        shares = self._junction_shares[inner]
        scores = np.where(shares >= _MIN_JUNCTION_SHARE, shares + self._start_shares[inner], 0)
        if not scores.any():
            return []
        minute = inner.start + int(scores.argmax())
        return [*self._find_junctions(start, minute), minute, *self._find_junctions(minute, end)]

    def _describe_slot(self, start: int, end: int) -> StrandSlot:
        middle = (start + end) // 2
        day_count = int(np.count_nonzero(self._weights[:, middle]))
        rows = [row for row in self._rows[:, middle].tolist() if row >= 0]
        genres = Counter(filter(None, (self._genres[row] for row in rows)))
        lengths = self._timeline.lengths[rows]
        is_film = (lengths >= MIN_FILM_MINUTES) & (lengths <= _MAX_FILM_MINUTES)
        film_count = int(is_film.sum())
        genre, genre_count = next(iter(genres.most_common(1)), ("", 0))
        kind, match_count = ANY_KIND, len(rows)
        if genre_count >= max(_MIN_GENRE_SHARE * len(rows), _MIN_GENRE_COUNT):
            kind, match_count = genre, genre_count
        elif (
            MIN_FILM_MINUTES <= end - start <= _MAX_FILM_MINUTES
            and film_count >= _MIN_FILM_SHARE * max(len(rows), 1)
        ):
            kind, match_count = FILM_KIND, film_count
        title_count = len({self._titles[row] for row in rows})
        return StrandSlot(start, end, kind, match_count, day_count, title_count)


def _dilate_mask(mask: NDArray[np.bool_], radius: int) -> NDArray[np.bool_]:
    """Return whether any element within `radius` along the last axis is true."""
    dilated = mask.copy()
    for shift in range(1, radius + 1):
        dilated[:, shift:] |= mask[:, :-shift]
        dilated[:, :-shift] |= mask[:, shift:]
    return dilated
