import numpy as np

from fslib.selectors import skfeature
from fslib.selectors.base import Ranker, constant_columns
from fslib.selectors.checks import check_integer, check_positive
from fslib.selectors.core.ridge import first_copies, row_norms
from fslib.selectors.core.rounds import ridge_solver
from fslib.selectors.robust import Robust

_FLOOR = 1e-9  # keeps the system solvable when a row is fitted exactly
_FREE = 1e2  # the intercept's size: each round barely holds back its step, and the optimum not at all


def _rounded(y: np.ndarray) -> np.ndarray:
    """y without the last digits, which vary with its unit, and which dependent columns would amplify."""
    return (y - np.median(y)).astype(np.float32).astype(float)


class RFS(skfeature.Variant, Robust, Ranker):
    """Robust feature selection: minimise ``|XW + b - Y|_2,1 + gamma |W|_2,1`` and rank the rows of W.

    Y is one-hot and the columns are standardised. The solver is iteratively reweighted least squares.
    ``scores_`` holds the length of each row of W, and ``n_iter_`` the rounds taken.

    A regression target is Y's one column, which makes this a lasso on absolute errors. Its unit would
    only multiply W, so ``scores_`` is in standard deviations of the target. Absolute errors follow
    the median, so a target that is mostly one value can leave every score near 0.

    See `the theory chapter <theory.html#rfs>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. None keeps half.
    gamma : float
        The weight of the penalty.
    tol : float
        Stop when a round lowers the objective by less than this fraction.
    max_iter : int
        Stop after this many rounds at the latest.
    robust : bool
        Replace each column, and a regression target, by the normal scores of its ranks, so that neither an
        outlier nor a monotone change of scale matters.
    clip_outliers : bool
        Keep an outlier from flattening its column: see ``GreedySelector``.
    variant : "default" or "skfeature"
        "skfeature" takes the columns as given, has no intercept, adds a ridge of 1e-6, and stops
        at an objective change under 1e-3. It bins a regression target.
    task : "classification", "regression" or None
        As in ``Selector``.

    References
    ----------
    Nie, F. and others (2010). Efficient and robust feature selection via joint ℓ2,1-norms minimization.
    *NIPS*.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes, load_wine
    >>> from fslib import RFS
    >>> X, y = load_wine(return_X_y=True)
    >>> RFS(3).fit(X, y).order_
    array([ 6, 12,  0])
    >>> X, y = load_diabetes(return_X_y=True)
    >>> RFS(3, task="regression").fit(X, y).order_
    array([4, 8, 2])
    """

    _has_regression_form = True

    def __init__(
        self,
        n_features_to_select: float | None = None,
        *,
        gamma: float = 0.1,
        tol: float = 1e-6,
        max_iter: int = 1000,
        robust: bool = False,
        clip_outliers: bool = True,
        variant: str = "default",
        task: str | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.gamma = gamma
        self.tol = tol
        self.max_iter = max_iter
        self.robust = robust
        self.clip_outliers = clip_outliers
        self.variant = variant
        self.task = task

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        check_positive("gamma", self.gamma)
        check_positive("tol", self.tol)
        check_integer("max_iter", self.max_iter, 1)
        Y = _rounded(y)[:, None] if y.dtype.kind == "f" else np.eye(y.max() + 1)[y]
        return self._row_lengths(X.astype(float, order="C"), Y)

    @skfeature.instead(skfeature.rfs_row_lengths)
    def _row_lengths(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        spread = np.where(constant_columns(X), np.inf, X.std(axis=0))
        X = np.column_stack([(X - X.mean(axis=0)) / spread, np.ones(len(X))])
        solve = ridge_solver(X, Y.shape[1])
        gamma = self.gamma
        objective = np.inf
        misfit = np.full(len(X), gamma**2)
        size = np.ones(X.shape[1])
        self.n_iter_ = 0
        while self.n_iter_ < self.max_iter:
            self.n_iter_ += 1
            size[-1] = _FREE
            W, residuals = solve(Y, misfit + _FLOOR, size)
            errors = row_norms(residuals)
            lengths = row_norms(W)
            Y = Y - W[-1]  # the intercept so far, so that the next round fits only its step
            previous = objective
            objective = errors.sum() + gamma * lengths[:-1].sum()
            if abs(previous - objective) < self.tol * objective:
                break
            misfit = 2 * gamma * np.maximum(errors, 1e-16 * gamma)
            size = 2 * np.maximum(lengths, 1e-16)
        return lengths[first_copies(X[:, :-1])]
