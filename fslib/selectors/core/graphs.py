"""SPEC's graphs of similar rows, and sums over them that need no n x n matrix."""

from collections.abc import Iterator

import numpy as np

_BLOCK = 128
_FAR = -80.0  # exp is slow, and a similarity under e^-80 changes no sum


def _rbf_blocks(X: np.ndarray, gamma: float, n: int) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """The blocks of exp(-gamma |x - x'|^2) on and above the diagonal, in the first n rows."""
    norms = (X**2).sum(axis=1, keepdims=True)
    ones = np.ones((len(X), 1))
    # With the norms as two more columns, one product gives the whole exponent.
    left = np.hstack([2 * X, -norms, -ones]) * gamma
    right = np.hstack([X, ones, norms])
    parts = [
        slice(start, min(start + _BLOCK, stop))
        for first, stop in ((0, n), (n, len(X)))
        for start in range(first, stop, _BLOCK)
    ]
    for at, rows in enumerate(parts[: -(-n // _BLOCK)]):
        for columns in parts[at:]:
            exponent = left[rows] @ right[columns].T
            if rows == columns:
                np.fill_diagonal(exponent, 0)
            np.minimum(exponent, 0, out=exponent)
            yield rows, columns, np.exp(exponent, out=np.zeros_like(exponent), where=exponent > _FAR)


def rbf_graph(X: np.ndarray, gamma: float) -> np.ndarray:
    """The whole matrix W."""
    graph = np.empty((len(X), len(X)))
    for rows, columns, similarity in _rbf_blocks(X, gamma, len(X)):
        graph[rows, columns] = similarity
        graph[columns, rows] = similarity.T
    return graph


def rbf_forms(X: np.ndarray, gamma: float, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's degree, and f'Wf for each column f. An edge counts half for each end in the first n rows."""
    with_ones = np.column_stack([X, np.ones(len(X))])
    upper = np.zeros_like(with_ones)
    lower_degree = np.zeros(len(X))
    for rows, columns, similarity in _rbf_blocks(X, gamma, n):
        # W is this upper half plus its transpose, so a block on the diagonal counts half too.
        share = 0.5 if rows == columns or columns.start >= n else 1.0
        upper[rows] += share * (similarity @ with_ones[columns])
        lower_degree[columns] += share * (with_ones[rows, -1] @ similarity)
    return upper[:, -1] + lower_degree, 2 * np.einsum("ij,ij->j", X, upper[:, :-1])


def class_forms(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same, where two rows of a class with n rows have similarity 1 / n."""
    smooth = [X[y == label].sum(axis=0) ** 2 / size for label, size in enumerate(np.bincount(y))]
    return np.ones(len(X)), np.sum(smooth, axis=0)
