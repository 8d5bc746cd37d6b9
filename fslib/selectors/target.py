"""Reading y: as classes, or as numbers to predict."""

import warnings
from numbers import Number

import numpy as np

from fslib.task_names import REGRESSION, TASK_NAMES

TASKS = (None, *TASK_NAMES)
_MANY_CLASSES = 20


def checked_target(y: np.ndarray) -> np.ndarray:
    """y with no empty label, and with a numeric type if it holds numbers as objects."""
    if y.dtype.kind not in "OU":
        return y
    labels = set(y.flat)
    if any(label is None or not str(label).strip() for label in labels):
        raise ValueError("y has an empty label. Drop those rows, or give them a value.")
    return y.astype(float) if all(isinstance(label, Number) for label in labels) else y


def is_regression(y: np.ndarray, task: str | None) -> bool:
    if task is None:
        return y.dtype.kind == "f" and bool((y != np.floor(y)).any())
    return task == REGRESSION


def as_numbers(y: np.ndarray) -> np.ndarray:
    """A regression target as floats."""
    if y.dtype.kind not in "biuf":
        raise ValueError(
            f"A regression target must be numbers, but y holds values like {str(y.flat[0])!r}. "
            "Convert it, or pass task='classification'."
        )
    y = y.astype(float)
    if not np.isfinite(y).all():
        raise ValueError("y has NaN or infinity. Drop those rows.")
    if y.min() == y.max():
        raise ValueError("y is constant, so there is nothing to predict.")
    return y


def standardised(y: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1, so that the tie rule and a solver's floors mean the same in any unit."""
    y = (y - y.min()) / np.ptp(y)  # first, so that no square overflows or vanishes
    return (y - y.mean()) / y.std()


def fenced(y: np.ndarray) -> np.ndarray:
    """Cut off at three times the distance from the median that holds nine values in ten."""
    y = y / 8  # so that nothing here overflows
    middle = np.quantile(y, 0.5, method="lower")
    reach = 3 * np.quantile(np.abs(y[y != middle] - middle), 0.9, method="lower")
    return np.clip(y - middle, -reach, reach)


def class_codes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class as 0, 1, 2, ... in the labels' order, and each class's size."""
    if y.dtype.kind == "i" and y.min() >= 0 and y.max() < len(y):  # the usual labels need no sort
        sizes = np.bincount(y)
        if sizes.all():
            return y.astype(np.intp), sizes
    codes = np.unique(y, return_inverse=True)[1]
    return codes, np.bincount(codes)


def warn_if_like_numbers(y: np.ndarray, sizes: np.ndarray) -> None:
    if len(sizes) > _MANY_CLASSES and y.dtype.kind in "iuf" and sizes.min() == 1:
        warnings.warn(
            f"y holds {len(sizes)} whole numbers, some in only one row, and they are taken as classes. "
            "Pass task='regression' if y is a quantity, or task='classification' to silence this.",
            stacklevel=5,
        )
