"""Which offers may air in which slots, by length, kind, hours and days."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache
from statistics import mode

import numpy as np

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.planning.season.horizon import SeasonProblem
from daypart.core.planning.season.offers import Offer
from daypart.core.planning.season.tracks import Track
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import get_allowed_windows, get_placement_error
from daypart.core.schedule.rules import TimeWindow

_MAX_BREAK_RATIO = 1.4
"""Slot minutes per running minute, where the history does not show the channel's breaks."""
_STOCK_RATIO = 3
"""The episodes per slot that a strip should have to choose from."""


class SlotFit:
    """Builds masks over `offers`."""

    def __init__(self, season: SeasonProblem, offers: Sequence[Offer]) -> None:
        self.season, self.offers = season, offers
        self.is_series = np.array([offer.is_series for offer in offers], bool)
        self.is_numbered = np.array([offer.start is not None for offer in offers], bool)
        self.costs = np.array([offer.licence.cost or 0.0 for offer in offers])
        self.runs_left = np.array([offer.runs_left for offer in offers], np.int64)
        self.last_days = np.array(
            [self._to_index(offer.licence.available_to or date.max) for offer in offers], np.int64
        )
        """The index of each licence's last day. Day 0 is the first of the horizon."""
        season_count = max((len(offer.season_lengths) for offer in offers), default=1)
        self.season_lengths = np.zeros((len(offers), season_count), np.int64)
        for index, offer in enumerate(offers):
            self.season_lengths[index, : len(offer.season_lengths)] = offer.season_lengths
        # The length of a title from the history is a past slot's, so a short slot can take it.
        self._running_minutes = np.array(
            [offer.title.minutes * (offer.title.source != "history") for offer in offers]
        )
        slot_lengths = [self._list_slot_lengths(offer.title) for offer in offers]
        self._length_bounds = np.array([(n.start, n.stop - 1) for n in slot_lengths]).T
        self._free_days = np.array([o.licence.free_repeat_days or 0 for o in offers], np.int64)
        self._free_counts = np.array([_count_free_repeats(offer) for offer in offers], np.int64)
        self._days = self._build_day_mask()
        self._windows = self._list_windows()
        self._get_hours_mask = cache(self._build_hours_mask)
        self._get_length_mask = cache(self._build_length_mask)

    def count_offers(self, slots: Sequence[Airing]) -> IntArray:
        """Return the number of offers that have each slot's length and kind."""
        masks = zip(self._build_kind_masks(slots), slots, strict=True)
        counts = [(mask & self._get_length_mask(slot.minutes, 1)).sum() for mask, slot in masks]
        return np.array(counts, np.int64)

    def _build_kind_masks(self, slots: Sequence[Airing]) -> BoolArray:
        base, titles = self.season.base, [offer.title for offer in self.offers]
        return base.kinds.build_mask(titles, slots, is_freed=base.frees_kinds).T

    def count_charged_airings(self, track: Track) -> np.ndarray:
        """Return the runs that each offer uses per episode in `track`, after its free repeats."""
        if not track.repeats:
            return np.ones(len(self.offers), np.int64)
        get_day = self.season.get_day_index
        delay = max(get_day(airing) - get_day(track.slots[n]) for n, airing in track.repeats)
        repeat_count = np.bincount(track.sources).max() - 1
        free_counts = np.where(delay <= self._free_days, self._free_counts, 0)
        return np.asarray(1 + np.maximum(repeat_count - free_counts, 0))

    def _build_track_mask(self, track: Track) -> BoolArray:
        slot = track.slots[0]
        mask = self.runs_left >= self.count_charged_airings(track)
        mask &= self._get_length_mask(*_get_usual_length(track))
        if track.run:
            mask &= self.is_numbered
        elif len(track.slots) == 1:
            mask &= ~self.is_series
        strand = self.season.plan.strands.get(slot.strand)
        if strand and strand.budget is not None:
            mask &= self.costs <= strand.budget
        return np.array([mask & self._build_airing_mask(airing) for airing in track.airings])

    def _build_airing_mask(self, airing: Airing) -> BoolArray:
        base = self.season.base
        if base.rules.junctions and get_placement_error(
            replace(airing, title=" "), base.channel, {}, replace(base.rules, titles={})
        ):
            return np.zeros(len(self.offers), bool)
        minute = airing.start.hour * 60 + airing.start.minute
        mask = self._get_hours_mask(minute, airing.minutes)
        return np.asarray(mask & self._days[self.season.get_day_index(airing)])

    def _build_length_mask(self, minutes: int, episode_count: int) -> BoolArray:
        shortest, longest = self._length_bounds * episode_count
        return np.asarray((shortest <= minutes) & (minutes <= longest))

    def _list_slot_lengths(self, title: Title) -> range:
        """Return the lengths of the existing slots that `title` may take.

        A slot has its own breaks, so a title with a known running time needs no more than that.
        """
        lengths = self.season.base.slot_lengths
        _, minimum, maximum = lengths.get_slot_length(title)
        if title.source == "history":
            return range(minimum, maximum + 1)
        if lengths.break_ratio is None:
            maximum = max(maximum, int(_MAX_BREAK_RATIO * title.minutes))
        return range(title.minutes, maximum + 1)

    def build_masks(self, tracks: Sequence[Track]) -> BoolArray:
        """Return, by (airing of `tracks`, offer), whether the offer may air in it.

        An offer must be of the kind of at least half the slots in a track's first week.
        """
        samples = [
            [slot for slot in track.slots if slot.start < track.slots[0].start + timedelta(7)]
            for track in tracks
        ]
        kind_masks = self._build_kind_masks([slot for sample in samples for slot in sample])
        ends = np.cumsum([len(sample) for sample in samples])
        masks = []
        for track, kind_mask in zip(tracks, np.split(kind_masks, ends[:-1]), strict=True):
            mask, is_of_kind = self._build_track_mask(track), kind_mask.mean(axis=0) >= 0.5
            masks.append(mask & self._widen_kind(track, is_of_kind, mask.any(axis=0)))
        return np.concatenate(masks)

    def _widen_kind(self, track: Track, is_of_kind: BoolArray, is_legal: BoolArray) -> BoolArray:
        """Give a strip short of stock series from other times of day, nearest in rating first."""
        base = self.season.base
        episode_counts = self.season_lengths.sum(axis=1) * is_legal
        shortage = _STOCK_RATIO * track.planned_count - episode_counts @ is_of_kind
        if shortage <= 0 or track.planned_count == 1:
            return is_of_kind
        slot_kind, distances = base.kinds.get_slot_kind(track.slots[0]), {}
        for index in np.flatnonzero(is_legal & self.is_numbered & ~is_of_kind).tolist():
            title = self.offers[index].title
            kind, pattern = base.kinds.get_title_kind(title), base.title_patterns.get(title.name)
            if (
                slot_kind.cell is not None
                and kind.format in slot_kind.formats
                and (not slot_kind.genre or kind.genre in ("", slot_kind.genre))
                and pattern
                and pattern.slots
            ):
                distances[index] = abs(pattern.slots.rating - slot_kind.rating)
        nearest = np.array(sorted(distances, key=distances.__getitem__), np.int64)
        widened = is_of_kind.copy()
        widened[nearest[: np.searchsorted(episode_counts[nearest].cumsum(), shortage) + 1]] = True
        return widened

    def _build_hours_mask(self, minute: int, minutes: int) -> BoolArray:
        offer_indices, starts, lengths = self._windows
        mask = self._running_minutes <= minutes
        mask[offer_indices[(minute - starts) % MINUTES_PER_DAY + minutes > lengths]] = False
        return mask

    def _list_windows(self) -> np.ndarray:
        """Return the offer index, start and length of each window that must contain an airing."""
        windows = [
            (index, window.start, window.length)
            for index, offer in enumerate(self.offers)
            for window in (offer.licence.hours, *self._list_rule_windows(offer.title))
            if window.length < MINUTES_PER_DAY
        ]
        return np.array(windows, np.int64).reshape(-1, 3).T

    def _list_rule_windows(self, title: Title) -> list[TimeWindow]:
        return [window for window, _ in get_allowed_windows(title, self.season.base.rules)]

    def _build_day_mask(self) -> BoolArray:
        """Return, by (day, offer), whether it is licensed, rested and on no other own channel."""
        season = self.season
        days = np.arange(self._to_index(season.plan.last_day) + 2)
        first_days = [self._to_index(o.licence.available_from or date.min) for o in self.offers]
        mask = (days[:, None] >= np.array(first_days)) & (days[:, None] <= self.last_days)
        other_days: dict[str, set[int]] = {}
        for plan in season.base.other_plans:
            for airing in plan.get_airings_between(season.span[0], datetime.max):
                other_days.setdefault(airing.title, set()).add(season.get_day_index(airing))
        rest_days = max(season.base.rules.rest_days, 1)
        for index, offer in enumerate(self.offers):
            for day in map(self._to_index, offer.air_days):
                if day + rest_days > 0:
                    mask[max(day - rest_days + 1, 0) : day + rest_days, index] = False
            for day in other_days.get(offer.title.name, ()):
                mask[day : day + 1, index] = False
        return mask

    def _to_index(self, day: date) -> int:
        return (day - self.season.first_day).days


def _get_usual_length(track: Track) -> tuple[int, int]:
    """Return the most frequent minutes and episode count of the slots of `track`."""
    return mode((slot.minutes, slot.episodes_per_slot) for slot in track.slots)


def _count_free_repeats(offer: Offer) -> int:
    licence = offer.licence
    if licence.free_repeat_days is None:
        return 0
    return 1 if licence.free_repeats is None else licence.free_repeats
