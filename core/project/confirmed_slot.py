"""The user's confirmation of a doubtful slot in the draft."""

from dataclasses import dataclass

_MAX_START_DIFFERENCE_MINUTES = 15


@dataclass(frozen=True, slots=True)
class ConfirmedSlot:
    weekday: int
    minute: int
    """The broadcast minute of its start."""
    title: str
    """Empty for a strand."""

    def matches_slot(self, other: ConfirmedSlot) -> bool:
        """Return whether `other` is the same slot. A new draft can shift its start slightly."""
        is_near = abs(self.minute - other.minute) <= _MAX_START_DIFFERENCE_MINUTES
        return is_near and (self.weekday, self.title) == (other.weekday, other.title)
