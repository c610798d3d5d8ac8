"""A channel's tuned knowledge base, and fuzzy inference on a schedule."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daypart.core.array_types import AnyTable, FloatArray, IntArray
from daypart.core.fuzzy.expert_settings import ExpertSettings, TimeOfDay
from daypart.core.fuzzy.genre_mapping import GenreMapping, get_default_genre
from daypart.core.fuzzy.inference_query import (
    SLOTS_PER_DAY,
    SLOTS_PER_WEEK,
    InferenceQuery,
    get_midpoint_minutes,
    get_model_day_numbers,
    get_slot_indices,
)
from daypart.core.fuzzy.observed_demand import ObservedDemand
from daypart.core.fuzzy.parameter_layout import (
    BREAK_FACTOR,
    CONTROL,
    DEMAND,
    MAX_SCORE,
    PARTS_BY_QUANTITY,
    RATING,
    RESTORED,
    ParameterLayout,
)
from daypart.core.fuzzy.prior import ParameterPrior, build_prior
from daypart.core.fuzzy.title_scores import TitleScores
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import BroadcastClock

_MIN_RATING = 0.2
"""The minimum estimate on the model's scale, so that a correction can always be a ratio to it."""
_OUTPUT_RANGES = {
    DEMAND: (0, MAX_SCORE),
    CONTROL: (-MAX_SCORE, MAX_SCORE),
    BREAK_FACTOR: (0, 1),
    RESTORED: (_MIN_RATING, np.inf),
    RATING: (_MIN_RATING, np.inf),
}


@dataclass(frozen=True, eq=False)
class FuzzyInference:
    """The model's quantities as parallel arrays, with one element per airing."""

    genre: IntArray
    """Indices into `KnowledgeBase.genres`."""
    demand: FloatArray
    """For the row's genre at the middle of the airing, 0 to 10."""
    supply: FloatArray
    """The score of the scheduled title, 0 to 10."""
    last_supply: FloatArray
    """The score last observed in this slot of the week, or `supply` if there is none."""
    control: FloatArray
    """The recommended change to `last_supply`."""
    break_factor: FloatArray
    restored: FloatArray
    estimate: FloatArray
    """The channel's rating. Like `restored`, it is in the channel's unit."""

    @property
    def score_shortfall(self) -> FloatArray:
        """The recommended score minus the scheduled title's score."""
        return np.clip(self.last_supply + self.control, 0, MAX_SCORE) - self.supply


@dataclass(frozen=True)
class KnowledgeBase:
    clock: BroadcastClock
    genre_mapping: GenreMapping
    times: tuple[TimeOfDay, ...]
    values: tuple[float, ...]
    """Tuned parameters in the order of `layout.cells`, without pins."""
    scores: TitleScores = field(default_factory=TitleScores)
    unit: float = 1.0
    """The rating, in the channel's unit, of one point on the model's scale of 0 to 20."""
    last_scores: tuple[float | None, ...] = (None,) * SLOTS_PER_WEEK
    """Indexed by model day and slot."""
    measured_demand: bool = False
    measured_control: bool = False
    measured_break_factor: bool = False
    """The matrices of a quantity that was not measured keep their prior values."""
    losses: tuple[float, ...] = ()
    """The loss after each tuning round."""
    aired_mask: bytes = b""
    """Indexed by genre, day and slot: 1 where any channel aired that genre."""
    observed_demand: ObservedDemand = field(default_factory=ObservedDemand)

    @property
    def genres(self) -> tuple[str, ...]:
        return self.genre_mapping.names

    @property
    def layout(self) -> ParameterLayout:
        return _get_layout(self.genres, self.times, self.clock)

    def get_prior(self, expert_settings: ExpertSettings) -> ParameterPrior:
        return build_prior(self.genres, self.times, self.clock, expert_settings)

    def is_fitted(self, part: str) -> bool:
        """Return whether `part` was tuned on observations, rather than left at its prior values."""
        measured = {
            DEMAND: self.measured_demand,
            CONTROL: self.measured_control,
            BREAK_FACTOR: self.measured_break_factor,
            RATING: bool(self.losses),
        }
        return any(
            measured[quantity] and part in parts for quantity, parts in PARTS_BY_QUANTITY.items()
        )

    def get_parameters(self, expert_settings: ExpertSettings | None = None) -> FloatArray:
        """Return the parameter vector, with the pins of `expert_settings` applied."""
        return self.layout.apply_pins(self._value_array, expert_settings)

    def infer_schedule(
        self, table: AnyTable, expert_settings: ExpertSettings | None = None
    ) -> FuzzyInference:
        """Run inference for each row of a schedule `table`.

        An open slot is scored as a new title.
        """
        starts = np.asarray(table["start"])
        return self.infer_slots(
            self.genre_mapping.get_indices(table),
            get_midpoint_minutes(self.clock, starts, np.asarray(table["minutes"])),
            get_model_day_numbers(self.clock, starts),
            self.scores.score_schedule(table),
            expert_settings,
        )

    def infer_slots(
        self,
        genre: IntArray,
        minute: FloatArray,
        day: IntArray,
        score: FloatArray,
        expert_settings: ExpertSettings | None,
    ) -> FuzzyInference:
        """Run inference on parallel arrays of genre index, broadcast minute, day and score."""
        last_score = self._last_score_array[day - 1, get_slot_indices(self.clock, minute)]
        last_score = np.where(np.isnan(last_score), score, last_score)
        requests: list[tuple[int, ArrayLike]] = [
            (DEMAND, 0),
            (CONTROL, last_score),
            (BREAK_FACTOR, 0),
        ]
        requests += [(RESTORED, score), (RATING, score)]
        query = InferenceQuery.from_slots(genre, minute / 60, day, requests)
        outputs = query.evaluate_models(self.layout, self.get_parameters(expert_settings)).reshape(
            -1, len(requests)
        )
        demand, *other_outputs = (
            self.scale_outputs(quantity, outputs[:, index])
            for index, (quantity, _) in enumerate(requests)
        )
        return FuzzyInference(genre, demand, score, last_score, *other_outputs)

    def scale_outputs(self, quantity: int, outputs: FloatArray) -> FloatArray:
        """Clip `outputs` to the range of `quantity`. Convert ratings to the channel's unit."""
        low, high = _OUTPUT_RANGES[quantity]
        unit = self.unit if quantity in (RESTORED, RATING) else 1.0
        return np.asarray(outputs.clip(low, high) * unit)

    def predict_demand(
        self, starts: ArrayLike, expert_settings: ExpertSettings | None = None
    ) -> FloatArray:
        """Return the demand at each of `starts` (rows) for each genre (columns)."""
        hour = self.clock.get_broadcast_minutes(starts) / 60
        day = get_model_day_numbers(self.clock, starts)
        genres = np.arange(len(self.genres))
        query = InferenceQuery.from_slots(genres, hour[:, None], day[:, None], [(DEMAND, 0)])
        demand = query.evaluate_models(self.layout, self.get_parameters(expert_settings))
        return self.scale_outputs(DEMAND, demand.reshape(-1, len(genres)))

    def get_observed_mask(self, day: ArrayLike, minute: ArrayLike) -> NDArray[np.bool_]:
        """Return whether each genre (last axis) ever aired at broadcast `minute` on a day of the
        same type (weekday or weekend) as model `day`.
        """
        weekend = np.asarray(day) > 7 - len(self.clock.weekend)
        return np.array(
            self._aired_by_day_type[weekend.astype(int), get_slot_indices(self.clock, minute)]
        )

    def get_title_score(self, title: Title | str) -> tuple[float, str]:
        """Return a title's first-run score, 0 to 10, and a description of its source."""
        if isinstance(title, str):
            return self.scores.score_title(title, None)
        return self.scores.score_title(title.name, title.score)

    @cached_property
    def _value_array(self) -> FloatArray:
        return np.array(self.values)

    @cached_property
    def _aired_by_day_type(self) -> NDArray[np.bool_]:
        shape = len(self.genres), 7, SLOTS_PER_DAY
        aired = (
            np.frombuffer(self.aired_mask, bool).reshape(shape)
            if self.aired_mask
            else np.zeros(shape)
        )
        day_groups = np.split(aired, [7 - len(self.clock.weekend)], axis=1)
        return np.array([days.any(axis=1).T for days in day_groups])

    @cached_property
    def _last_score_array(self) -> FloatArray:
        return np.array(self.last_scores, float).reshape(7, SLOTS_PER_DAY)


@lru_cache(maxsize=16)
def _get_layout(
    genres: tuple[str, ...], times: tuple[TimeOfDay, ...], clock: BroadcastClock
) -> ParameterLayout:
    return build_prior(genres, times, clock, ExpertSettings()).layout


def create_untuned_knowledge_base(
    clock: BroadcastClock, expert_settings: ExpertSettings
) -> KnowledgeBase:
    """Return a knowledge base with the prior's initial values."""
    default_genre = get_default_genre(expert_settings, expert_settings.added_genres)
    names = tuple(dict.fromkeys([*sorted(expert_settings.added_genres), default_genre]))
    genre_mapping = GenreMapping(
        names,
        {name: index for index, name in enumerate(names)},
        default_index=names.index(default_genre),
    )
    initial_values = build_prior(
        genre_mapping.names, expert_settings.times, clock, expert_settings
    ).initial_values
    return KnowledgeBase(
        clock, genre_mapping, expert_settings.times, tuple(initial_values.tolist())
    )


def load_kernel() -> None:
    """Load the kernel, or compile it on the first run.

    This is slow, so call it in the background.
    """
    create_untuned_knowledge_base(BroadcastClock(), ExpertSettings()).predict_demand(
        np.zeros(1, "datetime64[s]")
    )
