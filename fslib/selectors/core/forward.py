"""A weighted ridge regression that grows a term at a time, and what each other term would add to it."""

import numpy as np


class GrowingRidge:
    """The residuals are (I - QQ')Y, where Q gains a direction with each term. The intercept is free.

    Rows carry the root of their weight, and the loss, penalty included, starts at 1.
    """

    def __init__(self, targets: np.ndarray, weights: np.ndarray, penalty: float) -> None:
        self.penalty, self.roots = penalty, np.sqrt(weights)
        self.directions = self.roots[None] / np.linalg.norm(self.roots)
        self.residuals = (targets - np.average(targets, axis=0, weights=weights)) * self.roots[:, None]
        self.residuals /= np.linalg.norm(self.residuals) or 1
        self._targets, self.loss = self.residuals.copy(), 1.0
        self.offers: list[Offers] = []

    def add(self, term: np.ndarray) -> None:
        term = term * self.roots
        new = term - (self.directions @ term) @ self.directions
        new /= np.sqrt(term @ new + self.penalty)
        explained = new @ self._targets
        self.directions = np.vstack([self.directions, new])
        self.residuals -= np.outer(new, explained)
        self.loss -= explained @ explained
        for offers in self.offers:
            offers.discount(new, explained)


class Offers:
    """Each row of ``cells`` times each of some factors, as terms for the model. None is ever written out."""

    def __init__(self, model: GrowingRidge, cells: np.ndarray) -> None:
        self._model, self._cells = model, cells
        self._factors = np.empty((0, cells.shape[1]))
        self._covariance = np.empty((0, len(cells), model.residuals.shape[1]))  # with the residuals
        self._variance = self._noise = np.empty((0, len(cells)))
        model.offers.append(self)

    def extend(self, factor: np.ndarray) -> None:
        model, cells = self._model, self._cells
        factor = factor * model.roots
        length, spread = (
            np.einsum("ij,ij,j->i", cells, cells, each**2) for each in (factor, factor * model.roots)
        )
        length += model.penalty
        taken = (((model.directions * factor) @ cells.T) ** 2).sum(axis=0)
        self._factors = np.vstack([self._factors, factor])
        self._covariance = np.vstack([self._covariance, [cells @ (model.residuals * factor[:, None])]])
        self._variance = np.vstack([self._variance, length - taken])
        self._noise = np.vstack([self._noise, spread / length / len(factor)])

    def discount(self, direction: np.ndarray, explained: np.ndarray) -> None:
        overlap = (self._factors * direction) @ self._cells.T
        self._covariance -= overlap[:, :, None] * explained
        self._variance -= overlap**2

    def gains(self) -> np.ndarray:
        """How far each would lower the loss: a row for each factor."""
        return np.einsum("ijk,ijk->ij", self._covariance, self._covariance) / self._variance

    def chance(self) -> np.ndarray:
        """The gain to expect if the residuals were noise."""
        return self._noise * self._model.loss
