"""Recurring slots, and the evidence in the history for each drafted one."""

from dataclasses import dataclass

from daypart.core.schedule.clock import DAY_NAMES
from daypart.core.schedule.recurrence import WEEKLY, Recurrence

USER_SLOT_PREFIX = "user/"
"""Starts the key of a slot that the user defined. A new draft replaces all other slots."""
_MIN_CONFIDENCE = 0.5
_MIN_RUNNER_UP_MARGIN = 0.25


@dataclass(frozen=True, slots=True)
class SlotEvidence:
    """Why the draft has a programme or a strand in a slot."""

    title: str
    """The drafted title, as it last aired in the slot. Empty for a strand."""
    match_count: int
    day_count: int
    """It held the slot on `match_count` of the last `day_count` days of the slot's recurrence."""
    confidence: float
    """Its share of the weighted vote, from 0 to 1."""
    runner_up: str = ""
    """The title with the next most votes, or ""."""
    runner_up_count: int = 0
    runner_up_confidence: float = 0.0
    note: str = ""
    """Evidence from outside those days, such as "Aired at this time last year"."""

    @property
    def is_doubtful(self) -> bool:
        margin = self.confidence - self.runner_up_confidence
        return self.confidence < _MIN_CONFIDENCE or margin < _MIN_RUNNER_UP_MARGIN


@dataclass(frozen=True, slots=True)
class RecurringSlot:
    """What the airings with the same `Airing.slot` have in common."""

    weekday: int
    recurrence: Recurrence = WEEKLY
    evidence: SlotEvidence | None = None
    """None if the user defined the slot."""

    def format_evidence(self) -> str:
        """Return text such as "7 of the last 8 Tuesdays", or "" if there is no evidence."""
        if (evidence := self.evidence) is None:
            return ""
        day_name = DAY_NAMES[self.weekday]
        if self.recurrence.interval_weeks > 1 or self.recurrence.month_ordinal:
            pattern = self.recurrence.format_pattern(self.weekday)
            text = f"{pattern}: {evidence.match_count} of the last {evidence.day_count} times"
        elif evidence.day_count == 1:
            text = f"{'Last' if evidence.match_count else 'Not last'} {day_name}"
        else:
            text = f"{evidence.match_count} of the last {evidence.day_count} {day_name}s"
        return f"{text}. {evidence.note}" if evidence.note else text
