"""Airings as NumPy column arrays, with names hashed to 64-bit keys."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date
from functools import lru_cache
from hashlib import blake2b
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from daypart.core.array_types import AnyFloatArray, AnyIntArray, AnyTable, BoolArray
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.channel import Channel

KeyArray = NDArray[np.int64]
SimilarTitleMap = Mapping[str, Sequence[tuple[str, float]]]
"""Maps a title to its most similar titles and their similarities."""

MAX_TITLE_WORDS = 6
MAX_SIMILAR_TITLES = 3
_WORD_PATTERN = re.compile(r"[^\W\d_]+")
_HASH_MULTIPLIER, _HASH_SHIFT, _HASH_INCREMENT = map(np.array, (-7046029254386353131, 29, 1))
"""Arrays, because converting a scalar takes NumPy longer than hashing a week's airings."""
_HASH_SEED = np.ones(1, np.int64)


@dataclass(frozen=True)
class AiringArrays:
    """Columns of equal length, one element per airing. A key of 0 or a NaN means unknown."""

    channel: KeyArray
    title: KeyArray
    stem: KeyArray
    """The title without digits, so that the seasons of a series share a key."""
    prefix: KeyArray
    """The first two words of the title."""
    words: KeyArray
    similar_titles: KeyArray
    similarity: AnyFloatArray
    genre: KeyArray
    start: AnyIntArray
    """Minutes since 1970."""
    day: AnyIntArray
    """The broadcast day, in days since 1970."""
    minute: AnyIntArray
    minutes: AnyFloatArray
    weekday: AnyIntArray
    weekend: BoolArray
    holiday: BoolArray
    holiday_eve: BoolArray
    """True on the day before a holiday, when viewers watch later."""
    periods: KeyArray
    """One column per name of the user's periods: its key on those days, and otherwise 0."""
    fixed_date: AnyIntArray
    """The month and day if that date's ratings are unusual every year. See `mark_fixed_dates`."""
    season: AnyFloatArray
    episode: AnyFloatArray
    premiere: AnyFloatArray
    finale: BoolArray
    score: AnyFloatArray
    buzz: AnyFloatArray

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, selection: AnyIntArray | BoolArray | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[selection] for column in fields(self)))

    @property
    def middle_hour(self) -> AnyFloatArray:
        """The broadcast hour at the middle of the airing."""
        return (self.minute + self.minutes / 2) / 60

    @property
    def end(self) -> AnyFloatArray:
        return self.start + self.minutes

    @property
    def premiere_sign(self) -> AnyFloatArray:
        """1 for a premiere, -1 for a repeat and 0 where it is not known."""
        return np.nan_to_num(2 * self.premiere - 1)


def build_airing_arrays(
    table: AnyTable,
    channel: Channel,
    holidays: Sequence[date],
    catalogue: Catalogue,
    similar_titles: SimilarTitleMap,
) -> AiringArrays:
    """Convert a schedule or history `table`, taking missing genres and scores from `catalogue`.

    Rows with no channel name are assigned to `channel`.
    """
    clock, channels = channel.clock, _hash_column(table["channel"])
    title_index, unique = pd.factorize(table["title"])
    names: list[str] = unique.tolist()
    title_keys = np.array([_hash_title(name) for name in names], np.int64).reshape(
        -1, 3 + MAX_TITLE_WORDS
    )[title_index]
    titles = [catalogue.get(name) for name in names]
    catalogue_genre = np.array(
        [hash_name(title.genre) if title else 0 for title in titles], np.int64
    )
    catalogue_score = np.array([title.score if title else None for title in titles], float)
    # Each title is its own first neighbour, so that its ratings update the effect that similar
    # titles read.
    neighbour_keys = np.zeros((len(names), MAX_SIMILAR_TITLES + 1), np.int64)
    similarity = np.zeros(neighbour_keys.shape)
    similarity[:, 0] = 1
    for row, name in enumerate(names):
        neighbour_keys[row, 0] = hash_name(name)
        others = similar_titles.get(name, ())[:MAX_SIMILAR_TITLES]
        for column, (other, weight) in enumerate(others, 1):
            neighbour_keys[row, column], similarity[row, column] = hash_name(other), weight
    genre, score = _hash_column(table["genre"]), np.asarray(table["score"], float)
    starts = np.asarray(table["start"]).astype("datetime64[m]")
    day = clock.get_broadcast_days(starts).astype(np.int64)
    holiday_days = np.array(holidays, "datetime64[D]").astype(np.int64)
    return AiringArrays(
        channel=np.where(channels == 0, hash_name(channel.name), channels),
        title=title_keys[:, 0],
        stem=title_keys[:, 1],
        prefix=title_keys[:, 2],
        words=title_keys[:, 3:],
        similar_titles=neighbour_keys[title_index],
        similarity=similarity[title_index],
        genre=np.where(genre == 0, catalogue_genre[title_index], genre),
        start=starts.astype(np.int64),
        day=day,
        minute=clock.get_broadcast_minutes(starts),
        minutes=np.maximum(np.nan_to_num(np.asarray(table["minutes"], float), nan=30), 1),
        weekday=clock.get_weekdays(starts),
        weekend=clock.get_weekend_mask(starts),
        holiday=np.isin(day, holiday_days),
        holiday_eve=np.isin(day + 1, holiday_days),
        periods=_build_period_keys(channel, day),
        fixed_date=np.zeros_like(day),
        season=np.asarray(table["season"], float),
        episode=np.asarray(table["episode"], float),
        premiere=np.asarray(table["premiere"], float),
        finale=np.asarray(table["finale"], float) == 1,
        score=np.where(np.isnan(score), catalogue_score[title_index], score),
        buzz=np.log1p(np.maximum(np.asarray(table["buzz"], float), 0)),
    )


@lru_cache(maxsize=1 << 16)
def hash_name(name: str) -> int:
    """Return a 64-bit hash that is stable across processes and machines, or 0 if `name` is
    empty.
    """
    digest = blake2b(name.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) if name else 0


def hash_title_prefix(title: str) -> int:
    """Return the key of the first two words of `title`."""
    return _hash_title(title)[2]


def combine_keys(*parts: ArrayLike) -> KeyArray:
    """Hash arrays of keys or integers into one key per element."""
    key = _HASH_SEED
    for part in parts:
        mixed = key if key is _HASH_SEED else key ^ (key >> _HASH_SHIFT)
        key = (mixed ^ np.asarray(part, np.int64)) * _HASH_MULTIPLIER + _HASH_INCREMENT
    return key


def _build_period_keys(channel: Channel, day: AnyIntArray) -> KeyArray:
    names = sorted({period.name.casefold() for period in channel.periods})
    keys, dates = np.zeros((len(day), len(names)), np.int64), day.astype("datetime64[D]")
    for period in channel.periods:
        name = period.name.casefold()
        is_inside = (dates >= period.first_day) & (dates <= period.last_day)
        keys[is_inside, names.index(name)] = hash_name(name)
    return keys


def _hash_column(column: pd.Series[str] | NDArray[np.object_]) -> KeyArray:
    name_index, names = pd.factorize(column)
    return np.array([hash_name(name) for name in names.tolist()], np.int64)[name_index]


@lru_cache(maxsize=1 << 16)
def _hash_title(name: str) -> tuple[int, ...]:
    words = _WORD_PATTERN.findall(name.casefold()) or [name]
    distinct = [*dict.fromkeys(words), *[""] * MAX_TITLE_WORDS][:MAX_TITLE_WORDS]
    return tuple(map(hash_name, (name, " ".join(words), " ".join(words[:2]), *distinct)))
