"""Constraints from episode order: how far a block may move, and which series may follow another."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.planning.model.slot_patterns import build_current_patterns
from daypart.core.planning.model.title_availability import TitleAvailability
from daypart.core.planning.model.week_structure import ScheduleBlock, WeekStructure
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_WEEK
from daypart.core.schedule.episode_numbering import queue_successor, renumber_episodes
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.seasons import get_start_position, iterate_positions

_PLACEHOLDER_SERIES = "\0"
"""A placeholder successor. It is in no catalogue, so it has no last episode."""


def find_required_blocks(blocks: list[ScheduleBlock], problem: PlanningProblem) -> BoolArray:
    """Return, per block, whether a hold keeps it on air or the rest of its run depends on it."""
    airing_counts = Counter(airing.run for airing in problem.airings)
    return np.array(
        [
            any(problem.get_hold(title) != "free" for title in {a.title for a in block.airings})
            or (
                bool(block.first_airing.run)
                and block.first_airing.lag is None
                and airing_counts[block.first_airing.run] > len(block.airings)
            )
            for block in blocks
        ],
        bool,
    )


def find_dependent_blocks(blocks: list[ScheduleBlock]) -> dict[int, int]:
    """Map each block that repeats episodes with a violation to those episodes' block.

    Both are selected or dropped together.
    """
    sources = {
        (airing.run, episode): block_index
        for block_index, block in enumerate(blocks)
        for airing in block.airings
        if block.violation and airing.run and airing.lag is None
        for episode in airing.series_episodes
    }
    return {
        block_index: sources[key]
        for block_index, block in enumerate(blocks)
        for airing in block.airings
        for episode in airing.series_episodes
        if not block.violation and (key := (airing.run, episode)) in sources
    }


def compute_shift_range(block: ScheduleBlock, problem: PlanningProblem) -> tuple[int, int] | None:
    """Return the minutes (earlier, later) by which `block` can shift and keep its episode order.

    Return None if it may not move.
    """
    first, airings = block.first_airing, block.airings
    title = problem.get_title(first.title)
    if (
        len({airing.title for airing in airings}) > 1
        or title.source == "candidate"
        or (
            block.violation is None
            and (not block.is_whole_strip or first.run in _find_open_runs(problem))
        )
        or (block.violation is not None and block.violation.kind in ("runs", "rest"))
        or any(a.episodes.stop - 1 > (title.get_episode_count(a.season) or np.inf) for a in airings)
    ):
        return None
    earlier = later = MINUTES_PER_WEEK
    block_ids = {airing.id for airing in airings}
    others = [
        other
        for other in problem.nearby_airings.get(first.run or first.title, ())
        if other.id not in block_ids
    ]
    for airing in airings:
        for other in others if airing.episode is not None else ():
            is_reordering = block.violation is not None and not first.run
            follows = (
                _precedes_in_episode_order(other, airing)
                if is_reordering
                else other.start < airing.start
            )
            before, after = (other, airing) if follows else (airing, other)
            repeats = before.premiere and not {*before.series_episodes}.isdisjoint(
                after.series_episodes
            )
            slack_minutes = (after.start - before.end) // MINUTE - (
                problem.rules.repeat_gap if repeats else 0
            )
            if follows:
                earlier = min(earlier, slack_minutes)
            else:
                later = min(later, slack_minutes)
    return earlier, later


def _find_open_runs(problem: PlanningProblem) -> set[str]:
    """Return the runs that need a successor this week.

    The successor inherits their slots unchanged.
    """
    return {airing.run for airing in problem.airings if airing.run and not airing.title}


def _precedes_in_episode_order(airing: Airing, other: Airing) -> bool:
    first, second = ((a.season or 0, a.episode or 0, not a.premiere) for a in (airing, other))
    return first < second


def find_successions(
    problem: PlanningProblem, structure: WeekStructure, availability: TitleAvailability
) -> Iterator[tuple[str, list[Airing], IntArray]]:
    """Yield (run key, open slots, eligible title rows) per run that needs a successor."""
    plan, clock = problem.plan, problem.channel.clock
    # If an episode is to be removed, the end date of its series is not yet known.
    violating_runs = {
        block.first_airing.run
        for block in structure.blocks
        if block.violation and block.first_airing.lag is None
    }
    runs = sorted((_find_open_runs(problem) - violating_runs) & plan.runs.keys())
    if not runs:
        return
    for run in runs:
        plan = queue_successor(plan, run, _PLACEHOLDER_SERIES)
    filled = [
        airing
        for airing in renumber_episodes(plan, problem.catalogue).airings
        if airing.title == _PLACEHOLDER_SERIES
    ]
    series = np.flatnonzero(availability.is_offered & availability.is_series).tolist()
    for run in runs:
        successor_slots = [replace(airing, title="") for airing in filled if airing.run == run]
        slots = [
            airing
            for airing in successor_slots
            if problem.span[0] <= airing.start < problem.span[1]
        ]
        # Skip a run with open slots in an earlier week: a successor would change that week too.
        if not slots or slots[0] is not successor_slots[0]:
            continue
        current_pattern = build_current_patterns([slots], problem, structure)
        if not structure.is_plannable(current_pattern.start, current_pattern.until).all():
            continue
        episodes = np.array([airing.episode for airing in successor_slots])
        days = [clock.get_broadcast_day(airing.start) for airing in successor_slots]
        max_per_day, max_per_week = (
            max(Counter(periods).values()) for periods in (days, map(clock.get_week_start, days))
        )
        eligible_rows = []
        for row in series:
            aired_indices = np.flatnonzero(episodes <= availability.episodes_left[row])
            if (
                availability.episodes_left[row] >= episodes[: len(slots)].max()
                and max_per_day <= availability.per_day[row]
                and min(max_per_week, len(aired_indices)) <= availability.per_week[row]
                and _is_licensed_for(successor_slots, availability.titles[row], problem)
            ):
                eligible_rows.append(row)
        yield run, slots, np.array(eligible_rows, np.int64)


def _is_licensed_for(slots: list[Airing], title: Title, problem: PlanningProblem) -> bool:
    """Return whether `title` may fill `slots`, whose episodes count from 1, until it ends."""
    if not title.licences:
        return True
    episode_count = max(slot.episode or 1 for slot in slots)
    positions = list(islice(iterate_positions(title, get_start_position(title)), episode_count))
    return problem.ledger.permits_airings(
        [
            replace(slot, title=title.name, **positions[index]._asdict())
            for slot in slots
            if (index := (slot.episode or 1) - 1) < len(positions)
        ]
    )
