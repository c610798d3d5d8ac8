"""Automatic joins of spellings. The result depends on the set of inputs, never on their order."""

import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from statistics import median

from daypart.core.history.identity.catalogue_names import choose_spelling
from daypart.core.history.identity.spelling_usage import SpellingUsage
from daypart.core.history.identity.title_joins import TitleJoins, sort_by_length
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.possible_matches import MatchReason, get_kind, get_year
from daypart.core.schedule.title_spelling import (
    MAX_LENGTH_RATIO,
    are_similar_lengths,
    compute_digraph_key,
    compute_title_key,
    has_ellipsis,
    is_number,
    split_qualifier,
    split_subtitles,
    split_words,
)

_MIN_TRUNCATED_LENGTH = 20
"""Minimum length of a name that counts as truncated only because it ends within a word."""
_MIN_TRUNCATED_KEY_LENGTH = 8
_MAX_PART_RATIO = 2.3
"""A film that is split around the news has parts of half its length."""
_MAX_EPISODE_DAYS = 6
"""A subtitle that airs on more days than this names a programme, not an episode."""
_MAX_EPISODE_LENGTH_RATIO = 1.3
_MIN_USUAL_LENGTH_SHARE = 0.7
_MIN_EPISODES_IN_SLOT = 3
_FEATURE_MINUTES = 70
_MIN_FEATURES_IN_SLOT = 5
"""Fewer feature-length subtitles on one weekday can be the films of a franchise."""
_MIN_SERIES_DAYS = 3
_UNUSED = SpellingUsage()


def match_titles(
    usages: Mapping[str, SpellingUsage],
    other_spellings: Iterable[str],
    stated_titles: Catalogue,
    user_aliases: Mapping[str, str],
    separated: Collection[str],
) -> tuple[dict[str, str], TitleJoins]:
    """Return the automatic aliases, and their details.

    `usages` are the aired spellings. `other_spellings` are matched too, but are no evidence.
    `stated_titles` are the catalogue's own rows, which keep their names. `user_aliases` override
    every rule, and the spellings in `separated` are never joined.
    """
    spellings = sorted({*usages, *other_spellings, *stated_titles} - {"", *separated})
    matcher = _TitleMatcher(spellings, usages, stated_titles, user_aliases)
    matcher.join_truncated_names()
    matcher.join_episodes()
    matcher.join_truncated_names()
    aliases, joins = {}, TitleJoins(separated=tuple(separated))
    for spelling in spellings:
        name, reason, episode_title = matcher.resolve_spelling(spelling)
        if lengths := matcher.find_homonyms(spelling, name):
            if len(lengths) > 1:
                minutes = usages.get(spelling, _UNUSED).minutes
                joins.homonyms[spelling] = sort_by_length(lengths.items(), minutes)
                continue
            (name,), reason = lengths, "same name"
        if name != spelling and spelling not in user_aliases and spelling not in stated_titles:
            aliases[spelling], joins.reasons[spelling] = name, reason
            if episode_title:
                joins.episode_titles[spelling] = episode_title
    for spelling, name in user_aliases.items():
        for series_name, subtitle in split_subtitles(spelling):
            if compute_title_key(series_name) == compute_title_key(name):
                joins.episode_titles[spelling] = subtitle
    return aliases, joins


class _TitleMatcher:
    """Groups spellings by key, and links each group's key to the key of the group that it joins."""

    def __init__(
        self,
        spellings: list[str],
        usages: Mapping[str, SpellingUsage],
        stated_titles: Catalogue,
        user_aliases: Mapping[str, str],
    ) -> None:
        self._stated = {compute_title_key(name): t for name, t in sorted(stated_titles.items())}
        self._stated_by_base_key = defaultdict(list)
        for title in self._stated.values():
            self._stated_by_base_key[compute_title_key(split_qualifier(title.name)[0])].append(
                title
            )
        self._user_names = {compute_title_key(name): name for name in user_aliases.values()}
        self._user_names |= {compute_title_key(a): b for a, b in sorted(user_aliases.items())}
        self._user_aliases = user_aliases
        groups = defaultdict(list)
        for spelling in spellings:
            groups[compute_title_key(spelling)].append(spelling)
        counts = {name: usage.airing_count for name, usage in usages.items()}
        self._names, self._usages, self._aired_spellings = {}, {}, {}
        for key, group in groups.items():
            aired = [name for name in group if name in usages]
            self._aired_spellings[key] = aired
            self._names[key] = (
                group[0] if len(group) == 1 else choose_spelling(aired or group, counts)
            )
            self._usages[key] = _combine_usages([usages[name] for name in aired])
        self._names |= {key: title.name for key, title in self._stated.items()}
        self._fixed_keys = {*self._stated, *self._user_names}
        self._links: dict[str, tuple[str, MatchReason]] = {}
        self._episode_titles: dict[str, str] = {}
        self._join_digraph_spellings()

    def resolve_spelling(self, spelling: str) -> tuple[str, MatchReason, str]:
        """Return the title of `spelling`, the reason, and its episode title or ""."""
        key = compute_title_key(spelling)
        reason: MatchReason = self._links[key][1] if key in self._links else "spelling"
        episode_title = ""
        while key in self._links:
            if key in self._episode_titles:
                episode_title, reason = episode_title or self._episode_titles[key], "episode"
            key = self._links[key][0]
        return self._user_names.get(key) or self._names[key], reason, episode_title

    def find_homonyms(self, spelling: str, name: str) -> dict[str, float]:
        """Return the programmes that `spelling` can name, with their minutes.

        The result is empty if it can name only its title `name`, or if the user must choose.
        """
        key = compute_title_key(spelling)
        usage = self._usages[key]
        if not usage.airing_count or self._user_names.get(key, spelling) != spelling:
            return {}
        lengths = self._match_same_name_rows(spelling, usage)
        if len(lengths) <= 1 and _is_much_longer_film(usage.film_minutes, usage.minutes):
            name = next(iter(lengths), name)
            return {name: usage.minutes, self._qualify_name(name, "film"): usage.film_minutes}
        return lengths

    def _match_same_name_rows(self, spelling: str, usage: SpellingUsage) -> dict[str, float]:
        base_name, qualifier = split_qualifier(spelling)
        rows = self._stated_by_base_key.get(compute_title_key(base_name), [])
        if qualifier:
            rows = [row for row in rows if str(get_year(row)) == qualifier]
            return {rows[0].name: rows[0].minutes} if len(rows) == 1 else {}
        if not rows:
            return {}
        lengths: dict[str, float] = {row.name: row.minutes for row in rows}
        is_regular = usage.is_recurring and usage.day_count >= _MIN_SERIES_DAYS
        if is_regular and all(
            get_kind(row) != "series" and _is_much_longer_film(row.minutes, usage.minutes)
            for row in rows
        ):
            return lengths | {self._qualify_name(rows[0].name, "series"): usage.minutes}
        is_ambiguous = any(
            are_similar_lengths(first.minutes, second.minutes, _MAX_EPISODE_LENGTH_RATIO)
            for first, second in combinations(rows, 2)
        )
        fits_a_row = any(are_similar_lengths(row.minutes, usage.minutes) for row in rows)
        is_exact = compute_title_key(spelling) in self._stated
        return lengths if fits_a_row and not is_ambiguous and not is_exact else {}

    def _qualify_name(self, name: str, kind: str) -> str:
        qualified_name = f"{split_qualifier(name)[0]} ({kind})"
        return self._user_aliases.get(qualified_name, qualified_name)

    def join_truncated_names(self) -> None:
        """Link each truncated name to its completions, if they are all one title."""
        keys = sorted(k for k in self._names if k in self._stated or self._is_aired(k))
        for key in sorted(self._names, key=len, reverse=True):
            name, usage = self._names[key], self._usages.get(key, _UNUSED)
            is_marked = usage.fills_column or has_ellipsis(name)
            if not self._is_free(key) or len(key) < _MIN_TRUNCATED_KEY_LENGTH:
                continue
            if not is_marked and len(name) < _MIN_TRUNCATED_LENGTH:
                continue
            completions = keys[
                bisect_right(keys, key) : bisect_right(keys, key + chr(sys.maxunicode))
            ]
            if len({self._find_root(other) for other in completions}) != 1:
                continue
            if self._find_root(completions[0]) != key and all(
                self._is_truncation(key, other, is_marked=is_marked) for other in completions
            ):
                self._links[key] = max(completions, key=len), "truncated"

    def join_episodes(self) -> None:
        """Link each `Series: Episode` to its series."""
        subtitles_by_series = defaultdict[str, dict[str, str]](dict)
        series_names = defaultdict[str, Counter[str]](Counter)
        for key in filter(self._is_free, self._names):
            usage = self._usages[key]
            if usage.is_recurring or usage.day_count > _MAX_EPISODE_DAYS:
                continue
            spellings = [self._names[key], *self._aired_spellings[key]]
            splits = next(filter(None, map(split_subtitles, spellings)), [])
            # In `Strand: Film`, the rights are the film's.
            if any(compute_title_key(subtitle) in self._stated for _, subtitle in splits):
                continue
            for series_name, subtitle in splits:
                subtitles_by_series[compute_title_key(series_name)][key] = subtitle
                series_names[compute_title_key(series_name)][series_name] += self._is_aired(key)
        # Longest first, so that `A: B - C` joins the series `A: B` if there is one.
        for series_key in sorted(subtitles_by_series, key=lambda key: (-len(key), key)):
            subtitles = subtitles_by_series[series_key]
            candidates = [key for key in subtitles if self._is_free(key)]
            for key in self._select_episodes(series_key, candidates):
                if series_key not in self._names or not (
                    series_key in self._stated or self._is_aired(series_key)
                ):
                    counts = series_names[series_key]
                    self._names[series_key] = choose_spelling(+counts or counts, counts)
                self._fixed_keys.add(series_key)
                self._links[key] = series_key, "episode"
                self._episode_titles[key] = subtitles[key]

    def _select_episodes(self, series_key: str, candidates: list[str]) -> list[str]:
        root_key = self._find_root(series_key)
        if root_key in candidates:
            return []
        if row := self._stated.get(compute_title_key(self._user_names.get(root_key, root_key))):
            if get_kind(row) == "film":
                return []
            if get_kind(row) == "series":
                return self._select_by_length(candidates, row.minutes, MAX_LENGTH_RATIO)
        usages = [self._usages[key] for key in candidates if self._is_aired(key)]
        if len(usages) < _MIN_EPISODES_IN_SLOT:
            return []
        minutes = median(usage.minutes for usage in usages)
        episodes = self._select_by_length(candidates, minutes, _MAX_EPISODE_LENGTH_RATIO)
        aired = [self._usages[key] for key in episodes if self._is_aired(key)]
        is_feature = minutes >= _FEATURE_MINUTES
        slots = Counter(usage.slot if is_feature else usage.slot[::2] for usage in aired)
        is_series = (
            len(aired) >= _MIN_USUAL_LENGTH_SHARE * len(usages)
            and max(slots.values(), default=0)
            >= (_MIN_FEATURES_IN_SLOT if is_feature else _MIN_EPISODES_IN_SLOT)
            and are_similar_lengths(minutes, self._get_minutes(root_key))
        )
        return episodes if is_series else []

    def _select_by_length(self, keys: list[str], minutes: float, ratio: float) -> list[str]:
        return [k for k in keys if are_similar_lengths(self._get_minutes(k), minutes, ratio)]

    def _join_digraph_spellings(self) -> None:
        for key, name in self._names.items():
            digraph_key = key if name.isascii() else compute_digraph_key(name)
            if digraph_key != key and digraph_key in self._names:
                source, target = (
                    (digraph_key, key) if self._is_free(digraph_key) else (key, digraph_key)
                )
                if self._is_free(source) and self._find_root(target) != source:
                    self._links[source] = target, "spelling"

    def _is_truncation(self, key: str, full_key: str, *, is_marked: bool) -> bool:
        if not are_similar_lengths(
            self._get_minutes(key), self._get_minutes(full_key), _MAX_PART_RATIO
        ):
            return False
        # Find the word of the full name in which the cut falls, or the word after the cut.
        length = len(key.replace(".", ""))
        for word in split_words(self._names[full_key]):
            if length < len(word):
                return not is_number(word) and (length > 0 or is_marked)
            length -= len(word)
        return False

    def _get_minutes(self, key: str) -> float:
        row = self._stated.get(key)
        return row.minutes if row else self._usages.get(key, _UNUSED).minutes

    def _is_aired(self, key: str) -> bool:
        return bool(self._aired_spellings.get(key))

    def _is_free(self, key: str) -> bool:
        return key not in self._fixed_keys and key not in self._links

    def _find_root(self, key: str) -> str:
        while key in self._links:
            key = self._links[key][0]
        return key


def _is_much_longer_film(film_minutes: float, slot_minutes: float) -> bool:
    return film_minutes >= max(_FEATURE_MINUTES, slot_minutes * MAX_LENGTH_RATIO)


def _combine_usages(usages: list[SpellingUsage]) -> SpellingUsage:
    """Return the usage of the most frequent spelling, with the counts and flags of all."""
    if len(usages) <= 1:
        return usages[0] if usages else _UNUSED
    return replace(
        max(usages, key=lambda usage: usage.airing_count),
        airing_count=sum(usage.airing_count for usage in usages),
        day_count=sum(usage.day_count for usage in usages),
        is_recurring=any(usage.is_recurring for usage in usages),
        fills_column=any(usage.fills_column for usage in usages),
        film_minutes=max(usage.film_minutes for usage in usages),
    )
