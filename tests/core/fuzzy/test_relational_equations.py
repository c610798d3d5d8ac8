import json
from itertools import permutations, product

import numpy as np
import pytest

from daypart.core.errors import DaypartError
from daypart.core.fuzzy.rules.relational_equations import RelationalSystem, solve_system


def compute_effects(system, causes):
    """Return the effects of `system` for each row of `causes`."""
    ends = np.cumsum([len(block) for block in system.blocks])
    parts = zip(np.split(np.atleast_2d(causes), ends[:-1], axis=1), system.blocks, strict=True)
    blocks = [np.minimum(x[:, :, None], np.array(block)).max(axis=1) for x, block in parts]
    return np.min(blocks, axis=0) if system.join == "min" else np.max(blocks, axis=0)


def create_random_system(seed):
    """Return a system whose entries are multiples of 0.25, so that zeros and ties are common."""
    random = np.random.default_rng(seed)
    width, sizes = random.integers(1, 4), [(2,), (3,), (1, 2), (2, 2), (1, 1, 2)][seed % 5]
    blocks = [(random.integers(0, 5, (size, width)) / 4).tolist() for size in sizes]
    return RelationalSystem(
        blocks, ("min", "max")[seed % 2], (random.integers(0, 5, width) / 4).tolist()
    )


@pytest.mark.parametrize("first", range(0, 300, 50))
def test_solutions_agree_with_brute_force(first):
    for seed in range(first, first + 50):
        system = create_random_system(seed)
        solution, target = solve_system(system), np.array(system.target)
        # An optimal cause is a matrix entry or a mean of targets. Multiples of 1/8 also sample
        # between entries.
        means = [
            target[list(s)].mean() for s in product([False, True], repeat=len(target)) if any(s)
        ]
        levels = np.unique(np.round([*means, *np.arange(9) / 8], 12))
        causes = np.array(list(product(levels, repeat=sum(map(len, system.blocks)))))
        outputs = compute_effects(system, causes)
        min_residual = ((outputs - target) ** 2).sum(axis=1).min()
        assert solution.residual == pytest.approx(min_residual, abs=1e-9), seed

        is_solution = np.abs(outputs - solution.solvable_target).max(axis=1) < 1e-9
        is_in_box = np.zeros(len(causes), bool)
        for box in solution.boxes:
            is_in_box |= (
                (causes > np.array(box.lower) - 1e-9) & (causes < np.array(box.upper) + 1e-9)
            ).all(1)
        assert is_solution.any(), seed
        assert (is_solution == is_in_box).all(), seed
        for a, b in permutations(solution.boxes, 2):
            inside = np.greater_equal(a.lower, b.lower) & np.less_equal(a.upper, b.upper)
            assert not inside.all(), seed


def test_published_systems_reach_their_minimum_residuals(shared_directory):
    cases = json.loads((shared_directory / "method" / "published-systems.json").read_bytes())
    assert len(cases) == 63
    for case in cases:
        system = RelationalSystem(case["blocks"], case["join"], case["target"])
        solution = solve_system(system)
        assert solution.residual == pytest.approx(case["least_residual"], abs=1e-6)
        corners = [corner for box in solution.boxes for corner in (box.lower, box.upper)]
        assert np.allclose(compute_effects(system, corners), solution.solvable_target)


def test_a_zero_target_frees_the_causes_that_have_no_effect():
    (box,) = solve_system(RelationalSystem([[[0.5, 0], [0, 0]]], "max", [0, 0])).boxes
    assert (box.lower, box.upper) == ((0, 0), (0, 1))


def _create_paired_matrix(count):
    """Two causes for each effect, so that there are 2 ** count solutions."""
    return [[float(i // 2 == j) for j in range(count)] for i in range(2 * count)]


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        (RelationalSystem([_create_paired_matrix(30)], "max", [0.5] * 30), "too large"),
        (RelationalSystem([[[0.5]] * 201], "max", [0.5]), "limits are 200 and 50"),
        (RelationalSystem([[[0.5, 0.5]]], "max", [0.5]), "needs 1 numbers"),
        (RelationalSystem([[[1.5]]], "min", [0.5]), "from 0 to 1"),
        (RelationalSystem([[[0.5]]], "min", [float("nan")]), "from 0 to 1"),
        (RelationalSystem([[]], "min", [0.5]), "at least one number"),
    ],
)
def test_invalid_or_oversized_system_is_rejected_with_the_cause(system, cause):
    with pytest.raises(DaypartError, match=cause):
        solve_system(system)
