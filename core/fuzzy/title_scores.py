"""Title scores: a measure of a title's appeal that is independent of its slot.

A rating is modelled as slot × week × title × repeat. A title's *lift* is the ratio of its actual
ratings to those expected for its slots and weeks, weighted toward recent weeks. The catalogue score
sets only the prior lift. The score is the logarithm of the lift, scaled to 0 to 10.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyTable, FloatArray, IntArray
from daypart.core.fuzzy.inference_query import SLOTS_PER_DAY, get_midpoint_minutes, get_slot_indices
from daypart.core.fuzzy.parameter_layout import MAX_SCORE
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.text import format_count

_PRIOR_WEIGHT = 0.7
"""The weight of the prior lift, in average airings."""
_WEEKLY_DECAY = 0.45
"""The factor applied to a title's totals in each further week that it airs."""
_SMOOTHING_SLOTS = 1.0
"""The standard deviation of the slot smoothing.

Less would attribute a fixture's own appeal to its slot.
"""
_POINTS_PER_DEVIATION = 1.2


@dataclass(frozen=True)
class TitleScores:
    records: dict[str, tuple[float, float, int]] = field(default_factory=dict)
    """By title: the actual and expected rating totals, in average airings, and the airing count."""
    new_title_lift: float = 1.0
    """The lift of a title that has not aired."""
    mean_catalogue_score: float = 6.5
    catalogue_score_slope: float = 0.05
    """The change in the prior log lift per point of catalogue score."""
    repeat_factor: float = 1.0
    """The ratio of a title's lift in a repeat to its lift in a first run."""
    points_per_log_lift: float = 4.0

    def score_schedule(self, table: AnyTable) -> FloatArray:
        """Return the score of each row of a schedule `table`."""
        title_codes, titles = pd.factorize(table["title"])
        records = np.array([self.records.get(t, (0, 0, 0)) for t in titles.tolist()]).reshape(-1, 3)
        return self.compute_scores(
            records[title_codes, 0],
            records[title_codes, 1],
            np.asarray(table["score"]),
            np.asarray(table["premiere"]) == 0,
        )

    def score_titles(self, titles: Sequence[Title], *, repeat: bool = False) -> list[float]:
        """Return each title's score in a first run, or in a repeat if `repeat` is true."""
        records = np.array([self.records.get(t.name, (0, 0, 0)) for t in titles]).reshape(-1, 3)
        catalogue_score = np.array([title.score for title in titles], float)
        return list(
            self.compute_scores(
                records[:, 0], records[:, 1], catalogue_score, np.array(repeat)
            ).tolist()
        )

    def score_title(self, name: str, catalogue_score: float | None) -> tuple[float, str]:
        """Return a title's first-run score and a description of its source."""
        actual, expected, airing_count = self.records.get(name, (0.0, 0.0, 0))
        score = float(
            self.compute_scores(*np.array([[actual], [expected], [catalogue_score], [0]], float))[0]
        )
        if airing_count:
            return score, f"measured over {format_count(airing_count, 'airing')}"
        if catalogue_score is not None:
            return score, f"estimated from its catalogue score of {catalogue_score:g}"
        return score, "the usual score of a new title"

    def compute_scores(
        self,
        actual: FloatArray,
        expected: FloatArray,
        catalogue_score: FloatArray,
        repeat: np.ndarray,
    ) -> FloatArray:
        deviation = np.nan_to_num(catalogue_score - self.mean_catalogue_score)
        prior_lift = self.new_title_lift * np.exp(self.catalogue_score_slope * deviation)
        lift = (
            (actual + _PRIOR_WEIGHT * prior_lift)
            / (expected + _PRIOR_WEIGHT)
            * np.where(repeat, self.repeat_factor, 1)
        )
        return np.clip(MAX_SCORE / 2 + self.points_per_log_lift * np.log(lift), 0, MAX_SCORE)


@dataclass(frozen=True, eq=False)
class ScoreHistory:
    """Scores and baselines as parallel arrays, with one element per airing of the channel."""

    scores: TitleScores
    week: IntArray
    """The week index, from 0."""
    prior_score: FloatArray
    """The score as known before the airing's week, so that its rating does not leak into it."""
    seasonal_factor: FloatArray
    """The level of the airing's week relative to the latest weeks."""
    baseline_rating: FloatArray
    """The expected rating of an average title in the airing's slot and week."""


def fit_title_scores(
    own_airings: pd.DataFrame, clock: BroadcastClock, catalogue: Catalogue
) -> ScoreHistory:
    starts = own_airings["start"].to_numpy()
    week = (clock.get_week_starts(starts) - clock.get_week_starts(starts).min()).astype(
        np.int64
    ) // 7
    slot = get_slot_indices(clock, get_midpoint_minutes(clock, starts, own_airings["minutes"]))
    slot = slot + SLOTS_PER_DAY * clock.get_weekend_mask(starts)
    title, names = pd.factorize(own_airings["title"])
    repeat = own_airings["premiere"].to_numpy() == 0
    mean_rating = float(own_airings["rating"].mean()) or 1.0
    rating = own_airings["rating"].to_numpy() / mean_rating

    by_slot, by_week, repeat_factor = _fit_factors(rating, slot, week, title, repeat)
    baseline = by_slot * by_week
    expected = baseline * np.where(repeat, repeat_factor, 1)
    scores_by_title = [catalogue[name].score if name in catalogue else None for name in names]
    catalogue_score = np.array(scores_by_title, float)[title]
    catalogue_score = np.where(
        np.isnan(catalogue_score), own_airings["score"].to_numpy(), catalogue_score
    )

    actual, expected_total = np.zeros((2, len(names)))
    prior_records = np.zeros((2, len(own_airings)))
    for rows in np.split(np.argsort(week, kind="stable"), np.cumsum(np.bincount(week))[:-1]):
        aired_titles, group_indices = np.unique(title[rows], return_inverse=True)
        prior_records[:, rows] = actual[title[rows]], expected_total[title[rows]]
        actual[aired_titles] = _WEEKLY_DECAY * actual[aired_titles] + np.bincount(
            group_indices, rating[rows], len(aired_titles)
        )
        expected_total[aired_titles] = _WEEKLY_DECAY * expected_total[aired_titles] + np.bincount(
            group_indices, expected[rows], len(aired_titles)
        )

    is_new = prior_records[1] == 0
    lifts = np.log(
        (np.bincount(title, rating) + _PRIOR_WEIGHT)
        / (np.bincount(title, expected) + _PRIOR_WEIGHT)
    )
    deviation = float(np.sqrt(np.average(lifts[title] ** 2, weights=expected)))
    totals = zip(actual.tolist(), expected_total.tolist(), np.bincount(title).tolist(), strict=True)
    scores = TitleScores(
        dict(zip(names.tolist(), totals, strict=True)),
        float((rating[is_new].sum() + 20) / (expected[is_new].sum() + 20)),
        *_fit_catalogue_score_effect(catalogue_score, title, lifts),
        repeat_factor,
        _POINTS_PER_DEVIATION / max(deviation, 0.25),
    )
    # The first week has no history and may be the only week, so use leave-one-out totals within it.
    is_first_week = week == 0
    for record, values in zip(prior_records, (rating, expected), strict=True):
        others = (
            np.bincount(title[is_first_week], values[is_first_week])[title[is_first_week]]
            - values[is_first_week]
        )
        record[is_first_week] = others.clip(0)
    latest_level = np.average(by_week, weights=0.5 ** (week.max() - week))
    prior_scores = scores.compute_scores(
        prior_records[0], prior_records[1], catalogue_score, repeat
    )
    return ScoreHistory(scores, week, prior_scores, by_week / latest_level, baseline * mean_rating)


def _fit_factors(
    rating: FloatArray, slot: IntArray, week: IntArray, title: IntArray, repeat: np.ndarray
) -> tuple[FloatArray, FloatArray, float]:
    """Fit each row's slot and week factors, and the repeat factor, by alternating updates."""
    slot_distance = np.subtract.outer(np.arange(SLOTS_PER_DAY), np.arange(SLOTS_PER_DAY))
    smoothing_kernel = np.kron(
        [[1, 0.02], [0.02, 1]], np.exp(-0.5 * (slot_distance / _SMOOTHING_SLOTS) ** 2)
    )

    def fit_group_factor(
        group: IntArray, other_factors: FloatArray, prior_weight: float
    ) -> FloatArray:
        return (
            (np.bincount(group, rating) + prior_weight)
            / (np.bincount(group, other_factors) + prior_weight)
        )[group]

    by_slot = by_week = by_title = by_run = np.ones(len(rating))
    repeat_factor = 1.0
    for _ in range(4):
        actual = smoothing_kernel @ np.bincount(slot, rating, 2 * SLOTS_PER_DAY)
        expected_total = smoothing_kernel @ np.bincount(
            slot, by_week * by_title * by_run, 2 * SLOTS_PER_DAY
        )
        by_slot = ((actual + 0.1) / (expected_total + 0.1))[slot]
        by_week = fit_group_factor(week, by_slot * by_title * by_run, 20)
        by_title = fit_group_factor(title, by_slot * by_week * by_run, 5)
        first_run = (by_slot * by_week * by_title)[repeat].sum()
        repeat_factor = min(float((rating[repeat].sum() + 20) / (first_run + 20)), 1.0)
        by_run = np.where(repeat, repeat_factor, 1.0)
    return by_slot, by_week, repeat_factor


def _fit_catalogue_score_effect(
    catalogue_score: FloatArray, title: IntArray, lifts: FloatArray
) -> tuple[float, float]:
    """Return the mean catalogue score, and the non-negative slope of log lift on that score."""
    rated, rows = np.unique(title[~np.isnan(catalogue_score)], return_index=True)
    if not len(rated):
        return TitleScores.mean_catalogue_score, TitleScores.catalogue_score_slope
    scores = catalogue_score[~np.isnan(catalogue_score)][rows]
    deviation, prior_weight = scores - scores.mean(), 20
    slope = (deviation @ lifts[rated] + prior_weight * TitleScores.catalogue_score_slope) / (
        deviation @ deviation + prior_weight
    )
    return float(scores.mean()), max(float(slope), 0.0)
