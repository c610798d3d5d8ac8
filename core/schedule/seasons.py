"""The order of a series' episodes across its seasons."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, repeat
from math import inf
from operator import attrgetter

from daypart.core.schedule.catalogue import Catalogue, EpisodeTitle, Season, StatedEpisode, Title
from daypart.core.schedule.plan import SPECIALS_SEASON, Airing, EpisodePosition

SERIES_FIELDS = frozenset(
    {
        "episodes",
        "next_episode",
        "season",
        "other_seasons",
        "usual_season_length",
        "aired_episodes",
        "stated_episode",
        "episode_titles",
    }
)
"""The fields of `Title` that depend on each other, and that `update_series` merges."""
EPISODE_TITLE_SEPARATOR = " / "
MAX_SEASON = 9999
"""Some broadcasters number seasons by year."""


def get_season_lengths(title: Title) -> dict[int, int | None]:
    """Return the episode count of each known season, in season order."""
    lengths = dict(title.other_seasons)
    if title.season is not None:
        lengths[title.season] = title.episodes
    return dict(sorted(lengths.items()))


def replace_seasons(title: Title, lengths: Mapping[int, int | None], current: int) -> Title:
    """Return `title` with the seasons in `lengths`, and `current` as its current season."""
    others = (Season(number, lengths[number]) for number in sorted(lengths) if number != current)
    return replace(
        title, season=current, episodes=lengths.get(current), other_seasons=tuple(others)
    )


def set_seasons(title: Title, seasons: Iterable[Season]) -> Title:
    """Replace all the seasons of `title`. If its current one is gone, the first becomes current."""
    lengths = dict(seasons)
    if not lengths:
        return replace(title, season=None, other_seasons=())
    if title.season in lengths:
        return replace_seasons(title, lengths, title.season or 0)
    next_episode = title.next_episode if title.season is None else None
    return replace(replace_seasons(title, lengths, min(lengths)), next_episode=next_episode)


def merge_series(title: Title, spellings: Sequence[Title]) -> Title:
    """Return `title` with the seasons and episode titles of all `spellings`, earlier ones first.

    A series that was respelt mid-run continues from the highest next episode.
    """
    lengths: dict[int, int | None] = {}
    for spelling in spellings:
        for season, length in get_season_lengths(spelling).items():
            lengths[season] = lengths.get(season) or length
    positions = [EpisodePosition(s.season, s.next_episode) for s in spellings if s.next_episode]
    position = max(positions, key=attrgetter("sort_key"), default=None)
    if lengths:
        current = position.season if position else None
        title = replace_seasons(title, lengths, min(lengths) if current is None else current)
    title = replace(
        title,
        next_episode=position.episode if position else None,
        aired_episodes=tuple(dict.fromkeys(p for s in spellings for p in s.aired_episodes)),
    )
    return set_episode_titles(title, (e for s in reversed(spellings) for e in s.episode_titles))


def set_season_length(title: Title, season: int | None, episodes: int | None) -> Title:
    if season is None or title.season is None:
        return replace(title, episodes=episodes)
    return replace_seasons(title, get_season_lengths(title) | {season: episodes}, title.season)


def state_next_episode(title: Title) -> Title:
    """Return an imported `title` with its next episode, if it has one, recorded as stated."""
    if title.season == SPECIALS_SEASON:
        return replace(title, season=None, episodes=None, next_episode=None)
    if title.next_episode is None or title.stated_episode:
        return title
    return replace(title, stated_episode=StatedEpisode(title.season, title.next_episode))


def has_stated_episodes_left(title: Title) -> bool:
    stated = title.stated_episode
    return bool(stated and stated.episode <= (title.get_episode_count(stated.season) or inf))


def update_series(title: Title, imported: Title) -> Title:
    """Return `title` with the seasons, lengths and next episode that `imported` states.

    A next episode that was already stated is not applied again, as the series may have moved on.
    """
    if imported_lengths := get_season_lengths(imported):
        lengths = get_season_lengths(title)
        lengths |= {season: n or lengths.get(season) for season, n in imported_lengths.items()}
        current = title.season if title.next_episode and title.season else min(lengths)
        if title.season is None and len(lengths) == 1:
            lengths[current] = lengths[current] or title.episodes
        title = replace_seasons(title, lengths, current)
    elif imported.episodes:
        title = replace(title, episodes=imported.episodes)
    stated = imported.stated_episode
    if stated is None or (title.stated_episode and title.stated_episode[:2] == stated[:2]):
        return title
    if stated.season is not None:
        title = replace_seasons(title, get_season_lengths(title), stated.season)
    return replace(title, next_episode=stated.episode, stated_episode=stated)


def get_start_position(title: Title) -> EpisodePosition:
    """Return where a new run of `title` starts: its next episode, or its first if it has ended."""
    return find_next_position(
        title, EpisodePosition(title.season, title.next_episode or 1)
    ) or get_first_position(title)


def get_first_position(title: Title) -> EpisodePosition:
    return EpisodePosition(next(iter(get_season_lengths(title)), None), 1)


def find_next_position(title: Title, start: EpisodePosition) -> EpisodePosition | None:
    """Return the first episode that exists at or after `start`."""
    return next(iterate_positions(title, start), None)


def iterate_positions(
    title: Title, start: EpisodePosition, last_season: int | None = None
) -> Iterator[EpisodePosition]:
    """Yield the episodes from `start`, through each directly following season up to `last_season`.

    A season of unknown length never ends.
    """
    season, first = start
    if season is None and not title.other_seasons:
        season = title.season
    while True:
        last = title.get_episode_count(season)
        for episode in count(first) if last is None else range(first, last + 1):
            yield EpisodePosition(season, episode)
        if season is None or season == last_season or not _has_season(title, season + 1):
            return
        season, first = season + 1, 1


def count_known_episodes(title: Title, start: EpisodePosition) -> int:
    """Count the episodes from `start` on. Of a season of unknown length, one is known to exist."""
    season, first = start
    lengths = get_season_lengths(title)
    length = title.episodes if season is None else lengths.get(season, title.episodes)
    total = 1 if length is None else max(length - first + 1, 0)
    while length is not None and season is not None and (season := season + 1) in lengths:
        length = lengths[season]
        total += length or 1
    return total


def list_known_seasons(title: Title, first_season: int | None) -> list[int | None]:
    """Return the seasons that a run passes through, up to the first of unknown length."""
    seasons, lengths = [first_season], get_season_lengths(title)
    while (season := seasons[-1]) is not None and lengths.get(season) and season + 1 in lengths:
        seasons.append(season + 1)
    return seasons


def has_aired(title: Title, position: EpisodePosition) -> bool:
    """Return whether the history has reached `position`."""
    return any(
        position.episode <= episode and season in (position.season, None)
        for season, episode in title.aired_episodes
        if season is not None or position.season in (None, title.season)
    )


def is_finale(airing: Airing, catalogue: Catalogue) -> bool | None:
    """Return whether `airing` holds the last episode of its season, or None if that is unknown."""
    title = catalogue.get(airing.title)
    episode_count = title.get_episode_count(airing.season) if title else None
    return airing.episodes[-1] == episode_count if episode_count and airing.episode else None


def is_run_finale(airing: Airing, catalogue: Catalogue) -> bool:
    """Return whether `airing` ends a season of a numbered series, and is not in a repeat slot."""
    is_last = airing.lag is None and is_finale(airing, catalogue)
    return bool(is_last) and catalogue[airing.title].is_numbered


def set_episode_titles(title: Title, episode_titles: Iterable[EpisodeTitle]) -> Title:
    """Add or replace `episode_titles`. An empty name removes the episode's title."""
    by_position = {entry[:2]: entry for entry in (*title.episode_titles, *episode_titles)}
    return replace(title, episode_titles=tuple(e for e in by_position.values() if e.name))


def split_episode_title(airing: Airing) -> list[EpisodeTitle]:
    """Return the title of each episode of `airing`, from its `episode_title`."""
    names = airing.episode_title.split(EPISODE_TITLE_SEPARATOR, airing.episode_count - 1)
    return [
        EpisodeTitle(airing.season, episode, name.strip())
        for episode, name in zip(airing.episodes, chain(names, repeat("")), strict=False)
    ]


def name_episodes(catalogue: Catalogue, airings: Iterable[Airing]) -> dict[str, Title]:
    """Return `catalogue` with the episode titles of `airings`, so that they follow the episodes."""
    titles = dict(catalogue)
    for airing in airings:
        if airing.title in titles:
            titles[airing.title] = set_episode_titles(
                titles[airing.title], split_episode_title(airing)
            )
    return titles


def _has_season(title: Title, season: int) -> bool:
    is_open_ended = title.usual_season_length is not None and title.episodes is None
    return is_open_ended or season in get_season_lengths(title)
