"""Recurrence: the dates on which a slot occurs."""

from dataclasses import dataclass
from datetime import date, timedelta

from daypart.core.schedule.clock import DAY_NAMES
from daypart.core.text import format_date

LAST_OF_MONTH = -1
MONTH_ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth", LAST_OF_MONTH: "last"}
"""Valid values of `Recurrence.month_ordinal`, with their names."""


@dataclass(frozen=True, slots=True)
class Recurrence:
    """Which instances of a weekday are included. The default is all of them.

    Two programmes alternate when both have `interval_weeks` 2, with anchors a week apart.
    """

    interval_weeks: int = 1
    anchor: date | None = None
    """The first day of an included seven-day period. Required if `interval_weeks` exceeds 1."""
    month_ordinal: int | None = None
    """Includes only the Nth instance of the weekday in each month."""
    first_day: date | None = None
    last_day: date | None = None
    """Inclusive bounds, as broadcast days."""

    def __post_init__(self) -> None:
        if self.interval_weeks < 1:
            raise ValueError(f"interval_weeks must be at least 1, but is {self.interval_weeks}")
        if self.interval_weeks > 1 and (self.anchor is None or self.month_ordinal is not None):
            raise ValueError(
                f"interval_weeks={self.interval_weeks} requires an anchor and no month_ordinal"
            )
        if self.month_ordinal is not None and self.month_ordinal not in MONTH_ORDINALS:
            raise ValueError(f"month_ordinal must be 1 to 4 or -1, but is {self.month_ordinal}")
        if self.first_day and self.last_day and self.last_day < self.first_day:
            raise ValueError(f"last_day {self.last_day} is before first_day {self.first_day}")

    def includes_day(self, day: date) -> bool:
        """Return whether a slot on the weekday of broadcast day `day` occurs on it."""
        if not (self.first_day or day) <= day <= (self.last_day or day):
            return False
        if self.month_ordinal == LAST_OF_MONTH:
            return (day + timedelta(7)).month != day.month
        if self.month_ordinal is not None:
            return (day.day - 1) // 7 + 1 == self.month_ordinal
        return self.anchor is None or (day - self.anchor).days // 7 % self.interval_weeks == 0

    def format_pattern(self, weekday: int) -> str:
        """Return text such as "Every other Wednesday" or "The last Tuesday of the month"."""
        day_name = DAY_NAMES[weekday]
        if self.month_ordinal is not None:
            text = f"The {MONTH_ORDINALS[self.month_ordinal]} {day_name} of the month"
        elif self.interval_weeks > 2:
            text = f"Every {self.interval_weeks} weeks on {day_name}"
        else:
            text = f"Every {'other ' * (self.interval_weeks == 2)}{day_name}"
        bounds = ("from", self.first_day), ("until", self.last_day)
        return " ".join([text, *(f"{word} {format_date(day)}" for word, day in bounds if day)])


WEEKLY = Recurrence()
