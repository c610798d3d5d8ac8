"""Predicts a title's genre from its words, its length and its slots, by naive Bayes."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from daypart.core.library.tokeniser import extract_terms
from daypart.core.schedule.catalogue import Catalogue

_SMOOTHING = 1.0
"""The weight of the overall feature rates, in titles per square root of the example count."""
_WORD_WEIGHT = 2.0
"""Slot features are correlated with each other, so each counts for less than a word."""
_MIN_PROBABILITY = 0.6
_HOURS_PER_BIN = 2


class GenreClassifier:
    def __init__(self, catalogue: Catalogue, airings: pd.DataFrame) -> None:
        """Extract features for the titles in `catalogue` or in `airings`, a schedule table."""
        slot_features = _extract_slot_features(airings)
        self._names = list(dict.fromkeys([*catalogue, *slot_features]))
        self._row_by_name = {name: row for row, name in enumerate(self._names)}
        columns: dict[tuple[str, object], int] = {}
        entries = []
        for row, name in enumerate(self._names):
            title = catalogue.get(name)
            text = f"{name} {title.tags} {title.description}" if title else name
            features: list[tuple[str, object]] = [
                ("word", term) for term in sorted(set(extract_terms(text))) if not term.isdigit()
            ]
            if name in slot_features:
                features += slot_features[name]
            elif title:
                features.append(("length", _get_length_bin(title.minutes)))
            entries += [(row, columns.setdefault(feature, len(columns))) for feature in features]
        self._rows, self._columns = np.array(entries, np.int64).reshape(-1, 2).T
        self._weights = np.array([_WORD_WEIGHT if kind == "word" else 1 for kind, _ in columns])

    def predict_genres(self, examples: Mapping[str, str]) -> dict[str, str]:
        """Return the likely genre of each title that has one, given the genres in `examples`.

        Nothing is predicted until `examples` has two genres to tell apart.
        """
        genres = sorted(set(examples.values()))
        if len(genres) < 2:
            return {}
        labels = np.full(len(self._names), -1)
        labels[[self._row_by_name[name] for name in examples]] = np.searchsorted(
            genres, list(examples.values())
        )
        is_example = labels[self._rows] >= 0
        counts = np.zeros((len(genres), len(self._weights)))
        np.add.at(counts, (labels[self._rows[is_example]], self._columns[is_example]), 1)
        sizes = np.bincount(labels[labels >= 0])[:, None]
        # Each feature's rate in a genre is shrunk toward its overall rate. An unseen feature has
        # the same rate in every genre, and so is no evidence.
        overall = (counts.sum(axis=0) + 1e-9) / sizes.sum()
        prior_size = _SMOOTHING * np.sqrt(sizes.sum())
        rates = (counts + prior_size * overall) / (sizes + prior_size)
        evidence = np.log(rates) * self._weights * counts.any(axis=0)
        scores = np.log(sizes) + [
            np.bincount(self._rows, row[self._columns], len(self._names)) for row in evidence
        ]
        probabilities = 1 / np.exp(scores - scores.max(axis=0)).sum(axis=0)
        has_evidence = np.bincount(self._rows, counts.any(axis=0)[self._columns], len(labels)) > 0
        best = scores.argmax(axis=0)
        return {
            self._names[row]: genres[best[row]]
            for row in np.flatnonzero(has_evidence & (probabilities >= _MIN_PROBABILITY)).tolist()
        }


def _get_length_bin(minutes: float) -> int:
    return round(3 * math.log2(max(minutes, 1)))


def _extract_slot_features(airings: pd.DataFrame) -> dict[str, list[tuple[str, object]]]:
    """Return each title's typical length, time of day, weekday and frequency."""
    airings = airings[(airings["title"] != "") & airings["minutes"].notna()]
    starts = airings["start"]
    summary = (
        airings.assign(
            hour=starts.dt.hour,
            weekday=starts.dt.day_of_week,
            week=(starts - starts.min()).dt.days // 7,
        )
        .groupby("title")
        .agg(
            minutes=("minutes", "median"),
            hour=("hour", "median"),
            weekday=("weekday", "median"),
            airing_count=("week", "size"),
            week_count=("week", "nunique"),
        )
    )
    return {
        name: [
            ("length", _get_length_bin(minutes)),
            ("hour", hour // _HOURS_PER_BIN),
            ("weekday", "strip" if airing_count >= 3 * week_count else round(weekday)),
            ("weeks", round(np.log(week_count))),
        ]
        for name, minutes, hour, weekday, airing_count, week_count in summary.itertuples()
    }
