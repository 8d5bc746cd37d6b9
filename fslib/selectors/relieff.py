import numpy as np

from fslib.selectors import skfeature
from fslib.selectors.base import Ranker
from fslib.selectors.checks import check_integer
from fslib.selectors.core.neighbours import add_differences, nearest_in_each_class


def _scaled_to_range(X: np.ndarray) -> np.ndarray:
    X = np.subtract(X, X.min(axis=0), dtype=float, order="C")
    span = X.max(axis=0)
    X /= np.where(span > 0, span, 1)
    return X


class ReliefF(skfeature.Variant, Ranker):
    """How much more a column differs between near rows of other classes than of the same class.

    Every row is compared with its nearest rows in each class, by Manhattan distance on columns
    scaled to their range. Misses in class c weigh P(c) / (1 - P(own class)). The score is the
    mean over rows. A class with too few rows gives the neighbours it has.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. None keeps half.
    n_neighbors : int
        Neighbours in each class.
    variant : "default" or "skfeature"
        "skfeature" does not scale, divides by the miss weight, divides by ``n_neighbors`` however
        few were found, and sums over rows.
    n_jobs : int or None
        Threads; -1 uses every core. The scores do not depend on it.
    """

    def __init__(
        self,
        n_features_to_select: float | None = None,
        *,
        n_neighbors: int = 5,
        variant: str = "default",
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.variant = variant
        self.n_jobs = n_jobs

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        check_integer("n_neighbors", self.n_neighbors, 1)
        return self._relieff(X, y)

    @skfeature.instead(skfeature.relieff)
    def _relieff(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        X, prior, scores = _scaled_to_range(X), np.bincount(y) / len(y), np.zeros(X.shape[1])
        for label, neighbours in enumerate(nearest_in_each_class(X, y, self.n_neighbors, self.n_jobs)):
            found = np.maximum((neighbours >= 0).sum(axis=1), 1)
            weights = np.where(y == label, -1, prior[label] / (1 - prior[y])) / found / len(y)
            add_differences(X, neighbours, weights, scores)
        return scores
