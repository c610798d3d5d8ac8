"""Age certificates in their national spellings, and the watershed that applies to each."""

import re
from collections.abc import Sequence
from functools import lru_cache

from daypart.core.schedule.rules import CertificateWatershed, TimeWindow
from daypart.core.text import normalise_text

_AGE_NUMBER = re.compile(r"(?<!\d)(?:1\d|2[01]|0?\d)(?!\d)")
_NAMED_CERTIFICATES = {
    0: "u g pg tv-g tv-y tv-pg al tp all tous-publics 普遍級 普",
    15: "ma av",
    16: "knt",
    17: "r tv-ma tvma restricted mature",
    18: "x xxx ao adult adults iii keine-jugendfreigabe 限制級 限制级 限 청불 청소년-관람불가",
}
"""Certificates that contain no number, by minimum age. A hyphen stands for any separator."""
_AGES_BY_NAME = {
    f" {normalise_text(name).replace('-', ' ')} ": age
    for age, names in _NAMED_CERTIFICATES.items()
    for name in names.split()
}


@lru_cache(maxsize=1024)
def parse_minimum_age(certificate: str) -> int | None:
    """Return the age in a certificate such as `18`, `-16`, `FSK 16` or `TV-MA`, or None.

    Of several, as in `UK:15 / US:R`, the highest age is returned.
    """
    ages: list[int] = []
    for part in re.split(r"[/,;|]", normalise_text(certificate)):
        words = f" {' '.join(re.findall(r'\w+', part))} "
        ages += [int(number) for number in _AGE_NUMBER.findall(part)] or [
            age for name, age in _AGES_BY_NAME.items() if name in words
        ]
    return max(ages, default=None)


def find_certificate_hours(
    certificate: str, watersheds: Sequence[CertificateWatershed]
) -> TimeWindow | None:
    """Return the hours to which `certificate` is restricted, or None if it is unrestricted.

    A watershed with the same spelling applies, or else the one with the highest age up to that of
    `certificate`.
    """
    if not certificate:
        return None
    age, hours_by_age = parse_minimum_age(certificate), dict[int, TimeWindow]()
    for watershed in watersheds:
        if normalise_text(watershed.certificate) == normalise_text(certificate):
            return watershed.hours
        watershed_age = parse_minimum_age(watershed.certificate)
        if age is not None and watershed_age is not None and watershed_age <= age:
            hours_by_age.setdefault(watershed_age, watershed.hours)
    return hours_by_age[max(hours_by_age)] if hours_by_age else None
