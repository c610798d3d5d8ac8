from datetime import timedelta

from evening_channel import create_evening_project
from history_builders import MONDAY, make_datetime

from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.edits import airing_edits
from daypart.core.schedule.edits.placement import apply_placement
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.timetable import build_day_column, build_timetable, format_weekday

PROJECT = create_evening_project()
FRIDAY = MONDAY + timedelta(4)


def test_timetable_has_typical_airings_and_differing_days():
    plan = apply_placement(
        PROJECT.plan, airing_edits.place_title("Comedy", [FRIDAY], 20 * 60, 120), BroadcastClock()
    )
    weekday, weekend = build_timetable(plan.airings, BroadcastClock(), MONDAY)
    assert [slot.typical_airing.title for slot in weekday.slots] == ["News", "Harbour", "Late Talk"]
    assert [slot.typical_airing.title for slot in weekend.slots] == ["News", "Quiz", "Late Talk"]
    differences = [[(day, a.title) for day, (a,) in s.differences] for s in weekday.slots]
    assert differences == [[], [(FRIDAY, "Comedy")], [(FRIDAY, "Comedy")]]


def test_the_channels_own_weekend_decides_the_columns():
    clock = BroadcastClock(week_start=6, weekend=frozenset({4, 5}))
    columns = build_timetable(PROJECT.plan.airings, clock, clock.get_week_start(FRIDAY))
    days = [" ".join(map(format_weekday, column.days)) for column in columns]
    assert days == ["Sun Mon Tue Wed Thu", "Fri Sat"]


def test_an_airing_across_the_start_of_the_day_is_in_both_columns():
    film = [Airing(make_datetime(1, "05:00"), 150, "Comedy")]
    slots = [
        build_day_column(film, BroadcastClock(), MONDAY + timedelta(n)).slots[0] for n in (0, 1)
    ]
    assert [(slot.minute, slot.minutes) for slot in slots] == [(29 * 60, 60), (6 * 60, 90)]
