"""Month and weekday names in the supported languages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from babel import Locale, localedata

from daypart.core.importing.parsers.header_synonyms import normalise_header

LANGUAGES = (
    "en nl fr de es it pt ca sv da nb fi pl cs sk hr sr_Latn sr sl hu ro bg ru uk el lt lv et tr he"
    " ar zh zh_Hant ja ko id th"
)
_ENGLISH_EXTRAS = {"sept": 9}, {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
WORD_PATTERN = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class CalendarNames:
    months: dict[str, int]
    weekdays: dict[str, int]


def resolve_calendar_names(words: Iterable[str]) -> CalendarNames:
    """Map normalised `words` to month and weekday numbers, in the language that matches most of
    them. English wins a tie.

    `mar` is March beside `jan` and Tuesday beside `lun`. A month name that remains ambiguous, such
    as `listopada` (Polish or Croatian), is omitted.
    """
    distinct_words, english = set(words), _load_language_names("en")
    if all(word in english.months or word in english.weekdays for word in distinct_words):
        return english
    months, weekdays = _build_name_index()
    match_counts: Counter[str] = Counter()
    for word in distinct_words:
        match_counts.update({*months.get(word, ()), *weekdays.get(word, ())})

    def select_best_numbers(numbers_by_language: dict[str, int]) -> list[int]:
        max_count = max(match_counts[language] for language in numbers_by_language)
        if "en" in numbers_by_language and match_counts["en"] == max_count:
            return [numbers_by_language["en"]]
        return [
            number
            for language, number in numbers_by_language.items()
            if match_counts[language] == max_count
        ]

    month_candidates = {
        word: set(select_best_numbers(months[word])) for word in distinct_words & months.keys()
    }
    return CalendarNames(
        {
            word: candidates.pop()
            for word, candidates in month_candidates.items()
            if len(candidates) == 1
        },
        {word: select_best_numbers(weekdays[word])[0] for word in distinct_words & weekdays.keys()},
    )


@cache
def _build_name_index() -> tuple[dict[str, dict[str, int]], dict[str, dict[str, int]]]:
    months: defaultdict[str, dict[str, int]] = defaultdict(dict)
    weekdays: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for language in LANGUAGES.split():
        for word, month in _load_language_names(language).months.items():
            months[word][language] = month
        for word, weekday in _load_language_names(language).weekdays.items():
            weekdays[word][language] = weekday
        # Babel would keep over a megabyte of locale data per language.
        localedata.clear_caches()
    return dict(months), dict(weekdays)


@cache
def _load_language_names(language: str) -> CalendarNames:
    locale = Locale.parse(language)
    widths = ["wide", "abbreviated"]
    # Single-character weekday names are accepted only in Chinese, Japanese and Korean.
    short = ["short", "narrow"] if language[:2] in ("zh", "ja", "ko") else ["short"]
    months, weekdays = (
        _index_unique_words(
            (name, number)
            for context in ("format", "stand-alone")
            for width in name_widths
            for number, name in table[context][width].items()
        )
        for table, name_widths in ((locale.months, widths), (locale.days, widths + short))
    )
    if language == "en":
        return CalendarNames(months | _ENGLISH_EXTRAS[0], weekdays | _ENGLISH_EXTRAS[1])
    # Files truncate names to three letters even if the locale has no such abbreviation.
    truncated_months, truncated_weekdays = (
        _index_unique_words((word[:3], number) for word, number in names.items() if word.isascii())
        for names in (months, weekdays)
    )
    return CalendarNames(truncated_months | months, truncated_weekdays | weekdays)


def _index_unique_words(names: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Map each word that occurs in only one name to its number: `segunda`, but not `feira`."""
    numbers_by_word: defaultdict[str, set[int]] = defaultdict(set)
    for name, number in names:
        for word in WORD_PATTERN.findall(normalise_header(name)):
            numbers_by_word[word].add(number)
    return {word: numbers.pop() for word, numbers in numbers_by_word.items() if len(numbers) == 1}
