"""The simulation's true expected ratings, for evaluating forecasts and plans.

Only tests and benchmarks import this module. The product's models train on the demo's history only.
"""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from daypart.core.array_types import FloatArray
from daypart.core.demo import audience_model
from daypart.core.demo.market import (
    SimulatedMarket,
    compute_film_fatigue,
    get_previous_starts,
    simulate_market,
)


class GroundTruth:
    """True expected values for schedule tables of the demo's own channel.

    An open slot or an unknown title has a NaN rating.
    """

    genres = audience_model.GENRES
    lead_in_elasticity = audience_model.LEAD_IN_ELASTICITY

    def __init__(self, market: SimulatedMarket) -> None:
        self._market = market
        self._last_starts = market.past_schedules[0].groupby("title")["start"].max()
        self.appeal_by_title = {
            name: programme.appeal for name, programme in market.programmes.items()
        }

    def compute_schedule_ratings(self, table: pd.DataFrame) -> FloatArray:
        """Return each row's expected rating, including the effects of lead-ins and film repeats in
        `table`.
        """
        order = np.argsort(table["start"].to_numpy(), kind="stable")
        grid = table.iloc[order].reset_index(drop=True)
        fatigue = compute_film_fatigue(
            grid, get_previous_starts(grid).fillna(self._get_last_history_starts(grid))
        )
        ratings = self._market.audience.compute_ratings(grid, 0, fatigue, with_lead_ins=True)
        return np.asarray(ratings[np.argsort(order)])

    def compute_placement_ratings(self, table: pd.DataFrame) -> FloatArray:
        """Return each row's expected rating as an independent placement with an average lead-in."""
        fatigue = compute_film_fatigue(table, self._get_last_history_starts(table))
        return self._market.audience.compute_ratings(table, 0, fatigue, with_lead_ins=False)

    def compute_mean_rating(self, table: pd.DataFrame) -> float:
        """Return the duration-weighted mean expected rating. Open slots count as 0."""
        return float(
            np.average(
                np.nan_to_num(self.compute_schedule_ratings(table)), weights=table["minutes"]
            )
        )

    def get_demand(self, times: ArrayLike) -> FloatArray:
        """Return the demand, from 0 to 10, with shape (times, genres)."""
        return audience_model.compute_demand(_to_column_vector(times), np.arange(len(self.genres)))

    def get_break_factor(self, times: ArrayLike) -> FloatArray:
        """Return the break-factor with shape (times, genres)."""
        return audience_model.compute_break_factor(
            _to_column_vector(times), np.arange(len(self.genres))
        )

    def _get_last_history_starts(self, table: pd.DataFrame) -> pd.Series[pd.Timestamp]:
        return self._last_starts.reindex(table["title"]).set_axis(table.index)


def build_ground_truth(
    seed: int = 0, *, weeks: int = 104, today: date | None = None
) -> GroundTruth:
    """Return the ground truth for `build_demo_project` called with the same arguments."""
    return GroundTruth(simulate_market(seed, weeks, today))


def _to_column_vector(times: ArrayLike) -> audience_model.DatetimeArray:
    return np.asarray(times, "datetime64[m]")[:, None]
