"""A stand-in for `Forecaster` in a `WeekForecast`."""

import pandas as pd

from daypart.core.forecast.forecaster import ScheduleForecast


class FixedForecaster:
    """Projects `compute_ratings(table)`, and no other column."""

    def __init__(self, compute_ratings):
        self._compute_ratings = compute_ratings

    def forecast_schedule(self, columns, *_):
        ratings = self._compute_ratings(pd.DataFrame(columns)).to_numpy(float)
        return ScheduleForecast(self, {"projected": ratings}, dict, None, None)
