"""Fitting of the knowledge base to a channel's history."""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from daypart.core.array_types import FloatArray
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.inference_query import get_midpoint_minutes, get_model_day_numbers
from daypart.core.fuzzy.knowledge_base import FuzzyInference, KnowledgeBase
from daypart.core.fuzzy.parameter_layout import (
    BREAK_FACTOR,
    CONTROL,
    DEMAND,
    PARTS_BY_QUANTITY,
    RATING,
    RESTORED,
)
from daypart.core.fuzzy.prior import ParameterPrior, build_prior
from daypart.core.fuzzy.title_scores import fit_title_scores
from daypart.core.fuzzy.tuning.observations import TuningObservations, collect_observations
from daypart.core.fuzzy.tuning.optimiser import GeneticOptimiser, TuningLoss
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.ridge import fit_ridge
from daypart.core.schedule.clock import BroadcastClock

TUNING_ROUNDS, WARM_START_ROUNDS = 48, 14


@dataclass(frozen=True)
class LossHistory:
    """Tuning's partial result: the loss after each round so far."""

    losses: tuple[float, ...]


def tune_knowledge_base(
    dataset: ChannelDataset,
    expert_settings: ExpertSettings,
    *,
    seed: int = 0,
    warm_start: KnowledgeBase | None = None,
    rounds: int | None = None,
    job: JobContext = SILENT_JOB,
) -> KnowledgeBase:
    """Fit a knowledge base to `dataset.channel`. If `job` is stopped, return the best so far.

    `warm_start` is an earlier knowledge base to start from, which needs fewer `rounds`.
    """
    job.report_progress(0, "Reading the history")
    clock = dataset.channel.clock
    observations = collect_observations(dataset, expert_settings)
    loss = create_tuning_loss(observations, clock, expert_settings)
    initial_values, near_optimum = _get_initial_values(loss, warm_start, clock, expert_settings)
    optimiser = GeneticOptimiser(loss, initial_values, seed)
    losses = [optimiser.loss]
    # The matrices are too small to gain from threads, and one thread keeps the sums deterministic.
    with threadpool_limits(1, "blas"):
        for fraction_done in optimiser.run_rounds(
            rounds or (WARM_START_ROUNDS if near_optimum else TUNING_ROUNDS),
            near_optimum=near_optimum,
        ):
            losses.append(optimiser.loss)
            job.report_progress(
                fraction_done, "Tuning the knowledge base", LossHistory(tuple(losses))
            )
            if job.is_cancelled():
                break
    return KnowledgeBase(
        clock,
        observations.genre_mapping,
        expert_settings.times,
        tuple(_fit_restored_centres(optimiser.best_parameters, observations, loss.prior).tolist()),
        observations.scores,
        observations.unit,
        tuple(None if np.isnan(score) else score for score in observations.last_scores.tolist()),
        measured_demand=DEMAND in observations.counts,
        measured_control=CONTROL in observations.counts,
        measured_break_factor=BREAK_FACTOR in observations.counts,
        losses=tuple(losses),
        aired_mask=observations.aired_mask,
        observed_demand=observations.observed_demand,
    )


def create_tuning_loss(
    observations: TuningObservations, clock: BroadcastClock, expert_settings: ExpertSettings
) -> TuningLoss:
    prior = build_prior(
        observations.genre_mapping.names, expert_settings.times, clock, expert_settings
    )
    fitted_parts = {
        part for quantity in observations.counts for part in PARTS_BY_QUANTITY[quantity]
    }
    free_mask = np.array([cell.part in fitted_parts for cell in prior.layout.cells])
    return TuningLoss(
        observations,
        prior,
        free_mask & (prior.lower_bounds < prior.upper_bounds),
    )


def _get_initial_values(
    loss: TuningLoss,
    warm_start: KnowledgeBase | None,
    clock: BroadcastClock,
    expert_settings: ExpertSettings,
) -> tuple[FloatArray, bool]:
    """Return the initial parameters, and whether they are already near the optimum."""
    prior = loss.prior
    if warm_start is None or (warm_start.times, warm_start.clock) != (expert_settings.times, clock):
        return prior.initial_values, False
    initial_values = prior.initial_values.copy()
    is_copied = np.zeros(prior.layout.size, bool)
    for cell, value in zip(warm_start.layout.cells, warm_start.values, strict=True):
        index = prior.layout.index_by_cell.get(
            cell._replace(genre=expert_settings.resolve_genre(cell.genre))
        )
        if index is not None and loss.free_mask[index]:
            initial_values[index], is_copied[index] = value, True
    initial_values = initial_values.clip(prior.lower_bounds, prior.upper_bounds)
    # A new genre, a newly measured quantity or a very different history needs the full search.
    has_low_loss = (
        bool(warm_start.losses)
        and loss.compute_components(initial_values[None]).sum() < 1.25 * warm_start.losses[-1]
    )
    return initial_values, bool(has_low_loss and is_copied[loss.free_mask].all())


def _fit_restored_centres(
    values: FloatArray, observations: TuningObservations, prior: ParameterPrior
) -> FloatArray:
    """Fit the restored rating's centres by ridge regression.

    With one genre on air it equals the channel's rating, and it is linear in its centres.
    """
    is_rating = observations.query.quantities == RATING
    quantities = np.where(is_rating, RESTORED, observations.query.quantities).astype(np.int8)
    indices = prior.layout.get_indices("restored")[:, 0]
    models = np.tile(values, (3, 1))
    models[:, indices] = np.eye(3)
    basis = replace(observations.query, quantities=quantities).evaluate_models(
        prior.layout, models
    )[:, is_rating]
    weights = observations.weight[is_rating]
    rating_centres = values[prior.layout.get_indices("rating")[:, 0]]
    centres = fit_ridge(
        basis.T, observations.target[is_rating], 1e-4 * weights.sum(), weights, rating_centres
    )
    fitted_values = values.copy()
    fitted_values[indices] = centres.clip(prior.lower_bounds[indices], prior.upper_bounds[indices])
    return fitted_values


def compute_hindcast(knowledge_base: KnowledgeBase, dataset: ChannelDataset) -> FuzzyInference:
    """Run inference on the channel's past airings, each with the score known before its week.

    `infer_schedule` would use current scores, which were fitted to those same ratings. In both, the
    estimate is at the level of the latest weeks.
    """
    own_airings, clock = dataset.own_history, knowledge_base.clock
    is_rated, starts = own_airings["rating"].notna().to_numpy(), own_airings["start"].to_numpy()
    scores = knowledge_base.scores.score_schedule(own_airings)
    scores[is_rated] = fit_title_scores(own_airings[is_rated], clock, dataset.catalogue).prior_score
    minutes = get_midpoint_minutes(clock, starts, own_airings["minutes"])
    days = get_model_day_numbers(clock, starts)
    return knowledge_base.infer_slots(
        knowledge_base.genre_mapping.get_indices(own_airings), minutes, days, scores, None
    )
