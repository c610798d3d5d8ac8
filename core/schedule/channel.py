"""The scheduled channel and its grid settings."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from daypart.core.schedule.clock import (
    MINUTE,
    MINUTES_PER_DAY,
    MINUTES_PER_WEEK,
    BroadcastClock,
    Span,
)

STEP_CHOICES = (5, 10, 15, 20, 30, 60)
"""Valid values of `Channel.step`, in minutes."""
MAX_JUNCTION_MINUTES = 15
"""A gap of up to this length between programmes counts as trails and ads, not as unfilled time."""


@dataclass(frozen=True, slots=True)
class DatedPeriod:
    """Broadcast days that the user has named. Periods with one name share their learned effect."""

    name: str
    first_day: date
    last_day: date

    def __post_init__(self) -> None:
        if not self.name:
            raise ValueError("name must not be empty")
        if self.last_day < self.first_day:
            raise ValueError(f"last_day {self.last_day} is before first_day {self.first_day}")


@dataclass(frozen=True, slots=True)
class Channel:
    name: str = ""
    clock: BroadcastClock = BroadcastClock()  # noqa: RUF009
    step: int = 30
    """Programmes start on multiples of this many minutes."""
    measured: tuple[tuple[int, int], ...] = ((0, 7 * 1440),)
    """Plannable (start, end) intervals in minutes from Monday 00:00.

    Other time counts as occupied.
    """
    audience: str = ""
    """The target audience, where the ratings have several."""
    unit: str = ""
    decimals: int = 1
    country: str = ""
    """An ISO 3166 code, for public holidays."""
    simulated: bool = False
    region: str = ""
    """A subdivision of `country`, such as SCT."""
    holiday_categories: tuple[str, ...] = ()
    """Categories of the `holidays` package. Empty selects the default ones."""
    periods: tuple[DatedPeriod, ...] = ()

    @property
    def calendar_settings(self) -> dict[str, Any]:
        """The fields that define holidays and periods."""
        names = "country", "region", "holiday_categories", "periods"
        return {name: getattr(self, name) for name in names}

    def format_rating(self, rating: float, *, signed: bool = False) -> str:
        """Format `rating` with the channel's decimals. NaN gives a dash."""
        if rating != rating:
            return "–"
        return f"{rating:{'+' if signed else ''}z,.{self.decimals}f}"

    def get_measured_spans(self, day: date) -> list[Span]:
        """Return the plannable spans of broadcast day `day`, in order."""
        day_start = day.weekday() * MINUTES_PER_DAY + self.clock.day_start
        day_end, ranges = day_start + MINUTES_PER_DAY, list[tuple[int, int]]()
        for origin in (0, MINUTES_PER_WEEK):
            for low, high in self.measured:
                if origin + low < day_end and origin + high > day_start and low < high:
                    start, end = max(origin + low, day_start), min(origin + high, day_end)
                    is_adjacent = ranges and ranges[-1][1] == start
                    ranges.append((ranges.pop()[0] if is_adjacent else start, end))
        monday = self.clock.to_datetime(day - timedelta(day.weekday()), 0)
        return [(monday + start * MINUTE, monday + end * MINUTE) for start, end in ranges]
