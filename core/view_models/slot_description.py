"""Text on a planned airing's strand and recurrence, and on why the draft has it there."""

from daypart.core.project.draft_review import get_drafted_slot, get_runner_up, needs_review
from daypart.core.project.project import Project
from daypart.core.schedule.edits.strand_edits import get_strand
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.recurrence import WEEKLY


def list_slot_lines(project: Project, airing: Airing) -> list[str]:
    """Return the lines for a tooltip and the inspector. An ordinary typed airing has none."""
    lines = []
    if strand := get_strand(project.plan, airing):
        budget = "" if strand.budget is None else f", up to {strand.budget:,.0f} an airing"
        name = "Strand" if airing.is_unannounced else strand.name
        usually = "usually " * (airing.minutes != strand.minutes)
        lines.append(f"{name}: {strand.kind}, {usually}{strand.minutes} min{budget}")
    slot = project.plan.slots.get(airing.slot)
    weekday = project.channel.clock.get_broadcast_day(airing.start).weekday()
    if airing.listed_title and (drafted := get_drafted_slot(project, airing)):
        lines.append(f"Why here: {drafted.format_evidence()}")
        recurrence = drafted.recurrence
        is_weekly = (recurrence.interval_weeks, recurrence.month_ordinal) == (1, None)
        if is_weekly and recurrence != WEEKLY:
            lines.append(recurrence.format_pattern(drafted.weekday))
        if needs_review(project, airing):
            runner_up = format_runner_up(project, airing)
            lines.append(f"Doubtful. Runner-up: {runner_up}" if runner_up else "Doubtful")
    elif slot and slot.evidence is None and slot.weekday == weekday:
        lines.append(slot.recurrence.format_pattern(weekday))
    return lines


def format_runner_up(project: Project, airing: Airing) -> str:
    """Return text such as "Quiz (3 of 8)", or "" if the drafted `airing` had no alternative."""
    name, slot = get_runner_up(project, airing), project.plan.slots.get(airing.slot)
    if not (name and slot and slot.evidence):
        return ""
    evidence = slot.evidence
    count = f"{evidence.runner_up_count} of {evidence.day_count}"
    return f"{name} ({count if evidence.runner_up_count else 'in earlier weeks'})"
