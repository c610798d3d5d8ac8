"""Extraction of episode numbers and of premiere, repeat and finale markers from titles."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import IntArray
from daypart.core.importing.formats.cells import Cell, normalise_cell
from daypart.core.importing.parsers.episode_numbers import (
    CERTAIN_MARKERS,
    EPISODE_WORDS,
    PARENTHESISED_NUMBER,
    SYMBOL_MARKERS,
    WORD_MARKERS,
    EpisodeNumbers,
    extract_numbers,
)
from daypart.core.importing.parsers.numbers import parse_flag

TitleColumns = dict[str, NDArray[Any]]

AGE_RATING_SYSTEMS = (
    {0, 6, 9, 12, 14, 16, 18},
    {0, 7, 10, 12, 16, 18},
    {0, 7, 11, 15},
    {0, 12, 15, 18},
    {0, 7, 13, 16, 18},
)
"""The minimum ages of the common classification systems."""

_PREMIERE = (
    "premi[eè]re|(?:series|season) premiere|new|new series|new episode|first run|nieuw|neu|inédit"
    "|estreno|estreia|prima tv|1\\^ ?tv|premiär|premij?era|премьера|прем['’]єра|בכורה|首播|新|初|본"
)
_REPEAT = (
    "r|rpt|rep|repeat|re-?run|replay|encore|herh|herhaling|wh|wdh|wiederholung|redif+|rediffusion"
    "|repetición|replica|repris|reprise|repr[ií]za|powt|powtórka|повтор|שידור חוזר|重播|重|再|재"
)
_FINALE = (
    "finale|(?:series|season) finale|final episode|last episode|slot|完|完結篇?|終|大結局|大结局"
)
_AGE = r"\d\d?\+|pg(?:-?13)?|12a|tv-(?:y7?|g|pg|14|ma)|fsk ?\d\d?|[普護保輔限](?:\d\d|級)?"
_FOLLOWED_BY_WORD = rf" ?(?!(?:{EPISODE_WORDS}|s)\.? ?\d)[^\W\d_]"


def _compile_marker_pattern(
    bracketed_pattern: str, unbracketed_pattern: str = "(?!)"
) -> re.Pattern[str]:
    return re.compile(
        rf"[(\[（【] ?(?:{bracketed_pattern})\.? ?[)\]）】]|{unbracketed_pattern}", re.I
    )


_FLAG_MARKERS = {
    "premiere": _compile_marker_pattern(
        f"n|{_PREMIERE}", r"首播|^(?:new|premiere): | [-–] (?:(?:series |season )?premi[eè]re|new)$"
    ),
    "repeat": _compile_marker_pattern(
        _REPEAT, r"重播|(?<!\w)ש[.\"״]ח\.?(?!\w)| [-–] (?:repeat|rerun|rpt)$"
    ),
    "finale": _compile_marker_pattern(_FINALE, r"(?<=\d)完$| [-–] (?:series|season) finale$"),
}
_AGE_MARKER = _compile_marker_pattern(_AGE)
_CERTIFICATE = re.compile(f"u|g|r|al|{_AGE}")
_LETTER_IN_NAME = re.compile(rf"^\([rn]\)(?=[a-z])|(?<=.)\([rn]\)(?={_FOLLOWED_BY_WORD})", re.I)
"""A bracketed letter that is part of a name, as in `(R)evolution` and `Toys (R) Us`."""
_EPISODE_TITLE_PUNCTUATION = " .)）]】-–—:,;/|"
_TRAILING_PUNCTUATION = " -–—:,;/|(（[【"
_OPENING_BRACKET = re.compile(r"[(\[（【]")
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
_PREMIERE_WORD = re.compile(f"p|{_PREMIERE}")
_REPEAT_WORD = re.compile(_REPEAT)
_FINALE_WORD = re.compile(_FINALE)


class _TitleFlags(NamedTuple):
    title: str
    premiere: bool | None = None
    finale: bool | None = None


class _EpisodeMarker(NamedTuple):
    """Indices into the titles of one digit shape. The defaults stand for no marker."""

    pattern_index: int = -1
    series_end: int = 0
    start: int = 0
    end: int = 0
    episode_title_start: int = 0


def parse_title_markers(titles: Sequence[str], requested_fields: Collection[str]) -> TitleColumns:
    """Strip the markers from a file's `titles`, which have no line breaks.

    Return the columns title, episode_title, premiere, finale and those of `EpisodeNumbers`. Only
    the `requested_fields`, of episode, premiere and finale, are extracted.

    Text after an episode number is the episode title. A number that could be part of the title, as
    in `Star Wars: Episode 1 - The Phantom Menace`, is extracted only if the same title occurs with
    another number.
    """
    columns = {"title": np.array(titles, object), "episode_title": np.full(len(titles), "", object)}
    for name in ("premiere", "finale", *EpisodeNumbers._fields):
        columns[name] = np.full(len(titles), np.nan)
    shape_codes, shapes = _factorize_digit_shapes(titles)
    may_have_marker = np.array([_may_have_flag_marker(shape) for shape in shapes], bool)
    indices = np.flatnonzero(may_have_marker[shape_codes])
    flags = [_extract_flags(title, requested_fields) for title in columns["title"][indices]]
    for name in _TitleFlags._fields:
        columns[name][indices] = [getattr(title_flags, name) for title_flags in flags]
    if "episode" in requested_fields:
        if flags:
            shape_codes, shapes = _factorize_digit_shapes(columns["title"].tolist())
        _extract_episodes(columns, shape_codes, shapes)
    return columns


def is_certificate(cell: Cell) -> bool:
    return bool(_CERTIFICATE.fullmatch(normalise_cell(cell)))


def parse_status(role: str, cell: Cell) -> float:
    """Parse a premiere, repeat or finale cell, which holds a boolean or a marker word.

    Return 1, 0 or NaN.
    """
    word = normalise_cell(cell).strip("().")
    if role == "finale":
        return 1.0 if _FINALE_WORD.fullmatch(word) else parse_flag(cell)
    if _PREMIERE_WORD.fullmatch(word) or _REPEAT_WORD.fullmatch(word):
        return float(bool(_PREMIERE_WORD.fullmatch(word)) == (role == "premiere"))
    return parse_flag(cell)


def _extract_flags(title: str, requested_fields: Collection[str]) -> _TitleFlags:
    remainder = _AGE_MARKER.sub(" ", title) if "episode" in requested_fields else title
    flags = set()
    for flag, pattern in _FLAG_MARKERS.items():
        if flag.replace("repeat", "premiere") in requested_fields and pattern.search(remainder):
            stripped = pattern.sub(_replace_marker, remainder)
            if stripped != remainder:
                remainder = stripped
                flags.add(flag)
    if remainder == title or not (
        remainder := " ".join(remainder.split()).rstrip(_TRAILING_PUNCTUATION)
    ):
        return _TitleFlags(title)
    premiere = False if "repeat" in flags else True if "premiere" in flags else None
    return _TitleFlags(remainder, premiere, True if "finale" in flags else None)


def _replace_marker(match: re.Match[str]) -> str:
    return match[0] if _LETTER_IN_NAME.match(match.string, match.start()) else " "


def _extract_episodes(columns: TitleColumns, shape_codes: IntArray, shapes: list[str]) -> None:
    """Move the episode markers from the titles in `columns` into the other columns, in place."""
    titles = columns["title"]
    has_parenthesis = np.array(["(" in shape for shape in shapes], bool)[shape_codes]
    parenthesised_numbers = {
        int(match["episode"])
        for title in titles[has_parenthesis]
        for match in PARENTHESISED_NUMBER.finditer(title)
    }
    patterns = [*CERTAIN_MARKERS, *WORD_MARKERS, *SYMBOL_MARKERS]
    if not any(parenthesised_numbers <= system for system in AGE_RATING_SYSTEMS):
        patterns.append(PARENTHESISED_NUMBER)
    splits = _split_episodes(titles, shape_codes, shapes, patterns)

    def uses_pattern(*selected: re.Pattern[str]) -> pd.Series[bool]:
        return splits["pattern_index"].isin([i for i, p in enumerate(patterns) if p in selected])

    series_codes = pd.factorize(splits["title"])[0]
    has_other_numbers = splits["numbers_code"].groupby(series_codes).transform("nunique") > 1
    # A symbol marks episodes only in a file that uses it to count the episodes of some series.
    counting_patterns = splits["pattern_index"][has_other_numbers].unique()
    is_trusted = uses_pattern(
        *WORD_MARKERS, PARENTHESISED_NUMBER, *(patterns[index] for index in counting_patterns)
    )
    is_episode = (
        has_other_numbers
        | uses_pattern(*CERTAIN_MARKERS)
        | (uses_pattern(*WORD_MARKERS) & splits["season"].notna())
        | (is_trusted & (splits["episode_title"] == ""))
        | (columns["finale"][splits.index] == 1)
    )
    episodes = splits[is_episode]
    for name in ("title", "episode_title", *EpisodeNumbers._fields):
        columns[name][episodes.index] = episodes[name]


def _split_episodes(
    titles: NDArray[Any], shape_codes: IntArray, shapes: list[str], patterns: list[re.Pattern[str]]
) -> pd.DataFrame:
    """Return the parts of the `titles` that have an episode marker, by index in `titles`.

    Titles of one digit shape share the search. Equal numbers have an equal `numbers_code`.
    """
    markers = pd.DataFrame(
        [_find_episode_marker(patterns, shape) for shape in shapes], None, _EpisodeMarker._fields
    )
    markers = markers.take(shape_codes).reset_index(drop=True)
    markers = markers[markers["pattern_index"] >= 0]
    marked_titles = titles[markers.index].tolist()

    def slice_titles(starts: Iterable[int], ends: Iterable[int | None]) -> NDArray[Any]:
        parts = [title[a:b] for title, a, b in zip(marked_titles, starts, ends, strict=False)]
        return np.array(parts, object)

    # One title of each shape and marker text is parsed.
    text_codes = pd.factorize(slice_titles(markers["start"].tolist(), markers["end"].tolist()))[0]
    marker_codes = pd.factorize(text_codes * len(shapes) + shape_codes[markers.index])[0]
    samples = markers.take(np.unique(marker_codes, return_index=True)[1])
    matches = (
        patterns[pattern_index].match(titles[index], start)
        for index, pattern_index, start in samples[["pattern_index", "start"]].itertuples()
    )
    fields = list(EpisodeNumbers._fields)
    numbers = pd.DataFrame(map(extract_numbers, filter(None, matches)), None, fields, float)
    numbers["numbers_code"] = numbers.groupby(fields, dropna=False).ngroup()
    return (
        numbers.take(marker_codes)
        .set_axis(markers.index)
        .assign(
            pattern_index=markers["pattern_index"],
            title=slice_titles(repeat(0), markers["series_end"].tolist()),
            episode_title=slice_titles(markers["episode_title_start"].tolist(), repeat(None)),
        )
    )


def _find_episode_marker(patterns: list[re.Pattern[str]], title: str) -> _EpisodeMarker:
    """Locate the first of `patterns` that matches after a series name."""
    for index, pattern in enumerate(patterns) if any(map(str.isdecimal, title)) else ():
        # A season at the very start is the name, as in `Series 7 Ep. 3`.
        match = pattern.search(title, 1)
        if match and (series := title[: match.start()].rstrip(_TRAILING_PUNCTUATION)):
            episode_title = title[match.end() :].lstrip(_EPISODE_TITLE_PUNCTUATION)
            return _EpisodeMarker(
                index, len(series), *match.span(), len(title) - len(episode_title)
            )
    return _EpisodeMarker()


def _factorize_digit_shapes(titles: Sequence[str]) -> tuple[IntArray, list[str]]:
    """Return a code per title, and the distinct shapes: titles with each ASCII digit as 0.

    The episodes of a series share a few shapes.
    """
    lines = "\n".join(titles).translate(_DIGITS_TO_ZERO).split("\n") if titles else []
    codes, shapes = pd.factorize(np.array(lines, object))
    return codes, shapes.tolist()


def _may_have_flag_marker(digit_shape: str) -> bool:
    """Only bracketed markers depend on the values of digits, so any bracket counts."""
    patterns = (_OPENING_BRACKET, *_FLAG_MARKERS.values())
    return any(pattern.search(digit_shape) for pattern in patterns)
