"""Train a forecaster on a channel dataset, or update one with later ratings.

Importing this module loads numba and SciPy, which is slow. Prediction needs neither.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from daypart.core.errors import JobCancelledError
from daypart.core.forecast.airing_arrays import (
    AiringArrays,
    hash_name,
)
from daypart.core.forecast.ensemble import stacking
from daypart.core.forecast.features.adjacency import MarketAirings
from daypart.core.forecast.features.feature_set import (
    compute_estimate_feature,
)
from daypart.core.forecast.forecaster import Forecaster, HistoryContext
from daypart.core.forecast.gain_check import check_gains
from daypart.core.forecast.lead_in_elasticity import estimate_lead_in_elasticity
from daypart.core.forecast.prediction_intervals import fit_interval_model
from daypart.core.forecast.training_history import TrainingHistory, forecast_competitors
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.tuning.fit import compute_hindcast, tune_knowledge_base
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.schedule.channel import Channel

MAX_SAMPLES_AFTER_CANCEL = 2000
_ELASTICITY_SAMPLES = 2000


def train_forecaster(
    dataset: ChannelDataset,
    expert_settings: ExpertSettings,
    *,
    seed: int = 0,
    warm_start: Forecaster | None = None,
    competitor_names: Sequence[str] | None = None,
    job: JobContext = SILENT_JOB,
) -> Forecaster:
    """Tune the knowledge base, starting from that of `warm_start` if given, and fit the ensemble.

    The schedules of `competitor_names`, by default all competitors, are drafted and forecast.
    If `job` is cancelled once a knowledge base exists, return that knowledge base with the ensemble
    of `warm_start`, or with one fitted on about `MAX_SAMPLES_AFTER_CANCEL` samples.
    """
    base_models = _fit_base_models(
        dataset, expert_settings, seed, warm_start, job, competitor_names
    )
    samples = base_models.training_set
    try:
        return _complete_training(base_models, seed, job)
    except JobCancelledError:
        if warm_start is None:
            subset = samples[:: 1 + len(samples.row) // MAX_SAMPLES_AFTER_CANCEL]
            return _complete_training(replace(base_models, training_set=subset), seed, SILENT_JOB)
        return replace(
            warm_start,
            channel=dataset.channel,
            knowledge_base=base_models.knowledge_base,
            context=base_models.context,
            competitors=base_models.competitors,
        )


def train_with_samples(
    dataset: ChannelDataset,
    expert_settings: ExpertSettings,
    warm_start: Forecaster | None,
    job: JobContext,
) -> tuple[Forecaster, stacking.TrainingSet]:
    """Return a trained forecaster and the training set of its ensemble."""
    base_models = _fit_base_models(dataset, expert_settings, 0, warm_start, job)
    return _complete_training(base_models, 0, job), base_models.training_set


def update_forecaster(
    forecaster: Forecaster,
    dataset: ChannelDataset,
    expert_settings: ExpertSettings,
    job: JobContext,
) -> Forecaster:
    """Update the knowledge base and filter state from `dataset`.

    The hyperparameters and ensemble are reused, so this is much faster than training. The filter
    reads the whole history in one pass, so corrected and removed ratings take effect too.
    """
    job.report_progress(0, "Reading the history")
    history = TrainingHistory(dataset, job)
    hyperparameters = forecaster.context.filter_state.effects.hyperparameters
    job.raise_if_cancelled()

    def update_context() -> tuple[HistoryContext, MarketAirings]:
        context = history.build_context(history.replay.build_filter_state(hyperparameters))
        return context, forecast_competitors(dataset, context)

    with ThreadPoolExecutor(1) as pool:
        pending_context = pool.submit(update_context)
        knowledge_base = tune_knowledge_base(
            history.regular_dataset,
            expert_settings,
            warm_start=forecaster.knowledge_base,
            job=job.create_subjob(0.5, 1),
        )
    context, competitors = pending_context.result()
    return replace(
        forecaster,
        channel=dataset.channel,
        knowledge_base=knowledge_base,
        context=context,
        competitors=competitors,
    )


@dataclass(frozen=True)
class _BaseModels:
    """The parts of a forecaster that are fitted before its ensemble, and the ensemble's inputs."""

    channel: Channel
    knowledge_base: KnowledgeBase
    context: HistoryContext
    competitors: MarketAirings
    rows: AiringArrays
    training_set: stacking.TrainingSet
    own_airings: pd.DataFrame
    """The channel's rows of the history, in their order in `rows`."""


def _fit_base_models(
    dataset: ChannelDataset,
    expert_settings: ExpertSettings,
    seed: int,
    warm_start: Forecaster | None,
    job: JobContext,
    competitor_names: Sequence[str] | None = None,
) -> _BaseModels:
    job.report_progress(0, "Reading the history")
    history = TrainingHistory(dataset, job)
    job.raise_if_cancelled()
    rows, regular_dataset = history.replay.rows, history.regular_dataset
    is_included, is_own_channel = history.is_included, history.is_own_channel
    # The filter's kernels release the GIL. The limit is global, so it is set for both threads.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
        hyperparameters = pool.submit(history.tune_filter, np.random.default_rng(seed))
        knowledge_base = tune_knowledge_base(
            regular_dataset,
            expert_settings,
            seed=seed,
            warm_start=warm_start.knowledge_base if warm_start else None,
            job=job.create_subjob(0.15, 0.4),
        )
    # A stopped job keeps its knowledge base, so the remaining base models are always fitted.
    job.report_progress(0.4, "Following slots and titles")
    filter_state = history.replay.build_filter_state(hyperparameters.result())
    samples = history.build_training_set(filter_state, np.random.default_rng(seed + 1))
    context = history.build_context(filter_state)
    # The design matrix is the largest array of all, and is not needed again.
    del history, filter_state
    competitors = forecast_competitors(dataset, context, competitor_names)
    estimate = np.full(len(is_included), np.nan)
    estimate[is_own_channel] = compute_hindcast(knowledge_base, regular_dataset).estimate
    # The hindcast uses the previous week's scores, which would leak at horizons over a week.
    samples.features.columns["estimate"][:] = compute_estimate_feature(
        np.where(samples.is_short_horizon, estimate[is_included][samples.row], np.nan),
        samples.features.level,
        samples.channel,
        context.filter_state.scales,
    )
    own_airings = dataset.history.loc[
        is_included & is_own_channel, ["start", "minutes", "title", "rating"]
    ]
    return _BaseModels(
        dataset.channel, knowledge_base, context, competitors, rows, samples, own_airings
    )


def _complete_training(base_models: _BaseModels, seed: int, job: JobContext) -> Forecaster:
    job.raise_if_cancelled()
    channel, samples = base_models.channel, base_models.training_set
    # The matrices are small, so more BLAS threads only add overhead.
    with threadpool_limits(1):
        ensemble, out_of_fold = stacking.fit_ensemble(samples, seed, job.create_subjob(0.65, 1))
    interval_model = fit_interval_model(
        samples.features, out_of_fold, samples.level, samples.day, samples.channel
    )
    is_own_sample = (samples.channel == hash_name(channel.name)) & samples.is_short_horizon
    latest = samples[np.flatnonzero(is_own_sample)[-_ELASTICITY_SAMPLES:]]
    filter_state = base_models.context.filter_state
    projections = np.full(len(base_models.rows), np.nan)
    projections[samples.row[is_own_sample]] = filter_state.scales.to_ratings(
        out_of_fold[is_own_sample], samples.channel[is_own_sample]
    )
    is_own_row = base_models.rows.channel == hash_name(channel.name)
    return Forecaster(
        channel,
        base_models.knowledge_base,
        base_models.context,
        base_models.competitors,
        ensemble,
        interval_model,
        estimate_lead_in_elasticity(ensemble, latest.features, base_models.rows[latest.row]),
        filter_state.last_day,
        filter_state.row_count,
        check_gains(base_models.own_airings, projections[is_own_row]),
    )
