"""Multilingual synonyms for column headings, total rows and ad breaks, loaded from
`resources/headings.toml`.
"""

import re
import tomllib
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Any

from daypart.core.text import normalise_text

EXACT_MATCH, PARTIAL_MATCH, WEAK_MATCH, NO_MATCH = 0, 1, 2, 3
"""Match levels of a heading to a role: the whole heading, part of it, or a generic word such as
`name`.
"""

_CJK_CHARACTER = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FILLER = re.compile(r"[-–—_*=.·•/# ]+")
_DESCRIPTIVE_ROLES = (
    *("other", "year", "score", "popularity", "certificate", "minutes", "cost"),
    *("rating", "viewers", "share", "season", "episode", "episodes", "title"),
)
_AGE_GROUP = re.compile(r"(?<!\d)\d\d? ?(?:\+|[-–~] ?\d\d(?!\d)|歲|岁|歳)")


def normalise_header(text: str) -> str:
    """Return `text` without case, accents or punctuation."""
    return " ".join(re.findall(r"[^\W_]+", normalise_text(text)))


@lru_cache(maxsize=4096)
def match_header_roles(heading: str) -> tuple[tuple[str, int], ...]:
    """Return the (role, match level) pairs for `heading`, best first.

    Besides the keys of `ROLE_LABELS`, a role can be `share` or `viewers`, which are kinds of
    rating, or `other` for a column that is known to be irrelevant.
    """
    data_type, remainder = split_data_type(heading)
    if data_type:
        return match_header_roles(remainder) or (("rating", EXACT_MATCH),)
    spaced = re.sub(_CAMEL_CASE_BOUNDARY, " ", heading)
    full_text = normalise_header(spaced)
    unbracketed_text = normalise_header(re.sub(r"[(\[].*?[)\]]", " ", spaced))
    if full_text.startswith(("rating ", "share ")) and ":" in heading:
        return ((full_text.split()[0], PARTIAL_MATCH),)
    words = full_text.split()[:12]
    ngrams = {" ".join(words[i : i + n]) for i in range(len(words)) for n in (1, 2, 3, 4)}
    if _CJK_CHARACTER.search(full_text):
        ngrams |= {full_text[i : i + n] for i in range(len(full_text)) for n in range(2, 7)}
    matches = []
    for phrase in ngrams | {full_text, unbracketed_text, normalise_header(heading)}:
        for role, is_generic in _build_phrase_index().get(phrase, ()):
            is_exact = phrase in (full_text, unbracketed_text, normalise_header(heading))
            match_level = (
                (PARTIAL_MATCH if is_generic else EXACT_MATCH)
                if is_exact
                else WEAK_MATCH
                if is_generic
                else PARTIAL_MATCH
            )
            matches.append((match_level, not is_exact, -len(phrase), role))
    if _AGE_GROUP.search(heading):
        matches.append((PARTIAL_MATCH, True, 0, "rating"))
    best_levels: dict[str, int] = {}
    for match_level, _, _, role in sorted(matches):
        best_levels.setdefault(role, match_level)
    return tuple(best_levels.items())


def get_match_level(heading: str, role: str) -> int:
    """Return the level at which `heading` names `role`, or `NO_MATCH`."""
    roles = ("rating", "viewers", "share") if role == "rating" else (role,)
    levels = [level for name, level in match_header_roles(heading) if name in roles]
    return min(levels, default=NO_MATCH)


def is_descriptive_heading(heading: str) -> bool:
    """Return whether a catalogue column under `heading` describes a title and cannot limit it."""
    text = f" {normalise_header(re.sub(_CAMEL_CASE_BOUNDARY, ' ', heading))} "
    if any(f" {phrase} " in text for phrase in _get_synonym_set("descriptive")):
        return True
    matches = match_header_roles(heading)
    return (
        bool(matches)
        and matches[0][0] in _DESCRIPTIVE_ROLES
        and _get_synonym_set("rights_words").isdisjoint(text.split())
    )


def is_off_air(title: str, *, include_words: bool) -> bool:
    """Return whether `title` marks off-air time: `*****`, or a word such as `closedown`."""
    is_named = include_words and normalise_header(title) in _get_synonym_set("off_air")
    return is_named or bool(_FILLER.fullmatch(title))


def is_audience_heading(heading: str) -> bool:
    """Return whether `heading` names an audience: true for `Women 25-54`, false for `TVR`."""
    return bool(get_audience_words(heading))


def get_audience_words(heading: str) -> frozenset[str]:
    """Return the parts of `heading` that name an audience: women and 25 54 in `TVR Women 25-54`."""
    groups = {normalise_header(word) for word in _load_synonyms()["vague"]["rating"].split(",")}
    age_groups = map(normalise_header, _AGE_GROUP.findall(heading))
    return frozenset((*age_groups, *groups.intersection(normalise_header(heading).split())))


def split_data_type(text: str, *, include_vague: bool = False) -> tuple[str, str]:
    """Return the data type that `text` names, "overnight", "consolidated" or "", and the rest.

    With `include_vague`, words such as `live` and `final` count too.
    """
    words = list(re.finditer(r"[^\W_]+", text))[:12]
    for prefix in ("", "vague_")[: 1 + include_vague]:
        for data_type, size in product(("consolidated", "overnight"), (3, 2, 1)):
            for first, last in zip(words, words[size - 1 :], strict=False):
                phrase = normalise_header(text[first.start() : last.end()])
                if phrase in _get_synonym_set(prefix + data_type):
                    remainder = re.sub(r"\(\s*\)", "", text[: first.start()] + text[last.end() :])
                    return data_type, " ".join(remainder.split()).strip(" :,_-")
    return "", text


def match_date_component(heading: str) -> str:
    """Return whichever of year, month, day, hour and minute `heading` means, or an empty string."""
    word = normalise_header(heading)
    parts = _load_synonyms()["parts"].items()
    return next(
        (part for part, names in parts if word in map(normalise_header, names.split(","))), ""
    )


def is_unlimited(cell: object) -> bool:
    return cell == "∞" or normalise_header(str(cell)) in _get_synonym_set("unlimited")


def is_total(text: str) -> bool:
    word = normalise_header(text)
    return word in _get_synonym_set("totals") or bool(_compile_cjk_total_pattern().search(word))


def is_ad_break(title: str) -> bool:
    return normalise_header(title).rstrip("0123456789 ") in _get_synonym_set("breaks")


@cache
def _compile_cjk_total_pattern() -> re.Pattern[str]:
    """Compile a substring pattern for total labels in scripts without word spacing."""
    return re.compile("|".join(filter(_CJK_CHARACTER.match, _get_synonym_set("totals"))))


@cache
def _load_synonyms() -> dict[str, Any]:
    return tomllib.loads(files("daypart.resources").joinpath("headings.toml").read_text("utf-8"))


@cache
def _get_synonym_set(name: str) -> frozenset[str]:
    return frozenset(normalise_header(phrase) for phrase in _load_synonyms()[name].split(","))


@cache
def _build_phrase_index() -> dict[str, list[tuple[str, bool]]]:
    phrases = defaultdict(list)
    for section in ("columns", "vague"):
        for role, synonyms in _load_synonyms()[section].items():
            for phrase in synonyms.split(","):
                phrases[normalise_header(phrase)].append((role, section == "vague"))
    return dict(phrases)
