"""Edits of individual airings: place, retitle, move, resize, swap, lock and delete."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from daypart.core.errors import DaypartError
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES, Channel
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, BroadcastClock
from daypart.core.schedule.edits.placement import Placement, apply_placement, require_unlocked
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.timetable import TimetableColumn, TimetableSlot

MAX_TITLE_LENGTH = 300


def describe_airings(airings: Sequence[Airing]) -> str:
    """Return the label of `airings` for an undo step's name."""
    labels = {airing.label for airing in airings}
    return labels.pop() if len(labels) == 1 else f"{len(airings)} airings"


def get_slot_length(
    title: str, catalogue: Catalogue, channel: Channel, available_minutes: int = 0
) -> int:
    """Return `available_minutes` if the title fills it with breaks, else its running time rounded
    up to the step.
    """
    if title not in catalogue:
        return available_minutes or max(channel.step, 30)
    running_minutes = max(catalogue[title].minutes, 1)
    if running_minutes <= available_minutes <= running_minutes * 4 / 3 + MAX_JUNCTION_MINUTES:
        return available_minutes
    return min(-(-running_minutes // channel.step) * channel.step, MINUTES_PER_DAY)


def place_title(title: str, days: Sequence[date], minute: int, minutes: int) -> Placement:
    """Return a placement of `title` at `minute` on each of `days`."""
    airings = tuple(Airing(BroadcastClock.to_datetime(day, minute), minutes, title) for day in days)
    return Placement(f"Place {title}", airings)


def retitle_airings(plan: Plan, airings: Sequence[Airing], title: str) -> Plan:
    """Replace the title of `airings`, keeping their times."""
    changing = [airing for airing in airings if airing.title != title]
    require_unlocked(changing)
    return plan.replace_airings(put=[airing.replace_title(title) for airing in changing])


def fill_slots(
    plan: Plan,
    slots: Sequence[tuple[TimetableColumn, TimetableSlot]],
    title: str,
    clock: BroadcastClock,
) -> Plan:
    """Put `title` in `slots` on every day of their columns, adding airings on days without that
    slot.
    """
    plan = retitle_airings(plan, [airing for _, slot in slots for airing in slot.airings], title)
    for _, slot in slots:
        covered_days = {clock.get_broadcast_day(airing.start) for airing in slot.airings}
        missing_days = [day for day, _ in slot.differences if day not in covered_days]
        if missing_days:
            plan = apply_placement(
                plan, place_title(title, missing_days, slot.minute, slot.minutes), clock
            )
    return plan


def complete_title(text: str, catalogue: Catalogue, max_count: int) -> list[str]:
    """Return up to `max_count` titles matching `text`, best first, then `text` itself if it is a
    new title.
    """
    text = text.strip()
    query = text.casefold()
    if not query:
        return []

    def get_rank(name: str) -> tuple[bool, ...]:
        folded = name.casefold()
        return (
            name != text,
            folded != query,
            not folded.startswith(query),
            f" {query}" not in folded,
        )

    usable_names = (name for name, title in catalogue.items() if title.source != "candidate")
    matches = sorted(
        (name for name in usable_names if query in name.casefold()), key=lambda n: (get_rank(n), n)
    )
    if matches and matches[0].casefold() == query:
        return matches[:max_count]
    return [*matches[: max_count - 1], text]


def move_airings(airings: Sequence[Airing], days: int, minutes: int) -> Placement:
    shift = timedelta(days, minutes=minutes)
    moved = tuple(replace(airing, start=airing.start + shift) for airing in airings)
    # When moved later in the same day, an airing pushes the others earlier, into the time it
    # vacated.
    return Placement(
        f"Move {describe_airings(airings)}", moved, push_earlier=days == 0 and minutes > 0
    )


def resize_airings(airings: Sequence[Airing], *, start: int = 0, end: int = 0) -> Placement:
    """Shift each airing's start by `start` minutes and its end by `end` minutes."""
    resized = tuple(
        replace(airing, start=airing.start + start * MINUTE, minutes=airing.minutes - start + end)
        for airing in airings
    )
    return Placement(f"Resize {describe_airings(airings)}", resized, push_earlier=start < 0)


def fit_airings(airings: Sequence[Airing], catalogue: Catalogue, channel: Channel) -> Placement:
    """Resize each airing to its title's slot length."""
    fitted = (replace(a, minutes=get_slot_length(a.title, catalogue, channel)) for a in airings)
    return Placement(f"Fit {describe_airings(airings)}", tuple(fitted))


def swap_airings(
    first: Sequence[Airing], second: Sequence[Airing], clock: BroadcastClock
) -> Placement:
    """Exchange two airings, keeping their lengths. Two strips are exchanged day by day."""
    pairs = [
        (a, b)
        for a in first
        for b in second
        if len(first) == len(second) == 1
        or clock.get_broadcast_day(a.start) == clock.get_broadcast_day(b.start)
    ]
    if not pairs:
        raise DaypartError("These two slots have no day in common, so they cannot be swapped.")
    swapped = []
    for pair in pairs:
        earlier, later = sorted(pair, key=lambda airing: airing.start)
        start = later.start
        if (
            later.start - earlier.end <= MAX_JUNCTION_MINUTES * MINUTE
            or earlier.start + later.minutes * MINUTE > start
        ):
            # Adjacent airings are reordered within their combined span.
            start = max(
                later.end - earlier.minutes * MINUTE, earlier.start + later.minutes * MINUTE
            )
        swapped += [replace(later, start=earlier.start), replace(earlier, start=start)]
    return Placement(
        f"Swap {describe_airings(first)} and {describe_airings(second)}", tuple(swapped)
    )


def copy_airing(airing: Airing, start: datetime) -> Airing:
    """Return an unlocked copy at `start` with no id or episode, so that its run numbers it.

    A copy at another time of the week leaves its recurring slot, and a programme its strand too.
    """
    if (start - airing.start) % timedelta(7):
        airing = replace(airing, slot="", strand=airing.strand if airing.is_unannounced else "")
    return replace(airing.clear_episode(), start=start, locked=False, id=0)


def duplicate_airings(airings: Sequence[Airing], days: int, minutes: int) -> Placement:
    shift = timedelta(days, minutes=minutes)
    return Placement(
        f"Copy {describe_airings(airings)}", tuple(copy_airing(a, a.start + shift) for a in airings)
    )


def set_locked(plan: Plan, airings: Sequence[Airing], locked: bool) -> Plan:
    return plan.replace_airings(put=[replace(airing, locked=locked) for airing in airings])


def delete_airings(plan: Plan, airings: Sequence[Airing]) -> Plan:
    """Remove the unlocked `airings`. Raise `DaypartError` if all are locked.

    A strand that has a title loses only the title.
    """
    unlocked = [airing for airing in airings if not airing.locked]
    if not unlocked:
        require_unlocked(airings)
    return plan.replace_airings(
        put=[a.replace_title("") for a in unlocked if a.strand and not a.is_unannounced],
        remove={airing.id for airing in unlocked},
    )
