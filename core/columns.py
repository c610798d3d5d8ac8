"""Row operations on a table that is held as arrays by column name."""

from collections.abc import Sequence

import numpy as np

from daypart.core.array_types import AnyIntArray, BoolArray, Columns


def select_rows(table: Columns, rows: AnyIntArray | BoolArray | slice) -> Columns:
    return {name: values[rows] for name, values in table.items()}


def concatenate_rows(tables: Sequence[Columns]) -> Columns:
    """Join one or more `tables`, keeping the columns of the first."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
