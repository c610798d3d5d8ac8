"""Snapshots of a week's forecast, saved on export, and their comparison with actual ratings."""

from dataclasses import astuple, dataclass, fields
from datetime import date, datetime

import numpy as np
import pandas as pd


@dataclass(frozen=True, slots=True)
class SnapshotAiring:
    start: datetime
    minutes: int
    title: str
    projected: float
    low: float
    high: float
    model_rating: float | None = None
    """The projection without the user's estimate, if the airing had one."""


@dataclass(frozen=True, slots=True)
class ForecastSnapshot:
    scenario: str
    week: date
    audience: str
    airings: tuple[SnapshotAiring, ...]
    channel: str = ""


@dataclass(frozen=True, eq=False)
class SnapshotEvaluation:
    """A snapshot joined with the actual ratings. Its metrics cover the rated slots only."""

    snapshot: ForecastSnapshot
    slots: pd.DataFrame
    """The snapshot's airings, plus `aired` (the actual title) and `rating` (NaN until imported)."""

    @property
    def rated_slots(self) -> pd.DataFrame:
        return self.slots[self.slots["rating"].notna()]

    @property
    def projected(self) -> float:
        """Mean forecast over the rated slots, or over all slots if none is rated."""
        return _compute_weighted_mean(
            self.rated_slots if len(self.rated_slots) else self.slots, "projected"
        )

    @property
    def actual(self) -> float:
        return _compute_weighted_mean(self.rated_slots, "rating")

    @property
    def interval_coverage(self) -> float:
        rated = self.rated_slots
        return float(rated["rating"].between(rated["low"], rated["high"]).mean())

    @property
    def aired_as_planned_fraction(self) -> float:
        return float((self.rated_slots["aired"] == self.rated_slots["title"]).mean())


def evaluate_snapshot(
    snapshot: ForecastSnapshot, channel_history: pd.DataFrame
) -> SnapshotEvaluation:
    """Match each slot of `snapshot` with its rating in `channel_history`.

    If the planned title overlaps the slot, use its rating. Otherwise use the overlap-weighted mean
    of what aired, provided that at least half of the slot is rated.
    """
    column_names = [field.name for field in fields(SnapshotAiring)]
    slots = pd.DataFrame(map(astuple, snapshot.airings), columns=column_names)
    day = pd.Timedelta(days=1)
    channel_history = channel_history[
        channel_history["start"].between(slots["start"].min() - day, slots["start"].max() + day)
    ]
    channel_history = channel_history[channel_history["rating"].notna()]
    if channel_history.empty:
        return SnapshotEvaluation(snapshot, slots.assign(aired="", rating=np.nan))
    (slot_starts, slot_ends) = _get_intervals(slots)
    (starts, ends) = _get_intervals(channel_history)
    overlap = (np.minimum.outer(slot_ends, ends) - np.maximum.outer(slot_starts, starts)).clip(0)
    titles = channel_history["title"].to_numpy(object)
    same_title_overlap = overlap * (slots["title"].to_numpy(object)[:, None] == titles)
    title_aired = same_title_overlap.any(axis=1)
    weights = np.where(title_aired[:, None], same_title_overlap, overlap)
    is_rated = title_aired | (2 * overlap.sum(axis=1) >= slot_ends - slot_starts)
    rating = (
        weights
        @ channel_history["rating"].to_numpy()
        / np.where(is_rated, weights.sum(axis=1), np.nan)
    )
    aired_titles = np.where(is_rated, titles[weights.argmax(axis=1)], "")
    return SnapshotEvaluation(snapshot, slots.assign(aired=aired_titles, rating=rating))


def _get_intervals(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    start = table["start"].to_numpy("datetime64[m]").astype(np.int64)
    return start, start + table["minutes"].to_numpy(float)


def _compute_weighted_mean(slots: pd.DataFrame, column: str) -> float:
    return float(np.average(slots[column], weights=slots["minutes"])) if len(slots) else np.nan
