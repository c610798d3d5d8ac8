"""Converts a selected candidate to airings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.week_structure import ScheduleBlock
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.episode_numbering import create_run_key
from daypart.core.schedule.plan import Airing, Run


@dataclass(frozen=True)
class PlacedCandidate:
    candidate: int
    title: str
    airings: list[Airing]
    moved_block: ScheduleBlock | None = None
    new_run: Run | None = None
    """The run that this placement starts."""
    predecessor_run: str = ""
    """Key of the run that this series is queued behind, or ""."""


def place_candidate(
    candidates: CandidateSet, candidate: int, id_generator: Iterator[int], runs: dict[str, Run]
) -> PlacedCandidate:
    problem, patterns = candidates.problem, candidates.patterns
    availability = candidates.availability
    pattern = int(candidates.pattern[candidate])
    row = candidates.title_rows[candidates.subject[candidate]]
    name = availability.titles[row].name
    if pattern in candidates.successions:
        run, slots = candidates.successions[pattern]
        return PlacedCandidate(
            candidate, name, [replace(slot, title=name) for slot in slots], predecessor_run=run
        )
    times = [
        (problem.to_datetime(patterns.start[n]), int(patterns.minutes[n]))
        for n in patterns.get_slot_range(pattern)
    ]
    if block := candidates.get_block(candidate):
        airings = [
            adopt_strand(replace(airing, start=start, minutes=minutes), problem)
            for airing, (start, minutes) in zip(block.airings, times, strict=True)
        ]
        return PlacedCandidate(candidate, name, airings, block)
    run_key, new_run = "", None
    if availability.is_series[row]:
        run_key = create_run_key(name, runs)
        new_run = runs[run_key] = Run((name,)).replace_position(availability.start_positions[row])
    premiere = False if availability.is_repeat[row] else None
    airings = [
        adopt_strand(
            Airing(*time, name, premiere=premiere, run=run_key, id=next(id_generator)), problem
        )
        for time in times
    ]
    return PlacedCandidate(candidate, name, airings, new_run=new_run)


def adopt_strand(airing: Airing, problem: PlanningProblem) -> Airing:
    """Return `airing` as part of the strand whose slot it fills, and of no other."""
    for other in problem.plan.get_airings_between(airing.start, airing.start + MINUTE):
        if other.strand and airing.minutes >= other.minutes - MAX_JUNCTION_MINUTES:
            return replace(airing, strand=other.strand, slot=other.slot)
    return replace(airing, strand="", slot="") if airing.strand else airing
