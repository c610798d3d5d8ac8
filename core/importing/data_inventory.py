"""Inventory of a project's imports and of each channel's ratings coverage."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from daypart.core.history.channel_inference import list_channels
from daypart.core.importing.import_log import ImportLog
from daypart.core.importing.import_summary import format_timestamp_range
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.channel_edits import list_audiences
from daypart.core.project.import_batch import decode_columns
from daypart.core.project.import_edits import disable_batch, merge_imported_data
from daypart.core.project.project import Project
from daypart.core.text import format_count

_MAX_LISTED_GAPS = 3


@dataclass(frozen=True)
class ImportRecord:
    key: str
    log: ImportLog
    date_range: str
    is_enabled: bool | None
    """None for a catalogue, whose titles are merged into the project and cannot be disabled."""


@dataclass(frozen=True, eq=False)
class ChannelCoverage:
    channel: str
    broadcast_count: int
    title_count: int
    mean_rating: float
    """Weighted by duration."""
    daily_hours: pd.Series[float]
    """Rated hours per broadcast day, from the first day to the last."""

    @property
    def first_day(self) -> date:
        return pd.DatetimeIndex(self.daily_hours.index)[0].date()

    @property
    def last_day(self) -> date:
        return self.first_day + timedelta(len(self.daily_hours) - 1)

    @property
    def missing_day_count(self) -> int:
        return int((self.daily_hours == 0).sum())

    def format_gaps(self) -> str:
        """Format the longest runs of days without ratings."""
        edges = np.flatnonzero(np.diff((self.daily_hours == 0).to_numpy(int), prepend=0, append=0))
        runs = sorted(edges.reshape(-1, 2).tolist(), key=lambda run: run[0] - run[1])
        gap_texts = [
            format_timestamp_range(
                pd.Series(
                    [self.first_day + timedelta(offset) for offset in (low, high - 1)],
                    dtype="M8[s]",
                )
            )
            for low, high in sorted(runs[:_MAX_LISTED_GAPS])
        ]
        remainder_texts = [format_count(len(runs) - _MAX_LISTED_GAPS, "shorter gap")] * (
            len(runs) > _MAX_LISTED_GAPS
        )
        return "; ".join(gap_texts + remainder_texts)


@dataclass(frozen=True, eq=False)
class DataInventory:
    imports: list[ImportRecord]
    """Latest first."""
    channels: list[ChannelCoverage]
    """The project's own channel is first."""
    summary: str


def build_data_inventory(project: Project, *, job: JobContext = SILENT_JOB) -> DataInventory:
    history, own_channel = project.history, project.channel.name
    groups = dict(iter(history.groupby("channel")))
    names = sorted(list_channels(history), key=lambda name: name != own_channel) if groups else []
    channels = [_compute_coverage(name, groups[name], project) for name in names]
    job.raise_if_cancelled()
    return DataInventory(_list_imports(project)[::-1], channels, _format_summary(project))


def toggle_import(project: Project, key: str, *, job: JobContext = SILENT_JOB) -> Project:
    """Return `project` with the import `key` disabled if it is enabled, and enabled otherwise."""
    if key in project.imports:
        return disable_batch(project, key)
    return merge_imported_data(project, batches=[project.batches[key]])


def _list_imports(project: Project) -> list[ImportRecord]:
    logs = {key: ImportLog.from_json(log_json) for key, log_json in project.import_notes.items()}
    records = [
        ImportRecord(key, stored_log, "", None)
        for key, stored_log in logs.items()
        if stored_log.kind == "catalogue"
    ]
    for key, batch in project.batches.items():
        table = decode_columns(batch, ["start", "time"])
        date_range = "".join(
            format_timestamp_range(table[name]) for name in ("start", "time") if name in table
        )
        log = logs.get(key) or ImportLog(batch.name, batch.kind, batch.row_count)
        records.append(ImportRecord(key, log, date_range, key in project.imports))
    return records


def _compute_coverage(name: str, rows: pd.DataFrame, project: Project) -> ChannelCoverage:
    days = pd.DatetimeIndex(project.channel.clock.get_broadcast_days(rows["start"]))
    hours = (rows["minutes"] / 60).groupby(days).sum().asfreq("D", fill_value=0)
    rating = float(np.average(rows["rating"], weights=rows["minutes"]))
    return ChannelCoverage(name, len(rows), rows["title"].nunique(), rating, hours)


def _format_summary(project: Project) -> str:
    own_history, channel = project.dataset.own_history, project.channel
    if own_history.empty:
        return "No ratings yet. Daypart needs past ratings to project and to plan."
    broadcasts = format_count(
        len(own_history), "simulated broadcast" if channel.simulated else "broadcast"
    )
    date_range = format_timestamp_range(own_history["start"])
    # Start with English text: a leading Hebrew or Arabic name would make the line right-to-left.
    summary = f"The history has {broadcasts} on {channel.name}, from {date_range}."
    if len(audience_names := list_audiences(project)) > 1:
        summary += f" Figures are for {channel.audience}, one of {len(audience_names)} audiences."
    return summary
