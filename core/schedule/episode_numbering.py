"""Automatic episode numbering: each run assigns titles and episodes to its airings."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import chain, count, takewhile
from operator import attrgetter
from typing import Any

from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.plan import SPECIALS_SEASON, Airing, Plan, Run, SeriesEpisode
from daypart.core.schedule.seasons import (
    EPISODE_TITLE_SEPARATOR,
    get_first_position,
    get_start_position,
    has_aired,
    iterate_positions,
)

_ASSIGNED_FIELDS = (
    "title",
    "season",
    "episode",
    "episode_count",
    "episode_title",
    "premiere",
    "run",
)
_get_assigned_values = attrgetter(*_ASSIGNED_FIELDS)
_NO_EPISODE = SeriesEpisode("", 0)
"""What a slot gets once its run has ended."""


class _RunCursor:
    """A run's progress through the plan."""

    def __init__(self, run: Run, catalogue: Catalogue) -> None:
        self.run, self._catalogue = run, catalogue
        self._shown = list(run.aired)
        self._series_index = 0
        self._upcoming = _iterate_episodes(run, 0, catalogue)
        self._next = next(self._upcoming, None)
        self._season = run.season

    @property
    def current_title(self) -> str:
        has_advanced = len(self._shown) > len(self.run.aired)
        return self._shown[-1].title if has_advanced else self.run.series[0]

    @property
    def continues_history(self) -> bool:
        """Whether the run follows on from what it aired, so that its premiere flag applies."""
        run = self.run
        return self._series_index == 0 and any(
            latest.title == run.series[0] and latest.position.sort_key < run.position.sort_key
            for latest in run.aired[-1:]
        )

    @property
    def is_restarted(self) -> bool:
        """Whether the current series has already been through this run."""
        return self.run.series[self._series_index] in self.run.series[: self._series_index]

    def take_episodes(self, max_count: int, day: date) -> list[SeriesEpisode]:
        """Advance by up to `max_count` episodes of one season, for a slot on `day`."""
        if self._next and self._starts_unlicensed_season(self._next, day):
            self._next = None
        while self._next is None and self._series_index + 1 < len(self.run.series):
            self._series_index += 1
            self._upcoming = _iterate_episodes(self.run, self._series_index, self._catalogue)
            self._next = next(self._upcoming, None)
        if self._next is None:
            # An open slot counts in full, so that its repeats are open too.
            self._shown += [_NO_EPISODE] * max_count
            return [_NO_EPISODE]
        episodes = [self._next]
        self._season, self._next = self._next.season, next(self._upcoming, None)
        while (
            len(episodes) < max_count and self._next and _is_continuation(self._next, episodes[-1])
        ):
            episodes.append(self._next)
            self._next = next(self._upcoming, None)
        self._shown += episodes
        return episodes

    def _starts_unlicensed_season(self, episode: SeriesEpisode, day: date) -> bool:
        if self._season in (None, episode.season) or episode.title not in self._catalogue:
            return False
        return not any(
            licence.covers_season(episode.season) and licence.covers_day(day) and not licence.hold
            for licence in self._catalogue[episode.title].terms
        )

    def get_repeated_episodes(self, lag: int, max_count: int) -> list[SeriesEpisode]:
        """Return up to `max_count` episodes of one season, ending `lag` before the latest."""
        end = len(self._shown) - lag
        if end <= 0:
            return [_NO_EPISODE]
        start = end - 1
        while start > max(end - max_count, 0) and _is_continuation(
            self._shown[start], self._shown[start - 1]
        ):
            start -= 1
        return self._shown[start:end]


def renumber_episodes(plan: Plan, catalogue: Catalogue) -> Plan:
    """Assign a title, season and episodes to every airing in a run. Idempotent.

    An airing of a numbered series with neither run nor episode joins a run of that series, so an
    edit need only place a title. A special, or an airing with an episode and no run, is kept as it
    is. An episode that has aired before is marked as a repeat. A series runs on into its next
    season if that is licensed on the day.
    """
    runs = dict(plan.runs)
    cursors = {key: _RunCursor(run, catalogue) for key, run in runs.items()}
    episode_titles = _EpisodeTitleIndex(catalogue)
    shown: set[SeriesEpisode] = set()
    airings = []
    for airing in plan.airings:
        key = airing.run if airing.run in runs else ""
        if not key and airing.episode is None and airing.season != SPECIALS_SEASON:
            entry = catalogue.get(airing.title)
            if entry and entry.is_numbered:
                key = _find_run_key(airing, plan, cursors) or create_run_key(airing.title, runs)
                if key not in runs:
                    runs[key] = create_run(entry, airing.premiere)
                    cursors[key] = _RunCursor(runs[key], catalogue)
        if not key:
            airings.append(episode_titles.complete_airing(airing))
            continue
        premiere: bool | None = False
        if airing.lag is None:
            episodes = cursors[key].take_episodes(airing.episodes_per_slot, airing.start.date())
            is_seen = (
                cursors[key].is_restarted
                or episodes[0] in shown
                or _was_aired(episodes[0], catalogue)
            )
            if not (is_seen and episodes[0].title) or cursors[key].continues_history:
                premiere = runs[key].premiere
            shown.update(episodes)
        else:
            episodes = cursors[key].get_repeated_episodes(airing.lag, airing.episodes_per_slot)
        first = episodes[0]
        numbers = first.season, first.episode if first.title else None, len(episodes)
        values = first.title, *numbers, episode_titles.join_titles(episodes), premiere, key
        if values != _get_assigned_values(airing):
            changes: dict[str, Any] = dict(zip(_ASSIGNED_FIELDS, values, strict=True))
            airing = replace(airing, **changes)
        airings.append(airing)
    return replace(plan, airings=tuple(airings), runs=runs)


def renumber_edited_runs(plan: Plan, previous: Plan, catalogue: Catalogue) -> Plan:
    """Return `renumber_episodes(plan, catalogue)`, where `plan` is an edit of the numbered plan
    `previous`. Only the titles and runs that the edit can affect are visited.
    """
    if plan.runs != previous.runs:
        return renumber_episodes(plan, catalogue)
    changed = list(chain(*plan.list_changed_airings(previous)))
    titles, keys = {a.title for a in changed} - {""}, {a.run for a in changed} - {""}
    # Runs that share a title depend on each other, as an episode has only one premiere.
    unaffected = {
        key: {*run.series, *(episode.title for episode in run.aired)} - {""}
        for key, run in plan.runs.items()
    }
    while linked := [key for key, names in unaffected.items() if key in keys or names & titles]:
        keys.update(linked)
        titles.update(*map(unaffected.pop, linked))
    airings = list(plan.airings)
    indices = [index for index, a in enumerate(airings) if a.title in titles or a.run in keys]
    numbered = renumber_episodes(
        replace(plan, airings=tuple(airings[index] for index in indices)), catalogue
    )
    for index, airing in zip(indices, numbered.airings, strict=True):
        airings[index] = airing
    return replace(numbered, airings=tuple(airings))


def create_run(title: Title, premiere: bool | None = None) -> Run:
    """Return a run that starts at the next episode of `title`, or at its first if it has ended."""
    return Run((title.name,), premiere=premiere).replace_position(get_start_position(title))


def get_next_episode(plan: Plan, title: Title, season: int | None) -> int:
    """Return the episode of `season` with which `plan` opens; the highest of several runs."""
    runs = (run for run in plan.runs.values() if run.series[0] == title.name)
    return max(
        (run.next_episode for run in runs if run.season in (None, season)),
        default=(title.next_episode or 1) if season == title.season else 1,
    )


def queue_successor(plan: Plan, run: str, title: str) -> Plan:
    """Append series `title` to `run`. Call `renumber_episodes` afterwards."""
    queued = replace(plan.runs[run], series=(*plan.runs[run].series, title))
    return replace(plan, runs={**plan.runs, run: queued})


def create_run_key(title: str, existing_runs: dict[str, Run]) -> str:
    return next(key for n in count(1) if (key := f"{title}/{n}") not in existing_runs)


class _EpisodeTitleIndex:
    """Episode titles from the catalogue, and from the fixed airings passed so far."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._names_by_series: dict[str, dict[tuple[int | None, int], str]] = {}

    def join_titles(self, episodes: list[SeriesEpisode]) -> str:
        names = self._get_names(episodes[0].title)
        if not names:
            return ""
        return EPISODE_TITLE_SEPARATOR.join(filter(None, (names.get(e.position) for e in episodes)))

    def complete_airing(self, airing: Airing) -> Airing:
        """Return a fixed `airing` with its episode title, and record a title that it states."""
        if airing.episode is None:
            return airing
        if not airing.episode_title:
            name = self.join_titles(airing.series_episodes)
            return replace(airing, episode_title=name) if name else airing
        if airing.episode_count == 1:
            names = self._get_names(airing.title)
            names.setdefault((airing.season, airing.episode), airing.episode_title)
        return airing

    def _get_names(self, series: str) -> dict[tuple[int | None, int], str]:
        if series not in self._names_by_series:
            entries = self._catalogue[series].episode_titles if series in self._catalogue else ()
            self._names_by_series[series] = {(e.season, e.episode): e.name for e in entries}
        return self._names_by_series[series]


def _iterate_episodes(run: Run, series_index: int, catalogue: Catalogue) -> Iterator[SeriesEpisode]:
    """Yield the remaining episodes of one series of `run`. One that is queued again restarts."""
    name = run.series[series_index]
    title = catalogue.get(name) or Title(name, 0)
    if series_index == 0:
        positions = iterate_positions(title, run.position, run.last_season)
    elif name in run.series[:series_index]:
        positions = iterate_positions(title, get_first_position(title))
    else:
        positions = iterate_positions(title, get_start_position(title))
    if end := run.get_end(name):
        last = end._replace(episode=title.get_episode_count(end.season) or end.episode)
        positions = takewhile(lambda p: p.sort_key <= last.position.sort_key, positions)
    return (SeriesEpisode(name, episode, season) for season, episode in positions)


def _is_continuation(later: SeriesEpisode, earlier: SeriesEpisode) -> bool:
    return later == earlier._replace(episode=earlier.episode + 1)


def _was_aired(episode: SeriesEpisode, catalogue: Catalogue) -> bool:
    return episode.title in catalogue and has_aired(catalogue[episode.title], episode.position)


def _find_run_key(airing: Airing, plan: Plan, cursors: dict[str, _RunCursor]) -> str:
    """Return the key of the run that is showing the airing's series at that point, or ""."""
    matching_keys = [key for key, c in cursors.items() if c.current_title == airing.title]
    if len(matching_keys) > 1:
        # A title can have a weekday run and a weekend run: join the one that is nearest in time.
        slots = [
            other for other in plan.airings if other.run in matching_keys and other.lag is None
        ]
        if slots:
            return min(slots, key=lambda other: abs(other.start - airing.start)).run
    return next(iter(matching_keys), "")
