"""Predict a title's popularity from data available before its release.

The prediction is the mean of a ridge regression on all terms and names, and of boosted trees on
tabular features and the credited people's track records. Both are additive, so the attribution to
each aspect is exact.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray, SparseMatrix
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.content_features import (
    ASPECTS,
    BagOfWords,
    build_aspect_bags,
    build_bag_of_words,
    stack_blocks,
)
from daypart.core.library.size_limits import iterate_cancellable
from daypart.core.library.tokeniser import get_genres, split_list
from daypart.core.ridge import fit_sparse_ridge
from daypart.core.schedule.catalogue import Title
from daypart.core.text import normalise_text

MIN_TRAINING_TITLES = 30
"""Minimum number of titles with known popularity needed to train."""
DRIVERS = tuple(ASPECTS)

_BLOCKS = {
    "Genre": ("Genre", 0.7),
    "Year": ("Year", 0.55),
    "Cast": ("Cast", 1.0),
    "Leads": ("Cast", 0.7),
    "Director": ("Director", 0.55),
    "Country": ("Country", 0.7),
    "Description": ("Description", 1.0),
    "Name": ("Name", 0.55),
    "Format": ("Format", 0.7),
    "Market": ("Genre", 0.7),
}
"""Driver and weight of each feature block in the ridge regression."""
_RIDGE_PENALTY = 2.0
_MAX_TREES = 350
_LIGHTGBM_PARAMETERS = {
    "learning_rate": 0.04,
    "num_leaves": 24,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.4,
    "extra_trees": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True, eq=False)
class PopularityPrediction:
    baseline: float
    effects: AnyFloatArray
    """Additive effects on log popularity: one row per title, one column per entry of `DRIVERS`."""

    @property
    def log_popularity(self) -> AnyFloatArray:
        return np.asarray(self.baseline + self.effects.sum(1))


@dataclass(frozen=True, eq=False)
class PopularityFeatures:
    """Features of training and target titles. None depends on any title's popularity."""

    bags: dict[str, BagOfWords]
    linear: SparseMatrix
    linear_drivers: AnyIntArray
    tabular: AnyFloatArray
    tabular_drivers: list[str]

    def fit_predict(
        self,
        training_rows: AnyIntArray,
        log_popularity: AnyFloatArray,
        target_rows: AnyIntArray,
        *,
        seed: int = 0,
        job: JobContext = SILENT_JOB,
    ) -> PopularityPrediction:
        """Fit `log_popularity` on `training_rows`, and predict `target_rows`."""
        import lightgbm

        weights, _ = fit_sparse_ridge(self.linear[training_rows], log_popularity, _RIDGE_PENALTY)
        by_driver = weights[:, None] * np.eye(len(DRIVERS))[self.linear_drivers]
        contributions = self.linear @ by_driver
        linear = contributions[target_rows] - contributions[training_rows].mean(0)

        columns, drivers = [self.tabular], list(self.tabular_drivers)
        for block in ("Cast", "Leads", "Director", "Name"):
            columns.append(
                _compute_track_records(
                    self.bags[block].counts, training_rows, log_popularity - log_popularity.mean()
                )
            )
            drivers += [_BLOCKS[block][0]] * columns[-1].shape[1]
        table = np.hstack(columns)

        def report_progress(state: lightgbm.callback.CallbackEnv) -> None:
            if state.iteration % 10 == 0:
                job.raise_if_cancelled()
                job.report_progress(state.iteration / _MAX_TREES, "Learning what is popular")

        trees = lightgbm.train(
            {**_LIGHTGBM_PARAMETERS, "seed": seed},
            lightgbm.Dataset(table[training_rows], log_popularity),
            min(_MAX_TREES, 60 + len(training_rows) // 4),
            callbacks=[report_progress],
        )
        blocks = []
        for rows in np.array_split(target_rows, 1 + len(target_rows) // 100):
            job.raise_if_cancelled()
            blocks.append(np.asarray(trees.predict(table[rows], pred_contrib=True, num_threads=1)))
        tree_contributions = np.vstack(blocks)[:, :-1]
        boosted = (
            tree_contributions @ np.eye(len(DRIVERS))[[DRIVERS.index(driver) for driver in drivers]]
        )
        return PopularityPrediction(float(log_popularity.mean()), (linear + boosted) / 2)


def build_popularity_features(
    titles: Sequence[Title], job: JobContext = SILENT_JOB
) -> PopularityFeatures:
    from scipy import sparse

    bags = build_aspect_bags(titles, job)
    bags["Leads"] = build_bag_of_words(
        split_list(normalise_text(title.cast))[:5] for title in iterate_cancellable(titles, job)
    )
    bags["Market"] = build_bag_of_words(map(_get_market_terms, iterate_cancellable(titles, job)))
    blocks = {name: bags[name].compute_tfidf() for name in _BLOCKS}
    drivers = [
        driver for name, (driver, _) in _BLOCKS.items() for _ in range(blocks[name].shape[1])
    ]

    numeric_rows = [_get_numeric_features(title) for title in iterate_cancellable(titles, job)]
    numeric = np.array([[value for _, value in row] for row in numeric_rows], float)
    tabular_drivers = [driver for driver, _ in numeric_rows[0]]
    log_numeric = np.log1p(np.maximum(numeric[:, 1:], 0))
    scaled = (
        (log_numeric - log_numeric.mean(0))
        / np.maximum(log_numeric.std(0), 1e-6)
        / np.sqrt(log_numeric.shape[1])
    )
    blocks["Measures"] = sparse.csr_array(scaled)
    drivers += tabular_drivers[1:]

    tabular = [numeric]
    for name in ("Genre", "Country", "Format"):
        term_counts = bags[name].counts.sum(0)
        common = np.argsort(-term_counts, kind="stable")[: min((term_counts > 10).sum(), 60)]
        tabular.append(bags[name].counts[:, common].toarray())
        tabular_drivers += [name] * len(common)
    weights = {name: weight for name, (_, weight) in _BLOCKS.items()} | {"Measures": 0.7}
    return PopularityFeatures(
        bags,
        stack_blocks(blocks, weights),
        np.array([DRIVERS.index(driver) for driver in drivers]),
        np.hstack(tabular),
        tabular_drivers,
    )


def _get_market_terms(title: Title) -> list[str]:
    """Return genre × format × country interaction terms: a genre's popularity depends on both."""
    countries = ("", *split_list(normalise_text(title.country))[:1])
    return [
        f"{genre}/{title.is_numbered}/{country}"
        for genre in ("", *get_genres(title))
        for country in countries
    ]


def _get_numeric_features(title: Title) -> list[tuple[str, float]]:
    """Return (driver, value) pairs for the numeric features of `title`."""
    return [
        ("Year", title.year or np.nan),
        ("Format", title.minutes),
        ("Format", title.is_numbered),
        ("Format", bool(title.certificate)),
        ("Cast", len(split_list(title.cast))),
        ("Director", len(split_list(title.director))),
        ("Genre", len(get_genres(title))),
        ("Country", len(split_list(title.country))),
        ("Description", len(title.description)),
        ("Name", len(title.name.strip())),
        ("Name", len(title.name.split())),
        ("Name", ":" in title.name),
    ]


def _compute_track_records(
    counts: SparseMatrix, training_rows: AnyIntArray, centred_log_popularity: AnyFloatArray
) -> AnyFloatArray:
    """Summarise the popularity of the other titles of each title's credited people.

    The columns are mean, maximum, minimum, sum, and the fraction of people with another title.
    """
    title_count = counts.shape[0]
    rows, people = np.repeat(np.arange(title_count), np.diff(counts.indptr)), counts.indices
    residuals, is_training = np.zeros(title_count), np.zeros(title_count)
    residuals[training_rows], is_training[training_rows] = centred_log_popularity, 1
    other_title_counts = np.bincount(people, is_training[rows])[people] - is_training[rows]
    record = (np.bincount(people, residuals[rows])[people] - residuals[rows]) / (
        other_title_counts + 1
    )
    credit_counts = np.bincount(rows, minlength=title_count)
    rows, record = rows[other_title_counts > 0], record[other_title_counts > 0]
    rated_credit_counts = np.bincount(rows, minlength=title_count)
    total = np.bincount(rows, record, title_count)
    high, low = np.full(title_count, -np.inf), np.full(title_count, np.inf)
    np.maximum.at(high, rows, record)
    np.minimum.at(low, rows, record)
    columns = (
        total / np.maximum(rated_credit_counts, 1),
        high,
        low,
        total,
        rated_credit_counts / np.maximum(credit_counts, 1),
    )
    return np.where(rated_credit_counts[:, None] > 0, np.stack(columns, axis=1), np.nan)
