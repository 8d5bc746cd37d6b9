"""What is tested of a column. Terms are arrays of columns by terms by rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import issparse

from fslib.selectors.core.ranks import normal_scores

_CELLS = 250_000  # worked on at a time
_MOST_LEVELS = 100
_LEAST_ROWS = 3  # of a level that is tested apart
_IMPUTATIONS = 10


def dense_columns(X: Any, positions: np.ndarray) -> np.ndarray:
    block = X[:, positions]
    return np.asarray(block.toarray() if issparse(block) else block, float)


def column_blocks(X: Any, positions: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A few of these columns at a time, with their positions. So a sparse table is never dense as a whole."""
    step = max(_CELLS // X.shape[0], 1)
    for start in range(0, len(positions), step):
        some = positions[start : start + step]
        yield some, dense_columns(X, some)


def one_hot(codes: np.ndarray) -> np.ndarray:
    """Levels by rows, from the rarest on. The commonest follows from the others, and is left out."""
    levels, counts = np.unique(codes, return_counts=True)
    return (codes == levels[np.argsort(counts, kind="stable")][:-1, None]).astype(float)


def pooled_levels(values: np.ndarray) -> np.ndarray:
    """A category's codes. Missing values are a level, and rare levels share one."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    # Equally common levels stay or go together. Taking the first would follow a file sorted by its target.
    too_rare = np.sort(counts)[::-1][_MOST_LEVELS:].max(initial=_LEAST_ROWS - 1)
    return np.where(counts[codes] > too_rare, codes, -1)


def residuals(values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """What the orthonormal covariates leave of each row of ``values``. A missing value leaves nothing."""
    is_missing = np.isnan(values)
    if not is_missing.any():
        return values - (values @ covariates) @ covariates.T
    n_present = np.maximum((~is_missing).sum(axis=-1, keepdims=True), 1)
    fitted = np.nansum(values, axis=-1, keepdims=True) / n_present
    for _ in range(_IMPUTATIONS):  # this tends to the fit on the rows that are present
        filled = np.where(is_missing, fitted, values)
        fitted = (filled @ covariates) @ covariates.T
    return np.where(is_missing, 0, values - fitted)


def shift_and_spread(X: np.ndarray, covariates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For columns of numbers: their normal scores, and how far those lie from what the covariates expect."""
    scores = np.ascontiguousarray(normal_scores(X).T)
    shift = residuals(scores, covariates)
    distance = np.where(np.isnan(scores), np.nan, np.abs(shift))
    spread = residuals(distance, covariates)
    # The spread of two values says only what their shift does.
    least = np.fmin.reduce(scores, axis=1, keepdims=True)
    most = np.fmax.reduce(scores, axis=1, keepdims=True)
    is_inner = (least < scores) & (scores < most)
    spread[~is_inner.any(axis=1)] = 0
    return shift[:, None], spread[:, None]


def target_terms(y: np.ndarray) -> np.ndarray:
    """Terms by rows, with mean 0: the normal scores of floats, or a one-hot encoding of class codes."""
    terms = normal_scores(y[:, None]).T if y.dtype.kind == "f" else one_hot(y)
    return terms - terms.mean(axis=1, keepdims=True)
