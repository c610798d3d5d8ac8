"""The model's prior: initial values and bounds from the paper's matrices and curves."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.fuzzy.expert_settings import (
    STRENGTH_RANGES,
    ExpertSettings,
    TimeOfDay,
    get_strength,
)
from daypart.core.fuzzy.parameter_layout import MATRICES, PER_GENRE_MATRICES, ParameterLayout
from daypart.core.schedule.clock import BroadcastClock

_MAX_PEAK_SHIFT_HOURS = 2.5
"""How far tuning may move the peak of a time of day, so that its name still describes it."""
_WIDTH_BOUNDS = {"hour": (0.5, 6.0), "day": (0.4, 9.0), "score": (0.6, 6.0)}
_CENTRE_BOUNDS = {
    "score": ((0, 3.4), (3.5, 6.5), (6.6, 10)),
    "control": ((-10, -1), (-1, 1), (1, 10)),
    "rating": ((0, 4), (5, 13), (14, 20)),
    "restored": ((-60, 4), (4, 14), (14, 80)),
    "demand": ((-15, 2), (2, 7), (7, 25)),
}
"""Bounds that keep a variable's three terms in order. Demand, the break-factor and the restored
rating have no contrast of their own, so their outer centres may lie beyond the scale."""


@cache
def load_published_model() -> dict[str, Any]:
    """Tables 1–5 and A1–A7 of Azarov, Krupelnitsky and Rakytyanska (2018)."""
    model: dict[str, Any] = json.loads(
        files("daypart.resources").joinpath("published-model.json").read_bytes()
    )
    return model


@dataclass(frozen=True, eq=False)
class ParameterPrior:
    layout: ParameterLayout
    initial_values: FloatArray
    lower_bounds: FloatArray
    upper_bounds: FloatArray
    range_labels: tuple[str, ...]
    """The prior range label of each matrix cell, and "" for curve parameters."""

    @property
    def ranges(self) -> FloatArray:
        """The prior range of each parameter, as a row of lower ends and a row of upper ends."""
        limits = zip(self.range_labels, self.lower_bounds, self.upper_bounds, strict=True)
        return np.array([STRENGTH_RANGES.get(label, (low, high)) for label, low, high in limits]).T


def build_prior(
    genres: tuple[str, ...],
    times: tuple[TimeOfDay, ...],
    clock: BroadcastClock,
    expert_settings: ExpertSettings,
) -> ParameterPrior:
    hours = {time.name: clock.wrap_minute(round(time.hour * 60)) / 60 for time in times}
    layout = ParameterLayout(genres, tuple(sorted(hours, key=lambda name: hours[name])))
    initial_values = np.zeros(layout.size)
    lower_bounds = np.zeros(layout.size)
    upper_bounds = np.ones(layout.size)

    def set_column(part: str, column: int, values: Any, low: Any, high: Any) -> None:
        index = layout.get_indices(part)[:, column]
        initial_values[index] = np.clip(values, low, high)
        lower_bounds[index] = low
        upper_bounds[index] = high

    terms = {
        name: np.array([[term["beta"], term["sigma"]] for term in variable.values()])
        for name, variable in load_published_model()["terms"].items()
    }
    for part, name in zip(_CENTRE_BOUNDS, "zyuuz", strict=True):
        set_column(part, 0, terms[name][:, 0], *np.transpose(_CENTRE_BOUNDS[part]))
    set_column("break", 0, (0.4, 0.7, 1), (-1.5, 0.5, 1), (0.5, 1, 2.5))
    set_column("contrast", 0, 2, 1, 5)
    # Output widths affect only class boundaries, so they are fixed and not tuned.
    for part, name in (("control", "y"), ("rating", "u")):
        set_column(part, 1, *[terms[name][:, 1]] * 3)
    set_column("score", 1, terms["z"][:, 1], *_WIDTH_BOUNDS["score"])

    weekday_count = min(max(7 - len(clock.weekend), 1), 6)
    set_column("day", 0, (1, weekday_count + 1), (1, weekday_count + 0.5), (weekday_count, 7))
    set_column("day", 1, terms["t2"][:, 1], *_WIDTH_BOUNDS["day"])
    peaks = np.array(sorted(hours.values()))
    gaps = np.gradient(peaks) if len(peaks) > 1 else np.array([12.0])
    set_column("hour", 0, peaks, peaks - _MAX_PEAK_SHIFT_HOURS, peaks + _MAX_PEAK_SHIFT_HOURS)
    set_column("hour", 1, gaps * 0.42, *_WIDTH_BOUNDS["hour"])

    range_labels = [""] * layout.size
    for part in MATRICES:
        table = flatten_published_matrix(part, load_published_model()["expert"][part], peaks)
        for genre in range(len(genres) if part in PER_GENRE_MATRICES else 1):
            for index, label in zip(layout.get_indices(part, genre).flat, table, strict=True):
                range_labels[index] = expert_settings.ranges.get(
                    layout.cells[index].key, str(label)
                )
                initial_values[index] = get_strength(range_labels[index])
    return ParameterPrior(layout, initial_values, lower_bounds, upper_bounds, tuple(range_labels))


def flatten_published_matrix(part: str, table: list[list[Any]], peaks: FloatArray) -> list[Any]:
    """Return the cells of a published matrix in row order.

    H1 gets one row for each hour in `peaks`.
    """
    rows = [table[_find_published_time(peak)] for peak in peaks] if part == "H1" else table
    return [cell for row in rows for cell in row]


def _find_published_time(hour: float) -> int:
    """Return the index of the paper's time of day that is nearest to `hour`."""
    peaks = np.array([term["beta"] for term in load_published_model()["terms"]["t1"].values()])
    return int(np.argmin(np.abs((hour - peaks + 12) % 24 - 12)))
