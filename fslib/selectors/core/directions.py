"""The directions of a growing regression, in whichever of three forms is smallest for the table's shape.

Each form does two jobs. ``add`` makes a term's direction, and returns every term's overlap with it.
``overlaps`` finds some new terms' overlaps with all the directions so far, from their dots with the form's
``vectors``.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.blas import daxpy
from scipy.sparse import csr_array, vstack

from fslib.selectors.core.terms import Terms

_MANY_ROWS = 5_000  # with fewer, the terms may well come to outnumber the rows


def centred(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values - (values @ weights)[..., None] / weights.sum()


class _Directions:
    """Those so far, as the rows of ``_kept``."""

    def __init__(self, terms: Terms, weights: np.ndarray, width: int) -> None:
        self._terms = terms
        self._weights = weights
        self._kept = self._room = np.empty((0, width))

    def _term(self, number: int) -> np.ndarray:
        return centred(self._terms.values(number), self._weights)

    def _keep(self, direction: np.ndarray) -> None:
        """Coefficients are one longer each time, and the earlier directions gain a zero."""
        count, width = self._kept.shape
        if count == len(self._room):  # it grows by half, since a copy costs as much as a step
            spare = max(count // 2, 16)
            widens = len(direction) > width
            self._room = np.zeros((count + spare, width + spare if widens else width))
            self._room[:count, :width] = self._kept
        self._kept = self._room[: count + 1, : len(direction)]
        self._kept[count] = direction


class _ByRows(_Directions):
    """For a wide table: each direction's value in every row."""

    def __init__(self, terms: Terms, weights: np.ndarray) -> None:
        super().__init__(terms, weights, terms.n_rows)

    def add(self, number: int, norm: float, columns: np.ndarray) -> np.ndarray:
        values = self._term(number)
        along_earlier = self._kept @ (self._weights * values)
        direction = (values - along_earlier @ self._kept) / norm
        self._keep(direction)
        return self._terms.dot(self._weights * direction, columns)

    def vectors(self) -> Iterator[np.ndarray]:
        return iter(self._kept)

    def overlaps(self, dots: Iterator[np.ndarray], new: slice) -> Iterable[np.ndarray]:
        return dots


class _ByTerms(_Directions):
    """For a long table: each direction's overlap with every term, as in Cholesky's factorisation."""

    def __init__(self, terms: Terms, weights: np.ndarray) -> None:
        super().__init__(terms, weights, terms.count)
        self._chosen: list[int] = []
        self._norms: list[float] = []

    def add(self, number: int, norm: float, columns: np.ndarray) -> np.ndarray:
        dots = self._terms.dot(self._weights * self._term(number), columns)
        overlaps = (dots - self._kept[:, number] @ self._kept) / norm
        self._keep(overlaps)
        self._norms.append(norm)
        self._chosen.append(number)
        return overlaps

    def vectors(self) -> Iterator[np.ndarray]:
        return map(self._term, self._chosen)

    def overlaps(self, dots: Iterator[np.ndarray], new: slice) -> Iterable[np.ndarray]:
        triangle = self._kept[:, self._chosen]
        np.fill_diagonal(triangle, self._norms)  # which have each term's own penalty in them
        overlaps = solve_triangular(triangle, np.array(list(dots)), trans="T", check_finite=False)
        self._kept[:, new] = overlaps
        return np.ascontiguousarray(overlaps)


class _ByCoefficients(_Directions):
    """For a large sparse table: each direction's coefficients over the chosen terms.

    A term less its usual value is sparse, and so is a sum of a few of them. So they are not centred, and a
    pass visits only the rows where a pick has a value. The means are allowed for afterwards.
    """

    def __init__(self, terms: Terms, weights: np.ndarray) -> None:
        super().__init__(terms, weights, 0)
        self._chosen = csr_array((0, terms.n_rows))
        self._means = np.empty(0)  # of the directions
        self._totals = terms.dot(weights, np.arange(terms.n_columns))

    def add(self, number: int, norm: float, columns: np.ndarray) -> np.ndarray:
        values = self._terms.values(number)
        along_earlier = self._kept @ (self._chosen @ (self._weights * centred(values, self._weights)))
        coefficients = np.append(-along_earlier @ self._kept, 1) / norm
        self._keep(coefficients)
        self._chosen = vstack([self._chosen, csr_array(values[None] - np.median(values))], format="csr")

        weighted = self._weights * (coefficients @ self._chosen)
        self._means = np.append(self._means, weighted.sum() / self._weights.sum())
        return daxpy(self._totals, self._terms.dot(weighted, columns), a=-self._means[-1])

    def vectors(self) -> Iterator[np.ndarray]:
        directions = (coefficients @ self._chosen for coefficients in self._kept)
        return chain([np.ones(self._terms.n_rows)], directions)

    def overlaps(self, dots: Iterator[np.ndarray], new: slice) -> Iterable[np.ndarray]:
        totals = self._totals[new] = next(dots)
        return (dot - mean * totals for dot, mean in zip(dots, self._means, strict=True))


def directions_for(terms: Terms, weights: np.ndarray) -> _ByRows | _ByTerms | _ByCoefficients:
    if terms.is_sparse and terms.n_rows >= _MANY_ROWS:
        return _ByCoefficients(terms, weights)
    return _ByRows(terms, weights) if terms.n_rows <= terms.count else _ByTerms(terms, weights)
