"""Sensitivity of the model's outputs to each matrix cell, and daily response curves.

Under max-min composition a cell has no effect while a smaller operand limits it or a larger one
dominates it.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy.inference_query import InferenceQuery, get_slot_hours
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.parameter_layout import (
    BREAK_FACTOR,
    CONTROL,
    DEMAND,
    MAX_SCORE,
    PER_GENRE_MATRICES,
    RATING,
)

_OUTPUT_QUANTITY = {"H": DEMAND, "Q": CONTROL, "G": BREAK_FACTOR, "R": RATING, "W": RATING}
_PERTURBATION = 0.05
_SCORE_GRID = np.linspace(0, MAX_SCORE, 6)


class CellSensitivity(Enum):
    ACTIVE = ""
    DOMINATED = "No effect at this strength: other cells decide. A larger change would count."
    INACTIVE = "No effect at any strength, while the other cells stay as they are."


def compute_sensitivities(
    knowledge_base: KnowledgeBase, model: FloatArray, part: str, genre: int
) -> list[CellSensitivity]:
    """Return, for each cell of matrix `part`, whether it affects the output in any slot.

    A pinned cell is also active if the output differs at its tuned value.
    """
    layout, quantity = knowledge_base.layout, _OUTPUT_QUANTITY[part[0]]
    genres = np.array([genre] if part in PER_GENRE_MATRICES else range(len(knowledge_base.genres)))
    hours, days = get_slot_hours(knowledge_base.clock), np.arange(1, 8)
    # Shared cells are tested on every genre, so use a coarser grid to stay interactive.
    hours, days = (
        (hours, days) if part in PER_GENRE_MATRICES else (hours[::2], days[[0, 2, 4, 5, 6]])
    )
    scores = _SCORE_GRID if quantity in (CONTROL, RATING) else [0.0]
    requests = [(quantity, score) for score in scores]
    query = InferenceQuery.from_slots(genres[:, None, None], hours, days[:, None], requests)
    baseline, sensitivities = query.evaluate_models(layout, model), []
    for index in layout.get_indices(part, genre).flat:
        sensitivities.append(CellSensitivity.INACTIVE)
        for sensitivity, step in (
            (CellSensitivity.ACTIVE, _PERTURBATION),
            (CellSensitivity.DOMINATED, 1.0),
        ):
            models = np.tile(model, (2, 1))
            models[:, index] = np.clip([model[index] - step, model[index] + step], 0, 1)
            if (tuned := knowledge_base.values[index]) != model[index]:
                models = np.vstack([models, model])
                models[-1, index] = tuned
            if np.abs(query.evaluate_models(layout, models) - baseline).max() > 1e-9:
                sensitivities[-1] = sensitivity
                break
    return sensitivities


@dataclass(frozen=True, eq=False)
class DailyResponse:
    hours: FloatArray
    """Hours of the broadcast day."""
    values_by_day_type: dict[str, FloatArray]
    """The mean over weekdays and, where the channel has one, over the weekend."""


def compute_daily_response(
    knowledge_base: KnowledgeBase, model: FloatArray, quantity: int, genre: int, score: float
) -> DailyResponse:
    """Evaluate `quantity` over the day for `genre` at a fixed `score`.

    Ratings are in the channel's unit.
    """
    hours = get_slot_hours(knowledge_base.clock)
    days: IntArray = np.arange(1, 8)
    query = InferenceQuery.from_slots(genre, hours, days[:, None], [(quantity, score)])
    values = query.evaluate_models(knowledge_base.layout, model).reshape(len(days), -1)
    day_groups = np.split(
        knowledge_base.scale_outputs(quantity, values), [7 - len(knowledge_base.clock.weekend)]
    )
    named_groups = zip(("Weekdays", "Weekend"), day_groups, strict=True)
    return DailyResponse(
        hours, {name: group.mean(axis=0) for name, group in named_groups if len(group)}
    )
