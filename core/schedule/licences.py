"""Licences: the terms on which a title may air."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from daypart.core.schedule.rules import TimeWindow

RunCounting = Literal["episode", "airing"]
"""A run is one airing of each episode (episode), or one airing of any episode (airing)."""

_ANY_HOURS = TimeWindow()
_DEFAULT_BOUND_MINUTE = 360
"""Replaces a missing `earliest` or `latest`: 06:00, when a watershed usually ends."""


@dataclass(frozen=True, slots=True)
class Licence:
    """One grant of rights. A term that is None or empty sets no limit."""

    season: int | None = None
    available_from: date | None = None
    available_to: date | None = None
    """`available_from` and `available_to` are broadcast days, inclusive."""
    runs: int | None = None
    """Runs left at the start of `counted_from`, or else after the first `runs_used` airings."""
    counted_from: date | None = None
    runs_used: int | None = None
    counting: RunCounting = "episode"
    cost: float | None = None
    """Per airing that uses a run."""
    earliest: int | None = None
    latest: int | None = None
    """`earliest` and `latest` are minutes after midnight that bound the whole airing."""
    channels: tuple[str, ...] = ()
    free_repeat_days: int | None = None
    """A repeat within this many broadcast days of a counted airing uses no run and has no cost."""
    free_repeats: int | None = None
    """Maximum free repeats per counted airing. None means 1."""
    hold: str = ""
    """Why the terms are in doubt. While it is set, what the licence covers may not air."""
    typed_fields: tuple[str, ...] = ()
    """Names of the fields that the user set, which an import does not overwrite."""

    @property
    def hours(self) -> TimeWindow:
        if self.earliest is None and self.latest is None:
            return _ANY_HOURS
        return TimeWindow(
            _DEFAULT_BOUND_MINUTE if self.earliest is None else self.earliest,
            _DEFAULT_BOUND_MINUTE if self.latest is None else self.latest,
        )

    def covers_season(self, season: int | None) -> bool:
        return self.season is None or season is None or self.season == season

    def covers_channel(self, channel_name: str) -> bool:
        return not self.channels or channel_name.casefold() in map(str.casefold, self.channels)

    def covers_day(self, day: date) -> bool:
        return (self.available_from or day) <= day <= (self.available_to or day)

    def overlaps_days(self, first_day: date | None, last_day: date | None) -> bool:
        """Return whether the window shares a day with [`first_day`, `last_day`]."""
        return max(self.available_from or date.min, first_day or date.min) <= min(
            self.available_to or date.max, last_day or date.max
        )


UNRESTRICTED = Licence()
"""The terms of a title that lists no licence, such as the channel's own production."""
