"""Edits that replicate airings across days and weeks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.edits.airing_edits import copy_airing, describe_airings
from daypart.core.schedule.edits.placement import (
    Placement,
    apply_placement,
    get_overlapping_airings,
    trim_airing,
)
from daypart.core.schedule.edits.specials import get_regular_airings
from daypart.core.schedule.plan import Airing, Plan


def list_strip_days(
    plan: Plan, first_day: date, weekdays: Collection[int], week_count: int
) -> list[date]:
    """Return the days within the plan of a strip that starts on `first_day`."""
    days = (first_day + timedelta(n) for n in range(7 * week_count))
    return [d for d in days if d.weekday() in weekdays and plan.first_day <= d <= plan.last_day]


def create_strip(
    plan: Plan, airings: Sequence[Airing], days: Iterable[date], clock: BroadcastClock
) -> Placement:
    """Copy `airings` to the same times on `days`, skipping copies that would overlap a locked
    airing.
    """
    sources: list[Airing] = []
    for airing in sorted(airings, key=lambda airing: airing.start):
        minute = clock.get_broadcast_minute(airing.start)
        if all(_is_disjoint(minute, airing, other, clock) for other in sources):
            sources.append(airing)
    copies = []
    for day in days:
        for airing in sources:
            copy = copy_airing(
                airing, clock.to_datetime(day, clock.get_broadcast_minute(airing.start))
            )
            if not any(
                a.locked or a.id == airing.id
                for a in get_overlapping_airings(plan, copy.start, copy.end)
            ):
                copies.append(copy)
    return Placement(f"Strip {describe_airings(sources)}", tuple(copies))


def copy_days(
    plan: Plan, first_day: date, day_count: int, targets: Iterable[date], clock: BroadcastClock
) -> Plan:
    """Copy `day_count` days from `first_day`, without specials, to each start day in `targets`."""
    sources = get_regular_airings(plan, first_day, day_count, clock)
    for target in targets:
        if target != first_day:
            copies = [
                copy_airing(airing, airing.start + (target - first_day)) for airing in sources
            ]
            plan = replace_days(plan, target, day_count, copies, clock)
    return plan


def replace_days(
    plan: Plan, first_day: date, day_count: int, airings: Sequence[Airing], clock: BroadcastClock
) -> Plan:
    """Replace the unlocked airings of `day_count` days with `airings`, trimmed around locked
    ones.
    """
    last_day = min(first_day + timedelta(day_count - 1), plan.last_day)
    first_day = max(first_day, plan.first_day)
    if last_day < first_day:
        raise DaypartError("Those days are outside the plan's weeks.")
    span_start, span_end = clock.get_day_span(first_day, (last_day - first_day).days + 1)
    plan = plan.replace_airings(
        remove={a.id for a in plan.get_airings_between(span_start, span_end) if not a.locked}
    )
    locked_spans = [
        (a.start, a.end)
        for a in get_overlapping_airings(plan, span_start, span_end + timedelta(1))
        if a.locked
    ]
    fitted = (
        replace(piece, id=0)
        for airing in airings
        for piece in trim_airing(airing, locked_spans)
        if span_start <= piece.start < span_end
    )
    return apply_placement(plan, Placement("", tuple(fitted)), clock)


def _is_disjoint(minute: int, airing: Airing, other: Airing, clock: BroadcastClock) -> bool:
    start = clock.get_broadcast_minute(other.start)
    return minute >= start + other.minutes or start >= minute + airing.minutes
