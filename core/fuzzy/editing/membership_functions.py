"""Membership functions for display and editing, with their parameters in axis units."""

from dataclasses import dataclass

from daypart.core.errors import DaypartError
from daypart.core.fuzzy.editing.cell_labels import format_column_label, format_row_label
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.inference_query import get_model_day_order
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.parameter_layout import MAX_RATING, MAX_SCORE, ParameterKey
from daypart.core.schedule.clock import DAY_NAMES, format_clock_time

VARIABLE_LABELS = {
    "hour": "Time of day",
    "day": "Day of the week",
    "score": "Score",
    "control": "Control action",
    "rating": "Channel rating",
}


@dataclass(frozen=True)
class CurveParameter:
    """A curve's centre or width, in the unit of its axis."""

    key: str
    value: float
    tuned: float
    minimum: float
    maximum: float
    unit: float
    is_pinned: bool

    @property
    def is_fixed(self) -> bool:
        return self.minimum == self.maximum

    def clip_value(self, value: float) -> float:
        return min(max(value, self.minimum), self.maximum)

    def create_pin(self, value: float) -> dict[str, float]:
        return {self.key: round(self.clip_value(value) / self.unit, 3)}

    def parse_value(self, text: str) -> float:
        """Parse `text` as a number within the limits. An hour may be given as a clock time."""
        error = DaypartError(
            f"“{text}” is not a number from {self.minimum:.4g} to {self.maximum:.4g}."
        )
        whole, separator, minutes = text.replace(",", ".").partition(":")
        try:
            value = float(whole) + (int(minutes) / 60 if separator else 0)
        except ValueError:
            raise error from None
        if (
            ParameterKey.parse_key(self.key)[::3] == ("hour", "centre")
            and 0 <= value < self.minimum
        ):
            value += 24
        if not self.minimum <= value <= self.maximum:
            raise error
        return value


@dataclass(frozen=True)
class FuzzyTerm:
    name: str
    centre: CurveParameter
    width: CurveParameter
    """The distance from the centre at which the membership is 0.5."""

    @property
    def is_pinned(self) -> bool:
        return self.centre.is_pinned or self.width.is_pinned


@dataclass(frozen=True)
class LinguisticVariable:
    part: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    """(position, label) pairs, or empty for a numeric axis."""
    terms: tuple[FuzzyTerm, ...]

    def format_centre(self, centre: float) -> str:
        return (
            format_clock_time(round(centre * 60))
            if self.part == "hour"
            else format_curve_value(centre)
        )


def format_curve_value(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.3g}"


def build_linguistic_variable(
    knowledge_base: KnowledgeBase, expert_settings: ExpertSettings, part: str
) -> LinguisticVariable:
    layout, clock = knowledge_base.layout, knowledge_base.clock
    prior = knowledge_base.get_prior(expert_settings)
    model = knowledge_base.get_parameters(expert_settings)
    unit, start_hour = knowledge_base.unit if part == "rating" else 1.0, clock.day_start / 60
    low, high = {
        "hour": (start_hour, start_hour + 24),
        "day": (1.0, 7.0),
        "score": (0.0, MAX_SCORE),
        "control": (-MAX_SCORE, MAX_SCORE),
        "rating": (0.0, MAX_RATING * unit),
    }[part]

    def create_parameter(index: int) -> CurveParameter:
        cell = layout.cells[index]
        limits = float(prior.lower_bounds[index] * unit), float(prior.upper_bounds[index] * unit)
        # Tuning keeps a time of day near its hour, but an expert may put it anywhere.
        if (part, cell.column) == ("hour", "centre"):
            limits = low, high
        values = float(model[index] * unit), knowledge_base.values[index] * unit
        return CurveParameter(cell.key, *values, *limits, unit, cell.key in expert_settings.pins)

    def format_term_name(row: str) -> str:
        if part in ("hour", "day"):
            return row
        return format_column_label("Q1", row) if part == "control" else format_row_label("R1", row)

    ticks: list[tuple[float, str]] = []
    if part == "hour":
        ticks = [
            (hour, format_clock_time(hour * 60)) for hour in range(0, 48, 2) if low <= hour <= high
        ]
    elif part == "day":
        ticks = [
            (day_number, DAY_NAMES[day][:3])
            for day_number, day in enumerate(get_model_day_order(clock), 1)
        ]
    rows = zip(layout.parts[part][1], layout.get_indices(part).tolist(), strict=True)
    terms = (
        FuzzyTerm(format_term_name(row), create_parameter(centre), create_parameter(width))
        for row, (centre, width) in rows
    )
    return LinguisticVariable(part, low, high, tuple(ticks), tuple(terms))
