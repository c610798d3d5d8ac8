"""Fuzzy rules that map a match score and review sentiment to a recommendation grade."""

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray

GRADES = ("Not recommended", "Likely to suit", "Recommended", "Highly recommended")

_MATCH_TERMS = ((-2, -1, 2, 3), (2, 3, 5, 6), (5, 6, 7, 8), (7, 8, 11, 12))
_SENTIMENT_TERMS = ((-3, -2, -0.4, -0.1), (-0.4, -0.1, 0.2, 0.5), (0.2, 0.5, 2, 3))
_RULES = np.array([[0, 0, 0], [0, 1, 2], [1, 2, 3], [2, 3, 3]])
"""Grade index per match term (rows) and sentiment term (columns: poor, mixed or none, good)."""


def evaluate_trapezoid(x: AnyFloatArray, a: float, b: float, c: float, d: float) -> AnyFloatArray:
    """max(min((x − a) / (b − a), 1, (d − x) / (d − c)), 0)"""
    return np.clip(np.minimum((x - a) / (b - a), (d - x) / (d - c)), 0, 1)


def compute_grades(match: AnyFloatArray, sentiment: AnyFloatArray) -> AnyIntArray:
    """Return indices into `GRADES`, from the strongest rule.

    `match` is 0 to 10; `sentiment` is -1 to 1, or NaN without reviews.
    """
    match_memberships = np.stack(
        [evaluate_trapezoid(match, *corners) for corners in _MATCH_TERMS], axis=1
    )
    sentiment_memberships = np.stack(
        [evaluate_trapezoid(np.nan_to_num(sentiment), *c) for c in _SENTIMENT_TERMS], axis=1
    )
    strength = np.minimum(match_memberships[:, :, None], sentiment_memberships[:, None, :])
    return np.asarray(_RULES.ravel()[strength.reshape(-1, _RULES.size).argmax(1)])
