"""AutoSelector with one part taken out, to measure what that part adds."""

from collections.abc import Iterator

import numpy as np

from fslib.selectors.auto import AutoSelector, Pick, forward_picks
from fslib.selectors.core.terms import terms_of

_WITHOUT = {"products": {"most_partners": 0}, "bar": {"strictness": 0}, "memory": {"memory": 0}, "bends": {}}


class Without(AutoSelector):
    ranks_once = True  # its times are of no interest, so one fit serves every size

    def __init__(self, part: str, n_features_to_select: float | None = None) -> None:
        super().__init__(n_features_to_select)
        self.part = part

    def _path(self, X: np.ndarray, y: np.ndarray) -> Iterator[Pick]:
        terms = terms_of(X, self._is_category, **({"degree": 1} if self.part == "bends" else {}))
        return forward_picks(terms, y, **_WITHOUT[self.part])


no_bends, no_products, no_bar, no_memory = map(Without, ["bends", "products", "bar", "memory"])
