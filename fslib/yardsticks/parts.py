"""AutoSelector with a part taken out, to measure what that part adds."""

from collections.abc import Iterator

import numpy as np

from fslib.selectors.auto import AutoSelector, Pick, forward_picks
from fslib.selectors.core.polynomials import DEGREE
from fslib.selectors.core.terms import Terms

# Recorded runs know these by name: "bends" is the polynomials, and "bar" the threshold.
_WITHOUT = {"products": {"n_partners": 0}, "bar": {"strictness": 0}, "memory": {"memory": 0}, "bends": {}}
_WITHOUT["all"] = _WITHOUT["products"] | _WITHOUT["bar"] | _WITHOUT["memory"]


class Without(AutoSelector):
    ranks_once = True  # its times are of no interest, so one fit serves every size

    def __init__(self, part: str, n_features_to_select: float | None = None) -> None:
        super().__init__(n_features_to_select)
        self.part = part

    def _path(self, X: np.ndarray, y: np.ndarray) -> Iterator[Pick]:
        degree = 1 if self.part in ("bends", "all") else DEGREE
        return forward_picks(Terms(X, self._is_category, degree), y, **_WITHOUT[self.part])


no_bends, no_products, no_bar, no_memory, plain = map(Without, ["bends", "products", "bar", "memory", "all"])
