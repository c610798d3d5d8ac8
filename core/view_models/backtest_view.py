"""The content of the backtest page: a result or a placeholder, a status line and plot data."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from daypart.core.forecast.evaluation.metrics import BacktestResult
from daypart.core.project.project import Project
from daypart.core.schedule.clock import format_clock_time
from daypart.core.services.backtest_record import BacktestRecord
from daypart.core.text import format_count


class BacktestPlaceholder(NamedTuple):
    heading: str
    advice: str


class AccuracyPlotData(NamedTuple):
    means: pd.DataFrame
    """Mean ratings, indexed by integer position on the x-axis."""
    tick_labels: dict[float, str]


@dataclass(frozen=True, eq=False)
class BacktestViewModel:
    content: BacktestResult | BacktestPlaceholder
    """The result at the selected horizon, or the reason why there is none."""
    status: str
    can_run: bool
    can_select_horizon: bool


_NO_RATINGS = BacktestPlaceholder(
    "No ratings yet", "Import past ratings to see how well they project."
)
_NOT_RUN = BacktestPlaceholder(
    "How far can you trust the projection?",
    "Press Run Backtest. Daypart projects each of your last weeks from the ratings "
    "before it, 1, 4 and 8 weeks ahead,\nand compares that with what it rated, with "
    "the slot average and with other models.",
)


def build_backtest_view(
    project: Project, record: BacktestRecord | None, horizon: int, *, is_running: bool
) -> BacktestViewModel:
    """Describe the page at `horizon` weeks ahead. A `record` of another target is ignored."""
    if record and not record.matches_target(project):
        record = None
    has_history = bool(project.get_batches("history"))
    notes = ["Simulated ratings."] if project.channel.simulated else []
    if is_running:
        notes.append("Running; you can go on working.")
    elif record and record.is_stale(project):
        notes.append("The data have changed since this backtest: run it again.")
    return BacktestViewModel(
        content=_select_content(record, horizon) if has_history else _NO_RATINGS,
        status=" ".join(notes),
        can_run=has_history and not is_running,
        can_select_horizon=record is not None,
    )


def build_weekly_plot_data(result: BacktestResult) -> AccuracyPlotData:
    """Position each week by its offset from the first, so that unrated weeks leave gaps."""
    means = result.aggregate_by_week()
    labels = {(week - means.index[0]).days // 7: f"{week:%d %b}" for week in means.index}
    return AccuracyPlotData(means.set_axis(list(labels)), labels)


def build_hourly_plot_data(result: BacktestResult, *, weekend: bool) -> AccuracyPlotData:
    means = result.aggregate_by_hour(weekend=weekend)
    return AccuracyPlotData(means, {hour: format_clock_time(60 * hour) for hour in means.index})


def _select_content(
    record: BacktestRecord | None, horizon: int
) -> BacktestResult | BacktestPlaceholder:
    if record is None:
        return _NOT_RUN
    if horizon in record.result.horizons:
        return record.result.select_horizon(horizon)
    weeks = format_count(horizon, "week")
    return BacktestPlaceholder(
        "The history is too short", f"Testing {weeks} ahead takes over {weeks} of ratings."
    )
