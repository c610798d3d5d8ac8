"""The edit that makes an opportunity's change, in the plan or in a new scenario."""

from dataclasses import replace
from datetime import datetime

from daypart.core.errors import DaypartError
from daypart.core.project.project import Project
from daypart.core.project.scenario_edits import create_trial_scenario
from daypart.core.project.weeks import get_first_unaired_day
from daypart.core.reports.opportunities import Opportunity
from daypart.core.reports.slots import WeeklySlot
from daypart.core.schedule.edits.airing_edits import retitle_airings
from daypart.core.schedule.plan import Airing, Plan


def try_opportunity(
    project: Project, opportunity: Opportunity, replacement: str
) -> tuple[Project, Airing]:
    """Call `apply_opportunity` on a copy of the scenario."""
    changed, airing = apply_opportunity(project, opportunity, replacement)
    subject = f"{replacement or 'a change'} at {opportunity.target_slot}"
    return create_trial_scenario(project, subject).replace_plan(changed.plan), airing


def apply_opportunity(
    project: Project, opportunity: Opportunity, replacement: str
) -> tuple[Project, Airing]:
    """Put `replacement` in the target's unlocked airings in its slot.

    An empty `replacement` opens them. A title that did better elsewhere also takes that slot.
    Return the project and the first airing changed. Raise `DaypartError` if there is none.
    """
    title, slot = opportunity.target_title, opportunity.target_slot
    targets = [airing for airing in _find_slot_airings(project, slot) if airing.title == title]
    if not targets:
        raise DaypartError(
            f"{title} has no unlocked airing at {slot} in “{project.scenario}”, so there is "
            "nothing to replace."
        )
    plan = _replace_with_repeats(project, targets, replacement)
    if opportunity.other_slot:
        plan = retitle_airings(plan, _find_slot_airings(project, opportunity.other_slot), title)
    return project.replace_plan(plan), targets[0]


def _replace_with_repeats(project: Project, targets: list[Airing], title: str) -> Plan:
    """Retitle `targets`. The repeats of a run that is left with no first showing follow them."""
    plan = project.replace_plan(retitle_airings(project.plan, targets, title)).plan
    source_runs = {airing.run for airing in targets if airing.lag is None}
    ended_runs = source_runs - {"", *(a.run for a in plan.airings if a.lag is None)}
    repeats = [airing for airing in plan.airings if airing.run in ended_runs and not airing.locked]
    new_run = plan.find_airings({targets[0].id})[0].run
    if not (repeats and new_run):
        return retitle_airings(plan, repeats, title)
    # Until the new title has aired, the repeats show the old one's last episodes.
    run = replace(plan.runs[new_run], aired=plan.runs[repeats[0].run].aired)
    plan = replace(plan, runs={**plan.runs, new_run: run})
    return plan.replace_airings(put=[replace(airing, run=new_run) for airing in repeats])


def _find_slot_airings(project: Project, slot: WeeklySlot) -> list[Airing]:
    """Return the unlocked planned airings that lie at least half inside `slot`."""
    clock = project.channel.clock
    start = clock.get_day_span(get_first_unaired_day(project))[0]
    return [
        airing
        for airing in project.plan.get_airings_between(start, datetime.max)
        if not airing.locked
        and clock.get_broadcast_day(airing.start).weekday() in slot.weekdays
        and 2 * slot.count_overlap(clock.get_broadcast_minute(airing.start), airing.minutes)
        >= airing.minutes
    ]
