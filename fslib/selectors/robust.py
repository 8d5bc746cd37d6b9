"""The ``robust`` argument, with which a method sees only the order of each column's values."""

import warnings

import numpy as np

from fslib.selectors import target
from fslib.selectors.base import Selector
from fslib.selectors.checks import check_integer
from fslib.selectors.core.binning import MAX_BINS, quantile_codes
from fslib.selectors.core.ranks import bins_for, normal_scores, quantile_bins

_FLAT_BITS = 0.5  # about nine rows in ten share a bin


class Robust(Selector):
    """For a method that works on values: they become normal scores, and so does a quantity to predict."""

    robust = False

    def _is_robust(self) -> bool:
        if not isinstance(self.robust, bool | np.bool_):
            raise ValueError(f"robust must be True or False; got {self.robust!r}.")
        return bool(self.robust)

    def _as_seen(self, X: np.ndarray) -> np.ndarray:
        return normal_scores(X) if self._is_robust() else X

    def _regression_target(self, y: np.ndarray) -> np.ndarray | None:
        if self.needs_labels and self._is_robust():
            y = normal_scores(target.as_numbers(y)[:, None])[:, 0]
            if not self._takes_numbers():
                return quantile_codes(y, bins_for(len(y), getattr(self, "n_bins", None) or 10))
        return super()._regression_target(y)


class Binning(Robust):
    """For a method that counts rows in bins."""

    n_bins: int | None

    def _as_seen(self, X: np.ndarray) -> np.ndarray:
        if self.n_bins is not None:
            check_integer("n_bins", self.n_bins, 2, MAX_BINS)
        elif X.min() < 0 or X.max() >= MAX_BINS or (X.astype(np.uint8) != X).any():
            raise ValueError(f"With n_bins=None, X must hold codes: whole numbers from 0 to {MAX_BINS - 1}.")
        return X

    def _binned(self, X: np.ndarray) -> tuple[np.ndarray, int]:
        """Codes, or values that are still to be cut into equal widths; and the number of bins."""
        if not self._is_robust() and self.n_bins is not None:
            return X, int(self.n_bins)
        codes = quantile_bins(X, bins_for(len(X), int(self.n_bins))) if self.n_bins else X.astype(np.uint8)
        return codes, max(int(codes.max()) + 1, 2)

    def _warn_if_flattened(self, X: np.ndarray, entropy: np.ndarray) -> None:
        """Where a column's bins hold little, although no one value holds most of its rows."""
        if self._is_robust() or self.n_bins is None or not (low := np.flatnonzero(entropy < _FLAT_BITS)).size:
            return
        sample = np.sort(X[:: len(X) // 100 + 1, low], axis=0)
        if (flat := low[(sample == sample[len(sample) // 2]).mean(axis=0) < 0.5]).size:
            names = getattr(self, "feature_names_in_", np.arange(X.shape[1]))[flat].tolist()
            warnings.warn(
                f"Equal-width bins put nearly all rows into one bin in {len(flat)} column(s), such as "
                f"{', '.join(map(repr, names[:5]))}. An outlier or a long tail does that. Pass robust=True.",
                stacklevel=5,
            )
