"""CMIM's running minimum, brought up to date only for columns that could still win.

A minimum can only fall. So a column whose partial minimum is already under the best complete
one needs no more terms for now (Fleuret, 2004). Such columns are counted one at a time, and against
two picks at once where the table of all four variables is small.
"""

import numpy as np

from fslib.selectors.core.jit import compiled
from fslib.selectors.core.table import BinnedTable

_MARGIN = 1e-12  # a column this close to the best ties with it
_ZERO = 1e-13  # information is never negative, so a minimum this small is final


@compiled
def _count_cells(column: np.ndarray, keys: np.ndarray, addresses: np.ndarray, cells: np.ndarray) -> None:
    cells[:] = 0
    for row in range(len(keys)):  # on its own, this loop uses vector instructions
        addresses[row] = keys[row] + column[row]
    for row in range(len(keys)):
        cells[addresses[row]] += np.uint32(1)


@compiled
def _sum_out(counts: np.ndarray, axis: int, table: np.ndarray) -> None:
    """``table = counts.sum(axis)``, for an axis of 0 or 1."""
    table[:] = 0
    for first in range(counts.shape[0]):
        for second in range(counts.shape[1]):
            kept, cells = table[first if axis else second], counts[first, second]
            for cell in range(len(cells)):
                kept[cell] += cells[cell]


@compiled
def _class_uncertainty(table: np.ndarray, c_log_c: np.ndarray) -> float:
    """n H(Y | pick, column), from counts indexed by ``[pick, class * bins + code]``."""
    total, n_bins = 0.0, len(table)
    for counts in table:
        for code in range(n_bins):
            rows = 0
            for cell in range(code, len(counts), n_bins):
                rows += counts[np.uintp(cell)]
                total -= c_log_c[counts[np.uintp(cell)]]
            total += c_log_c[np.uintp(rows)]
    return total


@compiled
def _catch_up(
    codes: np.ndarray,
    keys: np.ndarray,
    unexplained: np.ndarray,
    c_log_c: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    candidates: np.ndarray,
    least: np.ndarray,
    terms: np.ndarray,
) -> None:
    addresses, counts, table = scratch
    best = -np.inf
    for column in candidates:
        while terms[column] < len(unexplained) and least[column] >= max(best - _MARGIN, _ZERO):
            # The keys of a pick hold the pick before it too, if the counts have room for that.
            first = terms[column]
            last = min(first + (len(counts) > 1), len(unexplained) - 1)
            _count_cells(codes[column], keys[last], addresses, counts.reshape(counts.size))
            for pick in range(first, last + 1):
                _sum_out(counts, last - pick, table)
                term = unexplained[pick] - _class_uncertainty(table, c_log_c) / len(addresses)
                least[column] = min(least[column], term)
            terms[column] = last + 1
        best = max(best, least[column])


class LazyMinimum:
    """Carries the minimum on from a table's first pick, up to ``max_picks``."""

    def __init__(self, table: BinnedTable, max_picks: int) -> None:
        self._table, self._codes = table, table.by_column()
        self._terms = np.ones(len(self._codes), np.intp)
        single = np.empty((table.n_bins, table.n_classes * table.n_bins), np.uint32)
        self._paired = 2 * table.n_bins * single.size < len(table.y)
        counts = np.empty((table.n_bins if self._paired else 1, *single.shape), np.uint32)
        self._keys = np.zeros((max_picks, len(table.y)), np.uint16 if counts.size < 2**16 else np.uint32)
        self._classes = table.y.astype(self._keys.dtype)
        self._scratch = self._keys[0].copy(), counts, single

    def update(self, least: np.ndarray) -> np.ndarray:
        """Take in the newest pick. The result is exact for the best columns, and a bound for others."""
        table, picks = self._table, self._table.picks
        keys = self._keys[len(picks) - 1]
        if self._paired and len(picks) > 2:
            keys += self._codes[picks[-2]]
        for size, values in (table.n_bins, self._codes[picks[-1]]), (table.n_classes, self._classes):
            keys *= size
            keys += values
        keys *= table.n_bins
        least[picks] = -np.inf  # they were NaN
        unexplained = table.class_entropy - table.relevance[picks]
        state = np.argsort(-least), least, self._terms
        _catch_up(self._codes, self._keys, unexplained, table.c_log_c, self._scratch, *state)
        return least
