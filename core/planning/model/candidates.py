"""Generates the candidates: every placement in a week that is legal in isolation.

A candidate assigns a *subject* to a slot pattern. Subjects are indexed as the week's blocks, then
the available titles, then one empty subject for gaps.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.planning.model.episode_constraints import (
    compute_shift_range,
    find_dependent_blocks,
    find_required_blocks,
    find_successions,
)
from daypart.core.planning.model.slot_patterns import (
    SlotPatternGroup,
    SlotPatterns,
    build_current_patterns,
    build_gap_patterns,
    build_shifted_patterns,
    count_minutes_in,
    respects_junctions,
)
from daypart.core.planning.model.slot_restrictions import (
    SlotRestrictions,
    build_budget_mask,
    is_binding_strand,
)
from daypart.core.planning.model.title_availability import (
    TitleAvailability,
    build_title_availability,
)
from daypart.core.planning.model.week_structure import (
    HORIZON_MINUTES,
    ScheduleBlock,
    WeekStructure,
    build_week_structure,
    find_true_intervals,
)
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import get_allowed_windows

_MAX_CANDIDATES = 2_000_000
"""Limit on titles times start times.

Above it, the planner uses a coarser step than the channel's.
"""
_MAX_RECURRING_SHIFT_MINUTES = 120
"""A recurring programme that is moved further meets a different audience."""
_MAX_WEEKLY_EPISODES = 26
"""A series with more episodes is only placed as a strip."""
_MAX_OVERRUN_RATIO = 4
"""A title that runs on into unmeasured time is at most this many times its open slot."""


@dataclass(frozen=True, eq=False)
class CandidateSet:
    """Candidate n < `keep_count` keeps block n. The gap candidates follow, then the placements."""

    problem: PlanningProblem
    structure: WeekStructure
    availability: TitleAvailability
    blocks: list[ScheduleBlock]
    """Blocks with a violation come last."""
    title_rows: IntArray
    """For each subject except the empty one, its title's row in `availability`."""
    patterns: SlotPatterns
    subject: NDArray[np.int32]
    pattern: NDArray[np.int32]
    keep_count: int
    gap_count: int
    successions: dict[int, tuple[str, list[Airing]]]
    """By pattern index, the key of the run that needs a successor, and its open slots."""
    is_recurring: BoolArray
    """Per subject, whether it is a regular programme or a new series."""

    @property
    def first_placement(self) -> int:
        """Index of the first candidate that neither keeps a block nor is a gap."""
        return self.keep_count + self.gap_count

    @cached_property
    def required_blocks(self) -> BoolArray:
        """Per block, whether it must remain on air."""
        return find_required_blocks(self.blocks, self.problem)

    @cached_property
    def dependent_blocks(self) -> dict[int, int]:
        return find_dependent_blocks(self.blocks)

    def exclude_gaps(self, candidate_indices: IntArray) -> IntArray:
        """Return the entries of `candidate_indices` that are not gaps."""
        return np.extract(
            (candidate_indices < self.keep_count) | (candidate_indices >= self.first_placement),
            candidate_indices,
        )

    def build_occupied_mask(self, candidate_indices: IntArray) -> BoolArray:
        """Return, per minute, whether one of `candidate_indices` occupies it."""
        patterns, occupied = self.patterns, np.zeros(HORIZON_MINUTES, bool)
        for slot in patterns.expand_slots(self.pattern[candidate_indices])[1].tolist():
            occupied[patterns.start[slot] : patterns.until[slot]] = True
        return occupied

    def get_block(self, candidate: int) -> ScheduleBlock | None:
        subject = self.subject[candidate]
        return self.blocks[subject] if subject < len(self.blocks) else None


def generate_candidates(problem: PlanningProblem, job: JobContext = SILENT_JOB) -> CandidateSet:
    structure, availability = build_week_structure(problem), build_title_availability(problem)
    steps = [step for step in (15, 30, 60) if step % problem.channel.step == 0]
    # A rerun from the history only competes for the untitled time.
    is_confined = [t.source == "history" and not problem.frees_kinds for t in availability.titles]
    minutes = np.where(
        is_confined, (structure.plannable & ~structure.filled).sum(), structure.plannable.sum()
    )
    title_minutes = int(minutes[availability.is_offered].sum())
    if title_minutes > _MAX_CANDIDATES * problem.channel.step and steps:
        step = next((step for step in steps if title_minutes <= _MAX_CANDIDATES * step), steps[-1])
        problem = replace(problem, channel=replace(problem.channel, step=step))
        structure = build_week_structure(problem)
    blocks = sorted(structure.blocks, key=lambda block: block.violation is not None)
    subjects = _SubjectTable(problem, structure, availability, blocks)
    kept_blocks = [block for block in blocks if not block.violation]
    pattern_groups = [
        *(build_current_patterns([block.airings], problem, structure) for block in kept_blocks),
        build_gap_patterns(structure),
    ]
    pattern_count = len(kept_blocks) + len(pattern_groups[-1])
    subject = [
        np.arange(len(kept_blocks)),
        np.full(len(pattern_groups[-1]), len(subjects.title_rows)),
    ]
    pattern, successions, gap_count = [np.arange(pattern_count)], {}, len(pattern_groups[-1])

    def add_candidates(
        subject_indices: IntArray, pattern_group: SlotPatternGroup, *, is_succession: bool = False
    ) -> None:
        nonlocal pattern_count
        job.raise_if_cancelled()
        pattern_group = pattern_group[respects_junctions(pattern_group, problem)]
        pattern_group = pattern_group[subjects.restrictions.respects_strands(pattern_group)]
        if len(subject_indices) and len(pattern_group):
            allowed = subjects.build_allowed_mask(subject_indices, pattern_group)
            if not is_succession:
                allowed &= subjects.build_suitable_mask(subject_indices, pattern_group)
            is_used = allowed.any(axis=0)
            if not is_used.any():
                return
            pattern_group = pattern_group[is_used]
            subject_positions, pattern_positions = np.nonzero(allowed[:, is_used])
            subject.append(subject_indices[subject_positions].astype(np.int32))
            pattern.append((pattern_positions + pattern_count).astype(np.int32))
            pattern_groups.append(pattern_group)
            pattern_count += len(pattern_group)

    for run, slots, successors in find_successions(problem, structure, availability):
        pattern_group = build_current_patterns([slots], problem, structure)
        first_pattern = pattern_count
        successor_subjects = _filter_successors(successors, slots, availability, problem) + len(
            blocks
        )
        add_candidates(
            subjects.filter_by_length(successor_subjects, pattern_group),
            pattern_group,
            is_succession=True,
        )
        if pattern_count > first_pattern:
            successions[first_pattern] = run, slots
    for subject_indices, pattern_group in (
        *subjects.iter_existing_slots(),
        *subjects.iter_own_length_slots(),
        *subjects.iter_inexact_slots(),
    ):
        add_candidates(subject_indices, pattern_group)
    return CandidateSet(
        problem,
        structure,
        availability,
        blocks,
        subjects.title_rows,
        SlotPatterns.from_groups(pattern_groups),
        np.concatenate(subject, dtype=np.int32),
        np.concatenate(pattern, dtype=np.int32),
        len(kept_blocks),
        gap_count,
        successions,
        np.append(subjects.is_recurring, False),
    )


def _filter_successors(
    rows: IntArray, slots: list[Airing], availability: TitleAvailability, problem: PlanningProblem
) -> IntArray:
    """Return the title `rows` that are of the kind of most of a run's slots, its repeats apart."""
    main_slots = [slot for slot in slots if slot.lag is None] or slots
    titles = [availability.titles[row] for row in rows.tolist()]
    is_of_kind = problem.kinds.build_mask(titles, main_slots, is_freed=problem.frees_kinds)
    is_affordable = build_budget_mask(availability, slots, problem)[rows].all(axis=1)
    return np.extract((is_of_kind.mean(axis=1) > 0.5) & is_affordable, rows)


class _SubjectTable:
    """Per-subject constraints as arrays, and generators of the slot patterns that each can take."""

    def __init__(
        self,
        problem: PlanningProblem,
        structure: WeekStructure,
        availability: TitleAvailability,
        blocks: list[ScheduleBlock],
    ) -> None:
        self.problem = problem
        self.structure = structure
        self.availability = availability
        self.blocks = blocks
        titles = np.arange(len(availability.titles))
        self.title_rows = np.array(
            [*(availability.row_by_name[b.first_airing.title] for b in blocks), *titles], np.int64
        )
        is_title = np.arange(len(self.title_rows)) >= len(blocks)
        self.is_series = (
            is_title & (availability.is_offered & availability.is_series)[self.title_rows]
        )
        self.is_recurring = self.is_series.copy()
        self.default_slot_minutes, self.min_slot_minutes, self.max_slot_minutes = (
            availability.slot_lengths[self.title_rows].T
        )
        self.restrictions = SlotRestrictions(problem, structure, availability)
        # Mending a violation comes before a slot's kind.
        is_freed = np.full(len(is_title), problem.frees_kinds)
        is_freed[: len(blocks)] |= np.array([b.violation is not None for b in blocks], bool)
        self.rejection_counts = self.restrictions.count_rejections(
            self.title_rows, is_title, is_freed
        )
        self.first_start = np.zeros(len(self.title_rows), np.int64)
        self.last_start = np.full(len(self.title_rows), MINUTES_PER_WEEK)
        self.current_start = np.full(len(self.title_rows), -1)
        """A block's current start minute; -1 for a title."""
        is_below_limit = availability.per_week > availability.current_count
        suits_weekly_slot = ~availability.is_series | (
            availability.episodes_left <= _MAX_WEEKLY_EPISODES
        )
        self.is_single = (
            is_title
            & (availability.is_offered & suits_weekly_slot & is_below_limit)[self.title_rows]
        )
        self.strips: dict[tuple[int, ...], list[int]] = defaultdict(list)
        """Indices of the blocks with several airings, keyed by their days."""
        # One-offs and series may not displace each other: the change could not repeat in later
        # weeks.
        self.one_off_time, self.series_time = np.zeros((2, HORIZON_MINUTES), bool)
        for block_index, (block, is_required) in enumerate(
            zip(blocks, find_required_blocks(blocks, problem), strict=True)
        ):
            self._register_block(block_index, block)
            for airing in block.airings * (not block.violation):
                minutes = slice(
                    problem.to_week_minute(airing.start), structure.occupied_until[airing.id]
                )
                self.one_off_time[minutes] = not block.is_recurring
                self.series_time[minutes] = block.is_recurring and is_required

    def _register_block(self, block_index: int, block: ScheduleBlock) -> None:
        airings, title = block.airings, self.problem.get_title(block.first_airing.title)
        self.is_recurring[block_index] = block.is_recurring
        self.current_start[block_index] = current_start = self.problem.to_week_minute(
            block.first_airing.start
        )
        is_too_short = title.source == "catalogue" and block.first_airing.minutes < title.minutes
        if not is_too_short:
            self.default_slot_minutes[block_index] = block.first_airing.minutes
            self.min_slot_minutes[block_index] = min(
                self.min_slot_minutes[block_index], block.first_airing.minutes
            )
        if block.first_airing.episodes_per_slot > 1:
            self.min_slot_minutes[block_index] = self.default_slot_minutes[block_index]
            self.max_slot_minutes[block_index] = self.default_slot_minutes[block_index]
        if title.source != "catalogue":
            # The running time is unknown. Use the slot length, which includes the breaks.
            self.min_slot_minutes[block_index] = min(airing.minutes for airing in airings)
            self.max_slot_minutes[block_index] = max(airing.minutes for airing in airings)
        if (shift_range := compute_shift_range(block, self.problem)) is None:
            return
        first, last = current_start - shift_range[0], current_start + shift_range[1]
        if block.is_recurring:
            first, last = (
                max(first, current_start // MINUTES_PER_DAY * MINUTES_PER_DAY),
                min(last, current_start // MINUTES_PER_DAY * MINUTES_PER_DAY + MINUTES_PER_DAY - 1),
            )
            if not (
                block.violation
                or title.has_hours_limit
                or get_allowed_windows(title, self.problem.rules)
            ):
                first, last = (
                    max(first, current_start - _MAX_RECURRING_SHIFT_MINUTES),
                    min(last, current_start + _MAX_RECURRING_SHIFT_MINUTES),
                )
        self.first_start[block_index], self.last_start[block_index] = first, last
        self.is_single[block_index] = len(airings) == 1
        if len(airings) > 1:
            self.strips[
                tuple(self.problem.to_week_minute(a.start) // MINUTES_PER_DAY for a in airings)
            ].append(block_index)

    def build_allowed_mask(
        self, subject_indices: IntArray, pattern_group: SlotPatternGroup
    ) -> BoolArray:
        """Return a (subject, pattern) mask of the legal assignments."""
        first = pattern_group.start[:, 0]
        allowed = (first >= self.first_start[subject_indices, None]) & (
            first <= self.last_start[subject_indices, None]
        )
        rows, day_start = self.title_rows[subject_indices], self.problem.channel.clock.day_start
        for start, minutes in zip(pattern_group.start.T, pattern_group.minutes.T, strict=True):
            allowed &= self.availability.build_allowed_mask(rows, start, minutes, day_start)
        for is_recurring, reserved_minutes in (
            (True, self.one_off_time),
            (False, self.series_time),
        ):
            overlaps_reserved = count_minutes_in(
                reserved_minutes, pattern_group.start, pattern_group.until
            ).any(axis=1)
            allowed[
                np.ix_(self.is_recurring[subject_indices] == is_recurring, overlaps_reserved)
            ] = False
        for index in np.flatnonzero(self.current_start[subject_indices] >= 0).tolist():
            block = self.blocks[subject_indices[index]]
            allowed[index] &= (first != self.current_start[subject_indices[index]]) | (
                block.violation is not None
            )
        return allowed

    def build_suitable_mask(
        self, subject_indices: IntArray, pattern_group: SlotPatternGroup
    ) -> BoolArray:
        """Return a (subject, pattern) mask: of the right kind and, for a series, able to run on."""
        rejection_counts = self.rejection_counts[subject_indices]
        suitable = self.restrictions.build_allowed_mask(rejection_counts, pattern_group)
        if (is_series := self.is_series[subject_indices]).any():
            suitable[is_series] &= self.restrictions.allows_runs(pattern_group)
        return suitable

    def filter_by_length(
        self, subject_indices: IntArray, pattern_group: SlotPatternGroup
    ) -> IntArray:
        """Return the subjects whose length range admits every slot of `pattern_group`."""
        low, high = pattern_group.minutes.min(), pattern_group.minutes.max()
        return np.extract(
            (self.min_slot_minutes[subject_indices] <= low)
            & (high <= self.max_slot_minutes[subject_indices]),
            subject_indices,
        )

    def _find_series(self, episodes: int) -> IntArray:
        return np.flatnonzero(
            self.is_series & (self.availability.episodes_left[self.title_rows] >= episodes)
        )

    def iter_existing_slots(self) -> Iterator[tuple[IntArray, SlotPatternGroup]]:
        """Yield (subjects, patterns) for the existing slots.

        Breaks fill a slot longer than its title.
        """
        problem, structure = self.problem, self.structure
        blocks = [*self.blocks, *structure.open_blocks]
        singles = _build_single_slots(
            [a for block in blocks for a in block.airings], problem, structure
        )
        for minutes in np.unique(singles.minutes).tolist():
            pattern_group = singles[singles.minutes[:, 0] == minutes]
            yield (
                self.filter_by_length(np.flatnonzero(self.is_single), pattern_group),
                pattern_group,
            )
        strips_by_signature: dict[tuple[tuple[int, ...], int, int], list[list[Airing]]] = (
            defaultdict(list)
        )
        for airings in (block.airings for block in blocks if len(block.airings) > 1):
            days = tuple(
                problem.to_week_minute(airing.start) // MINUTES_PER_DAY for airing in airings
            )
            lengths = [airing.minutes for airing in airings]
            strips_by_signature[days, min(lengths), max(lengths)].append(airings)
        for (days, _, _), airing_groups in strips_by_signature.items():
            pattern_group = build_current_patterns(airing_groups, problem, structure)
            subject_indices = np.array(
                [*self.strips.get(days, ()), *self._find_series(len(days))], np.int64
            )
            is_plannable = structure.is_plannable(pattern_group.start, pattern_group.until).all(
                axis=1
            )
            yield self.filter_by_length(subject_indices, pattern_group), pattern_group[is_plannable]

    def iter_inexact_slots(self) -> Iterator[tuple[IntArray, SlotPatternGroup]]:
        """Yield (subjects, pattern) for titles that start in an open slot and keep their length.

        They end a junction short of a strand's end, or run on into unmeasured time.
        """
        problem, structure = self.problem, self.structure
        open_airings = [airing for block in structure.open_blocks for airing in block.airings]
        strand_starts = {
            problem.to_week_minute(a.start) for a in open_airings if is_binding_strand(a, problem)
        }
        slots = _build_single_slots(open_airings, problem, structure)
        singles = np.flatnonzero(self.is_single & ~self.is_recurring)
        lengths = self.default_slot_minutes[singles]
        for start, until in np.unique(np.hstack([slots.start, slots.until]), axis=0).tolist():
            day_end = (start // MINUTES_PER_DAY + 1) * MINUTES_PER_DAY
            latest_end = until + int(structure.vacant[until:day_end].cumprod().sum())
            max_minutes = min(latest_end - start, _MAX_OVERRUN_RATIO * (until - start))
            min_minutes = until - start - MAX_JUNCTION_MINUTES * (start in strand_starts)
            is_inexact = (until - start < self.min_slot_minutes[singles]) | (
                self.max_slot_minutes[singles] < until - start
            )
            fits = is_inexact & (min_minutes <= lengths) & (lengths <= max_minutes)
            for minutes in np.unique(lengths[fits]).tolist():
                yield (
                    singles[fits & (lengths == minutes)],
                    SlotPatternGroup(*np.array([start, minutes, until]).reshape(3, 1, 1)),
                )

    def iter_own_length_slots(self) -> Iterator[tuple[IntArray, SlotPatternGroup]]:
        problem, structure, clock = self.problem, self.structure, self.problem.channel.clock
        days = clock.get_week_days(problem.week)
        weekday_offsets = MINUTES_PER_DAY * np.flatnonzero(
            [not clock.is_weekend(day) for day in days]
        )
        templates = [
            (np.flatnonzero(self.is_single), np.zeros(1, np.int64), range(MINUTES_PER_WEEK))
        ]
        if len(weekday_offsets) > 1:
            first_day = range(weekday_offsets[0], weekday_offsets[0] + MINUTES_PER_DAY)
            templates.append(
                (
                    self._find_series(len(weekday_offsets)),
                    weekday_offsets - weekday_offsets[0],
                    first_day,
                )
            )
        for subject_indices, offsets, start_range in templates:
            for length in np.unique(self.default_slot_minutes[subject_indices]):
                pattern_group = build_shifted_patterns(
                    offsets, np.full(len(offsets), length), structure, start_range
                )
                yield (
                    subject_indices[self.default_slot_minutes[subject_indices] == length],
                    pattern_group,
                )
        for block_index in (
            block_index for block_indices in self.strips.values() for block_index in block_indices
        ):
            current_pattern = build_current_patterns(
                [self.blocks[block_index].airings], problem, structure
            )
            offsets = current_pattern.start[0] - current_pattern.start[0, 0]
            start_range = range(self.first_start[block_index], self.last_start[block_index] + 1)
            pattern_group = build_shifted_patterns(
                offsets, current_pattern.minutes[0], structure, start_range
            )
            pattern_group = pattern_group[
                (
                    pattern_group.start // MINUTES_PER_DAY
                    == current_pattern.start // MINUTES_PER_DAY
                ).all(axis=1)
            ]
            if problem.get_title(
                self.blocks[block_index].first_airing.title
            ).source != "catalogue" or (
                current_pattern.minutes.min() >= self.min_slot_minutes[block_index]
            ):
                yield np.array([block_index]), pattern_group


def _build_single_slots(
    airings: list[Airing], problem: PlanningProblem, structure: WeekStructure
) -> SlotPatternGroup:
    """Return the plannable slots among those of `airings` and the open intervals."""
    slots = {
        (problem.to_week_minute(a.start), a.minutes, structure.occupied_until[a.id])
        for a in airings
    }
    slots |= {
        (start, end - start, end)
        for start, end in find_true_intervals(structure.plannable & ~structure.filled)
    }
    pattern_group = SlotPatternGroup(
        *np.array(sorted(slots), np.int64).reshape(-1, 3).T[:, :, None]
    )
    return pattern_group[structure.is_plannable(pattern_group.start, pattern_group.until)[:, 0]]
