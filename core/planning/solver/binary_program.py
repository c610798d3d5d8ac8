"""A 0-1 program with millions of columns, stored without materialising its matrix.

Each column is the sum of one column from each of a few small matrices: one for the slot pattern and
one for the title. Pricing all columns then takes a few array look-ups.
"""

from dataclasses import dataclass, replace

import highspy
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.job import JobContext


@dataclass(frozen=True, eq=False)
class MatrixFactor:
    matrix: sparse.csc_array
    index: NDArray[np.int32]
    """For each column of the program, the column of `matrix` that it includes."""


@dataclass(frozen=True, eq=False)
class BinaryProgram:
    """Maximise `values · x` with `lower ≤ A x ≤ upper` and x in {0, 1}."""

    values: FloatArray
    base_values: FloatArray
    """`values` without the priority terms. The optimality gap is relative to these."""
    factors: tuple[MatrixFactor, ...]
    lower: FloatArray
    upper: FloatArray
    initial_columns: IntArray
    """Initial columns. They can satisfy every row that is not in `elastic_rows`."""
    elastic_rows: IntArray
    start_groups: NDArray[np.int32]
    """Per column, its start node. A solution has at most one column per start node."""
    is_multi_slot: NDArray[np.bool_]
    """Per column, whether it has several slots.

    These are fixed first; single slots fit around them.
    """
    tolerance: float
    """The gap at which to stop searching."""

    def build_columns(self, column_indices: IntArray) -> sparse.csc_array:
        first, *rest = (factor.matrix[:, factor.index[column_indices]] for factor in self.factors)
        total = sparse.csc_array(sum(rest, first))
        total.eliminate_zeros()
        return total

    def compute_reduced_costs(self, duals: FloatArray) -> FloatArray:
        reduced_costs = self.values.copy()
        for factor in self.factors:
            reduced_costs -= (factor.matrix.T @ duals).take(factor.index)
        return reduced_costs

    def compute_objective(self, solution: IntArray) -> float:
        return float(self.values[solution].sum())

    def compute_gap(self, solution: IntArray, bound: float) -> float:
        scale = float(np.abs(self.base_values[solution]).sum()) or 1.0
        return max(bound - self.compute_objective(solution), 0) / scale

    def select_columns(self, column_indices: IntArray) -> BinaryProgram:
        """Restrict to `column_indices`, which must be sorted and include `initial_columns`."""
        return replace(
            self,
            values=self.values[column_indices],
            base_values=self.base_values[column_indices],
            factors=tuple(
                MatrixFactor(factor.matrix, factor.index[column_indices]) for factor in self.factors
            ),
            initial_columns=np.searchsorted(column_indices, self.initial_columns),
            start_groups=self.start_groups[column_indices],
            is_multi_slot=self.is_multi_slot[column_indices],
        )

    def compute_activity(self, solution: IntArray) -> FloatArray:
        return np.asarray(self.build_columns(solution).sum(axis=1))

    def is_feasible(self, solution: IntArray) -> bool:
        activity = self.compute_activity(solution)
        return bool(((activity >= self.lower - 1e-7) & (activity <= self.upper + 1e-7)).all())

    def relax_rows(self, rows: list[int]) -> BinaryProgram:
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[rows], upper[rows] = -np.inf, np.inf
        return replace(self, lower=lower, upper=upper)

    def create_solver(self) -> highspy.Highs:
        """Return a HiGHS instance with the row bounds, no columns, and logging off."""
        highs = highspy.Highs()
        highs.silent()
        highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        no_entries = np.zeros(0, np.int32)
        highs.addRows(
            len(self.lower), self.lower, self.upper, 0, no_entries, no_entries, np.zeros(0)
        )
        return highs

    def create_mip_solver(self, column_indices: IntArray) -> highspy.Highs:
        """Return a HiGHS instance with the 0-1 program restricted to `column_indices`."""
        highs, column_count = self.create_solver(), len(column_indices)
        add_columns(highs, self.build_columns(column_indices), self.values[column_indices], 1.0)
        highs.changeColsIntegrality(
            column_count, np.arange(column_count, dtype=np.int32), np.ones(column_count, np.uint8)
        )
        return highs


def interrupt_on_cancel(job: JobContext, *callbacks: highspy.HighsCallback) -> None:
    """Make HiGHS stop at any of its interrupt `callbacks` once `job` is cancelled."""

    def check_interrupt(event: highspy.HighsCallbackEvent) -> None:
        if job.is_cancelled():
            event.interrupt()

    for callback in callbacks:
        callback.subscribe(check_interrupt)


def add_columns(
    highs: highspy.Highs, matrix: sparse.csc_array, values: FloatArray, upper_bound: float
) -> None:
    column_count = len(values)
    highs.addCols(
        column_count,
        values,
        np.zeros(column_count),
        np.full(column_count, upper_bound),
        matrix.nnz,
        matrix.indptr[:-1].astype(np.int32),
        matrix.indices.astype(np.int32),
        matrix.data,
    )
