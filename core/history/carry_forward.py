"""Construction of the baseline plan from a channel's history and its published schedule."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from daypart.core.history.airings import group_by_day, table_to_airings
from daypart.core.history.draft.regular_week import RegularWeek
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES, Channel
from daypart.core.schedule.clock import (
    MINUTE,
    MINUTES_PER_DAY,
    MINUTES_PER_WEEK,
    BroadcastClock,
    Span,
)
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import HORIZON_WEEKS, Airing, Plan


def carry_forward(
    history: pd.DataFrame,
    listing: pd.DataFrame,
    channel: Channel,
    catalogue: Catalogue,
    week_count: int = HORIZON_WEEKS,
) -> tuple[Plan, Channel]:
    """Return the baseline plan, and `channel` with `measured` set to the time that its regular week
    covers.

    `history` and `listing` hold only this channel's rows, in time order. At least one is non-empty.
    """
    clock = channel.clock
    regular_week = None if history.empty else RegularWeek(history, channel, catalogue, {})
    if regular_week:
        listing = listing[listing["start"] >= clock.get_day_span(regular_week.first_day)[0]]
    listed_airings = _close_junction_gaps(table_to_airings(listing))
    first_day = (
        regular_week.first_day if regular_week else clock.get_broadcast_day(listed_airings[0].start)
    )
    if listed_airings and clock.get_broadcast_day(listed_airings[0].start) > _get_horizon_end(
        first_day, clock, HORIZON_WEEKS
    ):
        first_day = clock.get_broadcast_day(listed_airings[0].start)
    last_day = max(
        [_get_horizon_end(first_day, clock, week_count)]
        + [clock.get_broadcast_day(airing.start) for airing in listed_airings[-1:]]
    )
    draft = regular_week.draft_plan(last_day) if regular_week else Plan()
    measured = compute_measured_time(draft, clock)

    # After the last fully listed day, the regular week is derived from the listing too.
    regular_daily_minutes = sum(end - start for start, end in measured) / 7
    fully_listed_days = [
        day
        for day, listed_rows in group_by_day(listed_airings, clock).items()
        if sum(a.minutes for a in listed_rows) >= 0.7 * regular_daily_minutes
    ]
    if fully_listed_days:
        listing_end = clock.get_day_span(max(fully_listed_days))[1]
        source_rows = listing[listing["start"] < listing_end]
        if regular_week:
            earlier_rows = history[history["start"] < source_rows["start"].iloc[0]]
            source_rows = pd.concat([earlier_rows, source_rows])
        later_week = RegularWeek(source_rows, channel, catalogue, draft.runs)
        # At least a week is drafted, to give the measured time.
        later_draft = later_week.draft_plan(max(last_day, later_week.first_day + timedelta(6)))
        measured = compute_measured_time(later_draft, clock)
        later_airings = later_draft.get_airings_between(
            listing_end, clock.get_day_span(last_day)[1]
        )
        earlier_airings = draft.get_airings_between(datetime.min, listing_end)
        draft = Plan(
            airings=(*exclude_overlapping(earlier_airings, later_airings), *later_airings),
            runs=draft.runs | later_draft.runs,
            strands=draft.strands | later_draft.strands,
            slots=draft.slots | later_draft.slots,
        )
    airings = exclude_overlapping(draft.airings, listed_airings) + [
        replace(airing, id=0) for airing in listed_airings
    ]
    used_strands = {airing.strand for airing in airings}
    strands = {name: strand for name, strand in draft.strands.items() if name in used_strands}
    plan = replace(draft, first_day=first_day, last_day=last_day, airings=(), strands=strands)
    plan = renumber_episodes(plan.replace_airings(put=airings), catalogue)
    return plan, replace(channel, measured=measured)


def exclude_overlapping(
    airings: Iterable[Airing], occupying: Sequence[Airing], *, trims_strands: bool = False
) -> list[Airing]:
    """Return the `airings` that do not overlap `occupying`.

    One that overlaps only at an edge is trimmed. With `trims_strands`, a strand that has no title
    keeps whatever is left of it, which would otherwise be a gap.
    """
    spans: list[Span] = []
    for start, end in sorted((airing.start, airing.end) for airing in occupying):
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    ends = [end for _, end in spans]
    remaining = []
    for airing in airings:
        start, end = airing.start, airing.end
        index = bisect_right(ends, start)
        if index < len(spans) and spans[index][0] <= start:
            start, index = spans[index][1], index + 1
        if index < len(spans):
            end = min(end, spans[index][0])
        minutes = (end - start) // MINUTE
        if minutes == airing.minutes:
            remaining.append(airing)
        elif minutes >= max(airing.minutes - MAX_JUNCTION_MINUTES, 0.75 * airing.minutes) or (
            trims_strands and airing.is_unannounced and minutes > MAX_JUNCTION_MINUTES
        ):
            remaining.append(replace(airing, start=start, minutes=minutes))
    return remaining


def _get_horizon_end(first_day: date, clock: BroadcastClock, week_count: int) -> date:
    return clock.get_week_start(first_day + timedelta(6)) + timedelta(7 * week_count - 1)


def compute_measured_time(draft: Plan, clock: BroadcastClock) -> tuple[tuple[int, int], ...]:
    """Return the times of the week that `draft` always fills, as in `Channel.measured`."""
    if not draft.airings:
        return ()
    week_count = ((draft.last_day - draft.first_day).days + 1) // 7
    origin = clock.get_day_span(draft.first_day)[0]
    is_filled = np.zeros(week_count * MINUTES_PER_WEEK, bool)
    for airing in draft.airings:
        start = (airing.start - origin) // MINUTE
        is_filled[start : start + airing.minutes] = True
        if start < len(is_filled) < start + airing.minutes:
            # The first week starts in the remainder of a programme like this one.
            is_filled[: start + airing.minutes - len(is_filled)] = True
    offset = draft.first_day.weekday() * MINUTES_PER_DAY + clock.day_start
    is_measured = np.roll(is_filled.reshape(week_count, -1).all(0), offset)
    edges = np.flatnonzero(np.diff(is_measured, prepend=False, append=False)).tolist()
    return tuple(zip(edges[::2], edges[1::2], strict=True))


def _close_junction_gaps(listed: list[Airing]) -> list[Airing]:
    """Extend each airing to the next start, across at most a junction gap.

    Listings give running times, not slots.
    """
    slots = listed[-1:]
    for airing in reversed(listed[:-1]):
        minutes_to_next = (slots[-1].start - airing.start) // MINUTE
        is_adjacent = 0 < minutes_to_next <= airing.minutes + MAX_JUNCTION_MINUTES
        slots.append(replace(airing, minutes=minutes_to_next) if is_adjacent else airing)
    return slots[::-1]
