"""Prediction with oblivious trees.

All nodes of a level share one split, so NumPy can vectorise it.
"""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray

_BATCH_SIZE = 2048


@dataclass(frozen=True)
class ObliviousTrees:
    split_features: AnyIntArray
    """Feature indices with shape (depth, trees)."""
    thresholds: AnyFloatArray
    leaves: AnyFloatArray
    """Shape (trees, leaves)."""

    def predict(self, matrix: AnyFloatArray) -> AnyFloatArray:
        """Return the sum over all trees. `matrix` has shape (features, samples) and no NaN."""
        total = np.zeros(matrix.shape[1], np.float32)
        offsets = np.arange(len(self.leaves))[:, None] * self.leaves.shape[1]
        for start in range(0, len(total), _BATCH_SIZE):
            batch = np.ascontiguousarray(matrix[:, start : start + _BATCH_SIZE])
            leaf = np.zeros((len(self.leaves), batch.shape[1]), np.uint8)
            for features, thresholds in zip(self.split_features, self.thresholds, strict=True):
                leaf += leaf
                leaf += (batch[features] > thresholds[:, None]).view(np.uint8)
            # The indices are in range, and this mode is faster than checking them.
            values = self.leaves.take(offsets + leaf, mode="wrap")
            total[start : start + _BATCH_SIZE] = values.sum(axis=0)
        return total


def average_forests(forests: list[ObliviousTrees]) -> ObliviousTrees:
    return ObliviousTrees(
        np.hstack([forest.split_features for forest in forests]),
        np.hstack([forest.thresholds for forest in forests]),
        np.vstack([forest.leaves for forest in forests]) / len(forests),
    )
