"""Search titles by keyword or similarity. The index is built in a job; queries run inline."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.errors import DaypartError
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.content_features import build_bag_of_words
from daypart.core.library.search.recommendation_grades import compute_grades
from daypart.core.library.search.sentiment import compute_polarity, split_passages
from daypart.core.library.search.similarity import SimilarityModel, fit_similarity_model
from daypart.core.library.size_limits import check_size, iterate_cancellable
from daypart.core.library.sparse import CsrMatrix, get_top_indices
from daypart.core.library.tokeniser import (
    extract_terms,
    get_genres,
    split_list,
    stem_word,
    tokenise_text,
)
from daypart.core.schedule.catalogue import Title
from daypart.core.text import normalise_text

_FEEDBACK_TITLE_COUNT = 20
"""Number of top keyword matches that define a query's latent theme (pseudo-relevance feedback)."""


@dataclass(frozen=True, slots=True)
class SearchHit:
    title: str
    match: float
    """Relevance, from 0 to 10."""
    sentiment: float
    """Review sentiment toward the keywords, or else the title, from -1 to 1.

    NaN if there is none.
    """
    grade: int
    """Index into `GRADES`."""


@dataclass(frozen=True, eq=False)
class SentimentIndex:
    """The review passages with non-zero polarity, indexed by term."""

    vocabulary: dict[str, int]
    mentions: CsrMatrix
    title_rows: AnyIntArray
    polarities: AnyFloatArray

    def compute_mean_sentiment(self, keywords: Sequence[str], title_count: int) -> AnyFloatArray:
        """Return each title's mean polarity over passages containing any of `keywords`, or over all
        passages if `keywords` is empty.
        """
        rows = np.array([self.vocabulary[k] for k in keywords if k in self.vocabulary], np.int64)
        included = np.ones(len(self.title_rows), bool)
        if keywords:
            included = self.mentions.sum_rows(rows, np.ones(len(rows))) > 0
        passage_counts = np.bincount(self.title_rows[included], minlength=title_count)
        total = np.bincount(self.title_rows[included], self.polarities[included], title_count)
        return np.where(passage_counts > 0, total / np.maximum(passage_counts, 1), np.nan)


@dataclass(frozen=True, eq=False)
class SearchIndex:
    index_by_title: dict[str, int]
    title_names: list[str]
    normalised_names: list[str]
    vocabulary: dict[str, int]
    idf: AnyFloatArray
    inverted_index: CsrMatrix
    similarity_model: SimilarityModel
    baseline_similarity: float
    """Median similarity of two random titles."""
    neighbour_similarity: float
    """Median similarity of a title and its nearest neighbour."""
    sentiment_index: SentimentIndex

    def search_keywords(
        self, query: str, count: int, allowed_titles: Collection[str] | None = None
    ) -> list[SearchHit]:
        """Return up to `count` titles: keyword matches first, then titles with the same theme."""
        keywords = list(dict.fromkeys(extract_terms(query)))
        rows = np.array([self.vocabulary[k] for k in keywords if k in self.vocabulary], np.int64)
        match = np.zeros(len(self.title_names))
        if len(rows):
            weights = self.idf[rows]
            cosine = self.inverted_index.sum_rows(rows, weights)
            coverage = np.zeros(len(self.title_names))
            for row, weight in zip(rows, weights, strict=True):
                coverage[self.inverted_index.get_row(row)[0]] += weight
            coverage *= len(rows) / len(keywords) / weights.sum()
            top = get_top_indices(cosine, _FEEDBACK_TITLE_COUNT)
            themes = self.similarity_model.themes
            theme = np.maximum(themes @ (cosine[top].astype(np.float32) @ themes[top]), 0)
            match = 5 * coverage + 2 * cosine / cosine.max() + 2.5 * theme / max(theme.max(), 1e-9)
        if normalised_query := normalise_text(query).strip():
            # Match substrings of names too, for incremental typing and scripts with attached
            # prefixes.
            for row in [
                row for row, name in enumerate(self.normalised_names) if normalised_query in name
            ]:
                is_exact_match = self.normalised_names[row] == normalised_query
                share = len(normalised_query) / len(self.normalised_names[row])
                match[row] = 10 if is_exact_match else max(match[row], 4 + 4 * share)
        match[match < 1] = -np.inf
        return self._rank_hits(
            match,
            self.sentiment_index.compute_mean_sentiment(keywords, len(match)),
            count,
            allowed_titles,
        )

    def find_similar(
        self, name: str, count: int, allowed_titles: Collection[str] | None = None
    ) -> list[SearchHit]:
        if name not in self.index_by_title:
            return []
        similarity = self.similarity_model.compute_similarities(self.index_by_title[name])
        scaled_similarity = np.maximum(similarity - self.baseline_similarity, 0) / (
            self.neighbour_similarity - self.baseline_similarity
        )
        # Saturate toward 10 instead of clipping, so that the closest titles keep their order.
        match = 10 * np.tanh(1.2 * scaled_similarity)
        match[self.index_by_title[name]] = -np.inf
        return self._rank_hits(
            match,
            self.sentiment_index.compute_mean_sentiment((), len(match)),
            count,
            allowed_titles,
        )

    def list_titles(
        self, count: int, allowed_titles: Collection[str] | None = None
    ) -> list[SearchHit]:
        """Return the first `count` titles, ungraded, for an empty query."""
        sentiment = self.sentiment_index.compute_mean_sentiment((), len(self.title_names))
        names = (
            name
            for name in (self.title_names if allowed_titles is None else allowed_titles)
            if name in self.index_by_title
        )
        return [
            SearchHit(name, 0, float(sentiment[self.index_by_title[name]]), 0)
            for name in islice(names, count)
        ]

    def _rank_hits(
        self,
        match: AnyFloatArray,
        sentiment: AnyFloatArray,
        count: int,
        allowed_titles: Collection[str] | None,
    ) -> list[SearchHit]:
        if allowed_titles is not None:
            is_allowed = np.zeros(len(match), bool)
            is_allowed[
                [
                    self.index_by_title[name]
                    for name in allowed_titles
                    if name in self.index_by_title
                ]
            ] = True
            match = np.where(is_allowed, match, -np.inf)
        # Sentiment can reorder titles, so grade more than `count`.
        top = get_top_indices(match, 4 * count)
        grades = compute_grades(match[top], sentiment[top])
        # An exact name match comes first, regardless of sentiment.
        order = np.lexsort((-grades, match[top] < 10))[:count]
        return [
            SearchHit(self.title_names[row], float(match[row]), float(sentiment[row]), int(grade))
            for row, grade in zip(top[order], grades[order], strict=True)
        ]


def build_search_index(
    titles: Sequence[Title], reviews: pd.DataFrame, *, seed: int = 0, job: JobContext = SILENT_JOB
) -> SearchIndex:
    if not titles:
        raise DaypartError("There is nothing to search: import a catalogue or some ratings.")
    check_size(len(titles), "titles")
    check_size(len(reviews), "reviews")
    index_by_title = {title.name: row for row, title in enumerate(titles)}
    similarity_model = fit_similarity_model(titles, seed=seed, job=job.create_subjob(0, 0.6))
    job.report_progress(0.6, "Reading descriptions and reviews")
    passages = list(_iterate_review_passages(reviews, index_by_title, job))
    review_terms: dict[int, set[str]] = {}
    for row, passage_terms, _ in passages:
        review_terms.setdefault(row, set()).update(passage_terms)
    keywords = build_bag_of_words(
        [*_extract_keywords(title), *sorted(review_terms.get(row, ()))]
        for row, title in enumerate(iterate_cancellable(titles, job))
    )
    passages = [passage for passage in passages if passage[2]]
    mentions = build_bag_of_words(passage_terms for _, passage_terms, _ in passages)
    sample = np.sort(
        [
            similarity_model.compute_similarities(row)
            for row in range(0, len(titles), 1 + len(titles) // 60)
        ]
    )
    baseline_similarity = float(np.median(sample[:, : max(len(titles) - 1, 1)]))
    return SearchIndex(
        index_by_title=index_by_title,
        title_names=list(index_by_title),
        normalised_names=[normalise_text(name).strip() for name in index_by_title],
        vocabulary=keywords.vocabulary,
        idf=keywords.idf,
        inverted_index=CsrMatrix.from_scipy(keywords.compute_tfidf().T),
        similarity_model=similarity_model,
        baseline_similarity=baseline_similarity,
        neighbour_similarity=max(float(np.median(sample[:, -2:][:, 0])), baseline_similarity + 0.1),
        sentiment_index=SentimentIndex(
            mentions.vocabulary,
            CsrMatrix.from_scipy(mentions.counts.T),
            np.array([row for row, _, _ in passages], np.int64),
            np.array([value for _, _, value in passages]),
        ),
    )


def describe_shared_features(title: Title, other: Title) -> str:
    """Return a comma-separated list of the genres, people and words that two titles share."""
    shared = [genre for genre in get_genres(other) if genre in get_genres(title)]
    people = set(split_list(f"{title.director},{title.cast}"))
    shared += [name for name in split_list(f"{other.director},{other.cast}") if name in people][:3]
    title_terms = set(extract_terms(f"{title.name} {title.description}"))
    shared_words = [
        word
        for word in tokenise_text(f"{other.name} {other.description}")
        if stem_word(word) in title_terms
    ]
    shared += sorted(dict.fromkeys(shared_words), key=len, reverse=True)[:4]
    return ", ".join(dict.fromkeys(shared))


def _extract_keywords(title: Title) -> list[str]:
    boosted_terms = extract_terms(f"{title.name} {title.genre} {title.tags}")
    other_text = (
        f"{title.description} {title.cast} {title.director} {title.country} {title.year or ''}"
    )
    return [*boosted_terms, *boosted_terms, *extract_terms(other_text)]


def _iterate_review_passages(
    reviews: pd.DataFrame, index_by_title: dict[str, int], job: JobContext
) -> Iterator[tuple[int, list[str], float]]:
    for title, text in zip(reviews["title"], reviews["text"], strict=True):
        job.raise_if_cancelled()
        if title in index_by_title:
            for passage in split_passages(text):
                yield index_by_title[title], extract_terms(passage), compute_polarity(passage)
