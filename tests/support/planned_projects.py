"""Factories for small projects with a plan, for export tests."""

from datetime import date, datetime, time, timedelta

from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.plan import Airing, Plan

WEEK = date(2027, 1, 11)
UNUSUAL_TITLES = ("Новини", "חדשות", "新聞", "Tom & Jerry's", "=1+1", "<b>Live</b>", "24", "NA")
MARKUP_TITLES = ("+44", "@home", "'=x", "<r>a</r>", "{=A1}", 'a, "b"', "http://a.b", "20:30")


def create_airing(day, clock_time, minutes, title, week=WEEK, **fields):
    start = datetime.combine(week + timedelta(day), time.fromisoformat(clock_time))
    return Airing(start, minutes, title, **fields)


def create_planned_project(airings, *titles, zone="Europe/Brussels", name="One"):
    clock = BroadcastClock(zone)
    first_day = clock.get_week_start(
        clock.get_broadcast_day(min(airing.start for airing in airings))
    )
    catalogue = {a.title: Title(a.title, a.minutes) for a in airings if a.title}
    catalogue |= {title.name: title for title in titles}
    project = Project(Channel(name, clock), catalogue=catalogue)
    return project.replace_plan(
        Plan(first_day, first_day + timedelta(13)).replace_airings(put=airings)
    )


def create_unusual_titles_project():
    """Return a project that airs, on Monday, each title that spreadsheets or XML could corrupt.

    Each title is also its own genre.
    """
    names = UNUSUAL_TITLES + MARKUP_TITLES
    airings = [create_airing(0, f"{7 + n:02}:00", 60, name) for n, name in enumerate(names)]
    return create_planned_project(
        airings, *(Title(name, 60, name) for name in names), name="=Ma/in <1>"
    )
