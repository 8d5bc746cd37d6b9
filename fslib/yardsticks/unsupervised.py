"""Two rivals for the run ``unsupervised``, after skfeature-chappers, mended to follow their papers.

A study tells each the number of clusters, as the papers do.
"""

from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csgraph
from skfeature.function.sparse_learning_based.NDFS import ndfs
from sklearn.linear_model import lars_path
from sklearn.neighbors import kneighbors_graph

from fslib.selectors import LaplacianScore, Ranker
from fslib.selectors.embedding import with_ties_broken
from fslib.selectors.ties import TIE, stretched

NEIGHBOURS = 5
_MOST_COLUMNS = 1_000


class _OnAGraph(Ranker):
    needs_labels = False

    def __init__(
        self,
        n_features_to_select: float | None = None,
        n_clusters: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_clusters = n_clusters
        self.random_state = random_state


def _laplacian_eigenmap(X: np.ndarray, n_dimensions: int) -> np.ndarray:
    """Dimensions by rows: the neighbour graph's smoothest eigenvectors, after the constant one."""
    n_rows = len(X)
    graph = kneighbors_graph(with_ties_broken(X), NEIGHBOURS)
    # Faint edges join all rows. In a graph of several parts, other eigenvectors tie with the constant one.
    graph = graph.maximum(graph.T).toarray() + 1e-4 / n_rows
    wanted = max(n_rows - 1 - n_dimensions, 0), n_rows - 2
    _, vectors = eigh(graph, np.diag(graph.sum(axis=1)), subset_by_index=wanted)
    return np.sqrt(n_rows) * vectors.T


def _lasso_weights(X: np.ndarray, target: np.ndarray, size: int) -> np.ndarray:
    """At the last point of the lasso's path before it uses over ``size`` columns, which must be centred."""
    n_steps = size + 1
    while True:
        # Near a penalty of 0, a column that others add up to would enter on rounding alone.
        _, _, path = lars_path(X, target, method="lasso", max_iter=n_steps, alpha_min=1e-5)
        is_too_many = np.sum(np.abs(path) > TIE, axis=0) > size
        if is_too_many.any():
            return path[:, is_too_many.argmax() - 1]
        if path.shape[1] <= n_steps:
            return path[:, -1]
        n_steps *= 2  # some steps took a column out


class MCFS(_OnAGraph):
    """A column's largest absolute weight, in lasso regressions on the graph's eigenvectors.

    The package's version ranks weights with their signs. It also runs plain least-angle regression, whose
    weights diverge where columns depend on each other. So it serves only to test this one.
    """

    nested = False
    ranks_once = False

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        size = self._size(X.shape[1])
        targets = _laplacian_eigenmap(X, self.n_clusters or 5)
        columns = stretched(X - X.mean(axis=0, dtype=float))
        weights = [_lasso_weights(columns, target, size) for target in targets]
        return np.abs(weights).max(axis=0)


def graph_that_gives(laplacian: np.ndarray) -> Any:
    """The package subtracts a graph from its row sums, and not from a diagonal matrix of them.

    This is the matrix from which that subtraction gives the true Laplacian.
    """
    sums = laplacian.sum(axis=1)
    return np.asmatrix(sums.sum() / (len(sums) - 1) - sums - laplacian)


class NDFS(_OnAGraph):
    """The length of a column's weights, in a row-sparse regression on cluster indicators that it learns too.

    It inverts a matrix of columns by columns in each round. So of a wider table it sees the thousand with the
    best Laplacian score.
    """

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        scores = np.zeros(X.shape[1])
        seen = np.arange(X.shape[1])
        if len(seen) > _MOST_COLUMNS:
            seen = LaplacianScore(_MOST_COLUMNS).fit(X).get_support(indices=True)
        X = X[:, seen]

        distances = kneighbors_graph(X, NEIGHBOURS, mode="distance")
        distances.data = np.exp(-(distances.data**2) / (np.mean(distances.data**2) or 1))
        laplacian = csgraph.laplacian(distances.maximum(distances.T).toarray(), normed=True)
        np.random.seed(self.random_state)  # noqa: NPY002, as its first k-means takes no seed
        weights = ndfs(X, mode="raw", W=graph_that_gives(laplacian), n_clusters=self.n_clusters or 5)
        scores[seen] = np.linalg.norm(weights, axis=1)
        return scores
