"""Airings, runs of episodes, and the plan that holds consecutive weeks of them."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import compress, count
from operator import attrgetter, is_not
from typing import NamedTuple

from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.recurring_slots import RecurringSlot
from daypart.core.schedule.strands import UNANNOUNCED_SUFFIX, Strand

HORIZON_WEEKS = 13
"""Number of full weeks that a plan covers by default."""
MAX_HORIZON_WEEKS = 52

MAX_EPISODES_PER_SLOT = 6
SPECIALS_SEASON = 0
"""The season of a series' specials, which belong to no run."""

_START_KEY, _ID_KEY = attrgetter("start"), attrgetter("id")


def count_shared_ends(first: Sequence[object], second: Sequence[object]) -> tuple[int, int]:
    """Return the lengths of the prefix and of the suffix whose items are the same objects."""
    length = min(len(first), len(second))
    prefix_length, suffix_length = (
        next(compress(count(), map(is_not, iterate(first), iterate(second), strict=False)), length)
        for iterate in (iter, reversed)
    )
    return prefix_length, min(suffix_length, length - prefix_length)


class EpisodePosition(NamedTuple):
    season: int | None
    """None if the series has no season numbers."""
    episode: int

    @property
    def sort_key(self) -> tuple[int, int]:
        return self.season or 0, self.episode


class SeriesEpisode(NamedTuple):
    title: str
    episode: int
    season: int | None = None

    @property
    def position(self) -> EpisodePosition:
        return EpisodePosition(self.season, self.episode)


@dataclass(frozen=True, slots=True)
class Airing:
    start: datetime
    minutes: int
    """The slot's wall-clock length, breaks included."""
    title: str
    """Empty in an open slot."""
    episode: int | None = None
    premiere: bool | None = None
    run: str = ""
    """Key of the run that sets the title, episodes and `premiere`; see `episode_numbering`."""
    lag: int | None = None
    """None advances the run. n repeats it, up to its latest episode (0), the one before (1)…"""
    locked: bool = False
    live: bool = False
    id: int = 0
    """Unique within a plan and stable across edits.

    `Plan.replace_airings` replaces 0 with a new id.
    """
    season: int | None = None
    episode_count: int = 1
    """Number of consecutive episodes in the slot, starting at `episode`."""
    episode_title: str = ""
    episodes_per_slot: int = 1
    """Number of episodes that the slot takes from its run. It gets fewer at the end of a season."""
    strand: str = ""
    """Key in `Plan.strands`. It is kept when the slot gets a title."""
    slot: str = ""
    """Key in `Plan.slots`, shared by the occurrences of one recurring slot."""

    @property
    def episodes(self) -> range:
        """The episode numbers in the slot; empty if it has none."""
        first = self.episode
        return range(0) if first is None else range(first, first + self.episode_count)

    @property
    def series_episodes(self) -> list[SeriesEpisode]:
        return [SeriesEpisode(self.title, episode, self.season) for episode in self.episodes]

    @property
    def episode_to(self) -> int | None:
        """The last episode of a slot that holds several."""
        if self.episode is None or self.episode_count == 1:
            return None
        return self.episode + self.episode_count - 1

    @property
    def end(self) -> datetime:
        return self.start + self.minutes * MINUTE

    @property
    def label(self) -> str:
        """Display text: the title, or a placeholder for an open slot."""
        return self.listed_title or ("Successor needed" if self.run else "Open")

    @property
    def is_unannounced(self) -> bool:
        """Whether it is a strand's slot that has no title yet."""
        return bool(self.strand) and not (self.title or self.run)

    @property
    def listed_title(self) -> str:
        """The title under which it is projected and exported. Empty in an open slot."""
        return self.strand + UNANNOUNCED_SUFFIX if self.is_unannounced else self.title

    def replace_listed_title(self, text: str) -> Airing:
        """Return a copy whose `listed_title` is `text`."""
        name = text.removesuffix(UNANNOUNCED_SUFFIX)
        return replace(self, title=text) if name == text else replace(self, title="", strand=name)

    def replace_episode_count(self, episode_count: int) -> Airing:
        return replace(self, episode_count=episode_count, episodes_per_slot=episode_count)

    def clear_episode(self) -> Airing:
        """Return a copy with no episode, so that a run numbers it. A special stays a special."""
        season = SPECIALS_SEASON if self.season == SPECIALS_SEASON else None
        return replace(self, season=season, episode=None, episode_count=1, episode_title="")

    def detach_from_run(self) -> Airing:
        """Return a copy whose title and episodes are fixed."""
        return replace(self, run="", lag=None)

    def replace_title(self, title: str) -> Airing:
        """Return the same slot with `title`, detached from its run."""
        return Airing(
            self.start,
            self.minutes,
            title,
            locked=self.locked,
            id=self.id,
            strand=self.strand,
            slot=self.slot,
        )


@dataclass(frozen=True, slots=True)
class Run:
    """A series and its queued successors, which air in order in the same slots."""

    series: tuple[str, ...]
    next_episode: int = 1
    """Next episode of the first series at the start of the plan."""
    premiere: bool | None = None
    aired: tuple[SeriesEpisode, ...] = ()
    """The latest episodes before the start of the plan, used to number repeats."""
    season: int | None = None
    """The season of `next_episode`."""
    last_season: int | None = None
    """The season after which the first series hands over. None lets it run through all of them."""
    ends: tuple[SeriesEpisode, ...] = ()
    """The episodes after which series hand over. If the length of the episode's season is unknown,
    this is an estimate. Otherwise the series ends with that season.
    """

    def get_end(self, title: str) -> SeriesEpisode | None:
        return next((end for end in self.ends if end.title == title), None)

    @property
    def position(self) -> EpisodePosition:
        return EpisodePosition(self.season, self.next_episode)

    def replace_position(self, position: EpisodePosition) -> Run:
        return replace(self, season=position.season, next_episode=position.episode)


@dataclass(frozen=True, slots=True)
class Plan:
    first_day: date = date.min
    last_day: date = date.min
    airings: tuple[Airing, ...] = ()
    """In order of start."""
    runs: dict[str, Run] = field(default_factory=dict)
    strands: dict[str, Strand] = field(default_factory=dict)
    """By name."""
    slots: dict[str, RecurringSlot] = field(default_factory=dict)

    def replace_strand(self, name: str, strand: Strand) -> Plan:
        """Add `strand`, or put it in place of strand `name`, whose airings follow a rename."""
        strands = {key: value for key, value in self.strands.items() if key != name}
        plan = replace(self, strands=strands | {strand.name: strand})
        return plan.rename_airing_strands({name: strand.name})

    def rename_airing_strands(self, new_names: Mapping[str, str]) -> Plan:
        """Replace each `Airing.strand` that is a key of `new_names`."""
        if all(old == new for old, new in new_names.items()):
            return self
        airings = (
            replace(a, strand=new_names[a.strand]) if a.strand and a.strand in new_names else a
            for a in self.airings
        )
        return replace(self, airings=tuple(airings))

    def get_airings_between(self, start: datetime, end: datetime) -> tuple[Airing, ...]:
        """Return the airings that start in [`start`, `end`)."""
        low, high = (bisect_left(self.airings, bound, key=_START_KEY) for bound in (start, end))
        return self.airings[low:high]

    def find_airings(self, ids: Collection[int]) -> tuple[Airing, ...]:
        return tuple(airing for airing in self.airings if airing.id in ids)

    def list_changed_airings(self, other: Plan) -> tuple[list[Airing], list[Airing]]:
        """Return the airings that only this plan has, and those that only `other` has.

        They are compared by identity, as an edit shares the airings that it leaves alone.
        """
        prefix_length, suffix_length = count_shared_ends(self.airings, other.airings)
        both = self.airings, other.airings
        own, others = (airings[prefix_length : len(airings) - suffix_length] for airings in both)
        shared_ids = set(map(id, own)).intersection(map(id, others))
        return (
            [airing for airing in own if id(airing) not in shared_ids],
            [airing for airing in others if id(airing) not in shared_ids],
        )

    def replace_airings(self, *, put: Iterable[Airing] = (), remove: Collection[int] = ()) -> Plan:
        """Remove the ids in `remove`, then add or replace `put`.

        Call `renumber_episodes` afterwards.
        """
        removed_ids, put = set(remove), list(put)
        ids = list(map(_ID_KEY, self.airings))
        if not all(map(_ID_KEY, put)):
            new_ids = count(max(*ids, *map(_ID_KEY, put), 0) + 1)
            put = [airing if airing.id else replace(airing, id=next(new_ids)) for airing in put]
        added, airings = {airing.id: airing for airing in put}, list(self.airings)
        is_affected = map(removed_ids.union(added).__contains__, ids)
        is_ordered = True
        for index in reversed(list(compress(count(), is_affected))):
            if ids[index] in removed_ids:
                del airings[index]
            else:
                is_ordered &= added[ids[index]].start == airings[index].start
                airings[index] = added.pop(ids[index])
        if added or not is_ordered:
            airings = sorted([*airings, *added.values()], key=_START_KEY)
        return replace(self, airings=tuple(airings))
