"""How much of a change in one airing's audience the next airing inherits, by the ensemble."""

from dataclasses import replace

import numpy as np

from daypart.core.array_types import AnyFloatArray
from daypart.core.forecast.airing_arrays import AiringArrays
from daypart.core.forecast.ensemble.residual_model import ResidualEnsemble
from daypart.core.forecast.features.adjacency import find_neighbours
from daypart.core.forecast.features.context import add_neighbour_features
from daypart.core.forecast.features.feature_set import FeatureSet
from daypart.core.forecast.state_space.filter_state import LOG_OFFSET

_LEVEL_STEP = 0.1
_CHANGED_FRACTION = 0.25


def estimate_lead_in_elasticity(
    ensemble: ResidualEnsemble, features: FeatureSet, rows: AiringArrays
) -> float:
    """Return the elasticity of ratings to their lead-ins' ratings, by central differences.

    `rows` are one channel's airings in time order, and `features` are theirs.
    """
    lead_in = find_neighbours(rows)[0]
    is_changed = np.random.default_rng(0).random(len(rows)) < _CHANGED_FRACTION
    is_changed[1:] &= ~is_changed[:-1].copy()
    followers = np.flatnonzero((lead_in >= 0) & is_changed[lead_in])
    if not len(followers):
        return 0.0

    def sum_ratings(level: AnyFloatArray) -> float:
        return float(np.maximum(np.exp(level) - LOG_OFFSET, 1e-6).sum())

    def predict_totals(step: float) -> tuple[float, float]:
        change, columns = step * is_changed, features.columns
        changed_columns = columns | {
            "title_effect": columns["title_effect"] + change,
            "title_effect_minus_slot": columns["title_effect_minus_slot"] + change,
            "family_excess": columns["family_excess"] + change,
            "slot_mean": columns["slot_mean"] - change,
        }
        changed = replace(features, level=features.level + change, columns=changed_columns)
        level = ensemble.predict_level(add_neighbour_features(changed, rows)[followers])
        return sum_ratings(level), sum_ratings(changed.level[lead_in[followers]])

    follower_change, lead_in_change = np.log(
        np.divide(predict_totals(_LEVEL_STEP), predict_totals(-_LEVEL_STEP))
    )
    return float(np.clip(follower_change / max(lead_in_change, _LEVEL_STEP), 0, 1))
