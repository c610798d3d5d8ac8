"""The evidence behind drafted airings, and the review of the doubtful ones."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from daypart.core.project.catalogue_edits import apply_plan_edit
from daypart.core.project.confirmed_slot import ConfirmedSlot
from daypart.core.project.project import Project
from daypart.core.project.viewing_weights import create_viewing_estimator
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.edits.recurring_edits import add_user_slot
from daypart.core.schedule.edits.strand_edits import suggest_strand
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.recurring_slots import RecurringSlot, SlotEvidence

_MIN_REVIEW_MINUTES = 10
"""A shorter slot, such as the weather, is not worth a question."""


@dataclass(frozen=True)
class DoubtfulSlot:
    slot: RecurringSlot
    evidence: SlotEvidence
    airings: tuple[Airing, ...]
    """Its occurrences that are still as drafted and are not locked."""


def get_drafted_slot(project: Project, airing: Airing) -> RecurringSlot | None:
    """Return the slot that explains `airing`, or None if it is not as the draft had it.

    A strand's slot explains it whether or not it has a title.
    """
    slot = project.plan.slots.get(airing.slot)
    if slot is None or slot.evidence is None:
        return None
    for drafted in project.baseline.get_airings_between(airing.start, airing.start + MINUTE):
        is_same_strand = bool(airing.strand) and drafted.is_unannounced
        has_same_content = (drafted.title, bool(drafted.strand)) == (
            airing.title,
            bool(airing.strand),
        )
        if drafted.slot == airing.slot and (is_same_strand or has_same_content):
            return slot
    return None


def get_runner_up(project: Project, airing: Airing) -> str:
    """Return the title that nearly took the slot of the drafted `airing`, or ""."""
    slot = get_drafted_slot(project, airing)
    name = slot.evidence.runner_up if slot and slot.evidence else ""
    name = project.aliases.get(name, name)
    return name if name != airing.title else ""


def needs_review(project: Project, airing: Airing) -> bool:
    """Return whether `airing` is a doubtful guess that the user has not edited or confirmed."""
    slot = project.plan.slots.get(airing.slot)
    if not (slot and slot.evidence and slot.evidence.is_doubtful):
        return False
    is_decided = airing.locked or bool(airing.strand and airing.title)
    if is_decided or not airing.listed_title or airing.minutes < _MIN_REVIEW_MINUTES:
        return False
    confirmation = _create_confirmation(project, airing, slot)
    is_confirmed = any(map(confirmation.matches_slot, project.confirmed_slots))
    return not is_confirmed and get_drafted_slot(project, airing) is not None


def count_doubtful_slots(project: Project) -> int:
    """Return `len(list_doubtful_slots(project))`, checking as few airings as possible."""
    groups = _group_doubtful_airings(project.plan).values()
    return sum(any(needs_review(project, airing) for airing in airings) for airings in groups)


def list_doubtful_slots(project: Project) -> list[DoubtfulSlot]:
    """Return the slots that need review, the soonest and most watched first."""
    doubtful_slots = [
        DoubtfulSlot(slot, slot.evidence, airings)
        for key, group in _group_doubtful_airings(project.plan).items()
        if (slot := project.plan.slots[key]).evidence
        and (airings := tuple(airing for airing in group if needs_review(project, airing)))
    ]
    if not doubtful_slots:
        return []
    estimate_viewing = create_viewing_estimator(project)
    return sorted(
        doubtful_slots, key=lambda d: (-estimate_viewing(d.airings[0]), d.airings[0].start)
    )


def confirm_slots(project: Project, doubtful_slots: Iterable[DoubtfulSlot]) -> Project:
    """Take `doubtful_slots` off the review list, for as long as later drafts agree with them."""
    added = (_create_confirmation(project, d.airings[0], d.slot) for d in doubtful_slots)
    return replace(project, confirmed_slots=(*project.confirmed_slots, *added))


def use_runner_up(project: Project, doubtful: DoubtfulSlot) -> Project:
    """Put the runner-up in each of `doubtful.airings`, and in the weeks that are added later."""
    title, slot = get_runner_up(project, doubtful.airings[0]), doubtful.slot
    plan, key = add_user_slot(project.plan, slot.weekday, slot.recurrence)
    airings = (replace(a.replace_title(title), strand="", slot=key) for a in doubtful.airings)
    return apply_plan_edit(project, plan.replace_airings(put=airings))


def replace_with_strand(project: Project, doubtful: DoubtfulSlot) -> Project:
    """Make each of `doubtful.airings` a strand that has no title. An existing strand is reused."""
    first, slot = doubtful.airings[0], doubtful.slot
    strand = suggest_strand([first.start], first.minutes, project.channel.clock)
    plan, key = add_user_slot(project.plan, slot.weekday, slot.recurrence)
    plan = replace(plan, strands={strand.name: strand} | plan.strands)
    airings = (replace(a.replace_title(""), strand=strand.name, slot=key) for a in doubtful.airings)
    return project.replace_plan(plan.replace_airings(put=airings))


def _group_doubtful_airings(plan: Plan) -> dict[str, list[Airing]]:
    """Return the airings of each slot whose evidence is doubtful, by the slot's key."""
    groups: dict[str, list[Airing]] = {
        key: [] for key, slot in plan.slots.items() if slot.evidence and slot.evidence.is_doubtful
    }
    for airing in plan.airings:
        if airing.slot in groups:
            groups[airing.slot].append(airing)
    return groups


def _create_confirmation(project: Project, airing: Airing, slot: RecurringSlot) -> ConfirmedSlot:
    minute = project.channel.clock.get_broadcast_minute(airing.start)
    return ConfirmedSlot(slot.weekday, minute, airing.title)
