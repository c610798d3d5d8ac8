"""Composite rules: the knowledge base expressed as IF-THEN rules over numeric ranges."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy import parameter_layout
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.inference_query import get_midpoint_minutes
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.rules.class_scales import ClassScale
from daypart.core.schedule.clock import MINUTES_PER_DAY, format_clock_time

DAYS, TIME, SCORE, LAST_SCORE = "Days", "Time", "Score", "Last week's score"
DEMAND, CONTROL, BREAK_FACTOR = "Demand", "Control action", "Break-factor"
RESTORED, RATING = "Restored rating", "Channel rating"
RULE_INPUTS = {
    DEMAND: (DAYS, TIME),
    CONTROL: (DEMAND, LAST_SCORE),
    BREAK_FACTOR: (DEMAND,),
    RESTORED: (BREAK_FACTOR, SCORE),
    RATING: (RESTORED,),
}
"""The input quantities of each output variable's rules."""


CLASS_LEGEND = (
    "The classes run shD, mD, wD, St, wI, mI, shI: from a sharp, moderate or weak decrease, "
    "through steady (N, no change, for a control action), to a sharp increase."
)


class InferenceStep(NamedTuple):
    quantity: int
    """The variable's quantity code in the kernel."""
    matrices: tuple[str, ...]
    """Matrix names, in the order of `RULE_INPUTS`."""


INFERENCE_STEPS = {
    DEMAND: InferenceStep(parameter_layout.DEMAND, ("H2", "H1")),
    CONTROL: InferenceStep(parameter_layout.CONTROL, ("Q1", "Q2")),
    BREAK_FACTOR: InferenceStep(parameter_layout.BREAK_FACTOR, ("G",)),
    RESTORED: InferenceStep(parameter_layout.RESTORED, ("R2", "R1")),
    RATING: InferenceStep(parameter_layout.RATING, ("W",)),
}


@dataclass(frozen=True)
class RuleCondition:
    quantity: str
    low: float
    high: float
    """The range is [`low`, `high`). For `DAYS`, 0 is a weekday and 1 is a weekend day."""
    text: str


@dataclass(frozen=True)
class CompositeRule:
    variable: str
    genre: str
    conditions: tuple[RuleCondition, ...]
    output_class: int
    """The class index, from 0 (shD) to 6 (shI)."""
    conclusion: str
    """The name and range of `output_class`, as display text."""
    support: int = 0
    """The number of the channel's past airings for which the rule fires."""

    @property
    def premise(self) -> str:
        return (", " if self.variable == DEMAND else " and ").join(
            condition.text for condition in self.conditions
        )

    @property
    def sentence(self) -> str:
        return f"{self.genre}: if {self.premise}, then {self.variable.lower()} {self.conclusion}"


@dataclass(frozen=True)
class RuleAgreement:
    """Fractions of a week's inputs for which the rules give the forward model's class."""

    untuned: float
    """Exact agreement before interval fitting, with rules taken from the equations' solutions."""
    exact: float
    within_one_class: float
    """Agreement on the same class or an adjacent one."""


@dataclass(frozen=True, eq=False)
class RuleInputs:
    """Rule inputs as parallel arrays, with one element per sample."""

    genre: IntArray
    values: Mapping[str, FloatArray]


@dataclass(frozen=True)
class RuleBase:
    genres: tuple[str, ...]
    rules: tuple[CompositeRule, ...]
    scales: dict[str, ClassScale]
    agreement: dict[str, RuleAgreement]
    day_start: int

    def match_rule(self, rule: CompositeRule, inputs: RuleInputs) -> NDArray[np.bool_]:
        """Return a mask of the `inputs` for which `rule` fires.

        The outer ranges of each quantity are unbounded, so every input matches some rule.
        """
        matches: NDArray[np.bool_] = inputs.genre == self.genres.index(rule.genre)
        for condition in rule.conditions:
            values = inputs.values[condition.quantity]
            matches &= (values >= condition.low) & (values < condition.high)
        return matches

    def find_firing_rules(self, inputs: RuleInputs) -> list[CompositeRule]:
        """Return the rules that fire for any of `inputs`.

        Each input fires one rule per variable.
        """
        genres = {self.genres[genre] for genre in inputs.genre}
        return [
            rule
            for rule in self.rules
            if rule.genre in genres and self.match_rule(rule, inputs).any()
        ]

    def filter_rules(self, text: str, min_support: int = 0) -> list[CompositeRule]:
        """Return the rules whose sentence contains every word of `text`, ignoring case."""
        terms = text.casefold().split()
        return [
            rule
            for rule in self.rules
            if rule.support >= min_support
            and all(term in rule.sentence.casefold() for term in terms)
        ]

    def get_demand_ranges(self, genre: str, is_weekend: bool) -> list[tuple[int, int, int]]:
        """Return the (start minute, end minute, demand class) ranges of `genre` over one day."""
        day_start, day_end = self.day_start, self.day_start + MINUTES_PER_DAY
        return sorted(
            (round(max(hours.low, day_start)), round(min(hours.high, day_end)), rule.output_class)
            for rule in self.rules
            if (rule.variable, rule.genre) == (DEMAND, genre)
            for days, hours in [rule.conditions]
            if days.low <= is_weekend < days.high
        )

    def find_demand_rule(self, genre: str, is_weekend: bool, minute: int) -> CompositeRule:
        values = {DAYS: np.array([float(is_weekend)]), TIME: np.array([float(minute)])}
        inputs = RuleInputs(np.array([self.genres.index(genre)]), values)
        return next(
            rule
            for rule in self.rules
            if rule.variable == DEMAND and self.match_rule(rule, inputs).any()
        )

    def split_day_by_demand(self, is_weekend: bool) -> list[tuple[int, int]]:
        """Split the day into minute ranges in which every genre's demand class is constant."""
        boundaries = {
            end
            for genre in self.genres
            for demand_range in self.get_demand_ranges(genre, is_weekend)
            for end in demand_range[:2]
        }
        return list(pairwise(sorted(boundaries)))


def build_rule_inputs(
    knowledge_base: KnowledgeBase, expert_settings: ExpertSettings, table: pd.DataFrame
) -> RuleInputs:
    """Run inference on a schedule `table`, and return the rule inputs of its rows."""
    clock, starts = knowledge_base.clock, table["start"].to_numpy()
    inference = knowledge_base.infer_schedule(table, expert_settings)
    return RuleInputs(
        inference.genre,
        {
            DAYS: clock.get_weekend_mask(starts).astype(float),
            TIME: get_midpoint_minutes(clock, starts, table["minutes"]),
            SCORE: inference.supply,
            LAST_SCORE: inference.last_supply,
            DEMAND: inference.demand,
            BREAK_FACTOR: inference.break_factor,
            RESTORED: inference.restored,
        },
    )


def format_time_range(start: int, end: int) -> str:
    return (
        "all day"
        if end - start >= MINUTES_PER_DAY
        else f"{format_clock_time(start)}–{format_clock_time(end)}"
    )
