"""Slot patterns: the single slot, or the slots of a strip, that a candidate occupies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, FloatArray, IntArray
from daypart.core.planning.model.week_structure import WeekStructure
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK
from daypart.core.schedule.plan import Airing


@dataclass(frozen=True, eq=False)
class SlotPatternGroup:
    """Patterns with the same number of slots. The arrays are indexed by (pattern, slot)."""

    start: IntArray
    minutes: IntArray
    until: IntArray
    """The minute at which the next airing can start: the slot's end, plus any junction.

    For a slot that runs on into unmeasured time, it is the end of the measured time.
    """

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, mask: BoolArray | np.bool_) -> SlotPatternGroup:
        return SlotPatternGroup(self.start[mask], self.minutes[mask], self.until[mask])


@dataclass(frozen=True, eq=False)
class SlotPatterns:
    """Concatenated pattern groups. Pattern n has the slots `offsets[n]` to `offsets[n + 1]`."""

    offsets: IntArray
    start: IntArray
    minutes: IntArray
    until: IntArray

    @staticmethod
    def from_groups(pattern_groups: Sequence[SlotPatternGroup]) -> SlotPatterns:
        counts = np.repeat(
            [group.start.shape[1] for group in pattern_groups],
            [len(group) for group in pattern_groups],
        )
        return SlotPatterns(
            np.append(0, counts.cumsum()),
            np.concatenate([pattern_group.start.ravel() for pattern_group in pattern_groups]),
            np.concatenate([pattern_group.minutes.ravel() for pattern_group in pattern_groups]),
            np.concatenate([pattern_group.until.ravel() for pattern_group in pattern_groups]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def slot_counts(self) -> IntArray:
        return np.diff(self.offsets)

    @cached_property
    def pattern_by_slot(self) -> IntArray:
        """For each slot, the index of its pattern."""
        return np.repeat(np.arange(len(self)), self.slot_counts)

    def get_slot_range(self, pattern: int) -> range:
        return range(self.offsets[pattern], self.offsets[pattern + 1])

    def expand_slots(self, patterns: NDArray[np.int32]) -> tuple[IntArray, IntArray]:
        """Return (position in `patterns`, slot index) for every slot of `patterns`."""
        counts = self.slot_counts[patterns]
        position = np.repeat(np.arange(len(patterns)), counts)
        shift = self.offsets[patterns] - (counts.cumsum() - counts)
        return position, shift[position] + np.arange(len(position))

    def sum_by_pattern(self, per_slot: IntArray | FloatArray) -> NDArray[np.float64]:
        return np.bincount(self.pattern_by_slot, per_slot, len(self)).astype(np.float64)

    def count_covered_minutes(self, per_minute: BoolArray) -> NDArray[np.float64]:
        """Return, per pattern, how many of its minutes are True in `per_minute`."""
        return self.sum_by_pattern(count_minutes_in(per_minute, self.start, self.until))


def count_minutes_in(per_minute: BoolArray, starts: IntArray, ends: IntArray) -> IntArray:
    cumulative = np.append(0, per_minute.cumsum())
    return np.asarray(cumulative[ends] - cumulative[starts])


def build_current_patterns(
    airing_groups: Sequence[Sequence[Airing]], problem: PlanningProblem, structure: WeekStructure
) -> SlotPatternGroup:
    """Return the current pattern of each of `airing_groups`, which must be of equal length."""
    slots = [
        [
            (problem.to_week_minute(a.start), a.minutes, structure.occupied_until[a.id])
            for a in airings
        ]
        for airings in airing_groups
    ]
    return SlotPatternGroup(*np.moveaxis(np.array(slots, np.int64), -1, 0))


def build_shifted_patterns(
    offsets: IntArray, minutes: IntArray, structure: WeekStructure, start_range: range
) -> SlotPatternGroup:
    """Return the pattern (`offsets`, `minutes`) at each node in `start_range` where it fits."""
    nodes = structure.nodes
    start = nodes[(nodes >= start_range.start) & (nodes < start_range.stop), None] + offsets
    end = start + minutes
    until = nodes[np.searchsorted(nodes, end).clip(max=len(nodes) - 1)]
    fits = np.isin(start, nodes) & (until >= end) & (until - end <= MAX_JUNCTION_MINUTES)
    fits &= structure.is_plannable(start, until)
    is_disjoint = (until[:, :-1] <= start[:, 1:]).all(axis=1)
    return SlotPatternGroup(start, np.broadcast_to(minutes, start.shape), until)[
        fits.all(axis=1) & is_disjoint
    ]


def build_gap_patterns(structure: WeekStructure) -> SlotPatternGroup:
    """Return one pattern for each plannable interval between adjacent nodes."""
    start, until = structure.nodes[:-1], structure.nodes[1:]
    return SlotPatternGroup(start[:, None], (until - start)[:, None], until[:, None])[
        structure.plannable[start]
    ]


def respects_junctions(pattern_group: SlotPatternGroup, problem: PlanningProblem) -> BoolArray:
    clock = problem.channel.clock
    junctions = np.zeros(MINUTES_PER_WEEK + 2 * MINUTES_PER_DAY, bool)
    for junction in problem.rules.junctions:
        for day in range(9):
            if (problem.week.weekday() + day) % 7 in junction.days:
                junctions[
                    day * MINUTES_PER_DAY + clock.wrap_minute(junction.minute) - clock.day_start
                ] = True
    crossed = count_minutes_in(
        junctions, pattern_group.start + 1, pattern_group.start + pattern_group.minutes
    )
    return np.asarray((crossed == 0).all(axis=1))
