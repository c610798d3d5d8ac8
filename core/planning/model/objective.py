"""Objective coefficients: each candidate's rating or profit, less a risk term, plus lead-in
effects.

Lead-in couples adjacent programmes, so it is linearised about the current week: a candidate gets
its slot's current lead-in factor, and is credited with its effect on the following programme.
"""

from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.job import JobContext
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.rating_estimator import RatingEstimator, build_rating_lookup
from daypart.core.planning.model.week_structure import HORIZON_MINUTES

RISK_AVERSION = 0.8
"""Standard errors subtracted from a rating.

The error combines the candidate's and the displaced title's.
"""
_CHUNK_SIZE = 500_000
_DEFAULT_PROGRAMME_MINUTES = 60
_MIN_RATING = 1e-9


@dataclass(frozen=True, eq=False)
class _CurrentWeek:
    """Per-minute forecast of the current week. Open time has the mean candidate rating."""

    independent_rating: FloatArray
    lead_in_factor: FloatArray
    """The rating in the schedule divided by `independent_rating`."""
    standard_error: FloatArray
    end: IntArray


def compute_candidate_values(
    candidates: CandidateSet, estimator: RatingEstimator, job: JobContext
) -> FloatArray:
    """Return the objective value of each candidate. A gap has the value 0."""
    problem, patterns = candidates.problem, candidates.patterns
    values = np.zeros(len(candidates.pattern))
    airings = [airing for airing in problem.airings if airing.title]
    schedule_ratings = estimator.predict_in_schedule(airings)
    independent_ratings, standard_errors = estimator.predict_independently(airings)
    starts = np.array([problem.to_week_minute(airing.start) for airing in airings], np.int64)
    ends = starts + np.array([airing.minutes for airing in airings], np.int64)
    ids = (airing.id for airing in airings)
    value_by_id = dict(
        zip(ids, (schedule_ratings * estimator.compute_weights(starts, ends)).tolist(), strict=True)
    )
    for block_index, block in enumerate(candidates.blocks[: candidates.keep_count]):
        values[block_index] = sum(value_by_id[airing.id] for airing in block.airings)
        values[block_index] -= estimator.maximises_profit * problem.ledger.compute_cost(
            block.airings
        )
    if len(values) == candidates.first_placement:
        return values

    look_up_ratings, mean_ratings = build_rating_lookup(candidates, estimator, job)
    current = _CurrentWeek(
        mean_ratings,
        np.ones(HORIZON_MINUTES + 1),
        np.zeros(HORIZON_MINUTES + 1),
        np.arange(HORIZON_MINUTES + 1),
    )
    current.end[:] += _DEFAULT_PROGRAMME_MINUTES
    for row, airing in enumerate(airings):
        minutes = slice(starts[row], candidates.structure.occupied_until[airing.id])
        current.independent_rating[minutes] = independent_ratings[row]
        current.end[minutes] = ends[row]
        current.lead_in_factor[minutes] = np.clip(
            schedule_ratings[row] / max(independent_ratings[row], _MIN_RATING), 0.5, 2
        )
        current.standard_error[minutes] = (
            standard_errors[row] * candidates.structure.filled[starts[row]]
        )
    middle, until = (patterns.start + patterns.until) // 2, patterns.until
    # A slot that runs on into unmeasured time earns nothing there. Its value is also scaled by its
    # measured share, so that a long title is not spent on a short slot that others could fill.
    measured_ends = np.minimum(patterns.start + patterns.minutes, until)
    weight = estimator.compute_weights(patterns.start, measured_ends)
    weight *= (measured_ends - patterns.start) / patterns.minutes
    weight *= current.lead_in_factor[patterns.start]
    # A slot that ends inside a current programme is assumed to lead into one of its own length.
    ends_mid_programme = current.end[until] == current.end[until - 1]
    follower_end = np.where(
        ends_mid_programme,
        np.minimum(current.end[until], until + patterns.minutes),
        current.end[until],
    )
    has_follower = candidates.structure.plannable | candidates.structure.filled
    lead_out_weight = (
        estimator.lead_in
        * current.independent_rating[until]
        * np.append(has_follower, False)[until]
    )
    lead_out_weight *= current.lead_in_factor[until] * estimator.compute_weights(
        until, np.maximum(follower_end, until)
    )
    current_lead_in = np.maximum(current.independent_rating[until - 1], _MIN_RATING)
    displaced_error = current.standard_error[middle]
    costs = estimator.maximises_profit * candidates.availability.licences.costs

    for offset in range(candidates.first_placement, len(values), _CHUNK_SIZE):
        job.raise_if_cancelled()
        subject = candidates.subject[offset : offset + _CHUNK_SIZE]
        pattern = candidates.pattern[offset : offset + _CHUNK_SIZE]
        candidate, slot = patterns.expand_slots(pattern)
        rating, standard_error = look_up_ratings(subject[candidate], slot)
        slot_values = (
            rating - RISK_AVERSION * np.hypot(standard_error, displaced_error[slot])
        ) * weight[slot]
        slot_values += lead_out_weight[slot] * np.log(
            np.clip(rating / current_lead_in[slot], 0.2, 5)
        )
        values[offset : offset + _CHUNK_SIZE] = np.bincount(candidate, slot_values)
        values[offset : offset + _CHUNK_SIZE] -= (
            costs[candidates.title_rows[subject]] * patterns.slot_counts[pattern]
        )
    return values
