import warnings
from numbers import Real
from typing import Any, Self

import numpy as np

from fslib.data.frames import groups_in
from fslib.errors import InputError
from fslib.selectors.association import USUAL_RATE
from fslib.selectors.association.discoveries import discover
from fslib.selectors.base import Selector
from fslib.selectors.named_columns import named_columns


class FDRSelector(Selector):
    """The columns that are associated with the target, at a stated false discovery rate. There may be none.

    For each column it tests the null hypothesis that **the column is independent of the target, given the
    covariates**. Whether a value is missing counts as part of the column. The Benjamini-Hochberg procedure
    then chooses among the p-values. It shows association, and not cause: a near copy of a cause is a true
    discovery, and so is a marker of a confounder that is not in ``adjust``.

    The test is an F test on normal scores, so an outlier counts only as the largest value. It looks for a
    shift, a difference in spread, and a difference in what is missing. It is blind to columns that matter
    only in combination. The rate holds on average over tables, and approximately, if:

    - the rows are independent, or the ``groups`` are;
    - the covariates act on the column or on the target through smooth curves, with simple interactions;
    - the tests are independent or positively dependent, as they usually are for correlated columns.

    See `the chapter <false-discoveries.html>`__, with `the evidence <false-discoveries.html#does-it-hold>`__.

    Parameters
    ----------
    fdr : float
        The expected share of the selected columns that are false discoveries.
    adjust : list
        Covariates, such as a batch, a site or age: names of X's columns, or positions for an array. They are
        never selected. A row that lacks one is left out, with a warning. A covariate that determines the
        target is refused.
    task : "classification", "regression" or None
        As in ``Selector``. A regression target counts by its ranks. Give "regression" for ordered grades,
        which has more power than taking them for classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the discoveries, by p-value.
    p_values_ : ndarray of float
        For each column, before any correction for their number. NaN for a covariate.
    q_values_ : ndarray of float
        For each column, the least ``fdr`` at which it is selected. NaN for a covariate.
    clusters_ : ndarray of int
        For each column, the number of its cluster of near copies, from 0 for the best; -1 if it is not
        selected. A column joins a better one with which it shares half of its variance, beyond the
        covariates. The rate is for columns, and not for clusters.
    scores_ : ndarray of float
        Minus the base-10 logarithm of the p-values.

    References
    ----------
    Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and powerful
    approach to multiple testing. *Journal of the Royal Statistical Society B* 57, 289–300.

    Examples
    --------
    >>> import numpy as np
    >>> from fslib import FDRSelector
    >>> rng = np.random.default_rng(1)
    >>> X = rng.normal(size=(200, 50))
    >>> X[:, 1] += 2 * X[:, 0]  # it goes with the target only through column 0
    >>> y = X[:, 0] + X[:, 2] + rng.normal(size=200)
    >>> sorted(FDRSelector(0.01).fit(X, y).order_.tolist())
    [0, 1, 2]
    >>> FDRSelector(0.01, adjust=[0]).fit(X, y).order_
    array([2])
    """

    prepares_itself = True
    _has_regression_form = True
    _takes_any_column = True
    p_values_: np.ndarray
    q_values_: np.ndarray
    clusters_: np.ndarray

    def __init__(self, fdr: float = USUAL_RATE, *, adjust: Any = (), task: str | None = None) -> None:
        self.fdr = fdr
        self.adjust = adjust
        self.task = task

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Test each column of the table X against y.

        Rows with the same label in ``groups``, such as a patient's visits, need not be independent. There
        must be ten rows or groups. Where the target varies within groups, the groups must agree, which costs
        power. So give sites or batches whose rows are independent to ``adjust`` instead.
        """
        if not (isinstance(self.fdr, Real) and 0 < float(self.fdr) < 1):
            raise InputError(f"fdr must be a share between 0 and 1, such as 0.1; got {self.fdr!r}.")
        values = self._checked_features(X, y)
        n_rows, width = values.shape
        target: Any = self._read_target(y, n_rows)
        names = list(X.columns) if hasattr(X, "columns") else range(width)
        adjust = named_columns("adjust", self.adjust, names)
        group = None if groups is None else groups_in(groups, n_rows)
        self._warn_if_constant(values)

        found = discover(values, self._is_category, target, self.fdr, adjust, group)
        for warning in found.warnings:
            warnings.warn(warning, stacklevel=2)
        self.order_ = found.order
        self.p_values_ = found.p_values
        self.q_values_ = found.q_values
        self.clusters_ = found.clusters
        self.scores_ = np.abs(np.log10(np.maximum(found.p_values, np.finfo(float).tiny)))
        return self


class ByPValue(FDRSelector):
    """The method ``fdr``. Where a size is wanted, as in ``recommend``, it gives the least p-values."""

    def __init__(self, n_features_to_select: float | None = None, *, task: str | None = None) -> None:
        super().__init__(task=task)
        self.n_features_to_select = n_features_to_select

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        super().fit(X, y, groups)
        if self.n_features_to_select is not None:
            by_p_value = np.argsort(self.p_values_, kind="stable")
            others = by_p_value[self.clusters_[by_p_value] < 0]
            self.order_ = np.concatenate([self.order_, others])[: self._size(len(by_p_value))]
        return self
