from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from licensed_titles import create_title
from synthetic_library import generate_fan_log, generate_titles

from daypart.core.errors import DaypartError
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.library.acquisitions.candidates import assess_candidates, recommend_purchases
from daypart.core.library.acquisitions.reach_optimiser import (
    evaluate_selection,
    maximise_reach,
    select_top_ranked,
)
from daypart.core.schedule.catalogue import Title

EMPTY_LOG = coerce_to_schema("viewing")


def create_candidate(name, genre="Crime", **fields):
    return create_title(name, 50, genre, source="candidate", **fields)


@pytest.fixture(scope="module")
def star_catalogue():
    """Titles and their popularity, which is five times higher with "Star" in the cast."""
    titles = [
        replace(t, cast="Star" if n % 2 else "Extra") for n, t in enumerate(generate_titles(30))
    ]
    noise = np.exp(np.random.default_rng(0).normal(0, 0.1, len(titles)))
    return titles, {
        t.name: (500 if t.cast == "Star" else 100) * noise[n] for n, t in enumerate(titles)
    }


def test_prediction_attributes_popularity_to_the_true_driver(star_catalogue):
    titles, popularity_by_title = star_catalogue
    assessment = assess_candidates(
        [*titles, create_candidate("B", cast="Extra"), create_candidate("A", cast="Star")],
        popularity_by_title,
        EMPTY_LOG,
    )
    first, second = assessment.candidates
    assert first.title.name == "A"
    assert 3.5 < first.popularity / second.popularity < 6
    assert first.low < first.popularity < first.high
    assert assessment.baseline_popularity * np.prod(list(first.drivers.values())) == pytest.approx(
        first.popularity
    )
    assert assessment.importance["Cast"] > 0.8
    assert assessment.correlation > 0.9


def test_post_release_data_does_not_affect_predictions(star_catalogue):
    titles, popularity_by_title = star_catalogue
    before = assess_candidates([*titles, create_candidate("A")], popularity_by_title, EMPTY_LOG)
    after = assess_candidates(
        [*titles, create_candidate("A", score=9.9, popularity=1e6)],
        popularity_by_title | {"A": 1e6},
        EMPTY_LOG,
    )
    assert after.candidates[0].popularity == before.candidates[0].popularity


def test_optimised_selection_covers_more_groups_than_the_ranking():
    titles = generate_titles()
    log = generate_fan_log(titles, {"Crime": 60, "Nature": 50})
    candidates = [
        replace(t, name=f"New {t.name}", source="candidate") for t in generate_titles(4, seed=1)
    ]
    assessment = assess_candidates(titles + candidates, log["title"].value_counts().to_dict(), log)
    recommendation = recommend_purchases(assessment, None, 3)

    def get_genres(selection):
        return {assessment.candidates[row].title.genre for row in selection.rows}

    assert get_genres(recommendation.top_ranked) == {"Crime"}
    assert get_genres(recommendation.optimised) == {"Crime", "Nature"}
    assert recommendation.optimised.reach > recommendation.top_ranked.reach


def test_budget_counts_all_runs_and_excludes_unpriced_titles(star_catalogue):
    titles, popularity_by_title = star_catalogue
    candidates = [
        create_candidate("Series", cost=10, episodes=8),
        create_candidate("Film", cost=30, runs=2),
        create_candidate("?"),
    ]
    assessment = assess_candidates(titles + candidates, popularity_by_title, EMPTY_LOG)
    recommendation = recommend_purchases(assessment, 70, 5)
    assert [assessment.candidates[row].title.name for row in recommendation.optimised.rows] == [
        "Film"
    ]
    assert (recommendation.optimised.price, recommendation.unpriced_count) == (60, 1)
    assert recommend_purchases(assessment, 5, 5).optimised.rows == ()


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 20), st.integers(1, 4))
def test_selection_respects_limits_and_is_near_optimal(seed, budget, max_titles):
    rng = np.random.default_rng(seed)
    view_probabilities, prices = rng.random((7, 12)) ** 4, rng.integers(0, 10, 7).astype(float)
    result = maximise_reach(view_probabilities, prices, budget, max_titles)
    assert len(set(result.rows)) == len(result.rows) <= max_titles
    assert result.price <= budget
    top_rows = select_top_ranked(
        np.argsort(-view_probabilities.mean(1)), prices, budget, max_titles
    )
    assert result.reach >= evaluate_selection(view_probabilities, prices, top_rows).reach - 1e-12
    all_selections = (
        evaluate_selection(view_probabilities, prices, c)
        for n in range(max_titles + 1)
        for c in combinations(range(7), n)
    )
    assert result.reach >= 0.8 * max(
        selection.reach for selection in all_selections if selection.price <= budget
    )


def test_identical_titles_give_a_constant_prediction():
    titles = [Title(f"{n}", 0) for n in range(30)]
    assessment = assess_candidates(
        [*titles, create_candidate("New")], dict.fromkeys((t.name for t in titles), 7.0), EMPTY_LOG
    )
    assert (assessment.candidates[0].popularity, assessment.correlation) == (pytest.approx(7), 0)


def test_too_few_training_titles_are_rejected():
    with pytest.raises(DaypartError, match="needs 30 past titles to learn from, and has 1"):
        assess_candidates(
            [*generate_titles(), create_candidate("New")], {"Crime 1": 5, "Crime 2": 0}, EMPTY_LOG
        )
