from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from fslib.selectors.base import Ranker


class RandomSelector(Ranker):
    """A random subset of the columns that vary: the baseline that any method should beat.

    See `the audit chapter <audit.html#better-than-chance>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction. None keeps half.
    random_state : int, RandomState or None
        The seed. The default makes the pick repeatable.

    References
    ----------
    Guyon, I. and Elisseeff, A. (2003). An introduction to variable and feature selection. *Journal of
    Machine Learning Research* 3, 1157–1182.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import RandomSelector
    >>> RandomSelector(3, random_state=0).fit(load_wine().data).order_
    array([ 8,  7, 10])
    """

    needs_labels = False

    def __init__(self, n_features_to_select: float | None = None, *, random_state: Any = 0) -> None:
        self.n_features_to_select = n_features_to_select
        self.random_state = random_state

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        return check_random_state(self.random_state).random_sample(X.shape[1])
