"""The days that an import adds, and the projections that the plan held for them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from daypart.core.project.project import Project
from daypart.core.reports.ratings_index import Period
from daypart.core.services.forecast_snapshots import list_snapshots, save_snapshots

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster


def find_new_days(before: Project, after: Project) -> Period | None:
    """Return up to the last seven days on which `after` has ratings later than any in `before`.

    Return None if there are none, or if `before` had no ratings for the channel.
    """
    if before.channel.name != after.channel.name or before.latest_week.empty:
        return None
    starts = after.latest_week["start"]
    starts = starts[starts > before.latest_week["start"].max()]
    if starts.empty:
        return None
    first_day, last_day = map(after.channel.clock.get_broadcast_day, (starts.min(), starts.max()))
    return Period.from_last_day(last_day, min(Period(first_day, last_day).day_count, 7))


def keep_projections(before: Project, after: Project, forecaster: Forecaster | None) -> Project:
    """Return `after` with snapshots of what `before` projected for the newly rated weeks.

    A week that already has a snapshot keeps it.
    """
    if (period := find_new_days(before, after)) is None:
        return after
    weeks = {*map(before.channel.clock.get_week_start, (period.first_day, period.last_day))}
    weeks -= {snapshot.week for snapshot in list_snapshots(before)}
    saved = save_snapshots(before, forecaster, sorted(weeks)).forecast_snapshots
    added = {key: saved[key] for key in saved.keys() - before.forecast_snapshots.keys()}
    return replace(after, forecast_snapshots=after.forecast_snapshots | added) if added else after
