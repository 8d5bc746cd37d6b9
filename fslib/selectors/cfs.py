from collections.abc import Iterator

import numpy as np

from fslib.selectors import skfeature
from fslib.selectors.core.table import BinnedTable
from fslib.selectors.greedy import GreedySelector
from fslib.selectors.ties import TIE, best


def _symmetric_uncertainty(information: np.ndarray, entropies: np.ndarray) -> np.ndarray:
    return np.divide(2 * information, entropies, out=np.zeros_like(entropies), where=entropies > TIE)


class CFS(skfeature.Variant, GreedySelector):
    """Correlation-based feature selection, by forward search.

    The merit of k columns is ``sum SU(X, Y) / sqrt(k + 2 sum SU(X, X'))``, where SU is symmetric
    uncertainty and the second sum is over pairs. ``scores_`` holds the merit after each pick.

    See `the theory chapter <theory.html#cfs>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. None searches through all columns and keeps the
        prefix with the best merit.
    n_bins, robust, clip_outliers, n_jobs, task
        As in ``GreedySelector``.
    variant : "default" or "skfeature"
        "skfeature" stops once more than five columns are picked and merit has failed to rise
        four times running, so it may keep fewer columns than asked.

    References
    ----------
    Hall, M. A. (1999). *Correlation-based Feature Selection for Machine Learning*.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import CFS
    >>> X, y = load_wine(return_X_y=True)
    >>> CFS().fit(X, y).order_  # it chooses the size
    array([ 6, 12,  9, 11,  0, 10])
    """

    def __init__(
        self,
        n_features_to_select: float | None = None,
        *,
        n_bins: int | None = 10,
        robust: bool = False,
        clip_outliers: bool = True,
        variant: str = "default",
        n_jobs: int | None = None,
        task: str | None = None,
    ) -> None:
        super().__init__(
            n_features_to_select,
            n_bins=n_bins,
            robust=robust,
            clip_outliers=clip_outliers,
            n_jobs=n_jobs,
            task=task,
        )
        self.variant = variant

    def criterion(self, table: BinnedTable) -> Iterator[np.ndarray]:
        with_class = _symmetric_uncertainty(table.relevance, table.entropy + table.class_entropy)
        with_picks = np.zeros_like(with_class)
        class_sum = pair_sum = 0.0
        while True:
            yield (class_sum + with_class) / np.sqrt(len(table.picks) + 1 + 2 * (pair_sum + with_picks))
            newest = table.picks[-1]
            class_sum += with_class[newest]
            pair_sum += with_picks[newest]
            with_picks += _symmetric_uncertainty(table.redundancy(), table.entropy + table.entropy[newest])

    @skfeature.instead(skfeature.cfs_until)
    def until(self, path: Iterator[tuple[int, float]], k: int) -> list[tuple[int, float]]:
        if self.n_features_to_select is not None:
            return super().until(path, k)
        steps = list(path)
        return steps[: best(np.array([merit for _, merit in steps])) + 1]
