"""Display rows for the current scenario's archived edits."""

from dataclasses import dataclass
from datetime import date

from daypart.core.history.edit_archive import ArchivedAiring, ArchivedRun, ArchiveReason
from daypart.core.project.archive_edits import ArchivedEdit
from daypart.core.project.project import Project

_REASON_LABELS: dict[ArchiveReason, str] = {
    "aired": "Ratings have been imported for it",
    "outside_plan": "No longer within the plan",
    "replaced": "Replaced by a workbook or a later edit",
}


@dataclass(frozen=True, slots=True)
class ArchivedEditRow:
    edit: ArchivedEdit
    day: date
    description: str
    reason: str


def list_archived_edits(project: Project) -> list[ArchivedEditRow]:
    """Return a row per archived edit that the plan does not show: unaired ones first, by day."""
    rows = [
        ArchivedEditRow(
            edit, _get_day(project, edit), _describe_edit(edit), _REASON_LABELS[edit.reason]
        )
        for edit in _get_edits(project)
        if edit.reason != "in_baseline"
    ]
    return sorted(rows, key=lambda row: (row.edit.reason == "aired", row.day, row.description))


def count_unaired_edits(project: Project) -> int:
    """Return the number of archived edits that the user may still want in the plan."""
    return sum(edit.reason in ("outside_plan", "replaced") for edit in _get_edits(project))


def _get_edits(project: Project) -> tuple[ArchivedEdit, ...]:
    archive = project.get_edit_archive(project.scenario)
    return *archive.airings, *archive.runs


def _get_day(project: Project, edit: ArchivedEdit) -> date:
    if isinstance(edit, ArchivedRun):
        return edit.plan_start
    return project.channel.clock.get_broadcast_day(edit.airing.start)


def _describe_edit(edit: ArchivedEdit) -> str:
    if isinstance(edit, ArchivedAiring):
        airing = edit.airing
        state = "removed" if edit.is_removal else "locked" if airing.locked else "placed"
        return f"{airing.start:%H:%M}–{airing.end:%H:%M} {airing.label}, {state}"
    first, *successors = edit.run.series
    season = "" if edit.run.season is None else f"season {edit.run.season} "
    episode = f" from {season}episode {edit.run.next_episode}" * edit.overrides_episode
    return ", then ".join([first + episode, *successors])
