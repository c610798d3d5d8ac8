"""Share of viewing, from a projected rating and a forecast of the audience of everything else.

    share = 100 × rating / (rating + other audience)

So a share stays within 0 to 100, and rises whenever the rating does.
"""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray
from daypart.core.forecast.airing_arrays import AiringArrays
from daypart.core.forecast.state_space.effects import DesignMatrix
from daypart.core.forecast.state_space.filter_state import ChannelScales, EffectStates


@dataclass(frozen=True)
class ShareModel:
    """The filter's state after it was run on the other audience instead of the rating."""

    scales: ChannelScales
    effects: EffectStates

    def predict_other_audience(self, rows: AiringArrays, terms: DesignMatrix) -> AnyFloatArray:
        """Return NaN for a channel whose history has no shares."""
        others = self.scales.to_ratings(self.effects.predict(rows, terms).level, rows.channel)
        return np.where(np.isin(rows.channel, self.scales.channels), others, np.nan)


def compute_shares(ratings: AnyFloatArray, other_audience: AnyFloatArray) -> AnyFloatArray:
    """Return shares in per cent."""
    return np.asarray(100 * ratings / np.maximum(ratings + other_audience, np.finfo(float).tiny))


def compute_other_audience(ratings: AnyFloatArray, shares: AnyFloatArray) -> AnyFloatArray:
    """Return total viewing minus `ratings`, or NaN where the two figures do not determine it."""
    is_valid = (ratings > 0) & (shares > 0) & (shares <= 100)
    return ratings * (100 / np.where(is_valid, shares, np.nan) - 1)
