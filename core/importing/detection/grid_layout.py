"""Detection of schedule grids (days across, times down) and their conversion to one row per
programme.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from daypart.core.errors import DaypartError
from daypart.core.importing import size_limits
from daypart.core.importing.detection.caption_dates import find_caption_year, find_date_caption
from daypart.core.importing.detection.grid_time_axis import GridTimeAxis, read_time_axis
from daypart.core.importing.detection.raw_table import (
    CellOrigin,
    RawTable,
    SkippedRow,
    deduplicate_headings,
    describe_skipped_sheet,
    format_sheet_location,
)
from daypart.core.importing.file_layout import AmbiguousLayoutError, FileLayout
from daypart.core.importing.formats.cells import (
    Cell,
    RawSheet,
    format_cell,
    format_column_letter,
    quote_cell,
)
from daypart.core.importing.parsers.dates import DateComponents, parse_date_components, parse_dates
from daypart.core.importing.parsers.numbers import is_number
from daypart.core.importing.parsers.times import SECONDS_PER_DAY, looks_like_time

_DITTO_MARKS = {
    '"',
    "''",
    "〃",
    "″",
    "”",
    "↓",
    "|",
    "cont",
    "cont.",
    "cont'd",
    "(cont)",
    "(cont'd)",
}


@dataclass(frozen=True, eq=False)
class _GridBlock:
    """The part of a grid under one row of day headings."""

    sheet: RawSheet
    is_transposed: bool
    """Whether the original sheet has days down and times across."""
    header_row: int
    date_row: int
    top: int
    bottom: int
    day_headings: dict[int, Cell]
    """Heading cells by column index."""
    time_axes: list[GridTimeAxis]
    has_dates: bool

    def get_captions(self) -> list[Cell]:
        above = range(self.header_row - 1, max(self.header_row - 4, -1), -1)
        return [
            *(cell for row in above for cell in self.sheet.get_row(row) if cell != ""),
            self.sheet.name,
        ]

    def format_address(self, row: int, column: int) -> str:
        row, column = self.get_position(row, column)
        return f"cell {format_column_letter(column)}{row + 1}"

    def get_position(self, row: int, column: int) -> tuple[int, int]:
        """Return the (row, column) of a cell in the original sheet."""
        return (column, row) if self.is_transposed else (row, column)

    def select_time_axes(self, column: int, filled_rows: Sequence[int] = ()) -> list[GridTimeAxis]:
        """Return the time axes for the day in `column`: the nearest group on its left, or else on
        its right.

        If the group on the right defines different slots, as for a weekend, return the group that
        best matches `filled_rows`.
        """
        group_starts = np.flatnonzero(np.diff([axis.column for axis in self.time_axes]) > 1) + 1
        groups = [
            self.time_axes[start:stop]
            for start, stop in pairwise([0, *group_starts.tolist(), len(self.time_axes)])
        ]
        left = next((group for group in reversed(groups) if group[0].column < column), groups[0])
        right = next((group for group in groups if group[0].column > column), left)
        if not (filled_rows and _has_independent_slots(right, left)):
            return left
        is_filled = np.isin(np.arange(self.top, self.bottom), filled_rows)
        return min(
            left,
            right,
            key=lambda group: int((np.isfinite(group[0].label_seconds) ^ is_filled).sum()),
        )


def read_grids(sheets: Sequence[RawSheet], layout: FileLayout) -> RawTable | None:
    """Flatten the grids in `sheets` into one table. Return None if there is no grid."""
    small_sheets = [sheet for sheet in sheets if len(sheet.codes) <= size_limits.MAX_GRID_ROWS]
    blocks = [
        block
        for sheet in small_sheets
        for block in _find_blocks(sheet, is_transposed=False)
        or _find_blocks(_transpose_sheet(sheet), is_transposed=True)
    ]
    if not blocks:
        return None
    if any(block.has_dates for block in blocks):
        blocks = [block for block in blocks if block.has_dates]
    sheet_names = tuple(dict.fromkeys(block.sheet.name for block in blocks))
    skipped_rows = [
        describe_skipped_sheet(sheet, "a sheet with no dated grid")
        for sheet in sheets
        if sheet.name not in sheet_names
    ]
    zone_headings, main_zone = _get_time_zone_headings(blocks[0])
    notes: list[str] = []
    records: list[list[Cell]] = []
    origins: list[tuple[int, int, str]] = []
    positions: list[list[tuple[int, int]]] = []
    for block, days in zip(blocks, _iter_block_dates(blocks, layout, notes), strict=True):
        sheet_name = block.sheet.name
        for day, row, column, timing, axis_columns in _iter_programmes(
            block, days, len(zone_headings), main_zone
        ):
            title, address = block.sheet.get_cell(row, column), block.format_address(row, column)
            if isinstance(timing, str):
                location = format_sheet_location(
                    sheet_name if len(sheet_names) > 1 else "", address
                )
                skipped_rows.append(SkippedRow(location, timing, format_cell(title), faulty=False))
            else:
                records.append([str(day), *timing, title])
                origins.append((sheet_names.index(sheet_name), row + 1, address))
                sources = [
                    (block.date_row, column),
                    *((row, axis) for axis in axis_columns),
                    (row, column),
                ]
                positions.append([block.get_position(*source) for source in sources])
    if not records:
        return None
    if sum(is_number(record[-1]) for record in records) > 0.8 * len(records):
        raise DaypartError("its grid holds numbers, not titles. Ratings need a row per broadcast.")
    headings = deduplicate_headings(["Date", *zone_headings, "Length", "Title"])
    start_roles = ["start" if zone == main_zone else "" for zone in range(len(zone_headings))]
    dictionary = blocks[0].sheet.dictionary
    return RawTable(
        headings,
        dictionary.encode_values(cell for record in records for cell in record).reshape(
            len(records), -1
        ),
        dictionary,
        np.array([origin[0] for origin in origins]),
        np.array([origin[1] for origin in origins]),
        sheet_names,
        ((),) * len(sheet_names),
        cell_addresses=tuple(origin[2] for origin in origins),
        roles=dict(zip(headings, ["date", *start_roles, "minutes", "title"], strict=True)),
        skipped_rows=tuple(skipped_rows),
        notes=tuple(dict.fromkeys(notes)),
        origins=tuple(
            CellOrigin(heading, rows, columns)
            for heading, (rows, columns) in zip(
                (*headings[:-2], headings[-1]), np.transpose(positions, (1, 2, 0)), strict=True
            )
        ),
    )


def _transpose_sheet(sheet: RawSheet) -> RawSheet:
    merges = tuple((first[::-1], last[::-1]) for first, last in sheet.merged_ranges)
    return replace(sheet, codes=sheet.codes.T, merged_ranges=merges)


def _find_blocks(sheet: RawSheet, *, is_transposed: bool) -> list[_GridBlock]:
    cells = sheet.dictionary.build_column(sheet.codes.ravel())
    cell_dates = [
        components if components and components.is_date_only else None
        for components in parse_date_components(cells.cells)
    ]
    grid = cells.index.reshape(sheet.codes.shape)
    is_day = np.array([components is not None for components in cell_dates])[grid]
    width = sheet.codes.shape[1]
    is_time = np.array([looks_like_time(cell) for cell in cells.cells])[grid]
    groups: list[list[tuple[int, dict[int, DateComponents]]]] = []
    for row in np.flatnonzero((is_day.sum(axis=1) > 1) & ~is_time.any(axis=1)).tolist():
        days = {
            column: components
            for column, code in enumerate(grid[row])
            if (components := cell_dates[code])
        }
        dates = {column: components for column, components in days.items() if components.numbers}
        days = dates if 2 * len(dates) >= len(days) else days
        if len(set(days.values())) > 1:
            if not groups or row - groups[-1][-1][0] > 2:
                groups.append([])
            groups[-1].append((row, days))
    blocks = []
    for group, bottom in zip(
        groups, [*(next_group[0][0] for next_group in groups[1:]), len(grid)], strict=False
    ):
        if len(group) > 3:
            continue
        # Prefer a row of dates to a row of weekdays, unless it has only two dates above a wider
        # row.
        max_day_count = max(len(days) for _, days in group)
        wide_rows = [(row, days) for row, days in group if len(days) > min(2, max_day_count - 1)]
        row, days = max(
            wide_rows,
            key=lambda entry: sum(bool(components.numbers) for components in entry[1].values()),
        )
        top = group[-1][0] + 1
        candidate_axes = (
            read_time_axis(sheet, column, top, bottom) for column in range(width * (top < bottom))
        )
        # In a transposed sheet, times on a day's own row indicate a list, not a grid.
        axes = [
            axis for axis in candidate_axes if axis and not (is_transposed and axis.column in days)
        ]
        axis_columns = {axis.column for axis in axes}
        # If each day has its own time column, the heading is above it and the titles are in the
        # next column.
        columns = {
            column + (column in axis_columns): sheet.get_cell(row, column) for column in days
        }
        columns = {
            column: day
            for column, day in columns.items()
            if column not in axis_columns and column < width
        }
        other_columns = set(np.flatnonzero(sheet.codes[top:bottom].any(axis=0)).tolist())
        other_columns -= {*axis_columns, *columns}
        # Days with their own times and further columns are lists side by side.
        are_lists = axis_columns >= days.keys() and len(other_columns) >= len(days) - 1
        if axes and columns and not are_lists:
            has_dates = any(components.numbers for components in days.values())
            blocks.append(
                _GridBlock(
                    sheet,
                    is_transposed,
                    wide_rows[0][0],
                    row,
                    top,
                    bottom,
                    columns,
                    axes,
                    has_dates,
                )
            )
    return blocks


def _get_time_zone_headings(block: _GridBlock) -> tuple[list[str], int]:
    """Return the first day's time column headings, and the index of the fullest column."""
    axes = block.select_time_axes(min(block.day_headings))
    names = [format_cell(block.sheet.get_cell(block.top - 1, axis.column)) for axis in axes]
    names = [f"Start {name}".strip() if len(axes) > 1 else "Start" for name in names]
    return names, int(np.argmax([np.isfinite(axis.label_seconds).sum() for axis in axes]))


def _iter_block_dates(
    blocks: list[_GridBlock], layout: FileLayout, notes: list[str]
) -> Iterator[list[date | None]]:
    if not blocks[0].has_dates:
        yield from _iter_weekday_dates(blocks, layout, notes)
        return
    cells = [cell for block in blocks for cell in block.day_headings.values()]
    year = find_caption_year(cell for block in blocks for cell in block.get_captions())
    days, date_notes = parse_dates(cells, layout.date_order, layout.week, year)
    notes += date_notes
    for index in range(1, len(days)):
        previous_day, day = days[index - 1 : index + 1]
        expected_day = (
            previous_day + timedelta(1) if previous_day and previous_day < date.max else None
        )
        if (
            expected_day
            and day
            and expected_day != day
            and (expected_day.month, expected_day.day) == (day.month, day.day)
        ):
            days[index] = expected_day
            notes.append(
                f"Days dated {day.year} follow on from {expected_day.year}, and were read so."
            )
    for block in blocks:
        yield days[: len(block.day_headings)]
        days = days[len(block.day_headings) :]


def _iter_weekday_dates(
    blocks: list[_GridBlock], layout: FileLayout, notes: list[str]
) -> Iterator[list[date | None]]:
    """Yield the dates of each undated block: the week in its caption, or else the week after the
    previous block.
    """
    week = layout.week
    for block in blocks:
        if not layout.week and (caption := find_date_caption(block.get_captions())):
            year = find_caption_year(block.get_captions())
            (caption_date,), _ = parse_dates([caption], layout.date_order, None, year)
            if week := caption_date or week:
                notes.append(
                    f"The grid has weekdays only: its week is that of {quote_cell(caption)}."
                )
        if week is None:
            raise AmbiguousLayoutError(
                "its grid has weekdays but no dates. Give its first day.", "week"
            )
        headings = list(block.day_headings.values())
        days = parse_dates(headings, reference_date=week)[0]
        if not layout.week and days[0] and days[0] != week:
            # A caption may name any day of the week, such as its last.
            week = days[0] - timedelta(7)
            days = parse_dates(headings, reference_date=week)[0]
        yield days
        week += timedelta(7)


def _iter_programmes(
    block: _GridBlock, days: list[date | None], zone_count: int, main_zone: int
) -> Iterator[tuple[date | None, int, int, list[Cell] | str, list[int]]]:
    """Yield (date, row, column, timing, time columns) per non-empty cell.

    `timing` is the start times and the duration, or the reason for skipping the cell.
    """
    sheet, top = block.sheet, block.top
    merge_extents = {
        (row, column): (left, last)
        for (row, left), (last, right) in sheet.merged_ranges
        if top <= row < block.bottom
        for column in range(left, min(right + 1, sheet.codes.shape[1]))
    }
    has_vertical_merges = any(
        last > row and column in block.day_headings
        for (row, column), (_, last) in merge_extents.items()
    )
    for column, day in zip(block.day_headings, days, strict=True):
        spans = {
            row: merge_extents.get((row, column), (column, row)) for row in range(top, block.bottom)
        }
        filled_rows = [row for row, (left, _) in spans.items() if sheet.codes[row, left]]
        axes = block.select_time_axes(column, filled_rows)
        axis = axes[min(main_zone, len(axes) - 1)]
        zone_axes = [axes[min(zone, len(axes) - 1)] for zone in range(zone_count)]
        offsets = [_compute_axis_offset(zone_axis, axis) for zone_axis in zone_axes]
        axis_columns = [zone_axis.column for zone_axis in zone_axes]
        ditto_rows = {
            row
            for row in filled_rows
            if format_cell(sheet.get_cell(row, spans[row][0])).lower() in _DITTO_MARKS
        }
        times = axis.label_seconds if _has_continuation_rows(block, axis) else axis.row_seconds
        timed_rows = [
            row for row in filled_rows if row not in ditto_rows and not np.isnan(times[row - top])
        ]
        next_rows = dict(pairwise([*timed_rows, block.bottom]))
        for row in filled_rows:
            left, last = spans[row]
            if day is None:
                yield day, row, left, "under a date that does not exist", []
            elif row in next_rows:
                ends_with_merge = (
                    has_vertical_merges and last + 1 not in ditto_rows and times is axis.row_seconds
                )
                start = times[row - top]
                minutes = (
                    axis.get_end_seconds((last + 1 if ends_with_merge else next_rows[row]) - top)
                    - start
                ) / 60
                starts = [_format_seconds(start + offset) for offset in offsets]
                yield day, row, left, [*starts, minutes if minutes > 0 else ""], axis_columns
            elif row not in ditto_rows and left == column:
                yield day, row, left, "no time on its row", []
    used_columns = {*block.day_headings, *(axis.column for axis in block.time_axes)}
    for row, column in np.argwhere(sheet.codes[top : block.bottom]).tolist():
        if column not in used_columns:
            yield None, top + row, column, "under no day", []


def _has_continuation_rows(block: _GridBlock, axis: GridTimeAxis) -> bool:
    """Return whether the rows between time labels continue the cells above, for example with
    episode names.
    """
    is_filled = block.sheet.codes[block.top : block.bottom, list(block.day_headings)] != 0
    is_labelled = np.isfinite(axis.label_seconds)
    below = is_filled[:-1][is_labelled[:-1]] & is_filled[1:][is_labelled[:-1]]
    continuation_count = below[~is_labelled[1:][is_labelled[:-1]]].sum()
    return bool(continuation_count > 0.9 * is_filled[is_labelled].sum())


def _has_independent_slots(right: list[GridTimeAxis], left: list[GridTimeAxis]) -> bool:
    """Return whether the `right` axes define different slots from `left`, rather than the same
    slots in another time zone.
    """
    differences = (right[0].label_seconds - left[0].label_seconds) % (15 * 60)
    return len(right) == len(left) and bool((differences > 0).sum() > 2)


def _compute_axis_offset(other_axis: GridTimeAxis, axis: GridTimeAxis) -> float:
    """Return the median number of seconds by which `other_axis` is ahead of `axis`."""
    is_comparable = np.isfinite(other_axis.label_seconds) & np.isfinite(axis.row_seconds)
    return (
        float(np.median((other_axis.label_seconds - axis.row_seconds)[is_comparable]))
        if is_comparable.any()
        else 0.0
    )


def _format_seconds(seconds: float) -> str:
    minute = round((seconds % SECONDS_PER_DAY if seconds < 0 else seconds) / 60)
    return f"{minute // 60:02}:{minute % 60:02}"
