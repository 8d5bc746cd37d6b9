"""CMIM's running minimum, brought up to date only for columns that could still win.

A minimum can only fall. So only the column with the largest partial minimum needs another term, until that
column has them all (Fleuret, 2004). Picks of low entropy come first, since chance adds least to their terms.
A column is counted against two picks at once where the table of all four variables is small.
"""

from typing import NamedTuple

import numpy as np

from fslib.selectors.core.jit import compiled
from fslib.selectors.core.table import BinnedTable

_MARGIN = 1e-12  # must equal ties.TIE: a column this close to the best ties with it
_ZERO = 1e-13  # information is never negative, so a minimum this small is final


class _Room(NamedTuple):
    codes: np.ndarray  # [column, row]
    classes: np.ndarray  # times the bins
    addresses: tuple[np.ndarray, np.ndarray]
    counts: np.ndarray  # [second pick, first pick, class * bins + code]
    table: np.ndarray
    has_term: np.ndarray  # [column, pick]
    c_log_c: np.ndarray


@compiled
def _add_scaled(start: np.ndarray, codes: np.ndarray, scale: int, total: np.ndarray) -> None:
    for row in range(len(total)):
        total[row] = start[row] + codes[row] * scale


@compiled
def _count_cells(column: int, first: int, second: int, room: _Room) -> None:
    """In short loops, each of which uses vector instructions but the last."""
    cells = room.counts.reshape(room.counts.size)
    addresses, partial = room.addresses
    _add_scaled(room.classes, room.codes[column], 1, addresses)
    _add_scaled(addresses, room.codes[first], room.table.shape[1], partial)
    _add_scaled(partial, room.codes[second], room.table.size * (len(room.counts) > 1), addresses)
    cells[:] = 0
    for row in range(len(addresses)):
        cells[addresses[row]] += np.uint32(1)


@compiled
def _sum_out(counts: np.ndarray, axis: int, table: np.ndarray) -> None:
    """``table = counts.sum(axis)``, for an axis of 0 or 1."""
    table[:] = 0
    for first in range(counts.shape[0]):
        for second in range(counts.shape[1]):
            kept = table[first if axis else second]
            cells = counts[first, second]
            for cell in range(len(cells)):
                kept[cell] += cells[cell]


@compiled
def _class_uncertainty(table: np.ndarray, c_log_c: np.ndarray) -> float:
    """n H(Y | pick, column), from counts indexed by ``[pick, class * bins + code]``."""
    total = 0.0
    n_bins = len(table)
    for counts in table:
        for code in range(n_bins):
            rows = 0
            for cell in range(code, len(counts), n_bins):
                rows += counts[np.uintp(cell)]
                total -= c_log_c[counts[np.uintp(cell)]]
            total += c_log_c[np.uintp(rows)]
    return total


@compiled
def _sift(heap: np.ndarray, least: np.ndarray) -> None:
    """Move the top down, until the largest is there again."""
    at = 0
    column = heap[0]
    while 2 * at + 1 < len(heap):
        left = 2 * at + 1
        right = min(2 * at + 2, len(heap) - 1)
        child = right if least[heap[right]] > least[heap[left]] else left
        if least[heap[child]] <= least[column]:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = column


@compiled
def _next_missing(has_term: np.ndarray, order: np.ndarray, place: int) -> int:
    while place < len(order) and has_term[order[place]]:
        place += 1
    return place


@compiled
def _catch_up(
    picks: np.ndarray,
    order: np.ndarray,
    unexplained: np.ndarray,
    heap: np.ndarray,
    places: np.ndarray,
    least: np.ndarray,
    room: _Room,
) -> None:
    size = len(heap)
    best = -np.inf
    while size and least[heap[0]] >= max(best - _MARGIN, _ZERO):
        column = heap[0]
        has_term = room.has_term[column]
        place = places[column] = _next_missing(has_term, order, places[column])
        if place == len(order):
            best = max(best, least[column])
            size = size - 1
            heap[0] = heap[size]
        else:
            other = _next_missing(has_term, order, place + 1) if len(room.counts) > 1 else len(order)
            pair = order[place], order[other if other < len(order) else place]
            _count_cells(column, picks[pair[0]], picks[pair[1]], room)
            for axis in range(1 + (pair[0] != pair[1])):
                _sum_out(room.counts, axis, room.table)
                left = _class_uncertainty(room.table, room.c_log_c) / len(room.classes)
                least[column] = min(least[column], unexplained[pair[axis]] - left)
                has_term[pair[axis]] = True
        _sift(heap[: max(size, 1)], least)


class LazyMinimum:
    """Carries the minimum on from a table's first pick, up to ``max_picks``."""

    def __init__(self, table: BinnedTable, max_picks: int) -> None:
        self._table = table
        codes = table.counts.by_column()
        single = np.empty((table.n_bins, table.n_classes * table.n_bins), np.uint32)
        paired = 2 * table.n_bins * single.size < len(table.y)
        counts = np.empty((table.n_bins if paired else 1, *single.shape), np.uint32)
        classes = (table.y * table.n_bins).astype(np.uint16 if counts.size < 2**16 else np.uint32)
        has_term = np.zeros((len(codes), max_picks), bool)
        has_term[:, 0] = True
        addresses = classes.copy(), classes.copy()
        self._room = _Room(codes, classes, addresses, counts, single, has_term, table.c_log_c)

    def update(self, least: np.ndarray) -> np.ndarray:
        """Take in the newest pick. The result is exact for the best columns, and a bound for others."""
        table = self._table
        picks = np.array(self._table.picks)
        least[picks] = -np.inf  # they were NaN
        order = np.argsort(table.entropy[picks])
        unexplained = table.class_entropy - table.relevance[picks]
        _catch_up(picks, order, unexplained, np.argsort(-least), np.zeros(len(least), int), least, self._room)
        return least
