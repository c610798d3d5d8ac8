"""The planner's output: changes to a plan, each with its gain and its reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from math import hypot
from typing import Literal

from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import Span
from daypart.core.schedule.episode_numbering import queue_successor
from daypart.core.schedule.plan import Airing, Plan, Run
from daypart.core.schedule.rules import Objective
from daypart.core.text import format_count

ChangePurpose = Literal["rule", "fill", "gain"]
"""A change fixes a rule violation, fills open time, or is an optional gain."""


@dataclass(frozen=True)
class PlanEdit:
    remove: frozenset[int] = frozenset()
    put: tuple[Airing, ...] = ()
    """Airings to add or replace.

    New ones have ids, so that a later week's change can refer to them.
    """
    runs: dict[str, Run] = field(default_factory=dict)
    successors: tuple[tuple[str, str], ...] = ()
    """(run key, series to queue behind it) pairs."""

    @property
    def affected_keys(self) -> set[int | str]:
        """The ids of the airings, and the keys of the runs, that it creates, changes or removes."""
        queued_runs = (run for run, _ in self.successors)
        return {*self.remove, *(airing.id for airing in self.put), *self.runs, *queued_runs}


def apply_edits(plan: Plan, edits: Iterable[PlanEdit]) -> Plan:
    """Apply `edits` to `plan` in order. The caller must then call `renumber_episodes`."""
    airings = {airing.id: airing for airing in plan.airings}
    for edit in edits:
        for airing_id in edit.remove:
            airings.pop(airing_id, None)
        airings.update((airing.id, airing) for airing in edit.put)
        plan = replace(plan, runs=plan.runs | edit.runs)
        for run, title in edit.successors:
            plan = queue_successor(plan, run, title)
    return replace(plan, airings=()).replace_airings(put=airings.values())


@dataclass(frozen=True)
class ProposedChange:
    start: datetime
    description: str
    reason: str
    purpose: ChangePurpose
    gain: float
    """Projected change in the week's mean rating or profit. Open time has a rating of 0."""
    error_margin: float
    """Half the width of the gain's 80% range."""
    edit: PlanEdit
    vacated_spans: tuple[Span, ...] = ()
    """The previous times of the airings that it changes in later weeks, which those may reuse."""

    @property
    def low(self) -> float:
        return self.gain - self.error_margin

    @property
    def high(self) -> float:
        return self.gain + self.error_margin


@dataclass(frozen=True)
class Proposal:
    channel: Channel
    objective: Objective = "rating"
    changes: tuple[ProposedChange, ...] = ()
    conflicts: tuple[str, ...] = ()
    """Descriptions of the sets of rules that cannot all be satisfied."""
    warnings: tuple[str, ...] = ()
    gap: float | None = None
    """Optimality gap: the maximum relative gain of any legal week. None if nothing could change."""
    week_count: int = 1

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.conflicts, *self.warnings)

    def format_gain(self, gain: float) -> str:
        return f"{gain:+z,.{self._count_decimals(gain)}f}"

    def format_gain_with_range(self, gain: float, error_margin: float) -> str:
        values, decimals = (
            (gain, gain - error_margin, gain + error_margin),
            self._count_decimals(gain),
        )
        return "{} ({} to {})".format(*(f"{value:+z,.{decimals}f}" for value in values))

    def _count_decimals(self, gain: float) -> int:
        """Return a rating's decimals, and up to two more to give `gain` two significant digits."""
        if self.objective == "profit":
            return 0
        decimals = self.channel.decimals
        return decimals + sum(abs(gain) * 10**decimals < limit for limit in (10, 1))

    @property
    def summary(self) -> str:
        if not self.changes:
            return "No change is proposed."
        measure = "profit" if self.objective == "profit" else "mean rating"
        divisor = 1 if self.objective == "profit" else self.week_count
        gain = sum(change.gain for change in self.changes) / divisor
        error_margin = hypot(*(change.error_margin for change in self.changes)) / divisor
        text = (
            f"{format_count(len(self.changes), 'change')}, projected to move the {measure} by "
            f"{self.format_gain_with_range(gain, error_margin)}"
        )
        fill_gain = (
            sum(change.gain for change in self.changes if change.purpose == "fill") / divisor
        )
        if not fill_gain:
            return f"{text}."
        fill_text = (
            "all"
            if all(change.purpose == "fill" for change in self.changes)
            else self.format_gain(fill_gain)
        )
        return f"{text}, {fill_text} of it by filling open time."

    @property
    def optimality_text(self) -> str:
        return "" if self.gap is None else format_optimality_gap(self.gap, self.week_count)


def format_optimality_gap(gap: float, week_count: int = 1) -> str:
    subject = "week" if week_count == 1 else f"allocation of the {week_count} weeks"
    if gap < 1e-7:
        return f"Within the rules, no {subject} is projected to do clearly better."
    if gap > 0.5:
        return f"It is not yet known how near this is to the best possible {subject}."
    return f"Within {max(gap, 1e-4):.2%} of the best possible {subject}."
