"""Forward selection on a binned table: the loop under CFS, CMIM, JMI, mRMR and feature clustering."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from fslib.selectors.core.table import BinnedTable
from fslib.selectors.robust import Binning
from fslib.selectors.ties import best


class GreedySelector(Binning):
    """Picks the column with the best criterion, over and over. A subclass implements ``criterion``.

    X may be sparse, or have categories and missing values. Each level is a bin, and so is a missing value. If
    a category has more levels than a number has bins, information is corrected for chance as under
    ``robust``.

    See `the theory chapter <theory.html#mrmr>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. None keeps half.
    n_bins : int or None
        Equal-width bins for each column, from 2 to 255, and quantile bins for a regression target. None
        means that X holds codes 0, 1, 2, ... already.
    robust : bool
        Bin by quantiles, into about 0.75 times the cube root of the rows but at most ``n_bins``, and correct
        each mutual information for chance. Then neither an outlier, a monotone change of scale nor the number
        of its values moves a column's rank. See `two traps <theory.html#two-traps>`__.
    clip_outliers : bool
        A value over 10 interquartile ranges beyond a quartile, or up to 30 along a long tail, would flatten
        its column. It takes the nearest value within that fence, and a column whose tail stays long becomes
        normal scores. Other columns are left as they are. False gives the textbook's method.
    n_jobs : int or None
        Threads; -1 uses every core. The picks do not depend on it.
    task : "classification", "regression" or None
        As in ``Selector``.

    References
    ----------
    Brown, G., Pocock, A., Zhao, M.-J. and Luján, M. (2012). Conditional likelihood maximisation: a
    unifying framework for information theoretic feature selection. *Journal of Machine Learning
    Research* 13, 27–66.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import GreedySelector
    >>> class MostInformative(GreedySelector):
    ...     def criterion(self, table):
    ...         while True:
    ...             yield table.relevance
    >>> X, y = load_wine(return_X_y=True)
    >>> MostInformative(3).fit(X, y).order_
    array([ 6, 12, 11])
    """

    ranks_once = False
    nominal = True
    _takes_any_column = True

    def __init__(
        self,
        n_features_to_select: float | None = None,
        *,
        n_bins: int | None = 10,
        robust: bool = False,
        clip_outliers: bool = True,
        n_jobs: int | None = None,
        task: str | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_bins = n_bins
        self.robust = robust
        self.clip_outliers = clip_outliers
        self.n_jobs = n_jobs
        self.task = task

    def criterion(self, table: BinnedTable) -> Iterator[np.ndarray]:
        """Yield every column's score for the next pick. The table has that pick when this resumes."""
        raise NotImplementedError

    def until(self, path: Iterator[tuple[int, float]], k: int) -> list[tuple[int, float]]:
        """The part of the path of (column, score) to keep."""
        return list(islice(path, k))

    def select(self, X: np.ndarray, y: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        order, picked_scores = map(np.array, zip(*self.until(self._path(X, y), k), strict=True))
        scores = np.full(X.shape[1], np.nan)
        scores[order] = picked_scores
        return order, scores

    def _path(self, X: np.ndarray, y: np.ndarray) -> Iterator[tuple[int, float]]:
        cells, n_bins = self._binned(X)
        table = BinnedTable(cells, y, n_bins, self.n_jobs, beyond_chance=self._corrects_for_chance(n_bins))
        held_back = self._held_back(X)
        eligible = ~held_back
        n_varying = np.count_nonzero(~held_back)
        for scores in islice(self.criterion(table), X.shape[1]):
            if len(table.picks) == n_varying:
                eligible = held_back
            merit = np.where(eligible, scores, -np.inf)
            if not merit[merit.argmax()] > -np.inf:
                raise ValueError("criterion gave NaN for a column that is left, or a score to none.")
            column = best(merit)
            yield column, float(scores[column])
            eligible[column] = False
            table.picks.append(column)
