"""The terms by which a column may explain the target, as a matrix of terms by rows that is never written out.

A *block* is the terms that are judged together. Each column has these blocks, in this order:

    its product with each partner | its main block | polynomials of degree 2 to 4 | its missing values

The main block is the column's standardised ranks, or all of a category's contrasts. Any other block is one
term, which is zero where the column has none, as it is for a partner that is still to come.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from fslib.selectors.core.dense_ranks import DenseRanks
from fslib.selectors.core.levels import Levels, level_codes
from fslib.selectors.core.polynomials import DEGREE, FACTORS
from fslib.selectors.core.sparse_ranks import SparseRanks

PARTNERS = FACTORS  # the compiled loops are written out for so many
# The numbers of two blocks.
MAIN = PARTNERS
MISSING = MAIN + DEGREE
_SPARSE_UP_TO = 0.1  # the share of cells that are not zero, where both forms take about as much memory


class Terms:
    """Terms are numbered block by block, and those of ``Levels`` come last.

    X is dense or sparse, with NaN for a missing value, and any numbers for a column's categories.
    """

    def __init__(
        self, X: Any, is_category: np.ndarray, degree: int = DEGREE, n_jobs: int | None = None
    ) -> None:
        self.n_rows, self.n_columns = X.shape
        categories = {column: level_codes(X[:, column]) for column in np.flatnonzero(is_category).tolist()}
        # A category's first contrast sets its commonest level against the rest. Two values need no ranking.
        commonest = {column: codes == 0 for column, codes in categories.items()}
        # The share of zeros decides the form. So a sparse table and its dense copy even round alike.
        n_stored = X.nnz if issparse(X) else np.count_nonzero(X)
        self.is_sparse = n_stored <= _SPARSE_UP_TO * self.n_rows * self.n_columns and not categories
        self._ranks = (
            SparseRanks(csc_array(X), degree) if self.is_sparse else DenseRanks(X, commonest, degree, n_jobs)
        )
        self._levels = Levels(X, categories)
        self._level_blocks = np.where(self._levels.marks_missing, MISSING, MAIN)
        self._first_level = MISSING * self.n_columns
        self.count = self._first_level + len(self._level_blocks)

        self._partners: list[int] = []
        self._factors = self._ranks.new_factors()  # the partners' lines
        #: Blocks by columns: how many terms each has, products aside.
        self.sizes = self.by_block(self._numbered(self._ranks.varies, 1)).astype(np.uint8)

    def by_block(self, by_term: np.ndarray) -> np.ndarray:
        """Blocks by columns: the sum over each block's terms."""
        sums = np.empty((MISSING + 1, self.n_columns))
        sums[:MISSING] = by_term[: self._first_level].reshape(MISSING, -1)
        sums[MISSING] = 0
        np.add.at(sums, (self._level_blocks, self._levels.owners), by_term[self._first_level :])
        return sums

    def in_blocks(self, column: int, is_wanted: np.ndarray) -> np.ndarray:
        """The numbers of the terms in some of a column's blocks."""
        from_ranks = np.flatnonzero(is_wanted[:MISSING]) * self.n_columns + column
        of_levels = np.flatnonzero((self._levels.owners == column) & is_wanted[self._level_blocks])
        return np.concatenate([from_ranks, self._first_level + of_levels])

    def values(self, number: int) -> np.ndarray:
        """One term's, in each row."""
        if number >= self._first_level:
            return self._levels.values(number - self._first_level)
        block, column = divmod(number, self.n_columns)
        if block >= MAIN:
            return self._ranks.polynomial(block - MAIN, column)
        return self._line(column) * self._line(self._partners[block])

    def dot(self, vector: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The vector's dot with every term. Only those of these columns need be right."""
        dots = np.empty(self.count)
        by_blocks = dots[: self._first_level].reshape(MISSING, -1)
        self._ranks.write_sums(vector, self._factors, len(self._partners), columns, by_blocks)
        dots[self._first_level :] = self._levels.sums(vector)
        return dots

    def squares(self, weights: np.ndarray) -> np.ndarray:
        """Every term's weighted sum of squares, products aside."""
        if np.ptp(weights) == 0:  # each has a mean square of 1
            return self._numbered(self._ranks.varies, 1) * weights.sum()
        return self._numbered(self._ranks.polynomial_squares(weights), self._levels.squares(weights))

    def add_partner(self, column: int) -> slice:
        """Give every column its product with this one, and return the numbers of those terms."""
        block = len(self._partners)
        self._partners.append(column)
        self._ranks.set_factor(self._factors, block, self._line(column))
        return slice(block * self.n_columns, (block + 1) * self.n_columns)

    def newest_squares(self, weights: np.ndarray) -> np.ndarray:
        """The sums of squares of the newest partner's products, under two sets of weights."""
        return self._ranks.line_squares(weights * self._line(self._partners[-1]) ** 2)

    def newest_dots(self, weights: np.ndarray, vectors: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Each vector's weighted dot with the newest partner's products. One pass serves several vectors."""
        weighted = weights * self._line(self._partners[-1])
        remaining = iter(vectors)
        factors = self._ranks.new_factors()
        for first in remaining:
            for place, vector in enumerate(chain([first], islice(remaining, self._ranks.n_products - 1))):
                self._ranks.set_factor(factors, place, vector)
            yield from self._ranks.products(weighted, factors)[: place + 1]

    def _line(self, column: int) -> np.ndarray:
        return self._ranks.polynomial(0, column)

    def _numbered(self, of_polynomials: Any, of_levels: Any) -> np.ndarray:
        """A value for each term, with 0 for the products."""
        by_term = np.zeros(self.count)
        by_term[MAIN * self.n_columns : self._first_level] = of_polynomials.ravel()
        by_term[self._first_level :] = of_levels
        return by_term
