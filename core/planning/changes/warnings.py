"""Warnings that accompany a proposal: time left open, remaining violations and omitted changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from daypart.core.planning.changes.open_time import find_open_slot_causes
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import ScheduleProblem
from daypart.core.schedule.time_format import format_broadcast_time, format_duration
from daypart.core.text import format_date

_MAX_LISTED_ITEMS = 6


def generate_warnings(
    candidates: CandidateSet,
    problem_after: PlanningProblem,
    later_violations: list[ScheduleProblem],
    omitted_count: int,
    was_interrupted: bool,
) -> Iterator[str]:
    """Yield the warnings for a week with all changes applied.

    `problem_after` has them applied, and `later_violations` are new ones in later weeks.
    """
    problem, plannable = candidates.problem, candidates.structure.plannable
    spans = problem.scope.spans or (problem.span,)
    schedule_problems = [
        p
        for p in problem_after.schedule_problems
        if any(p.start < end and start < p.end for start, end in spans)
    ]
    if was_interrupted:
        yield "The search ended early. This is the best week found until then."
    gaps = [
        schedule_problem
        for schedule_problem in schedule_problems
        if schedule_problem.kind in ("gap", "successor")
        and not problem.is_part_of_season
        and plannable[
            max(problem.to_week_minute(schedule_problem.start), 0) : problem.to_week_minute(
                schedule_problem.end
            )
        ].any()
    ]
    if not problem.is_part_of_season:
        yield from _describe_open_time(candidates, problem_after, gaps)
    open_slots = problem.plan.find_airings(
        {airing_id for p in gaps if p.kind == "successor" for airing_id in p.airing_ids}
    )
    runs = (
        problem.plan.runs[airing.run] for airing in open_slots if airing.run in problem.plan.runs
    )
    if ended_series := list(dict.fromkeys(run.series[-1] for run in runs)):
        yield f"A successor is still needed for {_join_truncated(ended_series, ', ')}."
    if violation_texts := list(
        dict.fromkeys(p.text for p in schedule_problems if p.breaks_rule and p.airing_ids)
    ):
        violation_list = _join_truncated(violation_texts, "; ")
        yield f"The planner may not change these, and they break a rule: {violation_list}."
    if later_violations:
        first = later_violations[0]
        day = format_date(problem.channel.clock.get_broadcast_day(first.start))
        yield f"What carries on breaks a rule from {day}, so plan on from there. {first.text}."
    if not problem.is_part_of_season:
        yield from generate_rerun_warnings(problem, problem_after.airings)
    if omitted_count:
        yield (
            f"{omitted_count} optional change{'s were' if omitted_count > 1 else ' was'} left out: "
            "the gain is too small to matter, or within the noise."
        )
    elif (
        problem.rules.max_change
        and candidates.structure.pinned_airings
        and not (candidates.blocks or problem.scope.gaps_only)
    ):
        yield "Every programme here is locked or fixed. The rules list what was inferred."


def generate_rerun_warnings(problem: PlanningProblem, airings: Iterable[Airing]) -> Iterator[str]:
    """Warn if no title is licensed, or if `airings` add a rerun from the history to `problem`."""
    if not any(title.is_licensed for title in problem.catalogue.values()):
        yield (
            "History alone gives no right to air a title again, so no title was offered. "
            "Allow reruns, or import a catalogue."
        )
    old_titles = {airing.id: airing.title for airing in problem.plan.airings}
    if any(
        old_titles.get(a.id) != a.title
        and a.premiere is False
        and problem.get_title(a.title).source == "history"
        for a in airings
    ):
        yield (
            "A rerun is projected from its earlier airings. If the ratings do not say which "
            "airings were repeats, expect less."
        )


def _describe_open_time(
    candidates: CandidateSet, problem_after: PlanningProblem, gaps: list[ScheduleProblem]
) -> Iterator[str]:
    """Yield a warning for each cause of the `gaps`, and of the strands still without a title."""
    airings = {airing.id: airing for airing in problem_after.airings}
    slots = [
        next((airings[n] for n in gap.airing_ids if n in airings), None)
        or Airing(gap.start, (gap.end - gap.start) // MINUTE, "")
        for gap in gaps
    ]
    slots += [
        airing
        for airing in problem_after.airings
        if airing.is_unannounced
        and candidates.structure.plannable[problem_after.to_week_minute(airing.start)]
    ]
    slots_by_cause: dict[tuple[bool, str], list[Airing]] = defaultdict(list)
    causes = find_open_slot_causes(candidates, problem_after, slots)
    for slot, cause in zip(slots, causes, strict=True):
        slots_by_cause[slot.is_unannounced, cause].append(slot)
    for (is_strand, cause), cause_slots in slots_by_cause.items():
        duration = format_duration(sum(slot.minutes for slot in cause_slots))
        clock = problem_after.channel.clock
        times = _join_truncated([format_broadcast_time(a.start, clock) for a in cause_slots], ", ")
        state = "Still to be announced" if is_strand else "Left open"
        yield f"{state}, since {cause}: {duration} ({times})."


def _join_truncated(texts: list[str], separator: str) -> str:
    hidden_count = len(texts) - _MAX_LISTED_ITEMS
    return separator.join(texts[:_MAX_LISTED_ITEMS]) + f" and {hidden_count} more" * (
        hidden_count > 0
    )
