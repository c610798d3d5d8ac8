"""The kind of programme of a title and of a slot. Ratings alone suffice; genres refine it.

A title has a format, from its length and from whether it recurs. A slot takes the formats that it
has recently held, and one genre if that dominates it. A title known only from the history also
keeps to the times at which it has aired, which is all that tells a cartoon from a documentary.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.history.title_patterns import TitlePatterns
from daypart.core.history.title_slots import CELL_COUNT, TitleSlots, get_time_cells
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK, BroadcastClock
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.strand_fit import is_of_kind
from daypart.core.schedule.strands import ANY_KIND, FILM_KIND, MIN_FILM_MINUTES, Strand

ProgrammeFormat = Literal["film", "series", "short series", "programme", "short programme"]
_FORMATS: tuple[ProgrammeFormat, ...] = get_args(ProgrammeFormat)
_MAX_SHORT_MINUTES = 37
_MIN_FORMAT_SHARE = 0.15
"""Minimum share of a slot's recent airtime for a format to be one of its own."""
_MIN_GENRE_SHARE = 0.7
"""Minimum share of a slot's recent airtime for a genre to be required."""
_MAX_RATING_RATIO = 2.0
"""A numbered series may go to a new time if it rates within this factor of that slot's titles."""


class ProgrammeKind(NamedTuple):
    format: ProgrammeFormat
    genre: str = ""
    """Case-folded; empty if unknown."""

    @property
    def is_series(self) -> bool:
        return self.format in ("series", "short series")


@dataclass(frozen=True, slots=True)
class SlotKind:
    formats: frozenset[ProgrammeFormat] = frozenset(_FORMATS)
    genre: str = ""
    """Case-folded; empty if the slot takes any."""
    strand_kind: str = ANY_KIND
    cell: int | None = None
    """Its index in `TitleSlots.usual_cells`. None if it takes titles from any time of day."""
    rating: float = np.nan
    """The mean rating of the titles that it has held, over all of their airings."""
    takes_runs: bool = True
    """False for a strand that has not been used for numbered series."""

    def __str__(self) -> str:
        if self.strand_kind != ANY_KIND:
            return self.strand_kind
        formats = [name for name in _FORMATS if name in self.formats]
        text = " or ".join(formats) if len(formats) <= 2 else ANY_KIND
        return text if self.genre in ("", text) else f"{self.genre} {text}"


def is_user_defined(strand: Strand) -> bool:
    """Return whether the user created `strand`, or changed its name or kind from the draft's."""
    return not strand.draft_key or strand.kind.casefold() not in strand.name.casefold()


class ProgrammeKinds:
    def __init__(
        self, catalogue: Catalogue, title_patterns: TitlePatterns, plan: Plan, clock: BroadcastClock
    ) -> None:
        """`plan` supplies the strands and runs of the slots that are asked about."""
        self._catalogue, self._title_patterns = catalogue, title_patterns
        self._plan, self._clock = plan, clock
        self._slot_kinds: dict[tuple[object, ...], SlotKind] = {}

    def get_title_kind(self, title: Title) -> ProgrammeKind:
        slots = self._get_inferred_slots(title)
        minutes = slots.minutes if slots else title.minutes
        genre, is_short = title.genre.casefold(), minutes <= _MAX_SHORT_MINUTES
        if title.is_numbered or (slots and slots.is_serial and genre != FILM_KIND):
            return ProgrammeKind("short series" if is_short else "series", genre)
        if minutes >= MIN_FILM_MINUTES or genre == FILM_KIND:
            return ProgrammeKind("film", genre)
        pattern = self._title_patterns.get(title.name)
        if pattern and (pattern.is_strip or pattern.is_weekly):
            return ProgrammeKind("short series" if is_short else "series", genre)
        return ProgrammeKind("short programme" if is_short else "programme", genre)

    def get_slot_kind(self, slot: Airing, *, is_freed: bool = False) -> SlotKind:
        """Return what `slot` takes. It may be titled, open, a strand, or any interval of time.

        If `is_freed`, only a strand that the user defined restricts it.
        """
        strand = self._plan.strands.get(slot.strand)
        if strand and is_user_defined(strand):
            return SlotKind(strand_kind=strand.kind)
        if is_freed:
            return SlotKind()
        run = self._plan.runs.get(slot.run)
        key = (
            self._clock.get_broadcast_day(slot.start).weekday(),
            self._clock.get_broadcast_minute(slot.start),
            slot.minutes,
            slot.title or (run.series[-1] if run else ""),
            strand.kind if strand else "",
        )
        if key not in self._slot_kinds:
            self._slot_kinds[key] = self._infer_slot_kind(*key)
        return self._slot_kinds[key]

    def build_mask(
        self, titles: Sequence[Title], slots: Sequence[Airing], *, is_freed: bool = False
    ) -> BoolArray:
        """Return a (title, slot) mask of the titles that are of each slot's kind."""
        kinds = [self.get_title_kind(title) for title in titles]
        formats = np.array([_FORMATS.index(kind.format) for kind in kinds], np.int64)
        genres = np.array([kind.genre for kind in kinds], str)
        inferred = [self._get_inferred_slots(title) for title in titles]
        usual_cells = np.frombuffer(
            b"".join(item.usual_cells if item else b"\1" * CELL_COUNT for item in inferred), bool
        ).reshape(-1, CELL_COUNT)
        ratings = np.array(
            [
                item.rating if item and title.is_numbered else np.nan
                for title, item in zip(titles, inferred, strict=True)
            ]
        )
        is_numbered = np.array([title.is_numbered for title in titles], bool)
        strand_masks: dict[str, BoolArray] = {}
        mask = np.zeros((len(slots), len(titles)), bool)
        for row, slot in zip(mask, slots, strict=True):
            kind = self.get_slot_kind(slot, is_freed=is_freed)
            if kind.strand_kind not in strand_masks:
                strand_masks[kind.strand_kind] = np.array(
                    [
                        own.format == kind.strand_kind or is_of_kind(title, kind.strand_kind)
                        for title, own in zip(titles, kinds, strict=True)
                    ],
                    bool,
                )
            row[:] = strand_masks[kind.strand_kind]
            row &= np.array([name in kind.formats for name in _FORMATS])[formats]
            row &= kind.takes_runs | ~is_numbered
            if kind.genre:
                row &= (genres == kind.genre) | (genres == "")
            if kind.cell is not None:
                row &= usual_cells[:, kind.cell] | (
                    (ratings <= _MAX_RATING_RATIO * kind.rating)
                    & (kind.rating <= _MAX_RATING_RATIO * ratings)
                )
        return mask.T

    def _get_inferred_slots(self, title: Title) -> TitleSlots | None:
        """Return the title's past slots if they are all that is known of it."""
        pattern = self._title_patterns.get(title.name)
        return pattern.slots if pattern and title.source == "history" else None

    @cached_property
    def _recent_slots(self) -> tuple[list[Title], IntArray]:
        """The recent titles, and (title index, week minute, length) arrays of their airings."""
        titles = [
            self._catalogue[name]
            for name, pattern in self._title_patterns.items()
            if pattern.recent_slots and name in self._catalogue
        ]
        rows = [
            (index, *slot)
            for index, title in enumerate(titles)
            for slot in self._title_patterns[title.name].recent_slots
        ]
        return titles, np.array(rows, np.int64).reshape(-1, 3).T

    def _infer_slot_kind(
        self, weekday: int, minute: int, minutes: int, current_name: str, strand_kind: str
    ) -> SlotKind:
        titles, (title_indices, starts, lengths) = self._recent_slots
        half_week = MINUTES_PER_WEEK // 2
        offsets = starts - weekday * MINUTES_PER_DAY - minute
        offsets = (offsets + half_week) % MINUTES_PER_WEEK - half_week
        overlaps = (np.minimum(offsets + lengths, minutes) - np.maximum(offsets, 0)).clip(0)
        airtimes = np.bincount(title_indices, overlaps, len(titles))
        held = [(titles[index], airtimes[index]) for index in np.flatnonzero(airtimes)]
        current = self._catalogue.get(current_name)
        if current is not None and not held:
            held = [(current, 1.0)]
        format_airtimes, genre_airtimes = Counter[ProgrammeFormat](), Counter[str]()
        rating_sum = rated_airtime = 0.0
        for title, airtime in held:
            kind = self.get_title_kind(title)
            format_airtimes[kind.format] += int(airtime)
            genre_airtimes[kind.genre] += int(airtime)
            pattern = self._title_patterns.get(title.name)
            if pattern and pattern.slots and pattern.slots.rating == pattern.slots.rating:
                rating_sum += pattern.slots.rating * airtime
                rated_airtime += airtime
        run_airtime = sum(airtime for title, airtime in held if title.is_numbered)
        total = format_airtimes.total()
        formats = {name for name in _FORMATS if format_airtimes[name] >= _MIN_FORMAT_SHARE * total}
        genre = next(
            (name for name, n in genre_airtimes.items() if n >= _MIN_GENRE_SHARE * total), ""
        )
        if current is not None:
            kind = self.get_title_kind(current)
            formats.add(kind.format)
            # A title of another genre shows that the slot has been given a new purpose.
            genre = genre and (kind.genre or genre)
        if strand_kind == FILM_KIND:
            formats = {"film"}
        is_weekend = np.array(weekday in self._clock.weekend)
        return SlotKind(
            frozenset(formats),
            genre,
            ANY_KIND if strand_kind in ("", FILM_KIND) else strand_kind,
            cell=int(get_time_cells(is_weekend, np.array(minute + minutes // 2))),
            rating=rating_sum / rated_airtime if rated_airtime else np.nan,
            takes_runs=not strand_kind or run_airtime >= _MIN_FORMAT_SHARE * total,
        )
