"""Tuning targets: the history pooled by genre, day and half-hour.

Pooling does not change a least-squares fit, and makes its run time almost independent of the row
count.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.errors import DaypartError
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.genre_mapping import GenreMapping, build_genre_mapping
from daypart.core.fuzzy.inference_query import (
    SLOT_MINUTES,
    SLOTS_PER_DAY,
    SLOTS_PER_WEEK,
    InferenceQuery,
    get_midpoint_minutes,
    get_model_day_numbers,
    get_slot_hours,
    get_slot_indices,
)
from daypart.core.fuzzy.observed_demand import ObservedDemand
from daypart.core.fuzzy.parameter_layout import (
    BREAK_FACTOR,
    CONTROL,
    DEMAND,
    KNOT_COUNT,
    MAX_RATING,
    MAX_SCORE,
    RATING,
)
from daypart.core.fuzzy.title_scores import ScoreHistory, TitleScores, fit_title_scores
from daypart.core.fuzzy.tuning.demand_measurement import measure_demand
from daypart.core.fuzzy.tuning.pseudo_observations import (
    ObservationArrays,
    PseudoObservationGenerator,
)
from daypart.core.fuzzy.tuning.slot_sampling import (
    compute_recency_weights,
    expand_to_slots,
    get_week_slots,
)
from daypart.core.history.break_factors import compute_break_factors
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.schedule.clock import BroadcastClock

LOSS_WEIGHTS = {RATING: 1.0, DEMAND: 0.5, BREAK_FACTOR: 0.5, CONTROL: 0.1}
"""Each quantity's weight in the loss. Its error is normalised by its own variance."""
_MIN_STANDARD_DEVIATION = {RATING: 1.0, DEMAND: 0.5, BREAK_FACTOR: 0.02, CONTROL: 0.5}

_COMPETITOR_WEIGHT = 0.3
"""The weight of competitors' break-factors, which cover hours that the channel's data lack."""
_MIN_OBSERVATIONS = 20
"""A quantity with fewer observations is treated as not measured."""


@dataclass(frozen=True, eq=False)
class TuningObservations:
    genre_mapping: GenreMapping
    scores: TitleScores
    unit: float
    """The rating, in the channel's unit, of one point on the model's scale of 0 to 20."""
    query: InferenceQuery
    """Sorted by genre."""
    target: FloatArray
    weight: FloatArray
    counts: dict[int, int]
    """The observation count of each measured quantity."""
    airing_cells: IntArray
    """The flattened (genre, day, slot) index of each of the channel's airings."""
    last_scores: FloatArray
    """The score last aired in each slot of the week, or NaN."""
    aired_mask: bytes
    """Indexed by genre, day and slot: 1 where any channel aired that genre."""
    observed_demand: ObservedDemand


def collect_observations(
    dataset: ChannelDataset, expert_settings: ExpertSettings
) -> TuningObservations:
    clock = dataset.channel.clock
    genre_mapping, genre = build_genre_mapping(dataset, expert_settings)
    is_rated = dataset.history["rating"].notna().to_numpy()
    history, genre = dataset.history[is_rated], genre[is_rated]
    is_own_channel = (history["channel"] == dataset.channel.name).to_numpy()
    own_airings = history[is_own_channel]
    if own_airings.empty:
        raise DaypartError(f"There are no ratings of {dataset.channel.name or 'the channel'} yet.")

    score_history = fit_title_scores(own_airings, clock, dataset.catalogue)
    starts, rating = history["start"].to_numpy(), own_airings["rating"].to_numpy()
    slot = get_slot_indices(clock, get_midpoint_minutes(clock, starts, history["minutes"]))
    cells = (
        genre * SLOTS_PER_WEEK + (get_model_day_numbers(clock, starts) - 1) * SLOTS_PER_DAY + slot
    )
    cell, weeks = cells[is_own_channel], clock.get_week_starts(starts).astype(np.int64) // 7
    recency = compute_recency_weights(score_history.week.max() - score_history.week)
    level = rating / score_history.seasonal_factor
    # The defuzzified rating never reaches the highest centre, so add 20% to the scale.
    unit = 1.2 * float(np.quantile(level, 0.995) or level.max() or 1) / MAX_RATING

    factor = compute_break_factors(dataset, history)
    has_factor = np.isfinite(factor)
    if has_factor[is_own_channel].sum() < _MIN_OBSERVATIONS:
        has_factor[:] = False
    # A ratio of small audiences is mostly noise.
    factor_weights = compute_recency_weights(weeks.max() - weeks) * np.sqrt(
        history["rating"].to_numpy() / unit + 0.1
    )
    factor_weights *= np.where(is_own_channel, 1, _COMPETITOR_WEIGHT)
    successful_rows, previous_scores, score_changes = _find_successful_changes(
        own_airings, clock, score_history
    )
    rounded_scores = previous_scores.round()
    demand, observed_demand = measure_demand(history, genre, genre_mapping, dataset.channel)
    observations = {
        DEMAND: demand,
        CONTROL: (cell[successful_rows], rounded_scores, score_changes, recency[successful_rows]),
        BREAK_FACTOR: (
            cells[has_factor],
            0 * factor[has_factor],
            factor[has_factor].clip(0, 2),
            factor_weights[has_factor],
        ),
        RATING: (cell, score_history.prior_score, level / unit, recency),
    }
    aired_mask = (
        np.bincount(observations[DEMAND][0], minlength=len(genre_mapping.names) * SLOTS_PER_WEEK)
        > 0
    )
    observations = {
        quantity: rows
        for quantity, rows in observations.items()
        if len(rows[0]) >= _MIN_OBSERVATIONS or quantity == RATING
    }
    counts = {quantity: len(rows[0]) for quantity, rows in observations.items()}
    if DEMAND in observations:
        generator = PseudoObservationGenerator(len(genre_mapping.names), 7 - len(clock.weekend))
        observations[DEMAND] = generator.impute_demand(observations[DEMAND])
        if BREAK_FACTOR in observations:
            observations[BREAK_FACTOR] = generator.impute_break_factors(
                observations[BREAK_FACTOR], observations[DEMAND]
            )
    return TuningObservations(
        genre_mapping,
        score_history.scores,
        unit,
        *_pool_observations(observations, clock),
        counts,
        cell,
        _find_last_scores(own_airings, clock, score_history.scores),
        aired_mask.tobytes(),
        observed_demand,
    )


def _pool_observations(
    observations: dict[int, ObservationArrays], clock: BroadcastClock
) -> tuple[InferenceQuery, FloatArray, FloatArray]:
    keys, scores, targets, weights = [], [], [], []
    for quantity, (cell, score, value, weight) in observations.items():
        knot = (score * (KNOT_COUNT - 1) / MAX_SCORE).round().astype(np.int64)
        key, group_indices = np.unique(
            (cell * 5 + quantity) * KNOT_COUNT + knot, return_inverse=True
        )
        total_weight = np.bincount(group_indices, weight)
        target = np.bincount(group_indices, weight * value) / total_weight
        target_variance = np.average(
            (target - np.average(target, weights=total_weight)) ** 2, weights=total_weight
        )
        variance = max(float(target_variance), _MIN_STANDARD_DEVIATION[quantity] ** 2)
        keys.append(key)
        scores.append(np.bincount(group_indices, weight * score) / total_weight)
        targets.append(target)
        weights.append(LOSS_WEIGHTS[quantity] * total_weight / total_weight.sum() / variance)
    order = np.argsort(np.concatenate(keys))
    key, score = np.concatenate(keys)[order], np.concatenate(scores)[order]
    cells, offsets = np.unique(key // (5 * KNOT_COUNT), return_index=True)
    query = InferenceQuery(
        cells // SLOTS_PER_WEEK,
        get_slot_hours(clock)[cells % SLOTS_PER_DAY],
        cells % SLOTS_PER_WEEK // SLOTS_PER_DAY + 1.0,
        np.r_[offsets, len(key)],
        (key // KNOT_COUNT % 5).astype(np.int8),
        score.clip(0, MAX_SCORE),
    )
    return query, np.concatenate(targets)[order], np.concatenate(weights)[order]


def _find_successful_changes(
    own_airings: pd.DataFrame, clock: BroadcastClock, score_history: ScoreHistory
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return the airings rated at or above their slot's baseline, the slot's score a week earlier,
    and the change in score.
    """
    starts = own_airings["start"].to_numpy()
    lengths = (np.nan_to_num(own_airings["minutes"].to_numpy(), nan=SLOT_MINUTES) * 60).astype(
        "timedelta64[s]"
    )
    week_before = starts + lengths // 2 - np.timedelta64(7, "D")
    previous_rows = np.searchsorted(starts, week_before, side="right") - 1
    has_previous = (previous_rows >= 0) & (week_before < (starts + lengths)[previous_rows])
    successful_rows = np.flatnonzero(
        has_previous & (own_airings["rating"].to_numpy() >= score_history.baseline_rating)
    )
    previous_scores = score_history.prior_score[previous_rows[successful_rows]]
    titles = pd.factorize(own_airings["title"])[0]
    same_title = titles[successful_rows] == titles[previous_rows[successful_rows]]
    return (
        successful_rows,
        previous_scores,
        np.where(same_title, 0.0, score_history.prior_score[successful_rows] - previous_scores),
    )


def _find_last_scores(
    own_airings: pd.DataFrame, clock: BroadcastClock, scores: TitleScores
) -> FloatArray:
    recent = own_airings[own_airings["start"] >= own_airings["start"].max() - pd.Timedelta(weeks=4)]
    row, slot, minutes = expand_to_slots(recent, clock)
    # For each slot, take the airing with the longest overlap in the latest week that has one.
    order = np.lexsort((-minutes, -slot))
    week_slots, first_indices = np.unique(get_week_slots(slot, clock)[order], return_index=True)
    last_scores = np.full(SLOTS_PER_WEEK, np.nan)
    last_scores[week_slots] = scores.score_schedule(recent)[row[order[first_indices]]]
    return last_scores
