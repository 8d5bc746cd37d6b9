"""The counting core: contingency counts of every remaining column against the class and a pick.

Rows are grouped by the value of the other variables. Within a group, one vector comparison
counts a code in LANES columns at once. Entropies come from the counts c of a table as
``log n - sum(c log c) / n``, with ``c log c`` looked up.
"""

import numpy as np

from fslib.selectors.core.binning import bin_blocks
from fslib.selectors.core.jit import compiled, in_parts
from fslib.selectors.core.lanes import AHEAD, CODES, LANES, MAX_TALLY, add_matches


@compiled
def _place_rows(keys: np.ndarray, ends: np.ndarray, rows: np.ndarray) -> None:
    for row in range(len(keys)):
        rows[ends[keys[row]]] = row
        ends[keys[row]] += 1


def _group_rows(keys: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: group g is ``rows[starts[g]:starts[g + 1]]``."""
    rows, starts = np.zeros(len(keys) + AHEAD, np.intp), np.zeros(n_groups + 1, np.intp)
    np.bincount(keys, minlength=n_groups).cumsum(out=starts[1:])
    _place_rows(keys, starts.copy(), rows)
    return rows, starts


def _count_tables(n_bins: int, *shape: int) -> np.ndarray:
    """Empty tables indexed by ``[..., code, lane]``, with spare codes up to a multiple of CODES."""
    return np.zeros((*shape, -(-n_bins // CODES) * CODES, LANES), np.uint32)


@compiled
def _count(block: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    """Add to ``counts[code, lane]`` the number of these rows that hold the code."""
    for start in range(0, len(rows), MAX_TALLY):
        for code in range(0, len(counts), CODES):
            add_matches(counts, block, rows[start : start + MAX_TALLY], code)


@compiled
def _drain(counts: np.ndarray, c_log_c: np.ndarray, sums: np.ndarray) -> None:
    """Add each lane's c log c to its sum, and empty the table."""
    for code in range(0, len(counts), CODES):
        for lane in range(LANES):
            total = 0.0
            for step in range(CODES):
                total += c_log_c[counts[np.uintp(code + step), lane]]
            sums[lane] += total
    counts[:] = 0


@compiled
def _sweep(
    blocks: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    n_inner: int,
    c_log_c: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sum c log c over each column's tables with (outer, inner) and with outer alone."""
    counts, merged = scratch[0], scratch[1]
    for block in range(len(blocks)):
        for first in range(0, len(starts) - 1, n_inner):
            for group in range(first, first + n_inner):
                if starts[group] < starts[group + 1]:
                    _count(blocks[block], rows[starts[group] : starts[group + 1]], counts)
                    for code in range(len(counts) if n_inner > 1 else 0):
                        for lane in range(LANES):
                            merged[code, lane] += counts[code, lane]
                    _drain(counts, c_log_c, sums[block, 0])
            if n_inner > 1 and starts[first] < starts[first + n_inner]:
                _drain(merged, c_log_c, sums[block, 1])


@compiled
def _transpose(blocks: np.ndarray, columns: np.ndarray, codes: np.ndarray) -> None:
    for first in range(0, len(columns), LANES):
        for top in range(0, codes.shape[1], 4 * LANES):
            tile = blocks[first // LANES, top : top + 4 * LANES]
            tile = tile.reshape(tile.size)
            for lane in range(min(LANES, len(columns) - first)):
                column = codes[columns[first + lane], top : top + 4 * LANES]
                for row in range(len(column)):
                    column[row] = tile[np.uintp(row * LANES + lane)]


def class_counts(X: np.ndarray, y: np.ndarray, n_bins: int) -> np.ndarray:
    """Counts indexed by ``[class, bin, column]``."""
    blocks, n_classes = bin_blocks(X, n_bins), y.max() + 1
    rows, starts = _group_rows(y, n_classes)
    counts = _count_tables(n_bins, len(blocks), n_classes)
    for block, label in np.ndindex(len(blocks), n_classes):
        _count(blocks[block], rows[starts[label] : starts[label + 1]], counts[block, label])
    return np.concatenate(counts, axis=2)[:, :n_bins, : X.shape[1]]


class BinnedTable:
    """A binned table from which columns are picked one at a time.

    Measures are in bits, one for each input column, and NaN for a column already picked.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, n_bins: int, n_jobs: int | None = None) -> None:
        self.picks: list[int] = []
        self.y, self.n_classes, self.n_bins, self._n_jobs = y, int(y.max()) + 1, n_bins, n_jobs
        self._blocks = bin_blocks(X, n_bins)
        self._n_columns = X.shape[1]
        self._remaining = np.arange(X.shape[1])  # the column in each lane
        counts = np.arange(len(X) + 1)
        self.c_log_c = counts * np.log2(np.maximum(counts, 1))
        self.class_entropy = (self.c_log_c[-1] - self.c_log_c[np.bincount(y)].sum()) / len(y)
        with_class, self.entropy = self._joint_entropies(y, 1, self.n_classes)
        #: I(X; Y)
        self.relevance = np.maximum(self.entropy + self.class_entropy - with_class, 0)

    def redundancy(self) -> np.ndarray:
        """I(X; newest pick)."""
        with_pick, _ = self._joint_entropies(self._take_out_newest(), self.n_bins, 1)
        return self.entropy + self.entropy[self.picks[-1]] - with_pick

    def conditional_relevance(self) -> np.ndarray:
        """I(Y; X | newest pick), as H(Y | pick) - H(Y | X, pick)."""
        keys = self._take_out_newest() * self.n_classes + self.y
        with_both, with_pick = self._joint_entropies(keys, self.n_bins, self.n_classes)
        return self.class_entropy - self.relevance[self.picks[-1]] - (with_both - with_pick)

    def by_column(self) -> np.ndarray:
        """A copy of the codes indexed by ``[column, row]``, for the remaining columns."""
        codes = np.empty((self._n_columns, len(self.y)), np.uint8)
        _transpose(self._blocks, self._remaining, codes)
        return codes

    def _take_out_newest(self) -> np.ndarray:
        """The newest pick's codes. The last column moves into its lane, so no pair is counted twice."""
        slots = np.flatnonzero(self._remaining == self.picks[-1])
        if len(slots):
            slot, last = slots[0], len(self._remaining) - 1
            lane = self._blocks[slot // LANES, :, slot % LANES]
            self._newest = lane.astype(np.intp)
            lane[:] = self._blocks[last // LANES, :, last % LANES]
            self._remaining[slot] = self._remaining[last]
            self._remaining = self._remaining[:last]
        return self._newest

    def _joint_entropies(self, keys: np.ndarray, n_outer: int, n_inner: int) -> np.ndarray:
        """H(X, outer, inner) and H(X, outer), for ``keys = outer * n_inner + inner``."""
        rows, starts = _group_rows(keys, n_outer * n_inner)
        live = len(self._remaining)
        sums = np.zeros((-(-live // LANES), 2, LANES))

        def sweep(start: int, stop: int) -> None:
            scratch = _count_tables(self.n_bins, 2)
            _sweep(self._blocks[start:stop], rows, starts, n_inner, self.c_log_c, scratch, sums[start:stop])

        in_parts(sweep, len(sums), self._n_jobs)
        entropies = np.full((2, self._n_columns), np.nan)
        by_column = sums.transpose(1, 0, 2).reshape(2, -1)[:, :live]
        entropies[:, self._remaining] = (self.c_log_c[-1] - by_column) / len(keys)
        return entropies
