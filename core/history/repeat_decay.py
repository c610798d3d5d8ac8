"""How much less a repeat draws the sooner it comes, fitted to a channel's own repeats.

log(repeat / previous airing) = base - depth × exp(-gap_days / recovery_days)

Both ratings are relative to their slot's mean.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from daypart.core.array_types import FloatArray
from daypart.core.schedule.clock import BroadcastClock

_RECOVERY_DAYS = (56.0, 28.0, 112.0, 224.0)
_MIN_GAP_DAYS = 7
"""A sooner repeat is a catch-up slot, which the forecast already models."""
_MAX_SINGLE_AIRINGS = 6
"""An unnumbered title with more airings is a regular programme, with new content each time."""
_PRIOR_WEIGHT = 1.0
"""The weight of the default parameters, in pairs of airings."""


@dataclass(frozen=True)
class RepeatDecay:
    """The defaults are assumptions, for a history without repeats."""

    base: float = -0.1
    depth: float = 0.2
    recovery_days: float = _RECOVERY_DAYS[0]
    usual_gap_days: float = 0.0
    """The median time between the channel's own repeats."""

    def compute_recovery(self, gap_days: ArrayLike) -> FloatArray:
        """Return the rating of a repeat after `gap_days`, relative to a fully rested repeat."""
        return np.asarray(np.exp(-self.depth * np.exp(-np.asarray(gap_days) / self.recovery_days)))


def fit_repeat_decay(own_history: pd.DataFrame, clock: BroadcastClock) -> RepeatDecay:
    """Fit the decay by ridge regression towards the defaults."""
    pairs, prior = _list_repeat_pairs(own_history, clock), RepeatDecay()
    if pairs.empty:
        return prior
    prior_parameters = np.array([prior.base, prior.depth])
    fits, usual_gap = [], float(pairs["gap"].median())
    for recovery_days in _RECOVERY_DAYS:
        design = np.column_stack([np.ones(len(pairs)), -np.exp(-pairs["gap"] / recovery_days)])
        design = np.vstack([design, np.sqrt(_PRIOR_WEIGHT) * np.eye(2)])
        target = np.append(pairs["change"], np.sqrt(_PRIOR_WEIGHT) * prior_parameters)
        (base, depth), error = np.linalg.lstsq(design, target)[:2]
        if depth < 0:
            base, depth = pairs["change"].mean(), 0.0
        decay = RepeatDecay(min(float(base), 0.0), float(depth), recovery_days, usual_gap)
        fits.append((error.sum(), decay))
    return min(fits, key=lambda fit: fit[0])[1]


def _list_repeat_pairs(own_history: pd.DataFrame, clock: BroadcastClock) -> pd.DataFrame:
    """Return the gap in days and the log change of each repeat. A series' rerun counts once."""
    rows = own_history[own_history["rating"] > 0].sort_values("start")
    starts, log_ratings = rows["start"], np.log(rows["rating"])
    slot_keys = [clock.get_weekend_mask(starts), clock.get_broadcast_minutes(starts) // 60]
    relative = log_ratings - log_ratings.groupby(slot_keys).transform("mean")
    relative -= relative.groupby(starts.to_numpy("datetime64[M]")).transform("mean")
    rows = rows.assign(relative=relative, day=clock.get_broadcast_days(starts).astype(np.int64))
    airing_counts = rows.groupby("title")["start"].transform("size")
    rows = rows[rows["episode"].notna() | (airing_counts <= _MAX_SINGLE_AIRINGS)]
    by_episode = rows.groupby(["title", "season", "episode", "episode_title"], dropna=False)
    pairs = rows.assign(gap=by_episode["day"].diff(), change=by_episode["relative"].diff())
    # A weekly series without episode numbers looks like a repeat after exactly one week.
    pairs = pairs[pairs["gap"] >= _MIN_GAP_DAYS * np.where(pairs["episode"].isna(), 2, 1)]
    reruns = pairs.groupby([pairs["title"], pairs["gap"] // 28])
    return pd.DataFrame(reruns[["gap", "change"]].mean())
