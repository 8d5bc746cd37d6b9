"""A weighted ridge regression that grows a few terms at a time, and what each other term would add to it."""

import numpy as np


class GrowingRidge:
    """The residuals are (I - QQ')Y, where Q gains a direction with each term. The intercept is free.

    Rows carry the root of their weight, and the loss, penalty included, starts at 1.
    """

    def __init__(self, targets: np.ndarray, weights: np.ndarray, penalty: float) -> None:
        self.penalty = penalty
        self.roots = np.sqrt(weights)
        self.directions = self._room = self.roots[None] / np.linalg.norm(self.roots)
        self.residuals = (targets - np.average(targets, axis=0, weights=weights)) * self.roots[:, None]
        self.residuals /= np.linalg.norm(self.residuals) or 1
        self._targets = self.residuals.copy()
        self.loss = 1.0

    def add(self, terms: np.ndarray, *offers: "Offers") -> None:
        """Take these terms in, and bring what the others offer up to date."""
        terms = terms * self.roots
        new = terms - (terms @ self.directions.T) @ self.directions
        new = np.linalg.inv(np.linalg.cholesky(terms @ new.T + self.penalty * np.eye(len(new)))) @ new
        explained = new @ self._targets
        self._keep(new)
        self.residuals -= new.T @ explained
        self.loss -= (explained**2).sum()
        for each in offers:
            each.discount(new, explained)

    def _keep(self, new: np.ndarray) -> None:
        held = len(self.directions)
        if held + len(new) > len(self._room):  # doubling, since a copy costs as much as a step
            self._room = np.empty((2 * (held + len(new)), new.shape[1]))
            self._room[:held] = self.directions
        self._room[held : held + len(new)] = new
        self.directions = self._room[: held + len(new)]


class Offers:
    """Each row of ``cells`` times each of some factors, as terms for the model. None is ever written out."""

    def __init__(self, model: GrowingRidge, cells: np.ndarray) -> None:
        self._model = model
        self._cells = cells
        self._factors = np.empty((0, cells.shape[1]))
        self._covariance = np.empty((0, len(cells), model.residuals.shape[1]))  # with the residuals
        self._variance = self._noise = np.empty((0, len(cells)))

    def extend(self, factor: np.ndarray) -> None:
        model = self._model
        cells = self._cells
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

    def discount(self, directions: np.ndarray, explained: np.ndarray) -> None:
        probes = (self._factors[:, None] * directions).reshape(-1, directions.shape[1])
        overlap = (probes @ self._cells.T).reshape(len(self._factors), len(directions), len(self._cells))
        self._covariance -= overlap.transpose(0, 2, 1) @ explained
        self._variance -= (overlap**2).sum(axis=1)

    def gains(self) -> np.ndarray:
        """How far each would lower the loss: a row for each factor."""
        return np.einsum("ijk,ijk->ij", self._covariance, self._covariance) / self._variance

    def chance(self) -> np.ndarray:
        """The gain to expect if the residuals were noise."""
        return self._noise * self._model.loss
