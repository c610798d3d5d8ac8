"""Detection of repeat slots that have no new episode, because a first showing was removed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from statistics import median_low

from daypart.core.schedule.clock import BroadcastClock, Span
from daypart.core.schedule.episode_labels import describe_episode
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rule_checker import ScheduleProblem

_MIN_CYCLE = timedelta(hours=20)
"""Minimum time between two occurrences of a repeat slot: a day, less a margin for delays."""
_REFERENCE_SHIFTS = [timedelta(weeks=count) for count in (-6, -4, -2, 2, 4, 6)]
"""Even numbers of weeks, so that a fortnightly series is compared in the same phase."""


def find_stale_repeats(plan: Plan, span: Span, clock: BroadcastClock) -> Iterator[ScheduleProblem]:
    """Yield a problem for each repeat in `span` that shows an older episode than it usually would.

    That is so if its run has advanced less since the slot's previous occurrence than it does in
    other weeks, and its episode was first shown before that occurrence.
    """
    repeats = [a for a in plan.get_airings_between(*span) if a.lag is not None and a.episode]
    if not repeats:
        return
    # The starts by (run, lag). For a lag of None, there is one entry per episode.
    starts: dict[tuple[str, int | None], list[datetime]] = defaultdict(list)
    run_keys = {repeat.run for repeat in repeats} - {""}
    for airing in plan.airings:
        if airing.run in run_keys:
            starts[airing.run, airing.lag] += [airing.start] * airing.episodes_per_slot
    plan_span = clock.get_day_span(plan.first_day, (plan.last_day - plan.first_day).days + 1)
    for repeat in repeats:
        occurrences = starts[repeat.run, repeat.lag]
        index = bisect_left(occurrences, repeat.start - _MIN_CYCLE)
        since = occurrences[index - 1] if index else plan_span[0]
        if _is_stale(repeat, since, starts[repeat.run, None], plan_span):
            text = (
                f"{repeat.title} repeats {describe_episode(repeat)} once more: "
                "the showing that this slot usually repeats is missing"
            )
            yield ScheduleProblem("stale_repeat", text, repeat.start, repeat.end, (repeat.id,))


def _is_stale(
    repeat: Airing, since: datetime, episode_starts: Sequence[datetime], plan_span: Span
) -> bool:
    def count_episodes(shift: timedelta) -> int:
        low, high = (bisect_left(episode_starts, time + shift) for time in (since, repeat.start))
        return high - low

    episode_count = count_episodes(timedelta())
    if episode_count >= (repeat.lag or 0) + repeat.episodes_per_slot:
        return False
    usual_counts = [
        count_episodes(shift)
        for shift in _REFERENCE_SHIFTS
        if plan_span[0] <= since + shift and repeat.start + shift < plan_span[1]
    ]
    return bool(usual_counts) and episode_count < median_low(usual_counts)
