"""Save, remove and evaluate a project's forecast snapshots."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

import pandas as pd

from daypart.core.forecast.snapshot import (
    ForecastSnapshot,
    SnapshotAiring,
    SnapshotEvaluation,
    evaluate_snapshot,
)
from daypart.core.project.project import Project
from daypart.core.services.week_forecast import create_week_forecast

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster


def save_snapshots(
    project: Project, forecaster: Forecaster | None, weeks: Iterable[date]
) -> Project:
    """Store a snapshot of the current scenario for each of `weeks`, replacing any earlier one.

    Saved forecasts of slots that have since been rated are never overwritten. Return `project`
    itself if nothing changes.
    """
    channel, snapshots = project.channel, dict(project.forecast_snapshots)
    last_rated_start = project.latest_week["start"].max()
    for week in weeks:
        week_forecast = create_week_forecast(project, forecaster, week)
        if week_forecast.projection is None:
            continue
        values = week_forecast.projection[["projected", "low", "high"]].to_numpy().tolist()
        schedule = week_forecast.estimated_schedule
        for index in schedule.estimates_by_row:
            values[index].append(float(schedule.model_ratings[index]))
        unrated = [
            SnapshotAiring(airing.start, airing.minutes, airing.listed_title, *row)
            for airing, row in zip(week_forecast.airings, values, strict=True)
            if airing.listed_title and not airing.start <= last_rated_start
        ]
        snapshot = ForecastSnapshot(
            project.scenario, week_forecast.week, channel.audience, (), channel.name
        )
        saved = snapshots.get(_get_snapshot_key(snapshot), snapshot).airings
        if unrated:
            rated = [airing for airing in saved if airing.start <= last_rated_start]
            snapshots[_get_snapshot_key(snapshot)] = replace(snapshot, airings=(*rated, *unrated))
    return (
        project
        if snapshots == project.forecast_snapshots
        else replace(project, forecast_snapshots=snapshots)
    )


def remove_snapshot(project: Project, snapshot: ForecastSnapshot) -> Project:
    remaining = {
        key: other
        for key, other in project.forecast_snapshots.items()
        if key != _get_snapshot_key(snapshot)
    }
    return replace(project, forecast_snapshots=remaining)


def list_snapshots(project: Project) -> list[ForecastSnapshot]:
    """Return the snapshots for the current channel and audience, latest week first."""
    target = project.channel.name, project.channel.audience
    matching = [
        candidate
        for candidate in project.forecast_snapshots.values()
        if (candidate.channel, candidate.audience) == target
    ]
    return sorted(matching, key=lambda snapshot: snapshot.week, reverse=True)


def evaluate_snapshots(project: Project) -> list[SnapshotEvaluation]:
    snapshots = list_snapshots(project)
    channel_history = project.dataset.own_history if snapshots else pd.DataFrame()
    return [evaluate_snapshot(snapshot, channel_history) for snapshot in snapshots]


def _get_snapshot_key(snapshot: ForecastSnapshot) -> str:
    return repr((str(snapshot.week), snapshot.scenario, snapshot.channel, snapshot.audience))
