"""Published versions of a schedule, and the airings that differ between two of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from daypart.core.schedule.clock import BroadcastClock, Span
from daypart.core.schedule.edits.placement import subtract_spans
from daypart.core.schedule.plan import Airing

_get_episode_key = attrgetter("season", "episodes", "episode_title")


@dataclass(frozen=True)
class Publication:
    """The airings that started in [`start`, `end`) when they were published."""

    number: int
    """Higher than that of every earlier publication that it overlaps."""
    published_at: datetime
    start: datetime
    end: datetime
    airings: tuple[Airing, ...]

    @property
    def key(self) -> str:
        return f"{self.start:%Y-%m-%d %H:%M} v{self.number}"

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(frozen=True)
class AiringChange:
    """An airing before and after. `was` is None if it was added, and `now` if it was removed."""

    was: Airing | None
    now: Airing | None

    @property
    def airings(self) -> list[Airing]:
        return [airing for airing in (self.was, self.now) if airing]

    @property
    def start(self) -> datetime:
        return self.airings[-1].start

    @property
    def description(self) -> str:
        """`Added`, `Removed`, or what differs, as in `Time, episode`."""
        was, now = self.was, self.now
        if not (was and now):
            return "Added" if now else "Removed"
        has_same_title = was.listed_title == now.listed_title
        differences = {
            "title": not has_same_title,
            "time": was.start != now.start,
            "length": was.minutes != now.minutes,
            "episode": has_same_title and _get_episode_key(was) != _get_episode_key(now),
        }
        return ", ".join(name for name, differs in differences.items() if differs).capitalize()


def list_publications(publications: Iterable[Publication], span: Span) -> list[Publication]:
    """Return the `publications` that overlap `span`, highest number first."""
    overlapping = (p for p in publications if max(p.start, span[0]) < min(p.end, span[1]))
    return sorted(overlapping, key=attrgetter("number", "published_at"), reverse=True)


def split_by_publication(
    publications: Iterable[Publication], span: Span
) -> list[tuple[Publication, Span]]:
    """Return the published parts of `span`, each with the latest publication that covers it."""
    parts: list[tuple[Publication, Span]] = []
    for publication in list_publications(publications, span):
        overlap = max(publication.start, span[0]), min(publication.end, span[1])
        covered_spans = [part for _, part in parts]
        parts += [(publication, part) for part in subtract_spans(overlap, covered_spans)]
    return parts


def compare_with_publications(
    airings: Sequence[Airing],
    publications: Iterable[Publication],
    span: Span,
    clock: BroadcastClock,
) -> list[AiringChange]:
    """Return how `airings` differ from what was last published in `span`, in time order.

    Time that was never published has no changes, and an open slot is not an airing.
    """
    was: list[Airing] = []
    now: list[Airing] = []
    for publication, (start, end) in split_by_publication(publications, span):
        was += (a for a in publication.airings if start <= a.start < end)
        now += (a for a in airings if start <= a.start < end and a.listed_title)
    return _pair_airings(_subtract_airings(was, now), _subtract_airings(now, was), clock)


def _get_listing_key(airing: Airing) -> Hashable:
    return airing.start, airing.minutes, airing.listed_title, _get_episode_key(airing)


def _subtract_airings(airings: Sequence[Airing], others: Sequence[Airing]) -> list[Airing]:
    """Return the multiset difference by listing. Ids, locks and runs are not listed."""
    counts, remaining = Counter(map(_get_listing_key, others)), []
    for airing in airings:
        counts[key := _get_listing_key(airing)] -= 1
        if counts[key] < 0:
            remaining.append(airing)
    return remaining


def _pair_airings(
    removed: Sequence[Airing], added: Sequence[Airing], clock: BroadcastClock
) -> list[AiringChange]:
    """Pair `removed` with `added` airings on ever weaker keys, the nearest in time first.

    Ids are not used, because a new draft or an imported workbook assigns others.
    """
    get_day = clock.get_broadcast_day
    key_functions: tuple[Callable[[Airing], Hashable], ...] = (
        lambda a: (a.start, a.listed_title),
        lambda a: (get_day(a.start), a.listed_title, _get_episode_key(a)),
        lambda a: (get_day(a.start), a.listed_title),
        lambda a: a.start,
        lambda a: (clock.get_week_start(get_day(a.start)), a.listed_title, _get_episode_key(a)),
    )
    was, now, changes = dict(enumerate(removed)), dict(enumerate(added)), []
    for get_key in key_functions:
        indices_by_key = defaultdict(list)
        for index, airing in now.items():
            indices_by_key[get_key(airing)].append(index)
        candidates = sorted(
            (abs(airing.start - now[now_index].start), was_index, now_index)
            for was_index, airing in was.items()
            for now_index in indices_by_key[get_key(airing)]
        )
        for _, was_index, now_index in candidates:
            if was_index in was and now_index in now:
                changes.append(AiringChange(was.pop(was_index), now.pop(now_index)))
    changes += [AiringChange(airing, None) for airing in was.values()]
    changes += [AiringChange(None, airing) for airing in now.values()]
    return sorted(changes, key=attrgetter("start"))
