"""Extraction of composite rules from the solutions of the relational equations.

For each variable and genre: solve the equation for each class's membership vectors, assign each
input to the class of its nearest solution box, merge adjacent inputs of one class into a range, and
fit the ranges to the forward model.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import floor, inf, log10

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.fuzzy import parameter_layout
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.inference_query import (
    SLOT_MINUTES,
    SLOTS_PER_DAY,
    SLOTS_PER_WEEK,
    InferenceQuery,
    get_slot_hours,
)
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.parameter_layout import MAX_SCORE, compute_membership
from daypart.core.fuzzy.rules.class_scales import (
    ClassScale,
    create_action_scale,
    create_level_scale,
)
from daypart.core.fuzzy.rules.interval_fitting import (
    count_classes,
    find_class_runs,
    find_nearest_occupied,
    fit_intervals,
)
from daypart.core.fuzzy.rules.relational_equations import RelationalSystem, solve_system
from daypart.core.fuzzy.rules.rule_base import (
    BREAK_FACTOR,
    CONTROL,
    DAYS,
    DEMAND,
    INFERENCE_STEPS,
    LAST_SCORE,
    RATING,
    RESTORED,
    RULE_INPUTS,
    SCORE,
    TIME,
    CompositeRule,
    RuleAgreement,
    RuleBase,
    RuleCondition,
    RuleInputs,
    build_rule_inputs,
    format_time_range,
)
from daypart.core.job import SILENT_JOB, JobContext

_SCORE_GRID = (np.arange(20) + 0.5) * MAX_SCORE / 20
_INTERVAL_COUNT = 40
"""The number of intervals into which a continuous quantity is discretised."""
_MAX_TARGET_VECTORS, _MIN_VECTOR_DISTANCE = 4, 0.03
"""Target vectors per class, and the distance below which two are duplicates."""
_MIN_ACTION_RANGE = 3.0
"""The control-action scale's minimum range, so that a small change is never classed as sharp."""


@dataclass(frozen=True, eq=False)
class _QuantityGrid:
    """A quantity indexed by genre, week slot and score.

    An axis that it does not depend on has length 1.
    """

    value: FloatArray
    memberships: FloatArray
    """As `value`, with a last axis of term memberships."""

    def select_genre(self, genre: int) -> _QuantityGrid:
        index = min(genre, len(self.value) - 1)
        return _QuantityGrid(self.value[index], self.memberships[index])


def extract_rule_base(
    knowledge_base: KnowledgeBase,
    expert_settings: ExpertSettings,
    history: pd.DataFrame | None = None,
    *,
    job: JobContext = SILENT_JOB,
) -> RuleBase:
    """Extract the model's rules with its pins applied, and count their support in `history`."""
    model, layout = knowledge_base.get_parameters(expert_settings), knowledge_base.layout
    week = _evaluate_week(knowledge_base, model)
    scales = _create_scales(week)
    formatter = _RuleFormatter(scales, knowledge_base.clock.day_start)
    rules: list[CompositeRule] = []
    agreement = {}
    for index, (variable, causes) in enumerate(RULE_INPUTS.items()):
        job.report_progress(index / len(RULE_INPUTS), "Deriving the rules")
        row_edges = formatter.get_row_edges(causes[0]) if len(causes) > 1 else np.array([-inf, inf])
        column_edges = formatter.get_column_edges(causes[-1])
        match_counts = np.zeros(4)
        for genre, name in enumerate(knowledge_base.genres):
            job.raise_if_cancelled()
            output = week[variable].select_genre(genre)
            inputs = [week[cause].select_genre(genre) for cause in causes]
            expected_classes = scales[variable].classify_values(output.value)
            blocks = [
                model[layout.get_indices(part, genre)].tolist()
                for part in INFERENCE_STEPS[variable].matrices
            ]
            solved_classes = _classify_by_nearest_box(
                blocks, inputs, output.memberships, expected_classes
            )
            row_indices = np.searchsorted(row_edges[1:-1], inputs[0].value, "right")
            column_indices = np.searchsorted(column_edges[1:-1], inputs[-1].value, "right")
            shape = len(row_edges) - 1, len(column_edges) - 1
            unfitted_table, table = _build_class_tables(
                *(
                    count_classes(row_indices, column_indices, classes, shape)
                    for classes in (solved_classes, expected_classes)
                )
            )
            class_distance = np.abs(table[row_indices, column_indices] - expected_classes)
            match_counts += [
                mask.sum()
                for mask in (
                    unfitted_table[row_indices, column_indices] == expected_classes,
                    class_distance == 0,
                    class_distance <= 1,
                    class_distance >= 0,
                )
            ]
            for rows, columns, output_class in _merge_rectangles(table):
                spans = [row_edges[list(rows)], column_edges[list(columns)]][-len(causes) :]
                conditions = (
                    formatter.create_condition(cause, *span)
                    for cause, span in zip(causes, spans, strict=True)
                )
                conclusion = formatter.format_conclusion(variable, output_class)
                rules.append(
                    CompositeRule(variable, name, tuple(conditions), output_class, conclusion)
                )
        agreement[variable] = RuleAgreement(*(match_counts[:3] / match_counts[3]).tolist())
    rule_base = RuleBase(
        knowledge_base.genres, tuple(rules), scales, agreement, knowledge_base.clock.day_start
    )
    if history is None or history.empty:
        return rule_base
    return _count_support(rule_base, build_rule_inputs(knowledge_base, expert_settings, history))


def _evaluate_week(knowledge_base: KnowledgeBase, model: FloatArray) -> dict[str, _QuantityGrid]:
    """Evaluate the forward model for every genre, day, half-hour and score in `_SCORE_GRID`."""
    layout = knowledge_base.layout
    clock = knowledge_base.clock
    genre_count = len(knowledge_base.genres)
    hour, day = np.tile(get_slot_hours(clock), 7), np.repeat(np.arange(1.0, 8), SLOTS_PER_DAY)

    def fuzzify_input(
        part: str, crisp_input: FloatArray, value: FloatArray, shape: tuple[int, int, int]
    ) -> _QuantityGrid:
        memberships = compute_membership(crisp_input[:, None], *model[layout.get_indices(part)].T)
        return _QuantityGrid(value.reshape(shape), memberships.reshape(*shape, -1))

    def infer_quantity(
        quantity: int, scores: Sequence[float] | FloatArray = (0.0,)
    ) -> _QuantityGrid:
        requests = [(quantity, score) for score in scores]
        query = InferenceQuery.from_slots(np.arange(genre_count)[:, None], hour, day, requests)
        value, memberships = query.evaluate_with_terms(layout, model)
        value = knowledge_base.scale_outputs(quantity, value)
        shape = genre_count, SLOTS_PER_WEEK, len(scores)
        return _QuantityGrid(value.reshape(shape), memberships.reshape(*shape, 3))

    slot_shape = (1, SLOTS_PER_WEEK, 1)
    score = fuzzify_input("score", _SCORE_GRID, _SCORE_GRID, (1, 1, len(_SCORE_GRID)))
    return {
        DAYS: fuzzify_input(
            "day", day, np.where(day > 7 - len(clock.weekend), 1.0, 0.0), slot_shape
        ),
        TIME: fuzzify_input("hour", hour, hour * 60, slot_shape),
        SCORE: score,
        LAST_SCORE: score,
        DEMAND: infer_quantity(parameter_layout.DEMAND),
        CONTROL: infer_quantity(parameter_layout.CONTROL, _SCORE_GRID),
        BREAK_FACTOR: infer_quantity(parameter_layout.BREAK_FACTOR),
        RESTORED: infer_quantity(parameter_layout.RESTORED, _SCORE_GRID),
        RATING: infer_quantity(parameter_layout.RATING, _SCORE_GRID),
    }


def _create_scales(week: dict[str, _QuantityGrid]) -> dict[str, ClassScale]:
    """Return class scales that span this model's output.

    The paper's bounds fit only its own channel.
    """
    scales = dict.fromkeys((SCORE, LAST_SCORE, DEMAND), create_level_scale())
    scales[CONTROL] = create_action_scale(
        max(float(np.abs(week[CONTROL].value).max()), _MIN_ACTION_RANGE)
    )
    for variable in (BREAK_FACTOR, RESTORED, RATING):
        low, high = float(week[variable].value.min()), float(week[variable].value.max())
        scales[variable] = create_level_scale(min(low, 0.98 * high), high)
    return scales


def _classify_by_nearest_box(
    blocks: list[list[list[float]]],
    causes: Sequence[_QuantityGrid],
    effects: FloatArray,
    classes: IntArray,
) -> IntArray:
    """Solve the equation for each class, and return the class of each input's nearest solution box.

    A class that no input has is skipped, because it would get no rule.
    """
    boxes = [
        (output_class, box)
        for output_class in np.unique(classes).tolist()
        for target in _select_representatives(effects[classes == output_class])
        for box in solve_system(RelationalSystem(blocks, "min", target)).boxes
    ]
    lower, upper = np.array([(box.lower, box.upper) for _, box in boxes]).transpose(1, 2, 0)
    distance, index = np.zeros((1, 1, 1)), 0
    for cause in causes:
        part = np.zeros((*cause.value.shape, len(boxes)))
        for term in np.moveaxis(cause.memberships, -1, 0)[..., None]:
            part += (term - np.minimum(np.maximum(term, lower[index]), upper[index])) ** 2
            index += 1
        distance = distance + part
    nearest: IntArray = distance.argmin(axis=-1)
    return np.array([output_class for output_class, _ in boxes], np.int64)[nearest]


def _select_representatives(vectors: FloatArray) -> list[list[float]]:
    """Select representative `vectors` by farthest-point sampling, starting nearest to their mean.

    One is not enough, because very different memberships can have the same weighted mean.
    """
    representatives: list[list[float]] = []
    vectors = vectors[:: 1 + len(vectors) // 500]
    index = ((vectors - vectors.mean(axis=0)) ** 2).sum(axis=1).argmin()
    squared_distances = np.full(len(vectors), inf)
    for _ in range(_MAX_TARGET_VECTORS):
        representatives.append(vectors[index].clip(0, 1).tolist())
        squared_distances = np.minimum(
            squared_distances, ((vectors - vectors[index]) ** 2).sum(axis=1)
        )
        index = squared_distances.argmax()
        if squared_distances[index] < _MIN_VECTOR_DISTANCE**2:
            break
    return representatives


def _build_class_tables(
    solved_counts: FloatArray, expected_counts: FloatArray
) -> tuple[IntArray, IntArray]:
    """Return the class of each (row, column) interval, before and after interval fitting."""
    tables = np.zeros((2, *solved_counts.shape[:2]), np.int64)
    occupied_rows = np.flatnonzero(solved_counts.any(axis=(1, 2)))
    for row in occupied_rows:
        columns = np.flatnonzero(solved_counts[row].any(axis=1))
        initial_classes = solved_counts[row, columns].argmax(axis=1)
        nearest = np.searchsorted(columns, find_nearest_occupied(columns, solved_counts.shape[1]))
        tables[:, row] = (
            initial_classes[nearest],
            fit_intervals(initial_classes, expected_counts[row, columns])[nearest],
        )
    before, after = tables[:, find_nearest_occupied(occupied_rows, len(solved_counts))]
    return before, after


def _merge_rectangles(table: IntArray) -> Iterator[tuple[tuple[int, int], tuple[int, int], int]]:
    """Merge identical runs of consecutive rows. Yield (row range, column range, class)."""
    row_runs = [set(find_class_runs(row)) for row in table]
    for start, current_runs in enumerate(row_runs):
        for run in sorted(current_runs):
            stop = start + 1
            while stop < len(row_runs) and run in row_runs[stop]:
                row_runs[stop].remove(run)
                stop += 1
            yield (start, stop), run[:2], run[2]


def _count_support(rule_base: RuleBase, inputs: RuleInputs) -> RuleBase:
    inputs_by_genre = {
        name: RuleInputs(
            inputs.genre[rows],
            {quantity: values[rows] for quantity, values in inputs.values.items()},
        )
        for genre, name in enumerate(rule_base.genres)
        for rows in [inputs.genre == genre]
    }
    rules = (
        replace(rule, support=int(rule_base.match_rule(rule, inputs_by_genre[rule.genre]).sum()))
        for rule in rule_base.rules
    )
    return replace(rule_base, rules=tuple(rules))


class _RuleFormatter:
    """Provides the interval edges of each quantity, and formats conditions and conclusions."""

    def __init__(self, scales: dict[str, ClassScale], day_start: int) -> None:
        self._scales, self._day_start = scales, day_start

    def get_row_edges(self, quantity: str) -> FloatArray:
        return _remove_outer_bounds(
            [0, 1, 2] if quantity == DAYS else self._scales[quantity].bounds
        )

    def get_column_edges(self, quantity: str) -> FloatArray:
        if quantity == TIME:
            return _remove_outer_bounds(
                self._day_start + SLOT_MINUTES * np.arange(SLOTS_PER_DAY + 1)
            )
        low, *_, high = self._scales[quantity].bounds
        interval_count = len(_SCORE_GRID) if quantity in (SCORE, LAST_SCORE) else _INTERVAL_COUNT
        return _remove_outer_bounds(np.linspace(low, high, interval_count + 1))

    def create_condition(self, quantity: str, low: float, high: float) -> RuleCondition:
        if quantity == DAYS:
            text = "weekends" if low == 1 else "weekdays" if high == 1 else "every day"
        elif quantity == TIME:
            day_start, day_end = self._day_start, self._day_start + SLOT_MINUTES * SLOTS_PER_DAY
            text = format_time_range(round(max(low, day_start)), round(min(high, day_end)))
        elif (low, high) == (-inf, inf):
            text = f"any {quantity.lower()}"
        else:
            name = self._scales[quantity].format_class_range(*self._clip_range(quantity, low, high))
            text = f"{quantity.lower()} {self._format_range(quantity, low, high)} ({name})"
        return RuleCondition(quantity, float(low), float(high), text)

    def format_conclusion(self, variable: str, output_class: int) -> str:
        scale = self._scales[variable]
        low, high = scale.bounds[output_class : output_class + 2]
        return f"{scale.names[output_class]} ({self._format_range(variable, low, high)})"

    def _clip_range(self, quantity: str, low: float, high: float) -> tuple[float, float]:
        bounds = self._scales[quantity].bounds
        return max(low, bounds[0]), min(high, bounds[-1])

    def _format_range(self, quantity: str, low: float, high: float) -> str:
        minimum, *_, maximum = self._scales[quantity].bounds
        decimals = max(-floor(log10((maximum - minimum) / _INTERVAL_COUNT)), 0)
        ends = (f"{end:z,.{decimals}f}" for end in self._clip_range(quantity, low, high))
        return (" to " if minimum < 0 else "–").join(ends)


def _remove_outer_bounds(edges: Sequence[float] | FloatArray | IntArray) -> FloatArray:
    return np.array([-inf, *edges[1:-1], inf])
