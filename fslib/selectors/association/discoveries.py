"""From a table to its discoveries. ``FDRSelector``, ``select --fdr`` and the report all come through here."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fslib.selectors.association.clumping import clusters_of, profiles
from fslib.selectors.association.covariates import covariate_terms
from fslib.selectors.association.independence import DETERMINED, CannotTest, IndependenceTest
from fslib.selectors.association.numbered import acts_as_category
from fslib.selectors.association.terms import dense_columns, target_terms
from fslib.selectors.ties import tied_groups


class Discoveries(NamedTuple):
    p_values: np.ndarray  # for each column; NaN for a covariate
    q_values: np.ndarray
    order: np.ndarray  # the positions of the discoveries, best first
    clusters: np.ndarray  # for each column; -1 if it is no discovery
    warnings: list[str]


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    """The q-values. Of m p-values, the k-th smallest is multiplied by m / k. None may exceed a later one."""
    order = np.argsort(p_values, kind="stable")
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q_values


def _with_ties_equal(p_values: np.ndarray) -> np.ndarray:
    """P-values that agree to eight digits become one, so that rounding does not order their columns."""
    with np.errstate(divide="ignore"):
        groups = tied_groups(-np.log(p_values), margin=1e-8)
    first_of_group = np.unique(groups, return_index=True)[1]
    return p_values[first_of_group[groups]]


def discover(
    X: Any,
    is_category: np.ndarray,
    y: np.ndarray,
    fdr: float | None,
    adjust: Sequence[int] = (),
    groups: np.ndarray | None = None,
    time: np.ndarray | None = None,
    only_within: bool = False,
) -> Discoveries:
    """``y`` holds integers for classes, and floats for numbers. ``time`` is one more covariate.

    Without ``fdr``, the columns are tested and none is listed.
    """
    positions = np.array(adjust, np.intp)
    if len(positions) == X.shape[1]:
        raise CannotTest("Every column is a covariate, so none is left to test.")
    covariates = dense_columns(X, positions)
    has_levels = is_category[positions]
    if time is not None:
        covariates = np.column_stack([covariates, time])
        has_levels = np.append(has_levels, False)

    # Rows of unknown batch would mix the batches again.
    is_complete = ~np.isnan(covariates).any(axis=1)
    warnings = []
    if not is_complete.all():
        warnings.append(f"{np.sum(~is_complete):,} row(s) lack a covariate's value, and were left out.")
        X = X[is_complete]
        y = y[is_complete]
        covariates = covariates[is_complete]
    if len(np.unique(y)) < 2:
        raise CannotTest(" ".join([*warnings, "The rows do not have two classes or values of the target."]))
    if y.dtype.kind != "f":
        _check_overlap(covariates[:, ~has_levels], y)

    group = None if groups is None else np.unique(groups[is_complete], return_inverse=True)[1]
    units = np.arange(len(y)) if group is None or only_within else np.unique(group, return_index=True)[1]
    others = np.setdiff1d(np.flatnonzero(~is_category), positions)
    for at in np.flatnonzero(~has_levels):
        has_levels[at] = acts_as_category(covariates[:, at], X, others, y, units)
    terms = covariate_terms(covariates, has_levels, len(units), target_terms(y))
    test = IndependenceTest(y, terms, group, only_within)

    p_values = _with_ties_equal(test.p_values(X, is_category))
    p_values[positions] = np.nan
    is_tested = ~np.isnan(p_values)
    q_values = p_values.copy()
    q_values[is_tested] = benjamini_hochberg(p_values[is_tested])

    found = np.flatnonzero(q_values <= fdr) if fdr else np.empty(0, np.intp)
    if fdr and not len(found) and test.least_p * is_tested.sum() > fdr:
        warnings.append(
            f"With so few rows no p-value can be under {test.least_p:.1g}, however large the effect. Among "
            f"{is_tested.sum():,} columns, that hides all but a large set of real ones."
        )
    order, clusters = _clustered(X, is_category, found, p_values, test)
    return Discoveries(p_values, q_values, order, clusters, warnings)


def _clustered(
    X: Any, is_category: np.ndarray, found: np.ndarray, p_values: np.ndarray, test: IndependenceTest
) -> tuple[np.ndarray, np.ndarray]:
    """The discoveries, best first, and each column's cluster."""
    clusters = np.full(len(p_values), -1)
    if not len(found):
        return found, clusters
    scores = profiles(dense_columns(X, found), is_category[found], test.target, test.covariates)
    # On a long table many p-values round to zero, so the correlation breaks ties.
    strength = np.sum((scores @ test.target.T) ** 2, axis=1)
    best_first = np.lexsort((tied_groups(strength), p_values[found]))
    clusters[found[best_first]] = clusters_of(scores[best_first])
    return found[best_first], clusters


def _check_overlap(numeric_covariates: np.ndarray, y: np.ndarray) -> None:
    """A smooth fit leaves a little of classes that thresholds part, and that little would be tested."""
    n_classes = len(np.unique(y))
    for values in numeric_covariates.T:
        ranges = sorted((values[y == code].min(), values[y == code].max()) for code in np.unique(y))
        if all(ranges[at][1] < ranges[at + 1][0] for at in range(n_classes - 1)):
            raise CannotTest(DETERMINED)
