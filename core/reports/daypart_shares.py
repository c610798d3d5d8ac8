"""Rating, share and index by daypart."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray, FloatArray
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import MIN_PROGRAMME_MINUTES, ChannelRatings, Period
from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock
from daypart.core.schedule.rules import Daypart, TimeWindow

ALL_DAY = Daypart("All day")
_PRIME_TIME_MINUTE = 21 * 60


def find_prime_time(dayparts: Sequence[Daypart]) -> Daypart:
    """Return the daypart that contains 21:00, whatever the channel calls it."""
    matches = (part for part in dayparts if part.hours.contains_airing(_PRIME_TIME_MINUTE, 1))
    return next(matches, ALL_DAY)


def get_daypart_mask(
    hours: TimeWindow, minute: FloatArray | int, minutes: FloatArray | int
) -> BoolArray:
    """Return which of the intervals from `minute` have their midpoint in `hours`."""
    return np.asarray((minute + minutes / 2 - hours.start) % MINUTES_PER_DAY < hours.length)


def get_daypart_intervals(
    hours: TimeWindow, period: Period, clock: BroadcastClock
) -> tuple[FloatArray, FloatArray]:
    """Return starts and ends in timeline minutes, shaped (day, 2).

    The second interval is the part of `hours` that wraps to the start of the broadcast day.
    """
    start, day_end = clock.wrap_minute(hours.start), clock.day_start + MINUTES_PER_DAY
    end = start + hours.length
    midnights = period.day_numbers[:, None] * float(MINUTES_PER_DAY)
    return (
        midnights + np.array([start, clock.day_start]),
        midnights + np.array([min(end, day_end), clock.day_start + max(end - day_end, 0)]),
    )


def summarise_dayparts(
    channels: Sequence[ChannelRatings], dayparts: Sequence[Daypart], period: Period
) -> pd.DataFrame:
    """Return `channel`, `daypart`, `rating`, `share` and `index`, where ten minutes are rated.

    An airing counts in each daypart for its minutes there. `index` compares those same minutes
    with their slot average, so a partly rated day is compared like for like.
    """
    rows = []
    for ratings in channels:
        positions = ratings.find_period_positions(
            Period.from_last_day(period.last_day, period.day_count + 1)
        )
        airing_starts, airing_ends = ratings.starts[positions], ratings.ends[positions]
        for daypart in dayparts:
            starts, ends = map(
                np.ravel, get_daypart_intervals(daypart.hours, period, ratings.clock)
            )
            if ratings.timeline.sum_minutes(starts, ends).sum() < MIN_PROGRAMME_MINUTES:
                continue
            rating = ratings.timeline.get_mean_rating(starts, ends, 0)
            lows, highs = (
                np.maximum.outer(airing_starts, starts),
                np.minimum.outer(airing_ends, ends),
            )
            airing_indices, _ = pieces = np.nonzero(lows < highs)
            minutes = highs[pieces] - lows[pieces]
            expected = minutes * ratings.get_slot_averages(lows[pieces], highs[pieces])
            actual = minutes * ratings.ratings[positions[airing_indices]]
            index = divide(100 * actual[np.isfinite(expected)].sum(), np.nansum(expected))
            share = ratings.timeline.get_share(starts, ends, 0)
            rows.append((ratings.name, daypart.name, float(rating), float(share), float(index)))
    return pd.DataFrame(rows, columns=["channel", "daypart", "rating", "share", "index"])
