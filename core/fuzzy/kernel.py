"""The forward model, compiled. Everything that evaluates the knowledge base comes through here.

    membership    μ(τ) = 1 / (1 + ((τ − centre) / width)²)
    composition   (μ ∘ R)_j = max_i min(μ_i, R_ij)

    demand        μx = min(μ_hour ∘ H1, μ_day ∘ H2)
    control       μy = min(μx ∘ Q1, μ_last score ∘ Q2)
    break-factor  μa = μx ∘ G
    restored      μv = min(μ_score ∘ R1, μa ∘ R2)
    channel       μu = μv ∘ W

A value is the membership-weighted mean of its terms' centres. No term ever falls to nothing, so
such a mean huddles round the middle centre; the rating's distance from it is multiplied by a
contrast. Bells and max-min are not monotone, so the rating is the running maximum over scores up
to the one on offer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy.parameter_layout import (
    BREAK_CENTRES,
    BREAK_FACTOR,
    CONTRAST,
    CONTROL,
    CONTROL_CURVES,
    DAY_CURVES,
    DEMAND,
    DEMAND_CENTRES,
    H1,
    H2,
    HOUR_CURVES,
    KNOT_COUNT,
    MAX_SCORE,
    Q1,
    Q2,
    R1,
    R2,
    RATING,
    RATING_CURVES,
    RESTORED_CENTRES,
    SCORE_CURVES,
    G,
    W,
)

Triple = tuple[float, float, float]
Matrix = tuple[Triple, Triple, Triple]
Offset = int | np.int64
"""Constants are passed as np.int64, or numba would compile a specialisation for each literal."""

_KNOT_SPACING = MAX_SCORE / (KNOT_COUNT - 1)
_LANE_COUNT = 24
"""`KNOT_COUNT`, rounded up to whole vector registers."""


def _create_jit_decorator[F: Callable[..., Any]](**options: bool) -> Callable[[F], F]:
    compiler: Callable[[F], F] = njit(fastmath=True, error_model="numpy", **options)
    return compiler


# Internal functions work on tuples, which stay in registers. Omitting their Python wrappers halves
# the compile time.
_jit_internal = _create_jit_decorator(no_cpython_wrapper=True, no_cfunc_wrapper=True)


@_jit_internal
def _read_triple(values: FloatArray, offset: Offset, stride: Offset) -> Triple:
    return values[offset], values[offset + stride], values[offset + 2 * stride]


@_jit_internal
def _read_matrix(values: FloatArray, offset: Offset) -> Matrix:
    return (
        (values[offset], values[offset + 1], values[offset + 2]),
        (values[offset + 3], values[offset + 4], values[offset + 5]),
        (values[offset + 6], values[offset + 7], values[offset + 8]),
    )


@_jit_internal
def _compute_membership(value: float, centre: float, width: float) -> float:
    return width * width / (width * width + (value - centre) * (value - centre))


@_jit_internal
def _compute_memberships(value: float, centres: Triple, widths: Triple) -> Triple:
    return (
        _compute_membership(value, centres[0], widths[0]),
        _compute_membership(value, centres[1], widths[1]),
        _compute_membership(value, centres[2], widths[2]),
    )


@_jit_internal
def _accumulate_max_min(effect: Triple, cause: float, row: Triple) -> Triple:
    """Return max(`effect`, min(`cause`, `row`)) element-wise."""
    return (
        max(effect[0], min(cause, row[0])),
        max(effect[1], min(cause, row[1])),
        max(effect[2], min(cause, row[2])),
    )


@_jit_internal
def _compose_max_min(causes: Triple, matrix: Matrix) -> Triple:
    effect = _accumulate_max_min((0.0, 0.0, 0.0), causes[0], matrix[0])
    return _accumulate_max_min(
        _accumulate_max_min(effect, causes[1], matrix[1]), causes[2], matrix[2]
    )


@_jit_internal
def _intersect_terms(a: Triple, b: Triple) -> Triple:
    return min(a[0], b[0]), min(a[1], b[1]), min(a[2], b[2])


@_jit_internal
def _defuzzify_terms(terms: Triple, centres: Triple) -> float:
    # If all memberships are zero, the result is the middle centre.
    middle = terms[1] + 1e-12
    weighted = terms[0] * centres[0] + middle * centres[1] + terms[2] * centres[2]
    return weighted / (terms[0] + middle + terms[2])


@_create_jit_decorator(nogil=True, cache=True)
def run_forward_model(
    models: FloatArray,
    time_count: int,
    genre: IntArray,
    hour: FloatArray,
    day: FloatArray,
    offsets: IntArray,
    quantities: NDArray[np.int8],
    score: FloatArray,
    outputs: FloatArray,
    terms: FloatArray,
    scratch: FloatArray,
) -> None:
    """Evaluate each of `models` on every request of an `InferenceQuery`, and write to `outputs`.

    `terms` receives the three memberships of each output, unless it is empty.
    """
    one, two = np.int64(1), np.int64(2)
    for model_index in range(models.shape[0]):
        parameters = models[model_index]
        score_centres = _read_triple(parameters, np.int64(SCORE_CURVES), two)
        score_widths = _read_triple(parameters, SCORE_CURVES + one, two)
        demand_centres = _read_triple(parameters, np.int64(DEMAND_CENTRES), one)
        control_centres = _read_triple(parameters, np.int64(CONTROL_CURVES), two)
        break_centres = _read_triple(parameters, np.int64(BREAK_CENTRES), one)
        restored_centres = _read_triple(parameters, np.int64(RESTORED_CENTRES), one)
        low, middle, high = _read_triple(parameters, np.int64(RATING_CURVES), two)
        lower_distance = (middle - low) * parameters[CONTRAST]
        upper_distance = (high - middle) * parameters[CONTRAST]
        rating_centres = middle - lower_distance, middle, middle + upper_distance
        q1, q2 = _read_matrix(parameters, np.int64(Q1)), _read_matrix(parameters, np.int64(Q2))
        r1, r2 = _read_matrix(parameters, np.int64(R1)), _read_matrix(parameters, np.int64(R2))
        for k in range(_LANE_COUNT):
            score_terms = _compose_max_min(
                _compute_memberships(k * _KNOT_SPACING, score_centres, score_widths), r1
            )
            scratch[k], scratch[_LANE_COUNT + k], scratch[2 * _LANE_COUNT + k] = score_terms

        for slot in range(genre.shape[0]):
            block = HOUR_CURVES + 2 * time_count + genre[slot] * (H1 + 3 * time_count)
            by_hour = by_day = (0.0, 0.0, 0.0)
            for t in range(time_count):
                cause = _compute_membership(
                    hour[slot], parameters[HOUR_CURVES + 2 * t], parameters[HOUR_CURVES + 2 * t + 1]
                )
                by_hour = _accumulate_max_min(
                    by_hour, cause, _read_triple(parameters, block + H1 + 3 * t, one)
                )
            for t in range(2):
                cause = _compute_membership(
                    day[slot], parameters[DAY_CURVES + 2 * t], parameters[DAY_CURVES + 2 * t + 1]
                )
                by_day = _accumulate_max_min(
                    by_day, cause, _read_triple(parameters, block + H2 + 3 * t, one)
                )
            demand = _intersect_terms(by_hour, by_day)
            break_terms = _compose_max_min(demand, _read_matrix(parameters, block + G))
            retention_terms = _compose_max_min(break_terms, r2)
            w = _read_matrix(parameters, block + W)

            knot, below, above = -1, 0.0, 0.0
            for request in range(offsets[slot], offsets[slot + 1]):
                if quantities[request] == RATING:
                    if knot < 0:
                        for k in range(_LANE_COUNT):
                            score_terms = (
                                scratch[k],
                                scratch[_LANE_COUNT + k],
                                scratch[2 * _LANE_COUNT + k],
                            )
                            rating = _defuzzify_terms(
                                _compose_max_min(_intersect_terms(score_terms, retention_terms), w),
                                rating_centres,
                            )
                            scratch[3 * _LANE_COUNT + k] = rating
                        knot, above = 0, scratch[3 * _LANE_COUNT]
                    position = score[request] / _KNOT_SPACING
                    while knot < KNOT_COUNT - 1 and knot <= position:
                        knot += 1
                        below, above = above, max(above, scratch[3 * _LANE_COUNT + knot])
                    outputs[model_index, request] = below + (above - below) * (
                        position - (knot - 1)
                    )
                    if not terms.shape[0]:
                        continue
                if quantities[request] == DEMAND:
                    output_terms, centres = demand, demand_centres
                elif quantities[request] == BREAK_FACTOR:
                    output_terms, centres = break_terms, break_centres
                else:
                    score_memberships = _compute_memberships(
                        score[request], score_centres, score_widths
                    )
                    if quantities[request] == CONTROL:
                        output_terms = _intersect_terms(
                            _compose_max_min(demand, q1), _compose_max_min(score_memberships, q2)
                        )
                        centres = control_centres
                    else:
                        output_terms = _intersect_terms(
                            _compose_max_min(score_memberships, r1), retention_terms
                        )
                        centres = restored_centres
                if quantities[request] == RATING:
                    output_terms = _compose_max_min(output_terms, w)
                else:
                    outputs[model_index, request] = _defuzzify_terms(output_terms, centres)
                if terms.shape[0]:
                    terms[request, 0], terms[request, 1], terms[request, 2] = output_terms


def allocate_scratch() -> FloatArray:
    """Allocate `scratch`: three score terms and one rating for each knot."""
    return np.empty(4 * _LANE_COUNT)
