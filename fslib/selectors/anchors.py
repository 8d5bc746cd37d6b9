"""Comparing a sample of rows with all rows, in place of all with all, takes time linear in rows."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from fslib.selectors.checks import check_integer


def anchors_first(selector: Any, X: np.ndarray, y: Any) -> tuple[np.ndarray, Any, int]:
    """X and y with a random ``n_anchors`` of their rows at the top, and that number."""
    if selector.n_anchors is not None:
        check_integer("n_anchors", selector.n_anchors, 1)
    if selector.n_anchors is None or selector.n_anchors >= len(X):
        return X, y, len(X)
    order = check_random_state(selector.random_state).permutation(len(X))
    return X[order], None if y is None else y[order], int(selector.n_anchors)
