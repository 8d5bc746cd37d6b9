"""Wrapper selection: search for the subset on which an estimator cross-validates best."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import MetaEstimatorMixin, clone, is_classifier, is_regressor
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from fslib.data.target import read_target
from fslib.errors import listed
from fslib.selectors import outliers
from fslib.selectors.base import Selector
from fslib.selectors.checks import check_boolean, check_choice
from fslib.selectors.inputs import target_sheet
from fslib.selectors.strategies import STRATEGIES, Search, Subset
from fslib.task_names import REGRESSION, TASK_NAMES


def _cross_validate(estimator: Any, scorer: Any, X: np.ndarray, y: Any, splits: list[Any]) -> float:
    scores = []
    for train, test in splits:
        y_train, y_test = (None, None) if y is None else (y[train], y[test])
        scores.append(scorer(clone(estimator).fit(X[train], y_train), X[test], y_test))
    return float(np.mean(scores))


class SequentialSearch(MetaEstimatorMixin, Selector):
    """Add or remove one column at a time, by an estimator's cross-validated score.

    See `the search chapter <search-chapter.html#five-ways-to-walk>`__.

    Parameters
    ----------
    estimator : estimator
        Any scikit-learn estimator or pipeline.
    n_features_to_select : int, float or None
        The size at which the search ends, or that as a fraction of the columns. None keeps half.
    strategy : str
        "forward", "backward", "bidirectional", "floating-forward" or "floating-backward".
    cv : int or splitter
        The folds, as ``cross_val_score`` takes them. The rows are split once, so all subsets meet the same.
    scoring : str, callable or None
        A scikit-learn scorer. None uses the estimator's own ``score``.
    forced : sequence of int or str
        Columns that every subset holds. They count toward the size.
    clip_outliers : bool
        Keep an outlier from costing a column its place, as in ``GreedySelector``. A warning names those
        columns, since ``transform`` gives their values as they are.
    n_jobs : int or None
        Processes that score a step's candidates.
    task : "classification", "regression" or None
        The estimator gets y as it is, so it decides the task. "regression" refuses a classifier.

    Attributes
    ----------
    history_ : list of dict
        Every step: its ``action`` ("start", "add" or "remove"), ``feature``, ``subset`` and ``score``.
    best_by_size_ : dict
        The best step at each size.
    evaluated_ : dict
        The score of every subset tried. None is scored twice.
    score_ : float
        The chosen subset's score. It was chosen for that score, so it overstates new data's.
    order_ : ndarray of int
        The chosen columns, as they entered.
    scores_ : ndarray of float
        The score when each chosen column entered; NaN for one that was always in.

    References
    ----------
    Pudil, P., Novovičová, J. and Kittler, J. (1994). Floating search methods in feature selection.
    *Pattern Recognition Letters* 15(11), 1119–1125.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from fslib import SequentialSearch
    >>> X, y = load_iris(return_X_y=True)
    >>> search = SequentialSearch(GaussianNB(), 2).fit(X, y)
    >>> search.order_
    array([3, 2])
    >>> round(search.score_, 2)
    0.96
    """

    needs_labels = False
    nested = False
    clip_outliers = True  # for a subclass whose ``__init__`` leaves it out

    def __init__(
        self,
        estimator: Any,
        n_features_to_select: float | None = None,
        *,
        strategy: str = "forward",
        cv: Any = 5,
        scoring: Any = None,
        forced: Sequence[int | str] = (),
        clip_outliers: bool = True,
        n_jobs: int | None = None,
        task: str | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.strategy = strategy
        self.cv = cv
        self.scoring = scoring
        self.forced = forced
        self.clip_outliers = clip_outliers
        self.n_jobs = n_jobs
        self.task = task

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Search. ``groups`` goes to the splitter."""
        check_choice("strategy", self.strategy, tuple(STRATEGIES))
        check_choice("task", self.task, (None, *TASK_NAMES))
        X = self._as_seen(self._checked_features(X, y))
        y = None if y is None else self._checked_target(np.asarray(y))
        k = self._size(X.shape[1])
        forced = self._forced_positions()
        if len(forced) > k:
            raise ValueError(f"forced has {len(forced)} columns, more than n_features_to_select={k}.")
        splits = list(check_cv(self.cv, y, classifier=is_classifier(self.estimator)).split(X, y, groups))
        scorer = check_scoring(self.estimator, self.scoring)
        with Parallel(self.n_jobs) as parallel:

            def score(subsets: list[Subset]) -> list[float]:
                work = delayed(_cross_validate)
                return parallel(work(self.estimator, scorer, X[:, subset], y, splits) for subset in subsets)

            search = Search(score, X.shape[1], forced)
            STRATEGIES[self.strategy](search, k)
        self.history_ = search.history
        self.best_by_size_ = search.best_by_size
        self.evaluated_ = search.scores
        chosen = search.best_by_size[k]
        self.score_ = chosen["score"]
        self.scores_ = np.full(X.shape[1], np.nan)
        if np.isnan(self.score_):
            raise ValueError("The scores are NaN. Check that scoring is defined on every fold of cv.")
        entered = dict.fromkeys(chosen["subset"], -1)
        for at, step in enumerate(search.history[: search.history.index(chosen) + 1]):
            if step["action"] == "add" and step["feature"] in entered:
                entered[step["feature"]] = at
                self.scores_[step["feature"]] = step["score"]
        self.order_ = np.array(sorted(entered, key=entered.__getitem__))
        return self

    def _checked_target(self, y: np.ndarray) -> np.ndarray:
        if self.task == "regression" and is_classifier(self.estimator):
            raise ValueError("task is 'regression', but estimator is a classifier. Pass a regressor.")
        if self.task == "regression" or (self.task is None and is_regressor(self.estimator)):
            for column in y.reshape(len(y), -1).T:  # an estimator may predict several
                read_target(target_sheet(column, len(y)), 0, REGRESSION)
        return y

    def _as_seen(self, X: np.ndarray) -> np.ndarray:
        if not check_boolean("clip_outliers", self.clip_outliers):
            return X
        filled = outliers.filled(X, X)
        columns = outliers.flattened_columns(filled)
        if not len(columns):
            return X
        names = getattr(self, "feature_names_in_", np.arange(X.shape[1]))[columns].tolist()
        warnings.warn(
            f"The search clipped the outliers of {listed(names)}, so the scores hold only if you do too. "
            "Pass clip_outliers=False to score the columns as they are.",
            stacklevel=3,
        )
        return np.where(np.isnan(X), np.nan, outliers.without_outliers(filled, columns))

    def _forced_positions(self) -> Subset:
        position: dict[Any, int] = {at: at for at in range(self.n_features_in_)}
        position |= {name: at for at, name in enumerate(getattr(self, "feature_names_in_", ()))}
        forced = [self.forced] if isinstance(self.forced, str) else self.forced
        absent = [column for column in forced if column not in position]
        if absent:
            raise ValueError(f"forced has columns that X lacks: {absent}.")
        return tuple(sorted({position[column] for column in forced}))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # A pipeline does not pass on that one of its steps imputes.
        steps = [step for _, step in self.estimator.steps] if isinstance(self.estimator, Pipeline) else []
        parts = [part for part in (self.estimator, *steps) if hasattr(part, "__sklearn_tags__")]
        tags.input_tags.allow_nan = any(get_tags(part).input_tags.allow_nan for part in parts)
        return tags
