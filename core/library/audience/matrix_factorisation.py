"""Latent factors of viewers and titles. Titles without views get factors from their content."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray, SparseMatrix
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.content_features import (
    build_aspect_bags,
    compute_truncated_svd,
    stack_blocks,
)
from daypart.core.library.size_limits import check_size
from daypart.core.ridge import fit_sparse_ridge, solve_ridge
from daypart.core.schedule.catalogue import Title

_ASPECT_WEIGHTS = {
    "Genre": 1.0,
    "Year": 1.0,
    "Name": 0.5,
    "Description": 0.7,
    "Cast": 0.5,
    "Director": 0.5,
    "Country": 0.5,
    "Format": 0.3,
}
MAX_FACTORS = 96
SESSION_LENGTH = 20
"""Number of consecutive views by one viewer that form a session."""
RECENCY_DECAY_VIEWS = 4
"""A view's recency weight decays by a factor of e after this many later views."""
RECENCY_WEIGHT_FLOOR = 0.02
SCORE_FACTOR_COUNT, ALS_ITERATIONS = 12, 8
VIEWER_PENALTY, TITLE_PENALTY, BIAS_PENALTY, CONTENT_PENALTY = 10.0, 10.0, 5.0, 3.0


@dataclass(frozen=True, eq=False)
class EncodedViews:
    """An integer-encoded viewing log: each viewer's first view of each title, in time order."""

    titles: list[Title]
    """The catalogue's titles, followed by any others in the log."""
    viewers: list[str]
    viewer: AnyIntArray
    title: AnyIntArray
    score: AnyFloatArray
    """The viewer's latest score for the title, or NaN."""

    @property
    def viewer_counts(self) -> AnyIntArray:
        return np.bincount(self.title, minlength=len(self.titles))

    def build_matrix(self, weights: AnyFloatArray | None = None) -> SparseMatrix:
        from scipy import sparse

        values = np.ones(len(self.title), np.float32) if weights is None else weights
        shape = len(self.viewers), len(self.titles)
        return sparse.csr_array((values, (self.viewer, self.title)), shape)


def encode_views(log: pd.DataFrame, titles: Sequence[Title]) -> EncodedViews:
    check_size(len(log), "views")
    log = log.sort_values("time", kind="stable")
    log = log.assign(score=log.groupby(["viewer", "title"])["score"].transform("last"))
    log = log.drop_duplicates(["viewer", "title"])
    catalogue_names = pd.Index([title.name for title in titles], dtype="str")
    other_names = pd.Index(log["title"].unique()).difference(catalogue_names)
    check_size(len(catalogue_names) + len(other_names), "titles")
    viewer, viewers = pd.factorize(log["viewer"])
    return EncodedViews(
        [*titles, *(Title(name, 0, source="history") for name in other_names)],
        viewers.tolist(),
        viewer,
        catalogue_names.append(other_names).get_indexer(pd.Index(log["title"])),
        log["score"].to_numpy(),
    )


def build_content_matrix(titles: Sequence[Title], job: JobContext = SILENT_JOB) -> SparseMatrix:
    blocks = {aspect: bag.compute_tfidf() for aspect, bag in build_aspect_bags(titles, job).items()}
    return stack_blocks(blocks, _ASPECT_WEIGHTS)


@dataclass(frozen=True, eq=False)
class LatentFactors:
    """The dot product of a viewer's row and a title's row is the viewer's affinity for the
    title.
    """

    viewers: AnyFloatArray
    recency_weighted_viewers: AnyFloatArray
    """`viewers` with recent views weighted most, for predicting the next view."""
    titles: AnyFloatArray


def fit_latent_factors(
    views: EncodedViews, content: SparseMatrix, *, seed: int = 0, job: JobContext = SILENT_JOB
) -> LatentFactors:
    """Factorise the viewer-title and session-title matrices together with a truncated SVD."""
    from scipy import sparse

    view_matrix = views.build_matrix()
    later_view_counts = (
        pd.Series(views.viewer).groupby(views.viewer).cumcount(ascending=False).to_numpy()
    )
    session_ids = pd.factorize(
        views.viewer * (later_view_counts.max() // SESSION_LENGTH + 1)
        + later_view_counts // SESSION_LENGTH
    )[0]
    session_matrix = sparse.csr_array(
        (np.ones(len(later_view_counts), np.float32), (session_ids, views.title)),
        (session_ids.max() + 1, len(views.titles)),
    )
    stacked = sparse.vstack([view_matrix, session_matrix], format="csr")
    # Normalise rows, or heavy viewers would dominate every factor.
    stacked = sparse.diags_array(stacked.sum(1) ** -0.5) @ stacked
    viewer_counts = views.viewer_counts
    viewed_rows = np.flatnonzero(viewer_counts)
    _, singular_values, right_vectors = compute_truncated_svd(
        stacked, min(MAX_FACTORS, 2 + len(viewed_rows) // 25), seed
    )
    job.raise_if_cancelled()
    titles = right_vectors.T * (singular_values / singular_values[0]) ** 0.25
    recency = (RECENCY_WEIGHT_FLOOR + np.exp(-later_view_counts / RECENCY_DECAY_VIEWS)).astype(
        np.float32
    )
    viewers, recency_weighted_viewers = view_matrix @ titles, views.build_matrix(recency) @ titles
    unviewed_rows = np.flatnonzero(viewer_counts == 0)
    if len(unviewed_rows):
        job.raise_if_cancelled()
        # Divide by the viewer count, so that content predicts who watches and not how many.
        factors_per_viewer = titles[viewed_rows] / viewer_counts[viewed_rows, None]
        weights, intercept = fit_sparse_ridge(
            content[viewed_rows],
            factors_per_viewer,
            10.0,
            np.minimum(viewer_counts[viewed_rows], 20.0) / 4,
        )
        titles[unviewed_rows] = (content[unviewed_rows] @ weights + intercept) * np.median(
            viewer_counts[viewed_rows]
        )
    return LatentFactors(viewers, recency_weighted_viewers, titles)


@dataclass(frozen=True, eq=False)
class ScoreFactors:
    """The dot product of a viewer's row and a title's row is the predicted score."""

    viewers: AnyFloatArray
    titles: AnyFloatArray


def fit_score_factors(
    views: EncodedViews, content: SparseMatrix, *, seed: int = 0, job: JobContext = SILENT_JOB
) -> ScoreFactors:
    """Fit scores by alternating least squares, shrinking each title toward a content-based
    prior.
    """
    has_score = ~np.isnan(views.score)
    viewer, title = views.viewer[has_score], views.title[has_score]
    mean, standard_deviation = views.score[has_score].mean(), views.score[has_score].std() or 1.0
    score = (views.score[has_score] - mean) / standard_deviation
    counts = np.bincount(title, minlength=len(views.titles))
    scored = np.flatnonzero(counts)
    reliability = counts[scored] / (counts[scored] + BIAS_PENALTY)
    # Column 0 is the bias on both sides.
    titles: AnyFloatArray = np.random.default_rng(seed).normal(
        0, 0.1, (len(counts), SCORE_FACTOR_COUNT + 1)
    )
    prior = np.zeros_like(titles)
    viewers: AnyFloatArray = np.zeros((len(views.viewers), SCORE_FACTOR_COUNT + 1))
    titles[:, 0] = 0
    for iteration in range(ALS_ITERATIONS):
        job.raise_if_cancelled()
        job.report_progress(iteration / ALS_ITERATIONS, "Learning viewers' scores")
        viewers = _solve_als_step(
            viewer, title, score, titles, np.zeros_like(viewers), VIEWER_PENALTY
        )
        titles = _solve_als_step(title, viewer, score, viewers, prior, TITLE_PENALTY)
        if iteration % 2 == 0:
            unshrunk_factors = prior[scored] + (titles - prior)[scored] / reliability[:, None]
            weights, intercept = fit_sparse_ridge(
                content[scored], unshrunk_factors, CONTENT_PENALTY, reliability
            )
            prior = content @ weights + intercept
    ones = np.ones((len(viewers), 1)), np.ones((len(titles), 1))
    return ScoreFactors(
        np.hstack(
            [
                viewers * standard_deviation + mean * np.eye(SCORE_FACTOR_COUNT + 1)[0],
                ones[0] * standard_deviation,
            ]
        ),
        np.hstack([ones[1], titles[:, 1:], titles[:, :1]]),
    )


def _solve_als_step(
    rows: AnyIntArray,
    columns: AnyIntArray,
    score: AnyFloatArray,
    fixed: AnyFloatArray,
    prior: AnyFloatArray,
    penalty: float,
) -> AnyFloatArray:
    """Solve each row's bias and factors by ridge regression on `fixed`, shrinking toward
    `prior`.
    """
    from scipy import sparse

    width, shape = fixed.shape[1], (len(prior), len(fixed))
    inputs = np.hstack([np.ones((len(fixed), 1)), fixed[:, 1:]])
    pairs = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
    targets = sparse.csr_array((score - fixed[columns, 0], (rows, columns)), shape)
    penalties = np.array([BIAS_PENALTY, *[penalty] * (width - 1)])
    gram = pairs @ (inputs[:, :, None] * inputs[:, None, :]).reshape(len(fixed), -1)
    return solve_ridge(gram.reshape(-1, width, width), targets @ inputs, penalties, prior)
