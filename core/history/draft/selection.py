"""Selection of the non-overlapping candidates that are expected to get most airtime right."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from daypart.core.history.draft.candidates import Candidate
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.strands import MIN_FILM_MINUTES

_MIN_VOTE = 0.15
"""A slot in which no title has this vote becomes a strand."""
_MIN_FILM_VOTE = 0.35
"""Applies instead to a title of film length, since such slots usually rotate."""
_MIN_REGULAR_VOTE = 0.05
"""Applies instead to a title with `_MIN_PRESENCE`: it is regular, and only its time varies."""
_MIN_PRESENCE = 0.35
_INCUMBENT_BONUS = 0.1
"""Added to the vote of what is already drafted in a slot, so that weeks rarely differ."""
_SUPPORT_BONUS = 0.04
"""Among timings of one title, favours the most frequent."""
_MIN_SHARED_DAYS_FRACTION = 0.25
"""Consecutive airings of one title have aired together on this fraction of their days."""
_MAX_OVERLAP_MINUTES = 30
_MAX_OVERLAP_FRACTION = 0.4
"""A programme can lose this much of its end to the next one's usual start."""


class _Interval(NamedTuple):
    start: int
    end: int
    minute_value: float
    candidate: Candidate


def select_weeks(candidates: Sequence[Candidate], week_count: int) -> list[list[Candidate]]:
    """Return the candidates to draft in each of `week_count` weeks, in order of start."""
    viable = [c for c in candidates if c.votes.max() > _get_min_vote(c)]
    weeks: list[list[Candidate]] = []
    for week in range(week_count):
        # Two weeks, so that a programme keeps its slot across a monthly or fortnightly one.
        incumbents = {candidate for selected in weeks[-2:] for candidate in selected}
        selected = _select_week(viable, week, incumbents)
        while duplicates := _find_duplicates(selected):
            viable = [candidate for candidate in viable if candidate not in duplicates]
            selected = _select_week(viable, week, incumbents)
        weeks.append(selected)
    return weeks


def _find_duplicates(selected: Sequence[Candidate]) -> set[Candidate]:
    """Return the rarer of any two consecutive candidates that are timings of the same airing."""
    return {
        min(first, second, key=lambda candidate: candidate.support)
        for first, second in pairwise(selected)
        if (first.code, first.day) == (second.code, second.day)
        and len(first.aired_days & second.aired_days)
        < _MIN_SHARED_DAYS_FRACTION * min(len(first.aired_days), len(second.aired_days))
    }


def _get_min_vote(candidate: Candidate) -> float:
    if candidate.presence >= _MIN_PRESENCE:
        return _MIN_REGULAR_VOTE
    return _MIN_FILM_VOTE if candidate.end - candidate.start >= MIN_FILM_MINUTES else _MIN_VOTE


def _select_week(
    candidates: Sequence[Candidate], week: int, incumbents: Collection[Candidate]
) -> list[Candidate]:
    """Return the best candidates for `week`, in order, by weighted interval scheduling."""
    intervals = []
    for candidate in candidates:
        vote = float(candidate.votes[week])
        if vote and (vote := vote + _INCUMBENT_BONUS * (candidate in incumbents)) > _get_min_vote(
            candidate
        ):
            offset = candidate.day * MINUTES_PER_DAY
            value = (vote - _MIN_REGULAR_VOTE) * (1 + _SUPPORT_BONUS * candidate.support)
            intervals.append(
                _Interval(offset + candidate.start, offset + candidate.end, value, candidate)
            )
    intervals.sort(key=lambda interval: interval.end)
    ends = [interval.end for interval in intervals]
    # `totals[i]` is the best total that ends with interval i. `prefix_best[n]` is the best
    # (total, last index) among the first n intervals.
    totals: list[float] = []
    predecessors: list[int] = []
    prefix_best = [(0.0, -1)]
    for index, (start, end, minute_value, _) in enumerate(intervals):
        disjoint_count = bisect_right(ends, start)
        best = prefix_best[disjoint_count]
        limit = bisect_right(ends, min(start + _MAX_OVERLAP_MINUTES, end - 1))
        for other_index in range(disjoint_count, limit):
            other = intervals[other_index]
            overlap = other.end - start
            if overlap <= _MAX_OVERLAP_FRACTION * (other.end - other.start):
                best = max(best, (totals[other_index] - overlap * other.minute_value, other_index))
        totals.append(best[0] + (end - start) * minute_value)
        predecessors.append(best[1])
        prefix_best.append(max(prefix_best[-1], (totals[-1], index)))
    selected, index = [], prefix_best[-1][1]
    while index >= 0:
        selected.append(intervals[index].candidate)
        index = predecessors[index]
    return selected[::-1]
