"""Parsing of times of day and durations, such as `0700`, `20.55`, `8:30 PM`, `23:00~24:00` and
`25:30`.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from daypart.core.array_types import BoolArray, FloatArray
from daypart.core.errors import DaypartError
from daypart.core.importing.formats.cells import Cell, normalise_cell

SECONDS_PER_HOUR = 3600
SECONDS_PER_DAY = 24 * SECONDS_PER_HOUR
EXCEL_EPOCH = datetime(1899, 12, 30)
SERIAL_DATE_RANGE = (20_000, 80_000)
"""The range of numbers treated as spreadsheet serial dates: 1954 to 2119."""

_MAX_START_SECONDS = 48 * SECONDS_PER_HOUR
_MERIDIEM = r"[ap]\.? ?m\.?|[ap]\b|上午|下午|午前|午後|오전|오후"
_CLOCK = re.compile(
    rf"(?:(?P<before>{_MERIDIEM}) ?)?(?P<hour>\d{{1,2}})"
    r"(?:(?: ?[h時时點点시u] ?|[:.,])(?P<minute>[0-5]\d)分?"
    r"(?:[:.](?P<second>[0-5]\d)(?P<rest>[.,]\d+|[:;]\d\d)?)?"
    rf"|(?= ?(?:{_MERIDIEM}|h\b|uhr|uur|[時时點点])))"
    rf" ?(?:(?P<after>{_MERIDIEM})|h|hs|hrs?|uhr|uur|u|[時时點点])?"
)
_COMPACT_TIME = re.compile(r"(\d{1,2})([0-5]\d)(?: ?h(?:rs)?)?|(\d{1,2})([0-5]\d)([0-5]\d)")
_RANGE_SEPARATOR = re.compile(r" ?(?:[-–—~〜]|\b(?:to|bis|tot|à)\b) ?")
_UTC_OFFSET = re.compile(r"(?<=\d) ?(?:z|utc|gmt|([+-])([01]\d):?([0-5]\d))$")
_DATE_AND_TIME = re.compile(
    rf"(.*(?:\d[-/.]\d+[-/.]\d+|\d{{4}}|[^\W\d_] \d\d?|\d日)\.?)(?:,? (?:at |- )?|t)"
    rf"((?:(?:{_MERIDIEM}) ?)?\d\d?[:.h]\d\d.*)"
)
_ISO_DATETIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T]([012]\d):([0-5]\d)(?::([0-5]\d))?")
_COMPACT_DATETIME = re.compile(r"((?:19|20)\d{6})[ t]?(\d\d)(\d\d)(\d\d)?")
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?(?:e[-+]?\d+)?")
_DOTTED_TRIPLE = re.compile(r"\d\d?\.(?:0?[1-9]|1[0-2])\.\d\d")
_PADDED_TIME = re.compile(r"[012]\d\.?[0-5]\d")
_TIME_IN_TEXT = r"[012]?\d[:.h][0-5]\d(?::[0-5]\d)?(?: ?[ap]\.?m\b\.?)?"
_LEADING_TIME = re.compile(
    rf"({_TIME_IN_TEXT}(?: ?[-–~] ?{_TIME_IN_TEXT})?)(?: uhr)?\s+(?:[-–:] )?(\S.*)", re.I | re.S
)
_CLOCK_DURATION = re.compile(r"(?:0 days?,? )?(\d+):([0-5]\d)(?::([0-5]\d)(?:[.:;]\d+)?)?")
_UNIT_DURATION = re.compile(
    r"(?:pt)?(?:(\d+) ?(?:h[a-z]*|u|std)\.? ?)?"
    r"(?:(\d+) ?(?:m[a-z]*\.?|['′]|$) ?)?(?:(\d+) ?(?:s[a-z]*\.?|\"|′′))?"
)

_TimeComponents = tuple[str, float, float, float]
_INVALID_TIME: _TimeComponents = ("", math.nan, math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class ParsedTimes:
    """One entry per cell. Times are in seconds from midnight, and NaN where unknown."""

    dates: list[str]
    """The date written in the same cell, if any."""
    seconds: FloatArray
    ends: FloatArray
    offsets: FloatArray
    """UTC offsets in seconds."""
    decimal_hours: bool = False


def parse_times(cells: Sequence[Cell]) -> ParsedTimes:
    """Parse a column of times. One unit is inferred for all the bare numbers in `cells`."""
    numbers = [_parse_bare_number(cell) for cell in cells]
    small_numbers = [number for number in numbers if number is not None and number < 48]
    fractions = {round(number % 1, 6) for number in small_numbers} - {0}
    has_compact_times = any(number is not None and 100 <= number < 4800 for number in numbers)
    if fractions and max(small_numbers) < 2:
        unit_seconds = SECONDS_PER_DAY
    elif (
        (0.5 in fractions or 0.75 in fractions)
        and fractions <= {0.25, 0.5, 0.75}
        and len(small_numbers) > 2
    ):
        unit_seconds = SECONDS_PER_HOUR
    else:
        unit_seconds = 60 if has_compact_times and not fractions else 0
    parsed = [
        _parse_text_time(str(cell)) if number is None else _parse_numeric_time(number, unit_seconds)
        for cell, number in zip(cells, numbers, strict=True)
    ]
    is_dotted = [bool(_DOTTED_TRIPLE.fullmatch(str(cell))) for cell in cells]
    if any(not dotted and time[1] >= 0 for dotted, time in zip(is_dotted, parsed, strict=True)):
        # Among times of another form, 08.02.27 is a date.
        parsed = [
            _INVALID_TIME if dotted else time
            for dotted, time in zip(is_dotted, parsed, strict=True)
        ]
    seconds, ends, offsets = np.array([components[1:] for components in parsed]).reshape(-1, 3).T
    return ParsedTimes(
        [components[0] for components in parsed],
        seconds,
        ends,
        offsets,
        unit_seconds == SECONDS_PER_HOUR,
    )


def looks_like_time(cell: Cell) -> bool:
    """Return whether `cell` is unambiguously a time. 20.55 is not, since it may be a rating, and
    nor is a year.
    """
    if not isinstance(cell, str) or len(cell) > 45 or _DOTTED_TRIPLE.fullmatch(cell):
        return False
    if _DECIMAL.fullmatch(cell) and not re.fullmatch(r"0\d{3}|0\d\.\d\d", cell):
        return False
    return not math.isnan(_parse_text_time(cell)[1])


def compute_time_fraction(cells: Sequence[Cell]) -> float:
    """Return the fraction of `cells` that are times. Beside `0700`, `2015` is one too."""
    has_padded_times = any(re.fullmatch(r"0\d\.?[0-5]\d", str(cell)) for cell in cells)
    count = sum(
        looks_like_time(cell) or bool(has_padded_times and _PADDED_TIME.fullmatch(str(cell)))
        for cell in cells
    )
    return count / max(len(cells), 1)


def split_leading_time(cell: Cell) -> tuple[str, str] | None:
    """Split a cell such as `20:15 News` into its time and its text. Return None for any other."""
    match = _LEADING_TIME.fullmatch(cell) if isinstance(cell, str) else None
    return (match[1], match[2]) if match and not looks_like_time(cell) else None


def check_24_hour_clock(seconds: FloatArray, is_decrease: BoolArray | None = None) -> None:
    """Raise DaypartError if the chronological `seconds` go from 12:30 to 1:00, which indicates a
    12-hour clock without am or pm.
    """
    is_decrease = np.append(False, np.diff(seconds) < 0) if is_decrease is None else is_decrease
    is_noon_rollover = (
        is_decrease
        & (np.roll(seconds, 1) >= 11 * SECONDS_PER_HOUR)
        & (seconds <= 3 * SECONDS_PER_HOUR)
    )
    if (
        is_noon_rollover.any()
        and seconds.min() >= SECONDS_PER_HOUR
        and seconds.max() < 13 * SECONDS_PER_HOUR
    ):
        raise DaypartError(
            "its times are on a 12-hour clock with no am or pm. Write them as 24-hour times."
        )


def parse_duration(cell: Cell) -> float:
    """Parse `01:50`, `1:50:00` or `1h 50m` to minutes.

    Return NaN for anything else, including a bare number.
    """
    if (
        not isinstance(cell, str)
        or len(cell) > 30
        or _DECIMAL.fullmatch(text := normalise_cell(cell))
    ):
        return math.nan
    match = _CLOCK_DURATION.fullmatch(text) or _UNIT_DURATION.fullmatch(text)
    if not match or not any(match.groups()):
        return math.nan
    hours, minutes, seconds = map(int, match.groups("0"))
    return hours * 60 + minutes + seconds / 60


def _parse_bare_number(cell: Cell) -> float | None:
    """Return `cell` as a number if its unit depends on the column, else None.

    `0700` and `20.50` are unambiguous.
    """
    if not isinstance(cell, str):
        return cell
    if not _DECIMAL.fullmatch(cell) or re.fullmatch(r"0\d+|\d{6}|(?!0\D)\d\d?[.,][0-5]\d", cell):
        return None
    return float(cell.replace(",", "."))


def _parse_numeric_time(number: float, unit_seconds: int) -> _TimeComponents:
    if not 0 <= number < 1e14:
        return _INVALID_TIME
    if number < 48 and unit_seconds:
        return "", round(number * unit_seconds), math.nan, math.nan
    if number < 48:
        has_two_decimals = abs(number * 100 - round(number * 100)) < 1e-6
        return _parse_text_time(f"{number:.2f}") if has_two_decimals else _INVALID_TIME
    if SERIAL_DATE_RANGE[0] <= number <= SERIAL_DATE_RANGE[1] and (number % 1 or number % 100):
        return _parse_text_time(
            str(EXCEL_EPOCH + timedelta(seconds=round(number * SECONDS_PER_DAY)))
        )
    if 1e8 <= number < 4e9 or 3e11 <= number < 4e12:
        unix = datetime.fromtimestamp(number // (1000 if number > 4e9 else 1), UTC)
        return _parse_text_time(unix.isoformat())
    return _parse_text_time(f"{number:04.0f}") if number % 1 == 0 else _INVALID_TIME


def _parse_text_time(cell: str) -> _TimeComponents:
    if match := _ISO_DATETIME.fullmatch(cell):
        seconds = int(match[2]) * SECONDS_PER_HOUR + int(match[3]) * 60 + int(match[4] or 0)
        return match[1], seconds, math.nan, math.nan
    if len(cell) > 80:
        return _INVALID_TIME
    text, day, offset = normalise_cell(cell), "", math.nan
    if match := _COMPACT_DATETIME.fullmatch(text):
        day, text = match[1], ":".join(match.groups("00")[1:])
    elif match := _DATE_AND_TIME.fullmatch(text):
        day, text = match.groups()
        zone = _UTC_OFFSET.search(text)
        # "20:00-21:00" is a range. A negative UTC offset requires seconds or an ISO "T".
        if zone and (zone[1] != "-" or text.count(":", 0, zone.start()) == 2 or "T" in cell):
            text = text[: zone.start()]
            offset = int(zone[2] or 0) * SECONDS_PER_HOUR + int(zone[3] or 0) * 60
            offset = -offset if zone[1] == "-" else offset
    first, *rest = _RANGE_SEPARATOR.split(text)
    start, end = _parse_clock_time(first), _parse_clock_time(rest[0]) if rest else math.nan
    if len(rest) > 1 or (rest and rest[0] and math.isnan(end)):
        return _INVALID_TIME
    if rest and re.search(_MERIDIEM, rest[0]) and not re.search(_MERIDIEM, first):
        # In "8:00-9:00 pm" the start is the one within twelve hours of the end.
        start = (end - (end - start) % (12 * SECONDS_PER_HOUR)) % SECONDS_PER_DAY
    return (day, start, end, offset) if start < _MAX_START_SECONDS else _INVALID_TIME


def _parse_clock_time(text: str) -> float:
    if match := _COMPACT_TIME.fullmatch(text):
        hour, minute, second = [*(int(part) for part in match.groups() if part), 0][:3]
        return hour * SECONDS_PER_HOUR + minute * 60 + second
    match = _CLOCK.fullmatch(text)
    if not match:
        return {"noon": 12.0 * SECONDS_PER_HOUR, "midnight": 0.0}.get(text, math.nan)
    hour = int(match["hour"])
    if (meridiem := match["before"] or match["after"]) and hour <= 12:
        hour = hour % 12 + (12 if meridiem[0] == "p" or meridiem in ("下午", "午後", "오후") else 0)
    rounds_up = bool(re.match(r"[.,][5-9]", match["rest"] or ""))
    return (
        hour * SECONDS_PER_HOUR
        + int(match["minute"] or 0) * 60
        + int(match["second"] or 0)
        + rounds_up
    )
