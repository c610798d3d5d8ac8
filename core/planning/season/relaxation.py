"""The season's relaxation, tuned for a large and nearly degenerate assignment."""

from collections.abc import Iterator
from typing import NamedTuple

import highspy
import numpy as np

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.job import JobContext
from daypart.core.planning.solver.binary_program import BinaryProgram, add_columns
from daypart.core.planning.solver.column_generation import (
    ROUNDING_THRESHOLD,
    LinearRelaxation,
    select_improving_columns,
)

_MIN_LARGE_COLUMNS = 800_000
_STEPS = (1.0, 0.5, 0.25)
"""The shares of the way from the best duals so far to the latest that are tried."""
_MAX_FIRST_ORDER_ROUNDS, _FIRST_ORDER_ITERATIONS = 14, 250
_MIN_SUPPORT_VALUE = 1e-3


class _Pricing(NamedTuple):
    bound: float
    reduced_costs: FloatArray


class SeasonRelaxation(LinearRelaxation):
    """Simplex stalls on a large program, so PDLP finds its columns and IPX solves over them.

    Titles are near substitutes, so unsmoothed duals oscillate and give a weak bound.
    """

    def __init__(self, program: BinaryProgram, job: JobContext) -> None:
        super().__init__(program, job)
        self._is_large = len(program.values) >= _MIN_LARGE_COLUMNS
        self._best_duals = np.zeros(len(program.lower))
        if self._is_large:
            self.highs.setOptionValue("solver", "ipx")
            self.convergence_share, self.allows_dives = 0.6, False

    def generate_initial_columns(self) -> Iterator[IntArray]:
        """Generate columns from approximate solutions, and add those that the last one uses.

        Unlike the interior point method, PDLP resumes from the previous round's solution.
        """
        if not self._is_large:
            return
        program, columns = self.program, self.columns
        column_values, duals = np.zeros(len(columns)), self._best_duals
        for _ in range(_MAX_FIRST_ORDER_ROUNDS):
            self.job.raise_if_cancelled()
            reduced_costs = self._price_duals(duals).reduced_costs
            gap = abs(self.bound - program.values[columns] @ column_values)
            scale = np.abs(program.base_values[columns]) @ column_values
            if gap <= self.convergence_share * program.tolerance * scale:
                break
            new_columns = _select_new_columns(program, reduced_costs, columns)
            columns = np.append(columns, new_columns)
            column_values, duals = _solve_approximately(
                program, columns, np.pad(column_values, (0, len(new_columns))), duals
            )
            yield columns[column_values > ROUNDING_THRESHOLD]
        self.add_columns(columns[column_values > _MIN_SUPPORT_VALUE])

    def price_columns(self) -> IntArray:
        if not self._is_large:
            return super().price_columns()
        trials = [step * self.duals + (1 - step) * self._best_duals for step in _STEPS]
        pricing = min(map(self._price_duals, trials), key=lambda pricing: pricing.bound)
        self.reduced_costs, self.current_bound = pricing.reduced_costs, pricing.bound
        columns = _select_new_columns(self.program, pricing.reduced_costs, self.columns)
        return columns if len(columns) else super().price_columns()

    def _price_duals(self, duals: FloatArray) -> _Pricing:
        """Return the Lagrangian bound of any `duals`, and keep them if it is the lowest so far."""
        program = self.program
        row_bounds = np.where(duals > 0, program.upper, program.lower)
        is_bounded = np.isfinite(row_bounds)
        duals = duals * is_bounded
        reduced_costs = program.compute_reduced_costs(duals)
        gains = np.zeros(len(program.initial_columns))
        np.maximum.at(gains, program.start_groups, reduced_costs)
        bound = float(duals[is_bounded] @ row_bounds[is_bounded] + gains.sum())
        if bound < self.bound:
            self.bound, self._best_duals = bound, duals
        return _Pricing(bound, reduced_costs)


def _select_new_columns(
    program: BinaryProgram, reduced_costs: FloatArray, present_columns: IntArray
) -> IntArray:
    new_costs = reduced_costs.copy()
    new_costs[present_columns] = 0
    return select_improving_columns(program, new_costs, len(present_columns))


def _solve_approximately(
    program: BinaryProgram, columns: IntArray, column_values: FloatArray, duals: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return `column_values` and `duals` after `_FIRST_ORDER_ITERATIONS` more PDLP iterations."""
    highs, start = program.create_solver(), highspy.HighsSolution()
    add_columns(highs, program.build_columns(columns), program.values[columns], 1.0)
    highs.setOptionValue("solver", "pdlp")
    highs.setOptionValue("presolve", "off")
    highs.setOptionValue("pdlp_iteration_limit", _FIRST_ORDER_ITERATIONS)
    start.col_value, start.row_dual = column_values, duals
    start.value_valid = start.dual_valid = True
    highs.setSolution(start)
    highs.run()
    solution = highs.getSolution()
    return np.array(solution.col_value), np.array(solution.row_dual)
