"""Detection of runs in the history: which airings advanced a series, and which were repeats."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from daypart.core.schedule.episode_numbering import create_run_key
from daypart.core.schedule.plan import Airing, Run, SeriesEpisode

_MAX_REPEAT_DELAY = timedelta(days=8)
_MAX_RUN_GAP = timedelta(days=22)
"""A run with a longer gap between airings has ended."""
_MAX_RECENT_AIRINGS = 40
_SLOT_LOOKBACK_DAYS = (7, 1, 2, 3, 4, 5, 6)
"""Day offsets at which to look for a slot's strand, in order.

A repeat may have replaced it on some.
"""


@dataclass(eq=False)
class _Strand:
    """The airings that advanced one run, through any series that followed on in its slots."""

    airings: list[Airing] = field(default_factory=list)
    episodes: list[SeriesEpisode] = field(default_factory=list)

    @property
    def next_episode(self) -> SeriesEpisode:
        return self.episodes[-1]._replace(episode=self.episodes[-1].episode + 1)

    def has_aired_at(self, start: datetime) -> bool:
        """Return whether a recent airing started at the same time of day as `start`."""
        recent = self.airings[-_MAX_RECENT_AIRINGS:]
        return any(airing.start.time() == start.time() for airing in recent)

    def has_aired_on(self, weekday: int) -> bool:
        return any(airing.start.weekday() == weekday for airing in self.airings)


class _FirstAiring(NamedTuple):
    strand: _Strand
    episode_index: int
    start: datetime


def detect_runs(
    airings: list[Airing], existing_runs: dict[str, Run]
) -> tuple[dict[int, Airing], dict[str, Run]]:
    """Detect runs in numbered, time-ordered `airings`.

    Return the airings by id with `run` and `lag` set, and the final state of each new run.
    """
    times: dict[SeriesEpisode, list[datetime]] = defaultdict(list)
    for airing in airings:
        times[airing.series_episodes[0]].append(airing.start)
    strands: list[_Strand] = []
    strands_by_next_episode: dict[SeriesEpisode, list[_Strand]] = defaultdict(list)
    first_airings: dict[SeriesEpisode, _FirstAiring] = {}
    strands_by_start: dict[datetime, _Strand] = {}
    assignments: list[tuple[Airing, _Strand, int | None]] = []

    def has_next_episode(strand: _Strand, now: datetime) -> bool:
        following = times.get(strand.next_episode, [])
        return any(now < start < now + _MAX_REPEAT_DELAY for start in following)

    for airing in airings:
        episodes = airing.series_episodes
        source = first_airings.get(episodes[-1])
        if source and airing.start - source.start < _MAX_REPEAT_DELAY:
            lag = len(source.strand.episodes) - 1 - source.episode_index
            assignments.append((airing, source.strand, lag))
            continue
        candidates = [
            s
            for s in strands_by_next_episode[episodes[0]]
            if airing.start - s.airings[-1].start < _MAX_RUN_GAP
        ]
        strand = max(candidates, key=lambda s: s.has_aired_at(airing.start), default=None)
        strand = strand or _find_previous_season(strands, airing, has_next_episode)
        if strand is None:
            # A new series succeeds the one that has left its slot.
            holders = (
                strands_by_start.get(_round_to_quarter_hour(airing.start - timedelta(days)))
                for days in _SLOT_LOOKBACK_DAYS
            )
            vacated = (s for s in holders if s and s.has_aired_on(airing.start.weekday()))
            strand = next((s for s in vacated if not has_next_episode(s, airing.start)), _Strand())
        if strand.airings:
            strands_by_next_episode[strand.next_episode].remove(strand)
        else:
            strands.append(strand)
        for episode in episodes:
            first_airings[episode] = _FirstAiring(strand, len(strand.episodes), airing.start)
            strand.episodes.append(episode)
        strands_by_next_episode[strand.next_episode].append(strand)
        strands_by_start[_round_to_quarter_hour(airing.start)] = strand
        strand.airings.append(airing)
        assignments.append((airing, strand, None))

    runs, keys = dict(existing_runs), {}
    for strand in strands:
        last = strand.airings[-1]
        aired = tuple(strand.episodes[-_MAX_RECENT_AIRINGS:])
        keys[strand] = create_run_key(last.title, runs)
        runs[keys[strand]] = Run(
            (last.title,), strand.next_episode.episode, last.premiere, aired, last.season
        )
    airings_by_id = {a.id: replace(a, run=keys[strand], lag=lag) for a, strand, lag in assignments}
    return airings_by_id, {key: runs[key] for key in keys.values()}


def _find_previous_season(
    strands: list[_Strand], airing: Airing, has_next_episode: Callable[[_Strand, datetime], bool]
) -> _Strand | None:
    """Return the strand whose finished season `airing` follows, at the same time of day."""
    if airing.season is None or airing.episode != 1:
        return None
    matching = (
        strand
        for strand in strands
        if (strand.episodes[-1].title, strand.episodes[-1].season)
        == (airing.title, airing.season - 1)
        and airing.start - strand.airings[-1].start < _MAX_RUN_GAP
        and strand.has_aired_at(airing.start)
    )
    return next((strand for strand in matching if not has_next_episode(strand, airing.start)), None)


def _round_to_quarter_hour(start: datetime) -> datetime:
    """Round `start` to 15 minutes, because as-run times vary."""
    return start + timedelta(minutes=7 - (start.minute + 7) % 15)
