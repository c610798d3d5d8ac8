"""Fit the ensemble's members, and their stacking weights from out-of-fold predictions."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray, BoolArray
from daypart.core.forecast.airing_arrays import KeyArray
from daypart.core.forecast.ensemble import conv_network, tree_boosting
from daypart.core.forecast.ensemble.oblivious_trees import ObliviousTrees, average_forests
from daypart.core.forecast.ensemble.residual_model import (
    MAX_RELATIVE_RESIDUAL,
    NETWORK_INDEX,
    ResidualEnsemble,
    apply_relative_residual,
    predict_untrained_members,
    standardise_features,
)
from daypart.core.forecast.features.feature_set import FeatureSet
from daypart.core.job import JobContext
from daypart.core.ridge import solve_ridge

FOLD_COUNT = 3
RIDGE_PENALTY = 1500.0
PRIOR_WEIGHTS = np.array([0.05, 0.1, 0.3, 0.35, 0.15])
"""Stacking weight of each member, toward which the fit is regularised."""
PRIOR_STRENGTH = 20.0
MIN_TRAINING_SAMPLES = 60
"""With fewer samples, all stacking weights are zero and the filter's forecast is used as is."""
_BATCH_SIZE = 4096


@dataclass(frozen=True)
class TrainingSet:
    """Past airings with their features as of some days earlier.

    An airing may occur at several horizons.
    """

    features: FeatureSet
    level: AnyFloatArray
    """The observed level."""
    row: AnyIntArray
    """Index of the airing in the training history."""
    day: AnyIntArray
    channel: KeyArray
    is_short_horizon: BoolArray
    weight: AnyFloatArray
    event_weight: AnyFloatArray
    """1 for an event or an airing that an event changed greatly, 0 for a regular airing."""

    def __getitem__(self, selection: AnyIntArray | slice) -> TrainingSet:
        return TrainingSet(*(column[selection] for column in vars(self).values()))

    @property
    def relative_residual(self) -> AnyFloatArray:
        """The regression target: `exp(level) / exp(filter level) - 1`, capped."""
        return np.minimum(np.expm1(self.level - self.features.level), MAX_RELATIVE_RESIDUAL)


def fit_ensemble(
    training_set: TrainingSet, seed: int, job: JobContext
) -> tuple[ResidualEnsemble, AnyFloatArray]:
    """Return the fitted ensemble and the out-of-fold predicted level of each sample."""
    features, rng = training_set.features, np.random.default_rng(seed)
    matrix = features.to_matrix("F")
    centre, inverse_std = _fit_standardisation(matrix)
    binned = tree_boosting.bin_features(standardise_features(matrix, centre, inverse_std))
    job.raise_if_cancelled()
    matrix = matrix.T
    target = training_set.relative_residual
    weight = (training_set.weight / training_set.weight.mean()).astype(np.float32)
    # The linear model would spread an event's error over all airings, so it omits events.
    regular_weight = weight * np.maximum(1 - training_set.event_weight, 1e-3).astype(np.float32)
    # Folds are contiguous blocks of days, because errors on adjacent days are correlated.
    days, day_index = np.unique(training_set.day, return_inverse=True)
    fold = day_index * FOLD_COUNT // len(days)
    has_enough_samples = len(target) >= MIN_TRAINING_SAMPLES and len(days) >= FOLD_COUNT
    out_of_fold = np.zeros((3, len(target)))
    training_masks = (
        [fold != index for index in range(FOLD_COUNT)] if has_enough_samples else [fold >= 0]
    )

    def fit_forest(is_training: BoolArray, forest_rng: np.random.Generator) -> ObliviousTrees:
        return tree_boosting.fit_boosted_trees(
            binned.select_samples(is_training),
            1 + target[is_training],
            weight[is_training],
            forest_rng,
            job,
        )

    linear_models, forests, networks = [], [], []
    # The tree kernels release the GIL, so they run beside the other members.
    with ThreadPoolExecutor(1) as pool:
        fitted_forests = pool.map(fit_forest, training_masks, rng.spawn(len(training_masks)))
        for fold_index, is_training in enumerate(training_masks):
            job.report_progress(fold_index / FOLD_COUNT, "Learning the correction")
            coefficients = _fit_linear_model(matrix, target, regular_weight * is_training)
            network = conv_network.fit_network(
                features.sequences, matrix, target, weight * is_training, rng, job
            )
            forest = next(fitted_forests)
            for batch in _split_batches(np.flatnonzero(~is_training)):
                out_of_fold[:, batch] = [
                    matrix[batch] @ coefficients,
                    np.expm1(forest.predict(matrix[batch].T)),
                    network.predict(features.sequences[batch], matrix[batch]),
                ]
            linear_models.append(coefficients)
            forests.append(forest)
            networks.append(network)
    member_predictions = np.vstack([predict_untrained_members(features), out_of_fold])
    weights = (
        fit_stacking_weights(member_predictions, target, weight)
        if has_enough_samples
        else 0 * PRIOR_WEIGHTS
    )
    linear = np.mean(linear_models, axis=0)
    ensemble = ResidualEnsemble(
        centre, inverse_std, linear, average_forests(forests), tuple(networks), weights
    )
    return ensemble, apply_relative_residual(features.level, weights @ member_predictions)


def _split_batches(indices: AnyIntArray) -> list[AnyIntArray]:
    """Split `indices`, so that no step copies the whole feature matrix."""
    return np.array_split(indices, 1 + len(indices) // _BATCH_SIZE)


def _fit_linear_model(
    matrix: AnyFloatArray, target: AnyFloatArray, weight: AnyFloatArray
) -> AnyFloatArray:
    """Return the ridge coefficients for `matrix`, which has shape (samples, features)."""
    gram, moments = np.zeros((matrix.shape[1],) * 2), np.zeros(matrix.shape[1])
    for batch in _split_batches(np.flatnonzero(weight)):
        root_weight = np.sqrt(weight[batch])
        weighted = matrix[batch] * root_weight[:, None]
        gram += weighted.T @ weighted
        moments += (target[batch] * root_weight).astype(np.float32) @ weighted
    return solve_ridge(gram, moments, RIDGE_PENALTY).astype(np.float32)


def _fit_standardisation(matrix: AnyFloatArray) -> tuple[AnyFloatArray, AnyFloatArray]:
    """Return the mean and inverse standard deviation of each row of `matrix`, ignoring NaN."""
    sample = np.ma.masked_invalid(matrix[:, :: 1 + matrix.shape[1] // 10_000])
    centre, std = sample.mean(axis=1).filled(0), sample.std(axis=1).filled(0)
    inverse_std = (std > 1e-4) / np.maximum(std, 1e-4)
    return centre.astype(np.float32), inverse_std.astype(np.float32)


def fit_stacking_weights(
    member_predictions: AnyFloatArray, target: AnyFloatArray, weight: AnyFloatArray
) -> AnyFloatArray:
    """Fit the weights with and without the network.

    Return those with the lower weighted squared error.
    """
    candidates = (
        np.append(
            _solve_nonnegative_weights(member_predictions[:NETWORK_INDEX], target, weight), 0
        ),
        _solve_nonnegative_weights(member_predictions, target, weight),
    )
    return min(
        candidates, key=lambda weights: weight @ (weights @ member_predictions - target) ** 2
    )


def _solve_nonnegative_weights(
    member_predictions: AnyFloatArray, target: AnyFloatArray, weight: AnyFloatArray
) -> AnyFloatArray:
    """Solve non-negative weighted least squares, regularised toward `PRIOR_WEIGHTS`."""
    weights = PRIOR_WEIGHTS[: len(member_predictions)].copy()
    penalty = PRIOR_STRENGTH**2 * np.average(target**2, weights=weight) + 1e-9
    system = (member_predictions * weight) @ member_predictions.T + penalty * np.eye(
        len(member_predictions)
    )
    right_hand_side = (member_predictions * weight) @ target + penalty * weights
    # Coordinate descent: importing SciPy's solver takes longer than this whole fit.
    for index in np.tile(np.arange(len(member_predictions)), 200):
        weights[index] = max(
            0,
            weights[index]
            + (right_hand_side[index] - system[index] @ weights) / system[index, index],
        )
    return weights
