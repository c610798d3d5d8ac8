"""Text formatting and normalisation shared by all packages."""

import unicodedata
from datetime import date

format_integer = "{:,.0f}".format
format_percent = "{:.0%}".format
format_multiplier = "×{:.1f}".format


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def normalise_text(text: str) -> str:
    """Remove case, accents and vowel points, so that `amelie` matches `Amélie`."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", "".join(c for c in letters if not unicodedata.combining(c)))


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[: max_length - 1].rstrip()}…"
