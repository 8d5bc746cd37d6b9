"""A regression target, on the scale that the methods work with."""

import numpy as np

MOST_LONE = 5  # outliers, which are then taken for slips


def standardised(y: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1, so that the tie rule and a solver's floors mean the same in any unit."""
    y = (y - y.min()) / np.ptp(y)  # first, so that no square overflows or vanishes
    return (y - y.mean()) / y.std()


def _middle_and_reach(y: np.ndarray) -> tuple[float, float]:
    """The median, and the distance from it that holds nine in ten of the other values."""
    middle = np.quantile(y, 0.5, method="lower")
    return middle, np.quantile(np.abs(y[y != middle] - middle), 0.9, method="lower")


def fenced(y: np.ndarray) -> np.ndarray:
    """Cut off at three times that distance, and centred."""
    y = y / 8  # so that nothing here overflows
    middle, reach = _middle_and_reach(y)
    return np.clip(y - middle, -3 * reach, 3 * reach)


def without_lone_outliers(y: np.ndarray) -> np.ndarray:
    """Cut off at seven times that distance, in its own units, unless enough lie beyond to learn from."""
    middle, reach = _middle_and_reach(y)
    clipped = np.clip(y, middle - 7 * reach, middle + 7 * reach)
    return clipped if np.count_nonzero(clipped != y) <= MOST_LONE else y
