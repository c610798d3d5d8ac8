"""Extension of an edit from one airing to the other occurrences of its recurring slot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal, NamedTuple

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import MINUTE, BroadcastClock
from daypart.core.schedule.edits.airing_edits import copy_airing
from daypart.core.schedule.edits.placement import (
    OverlapMode,
    Placement,
    apply_placement,
    get_overlapping_airings,
)
from daypart.core.schedule.edits.recurring_edits import add_user_slot, end_drafted_slot
from daypart.core.schedule.edits.specials import is_special
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.recurrence import WEEKLY

EditScope = Literal["this", "following", "all"]
SCOPE_LABELS: dict[EditScope, str] = {
    "this": "This airing",
    "following": "This and following",
    "all": "All airings",
}
_COPIED_FIELDS = ("minutes", "locked", "premiere", "run", "lag", "strand")


@dataclass(frozen=True, slots=True)
class AiringEdit:
    old: Airing
    new: Airing | None
    """None if `old` was deleted. An airing with another id was placed over `old`."""

    @property
    def keeps_content(self) -> bool:
        new = self.new
        return new is not None and (new.id, new.title) == (self.old.id, self.old.title)

    def matches_airing(self, airing: Airing) -> bool:
        """Return whether the edit applies to `airing`, at the same time of another week.

        An occurrence with its own title takes a change of times, but keeps that title.
        """
        old = self.old
        if is_special(airing):
            return False
        if old.run:
            has_same_content = (airing.run, airing.lag) == (old.run, old.lag)
        else:
            has_same_content = not airing.run and airing.listed_title == old.listed_title
        is_same_slot = bool(old.slot and airing.slot == old.slot)
        is_same_strand = bool(old.strand and airing.strand == old.strand)
        return has_same_content or (self.keeps_content and (is_same_slot or is_same_strand))

    def apply_to(self, airing: Airing) -> Airing | None:
        """Return the occurrence `airing` with the same edit, or None if it is deleted."""
        old, new = self.old, self.new
        if new is None:
            return None
        start = new.start + (airing.start - old.start)
        if new.id != old.id:
            return copy_airing(new, start)
        changes: dict[str, Any] = {
            name: getattr(new, name)
            for name in _COPIED_FIELDS
            if getattr(new, name) != getattr(old, name)
        }
        airing = airing if self.keeps_content else airing.replace_title(new.title)
        return replace(airing, start=start, **changes)


class _WeekEdit(NamedTuple):
    removed_ids: list[int]
    updated: list[Airing]
    """The airings that keep their times."""
    placed: list[Airing]


@dataclass(frozen=True)
class RecurringEdit:
    """An edit that was applied to one week, and can be applied to the plan's other weeks."""

    edits: tuple[AiringEdit, ...]
    clock: BroadcastClock
    overlap: OverlapMode = "replace"
    push_earlier: bool = False

    def count_weeks(self, plan: Plan, scope: EditScope) -> int:
        """Return the number of other weeks in `scope` that have an edited slot."""
        return sum(1 for _ in self._iterate_weeks(plan, scope))

    def apply_to(self, plan: Plan, scope: EditScope) -> tuple[Plan, int]:
        """Extend the edit, which `plan` already has, to `scope`.

        Return the plan, and the number of weeks that were skipped because of a locked airing or the
        plan's bounds.
        """
        weeks, skipped_count = list(self._iterate_weeks(plan, scope)), 0
        plan, slot_keys = self._define_slots(plan, scope) if weeks else (plan, {})
        week_edits = []
        for occurrences in weeks:
            try:
                week_edits.append(_edit_occurrences(occurrences, slot_keys))
            except DaypartError:
                skipped_count += 1
        # The weeks in which nothing moves cannot fail, so they take one pass over the plan.
        in_place = [week for week in week_edits if not week.placed]
        plan = plan.replace_airings(
            put=[airing for week in in_place for airing in week.updated],
            remove=[airing_id for week in in_place for airing_id in week.removed_ids],
        )
        for week in (week for week in week_edits if week.placed):
            try:
                plan = self._apply_week_edit(plan, week)
            except DaypartError:
                skipped_count += 1
        return plan, skipped_count

    def _iterate_weeks(self, plan: Plan, scope: EditScope) -> Iterator[dict[AiringEdit, Airing]]:
        """Yield, for each other week in `scope`, the occurrence that each edit applies to."""
        week_count = 0 if scope == "this" else (plan.last_day - plan.first_day).days // 7 + 1
        for offset in range(-week_count if scope == "all" else 1, week_count + 1):
            shift = timedelta(weeks=offset)
            occurrences = {
                edit: airing
                for edit in self.edits
                for airing in plan.get_airings_between(
                    edit.old.start + shift, edit.old.start + shift + MINUTE
                )
                if offset and edit.matches_airing(airing)
            }
            # Half of a swap would overwrite whatever that week has in place of the other half.
            unmatched = [edit.old for edit in self.edits if edit not in occurrences]
            if occurrences := {
                edit: airing
                for edit, airing in occurrences.items()
                if not any(edit.new and _compute_overlap(edit.new, old) > 0 for old in unmatched)
            }:
                yield occurrences

    def _define_slots(self, plan: Plan, scope: EditScope) -> tuple[Plan, dict[AiringEdit, str]]:
        """Give each changed slot a definition of the user's, so that later weeks continue it.

        A drafted slot that is deleted or moved is ended, so that later weeks do not bring it back.
        """
        slot_keys = {}
        for edit in self.edits:
            old, new = edit.old, edit.new
            if new is None or (new.id == old.id and new.start != old.start):
                plan = end_drafted_slot(plan, old, self.clock)
            if new is None or new == replace(old, locked=new.locked):
                continue
            old_day, new_day = map(self.clock.get_broadcast_day, (old.start, new.start))
            recurrence = plan.slots[old.slot].recurrence if old.slot in plan.slots else WEEKLY
            recurrence = replace(
                recurrence,
                anchor=recurrence.anchor and recurrence.anchor + (new_day - old_day),
                first_day=new_day if scope == "following" else None,
                last_day=recurrence.last_day and max(recurrence.last_day, new_day),
            )
            plan, slot_keys[edit] = add_user_slot(plan, new_day.weekday(), recurrence)
            edited = plan.get_airings_between(new.start, new.start + MINUTE)
            plan = plan.replace_airings(put=[replace(a, slot=slot_keys[edit]) for a in edited])
        return plan, slot_keys

    def _apply_week_edit(self, plan: Plan, week: _WeekEdit) -> Plan:
        if week.updated or week.removed_ids:
            plan = plan.replace_airings(put=week.updated, remove=week.removed_ids)
        placement = Placement("", tuple(week.placed), self.push_earlier)
        return apply_placement(plan, placement, self.clock, self.overlap)


def _edit_occurrences(
    occurrences: dict[AiringEdit, Airing], slot_keys: dict[AiringEdit, str]
) -> _WeekEdit:
    week = _WeekEdit([], [], [])
    for edit, airing in occurrences.items():
        if airing.locked and not edit.old.locked and edit.new != replace(edit.old, locked=True):
            raise DaypartError(f"{airing.label} is locked.")
        if (new := edit.apply_to(airing)) is None:
            week.removed_ids.append(airing.id)
            continue
        new = replace(new, slot=slot_keys.get(edit, new.slot))
        is_in_place = (new.id, new.start, new.end) == (airing.id, airing.start, airing.end)
        (week.updated if is_in_place else week.placed).append(new)
    return week


def list_selection_edits(selected: Sequence[Airing], edited_plan: Plan) -> tuple[AiringEdit, ...]:
    """Return what became of each of `selected` in `edited_plan`, if it changed."""
    edited = {a.id: a for a in edited_plan.find_airings({airing.id for airing in selected})}
    edits = (AiringEdit(old, edited.get(old.id)) for old in selected)
    return tuple(edit for edit in edits if edit.new != edit.old and not is_special(edit.old))


def list_placement_edits(plan: Plan, placement: Placement) -> tuple[AiringEdit, ...]:
    """Pair each airing of `placement` with its former self, or else with the airing it covers."""
    originals = {a.id: a for a in plan.find_airings({airing.id for airing in placement.airings})}
    edits = []
    for new in placement.airings:
        covered = get_overlapping_airings(plan, new.start, new.end)
        old = originals.get(new.id) or max(
            covered, key=lambda airing: _compute_overlap(airing, new), default=None
        )
        if old and old != new and not is_special(old) and not is_special(new):
            edits.append(AiringEdit(old, new))
    return tuple(edits)


def _compute_overlap(first: Airing, second: Airing) -> int:
    """Return the minutes that both airings cover; not positive if they are disjoint."""
    return (min(first.end, second.end) - max(first.start, second.start)) // MINUTE
