from datetime import date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock

BRUSSELS = BroadcastClock("Europe/Brussels")
clocks = st.builds(
    BroadcastClock,
    zone=st.sampled_from(["UTC", "Europe/Brussels", "America/Santiago", "Australia/Lord_Howe"]),
    day_start=st.integers(0, 16).map(lambda halves: 30 * halves),
    week_start=st.integers(0, 6),
)
local_times = st.integers(0, 2 * 365 * MINUTES_PER_DAY).map(
    lambda m: datetime(2026, 1, 1) + timedelta(minutes=m)
)


def test_time_before_day_start_belongs_to_previous_day_and_week():
    assert BroadcastClock().get_broadcast_day(datetime(2027, 1, 12, 3, 15)) == date(2027, 1, 11)
    assert BroadcastClock().get_week_start(
        BroadcastClock().get_broadcast_day(datetime(2027, 1, 11, 3, 15))
    ) == date(2027, 1, 4)


def test_monday_at_25_30_is_early_on_tuesday():
    local_time = BroadcastClock.to_datetime(date(2027, 1, 11), 25 * 60 + 30)
    assert (local_time, BroadcastClock().get_broadcast_day(local_time)) == (
        datetime(2027, 1, 12, 1, 30),
        date(2027, 1, 11),
    )


@pytest.mark.parametrize(("day", "hours"), [(date(2027, 3, 27), 23), (date(2027, 10, 30), 25)])
def test_a_clock_change_shortens_or_lengthens_its_broadcast_day(day, hours):
    assert BRUSSELS.get_elapsed_minutes(*BRUSSELS.get_day_span(day)) == 60 * hours


@pytest.mark.parametrize(("month", "offset"), [(1, "+0200"), (7, "+0300")])
def test_offsets_follow_the_season(month, offset):
    assert f"{BroadcastClock('Europe/Kyiv').to_aware(datetime(2027, month, 12, 19)):%z}" == offset


@given(clocks, local_times)
def test_broadcast_day_and_minute_round_trip(clock, local_time):
    day = clock.get_broadcast_day(local_time)
    day_start, day_end = clock.get_day_span(day)
    assert day_start <= local_time < day_end
    assert clock.to_datetime(day, clock.get_broadcast_minute(local_time)) == local_time
    assert day in clock.get_week_days(day)
    assert clock.get_week_start(day).weekday() == clock.week_start


@given(clocks, st.lists(local_times, min_size=1, max_size=5))
def test_vectorised_conversions_match_scalar_ones(clock, times):
    column, days = np.array(times, "datetime64[s]"), list(map(clock.get_broadcast_day, times))
    assert clock.get_broadcast_days(column).tolist() == days
    assert clock.get_broadcast_minutes(column).tolist() == list(
        map(clock.get_broadcast_minute, times)
    )
    assert clock.get_week_starts(column).tolist() == list(map(clock.get_week_start, days))
    assert clock.get_weekend_mask(column).tolist() == list(map(clock.is_weekend, days))


@given(st.sampled_from([date(2027, 3, 28), date(2027, 10, 31)]), st.integers(60, 240), st.data())
def test_elapsed_minutes_are_non_negative_across_clock_change(day, minute, data):
    start = BroadcastClock.to_datetime(day, minute)
    end = start + timedelta(minutes=data.draw(st.integers(0, 90)))
    assert BRUSSELS.get_elapsed_minutes(start, end) >= 0


@given(clocks, local_times)
def test_a_fully_measured_day_is_one_span(clock, local_time):
    day = clock.get_broadcast_day(local_time)
    assert Channel(clock=clock).get_measured_spans(day) == [clock.get_day_span(day)]


def test_sunday_night_is_measured_from_the_start_of_the_week():
    channel = Channel(measured=((0, 60), (7 * MINUTES_PER_DAY - 120, 7 * MINUTES_PER_DAY)))
    night = datetime(2027, 1, 10, 22), datetime(2027, 1, 11, 1)
    assert channel.get_measured_spans(date(2027, 1, 10)) == [night]
    assert channel.get_measured_spans(date(2027, 1, 11)) == []
