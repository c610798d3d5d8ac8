"""Edits of strands: create one, change its definition, or dissolve it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import DAY_NAMES, BroadcastClock
from daypart.core.schedule.edits.edit_scope import EditScope
from daypart.core.schedule.edits.placement import (
    OverlapMode,
    Placement,
    apply_placement,
    require_unlocked,
)
from daypart.core.schedule.edits.recurring_edits import StripSettings, apply_strip
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.recurrence import Recurrence
from daypart.core.schedule.strands import (
    ANY_KIND,
    FILM_KIND,
    MIN_FILM_MINUTES,
    UNANNOUNCED_SUFFIX,
    Strand,
)


def get_strand(plan: Plan, airing: Airing) -> Strand | None:
    """Return the strand of `airing`. One that a file or a template named has a default kind."""
    if not airing.strand:
        return None
    return plan.strands.get(airing.strand) or Strand(airing.strand, airing.minutes)


def suggest_strand(starts: Sequence[datetime], minutes: int, clock: BroadcastClock) -> Strand:
    """Return a strand with a name such as "Monday 20:15 film", and a kind that suits `minutes`."""
    kind = FILM_KIND if minutes >= MIN_FILM_MINUTES else ANY_KIND
    weekdays = {clock.get_broadcast_day(start).weekday() for start in starts}
    day_name = DAY_NAMES[weekdays.pop()] if len(weekdays) == 1 else "The"
    return Strand(f"{day_name} {starts[0]:%H:%M} {kind}", minutes, kind)


def parse_strand_labels(plan: Plan) -> Plan:
    """Turn each title that is a strand's label, as an export or a copy wrote it, into a strand."""
    parsed = [
        airing.replace_title("").replace_listed_title(airing.title)
        for airing in plan.airings
        if airing.title.endswith(UNANNOUNCED_SUFFIX)
    ]
    return plan.replace_airings(put=parsed) if parsed else plan


def create_strand(
    plan: Plan,
    strand: Strand,
    starts: Sequence[datetime],
    scope: EditScope,
    clock: BroadcastClock,
    overlap: OverlapMode = "replace",
) -> Plan:
    """Define `strand`, and put it at each of `starts`, weekly within `scope`, without a title."""
    _check_name_is_free(plan, strand.name)
    for start in starts:
        source = Airing(start, strand.minutes, "", strand=strand.name)
        # What starts there is what the strand replaces, so it is not pushed.
        replaced = [a for a in plan.airings if _is_in_scope(a, start, scope) and not a.locked]
        require_unlocked(a for a in plan.airings if a.start == start)
        plan = plan.replace_airings(remove={airing.id for airing in replaced})
        day = clock.get_broadcast_day(start)
        recurrence = Recurrence(
            first_day=None if scope == "all" else day, last_day=day if scope == "this" else None
        )
        settings = StripSettings({day.weekday()}, recurrence, overlap=overlap)
        plan, _ = apply_strip(plan, [source], settings, clock)
    return plan.replace_strand(strand.name, strand)


def edit_strand(
    plan: Plan, old: Strand, new: Strand, clock: BroadcastClock, overlap: OverlapMode = "replace"
) -> Plan:
    """Replace the definition `old`. If the length changes, resize its unlocked airings."""
    if new.name != old.name:
        _check_name_is_free(plan, new.name)
    plan = plan.replace_strand(old.name, new)
    if new.minutes == old.minutes:
        return plan
    resized = (
        replace(airing, minutes=new.minutes)
        for airing in plan.airings
        if airing.strand == new.name and not airing.locked
    )
    return apply_placement(plan, Placement("", tuple(resized)), clock, overlap)


def dissolve_strand(plan: Plan, name: str) -> Plan:
    """Remove strand `name`. Its programmes stay, and its unannounced slots become open."""
    strands = {key: strand for key, strand in plan.strands.items() if key != name}
    return replace(plan.rename_airing_strands({name: ""}), strands=strands)


def _is_in_scope(airing: Airing, start: datetime, scope: EditScope) -> bool:
    offset = airing.start - start
    if offset.seconds or offset.days % 7:
        return False
    return offset.days == 0 or scope == "all" or (scope == "following" and offset.days > 0)


def _check_name_is_free(plan: Plan, name: str) -> None:
    if any(airing.strand.casefold() == name.casefold() for airing in plan.airings):
        raise DaypartError(f"There is already a strand called “{name}”.")
