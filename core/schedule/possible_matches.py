"""Likely matches between title names, which need the user's confirmation."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.title_spelling import (
    are_similar_lengths,
    compute_title_key,
    has_ellipsis,
    is_number,
    split_qualifier,
    split_subtitles,
    split_words,
)

MatchReason = Literal["spelling", "same name", "truncated", "episode", "similar"]
PossibleMatches = Mapping[str, Mapping[str, MatchReason]]

_MIN_PREFIX_LENGTH = 12
_MAX_COMPLETIONS = 5
_MIN_WORD_LENGTH = 3
_MIN_SUBSTITUTED_WORD_LENGTH = 5
_MIN_WORD_SIMILARITY = 0.8
_MAX_SLOT_RATIO = 2.8
"""A slot can hold two episodes with their breaks, or half of a film."""
_FILM_GENRE = re.compile(r"film|movie|cinema|фільм|фильм|電影|电影", re.IGNORECASE)
_STOP_WORDS = frozenset(
    {"the", "a", "an", "and", "der", "die", "das", "und", "de", "het", "en"}
    | {"le", "la", "les", "et", "el", "los", "y", "il"}
)
_RECENT_MATCHES = deque[tuple[Catalogue, PossibleMatches]](maxlen=4)
"""Results by catalogue identity, since the rule checker asks once per airing."""


class _NameKeys(NamedTuple):
    """The forms of a name, without its qualifier, under which it is indexed and looked up."""

    key: str
    content_words: tuple[str, ...]
    subtitle_keys: tuple[tuple[str, str], ...]
    """The keys of the series and of the subtitle, for each way to split the name."""
    word_contexts: tuple[tuple[tuple[str, ...], str], ...]


@lru_cache(1 << 15)
def _compute_name_keys(name: str) -> _NameKeys:
    """Cached, since licensing one title looks up every aired title in a new index."""
    base_name = split_qualifier(name)[0]
    return _NameKeys(
        compute_title_key(base_name),
        _sort_content_words(base_name),
        tuple(
            (compute_title_key(series_name), compute_title_key(subtitle))
            for series_name, subtitle in split_subtitles(base_name)
        ),
        tuple(_list_word_contexts(base_name)),
    )


class SimilarNameIndex:
    """Finds the indexed names that resemble a name, without comparing every pair."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names_by_key = defaultdict[str, list[str]](list)
        self._names_by_series = defaultdict[str, list[str]](list)
        self._names_by_word_set = defaultdict[tuple[str, ...], list[str]](list)
        self._words_by_context = defaultdict[tuple[str, ...], list[tuple[str, str]]](list)
        self._results: dict[str, dict[str, MatchReason]] = {}
        for name in names:
            keys = _compute_name_keys(name)
            self._names_by_key[keys.key].append(name)
            self._names_by_word_set[keys.content_words].append(name)
            for series_key, _ in keys.subtitle_keys:
                self._names_by_series[series_key].append(name)
            for context, word in keys.word_contexts:
                self._words_by_context[context].append((word, name))
        self._sorted_keys = sorted(self._names_by_key)

    def find_similar_names(self, name: str) -> Mapping[str, MatchReason]:
        """Return the other names that resemble `name`, each with its strongest reason."""
        if name not in self._results:
            matches: dict[str, MatchReason] = {}
            for other_names, reason in self._list_candidates(name):
                if other_names:
                    matches = dict.fromkeys(other_names, reason) | matches
            matches.pop(name, None)
            self._results[name] = matches
        return self._results[name]

    def _list_candidates(self, name: str) -> Iterator[tuple[Sequence[str], MatchReason]]:
        key, content_words, subtitle_keys, word_contexts = _compute_name_keys(name)
        names_by_key = self._names_by_key
        yield names_by_key.get(key, ()), "same name"
        for part_keys in subtitle_keys:
            for part_key in part_keys:
                yield names_by_key.get(part_key, ()), "episode"
        yield self._names_by_series.get(key, ()), "episode"
        if len(key) >= _MIN_PREFIX_LENGTH or has_ellipsis(name):
            start = bisect_left(self._sorted_keys, key)
            following_keys = self._sorted_keys[start : start + _MAX_COMPLETIONS]
            for other_key in takewhile(lambda other: other.startswith(key), following_keys):
                if not is_number(other_key[len(key) :]):
                    yield names_by_key[other_key], "truncated"
        for length in range(_MIN_PREFIX_LENGTH, len(key)):
            if key[:length] in names_by_key and not is_number(key[length:]):
                yield names_by_key[key[:length]], "truncated"
        yield self._names_by_word_set.get(content_words, ()), "similar"
        for context, word in word_contexts:
            if candidates := self._words_by_context.get(context):
                yield (
                    [other for other_word, other in candidates if _is_typo(word, other_word)],
                    "similar",
                )


def get_possible_matches(catalogue: Catalogue) -> PossibleMatches:
    """Return the unconfirmed matches between aired titles and licensed rows, in both directions."""
    for cached_catalogue, matches in tuple(_RECENT_MATCHES):
        if cached_catalogue is catalogue:
            return matches
    matches = _find_possible_matches(catalogue)
    _RECENT_MATCHES.append((catalogue, matches))
    return matches


def can_be_same_programme(first: Title, second: Title) -> bool:
    """Return False if the user's answer, years, kinds or lengths distinguish two titles."""
    first_year, second_year = (get_year(title) for title in (first, second))
    qualifiers = {split_qualifier(title.name)[1] for title in (first, second)}
    return (
        compute_title_key(second.name) not in first.distinct_from
        and compute_title_key(first.name) not in second.distinct_from
        and not (first_year and second_year and abs(first_year - second_year) > 1)
        and ("series" not in qualifiers or len(qualifiers) == 1)
        and {get_kind(first), get_kind(second)} != {"film", "series"}
        and are_similar_lengths(first.minutes, second.minutes, _MAX_SLOT_RATIO)
    )


def get_kind(title: Title) -> str:
    """Return `series`, `film`, or "" if the row does not say."""
    if title.is_numbered or title.continuing or has_season(title):
        return "series"
    return "film" if title.episodes == 1 or is_film_genre(title.genre) else ""


def is_film_genre(genre: str) -> bool:
    return bool(_FILM_GENRE.search(genre))


def has_season(title: Title) -> bool:
    return any(licence.season is not None for licence in title.licences)


def get_year(title: Title) -> int | None:
    """Return the year in the title's name, or else its `year` field."""
    qualifier = split_qualifier(title.name)[1]
    return int(qualifier) if qualifier.isdigit() else title.year


def _find_possible_matches(catalogue: Catalogue) -> PossibleMatches:
    licensed_names = tuple(name for name, title in catalogue.items() if title.source == "catalogue")
    if not licensed_names:
        return {}
    index = _build_index(licensed_names)
    matches = defaultdict[str, dict[str, MatchReason]](dict)
    for name, title in catalogue.items():
        if title.source == "history":
            for row_name, reason in index.find_similar_names(name).items():
                if can_be_same_programme(title, catalogue[row_name]):
                    matches[name][row_name] = matches[row_name][name] = reason
    return dict(matches)


@lru_cache(2)
def _build_index(names: tuple[str, ...]) -> SimilarNameIndex:
    return SimilarNameIndex(names)


def _sort_content_words(name: str) -> tuple[str, ...]:
    words = split_words(name)
    # A last `A` is an index, as in `Serie A`, unless it follows a comma.
    is_index = words[-1:] == ("a",) and "," not in name
    stop_words = _STOP_WORDS - {"a"} if is_index else _STOP_WORDS
    return tuple(sorted(word for word in words if word not in stop_words)) or (name,)


def _list_word_contexts(name: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each word with its context: the name with that word reduced to its initial."""
    words = split_words(name)
    for index, word in enumerate(words):
        if word.isalpha() and not is_number(word):
            yield (*words[:index], word[0] + "*", *words[index + 1 :]), word


def _is_typo(first: str, second: str) -> bool:
    if abs(len(first) - len(second)) > 2 or max(len(first), len(second)) < _MIN_WORD_LENGTH:
        return False
    if sorted(first) == sorted(second):
        return True
    if len(first) == len(second) < _MIN_SUBSTITUTED_WORD_LENGTH:
        return False
    if len({*first} ^ {*second}) > 2:
        return False
    return SequenceMatcher(None, first, second).ratio() >= _MIN_WORD_SIMILARITY
