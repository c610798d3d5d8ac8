"""Size limits for imported files, checked before the expensive work starts."""

from daypart.core.errors import DaypartError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 300 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_CELLS = 40_000_000
MAX_RATINGS = 5_000_000
"""Rows times audience columns."""
MAX_GRID_ROWS = 5000
"""A sheet with more rows is read as a list, without grid detection."""


def check_bytes(size: int, limit: int, subject: str) -> None:
    if size > limit:
        raise DaypartError(
            f"{subject} is over the limit of {limit // MEGABYTE:,} MB. Split it into smaller files."
        )


def check_count(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise DaypartError(
            f"it is over the limit of {limit:,} {unit}. Split it, or delete what is not needed."
        )


def check_extent(row_count: int, cell_count: int) -> None:
    check_count(row_count, MAX_ROWS, "rows")
    check_count(cell_count, MAX_CELLS, "cells (rows times columns, up to the furthest cell in use)")
