"""A weighted ridge regression that grows a term at a time, and what each other term would add to it.

No candidate is ever fitted. A new term brings a *direction*: its part that the earlier ones leave
unexplained. One pass over the table finds every term's *overlap* with that direction. That updates the term's
covariance with the residuals, and its own unexplained variance, which together give its gain.
"""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from fslib.selectors.core.directions import centred, directions_for
from fslib.selectors.core.jit import fused
from fslib.selectors.core.terms import Terms


class GrowingRidge:
    """The intercept is free, and the loss, penalty included, starts at 1."""

    def __init__(self, terms: Terms, targets: np.ndarray, weights: np.ndarray, penalty: float) -> None:
        """``targets`` has a row for each thing to predict."""
        self._terms = terms
        self._weights = weights
        self._penalty = penalty
        self.loss = 1.0
        self._targets = centred(targets, weights)
        self._targets /= np.sqrt((self._targets**2 @ weights).sum()) or 1
        self._explained: list[np.ndarray] = []  # of each target, by each direction
        self._directions = directions_for(terms, weights)

        columns = np.arange(terms.n_columns)
        self._covariance = np.array([terms.dot(weights * target, columns) for target in self._targets])
        squared_norm = terms.squares(weights) + penalty
        self._variance = squared_norm - terms.dot(weights, columns) ** 2 / weights.sum()
        #: The share of the loss that each term would gain if the residuals were noise.
        self.noise = terms.squares(weights**2) / squared_norm / terms.n_rows

    def gains(self) -> np.ndarray:
        """How far each term would lower the loss."""
        gains = np.einsum("ij,ij->j", self._covariance, self._covariance)
        return np.divide(gains, self._variance, out=gains)

    def add(self, numbers: Iterable[int], columns: np.ndarray) -> None:
        """Take these terms in. Only the terms of these columns, which include theirs, are kept up to date."""
        for number in numbers:
            norm = np.sqrt(self._variance[number])
            explained = self._covariance[:, number] / norm
            overlaps = self._directions.add(number, norm, columns)
            _discount(overlaps, explained, self._covariance, self._variance)
            self._explained.append(explained)
            self.loss -= explained @ explained

    def offer_products_with(self, column: int) -> None:
        """These terms are new, so they catch up on every direction so far."""
        new = self._terms.add_partner(column)
        weights = self._weights
        squares, doubly_weighted = self._terms.newest_squares(np.array([weights, weights**2]))
        squared_norm = squares + self._penalty
        self.noise[new] = doubly_weighted / squared_norm / len(weights)

        vectors = chain(self._targets, [np.ones(len(weights))], self._directions.vectors())
        dots = self._terms.newest_dots(weights, vectors)
        covariance = np.array([next(dots) for _ in self._targets])
        variance = squared_norm - next(dots) ** 2 / weights.sum()
        for overlaps, explained in zip(self._directions.overlaps(dots, new), self._explained, strict=True):
            _discount(overlaps, explained, covariance, variance)
        self._covariance[:, new] = covariance
        self._variance[new] = variance


@fused
def _discount(
    overlaps: np.ndarray, explained: np.ndarray, covariance: np.ndarray, variance: np.ndarray
) -> None:
    for target, share in enumerate(explained):
        of_target = covariance[target]
        for term in range(len(overlaps)):
            of_target[term] -= share * overlaps[term]
    for term in range(len(overlaps)):
        variance[term] -= overlaps[term] ** 2
