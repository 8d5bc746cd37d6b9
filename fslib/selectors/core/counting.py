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
def _sort_rows(keys: np.ndarray, rows: np.ndarray, starts: np.ndarray) -> None:
    for key in keys:
        starts[key + 2] += 1
    for group in range(2, len(starts)):
        starts[group] += starts[group - 1]
    for row, key in enumerate(keys):
        rows[starts[key + 1]] = row
        starts[key + 1] += 1


def group_rows(keys: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: group g is ``rows[starts[g]:starts[g + 1]]``."""
    rows = np.zeros(len(keys) + AHEAD, np.intp)
    starts = np.zeros(n_groups + 2, np.intp)
    _sort_rows(keys, rows, starts)
    return rows, starts[:-1]


def count_tables(n_bins: int, *shape: int) -> np.ndarray:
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
    margins: tuple[np.ndarray, np.ndarray],
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Sum c log c over each column's table with (outer, inner), and a term of its table with outer alone.

    ``margins`` has that term for each count, and the offset at which each outer value looks it up.
    """
    counts = scratch[0]
    merged = scratch[1]
    terms, offsets = margins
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
                _drain(merged, terms[offsets[first // n_inner] :], sums[block, 1])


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


@compiled
def _to_entropies(sums: np.ndarray, columns: np.ndarray, c_log_c: np.ndarray, entropies: np.ndarray) -> None:
    for slot, column in enumerate(columns):
        for kind in range(2):
            entropies[kind, column] = (c_log_c[-1] - sums[slot // LANES, kind, slot % LANES]) / (
                len(c_log_c) - 1
            )


@compiled
def _take_out(blocks: np.ndarray, columns: np.ndarray, column: int, codes: np.ndarray) -> bool:
    """Copy out a column's codes, and move the last column into its lane. False if it is gone already."""
    last = len(columns) - 1
    for slot in range(len(columns)):
        if columns[slot] == column:
            lane = blocks[slot // LANES, :, slot % LANES]
            last_lane = blocks[last // LANES, :, last % LANES]
            for row in range(len(codes)):
                codes[row] = lane[row]
                lane[row] = last_lane[row]
            columns[slot] = columns[last]
            return True
    return False


def class_counts(X: np.ndarray, y: np.ndarray, n_bins: int) -> np.ndarray:
    """Counts indexed by ``[class, bin, column]``."""
    blocks = bin_blocks(X, n_bins)
    n_classes = y.max() + 1
    rows, starts = group_rows(y, n_classes)
    counts = count_tables(n_bins, len(blocks), n_classes)
    for block, label in np.ndindex(len(blocks), n_classes):
        _count(blocks[block], rows[starts[label] : starts[label + 1]], counts[block, label])
    return np.concatenate(counts, axis=2)[:, :n_bins, : X.shape[1]]


@compiled
def _add_up(block: np.ndarray, y: np.ndarray, totals: np.ndarray) -> None:
    for row in range(len(y)):
        for lane in range(LANES):
            totals[block[row, lane], lane, 0] += 1
            totals[block[row, lane], lane, 1] += y[row]


def target_sums(X: np.ndarray, y: np.ndarray, n_bins: int) -> np.ndarray:
    """The number of rows, and then the sum of their y, each indexed by ``[bin, column]``."""
    blocks = bin_blocks(X, n_bins)
    totals = np.zeros((len(blocks), n_bins, LANES, 2))
    for block, total in zip(blocks, totals, strict=True):
        _add_up(block, y, total)
    return np.moveaxis(np.concatenate(totals, axis=1)[:, : X.shape[1]], 2, 0)


class DenseCounts:
    """A table's codes, from which columns are taken out one at a time."""

    def __init__(self, X: np.ndarray, n_bins: int, c_log_c: np.ndarray, n_jobs: int | None) -> None:
        self._blocks = bin_blocks(X, n_bins)
        self._n_bins = n_bins
        self._c_log_c = c_log_c
        self._n_jobs = n_jobs
        self._remaining = np.arange(X.shape[1])  # the column in each lane
        self._unknown = np.full((2, X.shape[1]), np.nan)
        self._newest = np.empty(len(X), np.intp)

    def take_out(self, column: int) -> np.ndarray:
        """Its codes. It leaves the table, so that no pair is counted twice."""
        if _take_out(self._blocks, self._remaining, column, self._newest):
            self._remaining = self._remaining[:-1]
        return self._newest

    def entropies(
        self, keys: np.ndarray, n_outer: int, n_inner: int, margins: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        """For each column, from the two sums that ``_sweep`` describes. NaN for one that is out."""
        rows, starts = group_rows(keys, n_outer * n_inner)
        sums = np.zeros((-(-len(self._remaining) // LANES), 2, LANES))

        def sweep_blocks(start: int, stop: int) -> None:
            scratch = count_tables(self._n_bins, 2)
            blocks = self._blocks[start:stop]
            _sweep(blocks, rows, starts, n_inner, self._c_log_c, margins, scratch, sums[start:stop])

        in_parts(sweep_blocks, len(sums), self._n_jobs)
        entropies = self._unknown.copy()
        _to_entropies(sums, self._remaining, self._c_log_c, entropies)
        return entropies

    def by_column(self) -> np.ndarray:
        """A copy of the codes indexed by ``[column, row]``, for the remaining columns."""
        codes = np.empty((self._unknown.shape[1], len(self._newest)), np.uint8)
        _transpose(self._blocks, self._remaining, codes)
        return codes
