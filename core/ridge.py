"""Ridge regression: minimise Σ wᵢ (yᵢ − xᵢ·β)² + Σ λⱼ (βⱼ − priorⱼ)²."""

import numpy as np

from daypart.core.array_types import AnyFloatArray, SparseMatrix


def solve_ridge(
    gram: AnyFloatArray,
    moments: AnyFloatArray,
    penalty: float | AnyFloatArray,
    prior: AnyFloatArray | None = None,
) -> AnyFloatArray:
    """Solve the normal equations (XᵀWX + Λ) β = XᵀWy + Λ·prior, where Λ = diag(`penalty`).

    `gram` is XᵀWX, or a stack of them. `moments` is XᵀWy: one vector per Gram matrix, or, without
    a `prior`, a matrix with one column per target.
    """
    normal_matrix = gram + penalty * np.eye(gram.shape[-1])
    if prior is not None:
        moments = moments + penalty * prior
    if moments.ndim == gram.ndim:
        return np.linalg.solve(normal_matrix, moments)
    return np.linalg.solve(normal_matrix, moments[..., None])[..., 0]


def fit_ridge(
    design: AnyFloatArray,
    target: AnyFloatArray,
    penalty: float,
    weights: AnyFloatArray,
    prior: AnyFloatArray | None = None,
) -> AnyFloatArray:
    """Return the coefficients for a dense `design` with one row per sample, without intercept."""
    weighted = design.T * weights
    return solve_ridge(weighted @ design, weighted @ target, penalty, prior)


def fit_sparse_ridge(
    design: SparseMatrix,
    target: AnyFloatArray,
    penalty: float,
    weights: AnyFloatArray | None = None,
) -> tuple[AnyFloatArray, AnyFloatArray]:
    """Return the coefficients and the unpenalised intercept for a sparse `design`.

    Uses conjugate gradients, because a vocabulary has too many columns to form the Gram matrix.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    design, targets = design.astype(np.float64), target.reshape(len(target), -1)
    shape = design.shape[1], targets.shape[1]

    def compute_mean(values: AnyFloatArray) -> AnyFloatArray:
        return np.asarray(np.average(values, 0, weights))

    def apply_transpose(values: AnyFloatArray) -> AnyFloatArray:
        centred = values - compute_mean(values)
        return np.ravel(design.T @ (centred if weights is None else weights[:, None] * centred))

    # All targets are solved as one system, so that they share each pass over the matrix.
    normal_operator = LinearOperator(
        (shape[0] * shape[1],) * 2,
        lambda flat: apply_transpose(design @ flat.reshape(shape)) + penalty * flat,
        dtype=np.float64,
    )
    solution, _ = cg(normal_operator, apply_transpose(targets), rtol=3e-4)
    coefficients = solution.reshape(-1, *target.shape[1:])
    return coefficients, compute_mean(target - design @ coefficients)
