from collections.abc import Iterator

import numpy as np

from fslib.selectors.core.table import BinnedTable
from fslib.selectors.greedy import GreedySelector


class MRMR(GreedySelector):
    """Minimum redundancy, maximum relevance: J(X) is I(X; Y) less the mean I(X; S) over picks S.

    The first pick maximises I(X; Y). ``scores_`` holds each pick's J when it was picked.
    """

    def criterion(self, table: BinnedTable) -> Iterator[np.ndarray]:
        yield table.relevance
        redundancy = np.zeros_like(table.relevance)
        while True:
            redundancy += table.redundancy()
            yield table.relevance - redundancy / len(table.picks)
