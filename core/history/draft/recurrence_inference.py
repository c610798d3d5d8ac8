"""Detection of slots that recur every few weeks, or on one weekday of the month."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daypart.core.schedule.recurrence import MONTH_ORDINALS, Recurrence

_MAX_INTERVAL_WEEKS = 4
_MIN_OCCURRENCES = 4
"""One fewer is enough if the history has no room for more."""
_MAX_OCCURRENCES = 8
_MIN_PRECISION = 0.75
_MAX_STRAY_FRACTION = 0.2
"""Maximum ratio of the airings outside a pattern to those in it."""


class RecurrenceMatch(NamedTuple):
    recurrence: Recurrence
    match_count: int
    day_count: int


class RecurrenceDetector:
    """Tests titles against every pattern, on the instances of one weekday."""

    def __init__(self, days: Sequence[date]) -> None:
        """`days` are the recorded instances of the weekday, latest first."""
        self._patterns = [
            Recurrence(interval, anchor)
            for interval in range(2, _MAX_INTERVAL_WEEKS + 1)
            for anchor in days[:interval]
        ] + [Recurrence(month_ordinal=ordinal) for ordinal in sorted(MONTH_ORDINALS)]
        self._masks = np.array([[p.includes_day(day) for day in days] for p in self._patterns])
        self._day_counts = self._masks.cumsum(1)
        self._skipped_counts = (~self._masks).cumsum(1)

    def detect_recurrence(self, has_aired: NDArray[np.bool_]) -> RecurrenceMatch | None:
        """Return the pattern that best explains `has_aired`, or None for weekly or irregular.

        A pattern must hold from the latest day back, over at least `_MIN_OCCURRENCES`.
        """
        match_counts = (self._masks & has_aired).cumsum(1)
        stray_counts = (~self._masks & has_aired).cumsum(1)
        miss_counts = self._day_counts - match_counts
        is_valid = (
            (self._day_counts <= _MAX_OCCURRENCES)
            & (match_counts >= _MIN_PRECISION * self._day_counts)
            & (stray_counts <= _MAX_STRAY_FRACTION * match_counts)
            & (self._skipped_counts >= match_counts - 1)
            # A pattern that has missed its last two occurrences has ended.
            & ((self._day_counts == 2) & (match_counts > 0)).any(1, keepdims=True)
        )
        scores = match_counts - (miss_counts + stray_counts)
        min_scores = np.clip(self._day_counts[:, -1:], _MIN_OCCURRENCES - 1, _MIN_OCCURRENCES)
        scores = np.where(is_valid & (scores >= min_scores), scores, 0)
        index = np.unravel_index(scores.argmax(), scores.shape)
        if not scores[index]:
            return None
        counts = int(match_counts[index]), int(self._day_counts[index])
        return RecurrenceMatch(self._patterns[index[0]], *counts)


def bound_recurrence(
    recurrence: Recurrence, drafted_days: Sequence[date], planned_days: Sequence[date]
) -> Recurrence:
    """Return `recurrence` with a date range if `drafted_days` start late or end early.

    `planned_days` are the plan's instances of the weekday. One missed day is an exception.
    """
    days = [day for day in planned_days if recurrence.includes_day(day)]
    first_day, last_day = drafted_days[0], drafted_days[-1]
    starts_late = sum(day < first_day for day in days) > 1
    ends_early = sum(day > last_day for day in days) > 1
    return replace(
        recurrence,
        first_day=first_day if starts_late else None,
        last_day=last_day if ends_early else None,
    )
