"""A table as selectors and models see it, with everything learnt from some of its rows."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

from fslib.data import Table
from fslib.selectors.core.ranks import by_frequency


@dataclass(frozen=True)
class Encoded:
    """All rows of a table, where a column of categories may have become several."""

    X: Any  # dense or sparse
    source: np.ndarray  # the table's column behind each of these
    levels: np.ndarray | None = None  # in a raw table, each column's number of categories; 0 for numbers

    def only(self, columns: Collection[int]) -> "Encoded":
        """Some of the table's columns, in table order."""
        kept = np.flatnonzero(np.isin(self.source, np.fromiter(columns, np.intp), kind="table"))
        X = self.X[:, kept] if issparse(self.X) else self.X.take(kept, axis=1)
        return Encoded(X, self.source[kept], None if self.levels is None else self.levels[kept])

    def take(self, rows: np.ndarray | slice) -> Any:
        if issparse(self.X):
            return self.X[rows]
        if self.levels is None:
            return np.ascontiguousarray(self.X[rows])
        categories = np.flatnonzero(self.levels).tolist()
        kinds = {at: pd.CategoricalDtype(np.arange(float(self.levels[at]))) for at in categories}
        frame = pd.DataFrame(self.X[rows], copy=False)
        return frame.astype(kinds) if kinds else frame


def _imputed(table: Table, rows: np.ndarray) -> np.ndarray:
    """Fill missing values with the median of these rows, or their commonest category."""
    incomplete = np.flatnonzero(np.isnan(table.X).any(axis=0))
    X = table.X.copy() if len(incomplete) else table.X
    for column in incomplete:
        missing = np.isnan(X[:, column])
        seen = X[rows & ~missing, column]
        if not len(seen):
            X[missing, column] = 0
        elif table.columns[column] in table.categories:
            X[missing, column] = np.bincount(seen.astype(int)).argmax()
        else:
            X[missing, column] = np.median(seen)
    return X


def encode(
    table: Table, rows: np.ndarray, *, bins: int | None = None, max_levels: int | None = None
) -> Encoded:
    """Standardise the numbers on the rows in the mask, or bin them if ``bins`` is given.

    A category is one-hot encoded. With ``max_levels`` it stays one column, for
    methods that ignore order, and its rarest levels share the last code.
    """
    X = _imputed(table, rows)
    if bins:
        binner = KBinsDiscretizer(bins, encode="ordinal", strategy="uniform", subsample=None)
        numbers = binner.fit(X[rows].astype(np.float32)).transform(X.astype(np.float32))
    else:
        numbers = StandardScaler().fit(X[rows]).transform(X)
    if not table.categories:
        return Encoded(numbers, np.arange(X.shape[1]))
    parts = []
    for column, name in enumerate(table.columns):
        if name not in table.categories:
            parts.append(numbers[:, [column]])
            continue
        codes = by_frequency(X[:, column], rows)[:, None]
        if max_levels:
            parts.append(np.minimum(codes, max_levels - 1))
        else:
            levels = codes[rows].max() + 1
            parts.append(codes == np.arange(1 if levels == 2 else levels))
    widths = [part.shape[1] for part in parts]
    return Encoded(np.hstack(parts, dtype=numbers.dtype), np.repeat(np.arange(len(parts)), widths))


def as_it_is(table: Table, rows: np.ndarray) -> Encoded:
    """For a model that handles missing values and categories itself."""
    levels = np.zeros(len(table.columns), int)
    levels[table.is_category] = [len(names) for names in table.categories.values()]
    X = table.X.copy() if levels.any() else table.X
    for column in np.flatnonzero(levels):
        present = ~np.isnan(X[:, column])
        if present.any():
            X[present, column] = by_frequency(X[present, column], rows[present])
    return Encoded(X, np.arange(len(levels)), levels)
