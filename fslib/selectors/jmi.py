from collections.abc import Iterator

import numpy as np

from fslib.selectors.core.table import BinnedTable
from fslib.selectors.greedy import GreedySelector


class JMI(GreedySelector):
    """Joint mutual information: J(X) is the sum over picks S of I(Y; X | S).

    The first pick maximises I(X; Y). ``scores_`` holds each pick's J when it was picked.
    """

    def criterion(self, table: BinnedTable) -> Iterator[np.ndarray]:
        yield table.relevance
        total = np.zeros_like(table.relevance)
        while True:
            total += table.conditional_relevance()
            yield total
