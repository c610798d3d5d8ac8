"""Rolling-origin backtest of the forecaster and the baseline models."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray
from daypart.core.errors import DaypartError
from daypart.core.forecast.airing_arrays import hash_name
from daypart.core.forecast.ensemble.residual_model import MEMBER_NAMES, NETWORK_INDEX
from daypart.core.forecast.evaluation.baselines import (
    DecisionTreeBaseline,
    predict_baseline_averages,
)
from daypart.core.forecast.evaluation.metrics import (
    BACKTEST_HORIZONS,
    DAYPART_MODEL,
    BacktestResult,
)
from daypart.core.forecast.forecaster import Forecaster
from daypart.core.forecast.training import train_with_samples, update_forecaster
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.history.catalogue_inference import add_aired_titles
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.job import SILENT_JOB, JobContext

RETRAIN_INTERVAL = timedelta(weeks=6)
"""Maximum time between full trainings.

In between, only the filter state and the knowledge base are updated, which is much faster.
"""


def truncate_dataset(dataset: ChannelDataset, cutoff: datetime) -> ChannelDataset:
    """Return `dataset` without the rows that start at or after `cutoff`, and without the catalogue
    data inferred from those rows.
    """

    def truncate_table(table: pd.DataFrame) -> pd.DataFrame:
        return table[table["start"] < cutoff]

    history, channel_name = truncate_table(dataset.history), dataset.channel.name
    # Genres and scores inferred from later rows are cleared, then inferred again from the earlier
    # rows only.
    later_history = dataset.own_history[dataset.own_history["start"] >= cutoff]
    genres, scores = (
        set(zip(later_history["title"], later_history[c], strict=True)) for c in ("genre", "score")
    )
    imported_titles = {
        key: replace(
            title,
            genre="" if (key, title.genre) in genres else title.genre,
            score=None if (key, title.score) in scores else title.score,
        )
        for key, title in dataset.catalogue.items()
        if title.source != "history"
    }
    catalogue = add_aired_titles(imported_titles, history[history["channel"] == channel_name])
    tables = map(truncate_table, (dataset.listings, dataset.breaks, dataset.minutes))
    return ChannelDataset(dataset.channel, history, catalogue, *tables)


def run_backtest(
    dataset: ChannelDataset,
    expert_settings: ExpertSettings,
    week_count: int,
    *,
    horizons: Sequence[int] = BACKTEST_HORIZONS,
    job: JobContext = SILENT_JOB,
) -> BacktestResult:
    """Forecast the last `week_count` rated weeks, as aired, at each of `horizons` (in weeks).

    Horizon 1 uses the ratings up to the day before the week. Competitors are assumed to air their
    regular schedules.
    """
    clock, channel_history = dataset.channel.clock, dataset.own_history.dropna(subset="rating")
    week_starts = clock.get_week_starts(channel_history["start"])
    weeks_by_origin = _group_test_weeks_by_origin(
        week_starts.tolist(),
        clock.get_broadcast_days(channel_history["start"]).tolist(),
        week_count,
        horizons,
    )
    result_tables, last_training_date, forecaster = [], date.min, None
    for index, (origin, target_weeks) in enumerate(sorted(weeks_by_origin.items())):
        subjob = job.create_subjob(index / len(weeks_by_origin), (index + 1) / len(weeks_by_origin))
        labelled_job = _create_labelled_job(subjob, f"Projecting from {origin:%d %b %Y}")
        training_data = truncate_dataset(dataset, clock.get_day_span(origin)[0])
        # Retrain more often on a short history, where each added week changes the model.
        if forecaster is None or origin - last_training_date >= min(
            RETRAIN_INTERVAL, (origin - week_starts[0].item()) / 4
        ):
            forecaster, training_set = train_with_samples(
                training_data, expert_settings, forecaster, labelled_job
            )
            tree, last_training_date = DecisionTreeBaseline(training_set), origin
        else:
            forecaster = update_forecaster(forecaster, training_data, expert_settings, labelled_job)
        for week in target_weeks:
            job.raise_if_cancelled()
            week_history = channel_history[week_starts == np.datetime64(week)]
            key_columns = {"ahead": (week - origin).days // 7 + 1, "week": pd.Timestamp(week)}
            forecasts = _predict_with_all_models(
                forecaster, tree, training_data, week_history, expert_settings
            )
            result_tables.append(
                week_history[["start", "minutes", "title", "rating"]].assign(
                    **key_columns, **forecasts
                )
            )
    assert forecaster is not None
    member_weights = dict(zip(MEMBER_NAMES, forecaster.ensemble.weights.tolist(), strict=True))
    return BacktestResult(clock, pd.concat(result_tables, ignore_index=True), member_weights)


def _group_test_weeks_by_origin(
    rated_weeks: list[date], rated_days: list[date], week_count: int, horizons: Sequence[int]
) -> dict[date, list[date]]:
    """Map each forecast origin to its test weeks. An origin needs 7 days of earlier ratings."""
    weeks_by_origin: dict[date, list[date]] = {}
    for week in sorted(set(rated_weeks))[-week_count:]:
        for horizon in horizons:
            origin = week - timedelta(weeks=horizon - 1)
            if (origin - rated_days[0]).days >= 7:
                weeks_by_origin.setdefault(origin, []).append(week)
    if not weeks_by_origin:
        raise DaypartError(
            "A backtest needs a whole week of ratings to learn from, and a later one to test on."
        )
    return weeks_by_origin


def _predict_with_all_models(
    forecaster: Forecaster,
    tree: DecisionTreeBaseline,
    training_data: ChannelDataset,
    week_history: pd.DataFrame,
    expert_settings: ExpertSettings,
) -> dict[str, AnyFloatArray]:
    # Drop ratings and buzz: neither is available when a week is planned.
    table = coerce_to_schema("schedule", week_history).assign(buzz=np.nan)
    projection = forecaster.predict_schedule(table, training_data.catalogue, expert_settings)
    features = forecaster.build_schedule_features(table, training_data.catalogue)
    network_levels = forecaster.ensemble.predict_member_levels(features)[NETWORK_INDEX]
    channel_keys = np.full(len(table), hash_name(training_data.channel.name))
    to_ratings = forecaster.context.filter_state.scales.to_ratings
    return {
        **{name: projection[name].to_numpy() for name in ("low", "high", "error", "shared_error")},
        DAYPART_MODEL: projection["projected"].to_numpy(),
        MEMBER_NAMES[NETWORK_INDEX]: to_ratings(network_levels, channel_keys),
        "Decision tree": to_ratings(tree.predict_level(features), channel_keys),
        "Base rating alone": projection["estimate"].to_numpy(),
        **predict_baseline_averages(
            training_data.own_history.dropna(subset="rating"), table, training_data.channel.clock
        ),
    }


def _create_labelled_job(job: JobContext, text: str) -> JobContext:
    """Return a job that reports progress to `job` with the fixed label `text`."""
    return JobContext(
        lambda progress: job.report_progress(progress.fraction, text), job.is_cancelled
    )
