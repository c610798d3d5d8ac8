"""The seasons, lengths and next episodes of series, inferred from a channel's own airings."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from daypart.core.schedule.catalogue import Catalogue, EpisodeTitle, Title
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.plan import SPECIALS_SEASON, EpisodePosition, Plan
from daypart.core.schedule.seasons import get_season_lengths, replace_seasons, set_episode_titles

_SEASON_END_TIMEOUT = timedelta(days=15)
"""A season counts as finished if its highest episode first aired longer ago than this."""
_MAX_SEASON_GAP = timedelta(days=8)
"""A season that starts this soon after the previous one ends continues its run."""
_NO_SEASON = -1


class _AiredSeason(NamedTuple):
    number: int | None
    highest_episode: int
    first_start: datetime
    highest_start: datetime
    """The first airing of `highest_episode`."""
    last_start: datetime
    is_finished: bool


def infer_series(catalogue: Catalogue, own_history: pd.DataFrame) -> dict[str, Title]:
    """Return `catalogue`, which has every title of `own_history`, with its series updated.

    Stated episode counts are kept unless the airings have passed them.
    """
    history_end = own_history["start"].max().to_pydatetime()
    numbered = own_history[
        own_history["episode"].notna() & (own_history["season"] != SPECIALS_SEASON)
    ]
    numbered = numbered.assign(season=numbered["season"].fillna(_NO_SEASON))
    aired_seasons = _summarise_seasons(numbered, history_end)
    episode_titles = _collect_episode_titles(numbered)
    titles = {}
    for name, title in catalogue.items():
        if title.stated_episode and title.stated_episode.as_of is None:
            title = replace(title, stated_episode=title.stated_episode._replace(as_of=history_end))
        if name in aired_seasons and (title.episodes != 1 or title.other_seasons):
            title = _update_seasons(title, aired_seasons[name])
        elif title.aired_episodes:
            title = replace(title, aired_episodes=())
        if name in episode_titles:
            title = set_episode_titles(title, [*episode_titles[name], *title.episode_titles])
        titles[name] = catalogue[name] if title == catalogue[name] else title
    return titles


def apply_stated_episodes(plan: Plan, catalogue: Catalogue) -> Plan:
    """Move a run of each series to its stated next episode, unless a listing numbers the series.

    Of several runs, the one that is nearest to that episode moves.
    """
    listed_titles = {a.title for a in plan.airings if a.episode is not None and not a.run}
    keys_by_title = defaultdict(list)
    for key, run in plan.runs.items():
        keys_by_title[run.series[0]].append(key)
    runs = dict(plan.runs)
    for name, keys in keys_by_title.items():
        title = catalogue.get(name)
        stated = title.stated_episode if title and name not in listed_titles else None
        if not (title and stated and stated.episode == title.next_episode):
            continue
        season = title.season if stated.season is None else stated.season
        distances = {
            key: (runs[key].season != season, abs(runs[key].next_episode - stated.episode))
            for key in keys
        }
        key = min(keys, key=distances.__getitem__)
        season = runs[key].season if stated.season is None else stated.season
        runs[key] = runs[key].replace_position(EpisodePosition(season, stated.episode))
    return plan if runs == plan.runs else renumber_episodes(replace(plan, runs=runs), catalogue)


def _summarise_seasons(
    numbered: pd.DataFrame, history_end: datetime
) -> dict[str, list[_AiredSeason]]:
    """Return the aired seasons, in order, of each title with a season or several episodes."""
    rows = numbered.assign(last=numbered["episode_to"].fillna(numbered["episode"]))
    by_title = rows.groupby("title")
    lowest = by_title["episode"].transform("min").where(rows["season"] == _NO_SEASON, 1)
    rows = rows[(by_title["last"].transform("max") > lowest) | (rows["season"] > 1)]
    keys = ["title", "season"]
    is_highest = rows["last"] == rows.groupby(keys)["last"].transform("max")
    summary = (
        rows.assign(
            reached=rows["start"].where(is_highest), finale=rows["finale"].where(is_highest)
        )
        .groupby(keys)
        .agg(
            highest=("last", "max"),
            first=("start", "min"),
            reached=("reached", "min"),
            latest=("start", "max"),
            finale=("finale", "max"),
        )
    )
    seasons = defaultdict(list)
    for (name, season), highest, first, reached, latest, finale in summary.itertuples():
        is_finished = finale == 1 or reached < history_end - _SEASON_END_TIMEOUT
        seasons[name].append(
            _AiredSeason(_to_season(season), int(highest), first, reached, latest, is_finished)
        )
    return seasons


def _collect_episode_titles(numbered: pd.DataFrame) -> dict[str, list[EpisodeTitle]]:
    columns = ["title", "season", "episode", "episode_title"]
    named = numbered[(numbered["episode_title"] != "") & numbered["episode_to"].isna()][columns]
    episode_titles = defaultdict(list)
    for title, season, episode, name in named.drop_duplicates(keep="last").itertuples(index=False):
        episode_titles[title].append(EpisodeTitle(_to_season(season), int(episode), name))
    return episode_titles


def _to_season(value: float) -> int | None:
    return None if value == _NO_SEASON else int(value)


def _update_seasons(title: Title, aired: list[_AiredSeason]) -> Title:
    """Make the highest aired season the current one, unless a stated next episode still applies."""
    aired = [
        season._replace(is_finished=season.is_finished or _continues_into(season, following))
        for season, following in pairwise(aired)
    ] + aired[-1:]
    latest = aired[-1]
    previous_season, previous_next = title.season, title.next_episode
    if latest.number is None:
        title = replace(title, episodes=_infer_length(title, title.episodes, latest))
    else:
        # An episode count that names no season is the current season's.
        lengths = get_season_lengths(title) or {latest.number: title.episodes}
        for season in aired:
            if season.number is not None:
                lengths[season.number] = _infer_length(title, lengths.get(season.number), season)
        title = replace_seasons(title, lengths, latest.number)
    title = replace(
        title,
        aired_episodes=tuple(EpisodePosition(s.number, s.highest_episode) for s in aired),
        usual_season_length=_find_usual_length(aired),
    )
    next_episode = latest.highest_episode + 1
    if stated := title.stated_episode:
        if stated.as_of and all(season.last_start <= stated.as_of for season in aired):
            next_episode = stated.episode
            if stated.season is not None:
                title = replace_seasons(title, get_season_lengths(title), stated.season)
    elif previous_next and title.source == "catalogue" and previous_season in (None, title.season):
        is_finished = latest.is_finished and not title.continuing
        next_episode = previous_next if is_finished else max(previous_next, next_episode)
    return replace(title, next_episode=next_episode)


def _infer_length(title: Title, known_length: int | None, season: _AiredSeason) -> int | None:
    if known_length and known_length >= season.highest_episode:
        return known_length
    return season.highest_episode if season.is_finished and not title.continuing else None


def _continues_into(season: _AiredSeason, following: _AiredSeason) -> bool:
    gap = following.first_start - season.highest_start
    is_next = season.number is not None and following.number == season.number + 1
    return is_next and timedelta() < gap < _MAX_SEASON_GAP


def _find_usual_length(aired: list[_AiredSeason]) -> int | None:
    """Return the length of the two seasons before the latest, if it is the same and all three
    aired back to back.
    """
    if len(aired) < 3 or not all(_continues_into(*pair) for pair in pairwise(aired[-3:])):
        return None
    first, second, latest = (season.highest_episode for season in aired[-3:])
    return first if first == second >= latest else None
