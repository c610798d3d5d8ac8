"""Parsers for tables with a start time in each row: ratings, schedules, ad breaks and minute
ratings.
"""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, FloatArray, IntArray
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.importing import size_limits
from daypart.core.importing.formats.cells import format_cell, is_error_cell
from daypart.core.importing.parsed_file import RATING_COLUMN_PREFIX
from daypart.core.importing.parsers.header_synonyms import (
    EXACT_MATCH,
    is_ad_break,
    is_audience_heading,
    is_off_air,
    is_total,
    match_header_roles,
    normalise_header,
)
from daypart.core.importing.records.column_reader import ColumnReader, TextArray
from daypart.core.importing.records.duplicate_rows import drop_duplicate_airings
from daypart.core.importing.records.durations import read_durations
from daypart.core.importing.records.measures import (
    build_measure_columns,
    read_data_types,
    read_regions,
)
from daypart.core.importing.records.programmes import (
    read_programme_columns,
    read_titles_or_episode_titles,
)
from daypart.core.importing.records.row_days import forward_fill
from daypart.core.importing.records.sheet_overlap import resolve_sheet_overlap
from daypart.core.importing.records.timestamps import read_timestamps, to_datetime64
from daypart.core.job import JobContext
from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock
from daypart.core.schedule.edits.airing_edits import MAX_TITLE_LENGTH

ColumnArrays = dict[str, NDArray[Any]]

_MIN_TOTAL_ROW_MINUTES = 360
_MAX_BREAK_MINUTES = 30
_KEY_COLUMNS = ("channel", "title", "audience", "season", "episode")


def read_airings(
    reader: ColumnReader, file_name: str, clock: BroadcastClock | None, job: JobContext
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the valid rows, and the ad breaks listed among the programmes."""
    kind = reader.layout.kind
    filter_rows = not (kind == "schedule" and reader.layout.every_row)
    channels, audiences = _read_labels(reader, "channel"), _read_labels(reader, "audience")
    regions, data_types = read_regions(reader, channels), read_data_types(reader)
    label_ids = np.zeros(len(reader.table), np.intp)
    for labels in (channels, audiences, regions, data_types):
        if (labels == labels[:1]).all():
            continue
        label_ids = pd.factorize(label_ids * (len(labels) + 1) + pd.factorize(labels)[0])[0]
    stream_ids = label_ids * len(reader.table.sheet_names) + reader.table.sheet_indices
    timestamps = read_timestamps(reader, stream_ids, clock, file_name)
    job.raise_if_cancelled()
    starts = timestamps.starts
    slot_minutes = (timestamps.ends - starts) / 60
    gaps = np.where(slot_minutes > 0, slot_minutes, _compute_start_gaps(starts, stream_ids))
    minutes = np.where(
        slot_minutes > 0, slot_minutes, read_durations(reader, gaps, is_ad_break=kind == "breaks")
    )
    minutes[~((minutes > 0) & (minutes <= MINUTES_PER_DAY))] = np.nan
    ratings = _read_ratings(reader)
    if len(reader.table.sheet_names) > 1:
        airings = {
            "stream": label_ids,
            "start": starts,
            "minutes": minutes,
            "title": read_titles_or_episode_titles(reader).map_cells(format_cell),
            "rating": next(iter(ratings.values()), np.nan),
        }
        sheet_channels, sheet_audiences = resolve_sheet_overlap(reader, pd.DataFrame(airings))
        channels = channels if sheet_channels is None else sheet_channels
        audiences = audiences if sheet_audiences is None else sheet_audiences
    channels = _resolve_channels(reader, channels)
    columns: ColumnArrays = {
        "channel": channels,
        "start": to_datetime64(starts),
        "minutes": minutes,
    }
    job.raise_if_cancelled()
    breaks = coerce_to_schema("breaks")
    is_break = _find_ad_breaks(reader) & ~(minutes > _MAX_BREAK_MINUTES)
    if kind == "breaks":
        reader.drop_rows(~is_break & is_break.any(), "a programme, not an ad break", faulty=False)
        reader.drop_unreadable("minutes", np.isnan(minutes))
        columns["rating"] = next(iter(ratings.values()), np.full(len(starts), np.nan))
    elif kind == "minutes":
        _drop_unrated(reader, ratings)
        del columns["minutes"]
        columns |= _build_channel_columns(reader, ratings)
    else:
        if kind == "history":
            is_first_audience = audiences == next(iter(audiences[reader.retained_mask]), "")
            is_break_row = (
                reader.retained_mask & is_break & is_first_audience & np.isfinite(minutes)
            )
            break_columns = columns | {"rating": next(iter(ratings.values()))}
            breaks = coerce_to_schema("breaks", _build_frame(break_columns, is_break_row))
            reader.drop_rows(is_break_row, "not a programme, but kept as an ad break", faulty=False)
        reader.drop_rows(is_break & filter_rows, "an ad break, not a programme", faulty=False)
        # Programmes are planned in whole minutes, so the seconds of an as-run log are truncated.
        columns["start"] = to_datetime64(starts // 60 * 60)
        columns["minutes"] = np.maximum(np.round(minutes), 1)
        is_total_row = reader.retained_mask & (minutes >= _MIN_TOTAL_ROW_MINUTES)
        is_total_row[is_total_row] = [
            is_total(title) for title in reader.read_texts("title")[is_total_row]
        ]
        reader.drop_totals(is_total_row)
        titles = read_titles_or_episode_titles(reader)
        reader.drop_rows(~titles.non_empty_mask, "no title")
        is_title_too_long = titles.map_cells(lambda cell: len(str(cell)) > MAX_TITLE_LENGTH, bool)
        reader.drop_rows(is_title_too_long, f"its title is over {MAX_TITLE_LENGTH} characters long")
        reader.drop_rows(titles.map_cells(is_error_cell, bool), "its title cannot be read")
        is_unscheduled = filter_rows & titles.expand_to_rows(
            np.array([is_off_air(t, include_words=kind == "schedule") for t in titles.texts], bool)
        )
        is_unscheduled &= reader.retained_mask
        reader.drop_rows(is_unscheduled, "off air, not a programme", faulty=False)
        # A programme of unknown length ends where the channel goes off air.
        is_last = np.isnan(minutes) & _find_rows_before(is_unscheduled, starts, stream_ids)
        columns["minutes"] = np.where(is_last, np.maximum(np.round(gaps), 1), columns["minutes"])
        if kind == "history":
            _drop_unrated(reader, ratings)
        columns |= read_programme_columns(reader, titles)
        if kind == "history":
            columns["break_factor"] = reader.read_optional("break_factor")
            columns |= build_measure_columns(reader, ratings, audiences, regions)
        else:
            estimates = reader.read_optional("estimate")
            columns["estimate"] = np.where(estimates >= 0, estimates, np.nan)
    job.raise_if_cancelled()
    keys: ColumnArrays = {key: columns[key] for key in _KEY_COLUMNS if key in columns}
    if filter_rows:
        drop_duplicate_airings(reader, {"start": starts, **keys, "data_type": data_types})
    reader.check_any_retained()
    return _build_frame(columns, reader.retained_mask), breaks


def _build_frame(columns: ColumnArrays, row_mask: BoolArray) -> pd.DataFrame:
    rows = slice(None) if row_mask.all() else row_mask
    return pd.DataFrame({name: values[rows] for name, values in columns.items()}, copy=False)


def _read_labels(reader: ColumnReader, role: str) -> TextArray:
    """Return the text of the `role` column, forward-filled if at least half is empty."""
    column = reader.get_column(role)
    if not reader.has_role(role) or column.non_empty_mask.mean() > 0.5:
        return column.map_cells(format_cell)
    codes = reader.table.codes[:, reader.table.headings.index(reader.get_headings(role)[0])]
    return reader.table.dictionary.build_column(forward_fill(codes)).map_cells(format_cell)


def _resolve_channels(reader: ColumnReader, channels: TextArray) -> TextArray:
    channel_names = [name for name in pd.unique(channels[reader.retained_mask]) if name]
    if len(channel_names) == 1 and reader.layout.channel:
        return np.full(len(channels), reader.layout.channel, object)
    if len(channel_names) > 1 and not reader.layout.channel:
        reader.drop_rows(channels == "", "no channel")
    return np.where(channels == "", reader.layout.channel or "".join(channel_names[:1]), channels)


def _compute_start_gaps(starts: FloatArray, stream_ids: IntArray) -> FloatArray:
    """Return the minutes from each start to the next start in the same stream, or NaN."""
    order = np.lexsort((starts, stream_ids))
    gaps = np.full(len(starts), np.nan)
    gaps[order[:-1]] = np.where(
        np.diff(stream_ids[order]) == 0, np.diff(starts[order]) / 60, np.nan
    )
    return gaps


def _find_rows_before(row_mask: BoolArray, starts: FloatArray, stream_ids: IntArray) -> BoolArray:
    """Mask the rows that directly precede, in time, a row of `row_mask` in the same stream."""
    is_before = np.zeros(len(starts), bool)
    if row_mask.any():
        order = np.lexsort((starts, stream_ids))
        is_before[order[:-1]] = row_mask[order[1:]] & (np.diff(stream_ids[order]) == 0)
    return is_before


def _find_ad_breaks(reader: ColumnReader) -> BoolArray:
    custom_break_title = normalise_header(reader.layout.break_title)

    # Trailing digits do not matter to `is_ad_break`, so a series' episodes share one call.
    is_usual_break = cache(is_ad_break)

    def is_break(cell: str | float) -> bool:
        return is_usual_break(str(cell).rstrip("0123456789")) or (
            bool(custom_break_title) and normalise_header(format_cell(cell)) == custom_break_title
        )

    matches_title, matches_genre = (
        reader.get_column(role).map_cells(is_break, bool) for role in ("title", "genre")
    )
    return np.asarray(matches_title | matches_genre)


def _read_ratings(reader: ColumnReader) -> dict[str, FloatArray]:
    headings = reader.get_headings("rating")
    size_limits.check_count(len(headings) * len(reader.table), size_limits.MAX_RATINGS, "ratings")
    return {heading: reader.read_numbers("rating", heading) for heading in headings}


def _drop_unrated(reader: ColumnReader, ratings: dict[str, FloatArray]) -> None:
    table = np.stack(list(ratings.values()))
    reader.drop_rows(np.asarray((table < 0).any(axis=0)), "a rating below zero")
    reader.drop_unreadable("rating", np.asarray(np.isnan(table).all(axis=0)))
    for heading, values in ratings.items() if len(ratings) > 1 else ():
        if unreadable_count := int(
            (
                np.isnan(values) & reader.retained_mask & reader.get_present_mask("rating", heading)
            ).sum()
        ):
            reader.notes.append(f"“{heading}” cannot be read in {unreadable_count:,} of the rows.")


def _build_channel_columns(reader: ColumnReader, ratings: dict[str, FloatArray]) -> ColumnArrays:
    """Return minute ratings as one `rating` column, or as a prefixed column per channel."""
    first_heading = next(iter(ratings))
    is_measure_heading = any(
        match_level == EXACT_MATCH and role != "total_viewing"
        for role, match_level in match_header_roles(first_heading)
    ) or is_audience_heading(first_heading)
    if (
        reader.has_role("channel")
        or is_measure_heading
        or (len(ratings) == 1 and reader.layout.channel)
    ):
        return {"rating": ratings[first_heading]}
    return {
        RATING_COLUMN_PREFIX + name.removeprefix(RATING_COLUMN_PREFIX): values
        for name, values in ratings.items()
    }
