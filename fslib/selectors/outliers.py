"""Columns whose range a few values stretch so far that equal-width bins, or scaling, would flatten the rest.

Quartiles here are those of a column's different values. So a code such as -999 counts once, however many rows
have it, and a column that is mostly zeros is judged by the values that it takes.

Where there is an argument ``repeats``, the last row counts so many times. ``core/packing.py`` says why.
"""

from typing import Any

import numpy as np

from fslib.selectors.core.binning import column_ranges
from fslib.selectors.core.jit import compiled
from fslib.selectors.core.ranks import normal_scores
from fslib.selectors.target import MOST_LONE

FENCE = 10.0  # interquartile ranges beyond a quartile: 14 standard deviations of a normal column
MOST_SKEW = 3.0  # a long tail moves its fence further out, up to so many times
_FEW_VALUES = 10  # the quartiles of fewer say little, so those of the rows stand in
_SAMPLE = 48  # rows, which clear most columns
_SAFE = 1e150  # squares of larger values overflow, and those of its inverse vanish


@compiled
def _at_place(ordered: np.ndarray, place: int, repeated: float, extra: int) -> float:
    """``ordered[place]``, if the value ``repeated`` had ``extra`` more rows."""
    if place < len(ordered) and ordered[place] <= repeated:
        return ordered[place]
    return max(ordered[max(place - extra, 0)], repeated)


@compiled
def _write_fences(
    ordered: np.ndarray, last_row: np.ndarray, repeats: int, width: float, fences: np.ndarray
) -> None:
    """For each row of sorted values, which it overwrites: the lower and the upper fence."""
    n_rows = ordered.shape[1] + repeats - 1
    for column in range(len(ordered)):
        values = ordered[column]
        lower = _at_place(values, n_rows // 4, last_row[column], repeats - 1)
        upper = _at_place(values, n_rows - 1 - n_rows // 4, last_row[column], repeats - 1)
        count = 1
        least_step = np.inf
        for value in values:
            if value != values[count - 1]:
                least_step = min(least_step, value - values[count - 1])
                values[count] = value
                count += 1
        if count < _FEW_VALUES:
            reach = width * max(upper - lower, 2 * least_step) if count > 1 else 0.0
            fences[0, column] = lower - reach
            fences[1, column] = upper + reach
            continue
        lower = values[count // 4]
        upper = values[count - 1 - count // 4]
        below = values[count // 2] - values[count // 10]
        above = values[count - 1 - count // 10] - values[count // 2]
        fences[0, column] = lower - width * (upper - lower) * min(max(below / above, 1.0), MOST_SKEW)
        fences[1, column] = upper + width * (upper - lower) * min(max(above / below, 1.0), MOST_SKEW)


def _fences(X: np.ndarray, width: float, repeats: int = 1) -> np.ndarray:
    ordered = np.array(X.T, float, order="C")
    ordered.sort()
    fences = np.empty((2, len(ordered)))
    width *= 1 + 1e-9  # a count can be exactly on a fence, and must stay inside it in any unit
    _write_fences(ordered, X[-1].astype(float), repeats, width, fences)
    return fences


def _is_unsafe(size: np.ndarray) -> np.ndarray:
    return (size > _SAFE) | ((size < 1 / _SAFE) & (size > 0))


def sample_of(X: Any) -> Any:
    return X[:: -(-X.shape[0] // _SAMPLE)]


def flattened_columns(X: np.ndarray, repeats: int = 1, sample: np.ndarray | None = None) -> np.ndarray:
    """The positions of those with a value beyond a fence, or of a size that floating point cannot square."""
    low, high = column_ranges(X)
    is_flattened = _is_unsafe(np.maximum(-low, high))
    # The sample's fences are rough, so they are drawn closer.
    lower, upper = _fences(sample_of(X) if sample is None else sample, FENCE / 2)
    suspects = np.flatnonzero((low < lower) | (high > upper))
    if len(suspects):
        lower, upper = _fences(X[:, suspects], FENCE, repeats)
        is_flattened[suspects] |= (low[suspects] < lower) | (high[suspects] > upper)
    return np.flatnonzero(is_flattened)


def _clipped(X: np.ndarray, repeats: int) -> np.ndarray:
    """Each value beyond a fence becomes the nearest one within."""
    lower, upper = _fences(X, FENCE, repeats)
    is_inside = (lower <= X) & (upper >= X)
    least = X.min(axis=0, where=is_inside, initial=np.inf)
    greatest = X.max(axis=0, where=is_inside, initial=-np.inf)
    return np.clip(X, least, greatest)


def with_lone_outliers_clipped(X: np.ndarray, repeats: int = 1) -> np.ndarray:
    """Only in the columns that have a few. More may be a cluster. Missing values stay."""
    clipped = _clipped(filled(X, X), repeats)
    is_outlier = (clipped != X) & ~np.isnan(X)
    n_outliers = is_outlier.sum(axis=0) + (repeats - 1) * is_outlier[-1]
    varies_without_them = np.ptp(clipped, axis=0) > 0  # a rare word's few counts are all that it has
    return np.where(is_outlier & (n_outliers <= MOST_LONE) & varies_without_them, clipped, X)


def without_outliers(X: np.ndarray, columns: np.ndarray, repeats: int = 1) -> np.ndarray:
    """A copy in which each outlier of these columns has the nearest value within the fences.

    A tail that stays long after that is no matter of a few cells, so its column becomes normal scores. A
    column of few values keeps them all apart, at equal steps.
    """
    if not len(columns):
        return X
    values = X[:, columns].astype(float)
    clipped = _clipped(values, repeats)
    is_inside = clipped == values
    lower, upper = _fences(clipped, FENCE / MOST_SKEW, repeats)
    has_long_tail = ((clipped < lower) | (clipped > upper)).any(axis=0) & ~is_inside.all(axis=0)
    clipped[:, has_long_tail] = normal_scores(values[:, has_long_tail], repeats)
    for at in np.flatnonzero(~is_inside.all(axis=0)):
        distinct, places = np.unique(values[:, at], return_inverse=True)
        if len(distinct) < _FEW_VALUES:
            clipped[:, at] = places
    size = np.abs(clipped).max(axis=0)
    clipped /= np.where(_is_unsafe(size), size, 1)
    X = X.copy()
    X[:, columns] = clipped
    return X


def repaired(X: np.ndarray, repeats: int = 1, sample: np.ndarray | None = None) -> np.ndarray:
    """X itself, unless a column is flattened. Reordered rows come with their table's ``sample_of``."""
    return without_outliers(X, flattened_columns(X, repeats, sample), repeats)


def filled(rows: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Rows of X with a column's least value for its missing ones, which moves neither range nor fences."""
    return np.where(np.isnan(rows), np.nan_to_num(np.fmin.reduce(X)), rows)
