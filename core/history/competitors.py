"""Competitors' schedules: monitored or listed where available, otherwise drafted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from statistics import fmean

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import Columns
from daypart.core.columns import concatenate_rows, select_rows
from daypart.core.history.channel_dataset import ChannelDataset, select_channel_rows
from daypart.core.history.competitor_edits import AIRED, LISTED, USUAL, apply_competitor_edits
from daypart.core.history.draft.usual_grid import draft_usual_grid, get_last_drafted_day
from daypart.core.history.table_memoisation import memoise_per_table
from daypart.core.history.table_schemas import NUMBER, TEXT, TIME
from daypart.core.schedule.clock import BroadcastClock

_LOOKBACK = np.timedelta64(56, "D")
"""Period from which a competitor's ratings are taken. One absent from it has no usual grid."""
_COLUMNS = {
    "channel": TEXT,
    "start": TIME,
    "minutes": NUMBER,
    "title": TEXT,
    "genre": TEXT,
    "rating": NUMBER,
    "basis": TEXT,
}

type _GroupKey = tuple[str | bool, int]
type _MeanRatings = dict[_GroupKey, float]


def list_competitors(dataset: ChannelDataset) -> list[str]:
    """Return the other channels by recent viewing, descending, then those that appear only in
    listings.
    """
    ranked = _rank_channels(dataset.history)
    names = dict.fromkeys([*ranked, *sorted(dataset.listings["channel"].unique())])
    return [name for name in names if name not in ("", dataset.channel.name)]


def build_competitor_grids(
    dataset: ChannelDataset, first_day: date, day_count: int = 7, names: Sequence[str] | None = None
) -> pd.DataFrame:
    """Return `build_competitor_grid` for each of `names`, by default all, as one frame."""
    names = list_competitors(dataset) if names is None else names
    grids = [build_competitor_grid(dataset, name, first_day, day_count) for name in names]
    return pd.DataFrame(concatenate_rows(grids) if grids else None, columns=[*_COLUMNS]).astype(
        _COLUMNS
    )


def build_competitor_grid(
    dataset: ChannelDataset, name: str, first_day: date, day_count: int = 7
) -> Columns:
    """Return the programmes of channel `name` for `day_count` broadcast days from `first_day`.

    The columns are channel, start, minutes, title, genre, rating and basis. The basis is `AIRED`
    for monitored airings, `LISTED` for a published schedule, and `USUAL` for the draft of the
    channel's regular week. The user's corrections are `EDITED`.

    `AIRED` ratings are measured. The others are the recent mean of
    the title, or else of the hour, or NaN.
    """
    clock, history = dataset.channel.clock, dataset.history
    span = clock.get_day_span(first_day, day_count)
    start, end = np.array(span, TIME)
    rated = _get_channel_columns(history, name, AIRED)
    cutoff = _get_lookback_start(history, first_day, end)
    recent_row, first_row, end_row = rated["start"].searchsorted([cutoff, start, end]).tolist()
    aired = select_rows(rated, slice(first_row, end_row))
    listed = _get_channel_columns(dataset.listings, name, LISTED)
    listed = select_rows(listed, (listed["start"] >= start) & (listed["start"] < end))
    grid = concatenate_rows([aired, _drop_monitored_listings(listed, aired, clock)])
    if recent_row < end_row:
        covered_days = clock.get_broadcast_days(grid["start"])
        days = np.datetime64(first_day, "D") + np.arange(day_count)
        usual = _draft_missing_days(history, name, days[~np.isin(days, covered_days)], clock)
        grid = concatenate_rows([grid, *usual])
    if edits := [edit for edit in dataset.competitor_edits if edit.channel == name]:
        grid = apply_competitor_edits(grid, edits, span)
    if (is_upcoming := grid["basis"] != AIRED).any():
        means = _compute_mean_ratings(history, name, recent_row, end_row, clock)
        grid["rating"][is_upcoming] = _estimate_ratings(
            select_rows(grid, is_upcoming), means, clock
        )
    grid["channel"] = np.full(len(is_upcoming), name, object)
    return select_rows(grid, np.argsort(grid["start"], kind="stable"))


@memoise_per_table
def _rank_channels(history: pd.DataFrame) -> list[str]:
    """Return the channels in `history` by recent viewing, descending."""
    recent = history[history["start"] >= history["start"].max() - _LOOKBACK]
    viewing = (recent["rating"] * recent["minutes"]).groupby(recent["channel"]).sum()
    channels: list[str] = viewing.sort_values(ascending=False, kind="stable").index.tolist()
    return channels


@memoise_per_table
def _get_channel_columns(table: pd.DataFrame, name: str, basis: str) -> Columns:
    return _to_grid_columns(select_channel_rows(table, name), basis)


def _to_grid_columns(rows: pd.DataFrame, basis: str) -> Columns:
    return {
        "start": rows["start"].to_numpy(TIME),
        "minutes": rows["minutes"].to_numpy(float),
        "title": rows["title"].to_numpy(object),
        "genre": rows["genre"].to_numpy(object),
        "rating": rows["rating"].to_numpy(float) if basis == AIRED else np.full(len(rows), np.nan),
        "basis": np.full(len(rows), basis, object),
    }


def _get_lookback_start(
    history: pd.DataFrame, first_day: date, end: np.datetime64
) -> np.datetime64:
    """Return `_LOOKBACK` before `first_day`, or before the last airing until `end` if earlier."""
    starts = history["start"].to_numpy()
    last_starts = starts[: starts.searchsorted(end)][-1:]
    return np.datetime64(min([np.datetime64(first_day), *last_starts]) - _LOOKBACK, "s")


def _drop_monitored_listings(listed: Columns, aired: Columns, clock: BroadcastClock) -> Columns:
    """Return the listings after each day's last monitored airing. Monitoring can stop mid-day."""
    midpoints = aired["start"] + (aired["minutes"] * 30).astype("timedelta64[s]")
    aired_days, listed_days = (
        clock.get_broadcast_days(t["start"]).tolist() for t in (aired, listed)
    )
    monitored_until = dict(zip(aired_days, midpoints.tolist(), strict=True))
    is_unmonitored = [
        day not in monitored_until or start > monitored_until[day]
        for day, start in zip(listed_days, listed["start"].tolist(), strict=True)
    ]
    return select_rows(listed, np.array(is_unmonitored, bool))


def _draft_missing_days(
    history: pd.DataFrame, name: str, missing_days: NDArray[np.datetime64], clock: BroadcastClock
) -> Iterator[Columns]:
    """Yield the usual grid of `name` on `missing_days`, each drafted from earlier `history`."""
    starts = _get_channel_columns(history, name, AIRED)["start"]
    is_future = missing_days > clock.get_broadcast_days(starts[-1])
    for days in (missing_days[~is_future], missing_days[is_future]):
        if not len(days):
            continue
        day_start = np.datetime64(clock.to_datetime(days[0].item(), clock.day_start), "s")
        if row_count := int(starts.searchsorted(day_start)):
            last_day = get_last_drafted_day(starts[row_count - 1].item().date(), days[-1].item())
            grid = _draft_columns(history, name, row_count, clock, last_day)
            yield select_rows(grid, np.isin(clock.get_broadcast_days(grid["start"]), days))


@memoise_per_table
def _draft_columns(
    history: pd.DataFrame, name: str, row_count: int, clock: BroadcastClock, last_day: date
) -> Columns:
    """Return the usual grid that follows the first `row_count` rows of channel `name`."""
    rows = select_channel_rows(history, name).iloc[:row_count]
    return _to_grid_columns(draft_usual_grid(rows, clock, last_day), USUAL)


@memoise_per_table
def _compute_mean_ratings(
    history: pd.DataFrame, name: str, start_row: int, end_row: int, clock: BroadcastClock
) -> list[_MeanRatings]:
    """Return the means of these rows of channel `name`, for each of `_list_group_keys`."""
    rows = select_rows(_get_channel_columns(history, name, AIRED), slice(start_row, end_row))
    rows = select_rows(rows, ~np.isnan(rows["rating"]))
    means = []
    for keys in _list_group_keys(rows, clock):
        groups = defaultdict[_GroupKey, list[float]](list)
        for key, rating in zip(keys, rows["rating"].tolist(), strict=True):
            groups[key].append(rating)
        means.append({key: fmean(ratings) for key, ratings in groups.items()})
    return means


def _list_group_keys(rows: Columns, clock: BroadcastClock) -> list[list[_GroupKey]]:
    """Return each row's title and hour, and each row's day type and hour."""
    hours = (clock.get_broadcast_minutes(rows["start"]) // 60).tolist()
    columns = rows["title"], clock.get_weekend_mask(rows["start"])
    return [list(zip(column.tolist(), hours, strict=True)) for column in columns]


def _estimate_ratings(
    upcoming: Columns, means: list[_MeanRatings], clock: BroadcastClock
) -> list[float]:
    """Return the title's mean rating at that hour, else the hour's mean, so a repeat does not
    inherit its premiere's.
    """
    by_title, by_day_type = means
    return [
        by_title.get(title_key, by_day_type.get(day_type_key, np.nan))
        for title_key, day_type_key in zip(*_list_group_keys(upcoming, clock), strict=True)
    ]
