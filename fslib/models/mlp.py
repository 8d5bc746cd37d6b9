import warnings
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fslib.models.epoch import BATCH, UNITS, Adam, Batch, epoch
from fslib.models.product import LANES, WIDTH
from fslib.selectors.checks import check_integer, check_positive
from fslib.selectors.core.lanes import aligned_bytes

_PATIENCE = 10  # epochs without progress


def _zeros(n_rows: int, n_columns: int, dtype: np.dtype) -> np.ndarray:
    return aligned_bytes(n_rows, n_columns * dtype.itemsize).view(dtype)


def _room(n_inputs: int, n_classes: int, dtype: np.dtype) -> Batch:
    padded = -(-n_classes // LANES) * LANES
    shapes = {"inputs": (BATCH, n_inputs), "hidden": (BATCH, WIDTH), "deltas": (BATCH, WIDTH)}
    shapes |= {"last": (WIDTH, padded), "outputs": (BATCH, padded)}
    shapes |= {"by_class": (max(n_classes, 2), BATCH), "by_row": (2, BATCH)}
    return Batch(**{name: _zeros(*shape, dtype) for name, shape in shapes.items()})


def _layer(n_in: int, n_out: int, random: np.random.RandomState) -> np.ndarray:
    """Glorot's uniform weights, with the biases as the last row."""
    bound = np.sqrt(6 / (n_in + n_out))
    return random.uniform(-bound, bound, (n_in + 1, n_out))


class MLP(ClassifierMixin, BaseEstimator):
    """scikit-learn's ``MLPClassifier(alpha=0)``, compiled: one layer of 100 rectified units, trained by Adam.

    With the same seed it starts from the same weights, sees the same batches of 200 rows, and stops by the
    same rule. Only the rounding differs. It trains on one thread, in float32 if X is float32.

    `The audit <audit.html#the-two-engines>`__ measures what that rounding does to a study.

    Parameters
    ----------
    max_iter : int
        Stop after this many epochs at the latest, with a warning.
    tol : float
        Stop once more than ten epochs in a row have failed to beat the best loss by this much.
    random_state : int, RandomState or None
        Seeds the first weights and the order of the rows.

    Attributes
    ----------
    coefs_ : list of ndarray
        The weights of the hidden layer, and of the output layer.
    intercepts_ : list of ndarray
        Their biases.
    loss_curve_ : list of float
        The mean log loss in each epoch. ``loss_`` is the last, and ``n_iter_`` is their number.

    References
    ----------
    Kingma, D. P. and Ba, J. (2014). Adam: a method for stochastic optimization. arXiv:1412.6980.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from fslib import MLP
    >>> X, y = load_digits(return_X_y=True)
    >>> round(MLP(random_state=1).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]), 1)
    0.9
    """

    def __init__(self, *, max_iter: int = 200, tol: float = 1e-4, random_state: Any = None) -> None:
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the dense, finite table X, with a class for each row."""
        check_integer("max_iter", self.max_iter, 1)
        if self.tol != 0:
            check_positive("tol", self.tol)
        X, y = validate_data(self, X, y, dtype=[np.float64, np.float32], order="C")
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        n_inputs = X.shape[1] + 1
        n_outputs = len(self.classes_) if len(self.classes_) > 2 else 1
        random = check_random_state(self.random_state)

        adam = Adam(*(_zeros(n_inputs + n_outputs, WIDTH, X.dtype) for _ in Adam._fields))
        first = adam.weights[:n_inputs, :UNITS]
        last = adam.weights[n_inputs:, : UNITS + 1].T
        first[:] = _layer(X.shape[1], UNITS, random)
        last[:] = _layer(UNITS, n_outputs, random)
        room = _room(n_inputs, len(self.classes_), X.dtype)
        room.inputs[:, -1] = adam.weights[n_inputs - 1, UNITS] = 1

        self.loss_curve_ = self._train(X, y, adam, room, random)
        if not np.isfinite(adam).all():
            raise ValueError("Training overflowed. X has very large values: standardise it.")
        self.loss_ = self.loss_curve_[-1]
        self.n_iter_ = len(self.loss_curve_)
        self.coefs_ = [first[:-1].copy(), last[:-1].copy()]
        self.intercepts_ = [first[-1].copy(), last[-1].copy()]
        return self

    def _train(
        self, X: np.ndarray, y: np.ndarray, adam: Adam, room: Batch, random: np.random.RandomState
    ) -> list[float]:
        order = np.arange(len(X))
        losses = []
        best = np.inf
        stalled = 0
        for done in range(self.max_iter):
            order = order[random.permutation(len(X))]
            loss = epoch(X, y, order, adam, room, done)
            losses.append(loss)
            stalled = stalled + 1 if loss > best - self.tol else 0
            best = min(best, loss)
            if stalled > _PATIENCE:
                return losses
        warnings.warn(f"The loss was still falling after {self.max_iter} epochs.", ConvergenceWarning, 3)
        return losses

    def predict_proba(self, X: Any) -> np.ndarray:
        """A probability for each row and each of ``classes_``."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        outputs = (
            np.maximum(X @ self.coefs_[0] + self.intercepts_[0], 0) @ self.coefs_[1] + self.intercepts_[1]
        )
        if len(self.classes_) == 2:
            return np.hstack([1 - expit(outputs), expit(outputs)])
        return softmax(outputs, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
