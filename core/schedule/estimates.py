"""The user's own estimate of an airing's rating, and the rule that finds its airing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from daypart.core.array_types import AnyTable
from daypart.core.schedule.strands import UNANNOUNCED_SUFFIX

EstimateKind = Literal["rating", "like", "percent", "none"]
"""`none` overrides an estimate that came from an imported schedule."""
MAX_SHIFT_MINUTES = 90
"""An estimate follows its title if the start moves by up to this many minutes."""


@dataclass(frozen=True, slots=True)
class AiringEstimate:
    channel: str
    start: datetime
    minutes: int
    title: str
    kind: EstimateKind
    value: float
    """A rating, or for `percent` the change from the model's projection, in per cent."""
    note: str = ""
    like: str = ""
    """For `like`, a description of the past airing whose rating is `value`."""
    model_rating: float | None = None
    """The model's projection when the estimate was made."""
    audience: str = ""

    def __post_init__(self) -> None:
        minimum = -100 if self.kind == "percent" else 0
        if not minimum <= self.value < math.inf:
            raise ValueError(f"value must be finite and at least {minimum}, not {self.value}")

    @property
    def key(self) -> tuple[str, datetime, str, str]:
        return self.channel, self.start, self.title, self.audience

    def compute_rating(self, model_rating: float) -> float:
        return model_rating * (1 + self.value / 100) if self.kind == "percent" else self.value


def match_estimates(
    estimates: Sequence[AiringEstimate], table: AnyTable
) -> dict[int, AiringEstimate]:
    """Map row positions of `table` to their estimates.

    An estimate belongs to the row of its channel and title that starts nearest to it, within
    `MAX_SHIFT_MINUTES`. Of several for one row, the nearest applies. The estimate of an
    unannounced strand passes to the title that fills it.
    """
    if not estimates:
        return {}
    channels, titles = (np.asarray(table[name], object) for name in ("channel", "title"))
    starts = np.asarray(table["start"], "datetime64[m]")
    matches = []
    for estimate in estimates:
        shifts = np.abs((starts - np.datetime64(estimate.start, "m")).astype(np.int64))
        rows = np.flatnonzero(shifts <= MAX_SHIFT_MINUTES)
        is_filled_strand = estimate.title.endswith(UNANNOUNCED_SUFFIX) & (shifts[rows] == 0)
        is_same_title = (titles[rows] == estimate.title) | (is_filled_strand & (titles[rows] != ""))
        rows = rows[(channels[rows] == estimate.channel) & is_same_title]
        if len(rows):
            matches.append((shifts[rows].min(), int(rows[shifts[rows].argmin()]), estimate))
    matches.sort(key=lambda match: -match[0])
    return {row: estimate for _, row, estimate in matches}
