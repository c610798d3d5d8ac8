"""Week templates: saved weeks that can be applied to other weeks."""

from dataclasses import dataclass
from datetime import date, timedelta

from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.edits.airing_edits import copy_airing
from daypart.core.schedule.edits.replication import replace_days
from daypart.core.schedule.edits.specials import get_regular_airings
from daypart.core.schedule.plan import Airing, Plan


@dataclass(frozen=True, slots=True)
class Template:
    airings: tuple[Airing, ...] = ()
    """Only the weekday and time of each start are used."""


def create_template(plan: Plan, week: date, clock: BroadcastClock) -> Template:
    """Return the regular airings of `week`, without specials, locks or episode numbers."""
    return Template(
        tuple(copy_airing(a, a.start) for a in get_regular_airings(plan, week, 7, clock))
    )


def apply_template(plan: Plan, template: Template, week: date, clock: BroadcastClock) -> Plan:
    """Replace the unlocked airings of `week` with those of `template`."""
    week_start, _ = clock.get_day_span(week)
    airings = [
        copy_airing(a, week_start + (a.start - week_start) % timedelta(7)) for a in template.airings
    ]
    return replace_days(plan, week, 7, airings, clock)
