"""A table as selectors and classifiers see it, with everything learnt from some of its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

from fslib.data import Table


@dataclass(frozen=True)
class Encoded:
    """All rows of a table, where a column of categories may have become several."""

    X: np.ndarray
    source: np.ndarray  # the table's column behind each of these

    def take(self, rows: Any, columns: Any) -> np.ndarray:
        """Some of the table's columns, in table order."""
        return self.X.take(np.flatnonzero(np.isin(self.source, columns)), axis=1)[rows]


def _imputed(table: Table, rows: np.ndarray) -> np.ndarray:
    """Fill gaps with the median of these rows, or their commonest category."""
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


def _by_frequency(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Number the categories from the commonest on, so that their names cannot matter."""
    levels, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.lexsort((first, -np.bincount(codes[rows], minlength=len(levels)))).argsort()[codes]


def encode(
    table: Table, rows: np.ndarray, *, bins: int | None = None, max_levels: int | None = None
) -> Encoded:
    """Standardise the numbers on the rows in the mask, or bin them if ``bins`` is given.

    A category becomes an indicator column for each level. With ``max_levels`` it stays one column, for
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
        codes = _by_frequency(X[:, column], rows)[:, None]
        if max_levels:
            parts.append(np.minimum(codes, max_levels - 1))
        else:
            levels = codes[rows].max() + 1
            parts.append(codes == np.arange(1 if levels == 2 else levels))
    widths = [part.shape[1] for part in parts]
    return Encoded(np.hstack(parts, dtype=numbers.dtype), np.repeat(np.arange(len(parts)), widths))


def selector_views(
    table: Table, rows: np.ndarray, max_levels: int, bins: int | None = None
) -> dict[bool, Encoded]:
    """The encoding for a selector, by the value of its ``nominal``."""
    ordered = encode(table, rows, bins=bins)
    return {
        False: ordered,
        True: encode(table, rows, bins=bins, max_levels=max_levels) if table.categories else ordered,
    }
