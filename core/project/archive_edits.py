"""Restoring and discarding the current scenario's archived edits at the user's request."""

from collections.abc import Collection

from daypart.core.errors import DaypartError
from daypart.core.history.edit_archive import ArchivedAiring, ArchivedRun, EditArchive
from daypart.core.history.plan_rebase import attach_to_run
from daypart.core.project.catalogue_edits import apply_plan_edit
from daypart.core.project.project import Project
from daypart.core.schedule.edits.airing_edits import delete_airings
from daypart.core.schedule.edits.placement import (
    Placement,
    apply_placement,
    get_overlapping_airings,
)

ArchivedEdit = ArchivedAiring | ArchivedRun


def is_restorable(project: Project, edit: ArchivedEdit) -> bool:
    """Return whether `edit` is of an airing whose day is in the plan."""
    if not isinstance(edit, ArchivedAiring):
        return False
    day = project.channel.clock.get_broadcast_day(edit.airing.start)
    return project.plan.first_day <= day <= project.plan.last_day


def restore_edits(project: Project, edits: Collection[ArchivedEdit]) -> Project:
    """Apply `edits` to the plan again, replacing what has their time, and unarchive them.

    Raise `DaypartError` if one is not restorable or would change a locked airing.
    """
    if not all(is_restorable(project, edit) for edit in edits):
        raise DaypartError("Only an edit of an airing within the plan's weeks can be restored.")
    plan = project.plan
    airing_edits = [edit for edit in edits if isinstance(edit, ArchivedAiring)]
    # Removals go first, so that they cannot delete a restored airing.
    for edit in sorted(airing_edits, key=lambda edit: not edit.is_removal):
        airing = edit.airing
        if edit.is_removal:
            overlapping = get_overlapping_airings(plan, airing.start, airing.end)
            plan = delete_airings(plan, [a for a in overlapping if a.start == airing.start])
        else:
            placement = Placement("Restore", (attach_to_run(airing, plan.runs),))
            plan = apply_placement(plan, placement, project.channel.clock)
    return discard_edits(apply_plan_edit(project, plan), edits)


def discard_edits(project: Project, edits: Collection[ArchivedEdit]) -> Project:
    archive, discarded = project.get_edit_archive(project.scenario), set(edits)
    remaining = EditArchive(
        tuple(edit for edit in archive.airings if edit not in discarded),
        tuple(edit for edit in archive.runs if edit not in discarded),
    )
    return project.replace_edit_archive(project.scenario, remaining)
