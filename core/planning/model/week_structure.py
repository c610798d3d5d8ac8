"""The structure of the current week: pinned airings, movable blocks and plannable minutes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, MINUTES_PER_WEEK
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import ScheduleProblem, find_overlaps

HORIZON_MINUTES = MINUTES_PER_WEEK + MINUTES_PER_DAY
"""Length of the per-minute arrays. The week's last airing can end in the next week."""
_STRIP_TOLERANCE_MINUTES = 30
"""Airings of one title on different days form a strip if their start times differ by less."""

AiringStack = tuple[Airing, ...]
"""Consecutive episodes of one run on one day."""


@dataclass(frozen=True, eq=False)
class ScheduleBlock:
    """A strip, a weekly slot or a single airing. It is kept, moved or dropped as a unit."""

    stacks: tuple[AiringStack, ...]
    violation: ScheduleProblem | None = None
    """The rule that it breaks in its current slot, if any."""
    is_whole_strip: bool = True
    """False if the strip's other days are in another block or are pinned."""
    is_recurring: bool = False
    """Whether viewers expect it at this time every week."""

    @property
    def airings(self) -> list[Airing]:
        return [airing for stack in self.stacks for airing in stack]

    @property
    def first_airing(self) -> Airing:
        return self.stacks[0][0]


@dataclass(frozen=True, eq=False)
class WeekStructure:
    blocks: list[ScheduleBlock]
    """Titled airings that may change."""
    open_blocks: list[ScheduleBlock]
    pinned_airings: list[Airing]
    occupied_until: dict[int, int]
    """By airing id, the week minute at which it ends, including a following junction."""
    plannable: BoolArray
    """Per minute, whether the planner may assign it."""
    filled: BoolArray
    """Per minute, whether a titled airing without a violation occupies it."""
    vacant: BoolArray
    """Per minute, whether it is in scope, unmeasured and without an airing."""
    measured_minutes: int

    nodes: NDArray[np.int64]
    """The possible start minutes: the channel's steps and the current airings' boundaries."""

    def is_plannable(self, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> BoolArray:
        blocked_counts = np.concatenate([[0], np.cumsum(~self.plannable)])
        in_range = (starts >= 0) & (starts < MINUTES_PER_WEEK) & (ends <= HORIZON_MINUTES)
        return np.asarray(
            in_range
            & (
                blocked_counts[ends.clip(0, HORIZON_MINUTES)]
                == blocked_counts[starts.clip(0, HORIZON_MINUTES)]
            )
        )


def build_week_structure(problem: PlanningProblem) -> WeekStructure:
    nearby_airings = problem.plan.get_airings_between(
        problem.span[0] - timedelta(1), problem.span[1] + timedelta(1)
    )
    measured, scope = build_measured_mask(problem), _build_scope_mask(problem)
    occupied_until = _compute_occupied_ends(problem, nearby_airings)

    def get_minute_slice(airing: Airing) -> slice:
        return slice(
            max(problem.to_week_minute(airing.start), 0), max(occupied_until[airing.id], 0)
        )

    week_ids = {airing.id for airing in problem.airings}
    pinned_ids = {
        airing.id
        for airing in nearby_airings
        if airing.id not in week_ids
        or airing.id in problem.carried_airing_ids
        or airing.locked
        or (airing.title and (airing.live or not problem.scope.covers_airing(airing)))
        or (
            airing.title
            and not scope[
                problem.to_week_minute(airing.start) : problem.to_week_minute(airing.end)
            ].all()
        )
    }
    violations = _find_airing_violations(problem)
    fixed_ids = {a.id for a in problem.airings if a.title and problem.get_hold(a.title) == "fixed"}
    _resolve_overlaps(nearby_airings, pinned_ids, fixed_ids, violations)
    pinned_ids |= fixed_ids - violations.keys()
    blocks, open_blocks = [], []
    for strip in _group_strips(problem):
        movable_airings = [airing for airing in strip.airings if airing.id not in pinned_ids]
        if not strip.first_airing.title:
            open_blocks += _extract_sub_block(
                strip, [a for a in movable_airings if scope[get_minute_slice(a)].all()], None
            )
            continue
        violating_airings = [airing for airing in movable_airings if airing.id in violations]
        if violating_airings:
            blocks += _extract_sub_block(
                strip, violating_airings, violations[violating_airings[0].id]
            )
        # A strip with a locked or out-of-scope day is pinned whole, to keep one start time.
        if len(movable_airings) == len(strip.airings) or problem.scope.spans:
            blocks += _extract_sub_block(
                strip, [airing for airing in movable_airings if airing.id not in violations], None
            )

    movable_ids = {airing.id for block in blocks for airing in block.airings}
    unmovable_airings = [
        a
        for a in nearby_airings
        if a.id not in movable_ids and (a.title or a.locked or a.id not in week_ids)
    ]
    plannable = measured & scope
    filled = np.zeros(HORIZON_MINUTES, bool)
    covered = np.zeros(HORIZON_MINUTES, bool)
    for airing in nearby_airings:
        covered[get_minute_slice(airing)] = True
        filled[get_minute_slice(airing)] |= bool(airing.title) and airing.id not in violations
    for start, end in find_true_intervals(plannable & ~covered):
        plannable[start:end] = end - start > MAX_JUNCTION_MINUTES
    for airing in problem.airings:
        if airing.id in movable_ids or (airing.run and not airing.title):
            plannable[get_minute_slice(airing)] = scope[get_minute_slice(airing)] | (
                airing.id in movable_ids
            )
    for airing in unmovable_airings:
        plannable[get_minute_slice(airing)] = False
    times = [
        (problem.to_week_minute(airing.start), occupied_until[airing.id])
        for airing in problem.airings
    ]
    edges = np.unique(np.array([*times, *find_true_intervals(plannable)], np.int64))
    step = problem.channel.step
    steps = np.arange(-problem.channel.clock.day_start % step, MINUTES_PER_WEEK, step)
    pinned_airings = [
        airing for airing in unmovable_airings if airing.id in week_ids and airing.title
    ]
    nodes = np.union1d(edges, steps)
    return WeekStructure(
        blocks,
        open_blocks,
        pinned_airings,
        occupied_until,
        plannable,
        filled,
        scope & ~measured & ~covered,
        int(measured.sum()),
        nodes,
    )


def _compute_occupied_ends(problem: PlanningProblem, airings: tuple[Airing, ...]) -> dict[int, int]:
    """Return each airing's end minute by id, extended to the next start across a junction."""
    occupied_until = {airing.id: problem.to_week_minute(airing.end) for airing in airings}
    for airing, following in pairwise(airings):
        if (
            0
            < problem.to_week_minute(following.start) - occupied_until[airing.id]
            <= MAX_JUNCTION_MINUTES
        ):
            occupied_until[airing.id] = problem.to_week_minute(following.start)
    return occupied_until


def find_true_intervals(mask: BoolArray) -> list[tuple[int, int]]:
    """Return the half-open (start, end) index pair of each run of True values in `mask`."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def build_measured_mask(problem: PlanningProblem) -> BoolArray:
    measured = np.zeros(HORIZON_MINUTES, bool)
    for day in problem.channel.clock.get_week_days(problem.week):
        if problem.plan.first_day <= day <= problem.plan.last_day:
            for start, end in problem.channel.get_measured_spans(day):
                measured[problem.to_week_minute(start) : problem.to_week_minute(end)] = True
    return measured


def _build_scope_mask(problem: PlanningProblem) -> BoolArray:
    scope = np.full(HORIZON_MINUTES, not problem.scope.spans)
    for start, end in problem.scope.spans:
        scope[max(problem.to_week_minute(start), 0) : max(problem.to_week_minute(end), 0)] = True
    scope[: max(problem.to_week_minute(problem.scope.earliest_start), 0)] = False
    # Exclude the hour skipped by a daylight saving transition.
    clock = problem.channel.clock
    if clock.get_elapsed_minutes(*problem.span) < MINUTES_PER_WEEK:
        for minute in range(0, MINUTES_PER_WEEK, 30):
            if (
                clock.get_elapsed_minutes(
                    problem.to_datetime(minute), problem.to_datetime(minute + 30)
                )
                == 0
            ):
                scope[minute : minute + 30] = False
    return scope


def _find_airing_violations(problem: PlanningProblem) -> dict[int, ScheduleProblem]:
    """Return the violation of each airing that breaks a rule, other than overlap, keyed by id."""
    return {
        schedule_problem.airing_ids[0]: schedule_problem
        for schedule_problem in reversed(problem.schedule_problems)
        if schedule_problem.breaks_rule
        and schedule_problem.airing_ids
        and schedule_problem.kind != "overlap"
    }


def _resolve_overlaps(
    airings: tuple[Airing, ...],
    pinned_ids: set[int],
    fixed_ids: set[int],
    violations: dict[int, ScheduleProblem],
) -> None:
    """Add the lower-priority airing of each overlap to `violations`, or pin both if it is short."""
    remaining_airings = [
        a for a in airings if a.id in pinned_ids or (a.title and a.id not in violations)
    ]
    while True:
        displaced: dict[int, ScheduleProblem] = {}
        for schedule_problem in find_overlaps(remaining_airings):
            displaced_id = min(
                reversed(schedule_problem.airing_ids),
                key=lambda airing_id: (airing_id in pinned_ids, airing_id in fixed_ids),
            )
            # An overrun of a few minutes does not justify removing a programme.
            if schedule_problem.end - schedule_problem.start <= MAX_JUNCTION_MINUTES * MINUTE:
                pinned_ids.update(schedule_problem.airing_ids)
            elif displaced_id not in pinned_ids and not displaced.keys() & set(
                schedule_problem.airing_ids
            ):
                displaced[displaced_id] = schedule_problem
        if not displaced:
            return
        violations.update(displaced)
        remaining_airings = [airing for airing in remaining_airings if airing.id not in displaced]


def get_strip_key(airing: Airing) -> tuple[str, bool, bool]:
    """Return (run or title, is repeat, has title). A run is one strip across all of its series."""
    repeat = airing.lag is not None if airing.run else airing.premiere is False
    return airing.run or airing.title, repeat, bool(airing.title)


def _group_strips(problem: PlanningProblem) -> Iterator[ScheduleBlock]:
    clock = problem.channel.clock
    stacks: list[list[Airing]] = []
    for airing in problem.airings:
        last = stacks[-1][-1] if stacks else None
        follows = (
            last
            and 0
            <= problem.to_week_minute(airing.start) - problem.to_week_minute(last.end)
            <= MAX_JUNCTION_MINUTES
        )
        same_day = last and clock.get_broadcast_day(last.start) == clock.get_broadcast_day(
            airing.start
        )
        if (
            last
            and follows
            and same_day
            and airing.run
            and get_strip_key(last) == get_strip_key(airing)
        ):
            stacks[-1].append(airing)
        else:
            stacks.append([airing])
    strips: dict[tuple[str, bool, bool], list[dict[int, AiringStack]]] = defaultdict(list)
    for stack in sorted(stacks, key=lambda stack: clock.get_broadcast_minute(stack[0].start)):
        first = stack[0]
        day, minute = divmod(problem.to_week_minute(first.start), MINUTES_PER_DAY)
        for strip in strips[get_strip_key(first)]:
            reference_airing = next(iter(strip.values()))[0]
            is_near = minute - problem.to_week_minute(reference_airing.start) % MINUTES_PER_DAY < (
                _STRIP_TOLERANCE_MINUTES if first.title else 1
            )
            if is_near and day not in strip:
                strip[day] = tuple(stack)
                break
        else:
            strips[get_strip_key(first)].append({day: tuple(stack)})
    for title_strips in strips.values():
        for strip in title_strips:
            block = ScheduleBlock(tuple(strip[day] for day in sorted(strip)))
            title_pattern = problem.title_patterns.get(block.first_airing.title)
            is_regular = bool(
                title_pattern and (title_pattern.is_regular or title_pattern.is_strip)
            )
            yield replace(
                block, is_recurring=is_regular or len(strip) > 1 or bool(block.first_airing.run)
            )


def _extract_sub_block(
    strip: ScheduleBlock, airings: list[Airing], violation: ScheduleProblem | None
) -> list[ScheduleBlock]:
    ids = {airing.id for airing in airings}
    parts = (tuple(airing for airing in stack if airing.id in ids) for stack in strip.stacks)
    stacks = tuple(part for part in parts if part)
    is_whole_strip = len(airings) == len(strip.airings)
    return [ScheduleBlock(stacks, violation, is_whole_strip, strip.is_recurring)] if stacks else []
