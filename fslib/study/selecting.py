"""Ask any scikit-learn selector for subsets of given sizes, and time it."""

from collections.abc import Iterable
from time import thread_time
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel

Subset = tuple[list[int], float]  # columns, best first where the selector says; CPU seconds


def _sized(selector: Any, k: int, n_columns: int) -> Any:
    """A copy set to keep k columns. One that has no such setting keeps what it likes."""
    offered: dict[str, float] = {"n_features_to_select": k, "k": k, "percentile": 100 * k / n_columns}
    if isinstance(selector, SelectFromModel):
        offered = {"max_features": k, "threshold": -np.inf}
    return clone(selector).set_params(
        **{name: offered[name] for name in offered.keys() & selector.get_params()}
    )


def _fit(selector: Any, X: np.ndarray, y: np.ndarray, source: np.ndarray, k: int) -> tuple[Subset, bool]:
    """The subset, and whether it is in order."""
    # Enough to reach k of the table's columns, even if every indicator of the widest comes first.
    asked = int(np.sort(np.bincount(source))[::-1][: k - 1].sum()) + 1
    sized = _sized(selector, asked, X.shape[1])
    start = thread_time()
    sized.fit(X, y)
    seconds = thread_time() - start
    ordered = hasattr(sized, "order_")
    if ordered:
        picked = np.asarray(sized.order_)
    else:
        picked = sized.get_support(indices=True)
        if np.shape(getattr(sized, "scores_", None)) == source.shape:
            picked = picked[np.argsort(-sized.scores_[picked], kind="stable")]
    columns = list(dict.fromkeys(source[picked].tolist()))
    return (columns[:k] if ordered or asked > k else columns, seconds), ordered


def subsets(
    selector: Any,
    X: np.ndarray,
    y: np.ndarray,
    source: np.ndarray,
    sizes: Iterable[int],
    *,
    timed: bool = True,
) -> dict[int, Subset]:
    """The table's columns at each size. ``source`` gives the table's column behind each of X's.

    A selector with ``order_`` is fitted once, and smaller subsets are its prefixes. A greedy one is
    quicker for a smaller size, so it is fitted again if the times are wanted.
    """
    largest, *smaller = sorted(set(sizes), reverse=True)
    (columns, seconds), ordered = _fit(selector, X, y, source, largest)
    nested = ordered and getattr(selector, "nested", True)
    once = nested and (not timed or getattr(selector, "ranks_once", True))
    found = {k: (columns[:k], seconds) if once else _fit(selector, X, y, source, k)[0] for k in smaller}
    return {largest: (columns, seconds), **found}
