"""Diving heuristic: rounds an LP solution by repeatedly fixing columns to 1 and solving again."""

import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.planning.solver.column_generation import LinearRelaxation

INTEGRALITY_THRESHOLD = 1 - 1e-6

_MAX_PRICED_COLUMNS = 30_000
"""Only this many columns are priced, those with the best reduced costs."""
_INITIAL_COLUMNS, _COLUMNS_PER_REPAIR, _MAX_REPAIRS = 1500, 150, 3


def run_dive(root: LinearRelaxation, fix_fraction: float) -> IntArray | None:
    """Return an integer solution, or None.

    `fix_fraction` is the share of fractional columns fixed per step, and the share of the tolerance
    that a step may lose. `root` is not modified.
    """
    core_columns = np.union1d(
        root.program.initial_columns, root.select_best_columns(_MAX_PRICED_COLUMNS)
    )
    program = root.program.select_columns(core_columns)
    relaxation = LinearRelaxation(program, root.job)
    relaxation.add_columns(
        np.searchsorted(core_columns, root.select_best_columns(_INITIAL_COLUMNS))
    )
    max_loss = fix_fraction * max(program.tolerance, 0.001) * root.objective_scale
    if not _solve_with_repairs(relaxation, -np.inf):
        return None
    while True:
        column_values, previous_objective = relaxation.column_values, relaxation.objective
        fractional = np.flatnonzero(
            (column_values > 1e-6) & (column_values < INTEGRALITY_THRESHOLD)
        )
        if not len(fractional):
            return core_columns[relaxation.columns[column_values > INTEGRALITY_THRESHOLD]]
        # Rank gap columns last: they only fill the time that the other columns leave.
        columns = relaxation.columns[fractional]
        rank = (
            column_values[fractional]
            + (program.base_values[columns] != 0)
            + program.is_multi_slot[columns]
        )
        order = fractional[np.argsort(-rank, kind="stable")]
        likely_count = int((column_values[order] > 0.5).cumprod().sum())
        columns_to_fix = order[: max(1, min(int(fix_fraction * len(order)), likely_count))]
        for batch in (columns_to_fix, columns_to_fix[:1])[len(columns_to_fix) == 1 :]:
            relaxation.set_column_bounds(batch, 1, np.inf)
            fixed_objective = (
                relaxation.objective
                if _solve_with_repairs(relaxation, previous_objective - max_loss / 3)
                else -np.inf
            )
            if previous_objective - fixed_objective <= max_loss * len(batch) ** 0.5:
                break
            relaxation.set_column_bounds(batch, 0, np.inf)
        else:
            relaxation.set_column_bounds(batch, 0, 0)
            if (
                not _solve_with_repairs(relaxation, previous_objective - max_loss / 3)
                or relaxation.objective < fixed_objective
            ):
                relaxation.set_column_bounds(batch, 1, np.inf)
                if not _solve_with_repairs(relaxation, fixed_objective - 1e-6):
                    return None


def _solve_with_repairs(relaxation: LinearRelaxation, target: float) -> bool:
    """Solve, adding columns while the objective is below `target`.

    Return whether it is feasible.
    """
    for repair in range(_MAX_REPAIRS + 1):
        if not relaxation.solve_restricted():
            return False
        if (
            repair == _MAX_REPAIRS
            or relaxation.objective >= target
            or not len(improving_columns := relaxation.price_columns())
        ):
            break
        relaxation.add_columns(improving_columns[:_COLUMNS_PER_REPAIR])
    return bool(relaxation.total_slack < 1e-7)
