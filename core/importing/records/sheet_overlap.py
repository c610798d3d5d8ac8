"""Sheets that cover the same hours: copies, time zones, audiences or channels."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from daypart.core.array_types import BoolArray, FloatArray
from daypart.core.importing.file_layout import AmbiguousLayoutError, LayoutChoice
from daypart.core.importing.parsers.times import SECONDS_PER_DAY
from daypart.core.importing.records.column_reader import ColumnReader, TextArray

_MIN_COPY_FRACTION, _MAX_CHANNEL_FRACTION = 0.9, 0.6
_ZONE_STEP_SECONDS = 30 * 60
_TIME_ZONE_NAME = re.compile(
    r"\b(?:gmt|utc|[a-z]{1,2}[esd]?t|msk|ksa|east\w*|west\w*|central|pacific|mountain|time|local)\b",
    re.I,
)
_PERIOD_SUFFIX = re.compile(r"[\s_(-]+(?:(?:week|wk|w|kw)\W*\d+|\d+[-./]\d[-./\d]*)\)?$", re.I)


def resolve_sheet_overlap(
    reader: ColumnReader, rows: pd.DataFrame
) -> tuple[TextArray | None, TextArray | None]:
    """Drop the rows that repeat another sheet, and name the sheets that stand for something.

    `rows` has the columns stream, start (seconds), minutes, title and rating. Return a channel and
    an audience per row, each None unless the sheets stand for them.
    """
    table = reader.table
    if len(table.sheet_names) < 2 or reader.layout.sheets == "together":
        return None, None
    labels = table.sheet_labels or table.sheet_names
    rows = rows.assign(sheet=table.sheet_indices, day=rows["start"] // SECONDS_PER_DAY)
    rows = rows[reader.retained_mask]
    sheet_rows = dict(list(rows.groupby("sheet")))
    # Sheets in one group are consecutive parts of one listing.
    groups: list[pd.DataFrame] = []
    meaning = "channels" if reader.layout.sheets == "channels" else ""
    for sheet, own in sheet_rows.items() if not meaning else ():
        label = labels[int(str(sheet))]
        overlapping_sheets = [
            (group, mask) for group in groups if (mask := _find_covered(own, group)).mean() > 0.5
        ]
        if not overlapping_sheets:
            groups[:1] = [pd.concat([*groups[:1], own])]
            continue
        relations = [
            _classify_overlap(own, group, mask, label) for group, mask in overlapping_sheets
        ]
        if "copy" in relations or "zone" in relations:
            is_zone = "zone" in relations
            repeated = own if is_zone else own[overlapping_sheets[relations.index("copy")][1]]
            reason = "another sheet in another time zone" if is_zone else "a copy of another sheet"
            reader.drop_rows(np.isin(np.arange(len(table)), repeated.index), reason, faulty=False)
            if is_zone:
                reader.notes.append(f"“{label}” repeats another sheet in another time zone.")
        elif relations[0] == "similar":
            raise _build_question(reader, labels[overlapping_sheets[0][0]["sheet"].iloc[0]], label)
        elif relations[0] == "complement":
            groups[:1] = [pd.concat([*groups[:1], own])]
        else:
            meaning = meaning or relations[0]
            groups.append(own)
    if not meaning:
        return None, None
    reader.notes.append(f"The sheets cover the same times, so they were read as {meaning}.")
    names = np.array(_strip_periods(labels), object)[table.sheet_indices]
    return (names, None) if meaning == "channels" else (None, names)


def _find_covered(own: pd.DataFrame, group: pd.DataFrame) -> BoolArray:
    """Mask the rows of `own` that start within the hours that `group` has on the same day."""
    group = group[group["day"].isin(own["day"])]
    spans = group.groupby(["stream", "day"])["start"].agg(["min", "max"])
    bounds = own.join(spans, on=["stream", "day"])
    return np.asarray(bounds["start"].between(bounds["min"] - 3600, bounds["max"] + 3600))


def _classify_overlap(
    own: pd.DataFrame, group: pd.DataFrame, is_covered: BoolArray, label: str
) -> str:
    """Return copy, zone, similar, complement, audiences or channels."""
    keys = ["stream", "start", "title"]
    matches = own[is_covered].merge(group.drop_duplicates(keys), on=keys)
    match_fraction = len(matches) / is_covered.sum()
    if match_fraction > _MAX_CHANNEL_FRACTION:
        if ((matches["rating_x"] - matches["rating_y"]).abs() > 0).mean() > 0.5:
            return "audiences" if match_fraction >= _MIN_COPY_FRACTION else "channels"
        return "copy" if match_fraction == 1 else "similar"
    length = min(len(own), len(group))
    offsets = own["start"].to_numpy()[:length] - group["start"].to_numpy()[:length]
    has_same_titles = own["title"].to_numpy()[:length] == group["title"].to_numpy()[:length]
    offsets %= SECONDS_PER_DAY
    is_shifted = has_same_titles & (offsets == offsets[0]) & (offsets % _ZONE_STEP_SECONDS == 0)
    has_other_ratings = (
        np.abs(own["rating"].to_numpy()[:length] - group["rating"].to_numpy()[:length]) > 0
    )
    if (is_shifted & ~has_other_ratings).mean() >= _MIN_COPY_FRACTION:
        # A timeshift channel also repeats another, but its name is no time zone.
        return "zone" if _TIME_ZONE_NAME.search(label) else "similar"
    if own["title"].nunique() == 1 or _is_disjoint(pd.concat([own, group])):
        return "complement"
    return "channels"


def _is_disjoint(rows: pd.DataFrame) -> bool:
    """Return whether the lengths of `rows` show that they are hardly ever on air together."""
    rows = rows.sort_values(["stream", "start"])
    gaps: FloatArray = np.abs(np.diff(rows["start"].to_numpy())) / 60
    return bool((rows["minutes"].to_numpy()[:-1] <= gaps + 2).mean() > 0.9)


def _strip_periods(labels: Sequence[str]) -> list[str]:
    """Return `labels` without a trailing week or date, unless that makes them all equal."""
    names = [_PERIOD_SUFFIX.sub("", label) for label in labels]
    return names if len(set(names)) > 1 else list(labels)


def _build_question(reader: ColumnReader, first: str, second: str) -> AmbiguousLayoutError:
    sheet_choices = [
        LayoutChoice(f"Read Only “{name}”", {"sheet": name})
        for name in (first, second)
        if name in reader.table.sheet_names
    ]
    return AmbiguousLayoutError(
        f"“{first}” and “{second}” have much the same programmes on the same days, but differ. "
        "Are they versions of one schedule, or separate channels?",
        "sheets",
        (*sheet_choices, LayoutChoice("Separate Channels", {"sheets": "channels"})),
    )
