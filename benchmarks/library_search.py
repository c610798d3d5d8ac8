"""Benchmarks of search against TF-IDF cosine on withheld signals, of its speed, and of
sentiment.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.library_data import DATA_DIRECTORY, load_justwatch, load_movielens, replicate_titles
from benchmarks.measurement import Measurement, time_call
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.library.audience.matrix_factorisation import encode_views
from daypart.core.library.search.index import SearchIndex, build_search_index
from daypart.core.library.search.sentiment import compute_polarity
from daypart.core.library.sparse import get_top_indices
from daypart.core.library.tokeniser import get_genres
from daypart.core.schedule.catalogue import Title

TEST_HALF = 1
"""Titles at odd rows form the test catalogue. Those at even rows were used to tune the settings."""


class TfidfBaseline:
    """TF-IDF cosine over all the text of a title that Daypart reads."""

    def __init__(self, titles: Sequence[Title]) -> None:
        self._vectoriser = TfidfVectorizer(stop_words="english", sublinear_tf=True)
        text = (
            "{0.name} {0.genre} {0.tags} {0.description} {0.cast} {0.director} {0.country} {0.year}"
        )
        self._matrix = self._vectoriser.fit_transform(map(text.format, titles))
        self._inverted_index = self._matrix.T.tocsr()

    def find_similar(self, row: int) -> np.ndarray:
        scores = (self._matrix[row] @ self._inverted_index).toarray()[0]
        scores[row] = -np.inf
        return get_top_indices(scores, 10)

    def search_keywords(self, query: str) -> np.ndarray:
        return get_top_indices(
            (self._vectoriser.transform([query]) @ self._inverted_index).toarray()[0], 10
        )


def _build_index(titles: Sequence[Title]) -> SearchIndex:
    return build_search_index(titles, coerce_to_schema("reviews"))


def _benchmark_similarity(
    label: str,
    titles: Sequence[Title],
    query_rows: Sequence[int],
    is_relevant: Callable[[int, int], bool],
) -> Measurement:
    index, baseline = _build_index(titles), TfidfBaseline(titles)
    model_result = [
        is_relevant(a, index.index_by_title[hit.title])
        for a in query_rows
        for hit in index.find_similar(index.title_names[a], 10)
    ]
    baseline_result = [is_relevant(a, b) for a in query_rows for b in baseline.find_similar(a)]
    return _format_precision(
        f"More like this, {label}", sum(model_result), sum(baseline_result), len(query_rows)
    )


def _format_precision(
    label: str, model_result: int, baseline_result: int, queries: int
) -> Measurement:
    return Measurement(
        f"{label}: precision at 10 over {queries:,} queries",
        f"{model_result / queries / 10:.3f}",
        f"TF-IDF cosine {baseline_result / queries / 10:.3f}",
    )


def benchmark_withheld_genres(half: int = TEST_HALF) -> Iterator[Measurement]:
    titles = [title for title in load_justwatch()[half::2] if title.genre]
    genre_sets = [set(get_genres(title)) for title in titles]
    titles_without_genres = [replace(title, genre="", tags="") for title in titles]
    yield _benchmark_similarity(
        "genres withheld (half of them shared)",
        titles_without_genres,
        range(0, len(titles), 3),
        lambda a, b: len(genre_sets[a] & genre_sets[b]) >= len(genre_sets[a] | genre_sets[b]) / 2,
    )
    # The queries are each genre's most distinctive words in the other half of the catalogue.
    tuning_titles = load_justwatch()[1 - half :: 2]
    vectoriser = TfidfVectorizer(stop_words="english", min_df=10)
    words = vectoriser.fit_transform(t.description for t in tuning_titles)
    names = vectoriser.get_feature_names_out()
    queries = []
    for genre in sorted(set().union(*genre_sets)):
        genre_term_weights = words.T @ np.array(
            [genre in get_genres(title) for title in tuning_titles], float
        )
        top_terms = get_top_indices(genre_term_weights / (np.asarray(words.sum(0))[0] + 3), 10)
        queries += [(genre, names[word]) for word in top_terms]
    index, baseline = _build_index(titles_without_genres), TfidfBaseline(titles_without_genres)
    model_result = [
        g in genre_sets[index.index_by_title[hit.title]]
        for g, word in queries
        for hit in index.search_keywords(word, 10)
    ]
    baseline_result = [
        genre in genre_sets[row]
        for genre, word in queries
        for row in baseline.search_keywords(word)
    ]
    yield _format_precision(
        "Keywords, genres withheld", sum(model_result), sum(baseline_result), len(queries)
    )


def benchmark_audience_overlap(half: int = TEST_HALF) -> Measurement:
    """Among films with at least 20 viewers, the 5% with the most similar audience are relevant."""
    films, log = load_movielens()
    views = encode_views(log, films)
    rows = np.flatnonzero(views.viewer_counts >= 20)[half::2]
    view_matrix = views.build_matrix()[:, rows].toarray()
    view_matrix /= np.linalg.norm(view_matrix, axis=0)
    similarity = view_matrix.T @ view_matrix
    threshold = np.quantile(similarity, 0.95, axis=1)
    return _benchmark_similarity(
        "by shared MovieLens audience",
        [films[row] for row in rows],
        range(len(rows)),
        lambda a, b: bool(similarity[a, b] >= threshold[a]),
    )


def _format_latency(seconds: Sequence[float]) -> str:
    return f"{1000 * np.median(seconds):.1f} and {1000 * max(seconds):.1f} ms"


def benchmark_speed() -> Iterator[Measurement]:
    all_titles = load_justwatch()
    queries = [" ".join(title.description.split()[3:7]) for title in all_titles[::100]] + [
        "a",
        "the",
    ]
    for titles in (all_titles[::20], all_titles, replicate_titles(all_titles, 10)):
        index, seconds = time_call(partial(_build_index, titles))
        baseline = TfidfBaseline(titles)
        rows = range(0, len(titles), len(titles) // 50)
        model_result = [
            time_call(partial(index.search_keywords, query, 200))[1] for query in queries
        ]
        model_result += [
            time_call(partial(index.find_similar, index.title_names[row], 200))[1] for row in rows
        ]
        baseline_result = [
            time_call(partial(baseline.search_keywords, query))[1] for query in queries
        ]
        baseline_result += [time_call(partial(baseline.find_similar, row))[1] for row in rows]
        yield Measurement(
            f"A query on {len(titles):,} titles, median and slowest",
            f"{_format_latency(model_result)} (index {seconds:.1f} s)",
            f"TF-IDF cosine {_format_latency(baseline_result)}",
        )


def benchmark_sentiment() -> Measurement:
    """A sentence with zero polarity counts as not positive, for both scorers."""
    lines = (
        (DATA_DIRECTORY / "review-sentences.tsv").read_text(encoding="utf-8").strip().split("\n")
    )
    labelled = pd.DataFrame([line.rsplit("\t", 1) for line in lines], columns=["text", "label"])
    is_positive, vader = labelled["label"].astype(int) == 1, SentimentIntensityAnalyzer()
    model_result = labelled["text"].map(compute_polarity) > 0
    baseline_result = labelled["text"].map(lambda text: vader.polarity_scores(text)["compound"]) > 0
    return Measurement(
        f"Sentiment right on {len(labelled):,} review sentences",
        f"{(model_result == is_positive).mean():.1%}",
        f"VADER {(baseline_result == is_positive).mean():.1%}",
    )
