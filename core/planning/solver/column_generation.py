"""The linear relaxation of a `BinaryProgram`, solved by column generation."""

from collections.abc import Iterator

import highspy
import numpy as np
from scipy import sparse

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.errors import DaypartError, JobCancelledError
from daypart.core.job import JobContext
from daypart.core.planning.solver.binary_program import (
    BinaryProgram,
    add_columns,
    interrupt_on_cancel,
)

_SLACK_PENALTY = 1e5
"""Cost per unit of violating an elastic row. The slacks keep every restricted program feasible."""
_PRIMAL_SIMPLEX, _DUAL_SIMPLEX = 4, 1
_MAX_NEW_COLUMNS = 3_000
ROUNDING_THRESHOLD = 0.51
"""Two columns that exclude each other cannot both exceed this value."""

_INFEASIBLE_STATUSES = (
    highspy.HighsModelStatus.kInfeasible,
    # Every column is bounded by a flow row, so the program is never unbounded.
    highspy.HighsModelStatus.kUnboundedOrInfeasible,
)


class SolverError(DaypartError):
    """HiGHS stopped with neither an optimum nor a proof of infeasibility."""


class LinearRelaxation:
    convergence_share = 0.02
    """Column generation stops within this share of the program's tolerance."""
    allows_dives = True
    """False if it is too slow to solve again, so that a rounded solution is final."""

    def __init__(self, program: BinaryProgram, job: JobContext) -> None:
        self.program, self.job = program, job
        self.highs = program.create_solver()
        self.highs.setOptionValue("presolve", "off")
        interrupt_on_cancel(job, self.highs.cbSimplexInterrupt, self.highs.cbIpmInterrupt)
        rows = np.repeat(program.elastic_rows, 2)
        signs = np.tile([1.0, -1.0], len(program.elastic_rows))
        self._slack_count, size = len(rows), (len(program.lower), len(rows))
        slacks = sparse.csc_array((signs, (rows, np.arange(len(rows)))), size)
        add_columns(self.highs, slacks, np.full(len(rows), -_SLACK_PENALTY), np.inf)
        self.columns: IntArray = np.zeros(0, np.int64)
        self.column_values: FloatArray = np.zeros(0)
        self.reduced_costs: FloatArray = program.values
        self.objective, self.total_slack, self.bound = -np.inf, np.inf, np.inf
        self.current_bound = np.inf
        """The upper bound from the latest `reduced_costs`. `bound` is the lowest so far."""
        self.add_columns(program.initial_columns)

    @property
    def active_columns(self) -> IntArray:
        return self.columns[np.flatnonzero(self.column_values > 1e-6)]

    @property
    def objective_scale(self) -> float:
        """The solution's absolute base value, the denominator of the optimality gap."""
        return float(
            np.abs(self.program.base_values[self.columns[: len(self.column_values)]])
            @ self.column_values
        )

    def select_best_columns(self, count: int) -> IntArray:
        """Return the active columns and the `count` columns with the highest reduced costs."""
        if count >= len(self.reduced_costs):
            return np.arange(len(self.reduced_costs))
        return np.union1d(self.active_columns, np.argpartition(-self.reduced_costs, count)[:count])

    def generate_initial_columns(self) -> Iterator[IntArray]:
        """Add columns before the first solve, and yield partial solutions on the way."""
        yield from ()

    def add_columns(self, column_indices: IntArray) -> None:
        program, column_indices = self.program, np.setdiff1d(column_indices, self.columns)
        add_columns(
            self.highs,
            program.build_columns(column_indices),
            program.values[column_indices],
            np.inf,
        )
        self.columns = np.append(self.columns, column_indices)
        self.highs.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)

    def set_column_bounds(self, positions: IntArray, lower: float, upper: float) -> None:
        """Set the bounds of the columns at `positions` in `self.columns`."""
        count, solver_indices = len(positions), (positions + self._slack_count).astype(np.int32)
        self.highs.changeColsBounds(
            count, solver_indices, np.full(count, lower), np.full(count, upper)
        )
        self.highs.setOptionValue("simplex_strategy", _DUAL_SIMPLEX)

    def solve_restricted(self) -> bool:
        """Solve the LP over the columns added so far. Return False if it is infeasible.

        Raise `SolverError` if HiGHS fails, also from a fresh basis.
        """
        highs, status = self.highs, self._run_solver()
        if status not in (highspy.HighsModelStatus.kOptimal, *_INFEASIBLE_STATUSES):
            highs.clearSolver()
            status = self._run_solver()
        if status in _INFEASIBLE_STATUSES:
            return False
        if status != highspy.HighsModelStatus.kOptimal:
            raise SolverError(f"The solver failed with status {highs.modelStatusToString(status)}.")
        solution = highs.getSolution()
        column_values, self.duals = np.array(solution.col_value), np.array(solution.row_dual)
        self.column_values = column_values[self._slack_count :]
        self.total_slack = column_values[: self._slack_count].sum()
        self.objective = highs.getObjectiveValue()
        return True

    def _run_solver(self) -> highspy.HighsModelStatus:
        self.job.raise_if_cancelled()
        self.highs.run()
        if (status := self.highs.getModelStatus()) == highspy.HighsModelStatus.kInterrupt:
            raise JobCancelledError
        return status

    def price_columns(self) -> IntArray:
        """Return columns with a positive reduced cost, and tighten `bound`."""
        program = self.program
        self.reduced_costs = reduced_costs = program.compute_reduced_costs(self.duals)
        reduced_costs[self.columns] = np.minimum(reduced_costs[self.columns], 0)
        improving_columns = np.flatnonzero(reduced_costs > 1e-7)
        gains = reduced_costs[improving_columns]
        by_start = _argmax_by_group(program.start_groups[improving_columns], gains)
        self.current_bound = self.objective + gains[by_start].sum()
        self.bound = min(self.bound, self.current_bound)
        return select_improving_columns(program, reduced_costs, len(self.columns))


def select_improving_columns(
    program: BinaryProgram, reduced_costs: FloatArray, seed: int
) -> IntArray:
    """Return a diverse subset of the columns with a positive reduced cost, best first."""
    improving_columns = np.flatnonzero(reduced_costs > 1e-7)
    gains, starts = reduced_costs[improving_columns], program.start_groups[improving_columns]
    # Randomise for diversity: otherwise every start picks one title, and every title one start.
    noise = np.random.default_rng(seed).random(len(improving_columns), np.float32)
    picks = [
        _argmax_by_group(starts, gains),
        _argmax_by_group(program.factors[1].index[improving_columns], gains * noise),
        _argmax_by_group(starts, gains * noise**2),
    ]
    selected = np.unique(np.concatenate(picks))
    max_columns = min(300 + len(program.lower), _MAX_NEW_COLUMNS)
    return improving_columns[selected[np.argsort(-gains[selected], kind="stable")[:max_columns]]]


def _argmax_by_group(groups: np.ndarray, scores: np.ndarray) -> IntArray:
    """Return the index of each group's highest score."""
    size = groups.max(initial=0) + 1
    best, first = np.zeros(size), np.full(size, -1)
    np.maximum.at(best, groups, scores)
    top = np.flatnonzero(scores == best[groups])
    first[groups[top]] = top
    return first[first >= 0]
