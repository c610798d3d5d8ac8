"""The validator, which judges every candidate reading of a file by the same checks."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.importing.file_layout import FileKind
from daypart.core.importing.formats.cells import RawSheet
from daypart.core.importing.validation import coverage, plausibility
from daypart.core.importing.validation.cell_usage import ROLE_CODES, CellUsage
from daypart.core.importing.validation.check_failure import CheckFailure
from daypart.core.importing.validation.sheet_sample import sample_sheet

_NIGHT_HOURS = 5


def find_failures(
    sheets: Sequence[RawSheet],
    usage: CellUsage,
    kind: FileKind,
    rows: pd.DataFrame,
    headed_roles: Collection[str],
) -> list[CheckFailure]:
    """Return what the parsed `rows` leave unexplained in `sheets`, most severe first.

    `headed_roles` are the roles whose column the file names by its heading.
    """
    failures = _iter_failures(sheets, usage, kind, rows, headed_roles)
    return sorted(failures, key=lambda failure: -failure.severity)


def compute_score(failures: Sequence[CheckFailure]) -> float:
    """Return the fraction of a file that a reading explains: the product of 1 - severity."""
    return float(np.prod([1 - 0.99 * failure.severity for failure in failures]))


def _iter_failures(
    sheets: Sequence[RawSheet],
    usage: CellUsage,
    kind: FileKind,
    rows: pd.DataFrame,
    headed_roles: Collection[str],
) -> Iterator[CheckFailure]:
    start_codes, title_codes = (_collect_codes(sheets, usage, role) for role in ("start", "title"))
    samples = [sample_sheet(sheet, usage.role_codes[sheet.name], start_codes) for sheet in sheets]
    if "start" not in rows:
        content = coverage.ReadContent(len(rows), title_codes[:0], pd.DatetimeIndex([]))
        unread_samples = [sample for sample in samples if not sample.role_codes.any()]
        yield from coverage.check_unread_records(unread_samples, content)
        yield from coverage.check_unread_tables(samples)
        return
    days = pd.DatetimeIndex(pd.unique(rows["start"].to_numpy("datetime64[D]").astype("M8[s]")))
    content = coverage.ReadContent(len(rows), title_codes, days)
    yield from coverage.check_unread_records(samples, content)
    yield from coverage.check_day_headings(samples, content)
    broadcast_days = (rows["start"].to_numpy() - np.timedelta64(_NIGHT_HOURS, "h")).astype("M8[D]")
    for index, sample in enumerate(samples):
        is_in_sheet = usage.record_sheets == index
        yield from coverage.check_day_columns(
            sample, usage.record_rows[is_in_sheet], broadcast_days[is_in_sheet].astype(np.int64)
        )
    if kind not in ("history", "schedule"):
        return
    yield from plausibility.check_timeline(rows)
    yield from plausibility.check_day_gaps(rows)
    yield from plausibility.check_channels(rows)
    yield from plausibility.check_titles(rows, samples, has_heading="title" in headed_roles)
    if "start" not in headed_roles:
        yield from plausibility.check_starts(rows)
    if kind == "history":
        yield from plausibility.check_ratings(rows, samples, has_heading="rating" in headed_roles)


def _collect_codes(sheets: Sequence[RawSheet], usage: CellUsage, role: str) -> IntArray:
    codes = [sheet.codes[usage.role_codes[sheet.name] == ROLE_CODES[role]] for sheet in sheets]
    return np.asarray(pd.unique(np.concatenate(codes)), np.int64)
