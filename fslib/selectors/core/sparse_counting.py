"""The counting core for a sparse table, whose stored codes are those outside bin 0.

A column's contingency table starts with every row in bin 0, which is the same for all columns. Then its
stored rows move to their own bins, and only the cells that they touch change the sum of c log c.
"""

import numpy as np
from scipy.sparse import csc_array

from fslib.selectors.core.jit import compiled, in_parts

Terms = tuple[np.ndarray, np.ndarray]  # a term for each count, and the offset at which each group looks it up


@compiled
def _tally(
    rows: np.ndarray, codes: np.ndarray, starts: np.ndarray, counts: np.ndarray, touched: np.ndarray
) -> int:
    """Count one column's rows by cell, where ``starts`` has each row's cell for bin 0. List those cells."""
    n_touched = 0
    for at in range(len(rows)):
        cell = starts[np.uint32(rows[at])] + np.uint32(codes[at])
        touched[n_touched] = cell
        n_touched += counts[cell] == 0
        counts[cell] += np.uint32(1)
    return n_touched


@compiled
def _change(cells: np.ndarray, counts: np.ndarray, n_merged: int, table: np.ndarray, terms: Terms) -> float:
    """How far the sum of the terms moves when these cells' rows leave bin 0. ``table`` is left as it was."""
    by_count, offsets = terms
    n_bins = table.shape[1]
    change = 0.0
    for cell in cells:
        group = cell // (n_bins * n_merged)
        term = by_count[offsets[group] :]
        bins = table[group]
        code = cell % n_bins
        before = term[bins[0]] + term[bins[code]]
        bins[0] -= counts[cell]
        bins[code] += counts[cell]
        change += term[bins[0]] + term[bins[code]] - before
    for cell in cells:
        bins = table[cell // (n_bins * n_merged)]
        bins[0] += counts[cell]
        bins[cell % n_bins] = 0
    return change


@compiled
def _sweep(
    table: tuple[np.ndarray, np.ndarray, np.ndarray],
    starts: np.ndarray,
    terms: tuple[Terms, Terms],
    tables: tuple[np.ndarray, np.ndarray],
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    bounds, rows, codes = table
    counts = scratch[0]
    touched = scratch[1]
    n_inner = len(tables[0]) // len(tables[1])
    for column in range(len(sums)):
        stored = slice(bounds[column], bounds[column + 1])
        cells = touched[: _tally(rows[stored], codes[stored], starts, counts, touched)]
        sums[column, 0] += _change(cells, counts, 1, tables[0], terms[0])
        if n_inner > 1:
            sums[column, 1] += _change(cells, counts, n_inner, tables[1], terms[1])
        for cell in cells:
            counts[cell] = 0


class SparseCounts:
    """As ``DenseCounts``."""

    def __init__(self, codes: csc_array, n_bins: int, c_log_c: np.ndarray, n_jobs: int | None) -> None:
        self._codes = codes
        self._n_bins = n_bins
        self._c_log_c = c_log_c
        self._n_jobs = n_jobs
        self._is_out = np.zeros(codes.shape[1], bool)

    def take_out(self, column: int) -> np.ndarray:
        self._is_out[column] = True
        return self._codes[:, [column]].toarray()[:, 0].astype(np.intp)

    def entropies(self, keys: np.ndarray, n_outer: int, n_inner: int, margins: Terms) -> np.ndarray:
        codes = self._codes
        sizes = np.bincount(keys, minlength=n_outer * n_inner)
        outer_sizes = sizes.reshape(n_outer, n_inner).sum(axis=1)
        terms = (self._c_log_c, np.zeros_like(sizes)), margins
        starts = (keys * self._n_bins).astype(np.uint32)
        sums = np.empty((codes.shape[1], 2))
        sums[:, 0] = self._c_log_c[sizes].sum()
        sums[:, 1] = margins[0][margins[1][:n_outer] + outer_sizes].sum()

        def sweep_columns(start: int, stop: int) -> None:
            part = codes.indptr[start : stop + 1], codes.indices, codes.data
            tables = self._all_in_bin_0(sizes), self._all_in_bin_0(outer_sizes)
            scratch = np.zeros((2, tables[0].size), np.uint32)
            _sweep(part, starts, terms, tables, scratch, sums[start:stop])

        in_parts(sweep_columns, len(sums), self._n_jobs)
        sums[self._is_out] = np.nan
        return (self._c_log_c[-1] - sums.T) / len(keys)

    def _all_in_bin_0(self, sizes: np.ndarray) -> np.ndarray:
        table = np.zeros((len(sizes), self._n_bins), np.uint32)
        table[:, 0] = sizes
        return table
