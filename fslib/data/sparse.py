"""A SciPy sparse matrix or array: checked, and in the form that the selectors work on."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from fslib.errors import InputError

MOST_VALUES = 200_000_000
MOST_COLUMNS = 2_000_000


def canonical(X: Any) -> csc_array:
    """A copy by columns, of floats, in which each cell is stored once and none is zero."""
    _check_shape(X)
    table = csc_array(X, copy=True)
    table.sum_duplicates()  # in X's own type, as its dense copy would
    table.data = table.data.astype(np.float32 if X.dtype == np.float32 else float, copy=False)
    table.eliminate_zeros()
    # Some of scikit-learn's models take no other positions.
    table.indices = table.indices.astype(np.int32, copy=False)
    table.indptr = table.indptr.astype(np.int32, copy=False)
    _check_finite(table)
    return table


def _check_shape(X: Any) -> None:
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"X must be a table with rows and columns; its shape is {X.shape}.")
    if X.dtype.kind == "c":
        raise InputError("Complex data not supported: X has complex numbers.")
    if X.shape[1] > MOST_COLUMNS:
        raise InputError(
            f"The sparse X has {X.shape[1]:,} columns, and the limit is {MOST_COLUMNS:,}. Drop the rarest "
            "first, as CountVectorizer's min_df does."
        )
    if X.nnz > MOST_VALUES:
        raise InputError(
            f"The sparse X stores {X.nnz:,} values, and the limit is {MOST_VALUES:,}. Select on a sample of "
            "its rows."
        )


def _check_finite(X: csc_array) -> None:
    is_infinite = np.isinf(X.data)
    if is_infinite.any():
        entry = is_infinite.argmax()
        column = np.searchsorted(X.indptr, entry, side="right") - 1
        raise InputError(
            f"Column {column} is infinite in row {X.indices[entry] + 1}. Correct that cell, or make it NaN."
        )


def stored_values(X: Any) -> np.ndarray:
    """Of a dense table too."""
    return X.data if issparse(X) else X


def with_values(X: csc_array, values: np.ndarray) -> csc_array:
    """A table with these in place of X's stored values, and without those that are zero."""
    table = csc_array((values, X.indices.copy(), X.indptr.copy()), X.shape)
    table.eliminate_zeros()
    return table


def for_each_entry(X: csc_array, by_column: np.ndarray) -> np.ndarray:
    return np.repeat(by_column, np.diff(X.indptr))
