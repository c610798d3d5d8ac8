"""Three-way merge of a user's strands and recurring slots onto a new baseline plan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.recurring_slots import USER_SLOT_PREFIX
from daypart.core.schedule.strands import Strand

_EDITABLE_FIELDS = ("name", "minutes", "kind", "budget")


def rebase_strands(plan: Plan, old_baseline: Plan, new_baseline: Plan) -> Plan:
    """Return `new_baseline` with the strands that the user created or edited in `plan`.

    An edited strand is kept even if the new baseline has no slot for it.
    """
    old_strands, new_strands = _index_by_draft_key(old_baseline), _index_by_draft_key(new_baseline)
    strands, new_names = {}, {}
    for strand in plan.strands.values():
        old, new = old_strands.get(strand.draft_key), new_strands.get(strand.draft_key)
        edits: dict[str, Any] = {
            name: getattr(strand, name)
            for name in _EDITABLE_FIELDS
            if old is None or getattr(old, name) != getattr(strand, name)
        }
        if new:
            # The name is kept, because the user's airings refer to it.
            new_names[new.name] = strand.name
            strands[strand.name] = replace(replace(new, **edits), name=strand.name)
        elif edits:
            strands[strand.name] = strand
    added = {name: s for name, s in new_baseline.strands.items() if name not in new_names}
    return replace(new_baseline.rename_airing_strands(new_names), strands=added | strands)


def apply_strand_names(plan: Plan, baseline: Plan) -> Plan:
    """Return `baseline` with its airings' strands named as in `plan`, so that the two compare."""
    drafted = _index_by_draft_key(baseline)
    return baseline.rename_airing_strands(
        {
            drafted[key].name: s.name
            for key, s in _index_by_draft_key(plan).items()
            if key in drafted
        }
    )


def keep_referenced_definitions(rebased: Plan, plan: Plan, airings: Sequence[Airing]) -> Plan:
    """Add to `rebased` the strands and user-defined slots of `plan` that `airings` refer to."""
    strands = {a.strand: plan.strands[a.strand] for a in airings if a.strand in plan.strands}
    slots = {
        a.slot: plan.slots[a.slot]
        for a in airings
        if a.slot.startswith(USER_SLOT_PREFIX) and a.slot in plan.slots
    }
    return replace(rebased, strands=strands | rebased.strands, slots=rebased.slots | slots)


def _index_by_draft_key(plan: Plan) -> dict[str, Strand]:
    return {strand.draft_key: strand for strand in plan.strands.values() if strand.draft_key}
