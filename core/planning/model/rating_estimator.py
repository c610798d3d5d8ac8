"""Estimates candidate ratings without running the forecast on millions of placements.

Above `_MAX_EXACT_PLACEMENTS`, one reference title per class (genre and length) is predicted for the
whole week. Every other title is predicted at a few times of day, and its ratio to the reference is
interpolated.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.job import JobContext
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.week_structure import HORIZON_MINUTES
from daypart.core.planning.problem import PlanningProblem, RatingModel
from daypart.core.planning.revenue import build_minute_prices, sum_daily_profile
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK
from daypart.core.schedule.plan import Airing

RatingLookup = Callable[[NDArray[np.int32], IntArray], tuple[FloatArray, FloatArray]]
"""Maps (subject indices, slot indices) to (ratings, standard errors)."""

_MAX_EXACT_PLACEMENTS = 25_000
"""Up to this many distinct placements are predicted individually."""
_BATCH_SIZE = 8_000
_CELL_MINUTES = 30
_MAX_TITLE_CLASSES = 16
_KNOT_MINUTES = np.array([120, 420, 690, 900, 1080])
"""Minutes into the broadcast day: morning, midday, early evening, prime time and night."""
_MIN_RATING = 1e-9


@dataclass(frozen=True)
class RatingEstimator:
    """Adapts a `RatingModel` to the objective. For profit, ratings include the break-factor."""

    problem: PlanningProblem
    rating_model: RatingModel

    @property
    def maximises_profit(self) -> bool:
        return self.problem.rules.objective == "profit"

    @property
    def lead_in(self) -> float:
        return self.rating_model.lead_in

    def build_table(self, airings: Sequence[Airing]) -> pd.DataFrame:
        return build_schedule_table(airings, self.problem.channel.name, self.problem.catalogue)

    def compute_weights(self, starts: IntArray, ends: IntArray) -> FloatArray:
        """Return the value of one unit of rating from week minutes `starts` to `ends`."""
        if not self.maximises_profit:
            return (ends - starts).astype(np.float64)
        day_start = self.problem.channel.clock.day_start
        return sum_daily_profile(
            build_minute_prices(self.problem.rules), starts + day_start, ends + day_start
        )

    def predict_retention(self, table: pd.DataFrame) -> FloatArray:
        return (
            self.rating_model.predict_break_factors(table)
            if self.maximises_profit
            else np.ones(len(table))
        )

    def predict_in_schedule(self, airings: Sequence[Airing]) -> FloatArray:
        if not airings:
            return np.zeros(0)
        table = self.build_table(airings)
        return np.nan_to_num(
            self.rating_model.predict_schedule(table) * self.predict_retention(table)
        )

    def predict_independently(self, airings: Sequence[Airing]) -> NDArray[np.float64]:
        """Return a (2, n) array of ratings and standard errors, with typical lead-ins."""
        return self.predict_rows(self.build_table(airings)) if airings else np.zeros((2, 0))

    def predict_rows(self, table: pd.DataFrame) -> NDArray[np.float64]:
        return np.nan_to_num(
            np.array(self.rating_model.predict_placements(table)) * self.predict_retention(table)
        )


def build_rating_lookup(
    candidates: CandidateSet, estimator: RatingEstimator, job: JobContext
) -> tuple[RatingLookup, FloatArray]:
    """Return a rating lookup for `candidates`, and the mean candidate rating for each minute."""
    patterns = candidates.patterns
    templates = estimator.build_table(_build_template_airings(candidates))
    week_start = np.datetime64(candidates.problem.span[0], "s")

    def predict_batches(
        subjects: NDArray[np.integer], starts: IntArray, minutes: IntArray
    ) -> NDArray[np.float64]:
        predictions = []
        for offset in range(0, len(subjects), _BATCH_SIZE):
            job.raise_if_cancelled()
            batch = slice(offset, offset + _BATCH_SIZE)
            table = templates.take(subjects[batch]).reset_index(drop=True)
            start_times = week_start + starts[batch].astype("timedelta64[m]")
            predictions.append(
                estimator.predict_rows(
                    table.assign(start=start_times, minutes=1.0 * minutes[batch])
                )
            )
        return np.concatenate(predictions, axis=1)

    subject = candidates.subject[candidates.first_placement :]
    pattern = candidates.pattern[candidates.first_placement :]
    if len(subject) > 2 * _MAX_EXACT_PLACEMENTS:
        return _build_interpolated_lookup(candidates, templates, predict_batches)
    slot_codes = patterns.start * HORIZON_MINUTES + patterns.minutes
    candidate, slot = patterns.expand_slots(pattern)
    keys = np.unique(subject[candidate].astype(np.int64) * HORIZON_MINUTES**2 + slot_codes[slot])
    if len(keys) > _MAX_EXACT_PLACEMENTS:
        return _build_interpolated_lookup(candidates, templates, predict_batches)
    starts, minutes = keys // HORIZON_MINUTES % HORIZON_MINUTES, keys % HORIZON_MINUTES
    predictions = predict_batches(keys // HORIZON_MINUTES**2, starts, minutes)

    def look_up_ratings(
        subjects: NDArray[np.int32], slots: IntArray
    ) -> tuple[FloatArray, FloatArray]:
        key_indices = np.searchsorted(
            keys, subjects.astype(np.int64) * HORIZON_MINUTES**2 + slot_codes[slots]
        )
        return predictions[0, key_indices], predictions[1, key_indices]

    midpoints, midpoint_indices = np.unique(starts + minutes // 2, return_inverse=True)
    means = np.bincount(midpoint_indices, predictions[0]) / np.bincount(midpoint_indices)
    return look_up_ratings, np.interp(np.arange(HORIZON_MINUTES + 1), midpoints, means)


def _build_template_airings(candidates: CandidateSet) -> list[Airing]:
    """Return one airing per subject, to be predicted at other start times."""
    availability, week_start = candidates.availability, candidates.problem.span[0]
    # Use a mid-series episode: a launch or finale rates higher than the episodes being bought.
    title_templates = [
        Airing(
            week_start,
            int(availability.slot_lengths[row, 0]),
            title.name,
            int(
                availability.start_positions[row].episode
                + min(availability.episodes_left[row] - 1, 2)
            )
            if availability.is_series[row]
            else None,
            False if availability.is_repeat[row] else None,
        )
        for row, title in enumerate(availability.titles)
    ]
    middle_airings = (block.airings[len(block.airings) // 2] for block in candidates.blocks)
    return [*(replace(airing, start=week_start) for airing in middle_airings), *title_templates]


def _build_interpolated_lookup(
    candidates: CandidateSet,
    templates: pd.DataFrame,
    predict_batches: Callable[[NDArray[np.integer], IntArray, IntArray], NDArray[np.float64]],
) -> tuple[RatingLookup, FloatArray]:
    clock = candidates.problem.channel.clock
    used_subjects = np.flatnonzero(
        np.bincount(candidates.subject[candidates.first_placement :], minlength=len(templates))
    )
    lengths = templates["minutes"].to_numpy(np.int64)
    class_labels = pd.Series(
        templates["genre"].to_numpy()[used_subjects]
        + np.where(lengths[used_subjects] > 75, "+", "")
    )
    common_labels = class_labels.value_counts().index[:_MAX_TITLE_CLASSES]
    title_classes = np.zeros(len(templates), np.int64)
    title_classes[used_subjects] = common_labels.get_indexer(pd.Index(class_labels)).clip(0)
    # The last subject of a class is an unscheduled title, so no slot of its own biases its profile.
    reference_subjects = np.array(
        [used_subjects[title_classes[used_subjects] == n][-1] for n in range(len(common_labels))]
    )

    def predict_at_midpoints(subjects: IntArray, midpoints: IntArray) -> NDArray[np.float64]:
        repeated_subjects = np.repeat(subjects, len(midpoints))
        midpoint = np.tile(midpoints, len(subjects))
        predictions = predict_batches(
            repeated_subjects,
            midpoint - np.minimum(lengths[repeated_subjects] // 2, midpoint % MINUTES_PER_DAY),
            lengths[repeated_subjects],
        )
        return predictions.reshape(2, len(subjects), len(midpoints))

    cells = np.arange(0, MINUTES_PER_WEEK, _CELL_MINUTES) + _CELL_MINUTES // 2
    profiles = np.maximum(predict_at_midpoints(reference_subjects, cells)[0], _MIN_RATING)
    weekend = np.array(
        [clock.is_weekend(day) for day in clock.get_week_days(candidates.problem.week)]
    )
    # The middle weekday and the middle weekend day.
    days = [
        matching_days[len(matching_days) // 2]
        for day_mask in (~weekend, weekend)
        if len(matching_days := np.flatnonzero(day_mask))
    ]
    knots = (MINUTES_PER_DAY * np.array(days)[:, None] + _KNOT_MINUTES + _CELL_MINUTES // 2).ravel()
    ratios = np.zeros((2, len(templates), len(knots)))
    ratios[:, used_subjects] = (
        predict_at_midpoints(used_subjects, knots)
        / profiles[title_classes[used_subjects]][:, knots // _CELL_MINUTES]
    )
    knot_weights = np.zeros((len(knots), len(cells)))
    for row, knot in enumerate(knots):
        share = np.interp(
            cells % MINUTES_PER_DAY,
            _KNOT_MINUTES + _CELL_MINUTES // 2,
            knot % MINUTES_PER_DAY == _KNOT_MINUTES + _CELL_MINUTES // 2,
        )
        knot_weights[row] = share * (
            weekend[cells // MINUTES_PER_DAY] == weekend[knot // MINUTES_PER_DAY]
        )
    rating, standard_error = (ratios @ knot_weights * profiles[title_classes]).reshape(2, -1)

    midpoint = candidates.patterns.start + candidates.patterns.minutes // 2
    lower_cells, cell_offsets = np.divmod(
        (midpoint - _CELL_MINUTES // 2).clip(0, MINUTES_PER_WEEK - _CELL_MINUTES - 1), _CELL_MINUTES
    )
    cell_fractions = cell_offsets / _CELL_MINUTES

    def look_up_ratings(
        subjects: NDArray[np.int32], slots: IntArray
    ) -> tuple[FloatArray, FloatArray]:
        cell = subjects * len(cells) + lower_cells[slots]
        lower_rating = rating.take(cell)
        return lower_rating + (rating.take(cell + 1) - lower_rating) * cell_fractions.take(
            slots
        ), standard_error.take(cell)

    mean_ratings = rating.reshape(len(templates), -1)[used_subjects].mean(axis=0)
    return look_up_ratings, np.interp(np.arange(HORIZON_MINUTES + 1), cells, mean_ratings)
