"""The information measures that a greedy method asks for, from the counting core."""

import numpy as np

from fslib.selectors.core import counting
from fslib.selectors.core.binning import bin_blocks
from fslib.selectors.core.chance import expected_sums
from fslib.selectors.core.jit import in_parts
from fslib.selectors.core.lanes import LANES


class BinnedTable:
    """A binned table from which columns are picked one at a time.

    Measures are in bits, one for each input column, and NaN for a column already picked. With
    ``beyond_chance``, each is corrected for chance: its mean over permutations of the column is subtracted.
    """

    def __init__(
        self,
        X: np.ndarray,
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
        self._n_jobs = n_jobs
        self._blocks = bin_blocks(X, n_bins)
        self._n_columns = X.shape[1]
        self._remaining = np.arange(X.shape[1])  # the column in each lane
        self._unknown = np.full((2, X.shape[1]), np.nan)
        self._newest = np.empty(len(X), np.intp)
        counts = np.arange(len(X) + 1)
        self.c_log_c = counts * np.log2(np.maximum(counts, 1))
        self.class_entropy = (self.c_log_c[-1] - self.c_log_c[np.bincount(y)].sum()) / len(y)
        with_class, self.entropy = self._joint_entropies(y, 1, self.n_classes)
        #: I(X; Y)
        self.relevance = np.maximum(self.entropy + self.class_entropy - with_class, 0)
        if beyond_chance:
            self.relevance = self.information_beyond_chance(y, 1, self.n_classes)

    def redundancy(self) -> np.ndarray:
        """I(X; newest pick). It is never negative, as criteria divide by it."""
        if self.beyond_chance:
            return np.maximum(self.information_beyond_chance(self._take_out_newest(), 1, self.n_bins), 0)
        with_pick, _ = self._joint_entropies(self._take_out_newest(), self.n_bins, 1)
        return self.entropy + self.entropy[self.picks[-1]] - with_pick

    def conditional_relevance(self) -> np.ndarray:
        """I(Y; X | newest pick), as H(Y | pick) - H(Y | X, pick)."""
        keys = self._take_out_newest() * self.n_classes + self.y
        if self.beyond_chance:
            return self.information_beyond_chance(keys, self.n_bins, self.n_classes)
        with_both, with_pick = self._joint_entropies(keys, self.n_bins, self.n_classes)
        return self.class_entropy - self.relevance[self.picks[-1]] - (with_both - with_pick)

    def information_beyond_chance(self, keys: np.ndarray, n_outer: int, n_inner: int) -> np.ndarray:
        """I(X; inner | outer) less its mean over permutations within each outer value."""
        sizes = np.bincount(keys, minlength=n_outer * n_inner).reshape(n_outer, n_inner)
        found, by_chance = self._joint_entropies(keys, n_outer, n_inner, expected_sums(sizes, self.c_log_c))
        return by_chance - found

    def by_column(self) -> np.ndarray:
        """A copy of the codes indexed by ``[column, row]``, for the remaining columns."""
        codes = np.empty((self._n_columns, len(self.y)), np.uint8)
        counting.transpose(self._blocks, self._remaining, codes)
        return codes

    def _take_out_newest(self) -> np.ndarray:
        """The newest pick's codes. It leaves the table, so that no pair is counted twice."""
        if counting.take_out(self._blocks, self._remaining, self.picks[-1], self._newest):
            self._remaining = self._remaining[:-1]
        return self._newest

    def _joint_entropies(
        self,
        keys: np.ndarray,
        n_outer: int,
        n_inner: int,
        margins: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """H(X, outer, inner), for ``keys = outer * n_inner + inner``; and by default H(X, outer)."""
        terms = margins or (self.c_log_c, np.zeros(n_outer, np.intp))
        rows, starts = counting.group_rows(keys, n_outer * n_inner)
        sums = np.zeros((-(-len(self._remaining) // LANES), 2, LANES))

        def sweep_blocks(start: int, stop: int) -> None:
            scratch = counting.count_tables(self.n_bins, 2)
            blocks = self._blocks[start:stop]
            part = sums[start:stop]
            counting.sweep(blocks, rows, starts, n_inner, self.c_log_c, terms, scratch, part)

        in_parts(sweep_blocks, len(sums), self._n_jobs)
        entropies = self._unknown.copy()
        counting.to_entropies(sums, self._remaining, self.c_log_c, entropies)
        return entropies[0], entropies[1]
