from typing import Any

import numpy as np
from sklearn.neighbors import kneighbors_graph

from fslib.selectors.base import Ranker, constant_columns
from fslib.selectors.checks import check_integer


class LaplacianScore(Ranker):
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

    def __init__(self, n_features_to_select: float | None = None, *, n_neighbors: int = 5) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors

    def smallest_first(self) -> bool:
        return True

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        check_integer("n_neighbors", self.n_neighbors, 1)
        worst, constant = np.full(X.shape[1], 2.0), constant_columns(X)
        if constant.all():
            return worst
        X = X - X.mean(axis=0, dtype=float)
        # Rounded, so that a change of unit cannot reorder neighbours at equal distances.
        unitless = np.round(X / np.abs(X).max(), 10)
        graph = kneighbors_graph(unitless, min(self.n_neighbors, len(X) - 1), mode="distance")
        graph.data = np.exp(-(graph.data**2) / (np.mean(graph.data**2) or 1))
        graph = graph.maximum(graph.T)
        degree = graph @ np.ones(len(X))
        X -= degree @ X / degree.sum()
        spread = degree @ X**2
        rough = spread - np.einsum("ij,ij->j", X, graph @ X)
        return np.divide(rough, spread, out=worst, where=~constant & (spread > 0))
