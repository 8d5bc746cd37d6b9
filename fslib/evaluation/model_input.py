"""A table as models see it under the robust preparation, learnt from the training rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fslib.evaluation.encoding import Encoded

_FENCE = 7  # times the distance from the median that holds nine values in ten: 11.5 normal deviations
_LARGEST = 1e30  # single precision can hold it


def _at_share(X: np.ndarray, *shares: float) -> list[np.ndarray]:
    """Quantiles that are cells of X, since interpolating could overflow. NaN for an empty column."""
    ordered = np.sort(X, axis=0)
    last = np.maximum((~np.isnan(X)).sum(axis=0) - 1, 0)
    return [ordered[(share * last).astype(int), np.arange(X.shape[1])] for share in shares]


def _transformed(z: np.ndarray, limit: np.ndarray, has_long_tail: np.ndarray) -> np.ndarray:
    z = np.clip(z, -limit, limit)
    z[np.isnan(z)] = 0
    z[:, has_long_tail] = np.arcsinh(z[:, has_long_tail])
    return z


class _Numbers:
    """Standardises. A column with values past the fence is cut off there, and gets an arcsinh transform."""

    def __init__(self, X: np.ndarray, regression_target: np.ndarray | None) -> None:
        self._centre = np.nan_to_num(_at_share(X, 0.5)[0]) / 2  # halves, so that no difference overflows
        distance = np.abs(X / 2 - self._centre)
        unit, reach, furthest = _at_share(np.where(distance > 0, distance, np.nan), 0.5, 0.9, 1)
        self._unit = np.nan_to_num(unit, nan=np.inf)
        with np.errstate(over="ignore"):
            self._limit = np.minimum(np.nan_to_num(reach / unit) * _FENCE, _LARGEST)
            self._has_long_tail = furthest / _FENCE > reach
            if regression_target is not None:  # new rows may reach further along a tail
                self._limit = np.where(
                    self._has_long_tail, self._limit, np.fmax(self._limit, 3 * (furthest / unit))
                )
        z = self.centred(X)
        if regression_target is not None and self._has_long_tail.any():
            self._keep_straight_where_better(z[:, self._has_long_tail], regression_target)
        z = _transformed(z, self._limit, self._has_long_tail)
        self._mean = z.mean(axis=0)
        self._spread = np.where(np.isnan(unit), 1, z.std(axis=0))

    def _keep_straight_where_better(self, z: np.ndarray, regression_target: np.ndarray) -> None:
        """A regression target may well be proportional to a long-tailed column. Its correlation decides."""
        columns = np.flatnonzero(self._has_long_tail)
        target = regression_target - regression_target.mean()
        # Three forms compete: cut off and transformed, only cut off, and hardly cut at all.
        limits = np.array([self._limit[columns], self._limit[columns], 10 * np.nanmax(np.abs(z), axis=0)])
        forms = [_transformed(z, limit, np.full(len(columns), at == 0)) for at, limit in enumerate(limits)]
        best = np.argmax([np.abs(target @ form) / form.std(axis=0) for form in forms], axis=0)
        self._limit[columns] = limits[best, np.arange(len(columns))]
        self._has_long_tail[columns] = best == 0

    def centred(self, X: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.clip((X / 2 - self._centre) / self._unit, -_LARGEST, _LARGEST)

    def standardised(self, X: np.ndarray) -> np.ndarray:
        """With the median for a missing value."""
        return (_transformed(self.centred(X), self._limit, self._has_long_tail) - self._mean) / self._spread


def _commonest_first(values: np.ndarray) -> pd.Index:
    levels, first, counts = np.unique(values, return_index=True, return_counts=True)
    return pd.Index(levels[np.lexsort((first, -counts))])


class ModelInput:
    """Learnt from a matrix in which a category is a code, and a missing value is NaN."""

    def __init__(self, X: np.ndarray, is_category: np.ndarray, regression_target: np.ndarray | None) -> None:
        self._numeric = np.flatnonzero(~is_category)
        self._numbers = _Numbers(X[:, self._numeric], regression_target)
        self._incomplete = np.flatnonzero(np.isnan(X).any(axis=0) & ~is_category)
        self._levels = {at: _commonest_first(X[:, at]) for at in np.flatnonzero(is_category).tolist()}

    def numbers(self, X: np.ndarray) -> Encoded:
        """Numbers, then indicators of missing values, and the categories one-hot encoded."""
        parts = [self._numbers.standardised(X[:, self._numeric]), np.isnan(X[:, self._incomplete])]
        source = [self._numeric, self._incomplete]
        for at, levels in self._levels.items():
            shown = np.arange(len(levels) == 2, len(levels))
            parts.append(levels.get_indexer(X[:, at])[:, None] == shown)
            source.append(np.full(len(shown), at))
        return Encoded(np.hstack(parts), np.concatenate(source))

    def names(self, columns: Sequence[str], levels: Sequence[Sequence[str]]) -> list[str]:
        """A name for each column of ``numbers``, from the table's names and each column's levels."""
        names = [columns[at] for at in self._numeric.tolist()]
        names += [f"{columns[at]}_missing" for at in self._incomplete.tolist()]
        for at, codes in self._levels.items():
            shown = codes[int(len(codes) == 2) :]
            names += [f"{columns[at]}_{'nan' if np.isnan(code) else levels[at][int(code)]}" for code in shown]
        return names

    def raw(self, X: np.ndarray) -> Encoded:
        """For a model that handles missing values and categories itself."""
        cells = np.empty(X.shape)
        counts = np.zeros(X.shape[1], int)
        cells[:, self._numeric] = self._numbers.centred(X[:, self._numeric])
        for at, levels in self._levels.items():
            codes = levels.get_indexer(X[:, at])
            cells[:, at] = np.where(codes < 0, np.nan, codes)
            counts[at] = len(levels)
        return Encoded(cells, np.arange(X.shape[1]), counts)
