"""Formulates a week's candidates as a 0-1 program: time is a flow through nodes, rules are rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import assert_never

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from daypart.core.array_types import FloatArray, IntArray
from daypart.core.planning.model.candidates import CandidateSet
from daypart.core.planning.model.licence_availability import UNLIMITED
from daypart.core.planning.model.week_structure import find_true_intervals
from daypart.core.planning.revenue import sum_daily_profile
from daypart.core.planning.solver.binary_program import BinaryProgram, MatrixFactor
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import is_same_genre
from daypart.core.schedule.weekly_limits import (
    TOLERANCE,
    BudgetLimit,
    QuotaLimit,
    WeeklyLimit,
    group_by_title_period,
)

_NEW_GAP_PENALTY = 12
"""Penalty for emptying a filled minute, in minutes of the best candidate."""
_GAP_TOLERANCES = ((1_000, 0.0), (150_000, 0.0048), (np.inf, 0.0095))
"""(maximum candidate count, optimality gap). The gap shrinks further when little may change."""


@dataclass(frozen=True, eq=False)
class Formulation:
    program: BinaryProgram
    rule_descriptions: dict[int, str]
    """By row index, the user-facing description of each weekly rule."""


@dataclass
class _SparseMatrixBuilder:
    """Collects the entries of a sparse matrix. Entries with a negative row index are ignored."""

    parts: list[list[np.ndarray]] = field(default_factory=list)

    def add_entries(self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike = 1.0) -> None:
        arrays = np.broadcast_arrays(rows, columns, values)
        self.parts.append([array[arrays[0] >= 0].ravel() for array in arrays])

    def build_matrix(self, row_count: int, column_count: int) -> sparse.csc_array:
        empty_part = [np.zeros(0, np.int64)] * 3
        row, column, value = map(np.concatenate, zip(empty_part, *self.parts, strict=True))
        return sparse.csc_array(
            (value.astype(float), (row, column)), shape=(row_count, column_count)
        )


class _ConstraintBuilder:
    def __init__(self, candidates: CandidateSet) -> None:
        self.candidates, self.problem = candidates, candidates.problem
        self.lower: list[float] = []
        self.upper: list[float] = []
        self.rule_descriptions: dict[int, str] = {}
        self.by_pattern = _SparseMatrixBuilder()
        """Coefficients by slot pattern. Pattern n < `keep_count` is that of kept block n."""
        self.by_genre: dict[str, _SparseMatrixBuilder] = {}
        """Further coefficients by slot pattern, for new placements of one genre."""
        self.per_selection = _SparseMatrixBuilder()
        """Coefficients by subject, counted once if it is kept or placed."""
        self.per_placement = _SparseMatrixBuilder()
        """Coefficients by subject, counted once if it is placed."""
        self.per_airing = _SparseMatrixBuilder()
        """Coefficients by subject, counted for each placed airing."""
        self.daily = [_SparseMatrixBuilder() for _ in range(7)]
        """As `per_airing`, for the airings on each day of the week."""
        self.kept_airings = [block.airings for block in candidates.blocks[: candidates.keep_count]]
        self.subjects = np.arange(len(candidates.title_rows))
        self.is_placeable = np.zeros(len(candidates.availability.titles), bool)
        """Per title, whether any candidate places it."""
        candidate_counts = np.bincount(
            candidates.subject[candidates.first_placement :], minlength=len(candidates.title_rows)
        )
        self.is_placeable[candidates.title_rows[candidate_counts > 0]] = True

    def add_rows(self, lower: ArrayLike, upper: ArrayLike) -> IntArray:
        low, high = np.broadcast_arrays(np.atleast_1d(lower), upper)
        self.lower += low.tolist()
        self.upper += high.tolist()
        return np.arange(len(self.lower) - len(low), len(self.lower))

    def add_flow_constraints(self) -> None:
        nodes, patterns = self.candidates.structure.nodes, self.candidates.patterns
        flow = np.zeros(len(nodes))
        for start, end in find_true_intervals(self.candidates.structure.plannable):
            flow[np.searchsorted(nodes, [start, end])] += 1, -1
        rows = self.add_rows(flow, flow)
        self.by_pattern.add_entries(
            rows[np.searchsorted(nodes, patterns.start)], patterns.pattern_by_slot
        )
        self.by_pattern.add_entries(
            rows[np.searchsorted(nodes, patterns.until)], patterns.pattern_by_slot, -1
        )

    def add_block_constraints(self) -> None:
        candidates, block_indices = self.candidates, np.arange(len(self.candidates.blocks))
        is_required = candidates.required_blocks & (block_indices < candidates.keep_count)
        for repeat_block, source_block in candidates.dependent_blocks.items():
            is_required[repeat_block] = False
            self.per_selection.add_entries(
                self.add_rows(0, 0), [repeat_block, source_block], [1, -1]
            )
        self.per_selection.add_entries(
            self.add_rows(np.where(is_required, 1, -np.inf), 1), block_indices
        )
        # A block's shift range assumes that the rest of its run is unmoved, so only one may move.
        run_by_block = {
            block_index: block.first_airing.run or block.first_airing.title
            for block_index, block in enumerate(candidates.blocks)
            if block.first_airing.episode is not None
        }
        for key, count in Counter(run_by_block.values()).items():
            if count > 1:
                self.per_placement.add_entries(
                    self.add_rows(-np.inf, 1), [n for n in run_by_block if run_by_block[n] == key]
                )
        series = np.flatnonzero(
            candidates.availability.is_series
            & candidates.availability.is_offered
            & self.is_placeable
        )
        self.per_selection.add_entries(
            self.add_rows(-np.inf, np.ones(len(series))), series + len(candidates.blocks)
        )

    def add_frequency_constraints(self) -> None:
        """Add a row for each title's `per_week` limit, and for its `per_day` limit on each day."""
        availability = self.candidates.availability
        pinned_counts, kept_counts = np.zeros((2, 8, len(availability.titles)))
        _, periods, titles, counts = self._count_airings([self.candidates.structure.pinned_airings])
        pinned_counts[periods, titles] = counts
        blocks, periods, titles, counts = self._count_airings(self.kept_airings)
        np.add.at(kept_counts, (periods, titles), counts)
        for period, entries in enumerate([self.per_airing, *self.daily]):
            limits = availability.per_day if period else availability.per_week
            can_bind = self.is_placeable & (
                limits < (availability.per_week if period else UNLIMITED)
            )
            # A limit that is already exceeded still allows the current airings.
            upper = np.maximum(limits - pinned_counts[period], kept_counts[period])
            rows = np.full(len(limits), -1)
            rows[can_bind] = self.add_rows(-np.inf, upper[can_bind])
            entries.add_entries(rows[self.candidates.title_rows], self.subjects)
            in_period = periods == period
            self.by_pattern.add_entries(
                rows[titles[in_period]], blocks[in_period], counts[in_period]
            )

    def _count_airings(self, blocks: Sequence[Sequence[Airing]]) -> IntArray:
        """Return four arrays: block index, period, title row and airing count.

        Period 0 is the whole week, and periods 1 to 7 are its days.
        """
        week, clock = self.problem.week, self.problem.channel.clock
        row_by_name = self.candidates.availability.row_by_name
        records = [
            (block_index, (day - week).days + 1 if day else 0, row_by_name[name], len(airings))
            for block_index, block in enumerate(blocks)
            for (name, day), airings in group_by_title_period(block, clock).items()
        ]
        return np.array(records, np.int64).reshape(-1, 4).T

    def add_weekly_limit(self, limit: QuotaLimit | BudgetLimit) -> None:
        pinned_usage = limit.compute_usage(self.candidates.structure.pinned_airings)
        lower, upper = limit.lower - pinned_usage, limit.upper - pinned_usage
        match limit:
            case QuotaLimit():
                self._add_quota_row(limit, lower, upper)
            case BudgetLimit():
                self._add_budget_row(limit, lower, upper)
            case _:
                assert_never(limit)

    def _add_limit_row(self, limit: WeeklyLimit, lower: float, upper: float, scale: float) -> int:
        """Add the row and its kept blocks' coefficients, divided by `scale`. Return its index."""
        row = self.add_rows(lower / scale, upper / scale).item()
        self.rule_descriptions[row] = limit.description
        usages = [limit.compute_usage(airings) / scale for airings in self.kept_airings]
        self.by_pattern.add_entries(row, np.arange(len(usages)), usages)
        return row

    def _add_quota_row(self, limit: QuotaLimit, lower: float, upper: float) -> None:
        # Usage is in whole minutes, so rounding the bounds tightens the relaxation.
        lower = np.ceil(lower - TOLERANCE) if lower > 0 else -np.inf
        row = self._add_limit_row(limit, lower, np.floor(upper + TOLERANCE), scale=60)
        patterns, window = self.candidates.patterns, limit.window
        in_window = (np.arange(MINUTES_PER_DAY) - window.start) % MINUTES_PER_DAY < window.length
        starts = patterns.start + limit.clock.day_start
        window_minutes = patterns.sum_by_pattern(
            sum_daily_profile(in_window, starts, starts + patterns.minutes)
        )
        pattern_indices = np.flatnonzero(window_minutes)
        entries = self.by_genre.setdefault(limit.quota.genre.casefold(), _SparseMatrixBuilder())
        entries.add_entries(row, pattern_indices, window_minutes[pattern_indices] / 60)

    def _add_budget_row(self, limit: BudgetLimit, lower: float, upper: float) -> None:
        costs = self.candidates.availability.licences.costs
        scale = costs[costs > 0].mean() if costs.any() else 1.0
        row = self._add_limit_row(limit, lower, upper, scale)
        self.per_airing.add_entries(row, self.subjects, costs[self.candidates.title_rows] / scale)

    def add_change_cap(self) -> float:
        """Add the `max_change` row if it can bind. Return the minutes that may change."""
        max_percent = self.problem.rules.max_change
        minutes = np.array(
            [sum(airing.minutes for airing in airings) for airings in self.kept_airings]
        )
        minutes[list(self.candidates.dependent_blocks)] = 0
        changeable_minutes = max(
            int(self.candidates.structure.measured_minutes * max_percent / 100)
            - self.problem.changed_minutes,
            0,
        )
        if max_percent < 100 and changeable_minutes < minutes.sum():
            (row,) = self.add_rows((minutes.sum() - changeable_minutes) / 60, np.inf)
            self.rule_descriptions[row] = f"at most {max_percent:g}% of the week may change"
            self.by_pattern.add_entries(row, np.arange(len(minutes)), minutes / 60)
        return float(min(changeable_minutes, minutes.sum()))

    def build_factors(self) -> tuple[MatrixFactor, MatrixFactor]:
        candidates, patterns, height = self.candidates, self.candidates.patterns, len(self.lower)
        width = len(candidates.title_rows) + 1
        is_new = np.arange(len(candidates.pattern)) >= candidates.first_placement
        by_day = np.zeros((len(patterns), 7), np.int64)
        np.add.at(
            by_day, (patterns.pattern_by_slot, (patterns.start // MINUTES_PER_DAY).clip(max=6)), 1
        )
        by_day[: candidates.first_placement] = 0
        _, first, day_pattern = np.unique(
            by_day @ 256 ** np.arange(7), return_index=True, return_inverse=True
        )
        per_selection, per_placement, per_airing, *daily = (
            entries.build_matrix(height, width)
            for entries in (self.per_selection, self.per_placement, self.per_airing, *self.daily)
        )
        subjects = [
            sum((int(n) * daily[day] for day, n in enumerate(days) if n), per_selection)
            + int(days.any()) * per_placement
            + int(days.sum()) * per_airing
            for days in (*by_day[first], np.zeros(7, np.int64))
        ]
        genre = np.zeros(width, np.int32)
        for code, name in enumerate(self.by_genre, 1):
            matches_genre = np.array(
                [is_same_genre(title.genre, name) for title in candidates.availability.titles], bool
            )
            genre[:-1][matches_genre[candidates.title_rows]] = code
        pattern_matrix = self.by_pattern.build_matrix(height, len(patterns))
        pattern_matrices = [
            pattern_matrix,
            *(
                pattern_matrix + entries.build_matrix(height, len(patterns))
                for entries in self.by_genre.values()
            ),
        ]
        return (
            MatrixFactor(
                sparse.hstack(pattern_matrices, "csc"),
                genre[candidates.subject] * is_new * len(patterns) + candidates.pattern,
            ),
            MatrixFactor(
                sparse.hstack(subjects, "csc"),
                day_pattern.astype(np.int32)[candidates.pattern] * width + candidates.subject,
            ),
        )


def build_formulation(candidates: CandidateSet, base_values: FloatArray) -> Formulation:
    builder = _ConstraintBuilder(candidates)
    builder.add_flow_constraints()
    builder.add_block_constraints()
    builder.add_frequency_constraints()
    for limit in candidates.problem.weekly_limits:
        builder.add_weekly_limit(limit)
    structure, patterns = candidates.structure, candidates.patterns
    changeable_share = (
        builder.add_change_cap() + (structure.plannable & ~structure.filled).sum()
    ) / max(int(structure.plannable.sum()), 1)
    # The solver's tolerances suit values of about 1, whatever the unit of the ratings.
    base_values = base_values / (np.abs(base_values).sum() / max(len(base_values), 1) or 1.0)
    program = BinaryProgram(
        values=base_values + _compute_priority_terms(candidates, base_values),
        base_values=base_values,
        factors=builder.build_factors(),
        lower=np.array(builder.lower),
        upper=np.array(builder.upper),
        initial_columns=np.arange(candidates.first_placement),
        elastic_rows=np.array(list(builder.rule_descriptions), np.int64),
        start_groups=np.searchsorted(structure.nodes, patterns.start[patterns.offsets[:-1]]).astype(
            np.int32
        )[candidates.pattern],
        is_multi_slot=(patterns.slot_counts > 1)[candidates.pattern],
        tolerance=next(
            gap for max_candidates, gap in _GAP_TOLERANCES if len(base_values) <= max_candidates
        )
        * float(np.clip(2 * changeable_share, 0.05, 1)),
    )
    return Formulation(program, builder.rule_descriptions)


def _compute_priority_terms(candidates: CandidateSet, base_values: FloatArray) -> FloatArray:
    """Return terms that outrank any gain: no new gaps, series continued, open time filled."""
    patterns, structure = candidates.patterns, candidates.structure
    length = patterns.sum_by_pattern(patterns.until - patterns.start)
    rate = base_values / length[candidates.pattern]
    rate_range = rate.max(initial=0) - rate.min(initial=0) or 1.0
    priority_terms = np.zeros(len(base_values))
    gaps = slice(candidates.keep_count, candidates.first_placement)
    priority_terms[gaps] = -rate_range * (
        length[gaps] + _NEW_GAP_PENALTY * patterns.count_covered_minutes(structure.filled)[gaps]
    )
    continuing = np.isin(candidates.pattern, list(candidates.successions))
    required_blocks = np.flatnonzero(candidates.required_blocks)
    continuing |= np.isin(
        candidates.subject, required_blocks[required_blocks >= candidates.keep_count]
    )
    priority_terms[continuing] = 2 * rate_range * length[candidates.pattern[continuing]]
    return priority_terms
