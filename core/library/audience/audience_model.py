"""The audience model: viewer groups, their top titles, and the audience overlap of titles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Literal

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.errors import DaypartError
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.audience.matrix_factorisation import (
    build_content_matrix,
    encode_views,
    fit_latent_factors,
    fit_score_factors,
)
from daypart.core.library.audience.segmentation import segment_viewers, shrink_group_shares
from daypart.core.library.sparse import CsrMatrix, get_top_indices
from daypart.core.library.tokeniser import get_genres
from daypart.core.ridge import fit_sparse_ridge
from daypart.core.schedule.catalogue import Title

MIN_VIEWERS, MIN_TITLES = 20, 10
_PRIOR_VIEWER_COUNT = 10
"""Weight of the factor model's overlap estimate, in viewers, relative to the observed count."""


@dataclass(frozen=True, slots=True)
class ViewerGroup:
    name: str
    viewer_count: int


@dataclass(frozen=True, slots=True)
class GroupTitleStats:
    title: str
    share: float
    """Fraction of the group that watches: shrunk toward similar groups, or predicted if new."""
    observed_share: float | None
    """Unsmoothed fraction of the group that watched. None for a title without views."""
    lift: float
    """`share` divided by the title's share of all viewers."""
    score: float | None


@dataclass(frozen=True, slots=True)
class AudienceOverlap:
    title: str
    share: float
    """Fraction of the first title's viewers who also watch this title."""
    lift: float
    is_observed: bool
    """False if either title has no views, in which case `share` is predicted from content."""


@dataclass(frozen=True, eq=False)
class AudienceModel:
    index_by_title: dict[str, int]
    title_names: list[str]
    viewer_counts: AnyIntArray
    reach: AnyFloatArray
    """Fraction of all viewers per title; predicted where `viewer_counts` is zero."""
    views_by_viewer: CsrMatrix
    views_by_title: CsrMatrix
    viewer_factors: AnyFloatArray
    title_factors: AnyFloatArray
    groups: list[ViewerGroup]
    shares: AnyFloatArray
    observed_shares: AnyFloatArray
    next_view_affinity: AnyFloatArray
    """Current affinity of each group (row) for each title (column) it has not yet watched."""
    scores: AnyFloatArray | None

    def get_top_titles(
        self, group: int, count: int, kind: Literal["watched", "next", "new"] = "watched"
    ) -> list[GroupTitleStats]:
        """Return the `count` top titles of `group`.

        `kind` ranks by share ("watched"), by likelihood of the next view ("next"), or among titles
        without views ("new").
        """
        values = (self.next_view_affinity if kind == "next" else self.shares)[group]
        eligible = (self.viewer_counts == 0) == (kind == "new")
        rows = get_top_indices(np.where(eligible, values, -np.inf), count)
        return [self._build_title_stats(group, row) for row in rows]

    def get_title_profile(self, name: str) -> list[GroupTitleStats]:
        """Return the statistics of title `name` for each group."""
        return [
            self._build_title_stats(group, self.index_by_title[name])
            for group in range(len(self.groups))
        ]

    def get_top_overlaps(self, name: str, count: int) -> list[AudienceOverlap]:
        """Return the `count` titles whose overlap with title `name` most exceeds their overall
        reach.
        """
        row = self.index_by_title[name]
        shares = self._compute_overlap_shares(row)
        excess_shares = shares - self.reach
        excess_shares[row] = -np.inf
        return [
            self._build_overlap(row, other_row, shares)
            for other_row in get_top_indices(excess_shares, count)
        ]

    def get_overlap(self, first_title: str, second_title: str) -> AudienceOverlap:
        row = self.index_by_title[first_title]
        return self._build_overlap(
            row, self.index_by_title[second_title], self._compute_overlap_shares(row)
        )

    def _compute_overlap_shares(self, row: int) -> AnyFloatArray:
        affinity = np.maximum(self.viewer_factors @ self.title_factors[row], 1e-9)
        audience_factors = (affinity @ self.viewer_factors / affinity.sum()).astype(np.float32)
        modelled = np.minimum(
            self.reach
            * compute_lifts(audience_factors, self.viewer_factors.mean(0), self.title_factors),
            1,
        )
        if not self.viewer_counts[row]:
            return modelled
        shared_viewer_counts = self.views_by_viewer.sum_rows(*self.views_by_title.get_row(row))
        observed = (shared_viewer_counts + _PRIOR_VIEWER_COUNT * modelled) / (
            self.viewer_counts[row] + _PRIOR_VIEWER_COUNT
        )
        return np.where(self.viewer_counts > 0, observed, modelled)

    def _build_overlap(self, row: int, other_row: int, shares: AnyFloatArray) -> AudienceOverlap:
        share = float(shares[other_row])
        is_observed = bool(self.viewer_counts[row] and self.viewer_counts[other_row])
        return AudienceOverlap(
            self.title_names[other_row], share, share / float(self.reach[other_row]), is_observed
        )

    def _build_title_stats(self, group: int, row: int) -> GroupTitleStats:
        share = float(self.shares[group, row])
        return GroupTitleStats(
            self.title_names[row],
            share,
            float(self.observed_shares[group, row]) if self.viewer_counts[row] else None,
            share / float(self.reach[row]),
            None if self.scores is None else float(self.scores[group, row]),
        )


def compute_lifts(
    viewer_factors: AnyFloatArray, mean_factors: AnyFloatArray, title_factors: AnyFloatArray
) -> AnyFloatArray:
    """Return the ratio of each title's affinity for `viewer_factors` to that for `mean_factors`."""
    mean_affinity = title_factors @ mean_factors
    floor = 0.02 * np.linalg.norm(title_factors, axis=1) * np.linalg.norm(mean_factors) + 1e-12
    return np.asarray(
        (np.maximum(viewer_factors @ title_factors.T, 0) + floor)
        / (np.maximum(mean_affinity, 0) + floor)
    )


def fit_audience_model(
    titles: Sequence[Title],
    log: pd.DataFrame,
    group_count: int = 5,
    *,
    seed: int = 0,
    job: JobContext = SILENT_JOB,
) -> AudienceModel:
    """Fit latent factors to the viewing `log` and segment its viewers into `group_count` groups."""
    views = encode_views(log, titles)
    viewer_counts, viewer_count = views.viewer_counts, len(views.viewers)
    viewed_rows = np.flatnonzero(viewer_counts)
    if viewer_count < MIN_VIEWERS or len(viewed_rows) < MIN_TITLES:
        raise DaypartError(
            f"The viewing log has {viewer_count} viewers and {len(viewed_rows)} titles. "
            f"Audience needs at least {MIN_VIEWERS} viewers and {MIN_TITLES} titles."
        )
    job.report_progress(0.1, "Learning viewers' tastes")
    content, view_matrix = build_content_matrix(views.titles, job), views.build_matrix()
    factors = fit_latent_factors(views, content, seed=seed, job=job)
    job.raise_if_cancelled()
    weights, intercept = fit_sparse_ridge(
        content[viewed_rows], np.log(viewer_counts[viewed_rows] / viewer_count), 3.0
    )
    reach = np.where(
        viewer_counts > 0,
        viewer_counts / viewer_count,
        np.exp(np.minimum(content @ weights + intercept, 0)),
    )

    job.raise_if_cancelled()
    group_labels = segment_viewers(view_matrix, group_count, seed)
    membership = np.eye(group_labels.max() + 1)[group_labels]
    sizes = membership.sum(0)
    averaging_matrix = membership.T / sizes[:, None]
    group_view_counts = (view_matrix.T @ membership).T
    shares = np.minimum(
        reach
        * compute_lifts(
            averaging_matrix @ factors.viewers, factors.viewers.mean(0), factors.titles
        ),
        1,
    )
    shares[:, viewed_rows] = shrink_group_shares(group_view_counts[:, viewed_rows], sizes)
    observed_shares = group_view_counts / sizes[:, None]

    scores = None
    if not np.isnan(views.score).all():
        model = fit_score_factors(views, content, seed=seed, job=job.create_subjob(0.6, 1))
        scores = averaging_matrix @ model.viewers @ model.titles.T
        scores = np.clip(scores, np.nanmin(views.score), np.nanmax(views.score))
    names = [title.name for title in views.titles]
    excess_shares = (
        group_view_counts / group_view_counts.sum(1, keepdims=True)
        - viewer_counts / viewer_counts.sum()
    )
    return AudienceModel(
        index_by_title={name: row for row, name in enumerate(names)},
        title_names=names,
        viewer_counts=viewer_counts,
        reach=reach,
        views_by_viewer=CsrMatrix.from_scipy(view_matrix),
        views_by_title=CsrMatrix.from_scipy(view_matrix.T),
        viewer_factors=factors.viewers.astype(np.float32),
        title_factors=factors.titles.astype(np.float32),
        groups=list(
            map(
                ViewerGroup,
                _build_group_names(excess_shares, views.titles),
                map(int, sizes),
                strict=True,
            )
        ),
        shares=shares,
        observed_shares=observed_shares,
        next_view_affinity=averaging_matrix
        @ factors.recency_weighted_viewers
        @ factors.titles.T
        * (1 - observed_shares),
        scores=scores,
    )


def _build_group_names(excess_shares: AnyFloatArray, titles: Sequence[Title]) -> list[str]:
    """Name each group after its over-represented genres, or else its most distinctive title."""
    names: list[str] = []
    for group_excess in excess_shares:
        excess_by_genre: Counter[str] = Counter()
        for title, amount in zip(titles, group_excess, strict=True):
            for genre in get_genres(title):
                excess_by_genre[genre] += amount
        top_genres = [genre for genre, amount in excess_by_genre.most_common(4) if amount > 0]
        candidate_names = chain(
            (
                " and ".join(pair).capitalize()
                for pair in combinations(top_genres, min(len(top_genres), 2))
            ),
            (f"Viewers of {titles[row].name}" for row in np.argsort(-group_excess)),
            [f"Group {len(names) + 1}"],
        )
        names.append(next(name for name in candidate_names if name and name not in names))
    return names
