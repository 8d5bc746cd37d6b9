"""Which rows each fold tests on."""

import warnings

import numpy as np
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

from fslib.errors import InputError


def assign_folds(
    y: np.ndarray, n_folds: int, seed: int, *, stratified: bool = True, groups: np.ndarray | None = None
) -> np.ndarray:
    """The fold of each row. Stratified folds keep a group together."""
    grouped = stratified and groups is not None
    units = len(np.unique(groups)) if groups is not None and stratified else len(y)
    if units < n_folds:
        raise InputError(f"{units} {'groups' if grouped else 'rows'} are too few for {n_folds} folds.")
    fold = np.empty(len(y), np.intp)
    if stratified and np.bincount(y).max() < n_folds:  # scikit-learn refuses this, so deal the rows out
        shuffled = np.random.default_rng(seed).permutation(len(y))
        if groups is not None:
            return shuffled[:units].argsort()[np.unique(groups, return_inverse=True)[1]] % n_folds
        fold[np.lexsort((shuffled, y))] = np.arange(len(y)) % n_folds
        return fold
    kind = StratifiedGroupKFold if grouped else StratifiedKFold if stratified else KFold
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about small classes, which the caller reports
        for number, (_, test) in enumerate(
            kind(n_folds, shuffle=True, random_state=seed).split(y, y, groups)
        ):
            fold[test] = number
    return fold
