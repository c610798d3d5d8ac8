"""Detection of catalogue columns that have no role but may limit the rights."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from daypart.core.importing.detection.column_roles import ColumnSample, sample_column
from daypart.core.importing.detection.raw_table import RawTable
from daypart.core.importing.formats.cells import Cell
from daypart.core.importing.parsers.header_synonyms import is_descriptive_heading
from daypart.core.importing.parsers.times import looks_like_time

_MAX_COUNT = 1000


class UnexplainedLimit(NamedTuple):
    heading: str
    content: str
    """What the cells hold: dates, hours or counts."""
    example: Cell
    possible_roles: tuple[str, ...]


def list_unexplained_limits(
    table: RawTable, roles: Mapping[str, str], dismissed: Collection[str]
) -> list[UnexplainedLimit]:
    """Return the unused columns of dates, hours or counts, except the `dismissed` headings and
    those that are known to describe the title.
    """
    samples = [
        sample_column(table, index)
        for index, heading in enumerate(table.headings)
        if not roles.get(heading)
        and heading not in dismissed
        and not is_descriptive_heading(heading)
    ]
    return [limit for sample in samples if sample.cells and (limit := _classify_column(sample))]


def _classify_column(sample: ColumnSample) -> UnexplainedLimit | None:
    heading, example = sample.heading, sample.cells[0]
    if sample.date_fraction >= 0.3 and not sample.has_fractions:
        return UnexplainedLimit(heading, "dates", example, ("available_to", "available_from"))
    if sample.compute_fraction(looks_like_time) >= 0.3:
        return UnexplainedLimit(heading, "hours", example, ("earliest", "latest"))
    if sample.is_numeric and not sample.has_fractions and sample.numbers.max() < _MAX_COUNT:
        is_row_number = len(sample.numbers) > 3 and (sample.numbers[1:] > sample.numbers[:-1]).all()
        if not is_row_number:
            return UnexplainedLimit(heading, "counts", example, ("runs_left", "episodes"))
    return None
