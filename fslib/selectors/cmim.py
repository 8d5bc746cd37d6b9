from collections.abc import Iterator

import numpy as np

from fslib.selectors.base import subset_size
from fslib.selectors.core.lazy import LazyMinimum
from fslib.selectors.core.table import BinnedTable
from fslib.selectors.greedy import GreedySelector


class CMIM(GreedySelector):
    """Conditional mutual information maximisation: J(X) is the least I(Y; X | S) over picks S.

    The first pick maximises I(X; Y). ``scores_`` holds each pick's J when it was picked.

    See `the theory chapter <theory.html#cmim>`__.

    References
    ----------
    Fleuret, F. (2004). Fast binary feature selection with conditional mutual information. *Journal of
    Machine Learning Research* 5.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import CMIM
    >>> X, y = load_wine(return_X_y=True)
    >>> CMIM(3).fit(X, y).order_
    array([6, 9, 0])
    """

    def criterion(self, table: BinnedTable) -> Iterator[np.ndarray]:
        yield table.relevance
        least = table.conditional_relevance()
        # Skipping terms gives the same picks, and is faster when most columns never come close.
        k = subset_size(self.n_features_to_select, len(least))
        can_skip = not (table.beyond_chance or table.is_sparse)
        lazy = LazyMinimum(table, k) if can_skip and 5 * k < len(least) else None
        while True:
            yield least
            least = lazy.update(least) if lazy else np.minimum(least, table.conditional_relevance())
