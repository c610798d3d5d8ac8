"""Matrix cells for display and editing: each cell's prior range, tuned value and pin."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from daypart.core.fuzzy.editing.cell_labels import describe_cell
from daypart.core.fuzzy.expert_settings import (
    STRENGTH_RANGES,
    ExpertSettings,
    PinValue,
    get_strength,
)
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.parameter_layout import MATRICES, PER_GENRE_MATRICES, ParameterKey
from daypart.core.fuzzy.prior import flatten_published_matrix, load_published_model

_TOLERANCE = 0.05
"""How far outside the prior range a tuned value must lie to count as a disagreement."""


@dataclass(frozen=True)
class MatrixCell:
    parameter: ParameterKey
    index: int
    """The index in the parameter vector."""
    range_label: str
    """The label of the prior range, toward which tuning is regularised."""
    tuned: float
    is_fitted: bool
    """Whether tuning had observations for this cell."""
    pin: PinValue | None

    @property
    def value(self) -> float:
        return self.tuned if self.pin is None else get_strength(self.pin)

    @property
    def range_deviation(self) -> float:
        """The signed distance of `tuned` from the prior range, or 0 within `_TOLERANCE`."""
        low, high = STRENGTH_RANGES[self.range_label]
        outside = self.tuned - min(max(self.tuned, low), high)
        return outside if self.is_fitted and abs(outside) > _TOLERANCE else 0.0

    @property
    def sentence(self) -> str:
        return describe_cell(self.parameter, self.value)

    @property
    def prior_sentence(self) -> str:
        """`sentence` for the midpoint of the prior range."""
        return describe_cell(self.parameter, get_strength(self.range_label))

    @property
    def explanation(self) -> str:
        """Display text that explains the source of `value`."""
        low, high = STRENGTH_RANGES[self.range_label]
        range_text = f"the expert's range {self.range_label} ({low:.2f}–{high:.2f})"
        if not self.is_fitted:
            basis = f"Never measured, so it rests on {range_text}."
        elif self.range_deviation:
            side = "above" if self.range_deviation > 0 else "below"
            basis = f"The data disagree: tuning gives {self.tuned:.2f}, {side} {range_text}."
        else:
            basis = f"Tuning gives {self.tuned:.2f}, in line with {range_text}."
        if self.pin is None:
            return basis
        return f"Pinned at {self.value:.2f} until you release it. {basis}"


def list_matrix_cells(
    knowledge_base: KnowledgeBase,
    expert_settings: ExpertSettings,
    parts: Iterable[str],
    genre: int | None = None,
) -> list[MatrixCell]:
    """Return the cells of `parts` in row order, for `genre`, or for all genres if it is None.

    Keys use the current genre names, even if the model was tuned before a rename.
    """
    layout = knowledge_base.layout
    range_labels = knowledge_base.get_prior(expert_settings).range_labels
    matrix_cells = []
    genres = range(len(knowledge_base.genres)) if genre is None else [genre]
    for part in parts:
        is_fitted = knowledge_base.is_fitted(part)
        for genre_index in genres if part in PER_GENRE_MATRICES else [0]:
            for index in layout.get_indices(part, genre_index).ravel().tolist():
                cell = layout.cells[index]
                cell = cell._replace(genre=expert_settings.resolve_genre(cell.genre))
                range_label = expert_settings.ranges.get(cell.key, range_labels[index])
                pin = expert_settings.pins.get(cell.key)
                matrix_cells.append(
                    MatrixCell(
                        cell, index, range_label, knowledge_base.values[index], is_fitted, pin
                    )
                )
    return matrix_cells


def find_disagreements(
    knowledge_base: KnowledgeBase, expert_settings: ExpertSettings
) -> list[MatrixCell]:
    """Return the cells whose tuned value is outside the prior range, largest deviation first."""
    matrix_cells = [
        matrix_cell
        for matrix_cell in list_matrix_cells(knowledge_base, expert_settings, MATRICES)
        if matrix_cell.range_deviation
    ]
    return sorted(matrix_cells, key=lambda matrix_cell: -abs(matrix_cell.range_deviation))


def list_published_genres() -> list[str]:
    return list(load_published_model()["genres"])


def get_published_pins(
    knowledge_base: KnowledgeBase,
    expert_settings: ExpertSettings,
    parts: Iterable[str],
    genre: int,
    published_genre: int,
) -> dict[str, PinValue]:
    """Return pins that set `parts` of `genre` to the paper's tuned values for `published_genre`."""
    peaks = np.sort(
        [
            knowledge_base.clock.wrap_minute(round(time.hour * 60)) / 60
            for time in knowledge_base.times
        ]
    )
    pins: dict[str, PinValue] = {}
    for part in parts:
        table = load_published_model()["tuned"][part]
        values = flatten_published_matrix(
            part, table[published_genre] if part in PER_GENRE_MATRICES else table, peaks
        )
        cells = list_matrix_cells(knowledge_base, expert_settings, [part], genre)
        pins |= {
            matrix_cell.parameter.key: float(value)
            for matrix_cell, value in zip(cells, values, strict=True)
        }
    return pins
