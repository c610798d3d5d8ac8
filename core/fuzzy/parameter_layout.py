"""The layout of all matrices and membership functions in the model's flat parameter vector.

Shared parameters come first, then the time-of-day curves, then one block for each genre.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy.expert_settings import ExpertSettings, get_genre_key, get_strength

# Offsets. A curve has a centre and a width per term. Demand, break-factor and restored rating have
# centres only.
DAY_CURVES, SCORE_CURVES, CONTROL_CURVES, RATING_CURVES = 0, 4, 10, 16
DEMAND_CENTRES, BREAK_CENTRES, RESTORED_CENTRES, CONTRAST = 22, 25, 28, 31
Q1, Q2, R1, R2, HOUR_CURVES = 32, 41, 50, 59, 68
# Offsets within a genre's block.
H2, G, W, H1 = 0, 6, 15, 24

# Codes of the quantities that the kernel computes.
DEMAND, CONTROL, BREAK_FACTOR, RESTORED, RATING = range(5)

MAX_SCORE, MAX_RATING = 10.0, 20.0
KNOT_COUNT = 21
"""The evenly spaced scores over which the rating's running maximum is taken."""

TREND_TERMS = ("D", "St", "I")
ACTION_TERMS = ("D", "N", "I")
DAY_TERMS = ("Weekday", "Weekend")
CURVE_PARAMETERS = ("centre", "width")
MATRICES = ("H1", "H2", "Q1", "Q2", "G", "R1", "R2", "W")
PER_GENRE_MATRICES = ("H1", "H2", "G", "W")
PARTS_BY_QUANTITY = {
    DEMAND: ("hour", "day", "H1", "H2", "demand"),
    CONTROL: ("Q1", "Q2", "control"),
    BREAK_FACTOR: ("G", "break"),
    RATING: ("score", "R1", "R2", "W", "rating", "contrast"),
}
"""The parts that are tuned only if their quantity was measured."""


def compute_membership(
    value: FloatArray, centre: FloatArray | float, width: FloatArray | float
) -> FloatArray:
    """Return the bell membership 1 / (1 + ((`value` − `centre`) / `width`)²)."""
    return 1 / (1 + ((value - centre) / width) ** 2)


class ParameterKey(NamedTuple):
    """Identifies one model parameter. `genre` is empty for a parameter that all genres share."""

    part: str
    genre: str
    row: str
    column: str

    @property
    def key(self) -> str:
        return "\t".join(self._replace(genre=get_genre_key(self.genre)))

    @staticmethod
    def parse_key(key: str) -> ParameterKey:
        part, remainder = key.split("\t", 1)
        return ParameterKey(part, *remainder.rsplit("\t", 2))


@dataclass(frozen=True)
class ParameterLayout:
    genres: tuple[str, ...]
    times: tuple[str, ...]

    @cached_property
    def parts(self) -> dict[str, tuple[int, tuple[str, ...], tuple[str, ...]]]:
        """Each part's offset, rows and columns."""
        return {
            "day": (DAY_CURVES, DAY_TERMS, CURVE_PARAMETERS),
            "score": (SCORE_CURVES, TREND_TERMS, CURVE_PARAMETERS),
            "control": (CONTROL_CURVES, ACTION_TERMS, CURVE_PARAMETERS),
            "rating": (RATING_CURVES, TREND_TERMS, CURVE_PARAMETERS),
            "demand": (DEMAND_CENTRES, TREND_TERMS, CURVE_PARAMETERS[:1]),
            "break": (BREAK_CENTRES, TREND_TERMS, CURVE_PARAMETERS[:1]),
            "restored": (RESTORED_CENTRES, TREND_TERMS, CURVE_PARAMETERS[:1]),
            "contrast": (CONTRAST, ("rating",), ("factor",)),
            "Q1": (Q1, TREND_TERMS, ACTION_TERMS),
            "Q2": (Q2, TREND_TERMS, ACTION_TERMS),
            "R1": (R1, TREND_TERMS, TREND_TERMS),
            "R2": (R2, TREND_TERMS, TREND_TERMS),
            "hour": (HOUR_CURVES, self.times, CURVE_PARAMETERS),
            "H2": (H2, DAY_TERMS, TREND_TERMS),
            "G": (G, TREND_TERMS, TREND_TERMS),
            "W": (W, TREND_TERMS, TREND_TERMS),
            "H1": (H1, self.times, TREND_TERMS),
        }

    @property
    def shared_size(self) -> int:
        return HOUR_CURVES + 2 * len(self.times)

    @property
    def genre_block_size(self) -> int:
        return H1 + 3 * len(self.times)

    @property
    def size(self) -> int:
        return self.shared_size + self.genre_block_size * len(self.genres)

    def get_indices(self, part: str, genre: int = 0) -> IntArray:
        """Return the vector indices of `part`, shaped (rows, columns)."""
        offset, rows, columns = self.parts[part]
        if part in PER_GENRE_MATRICES:
            offset += self.shared_size + self.genre_block_size * genre
        return offset + np.arange(len(rows) * len(columns)).reshape(len(rows), -1)

    @cached_property
    def cells(self) -> tuple[ParameterKey, ...]:
        """The key of each parameter, in vector order."""
        genre_parts = [("", part) for part in self.parts if part not in PER_GENRE_MATRICES]
        genre_parts += [
            (g, part) for g in self.genres for part in self.parts if part in PER_GENRE_MATRICES
        ]
        return tuple(
            ParameterKey(part, genre, row, column)
            for genre, part in genre_parts
            for row in self.parts[part][1]
            for column in self.parts[part][2]
        )

    @cached_property
    def index_by_cell(self) -> dict[ParameterKey, int]:
        return {cell: index for index, cell in enumerate(self.cells)}

    def apply_pins(self, values: FloatArray, expert_settings: ExpertSettings | None) -> FloatArray:
        """Return `values` with the pins applied, including pins of genres renamed since tuning."""
        if expert_settings is None or not expert_settings.pins:
            return values
        values = values.copy()
        for key, pin in expert_settings.pins.items():
            cell = ParameterKey.parse_key(key)
            genres = [
                g
                for g in self.genres
                if get_genre_key(expert_settings.resolve_genre(g)) == cell.genre
            ]
            for genre in genres or [cell.genre]:
                if (index := self.index_by_cell.get(cell._replace(genre=genre))) is not None:
                    values[index] = get_strength(pin)
        return values
