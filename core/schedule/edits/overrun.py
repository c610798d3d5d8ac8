"""Overruns and inserts, and the ways in which the schedule can recover from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Literal

from daypart.core.errors import DaypartError
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.clock import MINUTE, BroadcastClock
from daypart.core.schedule.edits.placement import (
    get_overlapping_airings,
    get_push_limit,
    require_unlocked,
    trim_airing,
    validate_airing,
)
from daypart.core.schedule.edits.specials import create_special
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rules import Junction
from daypart.core.schedule.time_format import format_duration

RecoveryKind = Literal["drop", "shorten", "junction", "run_on"]

_MAX_OPTIONS_PER_KIND = 3
_TRIM_FRACTION = 0.1
"""The fraction of its slot that a programme with no stated running time is assumed to spare."""

type _LengthPolicy = Callable[[int, Airing, int], int]
"""Maps (index in the queue, airing, its delay in minutes) to its new length. 0 drops it."""


@dataclass(frozen=True, slots=True)
class Disruption:
    name: str
    """Label of the undo step."""
    airing: Airing
    """The lengthened airing, or the inserted one, whose id is 0."""
    moves_locked: bool = False
    """Whether locked airings may be delayed, shortened or dropped like any other."""


@dataclass(frozen=True, slots=True)
class RecoveryChange:
    old: Airing
    new: Airing | None
    """None if `old` is dropped."""

    @property
    def lost_minutes(self) -> int:
        return self.old.minutes - (self.new.minutes if self.new else 0)


@dataclass(frozen=True, slots=True)
class Recovery:
    kind: RecoveryKind
    plan: Plan
    """Call `renumber_episodes` on it."""
    changes: tuple[RecoveryChange, ...]
    """The programmes that are delayed, shortened or dropped, in time order."""
    on_schedule_at: datetime
    """The time from which every airing is where it was."""
    open_minutes: int
    """Minutes that the drops free beyond what the disruption needs."""

    @property
    def losses(self) -> list[RecoveryChange]:
        return [change for change in self.changes if change.lost_minutes]


def create_overrun(airing: Airing, extra_minutes: int) -> Disruption:
    """Return the disruption in which `airing`, locked or not, ends `extra_minutes` later."""
    if extra_minutes < 1:
        raise ValueError(f"extra_minutes must be positive, not {extra_minutes}")
    return Disruption(
        f"{airing.label} overruns by {format_duration(extra_minutes)}",
        replace(airing, minutes=airing.minutes + extra_minutes),
    )


def create_insert(title: str, start: datetime, minutes: int) -> Disruption:
    """Return the disruption in which a special starts at `start`, interrupting what is on air."""
    if not title:
        raise DaypartError("Give the programme a title.")
    (airing,) = create_special(title, start, minutes).airings
    return Disruption(f"Insert {title} at {start:%H:%M}", airing)


def list_recoveries(
    plan: Plan,
    disruption: Disruption,
    clock: BroadcastClock,
    catalogue: Catalogue,
    junctions: Sequence[Junction] = (),
) -> list[Recovery]:
    """Return at least one recovery, no two alike, in order of `on_schedule_at`.

    Without `disruption.moves_locked`, none of them changes a locked airing, and `DaypartError` is
    raised if `disruption` itself overlaps one.
    """
    queue = _DelayedQueue(plan, disruption, clock)
    full_delay = queue.build_recovery("run_on")
    candidates = [
        *([] if full_delay.losses else [full_delay]),
        *islice(_iterate_drops(queue), _MAX_OPTIONS_PER_KIND),
        *(queue.build_recovery("junction", limit=t) for t in _list_junctions(queue, junctions)),
        *islice(_iterate_cuts(queue, "shorten", datetime.min), _MAX_OPTIONS_PER_KIND),
        *_iterate_trims(queue, catalogue),
        *islice(_iterate_cuts(queue, "run_on", queue.day_end), 1),
        full_delay,
    ]
    distinct: dict[tuple[RecoveryChange, ...], Recovery] = {}
    for recovery in candidates:
        distinct.setdefault(recovery.changes, recovery)
    return sorted(distinct.values(), key=lambda recovery: recovery.on_schedule_at)


def list_locked_airings(plan: Plan, cause: Airing, clock: BroadcastClock) -> list[Airing]:
    """Return the locked airings that a disruption by `cause` could delay."""
    limit = max(get_push_limit(plan, cause.start, clock), cause.end)
    overlapped = get_overlapping_airings(plan, cause.start, limit)
    return [airing for airing in overlapped if airing.locked and airing.id != cause.id]


class _DelayedQueue:
    """The airings that a disruption can delay: those up to the first lock or the push limit."""

    def __init__(self, plan: Plan, disruption: Disruption, clock: BroadcastClock) -> None:
        cause = disruption.airing
        validate_airing(plan, cause, clock)
        overlapped = get_overlapping_airings(plan, cause.start, cause.end)
        if not disruption.moves_locked:
            require_unlocked(airing for airing in overlapped if airing.id != cause.id)
        self.cause, self.clock = cause, clock
        self.day = clock.get_broadcast_day(cause.start)
        self.day_end = clock.get_day_span(self.day)[1]
        limit = max(get_push_limit(plan, cause.start, clock), cause.end)
        later = [a for a in plan.get_airings_between(cause.start, limit) if a.id != cause.id]
        lock_start = next(
            (a.start for a in later if a.locked and not disruption.moves_locked), None
        )
        self.limit, self.ends_at_lock = lock_start or limit, lock_start is not None
        # An insert splits the programme on air, whose remainder is the first to be delayed.
        splits = [
            trim_airing(airing, [(cause.start, cause.start)])
            for airing in overlapped
            if airing.start < cause.start and not cause.id
        ]
        self.airings = [tail for _, tail in splits] + [a for a in later if a.start < self.limit]
        self._plan, self._heads = plan, [head for head, _ in splits]

    def build_recovery(
        self,
        kind: RecoveryKind,
        get_length: _LengthPolicy = lambda _index, airing, _delay: airing.minutes,
        limit: datetime | None = None,
    ) -> Recovery:
        """Delay each airing until gaps, open slots and `get_length` have absorbed the delay.

        A programme that would cross `limit` is cut there, or dropped if it would lose over half.
        """
        limit = limit or self.limit
        next_start = on_schedule_at = self.cause.end
        changes, put, removed_ids = [], [self.cause, *self._heads], set[int]()
        for index, airing in enumerate(self.airings):
            delay = (next_start - airing.start) // MINUTE
            if delay <= 0:
                put += [airing] * (airing.id == 0)
                break
            removed_ids.add(airing.id)
            if not (airing.listed_title or airing.run):
                put += trim_airing(airing, [(airing.start, next_start)])
                continue
            available_minutes = (max(limit, airing.end) - next_start) // MINUTE
            minutes = min(get_length(index, airing, delay), available_minutes)
            new = None
            if 2 * minutes >= airing.minutes:
                new = replace(airing, start=next_start, minutes=minutes)
                put.append(new)
                next_start = new.end
            changes.append(RecoveryChange(airing, new))
            on_schedule_at = max(on_schedule_at, next_start, airing.end)
        return Recovery(
            kind,
            self._plan.replace_airings(put=put, remove=removed_ids),
            tuple(changes),
            on_schedule_at,
            (on_schedule_at - next_start) // MINUTE,
        )


def _iterate_drops(queue: _DelayedQueue) -> Iterator[Recovery]:
    """Yield the recoveries that drop consecutive programmes, and no more than necessary."""
    pending: Recovery | None = None
    for first_index in range(len(queue.airings)):

        def get_length(index: int, airing: Airing, _: int, first_index: int = first_index) -> int:
            return airing.minutes if index < first_index else 0

        recovery = queue.build_recovery("drop", get_length)
        if not recovery.losses or any(change.new for change in recovery.losses):
            break
        if pending and pending.on_schedule_at < recovery.on_schedule_at:
            yield pending
        pending = recovery
    if pending:
        yield pending


def _iterate_cuts(
    queue: _DelayedQueue, kind: RecoveryKind, earliest: datetime
) -> Iterator[Recovery]:
    """Yield the recoveries in which one programme from `earliest` on absorbs the whole delay."""
    for change in queue.build_recovery(kind).changes:
        old, new = change.old, change.new
        if new and old.start >= earliest and 2 * (new.start - old.start) <= old.minutes * MINUTE:
            yield queue.build_recovery(kind, limit=old.end)


def _iterate_trims(queue: _DelayedQueue, catalogue: Catalogue) -> Iterator[Recovery]:
    """Yield the recovery in which each programme gives up its spare minutes, if they suffice."""

    def get_length(_: int, airing: Airing, delay: int) -> int:
        title = catalogue.get(airing.title)
        spare_minutes = int(airing.minutes * _TRIM_FRACTION)
        if title and title.source == "catalogue":
            spare_minutes = min(max(airing.minutes - title.minutes, 0), airing.minutes // 2)
        return airing.minutes - min(spare_minutes, delay)

    recovery = queue.build_recovery("shorten", get_length)
    if recovery.losses and recovery.on_schedule_at < min(queue.day_end, queue.limit):
        yield recovery


def _list_junctions(queue: _DelayedQueue, junctions: Sequence[Junction]) -> list[datetime]:
    """Return the next junctions and the first lock. With no junction ahead, the day's end and the
    next programme that starts on the hour serve as junctions.
    """
    clock, earliest = queue.clock, queue.cause.end
    times = sorted(
        time
        for day in (queue.day, queue.day + timedelta(1))
        for junction in junctions
        if day.weekday() in junction.days
        and earliest
        <= (time := clock.to_datetime(day, clock.wrap_minute(junction.minute)))
        <= queue.limit
    )
    if not times:
        full_hours = [a.start for a in queue.airings if a.start.minute == 0 and a.start > earliest]
        times = [t for t in (*full_hours[:1], queue.day_end) if earliest <= t <= queue.limit]
    return times[: _MAX_OPTIONS_PER_KIND - 1] + [queue.limit] * queue.ends_at_lock
