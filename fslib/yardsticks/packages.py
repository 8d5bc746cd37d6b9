"""Two popular packages as plug-ins for the run ``modern``: ``pip install boruta mrmr-selection``."""

from typing import Any, Self

import mrmr
import numpy as np
import pandas as pd
from boruta import BorutaPy
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import SelectorMixin, f_classif, f_regression


class Boruta(SelectorMixin, BaseEstimator):
    """Keeps every column that a forest finds more important than shuffled copies of the columns.

    The forest is the one that the package advises, of depth 5. To fit the budget it runs 20 rounds in place
    of 100, and a tree sees at most 1,000 rows. A column that is still undecided is kept if its median
    importance beats the best copy's, so that fewer rounds do not simply mean fewer columns.
    """

    def __init__(self, rounds: int = 20, random_state: int | None = None) -> None:
        self.rounds = rounds
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        shape = {"max_depth": 5, "max_features": "sqrt", "max_samples": min(len(X), 1000)}
        if y.dtype.kind == "f":
            forest = RandomForestRegressor(**shape)
        else:
            forest = RandomForestClassifier(class_weight="balanced", **shape)
        trees = 500 if X.shape[1] >= 1000 else 100  # each column needs its turns to be tried
        found = BorutaPy(forest, trees, max_iter=self.rounds + 1, random_state=self.random_state).fit(X, y)
        self.support_ = found.support_ | found.support_weak_
        if not self.support_.any():  # a model needs a column
            self.support_[np.nansum(found.importance_history_, axis=0).argmax()] = True
        return self

    def _get_support_mask(self) -> np.ndarray:
        return self.support_


class MRMRSelection(SelectorMixin, BaseEstimator):
    """The package's default: a column's F statistic over its mean correlation with the earlier picks.

    Its own F statistics, correlations and means go a column at a time, which takes minutes on a wide
    table. These give the same picks, so its recorded times flatter the package.
    """

    def __init__(self, n_features_to_select: int = 10) -> None:
        self.n_features_to_select = n_features_to_select

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        test = f_regression if y.dtype.kind == "f" else f_classif
        centred = np.asarray(X, dtype=float) - X.mean(axis=0, dtype=float)
        units = centred / np.linalg.norm(centred, axis=0)

        def correlations(target_column: int, features: list[int], **_: Any) -> pd.Series:
            return pd.Series((units[:, target_column] @ units)[features], index=features).fillna(0)

        picks = (mrmr.mrmr_regression if y.dtype.kind == "f" else mrmr.mrmr_classif)(
            pd.DataFrame(X),
            pd.Series(y),
            self.n_features_to_select,
            relevance=lambda X, y: pd.Series(test(X.to_numpy(float), y)[0]).fillna(0),
            redundancy=correlations,
            denominator=lambda row: row.to_numpy().mean(),
            show_progress=False,
        )
        self.n_features_in_ = X.shape[1]
        self.order_ = np.array(picks)
        return self

    def _get_support_mask(self) -> np.ndarray:
        return np.isin(np.arange(self.n_features_in_), self.order_)
