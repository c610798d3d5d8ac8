# mypy: allow-untyped-decorators
"""The exact posterior means of the effects, given the whole history.

The diagonal filter never revises how it attributed an innovation: an audience attributed to a slot
stays there after the title moves. The exact posterior does revise it. With K the covariance of the
levels under the effects, solve `(K + noise) α = levels`. Then `effect mean = variance × Σ decay ×
weight × α`.

K is never materialised. Multiplying by it takes one forward and one backward pass over the terms.
So does the preconditioner, which is the diagonal filter's own factorisation of the inverse.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.forecast.state_space import kalman_filter

MAX_ITERATIONS = 50
TOLERANCE = 5e-4
NOISE_FRACTION = 0.5
"""Fraction of the filter's noise variance to use.

The rest is the filter's own approximation error.
"""


class _LinearSystem(NamedTuple):
    """The first four arrays have shape (rows, terms)."""

    codes: AnyIntArray
    weights: AnyFloatArray
    retention: AnyFloatArray
    """Fraction of the key's value that remains from its previous term."""
    gains: AnyFloatArray
    variances: AnyFloatArray
    """Per term column."""
    precision: AnyFloatArray
    """Per row, the inverse of the filter's innovation variance."""


def compute_posterior_means(
    observations: kalman_filter.ObservationSequence, hyperparameters: AnyFloatArray
) -> AnyFloatArray:
    """Return each key's mean on the day of its last update, by conjugate gradients."""
    # The tuned hyperparameters compensate for the diagonal approximation, so average them with the
    # defaults.
    hyperparameters = (hyperparameters + kalman_filter.get_default_hyperparameters()) / 2
    parameters = kalman_filter.decode_hyperparameters(observations, hyperparameters)
    result = kalman_filter.run_filter(observations, hyperparameters)
    error, total_variance = result.innovations.T
    noise = NOISE_FRACTION * parameters.noise_variance
    noise += total_variance * (
        np.sqrt(1 + error**2 / total_variance / kalman_filter.OUTLIER_THRESHOLD) - 1
    )
    terms, target = kalman_filter.separate_events(observations, result)
    system = _build_system(terms, parameters, noise, observations.key_count)
    means = np.empty(observations.key_count)
    alpha, residual = np.zeros(len(noise)), target.astype(float)
    direction = _apply_preconditioner(system, residual, len(means))
    norm = residual @ direction
    threshold = TOLERANCE**2 * norm
    for _ in range(MAX_ITERATIONS):
        if norm <= threshold:
            break
        product = _multiply_covariance(system, direction, means) + noise * direction
        step_size = norm / (direction @ product)
        alpha += step_size * direction
        residual -= step_size * product
        preconditioned = _apply_preconditioner(system, residual, len(means))
        norm, previous_norm = residual @ preconditioned, norm
        direction = preconditioned + norm / previous_norm * direction
    _multiply_covariance(system, alpha, means)
    return means


@njit(cache=True, nogil=True, fastmath=True)
def _build_system(
    terms: kalman_filter.TermArrays,
    parameters: kalman_filter.FilterParameters,
    noise: AnyFloatArray,
    key_count: int,
) -> _LinearSystem:
    """Run the filter's variance recursion, which does not depend on the targets."""
    codes, weights, effect_index, day = terms
    variances, precision = parameters.variances[effect_index], np.empty(len(noise))
    retention, gains = np.empty_like(weights), np.empty_like(weights)
    last_day, variance_change = np.zeros(key_count, np.int32), np.zeros(key_count)
    for i in range(len(noise)):
        total_variance = noise[i]
        for t in range(len(variances)):
            key = codes[i, t]
            retention[i, t] = parameters.decay[day[i] - last_day[key], effect_index[t]]
            last_day[key] = day[i]
            variance_change[key] *= retention[i, t] ** 2
            gains[i, t] = weights[i, t] * (variances[t] + variance_change[key])
            total_variance += weights[i, t] * gains[i, t]
        precision[i] = 1 / total_variance
        for t in range(len(variances)):
            variance_change[codes[i, t]] -= gains[i, t] ** 2 * precision[i]
            gains[i, t] *= precision[i]
    return _LinearSystem(codes, weights, retention, gains, variances, precision)


@njit(cache=True, nogil=True, fastmath=True)
def _apply_preconditioner(
    system: _LinearSystem, residual: AnyFloatArray, key_count: int
) -> AnyFloatArray:
    """Return `Lᵀ × precision × L × residual`, where L maps targets to the filter's innovations."""
    codes, weights, retention, gains, variances, precision = system
    result, state = np.empty_like(residual), np.zeros(key_count)
    for i in range(len(residual)):
        error = residual[i]
        for t in range(len(variances)):
            error -= weights[i, t] * retention[i, t] * state[codes[i, t]]
        for t in range(len(variances)):
            state[codes[i, t]] = retention[i, t] * state[codes[i, t]] + gains[i, t] * error
        result[i] = error * precision[i]
    state[:] = 0
    for i in range(len(residual) - 1, -1, -1):
        total = result[i]
        for t in range(len(variances)):
            total += gains[i, t] * state[codes[i, t]]
        for t in range(len(variances)):
            state[codes[i, t]] = retention[i, t] * (state[codes[i, t]] - weights[i, t] * total)
        result[i] = total
    return result


@njit(cache=True, nogil=True, fastmath=True)
def _multiply_covariance(
    system: _LinearSystem, alpha: AnyFloatArray, means: AnyFloatArray
) -> AnyFloatArray:
    """Return K α, and fill `means` with each key's `variance × Σ decay × weight × α`."""
    codes, weights, retention, _, variances, _ = system
    product, later_sums = np.empty_like(alpha), np.zeros_like(means)
    means[:] = 0
    for i in range(len(alpha)):
        total = 0.0
        for t in range(len(variances)):
            x, key = weights[i, t], codes[i, t]
            means[key] = retention[i, t] * means[key] + variances[t] * x * alpha[i]
            total += x * means[key]
        product[i] = total
    for i in range(len(alpha) - 1, -1, -1):
        total = 0.0
        for t in range(len(variances)):
            x, key = weights[i, t], codes[i, t]
            total += x * later_sums[key]
            later_sums[key] = retention[i, t] * (later_sums[key] + variances[t] * x * alpha[i])
        product[i] += total
    return product
