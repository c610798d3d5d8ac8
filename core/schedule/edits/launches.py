"""Edits over many weeks: moving a series' launch, and pre-empting its slots."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import chain, repeat
from operator import attrgetter

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import MINUTE, BroadcastClock
from daypart.core.schedule.edits.airing_edits import copy_airing
from daypart.core.schedule.edits.placement import Placement, apply_placement, require_unlocked
from daypart.core.schedule.edits.specials import is_special
from daypart.core.schedule.episode_numbering import create_run_key
from daypart.core.schedule.plan import Airing, EpisodePosition, Plan, Run
from daypart.core.text import format_count

_WEEK = timedelta(7)


def find_launch_ids(plan: Plan) -> set[int]:
    """Return the ids of the airings with which a run starts a series or a season."""
    latest: dict[str, Airing] = {}
    launch_ids = set()
    for airing in plan.airings:
        if airing.run in plan.runs and airing.lag is None and airing.title:
            previous, latest[airing.run] = latest.get(airing.run), airing
            run = plan.runs[airing.run]
            if previous is None:
                is_launch = airing.episode == 1 or not run.aired or airing.title != run.series[0]
            else:
                is_launch = airing.season != previous.season or _starts_series(airing, previous)
            if is_launch:
                launch_ids.add(airing.id)
    return launch_ids


def move_launch(plan: Plan, launch: Airing, start: datetime, clock: BroadcastClock) -> Plan:
    """Make the series that `launch` opens begin in its first slot from `start`.

    Its repeats and successors move with it. A later launch leaves slots to fill, and an earlier
    one cuts short what precedes it. Call `renumber_episodes` afterwards.
    """
    if launch.id not in find_launch_ids(plan):
        raise DaypartError(f"{launch.label} is already on air, so it has no launch to move.")
    if start == launch.start:
        return plan
    plan, key, previous_key = _split_run(plan, launch)
    airings = [a for a in plan.airings if a.run and a.run in (key, previous_key)]
    sources = _map_source_starts(airings)
    if not any(source >= start for source in sources.values()):
        raise DaypartError(f"{launch.label} has no slot on or after {start:%a %d %b}.")
    new_keys = {a.id: key if sources[a.id] >= start else previous_key for a in airings}
    changed = [airing for airing in airings if airing.run != new_keys[airing.id]]
    require_unlocked(a for a in changed if start < launch.start or a.id == launch.id)
    plan = plan.replace_airings(
        put=[replace(a, run=new_keys[a.id]) if new_keys[a.id] else _clear_slot(a) for a in changed]
    )
    return _add_earlier_slots(plan, key, start, clock)


def shift_programmes(plan: Plan, slots: Sequence[Airing], launch: Airing, start: datetime) -> Plan:
    """Move `launch`, and the programmes after it in `slots`, so that it begins from `start`.

    This is `move_launch` for a programme that is in no run. `slots` are in time order. Specials
    stay where they are, and a vacated slot returns to its strand or is left open.
    """
    slots = [slot for slot in slots if not is_special(slot)]
    old_index = slots.index(launch)
    new_index = bisect_left(slots, start, key=attrgetter("start"))
    if new_index == len(slots):
        raise DaypartError(f"{launch.label} has no slot on or after {start:%a %d %b}.")
    require_unlocked(slots[min(old_index, new_index) :])
    strand = launch.strand or (slots[old_index - 1].strand if old_index else "")
    vacated = [replace(_clear_slot(slot), strand=strand) for slot in slots[old_index:new_index]]
    # After an earlier launch, the last programme also takes the slots that are left over.
    sources = chain(slots[old_index:], repeat(slots[-1].clear_episode()))
    moved = [
        replace(
            source,
            start=slot.start,
            minutes=slot.minutes,
            id=slot.id,
            strand=source.strand or slot.strand,
        )
        for slot, source in zip(slots[new_index:], sources, strict=False)
    ]
    return plan.replace_airings(put=[*vacated, *moved])


def continue_handovers(
    plan: Plan, baseline: Plan, covered_until: date, clock: BroadcastClock
) -> Plan:
    """Give a run's slots after `covered_until` to the run that took them all over before it."""
    if (covered_until - baseline.first_day).days < 6:
        return plan
    span = clock.get_day_span(covered_until - timedelta(6), 7)
    keys_by_start = {a.start: a.run for a in plan.get_airings_between(*span) if a.run}
    active_keys = set(keys_by_start.values())
    new_keys = {
        airing.run: keys_by_start[airing.start]
        for airing in baseline.get_airings_between(*span)
        if airing.run and airing.run not in active_keys and airing.start in keys_by_start
    }
    later = plan.get_airings_between(span[1], datetime.max)
    moved = [
        replace(airing, run=new_keys[airing.run]) for airing in later if airing.run in new_keys
    ]
    return plan.replace_airings(put=moved) if moved else plan


def preempt_airings(plan: Plan, airings: Sequence[Airing], special_title: str = "") -> Plan:
    """Give the slots of `airings` to the special `special_title`, or leave them open.

    Their episodes move to the run's next slots, and the slots that repeated them are left open.
    Call `renumber_episodes` afterwards.
    """
    require_unlocked(airings)
    repeats = []
    for key in {airing.run for airing in airings if airing.run and airing.lag is None}:
        members = [airing for airing in plan.airings if airing.run == key]
        sources, starts = _map_source_starts(members), {a.start for a in airings if a.run == key}
        repeats += [
            a for a in members if a.lag is not None and sources[a.id] in starts and not a.locked
        ]
    slots = list(map(_clear_slot, airings))
    if special_title:
        slots = [replace(a, title=special_title, locked=True, live=True) for a in slots]
    return plan.replace_airings(put=[*map(_clear_slot, repeats), *slots])


def describe_lost_episodes(before: Plan, after: Plan, launch: Airing) -> str:
    """Return a sentence on the episodes that an earlier `launch` has displaced, or ""."""
    old_counts, new_counts = (
        Counter(
            a.title for a in airings if a.title and a.lag is None for _ in range(a.episode_count)
        )
        for airings in (p.get_airings_between(datetime.min, launch.start) for p in (before, after))
    )
    return " ".join(
        f"{title} loses {format_count(count, 'episode')}."
        for title, count in (old_counts - new_counts).items()
        if title != launch.title
    )


def _clear_slot(airing: Airing) -> Airing:
    return Airing(airing.start, airing.minutes, "", id=airing.id)


def _starts_series(airing: Airing, previous: Airing) -> bool:
    """Return whether `airing` has another series than `previous`, or the same one restarted."""
    position, previous_position = ((a.season or 0, a.episode or 0) for a in (airing, previous))
    return airing.title != previous.title or position <= previous_position


def _map_source_starts(airings: Iterable[Airing]) -> dict[int, datetime]:
    """Map each id to the start of the slot that first shows its episode.

    `airings` are one sequence of episodes. A source before the plan is `datetime.min`.
    """
    episode_starts: list[datetime] = []
    sources = {}
    for airing in airings:
        if airing.lag is None:
            episode_starts += [airing.start] * airing.episodes_per_slot
        index = len(episode_starts) - 1 - (airing.lag or 0)
        sources[airing.id] = episode_starts[index] if index >= 0 else datetime.min
    return sources


def _split_run(plan: Plan, launch: Airing) -> tuple[Plan, str, str]:
    """Make `launch` the start of a run. Return the plan, that run's key, and the key of the run
    that has its slots before it, or "".
    """
    run = plan.runs[launch.run]
    members = [airing for airing in plan.airings if airing.run == launch.run]
    earlier = [a for a in members if a.lag is None and a.title and a.start < launch.start]
    if not earlier and not run.aired:
        return plan, launch.run, _find_previous_run(plan, launch)
    index, previous = run.series.index((earlier or [launch])[0].title), None
    for airing in (*earlier, launch):
        if previous and _starts_series(airing, previous):
            index = run.series.index(airing.title, index + 1)
        previous = airing
    is_new_season = bool(earlier) and not _starts_series(launch, earlier[-1])
    if is_new_season:
        ends = tuple(end for end in run.ends if end.title != launch.title)
        head = replace(
            run, series=run.series[: index + 1], ends=(*ends, earlier[-1].series_episodes[-1])
        )
    elif index:
        head = replace(run, series=run.series[:index])
    else:
        # The run opens the plan with this launch, so the head keeps only its past episodes.
        last = run.aired[-1]
        head = Run((last.title,), last.episode + 1, run.premiere, run.aired, last.season)
        head = replace(head, ends=(last,))
    tail = Run(
        run.series[index:],
        premiere=run.premiere,
        last_season=None if index else run.last_season,
        ends=run.ends,
    ).replace_position(EpisodePosition(launch.season, launch.episode or 1))
    key, sources = create_run_key(launch.title, plan.runs), _map_source_starts(members)
    plan = replace(plan, runs=plan.runs | {launch.run: head, key: tail})
    moved = [replace(a, run=key) for a in members if sources[a.id] >= launch.start]
    return plan.replace_airings(put=moved), key, launch.run


def _find_previous_run(plan: Plan, launch: Airing) -> str:
    """Return the key of the latest run that hands its slots to the run of `launch`."""
    continuing = {a.run for a in plan.airings if a.lag is None and a.start >= launch.start}
    return next(
        (
            airing.run
            for airing in reversed(plan.get_airings_between(launch.start - _WEEK, launch.start))
            if airing.run
            and airing.run not in continuing
            and airing.lag is None
            and airing.start.time() == launch.start.time()
            and _has_slot(plan, launch.run, airing.start + _WEEK)
        ),
        "",
    )


def _has_slot(plan: Plan, key: str, start: datetime) -> bool:
    return any(airing.run == key for airing in plan.get_airings_between(start, start + MINUTE))


def _add_earlier_slots(plan: Plan, key: str, start: datetime, clock: BroadcastClock) -> Plan:
    """Copy the first week of run `key` back to `start`, over whatever is there."""
    members = [airing for airing in plan.airings if airing.run == key]
    sources, first_start = _map_source_starts(members), min(a.start for a in members)
    copies = tuple(
        copy_airing(airing, airing.start - week_count * _WEEK)
        for airing in members
        if first_start <= sources[airing.id] < first_start + _WEEK
        for week_count in range(1, (sources[airing.id] - start) // _WEEK + 1)
    )
    return apply_placement(plan, Placement("", copies), clock) if copies else plan
