"""The check of projected gains against realised ones, and the scale of every quoted gain.

    ratio = Σ sign(projected) × realised / Σ |projected|

A projected loss counts as the gain of changing back. The scale is the ratio, shrunk toward 1 by its
standard error, so that a few changes cannot move it far.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.forecast.title_changes import compute_average_gains, find_title_changes

_PRIOR_SCALE_STD = 0.25
_MIN_CHANGE_COUNT = 20
_SCALE_BOUNDS = 0.2, 1.5


@dataclass(frozen=True, eq=False)
class GainCheck:
    """One element per real change of a slot's title, oldest first."""

    starts: AnyIntArray
    """Minutes since 1970."""
    old_titles: list[str]
    new_titles: list[str]
    projected: AnyFloatArray
    realised: AnyFloatArray
    by_averages: AnyFloatArray
    """The gain that the two titles' own averages would have forecast."""

    @property
    def ratio(self) -> float:
        return compute_gain_ratio(self.projected, self.realised)

    @property
    def scale(self) -> float:
        ratio = self.ratio
        if len(self.projected) < _MIN_CHANGE_COUNT or np.isnan(ratio):
            return 1.0
        residuals = self.realised - ratio * self.projected
        variance = (residuals**2).sum() / np.abs(self.projected).sum() ** 2
        weight = _PRIOR_SCALE_STD**2 / (_PRIOR_SCALE_STD**2 + variance)
        return float(np.clip(1 + weight * (ratio - 1), *_SCALE_BOUNDS))


def check_gains(airings: pd.DataFrame, projections: AnyFloatArray) -> GainCheck:
    """Compare each new title with the old one's recent airings in its slot.

    `airings` are one channel's rated history, and `projections` are their out-of-sample
    projections, or NaN. Both titles are projected before their ratings are known, so the old
    title's noise cannot make the two differences agree.
    """
    changes = find_title_changes(airings)
    projected = changes.compute_differences(projections)
    is_known = ~np.isnan(projected)
    new_rows, titles = changes.new_rows[is_known], airings["title"]
    return GainCheck(
        airings["start"].to_numpy("datetime64[m]").astype(np.int64)[new_rows],
        titles.iloc[changes.old_rows[is_known]].tolist(),
        titles.iloc[new_rows].tolist(),
        projected[is_known],
        changes.compute_differences(airings["rating"].to_numpy(float))[is_known],
        compute_average_gains(airings, changes)[is_known],
    )


def compute_gain_ratio(projected: AnyFloatArray, realised: AnyFloatArray) -> float:
    total = np.abs(projected).sum()
    return float(np.sign(projected) @ realised / total) if total else np.nan


def compute_direction_rate(projected: AnyFloatArray, realised: AnyFloatArray) -> float:
    """Return the fraction of the nonzero realised gains that have the projected sign.

    A projection of 0 counts as half right, like a guess.
    """
    agreement = (np.sign(projected) * np.sign(realised))[~np.isclose(realised, 0)]
    return float((agreement.mean() + 1) / 2) if len(agreement) else np.nan
