"""Columns without their units or names: quantile bins, normal scores, and categories by frequency."""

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
def _lower_edges(ordered: np.ndarray, n_bins: int, edges: np.ndarray) -> int:
    """Where each bin but the first begins. Equal values go to the bin that holds the middle of their run."""
    present = int(np.searchsorted(ordered, np.inf))
    distinct = 0
    for at in range(present):
        distinct += at == 0 or ordered[at] != ordered[at - 1]
    count = 0
    start = 0
    previous = 0
    for stop in range(1, present + 1):
        if stop == present or ordered[stop] != ordered[start]:
            middle = (start + stop) * n_bins // (2 * present)
            if start and (middle != previous or distinct <= n_bins):
                edges[count] = ordered[start]
                count += 1
            start = stop
            previous = middle
    edges[count] = np.inf
    return count + 1


@compiled
def _write_bins(
    values: np.ndarray, ordered: np.ndarray, n_bins: int, edges: np.ndarray, codes: np.ndarray
) -> None:
    for column in range(len(values)):
        for edge in edges[: _lower_edges(ordered[column], n_bins, edges)]:
            for row in range(values.shape[1]):
                codes[column, row] += np.uint8(values[column, row] >= edge)


def quantile_bins(X: np.ndarray, n_bins: int) -> np.ndarray:
    """Codes 0, 1, 2, ... for up to ``n_bins`` equal-frequency bins, and one more for missing values.

    A column with no more values than bins keeps them all apart.
    """
    codes = np.zeros(X.shape[::-1], np.uint8)
    for columns, values in _by_column(X):
        _write_bins(values, np.sort(values), n_bins, np.empty(n_bins), codes[columns])
    return codes.T


@compiled
def _to_shares(values: np.ndarray, orders: np.ndarray) -> None:
    """Replace each value by the share of values under it, counting its equals as half."""
    for column in range(len(values)):
        cells = values[column]
        order = orders[column]
        present = 0
        start = 0
        for cell in cells:
            present += cell < np.inf
        for stop in range(1, present + 1):
            if stop == present or cells[order[stop]] != cells[order[start]]:
                for row in order[start:stop]:
                    cells[row] = (start + stop) / (2 * present)
                start = stop


def rank_shares(X: np.ndarray) -> np.ndarray:
    """Each value's rank in its column, from 0 to 1. A missing value becomes infinite."""
    shares = np.empty(X.shape)
    for columns, values in _by_column(X):
        _to_shares(values, np.argsort(values))
        shares[:, columns] = values.T
    return shares


def normal_scores(X: np.ndarray) -> np.ndarray:
    """Each value as the normal quantile of its rank in its column. Missing values stay NaN."""
    shares = rank_shares(X)
    return ndtri(shares, out=shares)
