from datetime import date

import pytest

from daypart.core.schedule.channel import Channel
from daypart.core.schedule.holidays import get_holidays, parse_categories, parse_country


def test_range_across_new_year_includes_both_end_dates():
    holiday_names = get_holidays(Channel(country="BE"), date(2026, 12, 25), date(2027, 1, 1))
    assert holiday_names == {
        date(2026, 12, 25): "Christmas Day",
        date(2027, 1, 1): "New Year's Day",
    }


def test_no_country_or_an_unknown_one_has_no_holidays():
    for country in ("", "ZZ"):
        assert get_holidays(Channel(country=country), date(2027, 1, 1), date(2027, 12, 31)) == {}


@pytest.mark.parametrize(
    ("code", "categories", "day", "is_holiday"),
    [
        ("GB", "", date(2026, 4, 6), True),
        ("GB", "", date(2026, 11, 30), False),
        ("gb-sct", "", date(2026, 11, 30), True),
        ("CA", "", date(2026, 10, 12), True),
        ("CH", "", date(2026, 4, 6), True),
        ("UA", "", date(2026, 8, 24), True),
        ("DE-BY", "", date(2026, 8, 12), False),
        ("DE-BY", "public, school", date(2026, 8, 12), True),
    ],
)
def test_regions_and_categories(code, categories, day, is_holiday):
    country, region = parse_country(code)
    categories = parse_categories(country, categories)
    channel = Channel(country=country, region=region, holiday_categories=categories)
    assert bool(get_holidays(channel, day, day)) == is_holiday
