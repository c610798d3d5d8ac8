"""Duration-weighted means over groups of aired programmes."""

from itertools import pairwise

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import ChannelRatings


class AiringGroups:
    """Airings grouped by an integer key. Results have one value per key, in ascending order."""

    def __init__(
        self,
        ratings: ChannelRatings,
        positions: IntArray,
        keys: IntArray,
        minutes: FloatArray | None = None,
    ) -> None:
        """`positions` is ascending. `minutes` replaces the airings' lengths as their weights."""
        self.ratings, self.positions = ratings, positions
        self.keys, self.group_indices = np.unique(keys, return_inverse=True)
        self.minutes = ratings.minutes[positions] if minutes is None else minutes

    def sum_values(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.group_indices, values, len(self.keys)).astype(float)

    def compute_ratios(self, numerators: FloatArray, denominators: FloatArray) -> FloatArray:
        """Return the ratio of weighted sums, over the airings for which both values are known."""
        is_known = ~np.isnan(numerators + denominators)
        numerator, denominator = (
            self.sum_values(np.where(is_known, values * self.minutes, 0))
            for values in (numerators, denominators)
        )
        return divide(numerator, denominator)

    def compute_means(self, values: FloatArray) -> FloatArray:
        return self.compute_ratios(values, np.ones(len(values)))

    def count_days(self) -> IntArray:
        days = self.ratings.day_numbers[self.positions]
        pairs = pd.unique(days * len(self.keys) + self.group_indices)
        return np.bincount(pairs % max(len(self.keys), 1), minlength=len(self.keys))

    def find_bounds(self) -> tuple[IntArray, IntArray]:
        """Return the positions of each group's first and last airing."""
        first, last = np.full(len(self.keys), len(self.ratings.starts)), np.full(len(self.keys), 0)
        np.minimum.at(first, self.group_indices, self.positions)
        np.maximum.at(last, self.group_indices, self.positions)
        return first, last

    def split_positions(self) -> list[IntArray]:
        """Return each group's positions, in ascending order."""
        ordered = self.positions[np.argsort(self.group_indices, kind="stable")]
        bounds = np.append(0, np.bincount(self.group_indices).cumsum()).tolist()
        return [ordered[low:high] for low, high in pairwise(bounds)]

    def summarise_airings(self) -> pd.DataFrame:
        """Return a row per group. `title` is that of its last airing.

        The other columns are `first_day`, `last_day`, `airing_count`, `hours`, `rating`, `share`
        and `index`.
        """
        ratings, positions = self.ratings, self.positions
        values = ratings.ratings[positions]
        first, last = self.find_bounds()
        slot_averages = ratings.get_slot_averages(
            ratings.starts[positions], ratings.ends[positions]
        )
        total_viewing = divide(100 * values, ratings.shares[positions])
        return pd.DataFrame(
            {
                "title": ratings.get_titles(last),
                "first_day": ratings.day_numbers[first].astype("datetime64[D]"),
                "last_day": ratings.day_numbers[last].astype("datetime64[D]"),
                "airing_count": np.bincount(self.group_indices, minlength=len(self.keys)),
                "hours": self.sum_values(self.minutes) / 60,
                "rating": self.compute_means(values),
                "share": 100 * self.compute_ratios(values, total_viewing),
                "index": 100 * self.compute_ratios(values, slot_averages),
            }
        )


def group_by_title(
    ratings: ChannelRatings, positions: IntArray, minutes: FloatArray | None = None
) -> AiringGroups:
    return AiringGroups(ratings, positions, ratings.title_codes[positions], minutes)


def group_together(ratings: ChannelRatings, positions: IntArray) -> AiringGroups:
    return AiringGroups(ratings, positions, np.zeros_like(positions))
