"""Predict the popularity of titles on offer, attribute it to drivers, and select purchases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.errors import DaypartError
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.acquisitions.popularity_model import (
    DRIVERS,
    MIN_TRAINING_TITLES,
    build_popularity_features,
)
from daypart.core.library.acquisitions.reach_optimiser import (
    PurchaseSelection,
    evaluate_selection,
    maximise_reach,
    select_top_ranked,
)
from daypart.core.library.audience.audience_model import MIN_VIEWERS
from daypart.core.library.audience.matrix_factorisation import (
    build_content_matrix,
    encode_views,
    fit_latent_factors,
)
from daypart.core.library.content_features import normalise_rows
from daypart.core.library.size_limits import check_size
from daypart.core.schedule.catalogue import Title

_MAX_PANEL_SIZE = 1000
"""Maximum number of viewers sampled to estimate reach."""
_NON_PREFERENCE_WEIGHT = 0.3
"""Fraction of a title's audience that depends on viewer activity rather than preference."""
_DEFAULT_REACH = 0.05
"""Fraction of viewers that a title of baseline popularity reaches, without a viewing log."""


@dataclass(frozen=True, slots=True)
class AcquisitionCandidate:
    title: Title
    popularity: float
    low: float
    high: float
    """Upper bound of the 80% interval, from the holdout errors on the latest training titles."""
    drivers: dict[str, float]
    """Factor by which each aspect multiplies the baseline popularity."""

    @property
    def price(self) -> float | None:
        """Total cost of all runs on offer, or of one run of each episode."""
        title = self.title
        if title.cost is None:
            return None
        episode_count = title.episodes or 1
        return sum(
            (licence.cost or 0.0)
            * (
                (licence.runs or 1) * episode_count
                if licence.counting == "episode"
                else licence.runs or episode_count
            )
            for licence in title.licences
        )


@dataclass(frozen=True, eq=False)
class CandidateAssessment:
    candidates: list[AcquisitionCandidate]
    """Sorted by descending popularity."""
    training_title_count: int
    baseline_popularity: float
    correlation: float
    """Correlation of predicted and actual log popularity on the held-out latest 20% of titles."""
    view_probabilities: AnyFloatArray
    """Probability that each viewer (column) watches each candidate (row)."""
    uses_viewing_log: bool
    """Whether the viewers come from the viewing log, so that reach refers to a real audience."""

    @property
    def importance(self) -> dict[str, float]:
        """Each driver's share of the variation in log popularity across the candidates."""
        spread = np.log([list(candidate.drivers.values()) for candidate in self.candidates]).std(0)
        return dict(zip(DRIVERS, (spread / max(spread.sum(), 1e-12)).tolist(), strict=True))


@dataclass(frozen=True)
class PurchaseRecommendation:
    optimised: PurchaseSelection
    top_ranked: PurchaseSelection
    """The baseline: the most popular titles that fit the same limits."""
    unpriced_count: int
    """Number of candidates excluded because a budget is set and they have no price."""


def assess_candidates(
    titles: Sequence[Title],
    popularity_by_title: Mapping[str, float],
    log: pd.DataFrame,
    *,
    seed: int = 0,
    job: JobContext = SILENT_JOB,
) -> CandidateAssessment:
    """Predict the popularity of the candidates in `titles`, training on the other titles that have
    a value in `popularity_by_title`.
    """
    candidates = [title for title in titles if title.source == "candidate"]
    training_titles = [
        t for t in titles if t.source != "candidate" and popularity_by_title.get(t.name, 0) > 0
    ]
    check_size(len(titles), "titles")
    check_size(len(candidates), "titles on offer")
    if not candidates:
        raise DaypartError("Acquisitions needs some titles on offer.")
    if len(training_titles) < MIN_TRAINING_TITLES:
        raise DaypartError(
            f"Acquisitions needs {MIN_TRAINING_TITLES} past titles to learn from, and has "
            f"{len(training_titles)}. They can come from ratings, a viewing log, or a "
            "catalogue's popularity column (such as votes)."
        )
    rng = np.random.default_rng(seed)
    training_titles = sorted(
        (training_titles[row] for row in rng.permutation(len(training_titles))),
        key=lambda t: t.year or 0,
    )
    log_popularity = np.log([popularity_by_title[title.name] for title in training_titles])
    rows = np.arange(len(training_titles) + len(candidates))
    split_index = len(training_titles) * 4 // 5
    features = build_popularity_features([*training_titles, *candidates], job)
    holdout_predictions = features.fit_predict(
        rows[:split_index],
        log_popularity[:split_index],
        rows[split_index : len(training_titles)],
        seed=seed,
        job=job.create_subjob(0.1, 0.45),
    ).log_popularity
    low_residual, high_residual = np.quantile(
        log_popularity[split_index:] - holdout_predictions, [0.1, 0.9]
    )
    has_variance = min(holdout_predictions.std(), log_popularity[split_index:].std()) > 1e-9
    projection = features.fit_predict(
        rows[: len(training_titles)],
        log_popularity,
        rows[len(training_titles) :],
        seed=seed,
        job=job.create_subjob(0.45, 0.8),
    )
    order = np.argsort(-projection.log_popularity, kind="stable")
    projected = np.exp(projection.log_popularity[order])
    candidates = [candidates[row] for row in order]

    job.report_progress(0.8, "Working out who would watch")
    uses_viewing_log = log["viewer"].nunique() >= MIN_VIEWERS
    if uses_viewing_log:
        affinity, mean_reach = _estimate_affinity_from_log(candidates, titles, log, rng, seed, job)
    else:
        affinity = _estimate_affinity_from_content(candidates, training_titles, rng)
        mean_reach = _DEFAULT_REACH
    rate = mean_reach * projected / np.exp(projection.baseline)
    return CandidateAssessment(
        candidates=[
            AcquisitionCandidate(
                title,
                float(value),
                float(value * np.exp(min(low_residual, 0))),
                float(value * np.exp(max(high_residual, 0))),
                dict(zip(DRIVERS, np.exp(effects).tolist(), strict=True)),
            )
            for title, value, effects in zip(
                candidates, projected, projection.effects[order], strict=True
            )
        ],
        training_title_count=len(training_titles),
        baseline_popularity=float(np.exp(projection.baseline)),
        correlation=float(np.corrcoef(holdout_predictions, log_popularity[split_index:])[0, 1])
        if has_variance
        else 0.0,
        view_probabilities=(1 - np.exp(-rate[:, None] * affinity)).astype(np.float32),
        uses_viewing_log=uses_viewing_log,
    )


def recommend_purchases(
    assessment: CandidateAssessment,
    budget: float | None,
    max_titles: int,
    *,
    job: JobContext = SILENT_JOB,
) -> PurchaseRecommendation:
    """Select up to `max_titles` candidates that maximise reach within `budget` (None:
    unlimited).
    """
    prices = np.array([candidate.price for candidate in assessment.candidates], float)
    top_rows = select_top_ranked(np.arange(len(prices)), prices, budget, max_titles)
    return PurchaseRecommendation(
        maximise_reach(assessment.view_probabilities, prices, budget, max_titles, job=job),
        evaluate_selection(assessment.view_probabilities, prices, top_rows),
        0 if budget is None else int(np.isnan(prices).sum()),
    )


def _estimate_affinity_from_log(
    candidates: list[Title],
    titles: Sequence[Title],
    log: pd.DataFrame,
    rng: np.random.Generator,
    seed: int,
    job: JobContext,
) -> tuple[AnyFloatArray, float]:
    """Return the candidate-by-viewer affinity matrix and the mean reach of a title in `log`."""
    views = encode_views(log, [*candidates, *(t for t in titles if t.source != "candidate")])
    factors = fit_latent_factors(views, build_content_matrix(views.titles, job), seed=seed, job=job)
    panel = _sample_panel(len(views.viewers), rng)
    view_counts = np.bincount(views.viewer)[panel]
    preference = np.maximum(factors.titles[: len(candidates)] @ factors.viewers[panel].T, 0)
    shares = views.viewer_counts[views.viewer_counts > 0] / len(views.viewers)
    return _blend_affinity(preference, view_counts / view_counts.mean()), float(shares.mean())


def _estimate_affinity_from_content(
    candidates: list[Title], training_titles: list[Title], rng: np.random.Generator
) -> AnyFloatArray:
    """Estimate affinity without a log: each sampled training title acts as a viewer who prefers
    similar content.
    """
    proxy_titles = [training_titles[row] for row in _sample_panel(len(training_titles), rng)]
    content = normalise_rows(build_content_matrix([*candidates, *proxy_titles]))
    similarity = (content[: len(candidates)] @ content[len(candidates) :].T).toarray()
    return _blend_affinity(similarity**2, np.ones(len(proxy_titles)))


def _blend_affinity(preference: AnyFloatArray, activity: AnyFloatArray) -> AnyFloatArray:
    """Blend `preference` with viewer `activity`, and normalise each row to a mean of 1."""
    affinity = (
        (1 - _NON_PREFERENCE_WEIGHT)
        * preference
        / np.maximum(preference.mean(1, keepdims=True), 1e-12)
    )
    affinity = affinity + _NON_PREFERENCE_WEIGHT * activity
    return np.asarray(affinity / affinity.mean(1, keepdims=True))


def _sample_panel(population_size: int, rng: np.random.Generator) -> AnyIntArray:
    return rng.permutation(population_size)[:_MAX_PANEL_SIZE]
