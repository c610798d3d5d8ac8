"""Records accepted planner changes in a project, and finds those that a plan still contains."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from daypart.core.planning.proposal import PlanEdit, Proposal, ProposedChange
from daypart.core.project.accepted_proposal import AcceptedChange, AcceptedProposal, TitledSlot
from daypart.core.project.project import Project
from daypart.core.schedule.plan import Plan


def record_accepted_changes(
    base: Project, updated: Project, proposal: Proposal, change_indices: Collection[int]
) -> Project:
    """Return `updated` with the records of `base` and one for the changes at `change_indices`.

    `proposal` was made for `base`, and `updated` has those changes in its plan. Earlier changes
    that no scenario contains any more are dropped.
    """
    changes = tuple(_record_change(change, base, updated.plan) for change in proposal.changes)
    new_record = AcceptedProposal(
        proposal.objective,
        proposal.week_count,
        changes,
        conflicts=proposal.conflicts,
        warnings=proposal.warnings,
        gap=proposal.gap,
    )
    matchers = [_ChangeMatcher(updated, plan) for plan in updated.scenarios.values()]
    records = [
        _select_changes(
            record, (c for c in record.changes if any(m.contains_change(c) for m in matchers))
        )
        for record in base.accepted_proposals
    ]
    records.append(_select_changes(new_record, (changes[n] for n in sorted(change_indices))))
    return replace(updated, accepted_proposals=tuple(r for r in records if r.changes))


def list_accepted_proposals(project: Project) -> list[Proposal]:
    """Return the accepted changes that the current plan still contains, oldest proposal first.

    The changes are already applied, so their edits are empty.
    """
    matcher = _ChangeMatcher(project, project.plan)
    listed_slots: set[tuple[tuple[TitledSlot, ...], ...]] = set()
    proposals = []
    # The same change can have been accepted in two scenarios. Only the latest is listed.
    for record in reversed(project.accepted_proposals):
        changes = [
            change
            for change in record.changes
            if matcher.contains_change(change)
            and (change.added_slots, change.removed_slots) not in listed_slots
        ]
        listed_slots.update((change.added_slots, change.removed_slots) for change in changes)
        if changes:
            proposals.append(_restore_proposal(_select_changes(record, changes), project))
    return proposals[::-1]


class _ChangeMatcher:
    """Tests whether `plan` has a change's added slots and none of its removed slots."""

    def __init__(self, project: Project, plan: Plan) -> None:
        self._aliases, self._clock = project.aliases, project.channel.clock
        self._first_day = plan.first_day
        self._slots = {(airing.start, airing.title) for airing in plan.airings}

    def contains_change(self, change: AcceptedChange) -> bool:
        added, removed = map(self._update_slots, (change.added_slots, change.removed_slots))
        return bool(added or removed) and added <= self._slots and removed.isdisjoint(self._slots)

    def _update_slots(self, slots: Iterable[TitledSlot]) -> set[TitledSlot]:
        """Return `slots` with current title names, without those before the plan's first day."""
        return {
            (start, title if (start, title) in self._slots else self._aliases.get(title, title))
            for start, title in slots
            if self._clock.get_broadcast_day(start) >= self._first_day
        }


def _record_change(change: ProposedChange, base: Project, new_plan: Plan) -> AcceptedChange:
    clock, edit = base.channel.clock, change.edit
    span = clock.get_day_span(clock.get_week_start(clock.get_broadcast_day(change.start)), 7)
    put_ids = {airing.id for airing in edit.put}
    edited_ids = put_ids | edit.remove
    new_airings = new_plan.get_airings_between(*span)
    new_slots = {(airing.start, airing.title) for airing in new_airings}
    return AcceptedChange(
        change.start,
        change.description,
        change.reason,
        change.purpose,
        change.gain,
        change.error_margin,
        added_slots=tuple(
            (airing.start, airing.title)
            for airing in new_airings
            if airing.title
            and (airing.id in put_ids or (airing.run, airing.title) in edit.successors)
        ),
        removed_slots=tuple(
            (airing.start, airing.title)
            for airing in base.plan.get_airings_between(*span)
            if airing.title
            and airing.id in edited_ids
            and (airing.start, airing.title) not in new_slots
        ),
    )


def _select_changes(
    record: AcceptedProposal, changes: Iterable[AcceptedChange]
) -> AcceptedProposal:
    """Return `record` with only `changes`. A partial proposal loses its warnings and its gap."""
    selected = tuple(changes)
    if selected == record.changes:
        return record
    return replace(record, changes=selected, warnings=(), gap=None)


def _restore_proposal(record: AcceptedProposal, project: Project) -> Proposal:
    changes = tuple(
        ProposedChange(
            c.start, c.description, c.reason, c.purpose, c.gain, c.error_margin, PlanEdit()
        )
        for c in record.changes
    )
    return Proposal(
        project.channel,
        record.objective,
        changes,
        conflicts=record.conflicts,
        warnings=record.warnings,
        gap=record.gap,
        week_count=record.week_count,
    )
