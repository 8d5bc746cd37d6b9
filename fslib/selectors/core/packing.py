"""A sparse table's columns as small dense blocks, so that code for dense columns serves them too.

What a column's ranks, bins or outliers are does not depend on the order of its rows. So its stored values
move to the top, zeros fill the block under them, and the last row stands for all the zeros that are left out.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from fslib.data.sparse import for_each_entry, with_values

_CELLS = 250_000  # in a block, unless one column has more
_MOST_COLUMNS = 5_000
_PADDING = 1.25  # a block's fullest column has at most so many times the values of its emptiest


class Block(NamedTuple):
    columns: np.ndarray  # the table's
    values: np.ndarray  # rows by those columns
    repeats: int  # how many rows of the table the last row stands for


def _similar_columns(counts: np.ndarray) -> Iterator[np.ndarray]:
    order = np.argsort(counts, kind="stable")
    ascending = counts[order]
    first = 0
    while first < len(order):
        height = int(_PADDING * ascending[first]) + 1
        n_similar = int(np.searchsorted(ascending, height)) - first
        n_taken = min(n_similar, max(_CELLS // height, 1), _MOST_COLUMNS)
        yield order[first : first + n_taken]
        first += n_taken


def by_blocks(
    X: csc_array, work: Callable[[Block], np.ndarray], depth: int, dtype: type
) -> tuple[np.ndarray, np.ndarray]:
    """What ``work`` makes of each column's zeros, and of each stored value.

    It gives ``depth`` results for each cell of a block, indexed by ``[result, row, column]``.
    """
    counts = np.diff(X.indptr)
    of_zeros: np.ndarray = np.empty((depth, X.shape[1]), dtype)
    of_stored: np.ndarray = np.empty((depth, X.nnz), dtype)
    for columns in _similar_columns(counts):
        height = min(counts[columns].max() + 1, X.shape[0])
        places = np.arange(height)[:, None]
        is_stored = places < counts[columns]
        entries = (X.indptr[columns] + places)[is_stored]
        values = np.zeros((height, len(columns)), X.dtype)
        values[is_stored] = X.data[entries]

        results = work(Block(columns, values, X.shape[0] - int(height) + 1))
        of_zeros[:, columns] = results[:, -1]
        of_stored[:, entries] = results[:, is_stored]
    return of_zeros, of_stored


def sparse_codes(X: csc_array, codes_of: Callable[[Block], np.ndarray]) -> csc_array:
    """Each cell's bin. Bins have no order for a method that counts, so the bin of zero is renamed 0."""
    [of_zeros], [codes] = by_blocks(X, lambda block: codes_of(block)[None], 1, np.uint8)
    usual = for_each_entry(X, of_zeros)
    swapped = np.where(codes == 0, usual, codes)
    return with_values(X, np.where(codes == usual, np.uint8(0), swapped))
