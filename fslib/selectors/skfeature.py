"""Where ``variant="skfeature"`` departs from the equations, to give the picks that the thesis got.

A selector marks a method with ``@instead(function)``, and in that variant the function runs in its place.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import islice
from typing import Any, TypeVar, cast

import numpy as np

from fslib.selectors.base import constant_columns
from fslib.selectors.checks import check_choice
from fslib.selectors.core.neighbours import add_differences, nearest_in_each_class
from fslib.selectors.core.ridge import first_copies, row_norms
from fslib.selectors.core.rounds import ridge_solver
from fslib.selectors.robust import Robust
from fslib.selectors.ties import TIE

Method = TypeVar("Method", bound=Callable[..., Any])


class Variant(Robust):
    """What the variants share: they know only classes, keep outliers, and hold back no constant column."""

    variant = "default"

    def _as_skfeature(self) -> bool:
        check_choice("variant", self.variant, ("default", "skfeature"))
        return self.variant == "skfeature"

    def _takes_numbers(self) -> bool:
        return not self._as_skfeature() and super()._takes_numbers()

    def _clips(self) -> bool:
        return not self._as_skfeature() and super()._clips()

    def _held_back(self, X: np.ndarray) -> np.ndarray:
        return np.zeros(X.shape[1], bool) if self._as_skfeature() else super()._held_back(X)


def instead(emulation: Callable[..., Any]) -> Callable[[Method], Method]:
    def mark(method: Method) -> Method:
        @wraps(method)
        def dispatch(self: Variant, *args: Any, **options: Any) -> Any:
            return (emulation if self._as_skfeature() else method)(self, *args, **options)

        return cast(Method, dispatch)

    return mark


def gini_impurity(self: Any, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The equation's impurity, capped at the most that two classes can have."""
    return np.minimum(self._impurity.__wrapped__(self, X, y), 0.5)


def relieff(self: Any, X: np.ndarray, y: np.ndarray, n: int) -> np.ndarray:
    """Unscaled, summed over rows, and divided by the miss weight where the equation multiplies."""
    X = np.subtract(X, X.min(axis=0), dtype=float, order="C")
    prior = np.bincount(y) / len(y)
    scores = np.zeros(X.shape[1])
    for label, neighbours in enumerate(nearest_in_each_class(X, y, self.n_neighbors, self.n_jobs, n)):
        miss_weight = prior[label] / (1 - prior[y])
        add_differences(X, neighbours, np.where(y == label, -1, 1 / miss_weight) / self.n_neighbors, scores)
    return scores


def spec_smallest_first(self: Any) -> bool:
    """The worst column first."""
    return self.criterion == 3


def spec_default_gamma(self: Any, X: np.ndarray) -> float:
    return 1.0


def spec_undefined(self: Any, X: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, float]:
    """A score so bad that, in the reversed order, it comes first."""
    undefined = constant_columns(X) if self.criterion == 2 else spread == 0
    return undefined, -1000.0 if self.criterion == 3 else 1000.0


def rfs_row_lengths(self: Any, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The columns as given, with no intercept, a ridge, and an absolute tolerance."""
    solve = ridge_solver(X, Y.shape[1])
    gamma = self.gamma
    ridge = 1e-6
    objective = np.inf
    misfit = np.full(len(X), gamma**2)
    size = np.ones(X.shape[1])
    self.n_iter_ = 0
    while self.n_iter_ < self.max_iter:
        self.n_iter_ += 1
        W, residuals = solve(Y, misfit + ridge, size)
        errors = row_norms(residuals)
        lengths = row_norms(W)
        previous = objective
        objective = errors.sum() + gamma * lengths.sum()
        if abs(previous - objective) < 1e-3:
            break
        slack = errors * misfit / (misfit + ridge)  # the ridge takes the rest
        misfit = 2 * gamma * np.maximum(slack, 1e-16 * gamma)
        size = 2 * np.maximum(lengths, 1e-16)
    return lengths[first_copies(X)]


def cfs_until(self: Any, path: Iterator[tuple[int, float]], k: int) -> list[tuple[int, float]]:
    """Stop once more than five columns are picked and merit has failed to rise four times running."""
    steps = []
    stalls = 0
    previous = -np.inf
    for column, merit in islice(path, None if self.n_features_to_select is None else k):
        steps.append((column, merit))
        stalls = 0 if merit > previous + TIE else stalls + 1
        previous = merit
        if len(steps) > 5 and stalls >= 4:
            break
    return steps
