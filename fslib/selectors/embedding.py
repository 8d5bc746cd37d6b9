"""Coordinates in which rows that are near each other stay near. They stand in for labels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, issparse
from sklearn.neighbors import kneighbors_graph

COMPONENTS = 30
NEIGHBOURS = 10
DIMENSIONS = 20
STEPS = 10  # of the random walk


def _one_hot(values: np.ndarray) -> csr_array:
    """With a variance of 1 in all, as a column of numbers has. Missing values are a level."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    variance = 1 - np.sum((counts / len(values)) ** 2)
    height = variance**-0.5 if len(counts) > 1 else 0
    return csr_array((np.full(len(values), height), (np.arange(len(values)), codes)))


def _standardised(X: Any) -> Any:
    """A missing value is the mean. A sparse table is only scaled, since centring would fill it in."""
    if not issparse(X):
        largest = np.fmax.reduce(np.abs(X), axis=0, dtype=float)
        X = X / np.fmax(largest, 1e-300)  # first, so that no square overflows
        X = np.nan_to_num(X - np.nansum(X, axis=0) / np.maximum(np.sum(~np.isnan(X), axis=0), 1), copy=False)
        spread = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
        return X / np.where(spread > 1e-14, spread, np.inf)
    X = csr_array(X, dtype=float, copy=True)
    n_rows, width = X.shape
    is_missing = np.isnan(X.data)
    n_present = n_rows - np.bincount(X.indices, is_missing, width)
    means = np.bincount(X.indices, np.nan_to_num(X.data), width) / np.maximum(n_present, 1)
    X.data[is_missing] = means[X.indices[is_missing]]
    n_zeros = n_rows - np.bincount(X.indices, minlength=width)
    squares = np.bincount(X.indices, (X.data - means[X.indices]) ** 2, width) + n_zeros * means**2
    spread = np.sqrt(squares / n_rows)
    return X @ diags_array(1 / np.where(spread > 1e-14 * np.abs(means), spread, np.inf))


def _leading_eigenvectors(
    times: Callable[[np.ndarray], np.ndarray], n_rows: int, count: int, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of a matrix that has no negative one, and their vectors, by subspace iteration.

    ``times`` multiplies by the matrix. Unlike Lanczos's method, this copes with equal eigenvalues.
    """
    basis = np.random.default_rng(0).normal(size=(n_rows, min(count + 10, n_rows)))
    for _ in range(rounds):
        basis = np.linalg.qr(times(basis))[0]
    values, vectors = np.linalg.eigh(basis.T @ times(basis))
    values = values[::-1]
    vectors = (basis @ vectors)[:, ::-1]
    # Among equal eigenvalues rounding chooses the vectors, so the cut must not fall between them.
    least = values[:count].min()
    is_kept = values >= least - 1e-9 * values[0]
    return values[is_kept], vectors[:, is_kept]


def principal_components(X: Any, is_category: np.ndarray) -> np.ndarray:
    """The rows' first principal components, from standardised columns."""
    blocks = [_standardised(X[:, np.flatnonzero(~is_category)] if is_category.any() else X)]
    if is_category.any():
        blocks.append(hstack([_one_hot(X[:, at]) for at in np.flatnonzero(is_category)], "csr"))

    def times_gram(vectors: np.ndarray) -> np.ndarray:
        centred = vectors - vectors.mean(axis=0)
        product = np.sum([block @ (block.T @ centred) for block in blocks], axis=0)
        return product - product.mean(axis=0)

    variances, components = _leading_eigenvectors(times_gram, X.shape[0], COMPONENTS, rounds=4)
    return components * np.sqrt(np.maximum(variances, 0))


def with_ties_broken(points: np.ndarray) -> np.ndarray:
    """Rows at equal distances, as in a table of counts, would be ordered by rounding, and so by the units.

    The jitter has coordinates of its own, since rounding also chooses the components' signs.
    """
    radius = np.linalg.norm(points, axis=1).max() or 1
    jitter = np.random.default_rng(0).normal(size=points.shape)
    return np.hstack([points, 1e-5 * radius * jitter])


def diffusion_map(X: Any, is_category: np.ndarray) -> np.ndarray:
    """Dimensions by rows: the smoothest eigenvectors of the graph that joins each row to its neighbours.

    Each is weighted by how much of it outlasts a random walk, so those that part clusters count most.
    """
    points = with_ties_broken(principal_components(X, is_category))
    n_rows = len(points)
    graph = kneighbors_graph(points, min(NEIGHBOURS, max(n_rows // 3, 1)))
    graph = graph.maximum(graph.T)
    root_degree = np.sqrt(graph @ np.ones(n_rows))[:, None]
    constant = root_degree / np.linalg.norm(root_degree)  # the first eigenvector, which tells nothing

    def times_walk(vectors: np.ndarray) -> np.ndarray:
        """The walk stays put half the time, so that no eigenvalue is negative."""
        for _ in range(STEPS):
            vectors = (vectors + graph @ (vectors / root_degree) / root_degree) / 2
        return vectors - constant @ (constant.T @ vectors)

    values, vectors = _leading_eigenvectors(times_walk, n_rows, min(DIMENSIONS, n_rows - 1), rounds=20)
    return (vectors / root_degree * values).T
