"""Merging of per-interval classes into ranges, and fitting of the range boundaries."""

from itertools import groupby

import numpy as np

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy.rules.class_scales import CLASS_COUNT

_CLASS_DISTANCE = np.abs(np.subtract.outer(np.arange(CLASS_COUNT), np.arange(CLASS_COUNT)))
_MISCLASSIFICATION_COST = (_CLASS_DISTANCE > 0) + 0.25 * _CLASS_DISTANCE
"""The cost of concluding one class where the forward model gives another."""
_MAX_ROUNDS = 3


def count_classes(
    row: IntArray, column: IntArray, classes: IntArray, shape: tuple[int, int]
) -> FloatArray:
    """Count the inputs by `row`, `column` and class.

    The result has the shape (*`shape`, classes).
    """
    cell = (row * shape[1] + column) * CLASS_COUNT + classes
    counts = np.bincount(cell.ravel(), minlength=shape[0] * shape[1] * CLASS_COUNT)
    return counts.reshape(*shape, CLASS_COUNT).astype(np.float64)


def find_nearest_occupied(occupied: IntArray, size: int) -> IntArray:
    """For each index below `size`, return the nearest index in `occupied`."""
    nearest: IntArray = np.abs(np.arange(size)[:, None] - occupied).argmin(axis=1)
    return occupied[nearest]


def find_class_runs(classes: IntArray) -> list[tuple[int, int, int]]:
    """Return (start, stop, class) for each run of equal `classes`."""
    merged, start = [], 0
    for output_class, group in groupby(classes.tolist()):
        merged.append((start, start := start + len(list(group)), output_class))
    return merged


def fit_intervals(classes: IntArray, expected_counts: FloatArray) -> IntArray:
    """Fit the runs of `classes` to `expected_counts`, the forward model's class counts per column.

    The runs keep their order. Each round chooses the best class for each run, then optimises all
    boundaries by dynamic programming. Empty runs are dropped.
    """
    column_count = len(classes)
    cumulative_costs = np.vstack(
        [np.zeros(CLASS_COUNT), np.cumsum(expected_counts @ _MISCLASSIFICATION_COST, axis=0)]
    )
    starts, ends, _ = np.array(find_class_runs(classes)).T
    for _ in range(_MAX_ROUNDS):
        output_classes = (cumulative_costs[ends] - cumulative_costs[starts]).argmin(axis=1)
        # The minimum cost of covering the columns before each boundary with the runs so far.
        min_costs, split_costs = cumulative_costs[:, output_classes[0]], []
        for output_class in output_classes[1:]:
            split_costs.append(min_costs - cumulative_costs[:, output_class])
            min_costs = cumulative_costs[:, output_class] + np.minimum.accumulate(split_costs[-1])
        boundaries = [column_count]
        for split_cost in reversed(split_costs):
            boundaries.append(int(split_cost[: boundaries[-1] + 1].argmin()))
        edges = np.array([0, *reversed(boundaries)])
        lengths = np.diff(edges)
        if np.array_equal(edges[1:], ends):
            break
        starts, ends = edges[:-1][lengths > 0], edges[1:][lengths > 0]
    return np.repeat(output_classes, lengths)
