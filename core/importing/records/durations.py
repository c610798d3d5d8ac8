"""Conversion of a duration column to minutes, from minutes, seconds, hours or fractions of
a day.
"""

import re

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.importing.formats.cells import quote_cell
from daypart.core.importing.parsers.header_synonyms import normalise_header
from daypart.core.importing.parsers.times import parse_duration
from daypart.core.importing.records.column_reader import ColumnReader

_MINUTES_PER_UNIT = {"minutes": 1, "seconds": 1 / 60, "hours": 60, "parts of a day": 1440}
_UNIT_PATTERNS = {
    "minutes": r"\bmin|\bмин|分",
    "seconds": r"\b(?:s|se[ckg]\w*|сек\w*)\b|秒",
    "hours": r"\b(?:hours|hrs|std|stunden|heures|horas)\b",
}
_MAX_MEDIAN_MINUTES = 300


def read_durations(
    reader: ColumnReader, gaps: FloatArray | None = None, *, is_ad_break: bool = False
) -> FloatArray:
    """Return each row's duration in minutes.

    `gaps` holds the minutes to each row's end or to the next start, and is used to infer the unit.
    `is_ad_break` lowers the plausible median duration.
    """
    column = reader.get_column("minutes")
    formatted_minutes = column.map_cells(parse_duration, float)
    numbers = np.where(np.isnan(formatted_minutes), reader.read_numbers("minutes"), np.nan)
    max_median = 15 if is_ad_break else _MAX_MEDIAN_MINUTES
    heading = next(iter(reader.get_headings("minutes")), "")
    if np.isfinite(formatted_minutes).any():
        # 45:00 is minutes and seconds, where 01:30 is hours and minutes.
        is_two_part = column.map_cells(
            lambda cell: bool(re.fullmatch(r"\d+:\d\d(?::00)?", str(cell))), bool
        )
        if is_two_part[np.isfinite(formatted_minutes)].all():
            default_unit = "seconds" if np.nanmedian(formatted_minutes) > max_median else "minutes"
            formatted_minutes = (
                formatted_minutes
                * _MINUTES_PER_UNIT[
                    _infer_unit(formatted_minutes, gaps, ("minutes", "seconds")) or default_unit
                ]
            )
    if np.isfinite(numbers).any():
        heading_unit = next(
            (
                unit_name
                for unit_name, pattern in _UNIT_PATTERNS.items()
                if re.search(pattern, normalise_header(heading))
            ),
            "",
        )
        default_unit = "seconds" if np.nanmedian(numbers) > max_median else "minutes"
        default_unit = "parts of a day" if np.nanmax(numbers) < 0.5 else default_unit
        unit = heading_unit or _infer_unit(numbers, gaps, tuple(_MINUTES_PER_UNIT)) or default_unit
        if unit != "minutes" and not heading_unit:
            reader.notes.append(f"{quote_cell(heading)} was read as {unit}.")
        numbers = numbers * _MINUTES_PER_UNIT[unit]
    return np.where(np.isnan(formatted_minutes), numbers, formatted_minutes)


def _infer_unit(durations: FloatArray, gaps: FloatArray | None, units: tuple[str, ...]) -> str:
    """Return the unit in which over half of `durations` are within 25% of `gaps`, or ""."""
    if gaps is None or not (is_comparable := np.isfinite(durations) & (gaps > 0)).any():
        return ""
    ratios = durations[is_comparable] / gaps[is_comparable]
    match_fractions = {
        unit: (np.abs(ratios * _MINUTES_PER_UNIT[unit] - 1) < 0.25).mean() for unit in units
    }
    best_unit = max(match_fractions, key=match_fractions.__getitem__)
    return best_unit if match_fractions[best_unit] > 0.5 else ""
