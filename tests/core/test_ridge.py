import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from daypart.core.ridge import fit_ridge, fit_sparse_ridge, solve_ridge


@pytest.mark.parametrize("targets", [(), (3,)])
@pytest.mark.parametrize("weighted", [False, True])
def test_sparse_ridge_agrees_with_scikit_learn(targets, weighted):
    rng = np.random.default_rng(0)
    matrix = sparse.csr_array(rng.random((60, 25)) * (rng.random((60, 25)) < 0.3))
    rows, target = np.arange(10, 50), rng.normal(5, 1, (40, *targets))
    weights = rng.random(40) if weighted else None
    reference = Ridge(2.0).fit(matrix[rows].toarray(), target, weights)
    coefficients, intercept = fit_sparse_ridge(matrix[rows], target, 2.0, weights)
    assert matrix @ coefficients + intercept == pytest.approx(reference.predict(matrix), abs=0.005)


def test_dense_ridge_agrees_with_scikit_learn_around_the_prior():
    rng = np.random.default_rng(0)
    design, target = rng.normal(size=(40, 5)), rng.normal(size=40)
    weights, prior = rng.random(40), rng.normal(size=5)
    reference = Ridge(2.0, fit_intercept=False).fit(design, target - design @ prior, weights)
    assert fit_ridge(design, target, 2.0, weights, prior) == pytest.approx(prior + reference.coef_)


def test_solve_ridge_applies_a_penalty_per_coefficient_to_batches_and_multiple_targets():
    gram, penalty = np.eye(2), np.array([0.0, 3.0])
    moments = np.array([[4.0, 8.0], [12.0, 16.0]])
    assert solve_ridge(np.array([gram, gram]), moments, penalty).tolist() == [[4, 2], [12, 4]]
    assert solve_ridge(gram, moments, penalty).tolist() == [[4, 8], [3, 4]]
