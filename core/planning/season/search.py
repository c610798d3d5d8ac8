"""Solves the season program: a greedy plan at once, then column generation on HiGHS."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from daypart.core.job import JobContext
from daypart.core.planning.season.formulation import SeasonFormulation
from daypart.core.planning.season.greedy import GreedyFiller
from daypart.core.planning.season.relaxation import SeasonRelaxation
from daypart.core.planning.season.rounding import generate_roundings
from daypart.core.planning.solver.mip_search import SearchResult, solve_program


def solve_season(
    formulation: SeasonFormulation,
    job: JobContext,
    on_improvement: Callable[[SeasonFormulation, SearchResult], object],
) -> tuple[SeasonFormulation, SearchResult, list[str]]:
    """Return the formulation that was solved, its result, and the minimums that had to go."""
    conflicts: list[str] = []
    while True:
        program, filler = formulation.program, GreedyFiller(formulation)
        greedy_solution = filler.complete_solution(np.zeros(0, np.int64))
        report_result = partial(on_improvement, formulation)
        round_relaxation = partial(generate_roundings, formulation)
        result = solve_program(
            program,
            job,
            report_result,
            greedy_solution,
            filler.complete_solution,
            round_relaxation,
            SeasonRelaxation,
        )
        if result.solution is not None:
            return formulation, result, conflicts
        activity = program.compute_activity(greedy_solution)
        rows = np.flatnonzero(activity < program.lower - 1e-7)
        lower = program.lower.copy()
        lower[rows] = activity[rows]
        formulation = replace(formulation, program=replace(program, lower=lower))
        rules = dict.fromkeys(formulation.limit_descriptions[row] for row in rows.tolist())
        conflicts += [f"No plan was found that keeps the rule that {rule}." for rule in rules]
