"""Parsers for tables keyed by title: catalogues, viewing logs and reviews."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import FloatArray
from daypart.core.importing.formats.cells import Cell, format_cell
from daypart.core.importing.parsers.header_synonyms import is_total
from daypart.core.importing.parsers.times import SECONDS_PER_DAY
from daypart.core.importing.records.column_reader import ColumnReader
from daypart.core.importing.records.durations import read_durations
from daypart.core.importing.records.licence_terms import build_licences, read_licence_terms
from daypart.core.importing.records.row_days import read_epoch_days
from daypart.core.importing.records.timestamps import (
    read_timestamps,
    to_datetime64,
)
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import BroadcastClock

_LICENCE_KEY_COLUMNS = (
    "season",
    "available_from",
    "available_to",
    "earliest",
    "latest",
    "channels",
)
"""Rows of one title that agree in these columns are revisions of one licence."""
_SERIES_ROLES = ("episodes", "next_episode")
_DESCRIPTIVE_COLUMNS = (
    "genre",
    "score",
    "year",
    "country",
    "cast",
    "director",
    "description",
    "tags",
    "certificate",
    "popularity",
)


def read_catalogue(reader: ColumnReader) -> pd.DataFrame:
    """Parse a catalogue, in which each row is one licence of a title."""
    names, minutes = reader.read_texts("title"), read_durations(reader)
    reader.drop_rows(names == "", "no title")
    reader.drop_totals(np.isnan(minutes) | (minutes > SECONDS_PER_DAY / 60))
    is_last_row = np.arange(len(names)) == len(names) - 1
    reader.drop_rows(is_last_row & is_total(names[-1]), "a total or an average", faulty=False)
    terms = read_licence_terms(reader)
    minutes = _read_lengths(reader, minutes, terms)
    years = reader.read_optional("year")
    genres, tags = (
        reader.get_column(role).map_cells(_normalise_list) for role in ("genre", "tags")
    )
    season_index = list(terms).index("season")
    columns: dict[str, NDArray[Any]] = {
        "title": _disambiguate_titles(names, years, reader),
        "minutes": minutes,
        "genre": np.array([genre_list.partition(", ")[0] for genre_list in genres], object),
        "score": reader.read_scores(),
        **{role: _read_count(reader, role) for role in _SERIES_ROLES},
        **{name: terms[name].to_numpy() for name in terms.columns[:season_index]},
        "year": years,
        **{
            role: reader.get_column(role).map_cells(_normalise_list)
            for role in ("country", "cast", "director")
        },
        "description": reader.read_texts("description"),
        "tags": np.array(
            [
                _normalise_list(f"{genre_list.partition(', ')[2]},{tag_list}")
                for genre_list, tag_list in zip(genres, tags, strict=True)
            ],
            object,
        ),
        "certificate": reader.read_texts("certificate"),
        "popularity": reader.read_optional("popularity"),
        **{name: terms[name].to_numpy() for name in terms.columns[season_index:]},
    }
    key_columns = (name for name in ("title", "minutes", *_LICENCE_KEY_COLUMNS) if name in columns)
    reader.drop_duplicates(
        {name: columns[name] for name in key_columns}, "listed again further down"
    )
    return _build_retained_frame(reader, columns)


def build_titles(catalogue: pd.DataFrame) -> tuple[Title, ...]:
    """Return a title for each row. Importing joins the rows of one title."""
    titles = []
    for row, licence in zip(catalogue.to_dict("records"), build_licences(catalogue), strict=True):
        values = {name: value for name, value in row.items() if value == value}
        for name in values.keys() & {"minutes", "year", "season", *_SERIES_ROLES}:
            values[name] = round(values[name])
        titles.append(
            Title(
                values["title"],
                values.get("minutes", 0),
                licences=(licence,) if licence else (),
                **{
                    name: values[name]
                    for name in (*_DESCRIPTIVE_COLUMNS, "season", *_SERIES_ROLES)
                    if name in values
                },
            )
        )
    return tuple(titles)


def _read_lengths(reader: ColumnReader, minutes: FloatArray, terms: pd.DataFrame) -> FloatArray:
    """Return whole minutes. A row with no length is dropped, unless that would lose a limit."""
    is_valid = (minutes > 0) & (minutes <= SECONDS_PER_DAY / 60)
    limits = terms.drop(columns=["cost", "season"])
    has_limit = (limits.notna() & (limits != "")).any(axis=1).to_numpy()
    reader.drop_rows((minutes == 0) & ~has_limit, "no length")
    reader.drop_unreadable("minutes", ~is_valid & ~has_limit)
    if len(rows := np.flatnonzero(~is_valid & reader.retained_mask)):
        reader.notes.append(
            f"The length cannot be read in {len(rows):,} of the rows, as in "
            f"{reader.table.format_location(int(rows[0]))}. Their rights apply, but a title with "
            "no length is not proposed."
        )
    return np.where(is_valid, np.maximum(np.round(minutes), 1), np.nan)


def _read_count(reader: ColumnReader, role: str) -> FloatArray:
    counts = reader.read_optional(role)
    return np.where(counts >= 0, counts, np.nan)


def read_viewing(
    reader: ColumnReader, file_name: str, clock: BroadcastClock | None
) -> pd.DataFrame:
    columns = {role: reader.read_texts(role) for role in ("viewer", "title")}
    for role, values in columns.items():
        reader.drop_rows(values == "", f"no {role}")
    if reader.has_role("start"):
        # Row order does not indicate midnight rollover here, so each row is its own stream.
        stream_ids = np.arange(len(reader.table))
        seconds = read_timestamps(reader, stream_ids, clock, file_name).starts
    else:
        seconds = read_epoch_days(reader, reader.get_column("date")) * SECONDS_PER_DAY
        reader.drop_unreadable("date", np.isnan(seconds) & reader.has_role("date"))
    columns["time"] = to_datetime64(seconds)
    reader.drop_duplicates(columns, "listed again further down")
    return _build_retained_frame(reader, columns | {"score": reader.read_optional("score")})


def read_reviews(reader: ColumnReader) -> pd.DataFrame:
    columns = {role: reader.read_texts(role) for role in ("title", "text")}
    for role, values in columns.items():
        reader.drop_rows(values == "", f"no {role}")
    reader.drop_duplicates(columns, "listed again further down")
    return _build_retained_frame(reader, columns)


def _build_retained_frame(reader: ColumnReader, columns: dict[str, NDArray[Any]]) -> pd.DataFrame:
    reader.check_any_retained()
    return pd.DataFrame({name: values[reader.retained_mask] for name, values in columns.items()})


def _normalise_list(cell: Cell) -> str:
    """Convert `['drama', 'crime']` or `drama|crime` to `drama, crime`."""
    line = format_cell(cell)
    if line.startswith("[") and line.endswith("]"):
        line = re.sub(r"""(?:^\[|(?<=,)) ?['"]?|['"]?(?:\]$|(?=,))""", "", line)
    return ", ".join(part for piece in re.split(r"[,;|]", line) if (part := piece.strip()))


def _disambiguate_titles(
    names: NDArray[Any], years: FloatArray, reader: ColumnReader
) -> NDArray[Any]:
    """Append the year to each name that occurs with several years, as for a remake."""
    frame = pd.DataFrame({"name": names, "year": years})[reader.retained_mask & np.isfinite(years)]
    ambiguous_rows = frame.index[frame.groupby("name")["year"].transform("nunique") > 1]
    names = names.copy()
    names[ambiguous_rows] = [f"{names[row]} ({years[row]:.0f})" for row in ambiguous_rows]
    return names
