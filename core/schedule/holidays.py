"""Holidays in the channel's country or region."""

from collections import Counter
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from daypart.core.errors import DaypartError
from daypart.core.schedule.channel import Channel

if TYPE_CHECKING:
    from holidays import HolidayBase

_DEFAULT_CATEGORIES = ("public", "government")
_FALLBACK_CATEGORY = "workday"
"""Holds the holidays of a year that has no days off, such as Ukraine's under martial law."""


def get_holidays(channel: Channel, first_day: date, last_day: date) -> dict[date, str]:
    """Return holiday names by date, from `first_day` to `last_day` inclusive.

    Without a region, a day counts if it is national or at least half of the regions keep it. A
    stored country, region or category that the calendar does not have contributes nothing.
    """
    country = channel.country.upper()
    if not country or country not in list_countries():
        return {}
    return {
        day: name
        for year in range(first_day.year, last_day.year + 1)
        for day, name in _load_year(country, channel.region, channel.holiday_categories, year)
        if first_day <= day <= last_day
    }


def list_day_labels(channel: Channel, day: date) -> list[str]:
    """Return the names of the holiday and of the user's periods on `day`."""
    periods = (p.name for p in channel.periods if p.first_day <= day <= p.last_day)
    return [*get_holidays(channel, day, day).values(), *dict.fromkeys(periods)]


@cache
def list_countries() -> frozenset[str]:
    # Slow to import, and a channel that names no country never needs it.
    from holidays.registry import EntityLoader

    return frozenset(EntityLoader.get_country_codes())


def list_regions(country: str) -> dict[str, str]:
    """Map each region code of `country` to its name."""
    calendar = _create_calendar(country)
    names = {code: name for name, code in reversed(calendar.subdivisions_aliases.items())}
    return {code: names.get(code, code) for code in calendar.subdivisions}


def list_categories(country: str) -> list[str]:
    return sorted(_create_calendar(country).supported_categories, key=lambda c: c != "public")


def list_default_categories(country: str) -> list[str]:
    return [name for name in list_categories(country) if name in _DEFAULT_CATEGORIES]


def parse_country(code: str) -> tuple[str, str]:
    """Split a code such as GB or GB-SCT into country and region, or raise `DaypartError`."""
    country, _, region = code.strip().upper().partition("-")
    if not code:
        return "", ""
    if country not in list_countries():
        raise DaypartError(
            f"There is no holiday calendar for the country “{country}”. "
            "Give an ISO 3166 code, such as BE, or with a region, such as GB-SCT."
        )
    regions = {name.upper(): name for name in list_regions(country)}
    if region and region not in regions:
        choices = ", ".join(regions.values()) or "none"
        raise DaypartError(f"{country} has no region “{region}”. Its regions are: {choices}.")
    return country, regions.get(region, "")


def parse_categories(country: str, text: str) -> tuple[str, ...]:
    """Split comma-separated holiday categories of `country`, or raise `DaypartError`."""
    names = tuple(filter(None, (name.strip() for name in text.lower().split(","))))
    if names and not country:
        raise DaypartError("Holiday categories need a country.")
    for name in names:
        if name not in (supported := list_categories(country)):
            raise DaypartError(
                f"{country} has no holiday category “{name}”. It has: {', '.join(supported)}."
            )
    return names


def _create_calendar(
    country: str, region: str = "", categories: tuple[str, ...] = (), year: int | None = None
) -> HolidayBase:
    from holidays import country_holidays

    return country_holidays(
        country, region or None, year, language="en_US", categories=categories or None
    )


@lru_cache(maxsize=64)
def _load_year(
    country: str, region: str, categories: tuple[str, ...], year: int
) -> tuple[tuple[date, str], ...]:
    supported, regions = list_categories(country), list_regions(country)
    chosen = tuple(name for name in categories or _DEFAULT_CATEGORIES if name in supported)
    names = dict(_create_calendar(country, region * (region in regions), chosen, year))
    if region not in regions:
        calendars = [dict(_create_calendar(country, code, chosen, year)) for code in regions]
        counts = Counter(day for calendar in calendars for day in calendar)
        for calendar in calendars:
            names = {d: n for d, n in calendar.items() if 2 * counts[d] >= len(regions)} | names
    if not (names or categories) and _FALLBACK_CATEGORY in supported:
        return _load_year(country, region, (_FALLBACK_CATEGORY,), year)
    return tuple(sorted(names.items()))
