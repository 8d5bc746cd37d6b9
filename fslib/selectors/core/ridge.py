"""The linear algebra of one round of RFS."""

import numpy as np
from scipy.linalg import LinAlgError, blas, cho_factor, cho_solve, lstsq


def row_norms(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix))


def _solve_gram(A: np.ndarray, ridge: np.ndarray | float, B: np.ndarray) -> np.ndarray:
    """Solve (A'A + diag(ridge)) Z = B."""
    gram = blas.dsyrk(1.0, A.T) if A.flags.c_contiguous else blas.dsyrk(1.0, A, trans=1)
    gram[np.diag_indices_from(gram)] += ridge
    try:
        return cho_solve(cho_factor(gram, check_finite=False), B, check_finite=False)
    except LinAlgError:  # dependent columns on a large scale swamp the ridge
        return lstsq(gram + np.triu(gram, 1).T, B)[0]


def weighted_ridge(X: np.ndarray, Y: np.ndarray, misfit: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The W that minimises sum |X_i W - Y_i|^2 / misfit_i + sum |W_j|^2 / size_j."""
    root = np.sqrt(size)
    if len(X) < X.shape[1]:
        scaled = X * root
        return root[:, None] * (scaled.T @ _solve_gram(scaled.T, misfit, Y))
    weight = 1 / np.sqrt(misfit)[:, None]
    scaled = X * weight
    scaled *= root
    return root[:, None] * _solve_gram(scaled, 1.0, scaled.T @ (Y * weight))


def first_copies(X: np.ndarray) -> list[int]:
    """Each column's first copy. Copies get equal weights but for rounding, which would break their tie."""
    first: dict[bytes, int] = {}
    return [first.setdefault(column.tobytes(), at) for at, column in enumerate(X.T)]
