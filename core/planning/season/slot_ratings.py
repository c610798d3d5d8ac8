"""Projected ratings of every offer in every slot, without a forecast for each pair.

Above `_MAX_EXACT_PAIRS`, similar slots form a class. Each offer is predicted in one slot of a
class, and the median offer of each genre in all of them. Their product gives the rest.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.job import JobContext
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.season.offers import Offer
from daypart.core.schedule.plan import Airing

_MAX_EXACT_PAIRS = 10_000
_BATCH_SIZE = 16_000
_CLASS_MINUTES = 120
_MAX_GENRES = 8
_MIN_RATING = 1e-9
_FLOOR_SHARE, _MAX_PROFILE = 0.02, 3.0


def predict_slot_ratings(
    offers: Sequence[Offer],
    slots: Sequence[Airing],
    fits: BoolArray,
    estimator: RatingEstimator,
    job: JobContext,
) -> NDArray[np.float32]:
    """Return ratings and standard errors by (2, slot, offer), wherever `fits` is True."""
    ratings = np.zeros((2, *fits.shape), np.float32)
    if not fits.any():
        return ratings
    templates = estimator.build_table([_create_template(offer, slots[0]) for offer in offers])
    starts = np.array([slot.start for slot in slots], "datetime64[s]")
    minutes = np.array([slot.minutes for slot in slots], float)
    is_repeat = np.array([slot.lag is not None for slot in slots])

    def predict_pairs(slot_indices: IntArray, offer_indices: IntArray) -> None:
        for offset in range(0, len(slot_indices), _BATCH_SIZE):
            job.raise_if_cancelled()
            rows, columns = (
                a[offset : offset + _BATCH_SIZE] for a in (slot_indices, offer_indices)
            )
            table = templates.take(columns).reset_index(drop=True)
            premiere = np.where(is_repeat[rows], 0.0, table["premiere"])
            ratings[:, rows, columns] = estimator.predict_rows(
                table.assign(start=starts[rows], minutes=minutes[rows], premiere=premiere)
            )

    if fits.sum() <= _MAX_EXACT_PAIRS:
        predict_pairs(*np.nonzero(fits))
        return ratings
    classes = [
        (rows, rows[len(rows) // 2], np.flatnonzero(fits[rows].any(axis=0)))
        for rows in _group_similar_slots(slots, estimator)
    ]
    predict_pairs(
        np.concatenate([np.full(len(columns), middle) for _, middle, columns in classes]),
        np.concatenate([columns for _, _, columns in classes]),
    )
    genres = pd.Series([offer.title.genre for offer in offers])
    genre_codes = genres.value_counts().index[:_MAX_GENRES].get_indexer(pd.Index(genres))
    groups = []
    for rows, middle, columns in classes:
        for code in np.unique(genre_codes[columns]):
            members = columns[genre_codes[columns] == code]
            reference = members[np.argsort(ratings[0, middle, members])[len(members) // 2]]
            groups.append((rows, middle, members, reference))
    predict_pairs(
        np.concatenate([rows for rows, *_ in groups]),
        np.concatenate([np.full(len(rows), reference) for rows, _, _, reference in groups]),
    )
    for rows, middle, members, reference in groups:
        # The floor keeps the ratio finite where the reference is projected at about 0.
        floor = _FLOOR_SHARE * ratings[0, middle, members].mean() + _MIN_RATING
        profile = (ratings[0, rows, reference] + floor) / (ratings[0, middle, reference] + floor)
        profile = profile.clip(max=_MAX_PROFILE)
        for values in ratings:
            values[rows[:, None], members] = np.outer(profile, values[middle, members])
    return ratings


def _create_template(offer: Offer, slot: Airing) -> Airing:
    # A mid-series episode, since a launch or finale rates higher than the rest of the run.
    start = offer.start
    return Airing(
        slot.start,
        slot.minutes,
        offer.title.name,
        start.episode + min(offer.season_lengths[0] // 2, 5) if start else None,
        False if offer.is_rerun else None,
        season=start.season if start else None,
    )


def _group_similar_slots(slots: Sequence[Airing], estimator: RatingEstimator) -> list[IntArray]:
    clock = estimator.problem.channel.clock
    groups = defaultdict(list)
    for index, slot in enumerate(slots):
        is_weekend = clock.is_weekend(clock.get_broadcast_day(slot.start))
        time_band = clock.get_broadcast_minute(slot.start) // _CLASS_MINUTES
        groups[is_weekend, time_band, slot.minutes // 45, slot.lag is None].append(index)
    return [np.array(indices) for indices in groups.values()]
