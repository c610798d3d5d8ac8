# mypy: allow-untyped-decorators
"""Gradient boosting of oblivious trees on weighted Poisson deviance.

The trees sum to the log of a ratio, so that their effects multiply.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from daypart.core.array_types import AnyFloatArray, AnyIntArray, BoolArray
from daypart.core.forecast.ensemble.oblivious_trees import ObliviousTrees
from daypart.core.job import JobContext

BIN_COUNT = 32
TREE_DEPTH = 6
TREE_COUNT = 300
LEARNING_RATE = 0.1
L2_PENALTY = 30.0
"""Added to each leaf's total sample weight. Sample weights are normalised to mean 1."""
FEATURE_FRACTION = 0.3
SAMPLE_FRACTION = 0.5
MAX_SPLIT_SAMPLES = 12_000
"""Splits are chosen on a sample of at most this expected size. Leaves are fitted on all samples."""
_QUANTILES = 0.5 + 0.5 * np.sin(np.pi * (np.arange(1, BIN_COUNT) / BIN_COUNT - 0.5))
"""Denser in the tails, where the events are."""


@dataclass(frozen=True)
class BinnedFeatures:
    edges: AnyFloatArray
    """Shape (features, `BIN_COUNT - 1`)."""
    bins: AnyIntArray
    """Shape (features, samples)."""

    def select_samples(self, is_selected: BoolArray) -> BinnedFeatures:
        return BinnedFeatures(self.edges, np.ascontiguousarray(self.bins[:, is_selected]))


def bin_features(matrix: AnyFloatArray) -> BinnedFeatures:
    """Quantise `matrix`, which has shape (features, samples) and no NaN."""
    sample = matrix[:, :: 1 + matrix.shape[1] // 5000]
    edges = np.quantile(sample, _QUANTILES, axis=1, method="lower").T
    bins = np.zeros(matrix.shape, np.uint8)
    for feature_bins, feature_edges, row in zip(bins, edges, matrix, strict=True):
        values = np.ascontiguousarray(row)
        for edge in feature_edges:
            feature_bins += (values > edge).view(np.uint8)
    return BinnedFeatures(edges, bins)


def fit_boosted_trees(
    features: BinnedFeatures,
    target: AnyFloatArray,
    weight: AnyFloatArray,
    rng: np.random.Generator,
    job: JobContext,
) -> ObliviousTrees:
    """Fit `TREE_COUNT` trees to the log of the expectation of the positive `target`."""
    bins, sample_bins = features.bins, np.ascontiguousarray(features.bins.T)
    varying_features = np.flatnonzero(np.ptp(bins, axis=1)).astype(np.uint32)
    feature_count = max(1, round(FEATURE_FRACTION * len(varying_features)))
    weight = (weight / weight.mean()).astype(np.float32)
    # Per sample, the weighted target and the weighted prediction.
    actual, expected = (weight * target).astype(np.float32), weight.copy()
    # Importance sampling: a row's probability is proportional to its weight, up to 1.
    fraction = min(SAMPLE_FRACTION, MAX_SPLIT_SAMPLES / len(target))
    probability = np.minimum(fraction * weight, 1)
    split_scale = fraction / probability
    uniform = rng.random(2 * len(target), np.float32)
    splits = np.zeros((2, TREE_DEPTH, TREE_COUNT), np.int64)
    leaves = np.zeros((TREE_COUNT, 1 << TREE_DEPTH), np.float32)
    for tree_index in range(TREE_COUNT if len(varying_features) else 0):
        job.raise_if_cancelled()
        offset = rng.integers(len(target))
        rows = np.flatnonzero(uniform[offset : offset + len(target)] < probability)
        candidate_features = np.sort(rng.permutation(varying_features)[:feature_count])
        tree_splits = _find_best_splits(
            sample_bins,
            rows,
            candidate_features,
            actual,
            expected,
            split_scale,
            2 * fraction * L2_PENALTY,
            TREE_DEPTH,
        )
        splits[:, :, tree_index] = tree_splits
        leaves[tree_index] = _fit_leaf_values(
            bins, tree_splits, actual, expected, L2_PENALTY, LEARNING_RATE
        )
    return ObliviousTrees(splits[0], features.edges[splits[0], splits[1]], leaves)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _find_best_splits(
    sample_bins: AnyIntArray,
    rows: AnyIntArray,
    candidate_features: AnyIntArray,
    actual: AnyFloatArray,
    expected: AnyFloatArray,
    scale: AnyFloatArray,
    l2_penalty: float,
    depth: int,
) -> AnyIntArray:
    """Return shape (2, `depth`): per level, the feature index and the bin above which a sample goes
    right. `sample_bins` has shape (samples, features).
    """
    splits = np.zeros((2, depth), np.int64)
    row_count, feature_count = len(rows), len(candidate_features)
    bins = np.empty((row_count, feature_count), np.uint8)
    gradient_stats = np.empty(row_count, np.complex64)
    for i in range(row_count):
        row = np.uint32(rows[i])
        # Packed as a complex number, one addition accumulates both gradient and Hessian.
        gradient_stats[i] = complex(actual[row] - expected[row], expected[row]) * scale[row]
        for c in range(feature_count):
            bins[i, c] = sample_bins[row, candidate_features[c]]
    # Per node, the cumulative sums over the bins. Only the rows on the smaller side of the last
    # split are accumulated, into new nodes. The other side is the parent minus those.
    sums = np.zeros((1 << (depth - 1), BIN_COUNT, feature_count), np.complex64)
    node = np.zeros(row_count, np.uint32)
    moved_rows, moved_count = np.arange(row_count).astype(np.uint32), row_count
    gains, penalty = np.empty((BIN_COUNT - 1, feature_count), np.float32), np.float32(l2_penalty)
    for level in range(depth):
        first_new_node, node_count = (1 << level) // 2, 1 << level
        for j in range(moved_count):
            i = moved_rows[j]
            n, stats = node[i], gradient_stats[i]
            for c in range(feature_count):
                sums[n, bins[i, c], c] += stats
        for n in range(first_new_node, node_count):
            for b in range(1, BIN_COUNT):
                for c in range(feature_count):
                    sums[n, b, c] += sums[n, b - 1, c]
        flat_sums = sums.reshape(-1).view(np.float32)
        size = 2 * first_new_node * BIN_COUNT * feature_count
        parents, children = flat_sums[:size], flat_sums[size : 2 * size]
        for j in range(size):
            parents[j] -= children[j]
        gains[:] = 0
        flat_gains = gains.reshape(-1)
        for n in range(node_count):
            total, node_sums = sums[n, BIN_COUNT - 1, 0], sums[n].reshape(-1)
            for j in range(len(flat_gains)):
                left, right = node_sums[j], total - node_sums[j]
                flat_gains[j] += left.real * left.real / (left.imag + penalty)
                flat_gains[j] += right.real * right.real / (right.imag + penalty)
        threshold_bin, best = divmod(np.argmax(flat_gains), feature_count)
        splits[0, level], splits[1, level] = candidate_features[best], threshold_bin
        right_weight = total_weight = 0.0
        for n in range(node_count):
            total_weight += sums[n, BIN_COUNT - 1, best].imag
            right_weight += sums[n, BIN_COUNT - 1, best].imag - sums[n, threshold_bin, best].imag
        moves_right, moved_count, column = 2 * right_weight < total_weight, 0, np.uint32(best)
        for i in range(row_count if level < depth - 1 else 0):
            is_moved = (bins[i, column] > threshold_bin) == moves_right
            node[i] += node_count * is_moved
            moved_rows[np.uint32(moved_count)] = i
            moved_count += is_moved
    return splits


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fit_leaf_values(
    bins: AnyIntArray,
    splits: AnyIntArray,
    actual: AnyFloatArray,
    expected: AnyFloatArray,
    l2_penalty: float,
    learning_rate: float,
) -> AnyFloatArray:
    """Return the tree's leaf values, and apply them to `expected` in place."""
    leaf = np.zeros(len(actual), np.uint8)
    for level in range(splits.shape[1]):
        column, threshold_bin = bins[splits[0, level]], np.uint8(splits[1, level])
        for i in range(len(leaf)):
            leaf[i] = 2 * leaf[i] + (column[i] > threshold_bin)
    # Four interleaved accumulators keep consecutive samples of one leaf from stalling the CPU.
    sums = np.zeros((4, 1 << splits.shape[1]), np.complex64)
    for i in range(len(leaf)):
        sums[i & 3, leaf[i]] += np.complex64(complex(actual[i] - expected[i], expected[i]))
    totals = sums.sum(axis=0)
    values = learning_rate * np.log1p(totals.real / (totals.imag + l2_penalty))
    factors = np.exp(values).astype(np.float32)
    for i in range(len(leaf)):
        expected[i] *= factors[leaf[i]]
    return np.asarray(values)
