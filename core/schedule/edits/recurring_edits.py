"""Recurring slots that the user defines, and their continuation into new weeks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import count

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import MINUTE, BroadcastClock
from daypart.core.schedule.edits.airing_edits import copy_airing
from daypart.core.schedule.edits.placement import (
    OverlapMode,
    Placement,
    apply_placement,
    get_overlapping_airings,
)
from daypart.core.schedule.edits.replication import create_strip
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.recurrence import Recurrence
from daypart.core.schedule.recurring_slots import USER_SLOT_PREFIX, RecurringSlot


@dataclass(frozen=True)
class StripSettings:
    weekdays: Collection[int]
    recurrence: Recurrence
    """With no `last_day`, the strip continues into weeks that are added to the plan later."""
    alternate_title: str = ""
    """The title in the weeks between, for a recurrence of two weeks."""
    clears_other_weeks: bool = False
    """Whether the source's airings at this time become open slots on the excluded days."""
    overlap: OverlapMode = "replace"


def add_user_slot(plan: Plan, weekday: int, recurrence: Recurrence) -> tuple[Plan, str]:
    """Return `plan` with a new recurring slot, and the slot's key."""
    key = next(key for n in count(1) if (key := f"{USER_SLOT_PREFIX}{n}") not in plan.slots)
    return replace(plan, slots=plan.slots | {key: RecurringSlot(weekday, recurrence)}), key


def list_recurrence_days(
    plan: Plan, weekdays: Collection[int], recurrence: Recurrence
) -> list[date]:
    """Return the days of `plan` that are on `weekdays` and that `recurrence` includes."""
    days = (plan.first_day + timedelta(n) for n in range((plan.last_day - plan.first_day).days + 1))
    return [day for day in days if day.weekday() in weekdays and recurrence.includes_day(day)]


def apply_strip(
    plan: Plan, sources: Sequence[Airing], settings: StripSettings, clock: BroadcastClock
) -> tuple[Plan, Placement]:
    """Repeat `sources` as a strip. Return the plan, and the airings that were placed."""
    recurrence = settings.recurrence
    strips = [(sources, recurrence)]
    if settings.alternate_title and recurrence.anchor:
        alternates = [
            Airing(source.start, source.minutes, settings.alternate_title) for source in sources
        ]
        strips.append((alternates, replace(recurrence, anchor=recurrence.anchor + timedelta(7))))
    original = plan
    if settings.clears_other_weeks:
        plan = _clear_excluded_days(plan, sources, settings, clock)
    name, placed = "", list[Airing]()
    for airings, pattern in strips:
        days = list_recurrence_days(plan, settings.weekdays, pattern)
        strip = create_strip(plan, airings, days, clock)
        name = name or strip.name
        kept = [a for a in airings if a.id and clock.get_broadcast_day(a.start) in days]
        plan, members = _assign_slots(plan, [*kept, *strip.airings], pattern, clock)
        plan = plan.replace_airings(put=members[: len(kept)])
        placed += members[len(kept) :]
    if not placed and plan.airings == original.airings:
        raise DaypartError("None of those days can take it. Tick more days or add weeks.")
    placement = Placement(name, tuple(placed))
    return apply_placement(plan, placement, clock, settings.overlap) if placed else plan, placement


def continue_user_slots(plan: Plan, covered_until: date, clock: BroadcastClock) -> Plan:
    """Add the occurrences of the user's recurring slots on the days after `covered_until`."""
    occurrences = defaultdict[str, list[Airing]](list)
    for airing in plan.airings:
        if airing.slot.startswith(USER_SLOT_PREFIX) and airing.slot in plan.slots:
            occurrences[airing.slot].append(airing)
    for key, airings in occurrences.items():
        slot, last_day = plan.slots[key], clock.get_broadcast_day(airings[-1].start)
        days = list_recurrence_days(plan, {slot.weekday}, slot.recurrence)
        # A slot that lacks its last covered occurrence was ended, or replaced by another.
        if any(last_day < day <= covered_until for day in days):
            continue
        template = _select_template(airings, clock)
        for day in days:
            start = clock.to_datetime(day, clock.get_broadcast_minute(template.start))
            copy = replace(copy_airing(template, start), slot=key)
            conflicts = get_overlapping_airings(plan, copy.start, copy.end)
            if day > max(covered_until, last_day) and not any(a.locked for a in conflicts):
                plan = apply_placement(plan, Placement("", (copy,)), clock)
    return plan


def end_drafted_slot(plan: Plan, airing: Airing, clock: BroadcastClock) -> Plan:
    """Record that the drafted slot of `airing` ends before it, for `remove_ended_slots`."""
    slot = plan.slots.get(airing.slot)
    if slot is None or airing.slot.startswith(USER_SLOT_PREFIX):
        return plan
    last_day = clock.get_broadcast_day(airing.start) - timedelta(1)
    return replace(plan, slots=plan.slots | {airing.slot: _end_slot(slot, last_day)})


def remove_ended_slots(
    rebased: Plan, plan: Plan, old_baseline: Plan, new_baseline: Plan, clock: BroadcastClock
) -> Plan:
    """Keep the drafted slots that the user ended in `plan` out of the weeks that `rebased` adds.

    A slot whose last occurrence is back in `plan` has been restored.
    """
    last_airings, ended = {airing.slot: airing for airing in old_baseline.airings}, {}
    for key in sorted(last_airings.keys() & old_baseline.slots & plan.slots.keys()):
        last, last_day = last_airings[key], plan.slots[key].recurrence.last_day
        if last_day is None or last_day == old_baseline.slots[key].recurrence.last_day:
            continue
        if key in _list_slot_keys(plan, last):
            continue
        # A slot's key changes with its drafted time and programme.
        for new_key in {key} | (
            _list_slot_keys(new_baseline, last) - _list_slot_keys(rebased, last)
        ):
            if slot := new_baseline.slots.get(new_key):
                ended[new_key] = _end_slot(slot, last_day)
    if not ended:
        return rebased
    added = rebased.get_airings_between(clock.get_day_span(old_baseline.last_day)[1], datetime.max)
    rebased = rebased.replace_airings(remove=[a.id for a in added if a.slot in ended])
    return replace(rebased, slots=rebased.slots | ended)


def _end_slot(slot: RecurringSlot, last_day: date) -> RecurringSlot:
    return replace(slot, recurrence=replace(slot.recurrence, first_day=None, last_day=last_day))


def _list_slot_keys(plan: Plan, airing: Airing) -> set[str]:
    """Return the slots that `plan` has during `airing`."""
    return {other.slot for other in get_overlapping_airings(plan, airing.start, airing.end)}


def _select_template(airings: Sequence[Airing], clock: BroadcastClock) -> Airing:
    """Return the latest occurrence with the commonest times and content. A strand loses a title
    that it has only once.
    """
    keys = [(clock.get_broadcast_minute(a.start), a.minutes, a.run or a.title) for a in airings]
    counts = Counter(keys)
    index = max(reversed(range(len(keys))), key=lambda index: counts[keys[index]])
    template = airings[index]
    return template.replace_title("") if template.strand and counts[keys[index]] == 1 else template


def _assign_slots(
    plan: Plan, airings: Sequence[Airing], recurrence: Recurrence, clock: BroadcastClock
) -> tuple[Plan, list[Airing]]:
    """Put the `airings` of each weekday and time into one new slot, unless they are one week's."""
    first_day, last_day = recurrence.first_day, recurrence.last_day
    if first_day and last_day and (last_day - first_day).days < 7:
        return plan, list(airings)
    keys: dict[tuple[int, int], str] = {}
    members = []
    for airing in airings:
        weekday = clock.get_broadcast_day(airing.start).weekday()
        if (position := (weekday, clock.get_broadcast_minute(airing.start))) not in keys:
            plan, keys[position] = add_user_slot(plan, weekday, recurrence)
        members.append(replace(airing, slot=keys[position]))
    return plan, members


def _clear_excluded_days(
    plan: Plan, sources: Sequence[Airing], settings: StripSettings, clock: BroadcastClock
) -> Plan:
    recurrence = settings.recurrence
    date_range = Recurrence(first_day=recurrence.first_day, last_day=recurrence.last_day)
    starts = (
        (source, clock.to_datetime(day, clock.get_broadcast_minute(source.start)))
        for day in list_recurrence_days(plan, settings.weekdays, date_range)
        for source in sources
        if not recurrence.includes_day(day)
    )
    return plan.replace_airings(
        put=[
            Airing(airing.start, airing.minutes, "", id=airing.id)
            for source, start in starts
            for airing in plan.get_airings_between(start, start + MINUTE)
            if (airing.run or airing.label) == (source.run or source.label) and not airing.locked
        ]
    )
