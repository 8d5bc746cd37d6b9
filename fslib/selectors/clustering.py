from collections.abc import Iterator

import numpy as np

from fslib.selectors.core.table import BinnedTable
from fslib.selectors.greedy import GreedySelector
from fslib.selectors.ties import TIE


class FeatureClustering(GreedySelector):
    """Agglomerative feature clustering, in our reading of Vandana and Chikkamannur.

    The first pick maximises I(f; C). Each later pick f maximises
    ``(Sb + I(f; C)) / (|S| + Sw + S(f))``, where Sb sums I(s; C) over the cluster S, S(f) sums
    I(s; f) / H(s) over it, and Sw accumulates the S(f) of each pick. ``scores_`` holds that ratio.

    The paper gives no stopping rule. With ``n_features_to_select=None``, merging stops before the
    ratio falls to half of its value at the second pick.

    See `the clustering chapter <clustering.html#the-method>`__.

    References
    ----------
    Vandana C. P. and Chikkamannur, A. A. *Feature Selection: An Empirical Study*.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import FeatureClustering
    >>> X, y = load_wine(return_X_y=True)
    >>> FeatureClustering(3).fit(X, y).order_
    array([ 6, 12,  9])
    """

    def criterion(self, table: BinnedTable) -> Iterator[np.ndarray]:
        yield table.relevance
        between = within = 0.0
        to_cluster = np.zeros_like(table.relevance)
        while True:
            newest = table.picks[-1]
            between += table.relevance[newest]
            within += to_cluster[newest]
            if table.entropy[newest] > TIE:
                to_cluster += table.redundancy() / table.entropy[newest]
            yield (between + table.relevance) / (len(table.picks) + within + to_cluster)

    def until(self, path: Iterator[tuple[int, float]], k: int) -> list[tuple[int, float]]:
        if self.n_features_to_select is not None:
            return super().until(path, k)
        steps: list[tuple[int, float]] = []
        for column, ratio in path:
            if len(steps) >= 2 and ratio <= steps[1][1] / 2 + TIE:
                break
            steps.append((column, ratio))
        return steps
