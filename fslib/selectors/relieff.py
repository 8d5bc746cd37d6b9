from typing import Any

import numpy as np

from fslib.selectors import skfeature
from fslib.selectors.anchors import anchors_first
from fslib.selectors.base import Ranker
from fslib.selectors.checks import check_integer
from fslib.selectors.core.neighbours import add_differences, nearest_in_each_class
from fslib.selectors.core.ranks import rank_shares
from fslib.selectors.robust import Robust


def _scaled_to_range(X: np.ndarray) -> np.ndarray:
    X = np.subtract(X, X.min(axis=0), dtype=float, order="C")
    span = X.max(axis=0)
    X /= np.where(span > 0, span, 1)
    return X


class ReliefF(skfeature.Variant, Robust, Ranker):
    """How much more a column differs between near rows of other classes than of the same class.

    Every row is compared with its nearest rows in each class, by Manhattan distance on columns
    scaled to their range. Misses in class c weigh P(c) / (1 - P(own class)). The score is the
    mean over rows. A class with too few rows gives the neighbours it has.

    For a regression target this is RReliefF. Every row is paired with its nearest rows, all weighing
    the same. With dx and dy a pair's differences in the column and in the target, each scaled to
    its range, the score is ``sum(dy dx) / sum(dy) - sum((1 - dy) dx) / sum(1 - dy)``. A term that
    would divide by zero is 0.

    See `the theory chapter <theory.html#relieff>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. None keeps half.
    n_neighbors : int
        Neighbours in each class, or in all for a regression target.
    n_anchors : int or None
        Find the neighbours of only so many random rows, which takes time linear in rows. None uses all.
    random_state : int, RandomState or None
        Seeds the draw of those rows.
    robust : bool
        Replace each column by its ranks, and a regression target by their normal scores, so that neither an
        outlier nor a monotone change of scale matters.
    clip_outliers : bool
        Keep an outlier from flattening its column: see ``GreedySelector``.
    variant : "default" or "skfeature"
        "skfeature" does not scale, divides by the miss weight, divides by ``n_neighbors`` however
        few were found, and sums over rows. It bins a regression target.
    n_jobs : int or None
        Threads; -1 uses every core. The scores do not depend on it.
    task : "classification", "regression" or None
        As in ``Selector``.

    References
    ----------
    Kononenko, I. (1994). Estimating attributes: analysis and extensions of Relief. *European Conference
    on Machine Learning*, 171–182.

    Robnik-Šikonja, M. and Kononenko, I. (2003). Theoretical and empirical analysis of ReliefF and
    RReliefF. *Machine Learning* 53(1), 23–69.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes, load_wine
    >>> from fslib import ReliefF
    >>> X, y = load_wine(return_X_y=True)
    >>> ReliefF(3).fit(X, y).order_
    array([11,  6, 12])
    >>> X, y = load_diabetes(return_X_y=True)
    >>> ReliefF(3, task="regression").fit(X, y).order_
    array([2, 8, 5])
    """

    _has_regression_form = True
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
        clip_outliers: bool = True,
        variant: str = "default",
        n_jobs: int | None = None,
        task: str | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.n_anchors = n_anchors
        self.random_state = random_state
        self.robust = robust
        self.clip_outliers = clip_outliers
        self.variant = variant
        self.n_jobs = n_jobs
        self.task = task

    def _as_seen(self, X: np.ndarray) -> np.ndarray:
        # Differences are scaled by the range. Beside tails, a yes/no column would decide every neighbour.
        return rank_shares(X) if self._is_robust() else super()._as_seen(X)

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        check_integer("n_neighbors", self.n_neighbors, 1)
        X, y, n = anchors_first(self, X, y)
        return self._rrelieff(X, y, n) if y.dtype.kind == "f" else self._relieff(X, y, n)

    @skfeature.instead(skfeature.relieff)
    def _relieff(self, X: np.ndarray, y: np.ndarray, n: int) -> np.ndarray:
        X = _scaled_to_range(X)
        prior = np.bincount(y) / len(y)
        scores = np.zeros(X.shape[1])
        for label, neighbours in enumerate(nearest_in_each_class(X, y, self.n_neighbors, self.n_jobs, n)):
            found = np.maximum((neighbours >= 0).sum(axis=1), 1)
            weights = np.where(y[:n] == label, -1, prior[label] / (1 - prior[y[:n]])) / found / n
            add_differences(X, neighbours, weights, scores)
        return scores

    def _rrelieff(self, X: np.ndarray, y: np.ndarray, n: int) -> np.ndarray:
        X = _scaled_to_range(X)
        k = min(self.n_neighbors, len(X) - 1)
        scores = np.zeros(X.shape[1])
        [neighbours] = nearest_in_each_class(X, np.zeros(len(X), int), k, self.n_jobs, n)
        miss = np.abs(y[neighbours] - y[:n, None]) / np.ptp(y)  # dy: how much of a miss each pair is
        hit = 1 - miss
        weights = miss / (miss.sum() or 1) - hit / (hit.sum() or 1)
        for rank in range(k):
            add_differences(X, neighbours[:, [rank]], weights[:, rank].copy(), scores)
        return scores
