"""The information measures that a greedy method asks for, from the counting core."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from fslib.selectors.core.chance import expected_sums
from fslib.selectors.core.counting import DenseCounts
from fslib.selectors.core.sparse_counting import SparseCounts


class BinnedTable:
    """A binned table from which columns are picked one at a time.

    Measures are in bits, one for each input column, and NaN for a column already picked. With
    ``beyond_chance``, each is corrected for chance: its mean over permutations of the column is subtracted.
    """

    def __init__(
        self,
        X: Any,
        y: np.ndarray,
        n_bins: int,
        n_jobs: int | None = None,
        beyond_chance: bool = False,
    ) -> None:
        self.beyond_chance = beyond_chance
        self.picks: list[int] = []
        self.y = y
        self.n_classes = int(y.max()) + 1
        self.n_bins = n_bins
        counts = np.arange(len(y) + 1)
        self.c_log_c = counts * np.log2(np.maximum(counts, 1))
        self.is_sparse = issparse(X)
        self.counts: Any = (SparseCounts if self.is_sparse else DenseCounts)(X, n_bins, self.c_log_c, n_jobs)
        self.class_entropy = (self.c_log_c[-1] - self.c_log_c[np.bincount(y)].sum()) / len(y)
        with_class, self.entropy = self._joint_entropies(y, 1, self.n_classes)
        #: I(X; Y)
        self.relevance = np.maximum(self.entropy + self.class_entropy - with_class, 0)
        if beyond_chance:
            self.relevance = self.information_beyond_chance(y, 1, self.n_classes)

    def redundancy(self) -> np.ndarray:
        """I(X; newest pick). It is never negative, as criteria divide by it."""
        if self.beyond_chance:
            return np.maximum(self.information_beyond_chance(self._newest_codes(), 1, self.n_bins), 0)
        with_pick, _ = self._joint_entropies(self._newest_codes(), self.n_bins, 1)
        return self.entropy + self.entropy[self.picks[-1]] - with_pick

    def conditional_relevance(self) -> np.ndarray:
        """I(Y; X | newest pick), as H(Y | pick) - H(Y | X, pick)."""
        keys = self._newest_codes() * self.n_classes + self.y
        if self.beyond_chance:
            return self.information_beyond_chance(keys, self.n_bins, self.n_classes)
        with_both, with_pick = self._joint_entropies(keys, self.n_bins, self.n_classes)
        return self.class_entropy - self.relevance[self.picks[-1]] - (with_both - with_pick)

    def information_beyond_chance(self, keys: np.ndarray, n_outer: int, n_inner: int) -> np.ndarray:
        """I(X; inner | outer) less its mean over permutations within each outer value."""
        sizes = np.bincount(keys, minlength=n_outer * n_inner).reshape(n_outer, n_inner)
        found, by_chance = self._joint_entropies(keys, n_outer, n_inner, expected_sums(sizes, self.c_log_c))
        return by_chance - found

    def _newest_codes(self) -> np.ndarray:
        return self.counts.take_out(self.picks[-1])

    def _joint_entropies(
        self,
        keys: np.ndarray,
        n_outer: int,
        n_inner: int,
        margins: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> np.ndarray:
        """H(X, outer, inner), for ``keys = outer * n_inner + inner``; and by default H(X, outer)."""
        terms = margins or (self.c_log_c, np.zeros(n_outer, np.intp))
        return self.counts.entropies(keys, n_outer, n_inner, terms)
