"""Display formatting and input parsing for the fields of `Title` and `Licence`."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import MINUTES_PER_DAY, format_clock_time
from daypart.core.schedule.seasons import MAX_SEASON

SOURCE_LABELS = {"catalogue": "Licensed", "history": "Aired only", "candidate": "On offer"}
"""Display label of each `Title.source`."""
COUNTING_LABELS = {"episode": "Each episode once", "airing": "One airing"}
"""Display label of each `Licence.counting`."""
MAX_EPISODES = 99_999


@dataclass(frozen=True, slots=True)
class TitleField:
    key: str
    heading: str
    expected_format: str = ""
    """Description of valid input, for error messages. Empty for free text."""
    parser: Callable[[str], Any] = str
    formatter: Callable[[Any], str] = str
    required: bool = False
    blank_value: object = None
    """Value of blank input, unless the field is free text."""

    def format_value(self, value: object) -> str:
        return "" if value is None else self.formatter(value)

    def parse_text(self, text: str) -> Any:
        """Parse user input. Blank `text` clears the field; invalid `text` raises `DaypartError`."""
        text = text.strip()
        if not text and self.required:
            raise DaypartError(f"{self.heading} cannot be left empty.")
        if not text:
            return self.blank_value if self.expected_format else ""
        try:
            return self.parser(text)
        except ValueError:
            raise DaypartError(
                f"{self.heading} must be {self.expected_format}, not “{text}”."
            ) from None


def _create_range_parser(
    convert: Callable[[str], float], low: float, high: float
) -> Callable[[str], float]:
    def parse_number(text: str) -> float:
        number = convert(text)
        if not (math.isfinite(number) and low <= number <= high):
            raise ValueError(text)
        return number

    return parse_number


def _parse_clock_time(text: str) -> int:
    match = re.fullmatch(r"([0-2]?\d)(?:[:.]?([0-5]\d))?", text)
    if not match:
        raise ValueError(text)
    return (int(match[1]) * 60 + int(match[2] or 0)) % MINUTES_PER_DAY


def _parse_yes_no(text: str) -> bool:
    return ("n", "no", "y", "yes").index(text.casefold()) > 1


def _parse_source(text: str) -> str:
    return list(SOURCE_LABELS)[
        [label.casefold() for label in SOURCE_LABELS.values()].index(text.casefold())
    ]


def _parse_counting(text: str) -> str:
    labels = [label.casefold() for label in COUNTING_LABELS.values()]
    return list(COUNTING_LABELS)[labels.index(text.casefold())]


def _parse_names(text: str) -> tuple[str, ...]:
    return tuple(name for part in text.split(",") if (name := part.strip()))


def _create_integer_field(
    key: str, heading: str, low: int, high: int, *, required: bool = False
) -> TitleField:
    expected_format = f"a whole number from {low} to {high}"
    return TitleField(
        key, heading, expected_format, _create_range_parser(int, low, high), required=required
    )


def _create_number_field(
    key: str, heading: str, expected_format: str, high: float = math.inf
) -> TitleField:
    return TitleField(
        key, heading, expected_format, _create_range_parser(float, 0, high), "{:.12g}".format
    )


_DATE_FORMAT = ("a date such as 2027-01-31", date.fromisoformat)
_TIME_FORMAT = ("a time such as 22:00", _parse_clock_time, format_clock_time)

TITLE_FIELDS = {
    field.key: field
    for field in (
        TitleField("name", "Title", required=True),
        TitleField("genre", "Genre"),
        _create_integer_field("minutes", "Minutes", 1, MINUTES_PER_DAY, required=True),
        TitleField(
            "source",
            "Rights",
            " or ".join(SOURCE_LABELS.values()),
            _parse_source,
            SOURCE_LABELS.__getitem__,
            True,
        ),
        _create_number_field("score", "Score", "a number from 0 to 10", 10),
        _create_integer_field("season", "Current season", 1, MAX_SEASON),
        _create_integer_field("episodes", "Last episode", 1, MAX_EPISODES),
        TitleField(
            "continuing",
            "Has no end",
            "Yes or No",
            _parse_yes_no,
            lambda yes: "Yes" * yes,
            blank_value=False,
        ),
        _create_integer_field("next_episode", "Next episode", 1, MAX_EPISODES),
        TitleField(
            "allows_reruns",
            "Reruns allowed",
            "Yes or No",
            _parse_yes_no,
            lambda yes: "Yes" * yes,
            blank_value=False,
        ),
        _create_integer_field("year", "Year", 1880, 2200),
        TitleField("country", "Country"),
        TitleField("certificate", "Certificate"),
        TitleField("director", "Director"),
        TitleField("cast", "Cast"),
        TitleField("tags", "Tags"),
        _create_number_field("popularity", "Popularity", "a count, such as votes or admissions"),
        TitleField("description", "Description"),
    )
}

LICENCE_FIELDS = {
    field.key: field
    for field in (
        _create_integer_field("season", "Season", 0, MAX_SEASON),
        TitleField("available_from", "Rights from", *_DATE_FORMAT),
        TitleField("available_to", "Rights expire", *_DATE_FORMAT),
        _create_integer_field("runs", "Runs", 0, 99999),
        TitleField("counted_from", "Runs counted from", *_DATE_FORMAT),
        TitleField(
            "counting",
            "A run is",
            " or ".join(COUNTING_LABELS.values()),
            _parse_counting,
            COUNTING_LABELS.__getitem__,
            blank_value="episode",
        ),
        _create_number_field("cost", "Cost per airing", "an amount such as 1500.50"),
        TitleField("earliest", "Not before", *_TIME_FORMAT),
        TitleField("latest", "Over by", *_TIME_FORMAT),
        TitleField("channels", "Channels", "names", _parse_names, ", ".join, blank_value=()),
        _create_integer_field("free_repeat_days", "Free repeat within days", 0, 366),
        _create_integer_field("free_repeats", "Free repeats", 1, 99),
        TitleField("hold", "On hold because"),
    )
}
