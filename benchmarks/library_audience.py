"""Audience on MovieLens, holding out the last fifth of each viewer's ratings."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.library_data import load_movielens
from benchmarks.measurement import Measurement, time_call
from daypart.core.library.audience.audience_model import fit_audience_model
from daypart.core.library.audience.matrix_factorisation import (
    EncodedViews,
    build_content_matrix,
    encode_views,
    fit_latent_factors,
    fit_score_factors,
)
from daypart.core.library.audience.segmentation import segment_viewers, shrink_group_shares


def split_holdout(log: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    late = log.groupby("viewer")["time"].rank(method="first", pct=True) > 0.8
    return log[~late], log[late]


def benchmark_accuracy(log: pd.DataFrame) -> Iterator[Measurement]:
    films, _ = load_movielens()
    training_log, test_log = split_holdout(log)
    views, content = encode_views(training_log, films), build_content_matrix(films)
    viewer = pd.Index(views.viewers).get_indexer(pd.Index(test_log["viewer"]))
    title = pd.Index([film.name for film in films]).get_indexer(pd.Index(test_log["title"]))
    is_viewed, is_new = views.build_matrix().toarray() > 0, views.viewer_counts == 0
    relevant = np.zeros_like(is_viewed)
    relevant[viewer, title] = True

    factors = fit_latent_factors(views, content)
    affinity = factors.recency_weighted_viewers @ factors.titles.T
    yield Measurement(
        "Top 10: precision, recall, F-measure",
        _format_top_ten_metrics(affinity, ~is_viewed & ~is_new, relevant),
        "most popular "
        + _format_top_ten_metrics(views.viewer_counts, ~is_viewed & ~is_new, relevant),
    )
    random_scores = np.random.default_rng(0).random(is_viewed.shape)
    yield Measurement(
        "The same among new titles, which nobody had watched",
        _format_top_ten_metrics(affinity, is_new, relevant & is_new),
        f"at random {_format_top_ten_metrics(random_scores, is_new, relevant & is_new)}",
    )

    scores, actual = fit_score_factors(views, content), test_log["score"].to_numpy()
    model_result = (scores.viewers[viewer] * scores.titles[title]).sum(1)
    baseline_result = _predict_bias_baseline(views, viewer, title)
    for name, rows in {"all": title >= 0, "known": ~is_new[title], "new": is_new[title]}.items():
        errors = [
            np.sqrt(((p.clip(0.5, 5) - actual)[rows] ** 2).mean())
            for p in (model_result, baseline_result)
        ]
        yield Measurement(
            f"Rating RMSE, {name} titles ({rows.sum():,} ratings)",
            f"{errors[0]:.3f}",
            f"bias-only {errors[1]:.3f}",
        )


def _format_top_ten_metrics(scores: np.ndarray, allowed: np.ndarray, relevant: np.ndarray) -> str:
    top = np.argpartition(-np.where(allowed, scores, -np.inf), 10)[:, :10]
    active = relevant.any(1)
    hits = np.take_along_axis(relevant, top, 1).sum(1)[active]
    precision, recall = hits.mean() / 10, (hits / relevant.sum(1)[active]).mean()
    return f"{precision:.3f}, {recall:.3f}, {2 * precision * recall / (precision + recall):.3f}"


def _predict_bias_baseline(
    views: EncodedViews, viewer: np.ndarray, title: np.ndarray
) -> np.ndarray:
    """Predict the global mean plus regularised viewer and title biases."""
    residuals, title_bias = views.score - views.score.mean(), np.zeros(len(views.titles))
    for _ in range(15):
        viewer_bias = np.bincount(views.viewer, residuals - title_bias[views.title])
        viewer_bias /= np.bincount(views.viewer) + 5
        title_bias = np.bincount(
            views.title, residuals - viewer_bias[views.viewer], len(views.titles)
        )
        title_bias /= views.viewer_counts + 4
    return np.asarray(views.score.mean() + viewer_bias[viewer] + title_bias[title])


def benchmark_small_groups(seed: int = 1) -> Measurement:
    """Compare shares estimated from 15 viewers per group with those of the group's other
    viewers.
    """
    films, log = load_movielens()
    views = encode_views(log, films)
    group = segment_viewers(views.build_matrix(), 8, seed)
    view_matrix = views.build_matrix()[:, np.flatnonzero(views.viewer_counts >= 20)].toarray()
    members = [rows for n in set(group) if len(rows := np.flatnonzero(group == n)) >= 30]
    rng, errors = np.random.default_rng(seed), []
    for _ in range(20):
        shuffled = [rng.permutation(rows) for rows in members]
        counts = np.array([view_matrix[rows[:15]].sum(0) for rows in shuffled])
        holdout_shares = np.array([view_matrix[rows[15:]].mean(0) for rows in shuffled])
        estimates = (
            shrink_group_shares(counts, np.full(len(shuffled), 15.0)),
            counts / 15,
            counts.mean(0) / 15,
        )
        errors.append([((estimate - holdout_shares) ** 2).mean() for estimate in estimates])
    model_result, unsmoothed, pooled = np.sqrt(np.mean(errors, axis=0))
    return Measurement(
        "RMSE of a group's shares from 15 of its viewers",
        f"{model_result:.3f}",
        f"their own counts {unsmoothed:.3f}, all groups pooled {pooled:.3f}",
    )


def benchmark_speed() -> Measurement:
    films, log = load_movielens()
    copies = [log.assign(viewer=log["viewer"] + f"/{copy}") for copy in range(10)]
    logs = log.iloc[: len(log) // 10], log, pd.concat(copies)
    return Measurement(
        f"Studying an audience of {' / '.join(f'{len(sample):,}' for sample in logs)} views",
        " / ".join(
            f"{time_call(partial(fit_audience_model, films, sample))[1]:.1f} s" for sample in logs
        ),
    )
