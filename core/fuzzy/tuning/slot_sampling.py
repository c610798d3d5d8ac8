"""Sampling of the history by half-hour slot, and the weight of a sample by its age."""

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy.inference_query import SLOT_MINUTES, SLOTS_PER_DAY, get_model_day_numbers
from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock

_HALF_LIFE_WEEKS = 8


def compute_recency_weights(age_weeks: IntArray) -> FloatArray:
    # Keep a minimum weight: old weeks are the only data for some genres and hours.
    return np.maximum(0.5 ** (age_weeks / _HALF_LIFE_WEEKS), 0.01)


def expand_to_slots(
    table: pd.DataFrame, clock: BroadcastClock
) -> tuple[IntArray, IntArray, FloatArray]:
    """For each slot that a row overlaps: the row, the slot since the epoch, and the minutes."""
    start_minutes = table["start"].to_numpy("datetime64[m]").astype(np.int64) - clock.day_start
    end_minutes = start_minutes + np.nan_to_num(table["minutes"].to_numpy(), nan=SLOT_MINUTES).clip(
        1, MINUTES_PER_DAY
    )
    counts = np.ceil(end_minutes / SLOT_MINUTES).astype(np.int64) - start_minutes // SLOT_MINUTES
    row = np.repeat(np.arange(len(table)), counts)
    slot = (
        start_minutes[row] // SLOT_MINUTES + np.arange(len(row)) - (np.cumsum(counts) - counts)[row]
    )
    return (
        row,
        slot,
        np.minimum(end_minutes[row], (slot + 1) * SLOT_MINUTES)
        - np.maximum(start_minutes[row], slot * SLOT_MINUTES),
    )


def get_week_slots(slot: IntArray, clock: BroadcastClock) -> IntArray:
    start_times = (slot * SLOT_MINUTES + clock.day_start).astype("datetime64[m]")
    return (get_model_day_numbers(clock, start_times) - 1) * SLOTS_PER_DAY + slot % SLOTS_PER_DAY
