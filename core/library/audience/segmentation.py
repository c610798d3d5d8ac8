"""Viewer segmentation by preference, and shrinkage of small groups' viewing shares."""

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray, SparseMatrix
from daypart.core.library.content_features import compute_truncated_svd, normalise_rows
from daypart.core.library.fuzzy_c_means import compute_memberships, fit_c_means


def segment_viewers(view_matrix: SparseMatrix, group_count: int, seed: int) -> AnyIntArray:
    """Return each viewer's group index, largest group first.

    Rows are normalised, so viewing volume has no effect.
    """
    left_vectors, singular_values, _ = compute_truncated_svd(
        normalise_rows(view_matrix), group_count + 2, seed
    )
    points = normalise_rows(left_vectors * singular_values)
    centres = fit_c_means(points[:: 1 + len(points) // 5000], group_count, seed)
    labels = compute_memberships(points, centres).argmax(1)
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])


def shrink_group_shares(view_counts: AnyFloatArray, group_sizes: AnyFloatArray) -> AnyFloatArray:
    """Estimate the fraction of each group (row) that watches each title (column).

    Other groups are treated as biased samples of the target group. Each is scaled to the target's
    overall viewing level, which removes the systematic bias, and weighted by the inverse of its
    remaining squared bias plus sampling variance. A large group keeps its observed shares; a small
    one shrinks toward similar groups.
    """
    shares = view_counts / group_sizes[:, None]
    level = np.maximum(shares.sum(1), 1e-9)
    pooled_shares = view_counts.sum(0) / group_sizes.sum()
    expected = np.minimum(level[:, None] * pooled_shares / pooled_shares.sum(), 0.9)
    sampling_variance = (expected * (1 - expected)).mean(1) / group_sizes
    result = np.empty_like(shares)
    for group in range(len(group_sizes)):
        scale = level[group] / level
        scaled, scaled_variance = shares * scale[:, None], sampling_variance * scale**2
        squared_distances = ((scaled - shares[group]) ** 2).mean(1)
        # The other groups' biases are correlated, so they do not cancel when averaged.
        bias = (
            np.maximum(squared_distances - scaled_variance - sampling_variance[group], 0)
            * max(len(group_sizes) - 1, 1) ** 0.5
        )
        weights = 1 / (bias + scaled_variance + 1e-12)
        result[group] = weights @ scaled / weights.sum()
    return np.minimum(result, 1)
