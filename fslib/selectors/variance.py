from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from fslib.selectors.base import Ranker


class Variance(Ranker):
    """The method ``variance``: the columns that vary most, in their own units. It needs no labels.

    A category's variance is that of its one-hot encoding, summed. Missing values are passed over.
    """

    needs_labels = False
    prepares_itself = True
    _takes_any_column = True

    def __init__(self, n_features_to_select: float | None = None) -> None:
        self.n_features_to_select = n_features_to_select

    def score_features(self, X: Any, y: Any) -> np.ndarray:
        if issparse(X):
            return np.nan_to_num(mean_variance_axis(csc_array(X, dtype=float), axis=0)[1])
        variances = np.ma.masked_invalid(X.astype(float)).var(axis=0).filled(0)
        for at in np.flatnonzero(self._is_category):
            counts = np.unique(X[~np.isnan(X[:, at]), at], return_counts=True)[1]
            variances[at] = np.sum(counts / counts.sum() * (1 - counts / counts.sum()))
        return variances
