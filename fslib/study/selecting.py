"""Ask any scikit-learn selector for subsets of given sizes, and time it."""

from collections.abc import Iterable
from operator import attrgetter
from time import thread_time
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel

from fslib.selectors import Selector


class Picks(NamedTuple):
    columns: list[int]  # the table's, best first where the selector says
    scores: list[float]
    seconds: float
    ordered: bool


def _size_settings(selector: Any, k: int, n_columns: int) -> dict[str, float]:
    offered: dict[str, float] = {"n_features_to_select": k, "k": k, "percentile": 100 * k / n_columns}
    if isinstance(selector, SelectFromModel):
        offered = {"max_features": k, "threshold": -np.inf}
    return {name: offered[name] for name in offered.keys() & selector.get_params()}


def takes_size(selector: Any) -> bool:
    return bool(_size_settings(selector, 1, 1))


def _importances(fitted: Any, picked: np.ndarray, n_columns: int) -> np.ndarray:
    """A score for each column: the selector's own, or the weight that its model gives; else NaN."""
    if np.shape(getattr(fitted, "scores_", ())) == (n_columns,):
        scores = np.asarray(fitted.scores_, dtype=float)
        if np.isnan(scores).all() and not isinstance(fitted, Selector):  # a backward search scores none
            raise ValueError("Every column's score is NaN.")
        return scores
    scores, model = np.full(n_columns, np.nan), getattr(fitted, "estimator_", None)
    getter = getattr(fitted, "importance_getter", "auto")
    if getter == "auto":
        getter = next((name for name in ("coef_", "feature_importances_") if hasattr(model, name)), None)
    if getter and model is not None:
        weights = np.abs(np.atleast_2d((getter if callable(getter) else attrgetter(getter))(model))).sum(
            axis=0
        )
        if len(weights) in (n_columns, len(picked)):  # RFE's last model saw only the picks
            scores[slice(None) if len(weights) == n_columns else np.sort(picked)] = weights
    return scores


def _checked(picked: Any, n_columns: int) -> np.ndarray:
    picked = np.asarray(picked)
    if not picked.size:
        raise ValueError("It picked no column.")
    if picked.ndim != 1 or picked.dtype.kind not in "iu" or picked.min() < 0 or picked.max() >= n_columns:
        raise ValueError(f"Picks must be positions from 0 to {n_columns - 1}; got {picked.tolist()}.")
    if len(np.unique(picked)) < len(picked):
        raise ValueError(f"It picked a column twice: {picked.tolist()}.")
    return picked


def _fit(selector: Any, X: np.ndarray, y: np.ndarray, source: np.ndarray, asked: int) -> Picks:
    """Ask for some of X's columns, and give the table's columns behind them."""
    fitted = clone(selector).set_params(**_size_settings(selector, asked, X.shape[1]))
    start = thread_time()
    fitted.fit(X, y)
    seconds = thread_time() - start
    ordered = hasattr(fitted, "order_")
    picked = _checked(fitted.order_ if ordered else fitted.get_support(indices=True), len(source))
    scores = _importances(fitted, picked, len(source))
    if not ordered:
        picked = picked[np.argsort(-scores[picked], kind="stable")]
    kept = picked[np.sort(np.unique(source[picked], return_index=True)[1])]
    return Picks(source[kept].tolist(), scores[kept].tolist(), seconds, ordered)


def fit_to_size(selector: Any, X: np.ndarray, y: np.ndarray, source: np.ndarray, k: int) -> Picks:
    """Pick k of the table's columns. ``source`` gives the table's column behind each of X's."""
    # Enough to reach k, even if every indicator of the widest categories comes first.
    enough = int(np.sort(np.bincount(source))[::-1][: k - 1].sum()) + 1
    # Only a ranking can be cut back afterwards. Any other selector is asked for more until it has k.
    asked = enough if isinstance(selector, Selector) and selector.nested else k
    picks = _fit(selector, X, y, source, asked)
    while takes_size(selector) and len(picks.columns) < k and asked < enough:
        asked = min(asked + k - len(picks.columns), enough)
        picks = _fit(selector, X, y, source, asked)
    if picks.ordered or (asked > k and not np.isnan(picks.scores).all()):
        return picks._replace(columns=picks.columns[:k], scores=picks.scores[:k])
    return picks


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
    if not (picks.ordered or takes_size(selector)):
        return dict.fromkeys([largest, *smaller], (picks.columns, picks.seconds))
    found = {largest: (picks.columns, picks.seconds)}
    for k in smaller:
        again = picks._replace(columns=picks.columns[:k]) if once else fit_to_size(selector, X, y, source, k)
        found[k] = again.columns, again.seconds
    return found
