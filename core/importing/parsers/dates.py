"""Date parsing for any field order and language.

A column is parsed as a whole, so that unambiguous dates resolve ambiguous ones.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

from daypart.core.importing.file_layout import AmbiguousLayoutError, DateOrder
from daypart.core.importing.formats.cells import Cell, format_cell, quote_cell
from daypart.core.importing.parsers.calendar_names import (
    WORD_PATTERN,
    CalendarNames,
    resolve_calendar_names,
)
from daypart.core.importing.parsers.times import EXCEL_EPOCH, SERIAL_DATE_RANGE
from daypart.core.text import normalise_text

DATE_ORDER_LABELS: dict[DateOrder, str] = {
    "dmy": "day first",
    "mdy": "month first",
    "ymd": "year first",
}

_TIME = re.compile(r"t?\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|[+-]\d\d:?\d\d)?")
_YEAR_FIRST = re.compile(
    r"(?<![\d/.-])((?:19|2\d|9\d)\d\d|1\d\d) ?[-/._年년] ?(\d\d?) ?[-/._月월] ?(\d\d?)(?!\d)[日일]?"
    r"|(?<!\d)((?:19|20)\d\d)([01]\d)([0-3]\d)(?!\d)"
)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?) ?([-/._ ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?!\d)")
_MONTH_DAY = re.compile(r"(\d\d?) ?[月월] ?(\d\d?) ?[日일]?")
_NO_YEAR = re.compile(r"(?<![\d.])(\d\d?)([-/.])(\d\d?)(\.?)(?!\d)")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|e|o)\b")
_CONNECTIVE_WORDS = {"de", "del", "of", "the", "den", "feira", "г", "р", "r", "יום"}
_MAX_CELL_LENGTH = 80
_MAX_OTHER_WORDS = 6


@dataclass(frozen=True)
class DateComponents:
    """The date components found in one cell."""

    numbers: tuple[int, int] | None = None
    """(month, day) if `is_order_known`, else the first two numbers in their written order."""
    year: int | None = None
    is_order_known: bool = True
    weekday: int | None = None
    is_date_only: bool = True
    """Whether the cell contains only the date."""

    def to_date(self, order: DateOrder, reference_date: date | None = None) -> date | None:
        """Return the date under `order`, or None if invalid.

        A missing year is chosen to be closest to `reference_date`.
        """
        if self.numbers is None:
            return None
        (month, day), year = self.numbers, self.year
        if not self.is_order_known and order == "dmy":
            month, day = day, month
        elif not self.is_order_known and order == "ymd":
            if year is None or year > 31:
                return None
            year, month, day = month, day, year
        if year is not None:
            return _create_date(
                year + (0 if year > 99 else 2000 if year < 70 else 1900), month, day
            )
        reference = reference_date or date(2000, 7, 1)
        candidates = [
            candidate
            for year_offset in (-1, 0, 1)
            if (candidate := _create_date(reference.year + year_offset, month, day))
        ]
        return min(candidates, key=lambda candidate: abs(candidate - reference), default=None)


def parse_date_components(cells: Sequence[Cell]) -> list[DateComponents | None]:
    texts = [_normalise_date_text(cell) for cell in cells]
    names = resolve_calendar_names(word for text in texts for word in WORD_PATTERN.findall(text))
    return [_parse_components(text, names) for text in texts]


def parse_dates(
    cells: Sequence[Cell],
    order: DateOrder = "",
    reference_date: date | None = None,
    year: int | None = None,
) -> tuple[list[date | None], list[str]]:
    """Return one date or None per cell, and notes on the assumptions made.

    `reference_date` is the file's first day. It resolves bare weekdays and dates without a year.
    `year` is a fallback for the latter.
    """
    all_components = parse_date_components(cells)
    inferred_order, notes = _infer_date_order(cells, all_components, order)
    days: list[date | None] = []
    previous_date = reference_date
    for cell, components in zip(cells, all_components, strict=True):
        day = components.to_date(inferred_order, previous_date) if components else None
        if components and day and components.year is None and previous_date is None:
            if year is None:
                raise AmbiguousLayoutError(
                    f"{quote_cell(cell)} has no year. Give the file's first day.", "week"
                )
            day = _create_date(year, day.month, day.day)
            notes.append(f"The dates have no year, so they start in {year}, which the file names.")
        previous_date = day or previous_date
        if (
            components
            and components.numbers is None
            and components.weekday is not None
            and reference_date
        ):
            day = reference_date + timedelta((components.weekday - reference_date.weekday()) % 7)
        days.append(day)
    return _repair_swapped_dates(all_components, days, notes), notes


def _infer_date_order(
    cells: Sequence[Cell],
    all_components: Sequence[DateComponents | None],
    requested_order: DateOrder,
) -> tuple[DateOrder, list[str]]:
    unordered = [
        (cell_value, parsed)
        for cell_value, parsed in zip(cells, all_components, strict=True)
        if parsed and not parsed.is_order_known
    ]
    dates_by_order = {
        order: [components.to_date(order) for _, components in unordered]
        for order in DATE_ORDER_LABELS
    }

    def score_order(order: DateOrder) -> tuple[int, int]:
        pairs = [
            (day, components)
            for day, (_, components) in zip(dates_by_order[order], unordered, strict=True)
        ]
        weekday_match_count = sum(
            day.weekday() == components.weekday
            for day, components in pairs
            if day and components.year
        )
        return sum(day is not None for day, _ in pairs), weekday_match_count

    best_score = max(map(score_order, DATE_ORDER_LABELS))
    best_orders = [order for order in DATE_ORDER_LABELS if score_order(order) == best_score]
    dmy, mdy = dates_by_order["dmy"], dates_by_order["mdy"]
    ambiguous_indices = [
        index for index in range(len(dmy)) if dmy[index] and mdy[index] and dmy[index] != mdy[index]
    ]
    if requested_order in best_orders:
        return requested_order, []
    if ambiguous_indices and None in dmy and None in mdy and best_score[0] < len(dmy):
        day_first_cell = unordered[mdy.index(None)][0]
        month_first_cell = unordered[dmy.index(None)][0]
        if dmy[mdy.index(None)] and mdy[dmy.index(None)] and not requested_order:
            raise AmbiguousLayoutError(
                f"{quote_cell(day_first_cell)} has the day first but "
                f"{quote_cell(month_first_cell)} the month. "
                "Correct the file, or choose the date order.",
                "date_order",
            )
        return requested_order or best_orders[0], []
    unambiguous_dates = [
        components.to_date("")
        for components in all_components
        if components and components.is_order_known and components.year
    ]
    consecutive_orders = [
        order
        for order in best_orders
        if _are_days_consecutive([*dates_by_order[order], *unambiguous_dates])
    ]
    if (
        len(best_orders) > 1
        and len(consecutive_orders) == 1
        and (ambiguous_indices or consecutive_orders != best_orders[:1])
    ):
        return consecutive_orders[0], [
            f"Dates were read {DATE_ORDER_LABELS[consecutive_orders[0]]}: "
            "only then do the days run on."
        ]
    if ambiguous_indices and "dmy" in best_orders and "mdy" in best_orders:
        cell = unordered[ambiguous_indices[0]][0]
        day_first_date = dmy[ambiguous_indices[0]]
        month_first_date = mdy[ambiguous_indices[0]]
        if re.search(r"\d\. ?\d+\.", format_cell(cell)):
            return "dmy", []  # Dot-separated dates are never month-first.
        raise AmbiguousLayoutError(
            f"{quote_cell(cell)} can be {day_first_date:%d %B} or {month_first_date:%d %B}. "
            "Choose the date order.",
            "date_order",
        )
    return best_orders[0], []


def _are_days_consecutive(days: Sequence[date | None]) -> bool:
    """Return whether over 70% of the gaps between distinct `days` are at most a week."""
    distinct = sorted({day for day in days if day})
    steps = [(later - day).days for day, later in pairwise(distinct)]
    return bool(steps) and sum(step <= 7 for step in steps) > 0.7 * len(steps)


def _repair_swapped_dates(
    all_components: Sequence[DateComponents | None], days: list[date | None], notes: list[str]
) -> list[date | None]:
    """Repair dates where a spreadsheet converted 01/11 to 11 January but left 13/11 as text."""
    pairs = [
        (components.is_order_known, day)
        for components, day in zip(all_components, days, strict=True)
        if components and day
    ]
    converted_dates = {day for is_order_known, day in pairs if is_order_known}
    text_dates = {day for is_order_known, day in pairs if not is_order_known}
    if not (
        converted_dates
        and text_dates
        and all(day.day <= 12 for day in converted_dates)
        and all(day.day > 12 for day in text_dates)
    ):
        return days
    swapped = {day: date(day.year, day.day, day.month) for day in converted_dates}
    as_stored, repaired = converted_dates | text_dates, {*swapped.values(), *text_dates}
    if 3 * (max(repaired) - min(repaired)) >= max(as_stored) - min(as_stored):
        return days
    notes.append("A spreadsheet had swapped day and month in dates up to the 12th. That is undone.")
    return [swapped.get(day, day) if day else None for day in days]


def _create_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year >= 1900 else None
    except ValueError:
        return None


def _normalise_date_text(cell: Cell) -> str:
    text = normalise_text(format_cell(cell)) if len(format_cell(cell)) <= _MAX_CELL_LENGTH else ""
    if (
        re.fullmatch(r"\d{5}(?:[.,]\d+)?", text)
        and SERIAL_DATE_RANGE[0] <= int(text[:5]) <= SERIAL_DATE_RANGE[1]
    ):
        return (EXCEL_EPOCH + timedelta(int(text[:5]))).date().isoformat()
    return _ORDINAL.sub("", _TIME.sub(" ", text))


def _parse_components(text: str, names: CalendarNames) -> DateComponents | None:
    components, remainder = _extract_numeric_date(text)
    words = [word for word in WORD_PATTERN.findall(remainder) if word not in _CONNECTIVE_WORDS]
    numbers = re.findall(r"\d+", remainder)
    months = [word for word in words if word in names.months]
    if (
        components is None
        and months
        and (components := _build_components_from_month(names.months[months[-1]], numbers))
    ):
        words.remove(months[-1])
        numbers = numbers[2:]
    weekday = next((names.weekdays[word] for word in words if word in names.weekdays), None)
    match = _NO_YEAR.search(remainder) if components is None else None
    # Without a weekday, 20.05 is a time or a rating, and 4-11 is an age group.
    if match and (match[2] == "/" or match[4] or weekday is not None):
        components = DateComponents((int(match[1]), int(match[3])), None, False)
        numbers = numbers[2:]
    parenthesised_words = WORD_PATTERN.findall(" ".join(re.findall(r"\(.*?\)", remainder)))
    other_words = [
        word for word in words if word not in names.weekdays and word not in parenthesised_words
    ]
    if components is None:
        is_weekday_only = weekday is not None and not other_words and len("".join(numbers)) <= 2
        return (
            DateComponents(weekday=weekday)
            if is_weekday_only and len(words) - len(parenthesised_words) <= 2
            else None
        )
    if len(other_words) > (_MAX_OTHER_WORDS if components.year or weekday is not None else 0):
        return None
    return replace(components, weekday=weekday, is_date_only=not other_words and not numbers)


def _extract_numeric_date(text: str) -> tuple[DateComponents | None, str]:
    """Return the first numeric date in `text` (or None), and the remaining text."""
    if match := _YEAR_FIRST.search(text):
        year, month, day = (int(part) for part in match.groups() if part)
        # The Minguo calendar of Taiwan counts years from 1912.
        components = DateComponents((month, day), year + 1911 if year < 200 else year)
    elif match := _YEAR_LAST.search(text):
        components = DateComponents(
            (int(match[1]), int(match[3])), int(match[4]), is_order_known=False
        )
    elif match := _MONTH_DAY.search(text):
        components = DateComponents((int(match[1]), int(match[2])))
    else:
        return None, text
    return components, f"{text[: match.start()]} {text[match.end() :]}"


def _build_components_from_month(month: int, numbers: list[str]) -> DateComponents | None:
    days = [int(number) for number in numbers if len(number) <= 2]
    years = [int(number) for number in numbers if len(number) == 4]
    if not days:
        return None
    return DateComponents((month, days[0]), next(iter(years + days[1:2]), None))
