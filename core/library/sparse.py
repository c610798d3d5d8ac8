"""A compressed sparse row matrix that the GUI process can query without importing SciPy."""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray, SparseMatrix


@dataclass(frozen=True, eq=False)
class CsrMatrix:
    row_offsets: AnyIntArray
    columns: AnyIntArray
    values: AnyFloatArray
    column_count: int

    @classmethod
    def from_scipy(cls, matrix: SparseMatrix) -> CsrMatrix:
        csr = matrix.tocsr()
        return cls(csr.indptr, csr.indices, csr.data.astype(np.float32), csr.shape[1])

    def get_row(self, row: int) -> tuple[AnyIntArray, AnyFloatArray]:
        entries = slice(self.row_offsets[row], self.row_offsets[row + 1])
        return self.columns[entries], self.values[entries]

    def sum_rows(self, rows: AnyIntArray, weights: AnyFloatArray) -> AnyFloatArray:
        """Return the sum of `rows`, weighted by `weights`, as a dense vector."""
        lengths = self.row_offsets[rows + 1] - self.row_offsets[rows]
        entry_indices = np.repeat(
            self.row_offsets[rows + 1] - lengths.cumsum(), lengths
        ) + np.arange(lengths.sum())
        weighted_values = self.values[entry_indices] * np.repeat(weights, lengths)
        return np.bincount(self.columns[entry_indices], weighted_values, self.column_count).astype(
            np.float64
        )


def get_top_indices(scores: AnyFloatArray, count: int) -> AnyIntArray:
    """Return the indices of the `count` highest `scores` in descending order, excluding -inf."""
    top = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    top = top[np.lexsort((top, -scores[top]))]
    return top[scores[top] > -np.inf]
