"""What ``DenseRanks`` does, for a sparse table.

All zeros share one rank, so a polynomial is a constant plus a sparse part. The parts are kept by rows, so
that a sum skips the rows in which its vector is zero.
"""

import numpy as np
from scipy.sparse import csc_array, csr_array

from fslib.data.sparse import for_each_entry
from fslib.selectors.core.dense_ranks import DenseRanks
from fslib.selectors.core.jit import fused
from fslib.selectors.core.lanes import SUMS, add_scattered, aligned_bytes
from fslib.selectors.core.packing import Block, by_blocks
from fslib.selectors.core.polynomials import DEGREE, FACTORS

_POLYNOMIALS = SUMS - DEGREE  # among a column's sums, the products' come first, and these last


@fused
def _add_parts(
    by_rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    rows: np.ndarray,
    vector: np.ndarray,
    factors: np.ndarray,
    sums: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Add these rows' share to each column's sums, and to the totals that its constants multiply."""
    bounds, columns, parts = by_rows
    totals = scratch[0]
    scales = scratch[1]
    for row in rows:
        for at in range(FACTORS):
            scales[at] = vector[row] * factors[row, at]
        scales[_POLYNOMIALS:] = vector[row]
        for at in range(SUMS):
            totals[at] += scales[at]
        add_scattered(sums, columns[bounds[row] :], parts[bounds[row] : bounds[row + 1]], scales)


@fused
def _drain(sums: np.ndarray, totals: np.ndarray, constants: np.ndarray, out: np.ndarray) -> None:
    """Write the sums out by blocks, with the constants' share, and empty them."""
    for column in range(len(sums)):
        of_column = sums[column]
        for at in range(FACTORS):
            out[at, column] = of_column[at] + totals[at] * constants[0, column]
        for which in range(DEGREE):
            at = _POLYNOMIALS + which
            out[FACTORS + which, column] = of_column[at] + totals[at] * constants[which, column]
        for at in range(SUMS):
            of_column[at] = 0


class SparseRanks:
    n_products = FACTORS  # that one pass gives

    def __init__(self, X: csc_array, degree: int) -> None:
        self._shape = X.shape
        self.varies = np.empty((DEGREE, X.shape[1]), bool)

        def polynomials_of(block: Block) -> np.ndarray:
            dense = DenseRanks(block.values, {}, degree, repeats=block.repeats)
            self.varies[:, block.columns] = dense.varies
            return dense.values()

        self._constants, stored = by_blocks(X, polynomials_of, DEGREE, float)
        # Both hold the entries' numbers: by rows where each came from, and by columns where it went.
        self._by_rows = csc_array((np.arange(X.nnz, dtype=np.int32), X.indices, X.indptr), X.shape).tocsr()
        self._by_columns = csc_array((np.empty(X.nnz, np.int32), X.indices, X.indptr), X.shape)
        self._by_columns.data[self._by_rows.data] = np.arange(X.nnz, dtype=np.int32)
        self._parts = np.empty((X.nnz, DEGREE))
        for which, values in enumerate(stored):
            values -= for_each_entry(X, self._constants[which])
            self._parts[:, which] = values[self._by_rows.data]
        self._sums = aligned_bytes(X.shape[1], SUMS * 8).view(float)

    def new_factors(self) -> np.ndarray:
        return np.zeros((self._shape[0], FACTORS))

    def set_factor(self, factors: np.ndarray, place: int, vector: np.ndarray) -> None:
        factors[:, place] = vector

    def polynomial(self, which: int, column: int) -> np.ndarray:
        stored = slice(*self._by_columns.indptr[column : column + 2])
        values = np.full(self._shape[0], self._constants[which, column])
        values[self._by_columns.indices[stored]] += self._parts[self._by_columns.data[stored], which]
        return values

    def write_sums(
        self, vector: np.ndarray, factors: np.ndarray, n_factors: int, columns: np.ndarray, out: np.ndarray
    ) -> None:
        scratch = np.zeros((2, SUMS))
        by_rows = self._by_rows.indptr, self._by_rows.indices, self._parts
        _add_parts(by_rows, np.flatnonzero(vector != 0), vector, factors, self._sums, scratch)
        _drain(self._sums, scratch[0], self._constants, out)

    def products(self, vector: np.ndarray, factors: np.ndarray) -> np.ndarray:
        sums = np.empty((FACTORS + DEGREE, self._shape[1]))
        self.write_sums(vector, factors, FACTORS, np.arange(self._shape[1]), sums)
        return sums

    def polynomial_squares(self, weights: np.ndarray) -> np.ndarray:
        return np.array([self._squares(which, weights[None])[0] for which in range(DEGREE)])

    def line_squares(self, weights: np.ndarray) -> np.ndarray:
        return self._squares(0, weights)

    def _squares(self, which: int, weights: np.ndarray) -> np.ndarray:
        """From (part + constant)² = part² + 2 part constant + constant²."""
        part = self._parts[:, which].copy()
        constants = self._constants[which]
        of_squares, of_parts = (
            weights @ csr_array((values, self._by_rows.indices, self._by_rows.indptr), self._shape)
            for values in (part**2, part)
        )
        return of_squares + 2 * of_parts * constants + np.outer(weights.sum(axis=1), constants**2)
