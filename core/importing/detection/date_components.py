"""Merging of dates and times that are split into year, month, day, hour and minute columns."""

from dataclasses import replace

import numpy as np

from daypart.core.importing.detection.raw_table import RawTable, deduplicate_headings
from daypart.core.importing.formats.cells import format_cell
from daypart.core.importing.parsers.header_synonyms import match_date_component

_COMPONENTS_BY_HEADING = {
    "Date": (("year", "month", "day"), "-"),
    "Start time": (("hour", "minute"), ":"),
}


def merge_date_components(table: RawTable) -> RawTable:
    """Return `table` with each complete set of component columns replaced by one column."""
    for merged_heading, (components, separator) in _COMPONENTS_BY_HEADING.items():
        component_indices = {
            match_date_component(heading): index for index, heading in enumerate(table.headings)
        }
        if not set(components) <= component_indices.keys():
            continue
        indices = [component_indices[component] for component in components]
        columns = [table.dictionary.build_column(table.codes[:, index]) for index in indices]
        if any(
            column.map_cells(lambda cell: format_cell(cell).isdecimal(), bool).mean() < 0.8
            for column in columns
        ):
            continue
        padded_texts = (
            column.map_cells(lambda cell: format_cell(cell).zfill(2)) for column in columns
        )
        codes = table.dictionary.encode_values(map(separator.join, zip(*padded_texts, strict=True)))
        other_indices = [index for index in range(len(table.headings)) if index not in indices]
        source_headings = ", ".join(table.headings[index] for index in indices)
        note = f"{merged_heading} was put together from {source_headings}."
        table = replace(
            table,
            headings=deduplicate_headings(
                [*(table.headings[index] for index in other_indices), merged_heading]
            ),
            codes=np.column_stack([table.codes[:, other_indices], codes]),
            notes=(*table.notes, note),
            origins=tuple(
                origin._replace(heading=merged_heading)
                if table.headings.index(origin.heading) in indices
                else origin
                for origin in table.origins
            ),
        )
    return table
