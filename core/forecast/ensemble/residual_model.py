"""The stacked ensemble that predicts the residual of the Kalman filter's forecast."""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray
from daypart.core.forecast.ensemble.conv_network import ConvNetwork
from daypart.core.forecast.ensemble.oblivious_trees import ObliviousTrees
from daypart.core.forecast.features.feature_set import FeatureSet

MEMBER_NAMES = (
    "Base rating",
    "Recent average",
    "Linear model",
    "Boosted trees",
    "Convolutional network",
)
NETWORK_INDEX = len(MEMBER_NAMES) - 1
MAX_RELATIVE_RESIDUAL = 3


@dataclass(frozen=True)
class ResidualEnsemble:
    """Fitted members and their weights. Each member predicts a relative change in `exp(level)`."""

    centre: AnyFloatArray
    inverse_std: AnyFloatArray
    """With `centre`, standardises each feature. It is 0 for a constant feature."""
    linear_coefficients: AnyFloatArray
    trees: ObliviousTrees
    networks: tuple[ConvNetwork, ...]
    weights: AnyFloatArray
    """Ordered as `MEMBER_NAMES`. All zeros leave the filter's forecast unchanged."""

    def predict_level(self, features: FeatureSet) -> AnyFloatArray:
        return apply_relative_residual(
            features.level, self.weights @ self.predict_member_residuals(features)
        )

    def predict_ablated_levels(
        self, features: FeatureSet, level: AnyFloatArray, *groups: tuple[str, ...]
    ) -> list[AnyFloatArray]:
        """Return the levels for each entry of `groups`, with that group's features and those of all
        earlier groups set to 0. `level` is the prediction from all `features`.
        """
        levels = []
        for names in groups:
            changed_rows = np.flatnonzero(np.any([features.columns[n] for n in names], axis=0))
            features, level = features.zero_columns(names), level.copy()
            level[changed_rows] = self.predict_level(features[changed_rows])
            levels.append(level)
        return levels

    def predict_member_levels(self, features: FeatureSet) -> AnyFloatArray:
        """Return the levels that each member predicts alone, with shape (members, airings)."""
        return apply_relative_residual(
            features.level, self.predict_member_residuals(features, include_unweighted=True)
        )

    def predict_member_residuals(
        self, features: FeatureSet, *, include_unweighted: bool = False
    ) -> AnyFloatArray:
        """Return relative residuals with shape (members, airings).

        If the network's weight is 0, its row is 0 unless `include_unweighted`.
        """
        matrix = standardise_features(features.to_matrix(), self.centre, self.inverse_std)
        networks = self.networks if include_unweighted or self.weights[NETWORK_INDEX] else ()
        network_residual = sum(
            (model.predict(features.sequences, matrix.T) / len(networks) for model in networks),
            np.zeros(len(features)),
        )
        trained_residuals = [
            self.linear_coefficients @ matrix,
            np.expm1(self.trees.predict(matrix)),
            network_residual,
        ]
        return np.array([*predict_untrained_members(features), *trained_residuals])


def predict_untrained_members(features: FeatureSet) -> list[AnyFloatArray]:
    """Return the relative residuals of the fuzzy estimate and of the recent average, which is the
    title's mean in this slot shrunk toward the slot's mean.
    """
    columns = features.columns
    airing_count = np.expm1(columns["log_title_slot_count"])
    title_weight = airing_count / (airing_count + 0.3)
    slot_average = (
        np.nan_to_num(columns["slot_mean"]) + np.nan_to_num(columns["slot_weekday_mean"])
    ) / 2
    average = (
        title_weight * np.nan_to_num(columns["title_slot_mean"]) + (1 - title_weight) * slot_average
    )
    return [np.expm1(np.nan_to_num(columns["estimate"])), np.expm1(average)]


def standardise_features(
    matrix: AnyFloatArray, centre: AnyFloatArray, inverse_std: AnyFloatArray
) -> AnyFloatArray:
    """Convert `matrix` in place to z-scores clipped to [-5, 5], with 0 for NaN, and return it."""
    matrix -= centre[:, None]
    matrix *= inverse_std[:, None]
    np.clip(matrix, -5, 5, out=matrix)
    np.putmask(matrix, np.isnan(matrix), 0)
    return matrix


def apply_relative_residual(
    level: AnyFloatArray, relative_residual: AnyFloatArray
) -> AnyFloatArray:
    """Scale `exp(level)` by `1 + relative_residual`, clipped to [0.3, 4], and return the new
    level.
    """
    return np.asarray(level + np.log1p(np.clip(relative_residual, -0.7, MAX_RELATIVE_RESIDUAL)))
