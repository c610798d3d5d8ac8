"""Copying and pasting of airings as spreadsheet cells (TSV and HTML) and as JSON."""

import html
import re
from collections.abc import Iterator, Sequence

import msgspec

from daypart.core.errors import DaypartError
from daypart.core.formula_escaping import escape_formula, unescape_formula
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import (
    DAY_NAMES,
    MINUTES_PER_DAY,
    BroadcastClock,
    format_clock_time,
)
from daypart.core.schedule.edits.airing_edits import (
    MAX_TITLE_LENGTH,
    copy_airing,
    describe_airings,
    get_slot_length,
    place_title,
)
from daypart.core.schedule.edits.placement import Placement
from daypart.core.schedule.episode_labels import apply_episode_label, format_episode_label
from daypart.core.schedule.plan import SPECIALS_SEASON, Airing
from daypart.core.schedule.timetable import TimetableColumn

MAX_PASTED_CELLS = 20_000
EMPTY_MARKER = "–"
"""Marks the end of a programme with no successor. A blank cell continues the cell above it."""

_TIME_PATTERN = r"(\d{1,2})[:.h](\d\d)(?::\d\d)?\s*([ap]m)?"
_TSV_CELL = re.compile(
    r'(?:"(?P<quoted>(?:[^"\t\n]|"")*+[\t\n](?:[^"]|"")*+)"|(?P<plain>[^\t\n]*))(?P<end>[\t\n])'
)
_TIME_RANGE_PATTERN = re.compile(rf"{_TIME_PATTERN}(?:\s*[-–~]\s*{_TIME_PATTERN})?", re.IGNORECASE)
_EPISODE_PATTERN = re.compile(
    r"(.+?)\s+\(?((?:#|(?:s\d{1,4} ?)?ep?\.? ?)\d{1,6}(?:[–-]\d{1,6})?|special(?: \d{1,6})?)\)?",
    re.IGNORECASE,
)
# Excel reads the style and LibreOffice the attribute: both then keep a cell as text.
_TEXT_CELL_ATTRIBUTES = """style='mso-number-format:"\\@";vertical-align:top' sdnum="1033;0;@\""""

CellRows = list[list[str]]


def build_cells(columns: Sequence[TimetableColumn]) -> CellRows:
    """Return a header row, then one row per time at which a slot starts or ends."""
    times = sorted({m for column in columns for s in column.slots for m in (s.minute, s.end)})
    rows = [["Time", *(column.name for column in columns)]]
    cells_by_minute = [
        {times[0]: EMPTY_MARKER}
        | {slot.end: EMPTY_MARKER for slot in column.slots}
        | {slot.minute: _format_cell(slot.typical_airing) for slot in column.slots}
        for column in columns
    ]
    return rows + [
        [format_clock_time(time), *(column_cells.get(time, "") for column_cells in cells_by_minute)]
        for time in times
    ]


def format_tsv(rows: CellRows) -> str:
    """Format `rows` as TSV, prefixing an apostrophe to cells that a spreadsheet would evaluate."""
    lines = ("\t".join(_quote_cell(escape_formula(cell)) for cell in row) for row in rows)
    return "".join(f"{line}\n" for line in lines)


def _quote_cell(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""')) if re.search(r"[\t\r\n]", cell) else cell


def _split_tsv(text: str) -> CellRows:
    """Split `text` as Excel copies it: a cell is quoted only if it holds a tab or a line break."""
    rows: CellRows = [[]]
    for match in _TSV_CELL.finditer(re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"):
        rows[-1].append(
            match["plain"] if match["quoted"] is None else match["quoted"].replace('""', '"')
        )
        if match["end"] == "\n":
            rows.append([])
    return rows[:-1] if text.strip("\r\n") else []


def format_html(rows: CellRows) -> str:
    """Format `rows` as an HTML table with one merged cell per programme."""
    lines = []
    for row_index, row in enumerate(rows):
        line = ""
        for column_index, cell in enumerate(row):
            if cell:
                row_span = next(
                    (n for n, below in enumerate(rows[row_index + 1 :], 1) if below[column_index]),
                    len(rows) - row_index,
                )
                line += f'<td rowspan="{row_span}" {_TEXT_CELL_ATTRIBUTES}>{html.escape(cell)}</td>'
        lines.append(f"<tr>{line}</tr>")
    head = '<head><meta charset="utf-8"></head>'
    return f"<html>{head}<body><table>{''.join(lines)}</table></body></html>"


def encode_slots(columns: Sequence[TimetableColumn], clock: BroadcastClock) -> bytes:
    """Encode the slots as JSON (column offset, minute, airing), for lossless pasting within
    Daypart.
    """
    has_day_columns = all(len(column.days) == 1 for column in columns)
    return msgspec.json.encode(
        [
            (
                (column.days[0] - columns[0].days[0]).days if has_day_columns else n,
                clock.get_broadcast_minute(slot.typical_airing.start),
                slot.typical_airing,
            )
            for n, column in enumerate(columns)
            for slot in column.slots
        ]
    )


def paste_airings(
    data: bytes, columns: Sequence[TimetableColumn], cursor: tuple[int, int]
) -> Placement:
    """Place slots from `encode_slots` with their top left at `cursor`, a (column index, minute)
    pair.
    """
    decoded = msgspec.json.decode(data, type=list[tuple[int, int, Airing]])
    # An airing that runs into the next day was copied from both.
    slots = list(
        {airing.id: (n, minute, airing) for n, minute, airing in reversed(decoded)}.values()
    )[::-1]
    targets = _match_target_columns([], columns, cursor[0], max(n for n, _, _ in slots) + 1)
    first_minute = min(minute for _, minute, _ in slots)
    whole_days = (
        max(minute + a.minutes for _, minute, a in slots) - first_minute > MINUTES_PER_DAY // 2
    )
    shift = 0 if whole_days else cursor[1] - first_minute
    pasted = tuple(
        copy_airing(airing, BroadcastClock.to_datetime(day, minute + shift))
        for n, minute, airing in slots
        for day in targets[n].days
    )
    return Placement(f"Paste {describe_airings(pasted)}", pasted)


def paste_text(
    text: str,
    columns: Sequence[TimetableColumn],
    cursor: tuple[int, int],
    step: int,
    channel: Channel,
    catalogue: Catalogue,
) -> Placement:
    """Place spreadsheet cells at `cursor`, a (column index, minute) pair.

    A first column of times positions the rows, and weekday headers position the columns. Without
    times, each row is `step` minutes if there are merged cells; otherwise titles are consecutive.
    """
    rows = _parse_tsv(text)
    has_time_column = (
        any(_TIME_RANGE_PATTERN.fullmatch(row[0]) for row in rows) and len(rows[0]) > 1
    )
    body = (
        [row for row in rows if _TIME_RANGE_PATTERN.fullmatch(row[0])] if has_time_column else rows
    )
    headings = rows[: rows.index(body[0])]
    for row in rows[len(headings) :] if has_time_column else ():
        if any(row[1:]) and not _TIME_RANGE_PATTERN.fullmatch(row[0]):
            raise DaypartError(f"The pasted row with {next(filter(None, row[1:]))} has no time.")
    times = _parse_row_times([row[0] for row in body], channel.clock) if has_time_column else []
    if not has_time_column and not all(map(all, rows)):
        times = [(cursor[1] + n * step, cursor[1] + (n + 1) * step) for n in range(len(rows))]
    pasted_columns = list(zip(*body, strict=True))[has_time_column:]
    targets = _match_target_columns(
        [row[1:] for row in headings], columns, cursor[0], len(pasted_columns)
    )
    airings: list[Airing] = []
    for column, entries in zip(targets, pasted_columns, strict=True):
        for cell, start, minutes in _iterate_slots(entries, times, cursor[1], channel, catalogue):
            title, label = _parse_title(cell, catalogue)
            for airing in place_title(title, column.days, start, minutes).airings:
                # An explicit episode applies only to a single day. Otherwise the run numbers it.
                airings.append(apply_episode_label(airing, label * (len(column.days) == 1)))
    if not airings:
        raise DaypartError("The clipboard holds no titles to paste.")
    return Placement(f"Paste {describe_airings(airings)}", tuple(airings))


def _format_cell(airing: Airing) -> str:
    if not airing.title:
        return airing.listed_title or EMPTY_MARKER
    if airing.episode is None and airing.season != SPECIALS_SEASON:
        return airing.title
    label = format_episode_label([airing])
    return f"{airing.title} {label.replace('Ep ', '#') if airing.season is None else label}"


def _parse_title(cell: str, catalogue: Catalogue) -> tuple[str, str]:
    """Return the title in `cell` and its episode label."""
    match = _EPISODE_PATTERN.fullmatch(cell)
    if cell not in catalogue and match and match[1] in catalogue:
        return match[1], match[2].replace("#", "Ep ")
    return cell, ""


def _parse_tsv(text: str) -> CellRows:
    if text.count("\t") + text.count("\n") > MAX_PASTED_CELLS:
        raise DaypartError(
            f"Over {MAX_PASTED_CELLS:,} cells are too many to paste. Import the file."
        )
    rows = _split_tsv(text)
    width = max(map(len, rows), default=0)
    if not width:
        raise DaypartError("The clipboard holds no titles to paste.")
    # Below its first line, a cell holds notes such as the rating.
    stripped = [[cell.strip().partition("\n")[0].strip() for cell in row] for row in rows]
    if any(len(cell) > MAX_TITLE_LENGTH for row in stripped for cell in row):
        raise DaypartError(f"A cell of over {MAX_TITLE_LENGTH} characters is too long for a title.")
    unescaped = [list(map(unescape_formula, row)) for row in stripped]
    return [row + [""] * (width - len(row)) for row in unescaped]


def _parse_row_times(labels: Sequence[str], clock: BroadcastClock) -> list[tuple[int, int | None]]:
    """Return each row's start and end minute.

    The last row's end is None unless its label gives one.
    """
    starts: list[int] = []
    ends: list[int | None] = []
    for label in labels:
        parts = _TIME_RANGE_PATTERN.findall(label)[0]
        start = clock.wrap_minute(_parse_minute(label, *parts[:3]))
        if starts and start <= starts[-1]:
            start += MINUTES_PER_DAY
            if (start == starts[-1] + MINUTES_PER_DAY and len(labels) > 2) or start > starts[
                0
            ] + MINUTES_PER_DAY:
                raise DaypartError(f"The pasted times are out of order at {label}.")
        starts.append(start)
        ends.append(
            start + (_parse_minute(label, *parts[3:]) - start) % MINUTES_PER_DAY
            if parts[3]
            else None
        )
    next_starts = [*starts[1:], None]
    return [
        (start, min(end, next_start) if end and next_start else end or next_start)
        for start, end, next_start in zip(starts, ends, next_starts, strict=True)
    ]


def _parse_minute(label: str, hours: str, minutes: str, meridiem: str) -> int:
    if int(minutes) > 59 or int(hours) > 47:
        raise DaypartError(f"{label} is not a time of day.")
    hour = int(hours) % 12 + 12 * (meridiem.lower() == "pm") if meridiem else int(hours)
    return hour * 60 + int(minutes)


def _match_target_columns(
    headings: CellRows, columns: Sequence[TimetableColumn], first_index: int, column_count: int
) -> list[TimetableColumn]:
    """Return the grid column for each pasted column."""
    columns_by_name = {column.name.casefold(): column for column in columns}
    for column in columns:
        if len(column.days) == 1:
            name = DAY_NAMES[column.days[0].weekday()].casefold()
            columns_by_name |= {name: column, name[:3]: column}
    for row in headings if column_count > 1 else ():
        words = [re.split(r"\W", cell.casefold())[0] for cell in row]
        if len(set(words)) == column_count and all(word in columns_by_name for word in words):
            return [columns_by_name[word] for word in words]
    if column_count > len(columns):
        raise DaypartError(
            f"{column_count} columns of titles do not fit this view's {len(columns)}."
        )
    first_index = min(first_index, len(columns) - column_count)
    return list(columns[first_index : first_index + column_count])


def _iterate_slots(
    entries: Sequence[str],
    times: Sequence[tuple[int, int | None]],
    minute: int,
    channel: Channel,
    catalogue: Catalogue,
) -> Iterator[tuple[str, int, int]]:
    """Yield (cell text, start minute, minutes) for each title in a pasted column."""
    filled_rows = [row for row, cell in enumerate(entries) if cell]
    for row, next_row in zip(filled_rows, [*filled_rows[1:], len(entries)], strict=False):
        default_minutes = get_slot_length(
            _parse_title(entries[row], catalogue)[0], catalogue, channel
        )
        start, end = minute, minute + default_minutes
        if times:
            start, (last_start, explicit_end) = times[row][0], times[next_row - 1]
            row_minutes = (
                last_start - times[next_row - 2][0] if next_row - 1 > row else default_minutes
            )
            end = explicit_end or last_start + row_minutes
        if entries[row] != EMPTY_MARKER:
            yield entries[row], start, end - start
        minute = end
