"""Covariates as terms of a linear model, flexible enough that little of their effect is left over."""

from itertools import combinations

import numpy as np
from scipy.special import ndtri

from fslib.selectors.association.terms import one_hot
from fslib.selectors.core.ranks import bins_for, normal_scores
from fslib.selectors.target import fenced

MOST_TERMS = 200
_ROWS_A_TERM = 8  # the fewest, for terms that could be done without


def orthonormal(terms: np.ndarray) -> np.ndarray:
    """A basis of the same space, as rows by terms."""
    basis, sizes, _ = np.linalg.svd(terms, full_matrices=False)
    return basis[:, sizes > 1e-8]


def spline(values: np.ndarray, n_units: int, most_terms: int = MOST_TERMS) -> np.ndarray:
    """The values, with outliers clipped, and a cubic spline of their normal scores that grows with n."""
    if not np.ptp(values):
        return np.zeros((len(values), 1))
    line = fenced(values)[:, None]
    scores = normal_scores(values[:, None])
    n_terms = min(bins_for(n_units, 20) + 1, most_terms - 1)
    powers = scores ** np.arange(1, min(n_terms, 3) + 1)
    knots = ndtri(np.linspace(0, 1, max(n_terms - 1, 2))[1:-1])
    return np.hstack([line / np.abs(line).max(), powers, np.maximum(scores - knots, 0) ** 3])


def covariate_terms(
    values: np.ndarray, is_category: np.ndarray, n_units: int, target: np.ndarray
) -> np.ndarray:
    """Rows by terms: a constant, one-hot levels or a spline for each covariate, and some of their products.

    ``n_units`` is the number of independent rows or groups, which limits the terms. ``target`` is terms by
    rows.
    """
    room = min(n_units // _ROWS_A_TERM, MOST_TERMS)
    terms = [np.ones((len(values), 1))]
    factors = []
    for column, has_levels in zip(values.T, is_category, strict=True):
        if has_levels:
            terms.append(one_hot(column).T)
            factors.append(terms[-1])
        else:
            terms.append(spline(column, n_units, max(2 * room // np.sum(~is_category), 2)))
            factors.append(terms[-1][:, :1])

    pairs = list(combinations(factors, 2))
    if sum(first.shape[1] * second.shape[1] for first, second in pairs) <= room:
        terms += [(first[:, :, None] * second[:, None]).reshape(len(values), -1) for first, second in pairs]

    # Powers of the fitted target, like a propensity score, follow a curved effect of several covariates.
    if len(is_category) and 2 * len(target) <= room:
        basis = orthonormal(np.hstack(terms))
        fitted = basis @ (basis.T @ target.T)
        terms += [fitted**2, fitted**3]
    return np.hstack(terms)
