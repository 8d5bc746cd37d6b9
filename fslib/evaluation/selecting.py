"""Ask any scikit-learn selector for subsets of given sizes, and time it."""

from collections.abc import Collection
from operator import attrgetter
from time import thread_time
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel

from fslib.evaluation.model_rankers import ModelRanking, weights_of
from fslib.selectors import FDRSelector, Selector, SequentialSearch
from fslib.selectors.robust import Robust

Size = int | None  # None leaves it to the selector


class Seen(NamedTuple):
    """What a selector is fitted to."""

    X: Any
    y: np.ndarray | None
    source: np.ndarray  # the table's column behind each of X's
    task: str
    groups: np.ndarray | None = None


class Picks(NamedTuple):
    columns: list[int]  # the table's, best first where the selector says
    scores: list[float]
    seconds: float
    ordered: bool

    def first(self, k: int) -> "Picks":
        return self._replace(columns=self.columns[:k], scores=self.scores[:k])


def _is_nested(selector: Any) -> bool:
    return getattr(selector, "nested", True)


def _size_settings(selector: Any, k: Size, n_columns: int) -> dict[str, float]:
    if k is None:
        return {}
    offered: dict[str, float] = {"n_features_to_select": k, "k": k, "percentile": 100 * k / n_columns}
    if isinstance(selector, SelectFromModel):
        offered = {"max_features": k, "threshold": -np.inf}
    return {name: offered[name] for name in offered.keys() & selector.get_params()}


def takes_size(selector: Any) -> bool:
    return bool(_size_settings(selector, 1, 1))


def _telling(scores: np.ndarray) -> np.ndarray:
    if not (scores > -np.inf).any():
        raise ValueError("Every column's score is NaN or minus infinity.")
    return scores


def _importances(fitted: Any, picked: np.ndarray, n_columns: int) -> np.ndarray:
    """A score for each column: the selector's own, or the weight that its model gives; else NaN."""
    if np.shape(getattr(fitted, "scores_", ())) == (n_columns,):
        scores = np.asarray(fitted.scores_, dtype=float)
        return scores if isinstance(fitted, Selector) else _telling(scores)  # a backward search scores none
    scores = np.full(n_columns, np.nan)
    model = getattr(fitted, "estimator_", None)
    getter = getattr(fitted, "importance_getter", "auto")
    if isinstance(getter, str):
        getter = weights_of if getter == "auto" else attrgetter(getter)
    found = getter(model)
    if found is not None:
        weights = _telling(np.linalg.norm(np.atleast_2d(found), axis=0))
        if len(weights) in (n_columns, len(picked)):  # RFE's last model saw only the picks
            scores[slice(None) if len(weights) == n_columns else np.sort(picked)] = weights
    return scores


def _checked(picked: Any, n_columns: int, may_be_none: bool) -> np.ndarray:
    picked = np.asarray(picked)
    if not picked.size:
        if may_be_none:
            return np.empty(0, np.intp)
        raise ValueError("It picked no column.")
    if picked.ndim != 1 or picked.dtype.kind not in "iu" or picked.min() < 0 or picked.max() >= n_columns:
        raise ValueError(f"Picks must be positions from 0 to {n_columns - 1}; got {picked.tolist()}.")
    if len(np.unique(picked)) < len(picked):
        raise ValueError(f"It picked a column twice: {picked.tolist()}.")
    return picked


def _fit(selector: Any, seen: Seen, asked: Size) -> Picks:
    """Ask for some of X's columns, and give the table's columns behind them."""
    X, y, source, task, groups = seen
    fitted = clone(selector).set_params(**_size_settings(selector, asked, X.shape[1]))
    if isinstance(fitted, Selector):
        fitted.task = task  # an attribute, since a subclass may not take it as an argument
    if isinstance(fitted, Robust | SequentialSearch):
        fitted.clip_outliers = False  # the fold's view decides what becomes of outliers
    options = {"groups": groups} if isinstance(fitted, FDRSelector) else {}
    start = thread_time()
    fitted.fit(X, y, **options)
    seconds = thread_time() - start
    ordered = hasattr(fitted, "order_")
    if not ordered:
        shape = np.shape(fitted.get_support())
        if shape != source.shape:
            raise ValueError(f"get_support gave shape {shape} for {len(source)} columns.")
    has_own_size = asked is None or not takes_size(selector)
    picked = _checked(
        fitted.order_ if ordered else fitted.get_support(indices=True), len(source), has_own_size
    )
    scores = _importances(fitted, picked, len(source))
    if not ordered:
        picked = picked[np.argsort(-scores[picked], kind="stable")]
    kept = picked[np.sort(np.unique(source[picked], return_index=True)[1])]
    return Picks(source[kept].tolist(), scores[kept].tolist(), seconds, ordered)


def _fit_to_size(selector: Any, seen: Seen, k: int) -> Picks:
    # Enough to reach k, even if every indicator of the widest categories comes first.
    enough = int(np.sort(np.bincount(seen.source))[::-1][: k - 1].sum()) + 1
    # Only a ranking can be cut back afterwards. Any other selector is asked for more until it has k.
    asked = enough if isinstance(selector, Selector | ModelRanking) and _is_nested(selector) else k
    picks = _fit(selector, seen, asked)
    while takes_size(selector) and len(picks.columns) < k and asked < enough:
        asked = min(asked + k - len(picks.columns), enough)
        picks = _fit(selector, seen, asked)
    if picks.ordered or (asked > k and not np.isnan(picks.scores).all()):
        return picks.first(k)
    return picks


def subsets(selector: Any, seen: Seen, sizes: Collection[Size], *, timed: bool) -> dict[Size, Picks]:
    """The table's columns at each size.

    A selector with ``order_`` is fitted once, and smaller subsets are its prefixes. A greedy one is
    quicker for a smaller size, so it is fitted again if the times are wanted.
    """
    found: dict[Size, Picks] = {None: _fit(selector, seen, None)} if None in sizes else {}
    largest = None if takes_size(selector) else found.get(None)
    for k in sorted({size for size in sizes if size}, reverse=True):
        if largest and not (largest.ordered or takes_size(selector)):
            found[k] = largest
        elif (
            largest and largest.ordered and _is_nested(selector) and not (timed and _costs_by_size(selector))
        ):
            found[k] = largest.first(k)
        else:
            found[k] = _fit_to_size(selector, seen, k)
        largest = largest or found[k]
    return found


def _costs_by_size(selector: Any) -> bool:
    return not getattr(selector, "ranks_once", True)
