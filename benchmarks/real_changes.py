"""Each of a file's last 52 weeks (Taiwan: 26) is projected from the ratings before it, and the gain
is scaled by what had been learned by then. The realised gain is a new title's rating minus the old
one's mean in that slot over the last four weeks. It is compared with two projections of the old
title: *as it aired*, each time before its rating was known, and *kept on*, in the new one's place.
The second has seen the ratings that the realised gain subtracts, so their noise raises its ratio.

The simulated estimates are the true ratings times a uniform factor from 0.8 to 1.2, given to the 52
most under-projected airings of 40 minutes or more in germany.csv's test weeks.
"""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY, Measurement
from daypart.core.forecast.carry_through import apply_estimate_column
from daypart.core.forecast.evaluation.backtest import truncate_dataset
from daypart.core.forecast.gain_check import compute_direction_rate, compute_gain_ratio
from daypart.core.forecast.title_changes import compute_average_gains, find_title_changes
from daypart.core.forecast.training import train_forecaster, update_forecaster
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.importing.reader import read_file
from daypart.core.job import SILENT_JOB
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project

_RATINGS_DIRECTORY = SHARED_DIRECTORY / "data" / "ratings"
_MARKETS = (("germany", "ZDF", 52), ("flanders", "VRT 1", 52), ("taiwan", "ELTA", 26))
_WEEKS_PER_TRAINING = 13
_ESTIMATE_COUNT = 52
_WEEK = timedelta(7)
_SETTINGS = ExpertSettings()


def run_benchmark() -> Iterator[Measurement]:
    if not (_RATINGS_DIRECTORY / "peers.json").is_file():
        return
    for name, channel, week_count in _MARKETS:
        batches = read_file(_RATINGS_DIRECTORY / f"{name}.csv").encode_batches()
        dataset = merge_imported_data(Project(), batches=batches, channel_name=channel).dataset
        last_monday = dataset.history["start"].max().to_period("W").start_time
        mondays = [last_monday - index * _WEEK for index in reversed(range(week_count))]
        rows, differences, scales = _project_weeks(dataset, mondays)
        yield from _measure_gains(rows, differences, scales, channel)
        if name == "germany":
            weeks = json.loads((_RATINGS_DIRECTORY / "peers.json").read_text())[name]["weeks"]
            row_weeks = rows["start"].dt.to_period("W").dt.start_time
            yield from _measure_estimates(rows[row_weeks.isin(pd.to_datetime(weeks))])


def _project_weeks(
    dataset: ChannelDataset, mondays: Sequence[datetime]
) -> tuple[pd.DataFrame, pd.Series[float], pd.Series[float]]:
    """Return the history with its projections. For each change of title, also return the projected
    difference from the old title kept on, and the gain scale.
    """
    history, airings = dataset.history, dataset.own_history.dropna(subset="rating")
    changes = find_title_changes(airings)
    new = airings.iloc[changes.new_rows]
    kept = airings.iloc[changes.old_rows].set_axis(new.index)
    kept = kept.assign(start=new["start"], minutes=new["minutes"])
    forecaster, projections, differences, scales = None, [], [], []
    for index, monday in enumerate(mondays):
        past = truncate_dataset(dataset, monday)
        if forecaster is None or index % _WEEKS_PER_TRAINING == 0:
            forecaster = train_forecaster(past, _SETTINGS)
        else:
            forecaster = update_forecaster(forecaster, past, _SETTINGS, SILENT_JOB)
        week, new_week, kept_week = (_select_week(rows, monday) for rows in (history, new, kept))
        projections.append(forecaster.predict_schedule(week, past.catalogue, _SETTINGS))
        new_ratings, kept_ratings = (
            forecaster.predict_placements(table, past.catalogue, _SETTINGS)["projected"]
            for table in (new_week, kept_week)
        )
        differences.append(new_ratings - kept_ratings)
        scales.append(pd.Series(forecaster.gain_scale, new_week.index, float))
    rows = history[["channel", "start", "minutes", "title", "rating"]].join(pd.concat(projections))
    return rows, pd.concat(differences), pd.concat(scales)


def _select_week(rows: pd.DataFrame, monday: datetime) -> pd.DataFrame:
    week = rows[rows["start"].between(monday, monday + _WEEK, inclusive="left")]
    return coerce_to_schema("schedule", week).set_axis(week.index).assign(buzz=np.nan)


def _measure_gains(
    rows: pd.DataFrame, differences: pd.Series[float], scales: pd.Series[float], channel: str
) -> Iterator[Measurement]:
    airings = rows[rows["channel"] == channel].dropna(subset="rating")
    changes = find_title_changes(airings)
    index = airings.index[changes.new_rows]
    realised = changes.compute_differences(airings["rating"].to_numpy(float))
    by_averages, scale = compute_average_gains(airings, changes), scales.reindex(index).to_numpy()
    for label, projected in (
        ("as it aired", changes.compute_differences(airings["projected"].to_numpy())),
        ("kept on", differences.reindex(index).to_numpy()),
    ):
        columns = np.array([projected, scale * projected, by_averages, realised])
        unscaled, quoted, averages, actual = columns[:, ~np.isnan(projected)]
        yield Measurement(
            f"**{channel}**, {len(actual):,} changes, old title {label}: realised over quoted "
            "gain; direction right",
            f"{compute_gain_ratio(quoted, actual):.2f}; "
            f"{compute_direction_rate(quoted, actual):.0%}",
            f"unscaled: {compute_gain_ratio(unscaled, actual):.2f}; titles' averages: "
            f"{compute_gain_ratio(averages, actual):.2f}; "
            f"{compute_direction_rate(averages, actual):.0%}",
        )


def _measure_estimates(rows: pd.DataFrame) -> Iterator[Measurement]:
    errors = rows["rating"] - rows["projected"]
    events = errors[rows["minutes"] >= 40].nlargest(_ESTIMATE_COUNT).index
    factors = np.random.default_rng(0).uniform(0.8, 1.2, len(events))
    estimated = apply_estimate_column(rows.assign(estimate=rows["rating"][events] * factors), rows)
    new_errors = rows["rating"] - estimated["projected"]
    for label, index in (("all", rows.index), ("the other", rows.index.difference(events))):
        before, after = ((values[index] ** 2).mean() ** 0.5 for values in (errors, new_errors))
        yield Measurement(
            f"With {len(events)} simulated estimates: RMSE of {label} {len(index):,} airings",
            f"{after:.1f} ({after / before - 1:+.1%})",
            f"without them: {before:.1f}",
        )
