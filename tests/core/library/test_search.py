import numpy as np
import pandas as pd
import pytest
from synthetic_library import generate_titles

from daypart.core.errors import DaypartError, JobCancelledError
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.job import JobContext
from daypart.core.library import size_limits
from daypart.core.library.content_features import build_bag_of_words
from daypart.core.library.fuzzy_c_means import compute_anova_f, compute_memberships, fit_c_means
from daypart.core.library.search.index import build_search_index, describe_shared_features
from daypart.core.library.search.recommendation_grades import (
    GRADES,
    compute_grades,
    evaluate_trapezoid,
)
from daypart.core.library.search.sentiment import compute_polarity
from daypart.core.library.search.similarity import find_similar_titles, fit_similarity_model
from daypart.core.schedule.catalogue import Title

NAMES = [
    "Новини дня",
    "מהדורת החדשות",
    "晚間新聞",
    "Amélie",
    "=1+1",
    "<b>Live</b>",
    "24",
    "NA",
    "It",
]
NAMES += ["ข่าวภาคค่ำ", "뉴스데스크", "समाचार", "نشرة الأخبار"]


def create_index(titles, *reviews):
    return build_search_index(
        titles, coerce_to_schema("reviews", pd.DataFrame(reviews, columns=["title", "text"]))
    )


@pytest.fixture(scope="module")
def index():
    return create_index([*generate_titles(), *(Title(name, 30) for name in NAMES)])


def test_exact_name_match_ranks_first(index):
    assert [index.search_keywords(name, 3)[0].title for name in NAMES] == NAMES


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("НОВИНИ", "Новини дня"),
        ("חדשות", "מהדורת החדשות"),
        ("新聞", "晚間新聞"),
        ("amelie", "Amélie"),
        ("뉴스", "뉴스데스크"),
        ("ข่าว", "ข่าวภาคค่ำ"),
        ("أخبار", "نشرة الأخبار"),
    ],
)
def test_name_substring_matches_in_any_script(index, typed, name):
    assert index.search_keywords(typed, 3)[0].title == name


def test_keyword_matches_rank_above_theme_matches(index):
    expected_names = {title.name for title in generate_titles() if "murder" in title.description}
    hits = index.search_keywords("Murders", 15)
    assert {hit.title for hit in hits[: len(expected_names)]} == expected_names
    assert len(hits) == 15 > len(expected_names)
    assert all(hit.title.startswith("Crime") for hit in hits)
    assert hits[0].grade > hits[-1].grade


@pytest.mark.parametrize("query", ["zeppelin", "", "  ", "(*"])
def test_unmatched_query_returns_no_hits(index, query):
    assert index.search_keywords(query, 10) == []


def test_find_similar_returns_related_and_allowed_titles(index):
    results = [hit.title for hit in index.find_similar("Nature 1", 10)]
    assert all(name.startswith("Nature") for name in results)
    assert "Nature 1" not in results
    allowed = index.find_similar("Nature 1", 10, ["Crime 2", "Nature 5", "Not listed"])
    assert [hit.title for hit in allowed] == ["Nature 5", "Crime 2"]
    assert GRADES[allowed[1].grade] == "Not recommended"


def test_sentiment_applies_only_to_keywords_in_its_passage():
    identical_titles = [
        Title(name, 50, "Drama", description="music and scenery") for name in ("Ash", "Elm")
    ]
    index = create_index(
        [*generate_titles(5), *identical_titles],
        ("Ash", "The music is wonderful, but the scenery is awful."),
        ("Elm", "The music is dreadful. The scenery is beautiful!"),
        ("Not listed", "Superb music."),
    )
    for keyword, order in (("music", ["Ash", "Elm"]), ("scenery", ["Elm", "Ash"])):
        first, second = index.search_keywords(keyword, 2)
        assert [first.title, second.title] == order
        assert first.sentiment > 0 > second.sentiment
        assert first.grade > second.grade


def test_plot_words_have_no_polarity():
    assert compute_polarity("A murder in the war.") == 0
    assert compute_polarity("A gripping murder story.") > 0 > compute_polarity("It is not good.")


def test_grades_follow_the_trapezoidal_rules():
    assert evaluate_trapezoid(np.array([0, 1, 1.5, 2, 3, 4, 5]), 1, 2, 3, 5).tolist() == [
        0,
        0,
        0.5,
        1,
        1,
        0.5,
        0,
    ]
    matches = np.array([0, 4, 6.5, 10])
    assert compute_grades(matches, np.full(4, np.nan)).tolist() == [0, 1, 2, 3]
    assert compute_grades(matches, np.full(4, -1)).tolist() == [0, 0, 1, 2]
    assert compute_grades(matches, np.full(4, 1)).tolist() == [0, 2, 3, 3]


def test_anova_agrees_with_scikit_learn():
    from sklearn.feature_selection import f_classif

    matrix = build_bag_of_words(t.description.split() for t in generate_titles()).compute_tfidf()
    labels = np.arange(60) // 20
    assert compute_anova_f(matrix, np.eye(3)[labels]) == pytest.approx(
        f_classif(matrix, labels)[0], 1e-3
    )


def test_a_point_between_two_clusters_belongs_to_both():
    centres = fit_c_means(np.array([[0.0], [0.2], [9.8], [10.0]]), 2, seed=0)
    assert sorted(centres[:, 0]) == pytest.approx([0.1, 9.9], abs=0.01)
    assert compute_memberships(np.array([[5.0]]), centres)[0] == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("names", [["Only"], ["?", "!"], ["Same", "same", "SAME"]])
def test_tiny_catalogue_without_metadata_is_searchable(names):
    index = create_index([Title(name, 0) for name in names])
    assert index.search_keywords(names[0], 5)[0].title == names[0]
    assert {hit.title for hit in index.find_similar(names[0], 5)} == set(names[1:])


def test_find_similar_titles_returns_nearest_allowed_titles():
    titles = generate_titles(50)
    aired = {title.name for title in titles[::2]}
    results = find_similar_titles({t.name: t for t in titles}, aired, 4)
    model = fit_similarity_model(titles)
    for row in (0, 77, 149):
        scores = [
            s for n, s in enumerate(model.compute_similarities(row)) if n % 2 == 0 and n != row
        ]
        names, similarities = zip(*results[titles[row].name], strict=True)
        assert similarities == pytest.approx(sorted(scores, reverse=True)[:4], abs=1e-5)
        assert all(name in aired and name.startswith(titles[row].genre) for name in names)


def test_shared_features_are_described():
    title = Title("Night", 50, "Crime", cast="Ann Lee, Bo Chu", description="Two detectives argue")
    other = Title("Day", 50, "Crime", cast="Bo Chu", description="A detective retires")
    assert describe_shared_features(title, other) == "crime, Bo Chu, detective"


def test_indexing_is_cancellable_and_rejects_too_many_titles(monkeypatch):
    with pytest.raises(JobCancelledError):
        build_search_index(
            generate_titles(),
            coerce_to_schema("reviews"),
            job=JobContext(is_cancelled=lambda: True),
        )
    monkeypatch.setitem(size_limits.MAX_COUNTS, "titles", 59)
    with pytest.raises(DaypartError, match="up to 59 titles, and this is 60"):
        create_index(generate_titles())
