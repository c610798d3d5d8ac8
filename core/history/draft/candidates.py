"""Candidates for one weekday: each title at its usual time, with its vote in every planned week."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from daypart.core.history.draft.recurrence_inference import RecurrenceDetector, RecurrenceMatch
from daypart.core.history.draft.timeline import FloatArray, IntArray, Timeline
from daypart.core.history.draft.vote import VoteQuery, compute_votes, list_season_days
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.strands import MIN_FILM_MINUTES

MIN_CANDIDATE_VOTE = 0.05
_SOURCE_WEEKS = 16
_TIMING_HALF_LIFE_WEEKS = 4
_OTHER_DAY_WEIGHT = 0.02
"""Timing weight of an airing on another weekday or in last year."""
_MIN_OVERLAP_RATIO = 0.7
"""Two airings are in one slot if their intersection is this fraction of their union."""
_JITTER_MINUTES = 4
_MIN_USUAL_SUPPORT = 0.4
_RECENT_WEEKS, _MIN_FREQUENT_DAYS = 8, 3
"""Every timing of a title that airs on this many of the recent weeks is a candidate."""
_MIN_LONG_STRIP_DAYS = 4
_SAMPLE_FRACTIONS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_NEARBY_OFFSETS = np.arange(-60, 61, 10)
_PRESENCE_HALF_LIFE_WEEKS = 5
_SHORT_HISTORY_DAYS = 13
"""In a history up to this long, one airing is enough to make a short programme regular."""


@dataclass(frozen=True, eq=False)
class Candidate:
    code: int
    day: int
    """The first planned day on its weekday."""
    start: int
    end: int
    start_spread: int
    """The median distance of its airings' starts from `start`."""
    rows: list[int]
    """Its airings: those on the same weekday, latest first, and then any others."""
    aired_days: frozenset[int]
    support: float
    """The fraction of the recent weeks that had this timing."""
    votes: FloatArray
    """The mean vote over its length, by planned week."""
    peak_votes: FloatArray
    has_aired: NDArray[np.bool_]
    """Whether it held the slot on each of the weekday's source days."""
    presence: float
    """The weighted share of those days on which the title aired in or near the slot."""
    pattern: RecurrenceMatch | None


def list_candidates(
    timeline: Timeline, weights: FloatArray, day: int, week_count: int
) -> list[Candidate]:
    """Return the candidates for `day` and the same weekday of the following weeks."""
    origin, target_days = timeline.day_count, day + 7 * np.arange(week_count)
    source_days = timeline.list_source_days(day, origin)
    slots = _find_slots(timeline, source_days, target_days) if len(source_days) else []
    if not slots:
        return []
    codes, starts, ends = np.array([(slot.code, slot.start, slot.end) for slot in slots]).T
    lengths = np.minimum(ends, MINUTES_PER_DAY) - starts
    minutes = (starts[:, None] + lengths[:, None] * _SAMPLE_FRACTIONS).astype(np.int64)
    query = VoteQuery(origin, day, minutes.ravel(), codes.repeat(len(_SAMPLE_FRACTIONS)))
    votes = compute_votes(timeline, weights, query, target_days).reshape(-1, *minutes.shape)
    mean_votes, peak_votes = votes.mean(2).T, votes.max(2).T

    is_match = timeline.grid[source_days[:, None, None], minutes] == codes[:, None]
    has_aired = (is_match.mean(2) >= 0.4).T
    nearby = np.clip((starts + lengths // 2)[:, None] + _NEARBY_OFFSETS, 0, MINUTES_PER_DAY - 1)
    aired_nearby = timeline.grid[source_days[:, None, None], nearby]
    has_aired_nearby = ((aired_nearby == codes[:, None]).any(2) | is_match.any(2)).T
    decay = 0.5 ** (np.arange(len(source_days)) / _PRESENCE_HALF_LIFE_WEEKS)
    totals = decay @ (aired_nearby >= 0).any(2)
    presences = (has_aired_nearby @ decay / np.maximum(totals, 1)).tolist()
    detector = RecurrenceDetector([timeline.get_date(d) for d in source_days.tolist()])
    source_indices = {source_day: index for index, source_day in enumerate(source_days.tolist())}
    candidates = []
    for index, slot in enumerate(slots):
        slot_days = timeline.days[slot.rows].tolist()
        has_aired[index, [source_indices[d] for d in slot_days if d in source_indices]] = True
        pattern = None
        if has_aired[index].sum() > 2 and not has_aired[index, :2].all():
            pattern = detector.detect_recurrence(has_aired[index] | has_aired_nearby[index])
        if pattern:
            dates = map(timeline.get_date, target_days.tolist())
            is_included = np.array([pattern.recurrence.includes_day(d) for d in dates])
            vote = (pattern.match_count + 0.5) / (pattern.day_count + 1)
            mean_votes[index] = peak_votes[index] = vote * is_included
        if mean_votes[index].max() < MIN_CANDIDATE_VOTE:
            continue
        candidates.append(
            Candidate(
                slot.code,
                day,
                slot.start,
                slot.end,
                slot.start_spread,
                slot.rows,
                frozenset(slot_days),
                slot.support,
                mean_votes[index],
                peak_votes[index],
                has_aired[index],
                presences[index],
                pattern,
            )
        )
    _discount_displaced_votes(candidates)
    return candidates


def _discount_displaced_votes(candidates: list[Candidate]) -> None:
    """Lower, in place, the votes of weekly candidates in the weeks of an overlapping pattern."""
    for recurring in (candidate for candidate in candidates if candidate.pattern):
        for other in candidates:
            overlap = min(other.end, recurring.end) - max(other.start, recurring.start)
            if overlap > 0 and not other.pattern:
                other.votes[:] *= 1 - recurring.votes * overlap / (other.end - other.start)


@dataclass(frozen=True)
class _TitleSlot:
    code: int
    start: int
    end: int
    start_spread: int
    rows: list[int]
    support: float


type _WeightedAiring = tuple[int, int, float, int, int]
"""Start, end, timing weight, day and row."""


def _find_slots(
    timeline: Timeline, source_days: IntArray, target_days: IntArray
) -> list[_TitleSlot]:
    """Group each title's airings into slots, omitting one-offs."""
    origin, weekdays = timeline.day_count, source_days[:_SOURCE_WEEKS]
    decay = 0.5 ** (np.arange(len(weekdays)) / _TIMING_HALF_LIFE_WEEKS)
    day_weights = np.full(origin, _OTHER_DAY_WEIGHT)
    day_weights[weekdays] = np.maximum(decay * timeline.day_weights[weekdays], _OTHER_DAY_WEIGHT)
    total_weight = day_weights[weekdays].sum()
    latest_days = timeline.select_complete_days(origin - np.arange(1, 8), origin)
    season_days = list_season_days(timeline, target_days, origin)
    days = np.concatenate([weekdays, latest_days, season_days])
    rows = timeline.list_day_rows(np.array(list(dict.fromkeys(days.tolist()))))
    rows = rows[timeline.codes[rows] >= 0]

    airings_by_code: dict[int, list[_WeightedAiring]] = defaultdict(list)
    starts, row_days = timeline.starts[rows], timeline.days[rows]
    columns = starts, starts + timeline.lengths[rows], day_weights[row_days], row_days, rows
    airings = zip(*(column.tolist() for column in columns), strict=True)
    for code, airing in zip(timeline.codes[rows].tolist(), airings, strict=True):
        airings_by_code[code].append(airing)

    slots: list[_TitleSlot] = []
    recent_weekdays = set(weekdays[:_RECENT_WEEKS].tolist())
    is_short_history = timeline.is_complete.sum() <= _SHORT_HISTORY_DAYS
    for code, title_airings in airings_by_code.items():
        is_frequent = len(recent_weekdays & {a[3] for a in title_airings}) >= _MIN_FREQUENT_DAYS
        is_binge = (
            not is_short_history
            and len(title_airings) > 2
            and title_airings[0][3] == title_airings[-1][3]
        )
        title_slots = []
        for group in _group_by_timing(title_airings):
            start, end, _, day, row = group[0]
            is_launch = day == weekdays[0] and (
                (timeline.is_numbered[row] and not is_binge)
                or (is_short_history and end - start < MIN_FILM_MINUTES)
            )
            # A film that was repeated on another weekday is still a one-off.
            is_repeated = len(group) > 1 and (
                end - start < MIN_FILM_MINUTES
                or len(group) >= _MIN_LONG_STRIP_DAYS
                or sum((airing[3] - target_days[0]) % 7 == 0 for airing in group) > 1
            )
            if is_repeated or is_launch or (is_frequent and day in recent_weekdays):
                start = _compute_weighted_median([(airing[0], airing[2]) for airing in group])
                end = _compute_weighted_median([(airing[1], airing[2]) for airing in group])
                support = sum(airing[2] for airing in group) / total_weight
                group_rows = [airing[4] for airing in group]
                spread = _compute_weighted_median([(abs(a[0] - start), a[2]) for a in group])
                end = max(end, start + 1)
                title_slots.append(_TitleSlot(code, start, end, spread, group_rows, support))
        slots += _drop_rare_timings(title_slots)
    return slots


def _drop_rare_timings(title_slots: list[_TitleSlot]) -> list[_TitleSlot]:
    """Return `title_slots` without the extended or moved variants of a usual timing."""
    usual_slots = [slot for slot in title_slots if slot.support >= _MIN_USUAL_SUPPORT]
    return [
        slot
        for slot in title_slots
        if not any(
            usual.support > 2 * slot.support
            and 2 * (min(usual.end, slot.end) - max(usual.start, slot.start))
            > usual.end - usual.start
            for usual in usual_slots
        )
    ]


def _group_by_timing(airings: list[_WeightedAiring]) -> list[list[_WeightedAiring]]:
    """Put each airing in the group whose first airing it overlaps most, or in a new one.

    A group has at most one airing per day. `airings` must have each day's airings together.
    """
    groups: list[list[_WeightedAiring]] = []
    for airing in airings:
        start, end, _, day, _ = airing
        best_group, best_ratio = None, _MIN_OVERLAP_RATIO
        for group in groups:
            group_start, group_end = group[0][0], group[0][1]
            if group_start - _JITTER_MINUTES < end and start < group_end + _JITTER_MINUTES:
                overlap = min(end, group_end) - max(start, group_start) + 2 * _JITTER_MINUTES
                ratio = overlap / (max(end, group_end) - min(start, group_start) + _JITTER_MINUTES)
                if ratio >= best_ratio and group[-1][3] != day:
                    best_group, best_ratio = group, ratio
        if best_group:
            best_group.append(airing)
        else:
            groups.append([airing])
    return groups


def _compute_weighted_median(weighted_values: list[tuple[int, float]]) -> int:
    remaining = sum(weight for _, weight in weighted_values) / 2
    for value, weight in sorted(weighted_values):
        remaining -= weight
        if remaining <= 0:
            return value
    raise ValueError("weighted_values must not be empty")
