"""Backtest the growth models on a catch-up log, and forecast with the most accurate."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.errors import DaypartError
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.audience.growth_models import MODELS, GrowthModel, predict_curves
from daypart.core.library.audience.segmentation import segment_viewers
from daypart.core.library.size_limits import check_size

MIN_TRAINING_TITLES, MIN_EARLY_REQUESTS = 20, 5
"""Minimum number of complete curves to train on, and of early requests for a usable curve."""
_GROUP_COUNT, _FOLD_COUNT = 4, 5


@dataclass(frozen=True, eq=False)
class GrowthModelScore:
    model: GrowthModel
    error: float
    """Mean of (projected / actual − 1)² on the last day."""
    cumulative_absolute_error: AnyFloatArray
    """Absolute error in daily requests, summed over titles and accumulated by day."""


@dataclass(frozen=True, eq=False)
class GrowthCurve:
    title: str
    launch: date
    actual: AnyFloatArray
    """Cumulative requests for each complete day so far."""
    projected: AnyFloatArray
    low: AnyFloatArray
    high: AnyFloatArray
    input_day_count: int
    """Number of observed days that the projection used."""

    @property
    def is_complete(self) -> bool:
        return len(self.actual) == len(self.projected)


@dataclass(frozen=True, eq=False)
class GrowthForecast:
    model_scores: list[GrowthModelScore]
    best_model: GrowthModel
    test_title_count: int
    curves: list[GrowthCurve]
    """Most recent launch first: titles still growing, then the backtest titles."""


@dataclass(frozen=True, eq=False)
class _RequestLog:
    viewer: AnyIntArray
    title: AnyIntArray
    day: AnyIntArray
    launch: AnyIntArray
    """Day of each title's first request."""
    tracked_title_count: int
    """The first this many titles have curves. The rest are used only to segment viewers."""
    horizon: int

    def count_requests(self, cutoff_day: int, seed: int) -> AnyFloatArray:
        """Return request counts by title, segment and day, segmenting on views before `cutoff_day`.

        Each group has two segments: leaders, the half who watch titles sooner, and followers. The
        last segment holds viewers with no views before `cutoff_day`.
        """
        from scipy import sparse

        age = self.day - self.launch[self.title]
        before_cutoff, viewer_count = self.day < cutoff_day, self.viewer.max() + 1
        viewer = self.viewer[before_cutoff]
        activity = np.bincount(viewer, minlength=viewer_count)
        active = np.flatnonzero(activity)
        view_matrix = sparse.csr_array(
            (np.ones(len(viewer), np.float32), (viewer, self.title[before_cutoff]))
        )
        group = segment_viewers(view_matrix[active].sign(), _GROUP_COUNT, seed)
        log_delays = np.log1p(np.minimum(age[before_cutoff], self.horizon))
        delay = np.bincount(viewer, log_delays - log_delays.mean())[active] / (activity[active] + 2)
        is_follower = delay > pd.Series(delay).groupby(group).transform("median").to_numpy()
        segment = np.full(viewer_count, 2 * _GROUP_COUNT)
        segment[active] = 2 * group + is_follower
        included = (age < self.horizon) & (self.title < self.tracked_title_count)
        shape = self.tracked_title_count, 2 * _GROUP_COUNT + 1, self.horizon
        cells = np.ravel_multi_index(
            (self.title[included], segment[self.viewer[included]], age[included]), shape
        )
        return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape).astype(np.float32)


def forecast_growth(
    log: pd.DataFrame,
    early_day_count: int = 3,
    horizon: int = 30,
    *,
    seed: int = 0,
    job: JobContext = SILENT_JOB,
) -> GrowthForecast:
    """Backtest and forecast cumulative requests to day `horizon` from the first `early_day_count`
    days. A title's launch is its first request.
    """
    if not 0 < early_day_count < horizon:
        raise DaypartError("The day to project to must come after the first days.")
    if log.empty:
        raise DaypartError("Audience growth needs a catch-up log: viewer, title and time.")
    check_size(len(log), "views")
    log = _drop_partial_last_day(log)
    title, names = pd.factorize(log["title"])
    check_size(len(names), "titles")
    day = log["time"].to_numpy("datetime64[D]").astype(np.int64)
    launch = pd.Series(day).groupby(title).min().to_numpy()
    early_request_counts = np.bincount(title, day - launch[title] < early_day_count)
    ages = day.max() + 1 - launch
    # A title present on the log's first day may have been launched long before.
    usable = (launch > day.min()) & (
        (early_request_counts >= MIN_EARLY_REQUESTS) | (ages < horizon)
    )
    order = np.lexsort((launch, ~usable))
    title, names, launch, ages = np.argsort(order)[title], names[order], launch[order], ages[order]
    rows = np.arange(usable.sum())
    complete_rows = rows[ages[rows] >= horizon]
    end_days = launch[complete_rows] + horizon
    test_rows = complete_rows[
        np.searchsorted(end_days, launch[complete_rows], "right") >= MIN_TRAINING_TITLES
    ]
    if len(test_rows) < _FOLD_COUNT:
        raise DaypartError(
            f"Audience growth needs {MIN_TRAINING_TITLES} titles followed for {horizon} days, "
            f"each with {MIN_EARLY_REQUESTS} requests in its first {early_day_count}, and "
            f"{_FOLD_COUNT} more launched after those to test on. "
            f"This log has {len(complete_rows)} such titles in all."
        )
    test_rows = test_rows[-max(len(complete_rows) * 2 // 3, _FOLD_COUNT) :]
    request_log = _RequestLog(
        pd.factorize(log["viewer"])[0], title, day, launch, len(rows), horizon
    )

    folds: dict[GrowthModel, list[AnyFloatArray]] = {model: [] for model in MODELS}
    for fold_index, fold in enumerate(np.array_split(test_rows, _FOLD_COUNT)):
        job.raise_if_cancelled()
        job.report_progress(fold_index / (_FOLD_COUNT + 1), "Backtesting growth models")
        requests = request_log.count_requests(launch[fold[0]], seed)
        training_requests = requests[complete_rows[end_days <= launch[fold[0]]]]
        for model in MODELS:
            job.raise_if_cancelled()
            folds[model].append(
                predict_curves(model, training_requests, requests[fold, :, :early_day_count], seed)
            )
    requests = request_log.count_requests(int(day.max()) + 1, seed)
    totals = requests.sum(1).cumsum(1)
    predictions = {model: np.vstack(parts) for model, parts in folds.items()}
    model_scores = [
        _score_model(model, projected, totals[test_rows])
        for model, projected in predictions.items()
    ]
    best_model = min(model_scores, key=lambda score: score.error).model

    def build_curve(
        row: int, projected: AnyFloatArray, input_day_count: int, error_ratios: AnyFloatArray
    ) -> GrowthCurve:
        low_ratio, high_ratio = np.quantile(error_ratios, [0.1, 0.9], axis=0)
        return GrowthCurve(
            str(names[row]),
            np.datetime64(int(launch[row]), "D").item(),
            totals[row, : ages[row]],
            projected,
            np.maximum(
                projected * np.minimum(low_ratio, 1),
                np.minimum(projected, projected[input_day_count - 1]),
            ),
            projected * np.maximum(high_ratio, 1),
            input_day_count,
        )

    error_ratios = totals[test_rows] / predictions[best_model]
    curves = [
        build_curve(row, prediction, early_day_count, error_ratios)
        for row, prediction in zip(test_rows, predictions[best_model], strict=True)
    ]
    for age in sorted(set(ages[rows][ages[rows] < horizon].tolist()), reverse=True):
        job.raise_if_cancelled()
        growing_rows = rows[ages[rows] == age]
        projected = predict_curves(
            best_model, requests[complete_rows], requests[growing_rows, :, :age], seed
        )
        # Interval for this age: test-title errors of a model fitted to the titles before them.
        earlier_requests = requests[np.setdiff1d(complete_rows, test_rows)]
        error_ratios = totals[test_rows] / predict_curves(
            best_model, earlier_requests, requests[test_rows, :, :age], seed
        )
        curves += [
            build_curve(row, prediction, age, error_ratios)
            for row, prediction in zip(growing_rows, projected, strict=True)
        ]
    return GrowthForecast(model_scores, best_model, len(test_rows), curves[::-1])


def _drop_partial_last_day(log: pd.DataFrame) -> pd.DataFrame:
    """Drop the last day if the log ends before over 20% of a typical day's requests, which would
    look like a fall in viewing.
    """
    days = log["time"].dt.normalize()
    time_of_day, on_last_day = log["time"] - days, days == days.max()
    return log[~on_last_day] if (time_of_day > time_of_day[on_last_day].max()).mean() > 0.2 else log


def _score_model(
    model: GrowthModel, projected: AnyFloatArray, actual: AnyFloatArray
) -> GrowthModelScore:
    error = float(((projected[:, -1] / actual[:, -1] - 1) ** 2).mean())
    return GrowthModelScore(
        model, error, np.abs(np.diff(projected - actual, prepend=0)).sum(0).cumsum()
    )
