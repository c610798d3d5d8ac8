"""Check the compiled kernels and analytic gradients against reference computations."""

from dataclasses import astuple, replace

import numpy as np
import pytest
from history_builders import import_rows
from synthetic_ratings import generate_history

from daypart.core.forecast.airing_arrays import build_airing_arrays
from daypart.core.forecast.ensemble import conv_network, stacking, tree_boosting
from daypart.core.forecast.ensemble.residual_model import NETWORK_INDEX
from daypart.core.forecast.features.adjacency import integrate_audience
from daypart.core.forecast.history_replay import HistoryReplay, compute_channel_scales
from daypart.core.forecast.state_space import kalman_filter, smoother
from daypart.core.forecast.state_space.as_of_index import build_as_of_index
from daypart.core.forecast.state_space.effects import build_design_matrix
from daypart.core.job import SILENT_JOB


@pytest.fixture(scope="module")
def replay():
    project = import_rows(generate_history(21))
    history = project.dataset.history
    rows = build_airing_arrays(history, project.channel, [], project.catalogue, {})
    ratings = history["rating"].to_numpy()
    return HistoryReplay(rows, ratings, compute_channel_scales(rows, ratings))


def test_filter_gradient_matches_finite_differences(replay):
    hyperparameters, rng = kalman_filter.get_default_hyperparameters(), np.random.default_rng(0)
    row_indices = np.arange(len(replay.rows))
    event_weight = rng.choice([0, 0, 0, 0.4, 1], len(row_indices))
    loss = kalman_filter.ForecastLoss(
        replace(replay.observations, event_weight=event_weight),
        replay.create_queries(row_indices, rng.integers(1, 8, len(row_indices))),
        np.ones(len(row_indices)),
    )
    _, gradient = loss.compute_with_gradient(hyperparameters)
    for _ in range(5):
        step = rng.normal(0, 0.003, len(hyperparameters))
        up, down = (loss.compute_with_gradient(hyperparameters + s)[0] for s in (step, -step))
        assert (up - down) / 2 == pytest.approx(gradient @ step, rel=0.02, abs=2e-5)


def test_smoother_matches_dense_posterior(replay, monkeypatch):
    monkeypatch.setattr(kalman_filter, "OUTLIER_THRESHOLD", 1e12)
    monkeypatch.setattr(smoother, "TOLERANCE", 1e-8)
    observations = replace(replay.observations, event_weight=np.zeros(len(replay.rows)))
    terms, hyperparameters = observations.terms, kalman_filter.get_default_hyperparameters()
    parameters = kalman_filter.decode_hyperparameters(observations, hyperparameters)
    covariance = np.diag(smoother.NOISE_FRACTION * parameters.noise_variance)
    cross_covariances = []
    for code in range(observations.key_count):
        rows, columns = np.nonzero(terms.codes == code)
        effect_index = terms.effect_index[columns[0]]
        weight, days = terms.weights[rows, columns], terms.day[rows]
        prior = (
            parameters.variances[effect_index]
            * parameters.decay[np.abs(days[:, None] - days), effect_index]
        )
        covariance[np.ix_(rows, rows)] += prior * np.outer(weight, weight)
        cross_covariances.append(np.bincount(rows, prior[-1] * weight, len(covariance)))
    expected = np.array(cross_covariances) @ np.linalg.solve(covariance, observations.target)
    actual = smoother.compute_posterior_means(observations, hyperparameters)
    np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_query_at_end_of_history_matches_final_state(replay, monkeypatch):
    monkeypatch.setattr("daypart.core.forecast.history_replay.MAX_SMOOTHED_ROWS", 0)
    hyperparameters, row_count = kalman_filter.get_default_hyperparameters(), len(replay.rows)
    last_rows = np.arange(row_count - 6, row_count)
    queries = kalman_filter.ForecastQueries(last_rows, np.full(6, row_count))
    expected = kalman_filter.run_filter(replay.observations, hyperparameters, queries).forecasts
    rows = replay.rows[last_rows]
    actual = replay.build_filter_state(hyperparameters).effects.predict(
        rows, build_design_matrix(rows)
    )
    np.testing.assert_allclose(actual.components, expected[:, 0], atol=1e-5)
    np.testing.assert_allclose(actual.variances, expected[:, 1], atol=1e-5)


def test_as_of_index_finds_latest_entries_before_row():
    rng = np.random.default_rng(0)
    keys, rows = rng.integers(-3, 3, 60), np.arange(60)
    query_keys, row_limits = rng.integers(-4, 4, 200), rng.integers(0, 62, 200)
    actual = build_as_of_index(keys, rows).find_rows(query_keys, row_limits, 3)
    for key, limit, found_rows, is_valid in zip(query_keys, row_limits, *actual, strict=True):
        expected = rows[(keys == key) & (rows < limit)][::-1][:3]
        assert found_rows[is_valid].tolist() == expected.tolist()


def test_audience_integral_matches_per_minute_sum():
    rng = np.random.default_rng(0)
    start, length, audience = rng.integers(0, 200, 30), rng.integers(1, 60, 30), rng.random(30)
    minutes = np.arange(300)[:, None]
    audience_by_minute = ((minutes >= start) & (minutes < start + length)) @ audience
    first = rng.integers(0, 250, 20)
    actual = integrate_audience(start, start + length, audience, first, first + 45)
    np.testing.assert_allclose(
        actual, [audience_by_minute[at : at + 45].sum() for at in first], atol=1e-9
    )


def test_boosted_trees_fit_feature_interaction():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(8, 4000)).astype(np.float32)
    target = 1.0 * (matrix[0] > 0) * (matrix[1] > 0.5)
    trees = tree_boosting.fit_boosted_trees(
        tree_boosting.bin_features(matrix[:, :3000]),
        np.exp(target[:3000]),
        np.ones(3000),
        rng,
        SILENT_JOB,
    )
    # The best additive model would leave 0.64 of the standard deviation.
    assert np.std(trees.predict(matrix[:, 3000:]) - target[3000:]) < 0.55 * target.std()


def test_network_fits_trend_in_input_sequences():
    rng = np.random.default_rng(0)
    sequences = rng.normal(size=(12_000, 8, 2)).astype(np.float32)
    features = rng.normal(size=(12_000, 3)).astype(np.float32)
    target = sequences[:, 0, 0] - sequences[:, 2, 0]
    model = conv_network.fit_network(
        sequences[500:], features[500:], target[500:], np.ones(11_500), rng, SILENT_JOB
    )
    assert (
        np.std(model.predict(sequences[:500], features[:500]) - target[:500]) < 0.5 * target.std()
    )


def test_network_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    sequences = rng.normal(size=(20, 8, 2))
    features = rng.normal(size=(20, 3))
    target = rng.random(20)
    start = conv_network.fit_network(sequences, features, target, np.ones(20), rng, SILENT_JOB)
    values = [value + rng.normal(0, 0.1, value.shape) for value in astuple(start)]
    gradients = conv_network.ConvNetwork(*values).compute_gradients(
        conv_network.extract_windows(sequences), features, target
    )

    def compute_loss(field_index, step):
        perturbed = [value + step if n == field_index else value for n, value in enumerate(values)]
        return (
            np.mean(
                (conv_network.ConvNetwork(*perturbed).predict(sequences, features) - target) ** 2
            )
            / 2
        )

    for field_index, gradient in enumerate(gradients):
        step = rng.normal(0, 1e-7, gradient.shape)
        change = (compute_loss(field_index, step) - compute_loss(field_index, -step)) / 2
        assert change == pytest.approx((gradient * step).sum(), rel=1e-4)


@pytest.mark.parametrize("useful", [True, False])
def test_network_gets_stacking_weight_only_if_it_reduces_error(useful):
    rng = np.random.default_rng(0)
    target = rng.normal(size=2000)
    members = rng.normal(size=(NETWORK_INDEX + 1, 2000)) + target
    members[NETWORK_INDEX] = target if useful else rng.normal(size=2000)
    weights = stacking.fit_stacking_weights(members, target, np.ones(2000))
    assert (weights[NETWORK_INDEX] > 0) == useful
    assert weights.min() >= 0
