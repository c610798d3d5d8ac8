"""Edits of the project's channel, target audience and channel settings."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
from tzlocal import get_localzone_name

from daypart.core.errors import DaypartError
from daypart.core.history.channel_inference import choose_decimals, infer_channel
from daypart.core.project.baseline import infer_titles, rebuild_baseline
from daypart.core.project.channel_schedule import ChannelSchedule
from daypart.core.project.project import Project
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.rules import PlanningRules

_DEFAULT_CHANNEL_NAME = "My channel"


def choose_channel(project: Project, name: str) -> Project:
    """Show the channel `name`. A monitored channel becomes an own one, planned from its history."""
    if name == project.channel.name or name in project.other_channels:
        return project.switch_channel(name)
    # The zone, calendar, unit and audience are inherited; `initialise_channel` infers the rest.
    rules = PlanningRules(certificate_watersheds=project.rules.certificate_watersheds)
    added = ChannelSchedule(replace(project.channel, name=name), rules=rules)
    project = replace(project, other_channels={**project.other_channels, name: added})
    return rebuild_baseline(initialise_channel(project.switch_channel(name), name))


def edit_own_channel(project: Project, name: str, edit: Callable[[Project], Project]) -> Project:
    """Apply `edit` to the own channel `name`, without changing which channel is shown."""
    if name == project.channel.name:
        return edit(project)
    if name not in project.other_channels:
        raise DaypartError(f"The project no longer schedules a channel called {name}.")
    return edit(project.switch_channel(name)).switch_channel(project.channel.name)


def remove_channel(project: Project) -> Project:
    """Delete the shown channel's plans and rules, and show another. Its ratings stay.

    Titles that were only inferred from its airings leave the catalogue, unless they were edited.
    """
    if not project.other_channels:
        raise DaypartError("A project needs at least one channel.")
    remaining = project.switch_channel(min(project.other_channels))
    others = {n: own for n, own in remaining.other_channels.items() if n != project.channel.name}
    remaining = replace(remaining, other_channels=others)
    inferred = infer_titles({}, [project])
    used_names = {
        *infer_titles({}, list(remaining.iterate_channel_views())),
        *(name for own in remaining.own_channels for name in own.find_scheduled_titles()),
    }
    catalogue = {
        name: title
        for name, title in project.catalogue.items()
        if name in used_names or title != inferred.get(name)
    }
    return replace(remaining, catalogue=catalogue)


def choose_audience(project: Project, audience: str) -> Project:
    project = replace(project, channel=replace(project.channel, audience=audience))
    decimals = choose_decimals(project.dataset.own_history["rating"].mean())
    return replace(project, channel=replace(project.channel, decimals=decimals))


def can_rename_channel(project: Project) -> bool:
    """Return whether the channel's name is user-defined, rather than read from an imported file."""
    name = project.channel.name
    as_imported = replace(project, default_channel_name="")
    tables = (as_imported.get_merged_table(kind) for kind in ("history", "schedule"))
    return not any(name in table.list_distinct_values("channel") for table in tables)


def apply_channel_settings(project: Project, channel: Channel) -> Project:
    """Replace the channel's settings without moving any airing."""
    if channel.name in project.other_channels:
        raise DaypartError(f"The project already schedules a channel called {channel.name}.")
    is_default_channel = project.default_channel_name == project.channel.name
    return replace(
        project,
        channel=channel,
        default_channel_name=channel.name if is_default_channel else project.default_channel_name,
        estimates=tuple(
            replace(e, channel=channel.name) if e.channel == project.channel.name else e
            for e in project.estimates
        ),
    )


def list_audiences(project: Project) -> list[str]:
    """Return the audiences in the imported ratings, in order of first appearance."""
    return [name for name in project.get_merged_table("history").audiences.unique() if name]


def initialise_channel(project: Project, name: str) -> Project:
    """Infer the settings of channel `name`, keeping those that cannot be inferred from data."""
    old = project.channel
    if not project.default_channel_name:
        rows = project.get_merged_table("history" if project.get_batches("history") else "schedule")
        if "" in rows.list_distinct_values("channel"):
            project = replace(
                project, default_channel_name=name or old.name or _DEFAULT_CHANNEL_NAME
            )
    project = ensure_valid_audience(project)
    table = project.get_table("schedule") if project.history.empty else project.history
    if table.empty:
        return project
    inferred = infer_channel(table, name or _get_name_if_present(old.name, table))
    channel = replace(
        inferred,
        clock=replace(
            inferred.clock,
            zone=old.clock.zone if old.clock != BroadcastClock() else get_local_zone(),
        ),
        audience=project.channel.audience,
        unit=old.unit,
        simulated=old.simulated,
        **old.calendar_settings,
    )
    return replace(
        project, channel=channel, default_channel_name=project.default_channel_name or channel.name
    )


def _get_name_if_present(name: str, table: pd.DataFrame) -> str:
    return name if (table["channel"] == name).any() else ""


def get_local_zone() -> str:
    """Return this computer's time zone, or UTC if its settings name no known zone."""
    try:
        return get_localzone_name() or "UTC"
    except LookupError, OSError, ValueError:
        return "UTC"


def ensure_valid_audience(project: Project) -> Project:
    """Select the first audience in the ratings for each channel whose own is not among them."""
    return project.edit_channels(_ensure_valid_channel_audience)


def _ensure_valid_channel_audience(project: Project) -> Project:
    audiences = list_audiences(project)
    if project.channel.audience in (audiences or [""]):
        return project
    return choose_audience(project, audiences[0] if audiences else "")
