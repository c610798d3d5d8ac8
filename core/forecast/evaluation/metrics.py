"""The result of a backtest, and its metrics by model, week and hour."""

from dataclasses import dataclass

import msgspec
import numpy as np
import pandas as pd

from daypart.core.forecast.prediction_intervals import compute_mean_interval
from daypart.core.schedule.clock import BroadcastClock

BACKTEST_HORIZONS = (1, 4, 8)
"""The default forecast horizons of a backtest, in weeks."""
DEFAULT_TEST_WEEKS = 8
MAX_TEST_WEEKS = 52
DAYPART_MODEL = "Daypart"
SLOT_AVERAGE_MODEL = "4-week slot average"
_TIME_COLUMNS = ("start", "week")
_NON_MODEL_COLUMNS = (
    *_TIME_COLUMNS,
    "minutes",
    "title",
    "rating",
    "ahead",
    "low",
    "high",
    "error",
    "shared_error",
)


@dataclass(frozen=True)
class ModelScore:
    model: str
    rmse: float
    relative_mae: float
    """Sum of absolute errors divided by the sum of ratings."""
    bias: float
    """Sum of signed errors divided by the sum of ratings. Positive means over-forecasting."""
    gain: float
    """Relative reduction in RMSE compared with the slot average."""


@dataclass(frozen=True, eq=False)
class BacktestResult:
    clock: BroadcastClock
    rows: pd.DataFrame
    """One row per airing and horizon: `_NON_MODEL_COLUMNS`, then one forecast column per model."""
    member_weights: dict[str, float]
    """Stacking weight of each ensemble member at the last training."""

    @property
    def horizons(self) -> list[int]:
        return sorted(self.rows["ahead"].unique().tolist())

    def select_horizon(self, horizon: int) -> BacktestResult:
        return BacktestResult(
            self.clock, self.rows[self.rows["ahead"] == horizon], self.member_weights
        )

    def compute_scores(self) -> list[ModelScore]:
        """Return each model's metrics, sorted by ascending RMSE."""
        actual = self.rows["rating"]
        errors = self.rows.drop(columns=list(_NON_MODEL_COLUMNS)).sub(actual, axis=0)
        rmse, total = (errors**2).mean() ** 0.5, actual.sum() or np.nan
        gains = 1 - rmse / (rmse[SLOT_AVERAGE_MODEL] or np.nan)
        metrics = zip(rmse, errors.abs().sum() / total, errors.sum() / total, gains, strict=True)
        scores = [
            ModelScore(model, *row) for model, row in zip(errors.columns, metrics, strict=True)
        ]
        return sorted(scores, key=lambda score: score.rmse)

    def compute_score(self, model: str) -> ModelScore:
        return next(score for score in self.compute_scores() if score.model == model)

    @property
    def interval_coverage(self) -> float:
        """Fraction of the ratings inside their 80% prediction interval."""
        return float(self.rows["rating"].between(self.rows["low"], self.rows["high"]).mean())

    def aggregate_by_week(self) -> pd.DataFrame:
        """Return duration-weighted means per week, with the forecast's 80% interval."""
        weeks = self.rows.groupby("week")
        intervals = [
            compute_mean_interval(
                rows.rename(columns={DAYPART_MODEL: "projected"}), rows["minutes"]
            )[1:]
            for _, rows in weeks
        ]
        low, high = np.transpose(intervals)
        return _compute_group_means(self.rows, self.rows["week"].to_numpy()).assign(
            low=low, high=high
        )

    def aggregate_by_hour(self, *, weekend: bool) -> pd.DataFrame:
        """Return duration-weighted means per broadcast hour, for weekends or for weekdays."""
        rows = self.rows[self.clock.get_weekend_mask(self.rows["start"]) == weekend]
        start = self.clock.get_broadcast_minutes(rows["start"])[:, None]
        end = start + rows["minutes"].to_numpy()[:, None]
        hours = np.arange(24) + self.clock.day_start // 60
        overlap_minutes = np.minimum(end, 60 * hours + 60) - np.maximum(start, 60 * hours)
        row, hour = np.nonzero(overlap_minutes > 0)
        return _compute_group_means(
            rows.iloc[row].assign(minutes=overlap_minutes[row, hour]), hours[hour]
        )

    def find_largest_errors(self, max_count: int) -> pd.DataFrame:
        """Return the `max_count` airings with the largest absolute forecast errors."""
        rows = self.rows.rename(columns={DAYPART_MODEL: "projected"})
        rows = rows.assign(miss=rows["rating"] - rows["projected"])
        worst = rows.loc[rows["miss"].abs().nlargest(max_count).index]
        return worst[["start", "title", "projected", "low", "high", "rating", "miss"]]

    def to_bytes(self) -> bytes:
        rows = self.rows.astype(dict.fromkeys(_TIME_COLUMNS, "datetime64[s]"))
        columns = rows.astype(dict.fromkeys(_TIME_COLUMNS, "int64")).to_dict("list")
        return msgspec.msgpack.encode((self.clock, columns, self.member_weights))

    @staticmethod
    def from_bytes(data: bytes) -> BacktestResult | None:
        """Decode `data`, or return None if it is invalid, since a backtest can be rerun."""
        schema = tuple[BroadcastClock, dict[str, list[int | float | str]], dict[str, float]]
        try:
            clock, columns, member_weights = msgspec.msgpack.decode(data, type=schema)
        except msgspec.DecodeError:
            return None
        rows = pd.DataFrame(columns).astype(dict.fromkeys(_TIME_COLUMNS, "datetime64[s]"))
        return BacktestResult(clock, rows, member_weights)


def _compute_group_means(rows: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    rating_minutes = rows[["rating", DAYPART_MODEL, SLOT_AVERAGE_MODEL]].mul(
        rows["minutes"].to_numpy(), axis=0
    )
    return rating_minutes.groupby(groups).sum().div(rows["minutes"].groupby(groups).sum(), axis=0)
