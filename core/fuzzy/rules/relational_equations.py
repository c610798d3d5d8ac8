"""An exact solver for max-min relational equations.

Each block of causes x has a matrix R, and gives the effects max_i min(x_i, R_ij). The blocks'
effects are joined by max (the simplified composition) or by min (the extended one). Joining by
max is the same as stacking the blocks into one, so both are solved as a min over blocks:

- every block must *reach* each effect c_j, through a cause with x_i ≥ c_j and R_ij ≥ c_j;
- some block must *cap* it, by holding x_i ≤ c_j wherever R_ij > c_j.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import inf, prod
from typing import Literal

from daypart.core.errors import DaypartError

Vector = tuple[float, ...]
Block = Sequence[Sequence[float]]

MAX_CAUSES, MAX_EFFECTS, MAX_BOXES = 200, 50, 20_000
_MAX_STEPS = 1_500_000
"""A work limit in steps rather than seconds, so that it is the same on every machine."""


@dataclass(frozen=True)
class RelationalSystem:
    blocks: Sequence[Block]
    """Matrices with a row for each cause and a column for each effect."""
    join: Literal["min", "max"]
    target: Sequence[float]


@dataclass(frozen=True)
class SolutionBox:
    """The cause vectors between `lower` and `upper`. The blocks' causes are concatenated."""

    lower: Vector
    upper: Vector


@dataclass(frozen=True)
class SystemSolution:
    solvable_target: Vector
    """The solvable target that is nearest to the requested one."""
    residual: float
    """The squared distance between the requested and solvable targets."""
    boxes: tuple[SolutionBox, ...]
    """All solutions for `solvable_target`. No box contains another."""


def solve_system(system: RelationalSystem) -> SystemSolution:
    """Return all solutions of `system`, or of the nearest solvable target if it has none."""
    _validate_system(system)
    solver = _Solver(system)
    solvable_target = tuple(map(float, system.target))
    if not (boxes := solver.enumerate_boxes(solvable_target)):
        solvable_target = solver.find_nearest_target(solvable_target)
        boxes = solver.enumerate_boxes(solvable_target)
    residual = sum((a - b) ** 2 for a, b in zip(solvable_target, system.target, strict=True))
    return SystemSolution(solvable_target, residual, boxes)


def _validate_system(system: RelationalSystem) -> None:
    rows = [row for block in system.blocks for row in block]
    if not system.target or not system.blocks or not all(system.blocks):
        raise DaypartError("the target and every block need at least one number")
    if len(rows) > MAX_CAUSES or len(system.target) > MAX_EFFECTS:
        raise DaypartError(
            f"too large: {len(rows)} inputs and {len(system.target)} outputs, "
            f"where the limits are {MAX_CAUSES} and {MAX_EFFECTS}"
        )
    if any(len(row) != len(system.target) for row in rows):
        raise DaypartError(
            f"every row of a block needs {len(system.target)} numbers, as the target"
        )
    if not all(0 <= value <= 1 for row in (*rows, system.target) for value in row):
        raise DaypartError("every number must be from 0 to 1")


class _Solver:
    def __init__(self, system: RelationalSystem) -> None:
        self.rows = [tuple(map(float, row)) for block in system.blocks for row in block]
        sizes = map(len, system.blocks) if system.join == "min" else [len(self.rows)]
        self.blocks: list[range] = []
        for size in sizes:
            start = self.blocks[-1].stop if self.blocks else 0
            self.blocks.append(range(start, start + size))
        # For each effect and block: (strength, cause index) pairs, in descending order.
        self.columns = [
            [sorted(((column[i], i) for i in block), reverse=True) for block in self.blocks]
            for column in zip(*self.rows, strict=True)
        ]
        self.step_count = 0

    def count_steps(self, steps: int) -> None:
        self.step_count += steps
        if self.step_count > _MAX_STEPS:
            raise DaypartError("too large to solve exactly: there are too many cases to enumerate")

    # The solutions of a solvable target.

    def enumerate_boxes(self, effects: Vector) -> tuple[SolutionBox, ...]:
        """Return a box for each pair of a minimal lower and a maximal upper bound."""
        boxes: list[SolutionBox] = []
        for upper in self._find_upper_bounds(effects):
            lowers = [self._find_lower_bounds(block, effects, upper) for block in self.blocks]
            if len(boxes) + prod(map(len, lowers)) > MAX_BOXES:
                raise DaypartError(f"too large to list: it has over {MAX_BOXES:,} solution boxes")
            boxes += [SolutionBox(sum(parts, ()), upper) for parts in product(*lowers)]
        return tuple(boxes)

    def _find_upper_bounds(self, effects: Vector) -> list[Vector]:
        uppers = [(1.0,) * len(self.rows)]
        for level, column in zip(effects, self.columns, strict=True):
            options = set()
            for upper, causes in product(uppers, column):
                capped = list(upper)
                for strength, i in causes:
                    if strength > level < capped[i]:
                        capped[i] = level
                options.add(tuple(capped))
            self.count_steps(len(uppers) * len(column) * len(self.rows) * len(effects) // 8)
            uppers = []
            # In descending order, a later option cannot dominate an earlier one.
            for option in sorted(options, reverse=True):
                self.count_steps(len(uppers))
                dominated = any(
                    all(map(float.__le__, option, accepted, strict=True)) for accepted in uppers
                )
                if not dominated and self._reaches_effects(option, effects):
                    uppers.append(option)
        return uppers

    def _reaches_effects(self, upper: Vector, effects: Vector) -> bool:
        return all(
            any(strength >= level <= upper[i] for strength, i in causes)
            for level, column in zip(effects, self.columns, strict=True)
            for causes in column
        )

    def _find_lower_bounds(self, block: range, effects: Vector, upper: Vector) -> list[Vector]:
        """Return the minimal cause vectors of `block` that reach `effects` within `upper`."""
        order = sorted((j for j, level in enumerate(effects) if level), key=lambda j: -effects[j])
        eligible_causes = [
            {i for i in block if self.rows[i][j] >= effects[j] <= upper[i]} for j in order
        ]
        levels = [effects[j] for j in order]
        # Take effects in descending order: a cause already in the cover satisfies every effect it
        # can.
        covers: set[frozenset[tuple[int, float]]] = {frozenset()}
        for level, causes in zip(levels, eligible_causes, strict=True):
            self.count_steps(
                len(covers) * (len(causes) + 1) * (4 if len(covers) < MAX_BOXES else 40)
            )
            satisfied = {cover for cover in covers if any(i in causes for i, _ in cover)}
            covers = satisfied | {
                cover | {(i, level)} for cover in covers - satisfied for i in causes
            }
        self.count_steps(len(covers) * len(levels) * 4)
        lowers = []
        for cover in covers:
            # Minimal means that each cause is the only one to reach some effect at its own level.
            covering_causes = (
                (level, [(i, raised) for i, raised in cover if i in causes and raised >= level])
                for level, causes in zip(levels, eligible_causes, strict=True)
            )
            if cover == {
                covering[0]
                for level, covering in covering_causes
                if len(covering) == 1 and covering[0][1] == level
            }:
                raised = dict(cover)
                lowers.append(tuple(raised.get(i, 0.0) for i in block))
        return sorted(lowers)

    # The nearest solvable target.

    def find_nearest_target(self, target: Vector) -> Vector:
        """Find the nearest solvable target by branch and bound on equal effects, lowest first.

        A cap constrains only the effects above it, so a group's feasibility is known when its level
        is assigned. That level is the mean of its targets, or the nearest value that the uncapped
        causes can reach, or a higher matrix entry, which avoids capping a cause. Any other level
        could move toward the mean and stay feasible, so these cases include the optimum.
        """
        self.target, self.best_cost = target, inf
        self.best_effects, self.effects = list(target), list(target)
        self._assign_levels(tuple(range(len(target))), frozenset(), -inf, 0.0)
        return tuple(self.best_effects)

    def _assign_levels(
        self, unassigned: Sequence[int], capped: frozenset[int], floor: float, cost: float
    ) -> None:
        if not unassigned:
            self.best_effects, self.best_cost = list(self.effects), cost
            return
        self.count_steps(len(unassigned) * len(self.blocks) * 4)
        target = self.target
        ceilings = {
            j: min(
                next((s for s, i in causes if i not in capped), 0.0) for causes in self.columns[j]
            )
            for j in unassigned
        }
        if min(ceilings.values()) <= floor:
            return
        min_errors = {j: max(target[j] - ceilings[j], 0.0) ** 2 for j in unassigned}
        if (
            cost + sum(min_errors[j] + max(floor - target[j], 0.0) ** 2 for j in unassigned)
            >= self.best_cost
        ):
            return
        ascending = sorted(unassigned, key=lambda j: min(target[j], ceilings[j]))
        for group in self._generate_groups(ascending, (), cost, min_errors):
            remaining = [j for j in unassigned if j not in group]
            max_level = min((ceilings[j] for j in remaining), default=inf)
            for level in self._list_levels(group, capped, min(ceilings[j] for j in group)):
                self.count_steps(len(unassigned))
                new_cost = cost + sum((level - target[j]) ** 2 for j in group)
                bound = new_cost + sum(
                    min_errors[j] + max(level - target[j], 0.0) ** 2 for j in remaining
                )
                if bound >= self.best_cost or level >= max_level:
                    break
                if level > floor:
                    for j in group:
                        self.effects[j] = level
                    for caps in (
                        self._list_capped_sets(group, capped, level) if remaining else [capped]
                    ):
                        self._assign_levels(remaining, caps, level, new_cost)

    def _generate_groups(
        self,
        unassigned: Sequence[int],
        prefix: tuple[int, ...],
        cost: float,
        min_errors: dict[int, float],
    ) -> Iterator[tuple[int, ...]]:
        """Yield the sets of effects that could share the lowest level within `best_cost`."""
        for index, j in enumerate(unassigned):
            group = (*prefix, j)
            self.count_steps(len(min_errors) * 2)
            mean = sum(self.target[k] for k in group) / len(group)
            squared_error = sum((self.target[k] - mean) ** 2 for k in group)
            if (
                cost + squared_error + sum(min_errors[k] for k in min_errors if k not in group)
                < self.best_cost
            ):
                yield group
                yield from self._generate_groups(unassigned[index + 1 :], group, cost, min_errors)

    def _list_levels(
        self, group: tuple[int, ...], capped: frozenset[int], ceiling: float
    ) -> list[float]:
        self.count_steps(len(group) * len(self.rows) // 4)
        entries = {row[j] for i, row in enumerate(self.rows) if i not in capped for j in group}
        mean = sum(self.target[j] for j in group) / len(group)
        # A mean that should tie with an entry or a target must not miss it by a rounding error.
        ties = (value for value in (*entries, *self.target) if abs(value - mean) < 1e-13)
        mean = self.target[group[0]] if len(group) == 1 else next(ties, round(mean, 14))
        return [min(mean, ceiling), *sorted(e for e in entries if mean < e <= ceiling)]

    def _list_capped_sets(
        self, group: tuple[int, ...], capped: frozenset[int], level: float
    ) -> list[frozenset[int]]:
        """Return the capped causes for each choice of a block to cap each effect of `group`."""
        options = {capped}
        for j in group:
            self.count_steps(len(options) * len(self.rows))
            required_caps = [
                {i for strength, i in causes if strength > level} for causes in self.columns[j]
            ]
            satisfied = {
                option
                for option in options
                if any(required <= option for required in required_caps)
            }
            options = satisfied | {
                option | required for option in options - satisfied for required in required_caps
            }
        return sorted(options, key=lambda option: (len(option), sorted(option)))
