"""A table as models see it under the robust preparation, learnt from the training rows."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from fslib.evaluation.encoding import Encoded
from fslib.selectors.checks import check_choice
from fslib.selectors.frames import as_frame
from fslib.task_names import REGRESSION, TASK_NAMES

_FENCE = 7  # times the distance from the median that holds nine values in ten: 11.5 normal deviations
_LARGEST = 1e30  # single precision can hold it


def _at_share(X: np.ndarray, *shares: float) -> list[np.ndarray]:
    """Quantiles that are cells of X, since interpolating could overflow. NaN for an empty column."""
    ordered, last = np.sort(X, axis=0), np.maximum((~np.isnan(X)).sum(axis=0) - 1, 0)
    return [ordered[(share * last).astype(int), np.arange(X.shape[1])] for share in shares]


def _bent(z: np.ndarray, limit: np.ndarray, bend: np.ndarray) -> np.ndarray:
    z = np.clip(np.nan_to_num(z), -limit, limit)
    z[:, bend] = np.arcsinh(z[:, bend])
    return z


class _Numbers:
    """Standardises. A column with values past the fence is cut off there, and its tails are drawn in."""

    def __init__(self, X: np.ndarray, quantity: np.ndarray | None) -> None:
        self._centre = np.nan_to_num(_at_share(X, 0.5)[0]) / 2  # halves, so that no difference overflows
        distance = np.abs(X / 2 - self._centre)
        unit, reach, furthest = _at_share(np.where(distance > 0, distance, np.nan), 0.5, 0.9, 1)
        self._unit = np.nan_to_num(unit, nan=np.inf)
        with np.errstate(over="ignore"):
            self._limit = np.minimum(np.nan_to_num(reach / unit) * _FENCE, _LARGEST)
            self._bend = furthest / _FENCE > reach
            if quantity is not None:  # new rows may reach further along a tail
                self._limit = np.where(self._bend, self._limit, np.fmax(self._limit, 3 * (furthest / unit)))
        z = self.centred(X)
        if quantity is not None and self._bend.any():
            self._keep_straight_where_better(z[:, self._bend], quantity)
        z = _bent(z, self._limit, self._bend)
        self._mean, self._spread = z.mean(axis=0), np.where(np.isnan(unit), 1, z.std(axis=0))

    def _keep_straight_where_better(self, z: np.ndarray, quantity: np.ndarray) -> None:
        """A quantity may well be proportional to a long-tailed column. Its correlation decides."""
        wild, target = np.flatnonzero(self._bend), quantity - quantity.mean()
        limits = np.array([self._limit[wild], self._limit[wild], 10 * np.nanmax(np.abs(z), axis=0)])
        forms = [_bent(z, limit, np.full(len(wild), at == 0)) for at, limit in enumerate(limits)]
        best = np.argmax([np.abs(target @ form) / form.std(axis=0) for form in forms], axis=0)
        self._limit[wild], self._bend[wild] = limits[best, np.arange(len(wild))], best == 0

    def centred(self, X: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.clip((X / 2 - self._centre) / self._unit, -_LARGEST, _LARGEST)

    def standardised(self, X: np.ndarray) -> np.ndarray:
        """With the median for a gap."""
        return (_bent(self.centred(X), self._limit, self._bend) - self._mean) / self._spread


def _commonest_first(values: np.ndarray) -> pd.Index:
    levels, first, counts = np.unique(values, return_index=True, return_counts=True)
    return pd.Index(levels[np.lexsort((first, -counts))])


class ModelInput:
    """Learnt from a matrix in which a category is a code, and a gap is NaN."""

    def __init__(self, X: np.ndarray, is_category: np.ndarray, quantity: np.ndarray | None) -> None:
        self._numeric = np.flatnonzero(~is_category)
        self._numbers = _Numbers(X[:, self._numeric], quantity)
        self._incomplete = np.flatnonzero(np.isnan(X).any(axis=0) & ~is_category)
        self._levels = {at: _commonest_first(X[:, at]) for at in np.flatnonzero(is_category)}

    def numbers(self, X: np.ndarray) -> Encoded:
        """Numbers, then an indicator for each column's gaps, and one for each category."""
        parts = [self._numbers.standardised(X[:, self._numeric]), np.isnan(X[:, self._incomplete])]
        source = [self._numeric, self._incomplete]
        for at, levels in self._levels.items():
            shown = np.arange(len(levels) == 2, len(levels))
            parts.append(levels.get_indexer(X[:, at])[:, None] == shown)
            source.append(np.full(len(shown), at))
        return Encoded(np.hstack(parts), np.concatenate(source))

    def raw(self, X: np.ndarray) -> Encoded:
        """For a model that handles gaps and categories itself."""
        cells, counts = np.empty(X.shape), np.zeros(X.shape[1], int)
        cells[:, self._numeric] = self._numbers.centred(X[:, self._numeric])
        for at, levels in self._levels.items():
            codes = levels.get_indexer(X[:, at])
            cells[:, at], counts[at] = np.where(codes < 0, np.nan, codes), len(levels)
        return Encoded(cells, np.arange(X.shape[1]), counts)


class Preparation(TransformerMixin, BaseEstimator):
    """Prepare a DataFrame's columns for a model, as ``recommend`` does.

    Numbers are standardised. Where some lie very far out, they are cut off and the tails are drawn in. A gap
    takes the median, and gets an indicator. Any other column is categories, with an indicator for each.

    `Your data <your-data.html#code-to-paste>`__ shows it in a pipeline.

    Parameters
    ----------
    columns : list or None
        The columns to keep. None keeps all.
    raw : bool
        Only centre and scale the numbers, and keep gaps and categories, for a model such as LightGBM.
    task : "classification" or "regression"
        For a regression, a long-tailed column stays straight if that correlates better with y.

    References
    ----------
    Kuhn, M. and Johnson, K. (2019). *Feature Engineering and Selection*.

    Examples
    --------
    >>> import pandas as pd
    >>> from fslib import Preparation
    >>> frame = pd.DataFrame({"size": [1.0, 2.0, 3.0, None], "kind": ["a", "a", "b", "a"]})
    >>> Preparation().fit_transform(frame).round(1)
    array([[-1.4,  0. ,  0. ],
           [ 0. ,  0. ,  0. ],
           [ 1.4,  0. ,  1. ],
           [ 0. ,  1. ,  0. ]])
    """

    def __init__(self, columns: Any = None, *, raw: bool = False, task: str = "classification") -> None:
        self.columns = columns
        self.raw = raw
        self.task = task

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the medians, the scales and the categories."""
        check_choice("task", self.task, TASK_NAMES)
        if self.task == REGRESSION and y is None:
            raise ValueError("For a regression, fit needs y.")
        frame = as_frame(X)
        if self.columns is not None:  # in the table's order, as they were scored
            frame = frame.iloc[:, sorted(map(frame.columns.get_loc, self.columns))]
        self.columns_ = list(frame.columns)
        self.categories_ = {
            name: pd.Index(cells.dropna().unique().tolist())
            for name, cells in frame.items()
            if cells.dtype.kind not in "iuf"
        }
        quantity = np.asarray(y, float) if self.task == REGRESSION else None
        self._input = ModelInput(self._matrix(frame), frame.columns.isin(list(self.categories_)), quantity)
        return self

    def transform(self, X: Any) -> Any:
        """The model's input. A category that ``fit`` did not see has no indicator."""
        check_is_fitted(self)
        matrix = self._matrix(as_frame(X))
        return (self._input.raw if self.raw else self._input.numbers)(matrix).take(np.arange(len(matrix)))

    def _matrix(self, frame: pd.DataFrame) -> np.ndarray:
        frame = frame[self.columns_].copy()
        for name, levels in self.categories_.items():
            frame[name] = np.where(frame[name].isna(), np.nan, levels.get_indexer(frame[name].tolist()))
        return frame.to_numpy(float, na_value=np.nan)
