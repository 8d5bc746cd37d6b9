"""Whether a covariate's numbers are only labels, as those of batches are. Then no curve can follow them."""

from typing import Any

import numpy as np
from scipy.special import fdtrc

from fslib.selectors.association.covariates import MOST_TERMS, orthonormal, spline
from fslib.selectors.association.terms import column_blocks, one_hot, residuals, target_terms
from fslib.selectors.core.ranks import normal_scores

_FEW_VALUES = 12
_ALARM = 0.05


def acts_as_category(values: np.ndarray, X: Any, others: np.ndarray, y: np.ndarray, rows: np.ndarray) -> bool:
    """If it has few values; or if they repeat, and a spline of them shows a lack of fit to a column or to y.

    ``others`` are the positions of the columns to look at, and ``rows`` those of independent rows.
    """
    if len(np.unique(values)) <= min(_FEW_VALUES, len(rows) / 3):
        return True
    values = values[rows]
    if len(np.unique(values)) > min(len(rows) / 1.5, 5 * MOST_TERMS):
        return False
    constant = np.ones((len(rows), 1))
    curve = orthonormal(np.hstack([constant, spline(values, len(rows))]))
    levels = orthonormal(np.hstack([constant, one_hot(values).T]))
    df_between = levels.shape[1] - curve.shape[1]
    df_within = len(rows) - levels.shape[1]
    if not df_between:
        return False

    def lack_of_fit(scores: np.ndarray) -> float:
        within = np.sum(residuals(scores, levels) ** 2, axis=1) + 1e-9
        between = np.sum(residuals(scores, curve) ** 2, axis=1) - within
        return float(np.max(between / df_between / (within / df_within), initial=0))

    largest = lack_of_fit(target_terms(y[rows]))
    for _, block in column_blocks(X, others):
        largest = max(largest, lack_of_fit(normal_scores(block[rows]).T))
    return bool(fdtrc(df_between, df_within, largest) < _ALARM / (len(others) + 1))
