"""A small channel with five weeks planned, for the tests of editing."""

from dataclasses import replace
from datetime import timedelta

from history_builders import MONDAY, make_datetime
from licensed_titles import create_title

from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.plan import Airing, Plan, Run

TITLES = (
    Title("News", 50, "News"),
    Title("Quiz", 50, "Game"),
    Title("Late Talk", 50, "Talk"),
    Title("Harbour", 50, "Drama", episodes=24, next_episode=12),
    Title("Orchard", 50, "Drama", episodes=30, next_episode=1),
    create_title("Night Film", 120, "Film", earliest=22 * 60, latest=5 * 60 + 30),
    Title("Comedy", 85, "Film"),
)


def create_evening_project(**channel):
    """Return a project with 19:00 News, 20:00 Harbour (Quiz at weekends) and 21:00 Late Talk, from
    `MONDAY`.

    Harbour starts at episode 12 of 24, so it ends on day 16, a Wednesday.
    """
    airings = []
    for day in range(35):
        serial = Airing(make_datetime(day, "20:00"), 60, "Harbour", run="serial")
        airings += [
            Airing(make_datetime(day, "19:00"), 60, "News"),
            serial if day % 7 < 5 else serial.replace_title("Quiz"),
            Airing(make_datetime(day, "21:00"), 60, "Late Talk"),
        ]
    runs = {"serial": Run(("Harbour",), 12, True)}
    plan = Plan(MONDAY, MONDAY + timedelta(34), runs=runs).replace_airings(put=airings)
    evenings = tuple(
        (day * MINUTES_PER_DAY + 19 * 60, day * MINUTES_PER_DAY + 22 * 60) for day in range(7)
    )
    project = Project(
        replace(Channel("One", measured=evenings), **channel),
        catalogue={title.name: title for title in TITLES},
    )
    return project.replace_plan(plan)


def get_airing(project, day, clock_time):
    """Return the airing that starts at `clock_time`, `day` days after `MONDAY`."""
    (airing,) = (a for a in project.plan.airings if a.start == make_datetime(day, clock_time))
    return airing


def format_day(project, day):
    """Format each airing of broadcast day `day` like `20:00–21:00 Harbour 12`."""
    airings = project.plan.get_airings_between(
        *project.channel.clock.get_day_span(MONDAY + timedelta(day))
    )
    return [f"{a.start:%H:%M}–{a.end:%H:%M} {a.label} {a.episode or ''}".strip() for a in airings]
