"""Columns without their units or names: quantile bins, normal scores, and categories by frequency.

Where there is an argument ``repeats``, the last row counts so many times. ``packing.py`` says why.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from fslib.selectors.core.jit import compiled

_CELLS = 2_000_000  # sorted at a time


def bins_for(n_rows: int, most: int) -> int:
    """About 0.75 times the cube root of the rows. Three are the fewest that show a rise and a fall."""
    return min(max(round(0.75 * n_rows ** (1 / 3)), 3), most)


def by_frequency(values: np.ndarray, training: np.ndarray | None = None) -> np.ndarray:
    """Number the categories from the commonest on, so that their names cannot matter.

    Given a mask of training rows, only those decide the order. Other rows' new categories come last.
    """
    levels, codes = np.unique(values, return_inverse=True)
    deciding = codes if training is None else codes[training]
    seen, first, counts = np.unique(deciding, return_index=True, return_counts=True)
    commonest_first = seen[np.lexsort((first, -counts))]
    order = np.r_[commonest_first, np.setdiff1d(np.arange(len(levels)), seen, assume_unique=True)]
    return order.argsort()[codes]


def _by_column(X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """A few columns at a time, as rows, with infinity for a missing value."""
    step = max(_CELLS // len(X), 1)
    for first in range(0, X.shape[1], step):
        values = np.array(X[:, first : first + step].T, float, order="C")
        values[np.isnan(values)] = np.inf
        yield slice(first, first + step), values


@compiled
def _lower_edges(ordered: np.ndarray, repeated: float, extra: int, n_bins: int, edges: np.ndarray) -> int:
    """Where each bin but the first begins. Equal values go to the bin that holds the middle of their run.

    The value ``repeated`` has ``extra`` more rows than are shown.
    """
    shown = int(np.searchsorted(ordered, np.inf))
    distinct = 0
    for at in range(shown):
        distinct += at == 0 or ordered[at] != ordered[at - 1]
    count = 0
    start = 0
    below = 0
    previous = 0
    for stop in range(1, shown + 1):
        if stop == shown or ordered[stop] != ordered[start]:
            length = stop - start + (extra if ordered[start] == repeated else 0)
            middle = (2 * below + length) * n_bins // (2 * (shown + extra))
            if start and (middle != previous or distinct <= n_bins):
                edges[count] = ordered[start]
                count += 1
            start = stop
            below += length
            previous = middle
    edges[count] = np.inf
    return count + 1


@compiled
def _write_bins(
    values: np.ndarray, ordered: np.ndarray, repeats: int, n_bins: int, edges: np.ndarray, codes: np.ndarray
) -> None:
    for column in range(len(values)):
        n_edges = _lower_edges(ordered[column], values[column, -1], repeats - 1, n_bins, edges)
        for edge in edges[:n_edges]:
            for row in range(values.shape[1]):
                codes[column, row] += np.uint8(values[column, row] >= edge)


def quantile_bins(X: np.ndarray, n_bins: int, repeats: int = 1) -> np.ndarray:
    """Codes 0, 1, 2, ... for up to ``n_bins`` equal-frequency bins, and one more for missing values.

    A column with no more values than bins keeps them all apart.
    """
    codes = np.zeros(X.shape[::-1], np.uint8)
    for columns, values in _by_column(X):
        _write_bins(values, np.sort(values), repeats, n_bins, np.empty(n_bins), codes[columns])
    return codes.T


@compiled
def _mark_unsorted(columns: np.ndarray, orders: np.ndarray, is_unsorted: np.ndarray) -> None:
    for column, values in enumerate(columns):
        order = orders[column]
        descents = 0
        for at in range(1, len(order)):
            descents += values[order[at]] < values[order[at - 1]]
        is_unsorted[column] = descents > 0


def _sorting(columns: np.ndarray) -> np.ndarray:
    """``np.argsort`` of each row, in a third of the time: a sort carries the places in the last bits."""
    places = np.arange(columns.shape[1])
    last_bits = 2 ** int(places[-1]).bit_length() - 1
    keys = np.minimum(columns, np.finfo(float).max)  # infinity has no bits to spare
    bits = keys.view(np.int64)
    bits &= ~last_bits
    bits |= places
    keys.sort()
    bits &= last_bits
    # Values that differ only in those last bits need the slow way.
    is_unsorted = np.empty(len(columns), bool)
    _mark_unsorted(columns, bits, is_unsorted)
    bits[is_unsorted] = np.argsort(columns[is_unsorted])
    return bits


@compiled
def _to_ranks(values: np.ndarray, orders: np.ndarray, repeats: int) -> None:
    """Replace each finite value by the number of values under it, less the number over it."""
    for column in range(len(values)):
        cells = values[column]
        order = orders[column]
        repeated = cells[-1]
        shown = 0
        for cell in cells:
            shown += cell < np.inf
        start = 0
        below = 0
        for stop in range(1, shown + 1):
            value = cells[order[start]]
            if stop == shown or cells[order[stop]] != value:
                length = stop - start + (repeats - 1 if value == repeated else 0)
                above = shown + repeats - 1 - below - length
                for row in order[start:stop]:
                    cells[row] = below - above
                start = stop
                below += length


def centred_ranks(columns: np.ndarray, repeats: int = 1) -> np.ndarray:
    """In place, for columns given as rows: whole numbers in their order, with mean 0. NaN becomes 0."""
    is_missing = np.isnan(columns)
    columns[is_missing] = np.inf
    _to_ranks(columns, _sorting(columns), repeats)
    columns[is_missing] = 0
    return columns


def rank_shares(X: np.ndarray, repeats: int = 1) -> np.ndarray:
    """The share of its column under each value, counting its equals as half. NaN becomes infinite."""
    shares = np.empty(X.shape)
    for columns, values in _by_column(X):
        n_present = np.maximum(np.isfinite(values).sum(axis=1, keepdims=True) + repeats - 1, 1)
        _to_ranks(values, _sorting(values), repeats)
        shares[:, columns] = ((values + n_present) / (2 * n_present)).T
    return shares


def normal_scores(X: np.ndarray, repeats: int = 1) -> np.ndarray:
    """Each value as the normal quantile of its rank in its column. Missing values stay NaN."""
    shares = rank_shares(X, repeats)
    return ndtri(shares, out=shares)
