import numpy as np
from scipy.linalg import LinAlgError, blas, cho_factor, cho_solve, lstsq

from fslib.selectors.base import Ranker
from fslib.selectors.checks import check_integer, check_positive

_FLOOR = 1e-9  # keeps the system solvable when a row is fitted exactly
_FREE = 1e2  # the intercept's size: each round barely holds back its step, and the optimum not at all


def _row_norms(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix))


def _solve_gram(A: np.ndarray, ridge: np.ndarray | float, B: np.ndarray) -> np.ndarray:
    """Solve (A'A + diag(ridge)) Z = B."""
    gram = blas.dsyrk(1.0, A.T) if A.flags.c_contiguous else blas.dsyrk(1.0, A, trans=1)
    gram[np.diag_indices_from(gram)] += ridge
    try:
        return cho_solve(cho_factor(gram, check_finite=False), B, check_finite=False)
    except LinAlgError:  # dependent columns on a large scale swamp the ridge
        return lstsq(gram + np.triu(gram, 1).T, B)[0]


def _weighted_ridge(X: np.ndarray, Y: np.ndarray, misfit: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The W that minimises sum |X_i W - Y_i|^2 / misfit_i + sum |W_j|^2 / size_j."""
    root = np.sqrt(size)
    if len(X) < X.shape[1]:
        scaled = X * root
        return root[:, None] * (scaled.T @ _solve_gram(scaled.T, misfit, Y))
    weight = 1 / np.sqrt(misfit)[:, None]
    scaled = X * weight
    scaled *= root
    return root[:, None] * _solve_gram(scaled, 1.0, scaled.T @ (Y * weight))


class RFS(Ranker):
    """Robust feature selection: minimise ``|XW + b - Y|_2,1 + gamma |W|_2,1`` and rank the rows of W.

    Y is one-hot and the columns are standardised. The solver is iteratively reweighted least squares.
    ``scores_`` holds the length of each row of W, and ``n_iter_`` the rounds taken.

    Parameters
    ----------
    n_features_to_select : int or None
        How many columns to keep. None keeps half.
    gamma : float
        The weight of the penalty.
    tol : float
        Stop when a round lowers the objective by less than this fraction.
    max_iter : int
        Stop after this many rounds at the latest.
    variant : "default" or "skfeature"
        "skfeature" takes the columns as given, has no intercept, adds a ridge of 1e-6, and stops
        at an objective change under 1e-3.
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        gamma: float = 0.1,
        tol: float = 1e-6,
        max_iter: int = 1000,
        variant: str = "default",
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.gamma = gamma
        self.tol = tol
        self.max_iter = max_iter
        self.variant = variant

    def score_features(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        check_positive("gamma", self.gamma)
        check_positive("tol", self.tol)
        check_integer("max_iter", self.max_iter, 1)
        as_skfeature, gamma, n_columns = self._as_skfeature(), self.gamma, X.shape[1]
        X, Y = X.astype(float, order="C"), np.eye(y.max() + 1)[y]
        if not as_skfeature:
            spread = np.where(self._held_back(X), np.inf, X.std(axis=0))
            X = np.column_stack([(X - X.mean(axis=0)) / spread, np.ones(len(X))])
        floor = 1e-6 if as_skfeature else _FLOOR
        misfit, size, objective = np.full(len(X), gamma**2), np.ones(X.shape[1]), np.inf
        self.n_iter_ = 0
        while self.n_iter_ < self.max_iter:
            self.n_iter_ += 1
            size[n_columns:] = _FREE
            W = _weighted_ridge(X, Y, misfit + floor, size)
            errors, lengths = _row_norms(X @ W - Y), _row_norms(W)
            Y -= W[n_columns:].sum(axis=0)  # the intercept so far, so that the next round fits only its step
            previous, objective = objective, errors.sum() + gamma * lengths[:n_columns].sum()
            if abs(previous - objective) < (1e-3 if as_skfeature else self.tol * objective):
                break
            slack = errors * misfit / (misfit + floor) if as_skfeature else errors  # its ridge takes the rest
            misfit, size = 2 * gamma * np.maximum(slack, 1e-16 * gamma), 2 * np.maximum(lengths, 1e-16)
        # Copies of a column have equal scores but for rounding, which would otherwise break their tie.
        first_copy: dict[bytes, int] = {}
        return lengths[[first_copy.setdefault(X[:, at].tobytes(), at) for at in range(n_columns)]]
