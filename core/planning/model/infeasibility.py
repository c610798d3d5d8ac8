"""Finds a minimal set of conflicting rules in an infeasible week, and relaxes one of them."""

from dataclasses import replace
from functools import partial

import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.job import JobContext
from daypart.core.planning.greedy_fill import fill_greedily
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.formulation import Formulation
from daypart.core.planning.solver.binary_program import BinaryProgram
from daypart.core.planning.solver.mip_search import SearchResult, solve_program
from daypart.core.text import format_count


def relax_conflict(
    formulation: Formulation,
    candidates: CandidateSet,
    initial_solution: IntArray,
    job: JobContext,
    *,
    is_proven: bool,
) -> tuple[BinaryProgram, str]:
    """Return the program with one rule of a conflict relaxed, and the conflict's description.

    The rule's bounds are widened to its activity in `initial_solution`. `is_proven` says whether
    the program is known to be infeasible, as opposed to unsolved.
    """
    program, rules = formulation.program, formulation.rule_descriptions
    activity = program.compute_activity(initial_solution)
    is_violated = (activity < program.lower - 1e-7) | (activity > program.upper + 1e-7)
    # Deletion filter: a rule is not part of the conflict if the rest are infeasible without it.
    conflict_rows = sorted(rules, key=lambda row: is_violated[row])
    for row in list(conflict_rows):
        others = [other for other in conflict_rows if other != row]
        dropped = [other for other in rules if other not in others]
        if is_violated[others].any():
            result = _find_solution(program.relax_rows(dropped), candidates, initial_solution, job)
            if result.solution is None:
                conflict_rows, is_proven = others, result.is_infeasible
    lower, upper = program.lower.copy(), program.upper.copy()
    relaxed_row = next(row for row in conflict_rows if is_violated[row])
    lower[relaxed_row] = min(lower[relaxed_row], activity[relaxed_row])
    upper[relaxed_row] = max(upper[relaxed_row], activity[relaxed_row])
    rule_descriptions = [rules[row] for row in sorted(conflict_rows)]
    return replace(program, lower=lower, upper=upper), _describe_conflict(
        rule_descriptions, candidates, is_proven
    )


def _find_solution(
    program: BinaryProgram, candidates: CandidateSet, initial_solution: IntArray, job: JobContext
) -> SearchResult:
    feasibility_program = replace(program, values=np.zeros(len(program.values)), tolerance=1.0)
    result = solve_program(
        feasibility_program,
        job,
        lambda _: None,
        initial_solution,
        partial(fill_greedily, candidates, feasibility_program),
    )
    job.raise_if_cancelled()
    return result


def _describe_conflict(rules: list[str], candidates: CandidateSet, is_proven: bool) -> str:
    if not is_proven:
        return (
            f"No week was found that keeps these rules, though one may exist: {'; '.join(rules)}."
        )
    if len(rules) > 1:
        return f"These rules cannot all be kept: {'; '.join(rules)}."
    locked_count = sum(
        airing.locked or airing.live for airing in candidates.structure.pinned_airings
    )
    fixed_count = len(candidates.structure.pinned_airings) - locked_count
    limits = [
        "the titles that the catalogue allows",
        *[format_count(locked_count, "locked or live airing")] * (locked_count > 0),
        *[f"{fixed_count} that {'are' if fixed_count > 1 else 'is'} fixed or out of scope"]
        * (fixed_count > 0),
        *["the series that stay on air"] * bool(candidates.required_blocks.any()),
    ]
    return f"This rule cannot be kept: {rules[0]}. It conflicts with {'; '.join(limits)}."
