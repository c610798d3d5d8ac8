"""Greedy fill of open time. It gives the first solution and completes an interrupted search."""

import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.planning.changes.change_groups import add_gap_candidates
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.week_structure import find_true_intervals
from daypart.core.planning.solver.binary_program import BinaryProgram

_MIN_REMAINDER_MINUTES = 25
"""A shorter remainder is avoided, because few programmes fit it."""
_MAX_OPTIONS_PER_SLOT = 400
_MAX_USAGE_RATIO = 1.5
"""A slot may use this multiple of its pro-rata share of the remaining budget or quota."""


def fill_greedily(
    candidates: CandidateSet, program: BinaryProgram, candidate_indices: IntArray
) -> IntArray:
    """Extend `candidate_indices` with the best single airing for each open interval, in time order.

    No upper bound is exceeded. Unmet lower bounds have priority but may remain unmet.
    """
    patterns, programme_candidates = candidates.patterns, candidates.exclude_gaps(candidate_indices)
    open_time = candidates.structure.plannable & ~candidates.build_occupied_mask(
        programme_candidates
    )
    slots = patterns.offsets[candidates.pattern]
    singles = (patterns.slot_counts == 1) & open_time[patterns.start[patterns.offsets[:-1]]]
    singles[: candidates.first_placement] = False
    options = np.flatnonzero(singles[candidates.pattern])
    options = options[np.argsort(patterns.start[slots[options]].astype(np.int16), kind="stable")]
    starts, ends = patterns.start[slots[options]], patterns.until[slots[options]]
    limit_rows = slice(len(candidates.structure.nodes), None)
    lower, upper = program.lower[limit_rows], program.upper[limit_rows]
    activity = program.compute_activity(programme_candidates)[limit_rows]
    weekly_rows = program.elastic_rows - limit_rows.start
    open_minutes, added_candidates = int(open_time.sum()), []
    for minute, interval_end in find_true_intervals(open_time):
        while (first_option := int(np.searchsorted(starts, minute))) < len(starts) and starts[
            first_option
        ] < interval_end:
            minute = int(starts[first_option])
            option_indices = np.arange(first_option, np.searchsorted(starts, minute, "right"))
            option_indices = option_indices[ends[option_indices] <= interval_end]
            leaves_remainder = (ends[option_indices] < interval_end) & (
                ends[option_indices] > interval_end - _MIN_REMAINDER_MINUTES
            )
            rate = program.values[options[option_indices]] / (ends[option_indices] - minute)
            option_indices = option_indices[
                np.lexsort((-rate, leaves_remainder))[:_MAX_OPTIONS_PER_SLOT]
            ]
            coefficients = program.build_columns(options[option_indices])[limit_rows].tocoo()
            rows, columns = coefficients.coords
            slack = (upper - activity)[rows]
            share = (ends[option_indices][columns] - minute) / open_minutes
            exceeds_limit, exceeds_share, serves_minimum = (
                np.bincount(columns, condition, len(option_indices)) > 0
                for condition in (
                    coefficients.data > slack + 1e-9,
                    np.isin(rows, weekly_rows)
                    & (coefficients.data > _MAX_USAGE_RATIO * share * slack),
                    (activity < lower)[rows] & (coefficients.data > 0),
                )
            )
            if exceeds_limit.all():
                minute += 1
                continue
            best = np.lexsort((exceeds_share, ~serves_minimum, exceeds_limit))[0]
            activity[rows[columns == best]] += coefficients.data[columns == best]
            added_candidates.append(options[option_indices[best]])
            open_minutes, minute = (
                max(open_minutes - int(ends[option_indices[best]]) + minute, 1),
                int(ends[option_indices[best]]),
            )
    return add_gap_candidates(
        candidates, np.append(programme_candidates, np.array(added_candidates, np.int64))
    )
