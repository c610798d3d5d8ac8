"""Six models that predict a title's cumulative requests from those of its first days.

S-H (Szabo-Huberman) scales the early total. ML (multivariate linear) weights each early day. MRBF
adds radial basis features of similarity to training titles. Each minimises relative squared error.
The enhanced variants add features for viewer group, leader or follower status, and growth class.
"""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray
from daypart.core.library.fuzzy_c_means import compute_memberships, fit_c_means
from daypart.core.ridge import solve_ridge

_GROWTH_CLASS_COUNT, _RBF_CENTRE_COUNT = 3, 20
_PENALTIES = 10.0 ** np.arange(-3, 4, 0.5)


@dataclass(frozen=True, slots=True)
class GrowthModel:
    family: str
    enhanced: bool

    def __str__(self) -> str:
        return f"Enhanced {self.family}" if self.enhanced else self.family


FAMILIES = ("S-H", "ML", "MRBF")
MODELS = tuple(GrowthModel(family, enhanced) for enhanced in (False, True) for family in FAMILIES)


def predict_curves(
    model: GrowthModel,
    training_requests: AnyFloatArray,
    early_requests: AnyFloatArray,
    seed: int = 0,
) -> AnyFloatArray:
    """Return cumulative requests per title in `early_requests`, over all days of
    `training_requests`.

    Both arrays hold request counts indexed by title, viewer segment and day since launch.
    """
    early_day_count, training_count = early_requests.shape[2], len(training_requests)
    totals = training_requests.sum(1).cumsum(1)
    requests = np.concatenate([training_requests[:, :, :early_day_count], early_requests])
    daily = requests.sum(1)
    early_totals = np.maximum(daily.sum(1, keepdims=True), 1)
    shape = daily / early_totals

    base_features = early_totals if model.family == "S-H" else daily
    extra_features: list[AnyFloatArray] = [np.empty((len(daily), 0))]
    if model.family == "MRBF":
        extra_features.append(
            early_totals
            * _compute_rbf_features(
                np.hstack([shape, 0.1 * np.log(early_totals)]), training_count, seed
            )
        )
    if model.enhanced:
        classes = _compute_class_memberships(totals / totals[:, -1:], shape, seed)
        extra_features += [
            _compute_segment_features(training_requests, requests.sum(2)),
            early_totals * classes,
        ]
    design = np.hstack([base_features, *extra_features])
    scale = totals[:, -1:]
    remaining_share = (
        totals[:, early_day_count:] - totals[:, early_day_count - 1 : early_day_count]
    ) / scale
    weights = _fit_cross_validated_ridge(
        design[:training_count] / scale, remaining_share, base_features.shape[1]
    )
    observed_totals = daily[training_count:].cumsum(1)
    predicted_increase = np.maximum.accumulate(
        np.maximum(design[training_count:] @ weights, 0), axis=1
    )
    return np.hstack([observed_totals, observed_totals[:, -1:] + predicted_increase])


def _compute_rbf_features(points: AnyFloatArray, training_count: int, seed: int) -> AnyFloatArray:
    """Return the Gaussian similarity of `points` to centres sampled from the training rows."""
    centres = points[np.random.default_rng(seed).permutation(training_count)[:_RBF_CENTRE_COUNT]]
    squared_distances = ((points[:, None, :] - centres) ** 2).sum(2)
    return np.asarray(
        np.exp(-squared_distances / max(float(np.median(squared_distances[:training_count])), 1e-9))
    )


def _compute_segment_features(
    training_requests: AnyFloatArray, early_requests: AnyFloatArray
) -> AnyFloatArray:
    """Return the excess growth implied by the group, and by the segment, of the early requests.

    Each group, and each group's leaders and followers, has its own ratio of final to early
    requests. The ratios are pooled over all training titles, which has far lower variance than a
    regression with one column per segment.
    """
    group_offsets = np.arange(0, early_requests.shape[1], 2)
    early_counts = early_requests[: len(training_requests)].sum(0)
    final_counts = training_requests.sum((0, 2))
    mean_ratio = final_counts.sum() / early_counts.sum()

    def compute_excess_ratio(
        early_counts: AnyFloatArray, final_counts: AnyFloatArray
    ) -> AnyFloatArray:
        return np.asarray((final_counts + 10 * mean_ratio) / (early_counts + 10) - mean_ratio)

    group_excess = compute_excess_ratio(
        np.add.reduceat(early_counts, group_offsets), np.add.reduceat(final_counts, group_offsets)
    )
    segment_group_excess = np.repeat(group_excess, 2)[: early_requests.shape[1]]
    return np.stack(
        [
            early_requests @ segment_group_excess,
            early_requests
            @ (compute_excess_ratio(early_counts, final_counts) - segment_group_excess),
        ],
        axis=1,
    )


def _compute_class_memberships(
    curves: AnyFloatArray, shape: AnyFloatArray, seed: int
) -> AnyFloatArray:
    """Cluster the training titles' full `curves`, then assign all titles by their early `shape`."""
    memberships = compute_memberships(curves, fit_c_means(curves, _GROWTH_CLASS_COUNT, seed), 1.5)
    class_early_shapes = memberships.T @ shape[: len(curves)] / memberships.sum(0)[:, None]
    return compute_memberships(shape, class_early_shapes, 2.0)


def _fit_cross_validated_ridge(
    design: AnyFloatArray, target: AnyFloatArray, unpenalised_count: int
) -> AnyFloatArray:
    """Fit a ridge regression that leaves the first `unpenalised_count` columns unpenalised.

    The penalty minimises leave-one-out error on the last day.
    """
    gram = design.T @ design
    penalised = np.arange(len(gram)) >= unpenalised_count

    def fit_with_penalty(penalty: float) -> tuple[float, AnyFloatArray]:
        solver = solve_ridge(gram, design.T, 1e-6 + penalty * penalised)
        weights = solver @ target
        leverage = np.minimum((design * solver.T).sum(1), 1 - 1e-9)
        errors = (target[:, -1] - design @ weights[:, -1]) / (1 - leverage)
        return float(errors @ errors), weights

    penalties = _PENALTIES if penalised.any() else [0.0]
    return min(map(fit_with_penalty, penalties), key=lambda result: result[0])[1]
