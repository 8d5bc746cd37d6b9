"""One p-value for each column, of its being independent of the target given the covariates."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fslib.errors import InputError
from fslib.selectors.association.covariates import orthonormal
from fslib.selectors.association.strata import BetweenGroups, Rows, WithinGroups
from fslib.selectors.association.terms import (
    column_blocks,
    one_hot,
    pooled_levels,
    shift_and_spread,
    target_terms,
)

LEAST_UNITS = 10  # independent rows, or groups
# The tests' weights in the error rate. Shifts get most, so that little is lost where a linear test is right.
SHIFT = 0.85
SPREAD = 0.15
MISSING = 0.05
DETERMINED = (
    "The covariates determine the target, or all but, so a column's link to the one cannot be told from its "
    "link to the other. That takes rows with the same covariates and different targets."
)
_LEAST_LEFT = 0.025  # of the target's variance. Ranks and splines can leave that much of an exact formula.


class CannotTest(InputError):
    """The rows hold too little for any column to be tested."""


def weighted_sidak(p_values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One p-value for each column of tests, which is small if any of them is. NaN is a test not made."""
    weights = np.where(np.isnan(p_values), 0, weights[:, None])
    with np.errstate(all="ignore"):
        adjusted = -np.expm1(np.log1p(-p_values) * weights.sum(axis=0) / weights)
    return np.fmin.reduce(adjusted, axis=0, initial=1)


class IndependenceTest:
    """``y`` holds class codes or floats, ``covariates`` is rows by terms, and ``group`` is 0, 1, 2, ...

    ``only_within`` is for groups that are not independent themselves, such as periods of time.
    """

    def __init__(
        self,
        y: np.ndarray,
        covariates: np.ndarray,
        group: np.ndarray | None = None,
        only_within: bool = False,
    ) -> None:
        self.covariates = orthonormal(covariates)
        self.target = target_terms(y)
        self._targets = {"shift": self.target}
        if y.dtype.kind == "f":
            _, [self._targets["spread"]] = shift_and_spread(y[:, None], self.covariates)

        strata = self._strata(group, only_within)
        total = np.sum(self.target**2)
        shares = {stratum: stratum.information(self.target) / total for stratum in strata if stratum.df > 1}
        if not shares:
            raise CannotTest("There are too few rows or groups for a test, once the covariates are fitted.")
        if sum(shares.values()) < _LEAST_LEFT:
            raise CannotTest(DETERMINED)
        self._shares = {stratum: share for stratum, share in shares.items() if share > 0.001}
        self.least_p = min(stratum.least_p for stratum in self._shares)

    def _strata(self, group: np.ndarray | None, only_within: bool) -> list[Rows]:
        if group is None:
            if len(self.covariates) < LEAST_UNITS:
                raise CannotTest(
                    f"There are only {len(self.covariates)} rows, and a test needs {LEAST_UNITS}."
                )
            return [Rows(self.covariates, self.target)]
        between = BetweenGroups(self.covariates, self.target, group)
        within = WithinGroups(self.covariates, self.target, group)
        n_groups = len(between.sizes)
        n_repeated = np.count_nonzero(between.sizes > 1)
        if n_repeated >= LEAST_UNITS:
            return [within] if only_within else [between, within]
        is_mostly_within = np.sum(within.view(self.target) ** 2) > np.sum(self.target**2) / 2
        if n_groups < LEAST_UNITS or only_within or is_mostly_within:
            few = f"{n_groups} groups" if n_groups < LEAST_UNITS else f"{n_repeated} groups of several rows"
            raise CannotTest(
                f"There are only {few}, and a test needs {LEAST_UNITS}. If they are sites or batches whose "
                "rows are independent, adjust for them instead."
            )
        return [between]

    def p_values(self, X: Any, is_category: np.ndarray) -> np.ndarray:
        """A column that cannot be tested, such as a constant one, gets 1."""
        tests: dict[tuple[Rows, str], np.ndarray] = {}
        for stratum in self._shares:
            for aspect, terms in self._targets.items():
                [target] = stratum.contrasts(terms[None])
                tests[stratum, aspect] = target[target.any(axis=1)]

        found = np.ones(X.shape[1])
        for positions, aspects in self._terms(X, is_category):
            p_values = []
            weights = []
            for (stratum, of_target), target in tests.items():
                for of_column, terms in aspects.items():
                    weight = self._weight(of_column, of_target)
                    if weight and len(target) and terms.size:
                        p_values.append(stratum.p_values(stratum.contrasts(terms), target))
                        weights.append(weight * self._shares[stratum])
            if p_values:
                found[positions] = weighted_sidak(np.array(p_values), np.array(weights))
        return found

    def _weight(self, of_column: str, of_target: str) -> float:
        spread = SPREAD / len(self._targets)  # a regression target's spread is tested too
        weights = {
            ("shift", "shift"): SHIFT,
            ("spread", "shift"): spread,
            ("shift", "spread"): spread,
            ("missing", "shift"): MISSING,
        }
        return weights.get((of_column, of_target), 0)

    def _terms(self, X: Any, is_category: np.ndarray) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
        """The positions of a few columns at a time, and their terms."""
        for positions, block in column_blocks(X, np.flatnonzero(~is_category)):
            shift, spread = shift_and_spread(block, self.covariates)
            aspects = {"shift": shift, "spread": spread}
            is_missing = np.isnan(block).T[:, None]
            if is_missing.any():
                stratum = next(iter(self._shares))
                aspects = {name: stratum.filled(terms, is_missing) for name, terms in aspects.items()}
                aspects["missing"] = is_missing.astype(float)
            yield positions, aspects
        for position in np.flatnonzero(is_category):
            yield np.array([position]), {"shift": one_hot(pooled_levels(X[:, position]))[None]}
