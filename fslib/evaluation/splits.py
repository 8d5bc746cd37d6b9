"""Pairs of training and test rows, and samples of rows."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from fslib.errors import InputError


class Split(NamedTuple):
    """Two masks of rows. A row may be in neither."""

    train: np.ndarray
    test: np.ndarray


def cross_validation(
    strata: np.ndarray,
    n_folds: int,
    seed: int,
    *,
    groups: np.ndarray | None = None,
    stratified: bool = True,
    within: np.ndarray | None = None,
) -> list[Split]:
    """A split for each fold of the rows in the mask ``within``, by default all."""
    within = np.ones(len(strata), bool) if within is None else within
    fold = np.full(len(strata), -1)
    groups = None if groups is None else groups[within]
    fold[within] = assign_folds(strata[within], n_folds, seed, stratified=stratified, groups=groups)
    return [Split(within & (fold != number), fold == number) for number in range(n_folds)]


def periods(time: np.ndarray, count: int) -> np.ndarray:
    """For each row, which of so many periods it is in. They have about equal rows, and never cut a moment."""
    rows_before = np.searchsorted(np.sort(time), time)
    return rows_before * count // len(time)


def forward_in_time(time: np.ndarray, n_splits: int) -> list[Split]:
    """Each period but the first is tested, after training on all before it."""
    period = periods(time, n_splits + 1)
    return [Split(period < tested, period == tested) for tested in np.unique(period)[1:]]


def assign_folds(
    y: np.ndarray, n_folds: int, seed: int, *, stratified: bool = True, groups: np.ndarray | None = None
) -> np.ndarray:
    """The fold of each row, from its stratum in ``y``. Stratified folds keep a group together."""
    grouped = stratified and groups is not None
    units = len(np.unique(groups)) if groups is not None and stratified else len(y)
    if units < n_folds:
        raise InputError(f"{units} {'groups' if grouped else 'rows'} are too few for {n_folds} folds.")
    fold = np.empty(len(y), np.intp)
    if stratified and np.bincount(y).max() < n_folds:  # scikit-learn refuses this, so the rows take turns
        shuffled = np.random.default_rng(seed).permutation(len(y))
        if groups is not None:
            return shuffled[:units].argsort()[np.unique(groups, return_inverse=True)[1]] % n_folds
        fold[np.lexsort((shuffled, y))] = np.arange(len(y)) % n_folds
        return fold
    if stratified and y.any():
        kind = StratifiedGroupKFold if grouped else StratifiedKFold
    else:
        kind = GroupKFold if grouped else KFold
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about small classes, which the caller reports
        for number, (_, test) in enumerate(
            kind(n_folds, shuffle=True, random_state=seed).split(y, y, groups)
        ):
            fold[test] = number
    return fold


def sample_rows(y: np.ndarray, rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    """At most so many of these rows, in the strata's proportions, but with up to 20 of even the rarest."""
    if len(rows) <= most:
        return rows
    rng = np.random.default_rng(seed)
    members = [rng.permutation(rows[y[rows] == label]) for label in np.unique(y[rows])]
    sizes = np.array([min(max(len(group) * most // len(rows), 20), len(group)) for group in members])
    while sizes.sum() > most and sizes.max() > 1:
        sizes[sizes.argmax()] -= 1
    return np.sort(np.concatenate([group[:size] for group, size in zip(members, sizes, strict=True)]))
