"""The season program's columns: each puts one offer in consecutive slots of one track."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, FloatArray, IntArray
from daypart.core.job import JobContext
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.season.offers import ENDLESS_EPISODES
from daypart.core.planning.season.slot_fit import SlotFit
from daypart.core.planning.season.slot_ratings import predict_slot_ratings
from daypart.core.planning.season.tracks import Track
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.plan import Airing


@dataclass(frozen=True, eq=False)
class TrackForecast:
    """The offers' projections in all tracks' airings. Arrays are by airing, then by offer."""

    fit: SlotFit
    tracks: Sequence[Track]
    airings: Sequence[Airing]
    fits: BoolArray
    ratings: NDArray[np.float32]
    errors: NDArray[np.float32]
    weights: FloatArray
    """The objective value of one unit of rating. It is 0 beyond the horizon."""

    @cached_property
    def airing_offsets(self) -> IntArray:
        """Track n has the airings from `airing_offsets[n]` to `airing_offsets[n + 1]`."""
        return np.cumsum([0, *(len(track.airings) for track in self.tracks)])

    @cached_property
    def node_offsets(self) -> IntArray:
        """A node is a slot inside the horizon. Track n has those from `node_offsets[n]`."""
        return np.cumsum([0, *(track.planned_count for track in self.tracks)])

    @cached_property
    def days(self) -> IntArray:
        return np.array([self.fit.season.get_day_index(a) for a in self.airings], np.int64)

    def get_rows(self, track_index: int) -> slice:
        return slice(*self.airing_offsets[track_index : track_index + 2])


@dataclass(frozen=True, eq=False)
class Placements:
    """The legal placements in one track. Each takes the slots from `first` up to `end`."""

    offer: IntArray
    first: IntArray
    end: IntArray


def forecast_tracks(
    fit: SlotFit, tracks: Sequence[Track], estimator: RatingEstimator, job: JobContext
) -> TrackForecast:
    season = fit.season
    airings = [airing for track in tracks for airing in track.airings]
    fits = fit.build_masks(tracks)
    ratings, errors = predict_slot_ratings(fit.offers, airings, fits, estimator, job)
    weights = compute_airing_weights(airings, estimator)
    weights *= np.array([airing.start < season.span[1] for airing in airings])
    forecast = TrackForecast(fit, tracks, airings, fits, ratings, errors, weights)
    for index, offer in enumerate(fit.offers):
        if offer.is_rerun and offer.air_days:
            gaps = np.abs(forecast.days - (offer.air_days[-1] - season.first_day).days)
            ratings[:, index] *= season.repeat_decay.compute_recovery(gaps)
    return forecast


def compute_airing_weights(airings: Sequence[Airing], estimator: RatingEstimator) -> FloatArray:
    starts = np.array([(a.start - estimator.problem.span[0]) // MINUTE for a in airings], np.int64)
    minutes = np.array([airing.minutes for airing in airings], np.int64)
    return estimator.compute_weights(starts, starts + minutes)


def sum_by_slot(track: Track, per_airing: np.ndarray) -> FloatArray:
    """Return the cumulative sums of `per_airing` over the slots of `track`, repeats included.

    Row `end` minus row `first` is the total of a placement.
    """
    slot_count = len(track.slots)
    sums = np.zeros((slot_count + 1, *per_airing.shape[1:]))
    sums[1:] = per_airing[:slot_count]
    np.add.at(sums, track.sources[slot_count:] + 1, per_airing[slot_count:])
    return sums.cumsum(axis=0)


def list_placements(forecast: TrackForecast, track_index: int) -> Placements:
    """Return every start of every offer from which it can air legally to its end."""
    fit, track = forecast.fit, forecast.tracks[track_index]
    rows = forecast.get_rows(track_index)
    fits, slot_count = forecast.fits[rows], len(track.slots)
    first, offer = np.nonzero(fits[: track.planned_count])
    end = first + 1
    if not len(series := np.flatnonzero(fit.is_series[offer])):
        return Placements(offer, first, end)
    capacities = np.cumsum([0, *(slot.episodes_per_slot for slot in track.slots)])
    series_offers, series_end = offer[series], first[series]
    overflow = np.zeros(len(series), np.int64)
    # A slot never holds episodes of two seasons.
    for lengths in fit.season_lengths.T:
        target = capacities[series_end] + lengths[series_offers]
        overflow += np.maximum(target - capacities[-1], 0)
        series_end = np.searchsorted(capacities, target).clip(max=slot_count)
    end[series] = series_end
    misfits = sum_by_slot(track, ~fits)
    is_legal = misfits[end, offer] == misfits[first, offer]
    finale_days = forecast.days[rows][slot_count - 1] + np.where(
        overflow < ENDLESS_EPISODES / 2, np.ceil(overflow * get_days_per_episode(track)), 0
    )
    # A series may outlast its track only if the track is cut short by the end of the plan.
    last_days = forecast.days[rows][max(slot_count - 2, 0) : slot_count]
    days_to_plan_end = (fit.season.plan.last_day - fit.season.first_day).days - last_days[-1]
    is_continued = bool(track.run) or days_to_plan_end < max(7, last_days[-1] - last_days[0])
    is_legal[series] &= (overflow == 0) | (
        is_continued & (finale_days <= fit.last_days[series_offers])
    )
    return Placements(offer[is_legal], first[is_legal], end[is_legal])


def get_days_per_episode(track: Track) -> float:
    """Return the pace of `track`, from its last seven days."""
    last_week_start = track.slots[-1].start - timedelta(7)
    return 7 / sum(slot.episodes_per_slot for slot in track.slots if slot.start > last_week_start)
