"""Solves a `BinaryProgram`: column generation for a bound, then dives and restricted MIPs."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import highspy
import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.errors import JobCancelledError
from daypart.core.job import JobContext
from daypart.core.planning.solver.binary_program import BinaryProgram
from daypart.core.planning.solver.column_generation import (
    ROUNDING_THRESHOLD,
    LinearRelaxation,
    SolverError,
)
from daypart.core.planning.solver.diving_heuristic import INTEGRALITY_THRESHOLD, run_dive

_QUICK_ROUND = (0.4, 600)
"""(The dive's `fix_fraction`, or 0 for no dive; columns in the restricted MIP)."""
_THOROUGH_ROUNDS = ((0, 6_000), (0.3, 600), (0.12, 2_000))
_MAX_SMALL_COLUMNS = 2_000
_SMALL_PROGRAM_ROUNDS = ((0.12, _MAX_SMALL_COLUMNS), (0, _MAX_SMALL_COLUMNS))
_MAX_MIP_NODES = 300
_SEARCH_TIMEOUT_SECONDS = 40.0
"""After this time the incumbent is returned. A search that ends earlier is deterministic."""
_BOUNDED_STATUSES = (
    highspy.HighsModelStatus.kOptimal,
    highspy.HighsModelStatus.kInterrupt,
    highspy.HighsModelStatus.kSolutionLimit,
)
"""The statuses after which HiGHS's dual bound is valid."""

SolutionCompleter = Callable[[IntArray], IntArray]
"""A fast heuristic that extends a partial solution. The result may be infeasible."""
RoundingHeuristic = Callable[[LinearRelaxation], Iterable[IntArray]]
"""Yields solutions from the solved relaxation, until one is within the tolerance."""


@dataclass
class SearchResult:
    solution: IntArray | None = None
    """None if no solution was found."""
    bound: float = np.inf
    is_infeasible: bool = False
    """Whether infeasibility is proven."""
    was_interrupted: bool = False


def solve_program(
    program: BinaryProgram,
    job: JobContext,
    on_improvement: Callable[[SearchResult], object],
    initial_solution: IntArray,
    complete_solution: SolutionCompleter,
    generate_roundings: RoundingHeuristic = lambda relaxation: (),
    relaxation_type: type[LinearRelaxation] = LinearRelaxation,
    *,
    is_worth_refining: Callable[[IntArray], bool] = lambda solution: True,
) -> SearchResult:
    """Call `on_improvement` for each better solution or bound.

    The search ends after `_QUICK_ROUND` if `is_worth_refining` is false for the incumbent.
    If cancelled, or if HiGHS fails, return the incumbent. A failure without one raises
    `SolverError`.
    """
    search = _MipSearch(program, job, on_improvement, complete_solution)
    search.update_incumbent(initial_solution)
    search.update_incumbent(greedy_solution := complete_solution(initial_solution))
    relaxation = relaxation_type(program, search.job)
    relaxation.add_columns(greedy_solution)
    try:
        search.run_rounds(relaxation, generate_roundings, is_worth_refining)
    except JobCancelledError:
        search.result.was_interrupted = True
        search.round_relaxation(relaxation)
    except SolverError:
        if search.result.solution is None:
            raise
        search.result.was_interrupted = True
    return search.result


class _MipSearch:
    def __init__(
        self,
        program: BinaryProgram,
        job: JobContext,
        on_improvement: Callable[[SearchResult], object],
        complete_solution: SolutionCompleter,
    ) -> None:
        self.complete_solution = complete_solution
        self.program, self.on_improvement, self.result = program, on_improvement, SearchResult()
        deadline = time.monotonic() + _SEARCH_TIMEOUT_SECONDS

        def is_timed_out() -> bool:
            overdue_seconds = time.monotonic() - deadline
            return overdue_seconds > (
                0 if self.result.solution is not None else _SEARCH_TIMEOUT_SECONDS
            )

        self.job = JobContext(job.on_progress, lambda: job.is_cancelled() or is_timed_out())

    @property
    def gap(self) -> float:
        solution = self.result.solution
        return np.inf if solution is None else self.program.compute_gap(solution, self.result.bound)

    def update_incumbent(self, solution: IntArray | None) -> None:
        incumbent, program = self.result.solution, self.program
        if solution is None or not program.is_feasible(solution):
            return
        if (
            incumbent is None
            or program.compute_objective(solution) > program.compute_objective(incumbent) + 1e-9
        ):
            self.result.solution = solution
            self.on_improvement(self.result)

    def round_relaxation(self, relaxation: LinearRelaxation) -> None:
        self.update_incumbent(
            self.complete_solution(
                relaxation.columns[np.flatnonzero(relaxation.column_values > ROUNDING_THRESHOLD)]
            )
        )

    def run_rounds(
        self,
        relaxation: LinearRelaxation,
        generate_roundings: RoundingHeuristic,
        is_worth_refining: Callable[[IntArray], bool],
    ) -> None:
        program, result = self.program, self.result
        if not self._generate_columns(relaxation):
            result.is_infeasible = True
            return
        for solution in generate_roundings(relaxation):
            self.update_incumbent(solution)
            if self.gap <= program.tolerance:
                return
        if result.solution is not None and not relaxation.allows_dives:
            return
        if len(program.values) <= _MAX_SMALL_COLUMNS:
            self._run_search_rounds(relaxation, *_SMALL_PROGRAM_ROUNDS)
            return
        self._run_search_rounds(relaxation, _QUICK_ROUND)
        if self.gap > program.tolerance and (
            result.solution is None or is_worth_refining(result.solution)
        ):
            self._run_search_rounds(relaxation, *_THOROUGH_ROUNDS)

    def _run_search_rounds(self, relaxation: LinearRelaxation, *rounds: tuple[float, int]) -> None:
        tolerance = self.program.tolerance
        for fix_fraction, column_count in rounds:
            if fix_fraction and self.gap > tolerance:
                self.update_incumbent(run_dive(relaxation, fix_fraction))
            if self.gap <= tolerance or self.result.is_infeasible:
                break
            self._solve_restricted_mip(relaxation, column_count)

    def _generate_columns(self, relaxation: LinearRelaxation) -> bool:
        """Solve the relaxation to within a small tolerance. Return False if it is infeasible."""
        program = self.program
        for partial_solution in relaxation.generate_initial_columns():
            if self.result.solution is None:
                self.update_incumbent(self.complete_solution(partial_solution))
        while relaxation.solve_restricted():
            improving_columns = relaxation.price_columns()
            is_feasible = relaxation.total_slack < 1e-7
            self.result.bound = relaxation.bound
            is_integral = relaxation.column_values > INTEGRALITY_THRESHOLD
            if is_feasible and relaxation.column_values[~is_integral].sum() < 1e-6:
                self.update_incumbent(relaxation.columns[is_integral])
            elif is_feasible and self.result.solution is None:
                self.round_relaxation(relaxation)
            has_converged = (
                relaxation.bound - relaxation.objective
                <= relaxation.convergence_share * program.tolerance * relaxation.objective_scale
            )
            if not len(improving_columns) or (is_feasible and has_converged):
                return is_feasible
            if self.result.solution is not None:
                self.on_improvement(self.result)
            relaxation.add_columns(improving_columns)
        return False

    def _solve_restricted_mip(self, relaxation: LinearRelaxation, column_count: int) -> None:
        """Run HiGHS on the `column_count` best columns by reduced cost, plus the incumbent's."""
        program, result = self.program, self.result
        incumbent = result.solution
        incumbent_objective = -np.inf if incumbent is None else program.compute_objective(incumbent)
        # Reduced-cost fixing: exclude the columns that cannot be in a better solution.
        viable_columns = np.flatnonzero(
            relaxation.reduced_costs >= incumbent_objective - relaxation.current_bound - 1e-7
        )
        best_columns = np.intersect1d(
            viable_columns,
            relaxation.select_best_columns(column_count + len(relaxation.active_columns)),
        )
        required_columns = np.concatenate(
            [
                program.initial_columns,
                relaxation.active_columns,
                *([] if incumbent is None else [incumbent]),
            ]
        )
        column_indices = np.union1d(best_columns, required_columns)
        highs = program.create_mip_solver(column_indices)
        objective_scale = relaxation.objective_scale
        target_objective = result.bound - program.tolerance * objective_scale
        is_exhaustive = len(best_columns) == len(viable_columns)
        highs.setOptionValue("mip_rel_gap", 0.0)
        highs.setOptionValue("mip_abs_gap", max(program.tolerance * objective_scale / 3, 1e-7))
        highs.setOptionValue("mip_max_nodes", _MAX_MIP_NODES * (20 if incumbent is None else 1))
        if incumbent is not None:
            highs.setSolution(
                len(column_indices),
                np.arange(len(column_indices), dtype=np.int32),
                1.0 * np.isin(column_indices, incumbent),
            )

        def check_interrupt(event: highspy.HighsCallbackEvent) -> None:
            if self.job.is_cancelled() or event.data_out.mip_primal_bound >= target_objective:
                event.interrupt()

        highs.cbMipInterrupt.subscribe(check_interrupt)
        highs.run()
        info = highs.getInfo()
        if info.primal_solution_status == highspy.kSolutionStatusFeasible:
            if is_exhaustive and highs.getModelStatus() in _BOUNDED_STATUSES:
                result.bound = min(result.bound, max(info.mip_dual_bound, incumbent_objective))
            self.update_incumbent(column_indices[np.array(highs.getSolution().col_value) > 0.5])
        elif is_exhaustive and incumbent is None:
            result.is_infeasible = highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible
        self.job.raise_if_cancelled()
