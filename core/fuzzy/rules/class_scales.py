"""Scales that divide a variable into seven classes, from sharp decrease to sharp increase."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from daypart.core.array_types import IntArray
from daypart.core.fuzzy.parameter_layout import MAX_SCORE
from daypart.core.fuzzy.prior import load_published_model

CLASS_COUNT = 7
MIDDLE_CLASS = 3
CLASS_LABELS = ("very low", "low", "fairly low", "medium", "fairly high", "high", "very high")
"""Display labels, by class index."""


@dataclass(frozen=True)
class ClassScale:
    bounds: tuple[float, ...]
    """The eight class boundaries. Values outside them belong to the outer classes."""
    middle_name: str = "St"

    @property
    def names(self) -> tuple[str, ...]:
        return ("shD", "mD", "wD", self.middle_name, "wI", "mI", "shI")

    def classify_values(self, values: ArrayLike) -> IntArray:
        return np.searchsorted(self.bounds[1:-1], np.asarray(values), side="right")

    def format_class_range(self, low: float, high: float) -> str:
        """Return the class names that cover `low` to `high`, such as "mD–wD"."""
        inset = (high - low) * 1e-6
        end_classes = self.classify_values([low + inset, high - inset])
        return "–".join(dict.fromkeys(self.names[end] for end in end_classes))


def create_level_scale(low: float = 0.0, high: float = MAX_SCORE) -> ClassScale:
    """Return the paper's rating classes, rescaled to the range `low` to `high`."""
    bounds = np.array(load_published_model()["class_bounds"]["u"])
    return ClassScale(tuple((low + (high - low) * bounds / bounds[-1]).tolist()))


def create_action_scale(max_change: float) -> ClassScale:
    """Return the paper's control-action classes, rescaled to ±`max_change`."""
    bounds = np.array(load_published_model()["class_bounds"]["y"])
    return ClassScale(tuple((max_change * bounds / bounds[-1]).tolist()), "N")
