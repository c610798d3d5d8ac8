"""Carries a week's change into the later weeks, as far as it is legal and leaves no hole."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from daypart.core.planning.changes.placements import PlacedCandidate, adopt_strand
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.slot_restrictions import is_binding_strand
from daypart.core.planning.model.week_structure import ScheduleBlock, get_strip_key
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.edits.placement import get_overlapping_airings
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import get_placement_error


@dataclass
class LaterWeekEdit:
    put: list[Airing] = field(default_factory=list)
    """New airings have the id 0."""
    remove: set[int] = field(default_factory=set)
    incomplete_placements: list[PlacedCandidate] = field(default_factory=list)
    """The new series that cannot air as a run, and the regular programmes moved for one week."""


def leaves_hole(old_airings: Iterable[Airing], new_airings: Sequence[Airing]) -> bool:
    """Return whether `new_airings` leave more than a junction of a listed old airing uncovered."""
    return any(
        old.minutes
        - sum(
            max((min(a.end, old.end) - max(a.start, old.start)) // MINUTE, 0) for a in new_airings
        )
        > MAX_JUNCTION_MINUTES
        for old in old_airings
        if old.listed_title
    )


class LaterWeekPlanner:
    """Extends one change group."""

    def __init__(
        self,
        candidates: CandidateSet,
        dropped_blocks: Collection[ScheduleBlock],
        claimed_ids: set[int],
    ) -> None:
        """`claimed_ids` are the later airings that other groups change. It gains this group's."""
        self._problem, self._availability = candidates.problem, candidates.availability
        self._dropped_by_strip = {get_strip_key(b.first_airing): b for b in dropped_blocks}
        self._claimed_ids = claimed_ids
        self._edit = LaterWeekEdit()

    def extend_placements(self, placements: Sequence[PlacedCandidate]) -> LaterWeekEdit:
        problem = self._problem
        week_count = (problem.plan.last_day - problem.week).days // 7
        shifts = [timedelta(weeks=offset) for offset in range(1, week_count + 1)]
        moves = [p for p in placements if p.moved_block and p.moved_block.is_recurring]
        move_count = 0
        while moves and move_count < week_count and self._repeat_moves(moves, shifts[move_count]):
            move_count += 1
        if not (move_count or problem.frees_kinds or any(map(_has_violation, moves))):
            self._edit.incomplete_placements += [
                move
                for move in moves
                if self._find_counterpart(_list_old_airings(move)[0], timedelta(7))
            ]
        self._edit.incomplete_placements += [
            placement
            for placement in placements
            if placement.new_run and not self._continue_run(placement, shifts)
        ]
        return self._edit

    def _repeat_moves(self, moves: Sequence[PlacedCandidate], shift: timedelta) -> bool:
        """Repeat all of `moves` `shift` later, or none. Return whether they were repeated."""
        old_airings, new_airings = [], []
        for move in moves:
            for old, new in zip(_list_old_airings(move), move.airings, strict=True):
                if (counterpart := self._find_counterpart(old, shift)) is None:
                    return False
                old_airings.append(counterpart)
                moved = replace(counterpart, start=new.start + shift, minutes=new.minutes)
                new_airings.append(adopt_strand(moved, self._problem))
        return self._problem.ledger.permits_airings(new_airings) and self._try_put(
            new_airings, old_airings
        )

    def _continue_run(self, placement: PlacedCandidate, shifts: Sequence[timedelta]) -> bool:
        """Add the series' later episodes, around any slots that are taken.

        Return whether it reaches its last episode or the plan's end, with few interruptions.
        """
        problem, licences = self._problem, self._availability.licences
        row = self._availability.row_by_name[placement.title]
        airings_left = min(self._availability.episodes_left[row], licences.airings_left[row])
        placed_count, skipped_count = len(placement.airings), 0
        for airing in self._shift_airings(placement.airings, shifts):
            if placed_count >= airings_left:
                break
            if not licences.covers_airings(row, [airing]):
                return False
            if self._try_put([adopt_strand(airing, problem)]):
                placed_count += 1
            else:
                skipped_count += 1
        return skipped_count <= placed_count - len(placement.airings)

    def _shift_airings(
        self, airings: Sequence[Airing], shifts: Sequence[timedelta]
    ) -> Iterator[Airing]:
        plan, clock = self._problem.plan, self._problem.channel.clock
        for shift in shifts:
            for airing in airings:
                if clock.get_broadcast_day(airing.start + shift) <= plan.last_day:
                    yield replace(airing, start=airing.start + shift, id=0)

    def _try_put(self, new_airings: list[Airing], moved_airings: Sequence[Airing] = ()) -> bool:
        """Add `new_airings` to the edit, in place of what they overlap, if that is allowed."""
        problem, moved_ids = self._problem, {airing.id for airing in moved_airings}
        overlaps = [
            (airing, other)
            for airing in new_airings
            for other in get_overlapping_airings(problem.plan, airing.start, airing.end)
            if other.id not in moved_ids
        ]
        displaced = [other for _, other in overlaps]
        changed_ids = moved_ids | {other.id for other in displaced if other.listed_title}
        if (
            changed_ids & self._claimed_ids
            or not all(self._may_displace(*pair) for pair in overlaps)
            or any(map(self._violates_rule, new_airings))
            or leaves_hole(
                [a for a in (*moved_airings, *displaced) if not self._violates_rule(a)], new_airings
            )
        ):
            return False
        self._claimed_ids |= changed_ids
        self._edit.put += new_airings
        self._edit.remove |= {other.id for other in displaced}
        return True

    def _may_displace(self, airing: Airing, other: Airing) -> bool:
        if other.locked or other.live:
            return False
        if is_binding_strand(other, self._problem) and other.start != airing.start:
            return False
        block = self._dropped_by_strip.get(get_strip_key(other))
        return not other.title or (
            block is not None and (block.violation is None or self._violates_rule(other))
        )

    def _find_counterpart(self, airing: Airing, shift: timedelta) -> Airing | None:
        """Return the matching airing `shift` later, unless it is missing, locked or live."""
        start = airing.start + shift
        for other in self._problem.plan.get_airings_between(start, start + MINUTE):
            is_same_strip = get_strip_key(other)[:2] == get_strip_key(airing)[:2]
            if (
                is_same_strip
                and other.minutes == airing.minutes
                and not (other.locked or other.live)
            ):
                return other
        return None

    def _violates_rule(self, airing: Airing) -> bool:
        problem = self._problem
        return bool(get_placement_error(airing, problem.channel, problem.catalogue, problem.rules))


def _list_old_airings(move: PlacedCandidate) -> list[Airing]:
    return move.moved_block.airings if move.moved_block else []


def _has_violation(move: PlacedCandidate) -> bool:
    return move.moved_block is not None and move.moved_block.violation is not None
