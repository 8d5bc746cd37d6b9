"""Every subset of a size, judged by linear discriminant analysis on folds of the training rows."""

from collections.abc import Callable
from itertools import combinations, islice
from math import comb
from typing import Any

import numpy as np

from fslib.evaluation.splits import assign_folds
from fslib.selectors.base import Selector
from fslib.selectors.ties import best

MOST_SUBSETS = 100_000
_CELLS_AT_ONCE = 2_000_000


def lda_hits(X: np.ndarray, y: np.ndarray, train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """For subsets, one a row: whether LDA on each gets each of the other rows right.

    A subset's class means and covariance are parts of the whole table's, so nothing is fitted twice.
    """
    classes, codes, sizes = np.unique(y[train], return_inverse=True, return_counts=True)
    means = np.array([X[train][codes == code].mean(axis=0) for code in range(len(classes))]).T
    within = X[train] - means.T[codes]
    spread = np.where((std := within.std(axis=0)) > 0, std, np.inf)
    within = within / spread
    means = means / spread[:, None]
    new = X[~train] / spread
    covariance = within.T @ within / len(within)

    def hits(subsets: np.ndarray) -> np.ndarray:
        slopes = np.zeros((len(subsets), *means.shape))
        # As scikit-learn does, ignore a direction in which no class varies.
        inverse = np.linalg.pinv(covariance[subsets[:, :, None], subsets[:, None]], 1e-8, hermitian=True)
        slopes[np.arange(len(subsets))[:, None], subsets] = inverse @ means[subsets]
        offsets = np.log(sizes) - (slopes * means).sum(axis=1) / 2
        return classes[(new @ slopes + offsets[:, None]).argmax(axis=2)] == y[~train]

    return hits


def balanced_accuracies(X: np.ndarray, y: np.ndarray, fold: np.ndarray, k: int) -> np.ndarray:
    """LDA's cross-validated score on each subset of k columns, in the order of ``combinations``."""
    if (total := comb(X.shape[1], k)) > MOST_SUBSETS:
        raise ValueError(f"There are {total:,} ways to pick {k} of {X.shape[1]} columns, too many to try.")
    weights = 1 / np.bincount(y)[y] / len(np.unique(y))
    judges = [(lda_hits(X, y, fold != each), weights[fold == each]) for each in np.unique(fold)]
    subsets = combinations(range(X.shape[1]), k)
    scores = []
    while batch := list(islice(subsets, _CELLS_AT_ONCE // (len(y) * (y.max() + 1)) + 1)):
        scores.append(sum(hits(np.array(batch)) @ share for hits, share in judges))
    return np.concatenate(scores)


class BestForLDA(Selector):
    """The subset on which LDA has the best balanced accuracy, over five folds. It does not rank its picks."""

    nested = False

    def select(self, X: np.ndarray, y: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        winner = best(balanced_accuracies(X.astype(float), y, assign_folds(y, 5, 0), k))
        [subset] = islice(combinations(range(X.shape[1]), k), winner, winner + 1)
        return np.array(subset), np.full(X.shape[1], np.nan)
