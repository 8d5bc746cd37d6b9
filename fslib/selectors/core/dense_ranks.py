"""A table by the ranks of its columns, and the sums that least squares needs of it.

A column has DEGREE orthonormal polynomials of its ranks, in which a missing value has the middle rank. The
first is its *line*. Sums are indexed by ``[which, column]``.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse

from fslib.selectors.core import polynomials
from fslib.selectors.core.jit import in_parts
from fslib.selectors.core.polynomials import (
    DEGREE,
    FACTORS,
    IN_ONE_LOOP,
    newton_basis,
    tiled,
    tiles_for,
    write_tiles,
)
from fslib.selectors.core.ranks import as_rows, centred_ranks

_CELLS = 60_000  # ranked at a time, so that they stay in the cache
_LEAST_COLUMNS = 8  # ranked at a time, or each cell of a row-major table would cost a read from memory
_TRIANGLE = np.array(
    [[max(a, b) * (max(a, b) + 1) // 2 + min(a, b) for a in range(DEGREE + 1)] for b in range(DEGREE + 1)]
)


class DenseRanks:
    """Four bytes a cell. ``instead`` replaces some of X's columns. The last row counts ``repeats`` times."""

    n_products = IN_ONE_LOOP  # that one pass of ``products`` gives

    def __init__(
        self, X: Any, instead: dict[int, np.ndarray], degree: int, n_jobs: int | None = None, repeats: int = 1
    ) -> None:
        self._n_rows, width = X.shape
        self._n_jobs = n_jobs
        self._all = np.arange(width)
        self._ranks = tiles_for(width, self._n_rows, np.float32)
        self._nodes = np.empty((width, DEGREE))
        step = max(_CELLS // self._n_rows, _LEAST_COLUMNS)

        def rank(start: int, stop: int) -> None:
            for first in range(start, stop, step):
                part = slice(first, min(first + step, stop))
                values = as_rows(X[:, part].toarray() if issparse(X) else X[:, part])
                for column in instead.keys() & range(part.start, part.stop):
                    values[column - first] = instead[column]
                ranks = centred_ranks(values, repeats, np.float32)
                self._nodes[part] = polynomials.nodes_of(ranks)
                write_tiles(ranks, self._ranks, first)

        in_parts(rank, width, n_jobs)
        counts = np.ones(self._n_rows)
        counts[-1] = repeats
        self._mixing = polynomials.mixing_of(self._moments(counts / counts.sum()), degree)
        self._scales = self._mixing[:, 0, 1].copy()  # from ranks to the line
        #: Which polynomials are not zero.
        self.varies = self._mixing.any(axis=2).T

    def new_factors(self) -> np.ndarray:
        """Room for FACTORS vectors, as ``write_sums`` takes them."""
        return tiles_for(FACTORS, self._n_rows)

    def set_factor(self, factors: np.ndarray, place: int, vector: np.ndarray) -> None:
        write_tiles(vector[None], factors, place)

    def values(self) -> np.ndarray:
        """Every polynomial, indexed by ``[degree, row, column]``."""
        ranks = self._ranks.swapaxes(1, 2).reshape(-1, len(self._all))[: self._n_rows]
        basis = np.array(newton_basis(ranks.astype(float), self._nodes.T))
        return np.einsum("ckb,brc->krc", self._mixing[:, :, 1:], basis) + self._mixing[:, :, 0].T[:, None]

    def polynomial(self, which: int, column: int) -> np.ndarray:
        """One column's values, where the line is number 0."""
        values = np.empty(self._ranks[:, column].shape)
        polynomials.write_polynomial(
            self._ranks, column, self._nodes[column], self._mixing[column, which], values
        )
        return values.ravel()[: self._n_rows]

    def write_sums(
        self, vector: np.ndarray, factors: np.ndarray, n_factors: int, columns: np.ndarray, out: np.ndarray
    ) -> None:
        """The vector's dot with the line times each factor, and then with each polynomial.

        Only these columns' need be right, and only for the first ``n_factors`` factors.
        """
        sums = np.zeros((len(self._all), FACTORS + DEGREE))
        self._run(polynomials.add_sums, columns, self._nodes, tiled(vector[None]), factors, n_factors, sums)
        polynomials.mix(sums, vector.sum(), self._mixing, out)

    def products(self, vector: np.ndarray, factors: np.ndarray) -> np.ndarray:
        """Only the vector's dots with the line times the first factors, in half the time."""
        sums = np.zeros((len(self._all), IN_ONE_LOOP))
        self._run(polynomials.add_products, self._all, tiled(vector[None]), factors, sums)
        return np.multiply(sums.T, self._scales, order="C")

    def polynomial_squares(self, weights: np.ndarray) -> np.ndarray:
        """Each polynomial's weighted sum of squares."""
        return np.einsum("ckb,ckb->kc", self._mixing @ self._moments(weights), self._mixing)

    def line_squares(self, weights: np.ndarray) -> np.ndarray:
        """The line's sums of squares under two sets of weights."""
        sums = np.zeros((2, len(self._all)))
        self._run(polynomials.add_squares, self._all, tiled(weights), sums)
        return sums * self._scales**2

    def _moments(self, weights: np.ndarray) -> np.ndarray:
        triangles = np.zeros((len(self._all), _TRIANGLE.max() + 1))
        self._run(polynomials.add_moments, self._all, self._nodes, tiled(weights[None]), triangles)
        return triangles.take(_TRIANGLE, axis=1)

    def _run(self, kernel: Callable[..., None], columns: np.ndarray, *operands: Any) -> None:
        """Each column is one thread's, so the sums do not depend on the number of threads."""
        in_parts(
            lambda start, stop: kernel(self._ranks, columns[start:stop], *operands),
            len(columns),
            self._n_jobs,
        )
