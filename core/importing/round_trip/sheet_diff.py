"""Compares the grid and list sheets of an exported workbook with the airings that were exported."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from daypart.core.errors import DaypartError
from daypart.core.exporting.round_trip_metadata import (
    CONTINUATION_PREFIX,
    GRID_CORNER,
    ONE_LINE_SEPARATOR,
    OPEN_SLOT_LABELS,
    REPEAT_MARKER,
    ExportedAiring,
)
from daypart.core.importing.formats.cells import (
    Cell,
    RawSheet,
    format_cell,
    format_column_letter,
    normalise_cell,
    quote_cell,
)
from daypart.core.importing.parsers.dates import parse_dates
from daypart.core.importing.parsers.numbers import parse_numbers
from daypart.core.importing.parsers.times import parse_times
from daypart.core.importing.parsers.title_markers import parse_status
from daypart.core.project.workbook_edits import ListedEstimate
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, BroadcastClock
from daypart.core.schedule.episode_labels import apply_episode_label
from daypart.core.schedule.plan import MAX_EPISODES_PER_SLOT, Airing
from daypart.core.schedule.seasons import MAX_SEASON

_DETAIL_LINE = re.compile(r"\s*(\d\d?):([0-5]\d)\s*(·.*)?")
_EPISODE_TITLE = re.compile(r"“(.*)”")
_STRAND_NAME = re.compile(r"\[.*\]")
_MAX_EPISODE = 999_999
_REQUIRED_HEADINGS = ("date", "start", "minutes", "title")


@dataclass(frozen=True)
class EditedAiring:
    """An airing as read from its cells.

    If only the title was overwritten, the other fields are stale.
    """

    airing: Airing
    location: str
    genre: str = ""
    has_all_fields: bool = True
    """False for the grid, which omits locks and marks only repeats."""


@dataclass
class SheetEdits:
    removed_ids: set[int] = field(default_factory=set)
    """IDs of the exported airings that were modified or deleted."""
    edited_airings: list[EditedAiring] = field(default_factory=list)


def diff_grid_sheet(
    sheet: RawSheet, entries: Sequence[ExportedAiring], clock: BroadcastClock
) -> SheetEdits | None:
    """Return the edits in a grid sheet, or None if `sheet` is not a grid."""
    header_row = _find_row(sheet, GRID_CORNER)
    if header_row is None:
        return None
    headings = enumerate(sheet.get_row(header_row))
    days = {
        column: _read_date_cell(sheet, header_row, column)
        for column, cell in headings
        if column and cell != ""
    }
    exported = {
        (
            clock.get_broadcast_day(exported_entry.airing.start),
            exported_entry.top,
            exported_entry.bottom,
        ): exported_entry
        for exported_entry in entries
    }
    exported_title_minutes = {
        (
            exported_entry.airing.listed_title,
            clock.get_broadcast_minute(exported_entry.airing.start),
        )
        for exported_entry in entries
    }
    starts = {entry.airing.start for entry in entries}
    edits = SheetEdits(
        {
            exported_entry.airing.id
            for (day, *_), exported_entry in exported.items()
            if day in days.values()
        }
    )
    for day, top, bottom, block_text, location in _iter_blocks(sheet, header_row, days, clock):
        entry = exported.get((day, top, bottom))
        if entry and entry.text == block_text:
            edits.removed_ids.discard(entry.airing.id)
            continue
        start, end = clock.to_datetime(day, top), clock.to_datetime(day, bottom)
        if entry:
            start, end = entry.airing.start, entry.airing.end
        airing, minute = _parse_block(block_text, start)
        # Ignore a start time that was moved along with its block, but apply a newly typed one.
        if (
            minute is not None
            and (airing.listed_title, clock.wrap_minute(minute)) not in exported_title_minutes
        ):
            typed_start = clock.to_datetime(day, clock.wrap_minute(minute))
            if typed_start < end and typed_start not in starts and (entry or start <= typed_start):
                start = typed_start
        airing = replace(airing, start=start, minutes=(end - start) // MINUTE)
        edits.edited_airings.append(EditedAiring(airing, location, has_all_fields=False))
    return edits


def diff_list_sheet(sheet: RawSheet, entries: Sequence[ExportedAiring]) -> SheetEdits:
    headings = [normalise_cell(cell) for cell in sheet.get_row(int(sheet.find_non_empty_rows()[0]))]
    if missing_headings := [name for name in _REQUIRED_HEADINGS if name not in headings]:
        raise DaypartError(
            f"sheet {sheet.name} has lost its {missing_headings[0].capitalize()} heading."
        )
    exported = {
        (exported_entry.airing.start, exported_entry.airing.listed_title): exported_entry.airing
        for exported_entry in entries
        if exported_entry.airing.listed_title
    }
    genres = {entry.airing.start: entry.genre for entry in entries}
    edits = SheetEdits({airing.id for airing in exported.values()})
    for row in sheet.find_non_empty_rows()[1:].tolist():
        if all(
            sheet.get_cell(row, headings.index(name)) == "" for name in ("date", "start", "title")
        ):
            continue
        cells = dict(zip(headings, sheet.get_row(row), strict=True))
        day = _read_date_cell(sheet, row, headings.index("date"))
        minute = _read_time_cell(sheet, row, headings.index("start"))
        title = _get_multiline_text(cells["title"])
        blank = Airing(BroadcastClock.to_datetime(day, minute), 0, "").replace_listed_title(title)
        original = exported.get((blank.start, title), blank)
        edited = replace(
            original,
            minutes=_read_integer_cell(sheet, row, headings.index("minutes"), 1, MINUTES_PER_DAY),
        )
        edited = _read_episode_cells(sheet, row, headings, edited)
        flags = {
            name: _parse_optional_flag(cells[name])
            for name in ("premiere", "live", "locked")
            if name in cells
        }
        edited = replace(
            edited,
            premiere=flags.get("premiere", original.premiere),
            live=bool(flags.get("live", original.live)),
            locked=bool(flags.get("locked", original.locked)),
        )
        if edited == original:
            edits.removed_ids.discard(original.id)
        else:
            location = _format_cell_location(sheet, row, headings.index("title"))
            genre = _get_multiline_text(cells.get("genre", ""))
            edits.edited_airings.append(
                EditedAiring(edited, location, "" if genre == genres.get(original.start) else genre)
            )
    return edits


def read_list_estimates(sheet: RawSheet) -> list[ListedEstimate]:
    """Return the Estimate cell of each row of a list that `diff_list_sheet` has accepted."""
    header_row, *rows = sheet.find_non_empty_rows().tolist()
    columns = {normalise_cell(cell): n for n, cell in enumerate(sheet.get_row(header_row))}
    if "estimate" not in columns:
        return []

    def read_numbers(heading: str) -> list[float]:
        cells = [
            sheet.get_cell(row, columns[heading]) if heading in columns else "" for row in rows
        ]
        return list(map(float, parse_numbers(cells)))

    estimates = []
    for row, value, projected in zip(
        rows, *map(read_numbers, ("estimate", "projected")), strict=True
    ):
        if sheet.get_cell(row, columns["estimate"]) != "" and not 0 <= value < math.inf:
            raise _create_cell_error(sheet, row, columns["estimate"], "a rating of 0 or more")
        if _get_multiline_text(sheet.get_cell(row, columns["title"])):
            day = _read_date_cell(sheet, row, columns["date"])
            start = BroadcastClock.to_datetime(day, _read_time_cell(sheet, row, columns["start"]))
            estimates.append(ListedEstimate(start, value, projected))
    return estimates


def _read_episode_cells(sheet: RawSheet, row: int, headings: list[str], airing: Airing) -> Airing:
    """Return `airing` with the values of those episode columns that the sheet has."""

    def read_number(heading: str, default: int | None, low: int, high: int) -> int | None:
        if heading not in headings:
            return default
        column = headings.index(heading)
        is_blank = sheet.get_cell(row, column) == ""
        return None if is_blank else _read_integer_cell(sheet, row, column, low, high)

    edited = replace(
        airing,
        season=read_number("season", airing.season, 0, MAX_SEASON),
        episode=read_number("episode", airing.episode, 0, _MAX_EPISODE),
    )
    last = read_number("episode to", airing.episode_to, 0, _MAX_EPISODE)
    if last != airing.episode_to and edited.episode is not None:
        limits = edited.episode, edited.episode + MAX_EPISODES_PER_SLOT - 1
        last = read_number("episode to", last, *limits) or edited.episode
        edited = edited.replace_episode_count(last - edited.episode + 1)
    if "episode title" in headings:
        name = _get_multiline_text(sheet.get_cell(row, headings.index("episode title")))
        edited = replace(edited, episode_title=name)
    return edited


def _iter_blocks(
    sheet: RawSheet, header_row: int, days: dict[int, date], clock: BroadcastClock
) -> Iterator[tuple[date, int, int, str, str]]:
    """Yield each block's day, start minute, end minute, text and cell location.

    The last time label is the end of the grid.
    """
    minutes: dict[int, int] = {}
    latest = clock.day_start - 1
    for row in range(header_row + 1, len(sheet.codes)):
        if sheet.get_cell(row, 0) != "":
            latest = minutes[row] = (
                latest + 1 + (_read_time_cell(sheet, row, 0) - latest - 1) % MINUTES_PER_DAY
            )
            if latest > clock.day_start + MINUTES_PER_DAY:
                raise DaypartError(
                    f"{_format_cell_location(sheet, row, 0)}: the times are out of order."
                )
    merge_ends = dict(sheet.merged_ranges)
    closing_row = max(minutes, default=0)
    for row in range(header_row + 1, closing_row):
        for column in days:
            block_text = _get_multiline_text(sheet.get_cell(row, column))
            location = _format_cell_location(sheet, row, column)
            if not block_text or block_text.startswith(CONTINUATION_PREFIX):
                continue
            if row not in minutes:
                raise DaypartError(f"{location}: its row has no time in column A.")
            last_row, last_column = merge_ends.get((row, column), (row, column))
            end_minute = next(
                minutes[r]
                for r in range(min(last_row + 1, closing_row), closing_row + 1)
                if r in minutes
            )
            for spanned_column in days.keys() & range(column, last_column + 1):
                yield days[spanned_column], minutes[row], end_minute, block_text, location


def _parse_block(block_text: str, start: datetime) -> tuple[Airing, int | None]:
    """Return the airing in `block_text`, and the minute of the day on its last line, if any."""
    title, _, detail = block_text.rpartition("\n" if "\n" in block_text else ONE_LINE_SEPARATOR)
    if not (match := title and _DETAIL_LINE.fullmatch(detail)):
        title, detail = block_text, ""
    title = " ".join(title.split()) if "\n" in title else title.strip()
    episode_title = _EPISODE_TITLE.search(detail)
    detail = _STRAND_NAME.sub("", _EPISODE_TITLE.sub("", detail))
    airing = Airing(
        start,
        0,
        "" if title in OPEN_SLOT_LABELS else title,
        premiere=False if REPEAT_MARKER in detail else None,
        live="Live" in detail,
        episode_title=episode_title[1] if episode_title else "",
    )
    airing = apply_episode_label(airing.replace_listed_title(airing.title), detail)
    return airing, int(match[1]) * 60 + int(match[2]) if match else None


def _find_row(sheet: RawSheet, first_cell: str) -> int | None:
    return next(
        (row for row in range(len(sheet.codes)) if sheet.get_cell(row, 0) == first_cell), None
    )


def _get_multiline_text(cell: Cell) -> str:
    return cell.replace("\r\n", "\n") if isinstance(cell, str) else format_cell(cell)


def _parse_optional_flag(cell: Cell) -> bool | None:
    value = parse_status("premiere", cell)
    return None if math.isnan(value) else bool(value)


def _read_date_cell(sheet: RawSheet, row: int, column: int) -> date:
    try:
        (day,), _ = parse_dates([sheet.get_cell(row, column)])
    except DaypartError:
        day = None
    if day is None:
        raise _create_cell_error(sheet, row, column, "a date such as 2027-01-11")
    return day


def _read_time_cell(sheet: RawSheet, row: int, column: int) -> int:
    seconds = parse_times([sheet.get_cell(row, column)]).seconds[0]
    if math.isnan(seconds):
        raise _create_cell_error(sheet, row, column, "a time such as 20:30")
    return round(float(seconds) / 60)


def _read_integer_cell(
    sheet: RawSheet, row: int, column: int, min_value: int, max_value: int
) -> int:
    digits = format_cell(sheet.get_cell(row, column))
    if not (digits.isdecimal() and len(digits) < 9 and min_value <= int(digits) <= max_value):
        raise _create_cell_error(
            sheet, row, column, f"a whole number from {min_value} to {max_value:,}"
        )
    return int(digits)


def _create_cell_error(sheet: RawSheet, row: int, column: int, expected: str) -> DaypartError:
    cell = sheet.get_cell(row, column)
    content_description = "is empty" if cell == "" else f"holds {quote_cell(cell)}"
    return DaypartError(
        f"{_format_cell_location(sheet, row, column)} {content_description}, and needs {expected}."
    )


def _format_cell_location(sheet: RawSheet, row: int, column: int) -> str:
    return f"cell {format_column_letter(column)}{row + 1} of {sheet.name}"
