"""Repeated measurements, as in a split-plot analysis: one test between the groups, and one within them."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaincc, gammaln

from fslib.selectors.association.correlation import contrasts, f_test
from fslib.selectors.association.covariates import orthonormal
from fslib.selectors.association.terms import residuals


class Rows:
    """Independent rows. ``covariates`` is rows by terms, and ``target`` is terms by rows."""

    def __init__(self, covariates: np.ndarray, target: np.ndarray) -> None:
        self.covariates = orthonormal(self.view(covariates.T).T)
        self.variance_model = self.covariates
        self.df = len(self.covariates) - self.covariates.shape[1]
        # Ranks cannot be more unusual than the one most extreme order, which matters with a dozen rows.
        ties = np.unique(self.view(target).round(9), axis=1, return_counts=True)[1]
        self.least_p = np.exp(gammaln(ties + 1).sum() - gammaln(ties.sum() + 1))

    def view(self, terms: np.ndarray) -> np.ndarray:
        """What this stratum sees of terms whose last axis is the table's rows."""
        return terms

    def filled(self, terms: np.ndarray, is_missing: np.ndarray) -> np.ndarray:
        """A missing value's residual is 0 already."""
        return terms

    def information(self, target: np.ndarray) -> float:
        """The sum of squares that the target has here, beyond the covariates."""
        return float(np.sum(residuals(self.view(target), self.covariates) ** 2))

    def contrasts(self, terms: np.ndarray) -> np.ndarray:
        return contrasts(self.view(terms), self.covariates)

    def p_values(self, columns: np.ndarray, target: np.ndarray) -> np.ndarray:
        """For contrasts of both."""
        kept = 1 - np.einsum("ik,ik->i", self.covariates, self.covariates)
        return np.minimum(f_test(columns, target, self.df, self.variance_model, kept) + self.least_p, 1)


class _Grouped(Rows):
    def __init__(self, covariates: np.ndarray, target: np.ndarray, group: np.ndarray) -> None:
        self.group = group
        self.sizes = np.bincount(group)
        self._members = csr_array((np.ones(len(group)), (group, np.arange(len(group)))))
        super().__init__(covariates, target)

    def sums(self, terms: np.ndarray) -> np.ndarray:
        sums = self._members @ terms.reshape(-1, len(self.group)).T
        return np.ascontiguousarray(sums.T).reshape(*terms.shape[:-1], len(self.sizes))

    def filled(self, terms: np.ndarray, is_missing: np.ndarray) -> np.ndarray:
        """A missing value is like the rest of its group."""
        means = self.sums(terms) / np.maximum(self.sums(1.0 - is_missing), 1)
        return np.where(is_missing, means[..., self.group], terms)


class BetweenGroups(_Grouped):
    """Each group's mean is one row."""

    def __init__(self, covariates: np.ndarray, target: np.ndarray, group: np.ndarray) -> None:
        super().__init__(covariates, target, group)
        # The mean of fewer rows varies more.
        self.variance_model = orthonormal(np.column_stack([self.covariates, 1 / self.sizes]))

    def view(self, terms: np.ndarray) -> np.ndarray:
        return self.sums(terms) / self.sizes

    def information(self, target: np.ndarray) -> float:
        return super().information(target) * float(self.sizes.mean())


class WithinGroups(_Grouped):
    """Each row less its group's mean. They may still depend on each other, as visits in time do."""

    def __init__(self, covariates: np.ndarray, target: np.ndarray, group: np.ndarray) -> None:
        super().__init__(covariates, target, group)
        self.variance_model = orthonormal(np.ones((len(group), 1)))
        self.df -= len(self.sizes)

    def view(self, terms: np.ndarray) -> np.ndarray:
        return terms - (self.sums(terms) / self.sizes)[..., self.group]

    def p_values(self, columns: np.ndarray, target: np.ndarray) -> np.ndarray:
        """The groups must also agree: a t test of their parts of each correlation, with Bonferroni's rule."""
        varies = self.sums(target**2).sum(axis=0) > 1e-12
        n_groups = max(int(varies.sum()), 2)
        agreement = np.zeros(len(columns))
        for contrast in target:
            parts = self.sums(columns * contrast)
            squares = np.maximum(n_groups * (parts**2).sum(axis=2), 1e-20)
            agreement = np.maximum(agreement, (parts.sum(axis=2) ** 2 / squares).max(axis=1))
        n_tests = columns.any(axis=2).sum(axis=1) * len(target)
        by_groups = n_tests * betaincc(1 / 2, (n_groups - 1) / 2, np.minimum(agreement, 1))
        return np.maximum(super().p_values(columns, target), np.minimum(by_groups, 1))
