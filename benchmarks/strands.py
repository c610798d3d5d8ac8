"""Projections of the drafted strands, against what their time then rated.

At each of twelve Mondays, four weeks apart, the draft and the model get the earlier ratings only.
The model is tuned at the first and updated at the others. Every strand of the next four weeks is
compared with the mean rating over its minutes, if half of them were rated. The slot average is that
of the same minutes in the four weeks before the Monday. Errors are in thousands of viewers.
"""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY, Measurement
from daypart.core.forecast.evaluation.backtest import truncate_dataset
from daypart.core.forecast.strand_ranges import blend_strand_ranges
from daypart.core.forecast.training import train_forecaster, update_forecaster
from daypart.core.history.carry_forward import carry_forward
from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.importing.reader import read_file
from daypart.core.job import SILENT_JOB
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.reports.ratings_index import (
    SLOT_AVERAGE_WEEKS,
    get_ratings_index,
    to_timeline_minutes,
)
from daypart.core.schedule.clock import MINUTES_PER_WEEK

_FILE_NAMES = {"ZDF": "germany.csv", "Das Erste": "germany.csv", "VRT 1": "flanders.csv"}
_ORIGIN_COUNT, _WEEK_COUNT = 12, 4
_MIN_RATED_SHARE = 0.5


def run_benchmark() -> Iterator[Measurement]:
    for name, file_name in _FILE_NAMES.items():
        if not (path := SHARED_DIRECTORY / "data" / "ratings" / file_name).is_file():
            continue
        batches = read_file(path).encode_batches()
        project = merge_imported_data(Project(), batches=batches, channel_name=name)
        results = pd.concat(_iterate_results(project), ignore_index=True)
        evening = results[results["start"].dt.hour.between(18, 22)]
        for label, rows in (("18:00–23:00", evening), ("all day", results)):
            errors = rows[["projected", "slot_average"]].sub(rows["actual"], axis=0)
            mae, rmse = errors.abs().mean(), np.sqrt((errors**2).mean())
            coverage = rows["actual"].between(rows["low"], rows["high"]).mean()
            yield Measurement(
                f"{name}, {label}, {len(rows):,} strands",
                f"MAE {mae['projected']:.0f}, RMSE {rmse['projected']:.0f}, "
                f"{coverage:.1%} in range",
                f"slot average: MAE {mae['slot_average']:.0f}, RMSE {rmse['slot_average']:.0f}",
            )


def _iterate_results(project: Project) -> Iterator[pd.DataFrame]:
    """Yield the strands of each test week, with their projections and measured ratings."""
    clock, settings = project.channel.clock, project.expert_settings
    timeline = get_ratings_index(project).get_channel(project.channel.name).timeline
    forecaster = None
    for index in range(_ORIGIN_COUNT, 0, -1):
        monday = clock.get_week_start(project.plan.first_day) - timedelta(weeks=index * _WEEK_COUNT)
        span = clock.get_day_span(monday, 7 * _WEEK_COUNT)
        dataset = truncate_dataset(project.dataset, span[0])
        forecaster = (
            update_forecaster(forecaster, dataset, settings, SILENT_JOB)
            if forecaster
            else train_forecaster(dataset, settings)
        )
        plan, _ = carry_forward(
            dataset.own_history, dataset.listings, dataset.channel, dataset.catalogue
        )
        for week in range(_WEEK_COUNT):
            airings = plan.get_airings_between(*clock.get_day_span(monday + timedelta(7 * week), 7))
            table = build_schedule_table(airings, dataset.channel.name, dataset.catalogue)
            columns = forecaster.forecast_schedule(table, dataset.catalogue, settings).columns
            projection = pd.DataFrame(blend_strand_ranges(columns, airings, dataset.own_history))
            starts = to_timeline_minutes(table["start"])
            ends = starts + table["minutes"].to_numpy()
            lags = MINUTES_PER_WEEK * (week + np.arange(1, SLOT_AVERAGE_WEEKS + 1))[:, None]
            rows = projection.assign(
                start=table["start"],
                actual=timeline.get_mean_rating(starts, ends),
                slot_average=timeline.get_mean_rating(starts - lags, ends - lags, 0),
            )
            is_rated = timeline.sum_minutes(starts, ends) >= _MIN_RATED_SHARE * (ends - starts)
            is_strand = np.array([airing.is_unannounced for airing in airings])
            yield rows[is_rated & is_strand].dropna(subset="slot_average")
