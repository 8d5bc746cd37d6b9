"""The F test of a partial correlation, corrected where its assumptions fail.

Columns are arrays of columns by contrasts by rows, and the target is contrasts by rows.
"""

import numpy as np
from scipy.special import betaincc

from fslib.selectors.association.terms import residuals

_ROUNDING = 1e-7


def contrasts(terms: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """Terms made orthonormal to the covariates and to those before. One that adds nothing becomes zeros."""
    found = residuals(terms.reshape(-1, terms.shape[-1]), covariates).reshape(terms.shape)
    for at in range(terms.shape[1]):
        term = found[:, at : at + 1]
        if at:
            earlier = found[:, :at]
            term -= (term @ earlier.mT) @ earlier
        length = np.sqrt(term @ term.mT)
        term /= np.where(length > _ROUNDING, length, np.inf)
    return found


def _excess_kurtosis(squares: np.ndarray) -> np.ndarray:
    return np.maximum(squares.shape[-1] * np.einsum("...i,...i", squares, squares) - 3, 0)


def tail_corrected(z: np.ndarray, skewness: np.ndarray, excess_kurtosis: np.ndarray) -> np.ndarray:
    """The square of a normal value that is as unusual as z is, in a distribution with these moments.

    Where a rare value meets a rare class, a few coincidences make a large z. So z is read as a difference of
    two Poisson counts with the same moments, and this is twice the log of its likelihood ratio.
    """
    skewness = np.maximum(skewness * np.sign(z), 0)  # a tail that is lighter than normal is left alone
    step = np.maximum(np.maximum(skewness, np.sqrt(excess_kurtosis)), 1e-3)
    lean = skewness / step  # 1 for a single count, and 0 for two equal ones
    excess = step * np.abs(z)
    tilt = np.log((excess + lean + np.sqrt((excess + lean) ** 2 + 1 - lean**2)) / (1 + lean))
    cumulant = np.cosh(tilt) - 1 + lean * (np.sinh(tilt) - tilt)
    return np.where(step > 1e-3, 2 * (tilt * excess - cumulant) / step**2, z**2)


def _with_equal_variances(
    correlations: np.ndarray, columns: np.ndarray, target: np.ndarray, model: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """Shrink correlations that vary more than usual, as when a noisy batch also has the most mixed classes.

    ``model`` is a basis for what the variance may depend on, and ``kept`` is 1 less each row's leverage.
    """
    n_columns, n_own, n_targets = correlations.shape
    size = n_own * n_targets
    of_columns = np.array([(columns * term) @ columns.mT for term in model.T])
    of_target = np.array([(target * term) @ target.T for term in model.T])
    covariance = np.einsum("kmab,kcd->macbd", of_columns, of_target, optimize=True)
    usual = (kept @ kept) / kept.sum() ** 2
    variances, axes = np.linalg.eigh(covariance.reshape(n_columns, size, size) / usual)
    along_axes = correlations.reshape(n_columns, 1, size) @ axes
    shrunk = (along_axes / np.sqrt(np.maximum(variances, 1))[:, None]) @ axes.mT
    return shrunk.reshape(correlations.shape)


def f_test(
    columns: np.ndarray, target: np.ndarray, df: int, variance_model: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """A p-value for each column's contrasts, by Pillai's trace, or NaN if it has none.

    With one contrast on either side, and normal scores on one, it is the usual F test.
    """
    n_rows = target.shape[1]
    correlations = columns @ target.T
    if variance_model.shape[1] > 1:
        correlations = _with_equal_variances(correlations, columns, target, variance_model, kept)

    squares = columns * columns
    expected_cubes = (target**3 @ variance_model) @ variance_model.T
    skewness = n_rows**1.5 * (squares * columns) @ expected_cubes.T
    kurtosis = _excess_kurtosis(squares)[:, :, None] * _excess_kurtosis(target**2) / n_rows
    trace = tail_corrected(np.sqrt(df) * correlations, skewness, kurtosis).sum(axis=(1, 2)) / df

    n_own = squares.any(axis=2).sum(axis=1)
    fewer = np.minimum(n_own, len(target))
    more = np.maximum(n_own, len(target))
    share = np.clip(trace / np.maximum(fewer, 1), 0, 1)
    p_values = betaincc(fewer * more / 2, fewer * (df - more) / 2, share)
    return np.where((fewer > 0) & (df > more), p_values, np.nan)
