"""The kernel's input (slots, and the quantities to compute for each), and slot conversions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy.parameter_layout import MAX_SCORE, ParameterLayout
from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock

SLOT_MINUTES = 30
"""The slot length used for pooling observations and stating rules."""
SLOTS_PER_DAY = MINUTES_PER_DAY // SLOT_MINUTES
SLOTS_PER_WEEK = 7 * SLOTS_PER_DAY


@dataclass(frozen=True, eq=False)
class InferenceQuery:
    genre: IntArray
    hour: FloatArray
    """The hour of the broadcast day, which exceeds 24 after midnight."""
    day: FloatArray
    """See `get_model_day_numbers`."""
    offsets: IntArray
    """The requests of slot s are `offsets[s]:offsets[s + 1]` in `quantities` and `score`."""
    quantities: NDArray[np.int8]
    score: FloatArray
    """The title's score, or last week's for a control action.

    A slot's rating requests must be in ascending order of score.
    """

    @staticmethod
    def from_slots(
        genre: ArrayLike, hour: ArrayLike, day: ArrayLike, requests: Sequence[tuple[int, ArrayLike]]
    ) -> InferenceQuery:
        """Build a query that evaluates the same (quantity, scores) `requests` in every slot."""
        genre, hour, day = (np.ravel(column) for column in np.broadcast_arrays(genre, hour, day))
        score = np.empty((len(hour), len(requests)))
        for column, (_, scores) in enumerate(requests):
            score[:, column] = scores
        return InferenceQuery(
            np.array(genre, np.int64),
            np.array(hour, np.float64),
            np.array(day, np.float64),
            np.arange(len(hour) + 1) * len(requests),
            np.tile(np.array([quantity for quantity, _ in requests], np.int8), len(hour)),
            score.ravel().clip(0, MAX_SCORE),
        )

    def evaluate_models(self, layout: ParameterLayout, models: FloatArray) -> FloatArray:
        """Return one row of outputs for each row of `models`."""
        return self._run_kernel(layout, models, np.empty((0, 3)))

    def evaluate_with_terms(
        self, layout: ParameterLayout, values: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return one model's outputs, and the three term memberships of each output."""
        terms = np.empty((len(self.quantities), 3))
        return self._run_kernel(layout, values, terms)[0], terms

    def _run_kernel(
        self, layout: ParameterLayout, models: FloatArray, terms: FloatArray
    ) -> FloatArray:
        # Imported here because numba adds a third of a second to start-up.
        from daypart.core.fuzzy.kernel import allocate_scratch, run_forward_model

        models = np.array(models, np.float64, order="C", ndmin=2)
        outputs = np.empty((len(models), len(self.quantities)))
        slots = self.genre, self.hour, self.day, self.offsets, self.quantities, self.score
        run_forward_model(models, len(layout.times), *slots, outputs, terms, allocate_scratch())
        return outputs


def get_model_day_order(clock: BroadcastClock) -> list[int]:
    """Return the weekdays in the model's order, in which the channel's weekend comes last."""
    first_weekday = next(
        (d for d in range(7) if d not in clock.weekend and (d - 1) % 7 in clock.weekend), 0
    )
    return sorted(((first_weekday + n) % 7 for n in range(7)), key=lambda day: day in clock.weekend)


def get_model_day_numbers(clock: BroadcastClock, timestamps: ArrayLike) -> IntArray:
    """Return the model's day number, 1 to 7, for each of `timestamps`."""
    return np.argsort(get_model_day_order(clock))[clock.get_weekdays(timestamps)] + 1


def get_slot_indices(clock: BroadcastClock, minutes: ArrayLike) -> IntArray:
    """Return the slot index for each of the broadcast `minutes`."""
    slots = (np.asarray(minutes) - clock.day_start) // SLOT_MINUTES
    return np.asarray(slots, np.int64).clip(0, SLOTS_PER_DAY - 1)


def get_slot_hours(clock: BroadcastClock) -> FloatArray:
    """Return the midpoint of each slot, in hours of the broadcast day."""
    return (
        np.asarray(clock.day_start + SLOT_MINUTES * (np.arange(SLOTS_PER_DAY) + 0.5), np.float64)
        / 60
    )


def get_midpoint_minutes(
    clock: BroadcastClock, starts: ArrayLike, minutes: ArrayLike
) -> FloatArray:
    """Return each airing's midpoint as a broadcast minute, clipped to its starting day."""
    lengths = np.nan_to_num(np.asarray(minutes, np.float64), nan=SLOT_MINUTES)
    return np.minimum(
        clock.get_broadcast_minutes(starts) + lengths / 2, clock.day_start + MINUTES_PER_DAY - 1.0
    )
