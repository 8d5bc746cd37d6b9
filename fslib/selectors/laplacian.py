from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from fslib.selectors.anchors import anchors_first
from fslib.selectors.base import Ranker, constant_columns
from fslib.selectors.checks import check_integer
from fslib.selectors.robust import Robust


def _distances_to_neighbours(X: np.ndarray, k: int, n: int) -> csr_array:
    """From each of the first n rows to its k nearest others, as a square matrix."""
    search = NearestNeighbors(n_neighbors=k, algorithm="auto" if n == len(X) else "brute")  # few need no tree
    distances, nearest = search.fit(X).kneighbors(X[:n], k + 1)
    others = nearest != np.arange(n)[:, None]
    others[others.all(axis=1), 0] = False  # copies of a row can crowd out the row itself
    return csr_array((distances[others], (np.repeat(np.arange(n), k), nearest[others])), (len(X), len(X)))


class LaplacianScore(Robust, Ranker):
    """How well a column keeps near rows near: f'Lf / f'Df with f centred. Smaller is better.

    It needs no labels. Two rows are joined if either is among the other's nearest, with weight
    exp(-d^2 / t), where t is the mean of d^2 from rows to their neighbours.

    See `the search chapter <search-chapter.html#filter-wrapper-embedded>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. None keeps half.
    n_neighbors : int
        Neighbours of each row, by Euclidean distance.
    n_anchors : int or None
        Find the neighbours of only so many random rows, which takes time linear in rows. None uses all.
    random_state : int, RandomState or None
        Seeds the draw of those rows.
    robust : bool
        Replace each column by the normal scores of its ranks, so that neither an
        outlier nor a monotone change of scale matters.

    References
    ----------
    He, X. and others (2005). Laplacian score for feature selection. *NIPS*.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fslib import LaplacianScore
    >>> LaplacianScore(2).fit(load_iris().data).order_
    array([2, 3])
    """

    needs_labels = False
    # For a subclass whose ``__init__`` leaves it out.
    n_anchors: int | None = None

    def __init__(
        self,
        n_features_to_select: float | None = None,
        *,
        n_neighbors: int = 5,
        n_anchors: int | None = None,
        random_state: Any = 0,
        robust: bool = False,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.n_anchors = n_anchors
        self.random_state = random_state
        self.robust = robust

    def smallest_first(self) -> bool:
        return True

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        check_integer("n_neighbors", self.n_neighbors, 1)
        X, _, n = anchors_first(self, X, None)
        worst = np.full(X.shape[1], 2.0)
        constant = constant_columns(X)
        if constant.all():
            return worst
        X = X - X.mean(axis=0, dtype=float)
        # Rounded, so that a change of unit cannot reorder neighbours at equal distances.
        unitless = np.round(X / np.abs(X).max(), 10)
        graph = _distances_to_neighbours(unitless, min(self.n_neighbors, len(X) - 1), n)
        graph.data = np.exp(-(graph.data**2) / (np.mean(graph.data**2) or 1))
        graph = graph.maximum(graph.T)
        degree = graph @ np.ones(len(X))
        X -= degree @ X / degree.sum()
        spread = degree @ X**2
        rough = spread - np.einsum("ij,ij->j", X, graph @ X)
        return np.divide(rough, spread, out=worst, where=~constant & (spread > 0))
