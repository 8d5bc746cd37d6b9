"""Ties, which rounding must not decide. Scores within TIE are equal, and the lower position wins."""

import numpy as np

TIE = 1e-12


def best(scores: np.ndarray) -> int:
    """The lowest position among those that tie for the largest score."""
    return int((scores >= scores[scores.argmax()] - TIE).argmax())


def tied_groups(scores: np.ndarray, margin: float = TIE) -> np.ndarray:
    """For each score, the number of its group of ties, from 0 for the largest."""
    order = np.argsort(-scores, kind="stable")
    groups = np.empty(len(scores), np.intp)
    groups[order] = np.cumsum(np.r_[False, scores[order[1:]] < scores[order[:-1]] - margin])
    return groups


def ranking(scores: np.ndarray) -> np.ndarray:
    """Positions from the largest score to the smallest, the lower position first in a tie."""
    return np.argsort(tied_groups(scores), kind="stable")


def stretched(X: np.ndarray) -> np.ndarray:
    """Each column longer by a fixed share under 1e-4, for a solver that would break ties by rounding.

    Distances between rows then rarely tie, nor do copies of a column, and yet equal rows stay equal.
    """
    return X * (1 + 1e-4 * np.random.default_rng(0).random(X.shape[1]))
