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


def as_rows(X: np.ndarray) -> np.ndarray:
    """The columns as rows, with infinity for a missing value."""
    values = np.array(X.T, float, order="C")
    return np.fmin(values, np.inf, out=values)


def _by_column(X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """``as_rows``, for a few columns at a time."""
    step = max(_CELLS // len(X), 1)
    for first in range(0, X.shape[1], step):
        columns = slice(first, first + step)
        yield columns, as_rows(X[:, columns])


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
def _write_ranks(
    values: np.ndarray, keys: np.ndarray, place_bits: int, repeats: int, ranks: np.ndarray
) -> bool:
    """For each finite value, the number of values under it less the number over it. False if out of order.

    A key has a value's place in its ``place_bits``. Keys whose other bits differ belong to different values.
    """
    shown = 0
    for value in values:
        shown += value < np.inf
    start = 0
    below = 0
    for stop in range(1, shown + 1):
        first = keys[start] & place_bits
        if stop < shown and (keys[stop] ^ keys[start]) & ~place_bits == 0:
            if values[keys[stop] & place_bits] < values[first]:
                return False
            if values[keys[stop] & place_bits] == values[first]:
                continue
        length = stop - start + (repeats - 1 if repeats > 1 and values[first] == values[-1] else 0)
        above = shown + repeats - 1 - below - length
        for at in range(start, stop):
            ranks[keys[at] & place_bits] = below - above
        start = stop
        below += length
    # Beside the largest float, a missing value may have been sorted too early.
    return shown == 0 or values[keys[shown - 1] & place_bits] < np.inf


@compiled
def _write_all_ranks(
    columns: np.ndarray,
    keys: np.ndarray,
    place_bits: int,
    repeats: int,
    ranks: np.ndarray,
    is_done: np.ndarray,
) -> None:
    for at in range(len(columns)):
        is_done[at] = _write_ranks(columns[at], keys[at], place_bits, repeats, ranks[at])


def centred_ranks(columns: np.ndarray, repeats: int = 1, dtype: type = float) -> np.ndarray:
    """For columns given as rows: whole numbers in their order, with mean 0. Infinity, for missing, gets 0."""
    # A sort takes a third of the time of an argsort, so each value carries its place in its last bits.
    places = np.arange(columns.shape[1])
    place_bits = 2 ** int(places[-1]).bit_length() - 1
    marked = np.minimum(columns, np.finfo(float).max) + 0.0  # infinity has no bits to spare; one zero
    keys = marked.view(np.int64)
    keys &= ~place_bits
    keys |= places
    marked.sort()

    ranks: np.ndarray = np.zeros(columns.shape, dtype)
    is_done = np.empty(len(columns), bool)
    _write_all_ranks(columns, keys, place_bits, repeats, ranks, is_done)
    for at in np.flatnonzero(~is_done):  # some values differ only in those last bits
        ranks[at] = 0
        _write_ranks(columns[at], np.argsort(columns[at]), place_bits, repeats, ranks[at])
    return ranks


def rank_shares(X: np.ndarray, repeats: int = 1) -> np.ndarray:
    """The share of its column under each value, counting its equals as half. NaN becomes infinite."""
    shares = np.empty(X.shape)
    for columns, values in _by_column(X):
        is_present = values < np.inf
        n_present = np.maximum(is_present.sum(axis=1, keepdims=True) + repeats - 1, 1)
        found = (centred_ranks(values, repeats) + n_present) / (2 * n_present)
        shares[:, columns] = np.where(is_present, found, np.inf).T
    return shares


def normal_scores(X: np.ndarray, repeats: int = 1) -> np.ndarray:
    """Each value as the normal quantile of its rank in its column. Missing values stay NaN."""
    shares = rank_shares(X, repeats)
    return ndtri(shares, out=shares)
