"""Ask any scikit-learn selector for subsets of given sizes, and time it."""

from collections.abc import Iterable
from time import thread_time
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel


class Picks(NamedTuple):
    columns: list[int]  # the table's, best first where the selector says
    scores: list[float]
    seconds: float
    ordered: bool


def _sized(selector: Any, k: int, n_columns: int) -> Any:
    """A copy set to keep k columns. One that has no such setting keeps what it likes."""
    offered: dict[str, float] = {"n_features_to_select": k, "k": k, "percentile": 100 * k / n_columns}
    if isinstance(selector, SelectFromModel):
        offered = {"max_features": k, "threshold": -np.inf}
    return clone(selector).set_params(
        **{name: offered[name] for name in offered.keys() & selector.get_params()}
    )


def fit_to_size(selector: Any, X: np.ndarray, y: np.ndarray, source: np.ndarray, k: int) -> Picks:
    """Pick k of the table's columns. ``source`` gives the table's column behind each of X's."""
    # Enough to reach k, even if every indicator of the widest categories comes first.
    asked = int(np.sort(np.bincount(source))[::-1][: k - 1].sum()) + 1
    sized = _sized(selector, asked, X.shape[1])
    start = thread_time()
    sized.fit(X, y)
    seconds = thread_time() - start
    scored = np.shape(getattr(sized, "scores_", ())) == source.shape
    scores = np.asarray(sized.scores_) if scored else np.full(len(source), np.nan)
    ordered = hasattr(sized, "order_")
    picked = np.asarray(sized.order_) if ordered else sized.get_support(indices=True)
    if not ordered:
        picked = picked[np.argsort(-scores[picked], kind="stable")]
    first_of_each = picked[np.sort(np.unique(source[picked], return_index=True)[1])]
    kept = first_of_each[:k] if ordered or asked > k else first_of_each
    return Picks(source[kept].tolist(), scores[kept].tolist(), seconds, ordered)


def subsets(
    selector: Any,
    X: np.ndarray,
    y: np.ndarray,
    source: np.ndarray,
    sizes: Iterable[int],
    *,
    timed: bool = True,
) -> dict[int, tuple[list[int], float]]:
    """The columns and the CPU seconds at each size.

    A selector with ``order_`` is fitted once, and smaller subsets are its prefixes. A greedy one is
    quicker for a smaller size, so it is fitted again if the times are wanted.
    """
    largest, *smaller = sorted(set(sizes), reverse=True)
    picks = fit_to_size(selector, X, y, source, largest)
    nested = picks.ordered and getattr(selector, "nested", True)
    once = nested and (not timed or getattr(selector, "ranks_once", True))
    found = {largest: (picks.columns, picks.seconds)}
    for k in smaller:
        again = picks._replace(columns=picks.columns[:k]) if once else fit_to_size(selector, X, y, source, k)
        found[k] = again.columns, again.seconds
    return found
