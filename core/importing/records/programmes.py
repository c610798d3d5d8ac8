"""Parsers for the columns that describe an airing's programme: title, episode, flags and genre."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daypart.core.importing.formats.cells import EncodedColumn
from daypart.core.importing.parsers.episode_numbers import (
    parse_episode,
    parse_episode_cell,
    parse_season,
)
from daypart.core.importing.parsers.title_markers import parse_status, parse_title_markers
from daypart.core.importing.records.column_reader import ColumnReader
from daypart.core.schedule.plan import MAX_EPISODES_PER_SLOT

_NUMBER_ROLES = ("season", "episode", "episode_to")


def read_titles_or_episode_titles(reader: ColumnReader) -> EncodedColumn:
    """Return the title column, with blanks filled from the episode title.

    A one-off has no series, so some files name it in the episode column alone.
    """
    titles, episode_titles = reader.get_column("title"), reader.get_column("episode_title")
    if not reader.has_role("episode_title"):
        return titles
    index = np.where(titles.non_empty_mask, titles.index, episode_titles.index + len(titles.cells))
    used_codes, index = np.unique(index, return_inverse=True)
    cells = [*titles.cells, *episode_titles.cells]
    return EncodedColumn(index, [cells[code] for code in used_codes.tolist()])


def read_programme_columns(reader: ColumnReader, titles: EncodedColumn) -> dict[str, NDArray[Any]]:
    """Return each field from its own column, or else from the markers in `titles`."""
    explicit_roles = {"premiere"} if reader.has_role("repeat") else set()
    explicit_roles |= {role for role in ("episode", "premiere", "finale") if reader.has_role(role)}
    marker_roles = (
        {"episode", "premiere", "finale"} - explicit_roles if reader.layout.marks else set()
    )
    markers = parse_title_markers(titles.texts.tolist(), marker_roles)

    def read_markers(field: str) -> NDArray[Any]:
        return titles.expand_to_rows(markers[field])

    columns = {"title": read_markers("title")}
    columns |= _read_episode_numbers(reader, {role: read_markers(role) for role in _NUMBER_ROLES})
    episode_titles = reader.read_texts("episode_title")
    columns["episode_title"] = np.where(
        reader.get_present_mask("episode_title") & reader.get_column("title").non_empty_mask,
        episode_titles,
        read_markers("episode_title"),
    )
    for role in ("premiere", "finale"):
        columns[role] = (
            reader.read_optional(role, partial(parse_status, role))
            if reader.has_role(role)
            else read_markers(role)
        )
    premiere, episode = columns["premiere"], columns["episode"]
    if reader.has_role("repeat"):
        repeat = reader.read_optional("repeat", partial(parse_status, "repeat"))
        columns["premiere"] = np.where(np.isnan(premiere), 1 - repeat, premiere)
    elif "premiere" in marker_roles and (premiere == 1).mean() > 0.05 and not (premiere == 0).any():
        # If a file marks its premieres, its unmarked episodes are repeats.
        columns["premiere"] = np.where(np.isnan(premiere) & np.isfinite(episode), 0, premiere)
    return columns | {
        "genre": reader.read_texts("genre"),
        "score": reader.read_scores(),
        "buzz": reader.read_optional("buzz"),
    }


def _read_episode_numbers(
    reader: ColumnReader, markers: dict[str, NDArray[Any]]
) -> dict[str, NDArray[Any]]:
    """Return `_NUMBER_ROLES`, each from its own column, the episode column or the `markers`."""
    numbers = dict(markers)

    def override_numbers(role: str, values: NDArray[Any]) -> None:
        numbers[role] = np.where(np.isnan(values), numbers[role], values)

    if reader.has_role("episode"):
        # Reports the unreadable cells.
        reader.read_optional("episode", lambda cell: 0 if parse_episode_cell(cell) else np.nan)
        column = reader.get_column("episode")
        parsed_cells = [parse_episode_cell(cell) for cell in column.cells]
        for role in _NUMBER_ROLES:
            values = [getattr(parsed, role) if parsed else None for parsed in parsed_cells]
            override_numbers(role, column.expand_to_rows(np.array(values, float)))
    for role, parse in (("season", parse_season), ("episode_to", parse_episode)):
        if reader.has_role(role):
            override_numbers(role, reader.read_optional(role, parse))
    extra_count = numbers["episode_to"] - numbers["episode"]
    is_range = (extra_count > 0) & (extra_count < MAX_EPISODES_PER_SLOT)
    return numbers | {"episode_to": np.where(is_range, numbers["episode_to"], np.nan)}
