"""Conversion between calendar time and broadcast day and minute.

Times are stored as naive local `datetime` values, so changing `day_start` moves no airing. A
broadcast minute counts from midnight on the broadcast day's date and can exceed 1440: if the day
starts at 06:00, Tuesday 01:30 is minute 1530 of Monday.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike, NDArray

MINUTES_PER_DAY = 1440
MINUTES_PER_WEEK = 7 * MINUTES_PER_DAY
MINUTE = timedelta(minutes=1)
_DAY = timedelta(days=1)
DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

Span = tuple[datetime, datetime]


@dataclass(frozen=True, slots=True)
class BroadcastClock:
    zone: str = "UTC"
    day_start: int = 360
    week_start: int = 0
    """Weekday number. Monday is 0 throughout Daypart."""
    weekend: frozenset[int] = frozenset({5, 6})

    def get_broadcast_day(self, local_time: datetime) -> date:
        is_previous_day = local_time.hour * 60 + local_time.minute < self.day_start
        return local_time.date() - _DAY if is_previous_day else local_time.date()

    def get_broadcast_minute(self, local_time: datetime) -> int:
        return self.wrap_minute(local_time.hour * 60 + local_time.minute)

    def wrap_minute(self, minute: int) -> int:
        """Convert minutes after midnight to a broadcast minute."""
        return (minute - self.day_start) % MINUTES_PER_DAY + self.day_start

    @staticmethod
    def to_datetime(day: date, minute: int) -> datetime:
        return datetime.combine(day, time()) + minute * MINUTE

    def get_day_span(self, day: date, day_count: int = 1) -> Span:
        """Return the start and end of `day_count` broadcast days from `day`."""
        start = self.to_datetime(day, self.day_start)
        return start, start + timedelta(day_count)

    def get_week_start(self, day: date) -> date:
        """Return the first day of the week that contains `day`."""
        return day - timedelta((day.weekday() - self.week_start) % 7)

    def get_week_days(self, day: date) -> list[date]:
        first = self.get_week_start(day)
        return [first + timedelta(n) for n in range(7)]

    def is_weekend(self, day: date) -> bool:
        return day.weekday() in self.weekend

    def to_aware(self, local_time: datetime) -> datetime:
        """Attach the time zone.

        A time skipped by daylight saving maps to the transition, preserving order.
        """
        zone = ZoneInfo(self.zone)
        while (
            local_time.replace(tzinfo=zone).astimezone(UTC).astimezone(zone).time()
            != local_time.time()
        ):
            local_time += MINUTE
        return local_time.replace(tzinfo=zone)

    def to_local(self, aware_time: datetime) -> datetime:
        """Convert an aware time to naive local time."""
        return aware_time.astimezone(ZoneInfo(self.zone)).replace(tzinfo=None, fold=0)

    def get_elapsed_minutes(self, start: datetime, end: datetime) -> int:
        """Return the real minutes from `start` to `end`, allowing for daylight-saving changes."""
        return round((self.to_aware(end).timestamp() - self.to_aware(start).timestamp()) / 60)

    # Vectorised forms of the conversions above.

    def get_broadcast_days(self, local_times: ArrayLike) -> NDArray[np.datetime64]:
        return ((_to_epoch_minutes(local_times) - self.day_start) // MINUTES_PER_DAY).astype(
            "datetime64[D]"
        )

    def get_broadcast_minutes(self, local_times: ArrayLike) -> NDArray[np.int64]:
        return (_to_epoch_minutes(local_times) - self.day_start) % MINUTES_PER_DAY + self.day_start

    def get_weekdays(self, local_times: ArrayLike) -> NDArray[np.int64]:
        # Day 0 of the epoch was a Thursday.
        return (self.get_broadcast_days(local_times).astype(np.int64) + 3) % 7

    def get_weekend_mask(self, local_times: ArrayLike) -> NDArray[np.bool_]:
        return np.isin(self.get_weekdays(local_times), list(self.weekend))

    def get_week_starts(self, local_times: ArrayLike) -> NDArray[np.datetime64]:
        day_offsets = (self.get_weekdays(local_times) - self.week_start) % 7
        return (self.get_broadcast_days(local_times).astype(np.int64) - day_offsets).astype(
            "datetime64[D]"
        )


def _to_epoch_minutes(local_times: ArrayLike) -> NDArray[np.int64]:
    return np.asarray(local_times, dtype="datetime64[m]").astype(np.int64)


def format_clock_time(minute: int) -> str:
    """Format a broadcast minute as HH:MM: 1530 gives `01:30`."""
    return f"{minute // 60 % 24:02}:{minute % 60:02}"
