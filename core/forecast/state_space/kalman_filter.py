# mypy: allow-untyped-decorators
"""A diagonal Kalman filter over the effects, and tuning of their variances and decay rates.

The state is one mean and one variance per key. One pass assimilates the history in order, and
answers each forecast query when it reaches the query's row limit, so no query sees later ratings.
The hyperparameters minimise the loss of those forecasts, with the gradient computed by
backpropagation through the whole filter.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numba import njit

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.forecast.state_space.effects import EFFECTS, GROUP_BY_EFFECT, EffectGroup

TUNING_STEPS = 10
LEARNING_RATE = 0.55
PRIOR_STRENGTH = 2.5
"""Precision of the Gaussian prior that pulls the hyperparameters toward their defaults."""
OUTLIER_THRESHOLD = 9.0
"""An innovation whose square is this many variances is damped to about 70%, so that one unusual
rating does not shift the state.
"""
_GROUP_COUNT = len(EffectGroup)
_LEARNS_FROM_EVENTS = np.array([effect.learns_from_events for effect in EFFECTS])


class TermArrays(NamedTuple):
    """The history's design matrix, in the form that the kernels take."""

    codes: AnyIntArray
    weights: AnyFloatArray
    effect_index: AnyIntArray
    day: AnyIntArray
    """Per row, in days since the first row."""


@dataclass(frozen=True)
class ObservationSequence:
    terms: TermArrays
    key_count: int
    target: AnyFloatArray
    negative_log_duration: AnyFloatArray
    """`-log(minutes / 30)` per row. The ratings of shorter airings are noisier."""
    event_weight: AnyFloatArray
    """From 0 to 1. A row with weight 1 updates only the effects with `learns_from_events`."""

    def __getitem__(self, rows: AnyIntArray | slice) -> ObservationSequence:
        codes, weights, effect_index, day = self.terms
        return replace(
            self,
            terms=TermArrays(codes[rows], weights[rows], effect_index, day[rows]),
            target=self.target[rows],
            negative_log_duration=self.negative_log_duration[rows],
            event_weight=self.event_weight[rows],
        )


class ForecastQueries(NamedTuple):
    """History rows to forecast, each from the rows below its limit."""

    rows: AnyIntArray
    row_limits: AnyIntArray


NO_QUERIES = ForecastQueries(np.zeros(0, np.int64), np.zeros(0, np.int64))


class FilterParameters(NamedTuple):
    variances: AnyFloatArray
    decay: AnyFloatArray
    """Fraction of an effect that remains, indexed by (days, effect)."""
    noise_variance: AnyFloatArray


class FilterResult(NamedTuple):
    state: AnyFloatArray
    """Per key: its mean, its variance minus the effect's, and the day of its last update."""
    forecasts: AnyFloatArray
    """Shape (queries, 2, `EffectGroup`): means without the bias, and variances."""
    posterior: AnyFloatArray
    """Shape (rows, `EffectGroup`): each row's components just after it was assimilated."""
    innovations: AnyFloatArray
    """Per row: the innovation and its predicted variance."""


def get_default_hyperparameters() -> AnyFloatArray:
    """Return the log variances, the log decay rates, and then the log noise variance, its slope on
    `negative_log_duration`, and the bias.
    """
    variances = [2 * np.log(effect.prior_std) for effect in EFFECTS]
    return np.array(
        [*variances, *(-np.log(effect.decay_days) for effect in EFFECTS), 2 * np.log(0.2), 0.6, 0]
    )


def decode_hyperparameters(
    observations: ObservationSequence, hyperparameters: AnyFloatArray
) -> FilterParameters:
    variances, rates = np.exp(hyperparameters[:-3]).reshape(2, -1)
    # The floor keeps products of retentions out of the slow subnormal range.
    exponents = np.minimum(np.arange(observations.terms.day[-1] + 1)[:, None] * rates, 20)
    noise = np.exp(hyperparameters[-3] + hyperparameters[-2] * observations.negative_log_duration)
    return FilterParameters(
        variances.astype(np.float32), np.exp(-exponents).astype(np.float32), noise
    )


def run_filter(
    observations: ObservationSequence,
    hyperparameters: AnyFloatArray,
    queries: ForecastQueries = NO_QUERIES,
) -> FilterResult:
    parameters = decode_hyperparameters(observations, hyperparameters)
    return _filter_rows(observations, parameters, queries, np.empty((0, 0, 3), np.float32))


def separate_events(
    observations: ObservationSequence, result: FilterResult
) -> tuple[TermArrays, AnyFloatArray]:
    """Return the terms and targets with each event reduced to its title-specific part."""
    terms, event_weight = observations.terms, observations.event_weight
    is_shared = ~_LEARNS_FROM_EVENTS[terms.effect_index]
    weights = terms.weights * (1 - event_weight[:, None] * is_shared).astype(np.float32)
    shared_level = result.posterior[:, : EffectGroup.TITLE].sum(axis=1)
    return terms._replace(weights=weights), observations.target - event_weight * shared_level


def tune_hyperparameters(
    observations: ObservationSequence,
    queries: ForecastQueries,
    sample_weight: AnyFloatArray,
    effective_sample_count: float,
) -> AnyFloatArray:
    """Minimise the loss of `queries` with Adam.

    `effective_sample_count` weights the loss against the prior.
    """
    defaults = get_default_hyperparameters()
    hyperparameters = defaults.copy()
    first_moment = np.zeros_like(defaults)
    second_moment = np.zeros_like(defaults)
    step_scale = np.append(np.ones(len(defaults) - 2), [0.5, 0.03])
    # An effect of a single day must not come to last longer, or it would carry events forward.
    step_scale[len(EFFECTS) : -3] = [effect.decay_days > 1 for effect in EFFECTS]
    objective = ForecastLoss(observations, queries, sample_weight)
    for step in range(1, TUNING_STEPS + 1):
        loss, gradient = objective.compute_with_gradient(hyperparameters)
        gradient = gradient / (loss + 1e-12) * effective_sample_count / 2 + PRIOR_STRENGTH * (
            hyperparameters - defaults
        )
        first_moment = 0.7 * first_moment + 0.3 * gradient
        second_moment = 0.95 * second_moment + 0.05 * gradient**2
        update = first_moment / (1 - 0.7**step) / (np.sqrt(second_moment / (1 - 0.95**step)) + 1e-9)
        hyperparameters -= (
            LEARNING_RATE * step_scale * update * min(1, 2.2 - 2 * step / TUNING_STEPS)
        )
    return hyperparameters


class ForecastLoss:
    """The weighted Poisson deviance of the filter's forecasts for `queries`."""

    def __init__(
        self,
        observations: ObservationSequence,
        queries: ForecastQueries,
        sample_weight: AnyFloatArray,
    ) -> None:
        self._observations, self._queries = observations, queries
        self._sample_weight = sample_weight
        self._undo_log = np.empty((*observations.terms.codes.shape, 3), np.float32)

    def compute_with_gradient(self, hyperparameters: AnyFloatArray) -> tuple[float, AnyFloatArray]:
        observations, queries = self._observations, self._queries
        parameters = decode_hyperparameters(observations, hyperparameters)
        result = _filter_rows(observations, parameters, queries, self._undo_log)
        # The bias omits events, or unforeseen ones would raise every forecast.
        regular_weight = 1 - observations.event_weight[queries.rows]
        forecast = result.forecasts[:, 0].sum(axis=1) + hyperparameters[-1] * regular_weight
        target = observations.target[queries.rows]
        actual = np.exp(target)
        # The deviance is `actual * (exp(error) - 1 - error)`.
        error = forecast - target
        scale = self._sample_weight * actual
        loss = scale @ (np.expm1(error) - error)
        d_forecast = scale * np.expm1(error)
        d_variance, d_rate, d_noise = _run_backward_pass(
            observations.terms,
            parameters,
            observations.event_weight,
            queries,
            np.argsort(queries.row_limits, kind="stable"),
            d_forecast,
            result.state,
            result.innovations,
            self._undo_log,
            OUTLIER_THRESHOLD,
            _LEARNS_FROM_EVENTS[observations.terms.effect_index],
        )
        d_noise *= parameters.noise_variance
        return float(loss), np.concatenate(
            [
                d_variance * parameters.variances,
                d_rate * np.exp(hyperparameters[len(EFFECTS) : -3]),
                [
                    d_noise.sum(),
                    d_noise @ observations.negative_log_duration,
                    d_forecast @ regular_weight,
                ],
            ]
        )


def _filter_rows(
    observations: ObservationSequence,
    parameters: FilterParameters,
    queries: ForecastQueries,
    undo_log: AnyFloatArray,
) -> FilterResult:
    effect_index = observations.terms.effect_index
    state = np.zeros((observations.key_count, 3), np.float32)
    outputs = _run_forward_pass(
        observations.terms,
        parameters,
        observations.target,
        observations.event_weight,
        queries,
        np.argsort(queries.row_limits, kind="stable"),
        state,
        undo_log,
        OUTLIER_THRESHOLD,
        _LEARNS_FROM_EVENTS[effect_index],
        np.searchsorted(GROUP_BY_EFFECT[effect_index], np.arange(_GROUP_COUNT + 1)),
    )
    return FilterResult(state, *outputs)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _run_forward_pass(
    terms: TermArrays,
    parameters: FilterParameters,
    target: AnyFloatArray,
    event_weight: AnyFloatArray,
    queries: ForecastQueries,
    query_order: AnyIntArray,
    state: AnyFloatArray,
    undo_log: AnyFloatArray,
    outlier_threshold: float,
    learns_from_events: AnyIntArray,
    group_bounds: AnyIntArray,
) -> tuple[AnyFloatArray, AnyFloatArray, AnyFloatArray]:
    """Update `state` in place. Unless `undo_log` is empty, record in it each overwritten state."""
    codes, weights, effect_index, day = terms
    variances, decay, noise = parameters
    forecasts = np.zeros((len(query_order), 2, _GROUP_COUNT), np.float32)
    posterior = np.empty((len(target), _GROUP_COUNT), np.float32)
    innovations = np.empty((len(target), 2))
    means, priors = np.empty((2, len(effect_index)), np.float32)
    next_query, is_logged = 0, len(undo_log) > 0
    for i in range(len(target) + 1):
        while next_query < len(query_order) and queries.row_limits[query_order[next_query]] <= i:
            query = query_order[next_query]
            row = queries.rows[query]
            for group in range(_GROUP_COUNT):
                mean = variance = np.float32(0)
                for t in range(np.uint32(group_bounds[group]), np.uint32(group_bounds[group + 1])):
                    x, key, k = weights[row, t], codes[row, t], effect_index[t]
                    retention = decay[np.uint32(day[row] - np.int32(state[key, 2])), k]
                    mean += x * retention * state[key, 0]
                    variance += x * x * (variances[k] + retention * retention * state[key, 1])
                forecasts[query, 0, group], forecasts[query, 1, group] = mean, variance
            next_query += 1
        if i == len(target):
            break
        prediction = state_variance = np.float32(0)
        for t in range(len(effect_index)):
            x, key, k = weights[i, t], codes[i, t], effect_index[t]
            if is_logged:
                for field in range(3):
                    undo_log[i, t, field] = state[key, field]
            retention = decay[np.uint32(day[i] - np.int32(state[key, 2])), k]
            means[t] = retention * state[key, 0]
            priors[t] = variances[k] + retention * retention * state[key, 1]
            prediction += x * means[t]
            state_variance += x * x * priors[t]
        error, total_variance = target[i] - prediction, noise[i] + state_variance
        innovations[i, 0], innovations[i, 1] = error, total_variance
        precision, regular_weight = np.float32(1 / total_variance), np.float32(1 - event_weight[i])
        outlier_ratio = regular_weight * error * error * precision / outlier_threshold
        gain = np.float32(error * precision / np.sqrt(1 + outlier_ratio))
        for group in range(_GROUP_COUNT):
            component = np.float32(0)
            for t in range(np.uint32(group_bounds[group]), np.uint32(group_bounds[group + 1])):
                x, key = weights[i, t], codes[i, t]
                covariance = priors[t] * x
                update = covariance if learns_from_events[t] else covariance * regular_weight
                state[key, 0] = means[t] + update * gain
                state[key, 1] = (
                    priors[t] - update * covariance * precision - variances[effect_index[t]]
                )
                state[key, 2] = day[i]
                component += x * state[key, 0]
            posterior[i, group] = component
    return forecasts, posterior, innovations


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _run_backward_pass(
    terms: TermArrays,
    parameters: FilterParameters,
    event_weight: AnyFloatArray,
    queries: ForecastQueries,
    query_order: AnyIntArray,
    d_forecast: AnyFloatArray,
    state: AnyFloatArray,
    innovations: AnyFloatArray,
    undo_log: AnyFloatArray,
    outlier_threshold: float,
    learns_from_events: AnyIntArray,
) -> tuple[AnyFloatArray, AnyFloatArray, AnyFloatArray]:
    """Return the loss's gradient with respect to each effect's variance and decay rate, and each
    row's noise variance. `state` is rewound to its initial value.
    """
    codes, weights, effect_index, day = terms
    variances, decay, _ = parameters
    adjoint = np.zeros((len(state), 2), np.float32)
    d_variance, d_rate = np.zeros((2, len(variances)))
    d_noise = np.empty(len(innovations))
    retentions, priors, gaps = np.empty((3, len(effect_index)), np.float32)
    next_query = len(query_order) - 1
    for i in range(len(innovations) - 1, -1, -1):
        while next_query >= 0 and queries.row_limits[query_order[next_query]] > i:
            query = query_order[next_query]
            row, d_level = queries.rows[query], np.float32(d_forecast[query])
            for t in range(len(effect_index)):
                key, k = codes[row, t], effect_index[t]
                gap = np.uint32(day[row] - np.int32(state[key, 2]))
                d_state = d_level * weights[row, t] * decay[gap, k]
                adjoint[key, 0] += d_state
                d_rate[k] -= d_state * np.float32(gap) * state[key, 0]
            next_query -= 1
        error, precision = innovations[i, 0], np.float32(1 / innovations[i, 1])
        regular_weight = np.float32(1 - event_weight[i])
        outlier_ratio = regular_weight * error * error * precision / outlier_threshold
        damping = 1 / np.sqrt(1 + outlier_ratio)
        gain = np.float32(error * precision * damping)
        d_gain = d_total = np.float32(0)
        for t in range(len(effect_index)):
            key, k = codes[i, t], effect_index[t]
            for field in range(3):
                state[key, field] = undo_log[i, t, field]
            gap = np.uint32(day[i] - np.int32(undo_log[i, t, 2]))
            gaps[t], retentions[t] = gap, decay[gap, k]
            priors[t] = variances[k] + retentions[t] * retentions[t] * undo_log[i, t, 1]
            covariance = priors[t] * weights[i, t]
            update = covariance if learns_from_events[t] else covariance * regular_weight
            d_gain += adjoint[key, 0] * update
            d_total += adjoint[key, 1] * update * covariance * precision * precision
        d_error = np.float32(d_gain * precision * damping**3)
        d_total -= np.float32(d_gain * gain * precision * (1 - outlier_ratio * damping**2 / 2))
        d_noise[i] = d_total
        for t in range(len(effect_index)):
            x, key, k, retention = weights[i, t], codes[i, t], effect_index[t], retentions[t]
            update_weight = x if learns_from_events[t] else x * regular_weight
            d_mean = adjoint[key, 0] - d_error * x
            d_prior = adjoint[key, 0] * update_weight * gain + d_total * x * x + adjoint[key, 1]
            d_prior -= adjoint[key, 1] * np.float32(2) * priors[t] * update_weight * x * precision
            d_variance[k] += d_prior - adjoint[key, 1]
            adjoint[key, 0], adjoint[key, 1] = d_mean * retention, d_prior * retention * retention
            d_retention = (
                d_mean * undo_log[i, t, 0] + np.float32(2) * d_prior * retention * undo_log[i, t, 1]
            )
            d_rate[k] -= d_retention * retention * gaps[t]
    return d_variance, d_rate, d_noise
