"""Splits a solution into change groups: sets of placements that can only be applied together."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count, pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from daypart.core.array_types import IntArray
from daypart.core.planning.changes.later_weeks import LaterWeekPlanner, leaves_hole
from daypart.core.planning.changes.placements import PlacedCandidate, place_candidate
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.week_structure import HORIZON_MINUTES, ScheduleBlock
from daypart.core.planning.problem import PlanningProblem
from daypart.core.planning.proposal import PlanEdit, apply_edits
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import Airing


@dataclass
class ChangeGroup:
    placements: list[PlacedCandidate] = field(default_factory=list)
    vacated_blocks: dict[int, ScheduleBlock] = field(default_factory=dict)
    """The blocks that leave their slots, keyed by block index."""
    edit: PlanEdit = field(default_factory=PlanEdit)
    filled_strands: list[Airing] = field(default_factory=list)
    """The unannounced strands' slots that it fills."""
    incomplete_placements: list[PlacedCandidate] = field(default_factory=list)
    """The placements that would leave a stray episode, a one-week move or part of a strand."""

    @property
    def airings(self) -> list[Airing]:
        """The placed airings, followed by those of the vacated blocks."""
        placed_airings = (airing for placement in self.placements for airing in placement.airings)
        return [
            *placed_airings,
            *(airing for block in self.vacated_blocks.values() for airing in block.airings),
        ]

    @property
    def dropped_blocks(self) -> list[ScheduleBlock]:
        moved_blocks = [placement.moved_block for placement in self.placements]
        return [block for block in self.vacated_blocks.values() if block not in moved_blocks]


def add_gap_candidates(candidates: CandidateSet, candidate_indices: IntArray) -> IntArray:
    """Return `candidate_indices` with a gap candidate for every interval that they leave empty."""
    patterns = candidates.patterns
    programme_candidates = candidates.exclude_gaps(candidate_indices)
    gaps = np.arange(candidates.keep_count, candidates.first_placement)
    return np.append(
        programme_candidates,
        gaps[
            ~candidates.build_occupied_mask(programme_candidates)[
                patterns.start[patterns.offsets[gaps]]
            ]
        ],
    )


def group_changes(candidates: CandidateSet, solution: IntArray) -> list[ChangeGroup]:
    """Return the connected components of the placements and the blocks that they displace."""
    problem, structure = candidates.problem, candidates.structure
    id_generator = count(max((airing.id for airing in problem.plan.airings), default=0) + 1)
    runs = dict(problem.plan.runs)
    placements = [
        place_candidate(candidates, n, id_generator, runs)
        for n in np.sort(solution[solution >= candidates.first_placement]).tolist()
    ]
    kept_blocks = set(solution[solution < candidates.keep_count].tolist())
    vacated_blocks = [
        (n, block) for n, block in enumerate(candidates.blocks) if n not in kept_blocks
    ]
    node_by_minute = np.full(HORIZON_MINUTES, -1)
    node_by_block: dict[ScheduleBlock | str, int] = {}
    node_by_run: dict[ScheduleBlock | str, int] = {}
    edges: list[tuple[int, int]] = []
    for node, (_, block) in enumerate(vacated_blocks, len(placements)):
        node_by_block[block.first_airing.title] = node_by_block[block] = node
        # Changing one block of a run renumbers the others, so they share a group.
        edges.append((node, node_by_run.setdefault(block.first_airing.run or block, node)))
        for airing in block.airings:
            node_by_minute[
                problem.to_week_minute(airing.start) : structure.occupied_until[airing.id]
            ] = node
    for strand_slot in (airing for airing in problem.airings if airing.is_unannounced):
        # Accepting only one of a strand's titles would leave a hole.
        edges += pairwise(
            node
            for node, placement in enumerate(placements)
            if _overlaps_any(strand_slot, placement.airings)
        )
    for node, placement in enumerate(placements):
        edges.append((node, node_by_block.get(placement.moved_block or placement.title, node)))
        for slot in candidates.patterns.get_slot_range(candidates.pattern[placement.candidate]):
            overlapped_nodes = node_by_minute[
                candidates.patterns.start[slot] : candidates.patterns.until[slot]
            ]
            edges += [(node, other) for other in set(overlapped_nodes.tolist()) - {-1}]
    if not edges:
        return []
    node_count = len(placements) + len(vacated_blocks)
    graph = coo_array(
        (np.ones(len(edges)), tuple(zip(*edges, strict=True))), (node_count, node_count)
    )
    group_count, group_labels = connected_components(graph, directed=False)
    change_groups = [ChangeGroup() for _ in range(group_count)]
    for node, placement in enumerate(placements):
        change_groups[group_labels[node]].placements.append(placement)
    for node, (block_index, block) in enumerate(vacated_blocks, len(placements)):
        change_groups[group_labels[node]].vacated_blocks[block_index] = block
    open_slots = [airing for airing in problem.airings if not airing.title]
    claimed_ids: set[int] = set()
    for change_group in change_groups:
        change_group.placements.sort(key=lambda placement: placement.airings[0].start)
        _build_edit(change_group, candidates, open_slots, id_generator, claimed_ids)
    return change_groups


def _build_edit(
    change_group: ChangeGroup,
    candidates: CandidateSet,
    open_slots: list[Airing],
    id_generator: Iterator[int],
    claimed_ids: set[int],
) -> None:
    """Set `change_group.edit`, covering this week and every following week where it is legal."""
    placements = change_group.placements
    put = [
        airing
        for placement in placements
        if not placement.predecessor_run
        for airing in placement.airings
    ]
    remove = {airing.id for block in change_group.dropped_blocks for airing in block.airings}
    taken_slots = [slot for slot in open_slots if _overlaps_any(slot, put)]
    remove |= {slot.id for slot in taken_slots}
    change_group.filled_strands = [slot for slot in taken_slots if slot.is_unannounced]
    later_edit = LaterWeekPlanner(
        candidates, change_group.dropped_blocks, claimed_ids
    ).extend_placements(placements)
    broken_strands = [slot for slot in change_group.filled_strands if leaves_hole([slot], put)]
    change_group.incomplete_placements = later_edit.incomplete_placements + [
        placement
        for placement in placements
        if any(_overlaps_any(slot, placement.airings) for slot in broken_strands)
    ]
    # A strand outlives its title.
    put += [
        Airing(old.start, old.minutes, "", strand=old.strand, slot=old.slot, id=next(id_generator))
        for block in change_group.vacated_blocks.values()
        for old in block.airings
        if old.strand and not _overlaps_any(old, put)
    ]
    put += [a if a.id else replace(a, id=next(id_generator)) for a in later_edit.put]
    remove |= later_edit.remove
    change_group.edit = PlanEdit(
        frozenset(remove | _find_orphaned_repeats(remove, candidates.problem)),
        tuple(put),
        {
            placement.airings[0].run: placement.new_run
            for placement in placements
            if placement.new_run
        },
        tuple(
            (placement.predecessor_run, placement.title)
            for placement in placements
            if placement.predecessor_run
        ),
    )
    if runs := {
        block.first_airing.run for block in change_group.dropped_blocks if block.violation
    } - {""}:
        change_group.edit = _remove_illegal_shifts(change_group.edit, runs, candidates.problem)


def _overlaps_any(slot: Airing, airings: list[Airing]) -> bool:
    return any(slot.start < airing.end and airing.start < slot.end for airing in airings)


def _find_orphaned_repeats(removed_ids: set[int], problem: PlanningProblem) -> set[int]:
    """Return the ids of open repeat slots whose open source slot is removed.

    They would otherwise repeat an old episode.
    """
    open_slots = [airing for airing in problem.plan.airings if airing.run and not airing.title]
    clock = problem.channel.clock
    removed_source_starts = {
        (airing.run, clock.get_week_start(clock.get_broadcast_day(airing.start))): airing.start
        for airing in reversed(open_slots)
        if airing.id in removed_ids and airing.lag is None
    }
    return {
        airing.id
        for airing in open_slots
        if airing.lag is not None and not airing.locked
        if airing.start
        > removed_source_starts.get(
            (airing.run, clock.get_week_start(clock.get_broadcast_day(airing.start))), datetime.max
        )
    }


def _remove_illegal_shifts(edit: PlanEdit, runs: set[str], problem: PlanningProblem) -> PlanEdit:
    """A removed episode shifts to its run's next slot. Extend `edit` to remove illegal shifts."""

    def find_violating_ids(*edits: PlanEdit) -> set[int]:
        plan = apply_edits(run_plan, edits)
        schedule_problems = problem.find_future_violations(
            renumber_episodes(plan, problem.catalogue)
        )
        violating_airings = plan.find_airings(
            {
                airing_id
                for schedule_problem in schedule_problems
                for airing_id in schedule_problem.airing_ids
            }
        )
        return {a.id for a in violating_airings if a.run in runs and not (a.locked or a.live)}

    run_plan = replace(
        problem.plan, airings=tuple(a for a in problem.plan.airings if a.run in runs)
    )
    existing_ids = find_violating_ids()
    while (
        shifted_ids := find_violating_ids(edit) - existing_ids - {airing.id for airing in edit.put}
    ):
        edit = replace(edit, remove=edit.remove | shifted_ids)
    return edit
