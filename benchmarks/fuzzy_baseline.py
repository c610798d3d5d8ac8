"""The baseline for tuning: the same loss in NumPy, minimised by differential evolution."""

import time
from contextlib import suppress

import numpy as np
from scipy.optimize import differential_evolution

from daypart.core.array_types import FloatArray
from daypart.core.fuzzy.parameter_layout import BREAK_FACTOR, CONTROL, DEMAND, KNOT_COUNT, RATING
from daypart.core.fuzzy.tuning.optimiser import TuningLoss

_BATCH_SIZE = 8
"""Models per batch. Larger batches exceed the CPU cache and are slower."""


def _compute_memberships(values: FloatArray, curves: FloatArray) -> FloatArray:
    """Return memberships shaped (terms, models, values)."""
    centre, width = curves.T[..., None]
    return np.asarray(1 / (1 + ((values - centre) / width) ** 2))


def _compose_max_min(causes: FloatArray, matrix: FloatArray) -> FloatArray:
    """Causes and effects are the first axis; the matrix has them as its first two."""
    effects = np.minimum(causes[0], matrix[0])
    for cause, row in zip(causes[1:], matrix[1:], strict=True):
        effects = np.maximum(effects, np.minimum(cause, row))
    return np.asarray(effects)


def _defuzzify_terms(terms: FloatArray, centres: FloatArray) -> FloatArray:
    middle = terms[1] + 1e-12
    total = terms[0] * centres[0] + middle * centres[1] + terms[2] * centres[2]
    return np.asarray(total / (terms[0] + middle + terms[2]))


def compute_numpy_loss(loss: TuningLoss, models: FloatArray) -> FloatArray:
    layout, query = loss.layout, loss.observations.query
    slot = np.repeat(np.arange(len(query.genre)), np.diff(query.offsets))
    request_masks = {q: query.quantities == q for q in (DEMAND, CONTROL, BREAK_FACTOR, RATING)}

    def get_shared_part(part: str) -> FloatArray:
        return np.moveaxis(models[:, layout.get_indices(part)], 0, -1)[..., None]

    def get_genre_part(part: str) -> FloatArray:
        indices = np.stack(
            [layout.get_indices(part, genre) for genre in range(len(layout.genres))], -1
        )
        return np.asarray(np.moveaxis(models[:, indices], 0, 2)[..., query.genre])

    def fuzzify_values(values: FloatArray, part: str) -> FloatArray:
        return _compute_memberships(values, models[:, layout.get_indices(part)])

    by_hour = _compose_max_min(fuzzify_values(query.hour, "hour"), get_genre_part("H1"))
    demand = np.minimum(
        by_hour, _compose_max_min(fuzzify_values(query.day, "day"), get_genre_part("H2"))
    )
    break_terms = _compose_max_min(demand, get_genre_part("G"))
    demand_actions = _compose_max_min(
        demand[..., slot[request_masks[CONTROL]]], get_shared_part("Q1")
    )
    score_actions = _compose_max_min(
        fuzzify_values(query.score[request_masks[CONTROL]], "score"), get_shared_part("Q2")
    )

    rated_slots, slot_indices = np.unique(slot[request_masks[RATING]], return_inverse=True)
    score_terms = _compose_max_min(
        fuzzify_values(np.linspace(0, 10, KNOT_COUNT), "score"), get_shared_part("R1")
    )
    retention_terms = _compose_max_min(break_terms[..., rated_slots], get_shared_part("R2"))
    channel = _compose_max_min(
        np.minimum(score_terms[:, :, None], retention_terms[..., None]),
        get_genre_part("W")[..., rated_slots, None],
    )
    centres = get_shared_part("rating")[:, 0]
    centres = centres[1] + (centres - centres[1]) * get_shared_part("contrast")[0, 0]
    running_maximum = np.maximum.accumulate(_defuzzify_terms(channel, centres[..., None]), axis=-1)
    position = query.score[request_masks[RATING]] * (KNOT_COUNT - 1) / 10
    knot = np.minimum(position.astype(int), KNOT_COUNT - 2)
    below = running_maximum[:, slot_indices, knot]
    above = running_maximum[:, slot_indices, knot + 1]

    outputs = np.empty((len(models), len(slot)))
    outputs[:, request_masks[RATING]] = below + (above - below) * (position - knot)
    outputs[:, request_masks[CONTROL]] = _defuzzify_terms(
        np.minimum(demand_actions, score_actions), get_shared_part("control")[:, 0]
    )
    for quantity, terms, part in ((DEMAND, demand, "demand"), (BREAK_FACTOR, break_terms, "break")):
        outputs[:, request_masks[quantity]] = _defuzzify_terms(
            terms[..., slot[request_masks[quantity]]], get_shared_part(part)[:, 0]
        )
    errors = (outputs - loss.observations.target) ** 2 @ loss.observations.weight
    return np.asarray(
        errors + loss.penalty_weight * (loss.compute_range_violations(models) ** 2).sum(axis=1)
    )


def run_differential_evolution(loss: TuningLoss, popsize: int, timeout_seconds: float) -> float:
    """Return the lowest loss reached from the prior within `timeout_seconds`."""
    prior, free, best_loss = loss.prior, loss.free_mask, np.inf
    deadline = time.perf_counter() + timeout_seconds

    def evaluate_population(genes: FloatArray) -> FloatArray:
        nonlocal best_loss
        models = np.tile(prior.initial_values, (genes.shape[1], 1))
        models[:, free] = genes.T
        losses = []
        for offset in range(0, len(models), _BATCH_SIZE):
            if time.perf_counter() > deadline:
                raise TimeoutError
            losses.append(compute_numpy_loss(loss, models[offset : offset + _BATCH_SIZE]))
            best_loss = min(best_loss, losses[-1].min())
        return np.concatenate(losses)

    # A start that lies on a bound can fall outside it when SciPy rescales it.
    lower_bounds, upper_bounds = prior.lower_bounds[free], prior.upper_bounds[free]
    start = prior.initial_values[free].clip(lower_bounds + 1e-9, upper_bounds - 1e-9)
    with suppress(TimeoutError):
        differential_evolution(
            evaluate_population,
            list(zip(lower_bounds, upper_bounds, strict=True)),
            x0=start,
            popsize=popsize,
            maxiter=10**6,
            tol=0,
            polish=False,
            vectorized=True,
            updating="deferred",
            rng=0,
        )
    return float(best_loss)
