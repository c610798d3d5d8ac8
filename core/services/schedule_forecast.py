"""Forecast a schedule table that was read from a file."""

from dataclasses import replace

import pandas as pd

from daypart.core.errors import DaypartError
from daypart.core.forecast.carry_through import apply_estimate_column
from daypart.core.forecast.evaluation.backtest import truncate_dataset
from daypart.core.forecast.training import train_forecaster
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.channel_inference import infer_channel
from daypart.core.history.competitors import list_competitors
from daypart.core.history.duration_imputation import impute_durations
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.project import Project
from daypart.core.project.title_identity_edits import join_table_titles


def forecast_schedule(
    project: Project,
    schedule: pd.DataFrame,
    *,
    auto_select_channel: bool = True,
    job: JobContext = SILENT_JOB,
) -> tuple[pd.DataFrame, list[str]]:
    """Train on the ratings before the first airing of `schedule`. Return its forecast and a list of
    warnings.

    If `auto_select_channel`, the target is the schedule's most watched channel instead of the
    project's.
    """
    if schedule.empty:
        raise DaypartError("The schedule has no airings.")
    dataset, first_start, warnings = project.dataset, schedule["start"].min(), []
    if ignored_count := int((dataset.history["start"] >= first_start).sum()):
        dataset = truncate_dataset(dataset, first_start)
        warnings.append(
            f"The {ignored_count:,} ratings from {first_start:%Y-%m-%d %H:%M} on were not used."
        )
    if dataset.history["rating"].isna().all():
        raise DaypartError(
            f"There are no ratings before the schedule opens on {first_start:%Y-%m-%d}."
        )
    table = schedule.assign(channel=_match_channel_names(project, schedule, dataset.history))
    table = join_table_titles(project, table)
    dataset = _infer_target_channel(dataset, table, auto_select_channel=auto_select_channel)
    if unknown_channels := sorted(
        {*table["channel"].unique()} - {*dataset.history["channel"].unique()}
    ):
        warnings.append(
            f"No ratings for {', '.join(unknown_channels[:5])}: projected as a small channel."
        )
    # Impute missing durations from the history.
    if table["minutes"].isna().any():
        combined = impute_durations(pd.concat([dataset.history, table], ignore_index=True))
        table = table.assign(minutes=combined["minutes"].to_numpy()[-len(table) :])
    # A channel in the schedule competes with its rows there, so it needs no drafted schedule.
    scheduled_channels = set(table["channel"])
    competitor_names = [n for n in list_competitors(dataset) if n not in scheduled_channels]
    forecaster = train_forecaster(
        dataset, project.expert_settings, competitor_names=competitor_names, job=job
    )
    # Forecast duplicate rows once, so that they do not count as lead-ins or extra competition.
    airing_ids = table.groupby(["channel", "start", "title"], sort=False).ngroup()
    unique_rows = table.assign(estimate=table["estimate"].groupby(airing_ids).transform("first"))[
        ~airing_ids.duplicated()
    ]
    unique_forecast = forecaster.predict_schedule(
        unique_rows, dataset.catalogue, project.expert_settings
    )
    if unique_rows["estimate"].notna().any():
        unique_forecast = apply_estimate_column(unique_rows, unique_forecast)
    projection = unique_forecast.take(airing_ids.to_numpy()).set_axis(table.index)
    return projection, [*filter(None, [*warnings, forecaster.history_warning])]


def _match_channel_names(
    project: Project, schedule: pd.DataFrame, history: pd.DataFrame
) -> pd.Series[str]:
    """Return the schedule's channel column with the spellings used in `history`."""
    by_normalised_name = {
        " ".join(name.casefold().split()): name for name in history["channel"].unique()
    }
    schedule_names = schedule["channel"].unique()
    # If the history has no channel names and the schedule has one, they are the same channel.
    if len(schedule_names) == 1 and list(by_normalised_name.values()) == [
        project.default_channel_name
    ]:
        return schedule["channel"].replace(schedule_names[0], project.default_channel_name)
    normalised_matches = {
        name: by_normalised_name.get(" ".join(name.casefold().split()), name)
        for name in schedule_names
    }
    exact_matches = {name: name for name in history["channel"].unique()}
    return schedule["channel"].map(normalised_matches | exact_matches | {"": project.channel.name})


def _infer_target_channel(
    dataset: ChannelDataset, table: pd.DataFrame, *, auto_select_channel: bool
) -> ChannelDataset:
    """Return `dataset` with the channel's name and clock inferred from its history only."""
    history, channel = dataset.history, dataset.channel
    scheduled_history = history[history["channel"].isin(table["channel"])]
    if auto_select_channel:
        inferred = infer_channel(history if scheduled_history.empty else scheduled_history)
    else:
        inferred = infer_channel(history, channel.name)
    clock = replace(inferred.clock, zone=channel.clock.zone)
    return replace(dataset, channel=replace(channel, name=inferred.name, clock=clock))
