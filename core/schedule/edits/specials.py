"""One-off specials, and restoration of the regular airings that they replaced."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.edits.airing_edits import copy_airing
from daypart.core.schedule.edits.placement import Placement, get_overlapping_airings
from daypart.core.schedule.plan import HORIZON_WEEKS, Airing, Plan


def create_special(title: str, start: datetime, minutes: int) -> Placement:
    """Return a placement of a locked, live airing.

    Displaced episodes move to their run's next slot.
    """
    return Placement(f"Special: {title}", (Airing(start, minutes, title, locked=True, live=True),))


def restore_regular(plan: Plan, specials: Sequence[Airing]) -> Plan:
    """Remove `specials` and refill their time from the nearest week that has no special there."""
    for event in specials:
        plan = plan.replace_airings(remove={event.id})
        regular_airings = _find_regular_airings(plan, event)
        if regular_airings:
            overlapping = get_overlapping_airings(
                plan, regular_airings[0].start, regular_airings[-1].end
            )
            # Airings that the special shortened are replaced by full-length ones.
            fragments = [
                a
                for a in overlapping
                if not a.locked and any(_is_part_of(a, regular) for regular in regular_airings)
            ]
            retained = [airing for airing in overlapping if airing not in fragments]
            fitting = [
                regular
                for regular in regular_airings
                if not any(a.start < regular.end and a.end > regular.start for a in retained)
            ]
            removed_ids = {
                a.id for a in fragments if any(_is_part_of(a, regular) for regular in fitting)
            }
            plan = plan.replace_airings(put=fitting, remove=removed_ids)
    return plan


def get_regular_airings(
    plan: Plan, first_day: date, day_count: int, clock: BroadcastClock
) -> tuple[Airing, ...]:
    """Return the airings of `day_count` days from `first_day`, with specials replaced by regular
    airings.
    """
    span = clock.get_day_span(first_day, day_count)
    return restore_regular(
        plan, [a for a in plan.get_airings_between(*span) if is_special(a)]
    ).get_airings_between(*span)


def is_special(airing: Airing) -> bool:
    return airing.live and airing.locked


def _find_regular_airings(plan: Plan, event: Airing) -> list[Airing]:
    for weeks in sorted(range(-HORIZON_WEEKS, HORIZON_WEEKS + 1), key=abs)[1:]:
        shift = timedelta(weeks=weeks)
        overlapping = get_overlapping_airings(plan, event.start + shift, event.end + shift)
        if overlapping and not any(map(is_special, overlapping)):
            return [copy_airing(airing, airing.start - shift) for airing in overlapping]
    return []


def _is_part_of(piece: Airing, whole: Airing) -> bool:
    same = piece.run == whole.run and (bool(piece.run) or piece.title == whole.title)
    return same and whole.start <= piece.start and piece.end <= whole.end
