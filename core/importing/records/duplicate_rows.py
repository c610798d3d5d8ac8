"""Rows that name the same airing: revisions, or measures that an unused column tells apart."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.importing.file_layout import AmbiguousLayoutError, LayoutChoice
from daypart.core.importing.formats.cells import quote_cell
from daypart.core.importing.parsers.numbers import is_number
from daypart.core.importing.records.column_reader import ColumnReader

_MAX_LABEL_COUNT = 50
_MIN_DUPLICATE_FRACTION = 0.1


def drop_duplicate_airings(reader: ColumnReader, keys: dict[str, NDArray[Any]]) -> None:
    """Drop all but the last of the rows with equal `keys`.

    Raise AmbiguousLayoutError if many such rows differ in an unused column of labels.
    """
    rows = np.flatnonzero(reader.retained_mask)
    reader.drop_duplicates(keys, "listed again further down")
    duplicate_count = len(rows) - int(reader.retained_mask.sum())
    if (
        duplicate_count <= _MIN_DUPLICATE_FRACTION * len(rows)
        or "duplicates" in reader.layout.accept
    ):
        return
    frame = pd.DataFrame({name: pd.factorize(key[rows])[0] for name, key in keys.items()})
    for heading in reader.get_headings(""):
        column = reader.table.get_column(heading)
        if len(column.cells) > _MAX_LABEL_COUNT or all(map(is_number, column.cells)):
            continue
        if 2 * frame.assign(label=column.index[rows]).duplicated().sum() < duplicate_count:
            raise _build_question(
                reader, heading, [quote_cell(cell) for cell in column.cells if cell]
            )


def _build_question(reader: ColumnReader, heading: str, labels: list[str]) -> AmbiguousLayoutError:
    meanings = {"channel": "Channels"}
    if reader.layout.kind == "history":
        meanings = {"audience": "Audiences", "region": "Regions", **meanings}
    choices = [
        LayoutChoice(meaning, {"columns": {heading: role}})
        for role, meaning in meanings.items()
        if not reader.has_role(role)
    ]
    return AmbiguousLayoutError(
        f"the same programmes are listed under {' and '.join(labels[:2])} in the column "
        f"{quote_cell(heading)}. What are these?",
        "columns",
        (*choices, LayoutChoice("Revisions: Keep the Last", {"accept": ("duplicates",)})),
    )
