"""The additive effects of the state-space model of an airing's level (its log rating).

Each effect has one time-varying value per key. All values start at zero, so with little data a
specific effect (this title, at this hour, at weekends) stays small and the general effects
determine the forecast.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from daypart.core.array_types import AnyFloatArray, AnyIntArray, BoolArray
from daypart.core.forecast.airing_arrays import AiringArrays, KeyArray, combine_keys

TermList = list[tuple[KeyArray, ArrayLike]]
"""Pairs of state keys and their coefficients, one element per airing."""
_BLOCK_ROWS = 2048
_MIN_BATCH_ELEMENTS = 1 << 16
"""Effects are encoded together until their terms times the airings reach this number."""


class EffectGroup(IntEnum):
    SLOT = 0
    SEASON = 1
    TITLE = 2
    FIT = 3
    """Interactions of the title with the hour, day and duration."""


@dataclass(frozen=True)
class StateEffect:
    name: str
    group: EffectGroup
    prior_std: float
    """Standard deviation of the effect's values, before tuning."""
    decay_days: float
    """Days in which a value decays to 1/e, before tuning."""
    encode: Callable[[AiringArrays], TermList]
    learns_from_events: bool = False
    """True if the effect is specific to a title, its kind or a day. An event updates no other."""


def _encode_category(*parts: ArrayLike, weight: ArrayLike = 1.0) -> TermList:
    return [(combine_keys(*parts), weight)]


def _encode_curve(
    position: AnyFloatArray, *parts: ArrayLike, weight: float | BoolArray = 1.0
) -> TermList:
    """Encode a piecewise-linear function of `position`, with knots at the integers."""
    lower_knot = np.floor(position)
    fraction = position - lower_knot
    lower_key, upper_key = combine_keys(combine_keys(*parts), (lower_knot, lower_knot + 1))
    return [(lower_key, (1 - fraction) * weight), (upper_key, fraction * weight)]


def _encode_annual_harmonic(
    rows: AiringArrays, cycles_per_year: int, *parts: ArrayLike
) -> TermList:
    angle = 2 * np.pi * cycles_per_year * rows.day / 365.25
    return [(combine_keys(*parts, 0), np.sin(angle)), (combine_keys(*parts, 1), np.cos(angle))]


def _encode_title_words(rows: AiringArrays) -> TermList:
    return [(word, word != 0) for word in rows.words.T]


def _encode_similar_titles(rows: AiringArrays) -> TermList:
    return list(zip(rows.similar_titles.T, rows.similarity.T, strict=True))


def _encode_periods(rows: AiringArrays) -> TermList:
    """Encode each of the user's periods per channel, daypart and day type."""
    slot = combine_keys(rows.channel, _get_daypart_index(rows), rows.weekend)
    return [(combine_keys(period, slot), period != 0) for period in rows.periods.T]


def _encode_episode_curve(rows: AiringArrays) -> TermList:
    """Encode each channel's audience trend over log2 of the episode number."""
    position = np.log2(np.fmax(rows.episode, 1))
    return _encode_curve(position, rows.channel, weight=~np.isnan(rows.episode))


def _standardise_values(values: AnyFloatArray, centre: float, scale: float) -> AnyFloatArray:
    return np.nan_to_num((values - centre) / scale)


def _get_log_duration(rows: AiringArrays) -> AnyFloatArray:
    return np.log2(rows.minutes)


def _get_shape(rows: AiringArrays) -> tuple[AnyIntArray, AnyFloatArray]:
    """Return the binned start and duration, which identify formats such as a match's first half."""
    return (rows.minute + 7) // 15, np.round(2 * _get_log_duration(rows))


def _get_daypart_index(rows: AiringArrays) -> AnyIntArray:
    return rows.minute // 180


# Name, group, prior standard deviation, decay in days, and encoder. Sorted by group.
# fmt: off
EFFECTS = (
    StateEffect("channel", EffectGroup.SLOT, 0.12, 2000,
        lambda rows: _encode_category(rows.channel)),
    StateEffect("hour", EffectGroup.SLOT, 0.35, 6000,
        lambda rows: _encode_curve(rows.middle_hour / 2)),
    StateEffect("half hour", EffectGroup.SLOT, 0.05, 2000,
        lambda rows: _encode_curve(rows.middle_hour * 2)),
    StateEffect("weekday hour", EffectGroup.SLOT, 0.05, 2000,
        lambda rows: _encode_curve(rows.middle_hour / 2, rows.weekday)),
    StateEffect("channel hour", EffectGroup.SLOT, 0.13, 3000,
        lambda rows: _encode_curve(rows.middle_hour, rows.channel)),
    StateEffect("weekend slot", EffectGroup.SLOT, 0.1, 1000,
        lambda rows: _encode_curve(rows.middle_hour, rows.channel, rows.weekend)),
    StateEffect("weekday slot", EffectGroup.SLOT, 0.075, 800,
        lambda rows: _encode_curve(rows.middle_hour / 2, rows.channel, rows.weekday)),
    StateEffect("slot short term", EffectGroup.SLOT, 0.05, 25,
        lambda rows: _encode_curve(rows.middle_hour / 2, rows.channel, rows.weekend)),
    StateEffect("weekday short term", EffectGroup.SLOT, 0.05, 30,
        lambda rows: _encode_curve(rows.middle_hour / 1.5, rows.channel, rows.weekday)),
    StateEffect("weekday start", EffectGroup.SLOT, 0.05, 100,
        lambda rows: _encode_curve(rows.minute / 30, rows.channel, rows.weekday)),
    StateEffect("start", EffectGroup.SLOT, 0.07, 400,
        lambda rows: _encode_category(rows.channel, rows.weekend, (rows.minute + 7) // 15)),
    StateEffect("market daily", EffectGroup.SEASON, 0.04, 1,
        lambda rows: _encode_category(rows.day * 0),
        learns_from_events=True),
    StateEffect("hour daily", EffectGroup.SEASON, 0.05, 1,
        lambda rows: _encode_curve(rows.middle_hour / 3),
        learns_from_events=True),
    StateEffect("market short term", EffectGroup.SEASON, 0.04, 40,
        lambda rows: _encode_category(rows.day * 0)),
    StateEffect("channel daily", EffectGroup.SEASON, 0.07, 1,
        lambda rows: _encode_category(rows.channel, _get_daypart_index(rows)),
        learns_from_events=True),
    StateEffect("year", EffectGroup.SEASON, 0.04, 5000,
        lambda rows: _encode_annual_harmonic(rows, 1, _get_daypart_index(rows))),
    StateEffect("half year", EffectGroup.SEASON, 0.02, 5000,
        lambda rows: _encode_annual_harmonic(rows, 2, rows.day * 0)),
    StateEffect("week of the year", EffectGroup.SEASON, 0.02, 3000,
        lambda rows: _encode_curve(rows.day % 365.25 / 7)),
    StateEffect("holiday", EffectGroup.SEASON, 0.1, 3000,
        lambda rows: _encode_category(_get_daypart_index(rows), rows.weekend, weight=rows.holiday)),
    StateEffect("holiday eve", EffectGroup.SEASON, 0.05, 3000,
        lambda rows: _encode_category(_get_daypart_index(rows), weight=rows.holiday_eve)),
    StateEffect("period", EffectGroup.SEASON, 0.15, 8000, _encode_periods),
    StateEffect("fixed date", EffectGroup.SEASON, 0.15, 8000,
        lambda rows: _encode_category(rows.fixed_date, weight=rows.fixed_date != 0)),
    StateEffect("fixed date hour", EffectGroup.SEASON, 0.1, 8000,
        lambda rows: _encode_category(
            rows.fixed_date, _get_daypart_index(rows), weight=rows.fixed_date != 0)),
    StateEffect("title", EffectGroup.TITLE, 0.08, 1500,
        lambda rows: _encode_category(rows.channel, rows.title),
        learns_from_events=True),
    StateEffect("title short term", EffectGroup.TITLE, 0.06, 20,
        lambda rows: _encode_category(rows.channel, rows.title),
        learns_from_events=True),
    StateEffect("series", EffectGroup.TITLE, 0.06, 1500, lambda rows: _encode_category(rows.stem),
        learns_from_events=True),
    StateEffect("title prefix", EffectGroup.TITLE, 0.06, 500,
        lambda rows: _encode_category(rows.channel, rows.prefix),
        learns_from_events=True),
    StateEffect("title prefix short term", EffectGroup.TITLE, 0.06, 20,
        lambda rows: _encode_category(rows.channel, rows.prefix),
        learns_from_events=True),
    StateEffect("first word short term", EffectGroup.TITLE, 0.06, 20,
        lambda rows: _encode_curve(rows.middle_hour / 3, rows.channel, rows.words[:, 0]),
        learns_from_events=True),
    StateEffect("first word", EffectGroup.TITLE, 0.06, 700,
        lambda rows: _encode_category(rows.channel, rows.words[:, 0], _get_daypart_index(rows)),
        learns_from_events=True),
    StateEffect("words", EffectGroup.TITLE, 0.06, 2000, _encode_title_words,
        learns_from_events=True),
    StateEffect("similar titles", EffectGroup.TITLE, 0.06, 2000, _encode_similar_titles,
        learns_from_events=True),
    StateEffect("genre", EffectGroup.TITLE, 0.05, 1000,
        lambda rows: _encode_category(rows.channel, rows.genre, weight=rows.genre != 0),
        learns_from_events=True),
    StateEffect("score", EffectGroup.TITLE, 0.05, 3000,
        lambda rows: _encode_category(
            rows.channel, weight=_standardise_values(rows.score, 6.5, 1.5))),
    StateEffect("premiere", EffectGroup.TITLE, 0.08, 1000,
        lambda rows: _encode_category(rows.channel, weight=rows.premiere_sign)),
    StateEffect("first run", EffectGroup.TITLE, 0.04, 300,
        lambda rows: _encode_category(rows.channel, rows.title, weight=rows.premiere_sign),
        learns_from_events=True),
    StateEffect("episode", EffectGroup.TITLE, 0.05, 2000, _encode_episode_curve),
    StateEffect("finale", EffectGroup.TITLE, 0.05, 3000,
        lambda rows: _encode_category(rows.channel, weight=rows.finale)),
    StateEffect("genre hour", EffectGroup.FIT, 0.07, 1500,
        lambda rows: _encode_curve(
            rows.middle_hour / 3, rows.genre, rows.weekend, weight=rows.genre != 0),
        learns_from_events=True),
    StateEffect("duration", EffectGroup.FIT, 0.05, 1500,
        lambda rows: _encode_curve(
            _get_log_duration(rows), rows.channel, _get_daypart_index(rows))),
    StateEffect("title hour", EffectGroup.FIT, 0.08, 500,
        lambda rows: _encode_curve(rows.middle_hour / 3, rows.channel, rows.stem),
        learns_from_events=True),
    StateEffect("title slot", EffectGroup.FIT, 0.08, 100,
        lambda rows: _encode_curve(rows.middle_hour / 1.5, rows.channel, rows.title, rows.weekend),
        learns_from_events=True),
    StateEffect("title weekday", EffectGroup.FIT, 0.05, 200,
        lambda rows: _encode_category(
            rows.channel, rows.title, rows.weekday, _get_daypart_index(rows)),
        learns_from_events=True),
    StateEffect("title duration", EffectGroup.FIT, 0.04, 3000,
        lambda rows: _encode_curve(_get_log_duration(rows), rows.channel, rows.stem),
        learns_from_events=True),
    StateEffect("first word duration", EffectGroup.FIT, 0.04, 2000,
        lambda rows: _encode_category(
            rows.channel, rows.words[:, 0], np.round(1.5 * _get_log_duration(rows)),
            rows.minute // 120),
        learns_from_events=True),
    StateEffect("words hour", EffectGroup.FIT, 0.025, 3000,
        lambda rows: [(combine_keys(word, rows.minute // 240), word != 0)
                      for word in rows.words.T[:4]],
        learns_from_events=True),
    StateEffect("start and duration", EffectGroup.FIT, 0.03, 600,
        lambda rows: _encode_category(*_get_shape(rows))),
    StateEffect("weekday start and duration", EffectGroup.FIT, 0.03, 2000,
        lambda rows: _encode_category(rows.channel, rows.weekday, *_get_shape(rows))),
)
# fmt: on
GROUP_BY_EFFECT = np.array([effect.group for effect in EFFECTS])


@dataclass(frozen=True)
class DesignMatrix:
    """The terms of a set of airings, with one row per airing and one column per term."""

    keys: KeyArray
    """The distinct state keys."""
    codes: AnyIntArray
    """Indices into `keys`."""
    weights: AnyFloatArray
    effect_index: AnyIntArray
    """Per column, the index into `EFFECTS`."""


def _iterate_term_batches(rows: AiringArrays) -> Iterator[tuple[TermList, list[int], list[int]]]:
    """Yield the terms that have a nonzero weight, with each one's index in `EFFECTS` and its rank
    in that effect. A week is one batch, and a long history has one batch per effect.
    """
    terms: TermList = []
    effect_indices, ranks = list[int](), list[int]()
    for effect_index, effect in enumerate(EFFECTS):
        effect_terms = [term for term in effect.encode(rows) if np.count_nonzero(term[1])]
        terms += effect_terms
        effect_indices += [effect_index] * len(effect_terms)
        ranks += range(len(effect_terms))
        if terms and (len(terms) * len(rows) >= _MIN_BATCH_ELEMENTS or effect is EFFECTS[-1]):
            yield terms, effect_indices, ranks
            terms, effect_indices, ranks = [], [], []


def build_design_matrix(rows: AiringArrays) -> DesignMatrix:
    """Return the terms of `rows`, without the columns whose weights are all 0."""
    keys, codes, weights, effect_indices = [np.zeros(0, np.int64)], [], [], []
    key_count = 0
    for terms, term_effects, term_ranks in _iterate_term_batches(rows):
        term_keys = np.empty((len(terms), len(rows)), np.int64)
        term_weights = np.empty(term_keys.shape, np.float32)
        for index, term in enumerate(terms):
            term_keys[index], term_weights[index] = term
        # Terms of weight 0 get a key per column, so that no row holds one key twice.
        term_keys = np.where(term_weights != 0, term_keys, np.array(term_ranks)[:, None])
        term_codes, unique_keys = pd.factorize(
            combine_keys(np.array(term_effects)[:, None], term_keys).ravel()
        )
        keys.append(unique_keys)
        codes.append((term_codes + key_count).astype(np.uint32).reshape(term_keys.shape))
        # A constant weight is not stored per row until the matrix is assembled.
        is_constant = len(rows) > _BLOCK_ROWS and all(np.ndim(weight) == 0 for _, weight in terms)
        weights.append(
            np.broadcast_to(term_weights[:, :1].copy(), term_weights.shape)
            if is_constant
            else term_weights
        )
        effect_indices += term_effects
        key_count += len(unique_keys)

    def stack_columns(parts: list[NDArray[Any]]) -> NDArray[Any]:
        matrix = np.empty((len(rows), len(effect_indices)), parts[0].dtype)
        # Transposing in blocks of rows stays within the CPU cache.
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = np.vstack([part[:, start : start + _BLOCK_ROWS] for part in parts])
            matrix[start : start + _BLOCK_ROWS] = block.T
        parts.clear()
        return matrix

    return DesignMatrix(
        np.concatenate(keys),
        stack_columns(codes),
        stack_columns(weights),
        np.array(effect_indices, np.uint32),
    )
