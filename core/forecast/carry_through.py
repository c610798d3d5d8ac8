"""The effect of the user's estimates on the airings around and opposite them.

An estimate `e` of an airing that the model projects at `m` changes another, projected at `p`, to

    p × exp(momentum - loss) + inheritance

| Term | Channel | Value |
| --- | --- | --- |
| inheritance | the same | weight × (e - m) |
| momentum | the same | weight × log((e + p) / (m + p)) |
| loss | any other | weight × log((e + p) / (m + p)) |

Each weight is a `_Kernel` averaged over the airing's minutes. The constants are least-squares fits
to out-of-fold errors, rounded; docs/method/forecast.md has the data.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyTable, Columns
from daypart.core.columns import select_rows
from daypart.core.forecast.airing_arrays import hash_title_prefix

ANCHOR_COLUMNS = ["channel", "start", "minutes", "title", "projected", "estimate"]
"""An anchor is an estimated airing. `projected` is the model's figure for it."""
ESTIMATE_COMPONENT = "estimate_part"
_MIN_DENOMINATOR = 1e-9
_BATCH_SIZE = 512
_REACH_MINUTES = 1440


class _Kernel(NamedTuple):
    """A weight that is `height` during an anchor, and decays exponentially on each side."""

    height: float
    minutes_before: float
    minutes_after: float


_INHERITANCE = _Kernel(0.5, 15, 5)
_SEGMENT_INHERITANCE = _Kernel(0.25, 10, 60)
"""Added for a title with the anchor's first two words: another segment of the same event."""
_MOMENTUM = _Kernel(0.5, 10, 60)
_LOSS = _Kernel(0.45, 3, 3)


def carry_estimates(table: Columns, anchors: Columns) -> AnyFloatArray:
    """Return the ratings of `table` after the `anchors`. Both have the `ANCHOR_COLUMNS`.

    A row with a value in its own `estimate` column gets exactly that.
    """
    anchors = select_rows(anchors, ~np.isnan(anchors["projected"] + anchors["estimate"]))
    (start, end), (anchor_start, anchor_end) = _get_intervals(table), _get_intervals(anchors)
    estimates = table["estimate"]
    ratings = np.where(np.isnan(estimates), table["projected"], estimates)
    pending = np.flatnonzero(np.isnan(estimates))
    pending = pending[np.argsort(start[pending], kind="stable")]
    # Batches of adjacent rows bound the size of the matrices of rows by anchors.
    for offset in range(0, len(pending), _BATCH_SIZE):
        rows = pending[offset : offset + _BATCH_SIZE]
        is_near = anchor_end > start[rows].min() - _REACH_MINUTES
        is_near &= anchor_start < end[rows].max() + _REACH_MINUTES
        ratings[rows] = _carry_to_batch(select_rows(table, rows), select_rows(anchors, is_near))
    return ratings


def select_anchor_columns(
    table: AnyTable, projected: AnyFloatArray, estimates: AnyFloatArray
) -> Columns:
    """Return the `ANCHOR_COLUMNS` of a schedule `table`."""
    columns = {name: np.asarray(table[name]) for name in ANCHOR_COLUMNS[:-2]}
    return columns | {"projected": projected, "estimate": estimates}


def _carry_to_batch(table: Columns, anchors: Columns) -> AnyFloatArray:
    projected, model, estimate = table["projected"], anchors["projected"], anchors["estimate"]
    start, end = (bound[:, None] for bound in _get_intervals(table))
    anchor_start, anchor_end = _get_intervals(anchors)

    def compute_weights(kernel: _Kernel) -> AnyFloatArray:
        def integrate_until(time: AnyFloatArray) -> AnyFloatArray:
            _, before, after = kernel
            return np.asarray(
                before * np.exp(np.minimum(time - anchor_start, 0) / before)
                + np.clip(time - anchor_start, 0, anchor_end - anchor_start)
                - after * np.expm1(np.minimum(anchor_end - time, 0) / after)
            )

        return kernel.height * (integrate_until(end) - integrate_until(start)) / (end - start)

    is_same_channel = np.equal.outer(table["channel"], anchors["channel"])
    is_segment = np.equal.outer(_get_prefixes(table), _get_prefixes(anchors))
    rating = np.nan_to_num(projected)[:, None]
    log_ratio = np.log(
        np.maximum(estimate + rating, _MIN_DENOMINATOR)
        / np.maximum(model + rating, _MIN_DENOMINATOR)
    )
    # A small programme cannot lose more than its part of a larger neighbour's audience.
    exposure = np.where(
        estimate < model, np.minimum(rating / np.maximum(model, _MIN_DENOMINATOR), 1), 1
    )
    inheritance = _pool_effects(
        is_same_channel
        * (compute_weights(_INHERITANCE) + is_segment * compute_weights(_SEGMENT_INHERITANCE)),
        (estimate - model) * exposure,
    )
    momentum = _pool_effects(is_same_channel * compute_weights(_MOMENTUM), log_ratio)
    loss = _pool_effects(~is_same_channel * compute_weights(_LOSS), log_ratio)
    return np.asarray(np.maximum(projected * np.exp(momentum - loss) + inheritance, 0))


def apply_estimate_column(table: pd.DataFrame, projection: pd.DataFrame) -> pd.DataFrame:
    """Return `projection` with the estimates of `table` applied, and their effect as a column."""
    projected = projection["projected"].to_numpy()
    columns = select_anchor_columns(table, projected, table["estimate"].to_numpy(float))
    ratings = carry_estimates(columns, columns)
    return projection.assign(
        **adjust_projection(projection, ratings), **{ESTIMATE_COMPONENT: ratings - projected}
    )


def adjust_projection(projection: AnyTable, ratings: AnyFloatArray) -> Columns:
    """Return `ratings` as `projected`, and the range and share of `projection` to match."""
    old, low, high, share = (
        np.asarray(projection[name]) for name in ("projected", "low", "high", "share")
    )
    # Adding the range's width keeps the factor finite where the old projection is near 0.
    width = np.maximum(high - low, _MIN_DENOMINATOR)
    factor = (ratings + width) / (old + width)
    share_points = share * ratings
    total_points = share_points + (100 - share) * old
    return {
        "projected": ratings,
        "low": np.maximum(ratings - factor * (old - low), 0),
        "high": ratings + factor * (high - old),
        "share": 100 * share_points / np.where(total_points > 0, total_points, np.nan),
        "error": np.asarray(projection["error"]) * factor,
        "shared_error": np.asarray(projection["shared_error"]) * factor,
    }


def _pool_effects(weights: AnyFloatArray, effects: AnyFloatArray) -> AnyFloatArray:
    """Return each row's weighted mean effect, times a combined weight that stays below 1.

    So the news between a match's two halves does not inherit the same viewers twice.
    """
    combined_weight = 1 - np.prod(1 - weights, axis=1)
    mean_effect = (weights * effects).sum(axis=1) / np.maximum(
        weights.sum(axis=1), _MIN_DENOMINATOR
    )
    return np.asarray(combined_weight * mean_effect)


def _get_intervals(table: Columns) -> tuple[AnyFloatArray, AnyFloatArray]:
    start = np.asarray(table["start"], "datetime64[m]").astype(np.int64).astype(float)
    return start, start + np.fmax(np.asarray(table["minutes"], float), 1)


def _get_prefixes(table: Columns) -> np.ndarray:
    return np.array([hash_title_prefix(title) for title in table["title"].tolist()], np.int64)
