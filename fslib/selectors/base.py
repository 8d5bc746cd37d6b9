"""What every selector shares: validation, and the scikit-learn interface."""

import warnings
from contextlib import suppress
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.validation import check_is_fitted, validate_data

from fslib.data.frames import is_frame
from fslib.data.sparse import stored_values
from fslib.data.target import read_target
from fslib.errors import InputError
from fslib.selectors import target
from fslib.selectors.checks import check_choice, check_fraction, check_integer
from fslib.selectors.core.binning import quantile_codes
from fslib.selectors.inputs import Features, read_features, read_y, target_sheet
from fslib.selectors.ties import ranking
from fslib.task_names import TASK_NAMES, UNSUPERVISED


def subset_size(asked: Any, n_columns: int) -> int:
    """The number of columns that ``n_features_to_select`` stands for."""
    if asked is None:
        return max(n_columns // 2, 1)
    if isinstance(asked, Integral):
        check_integer("n_features_to_select", asked, 1)
        return int(asked)
    check_fraction("n_features_to_select", asked)
    return max(int(round(float(asked) * n_columns, 9)), 1)  # 0.29 * 100 is a little under 29


def constant_columns(X: Any) -> np.ndarray:
    """A mask of the columns that hold one value."""
    if issparse(X):
        return (X.min(axis=0).toarray() == X.max(axis=0).toarray()).ravel()
    constant = (X[:: len(X) // 32 + 1] == X[0]).all(axis=0)  # a few rows clear most columns
    constant[constant] = (X[:, constant] == X[0, constant]).all(axis=0)
    return constant


def _is_all_constant(X: Any) -> bool:
    has_different_ends = not issparse(X) and np.any(X[0] != X[-1])  # which settles most tables at once
    return not has_different_ends and bool(constant_columns(X).all())


def _is_clean(X: Any) -> bool:
    """Whether the checks have nothing to do. On a small table they cost as much as a fit."""
    if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2 or not X.size:
        return False
    values = X.ravel(order="K")
    with np.errstate(all="ignore"):
        return bool(np.isfinite(values @ values))


class Selector(SelectorMixin, BaseEstimator):
    """The base of every selector. A subclass implements ``select``.

    If it can do without y, it also sets the class attribute ``needs_labels = False``.

    See `the theory chapter <theory.html#a-map-of-the-methods>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep; more than there are keeps all, with a warning. A float in (0, 1] is a
        fraction of them, rounded down but at least one. None keeps half.
    task : "classification", "regression" or None
        With None, y decides, as it does for ``recommend``. Fractions, or many whole numbers of which some are
        rare, are a regression target. Where whole numbers could well be either, a warning says what was
        assumed. Unless a method says otherwise, a regression target becomes classes: ``n_bins`` bins by
        quantile, or 10 if the method has no ``n_bins``. A method that needs no labels ignores it. One that
        needs them refuses "unsupervised".

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the selected columns, best first.
    scores_ : ndarray of float
        A score for each input column, in input order; NaN where the method gave none.

    References
    ----------
    Guyon, I. and Elisseeff, A. (2003). An introduction to variable and feature selection. *Journal of
    Machine Learning Research* 3, 1157–1182.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import Selector
    >>> class Widest(Selector):
    ...     def select(self, X, y, k):
    ...         spans = X.max(axis=0) - X.min(axis=0)
    ...         return (-spans).argsort()[:k], spans
    >>> X, y = load_wine(return_X_y=True)
    >>> Widest(2).fit_transform(X, y).shape
    (178, 2)
    """

    needs_labels = True
    #: Whether a smaller selection is always a prefix of a larger one.
    nested = True
    #: Whether a fit costs the same at every size.
    ranks_once = True
    #: Whether the method treats a column's values as unordered categories.
    nominal = False
    # Whether a study hands it the raw table, whatever the protocol's preparation.
    prepares_itself = False
    #: Also set here for a subclass whose ``__init__`` leaves it out.
    task: str | None = None
    # Whether the method has an equation of its own for a numeric target.
    _has_regression_form = False
    # Whether it takes categories, missing values and a sparse table.
    _takes_any_column = False
    # What fit finds in X.
    _is_category = np.zeros(0, bool)
    _has_missing = False
    _needs_frame = False

    def __init__(self, n_features_to_select: float | None = None, *, task: str | None = None) -> None:
        self.n_features_to_select = n_features_to_select
        self.task = task

    def select(self, X: np.ndarray, y: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return ``order_`` and ``scores_``. X is finite floats, and y holds 0, 1, 2, ...

        A method that needs no labels may get None for y.
        """
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose columns of the table X for y: class labels, or numbers to predict.

        Numbers may be held as objects or as text. A cell that the method cannot take is refused by its
        column.
        """
        X = self._checked_features(X, y)
        y = None if y is None or self.task == UNSUPERVISED else self._read_target(y, X.shape[0])
        self._warn_if_constant(X)
        self.order_, self.scores_ = self.select(self._as_seen(X), y, self._size(X.shape[1]))
        return self

    def transform(self, X: Any) -> Any:
        """The chosen columns. A DataFrame that has categories stays one, so that they do."""
        if not (is_frame(X) and self._keeps_frames()):
            return super().transform(X)
        check_is_fitted(self, "order_")
        validate_data(self, X, reset=False, skip_check_array=True)
        return _safe_indexing(X, self.get_support(indices=True), axis=1)

    def _keeps_frames(self) -> bool:
        return self._needs_frame

    def _warn_if_constant(self, X: Any) -> None:
        if _is_all_constant(X):
            warnings.warn("Every column is constant, so the selection means nothing.", stacklevel=3)

    def _checked_features(self, X: Any, y: Any) -> np.ndarray:
        check_choice("task", self.task, (None, *TASK_NAMES))
        if self.task == UNSUPERVISED and self.needs_labels:
            raise InputError(
                f"{type(self).__name__} needs labels. Without them, use AutoSelector, LaplacianScore or SPEC."
            )
        if _is_clean(X):
            features = Features(X, np.zeros(X.shape[1], bool))
            self._has_missing = False
        else:
            takes_missing = self.__sklearn_tags__().input_tags.allow_nan
            features = read_features(X, type(self).__name__, self._takes_any_column, takes_missing)
            self._has_missing = takes_missing and bool(
                np.isnan(stored_values(features.values).min(initial=0))
            )
        # It records the columns' names, and refuses a lack of y.
        validate_data(self, X if is_frame(X) else features.values, y, skip_check_array=True)
        self._is_category = features.is_category
        self._needs_frame = features.needs_frame
        return features.values

    def _read_target(self, y: Any, n_rows: int) -> np.ndarray | None:
        sheet = target_sheet(y, n_rows)
        if self.needs_labels:
            found = read_y(sheet, self.task)
            return found.values if found.classes else self._regression_target(found.values)
        with suppress(InputError):  # it may use classes, but does as well without
            found = read_target(sheet, 0, self.task)
            return found.values if found.classes else None
        return None

    def _as_seen(self, X: np.ndarray) -> np.ndarray:
        return X

    def _regression_target(self, y: np.ndarray) -> np.ndarray:
        if self._takes_numbers():
            return target.standardised(y)
        n_bins = getattr(self, "n_bins", None)
        return quantile_codes(y, int(n_bins) if isinstance(n_bins, Integral) else 10)

    def _takes_numbers(self) -> bool:
        """Whether ``select`` gets a regression target as standardised floats, and not as classes."""
        return self._has_regression_form

    def _size(self, n_columns: int) -> int:
        k = subset_size(self.n_features_to_select, n_columns)
        if k > n_columns:
            message = f"n_features_to_select={k}, but there are {n_columns} columns: all are kept."
            warnings.warn(message, stacklevel=3)
        return min(k, n_columns)

    def _held_back(self, X: np.ndarray) -> np.ndarray:
        """The columns to pick last. A constant one has no redundancy, so some criteria would favour it."""
        return constant_columns(X)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "order_")
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_any_column
        tags.input_tags.sparse = self._takes_any_column
        tags.target_tags.required = self.needs_labels
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Ranker(Selector):
    """A selector that scores all columns at once. A subclass implements ``score_features``.

    It takes the arguments of ``Selector``.

    See `the theory chapter <theory.html#a-map-of-the-methods>`__, and
    `write your own <your-selector.html#write-it>`__.

    References
    ----------
    Guyon, I. and Elisseeff, A. (2003). An introduction to variable and feature selection. *Journal of
    Machine Learning Research* 3, 1157–1182.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.feature_selection import f_classif
    >>> from fslib import Ranker
    >>> class Anova(Ranker):
    ...     def score_features(self, X, y):
    ...         return f_classif(X, y)[0]
    >>> X, y = load_wine(return_X_y=True)
    >>> Anova(3).fit(X, y).order_
    array([ 6, 12, 11])
    """

    def score_features(self, X: np.ndarray, y: Any) -> np.ndarray:
        """Return a score for each column. X is finite floats, and y holds 0, 1, 2, ..."""
        raise NotImplementedError

    def smallest_first(self) -> bool:
        """Override to return True where a smaller score is better."""
        return False

    def select(self, X: np.ndarray, y: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        held_back = self._held_back(X)
        scores = np.asarray(self.score_features(X, y), dtype=float)
        if scores.shape != (X.shape[1],):
            raise ValueError(f"score_features gave shape {scores.shape} for {X.shape[1]} columns.")
        if np.isnan(scores[~held_back]).all() and not held_back.all():
            raise ValueError("score_features gave NaN for every column.")
        merit = -scores if self.smallest_first() else scores
        return ranking(np.where(held_back | np.isnan(merit), -np.inf, merit))[:k], scores
