"""Daypart's boosted trees against LightGBM, on the same features, weights and Poisson loss.

Both learn the filter's residual on the earlier three quarters of each file's training samples. The
error is RMSE on the rest, a week ahead, without the test weeks in `peers.json`. Both use one
thread, and times are CPU time. LightGBM has 250 trees of 31 leaves, at 63 bins.
"""

import json
import time
from collections.abc import Callable, Iterator

import lightgbm
import numpy as np

from benchmarks.measurement import SHARED_DIRECTORY, Measurement
from daypart.core.forecast.ensemble import tree_boosting
from daypart.core.forecast.training_history import TrainingHistory
from daypart.core.importing.reader import read_file
from daypart.core.job import SILENT_JOB
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project

_RATINGS_DIRECTORY = SHARED_DIRECTORY / "data" / "ratings"
_LIGHTGBM_PARAMETERS = {
    "objective": "poisson",
    "learning_rate": 0.1,
    "max_bin": 63,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 30,
    "lambda_l2": 10,
    "num_threads": 1,
    "verbose": -1,
}

type Predictor = Callable[[np.ndarray], np.ndarray]
"""Maps a matrix of shape (features, samples) to log ratios."""


def run_benchmark() -> Iterator[Measurement]:
    if (peers_path := _RATINGS_DIRECTORY / "peers.json").is_file():
        peers = json.loads(peers_path.read_text())
        for name in ("germany", "flanders", "taiwan"):
            results = _compare_learners(name, peers[name]["weeks"])
            yield Measurement(f"{name}.csv: error; fitting; 10,000 predictions", *results)


def _fit_own_trees(matrix: np.ndarray, target: np.ndarray, weight: np.ndarray) -> Predictor:
    binned, rng = tree_boosting.bin_features(matrix), np.random.default_rng(0)
    return tree_boosting.fit_boosted_trees(binned, target, weight, rng, SILENT_JOB).predict


def _fit_lightgbm(matrix: np.ndarray, target: np.ndarray, weight: np.ndarray) -> Predictor:
    dataset = lightgbm.Dataset(matrix.T, target, weight=weight / weight.mean())
    booster = lightgbm.train(_LIGHTGBM_PARAMETERS, dataset, 250)
    return lambda inputs: np.asarray(booster.predict(inputs.T, raw_score=True, num_threads=1))


def _compare_learners(name: str, test_weeks: list[str]) -> Iterator[str]:
    batches = read_file(_RATINGS_DIRECTORY / f"{name}.csv").encode_batches()
    history = TrainingHistory(merge_imported_data(Project(), batches=batches).dataset, SILENT_JOB)
    rng, to_ratings = np.random.default_rng(0), history.replay.scales.to_ratings
    filter_state = history.replay.build_filter_state(history.tune_filter(rng))
    samples = history.build_training_set(filter_state, rng)
    is_early = samples.day < np.quantile(samples.day, 0.75)
    test_days = np.array(test_weeks, "datetime64[D]").astype(int)[:, None] + np.arange(7)
    is_scored = ~is_early & samples.is_short_horizon & ~np.isin(samples.day, test_days)
    early, late = samples[np.flatnonzero(is_early)], samples[np.flatnonzero(is_scored)]
    early_matrix, late_matrix = (np.nan_to_num(s.features.to_matrix()) for s in (early, late))
    # Load the compiled kernels before timing them.
    _fit_own_trees(early_matrix[:, :50].copy(), np.ones(50), np.ones(50))
    for fit, label in ((_fit_own_trees, ""), (_fit_lightgbm, "LightGBM: ")):
        start_time = time.process_time()
        predict = fit(early_matrix, 1 + early.relative_residual, early.weight)
        fitted_time = time.process_time()
        level = late.features.level + predict(late_matrix)
        prediction_ms = (time.process_time() - fitted_time) * 1e7 / len(level)
        error = to_ratings(level, late.channel) - to_ratings(late.level, late.channel)
        rmse = np.sqrt(np.mean(error**2))
        yield f"{label}{rmse:.4g}; {fitted_time - start_time:.1f} s; {prediction_ms:.0f} ms"
