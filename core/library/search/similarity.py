"""Content-based similarity between titles."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, SparseMatrix
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.content_features import (
    ASPECTS,
    build_aspect_bags,
    build_bag_of_words,
    compute_truncated_svd,
    normalise_rows,
    stack_blocks,
)
from daypart.core.library.fuzzy_c_means import compute_anova_f, compute_memberships, fit_c_means
from daypart.core.library.size_limits import iterate_cancellable
from daypart.core.library.sparse import CsrMatrix
from daypart.core.schedule.catalogue import Catalogue, Title

_ASPECT_WEIGHTS = {
    "Description": 1.0,
    "Name": 0.55,
    "Genre": 0.5,
    "Cast": 0.5,
    "Director": 0.3,
    "Country": 0.15,
    "Format": 0.15,
}
_COSINE_WEIGHT = 0.45
_THEME_WEIGHT = 0.14
_JACCARD_WEIGHT = 0.16
_CLUSTER_WEIGHT = 0.02
_YEAR_WEIGHT = 0.23
_YEAR_DECAY_SCALE = 10
_FACETS = ("Genre", "Cast", "Director", "Country", "Format")
_MAX_THEMES, _MAX_CLUSTERS = 48, 24


@dataclass(frozen=True, eq=False)
class SimilarityModel:
    terms: CsrMatrix
    titles_by_term: CsrMatrix
    """`terms` transposed."""
    facets: CsrMatrix
    titles_by_facet: CsrMatrix
    themes: AnyFloatArray
    """Unit-norm latent semantic embeddings, in which co-occurring terms share a dimension."""
    clusters: AnyFloatArray
    """Square roots of the cluster memberships, so that a dot product measures their overlap."""
    years: AnyFloatArray

    def compute_similarities(self, row: int) -> AnyFloatArray:
        """Return the similarity, from 0 to 1, of every title to the title at `row`."""
        shared = self.titles_by_facet.sum_rows(*self.facets.get_row(row))
        sizes = np.diff(self.facets.row_offsets)
        return np.asarray(
            _COSINE_WEIGHT * self.titles_by_term.sum_rows(*self.terms.get_row(row))
            + _THEME_WEIGHT * np.maximum(self.themes @ self.themes[row], 0)
            + _JACCARD_WEIGHT * shared / np.maximum(sizes + sizes[row] - shared, 1)
            + _CLUSTER_WEIGHT * (self.clusters @ self.clusters[row])
            + _YEAR_WEIGHT
            * np.nan_to_num(np.exp(-np.abs(self.years - self.years[row]) / _YEAR_DECAY_SCALE))
        )


def fit_similarity_model(
    titles: Sequence[Title], *, seed: int = 0, job: JobContext = SILENT_JOB
) -> SimilarityModel:
    """Cluster the titles, reweight description terms by their ANOVA F statistic, and cluster
    again.
    """
    bags = build_aspect_bags(titles, job)
    blocks = {aspect: bag.compute_tfidf() for aspect, bag in bags.items()}
    job.raise_if_cancelled()
    job.report_progress(0.4, "Grouping titles")
    _, initial_clusters = _embed_and_cluster(
        normalise_rows(stack_blocks(blocks, _ASPECT_WEIGHTS)), seed
    )
    term_weights = (
        np.clip(compute_anova_f(blocks["Description"], initial_clusters), 0.5, 30) ** 0.25
    )
    description_bag = bags["Description"]
    blocks["Description"] = description_bag.compute_tfidf(
        (description_bag.idf * term_weights).astype(np.float32)
    )
    job.raise_if_cancelled()
    matrix = normalise_rows(stack_blocks(blocks, _ASPECT_WEIGHTS))
    themes, clusters = _embed_and_cluster(matrix, seed)
    facets = build_bag_of_words(
        sorted({f"{aspect}:{item}" for aspect in _FACETS for item in ASPECTS[aspect](title)[:6]})
        for title in iterate_cancellable(titles, job)
    ).counts
    return SimilarityModel(
        terms=CsrMatrix.from_scipy(matrix),
        titles_by_term=CsrMatrix.from_scipy(matrix.T),
        facets=CsrMatrix.from_scipy(facets),
        titles_by_facet=CsrMatrix.from_scipy(facets.T),
        themes=themes.astype(np.float32),
        clusters=np.sqrt(clusters).astype(np.float32),
        years=np.array([title.year for title in titles], np.float32),
    )


def find_similar_titles(
    catalogue: Catalogue,
    allowed_titles: Collection[str],
    count: int,
    *,
    job: JobContext = SILENT_JOB,
) -> dict[str, list[tuple[str, float]]]:
    """Map each title in `catalogue` to its `count` most similar `allowed_titles`, as (name,
    similarity) pairs in descending order.
    """
    names = list(catalogue)
    allowed_rows = np.flatnonzero([name in allowed_titles for name in names])
    if not len(allowed_rows):
        return {}
    model = fit_similarity_model(list(catalogue.values()), job=job)
    scores, rows = np.empty((0, len(names))), np.empty((0, len(names)), np.int64)
    # Similarity is symmetric, so only the allowed rows are computed, not all pairs.
    for block in np.array_split(allowed_rows, 1 + len(allowed_rows) // 64):
        job.raise_if_cancelled()
        similarities = np.array([model.compute_similarities(row) for row in block.tolist()])
        similarities[np.arange(len(block)), block] = -np.inf
        scores = np.vstack([scores, similarities])
        rows = np.vstack([rows, np.broadcast_to(block[:, None], similarities.shape)])
        top = np.argsort(-scores, axis=0, kind="stable")[:count]
        scores, rows = np.take_along_axis(scores, top, 0), np.take_along_axis(rows, top, 0)
    return {
        name: [
            (names[row], score)
            for row, score in zip(neighbour_rows, values, strict=True)
            if score >= 0
        ]
        for name, neighbour_rows, values in zip(
            names, rows.T.tolist(), scores.T.tolist(), strict=True
        )
    }


def _embed_and_cluster(matrix: SparseMatrix, seed: int) -> tuple[AnyFloatArray, AnyFloatArray]:
    title_count = matrix.shape[0]
    left_vectors, singular_values, _ = compute_truncated_svd(
        matrix, min(_MAX_THEMES, 2 + title_count // 8), seed
    )
    themes = normalise_rows(left_vectors * singular_values)
    sample = themes[:: 1 + title_count // 6000]
    return themes, compute_memberships(
        themes, fit_c_means(sample, min(_MAX_CLUSTERS, 1 + title_count // 12), seed)
    )
