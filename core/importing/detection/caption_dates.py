"""Extraction of dates from captions: sheet names and the cells above the header."""

import re
from collections.abc import Iterable, Sequence

from daypart.core.importing.formats.cells import Cell, format_cell
from daypart.core.importing.parsers.dates import parse_date_components

_YEAR = re.compile(r"(?<!\d)(?:19[89]\d|20[0-6]\d)(?!\d)")
_METADATA_DATE_LABEL = re.compile(
    r"print|export|updat|revis|version|creat|generat|issued|stand\b", re.I
)


def find_date_caption(captions: Sequence[Cell]) -> Cell:
    """Return the caption with the most complete date, or "". The first wins a tie."""
    candidates = [cell for cell in captions if not _METADATA_DATE_LABEL.search(format_cell(cell))]
    ranked = [
        (
            (
                components.numbers is not None,
                components.is_date_only,
                components.year is not None,
                -index,
            ),
            cell,
        )
        for index, (cell, components) in enumerate(
            zip(candidates, parse_date_components(candidates), strict=True)
        )
        if components
    ]
    return max(ranked)[1] if ranked else ""


def find_caption_year(captions: Iterable[Cell]) -> int | None:
    """Return the one year in which `captions` begin, or None. `2026/2027` begins in 2026."""
    texts = [text for text in map(format_cell, captions) if not _METADATA_DATE_LABEL.search(text)]
    spans = [span for text in texts if (span := sorted(map(int, _YEAR.findall(text))))]
    years = {year for span in spans for year in span}
    is_one_span = any(span[-1] - span[0] <= 1 and set(span) == years for span in spans)
    return min(years) if is_one_span else None
