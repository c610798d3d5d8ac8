"""Tracks: the sequences of slots that the season planner fills, each with its repeat slots."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, count, groupby
from operator import attrgetter

import numpy as np

from daypart.core.array_types import IntArray
from daypart.core.planning.programme_kinds import is_user_defined
from daypart.core.planning.season.horizon import SeasonProblem
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.plan import Airing

_MIN_STRIP_DAYS = 3
_MAX_SLOTS_PER_INTERVAL = 16
_MIN_DIVIDED_MINUTES = 30
_MIN_UNEQUAL_MINUTES = 135
"""From this length, few single programmes fill an interval."""
_FAIR_SUPPLY = 20
_START_KEY = attrgetter("start")


@dataclass(frozen=True, eq=False)
class Track:
    slots: tuple[Airing, ...]
    """In order, the slots that each take new content. They continue to the end of the plan."""
    planned_count: int
    """Number of `slots` inside the horizon. A title can start only in those."""
    repeats: tuple[tuple[int, Airing], ...] = ()
    """(index in `slots`, an airing that repeats that slot) pairs."""
    run: str = ""
    """The run whose successors fill the slots. Without one, singles may fill them too."""
    follows_run: bool = False
    """Whether `slots` start straight after the run's last episode."""
    may_keep: bool = False
    """Whether its one slot has a legal title, which need not be replaced."""

    @cached_property
    def airings(self) -> tuple[Airing, ...]:
        return *self.slots, *(airing for _, airing in self.repeats)

    @cached_property
    def sources(self) -> IntArray:
        """For each of `airings`, the index of the slot whose content it shows."""
        return np.array([*range(len(self.slots)), *(n for n, _ in self.repeats)], np.int64)

    def get_airings(self, first_slot: int, end_slot: int) -> list[Airing]:
        """Return the slots in [`first_slot`, `end_slot`) and their repeats."""
        indices = np.flatnonzero((self.sources >= first_slot) & (self.sources < end_slot))
        return [self.airings[index] for index in indices]


def build_run_tracks(season: SeasonProblem) -> Iterator[Track]:
    """Yield a track for each run that needs a successor inside the horizon."""
    airings_by_run = defaultdict(list)
    for airing in season.plan.airings:
        if airing.run in season.plan.runs:
            airings_by_run[airing.run].append(airing)
    for run, airings in airings_by_run.items():
        slots: list[Airing] = []
        sources: list[int] = []
        repeats, follows_run = [], True
        for airing in airings:
            if airing.lag is not None:
                if airing.lag < len(sources) and sources[-1 - airing.lag] >= 0:
                    repeats.append((sources[-1 - airing.lag], airing))
            elif airing.title:
                sources += [-1] * airing.episode_count
            elif not slots and airing.start < season.span[0]:
                sources += [-1] * airing.episodes_per_slot
                follows_run = False
            else:
                sources += [len(slots)] * airing.episodes_per_slot
                slots.append(airing)
        planned = [slot for slot in slots if slot.start < season.span[1]]
        if planned and season.covers_slot(planned[0]):
            yield Track(tuple(slots), len(planned), tuple(repeats), run, follows_run)


def list_gaps(season: SeasonProblem) -> list[Airing]:
    """Return the measured time with no airing at all, as untitled airings."""
    return [
        Airing(problem.start, (problem.end - problem.start) // MINUTE, "")
        for problem in season.schedule_problems
        if problem.kind == "gap" and not problem.airing_ids
    ]


def build_open_tracks(
    season: SeasonProblem, count_offers: Callable[[Sequence[Airing]], IntArray]
) -> Iterator[Track]:
    """Yield the strips and weekly slots among the open slots and the time with no airing at all.

    `count_offers` returns the number of offers that have each slot's length and kind.
    """
    plan, clock = season.plan, season.channel.clock
    intervals = [
        airing
        for airing in plan.airings
        if airing.start >= season.span[0] and not (airing.title or airing.run or airing.locked)
    ]
    intervals += list_gaps(season)
    groups: dict[tuple[object, ...], dict[int, list[Airing]]] = defaultdict(dict)
    for interval in sorted(filter(season.covers_slot, intervals), key=_START_KEY):
        day = clock.get_broadcast_day(interval.start)
        key = interval.strand, interval.start.time(), interval.minutes, clock.is_weekend(day)
        groups[key].setdefault(day.weekday(), []).append(interval)
    sequences: list[list[Airing]] = []
    for by_weekday in groups.values():
        is_strip = len(by_weekday) >= _MIN_STRIP_DAYS
        strip = sorted(chain(*by_weekday.values()), key=_START_KEY)
        sequences += [strip] if is_strip else by_weekday.values()
    sequences = [sequence for sequence in sequences if sequence[0].start < season.span[1]]
    divisions = [_list_divisions(sequence[0], season.channel.step) for sequence in sequences]
    parts = list(dict.fromkeys(part for options in divisions for part in chain(*options)))
    supplies = dict(zip(parts, count_offers(parts).tolist(), strict=True))
    new_ids = count(max((airing.id for airing in plan.airings), default=0) + 1)
    for sequence, options in zip(sequences, divisions, strict=True):
        planned_count = sum(interval.start < season.span[1] for interval in sequence)
        strand = plan.strands.get(sequence[0].strand)
        if strand and is_user_defined(strand):
            planned_count = 1
        division = _choose_division(options, supplies, planned_count if strand else _FAIR_SUPPLY)
        for minutes, equal_parts in groupby(division, attrgetter("minutes")):
            offsets = [part.start - sequence[0].start for part in equal_parts]
            slots = tuple(
                replace(
                    interval,
                    start=interval.start + offset,
                    minutes=minutes,
                    id=(len(division) == 1 and interval.id) or next(new_ids),
                )
                for interval in sequence
                for offset in offsets
            )
            yield Track(slots, sum(slot.start < season.span[1] for slot in slots))


def _list_divisions(interval: Airing, step: int) -> list[list[Airing]]:
    """Return the ways to divide `interval`, those with the fewest parts first.

    The parts are equal, except that a long interval may also be cut in two at any step.
    """
    total = interval.minutes
    lengths = [
        [total // n] * n
        for n in range(1, _MAX_SLOTS_PER_INTERVAL + 1)
        if n == 1 or (total % (n * step) == 0 and total >= n * _MIN_DIVIDED_MINUTES)
    ]
    if _MIN_UNEQUAL_MINUTES <= total <= 2 * _MIN_UNEQUAL_MINUTES:
        first_lengths = range(
            total // 2 // step * step + step, total - _MIN_DIVIDED_MINUTES + 1, step
        )
        lengths += [[first, total - first] for first in first_lengths]
    return [
        [
            replace(interval, start=interval.start + offset * MINUTE, minutes=minutes)
            for offset, minutes in zip(accumulate(option, initial=0), option, strict=False)
        ]
        for option in sorted(lengths, key=len)
    ]


def _choose_division(
    options: Sequence[list[Airing]], supplies: Mapping[Airing, int], needed_count: int
) -> list[Airing]:
    """Return the first option whose parts each have `needed_count` titles, or half the best."""
    counts = [min(supplies[part] for part in option) for option in options]
    threshold = min(needed_count, max(counts) / 2)
    return next(option for option, n in zip(options, counts, strict=True) if n >= threshold)


def build_replacement_tracks(season: SeasonProblem) -> Iterator[Track]:
    """Yield a track for each single programme that breaks a rule, or that may give way."""
    base = season.base
    for airing in season.airings:
        if not airing.title or airing.run or not season.may_replace(airing):
            continue
        if airing.id in season.violations:
            yield Track((airing,), 1)
        elif (
            base.rules.max_change
            and base.get_hold(airing.title) == "free"
            and not season.is_regular(airing.title)
        ):
            yield Track((airing,), 1, may_keep=True)
