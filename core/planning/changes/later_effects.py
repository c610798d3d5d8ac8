"""Describes what one change does to the weeks after the planned one."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from daypart.core.planning.changes.later_weeks import leaves_hole
from daypart.core.planning.problem import PlanningProblem
from daypart.core.planning.proposal import PlanEdit
from daypart.core.schedule.edits.placement import get_overlapping_airings
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.text import format_count, format_date

_EFFECT_TEXTS = {
    "added": "{title} gets {airings}, to {last_day}",
    "removed": "{title} loses {airings}, to {last_day}",
    "moved": "{title} moves for {airings}, to {last_day}",
    "renumbered": "{title} shows other episodes in {airings}, to {last_day}",
    "opened": "{slots} left open, from {first_day}",
}


class LaterEffects:
    def __init__(self, problem: PlanningProblem, plan_after: Plan) -> None:
        """`plan_after` is the renumbered plan with the changes that will be described."""
        self._problem, self._plan_after = problem, plan_after
        before, after = (
            {a.id: a for a in plan.get_airings_between(problem.span[1], datetime.max)}
            for plan in (problem.plan, plan_after)
        )
        self._differences = [
            (before.get(airing_id), after.get(airing_id))
            for airing_id in before | after
            if before.get(airing_id) != after.get(airing_id)
        ]

    def describe_edit(self, edit: PlanEdit) -> str:
        """Return a sentence, without its full stop, or "" if `edit` changes no later week."""
        keys = edit.affected_keys
        keys |= {a.run for a in (*self._problem.airings, *edit.put) if a.run and a.id in keys}
        effects: dict[tuple[str, str], list[Airing]] = defaultdict(list)
        for pair in self._differences:
            if any(airing and (airing.id in keys or airing.run in keys) for airing in pair):
                for effect, airing in self._classify_difference(*pair):
                    effects[effect, "" if effect == "opened" else airing.title].append(airing)
        texts = []
        for effect, title in sorted(effects, key=lambda key: list(_EFFECT_TEXTS).index(key[0])):
            airings = effects[effect, title]
            days = [self._problem.channel.clock.get_broadcast_day(a.start) for a in airings]
            texts.append(
                _EFFECT_TEXTS[effect].format(
                    title=title,
                    airings=format_count(len(airings), "airing"),
                    slots=format_count(len(airings), "slot"),
                    first_day=format_date(min(days)),
                    last_day=format_date(max(days)),
                )
            )
        return f"In later weeks: {'; '.join(texts)}" if texts else ""

    def _classify_difference(
        self, old: Airing | None, new: Airing | None
    ) -> Iterator[tuple[str, Airing]]:
        if old and new and old.title == new.title:
            if new.title and (old.start, old.minutes) != (new.start, new.minutes):
                yield "moved", new
            elif old.series_episodes != new.series_episodes:
                yield "renumbered", new
        else:
            if new and new.title:
                yield "added", new
            if old and old.title:
                yield "removed", old
        if old and old.title:
            others = get_overlapping_airings(self._plan_after, old.start, old.end)
            # Trading places with a slot that was already open opens no more time.
            is_moved = new is not None and bool(new.title)
            if leaves_hole([old], [a for a in others if is_moved or a.listed_title]):
                yield "opened", old
