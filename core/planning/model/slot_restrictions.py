"""What each part of the week takes: its kind of programme, its strand's budget, its boundaries."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cached_property

import numpy as np

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.planning.model.slot_patterns import SlotPatternGroup, count_minutes_in
from daypart.core.planning.model.title_availability import TitleAvailability
from daypart.core.planning.model.week_structure import (
    HORIZON_MINUTES,
    WeekStructure,
    find_true_intervals,
    get_strip_key,
)
from daypart.core.planning.problem import PlanningProblem
from daypart.core.planning.programme_kinds import is_user_defined
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import is_same_genre
from daypart.core.schedule.weekly_limits import QuotaLimit

_MAX_OPEN_SLOT_MINUTES, _SEGMENT_MINUTES = 180, 30
"""Longer open time has held several programmes, so it is split into segments of their own kinds."""


def is_binding_strand(airing: Airing, problem: PlanningProblem) -> bool:
    """Return whether `airing` is a strand's slot that must take exactly one title.

    Freeing the slots' kinds releases the strands that were merely inferred.
    """
    strand = problem.plan.strands.get(airing.strand)
    return strand is not None and (
        strand.budget is not None or not problem.frees_kinds or is_user_defined(strand)
    )


def build_budget_mask(
    availability: TitleAvailability, slots: Sequence[Airing], problem: PlanningProblem
) -> BoolArray:
    """Return a (title, slot) mask of the titles that each slot's strand can afford."""
    strands = (problem.plan.strands.get(slot.strand) for slot in slots)
    budgets = [np.inf if s is None or s.budget is None else s.budget for s in strands]
    return np.asarray(availability.licences.costs[:, None] <= np.array(budgets, float))


def build_rerun_mask(
    availability: TitleAvailability, slots: Sequence[Airing], problem: PlanningProblem
) -> BoolArray:
    """Return a (title, slot) mask of where titles known only from the history may air again.

    A rerun displaces no programme unless the slots are freed, since its past ratings may be those
    of a premiere. An unnumbered series is only repeated while on air, in an untitled slot that it
    has recently had. `plan_single_week` starts the others.
    """
    clock = problem.channel.clock
    midpoints = np.array(
        [
            clock.get_broadcast_day(slot.start).weekday() * MINUTES_PER_DAY
            + clock.get_broadcast_minute(slot.start)
            + slot.minutes // 2
            for slot in slots
        ],
        np.int64,
    )
    violating_ids = {n for p in problem.schedule_problems if p.breaks_rule for n in p.airing_ids}
    is_untitled = np.array([not slot.title or slot.id in violating_ids for slot in slots], bool)
    mask = np.ones((len(availability.titles), len(slots)), bool)
    for row in np.flatnonzero(availability.is_offered).tolist():
        title = availability.titles[row]
        if title.source != "history" or title.name not in problem.title_patterns:
            continue
        pattern = problem.title_patterns[title.name]
        mask[row] = is_untitled | problem.frees_kinds
        if not title.is_numbered and problem.kinds.get_title_kind(title).is_series:
            starts, lengths = np.array(pattern.recent_slots, np.int64).reshape(-1, 2).T
            is_inside = (midpoints[:, None] - starts) % MINUTES_PER_WEEK < lengths
            mask[row] = is_inside.any(axis=1) & is_untitled
            mask[row] &= pattern.is_weekly or availability.current_count[row] > 0
        elif problem.is_outdated_rerun(title):
            mask[row] = False
    return mask


class SlotRestrictions:
    def __init__(
        self, problem: PlanningProblem, structure: WeekStructure, availability: TitleAvailability
    ) -> None:
        self._problem, self._structure, self._availability = problem, structure, availability
        self._slots = list(self._split_week())
        slot_by_minute = np.full(HORIZON_MINUTES + 1, -1)
        for index, slot in enumerate(self._slots):
            slot_by_minute[self._get_minute_slice(slot)] = index
        is_boundary = np.diff(slot_by_minute, prepend=-2) != 0
        self._segment_by_minute = is_boundary.cumsum() - 1
        self._slot_by_segment = slot_by_minute[is_boundary]

    def count_rejections(
        self, title_rows: IntArray, is_new: BoolArray, is_freed: BoolArray
    ) -> IntArray:
        """Return, by (subject, segment), how many earlier segments reject the subject.

        The arguments give each subject's title, whether it is a new placement rather than a move,
        and whether it may take a slot of another kind.
        """
        problem, availability, slots = self._problem, self._availability, self._slots
        allowed = build_budget_mask(availability, slots, problem)[title_rows]
        is_of_kind = problem.kinds.build_mask(availability.titles, slots, is_freed=True)[title_rows]
        if not is_freed.all():
            keeps_kind = (
                problem.kinds.build_mask(availability.titles, slots) | self._find_exemptions()
            )
            is_of_kind &= keeps_kind[title_rows] | is_freed[:, None]
        allowed &= is_of_kind
        allowed[is_new] &= build_rerun_mask(availability, slots, problem)[title_rows[is_new]]
        # The added last column serves the segments without a slot, whose index is -1.
        is_rejected = np.pad(~allowed, ((0, 0), (0, 1)))[:, self._slot_by_segment]
        return np.pad(is_rejected, ((0, 0), (1, 0))).cumsum(axis=1, dtype=np.int16)

    def build_allowed_mask(
        self, rejection_counts: IntArray, pattern_group: SlotPatternGroup
    ) -> BoolArray:
        """Return a (subject, pattern) mask, from the subjects' rows of `count_rejections`."""
        allowed = np.ones((len(rejection_counts), len(pattern_group)), bool)
        if rejection_counts[:, -1].any():
            for start, until in zip(pattern_group.start.T, pattern_group.until.T, strict=True):
                first, last = self._segment_by_minute[start], self._segment_by_minute[until - 1]
                allowed &= rejection_counts[:, first] == rejection_counts[:, last + 1]
        return allowed

    def respects_strands(self, pattern_group: SlotPatternGroup) -> BoolArray:
        """Return, per pattern, whether each slot either avoids the strands or fills one."""
        is_strand, until_by_start = self._strand_times
        start, until = pattern_group.start, pattern_group.until
        is_outside = count_minutes_in(is_strand, start, until) == 0
        return np.asarray((is_outside | (until_by_start[start] == until)).all(axis=1))

    def allows_runs(self, pattern_group: SlotPatternGroup) -> BoolArray:
        """Return, per pattern, whether a new series could keep it in later weeks without a hole.

        It must replace whole programmes, and most later weeks must hold the same ones or none.
        """
        is_blocked, is_inside_programme = self._later_week_times
        start, until = pattern_group.start, pattern_group.until
        is_free = count_minutes_in(is_blocked, start, until) == 0
        is_whole = ~is_inside_programme[start] & ~is_inside_programme[until]
        return np.asarray((is_free & is_whole).all(axis=1))

    @cached_property
    def _strand_times(self) -> tuple[BoolArray, IntArray]:
        is_strand, until_by_start = np.zeros(HORIZON_MINUTES, bool), np.full(HORIZON_MINUTES, -1)
        for airing in self._problem.airings:
            if is_binding_strand(airing, self._problem):
                minutes = self._get_minute_slice(airing)
                is_strand[minutes], until_by_start[minutes.start] = True, minutes.stop
        return is_strand, until_by_start

    @cached_property
    def _later_week_times(self) -> tuple[BoolArray, BoolArray]:
        problem = self._problem
        key_codes: dict[tuple[str, bool, bool], int] = {}
        code_by_minute = np.zeros(HORIZON_MINUTES, np.int64)
        is_inside_programme = np.zeros(HORIZON_MINUTES + 1, bool)
        has_later_weeks = problem.week + timedelta(7) <= problem.plan.last_day
        for airing in problem.airings:
            if airing.title and has_later_weeks:
                minutes = self._get_minute_slice(airing)
                code = key_codes.setdefault(get_strip_key(airing), len(key_codes) + 1)
                code_by_minute[minutes] = code
                is_inside_programme[minutes.start + 1 : minutes.stop] = self._structure.filled[
                    minutes.start
                ]
        blocked_counts = np.zeros(HORIZON_MINUTES, np.int64)
        for airing in problem.plan.airings:
            if airing.title and airing.start >= problem.span[1]:
                start = problem.to_week_minute(airing.start) % MINUTES_PER_WEEK
                minutes = slice(start, start + airing.minutes)
                code = -1 if airing.locked else key_codes.get(get_strip_key(airing), -1)
                blocked_counts[minutes] += code_by_minute[minutes] != code
        later_week_count = (problem.plan.last_day - problem.week).days // 7
        return 2 * blocked_counts > later_week_count, is_inside_programme

    def _find_exemptions(self) -> BoolArray:
        """Return a (title, slot) mask of the placements that may change a slot's inferred kind.

        An unmet quota outranks it. So does a catalogue's film in an untitled slot that leads into
        unmeasured time, since the ratings do not show how long that slot has been.
        """
        problem, titles = self._problem, self._availability.titles
        is_film = [
            title.source == "catalogue" and problem.kinds.get_title_kind(title).format == "film"
            for title in titles
        ]
        is_open_ended = [
            not (slot.title or slot.run)
            and self._structure.vacant[self._get_minute_slice(slot).stop :][:1].any()
            for slot in self._slots
        ]
        exemptions = np.outer(np.array(is_film, bool), np.array(is_open_ended, bool))
        for limit in problem.weekly_limits:
            usage = limit.compute_usage(problem.airings)
            if isinstance(limit, QuotaLimit) and limit.is_violated(usage):
                if usage < limit.lower:
                    exemptions[[is_same_genre(t.genre, limit.quota.genre) for t in titles]] = True
                else:
                    exemptions[:, [limit.compute_usage([slot]) > 0 for slot in self._slots]] = True
        return exemptions

    def _get_minute_slice(self, slot: Airing) -> slice:
        start = self._problem.to_week_minute(slot.start)
        return slice(start, self._structure.occupied_until.get(slot.id, start + slot.minutes))

    def _split_week(self) -> Iterator[Airing]:
        """Yield the slots that have a kind: the airings, and the open time between them."""
        problem, open_time = self._problem, self._structure.plannable.copy()
        for airing in problem.airings:
            if airing.title or airing.run or airing.strand:
                open_time[self._get_minute_slice(airing)] = False
                yield airing
        for start, end in find_true_intervals(open_time):
            length = end - start if end - start <= _MAX_OPEN_SLOT_MINUTES else _SEGMENT_MINUTES
            for minute in range(start, end, length):
                yield Airing(problem.to_datetime(minute), min(length, end - minute), "", id=-1)
