"""What a placement is worth besides its own rating: its lead-out, and the run that it uses up."""

from dataclasses import replace

import numpy as np

from daypart.core.array_types import BoolArray, FloatArray, IntArray
from daypart.core.planning.model.licence_availability import UNLIMITED
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.season.columns import TrackForecast, compute_airing_weights
from daypart.core.planning.season.slot_fit import SlotFit
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTE

_FUTURE_DISCOUNT = 0.5
"""The share of a lasting run's advantage over the marginal title that counts today."""
_REPLACEMENT_SHARE = 0.02
"""The share of an average slot's value that any lasting run keeps, so expiring ones go first."""
_FULL_VALUE_DAYS = 91
"""A run that lasts this long after the horizon keeps its whole later value."""
_EARLY_RERUN_COST = 0.4
"""The share of its value charged for an immediate rerun, so that rested stock is used first."""
_SECOND_RERUN_COST = 0.8
"""The share charged for a second rerun, within the horizon, of a title from the history."""


def compute_early_rerun_costs(
    fit: SlotFit, offers: IntArray, days: IntArray, is_repeat: BoolArray
) -> FloatArray:
    """Return the share of each placement's value that is charged for coming back early.

    A rerun with no limit on its runs is early until the channel's usual time between repeats has
    passed. A series' second pass within the horizon is always early.
    """
    season = fit.season
    last_days = np.array(
        [(o.air_days[-1] - season.first_day).days if o.air_days else -np.inf for o in fit.offers]
    )
    gaps = np.where(is_repeat, days / 2, np.abs(days - last_days[offers]))
    earliness = np.clip(1 - gaps / max(season.repeat_decay.usual_gap_days, 1), 0, 1)
    earliness *= fit.runs_left[offers] >= UNLIMITED / 2
    costs = _EARLY_RERUN_COST * np.where(is_repeat & fit.is_series[offers], 1, earliness)
    is_from_history = np.array([offer.title.source == "history" for offer in fit.offers])
    return np.where(is_repeat & is_from_history[offers], _SECOND_RERUN_COST, costs)


def compute_lead_out_weights(forecast: TrackForecast, estimator: RatingEstimator) -> FloatArray:
    """Return each airing's extra weight from the rating that the next programme inherits."""
    airings = forecast.airings
    followers = {a.start: a for a in (*forecast.fit.season.airings, *airings)}
    starts = np.array(sorted(followers), "datetime64[m]")
    ends = np.array([airing.end for airing in airings], "datetime64[m]")
    next_starts = starts[np.searchsorted(starts, ends).clip(max=len(starts) - 1)].tolist()
    next_airings = [
        followers[start]
        if airing.end <= start <= airing.end + MAX_JUNCTION_MINUTES * MINUTE
        else replace(airing, minutes=0)
        for airing, start in zip(airings, next_starts, strict=True)
    ]
    weights = compute_airing_weights(next_airings, estimator)
    return np.asarray(estimator.lead_in * weights * (forecast.weights > 0))


def compute_lasting_values(forecast: TrackForecast) -> FloatArray:
    """Return what one run of each offer would be worth after the horizon, per slot that it fills.

    A run that expires inside the horizon, or that is unlimited, loses nothing by being used. Others
    keep part of their advantage over the marginal title: the weakest that the horizon needs, or the
    median if that is better, since later stock is assumed to be typical.
    """
    fit, season = forecast.fit, forecast.fit.season
    fits = forecast.fits & (forecast.weights > 0)[:, None]
    ratings = forecast.ratings * fits
    mean_ratings = ratings.sum(axis=1) / fits.sum(axis=1).clip(1)
    slot_values = mean_ratings * forecast.weights
    # An offer's quality is its rating relative to the mean offer's in the same slots.
    qualities = ratings.sum(axis=0) / (mean_ratings @ fits).clip(1e-9)
    mean_slot_values = slot_values @ fits / fits.sum(axis=0).clip(1)
    is_first_run = np.array([airing.lag is None for airing in forecast.airings])
    advantages = np.zeros(len(fit.offers))
    for is_member in (fit.is_series, ~fit.is_series):
        if len(pool := np.flatnonzero(is_member & fits.any(axis=0))):
            pool = pool[np.argsort(-qualities[pool])]
            demand = (fits[:, pool].any(axis=1) & is_first_run).sum()
            needed_count = np.searchsorted(fit.season_lengths[pool].sum(axis=1).cumsum(), demand)
            marginal_quality = qualities[pool[min(needed_count, len(pool) // 2)]]
            advantages[pool] = np.maximum(qualities[pool] - marginal_quality, 0)
    days_left = fit.last_days - (season.last_day - season.first_day).days
    shares = np.clip(days_left / _FULL_VALUE_DAYS, 0, 1) * (fit.runs_left < UNLIMITED / 2)
    values = (_FUTURE_DISCOUNT * advantages + _REPLACEMENT_SHARE) * mean_slot_values
    return np.asarray(values * shares / fit.runs_left)
