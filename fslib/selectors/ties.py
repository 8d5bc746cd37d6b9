"""The one rule for ties: scores within TIE are equal, and the lower position wins."""

import numpy as np

TIE = 1e-12


def best(scores: np.ndarray) -> int:
    """The lowest position among those that tie for the largest score."""
    return int((scores >= scores[scores.argmax()] - TIE).argmax())


def ranking(scores: np.ndarray) -> np.ndarray:
    """Positions from the largest score to the smallest, the lower position first in a tie."""
    order = np.argsort(-scores, kind="stable")
    tied_group = np.cumsum(np.r_[False, scores[order[1:]] < scores[order[:-1]] - TIE])
    return order[np.lexsort((order, tied_group))]
