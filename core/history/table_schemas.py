"""The columns of every table that Daypart passes around as a `DataFrame`.

Text is `str` and empty when unknown. Numbers and flags (1 or 0) are `float64` and NaN when
unknown. Times are naive local `datetime64[s]`.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final, Literal

import numpy as np
import pandas as pd

from daypart.core.array_types import Columns
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.seasons import is_finale

TableKind = Literal["history", "schedule", "breaks", "minutes", "viewing", "reviews"]

TEXT: Final = "str"
NUMBER: Final = "float64"
TIME: Final = "datetime64[s]"
_MISSING_VALUES = {TEXT: "", NUMBER: np.nan, TIME: np.datetime64("NaT", "s")}
_EPOCH, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)

_SCHEDULE_COLUMNS = {
    "channel": TEXT,
    "start": TIME,
    "minutes": NUMBER,
    "title": TEXT,
    "season": NUMBER,
    "episode": NUMBER,
    "episode_to": NUMBER,
    "episode_title": TEXT,
    "premiere": NUMBER,
    "finale": NUMBER,
    "genre": TEXT,
    "score": NUMBER,
    "buzz": NUMBER,
}
COLUMNS: dict[TableKind, dict[str, str]] = {
    "history": {
        **_SCHEDULE_COLUMNS,
        "break_factor": NUMBER,
        "audience": TEXT,
        "rating": NUMBER,
        "share": NUMBER,
        "overnight": NUMBER,
        "consolidated": NUMBER,
    },
    "schedule": {**_SCHEDULE_COLUMNS, "estimate": NUMBER},
    "breaks": {"channel": TEXT, "start": TIME, "minutes": NUMBER, "rating": NUMBER},
    "minutes": {"channel": TEXT, "start": TIME, "rating": NUMBER},
    "viewing": {"viewer": TEXT, "title": TEXT, "time": TIME, "score": NUMBER},
    "reviews": {"title": TEXT, "text": TEXT},
}
OPTIONAL_COLUMNS = frozenset(
    {"season", "episode_to", "episode_title", "share", "overnight", "consolidated", "estimate"}
)
"""Columns that a stored batch omits when they are blank, so that its digest does not depend on the
format version that imported it."""
KEY_COLUMNS: dict[TableKind, list[str]] = {
    "history": ["start", "channel", "audience"],
    "schedule": ["start", "channel"],
    "breaks": ["start", "channel"],
    "minutes": ["start", "channel"],
    "viewing": ["time", "viewer", "title"],
    "reviews": ["title", "text"],
}
"""Columns that identify a row, so that a later import can revise it."""
AIRING_KEYS = ["channel", "start", "title"]
"""Columns that are equal in the rows of one airing's audiences."""


def coerce_to_schema(kind: TableKind, frame: pd.DataFrame | None = None) -> pd.DataFrame:
    """Return `frame` with exactly the columns and dtypes of `kind`, preserving row order."""
    frame = pd.DataFrame() if frame is None else frame.reset_index(drop=True)
    columns = {}
    for name, dtype in COLUMNS[kind].items():
        if name not in frame:
            columns[name] = pd.Series(_MISSING_VALUES[dtype], frame.index, dtype)
            continue
        column = frame[name].astype(pd.api.types.pandas_dtype(dtype))
        columns[name] = column.fillna("") if dtype == TEXT else column
    return pd.DataFrame(columns, copy=False)


def build_schedule_table(
    airings: Sequence[Airing], channel: str, catalogue: Catalogue
) -> pd.DataFrame:
    """Return `build_schedule_columns` as a frame."""
    columns = build_schedule_columns(airings, channel, catalogue)
    return pd.DataFrame(
        {
            name: pd.array(values, TEXT) if values.dtype == object else values
            for name, values in columns.items()
        }
    )


def build_schedule_columns(
    airings: Sequence[Airing], channel: str, catalogue: Catalogue
) -> Columns:
    """Return the columns of a schedule table with one row per airing.

    An open slot has an empty title. A strand that has no title is listed, and so is projected,
    under its label.
    """
    entries = [catalogue.get(airing.title) for airing in airings]
    return {
        "channel": np.full(len(airings), channel, object),
        # NumPy converts integers several times faster than `datetime` objects.
        "start": np.array([(airing.start - _EPOCH) // _SECOND for airing in airings], TIME),
        "minutes": np.array([airing.minutes for airing in airings], NUMBER),
        "title": np.array([airing.listed_title for airing in airings], object),
        "season": np.array([airing.season for airing in airings], NUMBER),
        "episode": np.array([airing.episode for airing in airings], NUMBER),
        "episode_to": np.array([airing.episode_to for airing in airings], NUMBER),
        "episode_title": np.array([airing.episode_title for airing in airings], object),
        "premiere": np.array([airing.premiere for airing in airings], NUMBER),
        "finale": np.array([is_finale(airing, catalogue) for airing in airings], NUMBER),
        "genre": np.array([title.genre if title else "" for title in entries], object),
        "score": np.array([title.score if title else None for title in entries], NUMBER),
        "buzz": np.full(len(airings), np.nan),
        "estimate": np.full(len(airings), np.nan),
    }
