"""RFS's rounds on a large table, where each round reuses the work of those before it.

The weights change little from round to round. So an earlier Cholesky factor makes conjugate
gradients converge in a few steps, and a new factor needs only the rows whose weight has moved.
The steps read a single-precision copy. They start from a gradient in double precision, and start again
from one if they have further to go than single precision allows.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import LinAlgError, blas, lapack

from fslib.selectors.core.jit import compiled, fused
from fslib.selectors.core.ridge import weighted_ridge

Solver = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

_DRIFT = 2.0  # a weight is stale when it is this many times the factor's, or the reverse
_STALE = 0.04  # how many may be stale, for each column of the table
_CLOSE = 1.75  # a new factor brings every weight this near
_TOLERANCE = 1e-13  # of the loss: about as close to its minimum as a direct solution's rounding allows
_FAR = 1e-5  # of the loss: from further above its minimum, single precision leaves the errors too rough
_LARGEST = 1e15  # a larger value, weighted, could overflow single precision
_MAX_STEPS = 60
_MAX_RESTARTS = 6


def ridge_solver(X: np.ndarray, n_targets: int) -> Solver:
    """A function from Y, misfit and size to ``weighted_ridge``'s W, and XW - Y."""
    # Steps cost the same for each target, and a factor is shared.
    if len(X) >= X.shape[1] >= max(400, 128 * n_targets) and np.abs(X).max() < _LARGEST:
        return Rounds(X, n_targets).solve
    return partial(_solve_afresh, X)


def _solve_afresh(
    X: np.ndarray, Y: np.ndarray, misfit: np.ndarray, size: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    W = weighted_ridge(X, Y, misfit, size)
    return W, X @ W - Y


@compiled
def _pull(weights: np.ndarray, errors: np.ndarray, row: int, fitted: float) -> float:
    """Add to a row's error, and return it weighted. A row past the end has none."""
    if row >= len(errors):
        return 0.0
    errors[row] += fitted
    return weights[row] * errors[row]


@fused
def _add_gradient(
    X: np.ndarray, weights: np.ndarray, w: np.ndarray, errors: np.ndarray, gradient: np.ndarray
) -> None:
    """``errors += X @ w``, and then ``gradient += (weights * errors) @ X``, reading X once.

    Four rows are added to the gradient while the next four arrive from memory.
    """
    last = len(X) - 1
    a = b = c = d = X[0]
    pulls = 0.0, 0.0, 0.0, 0.0
    for row in range(0, len(X) + 4, 4):
        e, f, g, h = X[min(row, last)], X[min(row + 1, last)], X[min(row + 2, last)], X[min(row + 3, last)]
        p = q = r = s = 0.0
        for at in range(len(w)):
            p, q, r, s = p + e[at] * w[at], q + f[at] * w[at], r + g[at] * w[at], s + h[at] * w[at]
            gradient[at] += pulls[0] * a[at] + pulls[1] * b[at] + pulls[2] * c[at] + pulls[3] * d[at]
        p, q = _pull(weights, errors, row, p), _pull(weights, errors, row + 1, q)
        r, s = _pull(weights, errors, row + 2, r), _pull(weights, errors, row + 3, s)
        a, b, c, d, pulls = e, f, g, h, (p, q, r, s)


@compiled
def _copy_lower(source: np.ndarray, target: np.ndarray) -> None:
    for column in range(len(source)):
        given = source.T[column, column:]
        kept = target.T[column, column:]
        for at in range(len(given)):
            kept[at] = given[at]


class _Preconditioner:
    """Roughly the inverse of X' diag(row weights) X + diag(column weights)."""

    def __init__(self, X: np.ndarray) -> None:
        self._X = X
        self._gram = np.zeros((X.shape[1],) * 2, order="F")
        self._system = np.empty_like(self._gram)
        self._factor = np.empty_like(self._gram, np.float32)
        self._held = np.zeros(sum(X.shape))
        self._previous = np.zeros(0)

    def follow(self, weights: np.ndarray) -> None:
        """Take in the rows' and then the columns' weights, and factorise again if many have moved."""
        trend = weights / self._previous if len(self._previous) else 1.0
        self._previous = weights
        if self._off(weights, _DRIFT).sum() > _STALE * len(self._gram):
            # Aimed two rounds ahead, the factor lasts longer.
            self._factorise(weights * np.clip(trend**2, 1 / _CLOSE, _CLOSE))

    def _off(self, weights: np.ndarray, factor: float) -> np.ndarray:
        return (self._held > factor * weights) | (weights > factor * self._held)

    def _factorise(self, weights: np.ndarray) -> None:
        n = len(self._X)
        moved = self._off(weights, _CLOSE)
        moved[n:] = True
        change = np.where(moved, weights - self._held, 0)[:n]
        self._held[moved] = weights[moved]
        for sign in 1, -1:
            rows = sign * change > 0
            if rows.any():
                scaled = self._X[rows]
                scaled *= np.sqrt(sign * change[rows, None])
                self._gram = blas.dsyrk(sign, scaled.T, 1.0, self._gram, lower=True, overwrite_c=True)
        _copy_lower(self._gram, self._system)
        self._system[np.diag_indices_from(self._system)] += weights[n:]
        factor, failed = lapack.dpotrf(self._system, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise LinAlgError("The system is not positive definite.")
        _copy_lower(factor, self._factor)

    def __call__(self, vector: np.ndarray) -> np.ndarray:
        half = blas.strsv(self._factor, vector, lower=True)
        return blas.strsv(self._factor, half, lower=True, trans=True).astype(float)


class Rounds:
    """Solves ``weighted_ridge`` over and over for one X. It is quickest if X's intercept, if any, is last."""

    def __init__(self, X: np.ndarray, n_targets: int) -> None:
        self._X = X
        self._rough = X.astype(np.float32)
        self._inverse = _Preconditioner(X)
        self._recent = np.zeros((3, X.shape[1], n_targets))
        self._origin = np.zeros(n_targets)
        self._converges = True

    def solve(self, Y: np.ndarray, misfit: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._converges:
            try:
                return self._iterate(Y, 1 / misfit, size)
            except LinAlgError:
                self._converges = False
        return _solve_afresh(self._X, Y, misfit, size)

    def _iterate(self, Y: np.ndarray, weights: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._inverse.follow(np.r_[weights, 1 / size])
        self._recent[:, -1] += Y[0] - self._origin  # an intercept taken out of Y is not fitted again
        guess = np.tensordot([1, -3, 3], self._recent, 1)  # on a parabola through the last three
        # Class indicators less their intercepts add up to zero. Turned, that is one target fewer.
        turn = np.linalg.eigh(Y.T @ Y)[1].T
        targets = turn @ Y.T
        W = turn @ guess.T
        needed = np.abs(targets).max(axis=1) > 1e-13 * np.abs(Y).max()
        W[~needed] = 0
        errors = -targets
        for at in np.flatnonzero(needed):
            errors[at] = self._refine(W[at], targets[at], weights, size)
        W = W.T @ turn
        self._recent = np.array([*self._recent[1:], W])
        self._origin = Y[0]
        return W, errors.T @ turn

    def _refine(self, w: np.ndarray, y: np.ndarray, weights: np.ndarray, size: np.ndarray) -> np.ndarray:
        """Move w to the minimum, and return its errors."""
        for _ in range(_MAX_RESTARTS):
            errors = -y
            gradient = w / size
            _add_gradient(self._X, weights, w, errors, gradient)
            loss = weights @ errors**2 + w @ (w / size)
            direction = self._inverse(gradient)
            excess = gradient @ direction  # about how far the loss is above its minimum
            if excess <= _TOLERANCE * loss / 10:
                return errors
            far = excess > _FAR * loss
            goal = 1e-10 * excess if far else _TOLERANCE * loss
            for _ in range(_MAX_STEPS):
                curvature = direction / size
                shift = np.zeros(len(y))
                _add_gradient(self._rough, weights, direction, shift, curvature)
                step = excess / (direction @ curvature)
                w -= step * direction
                errors -= step * shift
                gradient -= step * curvature
                steepest = self._inverse(gradient)
                before = excess
                excess = gradient @ steepest
                if excess <= goal:
                    break
                direction = steepest + excess / before * direction
            if excess <= goal and not far:
                return errors
        raise LinAlgError("Conjugate gradients did not converge.")
