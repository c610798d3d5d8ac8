"""Assembly of drafted weeks into a plan, with its strands and recurring slots."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from daypart.core.history.draft.recurrence_inference import bound_recurrence
from daypart.core.history.draft.slot_snapping import round_to_step
from daypart.core.schedule.clock import (
    DAY_NAMES,
    MINUTE,
    MINUTES_PER_DAY,
    MINUTES_PER_WEEK,
    BroadcastClock,
    format_clock_time,
)
from daypart.core.schedule.plan import Airing, Plan, Run
from daypart.core.schedule.recurrence import Recurrence
from daypart.core.schedule.recurring_slots import RecurringSlot, SlotEvidence
from daypart.core.schedule.strands import Strand

_KEY_STEP_MINUTES = 15
"""Keys use a rounded start, so that they outlast small changes in the usual time."""
_NAME_STEP_MINUTES = 5


class PlanBuilder:
    def __init__(self, clock: BroadcastClock, first_day: date, last_day: date) -> None:
        self._clock, self._first_day, self._last_day = clock, first_day, last_day
        self._airings: list[Airing] = []
        self._slots: dict[str, RecurringSlot] = {}
        self._days_by_slot: dict[str, list[date]] = defaultdict(list)
        self._strands: dict[str, Strand] = {}
        self._strand_lengths: dict[str, Counter[int]] = defaultdict(Counter)

    def add_airing(
        self,
        week: int,
        interval: tuple[int, int],
        content: Airing | str,
        recurrence: Recurrence,
        get_evidence: Callable[[], SlotEvidence],
    ) -> None:
        """Append an airing, in time order.

        `interval` is in minutes from midnight on the first day of `week`. `content` is an airing
        to copy, or the kind of a strand. `get_evidence` is called for a slot's first airing.
        """
        start = self._clock.to_datetime(self._first_day, week * MINUTES_PER_WEEK + interval[0])
        minutes = min(interval[1] - interval[0], MINUTES_PER_DAY)
        day = self._clock.get_broadcast_day(start)
        if not self._first_day <= day <= self._last_day:
            return
        # Each week is laid out alone, so its end can overlap the start of a different next week.
        while self._airings and self._airings[-1].end > start:
            previous = self._airings.pop()
            if previous.start < start:
                self._airings.append(replace(previous, minutes=(start - previous.start) // MINUTE))
        time_key = _format_slot_time(day, interval[0], _KEY_STEP_MINUTES)
        if isinstance(content, str):
            name = f"{_format_slot_time(day, interval[0], _NAME_STEP_MINUTES)} {content.lower()}"
            strand = self._strands.setdefault(
                time_key, Strand(name, minutes, content, draft_key=time_key)
            )
            self._strand_lengths[time_key][minutes] += 1
            airing = Airing(start, minutes, "", strand=strand.name, slot=time_key)
        else:
            airing = Airing(
                start,
                minutes,
                content.title,
                premiere=content.premiere,
                run=content.run,
                lag=content.lag,
                episodes_per_slot=content.episodes_per_slot,
                slot=f"{time_key} {content.run or content.title}",
            )
        while self._days_by_slot[airing.slot][-1:] == [day]:
            # Short episodes of one title can share a rounded time.
            airing = replace(airing, slot=f"{airing.slot}+")
        if airing.slot not in self._slots:
            self._slots[airing.slot] = RecurringSlot(day.weekday(), recurrence, get_evidence())
        self._days_by_slot[airing.slot].append(day)
        self._airings.append(airing)

    def build_plan(self, runs: dict[str, Run]) -> Plan:
        """Return the plan, with those of `runs` that it uses."""
        days_by_weekday = defaultdict(list)
        for offset in range((self._last_day - self._first_day).days + 1):
            day = self._first_day + timedelta(offset)
            days_by_weekday[day.weekday()].append(day)
        slots = {
            key: replace(
                slot,
                recurrence=bound_recurrence(
                    slot.recurrence, self._days_by_slot[key], days_by_weekday[slot.weekday]
                ),
            )
            for key, slot in self._slots.items()
        }
        strands = {
            strand.name: replace(strand, minutes=self._strand_lengths[key].most_common(1)[0][0])
            for key, strand in self._strands.items()
        }
        used_keys = {airing.run for airing in self._airings}
        runs = {key: run for key, run in runs.items() if key in used_keys}
        return Plan(self._first_day, self._last_day, tuple(self._airings), runs, strands, slots)


def _format_slot_time(day: date, minute: int, step: int) -> str:
    return f"{DAY_NAMES[day.weekday()]} {format_clock_time(round_to_step(minute, step))}"
