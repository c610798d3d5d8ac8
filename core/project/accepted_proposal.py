"""The stored record of accepted planner changes, from which exports list their reasons.

A change is identified by the slots that it filled and vacated, not by airing ids or a scenario's
name. The record therefore survives imports, and renaming or duplicating a scenario.
"""

from dataclasses import dataclass
from datetime import datetime

from daypart.core.planning.proposal import ChangePurpose
from daypart.core.schedule.rules import Objective

TitledSlot = tuple[datetime, str]
"""An airing's start and title."""


@dataclass(frozen=True)
class AcceptedChange:
    """A `ProposedChange`, with the slots that it changed in its week instead of its edit."""

    start: datetime
    description: str
    reason: str
    purpose: ChangePurpose
    gain: float
    error_margin: float
    added_slots: tuple[TitledSlot, ...]
    removed_slots: tuple[TitledSlot, ...]


@dataclass(frozen=True)
class AcceptedProposal:
    objective: Objective
    week_count: int
    changes: tuple[AcceptedChange, ...]
    conflicts: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    gap: float | None = None
    """The optimality gap. It and `warnings` apply only to the proposal as a whole."""
