from collections.abc import Iterator

import numpy as np

from fslib.selectors.core.table import BinnedTable
from fslib.selectors.greedy import GreedySelector


class MRMR(GreedySelector):
    """Minimum redundancy, maximum relevance: J(X) is I(X; Y) less the mean I(X; S) over picks S.

    The first pick maximises I(X; Y). ``scores_`` holds each pick's J when it was picked.

    See `the theory chapter <theory.html#mrmr>`__.

    References
    ----------
    Peng, H., Long, F. and Ding, C. (2005). Feature selection based on mutual information: criteria of
    max-dependency, max-relevance, and min-redundancy. *IEEE Transactions on Pattern Analysis and
    Machine Intelligence* 27(8), 1226–1238.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import MRMR
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> MRMR(0.25).fit(X, y).get_feature_names_out().tolist()
    ['alcohol', 'flavanoids', 'hue']
    """

    def criterion(self, table: BinnedTable) -> Iterator[np.ndarray]:
        yield table.relevance
        redundancy = np.zeros_like(table.relevance)
        while True:
            redundancy += table.redundancy()
            yield table.relevance - redundancy / len(table.picks)
