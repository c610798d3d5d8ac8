"""Type aliases for NumPy and SciPy arrays."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]
AnyFloatArray = NDArray[np.floating[Any]]
AnyIntArray = NDArray[np.integer[Any]]
"""Arrays of any precision, for code that mixes 32-bit and 64-bit values."""
type Columns = dict[str, NDArray[Any]]
"""A table as arrays by column name. Edits use it, as pandas costs more than a week's arithmetic."""
type AnyTable = pd.DataFrame | Columns
"""Read a column of it with `np.asarray`."""
SparseMatrix = Any
"""A SciPy CSR array. SciPy ships no type annotations."""
