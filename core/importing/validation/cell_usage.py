"""Which cells of a file a reading used, and in which role."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import IntArray
from daypart.core.importing.file_layout import ROLE_LABELS

RoleCodeArray = NDArray[np.int8]

CELL_ROLES = ("", "skipped", "unrated", *ROLE_LABELS)
"""Role by code. "" is unused. "skipped" is in a row that is no record, such as an ad break or a
copy. "unrated" is in a record that was dropped for want of a rating.
"""
ROLE_CODES = {role: code for code, role in enumerate(CELL_ROLES)}


@dataclass(frozen=True, eq=False)
class CellUsage:
    role_codes: dict[str, RoleCodeArray]
    """By sheet name: an index into `CELL_ROLES` per cell, in the shape of `RawSheet.codes`."""
    record_sheets: IntArray
    """For each parsed row, its sheet as an index into `role_codes`."""
    record_rows: IntArray
    """For each parsed row, its zero-based row in that sheet."""
