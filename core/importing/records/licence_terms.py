"""Parsing of the licence in each catalogue row. An unreadable term puts the licence on hold."""

import math
import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import BoolArray, FloatArray
from daypart.core.importing.formats.cells import Cell, format_cell, quote_cell
from daypart.core.importing.parsers.episode_numbers import parse_season
from daypart.core.importing.parsers.header_synonyms import is_unlimited
from daypart.core.importing.parsers.numbers import is_missing, parse_flag
from daypart.core.importing.parsers.times import SECONDS_PER_DAY, parse_times
from daypart.core.importing.records.column_reader import ColumnReader
from daypart.core.importing.records.row_days import read_epoch_days
from daypart.core.importing.records.timestamps import to_datetime64
from daypart.core.schedule.licences import UNRESTRICTED, Licence
from daypart.core.text import format_count

_DATE_ROLES = ("available_from", "available_to", "counted_from")
_COUNT_ROLES = ("runs_left", "runs_allowed", "runs_used", "free_repeat_days", "free_repeats")
_HOUR_ROLES = ("earliest", "latest")
_OPTIONAL_COLUMNS = (
    "counted_from",
    "runs_used",
    "counting",
    "channels",
    "free_repeat_days",
    "free_repeats",
    "hold",
)
"""Left out of the table if they are blank in every row."""
_COUNTING_PATTERNS = {"airing": r"airing|transmission|play|\btx\b", "episode": r"episode"}


def read_licence_terms(reader: ColumnReader) -> pd.DataFrame:
    """Return the terms of every row of `reader`, in the canonical columns."""
    numbers = _read_dates(reader) | {role: reader.read_numbers(role) for role in _COUNT_ROLES}
    numbers |= {role: _read_minute_of_day(reader, role) for role in _HOUR_ROLES}
    numbers["cost"] = reader.read_numbers("cost")
    numbers["season"] = reader.get_column("season").map_cells(parse_season, float)
    # A licence that has been overused has no runs left.
    numbers["runs_left"] = np.maximum(numbers["runs_left"], 0)
    for role, values in numbers.items():
        is_invalid = (values % 1 > 0) & (role in _COUNT_ROLES)
        is_invalid |= (values < 0) & (role not in _DATE_ROLES)
        numbers[role] = np.where(is_invalid, math.nan, values)
    counting = reader.get_column("counting").map_cells(_parse_counting)
    holds = _find_holds(
        reader,
        {role: np.isnan(values) for role, values in numbers.items()} | {"counting": counting == ""},
    )
    is_reversed = numbers["available_to"] < numbers["available_from"]
    holds[is_reversed & (holds == "")] = "its rights end before they begin"
    _add_hold_note(reader, holds)

    runs_allowed = numbers.pop("runs_allowed")
    is_derived = np.isnan(numbers["runs_left"]) & ~np.isnan(runs_allowed)
    runs_used = np.where(is_derived, np.nan_to_num(numbers["runs_used"]), numbers["runs_used"])
    derived_runs = np.maximum(runs_allowed - runs_used, 0)
    numbers["runs_left"] = np.where(is_derived, derived_runs, numbers["runs_left"])
    numbers["runs_used"] = runs_used
    terms = pd.DataFrame(
        {
            **numbers,
            **{role: to_datetime64(numbers[role] * SECONDS_PER_DAY) for role in _DATE_ROLES},
            "counting": counting,
            "channels": reader.get_column("channels").map_cells(_parse_channels),
            "hold": holds,
        }
    )
    is_blank = (terms.isna() | (terms == ""))[reader.retained_mask].all()
    used_columns = [name for name in _OPTIONAL_COLUMNS if not is_blank[name]]
    window_columns = ["available_from", "available_to", "runs_left", *_HOUR_ROLES]
    return terms[[*window_columns, "cost", "season", *used_columns]]


def build_licences(catalogue: pd.DataFrame) -> list[Licence | None]:
    """Return the licence of each row of `catalogue`, or None for a row that states no terms."""
    licences = [_build_licence(row) for row in catalogue.to_dict("records")]
    # In a file with no terms at all, a season describes the series and limits nothing.
    has_terms = any(licence != Licence(licence.season) for licence in licences)
    return [licence if has_terms and licence != UNRESTRICTED else None for licence in licences]


def _build_licence(row: dict[Any, Any]) -> Licence:
    values = {name: value for name, value in row.items() if value == value and value != ""}
    integer_fields = {"runs_left": "runs"} | {
        name: name
        for name in ("season", "runs_used", "free_repeat_days", "free_repeats", *_HOUR_ROLES)
    }
    terms: dict[str, Any] = {
        **{field: round(values[name]) for name, field in integer_fields.items() if name in values},
        **{name: values[name].date() for name in _DATE_ROLES if name in values},
        **{name: values[name] for name in ("cost", "counting", "hold") if name in values},
    }
    return Licence(channels=tuple(filter(None, values.get("channels", "").split(", "))), **terms)


def _find_holds(reader: ColumnReader, unparsed_masks: dict[str, BoolArray]) -> NDArray[Any]:
    """Return each row's reason for a hold: its `hold` cell, or else its first unreadable term."""
    holds = reader.get_column("hold").map_cells(_parse_hold).astype(object)
    for role, is_unparsed in unparsed_masks.items():
        column = reader.get_column(role)
        has_limit = column.map_cells(partial(_states_limit, role), bool)
        for row in np.flatnonzero(is_unparsed & has_limit & (holds == "")).tolist():
            heading = reader.get_headings(role)[0]
            holds[row] = f"{quote_cell(column[row])} under “{heading}” cannot be read"
    return holds


def _states_limit(role: str, cell: Cell) -> bool:
    if role.startswith("runs") and format_cell(cell).casefold() == "none":
        # This can mean no runs or no limit.
        return True
    is_declined = role in (*_HOUR_ROLES, "free_repeat_days") and parse_flag(cell) == 0
    return not (is_missing(cell) or is_unlimited(cell) or is_declined)


def _add_hold_note(reader: ColumnReader, holds: NDArray[Any]) -> None:
    if len(rows := np.flatnonzero((holds != "") & reader.retained_mask)):
        row = int(rows[0])
        reader.notes.append(
            f"{format_count(len(rows), 'licence')} will be on hold, and not proposed. "
            f"In {reader.table.format_location(row)}, {reader.read_texts('title')[row]}: "
            f"{holds[row]}."
        )


def _read_dates(reader: ColumnReader) -> dict[str, FloatArray]:
    """Return the date columns as epoch days.

    They are parsed together, since any of them can determine the date order.
    """
    table = reader.table
    present_roles = [role for role in _DATE_ROLES if reader.has_role(role)]
    indices = [table.headings.index(reader.get_headings(role)[0]) for role in present_roles]
    days = read_epoch_days(reader, table.dictionary.build_column(table.codes[:, indices].T.ravel()))
    days_by_role = dict(
        zip(present_roles, days.reshape(len(present_roles), len(table)), strict=True)
    )
    return {role: days_by_role.get(role, np.full(len(table), np.nan)) for role in _DATE_ROLES}


def _read_minute_of_day(reader: ColumnReader, role: str) -> FloatArray:
    column = reader.get_column(role)
    return column.expand_to_rows(parse_times(column.cells).seconds // 60 % (SECONDS_PER_DAY // 60))


def _parse_counting(cell: Cell) -> str:
    text = format_cell(cell).casefold()
    return next((key for key, words in _COUNTING_PATTERNS.items() if re.search(words, text)), "")


def _parse_channels(cell: Cell) -> str:
    text = format_cell(cell)
    if is_missing(cell) or is_unlimited(cell) or text.casefold() in ("all", "all channels"):
        return ""
    return ", ".join(name for part in re.split(r"[,;|]", text) if (name := part.strip()))


def _parse_hold(cell: Cell) -> str:
    if is_missing(cell) or parse_flag(cell) == 0:
        return ""
    return "the catalogue says so" if parse_flag(cell) == 1 else format_cell(cell)
