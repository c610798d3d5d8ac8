"""The days of one week that precede the plan, with what aired on them and how it rated."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from daypart.core.history.airings import table_to_airings
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_unaired_day
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import (
    ChannelRatings,
    Period,
    get_ratings_index,
    to_timeline_minutes,
)
from daypart.core.schedule.plan import Airing


class AiredFigures(NamedTuple):
    """The measures of one airing, or of several pooled by duration. Unknown values are NaN."""

    rating: float
    share: float
    slot_average: float
    slot_index: float
    overnight: float
    consolidated: float


@dataclass(frozen=True, eq=False)
class AiredWeek:
    """Each property is computed on first access."""

    project: Project
    week: date

    @cached_property
    def ratings(self) -> ChannelRatings:
        return get_ratings_index(self.project).get_channel(self.project.channel.name)

    @cached_property
    def days(self) -> list[date]:
        """The week's days that have aired. Empty if the channel has no ratings."""
        if self.week > self.project.plan.first_day:
            return []
        days = self.project.channel.clock.get_week_days(self.week)
        first_unaired_day = get_first_unaired_day(self.project)
        days = [day for day in days if day < first_unaired_day]
        return days if days and self.ratings.period else []

    @property
    def is_whole_week(self) -> bool:
        return len(self.days) == 7

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per element of `airings`, as from `ChannelRatings.get_airings`."""
        period = Period(self.week, self.week + timedelta(len(self.days) - 1))
        return self.ratings.get_period_airings(period)

    @cached_property
    def airings(self) -> tuple[Airing, ...]:
        """The airings that start on `days`. Their ids are negative, unlike a plan's."""
        if not self.days:
            return ()
        return tuple(
            replace(airing, id=-1 - position)
            for position, airing in zip(self.table.index, table_to_airings(self.table), strict=True)
        )

    def find_airings(self, airing_ids: Collection[int]) -> list[Airing]:
        return [airing for airing in self.airings if airing.id in airing_ids]

    def compute_figures(self, airings: Sequence[Airing]) -> AiredFigures:
        """Pool the measures of `airings`, which are elements of `self.airings`.

        Each measure uses only the airings for which it is known.
        """
        rows = self._measures[[self._row_indices[airing.id] for airing in airings]]
        minutes, ratings, shares, slot_averages, overnights, consolidated = rows.T
        viewing = ratings * minutes
        return AiredFigures(
            _divide_sums(viewing, minutes),
            # A zero rating implies no total viewing, but a single airing's share is still known.
            shares[0] if len(rows) == 1 else _divide_sums(viewing, divide(viewing, shares)),
            _divide_sums(slot_averages * minutes, minutes),
            100 * _divide_sums(viewing, slot_averages * minutes),
            _divide_sums(overnights * minutes, minutes),
            _divide_sums(consolidated * minutes, minutes),
        )

    def get_earlier_ratings(self, week_count: int) -> np.ndarray:
        """Return the mean rating over each airing's clock minutes, `week_count` weeks earlier."""
        starts = to_timeline_minutes(self.table["start"] - pd.Timedelta(weeks=week_count))
        return self.ratings.timeline.get_mean_rating(
            starts, starts + self.table["minutes"].to_numpy()
        )

    @cached_property
    def _row_indices(self) -> dict[int, int]:
        return {airing.id: index for index, airing in enumerate(self.airings)}

    @cached_property
    def _measures(self) -> np.ndarray:
        names = ["minutes", "rating", "share", "slot_average", "overnight", "consolidated"]
        return self.table[names].to_numpy(float)


def is_aired(airing_id: int) -> bool:
    """Return whether `airing_id` belongs to an `AiredWeek` rather than to a plan."""
    return airing_id < 0


def list_aired_weeks(project: Project) -> list[date]:
    """Return the start of each week from the channel's first rating to the start of the plan."""
    period = get_ratings_index(project).get_channel(project.channel.name).period
    if period is None:
        return []
    first_week = project.channel.clock.get_week_start(period.first_day)
    day_count = (get_first_unaired_day(project) - first_week).days
    return [first_week + timedelta(offset) for offset in range(0, day_count, 7)]


def _divide_sums(numerators: np.ndarray, denominators: np.ndarray) -> float:
    is_known = ~np.isnan(numerators + denominators)
    return float(divide(numerators[is_known].sum(), denominators[is_known].sum()))
