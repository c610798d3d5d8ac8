"""The measures of an airing: its rating, share, overnight and consolidated figures, by audience."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray
from daypart.core.importing.formats.cells import format_cell
from daypart.core.importing.parsed_file import RATING_COLUMN_PREFIX, get_measure_column
from daypart.core.importing.parsers.header_synonyms import (
    EXACT_MATCH,
    get_audience_words,
    is_audience_heading,
    match_header_roles,
    normalise_header,
    split_data_type,
)
from daypart.core.importing.records.column_reader import ColumnReader, TextArray

_NATIONAL_REGION = "National"
_DATA_TYPE_PRIORITY = ("consolidated", "", "overnight")
_MAX_SHARE = 100


@dataclass
class _MeasureGroup:
    """The columns of one measure and audience, by data type: overnight, consolidated or ""."""

    name: str
    columns: dict[str, FloatArray] = field(default_factory=dict)

    @property
    def best_values(self) -> FloatArray:
        """Each row's most final figure."""
        present = [self.columns[key] for key in _DATA_TYPE_PRIORITY if key in self.columns]
        values = present[0]
        for fallback in present[1:]:
            values = np.where(np.isnan(values), fallback, values)
        return values


def read_data_types(reader: ColumnReader) -> TextArray:
    """Return "overnight", "consolidated" or "" for each row."""
    return reader.get_column("data_type").map_cells(
        lambda cell: split_data_type(format_cell(cell), include_vague=True)[0]
    )


def read_regions(reader: ColumnReader, channels: TextArray) -> TextArray:
    """Return each row's region, or "" throughout if the regions only divide the channels."""
    regions = reader.read_texts("region")
    if (regions == "").all():
        return regions
    pairs = pd.DataFrame({"channel": channels, "region": regions})[reader.retained_mask]
    pairs = pairs.drop_duplicates()
    if pairs["channel"].is_unique and pairs["region"].nunique() > 1:
        return np.full(len(regions), "", object)
    return np.where(regions == "", _NATIONAL_REGION, regions)


def build_measure_columns(
    reader: ColumnReader, ratings: dict[str, FloatArray], audiences: TextArray, regions: TextArray
) -> dict[str, FloatArray | TextArray]:
    """Return `audience` and its measures, then the prefixed measures of each other audience.

    A region's viewers are another population, so the region is appended to the audience's name.
    """
    groups = _group_columns(ratings)
    first_name = groups[0].name
    if not reader.has_role("audience") and (len(groups) > 1 or is_audience_heading(first_name)):
        audiences = np.full(len(audiences), first_name, object)
    has_regions = (regions != "").any()
    if has_regions:
        audiences = np.where(audiences != "", audiences + " · " + regions, regions)
    if len(groups) > 1 and len(pd.unique(audiences[reader.retained_mask])) > 1:
        label = "regions" if has_regions else "audiences"
        reader.notes.append(f"The rows name their {label}, so only “{first_name}” was used.")
        groups = groups[:1]
    data_types = read_data_types(reader)
    columns: dict[str, FloatArray | TextArray] = {"audience": audiences}
    for group, shares in zip(groups, _read_shares(reader, groups), strict=True):
        measures = {"rating": group.best_values, "share": shares}
        for data_type in ("overnight", "consolidated"):
            labelled = np.where(data_types == data_type, measures["rating"], np.nan)
            measures[data_type] = group.columns.get(data_type, labelled)
        audience = "" if group is groups[0] else group.name
        columns |= {
            get_measure_column(measure, audience): values
            for measure, values in measures.items()
            if measure == "rating" or (measure, audience) == ("share", "") or (values >= 0).any()
        }
    return columns


def _group_columns(columns: dict[str, FloatArray]) -> list[_MeasureGroup]:
    """Group the headings that differ only in data type, such as Overnight TVR and Final TVR."""
    groups: dict[str, _MeasureGroup] = {}
    for heading, values in columns.items():
        data_type, name = split_data_type(heading, include_vague=True)
        name = name.removeprefix(RATING_COLUMN_PREFIX)
        key = normalise_header(name) or next(iter(groups), "rating")
        if key in groups and data_type in groups[key].columns:
            key = name = heading
        groups.setdefault(key, _MeasureGroup(name or "rating")).columns[data_type] = values
    return list(groups.values())


def _read_shares(reader: ColumnReader, groups: list[_MeasureGroup]) -> list[FloatArray]:
    """Return each group's share in percent: as given, else its rating over total viewing."""
    shares = [np.full(len(reader.table), np.nan) for _ in groups]
    for role in ("share", "total_viewing"):
        columns = {name: reader.read_numbers(role, name) for name in reader.get_headings(role)}
        for source in _group_columns(columns):
            indices = _match_audiences(source.name, groups)
            if not indices:
                reader.notes.append(f"“{source.name}” has no rating beside it, and was not used.")
            candidates = dict.fromkeys(indices, source.best_values)
            if role == "total_viewing" and indices:
                candidates = _divide_by_total(source.best_values, {i: groups[i] for i in indices})
            for index, values in candidates.items():
                is_invalid = (values < 0) | (values > _MAX_SHARE)
                if invalid_count := int((is_invalid & reader.retained_mask).sum()):
                    reader.notes.append(
                        f"“{source.name}” gives a share outside 0–100% in {invalid_count:,} of "
                        "the rows, where it was left blank."
                    )
                shares[index] = np.where(
                    np.isnan(shares[index]) & ~is_invalid, values, shares[index]
                )
    return shares


def _divide_by_total(totals: FloatArray, groups: dict[int, _MeasureGroup]) -> dict[int, FloatArray]:
    """Return the share of the one group that is in the unit of `totals`.

    A percentage over thousands gives a minute share, and the reverse gives one above 100.
    """
    shares = {
        index: 100 * group.best_values / np.where(totals > 0, totals, np.nan)
        for index, group in groups.items()
    }
    medians = {index: pd.Series(values).median() for index, values in shares.items()}
    best = max(shares, key=lambda index: medians[index] if medians[index] <= _MAX_SHARE else -1)
    return {best: shares[best]}


def _match_audiences(heading: str, groups: list[_MeasureGroup]) -> list[int]:
    """Return the indices of the `groups` that the share or total viewing `heading` describes."""
    named_audience = heading.partition(": ")[2]
    if named := [index for index, group in enumerate(groups) if group.name == named_audience]:
        return named
    if words := get_audience_words(heading):
        return [i for i, group in enumerate(groups) if get_audience_words(group.name) == words]
    # Bare measure names, such as TVR and 000s, count the same audience in different units.
    bare_indices = [
        index
        for index, group in enumerate(groups)
        if not get_audience_words(group.name)
        and (index == 0 or EXACT_MATCH in dict(match_header_roles(group.name)).values())
    ]
    return bare_indices or [0]
