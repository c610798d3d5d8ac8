"""Detection of a title that is planned on two own channels at the same time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import Span
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.rule_checker import ScheduleProblem


def find_simulcasts(
    airings: Sequence[Airing], span: Span, other_channel: Channel, other_plan: Plan
) -> Iterator[ScheduleProblem]:
    """Report each of `airings`, which start in `span`, that overlaps its title in `other_plan`."""
    other_airings: dict[str, list[Airing]] = defaultdict(list)
    for other in other_plan.get_airings_between(span[0] - timedelta(1), span[1] + timedelta(1)):
        other_airings[other.title].append(other)
    for airing in airings:
        if airing.title and any(
            other.start < airing.end and airing.start < other.end
            for other in other_airings[airing.title]
        ):
            text = f"{airing.title} is on {other_channel.name} at the same time"
            yield ScheduleProblem("simulcast", text, airing.start, airing.end, (airing.id,))
