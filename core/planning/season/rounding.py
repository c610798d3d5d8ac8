"""Rounds the season's relaxation: its whole placements stay, and HiGHS settles the other slots.

A vertex of this relaxation is whole in all but a few slots, so the remaining program is small.
"""

from collections.abc import Iterator

import highspy
import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.planning.season.formulation import NO_OFFER, SeasonFormulation
from daypart.core.planning.solver.binary_program import interrupt_on_cancel
from daypart.core.planning.solver.column_generation import LinearRelaxation
from daypart.core.planning.solver.diving_heuristic import INTEGRALITY_THRESHOLD

_RELEASED_SHARES = (0.0, 0.1, 0.3)
"""Per round, the share of the whole placements that may change as well."""
_COLUMNS_PER_NODE, _COLUMNS_PER_OFFER, _MAX_OFFER_COLUMNS = 12, 2, 1_000
_MAX_MIP_NODES = 100
_TARGET_SHARE = 0.3
"""A round stops within this share of the program's tolerance."""


def generate_roundings(
    formulation: SeasonFormulation, relaxation: LinearRelaxation
) -> Iterator[IntArray]:
    """Yield solutions from ever larger neighbourhoods of the solved `relaxation`."""
    program, random = formulation.program, np.random.default_rng(0)
    whole = relaxation.columns[np.flatnonzero(relaxation.column_values > INTEGRALITY_THRESHOLD)]
    max_loss = _TARGET_SHARE * program.tolerance * relaxation.objective_scale
    for released_share in _RELEASED_SHARES:
        fixed = whole[random.random(len(whole)) >= released_share]
        fixed = fixed[formulation.columns.offer[fixed] != NO_OFFER]
        options = np.flatnonzero(_build_compatible_mask(formulation, fixed))
        options = options[np.argsort(-relaxation.reduced_costs[options], kind="stable")]
        by_node = _select_first(options, program.start_groups, _COLUMNS_PER_NODE)
        by_offer = _select_first(options, formulation.columns.offer, _COLUMNS_PER_OFFER)
        required = program.initial_columns, relaxation.active_columns
        columns = np.unique(np.concatenate([*required, by_node, by_offer[:_MAX_OFFER_COLUMNS]]))
        highs = program.create_mip_solver(columns)
        positions, ones = np.searchsorted(columns, fixed).astype(np.int32), np.ones(len(fixed))
        highs.changeColsBounds(len(fixed), positions, ones, ones)
        highs.setOptionValue("mip_rel_gap", 0.0)
        highs.setOptionValue("mip_abs_gap", max_loss)
        highs.setOptionValue("mip_max_nodes", _MAX_MIP_NODES)
        interrupt_on_cancel(relaxation.job, highs.cbMipInterrupt)
        highs.run()
        if highs.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible:
            yield columns[np.array(highs.getSolution().col_value) > 0.5]
        relaxation.job.raise_if_cancelled()


def _build_compatible_mask(formulation: SeasonFormulation, fixed: IntArray) -> BoolArray:
    """Return whether each column needs no slot, and no title, that the `fixed` columns use up."""
    program, lengths = formulation.program, formulation.node_counts
    nodes, title_factor = program.start_groups, program.factors[1]
    edges = np.zeros(len(program.initial_columns) + 1, np.int64)
    edges[nodes[fixed]] += 1
    edges[nodes[fixed] + lengths[fixed]] -= 1
    taken_counts = np.append(0, edges.cumsum()[:-1].cumsum())
    is_used_up = program.compute_activity(fixed) >= program.upper
    needs_used_title = (title_factor.matrix.T @ is_used_up)[title_factor.index] > 0
    return np.asarray((taken_counts[nodes + lengths] == taken_counts[nodes]) & ~needs_used_title)


def _select_first(columns: IntArray, group_by_column: np.ndarray, count: int) -> IntArray:
    groups = pd.Series(group_by_column[columns])
    return np.asarray(columns[groups.groupby(groups).cumcount().to_numpy() < count])
