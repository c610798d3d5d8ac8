"""A fast heuristic that completes a partial season: the best legal offer for each slot in turn."""

from functools import cached_property

import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.planning.season.formulation import NO_OFFER, SeasonFormulation

_MAX_TRIES_PER_NODE = 20


class GreedyFiller:
    def __init__(self, formulation: SeasonFormulation) -> None:
        self.program, self.columns = formulation.program, formulation.columns
        self.offsets = formulation.forecast.node_offsets
        self.offer_count = len(formulation.forecast.fit.offers)
        self.nodes = self.program.start_groups
        self.lengths = formulation.node_counts

    @cached_property
    def _columns_by_node(self) -> list[IntArray]:
        order = np.argsort(self.nodes, kind="stable")
        return np.split(order, np.bincount(self.nodes).cumsum()[:-1])

    def complete_solution(self, partial_solution: IntArray) -> IntArray:
        """Keep the placements of `partial_solution` that fit together, and fill the other nodes.

        Minimums are not enforced.
        """
        program, columns, nodes, lengths = self.program, self.columns, self.nodes, self.lengths
        scores = program.values / lengths
        activity, is_free = np.zeros(len(program.upper)), np.ones(self.offsets[-1], bool)
        is_used = np.zeros(self.offer_count + 1, bool)
        solution = []

        def place_column(column: int) -> bool:
            covered = slice(nodes[column], nodes[column] + lengths[column])
            if not is_free[covered].all():
                return False
            entries = []
            for factor in program.factors[1:]:
                matrix, index = factor.matrix, factor.index[column]
                span = slice(matrix.indptr[index], matrix.indptr[index + 1])
                rows, amounts = matrix.indices[span], matrix.data[span]
                if (activity[rows] + amounts > program.upper[rows] + 1e-9).any():
                    return False
                entries.append((rows, amounts))
            for rows, amounts in entries:
                activity[rows] += amounts
            is_free[covered] = False
            is_used[columns.offer[column]] |= columns.offer[column] != NO_OFFER
            solution.append(column)
            return True

        for column in partial_solution[columns.offer[partial_solution] != NO_OFFER]:
            place_column(column)
        # A track with series is filled from its start, and single slots from the most valuable.
        best_values = np.array([scores[c].max() for c in self._columns_by_node])
        has_series = np.bincount(columns.track, lengths > 1) > 0
        track_values = np.maximum.reduceat(best_values, self.offsets[:-1])
        sizes = np.diff(self.offsets)
        priorities = np.where(has_series.repeat(sizes), track_values.repeat(sizes), best_values)
        for node in np.argsort(-priorities, kind="stable"):
            if is_free[node]:
                options = self._columns_by_node[node]
                options = options[is_used[columns.offer[options]] == columns.is_repeat[options]]
                ranked = options[np.argsort(-scores[options])[:_MAX_TRIES_PER_NODE]]
                if not any(map(place_column, ranked.tolist())):
                    place_column(node)
        return np.array(solution, np.int64)
