"""Row-wise computation that takes the rows with unchanged inputs from earlier results."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import AnyIntArray, Columns, IntArray
from daypart.core.columns import concatenate_rows, select_rows


class RowResults(NamedTuple):
    keys: IntArray
    """A 64-bit hash of each row's inputs."""
    columns: Columns


def compute_changed_rows(
    inputs: Iterable[NDArray[Any]],
    compute_rows: Callable[[AnyIntArray | slice], Columns],
    previous: Sequence[RowResults],
) -> RowResults:
    """Return `compute_rows` for all rows, calling it only on those that `previous` lacks.

    `inputs` are numeric arrays with one or more values per row. They must include all that a row's
    result depends on.
    """
    keys = _hash_rows(inputs)
    previous_keys = [key for results in previous for key in results.keys.tolist()]
    index_by_key = dict(zip(previous_keys, range(len(previous_keys)), strict=True))
    indices = np.array([index_by_key.get(key, -1) for key in keys.tolist()], np.int64)
    changed_rows = np.flatnonzero(indices < 0)
    if len(changed_rows) == len(keys):
        return RowResults(keys, compute_rows(slice(None)))
    tables = [results.columns for results in previous]
    if len(changed_rows):
        tables.append(compute_rows(changed_rows))
        indices[changed_rows] = len(previous_keys) + np.arange(len(changed_rows))
    return RowResults(keys, select_rows(concatenate_rows(tables), indices))


def _hash_rows(inputs: Iterable[NDArray[Any]]) -> IntArray:
    matrices = (values if values.ndim == 2 else values[:, None] for values in inputs)
    data = np.hstack([np.ascontiguousarray(matrix).view(np.uint8) for matrix in matrices])
    return np.array(list(map(hash, data.view(f"V{data.shape[1]}").ravel().tolist())), np.int64)
