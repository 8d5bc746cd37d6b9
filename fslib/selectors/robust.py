"""How a method sees its columns: without outliers by default, and with ``robust`` only by their order."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from fslib.selectors import outliers
from fslib.selectors.base import Selector
from fslib.selectors.checks import check_boolean, check_integer
from fslib.selectors.core.binning import MAX_BINS, discretize, quantile_codes
from fslib.selectors.core.packing import Block, sparse_codes
from fslib.selectors.core.ranks import bins_for, by_frequency, normal_scores, quantile_bins

_MOST_LEVELS = 100  # rarer ones are pooled


class Robust(Selector):
    """For a method that works on values: they become normal scores, and so does a regression target."""

    # For a subclass whose ``__init__`` leaves them out.
    robust = False
    clip_outliers = True

    def _is_robust(self) -> bool:
        return check_boolean("robust", self.robust)

    def _clips(self) -> bool:
        """Without a target, far values may be the very structure that is looked for."""
        return check_boolean("clip_outliers", self.clip_outliers) and self.needs_labels

    def _as_seen(self, X: np.ndarray) -> np.ndarray:
        if self._is_robust():
            return normal_scores(X)
        return outliers.repaired(X) if self._clips() else X

    def _regression_target(self, y: np.ndarray) -> np.ndarray:
        if self._is_robust():
            y = normal_scores(y[:, None])[:, 0]
            if not self._takes_numbers():
                return quantile_codes(y, bins_for(len(y), getattr(self, "n_bins", None) or 10))
        elif self._takes_numbers() and self._clips():
            y = outliers.repaired(y[:, None])[:, 0]
        return super()._regression_target(y)


class Binning(Robust):
    """For a method that counts rows in bins."""

    n_bins: int | None

    def _as_seen(self, X: Any) -> Any:
        if self.n_bins is not None:
            check_integer("n_bins", self.n_bins, 2, MAX_BINS)
        if issparse(X):
            return self._as_sparse_codes(X)
        if self._has_more_than_numbers():
            return self._as_codes(X)
        if self.n_bins is None:
            _check_codes(X)
            return X
        return X if self._is_robust() else super()._as_seen(X)

    def _has_more_than_numbers(self) -> bool:
        return self._has_missing or bool(self._is_category.any())

    def _as_sparse_codes(self, X: csc_array) -> csc_array:
        sample = outliers.sample_of(X)

        def codes_of(block: Block) -> np.ndarray:
            return self._number_codes(block.values, sample[:, block.columns].toarray(), block.repeats)

        return sparse_codes(X, codes_of)

    def _as_codes(self, X: np.ndarray) -> np.ndarray:
        """Numbers in their usual bins, each level of a category apart, and a missing value as one more."""
        codes = np.empty(X.shape, np.uint8)
        for column in np.flatnonzero(self._is_category):
            codes[:, column] = _level_codes(X[:, column])
        if not self._is_category.all():
            numbers = X[:, ~self._is_category]
            codes[:, ~self._is_category] = self._number_codes(numbers, outliers.sample_of(numbers))
        return codes

    def _number_codes(self, X: np.ndarray, sample: np.ndarray, repeats: int = 1) -> np.ndarray:
        if self.n_bins and self._is_robust():
            return quantile_bins(X, bins_for(len(X) + repeats - 1, self.n_bins), repeats)
        filled = outliers.filled(X, X)
        if self.n_bins is None:
            _check_codes(filled)
            codes = filled.astype(np.uint8)
        else:
            if self._clips():
                filled = outliers.repaired(filled, repeats, outliers.filled(sample, X))
            most_bins = MAX_BINS - 1 if self._has_more_than_numbers() else MAX_BINS
            codes = discretize(filled, min(self.n_bins, most_bins))
        return np.where(np.isnan(X), min(codes.max() + 1, MAX_BINS - 1), codes)

    def _binned(self, X: Any) -> tuple[Any, int]:
        """Codes, or values that are still to be cut into equal widths; and the number of bins."""
        if X.dtype == np.uint8 or self.n_bins is None:
            codes = X.astype(np.uint8, copy=False)
        elif self._is_robust():
            codes = quantile_bins(X, bins_for(len(X), int(self.n_bins)))
        else:
            return X, int(self.n_bins)
        return codes, max(int(codes.max()) + 1, 2)

    def _corrects_for_chance(self, n_codes: int) -> bool:
        """Also where a category has more levels than a number has bins, which alone would give it a lead."""
        has_many_levels = self._is_category.any() and n_codes > (self.n_bins or 10) + 1
        return self._is_robust() or bool(has_many_levels)


def _check_codes(X: np.ndarray) -> None:
    if X.min() < 0 or X.max() >= MAX_BINS or (X.astype(np.uint8) != X).any():
        raise ValueError(f"With n_bins=None, X must hold codes: whole numbers from 0 to {MAX_BINS - 1}.")


def _level_codes(values: np.ndarray) -> np.ndarray:
    """Levels of a single row are pooled, so that an identifier tells nothing."""
    codes = by_frequency(np.nan_to_num(values, nan=-1))
    n_repeated = int(np.count_nonzero(np.bincount(codes) > 1))
    return np.minimum(codes, min(n_repeated, _MOST_LEVELS))
