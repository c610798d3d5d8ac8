import pytest

from daypart.core.schedule.time_format import format_duration


@pytest.mark.parametrize(
    ("minutes", "expected"), [(0, "0 min"), (55, "55 min"), (120, "2 h"), (89.6, "1 h 30 min")]
)
def test_durations_are_whole_hours_and_minutes(minutes, expected):
    assert format_duration(minutes) == expected
