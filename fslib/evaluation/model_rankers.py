"""Rank columns by their F statistic, or by the weight that a fitted model gives them."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.feature_selection import f_classif, f_regression
from sklearn.utils import Tags


def weights_of(model: Any) -> np.ndarray | None:
    """Each column's importance, or the length of its coefficients."""
    if hasattr(model, "coef_"):
        return np.linalg.norm(np.atleast_2d(model.coef_), axis=0)
    return getattr(model, "feature_importances_", None)


def _f_statistics(X: Any, y: np.ndarray, classes: bool) -> np.ndarray:
    return np.nan_to_num((f_classif if classes else f_regression)(X, y)[0])


class FRanking(BaseEstimator):
    """Columns by their F statistic. ``SelectKBest`` would fit again for each size."""

    def __init__(self, classes: bool) -> None:
        self.classes = classes

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.scores_ = _f_statistics(X, y, self.classes)
        self.order_ = np.argsort(-self.scores_, kind="stable")
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class ModelRanking(BaseEstimator):
    """Columns by their weight in the model. It keeps those with any weight, unless it is given a size.

    ``SelectFromModel`` would fit again for each size, and fill one with the table's first columns where the
    model uses too few. Here the F statistic orders those.
    """

    def __init__(self, estimator: Any, n_features_to_select: int | None = None) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select

    def fit(self, X: Any, y: np.ndarray) -> Self:
        classes = is_classifier(self.estimator)
        y = y if classes else (y - y.mean()) / (y.std() or 1)  # so that its unit cannot matter
        self.scores_ = np.asarray(weights_of(clone(self.estimator).fit(X, y)), dtype=float)
        values = pd.DataFrame(X).astype(float)
        alone = _f_statistics(values.fillna(values.median()).fillna(0), y, classes)
        size = self.n_features_to_select or max(np.count_nonzero(self.scores_), 1)
        self.order_ = np.lexsort((-alone, -self.scores_))[:size]
        return self


class Elimination(BaseEstimator):
    """Recursive feature elimination. Each round drops the lightest tenth of the columns that are left.

    scikit-learn's ``RFE`` takes steps of one size, which on a wide table are too many or too coarse.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.order_ = np.arange(X.shape[1])
        self.scores_ = np.zeros(X.shape[1])
        left = X.shape[1]
        while left:
            columns = np.sort(self.order_[:left])
            self.scores_[columns] = weights_of(clone(self.estimator).fit(X[:, columns], y))
            self.order_[:left] = columns[np.argsort(-self.scores_[columns], kind="stable")]
            left -= max(left // 10, 1)
        return self
