"""A title's and a slot's recent ratings, for the inspector's small charts."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.reports.ratings_index import ChannelRatings, to_timeline_minutes
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK
from daypart.core.schedule.plan import Airing

MAX_BARS = 12
_SAME_HOUR_MINUTES = 60
_MIN_SAME_HOUR_AIRINGS = 3


@dataclass(frozen=True, eq=False)
class RecentRatings:
    """One element per bar, oldest first. A rating is NaN if nothing was measured."""

    heading: str
    starts: list[datetime]
    titles: list[str]
    ratings: FloatArray
    slot_averages: FloatArray


def build_title_ratings(
    ratings: ChannelRatings, title: str, airing: Airing | None = None
) -> RecentRatings | None:
    """Return the latest airings of `title` up to `airing`, or None if it has none.

    If enough of them start near the time of `airing`, the others are omitted: a night-time repeat
    says little about the premiere.
    """
    positions, heading = ratings.find_title_positions(title), "This title"
    if airing:
        offsets = _get_start_minute(airing) - ratings.starts[positions]
        distances = np.minimum(offsets % MINUTES_PER_DAY, -offsets % MINUTES_PER_DAY)
        is_earlier = offsets >= 0
        is_same_hour = is_earlier & (distances <= _SAME_HOUR_MINUTES)
        if _MIN_SAME_HOUR_AIRINGS <= is_same_hour.sum() < is_earlier.sum():
            positions, heading = positions[is_same_hour], f"This title around {airing.start:%H:%M}"
        else:
            positions = positions[is_earlier]
    if not len(positions):
        return None
    positions = positions[-MAX_BARS:]
    starts = ratings.starts[positions]
    return RecentRatings(
        heading,
        _to_datetimes(starts),
        [title] * len(positions),
        ratings.ratings[positions],
        ratings.get_slot_averages(starts, ratings.ends[positions]),
    )


def build_slot_ratings(ratings: ChannelRatings, airing: Airing) -> RecentRatings | None:
    """Return the rating over the clock minutes of `airing` in the latest weeks up to its own, or
    None if none of those weeks is rated then.
    """
    if not len(ratings.starts):
        return None
    start = _get_start_minute(airing)
    first_lag = max((start - ratings.ends.max()) // MINUTES_PER_WEEK + 1, 0)
    starts = start - MINUTES_PER_WEEK * (first_lag + np.arange(MAX_BARS)[::-1])
    ends = starts + airing.minutes
    means = ratings.timeline.get_mean_rating(starts, ends)
    if np.isnan(means).all():
        return None
    titles = ratings.rows["title"]
    return RecentRatings(
        f"{ratings.clock.get_broadcast_day(airing.start):%A}s at {airing.start:%H:%M}",
        _to_datetimes(starts),
        [
            titles.iloc[position] if position >= 0 else ""
            for position in ratings.timeline.find_positions((starts + ends) / 2).tolist()
        ],
        means,
        ratings.get_slot_averages(starts, ends),
    )


def _get_start_minute(airing: Airing) -> float:
    return float(to_timeline_minutes(np.datetime64(airing.start)))


def _to_datetimes(timeline_minutes: FloatArray) -> list[datetime]:
    return list(timeline_minutes.astype(np.int64).astype("datetime64[m]").tolist())
