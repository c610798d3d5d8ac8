"""Formatting of weekdays, broadcast times and durations for messages."""

from collections.abc import Sequence
from datetime import date, datetime

from daypart.core.schedule.clock import DAY_NAMES, BroadcastClock


def format_weekdays(days: Sequence[date]) -> str:
    names = [DAY_NAMES[day.weekday()][:3] for day in days]
    if len(days) > 2 and (days[-1] - days[0]).days == len(days) - 1:
        return f"{names[0]}–{names[-1]}"
    return ", ".join(names)


def format_broadcast_time(local_time: datetime, clock: BroadcastClock) -> str:
    """Format a time with its broadcast weekday: `Mon 01:30` is the night after Monday."""
    return f"{DAY_NAMES[clock.get_broadcast_day(local_time).weekday()][:3]} {local_time:%H:%M}"


def format_duration(minutes: float) -> str:
    """Format `minutes` as `55 min`, `2 h` or `1 h 30 min`."""
    hours, remainder = divmod(round(minutes), 60)
    return " ".join(
        [f"{hours} h"] * bool(hours) + [f"{remainder} min"] * bool(remainder or not hours)
    )
