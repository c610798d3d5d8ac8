"""Normalisation and parsing of title names, for comparing two spellings."""

import re
import unicodedata
from functools import lru_cache

_MAX_CACHED_NAMES = 2**17
MAX_LENGTH_RATIO = 1.6
"""A slot with its breaks is at most this much longer than its programme."""
_ASCII_WORD = re.compile(r"[a-z0-9]+[+#]*")
_APOSTROPHES = re.compile("['’`´ʼ]")
# Only these scripts have optional marks. In kana, Thai or Devanagari, a mark changes the letter.
_OPTIONAL_MARKS = re.compile(
    "(?<=[a-z\u03b1-\u03c9])[\u0300-\u036f]+|(?<=\u0435)\u0308"
    "|[\u0591-\u05bd\u05bf-\u05c7\u064b-\u0655\ufe0f]"
)
_LATIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "æ": "ae", "œ": "oe"}
)
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_SUBTITLE_SEPARATOR = re.compile(r"\s*(?::\s|：|:(?=[^\W\d_])|\s[-–—|/]\s|\s[-–](?=[^\W\d_]))\s*")
_QUOTED_SUBTITLE = re.compile(r"(.+?)\s*[\"“„«「](.+)[\"”“»」]")
_QUALIFIER = re.compile(r"(.+?)\s*\(((?:19|20)\d\d|film|series|\d+ min)\)", re.IGNORECASE)
_NUMBER = re.compile(r"\d+|[ivx]+")


@lru_cache(_MAX_CACHED_NAMES)
def split_words(name: str) -> tuple[str, ...]:
    """Return the words of `name` without case, optional accents or punctuation."""
    text = _APOSTROPHES.sub("", name).casefold()
    if not text.isascii():
        text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = unicodedata.normalize("NFC", text).translate(_LATIN_LETTERS)
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text))
    characters = (c if c in "+#" or unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return tuple(word for word in "".join(characters).split() if word.strip("+#"))


@lru_cache(_MAX_CACHED_NAMES)
def compute_title_key(name: str) -> str:
    """Return a key shared by spellings that differ only in case, accents, spacing or punctuation.

    Adjacent numbers stay separate, so that `1.5` differs from `15`.
    """
    key = ""
    for word in split_words(name):
        key += "." + word if key[-1:].isdigit() and word[0].isdigit() else word
    return key or name


def compute_digraph_key(name: str) -> str:
    """Return the key of `name` with umlauts written as digraphs, as in `Muenchen`."""
    return compute_title_key(unicodedata.normalize("NFC", name).lower().translate(_DIGRAPHS))


def split_subtitles(name: str) -> list[tuple[str, str]]:
    """Return each reading of `name` as (series name, subtitle), shortest series name first."""
    splits = [(name[: m.start()], name[m.end() :]) for m in _SUBTITLE_SEPARATOR.finditer(name)]
    if not splits and (match := _QUOTED_SUBTITLE.fullmatch(name)):
        splits = [(match[1], match[2])]
    return [(series_name, subtitle) for series_name, subtitle in splits if series_name and subtitle]


def split_qualifier(name: str) -> tuple[str, str]:
    """Split `Fargo (1996)` into its base name and its year, kind or length; "" if it has none."""
    match = _QUALIFIER.fullmatch(name) if name.endswith(")") else None
    return (match[1], match[2].lower()) if match else (name, "")


def is_number(word: str) -> bool:
    """Return whether the normalised `word` is an Arabic or Roman numeral."""
    return bool(_NUMBER.fullmatch(word))


def has_ellipsis(name: str) -> bool:
    return name.endswith(("…", ".."))


def are_similar_lengths(first: float, second: float, ratio: float = MAX_LENGTH_RATIO) -> bool:
    """Return whether two durations are within `ratio`. An unknown one (0 or NaN) matches any."""
    return not (first > second * ratio > 0 or second > first * ratio > 0)
