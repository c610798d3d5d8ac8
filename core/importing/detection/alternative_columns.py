"""The columns that could take a role in place of the one that was detected."""

from collections.abc import Mapping

import numpy as np

from daypart.core.array_types import FloatArray
from daypart.core.importing.detection.column_roles import ColumnSample, sample_column
from daypart.core.importing.detection.raw_table import RawTable
from daypart.core.importing.parsers.header_synonyms import (
    NO_MATCH,
    get_match_level,
    match_header_roles,
)
from daypart.core.importing.parsers.times import compute_time_fraction, parse_times
from daypart.core.schedule.clock import MINUTES_PER_DAY

_MAX_GENRE_COUNT = 20
_MAX_TITLE_LENGTH = 70


def list_alternative_columns(table: RawTable, roles: Mapping[str, str], role: str) -> list[str]:
    """Return the unused columns whose cells suit `role`, those with a matching heading first."""
    samples = [
        sample_column(table, index)
        for index, heading in enumerate(table.headings)
        if not roles.get(heading) or (role == "title" and roles[heading] == "episode_title")
    ]
    headings = [sample.heading for sample in samples if _suits_role(sample, role)]
    return sorted(headings, key=lambda heading: get_match_level(heading, role))


def find_alternative(table: RawTable, roles: Mapping[str, str], heading: str) -> str:
    """Return an unused column that suits the role of `heading` as well as it does, or ""."""
    if roles[heading] == "title":
        return _find_alternative_title(table, roles, heading)
    if roles[heading] == "start":
        return _find_other_time_zone(table, roles, heading)
    alternatives = (
        alternative
        for alternative in list_alternative_columns(table, roles, "date")
        if get_match_level(alternative, "date") <= get_match_level(heading, "date")
        and table.get_column(alternative).non_empty_mask.mean() > 0.9
    )
    return next(alternatives, "")


def _find_other_time_zone(table: RawTable, roles: Mapping[str, str], start_heading: str) -> str:
    """If no heading names the start, return a column with the same times shifted."""
    if get_match_level(start_heading, "start") < NO_MATCH:
        return ""

    def read_minutes(heading: str) -> FloatArray:
        column = table.get_column(heading)
        return column.expand_to_rows(parse_times(column.cells).seconds // 60)

    for heading in list_alternative_columns(table, roles, "start"):
        offsets = (read_minutes(heading) - read_minutes(start_heading)) % MINUTES_PER_DAY
        offsets = offsets[np.isfinite(offsets)]
        if len(offsets) and offsets[0] % 60 == 0 and (offsets == offsets[0]).mean() > 0.9:
            return heading
    return ""


def _find_alternative_title(table: RawTable, roles: Mapping[str, str], title_heading: str) -> str:
    """Only a column that was chosen by its cells has alternatives.

    A title beside its episode names cannot be told from a genre beside its titles.
    """
    if get_match_level(title_heading, "title") < NO_MATCH:
        return ""
    title_count = len(table.get_column(title_heading).cells)
    is_titled = table.get_column(title_heading).non_empty_mask
    for heading in list_alternative_columns(table, roles, "title"):
        column = table.get_column(heading)
        is_on_left = table.headings.index(heading) < table.headings.index(title_heading)
        is_varied = (
            3 * len(column.cells) >= min(title_count, 3 * _MAX_GENRE_COUNT)
            if is_on_left
            else title_count < len(column.cells)
        )
        is_unheaded = not roles.get(heading) and (
            not match_header_roles(heading) or get_match_level(heading, "title") < NO_MATCH
        )
        if is_unheaded and is_varied and np.mean(column.non_empty_mask[is_titled]) > 0.9:
            return heading
    return ""


def _suits_role(sample: ColumnSample, role: str) -> bool:
    match role:
        case "title":
            long_fraction = sample.compute_fraction(lambda cell: len(str(cell)) > _MAX_TITLE_LENGTH)
            return sample.is_textual and len(set(sample.cells)) > 1 and long_fraction < 0.5
        case "channel":
            return sample.is_textual and 1 < len(set(sample.cells)) <= len(sample.cells) / 3
        case "start":
            return compute_time_fraction(sample.cells) >= 0.5
    return sample.accepts_role(role)
