"""Two methods of skfeature-chappers, for the run ``unsupervised``, called so that they follow their papers.

A study tells each the number of clusters, as the papers do.
"""

from typing import Any

import numpy as np
from scipy.sparse import csgraph
from skfeature.function.sparse_learning_based.MCFS import mcfs
from skfeature.function.sparse_learning_based.NDFS import ndfs
from sklearn.neighbors import kneighbors_graph

from fslib.selectors import LaplacianScore, Ranker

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


class MCFS(_OnAGraph):
    """A column's largest absolute weight, in sparse regressions on the graph's eigenvectors.

    The package's own ranking leaves out the absolute value, so it depends on each eigenvector's sign.
    """

    nested = False
    ranks_once = False

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        graph = kneighbors_graph(X, NEIGHBOURS)
        size = self._size(X.shape[1])
        weights = mcfs(X, None, size, "raw", W=graph.maximum(graph.T), n_clusters=self.n_clusters or 5)
        return np.abs(weights).max(axis=1)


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
