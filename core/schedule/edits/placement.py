"""Insertion of airings into a plan, replacing or pushing those that they overlap."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Literal

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, BroadcastClock, Span
from daypart.core.schedule.plan import Airing, Plan

OverlapMode = Literal["replace", "push"]

_MAX_RUN_ON = timedelta(hours=6)
"""How far a push can reach into the next broadcast day."""


@dataclass(frozen=True, slots=True)
class Placement:
    """Airings to insert into a plan.

    An airing with an id replaces the existing one with that id.
    """

    name: str
    """Label of the undo step."""
    airings: tuple[Airing, ...]
    push_earlier: bool = False
    """Whether a push shifts other airings earlier instead of later."""


def find_displaced(plan: Plan, placement: Placement) -> list[Airing]:
    """Return the airings that `placement` overlaps, excluding open slots and the strands that it
    fills.
    """
    filled_ids = {slot.id for slot in _find_filled_strands(plan, placement.airings).values()}
    conflicts = _find_conflicts(plan, placement.airings)
    return [a for a in conflicts if (a.listed_title or a.run) and a.id not in filled_ids]


def apply_placement(
    plan: Plan, placement: Placement, clock: BroadcastClock, overlap: OverlapMode = "replace"
) -> Plan:
    """Insert the placement's airings.

    Raise `DaypartError` rather than change a locked airing, except to resize a special.
    """
    incoming = placement.airings
    for airing in incoming:
        validate_airing(plan, airing, clock)
    for earlier, later in pairwise(sorted(incoming, key=lambda airing: airing.start)):
        if earlier.end > later.start and not _already_overlap(plan, earlier, later):
            raise DaypartError(f"{earlier.label} would overlap {later.label}.")
    conflicts = _find_conflicts(plan, incoming)
    incoming_by_id = {airing.id: airing for airing in incoming}
    originals = plan.find_airings(incoming_by_id)
    require_unlocked(a for a in originals if not _is_resized_special(a, incoming_by_id[a.id]))
    require_unlocked(conflicts)
    filled = _find_filled_strands(plan, incoming)
    incoming = tuple(
        replace(a, strand=slot.strand, slot=slot.slot) if (slot := filled.get(a.start)) else a
        for a in incoming
    )
    if overlap == "push":
        plan = plan.replace_airings(remove={slot.id for slot in filled.values()})
        return _apply_push(plan, replace(placement, airings=incoming), clock)
    spans = [(airing.start, airing.end) for airing in incoming]
    pieces = [piece for airing in conflicts for piece in trim_airing(airing, spans)]
    return plan.replace_airings(
        put=[*incoming, *pieces], remove={airing.id for airing in conflicts}
    )


def validate_airing(plan: Plan, airing: Airing, clock: BroadcastClock) -> None:
    """Raise `DaypartError` if `airing` has an invalid length or starts outside `plan`."""
    if plan.first_day == date.min:
        raise DaypartError("There are no weeks to plan yet. Import ratings or a schedule first.")
    if not 0 < airing.minutes <= MINUTES_PER_DAY:
        raise DaypartError("A slot lasts from 1 minute to 24 hours.")
    day = clock.get_broadcast_day(airing.start)
    if not plan.first_day <= day <= plan.last_day:
        raise DaypartError(f"{day:%d %b %Y} is outside the plan's weeks.")


def get_push_limit(plan: Plan, start: datetime, clock: BroadcastClock) -> datetime:
    """Return the time by which a delay that begins at `start` must have been absorbed."""
    day_end = clock.get_day_span(clock.get_broadcast_day(start))[1]
    return min(day_end + _MAX_RUN_ON, clock.get_day_span(plan.last_day)[1])


def describe_losses(before: Plan, after: Plan, placement: Placement) -> list[str]:
    """Return one sentence listing the titles that `placement` removed, and one for those it
    shortened.
    """
    added, removed = after.list_changed_airings(before)
    minutes_by_id = {airing.id: airing.minutes for airing in added}
    placed_ids = {airing.id for airing in placement.airings}
    others = [airing for airing in removed if airing.title and airing.id not in placed_ids]
    titles_by_outcome = {
        "Removed": [a.title for a in others if a.id not in minutes_by_id],
        "Cut short": [
            a.title for a in others if minutes_by_id.get(a.id, MINUTES_PER_DAY) < a.minutes
        ],
    }
    return [
        f"{outcome}: {', '.join(dict.fromkeys(titles))}."
        for outcome, titles in titles_by_outcome.items()
        if titles
    ]


def require_unlocked(airings: Iterable[Airing]) -> None:
    for airing in airings:
        if airing.locked:
            raise DaypartError(f"{airing.label} on {airing.start:%a at %H:%M} is locked.")


def trim_airing(airing: Airing, occupied_spans: Iterable[Span]) -> list[Airing]:
    """Return the parts of `airing` outside `occupied_spans`, or none if a programme loses over
    half.
    """
    spans = list(subtract_spans((airing.start, airing.end), occupied_spans))
    remaining_minutes = sum((end - start) // MINUTE for start, end in spans)
    if airing.listed_title and 2 * remaining_minutes < airing.minutes:
        return []
    pieces = [replace(airing, start=a, minutes=(b - a) // MINUTE) for a, b in spans]
    # The part after an interruption is the same episode, and must not advance the run.
    lag = (airing.lag or 0) if airing.run else airing.lag
    return pieces[:1] + [replace(piece, id=0, lag=lag) for piece in pieces[1:]]


def subtract_spans(span: Span, occupied_spans: Iterable[Span]) -> Iterator[Span]:
    """Yield the parts of `span` outside `occupied_spans`."""
    start, end = span
    for low, high in sorted(occupied_spans):
        if start < min(low, end):
            yield start, min(low, end)
        start = max(start, high)
    if start < end:
        yield start, end


def get_overlapping_airings(plan: Plan, start: datetime, end: datetime) -> list[Airing]:
    """Return the airings that overlap [`start`, `end`)."""
    return [a for a in plan.get_airings_between(start - timedelta(1), end) if a.end > start]


def _is_resized_special(old: Airing, new: Airing) -> bool:
    return old.live and new.title == old.title and (new.start == old.start or new.end == old.end)


def _already_overlap(plan: Plan, *pair: Airing) -> bool:
    """Return whether both airings already overlap in `plan`, in which case they may move
    together.
    """
    originals = plan.find_airings({airing.id for airing in pair})
    return len(originals) == 2 and originals[0].end > originals[1].start


def _find_filled_strands(plan: Plan, incoming: Sequence[Airing]) -> dict[datetime, Airing]:
    """Return, by start, the unannounced airings at whose start `incoming` puts a programme."""
    moving_ids = {airing.id for airing in incoming}
    return {
        slot.start: slot
        for airing in incoming
        if airing.title and not airing.live
        for slot in plan.get_airings_between(airing.start, airing.start + MINUTE)
        if slot.is_unannounced and slot.id not in moving_ids
    }


def _find_conflicts(plan: Plan, incoming: Sequence[Airing]) -> list[Airing]:
    moving_ids = {airing.id for airing in incoming}
    overlapping = {
        a.id: a for new in incoming for a in get_overlapping_airings(plan, new.start, new.end)
    }
    return [airing for airing in overlapping.values() if airing.id not in moving_ids]


def _apply_push(plan: Plan, placement: Placement, clock: BroadcastClock) -> Plan:
    """Shift overlapped airings until a gap takes up the shift, truncating at a lock or at
    `get_push_limit`. A push to earlier times truncates at the start of the day.
    """
    ordered = sorted(
        placement.airings, key=lambda airing: airing.start, reverse=placement.push_earlier
    )
    moving_ids = {airing.id for airing in ordered}
    span_start, span_end = min(a.start for a in ordered), max(a.end for a in ordered)
    surrounding = get_overlapping_airings(plan, span_start - timedelta(1), span_end + timedelta(2))
    nearby = [airing for airing in surrounding if airing.id not in moving_ids]
    locked = [airing for airing in nearby if airing.locked]
    movable = [a for a in nearby if not a.locked and (a.listed_title or a.run)]
    for airing in ordered:
        day_start = clock.get_day_span(clock.get_broadcast_day(airing.start))[0]
        boundary = (
            day_start if placement.push_earlier else get_push_limit(plan, airing.start, clock)
        )
        movable = _shift_airings(airing, movable, locked, boundary, placement.push_earlier)
    filled_spans = [(airing.start, airing.end) for airing in (*ordered, *movable)]
    open_slots = [a for a in nearby if not (a.locked or a.listed_title or a.run)]
    remaining_open_slots = [
        piece for open_slot in open_slots for piece in trim_airing(open_slot, filled_spans)
    ]
    return plan.replace_airings(
        put=[*ordered, *locked, *movable, *remaining_open_slots], remove={a.id for a in nearby}
    )


def _shift_airings(
    inserted: Airing,
    movable: Sequence[Airing],
    locked: Sequence[Airing],
    boundary: datetime,
    push_earlier: bool,
) -> list[Airing]:
    # Offsets are measured from `inserted` in the push direction, so one loop handles both
    # directions.
    def get_offsets(airing: Airing) -> tuple[int, int]:
        near = (
            inserted.end - airing.end if push_earlier else airing.start - inserted.start
        ) // MINUTE
        return near, near + airing.minutes

    max_offset = (inserted.end - boundary if push_earlier else boundary - inserted.start) // MINUTE
    limit = min([max_offset, *(near for near, _ in map(get_offsets, locked) if near >= 0)])
    next_offset, result = inserted.minutes, []
    for airing in sorted(movable, key=get_offsets):
        near, far = get_offsets(airing)
        if far <= 0 or near >= max(min(next_offset, limit), inserted.minutes):
            result.append(airing)
            continue
        minutes = min(airing.minutes, max(limit, far) - next_offset)
        if minutes > 0 and 2 * minutes >= airing.minutes:
            start = (
                inserted.end - (next_offset + minutes) * MINUTE
                if push_earlier
                else inserted.start + next_offset * MINUTE
            )
            result.append(replace(airing, start=start, minutes=minutes))
            next_offset += minutes
    return result
