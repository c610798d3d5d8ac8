"""Ratings by weekday and time of day: the heat map, a slot's weeks, and the slots' ranking."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray
from daypart.core.reports.airing_groups import group_by_title
from daypart.core.reports.daypart_shares import get_daypart_mask
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import YEAR_DAYS, ChannelRatings, Period
from daypart.core.reports.slot_model import get_slot_model
from daypart.core.reports.slots import WeeklySlot, find_regular_slots, find_slot_positions
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.rules import TimeWindow

HEAT_MAP_STEP_MINUTES = 60
_MIN_RANKED_MINUTES = 20
_MIN_JUNCTION_DAYS = 28


@dataclass(frozen=True, eq=False)
class HeatMap:
    """Arrays are shaped (hour of the broadcast day, weekday), and NaN where nothing is rated."""

    minutes: list[int]
    """The broadcast minute at which each row starts."""
    ratings: FloatArray
    shares: FloatArray


def build_heat_map(ratings: ChannelRatings, period: Period) -> HeatMap:
    minutes = ratings.clock.day_start + np.arange(0, MINUTES_PER_DAY, HEAT_MAP_STEP_MINUTES)
    means, shares = np.empty((2, len(minutes), 7))
    for weekday in range(7):
        midnights, _ = WeeklySlot((weekday,), 0, 0).get_intervals(period)
        starts = midnights[:, None] + minutes
        ends = starts + HEAT_MAP_STEP_MINUTES
        means[:, weekday] = ratings.timeline.get_mean_rating(starts, ends, 0)
        shares[:, weekday] = ratings.timeline.get_share(starts, ends, 0)
    return HeatMap(minutes.tolist(), means, shares)


def build_slot_series(ratings: ChannelRatings, slot: WeeklySlot, period: Period) -> pd.DataFrame:
    """Return `build_interval_series` for each occurrence of `slot` in `period`."""
    return build_interval_series(ratings, *slot.get_intervals(period), period)


def build_interval_series(
    ratings: ChannelRatings, starts: FloatArray, ends: FloatArray, period: Period
) -> pd.DataFrame:
    """Return `day`, `title`, `rating` and `level` for each interval, which lie in `period`."""
    return pd.DataFrame(
        {
            "day": ratings.clock.get_broadcast_days(starts.astype(np.int64)),
            "title": ratings.get_titles(ratings.timeline.find_positions((starts + ends) / 2)),
            "rating": ratings.timeline.get_mean_rating(starts, ends),
            "level": get_slot_model(ratings, period).get_interval_levels(starts, ends),
        }
    )


def list_weekday_slots(ratings: ChannelRatings, period: Period, weekday: int) -> list[WeeklySlot]:
    """Return the regular slots of `weekday`, from at least the four weeks that end `period`."""
    day_count = max(period.day_count, _MIN_JUNCTION_DAYS)
    return find_regular_slots(ratings, Period.from_last_day(period.last_day, day_count), weekday)


def rank_slots(ratings: ChannelRatings, period: Period, hours: TimeWindow) -> pd.DataFrame:
    """Return the regular slots in `hours`, weakest first by `index`.

    `index` is 100 times the slot's `rating` over `other_days`, the rating at the same time on the
    week's other days. The other columns are `slot`, `titles`, `share` and `last_year`, which is
    NaN unless the ratings go back that far.
    """
    timeline, rows = ratings.timeline, []
    for weekday in range(7):
        other_weekdays = tuple(other for other in range(7) if other != weekday)
        for slot in list_weekday_slots(ratings, period, weekday):
            is_in_hours = get_daypart_mask(hours, slot.minute, slot.minutes)
            if slot.minutes < _MIN_RANKED_MINUTES or not is_in_hours:
                continue
            intervals = slot.get_intervals(period)
            rating, other_days, last_year = (
                float(timeline.get_mean_rating(*compared, 0))
                for compared in (
                    intervals,
                    WeeklySlot(other_weekdays, slot.minute, slot.minutes).get_intervals(period),
                    slot.get_intervals(period.shift_days(-YEAR_DAYS)),
                )
            )
            groups = group_by_title(ratings, find_slot_positions(ratings, slot, period))
            codes = groups.keys[np.argsort(-groups.sum_values(groups.minutes), kind="stable")]
            titles = tuple(ratings.titles[code] for code in codes)
            share = float(timeline.get_share(*intervals, 0))
            index = float(divide(100 * rating, other_days))
            rows.append((slot, titles, rating, share, other_days, last_year, index))
    columns = ["slot", "titles", "rating", "share", "other_days", "last_year", "index"]
    table = pd.DataFrame(rows, columns=columns).dropna(subset="rating")
    if not len(ratings.day_numbers) or period.day_numbers[0] - YEAR_DAYS < ratings.day_numbers[0]:
        table = table.assign(last_year=np.nan)
    return table.sort_values("index", kind="stable", ignore_index=True)
