from collections.abc import Iterator

import numpy as np

from fslib.selectors.core.table import BinnedTable
from fslib.selectors.greedy import GreedySelector


class JMI(GreedySelector):
    """Joint mutual information: J(X) is the sum over picks S of I(Y; X | S).

    The first pick maximises I(X; Y). ``scores_`` holds each pick's J when it was picked.

    See `the theory chapter <theory.html#jmi>`__.

    References
    ----------
    Yang, H. and Moody, J. (1999). Data visualization and feature selection: new algorithms for
    nongaussian data. *NIPS*.

    Brown, G., Pocock, A., Zhao, M.-J. and Luján, M. (2012). Conditional likelihood maximisation: a
    unifying framework for information theoretic feature selection. *Journal of Machine Learning
    Research* 13, 27–66.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import JMI
    >>> X, y = load_wine(return_X_y=True)
    >>> JMI(5).fit(X, y).order_
    array([ 6,  9, 12, 11,  0])
    """

    def criterion(self, table: BinnedTable) -> Iterator[np.ndarray]:
        yield table.relevance
        total = np.zeros_like(table.relevance)
        while True:
            total += table.conditional_relevance()
            yield total
