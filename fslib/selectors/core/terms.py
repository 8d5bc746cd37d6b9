"""The terms by which a column may explain the target: ranks, polynomials, categories and missing values."""

from typing import NamedTuple

import numpy as np

from fslib.selectors.core.ranks import by_frequency, rank_shares

DEGREE = 4
MOST_LEVELS, LEAST_ROWS = 100, 3  # rarer categories are pooled


class Terms(NamedTuple):
    """A term is a row of ``cells``, with mean 0 and variance 1. A block's terms are judged together.

    Term j and block j are column j's main ones: its ranks, or its commonest category and all its categories.
    """

    cells: np.ndarray
    block: np.ndarray  # of each term
    owner: np.ndarray  # the column behind each block


def _standardise(cells: np.ndarray) -> np.ndarray:
    """In place. What is constant but for rounding becomes zero."""
    cells -= cells.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", cells, cells) / cells.shape[1])
    cells /= np.where(spread > 1e-6, spread, np.inf)[:, None]
    return cells


def _contrasts(values: np.ndarray) -> np.ndarray:
    """Each category against all rarer ones, which makes the terms uncorrelated. NaN is a category."""
    codes = by_frequency(values)
    sizes = np.bincount(codes)
    levels = np.arange(max(min(len(sizes) - 1, (sizes >= LEAST_ROWS).sum(), MOST_LEVELS), 1))[:, None]
    this = codes == levels
    rest = codes >= levels
    return _standardise(this - rest * (this.sum(axis=1) / rest.sum(axis=1))[:, None])


def _bends(ranks: np.ndarray, degree: int) -> list[np.ndarray]:
    """Orthogonal polynomials of degree 2 and up, by their three-term recurrence."""
    found = [np.zeros((len(ranks), 1)), ranks]
    for _ in range(1, degree):
        raised = found[-1] * ranks
        for lower in found[-2:]:
            raised -= lower * np.einsum("ij,ij->i", lower, raised)[:, None] / ranks.shape[1]
        found.append(_standardise(raised))
    return found[2:]


def terms_of(X: np.ndarray, is_category: np.ndarray, degree: int = DEGREE) -> Terms:
    """X has NaN for a missing value, and any numbers for a column's categories."""
    is_missing = np.isnan(X.T)
    main = np.ascontiguousarray(rank_shares(X).T)
    main[is_missing] = 0.5
    main[is_category] = 0
    _standardise(main)
    cells = [main]
    block = [np.arange(len(main))]
    owner = [np.arange(len(main))]
    incomplete = np.flatnonzero(is_missing.any(axis=1) & ~is_category)
    extras = [(bend, owner[0]) for bend in _bends(main, degree)]
    extras.append((_standardise(1.0 * is_missing[incomplete]), incomplete))
    for extra, columns in extras:
        varies = extra.any(axis=1)  # two values allow no bend
        cells.append(extra if varies.all() else extra[varies])
        block.append(sum(map(len, owner)) + np.arange(varies.sum()))
        owner.append(columns[varies])
    for column in np.flatnonzero(is_category):
        contrasts = _contrasts(X[:, column])
        main[column] = contrasts[0]
        cells.append(contrasts[1:])
        block.append(np.full(len(contrasts) - 1, column))
    return Terms(np.vstack(cells), np.concatenate(block), np.concatenate(owner))
