"""The named periods that a report can cover or be compared with."""

from datetime import date

from daypart.core.reports.ratings_index import YEAR_DAYS, Period

LAST_4_WEEKS = "Last 4 weeks"
LAST_13_WEEKS = "Last 13 weeks"
LAST_52_WEEKS = "Last 52 weeks"
YEAR_BEFORE = "A year before"
PERIOD_BEFORE = "The period before"
_DAY_COUNTS = {"Last 7 days": 7, LAST_4_WEEKS: 28, LAST_13_WEEKS: 91, LAST_52_WEEKS: YEAR_DAYS}


def list_periods(rated: Period) -> dict[str, Period]:
    """Return the latest weeks, each calendar year, and the whole of the `rated` days."""
    periods = {name: Period.from_last_day(rated.last_day, n) for name, n in _DAY_COUNTS.items()}
    for year in range(rated.last_day.year, rated.first_day.year - 1, -1):
        periods[str(year)] = Period(date(year, 1, 1), date(year, 12, 31))
    return {
        name: Period(max(period.first_day, rated.first_day), min(period.last_day, rated.last_day))
        for name, period in (periods | {"All ratings": rated}).items()
    }


def list_comparison_periods(period: Period, rated: Period) -> dict[str, Period]:
    """Return the periods to compare `period` with. One a year before is offered only if rated."""
    year_before = period.shift_days(-YEAR_DAYS)
    earlier = {PERIOD_BEFORE: period.shift_days(-period.day_count)}
    if year_before.last_day >= rated.first_day:
        earlier[YEAR_BEFORE] = year_before
    return earlier | list_periods(rated)
