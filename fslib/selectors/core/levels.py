"""The terms that tell groups of rows apart: a category's levels, and a column's missing values."""

from typing import Any

import numpy as np
from scipy.sparse import block_diag, csc_array, csr_array, diags_array, issparse, vstack

from fslib.data.sparse import with_values
from fslib.selectors.core.ranks import by_frequency

# Rarer levels are pooled.
MOST_LEVELS = 100
LEAST_ROWS = 3


def level_codes(values: np.ndarray) -> np.ndarray:
    """Levels numbered from the commonest on, with the rare ones pooled in the last. NaN is a level."""
    codes = by_frequency(values)
    n_common = np.count_nonzero(np.bincount(codes) >= LEAST_ROWS)
    return np.minimum(codes, np.clip(n_common, 1, MOST_LEVELS)).astype(np.uint8)


def _contrasts(sizes: np.ndarray, n_rows: int) -> np.ndarray:
    """Each level against all rarer ones, which makes the terms uncorrelated: their values at each level."""
    levels = np.arange(len(sizes))
    this = levels[:-1, None] == levels
    rest = levels[:-1, None] <= levels
    contrasts = this - rest * (sizes[:-1] / (rest @ sizes))[:, None]
    return contrasts / np.sqrt(contrasts**2 @ sizes / n_rows)[:, None]


def _missing(X: Any) -> csr_array:
    """Columns by rows: 1 where a value is missing."""
    if issparse(X):
        return with_values(X, np.isnan(X.data).astype(float)).T
    if not np.isnan(X.min()):
        return csr_array(X.shape[::-1])
    return csc_array(np.isnan(X)).T.astype(float)


class Levels:
    """Standardised terms, each a constant plus a value for some groups of rows. Memory follows the rows.

    A category's first contrast is not among them, since that serves as the column's line.
    """

    def __init__(self, X: Any, categories: dict[int, np.ndarray]) -> None:
        n_rows = X.shape[0]
        missing = _missing(X)
        share = np.diff(missing.indptr) / n_rows
        share[list(categories)] = 0
        incomplete = np.flatnonzero((share > 0) & (share < 1))
        spread = np.sqrt(share * (1 - share))[incomplete]

        groups = [missing[incomplete]]
        values = [diags_array(1 / spread)]
        owners = [incomplete]
        for column, codes in categories.items():
            if codes.max() > 1:
                rows = np.flatnonzero(codes)  # the other contrasts are zero on the commonest level
                groups.append(csr_array((np.ones(len(rows)), (codes[rows] - 1, rows)), (codes.max(), n_rows)))
                values.append(csr_array(_contrasts(np.bincount(codes)[1:], n_rows)))
                owners.append(np.full(codes.max() - 1, column))

        #: Each term's column, and whether it marks that column's missing values.
        self.owners = np.concatenate(owners)
        self.marks_missing = np.arange(len(self.owners)) < len(incomplete)
        self._groups = vstack(groups, format="csr")  # groups by rows
        self._values = block_diag(values, format="csr")  # terms by groups
        self._constants = np.zeros(len(self.owners))
        self._constants[self.marks_missing] = -share[incomplete] / spread

    def sums(self, vector: np.ndarray) -> np.ndarray:
        if not len(self.owners):
            return self._constants
        return self._values @ (self._groups @ vector) + self._constants * vector.sum()

    def squares(self, weights: np.ndarray) -> np.ndarray:
        by_group = self._groups @ weights
        cross = 2 * self._constants * (self._values @ by_group)
        return self._values.power(2) @ by_group + cross + self._constants**2 * weights.sum()

    def values(self, number: int) -> np.ndarray:
        return self._values[[number]].toarray()[0] @ self._groups + self._constants[number]
