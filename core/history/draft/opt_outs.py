"""Removal of regional opt-outs, which are rated at the same time as the main programme."""

import numpy as np
import pandas as pd

_MIN_OVERLAP_FRACTION = 0.75
"""Two rows are simultaneous if they share this fraction of the shorter one."""


def drop_opt_outs(own_history: pd.DataFrame) -> pd.DataFrame:
    """Return time-ordered `own_history`, keeping only the most viewed of simultaneous rows."""
    starts = own_history["start"].to_numpy("datetime64[m]").astype(np.int64)
    lengths = own_history["minutes"].to_numpy(np.float64)
    ends = starts + lengths
    ratings = own_history["rating"].fillna(0).to_numpy() if "rating" in own_history else 1.0
    viewing = lengths * (ratings + 1e-9)
    is_kept = np.ones(len(starts), bool)
    overlapping_rows = np.flatnonzero(starts[1:] < np.maximum.accumulate(ends)[:-1]) + 1
    main_row = 0
    for row in overlapping_rows.tolist():
        if is_kept[row - 1] and ends[row - 1] > ends[main_row]:
            main_row = row - 1
        overlap = min(ends[main_row], ends[row]) - starts[row]
        if overlap >= _MIN_OVERLAP_FRACTION * min(lengths[main_row], lengths[row]):
            if viewing[row] > viewing[main_row]:
                is_kept[main_row], main_row = False, row
            else:
                is_kept[row] = False
    return own_history[is_kept]
