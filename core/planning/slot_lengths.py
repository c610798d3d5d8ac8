"""A title's slot length: the one that it has had, else its running time plus the usual breaks."""

from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from daypart.core.history.title_patterns import TitlePatterns
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES

_BREAK_RATIOS = np.arange(100, 146) / 100
"""The slot lengths per minute of running time that are tried. 1.4 is 43 minutes in an hour."""
_MAX_PLAUSIBLE_RATIO = 2
"""A longer slot, beyond one step, holds something else too, and says nothing about breaks."""
_TOLERANCE_SHARE, _MIN_TOLERANCE_MINUTES = 0.08, 3
"""The variation in slot length that trails and breaks absorb."""


class SlotLength(NamedTuple):
    usual: int
    """The length of a new slot, a multiple of the channel's step."""
    minimum: int
    maximum: int
    """`minimum` and `maximum` bound the existing slots that the title may take."""

    def admits_minutes(self, minutes: int) -> bool:
        return self.minimum <= minutes <= self.maximum


class SlotLengths:
    def __init__(self, catalogue: Catalogue, title_patterns: TitlePatterns, step: int) -> None:
        self._catalogue, self._title_patterns, self._step = catalogue, title_patterns, step

    def get_slot_length(self, title: Title) -> SlotLength:
        """Return the slot length for one episode of `title`."""
        # The `minutes` of a title from the history is a slot length, not a running time.
        is_running_time = title.source != "history"
        past_minutes = self._get_past_minutes(title)
        if "minutes" in title.typed_fields and not is_running_time:
            past_minutes = title.minutes
        if past_minutes or not is_running_time:
            minutes = past_minutes or title.minutes
        else:
            minutes = ceil(title.minutes * (self.break_ratio or 1) - 1e-9)
        tolerance = int(min(max(_TOLERANCE_SHARE * minutes, _MIN_TOLERANCE_MINUTES), 10))
        minimum = max(minutes - tolerance, title.minutes * is_running_time, 1)
        if past_minutes or not is_running_time:
            usual = self._round_up(max(minimum, minutes - self._step // 2))
        else:
            usual = self._round_up(minutes)
            if self.break_ratio is None:
                tolerance = MAX_JUNCTION_MINUTES
        return SlotLength(usual, minimum, max(usual, minutes + tolerance))

    @cached_property
    def break_ratio(self) -> float | None:
        """The slot length per minute of running time that best reproduces the history's slots.

        None if no title with a known running time has aired.
        """
        pairs = [
            (title.minutes, minutes)
            for title in self._catalogue.values()
            if title.source != "history" and (minutes := self._get_past_minutes(title))
        ]
        if not pairs:
            return None
        running, slots = np.array(pairs).T
        predicted = np.ceil(_BREAK_RATIOS[:, None] * running / self._step - 1e-9) * self._step
        return float(_BREAK_RATIOS[np.abs(predicted - slots).sum(axis=1).argmin()])

    def _get_past_minutes(self, title: Title) -> int:
        """Return the title's usual slot length in the history, or 0 if it has no credible one."""
        pattern = self._title_patterns.get(title.name)
        if pattern is None or pattern.slots is None:
            return 0
        longest = max(_MAX_PLAUSIBLE_RATIO * title.minutes - 1, self._round_up(title.minutes))
        is_credible = title.source == "history" or title.minutes <= pattern.slots.minutes <= longest
        return pattern.slots.minutes * is_credible

    def _round_up(self, minutes: int) -> int:
        return -(-minutes // self._step) * self._step
