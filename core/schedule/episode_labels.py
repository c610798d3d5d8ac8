"""The text of season and episode numbers, as the grid and the exports show it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from daypart.core.schedule.plan import MAX_EPISODES_PER_SLOT, SPECIALS_SEASON, Airing

_SPECIAL_LABEL = "Special"
_LABEL = re.compile(
    rf"\b(?P<special>{_SPECIAL_LABEL})\b(?: (?P<special_number>\d{{1,6}})\b)?"
    r"|\b(?:S(?P<season>\d{1,4}) ?)?Ep?\.? ?(?P<first>\d{1,6})(?: ?[–-] ?(?P<last>\d{1,6}))?\b"
    r"|\bS(?P<bare_season>\d{1,4})\b",
    re.IGNORECASE,
)


def format_episode_label(airings: Sequence[Airing]) -> str:
    """Return the episodes of `airings`, which are of one title and in time order.

    Examples: `Ep 7`, `S2 Ep 7–8`, `S2 Ep 9–S3 Ep 2`, `Special`.
    """
    numbered = [a for a in airings if a.episode is not None and a.season != SPECIALS_SEASON]
    if not numbered:
        return _format_unnumbered(airings[0]) if airings else ""
    first, last = numbered[0], numbered[-1]
    text = _format_position(first.season, first.episodes[0])
    if last.season != first.season:
        return f"{text}–{_format_position(last.season, last.episodes[-1])}"
    return text if last.episodes[-1] == first.episode else f"{text}–{last.episodes[-1]}"


def describe_episode(airing: Airing) -> str:
    """Return the episode for a sentence: `episode 7`, `season 2 episodes 7–8`, `special` or ""."""
    if airing.episode is None or airing.season == SPECIALS_SEASON:
        return _format_unnumbered(airing).replace(_SPECIAL_LABEL, "special").replace("S", "season ")
    season = "" if airing.season is None else f"season {airing.season} "
    if airing.episode_to is None:
        return f"{season}episode {airing.episode}"
    return f"{season}episodes {airing.episode}–{airing.episode_to}"


def apply_episode_label(airing: Airing, text: str) -> Airing:
    """Return `airing` with the season and episodes of the first label in `text`, if any."""
    match = _LABEL.search(text)
    if not match:
        return airing
    numbers = {name: int(value) for name, value in match.groupdict("").items() if value.isdecimal()}
    if match["special"]:
        return replace(airing, season=SPECIALS_SEASON, episode=numbers.get("special_number"))
    first = numbers.get("first")
    count = numbers["last"] - first + 1 if first is not None and "last" in numbers else 1
    return replace(
        airing, season=numbers.get("season", numbers.get("bare_season")), episode=first
    ).replace_episode_count(count if 1 <= count <= MAX_EPISODES_PER_SLOT else 1)


def _format_position(season: int | None, episode: int) -> str:
    return f"Ep {episode}" if season is None else f"S{season} Ep {episode}"


def _format_unnumbered(airing: Airing) -> str:
    if airing.season == SPECIALS_SEASON:
        return _SPECIAL_LABEL if airing.episode is None else f"{_SPECIAL_LABEL} {airing.episode}"
    return "" if airing.season is None else f"S{airing.season}"
