"""Targets in the Ratings tab, which any view can open through `AppState.ratings_requested`."""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True)
class DayLink:
    day: date
    day_count: int = 1
    """The number of days, up to seven, that end on `day`."""


@dataclass(frozen=True)
class TitleLink:
    title: str
    channel: str = ""
    """Empty for the scheduled channel."""
    start: datetime | None = None
    """The start of an airing whose slot to show. By default, the title's main slot is shown."""


@dataclass(frozen=True)
class SlotLink:
    weekday: int
    """The broadcast day's weekday."""
    minute: int
    """The broadcast minute at which the slot starts."""
    minutes: int
    channel: str = ""


@dataclass(frozen=True)
class OpportunitiesLink:
    pass


RatingsLink = DayLink | TitleLink | SlotLink | OpportunitiesLink
