"""The observations that demand was fitted to, and their scale in the channel's unit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from daypart.core.array_types import FloatArray
from daypart.core.fuzzy.inference_query import SLOTS_PER_DAY

MIN_GENRE_COVERAGE = 0.5
"""Demand by genre is unknown until this fraction of the channel's airtime has a genre."""


@dataclass(frozen=True)
class ObservedDemand:
    means: bytes = b""
    """Float32 from 0 to 10, indexed by genre, model day and slot. NaN where never observed."""
    units: tuple[float, ...] = ()
    """By genre: the audience, in the channel's unit, of one point of demand."""
    uses_share: bool = False
    """Whether audiences are parts of total viewing, rather than of the monitored channels' sum."""
    genre_coverage: float = 0.0
    """The fraction of the channel's airtime that has a genre, weighted toward recent weeks."""

    @property
    def is_by_genre(self) -> bool:
        """If false, every genre's demand is the viewing of all programmes."""
        return self.genre_coverage >= MIN_GENRE_COVERAGE

    def get_means(self, genre: int, days: ArrayLike, slots: ArrayLike) -> FloatArray:
        """Return the observed demand for `genre` on each of model `days`, in each of `slots`."""
        means = np.frombuffer(self.means, np.float32).reshape(-1, 7, SLOTS_PER_DAY)
        return np.asarray(means[genre, np.asarray(days) - 1, np.asarray(slots)], np.float64)
