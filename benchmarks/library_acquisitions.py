"""Acquisitions: projected popularity on JustWatch, and the reach of shopping lists on MovieLens."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks.library_data import load_justwatch, load_movielens, replicate_titles
from benchmarks.measurement import Measurement, time_call
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.library.acquisitions.candidates import (
    CandidateAssessment,
    assess_candidates,
    recommend_purchases,
)
from daypart.core.library.tokeniser import get_genres, split_list
from daypart.core.schedule.catalogue import Title

SPLIT_YEAR = 2021
PURCHASE_YEARS = (2002, 2006, 2010, 2014)
"""The first of two years of films on offer. Settings were tuned on the two preceding years."""
LIST_SIZES = (10, 50, 200)


def mark_candidates(titles: Sequence[Title], first_year: int, last_year: int) -> list[Title]:
    """Return the titles up to `last_year`.

    Those from `first_year` become candidates without popularity.
    """
    return [
        title if title.year < first_year else replace(title, source="candidate", popularity=None)
        for title in titles
        if title.year and title.year <= last_year
    ]


def assess_titles(titles: Sequence[Title]) -> CandidateAssessment:
    popularity_by_title = {title.name: title.popularity for title in titles if title.popularity}
    return assess_candidates(titles, popularity_by_title, coerce_to_schema("viewing"))


def benchmark_popularity() -> Iterator[Measurement]:
    voted = [title for title in load_justwatch() if title.popularity]
    votes = {title.name: title.popularity or 0 for title in voted}
    titles = mark_candidates(voted, SPLIT_YEAR, 9999)
    assessment, seconds = time_call(lambda: assess_titles(titles))
    test_titles = [item.title for item in assessment.candidates]
    actual = np.array([votes[title.name] for title in test_titles])
    predicted, low, high = np.array(
        [(c.popularity, c.low, c.high) for c in assessment.candidates]
    ).T
    baselines = _predict_with_baselines(
        [title for title in titles if title.popularity], test_titles
    )
    yield Measurement(
        f"Correlation with log votes, {len(test_titles):,} titles from {SPLIT_YEAR} on",
        f"{np.corrcoef(np.log(predicted), np.log(actual))[0, 1]:.3f}",
        ", ".join(f"{name} {np.corrcoef(p, np.log(actual))[0, 1]:.3f}" for name, p in baselines),
    )
    coverage = ((low <= actual) & (actual <= high)).mean()
    yield Measurement("Votes inside the 80% range", f"{coverage:.0%}", "80% is the aim")
    small = titles[:: len(titles) // 300]
    large = replicate_titles([title for title in titles if title.popularity], 10) + test_titles
    yield Measurement(
        f"Projecting from {len(small)} / {len(titles):,} / {len(large):,} titles",
        f"{time_call(lambda: assess_titles(small))[1]:.1f} s / {seconds:.1f} s / "
        f"{time_call(lambda: assess_titles(large))[1]:.1f} s",
    )


def _predict_with_baselines(
    training_titles: list[Title], test_titles: list[Title]
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield predictions of the source text's five models on its features, without word2vec and with
    Daypart's format columns.
    """

    def vectorise_text(vectoriser: CountVectorizer, template: str) -> np.ndarray:
        texts = [template.format(title) for title in (*training_titles, *test_titles)]
        return np.asarray(vectoriser.fit(texts[: len(training_titles)]).transform(texts).toarray())

    table = np.hstack(
        [
            *(
                vectorise_text(CountVectorizer(analyzer=split_list, max_features=100), template)
                for template in ("{0.genre},{0.tags}", "{.cast}", "{.director}", "{.country}")
            ),
            vectorise_text(CountVectorizer(analyzer=split_list), "{.certificate}"),
            vectorise_text(
                TfidfVectorizer(stop_words="english", max_features=50), "{.description}"
            ),
            [
                [(t.year or 0) / 10, t.minutes / 30, t.is_numbered]
                for t in (*training_titles, *test_titles)
            ],
        ]
    )
    log_popularity = np.log([title.popularity or 0 for title in training_titles])
    for name, model in {
        "linear regression": LinearRegression(),
        "random forest": RandomForestRegressor(
            150, min_samples_leaf=2, max_features=0.3, random_state=0
        ),
        "k nearest": KNeighborsRegressor(20),
        "decision tree": DecisionTreeRegressor(min_samples_leaf=20, random_state=0),
        "gradient boosting": GradientBoostingRegressor(
            n_estimators=200, max_depth=4, max_features=0.3, random_state=0
        ),
    }.items():
        yield (
            name,
            model.fit(table[: len(training_titles)], log_popularity).predict(
                table[len(training_titles) :]
            ),
        )


def count_reached_viewers(year: int) -> np.ndarray:
    """Return the viewers reached per method (row) and list size (column), using the log before
    `year`.
    """
    films, log = load_movielens()
    titles = mark_candidates(films, year, year + 1)
    training_titles = {title.name: title for title in titles if title.source != "candidate"}
    training_log = log[
        (log["time"] < pd.Timestamp(year, 1, 1)) & log["title"].isin(training_titles)
    ]
    viewer_counts = training_log["title"].value_counts()
    assessment = assess_candidates(
        titles, {str(name): count for name, count in viewer_counts.items()}, training_log
    )
    names = np.array([item.title.name for item in assessment.candidates])
    # Genre popularity as in the source text: its share of each viewer's views, summed over viewers.
    views = training_log.assign(
        genre=training_log["title"].map(lambda name: get_genres(training_titles[name]))
    )
    views = views.explode("genre", ignore_index=True)
    genre_popularity = pd.crosstab(views["viewer"], views["genre"], normalize="index").sum()
    weighted = [
        item.popularity * genre_popularity.reindex(get_genres(item.title) or [""]).fillna(0).mean()
        for item in assessment.candidates
    ]
    by_genre = np.argsort(weighted)[::-1]
    lists = [
        (
            list(recommend_purchases(assessment, None, size).optimised.rows),
            list(range(size)),
            by_genre[:size],
        )
        for size in LIST_SIZES
    ]
    return np.array(
        [
            [log["viewer"][log["title"].isin(names[rows])].nunique() for rows in item]
            for item in lists
        ]
    ).T


def benchmark_reach() -> Iterator[Measurement]:
    optimised, top_ranked, by_genre = np.mean(
        [count_reached_viewers(year) for year in PURCHASE_YEARS], axis=0
    )
    for column, size in enumerate(LIST_SIZES):
        yield Measurement(
            f"MovieLens viewers reached by a list of {size}, mean of {len(PURCHASE_YEARS)} markets",
            f"{optimised[column]:.1f}",
            f"plain ranking {top_ranked[column]:.1f}, genre-weighted {by_genre[column]:.1f}",
        )
