"""Error is RMSE in each file's own unit, over all its channels, on the test weeks in `peers.json`.

Each week is forecast from the ratings before it, as `daypart forecast` does, with one set of
defaults that was chosen on other weeks. The results of the slot average and of the best of eight
baselines are read from that file. LightGBM with default parameters, on calendar and title columns,
runs here. A changed slot is a title that has not aired within 30 minutes of its start, on the same
day type, for four weeks. Backtests are `daypart backtest` over the main channel's last 26 weeks.
"""

import json
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from statistics import median

import lightgbm
import numpy as np
import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY, Measurement, time_call
from daypart.core.forecast.ensemble.residual_model import MEMBER_NAMES, NETWORK_INDEX
from daypart.core.forecast.evaluation.metrics import DAYPART_MODEL, SLOT_AVERAGE_MODEL
from daypart.core.forecast.training import train_forecaster
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.importing.reader import read_file
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.services.schedule_forecast import forecast_schedule
from daypart.core.services.training import backtest_project
from daypart.core.services.week_forecast import create_week_forecast

_RATINGS_DIRECTORY = SHARED_DIRECTORY / "data" / "ratings"
_BACKTEST_WEEKS = 26
_BASELINE_MODELS = (SLOT_AVERAGE_MODEL, "Decision tree", MEMBER_NAMES[NETWORK_INDEX])


def run_benchmark() -> Iterator[Measurement]:
    if not (_RATINGS_DIRECTORY / "peers.json").is_file():
        return
    for name, record in json.loads((_RATINGS_DIRECTORY / "peers.json").read_text()).items():
        path = _RATINGS_DIRECTORY / f"{name}.csv"
        history = read_file(path).table
        # The baselines define changed slots on raw titles, including the repeat markers that import
        # strips.
        raw_history = history.assign(title=pd.read_csv(path)["title"])
        weeks = [
            _evaluate_week(history, raw_history, pd.Timestamp(monday)) for monday in record["weeks"]
        ]
        yield from _report_scores(name, pd.concat(weeks), record["peers"])
        project = _create_project(history)
        yield _measure_edit_latency(project)
        if history["start"].max() - history["start"].min() > timedelta(weeks=_BACKTEST_WEEKS + 8):
            yield from _measure_backtests(project)


def _create_project(history: pd.DataFrame) -> Project:
    return merge_imported_data(Project(), batches=[encode_batch("history", "Ratings", history)])


def _evaluate_week(
    history: pd.DataFrame, raw_history: pd.DataFrame, monday: pd.Timestamp
) -> pd.DataFrame:
    past = history[history["start"] < monday]
    week = history[history["start"].between(monday, monday + timedelta(7), inclusive="left")]
    (forecast_table, _), seconds = time_call(
        partial(forecast_schedule, _create_project(past), coerce_to_schema("schedule", week))
    )
    stock, lightgbm_seconds = time_call(partial(_predict_default_lightgbm, past, week))
    recent = past[past["start"] >= monday - timedelta(28)]
    return week.assign(
        **{column: forecast_table[column].to_numpy() for column in ("projected", "low", "high")},
        stock=stock,
        changed=_find_changed_slots(raw_history.loc[recent.index], raw_history.loc[week.index]),
        seconds=seconds,
        lightgbm_seconds=lightgbm_seconds,
    )


def _get_slot_columns(rows: pd.DataFrame) -> pd.DataFrame:
    start = rows["start"].dt
    minute = start.hour * 60 + start.minute
    return rows[["channel", "title"]].assign(weekend=start.weekday > 4, minute=minute)


def _find_changed_slots(recent: pd.DataFrame, week: pd.DataFrame) -> np.ndarray:
    pairs = (
        _get_slot_columns(week)
        .reset_index()
        .merge(_get_slot_columns(recent), on=["channel", "title", "weekend"])
    )
    return ~week.index.isin(pairs["index"][(pairs["minute_x"] - pairs["minute_y"]).abs() <= 30])


def _predict_default_lightgbm(past: pd.DataFrame, week: pd.DataFrame) -> np.ndarray:
    rows = pd.concat([past, week])
    start = rows["start"].dt
    table = _get_slot_columns(rows).assign(
        genre=rows["genre"],
        minutes=rows["minutes"],
        weekday=start.weekday,
        season=start.dayofyear,
        day=(rows["start"] - rows["start"].min()).dt.days,
    )
    table = table.astype(dict.fromkeys(("channel", "title", "genre"), "category"))
    model = lightgbm.train({"verbose": -1}, lightgbm.Dataset(table[: len(past)], past["rating"]))
    return model.predict(table[len(past) :])


def _format_rmse(rows: pd.DataFrame, column: str = "projected") -> str:
    return f"{((rows[column] - rows['rating']) ** 2).mean() ** 0.5:.4g}"


def _report_scores(
    name: str, rows: pd.DataFrame, peers: dict[str, dict[str, float]]
) -> Iterator[Measurement]:
    def format_recorded(measure: str) -> str:
        best = min(peers, key=lambda peer: peers[peer][measure] or np.inf)
        model_names = dict.fromkeys((SLOT_AVERAGE_MODEL, best))
        return "; ".join(f"{peer}: {peers[peer][measure]:.4g}" for peer in model_names)

    stock = f"stock LightGBM: {_format_rmse(rows, 'stock')}"
    yield Measurement(
        f"**{name}.csv**: error", _format_rmse(rows), f"{format_recorded('rmse')}; {stock}"
    )
    yield Measurement(
        "Error on changed slots", _format_rmse(rows[rows["changed"]]), format_recorded("changed")
    )
    coverage = rows["rating"].between(rows["low"], rows["high"]).mean()
    yield Measurement("Ratings within their 80% range", f"{coverage:.0%}", "goal: 75–85%")
    yield Measurement(
        "Learning and projecting a week, median",
        f"{rows['seconds'].median():.1f} s",
        f"stock LightGBM: {rows['lightgbm_seconds'].median():.2f} s",
    )


def _measure_edit_latency(project: Project) -> Measurement:
    forecaster = train_forecaster(project.dataset, project.expert_settings)
    week = get_first_full_week(project)

    def forecast_without_airing(airing_id: int) -> float:
        return create_week_forecast(
            project.replace_plan(project.plan.replace_airings(remove=[airing_id])), forecaster, week
        ).mean_rating

    airings = create_week_forecast(project, forecaster, week).airings
    seconds = median(
        time_call(partial(forecast_without_airing, airing.id))[1] for airing in airings[:30]
    )
    description = f"Projecting a week of {len(airings)} airings again after an edit"
    return Measurement(description, f"{1000 * seconds:.0f} ms", "goal: 50 ms")


def _measure_backtests(project: Project) -> Iterator[Measurement]:
    result = backtest_project(project, _BACKTEST_WEEKS)
    for horizon in result.horizons:
        horizon_result = result.select_horizon(horizon)
        rmse = horizon_result.compute_score(DAYPART_MODEL).rmse
        yield Measurement(
            f"Backtest of {project.channel.name}, week {horizon} ahead: error; range held",
            f"{rmse:.4g}; {horizon_result.interval_coverage:.0%}",
            "; ".join(
                f"{model.lower()}: {horizon_result.compute_score(model).rmse:.4g}"
                for model in _BASELINE_MODELS
            ),
        )
