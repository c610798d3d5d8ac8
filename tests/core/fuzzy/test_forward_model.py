"""Tests of the compiled kernel against a pure-Python implementation of the paper's formulas."""

import csv
import json
from itertools import product

import numpy as np
import pytest

from daypart.core.fuzzy.expert_settings import ExpertSettings, TimeOfDay
from daypart.core.fuzzy.genre_mapping import GenreMapping
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.parameter_layout import ParameterLayout, compute_membership
from daypart.core.fuzzy.prior import load_published_model
from daypart.core.schedule.clock import BroadcastClock

TIMES = TimeOfDay("M", 5), TimeOfDay("A", 14), TimeOfDay("Ev", 22)
BREAK_CENTRES = 0.4, 0.7, 1


def evaluate_reference(paper, genre, hour, day, score, last_score):
    """Return the demand, control action, break-factor, restored rating and channel rating."""
    tuned = paper["tuned"]

    def fuzzify_value(name, value):
        terms = paper["terms"][name].values()
        return [1 / (1 + ((value - term["beta"]) / term["sigma"]) ** 2) for term in terms]

    def compose_max_min(causes, matrix):
        return [
            max(min(c, row[j]) for c, row in zip(causes, matrix, strict=True)) for j in range(3)
        ]

    def intersect_terms(a, b):
        return list(map(min, a, b, strict=True))

    def defuzzify_terms(terms, centres):
        return sum(t * c for t, c in zip(terms, centres, strict=True)) / sum(terms)

    z, y, u = ([term["beta"] for term in paper["terms"][name].values()] for name in "zyu")
    x = intersect_terms(
        compose_max_min(fuzzify_value("t1", hour), tuned["H1"][genre]),
        compose_max_min(fuzzify_value("t2", day), tuned["H2"][genre]),
    )
    action = intersect_terms(
        compose_max_min(x, tuned["Q1"]),
        compose_max_min(fuzzify_value("z", last_score), tuned["Q2"]),
    )
    a = compose_max_min(x, tuned["G"][genre])

    def compute_restored_terms(title_score):
        return intersect_terms(
            compose_max_min(fuzzify_value("z", title_score), tuned["R1"]),
            compose_max_min(a, tuned["R2"]),
        )

    def get_max_rating(knot):
        scores = (n / 2 for n in range(knot + 1))
        return max(
            defuzzify_terms(compose_max_min(compute_restored_terms(s), tuned["W"][genre]), u)
            for s in scores
        )

    knot, fraction = divmod(score * 2, 1)
    rating = (1 - fraction) * get_max_rating(int(knot)) + fraction * get_max_rating(int(knot) + 1)
    return (
        defuzzify_terms(x, z),
        defuzzify_terms(action, y),
        defuzzify_terms(a, BREAK_CENTRES),
        defuzzify_terms(compute_restored_terms(score), u),
        rating,
    )


def evaluate_kernel(paper, genre, hour, day, score, last_score):
    genres = tuple(paper["genres"])
    layout = ParameterLayout(genres, tuple(time.name for time in TIMES))
    values = np.full(layout.size, np.nan)
    curves = {
        name: np.array([[term["beta"], term["sigma"]] for term in terms.values()])
        for name, terms in paper["terms"].items()
    }
    for part, name in {
        "hour": "t1",
        "day": "t2",
        "score": "z",
        "control": "y",
        "rating": "u",
    }.items():
        values[layout.get_indices(part)] = curves[name]
    centres = {"demand": curves["z"][:, 0], "restored": curves["u"][:, 0], "break": BREAK_CENTRES}
    for part, part_centres in (centres | {"contrast": 1}).items():
        values[layout.get_indices(part)[:, 0]] = part_centres
    for (part, table), genre_index in product(paper["tuned"].items(), range(3)):
        values[layout.get_indices(part, genre_index)] = (
            table[genre_index] if np.ndim(table) == 3 else table
        )
    knowledge_base = KnowledgeBase(
        BroadcastClock(day_start=0),
        GenreMapping(genres),
        TIMES,
        tuple(values),
        last_scores=(last_score,) * 336,
    )
    slot = (np.array([value]) for value in (genre, hour * 60.0, day, float(score)))
    inference = knowledge_base.infer_slots(*slot, ExpertSettings())
    quantities = (
        inference.demand,
        inference.control,
        inference.break_factor,
        inference.restored,
        inference.estimate,
    )
    return [quantity[0] for quantity in quantities]


def test_every_variable_agrees_over_the_whole_range_of_inputs():
    random = np.random.default_rng(0)
    corners = product(range(3), (0, 5, 23.99), (1, 7), (0, 10), (0, 10))
    random_inputs = [
        (
            random.integers(3),
            random.uniform(0, 24),
            random.integers(1, 8),
            *random.uniform(0, 10, 2),
        )
        for _ in range(200)
    ]
    for inputs in (*corners, *random_inputs):
        assert evaluate_kernel(load_published_model(), *inputs) == pytest.approx(
            evaluate_reference(load_published_model(), *inputs), abs=1e-8
        )


def test_kernel_agrees_on_the_published_model_and_week(shared_directory):
    paper = json.loads((shared_directory / "method" / "published-model.json").read_bytes())
    assert paper == load_published_model()
    with (shared_directory / "method" / "published-week.csv").open() as file:
        blocks = list(csv.DictReader(file))
    assert len(blocks) == 21
    for block in blocks:
        day = 3 if block["day_type"] == "weekday" else 6
        scores = float(block["score_after"]), float(block["score_before"])
        inputs = int(block["genre"]) - 1, float(block["hour"]), day, *scores
        assert evaluate_kernel(paper, *inputs) == pytest.approx(
            evaluate_reference(paper, *inputs), abs=1e-8
        )


@pytest.mark.parametrize(("value", "expected"), [(5, 1), (3, 0.5), (7, 0.5), (9, 0.2), (6, 0.8)])
def test_membership_is_a_bell_that_halves_at_its_width(value, expected):
    assert compute_membership(np.array(value), 5, 2) == pytest.approx(expected)
