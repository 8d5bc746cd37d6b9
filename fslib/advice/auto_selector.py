import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from fslib.advice import TOLERANCE
from fslib.advice.auto_order import Ranking, auto_order
from fslib.advice.frames import with_row_roles
from fslib.advice.keep import check_room, names_to_keep, positions_of
from fslib.advice.selection import measured_selection
from fslib.advice.size_rule import CURVE_COLUMNS, size_rule_for
from fslib.advice.sparse import dense_if_small
from fslib.advice.splitting import Splitting
from fslib.data import Table
from fslib.data.categorical import Categorical
from fslib.data.numeric import Numeric
from fslib.data.schema import Column, Schema
from fslib.data.target import no_target
from fslib.errors import InputError
from fslib.selectors.auto import ForwardSelector
from fslib.selectors.inputs import read_y, target_sheet
from fslib.selectors.unsupervised import NEEDS_A_SIZE


class AutoSelector(ForwardSelector):
    """The fewest columns that serve your model as well as all do, by cross-validation. It may keep them all.

    It takes a raw DataFrame or a sparse matrix. Two orders of the columns compete. One is ``auto``'s, forward
    selection by least squares with terms for curves, products, categories and missing values. The other is
    the model's own, by recursive elimination, if it has coefficients or importances. Each is tried at up to
    ten sizes. Of the subsets that score within the tolerance of all columns, it keeps the smallest whose
    squared error, or Brier score, is also within the tolerance of the least.

    Given a size and no model, it only follows ``auto``'s order, which is quick. That order misses columns
    that matter only together, if none of them matters alone. It reads at most 100,000 rows.

    With ``task="unsupervised"`` it needs no y, and must be given a size. It then picks the columns that best
    reproduce an embedding of the rows' neighbour graph, as MCFS does, from at most 5,000 rows. The columns'
    units do not matter.

    See `how the size is chosen <your-data.html#score-against-size>`__,
    `how auto works <multiclass-loss.html#how-auto-works>`__,
    `how it compares <selection-today.html#the-contest>`__, and
    `what it does without labels <no-labels.html#does-it-help>`__.

    Parameters
    ----------
    n_features_to_select : int, float or None
        How many columns to keep, or what fraction, those in ``keep`` included. None measures it.
    task : "classification", "regression", "unsupervised" or None
        As in ``Selector``. A regression target's outliers are clipped.
    model : str, estimator or None
        The model that will use the columns: a built-in name or any scikit-learn estimator. It gets them as
        ``Preparation`` gives them. With None, the size must satisfy both "linear" and "boosting".
    metric : str or None
        By default "balanced_accuracy" for classes, and "r2" for numbers.
    tolerance : float
        How far the score may fall under that of all columns. It is in the metric's units, or a share of the
        error for "rmse" and "mae".
    cv : int, splitter, iterable or None
        By default five shuffled folds, which keep classes in proportion, and groups and copies of a row
        together. For rows in the order of time, give ``TimeSeriesSplit()``.
    keep : list
        Columns that must stay, by name, or by position for an array. They come first, and later picks are
        judged by what they add.
    n_jobs : int or None
        Threads for ``auto``'s order; -1 uses every core. The picks do not depend on it.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the selected columns, best first.
    scores_ : ndarray of float
        For each pick, about the share of the target's variance that it adds, or in the model's own order its
        share of the importance. NaN for any other column.
    curve_ : DataFrame
        What was measured: a row for each ``method``, ``size`` and ``model``, with the ``score``, its standard
        ``error``, its ``difference`` from all columns, the ``squared_error``, and whether it was ``chosen``.
        The choice was made from these, so for a score to expect use ``recommend``. It is empty if no model
        was fitted.

    References
    ----------
    Chen, S., Billings, S. A. and Luo, W. (1989). Orthogonal least squares methods and their application to
    non-linear system identification. *International Journal of Control* 50, 1873–1896.

    Cai, D., Zhang, C. and He, X. (2010). Unsupervised feature selection for multi-cluster data. *KDD*.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fslib import AutoSelector
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> list(X.columns[AutoSelector(3).fit(X, y).order_])
    ['flavanoids', 'proline', 'color_intensity']
    >>> selector = AutoSelector(model="linear", keep=["ash"]).fit(X, y)
    >>> X.columns[selector.order_[0]]
    'ash'
    """

    def __init__(
        self,
        n_features_to_select: float | None = None,
        *,
        task: str | None = None,
        model: Any = None,
        metric: str | None = None,
        tolerance: float = TOLERANCE,
        cv: Any = None,
        keep: Any = (),
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_features_to_select, task=task, n_jobs=n_jobs)
        self.model = model
        self.metric = metric
        self.tolerance = tolerance
        self.cv = cv
        self.keep = keep

    @property
    def nested(self) -> bool:  # type: ignore[override]
        return self.model is None

    def fit(self, X: Any, y: Any = None, groups: Any = None, sample_weight: Any = None) -> Self:
        """Choose columns of the table X for y.

        Rows with the same label in ``groups`` stay in one fold. ``sample_weight`` counts in selecting,
        fitting and scoring; only its proportions matter.
        """
        table = self._table(X, y)
        if not self.needs_labels:
            self._check_unsupervised(sample_weight)
        splitting = None if self.cv is None else Splitting(self.cv, len(table.y))
        table = with_row_roles(table, groups, sample_weight)
        width = len(table.columns)
        names = list(X.columns) if hasattr(X, "columns") else range(width)
        keep = positions_of(table, names_to_keep(self.keep, names))
        size = None if self.n_features_to_select is None else self._size(width)
        check_room(keep, size)
        if self.needs_labels:
            # A mistake is refused even where it is not used.
            size_rule_for(table, self.metric, self.tolerance)

        self.curve_ = pd.DataFrame(columns=CURVE_COLUMNS)
        if size and self.model is None:
            ranking = auto_order(table, size, keep, self.n_jobs)
        else:
            ranking = self._measured(table, size, keep, splitting)
        self.order_ = np.array(list(ranking))
        self.scores_ = np.full(width, np.nan)
        self.scores_[self.order_] = list(ranking.values())
        return self

    def _check_unsupervised(self, sample_weight: Any) -> None:
        if self.n_features_to_select is None:
            raise InputError(f"{NEEDS_A_SIZE} For example: AutoSelector(20, task='unsupervised').")
        given = {"model": self.model, "metric": self.metric, "cv": self.cv, "sample_weight": sample_weight}
        for name, value in given.items():
            if value is not None:
                raise InputError(f"With task='unsupervised', AutoSelector takes no {name}. Leave it out.")

    def _table(self, X: Any, y: Any) -> Table:
        values = self._checked_features(X, y)
        n_rows = values.shape[0]
        target = read_y(target_sheet(y, n_rows), self.task) if self.needs_labels else no_target(n_rows)
        self._warn_if_constant(values)
        names = map(str, X.columns if hasattr(X, "columns") else range(values.shape[1]))
        columns: list[Column] = [Numeric(name, np.nan) for name in names]
        for at in np.flatnonzero(self._is_category):
            n_levels = int(np.nanmax(values[:, at], initial=0)) + 1
            columns[at] = Categorical(columns[at].name, tuple(map(str, range(n_levels))), False)
        return Table(values, target.values, Schema(tuple(columns)), target.task, tuple(target.classes), "y")

    def _measured(
        self, table: Table, size: int | None, keep: list[int], splitting: Splitting | None
    ) -> Ranking:
        X = table.X.astype(float, copy=False)
        table = dense_if_small(replace(table, X=X.tocsr())) if issparse(X) else replace(table, X=X)
        options = {"metric": self.metric, "tolerance": self.tolerance, "size": size, "n_jobs": self.n_jobs}
        selection = measured_selection(table, self.model, keep, splitting, **options)
        for warning in *table.notices, *selection.warnings:
            warnings.warn(warning, stacklevel=3)
        self.curve_ = selection.curve
        return selection.ranking
