"""The method auto with a part taken out, to measure what that part adds."""

from collections.abc import Iterator
from typing import Any

from fslib.selectors.auto import ForwardSelector
from fslib.selectors.core.polynomials import DEGREE
from fslib.selectors.core.terms import Terms
from fslib.selectors.forward_selection import Pick, forward_picks

# Recorded runs know these by name: "bends" is the polynomials, and "bar" the threshold.
_WITHOUT: dict[str, dict[str, Any]] = {
    "products": {"n_partners": 0},
    "bar": {"strictness": 0},
    "memory": {"memory": 0},
    "bends": {},
}
_WITHOUT["all"] = _WITHOUT["products"] | _WITHOUT["bar"] | _WITHOUT["memory"]


class Without(ForwardSelector):
    ranks_once = True  # its times are of no interest, so one fit serves every size

    def __init__(self, part: str, n_features_to_select: float | None = None) -> None:
        super().__init__(n_features_to_select)
        self.part = part

    def _path(self, X: Any, *arguments: Any) -> Iterator[Pick]:
        degree = 1 if self.part in ("bends", "all") else DEGREE
        return forward_picks(Terms(X, self._is_category, degree), *arguments, **_WITHOUT[self.part])


no_bends, no_products, no_bar, no_memory, plain = map(Without, ["bends", "products", "bar", "memory", "all"])
