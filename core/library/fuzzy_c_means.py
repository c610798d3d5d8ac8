"""Fuzzy c-means clustering, and ANOVA F statistics for selecting discriminative terms."""

import numpy as np

from daypart.core.array_types import AnyFloatArray, SparseMatrix

FUZZINESS = 1.1
"""The exponent m. The conventional 2 makes all memberships equal in high dimensions."""


def compute_memberships(
    points: AnyFloatArray, centres: AnyFloatArray, fuzziness: float = FUZZINESS
) -> AnyFloatArray:
    """Return u_ik = 1 / Σ_j (d_ik / d_ij)^(2 / (m − 1)), where m is `fuzziness`. Rows sum to 1."""
    squared_distances = (points**2).sum(1)[:, None] - 2 * points @ centres.T + (centres**2).sum(1)
    squared_distances = np.maximum(squared_distances, 1e-9)
    weights = (squared_distances.min(1, keepdims=True) / squared_distances) ** (1 / (fuzziness - 1))
    return np.asarray(weights / weights.sum(1, keepdims=True))


def fit_c_means(
    points: AnyFloatArray, cluster_count: int, seed: int, fuzziness: float = FUZZINESS
) -> AnyFloatArray:
    """Return `cluster_count` cluster centres, or fewer if there are fewer distinct `points`."""
    rng = np.random.default_rng(seed)
    centres = points[[rng.integers(len(points))]]
    min_squared_distances = np.full(len(points), np.inf)
    while len(centres) < cluster_count:
        min_squared_distances = np.minimum(
            min_squared_distances, ((points - centres[-1]) ** 2).sum(1)
        )
        if min_squared_distances.sum() < 1e-9:
            break
        sampled_index = rng.choice(
            len(points), p=min_squared_distances / min_squared_distances.sum()
        )
        centres = np.vstack([centres, points[sampled_index]])
    for _ in range(40):
        weights = compute_memberships(points, centres, fuzziness) ** fuzziness
        previous_centres, centres = centres, weights.T @ points / (weights.sum(0)[:, None] + 1e-12)
        if np.abs(centres - previous_centres).max() < 1e-3:
            break
    return centres


def compute_anova_f(matrix: SparseMatrix, classes: AnyFloatArray) -> AnyFloatArray:
    """Return the F statistic of each column: between-class over within-class variance.

    `classes` holds each row's class memberships, which sum to 1, or to 0 to exclude the row.
    """
    classes = classes[:, classes.sum(0) > 0].astype(np.float64)
    sizes, row_count = classes.sum(0), classes.sum()
    if len(sizes) < 2 or row_count <= len(sizes):
        return np.ones(matrix.shape[1])
    sums = matrix.T @ classes
    explained = (sums**2 / sizes).sum(1)
    between = explained - sums.sum(1) ** 2 / row_count
    within = (matrix * matrix).T @ classes.sum(1) - explained
    return np.asarray(
        between / (len(sizes) - 1) / np.maximum(within / (row_count - len(sizes)), 1e-12)
    )
