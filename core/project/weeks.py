"""The weeks that a project's plan covers."""

from datetime import date, timedelta

from daypart.core.history.table_schemas import TIME
from daypart.core.project.project import Project
from daypart.core.schedule.plan import HORIZON_WEEKS


def get_first_unaired_day(project: Project) -> date:
    """Return the plan's first day, or the next one if the ratings reach into its second half.

    The plan keeps a day whose ratings stop early, so that its runs count the unrated episodes.
    """
    day = project.plan.first_day
    if day == date.min or not len(starts := project.latest_week["start"].to_numpy(TIME)):
        return day
    start, end = project.channel.clock.get_day_span(day)
    is_aired = start + (end - start) / 2 <= starts.max().item() < end
    return day + timedelta(1) if is_aired else day


def get_first_full_week(project: Project) -> date:
    """Return the start of the first week entirely within the plan, or of next week if there is no
    plan.
    """
    first = project.plan.first_day
    day = date.today() + timedelta(1) if first == date.min else first
    return project.channel.clock.get_week_start(day + timedelta(6))


def list_planned_weeks(project: Project) -> list[date]:
    """Return the start of each week that overlaps the plan, or of the coming weeks if there is no
    plan.
    """
    plan, clock = project.plan, project.channel.clock
    if plan.first_day == date.min:
        return [get_first_full_week(project) + timedelta(weeks=n) for n in range(HORIZON_WEEKS)]
    first = clock.get_week_start(get_first_unaired_day(project))
    return [first + timedelta(n) for n in range(0, (plan.last_day - first).days + 1, 7)]
