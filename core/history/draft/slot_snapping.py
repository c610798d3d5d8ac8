"""Snapping of as-run times to the channel's step, without dropping any airing."""

from collections import defaultdict
from statistics import median_low
from typing import NamedTuple

from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK

_START_TOLERANCE_MINUTES = 3
"""A title's starts within this distance of each other share one nominal start."""
_MAX_ROUNDING_MINUTES = 8


class WeekSlot[Content](NamedTuple):
    """A slot of the regular week, in minutes from midnight on the week's first day."""

    start: int
    end: int
    title: str
    """Empty in a strand."""
    content: Content
    start_spread: int = _MAX_ROUNDING_MINUTES
    """How far its start typically varies."""


def snap_slots[Content](slots: list[WeekSlot[Content]], step: int) -> list[WeekSlot[Content]]:
    """Return `slots` snapped to `step`, in order and without overlaps, with junction gaps
    closed.
    """
    slots = sorted(slots, key=lambda slot: slot.start)
    if not slots:
        return []
    # The week wraps around: the first start follows the last.
    nominal_starts, as_run_starts = (
        _compute_nominal_starts(slots, step),
        [slot.start for slot in slots],
    )
    starts = _resolve_start_collisions(
        [*nominal_starts, nominal_starts[0] + MINUTES_PER_WEEK],
        [*as_run_starts, as_run_starts[0] + MINUTES_PER_WEEK],
    )[:-1]
    snapped = []
    for index, (slot, start) in enumerate(zip(slots, starts, strict=True)):
        wraps, next_index = divmod(index + 1, len(slots))
        limit = starts[next_index] + wraps * MINUTES_PER_WEEK
        is_adjacent = (
            slots[next_index].start + wraps * MINUTES_PER_WEEK - slot.end <= MAX_JUNCTION_MINUTES
        )
        rounded = round_to_step(slot.end, step)
        end = limit if is_adjacent else min(rounded if rounded > start else slot.end, limit)
        snapped.append(WeekSlot(start, max(end, start + 1), slot.title, slot.content))
    return snapped


def _compute_nominal_starts[Content](slots: list[WeekSlot[Content]], step: int) -> list[int]:
    """Return each slot's start, shared with the same title on other days, and rounded to `step`.

    A start that is reliably away from a multiple of `step` is deliberate, and is not rounded.
    """
    timings = defaultdict(list)
    for slot in slots:
        timings[slot.title].append((slot.start % MINUTES_PER_DAY, slot.start_spread))
    starts = []
    for slot in slots:
        minute = slot.start % MINUTES_PER_DAY
        nearby = [t for t in timings[slot.title] if abs(t[0] - minute) <= _START_TOLERANCE_MINUTES]
        usual, spread = map(median_low, zip(*nearby, strict=True))
        rounded = round_to_step(usual, step)
        is_near = abs(rounded - usual) <= min(1 + spread, _MAX_ROUNDING_MINUTES)
        starts.append(slot.start - minute + (rounded if is_near else usual))
    return starts


def _resolve_start_collisions(nominal_starts: list[int], as_run_starts: list[int]) -> list[int]:
    """Return strictly increasing starts, reverting to as-run starts where nominal ones collide."""
    starts = list(nominal_starts)
    index = 1
    while index < len(starts):
        pair = slice(index - 1, index + 1)
        if starts[index] <= starts[index - 1] and starts[pair] != as_run_starts[pair]:
            starts[pair] = as_run_starts[pair]
            index = max(index - 1, 1)
        else:
            index += 1
    for index in range(1, len(starts)):
        starts[index] = max(starts[index], starts[index - 1] + 1)
    return starts


def round_to_step(minute: int, step: int) -> int:
    return (minute + step // 2) // step * step
